"""A standing says who leads, ties, wins and fails on one problem or over several.

Tables, sentences and figures all read it from here.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, takewhile

import numpy as np

from nnbench.analysis.frames import PREDICTORS, described, shows_means
from nnbench.analysis.statistics.paired import ALPHA
from nnbench.analysis.statistics.pairs import Pair
from nnbench.analysis.statistics.ranks import Ranking
from nnbench.arrays import Floats
from nnbench.data.scores import FUNCTION_ERROR, TRAINING_LOSS, Score
from nnbench.problems.function.spec import FunctionSpec
from nnbench.study.entry import MethodRuns
from nnbench.study.results import ProblemResults

LINEAR_PREDICTOR = PREDICTORS["linear"]


@dataclass(frozen=True)
class Standing:
    """The rows of one table of results, in order. A row is an algorithm's label, or the linear predictor."""

    score: Score | None  # None over several problems, where the values are mean ranks
    by_mean: bool  # else the values are medians
    values: dict[str, float]  # of each row that has a result, the best first
    leaders: tuple[str, ...]  # the rows that share the best value
    with_failures: tuple[str, ...]  # the rows that have runs without a result
    proposed: str | None
    winners: dict[frozenset[str], str]  # of each tested pair; empty where the test names none

    @property
    def algorithms(self) -> list[str]:
        """Return the rows without the linear predictor, the best first."""
        return [label for label in self.values if label != LINEAR_PREDICTOR]

    @property
    def focus(self) -> str:
        """Return the algorithm that the verdict sets against the others: the proposed one, or else the best."""
        return self.proposed or self.algorithms[0]

    def marked_best(self, score: Score, means: dict[str, float], shown: dict[str, str]) -> list[str]:
        """Return the rows with the best mean, and the next ones as long as they are `shown` like it and not beaten."""
        best = best_rows(means, score.sign, self.with_failures)
        leading = {shown[label] for label in best}
        beaten = {label for leader in best for label in self.beaten_by(leader)}
        sound = [label for label, mean in means.items() if label not in self.with_failures and not np.isnan(mean)]
        in_order = sorted(sound, key=lambda label: score.sign * means[label])
        alike = takewhile(lambda label: shown[label] in leading and label not in beaten, in_order)
        return [label for label in dict.fromkeys([*best, *alike]) if label not in beaten]

    @property
    def decided(self) -> list[list[float]]:
        """Return the two values of each pair that has a winner."""
        pairs = (pair for pair, winner in self.winners.items() if winner and pair <= self.values.keys())
        return [[self.values[label] for label in pair] for pair in pairs]

    @property
    def passed_over(self) -> list[str]:
        """Return the rows that do not lead despite a better value, since some of their runs have no result."""
        sign = self.score.sign if self.score else 1
        return [label for label, value in self.values.items() if sign * value < sign * self.values[self.leaders[0]]]

    def rivals(self, label: str) -> list[str]:
        """Return the algorithms that this one was tested against, the best first."""
        labels = dict.fromkeys([*self.values, *self.with_failures])
        return [other for other in labels if frozenset((label, other)) in self.winners]

    def winner(self, first: str, second: str) -> str:
        """Return the one that is significantly better, or an empty text."""
        return self.winners.get(frozenset((first, second)), "")

    def beaten_by(self, label: str) -> list[str]:
        """Return the rivals that are significantly worse than this algorithm."""
        return [rival for rival in self.rivals(label) if self.winner(label, rival) == label]

    def beating(self, label: str) -> list[str]:
        """Return the rivals that are significantly better than this algorithm."""
        return [rival for rival in self.rivals(label) if self.winner(label, rival) == rival]

    def undecided(self, label: str) -> list[str]:
        """Return the rivals whose test against this algorithm has no winner."""
        return [rival for rival in self.rivals(label) if not self.winner(label, rival)]


def best_rows(values: Mapping[str, float], sign: int, with_failures: Collection[str] = ()) -> tuple[str, ...]:
    """Return the labels that share the best value. `sign` is −1 where a higher value is better.

    A figure over just the runs that happened to succeed is no record, unless every row has such a figure.
    """
    known = {label: float(f"{sign * value:.9e}") for label, value in values.items() if not np.isnan(value)}
    eligible = {label: value for label, value in known.items() if label not in with_failures} or known
    return tuple(label for label, value in eligible.items() if value == min(eligible.values()))


def compared_score(problem: ProblemResults) -> Score:
    """Return the score of the verdict. On a function it is the error, since the value has an arbitrary offset."""
    has_minimum = isinstance(problem.spec, FunctionSpec) and problem.spec.minimum is not None
    return FUNCTION_ERROR if has_minimum else problem.reported


def compared_values(problem: ProblemResults, entry: MethodRuns) -> dict[int, float]:
    """Return that score by seed, for the runs that have a result."""
    if compared_score(problem) != FUNCTION_ERROR:
        return entry.by_seed(problem.reported.key)
    errors = entry.by_seed(TRAINING_LOSS.key)
    return {seed: 0.0 if error < problem.spec.tolerance else error for seed, error in errors.items()}


def typical(values: Floats | Collection[float], *, by_mean: bool) -> float:
    """Return the mean or the median of the values, or NaN if there are none."""
    return described(np.array(list(values)), "mean" if by_mean else "median")


def standing_on(problem: ProblemResults, pairs: Sequence[Pair] = ()) -> Standing:
    """Return the standing on one problem. `pairs` are the tests of its score."""
    score, by_mean = compared_score(problem), problem.by_mean
    values = {
        entry.label: typical(compared_values(problem, entry).values(), by_mean=by_mean) for entry in problem.entries
    }
    values = {label: value for label, value in values.items() if not np.isnan(value)}
    linear = problem.baseline("linear", score.key)
    if values and len(linear) and shows_means(problem) and not any(e.reference == "linear" for e in problem.entries):
        values.setdefault(LINEAR_PREDICTOR, typical(linear, by_mean=by_mean))
    with_failures = tuple(entry.label for entry in problem.entries if len(entry.scored) < len(entry.runs))
    leaders = best_rows(values, score.sign, with_failures)
    order = sorted(values, key=lambda label: (label not in leaders, score.sign * values[label]))
    return Standing(
        score,
        by_mean,
        values={label: values[label] for label in order},
        leaders=tuple(label for label in order if label in leaders),
        with_failures=with_failures,
        proposed=problem.proposed.label if problem.proposed else None,
        winners={frozenset((pair.first, pair.second)): pair.winner for pair in pairs},
    )


def standing_over(problems: Sequence[ProblemResults], ranking: Ranking) -> Standing:
    """Return the standing by mean ranks. A pair has a winner if the ranks differ by more than Nemenyi's distance."""
    ranks, test = ranking.mean_ranks, ranking.test
    proposed = (each.proposed.label for each in problems if each.proposed and each.proposed.label in ranks)
    winners = {
        frozenset((better, worse)): better
        if test.p < ALPHA and ranks[worse] - ranks[better] > test.critical_difference
        else ""
        for better, worse in combinations(ranks, 2)
    }
    return Standing(None, True, ranks, best_rows(ranks, 1), (), next(proposed, None), winners)


def best_first(problem: ProblemResults) -> list[MethodRuns]:
    """Return a problem's entries in the order of its standing. Those without any result come last."""
    places = {label: place for place, label in enumerate(standing_on(problem).values)}
    return sorted(problem.entries, key=lambda entry: places.get(entry.label, len(places)))

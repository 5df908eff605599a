"""This module ranks algorithms over problems, with Friedman's test and Nemenyi's critical difference (Demšar 2006)."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

import numpy as np
import pandas as pd

from nnbench.analysis.statistics.paired import ALPHA, sign_test
from nnbench.analysis.statistics.pairs import Pair, tally
from nnbench.arrays import Floats
from nnbench.problems.series.spec import SeriesSpec
from nnbench.search.budget import Budget
from nnbench.study.results import ProblemResults

Problem = TypeVar("Problem", bound=ProblemResults)


@dataclass(frozen=True)
class FriedmanTest:
    mean_ranks: Floats
    statistic: float
    p: float
    critical_difference: float


@dataclass(frozen=True)
class Ranking:
    frame: pd.DataFrame  # best first
    datasets: list[str]
    test: FriedmanTest
    standing_in: tuple[str, ...] = ()  # the problems that ran under other conditions too, which do not count
    unranked: tuple[str, ...] = ()  # the algorithms that did not run on all problems

    @property
    def mean_ranks(self) -> dict[str, float]:
        """Each algorithm's mean rank by its label, the best (lowest) first."""
        return dict(zip(self.frame["algorithm"], self.frame["mean_rank"].tolist(), strict=True))


def friedman(losses: Floats) -> FriedmanTest:
    """Return Friedman's test of losses of shape (data sets, algorithms), where lower is better.

    Two algorithms get the sign test.
    """
    from scipy import stats

    sets, algorithms = losses.shape
    ranks = stats.rankdata(losses, axis=1)
    spread = stats.studentized_range.ppf(1 - ALPHA, algorithms, np.inf) / np.sqrt(2)
    critical = float(spread * np.sqrt(algorithms * (algorithms + 1) / (6 * sets)))
    if not np.ptp(ranks, axis=1).any():
        statistic, p = 0.0, 1.0
    elif algorithms == 2:
        wins, decided = int((ranks[:, 0] == 1).sum()), int((ranks[:, 0] != 1.5).sum())
        statistic, p = (2 * wins - decided) ** 2 / decided, sign_test(wins, decided - wins)
        # The sign test settles the only pair, so the distance is the least lead that it would call significant.
        enough = (won for won in range(decided // 2 + 1, decided + 1) if sign_test(won, decided - won) < ALPHA)
        critical = (2 * next(enough, decided + 1) - decided - 1) / sets
    else:
        statistic, p = stats.friedmanchisquare(*losses.T)
    return FriedmanTest(ranks.mean(axis=0), float(statistic), float(p), critical)


def _original(problem: ProblemResults) -> Hashable:
    """Return a value that the variants of a problem share.

    Equal numbers as targets show that two tables hold the same samples. Equal classes do not: many tables have a
    hundred rows of each class, in order. So these must also come from the same file and sheet. The targets of a series
    change with its lags and horizon, so it is known by the figures of its own column.
    """
    if isinstance(problem.spec, SeriesSpec) and problem.columns:
        target = problem.columns[-1]
        return target.low, target.high, target.mean, target.sd
    origin = problem.tried[0].experiment.origin
    return problem.spec.original, problem.spec.task == "classification" and (origin.place or origin.name)


def rank(
    problems: Sequence[ProblemResults], pairs: Sequence[Pair], among: Collection[str] | None = None
) -> Ranking | None:
    """Rank the algorithms over the problems. Return None if fewer than two problems or algorithms can be ranked.

    Only distinct problems count: one table under two budgets is one piece of evidence. The variant with the most
    algorithms, and then the largest budget, stands for it.

    Algorithms are ranked if they ran on all problems and, if that is given, are `among` these labels.
    """
    distinct: dict[object, ProblemResults] = {}
    for problem in sorted(largest_budget_first(problems), key=lambda problem: -len(problem.entries)):
        if len(problem.entries) > 1:
            distinct.setdefault(_original(problem), problem)
    typical = [losses_to_rank(problem) for problem in distinct.values()]
    if len(typical) < 2:
        return None
    wanted = [label for label in dict.fromkeys(chain(*typical)) if among is None or label in among]
    labels = [label for label in wanted if all(label in of_problem for of_problem in typical)]
    if len(labels) < 2:
        return None
    test = friedman(np.array([[losses[label] for label in labels] for losses in typical]))
    datasets = [problem.label for problem in distinct.values()]
    pairs = [pair for pair in pairs if pair.dataset in datasets and {pair.first, pair.second} <= {*labels}]
    # Under `proposed` the others met only that one, whose sum over all of them could not be set beside their counts.
    proposed = {problem.proposed.label for problem in distinct.values() if problem.proposed}
    rows = [
        (label, mean_rank, *((None,) * 3 if label in proposed else tally(pairs, label)))
        for label, mean_rank in zip(labels, test.mean_ranks, strict=True)
    ]
    counts = dict.fromkeys(("wins", "ties", "losses"), "Int64")
    frame = pd.DataFrame(rows, columns=["algorithm", "mean_rank", *counts]).astype(counts)
    frame = frame.assign(friedman=test.statistic, p=test.p, critical_difference=test.critical_difference)
    variants = Counter(map(_original, problems))
    standing_in = tuple(problem.label for original, problem in distinct.items() if variants[original] > 1)
    unranked = tuple(label for label in wanted if label not in labels)
    frame = frame.sort_values(["mean_rank", "algorithm"], ignore_index=True)
    return Ranking(frame, datasets, test, standing_in, unranked)


def largest_budget_first(problems: Sequence[Problem]) -> list[Problem]:
    """Return the problems by the size of their budgets. One of iterations is as large as the costliest run under it."""
    spent: dict[Budget | None, int] = defaultdict(int)
    for problem in problems:
        costs = (run.evaluations for entry in problem.tried for run in entry.ok)
        spent[problem.budget] = max([spent[problem.budget], *costs])

    def size(problem: ProblemResults) -> tuple[int, int]:
        if not (budget := problem.budget):
            return 0, 0
        return (spent[budget], budget.iterations) if budget.iterations else (budget.evaluations or 0, 0)

    return sorted(problems, key=size, reverse=True)


def losses_to_rank(problem: ProblemResults) -> dict[str, float]:
    """Return each algorithm's mean or median. A run without a result counts as its algorithm's worst."""
    centre = np.mean if problem.by_mean else np.median
    searches = [entry for entry in problem.entries if entry.stages] or problem.entries
    floor = min(map(problem.floor, searches))  # runs that meet a target tie only if it stops all searches
    typical = {}
    for entry in problem.entries:
        losses = np.array(list(problem.losses(entry).values())).clip(min=floor)
        scored = losses[np.isfinite(losses)]
        value = float(centre(losses.clip(max=scored.max()))) if len(scored) > len(losses) / 2 else np.inf
        typical[entry.label] = float(f"{value:.9e}")
    return typical

"""This module tests the pairs of algorithms on each problem, with the test that the problem's design demands."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd

from nnbench.analysis.statistics import paired
from nnbench.analysis.target import evaluations_to_target
from nnbench.arrays import Floats, Indices
from nnbench.study.entry import MethodRuns
from nnbench.study.results import ProblemResults, Study

COLUMNS = ["dataset", "first", "second", "test", "p", "p_holm", "effect", "winner"]
COLUMNS += ["score", "difference", "low", "high", "pairs", "won", "tied", "lost"]
COLUMNS += ["failed_first", "failed_second", "by_failures"]
TO_TARGET = "evaluations_to_target"
FEWEST_SEEDS = 5

_ROUNDING = 1e-9  # two methods at one minimum differ by about this share, which is no difference

Test = Literal["crossed", "corrected-t", "wilcoxon", "rank-sum", "sign"]


@dataclass(frozen=True)
class Pair:
    """The test of two algorithms on one problem, which is a row of significance.csv.

    `result` is the test's own result. It is in losses, so that lower is better whatever the score.
    """

    dataset: str
    first: str
    second: str
    score: str
    test: Test
    result: paired.PairedTest
    effect: float
    difference: float  # first − second, in the score
    low: float
    high: float
    pairs: int
    won: int
    tied: int
    lost: int
    failed_first: int
    failed_second: int
    p_holm: float = 1.0
    family: int = 1  # the tests that are corrected together

    @property
    def p(self) -> float:
        """The test's p-value before Holm's correction."""
        return self.result.p

    @property
    def by_failures(self) -> bool:
        """Whether the p-value comes from the numbers of failed runs, and not from the scores."""
        return self.result.by_failures

    @property
    def winner(self) -> str:
        """Return the label of the algorithm that is significantly better after Holm's correction, or an empty text."""
        if self.p_holm >= paired.ALPHA or self.pairs < FEWEST_SEEDS:
            return ""
        return self.first if self.result.direction < 0 else self.second

    def rival(self, label: str) -> str:
        """Return the other algorithm's label, or an empty text if `label` is neither of the two."""
        return {self.first: self.second, self.second: self.first}.get(label, "")


def compare_pairs(study: Study) -> list[Pair]:
    """Test all the study's pairs. Holm's correction runs over all data sets together, and within each function."""
    families: list[Sequence[ProblemResults]] = [study.tables, *([function] for function in study.functions)]
    return [pair for problems in families for pair in _corrected([p for problem in problems for p in _pairs(problem)])]


def _corrected(family: list[Pair]) -> list[Pair]:
    """Return the pairs with Holm's correction.

    One with too few seeds for any answer does not count against the rest.
    """
    answerable = np.array([pair.pairs >= FEWEST_SEEDS for pair in family], bool)
    raw = np.array([pair.p for pair in family])
    corrected = paired.holm(raw)
    corrected[answerable] = paired.holm(raw[answerable])
    sizes = np.where(answerable, answerable.sum(), len(family))
    return [
        replace(pair, p_holm=p, family=size)
        for pair, p, size in zip(family, corrected.tolist(), sizes.tolist(), strict=True)
    ]


def pairs_frame(pairs: Iterable[Pair]) -> pd.DataFrame:
    """Return a row for each pair, with the columns of significance.csv."""
    return pd.DataFrame([[getattr(pair, name) for name in COLUMNS] for pair in pairs], columns=COLUMNS)


def tally(pairs: Iterable[Pair], label: str) -> tuple[int, int, int]:
    """Count an algorithm's significant wins, its undecided pairs, and its significant losses."""
    winners = [pair.winner for pair in pairs if pair.rival(label)]
    wins, ties = winners.count(label), winners.count("")
    return wins, ties, len(winners) - wins - ties


def _pairs(problem: ProblemResults) -> Iterator[Pair]:
    """Yield the uncorrected tests of the proposed algorithm against each other one, or else of all pairs.

    Two algorithms with the same target also get a test of the cost to reach it, if any of their runs did.
    """
    entries, focus = problem.entries, problem.proposed
    losses = {entry: problem.losses(entry) for entry in entries}
    compared = [(focus, other) for other in entries if other is not focus] if focus else combinations(entries, 2)
    for both in compared:
        seeds = np.array(sorted(losses[both[0]].keys() & losses[both[1]].keys()), int)
        enough = max(map(problem.floor, both))
        a, b = (np.array([losses[entry][seed] for seed in seeds.tolist()]).clip(min=enough) for entry in both)
        yield _pair(problem, both, seeds, a, b, problem.reported.key)
        if both[0].target == both[1].target and any(run.reached for entry in both for run in entry.runs):
            a, b = _costs_to_target(both, seeds)
            yield replace(_pair(problem, both, seeds, a, b, TO_TARGET), difference=np.nan, low=np.nan, high=np.nan)


def _costs_to_target(both: tuple[MethodRuns, MethodRuns], seeds: Indices) -> Iterator[Floats]:
    """Yield each algorithm's evaluations to the target on these seeds, as logarithms so that differences are ratios.

    A miss ranks behind every success.
    """
    miss = 10 * max([1, *(run.evaluations for entry in both for run in entry.runs)])
    for entry in both:
        yield np.log(evaluations_to_target(entry).clip(max=miss))[np.isin([run.seed for run in entry.runs], seeds)]


def _pair(
    problem: ProblemResults, both: tuple[MethodRuns, MethodRuns], seeds: Indices, a: Floats, b: Floats, score: str
) -> Pair:
    """Test two algorithms. `a` and `b` hold their losses for each seed, with infinity for a failed run."""
    scored, sign = np.isfinite(a) & np.isfinite(b), problem.score.sign
    differences = _differences(a[scored], b[scored])
    first_alone, second_alone = int((a > b)[~scored].sum()), int((a < b)[~scored].sum())
    shares = _shares(problem, both, seeds[scored]) if score != TO_TARGET else []
    test, result = _test(problem, seeds[scored], differences, shares)
    if problem.judging.test == "rank-sum" and problem.spec.task == "function" and scored.any():
        test, result = "rank-sum", paired.rank_sum(*_with_ties(a[scored], b[scored]))
    result = paired.with_failures(result, differences, first_alone, second_alone)
    won, lost = int((differences < 0).sum()) + second_alone, int((differences > 0).sum()) + first_alone
    low, high = (sign * result.low + 0.0, sign * result.high + 0.0)[::sign]
    effect = paired.a12(b, a) if len(seeds) else np.nan
    return Pair(
        dataset=problem.label,
        first=both[0].label,
        second=both[1].label,
        score=score,
        test=test,
        result=result,
        effect=effect,
        difference=sign * result.difference + 0.0,
        low=low,
        high=high,
        pairs=len(seeds),
        won=won,
        tied=len(seeds) - won - lost,
        lost=lost,
        failed_first=len(both[0].runs) - len(both[0].scored),
        failed_second=len(both[1].runs) - len(both[1].scored),
    )


def _with_ties(*samples: Floats) -> Iterator[Floats]:
    """Round each sample to nine digits, so that runs which end at one minimum tie whatever their last digits."""
    return (np.array([float(f"{value:.8e}") for value in sample]) for sample in samples)


def _differences(a: Floats, b: Floats) -> Floats:
    """Return a − b, without the differences that come from rounding alone."""
    differences = np.where(np.abs(a - b) <= _ROUNDING * np.maximum(np.abs(a), np.abs(b)), 0.0, a - b)
    # 3/23 − 2/23 and 5/23 − 4/23 must tie, whatever their last bits.
    return np.array([float(f"{difference:.11e}") for difference in differences])


def _shares(problem: ProblemResults, both: tuple[MethodRuns, MethodRuns], seeds: Indices) -> list[np.ndarray]:
    """Return the arrays `run`, `block`, `rows` and `shares` for `paired.crossed`, or none unless every run has them."""
    key, (first, second) = problem.score.key, ({run.seed: run.shares for run in entry.runs} for entry in both)
    parts = []
    for k, seed in enumerate(seeds.tolist()):
        a, b = first[seed], second[seed]
        if not (a and b and key in a.of_score and key in b.of_score and a.blocks == b.blocks):
            return []
        gaps = problem.score.sign * np.subtract(a.of_score[key], b.of_score[key])
        parts.append((np.full(len(gaps), k), a.blocks, a.rows, gaps))
    return [np.concatenate(each) for each in zip(*parts, strict=True)]


def _test(
    problem: ProblemResults, seeds: Indices, differences: Floats, shares: list[np.ndarray]
) -> tuple[Test, paired.PairedTest]:
    """Choose the test that suits the problem's design, and return its name and its result."""
    if shares:
        return "crossed", paired.crossed(differences, problem.rows["test"] / problem.rows["train"], *shares)
    if not len(differences):  # only the failures can be compared
        return "sign", paired.PairedTest(1.0, 0.0, np.nan)
    if not problem.spec.resamples(problem.score):
        return "wilcoxon", paired.wilcoxon(differences)
    split, rows = problem.spec.split, problem.rows
    if split.folds and not split.shuffle:  # further rounds only repeat the same folds
        differences = pd.Series(differences).groupby(seeds % split.folds).mean().to_numpy()
    held_out = rows["test"] if split.moves_test_rows and "test" in rows else rows["validation"]
    return "corrected-t", paired.corrected_t(differences, held_out / rows["train"])

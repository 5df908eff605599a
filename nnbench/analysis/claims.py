"""This module judges a paper's published figures against our runs."""

from dataclasses import dataclass, replace
from decimal import Decimal
from math import comb
from typing import Literal

import numpy as np
import pandas as pd

from nnbench.analysis.frames import described, statistic
from nnbench.analysis.statistics.paired import ALPHA
from nnbench.analysis.statistics.pairs import FEWEST_SEEDS
from nnbench.analysis.target import steps_to_target
from nnbench.arrays import Floats
from nnbench.config.spec import PublishedFigure
from nnbench.data.scores import SCORES, Score
from nnbench.study.entry import MethodRuns
from nnbench.study.results import ProblemResults, Study

COLUMNS = ["dataset", "algorithm", "figure", "published", "ours", "low", "high", "verdict", "score", "reached", "runs"]

_NEVER = 1e100  # stands for infinity while resampling
_BUDGET_STOPS = ("iterations", "evaluations")

Agreement = Literal["consistent", "better", "worse", "too few runs"]


@dataclass(frozen=True)
class Judged:
    """One published figure, with our own figure and whether the two agree."""

    dataset: str
    algorithm: str
    figure: str
    score: Score
    published: str
    digits: int  # that our figures need beside it
    runs: int
    verdict: Agreement = "too few runs"
    ours: float = np.nan
    low: float = np.nan
    high: float = np.nan
    reached: int | None = None  # for a figure of one run: how many of ours are at least as good
    paper: str = ""  # only where a comparison has the figures of several


def judge_claims(study: Study) -> list[Judged]:
    """Return each published figure of the study, judged against our runs."""
    return [_judge(problem, entry, claim) for problem, entry in study.tried() for claim in entry.experiment.published]


def claims_frame(claims: list[Judged]) -> pd.DataFrame:
    """Return the frame of claims.csv: a row for each published figure, with ours and the verdict."""
    rows = [vars(claim) | {"score": claim.score.key} for claim in claims]
    for row in rows:
        row["figure"] = "r" if (row["score"], row["figure"]) == ("train_r", "median") else row["figure"]
    columns = [*COLUMNS, "paper"] if any(claim.paper for claim in claims) else COLUMNS
    return pd.DataFrame(rows, columns=columns).astype({"reached": "Int64"})


def _judge(problem: ProblemResults, entry: MethodRuns, claim: PublishedFigure) -> Judged:
    """Compare one published figure with an entry's runs.

    The figure of a single run is judged by counting our runs on each side of it. Any other is judged by whether it lies
    in the bootstrap interval of our statistic.
    """
    score = SCORES[claim.score] if claim.score and claim.score != problem.reported.key else problem.reported
    name = claim.figure
    values = steps_to_target(entry).clip(max=_NEVER) if name == "steps" else entry.values(score.key)
    digits = min(max(4, len(Decimal(claim.text).as_tuple().digits)), 15)
    judged = Judged(problem.label, entry.label, name, score, claim.text, digits, len(values), paper=claim.paper)
    if len(values) < FEWEST_SEEDS:
        return judged
    # 0.999 stands for anything that rounds to it; a bare 0 or 1 is a perfect score.
    figure, last_digit = float(claim.text), 10.0 ** int(Decimal(claim.text).as_tuple().exponent)
    slack = 0.0 if claim.text in ("0", "1") else last_digit / 2
    if name in ("best", "worst", "run"):
        gaps = score.sign * (values - figure)
        better, worse = int((gaps < -slack).sum()), int((gaps > slack).sum())
        ours = described(values, "median" if name == "run" else name, score.sign)
        return replace(judged, verdict=_by_count(name, better, worse, len(gaps)), ours=ours, reached=len(gaps) - worse)
    ours, low, high = _interval(values, name.replace("steps", "median"))
    if name == "steps":  # a run that the budget ended before the published step might have needed just one more
        ends = np.array([run.iterations if run.stop in _BUDGET_STOPS else np.inf for run in entry.runs])
        _, low, _ = _interval(np.where(ends < figure, np.minimum(values, ends + 1), values), "median")
    sign = score.sign if name in ("mean", "median") else 1
    beyond: Agreement = "better" if sign * ours < sign * figure else "worse"
    inside = low - slack <= figure <= high + slack
    return replace(judged, verdict="consistent" if inside else beyond, ours=ours, low=low, high=high)


def _by_count(name: str, better: int, worse: int, runs: int) -> Agreement:
    """Judge a published single run by how many of our runs are better and worse than it.

    `name` is "best", "worst" or "run". The paper is taken to have had as many runs as we have.
    """

    def too_many(beyond: int) -> bool:
        """Return whether so many of our runs would lie beyond the paper's extreme by a chance below 2.5%."""
        return comb(runs, beyond) / comb(2 * runs, beyond) < ALPHA / 2

    if better == runs or (name == "best" and too_many(better)):
        return "better"
    return "worse" if worse == runs or (name == "worst" and too_many(worse)) else "consistent"


def _interval(values: Floats, name: str) -> tuple[float, float, float]:
    """Return the named statistic of the values, and the low and high end of its bootstrap percentile interval."""
    function, rng = statistic(name, 1), np.random.default_rng(0)
    resampled = [function(rng.choice(np.sort(values), (500, len(values))), axis=1) for _ in range(20)]
    low, high = np.quantile(resampled, [ALPHA / 2, 1 - ALPHA / 2], method="nearest")
    ours, low, high = (np.inf if each >= _NEVER / 2 else float(each) for each in (function(values), low, high))
    return ours, low, high

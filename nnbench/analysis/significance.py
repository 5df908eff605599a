"""Every pair of algorithms on every problem, tested as its design demands."""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from nnbench.analysis import paired
from nnbench.analysis.stored import Entry, Problem, Study
from nnbench.network.layout import Floats

COLUMNS = ["dataset", "first", "second", "test", "p", "p_holm", "effect", "winner"]
COLUMNS += ["score", "difference", "low", "high", "pairs", "failed_first", "failed_second"]
TO_TARGET = "evaluations_to_target"

_ROUNDING = 1e-9  # two methods at one minimum differ by about this share, which is no difference
_ZERO_LOSS = 1e-20

BySeed = dict[int, float]


def significance_frames(study: Study) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Of the score, and of the cost to reach the target. Holm's correction runs over all of both."""
    frame = pd.DataFrame([row for problem in study.problems for row in _pairs(problem)], columns=COLUMNS)
    frame["p_holm"] = paired.holm(frame["p"].to_numpy(float))
    frame["winner"] = frame["winner"].where(frame["p_holm"] < paired.ALPHA, "")
    speed = frame["score"] == TO_TARGET
    return frame[~speed].reset_index(drop=True), frame[speed].reset_index(drop=True)


def losses_by_seed(problem: Problem) -> dict[str, BySeed]:
    """Each entry's scores, signed so that lower is better. A failed run gets the worst score in the table."""
    name, sign = problem.measure.name, problem.measure.sign
    worst = max((sign * value for entry in problem.entries for value in entry.values(name)), default=0.0)
    return {
        entry.label: {run.seed: sign * run.scores[name] if name in run.scores else worst for run in entry.runs}
        for entry in problem.entries
    }


def _pairs(problem: Problem) -> Iterator[dict[str, Any]]:
    losses, measure = losses_by_seed(problem), problem.measure
    for first, second in combinations(problem.entries, 2):
        a, b = _paired(losses[first.label], losses[second.label])
        if measure.name == "loss":
            # Training stops at the target, so how far below it a run lands is chance.
            enough = max(first.target or _ZERO_LOSS, second.target or _ZERO_LOSS)
            a, b = a.clip(min=enough), b.clip(min=enough)
        yield _row(problem, first, second, a, b, measure.name, measure.sign)
        if first.target and first.target == second.target:
            a, b = _paired(*(_cost_to_target(entry, (first, second)) for entry in (first, second)))
            yield _row(problem, first, second, a, b, TO_TARGET, 1) | dict.fromkeys(
                ("difference", "low", "high"), np.nan
            )


def _cost_to_target(entry: Entry, both: tuple[Entry, Entry]) -> BySeed:
    """In logarithms, so that differences are ratios. A miss ranks behind every success."""
    miss = 10 * max([1, *(run.evaluations for each in both for run in each.runs)])
    return {run.seed: float(np.log(run.reached[1] if run.reached else miss)) for run in entry.runs}


def _paired(first: BySeed, second: BySeed) -> tuple[Floats, Floats]:
    seeds = sorted(first.keys() & second.keys())
    return np.array([first[seed] for seed in seeds]), np.array([second[seed] for seed in seeds])


def _row(problem: Problem, first: Entry, second: Entry, a: Floats, b: Floats, score: str, sign: int) -> dict[str, Any]:
    name, test = _test_for(problem)
    row = {
        "dataset": problem.label,
        "first": first.label,
        "second": second.label,
        "test": name,
        "score": score,
    }
    counts = {"pairs": len(a), "failed_first": first.failed, "failed_second": second.failed}
    if not len(a):
        return {**row, **counts, "p": 1.0, "winner": ""}
    differences = np.where(np.abs(a - b) <= _ROUNDING * np.maximum(np.abs(a), np.abs(b)), 0.0, a - b)
    # 3/23 − 2/23 and 5/23 − 4/23 must tie, whatever their last bits.
    result = test(np.array([float(f"{difference:.11e}") for difference in differences]))
    low, high = (sign * result.low + 0.0, sign * result.high + 0.0)[::sign]
    return {
        **row,
        **counts,
        "p": result.p,
        "effect": paired.a12(b, a),
        "winner": first.label if result.direction < 0 else second.label,
        "difference": sign * result.difference + 0.0,
        "low": low,
        "high": high,
    }


def _test_for(problem: Problem) -> tuple[str, Callable[[Floats], paired.PairedTest]]:
    if not problem.resampled or not problem.rows:
        return "wilcoxon", paired.wilcoxon
    share = (problem.rows.get("test") or problem.rows["validation"]) / problem.rows["train"]
    return "corrected-t", lambda differences: paired.corrected_t(differences, share)

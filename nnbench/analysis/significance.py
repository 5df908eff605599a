"""Every pair of algorithms on every problem, tested as its design demands."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from nnbench.analysis import paired
from nnbench.analysis.stored import Entry, Problem, Study
from nnbench.arrays import Floats, Indices

COLUMNS = ["dataset", "first", "second", "test", "p", "p_holm", "effect", "winner"]
COLUMNS += ["score", "difference", "low", "high", "pairs", "won", "tied", "lost"]
COLUMNS += ["failed_first", "failed_second", "by_failures"]
TO_TARGET = "evaluations_to_target"
ZERO_LOSS = 1e-20

_ROUNDING = 1e-9  # two methods at one minimum differ by about this share, which is no difference


def significance_frames(study: Study) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Of the score, and of the cost to reach the target. Holm's correction runs over all of both."""
    frame = pd.DataFrame([row for problem in study.problems for row in _pairs(problem)], columns=COLUMNS)
    frame["p_holm"] = paired.holm(frame["p"].to_numpy(float))
    frame["winner"] = frame["winner"].where(frame["p_holm"] < paired.ALPHA, "")
    speed = frame["score"] == TO_TARGET
    return frame[~speed].reset_index(drop=True), frame[speed].reset_index(drop=True)


def _pairs(problem: Problem) -> Iterator[dict[str, Any]]:
    measure = problem.measure
    losses = {entry.label: problem.losses(entry) for entry in problem.entries}
    for first, second in combinations(problem.entries, 2):
        seeds = sorted(losses[first.label].keys() & losses[second.label].keys())
        pair = {"dataset": problem.label, "first": first.label, "second": second.label, "pairs": len(seeds)}
        pair |= {"failed_first": first.failed, "failed_second": second.failed}
        a, b = (np.array([losses[entry.label][seed] for seed in seeds]) for entry in (first, second))
        if measure.name == "loss":
            # Training stops at the target, so how far below it a run lands is chance.
            enough = max(first.target or ZERO_LOSS, second.target or ZERO_LOSS)
            a, b = a.clip(min=enough), b.clip(min=enough)
        yield _row(problem, pair | {"scored": True}, np.array(seeds), a, b, measure.sign) | {"score": measure.name}
        if first.target and first.target == second.target:
            a, b = _costs_to_target((first, second), seeds)
            no_size = dict.fromkeys(("difference", "low", "high"), np.nan)
            yield _row(problem, pair, np.array(seeds), a, b, 1) | {"score": TO_TARGET} | no_size


def _costs_to_target(both: tuple[Entry, Entry], seeds: list[int]) -> Iterator[Floats]:
    """In logarithms, so that differences are ratios. A miss ranks behind every success."""
    miss = 10 * max([1, *(run.evaluations for entry in both for run in entry.runs)])
    for entry in both:
        costs = {run.seed: run.reached[1] if run.reached else miss for run in entry.runs}
        yield np.log([costs[seed] for seed in seeds])


def _row(problem: Problem, pair: dict[str, Any], seeds: Indices, a: Floats, b: Floats, sign: int) -> dict[str, Any]:
    """`a` and `b` hold a loss for each seed; infinity for a failed run."""
    both = np.isfinite(a) & np.isfinite(b)
    differences = _differences(a[both], b[both])
    first_alone, second_alone = int((a > b)[~both].sum()), int((a < b)[~both].sum())
    shared = _shares(problem, pair, seeds[both]) if pair.pop("scored", False) else None
    scored = paired.crossed(differences, *shared) if shared else _test(problem, seeds[both], differences)
    result = paired.with_failures(scored, differences, first_alone, second_alone)
    low, high = (sign * result.low + 0.0, sign * result.high + 0.0)[::sign]
    won, lost = int((differences < 0).sum()) + second_alone, int((differences > 0).sum()) + first_alone
    return pair | {
        "test": "crossed" if shared else "corrected-t" if problem.resampled else "wilcoxon",
        "p": result.p,
        "effect": paired.a12(b, a) if len(seeds) else np.nan,
        "winner": pair["first" if result.direction < 0 else "second"],
        "difference": sign * result.difference + 0.0,
        "low": low,
        "high": high,
        "won": won,
        "tied": len(seeds) - won - lost,
        "lost": lost,
        "by_failures": result.by_failures,
    }


def _shares(problem: Problem, pair: dict[str, Any], seeds: Indices) -> tuple[Indices, Indices, Indices, Floats] | None:
    """What the crossed test takes beside the differences; None unless every run has it."""
    key, runs = problem.score.key, {entry.label: {run.seed: run for run in entry.runs} for entry in problem.entries}
    parts = []
    for k, seed in enumerate(seeds):
        a, b = runs[pair["first"]][seed].shares, runs[pair["second"]][seed].shares
        if not (a and b and key in a.of_score and key in b.of_score and a.blocks == b.blocks):
            return None
        gaps = problem.score.sign * np.subtract(a.of_score[key], b.of_score[key])
        parts.append((np.full(len(gaps), k), a.blocks, a.rows, gaps))
    return tuple(map(np.concatenate, zip(*parts, strict=True))) or None  # type: ignore[return-value]


def _differences(a: Floats, b: Floats) -> Floats:
    differences = np.where(np.abs(a - b) <= _ROUNDING * np.maximum(np.abs(a), np.abs(b)), 0.0, a - b)
    # 3/23 − 2/23 and 5/23 − 4/23 must tie, whatever their last bits.
    return np.array([float(f"{difference:.11e}") for difference in differences])


def _test(problem: Problem, seeds: Indices, differences: Floats) -> paired.PairedTest:
    if not len(differences):
        return paired.PairedTest(1.0, 0.0, np.nan)
    if not problem.resampled:
        return paired.wilcoxon(differences)
    split, rows = problem.spec.split, problem.rows
    if split.folds and not split.shuffle:  # further rounds only repeat the same folds
        differences = pd.Series(differences).groupby(seeds % split.folds).mean().to_numpy()
    held_out = rows["test"] if problem.spec.split.moves_test_rows and "test" in rows else rows["validation"]
    return paired.corrected_t(differences, held_out / rows["train"])

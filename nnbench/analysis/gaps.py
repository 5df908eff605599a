"""This module measures how far apart two algorithms are on one problem, and names the outcome of their test."""

from math import ceil

import numpy as np
import pandas as pd

from nnbench.analysis.findings import Gap, GapOutcome, Remedy, Unit, Verdict
from nnbench.analysis.standing import Standing, compared_values, typical
from nnbench.analysis.statistics import paired
from nnbench.analysis.statistics.pairs import FEWEST_SEEDS, Pair
from nnbench.arrays import Floats
from nnbench.data.scores import FUNCTION_VALUE, Score
from nnbench.study.results import ProblemResults

USUAL_SEEDS, _MOST_SEEDS = 30, 1000
_RESAMPLES = 2_000


def gap_between(problem: ProblemResults, standing: Standing, pair: Pair) -> Gap:
    """Describe a tested pair. The first is the winner or, without one, the algorithm with the better figure."""
    score, entries = standing.score, {entry.label: entry for entry in problem.entries}
    assert score
    seeds = [{run.seed for run in entries[label].runs} for label in (pair.first, pair.second)]
    shared = seeds[0] & seeds[1] or seeds[0] | seeds[1]  # the test sees only those that both have
    scores = {
        label: {seed: value for seed, value in compared_values(problem, entries[label]).items() if seed in shared}
        for label in (pair.first, pair.second)
    }

    def losses(by_mean: bool) -> dict[str, float]:
        """Return each of the two algorithms' mean or median score by label, signed so that lower is better."""
        return {label: score.sign * typical(by_seed.values(), by_mean=by_mean) for label, by_seed in scores.items()}

    by_mean, shown = standing.by_mean, losses(standing.by_mean)
    first = pair.winner or (pair.second if shown[pair.second] < shown[pair.first] else pair.first)
    second = pair.rival(first)
    # A test of ranks can find a winner whom the mean, or the median, does not show. The other figure then may.
    if pair.winner and not shown[first] < shown[second] and losses(not by_mean)[first] < losses(not by_mean)[second]:
        by_mean = not by_mean
    values = typical(scores[first].values(), by_mean=by_mean), typical(scores[second].values(), by_mean=by_mean)
    gain, floor = float(_gain(score, *values)), max(problem.floor(entries[label]) for label in scores)
    if pair.test in ("wilcoxon", "rank-sum") or (
        score.part == "train" and any(entries[label].target for label in scores)
    ):
        interval = _bootstrap_interval(score, scores[first], scores[second], by_mean, pair.test != "rank-sum")
    elif scores[first].keys() == scores[second].keys():  # then the test's difference is that of the two figures
        sign = 1 if first == pair.first else -1
        ends = [_gain(score, values[1] + sign * end, values[1]) for end in (pair.low, pair.high)]
        interval = np.sort(np.minimum(ends, 1.0) if _unit(score) == "percent" else ends)  # no error falls below 0
    else:
        interval = np.full(2, np.nan)

    margin = problem.judging.margin
    outcome = _outcome(pair, score, values, np.append(interval, gain), margin, floor)
    remedy, needed = _remedy(pair, margin * abs(values[1])) if outcome == "undecided" else (None, 0)
    failures = pair.failed_first, pair.failed_second
    return Gap(
        first=first,
        second=second,
        outcome=outcome,
        score=score,
        by_mean=by_mean,
        values=values,
        gain=gain + 0.0,
        interval=(float(interval[0]) + 0.0, float(interval[1]) + 0.0) if np.isfinite(interval).all() else None,
        unit=_unit(score),
        is_paired=pair.test != "rank-sum",
        won=pair.won if first == pair.first else pair.lost,
        tied=pair.tied,
        seeds=pair.pairs,
        failures=failures if first == pair.first else failures[::-1],
        p=pair.p_holm,
        uncorrected_p=pair.p,
        tests=pair.family,
        margin=margin,
        floor=floor,
        remedy=remedy,
        needed_seeds=needed,
        has_unshared_seeds=shared != seeds[0] | seeds[1],
    )


def gaps_frame(verdicts: list[Verdict]) -> pd.DataFrame:
    """Return the figures of the pairs that the verdicts describe."""
    rows = [
        (verdict.label, gap.first, gap.second, gap.score.key, *gap.values, gap.gain, *(gap.interval or (np.nan,) * 2))
        for verdict in verdicts
        for gap in verdict.gaps
    ]
    columns = ["dataset", "first", "second", "score", "of_first", "of_second", "gain", "low", "high"]
    return pd.DataFrame(rows, columns=columns)


def _unit(score: Score) -> Unit:
    """Return the unit of a gain in this score. A function's value has no natural zero, so it gets no percentage."""
    return "points" if score.measure.higher_is_better else "plain" if score == FUNCTION_VALUE else "percent"


def _gain(score: Score, first: Floats | float, second: Floats | float) -> Floats:
    """Return by how much the first figure is better than the second, in the score's unit."""
    lead = score.sign * np.subtract(second, first)
    return lead / np.where(second, np.abs(second), np.nan) if _unit(score) == "percent" else lead


def _bootstrap_interval(
    score: Score, first: dict[int, float], second: dict[int, float], by_mean: bool, is_paired: bool
) -> Floats:
    """Return the gain's interval, from resampling the seeds. Both ends are NaN if the seeds are too few or differ.

    Wilcoxon's own interval would not do, since it is for a median of differences and not for the gain.
    """
    both = np.array([(first[seed], second[seed]) for seed in first if seed in second]).reshape(-1, 2)
    if len(both) < max(FEWEST_SEEDS, len(first), len(second)):
        return np.full(2, np.nan)
    drawn = np.random.default_rng(0).integers(len(both), size=(1 if is_paired else 2, _RESAMPLES, len(both)))
    resampled = np.take_along_axis(both.T[:, None], drawn, axis=2)
    if not by_mean:  # sorting is several times as fast as np.median
        resampled = np.sort(resampled)[..., [(len(both) - 1) // 2, len(both) // 2]]
    return np.quantile(_gain(score, *resampled.mean(axis=-1)), [paired.ALPHA / 2, 1 - paired.ALPHA / 2])


def _outcome(
    pair: Pair, score: Score, values: tuple[float, float], gains: Floats, margin: float, floor: float
) -> GapOutcome:
    """Classify the result of a pair's test. `gains` holds the gain and the ends of its interval."""
    is_ahead = score.sign * values[0] < score.sign * values[1] and not np.isclose(*values, rtol=1e-9, atol=0)
    if pair.winner:
        return "fails_less" if pair.by_failures else "better" if is_ahead else "better_in_most_runs"
    if not pair.pairs or np.isnan(values).any():
        return "not_comparable"
    if not is_ahead:
        return "same_figure"
    if max(values) <= floor:
        return "below_floor"
    if pair.pairs < FEWEST_SEEDS:
        return "too_few_runs"
    limit = margin if _unit(score) == "percent" else margin * abs(values[1])
    return "equal" if (np.abs(gains) <= limit).all() else "undecided"


def _remedy(pair: Pair, margin: float) -> tuple[Remedy, int]:
    """Return what could decide an undecided pair, and how many seeds if that is more seeds."""
    if pair.result.lacks_rows:
        return "more_rows", 0
    if pair.pairs < USUAL_SEEDS:  # with fewer, the luck of the rows cannot be told from that of the seeds
        return "usual_seeds", USUAL_SEEDS
    needed = paired.seeds_to_decide(pair.result, pair.pairs, margin, pair.family)
    if needed <= _MOST_SEEDS:
        needed = max(needed, 2 * pair.pairs)
        step = 10 if needed < 100 else 50
        return "more_seeds", step * ceil(needed / step)
    return "more_rows" if pair.result.lasting_variance >= pair.result.passing_variance else "nothing", 0

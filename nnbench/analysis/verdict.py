"""The verdict on one problem: the answer first, then what qualifies it."""

from collections.abc import Iterator
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from nnbench.analysis import findings as found
from nnbench.analysis.findings import Finding, Gap
from nnbench.analysis.frames import described, median
from nnbench.analysis.statistics import paired
from nnbench.analysis.statistics.pairs import FEWEST_SEEDS, TO_TARGET, Pair
from nnbench.analysis.statistics.ranks import best_first, typical_losses
from nnbench.analysis.sweep import setting_of
from nnbench.analysis.target import expected_running_time
from nnbench.study.entry import Entry
from nnbench.study.results import Problem

_SPELT_OUT = 3  # pairs
_MOST_OTHER_WINS = 10
_RESAMPLES = 2_000
_USUAL_SEEDS, _MOST_SEEDS = 30, 1000


def on_problem(problem: Problem, tests: list[Pair]) -> Iterator[Finding]:
    """`tests` are this problem's."""
    order, pairs = best_first(problem), [pair for pair in tests if pair.score != TO_TARGET]
    if not order[0].scored:
        yield found.NoResult()
        return
    proposed = problem.proposed
    focus = proposed or order[0]
    yield from _reference(problem, order, proposed, pairs)
    yield _lead(problem, order, pairs)
    own = [_gap(problem, pair, problem.judging.margin) for pair in pairs if pair.rival(focus.label)]
    yield from _around(problem, focus.label, own)
    if any(isinstance(gap, Gap) and gap.case == "unusual" for gap in own):
        yield found.MoreSeeds(_USUAL_SEEDS)
    others = [pair for pair in pairs if pair.winner and not pair.rival(focus.label)]
    for entry in order if len(others) <= _MOST_OTHER_WINS else ():
        if beaten := tuple(pair.rival(entry.label) for pair in others if pair.winner == entry.label):
            yield found.Standing(entry.label, beaten)
    if problem.chosen:
        yield found.Tuned(
            {name: setting_of(problem, entry) for name, entry in problem.chosen.items()}, problem.criterion
        )
    yield from _to_target(problem, [pair for pair in tests if pair.score == TO_TARGET])
    yield from _sizes(problem)
    if wild := tuple(entry.label for entry in order if _has_wild_runs(problem, entry)):
        yield found.WildRuns(wild)


def gaps_frame(verdicts: list[found.Verdict]) -> pd.DataFrame:
    """The figures of the pairs that the verdict spells out."""
    rows = [
        (verdict.label, gap.first, gap.second, gap.score.key, *gap.values, gap.gain, *(gap.interval or (np.nan,) * 2))
        for verdict in verdicts
        for gap in verdict.findings
        if isinstance(gap, Gap)
    ]
    return pd.DataFrame(
        rows, columns=["dataset", "first", "second", "score", "of_first", "of_second", "gain", "low", "high"]
    )


def _typical(problem: Problem, entry: Entry, by_mean: bool) -> float:
    return described(entry.values(problem.reported.key), "mean" if by_mean else "median")


def _reference(problem: Problem, order: list[Entry], proposed: Entry | None, pairs: list[Pair]) -> Iterator[Finding]:
    network = next((entry for entry in (proposed, *order) if entry and entry.stages), None)
    reference = next((entry for entry in order if not entry.stages and entry.scored), None)
    if network and reference:
        winners = [pair.winner for pair in pairs if pair.rival(network.label) == reference.label]
        if order.index(reference) < order.index(network):
            yield found.ReferenceHolds(
                reference.label, network.label, "wins" if reference.label in winners else "ahead"
            )
        elif problem.spec.usual_references and winners == [""]:
            yield found.ReferenceHolds(reference.label, network.label, "level")


def _lead(problem: Problem, order: list[Entry], pairs: list[Pair]) -> found.Lead:
    best, typical = order[0], typical_losses(problem, with_floor=False)
    winners = [pair.winner for pair in pairs if pair.rival(best.label)]
    level = tuple(entry.label for entry in order[1:] if typical[entry.label] == typical[best.label])
    facts = best.label, problem.reported, problem.by_mean, _typical(problem, best, problem.by_mean), level
    if len(problem.entries) == 1:
        return found.Lead(*facts, "alone")
    if len(order) == 1 or len(winners) < len(order) - 1:
        return found.Lead(*facts, "untested")
    return found.Lead(*facts, "clear" if set(winners) == {best.label} else "open")


def _around(problem: Problem, focus: str, gaps: list[Gap | found.FailsLess]) -> Iterator[Finding]:
    """Its best rivals first. With many, those are spelt out that say most: the best one, and the best that it beats."""
    typical = typical_losses(problem, with_floor=False)
    against = {gap.second if gap.first == focus else gap.first: gap for gap in gaps}
    against = dict(sorted(against.items(), key=lambda item: (typical[item[0]], item[0])))
    if len(against) <= _SPELT_OUT:
        yield from against.values()
        return
    beats, loses_to, equals, undecided = [list[str]() for _ in range(4)]
    for rival, gap in against.items():
        if isinstance(gap, Gap) and gap.case:
            (equals if gap.case == "equal" else undecided).append(rival)
        else:
            (beats if gap.first == focus else loses_to).append(rival)
    yield from (against[rival] for rival in dict.fromkeys([next(iter(against)), *beats[:1]]))
    yield found.Standing(focus, tuple(beats), tuple(loses_to), tuple(equals), tuple(undecided), is_focus=True)


def _gap(problem: Problem, pair: Pair, margin: float) -> Gap | found.FailsLess:
    entries, result = {entry.label: entry for entry in problem.entries}, pair.result
    typical = typical_losses(problem, with_floor=False)
    leader = pair.winner or min(pair.first, pair.second, key=typical.__getitem__)
    turn = 1 if leader == pair.first else -1
    first, second = (pair.first, pair.second)[::turn]
    if pair.winner and pair.by_failures:
        fewer, more = sorted((pair.failed_first, pair.failed_second))
        return found.FailsLess(first, second, (fewer, more), pair.p_holm)
    # Runs can differ in their tails alone; medians that tie or point the other way would only confuse.
    by_mean = problem.by_mean or (bool(pair.winner) and typical[first] >= typical[second])
    values = _typical(problem, entries[first], by_mean), _typical(problem, entries[second], by_mean)
    points, size = problem.score.measure.higher_is_better, abs(values[1])
    gains = -turn * np.array([result.difference, *(result.high, result.low)[::turn]])
    # The test may have compared ranks, or errors that were raised to a target. The gain is that of the printed values.
    if pair.test in ("wilcoxon", "rank-sum") or (problem.score.part == "train" and entries[first].target):
        gain, low, high = _gain_of_typical(problem, entries[first], entries[second], by_mean, pair.test != "rank-sum")
    else:  # no error falls below 0
        gain, low, high = (gains if points else (gains / (size or np.nan)).clip(max=1)) + 0.0
    case, needed = (None, 0) if pair.winner else _case(pair, margin * size)
    return Gap(
        first=first,
        second=second,
        score=problem.reported,
        by_mean=by_mean,
        values=values,
        gain=gain,
        interval=(low, high) if np.isfinite(low) else None,
        points=points,
        is_paired=pair.test != "rank-sum",
        won=pair.won if first == pair.first else pair.lost,
        tied=pair.tied,
        seeds=pair.pairs,
        p=pair.p_holm,
        case=case,
        needed=needed,
        margin=margin,
        tests=pair.family,
        floor=_shared_floor(problem, entries[first], entries[second]),
    )


def _shared_floor(problem: Problem, *entries: Entry) -> float | None:
    floor = max(map(problem.floor, entries))
    return floor if all(median(list(problem.losses(entry).values())) <= floor for entry in entries) else None


def _gain_of_typical(
    problem: Problem, first: Entry, second: Entry, by_mean: bool, is_paired: bool
) -> tuple[float, float, float]:
    """The gain between the two figures that the verdict prints, with a bootstrap interval over the seeds.

    Wilcoxon's own difference is a median of differences, which can be far from the difference of those figures.
    """
    key = problem.reported.key
    own, other = first.by_seed(key), second.by_seed(key)
    both = np.array([(own[seed], other[seed]) for seed in own if seed in other]).reshape(-1, 2)

    def gain(ours: Any, theirs: Any) -> Any:
        if problem.score.measure.higher_is_better:
            return ours - theirs
        return (theirs - ours) / np.where(theirs, np.abs(theirs), np.nan)

    found_gain = float(gain(_typical(problem, first, by_mean), _typical(problem, second, by_mean)))
    if len(both) < FEWEST_SEEDS:
        return found_gain, np.nan, np.nan
    drawn = np.random.default_rng(0).integers(len(both), size=(1 if is_paired else 2, _RESAMPLES, len(both)))
    resampled = np.take_along_axis(both.T[:, None], drawn, axis=2)
    if not by_mean:  # sorting is several times as fast as np.median
        resampled = np.sort(resampled)[..., [(len(both) - 1) // 2, len(both) // 2]]
    low, high = np.quantile(gain(*resampled.mean(axis=-1)), [paired.ALPHA / 2, 1 - paired.ALPHA / 2])
    return found_gain, float(low), float(high)


def _case(pair: Pair, margin: float) -> tuple[found.Case, int]:
    result = pair.result
    if pair.pairs < FEWEST_SEEDS:
        return "few", 0
    if -margin <= result.low and result.high <= margin and pair.failed_first == pair.failed_second:
        return "equal", 0
    if pair.pairs < _USUAL_SEEDS:  # with fewer, the luck of the rows cannot be told from that of the seeds
        return "unusual", _USUAL_SEEDS
    needed = paired.seeds_to_decide(result, pair.pairs, margin, pair.family)
    if needed <= _MOST_SEEDS:
        needed = max(needed, 2 * pair.pairs)
        step = 10 if needed < 100 else 50
        return "seeds", step * ceil(needed / step)
    return "rows" if result.lasting_variance >= result.passing_variance else "close", 0


def _to_target(problem: Problem, pairs: list[Pair]) -> Iterator[Finding]:
    entries = {entry.label: entry for entry in problem.entries if entry.target and entry.stages}
    if entries:
        yield found.Reached({k: (sum(bool(run.reached) for run in e.runs), len(e.runs)) for k, e in entries.items()})
    for pair in pairs if len(pairs) <= _SPELT_OUT else []:
        first, second = (pair.second, pair.first) if pair.winner == pair.second else (pair.first, pair.second)
        costs = expected_running_time(entries[first]), expected_running_time(entries[second])
        if min(costs) < np.inf:
            yield found.Sooner(first, second, costs, bool(pair.winner), pair.p_holm)


def _sizes(problem: Problem) -> Iterator[Finding]:
    """Where an algorithm picks the size, that is half of its result."""
    picked = {}
    for entry in (entry for entry in problem.entries if entry in problem.tried and _picks_size(entry)):
        kept, given = [sum(run.layers) for run in entry.ok if run.layers], sum(entry.network.hidden)
        if kept and min(kept) < given:
            picked[entry.label] = median(kept), given
    if picked:
        yield found.Sizes(picked)


def _picks_size(entry: Entry) -> bool:
    return any(run.layers for run in entry.ok) and not entry.experiment.borrowed_from


def _has_wild_runs(problem: Problem, entry: Entry) -> bool:
    """Runs far out by Tukey's rule, where they move the mean by a tenth or by three points."""
    score = problem.reported
    values = entry.values(score.key)
    if len(values) < FEWEST_SEEDS or max(problem.losses(entry).values()) <= problem.floor(entry):
        return False
    lower, upper = np.quantile(score.sign * values, [0.25, 0.75])
    without = values[score.sign * values <= upper + 3 * (upper - lower)].mean()
    return bool(abs(values.mean() - without) > (0.03 if score.measure.higher_is_better else 0.1 * abs(without)))

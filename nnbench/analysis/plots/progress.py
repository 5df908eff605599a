"""How training goes: against steps, evaluations and the network's size."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nnbench.analysis.plots.common import MOST_LINES, Plot, Quantity, Spread, best_few, losses_at, span, with_curves
from nnbench.arrays import Floats
from nnbench.data.scores import TRAINING_LOSS, VALIDATION_LOSS
from nnbench.study.entry import Entry
from nnbench.study.results import Problem

UNITS = ("iteration", "evaluations")


@dataclass(frozen=True)
class Convergence:
    quantity: Quantity
    lines: dict[str, dict[str, Spread]]  # by unit, then by algorithm
    stages: dict[str, dict[str, list[float]]]  # likewise: the median place of each change of stage
    targets: list[float]


@dataclass(frozen=True)
class Arrivals:
    times: dict[str, dict[str, Floats]]  # by unit, then by algorithm: in rising order, infinite for a miss
    ends: dict[str, int]


@dataclass(frozen=True)
class ErrorBySize:
    quantity: Quantity
    lines: dict[str, Spread]
    targets: list[float]


def plots(problem: Problem) -> Iterator[Plot]:
    entries, among = best_few(problem, with_curves(problem.entries), MOST_LINES)
    if entries:
        lines = {unit: {entry.label: _curve(entry, unit) for entry in entries} for unit in UNITS}
        stages = {unit: {entry.label: _stages(entry, k) for entry in entries} for k, unit in enumerate(UNITS)}
        numbers = Convergence(Quantity.of(TRAINING_LOSS, entries), lines, stages, _targets(entries))
        yield Plot("convergence", problem.label, numbers, among)
    if aiming := [entry for entry in entries if entry.target]:
        times = {unit: {entry.label: _times(entry, k) for entry in aiming} for k, unit in enumerate(UNITS)}
        yield Plot("target", problem.label, Arrivals(times, {unit: span(aiming, unit)[1] for unit in UNITS}), among)
    pruning, among = best_few(problem, [e for e in problem.entries if any(run.sizes for run in e.ok)], MOST_LINES)
    if pruning:
        score, targets = (VALIDATION_LOSS, []) if "validation" in problem.rows else (TRAINING_LOSS, _targets(pruning))
        sizes = ErrorBySize(Quantity.of(score, pruning), {entry.label: _sizes(entry) for entry in pruning}, targets)
        yield Plot("size", problem.label, sizes, among)


def _targets(entries: list[Entry]) -> list[float]:
    return sorted({entry.target for entry in entries if entry.target})


def _curve(entry: Entry, unit: str) -> Spread:
    starts, last = span([entry], unit)
    first = max(starts)
    # Dense enough for a linear axis and for a logarithmic one.
    spaced = np.concatenate([np.linspace(first, last, 100), np.geomspace(max(first, 1), max(last, 1), 60)])
    x = np.unique(spaced.round().clip(first, last))
    return Spread.of(x, losses_at(entry, unit, x))


def _stages(entry: Entry, unit: int) -> list[float]:
    changes = defaultdict(list)
    for run in entry.ok:
        for stage, (_, *cost) in enumerate(run.stage_starts):
            changes[stage].append(cost[unit])
    return [float(np.median(places)) for places in changes.values()]


def _times(entry: Entry, unit: int) -> Floats:
    return np.sort([run.reached[unit] if run.reached else np.inf for run in entry.runs])


def _sizes(entry: Entry) -> Spread:
    errors = defaultdict(list)
    for run in entry.ok:
        for size, error in run.sizes:
            errors[size].append(error)
    return Spread.of_groups(errors)

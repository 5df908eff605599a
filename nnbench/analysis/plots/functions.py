"""All benchmark functions of a study together: their curves, their final errors, and the targets reached."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nnbench.analysis.plots.common import Box, Plot, Quantity, Spread, losses_at, span, tidy, with_curves
from nnbench.arrays import Floats
from nnbench.data.scores import TRAINING_LOSS
from nnbench.study.entry import Entry
from nnbench.study.results import Problem

TARGETS = 10.0 ** np.linspace(-8, 2, 51)  # COCO's, for the error above the minimum


@dataclass(frozen=True)
class OnFunction:
    label: str
    quantity: Quantity
    curves: dict[str, Spread]  # against evaluations
    boxes: dict[str, Box]  # of the feasible runs
    infeasible: dict[str, int]


@dataclass(frozen=True)
class TargetsReached:
    """On the functions of one suite that have a known minimum."""

    suite: str
    shifted: bool
    functions: int
    evaluations: Floats
    shares: dict[str, Floats]


def plots(problems: list[Problem]) -> Iterator[Plot]:
    ran = [(problem, spec) for problem in problems if (spec := problem.spec) and with_curves(problem.entries)]
    if panels := [_on_function(problem) for problem, _ in ran]:
        yield Plot("function-convergence", None, panels)
        yield Plot("function-boxplot", None, panels)
    suites: dict[tuple[str, bool], list[Problem]] = defaultdict(list)
    for problem, spec in ran:
        if spec.minimum is not None:
            suites[spec.suite, spec.shifted].append(problem)
    if reached := [found for suite, members in suites.items() if (found := _reached(*suite, members)).shares]:
        yield Plot("function-targets", None, reached)


def _on_function(problem: Problem) -> OnFunction:
    entries, curves, boxes, infeasible = with_curves(problem.entries), {}, {}, {}
    for entry in entries:
        starts, last = span([entry], "evaluations")
        x = np.linspace(max(starts), last, 61)
        curves[entry.label] = Spread.of(x, tidy(losses_at(entry, "evaluations", x), entry))
        final = tidy(entry.values(TRAINING_LOSS.key), entry)
        if (feasible := np.isfinite(final)).any():
            boxes[entry.label] = Box.of(final[feasible])
        if not feasible.all():
            infeasible[entry.label] = int((~feasible).sum())
    return OnFunction(problem.label, Quantity.of(TRAINING_LOSS, entries), curves, boxes, infeasible)


def _reached(suite: str, shifted: bool, problems: list[Problem]) -> TargetsReached:
    by_label: dict[str, list[Entry]] = defaultdict(list)
    for problem in problems:
        for entry in problem.entries:
            by_label[entry.label].append(entry)
    starts, last = span((entry for problem in problems for entry in problem.entries), "evaluations")
    x = np.geomspace(max(min(starts), 1), max(last, 1), 80)
    shares = {
        label: np.mean([_share(entry, x) for entry in entries], axis=0)
        for label, entries in by_label.items()
        if len(entries) == len(problems)  # shares of other functions could not be compared
    }
    return TargetsReached(suite, shifted, len(problems), x, shares)


def _share(entry: Entry, x: Floats) -> Floats:
    """A failed run reaches no target."""
    missed = TARGETS.searchsorted(losses_at(entry, "evaluations", x).reshape(-1, len(x)))
    return (len(TARGETS) - missed).sum(axis=0) / (len(TARGETS) * len(entry.runs))

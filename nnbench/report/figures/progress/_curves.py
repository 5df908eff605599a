"""These functions read the runs' learning curves, and make the line that marks a target."""

from collections.abc import Iterable

import numpy as np

from nnbench.analysis.standing import best_rows
from nnbench.arrays import Floats
from nnbench.report.figures.chart import Key, Line, Mark
from nnbench.report.figures.shapes import AxisQuantity, Spread
from nnbench.report.figures.voice import EDGES, GUIDE, Voice
from nnbench.study.entry import MethodRuns
from nnbench.study.results import ProblemResults

UNITS = ("iteration", "evaluations")


def losses_at(entry: MethodRuns, unit: str, x: Floats) -> Floats:
    """Return each run's least loss at each x, of shape (runs, len(x)). It is infinite before the curve's start.

    `unit` says what x counts: "iteration" or "evaluations".
    """
    curves = [run.curve for run in entry.ok if run.curve.loss]
    return np.array([np.array([np.inf, *c.loss])[np.searchsorted(getattr(c, unit), x, "right")] for c in curves])


def with_curves(entries: Iterable[MethodRuns]) -> list[MethodRuns]:
    """Return the entries of which some successful run has a learning curve."""
    return [entry for entry in entries if any(run.curve.loss for run in entry.ok)]


def span(entries: Iterable[MethodRuns], unit: str) -> tuple[list[int], int]:
    """Return where each of the runs' curves starts, and where the last one ends."""
    places = [getattr(run.curve, unit) for entry in entries for run in entry.ok if run.curve.loss]
    return [at[0] for at in places], max(at[-1] for at in places)


def with_decay(problem: ProblemResults, entries: Iterable[MethodRuns]) -> list[str]:
    """Return the labels of those in which some run's curve includes the penalty on its weights."""
    return [entry.label for entry in entries if any(each.network.decay for each in problem.settings_taken(entry))]


def lowest_end(lines: dict[str, Spread], quantity: AxisQuantity, decayed: list[str]) -> str | None:
    """Return the label of the one line that ends below all others, if the lines show the same quantity."""
    lowest = best_rows({label: line.median[-1] for label, line in lines.items()}, 1)
    return lowest[0] if len(lowest) == 1 < len(lines) and quantity.loss and not decayed else None


def targets_of(entries: Iterable[MethodRuns]) -> list[float]:
    """Return the distinct losses at which the entries' runs are to stop, in rising order."""
    return sorted({entry.target for entry in entries if entry.target})


def target_lines(targets: list[float]) -> list[Mark]:
    """Return a dashed horizontal line across the panel at each target loss."""
    return [Line(EDGES, (level, level), GUIDE) for level in targets]


def target_keys(targets: list[float], voice: Voice) -> list[Key]:
    """Return the legend's one entry for the lines of target losses, or none without targets."""
    return [(voice("target_line"), GUIDE)] if targets else []

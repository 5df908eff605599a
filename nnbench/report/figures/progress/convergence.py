"""This figure shows the least training loss so far, against iterations and against evaluations."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from nnbench.analysis.analyse import Analysis
from nnbench.arrays import Floats
from nnbench.data import scores
from nnbench.report.figures.chart import Axis, Chart, Key, Line, Look, Panel
from nnbench.report.figures.plot import Plot, best_few
from nnbench.report.figures.progress._curves import (
    UNITS,
    losses_at,
    lowest_end,
    span,
    target_keys,
    target_lines,
    targets_of,
    with_curves,
    with_decay,
)
from nnbench.report.figures.shapes import AxisQuantity, Spread
from nnbench.report.figures.voice import Voice, has_bands
from nnbench.study.entry import MethodRuns

_STAGE = Look(marker="X", width=0, size=6.5, filled=True)
_UNEVEN = 5  # if one line is this many times as long as another, the cost is on a logarithmic axis


@dataclass(frozen=True)
class Convergence(Plot):
    ORDER = 20

    quantity: AxisQuantity
    lines: dict[str, dict[str, Spread]]  # by unit, then by algorithm
    stages: dict[str, dict[str, Floats]]  # likewise: the median place of each change of stage
    targets: list[float]
    decayed: list[str]

    @classmethod
    def of(cls, analysis: Analysis) -> Iterator[Self]:
        """Yield a figure of the best algorithms' learning curves for each data set that has any."""
        for problem in analysis.study.tables:
            entries, among = best_few(problem, with_curves(problem.entries))
            if entries:
                lines = {unit: {entry.label: _curve(entry, unit) for entry in entries} for unit in UNITS}
                stages = {unit: {entry.label: _stages(entry, unit) for entry in entries} for unit in UNITS}
                quantity = AxisQuantity.of(scores.TRAINING_LOSS, problem)
                yield cls(
                    quantity,
                    lines,
                    stages,
                    targets_of(entries),
                    with_decay(problem, entries),
                    dataset=problem.label,
                    among=among,
                )

    @property
    def in_chapter(self) -> bool:
        return True

    @property
    def _is_staged(self) -> bool:
        """Whether some algorithm in the figure changes from one stage to another."""
        return any(map(len, self.stages["iteration"].values()))

    def chart(self, voice: Voice) -> Chart:
        """Return two panels of the median training loss, by iteration and by evaluations, with stages marked."""
        panels, y = [], replace(voice.axis(self.quantity, "loss"), scale="log")
        for unit, lines in self.lines.items():
            ends = [line.x[-1] for line in lines.values()]
            marks = voice.spreads(lines) + target_lines(self.targets)
            for label, places in self.stages[unit].items():
                at = np.interp(places, lines[label].x, lines[label].median)
                marks.append(Line(places, at, replace(_STAGE, colour=voice.looks[label].colour)))
            panels.append(
                Panel(Axis(voice(unit), "log" if max(ends) > _UNEVEN * max(min(ends), 1) else "whole"), y, marks)
            )
        stage_keys: list[Key] = [(voice("stage"), _STAGE)] if self._is_staged else []
        return Chart(panels, voice.keys(lines) + target_keys(self.targets, voice) + stage_keys, narrowest=20)

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the caption's `quantity` and `notes`, and `findings` on which curve ends lowest."""
        lines, remarks = self.lines["iteration"], voice.words.remarks
        return {
            "quantity": voice.quantity(self.quantity),
            "notes": remarks(bands=has_bands(lines), staged=self._is_staged, decayed=self.decayed),
            "findings": remarks(ends_lowest=lowest_end(lines, self.quantity, self.decayed)),
        }


def _curve(entry: MethodRuns, unit: str) -> Spread:
    """Return the quartiles of the runs' least loss so far, along the `unit` "iteration" or "evaluations"."""
    starts, last = span([entry], unit)
    first = max(starts)
    # Dense enough for a linear axis and for a logarithmic one.
    spaced = np.concatenate([np.linspace(first, last, 100), np.geomspace(max(first, 1), max(last, 1), 60)])
    x = np.unique(spaced.round().clip(first, last))
    return Spread.of(x, losses_at(entry, unit, x))


def _stages(entry: MethodRuns, unit: str) -> Floats:
    """Return the median iteration or evaluation count of each change of stage."""
    changes = defaultdict(list)
    for run in entry.ok:
        for stage, start in enumerate(run.stage_starts):
            changes[stage].append(start.iterations if unit == "iteration" else start.evaluations)
    return np.array([np.median(places) for places in changes.values()])

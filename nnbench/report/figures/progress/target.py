"""This figure shows the share of the runs that have reached the target, against iterations and evaluations."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.target import evaluations_to_target, steps_to_target
from nnbench.arrays import Floats
from nnbench.report.figures.chart import Axis, Chart, Panel
from nnbench.report.figures.plot import Plot, best_few
from nnbench.report.figures.progress._curves import UNITS, span, with_curves
from nnbench.report.figures.voice import Voice


@dataclass(frozen=True)
class Arrivals(Plot):
    ORDER = 32

    times: dict[str, dict[str, Floats]]  # by unit, then by algorithm: in rising order, infinite for a miss
    ends: dict[str, int]

    @classmethod
    def of(cls, analysis: Analysis) -> Iterator[Self]:
        """Yield a figure for each data set on which some algorithm has a target loss."""
        for problem in analysis.study.tables:
            entries, among = best_few(problem, [entry for entry in with_curves(problem.entries) if entry.target])
            if entries:
                times = {
                    unit: {entry.label: np.sort(time_of(entry)) for entry in entries}
                    for unit, time_of in zip(UNITS, (steps_to_target, evaluations_to_target), strict=True)
                }
                yield cls(times, {unit: span(entries, unit)[1] for unit in UNITS}, dataset=problem.label, among=among)

    def chart(self, voice: Voice) -> Chart:
        """Return two panels of the share of runs that have reached the target, by iteration and by evaluations."""
        panels, y = [], Axis(voice("arrived"), percent=True, limits=(0, 1))
        for unit, runs in self.times.items():
            end, lines = max(self.ends[unit], 2), {}
            first = min(*(max(times[0], 1) for times in runs.values()), end) / 2
            for label, times in runs.items():
                x = np.array([first, *times[np.isfinite(times)].clip(min=first), end])
                lines[label] = x.repeat(2)[1:-1], np.arange(len(x) - 1).repeat(2) / len(times)
            panels.append(Panel(Axis(voice(unit), "auto"), y, voice.lines(lines)))
        return Chart(panels, voice.keys(runs), narrowest=20)

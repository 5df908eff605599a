"""This figure shows the final result on each function against each swept key."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from nnbench.analysis.analyse import Analysis
from nnbench.report.figures.chart import Chart
from nnbench.report.figures.plot import Plot
from nnbench.report.figures.scores._swept import Swept, sweep_chart, sweep_facts, swept_panels
from nnbench.report.figures.voice import Voice


@dataclass(frozen=True)
class FunctionSweep(Plot):
    TOPIC = "functions"
    ORDER = 60

    panels: list[Swept]

    @classmethod
    def of(cls, analysis: Analysis) -> Iterator[Self]:
        """Yield one figure for all functions on which a sweep varied an algorithm, if there are any."""
        if panels := [
            panel for of_function in swept_panels(analysis, analysis.study.functions).values() for panel in of_function
        ]:
            yield cls(panels)

    @property
    def in_chapter(self) -> bool:
        return True

    def chart(self, voice: Voice) -> Chart:
        """Return a panel for each function and swept key, with the mean criterion at each value."""
        return sweep_chart(self.panels, voice)

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the caption's values: the `quantity` on the y axis, the swept `keys`, and `notes`."""
        return sweep_facts(self.panels, voice)

"""This figure shows the error that chooses a setting against each swept key, on one data set."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from nnbench.analysis.analyse import Analysis
from nnbench.report.figures.chart import Chart
from nnbench.report.figures.plot import Plot
from nnbench.report.figures.scores._swept import Swept, sweep_chart, sweep_facts, swept_panels
from nnbench.report.figures.voice import Voice


@dataclass(frozen=True)
class SweepPlot(Plot):
    TOPIC = "sweep"

    panels: list[Swept]

    @classmethod
    def of(cls, analysis: Analysis) -> Iterator[Self]:
        """Yield a figure for each data set on which a sweep varied an algorithm."""
        for dataset, panels in swept_panels(analysis, analysis.study.tables).items():
            yield cls(panels, dataset=dataset)

    @property
    def in_chapter(self) -> bool:
        return True

    def chart(self, voice: Voice) -> Chart:
        """Return a panel for each swept key, with each method's mean criterion at each value."""
        return sweep_chart(self.panels, voice)

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the caption's values: the `quantity` on the y axis, the swept `keys`, and `notes`."""
        return sweep_facts(self.panels, voice)

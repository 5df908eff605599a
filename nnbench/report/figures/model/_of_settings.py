"""`OfSettings` is the base class of the figures that show a model's best settings."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from nnbench.analysis.analyse import Analysis
from nnbench.optimum.result import BestSettings
from nnbench.report.figures.chart import Look
from nnbench.report.figures.plot import Plot

ROWS = Look("#444444", "o", width=0, size=2.2)
SETTING = Look("#D7191C", "*", width=0, size=9, filled=True)


@dataclass(frozen=True)
class OfSettings(Plot):
    TOPIC = "settings"

    optimum: BestSettings

    @classmethod
    @abstractmethod
    def suits(cls, optimum: BestSettings) -> bool:
        """Return whether this figure can be drawn for these settings."""

    @classmethod
    def of(cls, analysis: Analysis) -> Iterator[Self]:
        """Yield a figure for each data set that has best settings which suit this kind of figure."""
        for problem in analysis.study.tables:
            if problem.best and problem.best.settings and cls.suits(problem.best.settings):
                yield cls(problem.best.settings, dataset=problem.label)

    @property
    def in_chapter(self) -> bool:
        return True

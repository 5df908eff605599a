"""`OfModel` is the base class of the figures that show a committee."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from nnbench.analysis.analyse import Analysis
from nnbench.problems.table.spec import TableSpec
from nnbench.report.figures.plot import Plot
from nnbench.report.figures.voice import Voice
from nnbench.study.records import BestModel
from nnbench.study.results import ProblemResults


@dataclass(frozen=True)
class OfModel(Plot):
    TOPIC = "model"

    problem: ProblemResults[TableSpec]
    model: BestModel

    @classmethod
    @abstractmethod
    def suits(cls, model: BestModel) -> bool:
        """Return whether this figure can be drawn for the model."""

    @classmethod
    def of(cls, analysis: Analysis) -> Iterator[Self]:
        """Yield a figure for each data set's best and proposed model, if it suits this kind of figure."""
        for problem in analysis.study.tables:
            for model in filter(cls.suits, problem.models):
                yield cls(problem, model, dataset=problem.label, variant="" if model is problem.best else "proposed")

    @property
    def in_chapter(self) -> bool:
        """Whether the chapter shows the figure, which it does only for the best model."""
        return self.model is self.problem.best

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the caption's `method`: the model's algorithm, or the linear part if no network has any weight."""
        if self.model.trust == 0:
            return {"method": voice.words("model.name.linear")}
        return {"method": voice.words.label(self.problem.method_of(self.model))}

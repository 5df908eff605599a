"""The best model: which inputs matter, how it responds to them, and its forecast."""

from collections.abc import Iterator
from dataclasses import dataclass

from nnbench.analysis.plots.common import Plot, Quantity
from nnbench.data.scores import SCORES
from nnbench.problems.account import Influence, Outlook
from nnbench.study.results import Problem

_MOST_INPUTS = 20
_MOST_TARGETS = 4
_MOST_CLASSES = 8


@dataclass(frozen=True)
class Importance:
    algorithm: str
    quantity: Quantity
    influences: list[Influence]
    inputs: int


@dataclass(frozen=True)
class Responses:
    algorithm: str
    influences: list[Influence]
    outputs: dict[str, int]  # the targets or classes to draw, each with its column of a response
    of_classes: bool


@dataclass(frozen=True)
class ComingValues:
    algorithm: str
    target: str
    outlook: Outlook


def plots(problem: Problem) -> Iterator[Plot]:
    best, data = problem.best, problem.spec.data
    if best is None:
        return
    if best.outlook and getattr(problem.spec, "series", None):
        yield Plot("forecast", problem.label, ComingValues(best.algorithm, problem.spec.series.target, best.outlook))
    if len(best.influences) > 1 and best.influence_score:
        quantity = Quantity.of(SCORES[best.influence_score], (e for e in problem.entries if e.label == best.algorithm))
        numbers = Importance(best.algorithm, quantity, best.influences[:_MOST_INPUTS], data.inputs)
        yield Plot("importance", problem.label, numbers)
    if leading := [influence for influence in best.influences if influence.grid]:
        targets = data.targets[: 1 if getattr(problem.spec, "series", None) else _MOST_TARGETS]
        outputs = {name: column for column, name in enumerate(list(data.classes)[:_MOST_CLASSES] or targets)}
        yield Plot("response", problem.label, Responses(best.algorithm, leading, outputs, bool(data.classes)))

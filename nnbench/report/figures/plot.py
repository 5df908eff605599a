"""A figure is one class: it finds its numbers in the analysis, makes a chart, and gives the facts for its words.

To add one, put a file into a folder beside this one. The file's name is the figure's, and its words stand under
`[figure.<name>]` in the catalogues.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar, Literal, NamedTuple, Self

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.standing import best_first
from nnbench.report.figures import MODULES
from nnbench.report.figures.chart import Chart
from nnbench.report.figures.voice import Voice
from nnbench.study.entry import MethodRuns
from nnbench.study.results import ProblemResults

MOST_LINES = 12  # in one panel, and also panels of one algorithm each

Topic = Literal["sweep", "comparison", "model", "settings", "tables", "functions"]


class Among(NamedTuple):
    """The number of algorithms that a figure shows, and of all, where it shows only the best."""

    shown: int
    total: int


@dataclass(frozen=True, kw_only=True)
class Plot(ABC):
    TOPIC: ClassVar[Topic] = "comparison"  # the part of a report that it belongs to,
    ORDER: ClassVar[int] = 50  # and its place there

    dataset: str | None = None
    variant: str = ""  # tells apart the files of several figures of one kind on one data set
    among: Among | None = None

    @classmethod
    @abstractmethod
    def of(cls, analysis: Analysis) -> Iterator[Self]:
        """Yield the figures of this kind for a study. There may be none."""

    @abstractmethod
    def chart(self, voice: Voice) -> Chart:
        """Describe the picture as plain data, in the voice's words and colours."""

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the values that fill in the caption, the note and the sentence that introduces the figure."""
        return {}

    @property
    def in_chapter(self) -> bool:
        """Return whether the chapter shows the figure too. The page shows every figure."""
        return False

    @property
    def topic(self) -> Topic:
        """The section of the report in which the figure stands."""
        return self.TOPIC

    @property
    def kind(self) -> str:
        """Return the figure's name, which is that of its file with hyphens for underscores."""
        return type(self).__module__.rpartition(".")[2].replace("_", "-")


def plots(analysis: Analysis) -> list[Plot]:
    """Return all the figures of a study, sorted by their `ORDER`."""
    kinds: list[type[Plot]] = [
        each
        for module in map(import_module, MODULES.values())
        for each in vars(module).values()
        if isinstance(each, type) and issubclass(each, Plot) and each.__module__ == module.__name__
    ]
    return [plot for kind in sorted(kinds, key=lambda kind: kind.ORDER) for plot in kind.of(analysis)]


def best_few(
    problem: ProblemResults, entries: Sequence[MethodRuns], most: int = MOST_LINES
) -> tuple[list[MethodRuns], Among | None]:
    """Return at most `most` entries in their given order, with an `Among` if any were left out.

    The proposed algorithm and the best others are kept.
    """
    if len(entries) <= most:
        return list(entries), None
    best = [entry for entry in dict.fromkeys([problem.proposed, *best_first(problem)]) if entry in entries][:most]
    return [entry for entry in entries if entry in best], Among(most, len(entries))

"""The class that every optimizer derives from."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

from nnbench import limits
from nnbench.options import Options
from nnbench.search.objective import Ability

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.search.task import Task


@dataclass(frozen=True)
class Traits:
    """What a study must know of a method to treat it fairly."""

    strong_on: tuple[Literal["networks", "functions"], ...] = ()  # where it is a baseline that a referee accepts
    scores_candidates: bool = True  # false if it follows one point by its slope, or fits it in one step
    may_converge: bool = False  # it may rightly end before its budget does
    keeps_to_box: Literal["always", "if-bounded", "never"] = "always"
    regularises: bool = False  # it chooses its result itself, so validation rows neither stop it nor flatter it
    toggles_units: bool = False  # it pays for trials of switching hidden units


DESCENT = Traits(scores_candidates=False, may_converge=True, keeps_to_box="never")


class Text(NamedTuple):
    """In each language of the reports."""

    en: str
    zh: str


@dataclass(frozen=True)
class About:
    """How a report's methods section describes a method."""

    title: Text
    sources: tuple[str, ...] = ()
    short: str = ""  # its abbreviation, if that is not its name in capitals
    departures: Text | None = None  # from those sources, in full sentences
    symbols: Mapping[str, str] = field(default_factory=dict)  # of its options, in the sources' notation
    # From its options, and whether it trains a network: those that then have no effect, which the report leaves out.
    idle_options: Callable[[Mapping[str, Any], bool], Collection[str]] = lambda options, on_network: ()


class Optimizer(Options):
    """Its fields are its options. It never counts, stops, logs, seeds or keeps the best: the task does."""

    name: ClassVar[str] = ""
    aliases: ClassVar[tuple[str, ...]] = ()
    needs: ClassVar[tuple[Ability, ...]] = ()  # what the objective must offer besides its loss
    traits: ClassVar[Traits] = Traits()
    about: ClassVar[About | None] = None

    @abstractmethod
    def train(self, task: Task, rng: Generator) -> None:
        """Search until the task ends the run, or return when there is nothing more to gain."""

    def points_held(self) -> int:
        """The size of its population, so that one too large for memory is refused before any run."""
        return 1

    def pruning_tolerance(self) -> float | None:
        """If it prunes: the run keeps the smallest network whose error is within this share of the best."""
        return None

    def check_size(self, dim: int) -> None:
        """Refuse, before any run starts, a problem of `dim` numbers that would take too much memory."""
        limits.POPULATION.check(self.points_held())
        limits.POPULATION_WEIGHTS.check(self.points_held() * dim)
        if "normal_equations" in self.needs:
            limits.MATRIX_WEIGHTS.check(dim)

    def __setattr__(self, name: str, value: Any) -> None:
        # Options are frozen, but `self.velocity = ...` is fine: each start gets a new instance.
        if name in type(self).model_fields:
            super().__setattr__(name, value)
        else:
            object.__setattr__(self, name, value)

"""Defines `Optimizer`, which every optimizer derives from, and the classes by which one describes itself."""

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
    """A phrase in each language of the reports."""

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
    """The base class of all optimizers. A subclass declares its options as fields, and implements `train`.

    An optimizer never counts, stops, logs, seeds or keeps the best point, because the task does all that.

    Attributes:
        name: Its name in a config. A class in a user's file defaults to its own name, in lower case.
        aliases: Other names of a built-in optimizer.
        needs: What the objective must offer besides its loss, such as "gradient".
        traits: What a study must know of the method to treat it fairly.
        about: How a report's methods section describes it.
    """

    name: ClassVar[str] = ""
    aliases: ClassVar[tuple[str, ...]] = ()
    needs: ClassVar[tuple[Ability, ...]] = ()  # what the objective must offer besides its loss
    traits: ClassVar[Traits] = Traits()
    about: ClassVar[About | None] = None

    @abstractmethod
    def train(self, task: Task, rng: Generator) -> None:
        """Search until the task ends the run, or return when there is nothing more to gain.

        Args:
            task: The source of starting points, losses and iterations. It keeps the best point that it evaluates.
            rng: The generator for all random numbers. It follows the run's seed, so that the run can be repeated.
        """

    def points_held(self) -> int:
        """Return the size of the population, so that one too large for memory is refused before any run."""
        return 1

    def pruning_tolerance(self) -> float | None:
        """Return None, unless the optimizer prunes hidden units.

        One that does returns a share, and the run keeps the smallest network whose error is within that share of the
        best.
        """
        return None

    def check_size(self, dim: int) -> None:
        """Raise `UserError`, before any run starts, if the problem would take too much memory.

        Args:
            dim: The number of weights of the network, or of a function's dimensions.
        """
        limits.POPULATION.check(self.points_held())
        limits.POPULATION_WEIGHTS.check(self.points_held() * dim)
        if "normal_equations" in self.needs:
            limits.MATRIX_WEIGHTS.check(dim)

    def __setattr__(self, name: str, value: Any) -> None:
        """Set an option by pydantic's rules, and any other attribute freely, so that `train` can keep state."""
        # Options are frozen, but `self.velocity = ...` is fine: each start gets a new instance.
        if name in type(self).model_fields:
            super().__setattr__(name, value)
        else:
            object.__setattr__(self, name, value)

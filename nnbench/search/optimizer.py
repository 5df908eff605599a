"""The class that every optimizer derives from."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar

from nnbench import limits
from nnbench.options import Options
from nnbench.search.objective import Ability

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.search.task import Task


class Optimizer(Options):
    """Its fields are its options. It never counts, stops, logs, seeds or keeps the best: the task does."""

    name: ClassVar[str] = ""
    aliases: ClassVar[tuple[str, ...]] = ()
    needs: ClassVar[tuple[Ability, ...]] = ()  # what the objective must offer besides its loss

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

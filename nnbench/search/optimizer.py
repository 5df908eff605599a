"""The class that every optimizer derives from."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar

from nnbench import limits
from nnbench.options import Options

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.search.task import Task


class Optimizer(Options):
    """Its fields are its options. It never counts, stops, logs, seeds or keeps the best: the task does."""

    name: ClassVar[str] = ""
    aliases: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def train(self, task: Task, rng: Generator) -> None:
        """Search until the task ends the run, or return when there is nothing more to gain."""

    def check_size(self, dim: int) -> None:
        """Refuse, before any run starts, a network of `dim` weights that would take too much memory."""
        for option in ("population", "particles", "batch"):
            if isinstance(count := getattr(self, option, None), int):
                limits.POPULATION.check(count)
                limits.POPULATION_WEIGHTS.check(count * dim)

    def __setattr__(self, name: str, value: Any) -> None:
        # Options are frozen, but `self.velocity = ...` is fine: each start gets a new instance.
        if name in type(self).model_fields:
            super().__setattr__(name, value)
        else:
            object.__setattr__(self, name, value)

"""Random search."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field

from nnbench.search.optimizer import Optimizer

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.search.task import Task


class RandomSearch(Optimizer):
    """Draw networks at random within the bounds; the control that every method must beat."""

    name = "random"

    batch: int = Field(25, ge=1, description="networks drawn in each iteration")

    def points_held(self) -> int:
        return self.batch

    def train(self, task: Task, rng: Generator) -> None:
        for _ in task.steps():
            task.loss(rng.uniform(*task.bounds, (self.batch, task.dim)))

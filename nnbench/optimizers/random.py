"""Random search."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field

from nnbench.search.optimizer import About, Optimizer, Text, Traits

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.search.task import Task


class RandomSearch(Optimizer):
    """Draw points as the run draws its start; the control that every method must beat."""

    name = "random"
    traits = Traits(keeps_to_box="never")
    about = About(
        Text("random search", "随机搜索"),
    )

    batch: int = Field(25, ge=1, description="points drawn in each iteration")

    def points_held(self) -> int:
        """Return the number of points that one iteration draws."""
        return self.batch

    def train(self, task: Task, rng: Generator) -> None:
        handed_on = int(task.continues)  # a later stage's first row is no fresh draw
        for _ in task.steps():
            task.loss(task.initial(handed_on + self.batch)[handed_on:])

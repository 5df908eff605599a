"""The whale optimization algorithm."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from nnbench.search.optimizer import Optimizer

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.search.task import Task


class Whale(Optimizer):
    """Each whale encircles the best network or a random whale, or spirals around the best.

    Mirjalili and Lewis 2016. A and C are one number a whale, as in the authors' code; l lies in [−1, 1]
    and the random whale is one for all dimensions, as in the paper.
    """

    name = "woa"

    population: int = Field(25, ge=2, description="whales in the pod")
    reach: float = Field(2.0, gt=0, description="first value of a, which falls linearly to 0")
    spiral: float = Field(1.0, ge=0, description="b: shape of the logarithmic spiral")

    def points_held(self) -> int:
        return self.population

    def train(self, task: Task, rng: Generator) -> None:
        whales = task.initial(self.population)
        task.loss(whales)
        for progress in task.steps():
            best = task.best.weights
            r1, r2, choice, turn = rng.random((4, self.population, 1))
            stride = self.reach * (1 - progress) * (2 * r1 - 1)  # A
            others = whales[rng.integers(self.population, size=self.population)]
            prey = np.where(np.abs(stride) < 1, best, others)
            encircling = prey - stride * np.abs(2 * r2 * prey - whales)
            turn = 2 * turn - 1  # l
            spiralling = np.abs(best - whales) * np.exp(self.spiral * turn) * np.cos(2 * np.pi * turn) + best
            whales = np.where(choice < 0.5, encircling, spiralling).clip(*task.bounds)
            task.loss(whales)

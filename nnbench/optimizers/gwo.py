"""The grey wolf optimizer."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from nnbench.search.optimizer import Optimizer

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.search.task import Task


class GreyWolf(Optimizer):
    """Each wolf moves to the mean of three points, one near each of the three best networks so far.

    Mirjalili, Mirjalili and Lewis 2014. As in the paper, and unlike its authors' code, a leader that
    is beaten moves down a rank.
    """

    name = "gwo"

    population: int = Field(25, ge=3, description="wolves in the pack")
    reach: float = Field(2.0, gt=0, description="first value of a, which falls linearly to 0")

    def points_held(self) -> int:
        return self.population

    def train(self, task: Task, rng: Generator) -> None:
        wolves = task.initial(self.population)
        loss = task.loss(wolves)
        leaders, leader_loss = wolves[:0], loss[:0]
        for progress in task.steps():
            known, known_loss = np.vstack([leaders, wolves]), np.append(leader_loss, loss)
            ranked = known_loss.argsort(kind="stable")[:3]
            leaders, leader_loss = known[ranked], known_loss[ranked]
            r1, r2 = rng.random((2, 3, *wolves.shape))
            stride = self.reach * (1 - progress) * (2 * r1 - 1)  # A
            distance = np.abs(2 * r2 * leaders[:, None] - wolves)  # D, with C = 2·r2
            wolves = (leaders[:, None] - stride * distance).mean(axis=0).clip(*task.bounds)
            loss = task.loss(wolves)

"""The grey wolf optimizer."""

from __future__ import annotations

from bisect import bisect
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from nnbench.search.optimizer import About, Optimizer, Text

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.search.task import Task


class GreyWolf(Optimizer):
    """Each wolf moves to the mean of three points, one near each of the three best points so far.

    Mirjalili, Mirjalili and Lewis 2014. As in the authors' code, which gives the published table, a leader that is
    beaten is replaced and does not move down a rank. Neither reading is stronger on all functions.
    """

    name = "gwo"
    about = About(
        Text("the grey wolf optimizer", "灰狼优化算法"),
        sources=(
            "Mirjalili S, Mirjalili S M, Lewis A. Grey wolf optimizer[J]. Advances in Engineering Software, 2014, 69:"
            " 46-61.",
        ),
        departures=Text(
            "As in the authors' code, a leader that is beaten is replaced and does not move down a rank.",
            "与原作者代码一致，被超越的头狼直接被替换，不依次降级。",
        ),
        symbols={"population": "N", "reach": "a₀"},
    )

    population: int = Field(25, ge=3, description="wolves in the pack")
    reach: float = Field(2.0, gt=0, description="first value of a, which falls linearly to 0")
    greedy: bool = Field(False, description="a wolf keeps only a better place, as in mealpy and unlike the source")

    def points_held(self) -> int:
        return self.population

    def train(self, task: Task, rng: Generator) -> None:
        wolves = task.initial(self.population)
        loss = task.loss(wolves)
        ranked = loss.argsort(kind="stable")[:3]
        leaders, leader_loss = wolves[ranked], loss[ranked].tolist()
        for progress in task.steps():
            for row, wolf_loss in enumerate(loss.tolist()):
                if wolf_loss < leader_loss[2] and wolf_loss not in leader_loss:
                    rank = bisect(leader_loss, wolf_loss)
                    leaders[rank], leader_loss[rank] = wolves[row], wolf_loss
            r1, r2 = rng.random((2, 3, *wolves.shape))
            stride = 2 * self.reach * (1 - progress) * (r1 - 0.5)  # A
            distance = np.abs(r2 * (2 * leaders[:, None]) - wolves)  # D, with C = 2·r2
            moved = ((leaders[:, None] - stride * distance).sum(axis=0) / 3).clip(*task.bounds)
            moved_loss = task.loss(moved)
            if self.greedy:
                wolves, loss = np.where((moved_loss < loss)[:, None], moved, wolves), np.minimum(moved_loss, loss)
                ranked = loss.argsort(kind="stable")[:3]
                leaders, leader_loss = wolves[ranked], loss[ranked].tolist()
            else:
                wolves, loss = moved, moved_loss

"""The whale optimization algorithm."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from nnbench.search.optimizer import About, Optimizer, Text

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.search.task import Task


class Whale(Optimizer):
    """Each whale encircles the best point or a random whale, or spirals around the best.

    Mirjalili and Lewis 2016. Where the paper and its authors' code differ, this follows the code, which is
    stronger: a random whale is drawn for each dimension, A and C are one number a whale, and the lower end of l
    falls from −1 to −2.
    """

    name = "woa"
    about = About(
        Text("the whale optimization algorithm", "鲸鱼优化算法"),
        sources=(
            "Mirjalili S, Lewis A. The whale optimization algorithm[J]. Advances in Engineering Software, 2016, 95: "
            "51-67.",
        ),
        departures=Text(
            "Where the paper and its authors' code differ, the code was followed.",
            "论文与原作者代码不一致之处，以代码为准。",
        ),
        symbols={"population": "N", "reach": "a₀", "spiral": "b"},
    )

    population: int = Field(25, ge=2, description="whales in the pod")
    reach: float = Field(2.0, gt=0, description="first value of a, which falls linearly to 0")
    spiral: float = Field(1.0, ge=0, description="b: shape of the logarithmic spiral")

    def points_held(self) -> int:
        return self.population

    def train(self, task: Task, rng: Generator) -> None:
        whales = task.initial(self.population)
        task.loss(whales)
        columns = np.arange(task.dim)
        for progress in task.steps():
            best = task.best.weights
            r1, r2, choice, turn = rng.random((4, self.population, 1))
            stride = self.reach * (1 - progress) * (2 * r1 - 1)  # A
            turn = 1 - (2 + progress) * turn  # l
            spiralling = choice >= 0.5
            factor = np.where(spiralling, np.exp(self.spiral * turn) * np.cos(2 * np.pi * turn), -stride)
            moved = best + factor * np.abs(np.where(spiralling, 1.0, 2 * r2) * best - whales)
            # Whales move in turn, so one that searches sees the new places of those before it.
            for row in (~spiralling & (np.abs(stride) >= 1)).nonzero()[0].tolist():
                whales[:row] = moved[:row]
                prey = whales[(rng.random(task.dim) * self.population).astype(int), columns]
                moved[row] = prey - stride[row, 0] * np.abs(2 * r2[row, 0] * prey - whales[row])
            whales = moved.clip(*task.bounds)
            task.loss(whales)

"""Adam."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from nnbench.search.optimizer import Optimizer

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.search.task import Task


class Adam(Optimizer):
    """Adam on the gradient over all training rows.

    Kingma and Ba 2015. Departure: the rate is 0.01, not 0.001, which suits many noisy mini-batches.
    """

    name = "adam"
    needs = ("gradient",)

    learning_rate: float = Field(0.01, gt=0, description="size of a step")
    beta1: float = Field(0.9, ge=0, lt=1, description="memory of the gradient's mean")
    beta2: float = Field(0.999, ge=0, lt=1, description="memory of the gradient's square")
    epsilon: float = Field(1e-8, gt=0, description="guards the division")

    def train(self, task: Task, rng: Generator) -> None:
        weights = task.initial(1)[0]
        mean, square = np.zeros(task.dim), np.zeros(task.dim)
        _, gradient = task.gradient(weights)
        for step, _ in enumerate(task.steps(), start=1):
            mean = self.beta1 * mean + (1 - self.beta1) * gradient
            square = self.beta2 * square + (1 - self.beta2) * gradient * gradient
            spread = np.sqrt(square / (1 - self.beta2**step)) + self.epsilon
            weights = weights - self.learning_rate / (1 - self.beta1**step) * mean / spread
            _, gradient = task.gradient(weights)

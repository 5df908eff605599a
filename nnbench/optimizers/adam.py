"""Adam."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from nnbench.search.optimizer import DESCENT, About, Optimizer, Text

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.search.task import Task


class Adam(Optimizer):
    """Adam on the gradient over all training rows.

    Kingma and Ba 2015.
    """

    name = "adam"
    needs = ("gradient",)
    traits = DESCENT
    about = About(
        Text("Adam", "Adam 算法"),
        sources=(
            "Kingma D P, Ba J. Adam: a method for stochastic optimization[C]//International Conference on Learning "
            "Representations, 2015.",
        ),
        departures=Text(
            "Each step uses all training rows, so the default rate is 0.01 and not 0.001.",
            "每步使用全部训练样本，故默认学习率取 0.01 而非 0.001。",
        ),
        symbols={"learning_rate": "α", "beta1": "β₁", "beta2": "β₂", "epsilon": "ε"},
    )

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

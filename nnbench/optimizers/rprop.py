"""Resilient back-propagation."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from nnbench.search.optimizer import DESCENT, About, Optimizer, Text

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.search.task import Task


class Rprop(Optimizer):
    """Resilient back-propagation with the defaults of MATLAB's trainrp.

    Riedmiller 1994, the form without backtracking: each weight has a step of its own, which grows while
    the gradient keeps its sign and shrinks when the sign changes.
    """

    name = "rprop"
    aliases = ("trainrp",)
    needs = ("gradient",)
    traits = replace(DESCENT, strong_on=("networks",))
    about = About(
        Text("resilient back-propagation", "弹性反向传播算法"),
        sources=(
            "Riedmiller M. Advanced supervised learning in multi-layer perceptrons - from backpropagation to adaptive"
            " learning algorithms[J]. Computer Standards & Interfaces, 1994, 16(3): 265-278.",
        ),
        symbols={"first_step": "Δ₀", "increase": "η⁺", "decrease": "η⁻", "max_step": "Δₘₐₓ"},
    )

    first_step: float = Field(0.07, gt=0, description="every weight's first step")
    increase: float = Field(1.2, gt=1, description="factor on a step while the sign holds")
    decrease: float = Field(0.5, gt=0, lt=1, description="factor on a step when the sign changes")
    max_step: float = Field(50.0, gt=0, description="the largest step")

    def train(self, task: Task, rng: Generator) -> None:
        weights = task.initial(1)[0]
        step, last_sign = np.full(task.dim, self.first_step), np.zeros(task.dim)
        _, gradient = task.gradient(weights)
        for _ in task.steps():
            sign = np.sign(gradient)
            agreement = sign * last_sign
            factor = np.where(agreement > 0, self.increase, np.where(agreement < 0, self.decrease, 1.0))
            step = np.minimum(step * factor, self.max_step)
            weights, last_sign = weights - sign * step, sign
            _, gradient = task.gradient(weights)

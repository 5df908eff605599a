"""Back-propagation."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from nnbench.errors import UserError
from nnbench.optimizers.loops import compiled
from nnbench.search.optimizer import DESCENT, About, Optimizer, Text

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.arrays import Floats
    from nnbench.search.task import Task


class BackPropagation(Optimizer):
    """Batch gradient descent with momentum and an adaptive rate, as MATLAB's traingdx.

    Rumelhart, Hinton and Williams 1986; the adaptive rate is Vogl et al. 1988. With `momentum: 0` and
    `adaptive: false` it is plain gradient descent. The gradient is that of the mean loss over the rows.
    """

    name = "bp"
    aliases = ("bp-momentum", "traingdx")
    needs = ("gradient",)
    traits = DESCENT
    about = About(
        Text("back-propagation", "误差反向传播算法"),
        sources=(
            "Rumelhart D E, Hinton G E, Williams R J. Learning representations by back-propagating errors[J]. Nature,"
            " 1986, 323(6088): 533-536.",
            "Vogl T P, Mangis J K, Rigler A K, et al. Accelerating the convergence of the back-propagation method[J]."
            " Biological Cybernetics, 1988, 59(4-5): 257-263.",
        ),
        idle_options=lambda options, _: () if options["adaptive"] else ("increase", "decrease", "max_growth"),
        symbols={"learning_rate": "η", "momentum": "α"},
    )

    learning_rate: float = Field(0.01, gt=0, description="the rate of the first step")
    momentum: float = Field(0.9, ge=0, lt=1, description="share of the last step that carries over")
    adaptive: bool = Field(True, description="adapt the rate and reject bad steps")
    increase: float = Field(1.05, ge=1, description="factor on the rate when the error falls")
    decrease: float = Field(0.7, gt=0, lt=1, description="factor on the rate when a step is rejected")
    max_growth: float = Field(0.04, ge=0, description="a step that raises the error by more is rejected")

    def train(self, task: Task, rng: Generator) -> None:
        weights, rate = task.initial(1)[0], self.learning_rate
        loss, gradient = task.gradient(weights)
        step, take_step = -rate * gradient, compiled(_take_step)
        for _ in task.steps():
            trial = weights.copy()
            take_step(trial, step, gradient, self.momentum, rate)
            trial_loss, trial_gradient = task.gradient(trial)
            if self.adaptive and trial_loss > loss * (1 + self.max_growth):
                rate *= self.decrease
                step = -rate * gradient
                continue
            if trial_loss == np.inf:
                raise UserError("gradient descent diverged. Lower `learning_rate`, or set `adaptive: true`.")
            if self.adaptive and trial_loss < loss:
                rate *= self.increase
            weights, loss, gradient = trial, trial_loss, trial_gradient


def _take_step(weights: Floats, step: Floats, gradient: Floats, momentum: float, rate: float) -> None:
    """Update `step` and `weights` in place: Δw ← α·Δw − (1 − α)·η·∇E, and w ← w + Δw."""
    for i in range(len(weights)):
        step[i] = momentum * step[i] - (1 - momentum) * rate * gradient[i]
        weights[i] += step[i]

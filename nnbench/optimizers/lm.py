"""Levenberg-Marquardt."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from pydantic import Field

from nnbench.search.optimizer import DESCENT, About, Optimizer, Text

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.arrays import Floats, Mask
    from nnbench.search.task import Task


_LEAST_MU = 1e-20  # at zero, no factor could raise it again


class LevenbergMarquardt(Optimizer):
    """Levenberg-Marquardt with the defaults of MATLAB's trainlm, which most "BP" in the literature is.

    Hagan and Menhaj 1994. An iteration raises μ until a step lowers the error.
    """

    name = "lm"
    aliases = ("trainlm",)
    needs = ("normal_equations",)
    traits = replace(DESCENT, strong_on=("networks",))
    about = About(
        Text("the Levenberg-Marquardt method", "Levenberg-Marquardt 算法"),
        sources=(
            "Hagan M T, Menhaj M B. Training feedforward networks with the Marquardt algorithm[J]. IEEE Transactions "
            "on Neural Networks, 1994, 5(6): 989-993.",
        ),
        symbols={"mu": "μ", "mu_max": "μₘₐₓ"},
    )

    mu: float = Field(0.001, gt=0, description="first damping")
    mu_decrease: float = Field(0.1, gt=0, lt=1, description="factor on μ after a step that lowers the error")
    mu_increase: float = Field(10.0, ge=1.1, description="factor on μ after a step that does not")
    mu_max: float = Field(1e10, gt=0, description="training ends when μ is above it")

    def train(self, task: Task, rng: Generator) -> None:
        weights = task.initial(1)[0]
        descent = self.descend(task, weights, task.mask, task.loss(weights))
        for _ in zip(task.steps(), descent, strict=False):
            pass

    def descend(self, task: Task, weights: Floats, mask: Mask, loss: float) -> Iterator[tuple[Floats, float]]:
        """Yield the weights and the loss after each step, until no step lowers the loss."""
        mu = self.mu
        while True:
            curvature, slope = task.normal_equations(weights, mask)
            while True:
                trial = weights - task.solve(curvature, mu, slope)
                trial_loss = task.loss(trial, mask)
                if trial_loss < loss:
                    break
                mu *= self.mu_increase
                if mu > self.mu_max:
                    return
            weights, loss, mu = trial, trial_loss, max(mu * self.mu_decrease, _LEAST_MU)
            yield weights, loss

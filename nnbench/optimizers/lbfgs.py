"""Limited-memory BFGS."""

from __future__ import annotations

from collections import deque
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from nnbench.optimizers.loops import compiled
from nnbench.search.optimizer import DESCENT, About, Optimizer, Text

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.arrays import Floats
    from nnbench.search.task import Task

_WINDOW = 50  # steps
_DECREASE, _CURVATURE = 1e-4, 0.9  # c₁ and c₂ of Wolfe's conditions
_MOST_TRIALS = 30  # of one line search


class LimitedMemoryBfgs(Optimizer):
    """Limited-memory BFGS, with a line search for Wolfe's conditions.

    Liu and Nocedal 1989. The line search doubles or bisects the step, as that of Lewis and Overton 2013 does.
    """

    name = "lbfgs"
    aliases = ("l-bfgs",)
    needs = ("gradient",)
    traits = replace(DESCENT, strong_on=("networks",))
    about = About(
        Text("limited-memory BFGS", "L-BFGS 算法"),
        short="L-BFGS",
        sources=(
            "Liu D C, Nocedal J. On the limited memory BFGS method for large scale optimization[J]. Mathematical"
            " Programming, 1989, 45(1-3): 503-528.",
        ),
        symbols={"memory": "m"},
    )

    memory: int = Field(10, ge=1, le=1000, description="past steps that shape the curvature")
    gradient_tolerance: float = Field(1e-10, ge=0, description="training ends when no slope is steeper")
    loss_tolerance: float = Field(
        1e-4, ge=0, description=f"training ends when {_WINDOW} steps lower the loss by less than this share"
    )

    def train(self, task: Task, rng: Generator) -> None:
        weights = task.initial(1)[0]
        loss, gradient = task.gradient(weights)
        steps, changes = np.empty((2, self.memory, task.dim))  # s and y of the latest steps, in a ring
        recent, direction_of, taken = deque([loss], maxlen=_WINDOW + 1), compiled(_direction), 0
        for _ in task.steps():
            has_levelled_off = len(recent) > _WINDOW and recent[0] - loss < self.loss_tolerance * abs(loss)
            if has_levelled_off or not np.abs(gradient).max() > self.gradient_tolerance:
                return
            found = _line_search(task, weights, loss, gradient, direction_of(gradient, steps, changes, taken))
            if not (found or taken):
                return
            if not found:  # forget the curvature, and try the gradient alone
                taken = 0
                continue
            np.subtract(found[0], weights, out=steps[taken % self.memory])
            np.subtract(found[2], gradient, out=changes[taken % self.memory])
            (weights, loss, gradient), taken = found, taken + 1
            recent.append(loss)


def _line_search(
    task: Task, weights: Floats, loss: float, gradient: Floats, direction: Floats
) -> tuple[Floats, float, Floats] | None:
    """Return a point along the direction that meets Wolfe's conditions, with its loss and gradient, or None."""
    slope = gradient @ direction
    too_short, too_long, length = 0.0, np.inf, 1.0
    for _ in range(_MOST_TRIALS if slope < 0 else 0):
        trial = weights + length * direction
        trial_loss, trial_gradient = task.gradient(trial)
        if not trial_loss < loss + _DECREASE * length * slope:
            too_long = length
        elif trial_gradient @ direction < _CURVATURE * slope:
            too_short = length
        else:
            return trial, trial_loss, trial_gradient
        length = 2 * length if too_long == np.inf else (too_short + too_long) / 2
    return None


def _direction(gradient: Floats, steps: Floats, changes: Floats, taken: int) -> Floats:
    """Return −H·∇E by the two-loop recursion, after `taken` steps. Before the first, it has the length 1."""
    direction, memory = -gradient, len(steps)
    if not taken:
        return direction / np.sqrt(gradient @ gradient)
    alpha, rho = np.empty(memory), np.empty(memory)
    for step in range(taken - 1, max(taken - memory, 0) - 1, -1):
        k = step % memory
        rho[k] = 1 / (steps[k] @ changes[k])
        alpha[k] = rho[k] * (steps[k] @ direction)
        for i in range(len(direction)):
            direction[i] -= alpha[k] * changes[k, i]
    latest = (taken - 1) % memory
    direction *= 1 / (rho[latest] * (changes[latest] @ changes[latest]))
    for step in range(max(taken - memory, 0), taken):
        k = step % memory
        factor = alpha[k] - rho[k] * (changes[k] @ direction)
        for i in range(len(direction)):
            direction[i] += factor * steps[k, i]
    return direction

"""Simulated annealing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field

from nnbench.optimizers.evolution import Annealing, Mutating, tolerated_rise

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.search.task import Task


class SimulatedAnnealing(Annealing, Mutating):
    """Simulated annealing of one network, with geometric cooling.

    Kirkpatrick, Gelatt and Vecchi 1983. A move is the non-uniform mutation of one weight.
    """

    name = "sa"

    moves: int = Field(25, ge=1, description="moves at each temperature, on different weights")

    def train(self, task: Task, rng: Generator) -> None:
        weights = task.initial(1)[0]
        loss = task.loss(weights)
        temperature = self.temperature * loss
        for progress in task.steps():
            chosen = rng.permutation(task.dim)[: self.moves]
            proposals = self.mutated(weights[chosen], progress, task.bounds, rng)
            for index, value, rise in zip(
                chosen, proposals, tolerated_rise(temperature, len(chosen), rng), strict=True
            ):
                trial = weights.copy()
                trial[index] = value
                trial_loss = task.loss(trial)
                if trial_loss < loss + rise:
                    weights, loss = trial, trial_loss
            temperature *= self.cooling

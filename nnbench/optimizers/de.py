"""Differential evolution."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from nnbench.search.optimizer import Optimizer

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.arrays import Indices
    from nnbench.search.task import Task


class DifferentialEvolution(Optimizer):
    """Differential evolution, DE/rand/1/bin.

    Storn and Price 1997. Trial vectors are clipped to the bounds.
    """

    name = "de"

    population: int = Field(25, ge=4, description="individuals in a generation")
    scale: float = Field(0.5, gt=0, le=2, description="F: factor on the difference")
    crossover_rate: float = Field(0.9, ge=0, le=1, description="CR: chance that a gene comes from the mutant")

    def points_held(self) -> int:
        return self.population

    def train(self, task: Task, rng: Generator) -> None:
        population = task.initial(self.population)
        loss = task.loss(population)
        rows = np.arange(self.population)
        for _ in task.steps():
            base, plus, minus = population[three_others(self.population, rng)]
            mutant = base + self.scale * (plus - minus)
            crossed = rng.random(population.shape) < self.crossover_rate
            crossed[rows, rng.integers(task.dim, size=self.population)] = True
            trial = np.where(crossed, mutant, population).clip(*task.bounds)
            trial_loss = task.loss(trial)
            better = trial_loss <= loss
            population, loss = np.where(better[:, None], trial, population), np.minimum(trial_loss, loss)


def three_others(count: int, rng: Generator) -> Indices:
    """(3, count): for each individual, three others that differ from it and from each other."""
    first, second, third = picks = (rng.random((3, count)) * [[count - 1], [count - 2], [count - 3]]).astype(int)
    # Each pick counts among those that the picks before it have left.
    third += third >= second
    picks[1:] += picks[1:] >= first
    picks += picks >= np.arange(count)
    return picks

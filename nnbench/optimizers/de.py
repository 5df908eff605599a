"""Differential evolution."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from nnbench.search.optimizer import About, Optimizer, Text, Traits

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.arrays import Indices
    from nnbench.search.task import Task


class DifferentialEvolution(Optimizer):
    """Differential evolution, DE/rand/1/bin.

    Storn and Price 1997.
    """

    name = "de"
    traits = Traits(strong_on=("functions",))
    about = About(
        Text("differential evolution", "差分进化算法"),
        sources=(
            "Storn R, Price K. Differential evolution - a simple and efficient heuristic for global optimization over"
            " continuous spaces[J]. Journal of Global Optimization, 1997, 11(4): 341-359.",
        ),
        departures=Text("Trial vectors are clipped to the bounds.", "越界的试验向量被截断到边界。"),
        symbols={"population": "NP", "scale": "F", "crossover_rate": "CR"},
    )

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
    """Draw indices (3, count): for each individual, three others that differ from it and from each other."""
    first, second, third = picks = (rng.random((3, count)) * [[count - 1], [count - 2], [count - 3]]).astype(int)
    # Each pick counts among those that the picks before it have left.
    third += third >= second
    picks[1:] += picks[1:] >= first
    picks += picks >= np.arange(count)
    return picks

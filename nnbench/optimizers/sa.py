"""Simulated annealing."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from nnbench.optimizers.evolution import Annealing, Mutating, bounds_of, spread, tolerated_rise
from nnbench.search.optimizer import About, Text

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.search.task import Task


class SimulatedAnnealing(Annealing, Mutating):
    """Simulated annealing of one point, with geometric cooling.

    Kirkpatrick, Gelatt and Vecchi 1983. A move is the non-uniform mutation of one coordinate. Each move waits
    for the one before it, so this method takes more time for an evaluation than those with a population.
    """

    name = "sa"
    about = About(
        Text("simulated annealing", "模拟退火算法"),
        sources=(
            "Kirkpatrick S, Gelatt C D, Vecchi M P. Optimization by simulated annealing[J]. Science, 1983, 220(4598):"
            " 671-680.",
        ),
        symbols={"temperature": "Θ₀", "cooling": "λ", "mutation_shrink": "b"},
    )

    moves: int = Field(25, ge=1, description="moves at each temperature; at most one for each coordinate")

    def train(self, task: Task, rng: Generator) -> None:
        weights = task.initial(1)[0]
        loss = task.loss(weights)
        temperature, unit = self.temperature, loss if task.hidden else 0.0
        for progress in task.steps():
            chosen = rng.permutation(task.dim)[: self.moves]
            proposals = self.mutated(weights[chosen], progress, bounds_of(chosen, task.bounds), rng)
            rises = tolerated_rise(temperature * unit, len(chosen), rng)
            seen = [loss]
            for index, value, rise in zip(chosen.tolist(), proposals.tolist(), rises.tolist(), strict=True):
                trial = weights.copy()
                trial[index] = value
                seen.append(task.loss(trial))
                if seen[-1] <= loss + rise:  # equal too, to walk out of a region without finite values
                    weights, loss = trial, seen[-1]
            temperature, unit = temperature * self.cooling, unit or spread(np.array(seen))

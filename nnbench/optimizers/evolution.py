"""The operators that ga, sa and gsa share. An individual is a row of weights; a lower error is fitter."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from nnbench.search.optimizer import Optimizer

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.arrays import Floats, Indices


class Mutating(Optimizer):
    mutation_shrink: float = Field(2.0, ge=0, description="b of the non-uniform mutation: how fast it narrows")

    def mutated(self, genes: Floats, progress: float, bounds: tuple[float, float], rng: Generator) -> Floats:
        """Michalewicz's non-uniform mutation: towards either bound, by a share that shrinks with t/T."""
        side, draw = rng.random((2, len(genes)))
        share = 1 - draw ** ((1 - progress) ** self.mutation_shrink)
        return genes + share * (np.where(side < 0.5, *bounds) - genes)


class Breeding(Mutating):
    population: int = Field(25, ge=2, description="individuals in a generation")
    crossover_rate: float = Field(0.8, ge=0, le=1, description="chance that a pair is crossed")
    mutation_rate: float = Field(0.05, ge=0, le=1, description="chance that a gene mutates")

    def points_held(self) -> int:
        return self.population

    def offspring(self, parents: Floats, progress: float, bounds: tuple[float, float], rng: Generator) -> Floats:
        """Arithmetic crossover of neighbours, then mutation. Child i takes the place of parent i."""
        children, pairs = parents.copy(), len(parents) // 2
        crossed, blend = rng.random((2, pairs, 1))
        shift = (crossed < self.crossover_rate) * blend * (parents[1::2] - parents[: 2 * pairs : 2])
        children[: 2 * pairs : 2] += shift
        children[1::2] -= shift
        chosen = rng.random(children.shape) < self.mutation_rate
        children[chosen] = self.mutated(children[chosen], progress, bounds, rng)
        return children


class Annealing(Optimizer):
    temperature: float = Field(0.1, gt=0, description="first temperature, as a share of the best first error")
    cooling: float = Field(0.95, gt=0, le=1, description="factor on the temperature in each iteration")


def roulette(error: Floats, rng: Generator) -> Indices:
    """As many draws as individuals, each with a chance in proportion to 1/error."""
    wheel = (1 / error.clip(1e-100, 1e100)).cumsum()
    return wheel.searchsorted(rng.random(len(error)) * wheel[-1])


def tolerated_rise(temperature: float, count: int, rng: Generator) -> Floats:
    """Metropolis: a rise Δ is below such a draw, and so accepted, with probability exp(−Δ/T)."""
    return -temperature * np.log(1 - rng.random(count))


def keep_elite(old: Floats, old_error: Floats, new: Floats, new_error: Floats) -> None:
    """If the new generation lost the best individual, it takes the place of the worst."""
    best, worst = old_error.argmin(), new_error.argmax()
    if old_error[best] < new_error.min():
        new[worst], new_error[worst] = old[best], old_error[best]

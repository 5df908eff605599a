"""Holds the operators that ga, sa and gsa share. An individual is a row of weights; a lower error is fitter.

A network's error counts from 0, so shares of it mean something. A function's value has no such origin, and may be
negative or huge, so there only ranks and differences are used.

Powers and logarithms come from `math`: NumPy's differ in the last digit between processors, and a search
magnifies that.
"""

from __future__ import annotations

import math
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import Field

from nnbench.problems.function.function import INFEASIBLE
from nnbench.search.optimizer import Optimizer

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.arrays import Floats, Indices

Bounds = tuple[Any, Any]  # floats, or arrays with an entry for each gene


class Mutating(Optimizer):
    mutation_shrink: float = Field(2.0, ge=0, description="b of the non-uniform mutation: how fast it narrows")

    def mutated(self, genes: Floats, progress: float, bounds: Bounds, rng: Generator) -> Floats:
        """Return the genes after Michalewicz's non-uniform mutation.

        Each moves towards either bound, by a share of the way that shrinks with `progress`, which is t/T.
        """
        side, draw = rng.random((2, len(genes)))
        power = math.pow(1 - progress, self.mutation_shrink)
        share = 1 - np.fromiter(map(math.pow, draw.tolist(), repeat(power)), float, len(draw))
        return genes + share * (np.where(side < 0.5, *bounds) - genes)


class Breeding(Mutating):
    population: int = Field(25, ge=2, description="individuals in a generation")
    crossover_rate: float = Field(0.8, ge=0, le=1, description="chance that a pair is crossed")
    mutation_rate: float = Field(0.05, ge=0, le=1, description="chance that a gene mutates")

    def points_held(self) -> int:
        return self.population

    def offspring(self, parents: Floats, progress: float, bounds: Bounds, rng: Generator) -> Floats:
        """Return children by arithmetic crossover of neighbours, then mutation. Child i takes the place of parent i."""
        children, pairs = parents.copy(), len(parents) // 2
        crossed, blend = rng.random((2, pairs, 1))
        shift = np.where(crossed < self.crossover_rate, blend, 0.0) * (parents[1::2] - parents[: 2 * pairs : 2])
        children[: 2 * pairs : 2] += shift
        children[1::2] -= shift
        chosen = (rng.random(children.shape) < self.mutation_rate).nonzero()
        children[chosen] = self.mutated(children[chosen], progress, bounds_of(chosen[1], bounds), rng)
        return children


class Annealing(Optimizer):
    temperature: float = Field(
        0.1, gt=0, description="first temperature, as a share of the best first error or of a function's first spread"
    )
    cooling: float = Field(0.95, gt=0, le=1, description="factor on the temperature in each iteration")


def bounds_of(columns: Indices, bounds: Bounds) -> Bounds:
    """Return the low and high bounds of these dimensions. Bounds that all share are returned as they are."""
    low, high = bounds
    return (low[columns], high[columns]) if isinstance(low, np.ndarray) else bounds


def spread(values: Floats) -> float:
    """Return the distance from the best to the median of a function's feasible values, or 0 if there are none."""
    feasible = values[values < INFEASIBLE]
    return float(np.median(feasible) - feasible.min()) if len(feasible) else 0.0


def roulette(error: Floats, rng: Generator, by_rank: bool = False) -> Indices:
    """Draw as many indices as there are individuals, each with a chance in proportion to 1/error, or to 1/rank."""
    if by_rank:
        error = (1 + np.sort(error).searchsorted(error)).astype(float)
    wheel = (1 / error.clip(1e-100, 1e100)).cumsum()
    return wheel.searchsorted(rng.random(len(error)) * wheel[-1])


def tolerated_rise(temperature: float, count: int, rng: Generator) -> Floats:
    """Draw the largest rise of the error that each of `count` moves may bring.

    This is Metropolis's rule: a rise Δ is below such a draw, and so accepted, with probability exp(−Δ/T).
    """
    return -temperature * np.array([math.log(1 - each) for each in rng.random(count).tolist()])


def keep_elite(old: Floats, old_error: Floats, new: Floats, new_error: Floats) -> None:
    """Put the old generation's best in place of the new one's worst, unless the new one has as good an individual."""
    best, worst = old_error.argmin(), new_error.argmax()
    if old_error[best] < new_error.min():
        new[worst], new_error[worst] = old[best], old_error[best]

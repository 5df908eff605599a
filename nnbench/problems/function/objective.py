"""This module presents a plain function in a box as an objective for the optimizers."""

from collections.abc import Callable
from math import isfinite

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from nnbench.arrays import Floats, Mask
from nnbench.search.objective import Objective


class BoxObjective(Objective):
    """An objective whose `function` maps (count, dim) to (count,).

    A point outside the box is scored at the nearest one inside.
    """

    def __init__(self, function: Callable[[Floats], Floats], low: ArrayLike, high: ArrayLike, minimum: float = 0.0):
        """Keep the function, its `minimum` and the box, as two floats if all dimensions share their bounds."""
        low, high = np.asarray(low, float), np.asarray(high, float)
        self.dim, self.minimum, self._function = len(low), minimum, function
        self.bounds = (low, high) if np.ptp(low) or np.ptp(high) else (float(low[0]), float(high[0]))

    def starts(self, count: int, rng: Generator) -> Floats:
        """Return `count` points drawn uniformly from the box."""
        return rng.uniform(*self.bounds, (count, self.dim))

    def inside(self, points: Floats) -> Floats:
        """Return the nearest points in the box. Unlike clip, this also replaces NaN, by the lower bound."""
        return np.fmin(np.fmax(points, self.bounds[0]), self.bounds[1])

    def losses(self, population: Floats, masks: Mask) -> tuple[Floats, int, float]:
        """Return the values in two equal rows (2, count), the index of the best point, and its value.

        Points are first moved into the box. `masks` is ignored.
        """
        values = self._function(self.inside(population))
        both = np.empty((2, len(values)))
        both[:] = values
        best = int(values.argmin())
        if not isfinite(both[0, best]):  # argmin finds NaN and minus infinity, so this one look tells of all rows
            both[~np.isfinite(both)] = np.inf
            best = int(both[0].argmin())
        return both, best, both.item(best)

"""This module defines a function to minimise over a box, and the penalty that all constrained problems share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnbench.arrays import Floats
from nnbench.errors import UserError

Formula = Callable[[Floats], Floats]

INFEASIBLE = 1e20  # every feasible design has a value below this, and no other design has


@dataclass(frozen=True, eq=False)
class Function:
    """A formula with its box, its known minimum and its constraints.

    The methods take a population of the shape (count, dimensions), all of whose points lie in the box.
    """

    low: Floats
    high: Floats
    minimum: float | None
    formula: Formula  # population -> (count,)
    constraints: Formula | None = None  # population -> (count, constraints); one is met where it is at most 0
    noisy: bool = False

    def values(self, population: Floats, rng: np.random.Generator) -> Floats:
        """Return the values to minimise, (count,). A design that breaks a constraint is judged by its violation alone.

        Unlike `costs`, this leaves NaN and the formula's overflow to the search, which deals with both anyway.
        """
        values = self.formula(population)
        if self.noisy:
            values = values + rng.random(len(population))
        violations = self.violations(population)
        if violations is None:
            return values
        if ((violations == 0) & (values >= INFEASIBLE) & np.isfinite(values)).any():
            raise UserError(f"a feasible design must cost less than {INFEASIBLE:g}. Scale the function down.")
        with np.errstate(over="ignore"):
            return np.where(violations > 0, INFEASIBLE * (1 + violations), values)

    def costs(self, population: Floats) -> Floats:
        """Return the formula's values without noise or penalty, (count,). An undefined value is infinite."""
        return _evaluate(self.formula, population)

    def violations(self, population: Floats) -> Floats | None:
        """Return the sum of the amounts by which each design breaks the constraints, (count,).

        It is 0 for a feasible design. A function without constraints gives None.
        """
        if self.constraints is None:
            return None
        return np.maximum(_evaluate(self.constraints, population), 0).sum(axis=1)


def _evaluate(formula: Formula, population: Floats) -> Floats:
    """Return the formula's results for the population, with infinity for NaN and without NumPy's warnings."""
    with np.errstate(all="ignore"):
        results = formula(population)
    return np.where(np.isnan(results), np.inf, results)

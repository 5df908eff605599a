"""Defines `Caller`, which fills in the arguments of a user's function and calls it on any box."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnbench.arrays import Floats
from nnbench.plugins.outside import interpreter
from nnbench.plugins.outside.arguments import UNUSED, Argument, Role, role_by_name
from nnbench.plugins.outside.function import OBJECTIVE, Call, Shape, UserFunction

USUAL_POPULATION = 30

_BOUNDS = (Role.LOW, Role.HIGH, Role.BOUNDS)


@dataclass(frozen=True, eq=False)
class Box:
    low: Floats  # (dimensions,)
    high: Floats

    @property
    def dimensions(self) -> int:
        return len(self.low)

    @property
    def is_cube(self) -> bool:
        """Whether all variables have the same bounds."""
        return not (np.ptp(self.low) or np.ptp(self.high))


@dataclass(frozen=True)
class Limits:
    """What the function is told of its budget. Most functions take only one of the two."""

    iterations: int
    evaluations: int


@dataclass(frozen=True, eq=False)
class Caller:
    """A user's function with its options set, and with the shape in which it gets its bounds."""

    function: UserFunction
    arguments: tuple[Argument, ...]
    options: Mapping[str, Any]
    population: int
    timeout: float
    shape: Shape = Shape.ROW
    by_columns: bool = False

    def takes(self, role: Role) -> bool:
        """Return whether some parameter of the function is given this role."""
        return any(argument.takes == role for argument in self.arguments)

    def lacks_vectors(self, error: str) -> bool:
        """Return whether the bounds are passed as single numbers, and the error's line indexes one, as in lb(j)."""
        names = {argument.parameter.name for argument in self.arguments if argument.takes in _BOUNDS}
        indexed = re.findall(r"(\w+)[(\[]", error)
        return self.shape == Shape.NUMBER and any(name in names or role_by_name(name) in _BOUNDS for name in indexed)

    def shapes(self, box: Box) -> list[Shape]:
        """Return the shapes in which the bounds of this box can be passed, the usual ones first."""
        shapes = list(self.function.shapes)
        if self.takes(Role.BOUNDS):
            shapes = [Shape.PAIRS, *(shape for shape in shapes if shape != Shape.COLUMN)]
        if not (box.is_cube and self.takes(Role.DIMENSIONS)):  # else the bounds' length tells the dimensions
            shapes.remove(Shape.NUMBER)
        return shapes

    def call(self, box: Box, limits: Limits, seed: int, starts: Floats | None, score: interpreter.Score) -> None:
        """Call the function once, with `score` answering its calls of the objective.

        `starts` (population, dimensions) are needed only if the function takes a start.
        """
        low, high = _shaped(box.low, self.shape), _shaped(box.high, self.shape)
        values = {
            **self.options,
            Role.POPULATION: self.population,
            Role.ITERATIONS: limits.iterations,
            Role.EVALUATIONS: limits.evaluations,
            Role.LOW: low,
            Role.HIGH: high,
            Role.BOUNDS: self._both(low, high),
            Role.DIMENSIONS: box.dimensions,
            Role.OBJECTIVE: OBJECTIVE,
            Role.START: None if starts is None else starts[0],
            Role.STARTS: starts,
            Role.SEED: seed,
            UNUSED: [],
        }
        by_parameter = [(argument.parameter.name, values[argument.takes]) for argument in self.arguments]
        call = Call(by_parameter, box.dimensions, seed, self.by_columns)
        interpreter.run(self.function, call, score, self.timeout)

    def _both(self, low: Any, high: Any) -> Any:
        """Return the value of a parameter that takes both bounds at once."""
        if self.shape == Shape.PAIRS:
            return list(zip(low, high, strict=True))
        return np.column_stack([low, high]) if self.shape == Shape.ARRAY else [low, high]


def _shaped(bound: Floats, shape: Shape) -> Any:
    """Return a bound in this shape: one float, a column (dimensions, 1), an array, or else a list."""
    if shape == Shape.NUMBER:
        return float(bound[0])
    if shape == Shape.COLUMN:
        return bound[:, None]
    return bound if shape == Shape.ARRAY else bound.tolist()

"""All that defines a benchmark function, in a form that can be stored, hashed and sent to a worker."""

import numpy as np
from pydantic import BaseModel, ConfigDict

from nnbench.arrays import Floats
from nnbench.errors import UserError

ROUNDING = 1e-12  # beside a minimum that is not 0, a smaller relative error says nothing about the point


class UnavailableError(UserError):
    """One function of a suite cannot be run as it was asked for, though others of the suite may be."""


class FunctionSpec(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    name: str  # a shifted twin has the name of its original
    suite: str  # `file` for a user's own function
    number: int | None = None
    dimensions: int
    shifted: bool = False
    minimum: float | None = None
    tolerance: float = 0.0  # errors below it tie
    constrained: bool = False
    low: tuple[float, ...]  # one bound for all dimensions, or one for each
    high: tuple[float, ...]
    source: str | None = None  # the text of a user's file

    def box(self) -> tuple[Floats, Floats]:
        """The lower and the upper bounds, each (dimensions,)."""
        return np.full(self.dimensions, self.low), np.full(self.dimensions, self.high)

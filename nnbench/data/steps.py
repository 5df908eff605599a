"""Defines the steps between a user's column and a network's input or output. Each is written here, and nowhere else.

A step's fields are its constants, and calling it does its arithmetic in NumPy. `predict` calls it on arrays. The
exports call it on symbols, and so get the same arithmetic as Python, MATLAB or Excel (see export/formulas.py).
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np


class Step(ABC):
    @abstractmethod
    def __call__(self, x: Any) -> Any:
        """Return `x` after this one step of encoding or decoding, element by element."""


Steps = tuple[Step, ...]


def apply(steps: Iterable[Step], x: Any) -> Any:
    """Return `x` after each of the steps in turn."""
    for step in steps:
        x = step(x)
    return x


@dataclass(frozen=True)
class Fill(Step):
    """Replaces a missing value by `fill`."""

    fill: float

    def __call__(self, x: Any) -> Any:
        return np.where(np.isnan(x), self.fill, x)


@dataclass(frozen=True)
class Indicate(Step):
    """Gives one input of a one-hot coding: `on` if the value is `code`, and else `off`."""

    code: Any  # a number, or a row of them for all the inputs at once
    off: float
    on: float

    def __call__(self, x: Any) -> Any:
        return np.where(np.equal(x, self.code), self.on, self.off)


@dataclass(frozen=True)
class Shift(Step):
    shift: float

    def __call__(self, x: Any) -> Any:
        """Return `x` plus the shift."""
        return x + self.shift


@dataclass(frozen=True)
class Clip(Step):
    least: float
    most: float

    def __call__(self, x: Any) -> Any:
        """Return `x` kept between `least` and `most`."""
        return np.minimum(np.maximum(x, self.least), self.most)


@dataclass(frozen=True)
class Floor(Step):
    lowest: float

    def __call__(self, x: Any) -> Any:
        """Return `x` with values below `lowest` raised to it. Nothing is rounded."""
        return np.maximum(x, self.lowest)


@dataclass(frozen=True)
class Log(Step):
    def __call__(self, x: Any) -> Any:
        """Return the natural logarithm of `x`."""
        return np.log(x)


@dataclass(frozen=True)
class Exp(Step):
    def __call__(self, x: Any) -> Any:
        return np.exp(x)


@dataclass(frozen=True)
class Power(Step):
    exponent: float

    def __call__(self, x: Any) -> Any:
        """Return `x` to the power `exponent`."""
        return x**self.exponent


@dataclass(frozen=True)
class Rescale(Step):
    """Maps one range linearly onto another, as MATLAB's mapminmax does."""

    from_low: float
    from_high: float
    to_low: float
    to_high: float

    def __call__(self, x: Any) -> Any:
        return (x - self.from_low) / (self.from_high - self.from_low) * (self.to_high - self.to_low) + self.to_low

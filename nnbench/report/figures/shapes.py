"""These classes hold numbers that several figures draw: what an axis measures, quartiles along it, and boxes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nnbench.arrays import Floats
from nnbench.data import scores
from nnbench.data.scores import Score
from nnbench.study.results import ProblemResults

_HUGE = 1e300


@dataclass(frozen=True)
class AxisQuantity:
    """The score that an axis measures."""

    score: Score
    loss: str | None = None  # what a loss is for all methods: mse, cross-entropy, or a function's error or value

    @classmethod
    def of(cls, score: Score, problem: ProblemResults) -> "AxisQuantity":
        """Return the quantity for a score. A loss also gets the name of what it measures on this problem."""
        if score.measure != scores.LOSS or not problem.has_one_loss:
            return cls(score)
        return cls(score, problem.spec.name_of_loss(entry.spec.method for entry in problem.tried))


@dataclass(frozen=True)
class Spread:
    """The runs' quartiles at each x. A quartile that is not finite is NaN."""

    x: Floats
    low: Floats
    median: Floats
    high: Floats

    @classmethod
    def of(cls, x: ArrayLike, runs: Floats) -> "Spread":
        """Return the quartiles of values of shape (runs, len(x))."""
        return cls(np.asarray(x, float), *_quartiles(runs))

    @classmethod
    def of_groups(cls, groups: dict[int, Any]) -> "Spread":
        """Return the quartiles of the values at each x, which may differ in number."""
        x = sorted(groups)
        return cls(np.array(x, float), *np.array([_quartiles(groups[at]) for at in x]).T)


@dataclass(frozen=True)
class BoxAndWhiskers:
    """Tukey's box plot of some values. A whisker ends at the last value within 1.5 box lengths of the box."""

    values: Floats
    quartiles: Floats
    whiskers: tuple[float, float]

    @classmethod
    def of(cls, values: Floats) -> "BoxAndWhiskers":
        """Return the values with their quartiles and the ends of their whiskers."""
        low, _, high = quartiles = np.quantile(values, [0.25, 0.5, 0.75])
        near = values[(values >= low - 1.5 * (high - low)) & (values <= high + 1.5 * (high - low))]
        return cls(values, quartiles, (float(near.min(initial=low)), float(near.max(initial=high))))

    @property
    def outliers(self) -> Floats:
        """The values that lie beyond the whiskers."""
        return self.values[(self.values < self.whiskers[0]) | (self.values > self.whiskers[1])]


def _quartiles(runs: Floats) -> Floats:
    """Return the three quartiles along the first axis, with NaN for one that is infinite or huge."""
    # Interpolating beside an infinite value would spoil a quartile that is finite.
    quartiles = np.quantile(np.minimum(runs, _HUGE), [0.25, 0.5, 0.75], axis=0)
    return np.where(quartiles > _HUGE / 10, np.nan, quartiles)

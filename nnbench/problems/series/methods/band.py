"""This module holds a forecast with its band, and combines several such forecasts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from nnbench.arrays import Floats


@dataclass(frozen=True)
class Banded:
    """A forecast with the bounds of its band. Each array has a value for every step ahead."""

    values: Floats
    low: Floats
    high: Floats


def around_logarithm(values: Floats, half_width: Floats) -> Banded:
    """Return the band of a forecast whose logarithm is uncertain by `half_width`.

    Upward it grows as (1 + half_width / 2)², which is exp(half_width) while that is small. A few values near 0 give
    huge errors of the logarithm, and the exact band would reach a hundred times the series' largest value.
    """
    return Banded(values, values * np.exp(-half_width), values * (1 + half_width / 2) ** 2)


def blended(forecast: Floats, smoothed: Sequence[Floats], smoothing: float) -> Floats:
    """Return a weighted mean in which the smoothers share the weight `smoothing`, and `forecast` has the rest."""
    return (1 - smoothing) * forecast + smoothing * np.mean(smoothed, axis=0) if len(smoothed) else forecast


def combined(forecast: Banded, smoothed: Sequence[Banded], smoothing: float, level: float) -> Banded:
    """Blend the values and the bounds (Lichtendahl et al. 2013), and widen the band where the values disagree."""
    from scipy.special import ndtri

    def mean(part: Callable[[Banded], Floats]) -> Floats:
        return blended(part(forecast), [part(each) for each in smoothed], smoothing)

    values = mean(lambda each: each.values)
    disagreement = ndtri((1 + level) / 2) * np.sqrt(mean(lambda each: (each.values - values) ** 2))
    below, above = mean(lambda each: each.values - each.low), mean(lambda each: each.high - each.values)
    return Banded(values, values - np.hypot(below, disagreement), values + np.hypot(above, disagreement))

"""A forecast with its band, and the combination of several."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnbench.arrays import Floats


@dataclass(frozen=True)
class Banded:
    """Each has a value for every step ahead."""

    values: Floats
    low: Floats
    high: Floats


def around_logarithm(values: Floats, reach: Floats) -> Banded:
    """The band of a forecast whose logarithm is uncertain by `reach`.

    Upward it grows as (1 + reach / 2)², which is e to the reach while that is small. A few values near 0 give huge
    errors of the logarithm, and its band would reach a hundred times the series' largest value.
    """
    return Banded(values, values * np.exp(-reach), values * (1 + reach / 2) ** 2)


def combined(forecasts: Sequence[Banded], weights: Sequence[float], level: float) -> Banded:
    """The weighted mean of the values and of the bounds (Lichtendahl et al. 2013), wider where the values disagree."""
    from scipy.special import ndtri

    each = np.array([forecast.values for forecast in forecasts])
    values = np.average(each, axis=0, weights=weights)
    variance = np.average((each - values) ** 2, axis=0, weights=weights)
    disagreement = ndtri((1 + level) / 2) * np.sqrt(variance)
    below = np.average([forecast.values - forecast.low for forecast in forecasts], axis=0, weights=weights)
    above = np.average([forecast.high - forecast.values for forecast in forecasts], axis=0, weights=weights)
    return Banded(values, values - np.hypot(below, disagreement), values + np.hypot(above, disagreement))

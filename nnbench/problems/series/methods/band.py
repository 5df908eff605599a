"""A forecast with its band, and the combination of several."""

from collections.abc import Callable, Sequence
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


def blended(own: Floats, smoothed: Sequence[Floats], smoothing: float) -> Floats:
    """Return the one combination of a forecast: the smoothers share the weight `smoothing`, and `own` has the rest."""
    return (1 - smoothing) * own + smoothing * np.mean(smoothed, axis=0) if len(smoothed) else own


def combined(own: Banded, smoothed: Sequence[Banded], smoothing: float, level: float) -> Banded:
    """Blend the values and the bounds (Lichtendahl et al. 2013), and widen the band where the values disagree."""
    from scipy.special import ndtri

    def mean(part: Callable[[Banded], Floats]) -> Floats:
        return blended(part(own), [part(each) for each in smoothed], smoothing)

    values = mean(lambda each: each.values)
    disagreement = ndtri((1 + level) / 2) * np.sqrt(mean(lambda each: (each.values - values) ** 2))
    below, above = mean(lambda each: each.values - each.low), mean(lambda each: each.high - each.values)
    return Banded(values, values - np.hypot(below, disagreement), values + np.hypot(above, disagreement))

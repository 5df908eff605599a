"""This module finds the season of a series. It is judged on the earlier values alone, which no fold tests."""

from collections.abc import Sequence

import numpy as np

from nnbench.arrays import Floats

_LEVEL = 0.01  # of the test
_LEAST_SHARE = 0.05  # of the variance of the changes
_FEWEST_CYCLES, _CYCLES_WANTED = 2, 3
_LEAST_ACF = 0.3  # the least autocorrelation at the length of a season


def shown_season(values: Floats, cycles: Sequence[float]) -> int | None:
    """Return the length of the first of these cycles that the values show as a season, or None.

    The place in the cycle must explain a share of the changes from step to step, by an F test.
    A trend cannot feign that. Nor does a slow wave count, such as the year in daily temperatures: the value of a year
    before says less than the last one, and would make any forecast's MASE look good.
    """
    from scipy.special import fdtrc

    scaled = np.log(values) if np.nanmin(values) > 0 else values
    for cycle in (cycle for cycle in cycles if _FEWEST_CYCLES * cycle <= len(values)):
        changes = np.diff(scaled[: max(len(values) // 2, round(_CYCLES_WANTED * cycle))])
        steps = np.flatnonzero(np.isfinite(changes))
        _, places, counts = np.unique(np.floor(steps % cycle), return_inverse=True, return_counts=True)
        if not 1 < len(counts) < len(steps) or not (total := changes[steps].var(ddof=1)) > 1e-20 * np.nanvar(scaled):
            continue
        means = np.bincount(places, changes[steps]) / counts
        between, within = len(counts) - 1, len(steps) - len(counts)  # degrees of freedom
        noise = ((changes[steps] - means[places]) ** 2).sum() / within
        explained = (total * (len(steps) - 1) - noise * within) / between
        if noise < (1 - _LEAST_SHARE) * total and fdtrc(between, within, explained / (noise + 1e-12 * total)) < _LEVEL:
            return round(cycle)
    return None


def season_without_dates(detrended: Floats, longest: int, chance: float) -> int | None:
    """Return the lag, up to `longest`, of the first high peak of the autocorrelation, or None.

    The changes from step to step must have the peak too, since a wandering level cannot feign it there. `chance` is the
    standard error of an autocorrelation.
    """
    acf, acf_of_changes = autocorrelation(detrended, longest + 1), autocorrelation(np.diff(detrended), longest + 1)
    peaks = [k for k in range(2, longest + 1) if acf[k - 1] < acf[k] > max(acf[k + 1], _LEAST_ACF)]
    peaks = [k for k in peaks if acf_of_changes[k] > 3 * chance]
    return next((k for k in peaks if acf[k] > 0.8 * acf[peaks].max()), None)


def autocorrelation(values: Floats, most: int) -> Floats:
    """Return the autocorrelation at the lags from 0 to `most`."""
    centred = values - values.mean()
    products = np.array([centred[k:] @ centred[: len(centred) - k] for k in range(most + 1)])
    return products / products[0] if products[0] else np.eye(most + 1)[0]

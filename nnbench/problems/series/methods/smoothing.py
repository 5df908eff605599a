"""This module implements exponential smoothing with a drift, a damped trend and a season.

The equations are those of the additive state space model ETS(A,Ad,A) (Hyndman et al. 2008), on a power of the values
and with a constant drift. Half of the fitted slope as the drift gives the Theta method (Hyndman and Billah 2003). The
rates are not those of the greatest likelihood, which short series leave to chance, but their mean over a grid, weighted
by the likelihood. Large errors count less, as in Huber's loss, so that one odd value bends no trend or season.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.problems.series.methods.band import Banded, around_logarithm

MEMORY = 1000  # steps that are read; a smoother has forgotten the earlier ones

_LEVEL_RATES = (0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 0.95, 1.0)
_TREND_RATES = (0.02, 0.05, 0.1, 0.2, 0.4)
_DAMPINGS = (0.8, 0.9, 0.95, 0.98)
_SEASON_RATES = (0.0, 0.15, 0.3, 0.5, 0.7)
_CHANCE = 1.5  # a season must vary this many times as much as chance would make it
_HALF_LIFE = 0.5  # of an error's weight in the variance, as a share of the series
_OUTLIER = 2.0  # mean sizes of a change; the part of an error beyond this counts less


class Form(NamedTuple):
    """What is fixed of a smoother before it sees a series."""

    power: float  # of the values, if all are positive; 0 is the logarithm
    drift: float  # as a share of the slope
    by_median: bool  # the slope is the median change over a season, and not that of least squares
    has_trend: bool


# They err in different ways, which is what makes their mean good.
FORMS = (
    Form(power=0.0, drift=0.5, by_median=False, has_trend=False),  # Theta, growing by shares
    Form(power=0.5, drift=0.5, by_median=False, has_trend=True),  # a trend that is damped toward Theta's
    Form(power=1.0, drift=1.0, by_median=True, has_trend=False),  # the whole of the usual change
)


@dataclass(frozen=True)
class Rates:
    """A smoother's parameters. During the fit, each is an array over the points of the grid, and so are the states."""

    level: float  # the share of an error that goes into the level
    trend: float  # the share of that which goes into the trend
    damping: float  # what is left of the trend after a step
    season: float  # the share of the rest of the error that goes into the season


class State(NamedTuple):
    """A smoother's state after a step."""

    level: float
    trend: float
    season: float  # of that step's place in the season
    error: float  # of the forecast for that step; 0 if it has no value
    ordinary: float  # the part of that error within the limit


@dataclass(frozen=True)
class Smoother:
    """A fitted smoother. Its methods take `values` with NaN for a gap, and `first` as their first step's number."""

    power: float
    least: float  # what stands for a value that is not positive, if the power is below 1
    drift: float  # in a step
    first_trend: float
    profile: tuple[float, ...]  # the season at the start, by a step's number; (0,) for none
    rates: Rates
    limit: float = 0.0  # of an ordinary error
    deviation: float = 0.0  # of an error one step ahead
    count: int = 0  # of the values that it was fitted on

    @classmethod
    def fit(cls, form: Form, values: Floats, first: int, period: int) -> "Smoother":
        """Fit a smoother of this form to the most recent values. `period` is the length of the season, or 1."""
        values, first = _recent(values, first)
        power = form.power if np.nanmin(values) > 0 else 1.0
        bare = cls(power, float(np.nanmin(values)), 0.0, 0.0, (0.0,), Rates(1.0, 0.0, 0.0, 0.0))
        scaled = bare._transformed(values)
        bare = replace(bare, profile=_seasonal_profile(scaled, first, period))
        known = np.flatnonzero(np.isfinite(values))
        adjusted = bare._without_season(scaled, first)
        slope = float(np.polyfit(known, adjusted[known], 1)[0])
        if form.by_median and np.isfinite(changes := adjusted[period:] - adjusted[:-period]).any():
            slope = float(np.nanmedian(changes)) / period
        bare = replace(
            bare,
            drift=form.drift * slope,
            first_trend=(1 - form.drift) * slope if form.has_trend else 0.0,
            limit=_OUTLIER * float(abs(np.diff(adjusted[known]) - slope).mean()),
        )

        of_trend = (_TREND_RATES, _DAMPINGS) if form.has_trend else ([0.0], [0.0])
        grid = np.array(list(product(_LEVEL_RATES, *of_trend, _SEASON_RATES if len(bare.profile) > 1 else [0.0])))
        losses = np.full(len(grid), 1e-300)
        for state in replace(bare, rates=Rates(*grid.T))._states(scaled, first):
            losses += state.ordinary * (2 * state.error - state.ordinary)
        likelihood = (losses.min() / losses) ** (len(known) / 2)
        fitted = replace(bare, rates=Rates(*np.average(grid, axis=0, weights=likelihood).tolist()))

        errors = np.array([state.error for state in fitted._states(scaled, first)])[known]
        weights = 0.5 ** (np.arange(len(errors))[::-1] / (_HALF_LIFE * len(errors)))
        spent = 2 + (len(bare.profile) - 1)  # degrees of freedom, on the level, the slope and the season
        variance = np.average(errors**2, weights=weights) * len(known) / max(len(known) - spent, 1)
        return replace(fitted, deviation=float(np.sqrt(variance)), count=len(known))

    def from_origins(self, values: Floats, first: int, origins: Indices, steps: int) -> Floats:
        """Return the forecasts (origins, steps) from these indices of `values`, each from the values up to it."""
        forecasts = self._restored(self._expected(values, first, origins, steps))
        return forecasts.clip(0) if self.least >= 0 and np.nanmin(values[: origins.min() + 1]) >= 0 else forecasts

    def forecast(self, values: Floats, first: int, steps: int, level: float) -> Banded:
        """Forecast the `steps` after the last value, with a band of this `level`.

        The variance is that of the model (Hyndman et al. 2008), plus that of the drift.
        """
        from scipy.special import stdtrit

        centre = self._expected(values, first, np.array([len(values) - 1]), steps)[0]
        rates, ahead = self.rates, np.arange(1, steps + 1)
        # What an error adds to the forecast so many steps later.
        effect = rates.level * (1 + rates.trend * np.cumsum(rates.damping**ahead))
        effect += np.where(ahead % len(self.profile), 0, rates.season * (1 - rates.level))
        variances = 1 + np.cumsum(effect**2) - effect**2 + (rates.level * ahead) ** 2 / self.count
        half_width = stdtrit(max(self.count - 2, 2), (1 + level) / 2) * self.deviation * np.sqrt(variances)
        if self.power == 0:
            return around_logarithm(self._restored(centre), half_width)
        curves = [self._restored(centre + side * half_width) for side in (0, -1, 1)]
        never_negative = self.least >= 0 and np.nanmin(values) >= 0
        return Banded(*(curve.clip(0) if never_negative else curve for curve in curves))

    def phase_in(self, values: Floats) -> int:
        """Return the first value's place in the season that leaves the smoothest series once the season is removed."""
        scaled = self._transformed(values)
        roughness = [np.nansum(np.diff(self._without_season(scaled, k)) ** 2) for k in range(len(self.profile))]
        return int(np.argmin(roughness))

    def _expected(self, values: Floats, first: int, origins: Indices, steps: int) -> Floats:
        """Return the forecasts (origins, steps) on the transformed scale."""
        read, start = _recent(values[: origins.min() + 1], first)
        skipped, period = origins.min() + 1 - len(read), len(self.profile)
        scaled = self._transformed(values[skipped : origins.max() + 1])
        level, trend, season, *_ = np.array(list(self._states(scaled, start, len(read)))).T
        ahead, at = np.arange(1, steps + 1), origins[:, None] - skipped
        seasons = np.append(np.roll(self.profile, -start), season)  # from one season before the first step
        growth = trend[at] * np.cumsum(self.rates.damping**ahead) + self.drift * ahead
        return level[at] + growth + seasons[at + 1 + (ahead - 1) % period]

    def _states(self, scaled: Floats, first: int, known: int | None = None) -> Iterator[State]:
        """Yield the state after each step.

        The level starts from the first few values, and from none after the first `known` steps.
        """
        rates, period = self.rates, len(self.profile)
        opening = self._without_season(scaled[:known][: max(period // 2, 3)], first)
        level = float(np.nanmean(opening - (self.drift + self.first_trend) * np.arange(1, len(opening) + 1)))
        trend, season = self.first_trend, list(self.profile)
        for step, value in enumerate(scaled.tolist(), first):
            place, trend = step % period, rates.damping * trend
            level = level + trend + self.drift
            error = value - level - season[place] if value == value else 0.0
            ordinary = (abs(error + self.limit) - abs(error - self.limit)) / 2  # clips a number or an array
            # A level that moves easily also follows the rest of a large error, which is then likely to last.
            level = level + rates.level * (ordinary + rates.level * (error - ordinary))
            trend = trend + rates.trend * rates.level * ordinary
            season[place] = season[place] + rates.season * (1 - rates.level) * ordinary
            yield State(level, trend, season[place], error, ordinary)

    def _without_season(self, scaled: Floats, first: int) -> Floats:
        """Return the transformed values less the seasonal effect of each one's place in the period."""
        return scaled - np.array(self.profile)[(first + np.arange(len(scaled))) % len(self.profile)]

    def _transformed(self, values: Floats) -> Floats:
        """Return the values to the smoother's power, or their logarithm if that is 0.

        Unless the power is 1, a value that is not positive counts as the least one of the fit.
        """
        if self.power == 1:
            return values
        positive = np.where(values <= 0, self.least, values)
        return np.log(positive) if self.power == 0 else positive**self.power

    def _restored(self, scaled: Floats) -> Floats:
        """Undo the power or the logarithm, and so return values in the series' units."""
        if self.power == 1:
            return scaled
        return np.exp(scaled.clip(-300, 300)) if self.power == 0 else scaled.clip(0) ** (1 / self.power)


def mean_forecasts(smoothers: Sequence[Smoother], values: Floats, first: int, origins: Indices, steps: int) -> Floats:
    """Return the mean of the smoothers' forecasts from these indices of `values`, as (origins, steps)."""
    return np.mean([smoother.from_origins(values, first, origins, steps) for smoother in smoothers], axis=0)


def _recent(values: Floats, first: int) -> tuple[Floats, int]:
    """Return the last MEMORY steps, from the first of them that has a value, and the number of that step."""
    start = max(len(values) - MEMORY, 0)
    start += int(np.isfinite(values[start:]).argmax())
    return values[start:], first + start


def _seasonal_profile(scaled: Floats, first: int, period: int) -> tuple[float, ...]:
    """Return the seasonal effect of each place in the period, or (0,) if the values show no season.

    An effect is the place's mean distance from a centred moving average, shrunk as James and Stein do.
    """
    if period < 2 or len(scaled) < 2 * period:
        return (0.0,)
    window = np.ones(period) if period % 2 else np.convolve(np.ones(period), [0.5, 0.5])
    known, steps, half = np.isfinite(scaled), np.arange(len(scaled)), period // 2
    bridged = np.interp(steps, steps[known], scaled[known])
    distances = scaled[half:-half] - np.convolve(bridged, window / period, "valid")
    places, distances = (first + steps[half:-half][known[half:-half]]) % period, distances[known[half:-half]]
    counts = np.bincount(places, minlength=period)
    means = np.bincount(places, distances, period) / counts.clip(1)
    noise = ((distances - means[places]) ** 2).sum() / max(len(distances) - period, 1) / max(counts.mean(), 1)
    variance = means.var(ddof=1)
    if variance <= _CHANCE * noise or len(distances) <= period:
        return (0.0,)
    return tuple(((means - means.mean()) * (1 - _CHANCE * noise / variance)).tolist())

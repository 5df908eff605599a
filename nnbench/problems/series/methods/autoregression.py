"""A forecast's linear part carries level, trend and season, which a network cannot follow out of its range.

It forecasts the change from the latest lag. Its terms are the other lags less that one, the other columns, waves of the
calendar and a constant, which is the drift. Each is shrunk as far as the evidence allows, so with nothing to find it
gives the last value. A series that keeps returning to a level, or to a straight line, has that as a term too.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.problems.series.rows import Series

Course = Literal["wanders", "level", "line"]

# Dickey and Fuller's 1% points. To take a wandering series for a steady one is the costlier mistake.
_RETURNS = {"level": -3.5, "line": -4.0}
_FEWEST_TO_TEST = 8  # rows; a line through fewer fits almost exactly, whatever the series does
_CLEAR_SLOPE = 3.0  # standard errors
_CLEAR_GAIN = 4.0  # in log likelihood, for the logarithm
_GROUP_TERMS = 3.0  # a term's prior counts that of its group as this many terms
_STRICTER = 2.0  # waves and other columns must explain this many times what chance would
_LINE, _OTHERS = 1, 4  # places among the groups of terms
_ROUNDS = 30  # of setting the priors
_HARMONICS, _HARMONICS_OF_DAYS = 6, 30  # the latter for a week of days, whose shapes may differ
_FEWEST_CYCLES = 1.5  # in the training rows; with fewer, a wave cannot be told from a trend
_MARGIN = 0.25  # of a feature's training range, past which it is held


@dataclass(frozen=True)
class Autoregression:
    """A fitted linear part. Its methods take `lagged` as (rows, a row's inputs), as `cutting.lagged` gives it."""

    lags: int  # how many of the inputs are the target's
    course: Course
    least: float | None  # if the logarithm is taken: what stands for a value that has none
    never_negative: bool
    means: tuple[float, ...]  # of the inputs; they also stand for missing ones
    varying: tuple[int, ...]  # the other columns' inputs that are not constant
    cycles: tuple[float, ...]  # in steps
    slopes: tuple[tuple[float, ...], ...] = ()  # (terms, horizon)
    rise: float = 0.0  # of the line, in a step
    ranges: tuple[tuple[float, ...], ...] = ()  # (2, features)
    unit: float = 1.0  # the size of its errors, in which corrections count
    trust: float = 1.0  # the share of a correction that is applied
    rows: int = 0  # that it was fitted on

    @classmethod
    def fit(cls, series: Series, lagged: Floats, truth: Floats, log: bool | None = None) -> "Autoregression":
        """Fit the linear part on training rows, whose targets are `truth` (rows, horizon).

        `log` says whether to take the logarithm of the series. If it is None, the likelihood decides.
        """
        lowest = float(min(lagged[:, : len(series.lags)].min(), truth.min()))
        form, fitted = _best_form(series, lagged, truth[:, :1], None)
        if log or (log is None and lowest > 0):
            logged, other = _best_form(series, lagged, truth[:, :1], float(truth[truth > 0].min(initial=truth.max())))
            # The likelihood ratio of Box and Cox (1964), whose second term is the Jacobian of the logarithm.
            gain = len(truth) / 2 * np.log(fitted.noise / other.noise) - np.log(truth[:, 0].clip(1e-300)).sum()
            plain_error, log_error = (np.std(each.corrected(lagged, 0.0) - truth[:, :1]) for each in (form, logged))
            form = logged if log or (gain > _CLEAR_GAIN and log_error < 1.03 * plain_error) else form
        form = _steadied(_fitted(form, series, lagged, truth)[0], series)
        if form.course == "line":
            form = replace(form, rise=float(np.polyfit(lagged[:, -1], form.transformed(lagged[:, 0]), 1)[0]))
        features = form._unscaled_features(lagged)
        return replace(
            form,
            never_negative=lowest >= 0,
            ranges=(tuple(features.min(axis=0).tolist()), tuple(features.max(axis=0).tolist())),
            unit=float(np.std(form.errors(lagged, truth))) or 1.0,
            rows=len(truth),
        )

    def transformed(self, values: Floats) -> Floats:
        """Return the values on the scale of the fit: their logarithm if that is taken, and else themselves."""
        return values if self.least is None else np.log(np.where(values <= 0, self.least, values))

    def restored(self, values: Floats) -> Floats:
        """Undo `transformed`."""
        return values if self.least is None else np.exp(values.clip(-700, 700))

    def errors(self, lagged: Floats, truth: Floats) -> Floats:
        """Return the linear part's errors (rows, horizon), in multiples of `unit`. A network learns these."""
        return (self.transformed(truth) - self._expected(lagged)) / self.unit

    def corrected(self, lagged: Floats, corrections: Floats | float, noise: Floats | float = 0.0) -> Floats:
        """Return the forecasts (rows, horizon) in the series' units, with the trusted share of `corrections` added."""
        values = self.restored(self._expected(lagged) + self.trust * self.unit * corrections + noise)
        if self.never_negative:
            return np.where(lagged[:, : self.lags].min(axis=1, keepdims=True) >= 0, values.clip(0), values)
        return values

    def features(self, lagged: Floats) -> Floats:
        """Return a network's inputs, scaled from 0 to 1 on the training rows.

        They stay near that range wherever the level goes.
        """
        low, high = self._arrays[2]
        return ((self._unscaled_features(lagged) - low) / np.where(high > low, high - low, np.inf)).clip(
            -_MARGIN, 1 + _MARGIN
        )

    @cached_property
    def _arrays(self) -> tuple[Floats, Floats, Floats, Indices]:
        """The means, the slopes, the features' ranges and the indices of the varying inputs, as arrays."""
        return np.array(self.means), np.array(self.slopes), np.array(self.ranges), np.array(self.varying, dtype=int)

    @cached_property
    def _harmonics(self) -> list[tuple[float, int]]:
        """Each cycle, with the number of its waves."""
        harmonics = []
        for k, cycle in enumerate(self.cycles):
            is_week_of_days = k == 1 and cycle < 8 * self.cycles[0]
            harmonics.append((cycle, min(_HARMONICS_OF_DAYS if is_week_of_days else _HARMONICS, int(cycle / 2))))
        return harmonics

    def _others(self, lagged: Floats) -> Floats:
        """Return the other columns' varying inputs, centred on their means, with 0 for a missing value."""
        means, _, _, varying = self._arrays
        centred = lagged[:, varying] - means[varying]
        return np.where(np.isnan(centred), 0.0, centred)

    def _terms(self, lagged: Floats) -> list[Floats]:
        """Return the regressors in groups: the level, line, constant, lags, other columns, and each cycle."""
        past = self.transformed(lagged[:, : self.lags])
        none = np.empty((len(past), 0))
        return [
            none if self.course == "wanders" else past[:, :1] - self.means[0],
            lagged[:, -1:] - self.means[-1] if self.course == "line" else none,
            np.ones((len(past), 1)),
            past[:, 1:] - past[:, :1],
            self._others(lagged),
            *(_waves(lagged[:, -1], cycle, count) for cycle, count in self._harmonics),
        ]

    def _expected(self, lagged: Floats) -> Floats:
        """Return the uncorrected forecasts (rows, horizon), on the transformed scale."""
        change = np.einsum("rt,th->rh", np.hstack(self._terms(lagged)), self._arrays[1])
        return self.transformed(lagged[:, :1]) + change

    def _unscaled_features(self, lagged: Floats) -> Floats:
        """Return a network's inputs before scaling: the lags, the other inputs, and each cycle's first wave.

        The lags are taken less the last value if the series wanders, and else less any trend.
        """
        past = self.transformed(lagged[:, : self.lags])
        past = past - past[:, :1] if self.course == "wanders" else past - self.rise * (lagged[:, -1:] - self.means[-1])
        return np.hstack([past, self._others(lagged), *(_waves(lagged[:, -1], cycle, 1) for cycle in self.cycles)])


def _waves(steps: Floats, cycle: float, count: int) -> Floats:
    """Return the cosines and sines of a cycle's first `count` harmonics at these steps.

    They are rounded, so that one that is always 0 is exactly so.
    """
    places, which = np.unique(steps % cycle, return_inverse=True)  # a long series has each place many times
    angles = 2 * np.pi * (places[:, None] * np.arange(1, count + 1) / cycle % 1)
    return np.hstack([np.cos(angles), np.sin(angles)]).round(6)[which]


class _Fit(NamedTuple):
    noise: float  # the variance of the error, one step ahead
    t_values: Floats  # each slope of that step over its standard error


def _best_form(series: Series, lagged: Floats, truth: Floats, least: float | None) -> tuple[Autoregression, _Fit]:
    """Test whether the series returns to a line, returns to a level or wanders, and return the fit of that form."""
    count, known = len(series.lags), np.isfinite(lagged)
    means = np.where(known, lagged, 0).sum(axis=0) / known.sum(axis=0).clip(1)
    spans = np.fmax.reduce(lagged) - np.fmin.reduce(lagged)
    varying = tuple(k for k in range(count, series.taps.shape[1]) if spans[k] > 0)
    cycles = tuple(cycle for cycle in series.cycles if _FEWEST_CYCLES * cycle <= spans[-1])
    form = Autoregression(count, "wanders", least, False, (), varying, cycles)
    means[0] = form.transformed(lagged[:, 0]).mean()
    form = replace(form, means=tuple(means.tolist()))
    if len(truth) < _FEWEST_TO_TEST:
        return _fitted(form, series, lagged, truth)
    courses: tuple[Course, ...] = ("line", "level") if series.calendar else ("level",)
    for course in courses:
        # Shrunk lags would let many a bend pass for a line, which the forecast would then cling to.
        fit = _fitted(replace(form, course=course), series, lagged, truth, shrunk=course == "level")[1]
        if fit.t_values[0] < _RETURNS[course] and (course == "level" or abs(fit.t_values[1]) > _CLEAR_SLOPE):
            return _fitted(replace(form, course=course), series, lagged, truth)
    return _fitted(form, series, lagged, truth)


def _fitted(
    form: Autoregression, series: Series, lagged: Floats, truth: Floats, *, shrunk: bool = True
) -> tuple[Autoregression, _Fit]:
    """Fit the form's slopes by ridge regression whose priors the evidence sets (MacKay 1992).

    Each term's prior leans on that of its group. Without `shrunk`, the fit is plain least squares.
    """
    parts = form._terms(lagged)
    widths = [part.shape[1] for part in parts]
    groups = np.repeat(np.arange(len(parts)), widths)
    groups[groups == _OTHERS] = len(parts) + series.taps[0, list(form.varying)]  # a group for each other column
    terms, changes = np.hstack(parts), form.transformed(truth) - form.transformed(lagged[:, :1])
    del parts
    count, sizes = len(terms), np.sqrt(np.einsum("rt,rt->t", terms, terms) / len(terms))
    sizes[sizes == 0] = 1.0
    terms /= sizes
    gram, cross, squares = terms.T @ terms, terms.T @ changes, (changes**2).sum(axis=0) + 1e-300
    flat = 1e-9 * count  # the penalty of a term that is not shrunk
    penalties, steps = np.full(len(gram), 1.0 if shrunk else flat), np.arange(1, len(squares) + 1)
    strictness = np.where(groups > _OTHERS, _STRICTER, 1.0)
    for _ in range(_ROUNDS if shrunk else 1):
        penalties[groups <= _LINE] = flat  # the level and the line are tested, not shrunk
        covariance = np.linalg.inv(gram + np.diag(penalties))
        slopes = covariance @ cross
        determined = (1 - penalties * covariance.diagonal()).clip(1e-9)  # MacKay's γ: how far the data set each term
        residual_squares = np.maximum(
            squares - (slopes * (cross + penalties[:, None] * slopes)).sum(axis=0), 1e-12 * squares
        )
        noise = residual_squares / max(count - determined.sum(), 1)
        # Errors that build up over the horizon are shared by neighbouring rows, which then tell less.
        signal = (slopes**2 / (noise * (noise / noise[0]).clip(1, steps))).mean(axis=1)
        signal_of_group = np.bincount(groups, signal)[groups] / np.bincount(groups, determined)[groups]
        # MacKay's update, γ × noise / slope², as if each term came with a few average ones of its group.
        penalties = strictness * (determined + _GROUP_TERMS) / (signal + _GROUP_TERMS * signal_of_group + 1e-300)
        penalties = penalties.clip(1e-11 * count, 1e6 * count)
    t_values = slopes[:, 0] / np.sqrt(noise[0] * abs(covariance.diagonal()))
    return replace(form, slopes=tuple(map(tuple, (slopes / sizes[:, None]).tolist()))), _Fit(float(noise[0]), t_values)


def _steadied(form: Autoregression, series: Series) -> Autoregression:
    """Weaken the lags' slopes until a disturbance, fed back again and again, grows no faster than a straight line."""
    slopes, lags = np.array(form.slopes), np.array(series.lags)
    steady, first = form.course != "wanders", {"wanders": 1, "level": 2, "line": 3}[form.course]
    of_lags, window = slopes[first : first + len(lags) - 1], series.lags[-1]
    for attempt in range(40):
        weights = np.vstack([1 + (slopes[0] if steady else 0) - of_lags.sum(axis=0), of_lags])
        values = np.zeros(window + max(400, 10 * window, 20 * series.horizon) + series.horizon)
        values[:window] = np.random.default_rng(0).standard_normal(window)
        with np.errstate(all="ignore"):
            for end in range(window, len(values) - series.horizon + 1, series.horizon):
                values[end : end + series.horizon] = values[end - lags] @ weights
        if abs(values).max() <= 2.5 * abs(values[: len(values) // 2]).max() < np.inf:
            break
        of_lags *= 1 - 0.005 * (attempt + 1)
        if steady:
            slopes[0] = slopes[0].clip(-2, 0)
    return replace(form, slopes=tuple(map(tuple, slopes.tolist())))

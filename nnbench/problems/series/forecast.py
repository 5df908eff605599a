"""Carrying a series on past its last value: the values, their band, and what a table lacks for them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from nnbench import limits
from nnbench.arrays import Floats, Indices
from nnbench.data.encoding import Encoding
from nnbench.errors import UserError, listing, plural
from nnbench.problems.series.autoregression import Autoregression
from nnbench.problems.series.calendar import spelt
from nnbench.problems.series.corrector import Corrector
from nnbench.problems.series.cutting import filled, longest_fill
from nnbench.problems.series.rows import Series
from nnbench.problems.series.timeline import Timeline

LEVEL = 0.9
OPENING = 8  # values by which a series without dates is known again

_PATH_STEPS = 200_000  # paths × rounds of one forecast
_FEWEST_PATHS, _MOST_PATHS = 40, 500


@dataclass(frozen=True)
class Companion:
    """Carries on an input that is known only for the past, from its own lags."""

    series: Series
    linear: Autoregression


@dataclass(frozen=True)
class Forecast:
    numbers: Indices  # of its steps
    values: Floats
    band: tuple[Floats, Floats] | None
    remarks: list[str]


@dataclass(frozen=True)
class Forecasting:
    """What a model needs, besides its members, to forecast. The members share one linear part."""

    series: Series
    columns: Encoding  # of the table, with the target as the first input
    seen: int  # the number of the last step that training saw
    opening: tuple[float, ...]
    lasting: bool  # do the networks still correct the steps past the horizon?
    companions: tuple[Companion, ...] = field(repr=False)
    errors: tuple[tuple[float, ...], ...] = field(repr=False)  # (held-out rows in order, horizon), after any log
    later_errors: tuple[tuple[float, ...], ...] = field(default=(), repr=False)  # past the horizon, if they differ

    def forecast(self, members: Sequence[Corrector], timeline: Timeline, steps: int, level: float) -> Forecast:
        """From the target's last value. Of later rows, only the inputs that are known ahead are read."""
        if steps < 1:
            raise UserError(f"steps is {steps}, but should be at least 1.")
        limits.FORECAST_STEPS.check(steps)
        if not 0 < level < 1:
            raise UserError(f"the interval's level is {level:g}, but should be a share such as 0.9.")
        series, linear, rng = self.series, members[0].linear, np.random.default_rng(0)
        rounds, window = -(-steps // series.horizon), series.lags[-1]
        known, remarks = self._known(timeline, steps, rounds * series.horizon)
        count = int(np.clip(_PATH_STEPS / len(known) / known.shape[1] ** 0.5, _FEWEST_PATHS, _MOST_PATHS))
        paths = np.tile(known, (1 + count * bool(self.errors), 1, 1))  # the first one is free of noise
        first = np.full(len(paths), timeline.first + timeline.end + 1 - window)
        for each in self.companions if rounds > 1 else ():
            own = paths[:, window - each.series.lags[-1] :, 1 + series.inputs.index(each.series.target), None]
            noise = each.linear.unit * rng.standard_normal((len(own), rounds * series.horizon, 1))
            noise[0] = 0
            own[:] = np.where(np.isnan(own), each.linear.means[0], own)
            carry_on(each.series, each.linear, (), own, first + window - each.series.lags[-1], noise)
        noise = self._noise(len(paths), rounds, linear.rows, rng)
        carry_on(series, linear, members, paths, first, noise, lasting=self.lasting)
        coming = paths[:, window : window + steps, 0]
        if not np.isfinite(coming).all():
            raise UserError(f"the forecast grows without bound within {plural(steps, 'step')}. Ask for fewer.")
        if coming[0].min() < 0 <= np.nanmin(timeline.target):
            remarks.append(f"the forecast falls below 0, which '{series.target}' has never done")
        if not self.errors:
            remarks.append("there is no band, as the model has no held-out errors. Give its study validation rows")
        band = self._band(linear, coming, level) if self.errors else None
        return Forecast(first[0] + window + np.arange(steps), coming[0], band, remarks)

    def _known(self, timeline: Timeline, steps: int, padded: int) -> tuple[Floats, list[str]]:
        """(the longest lag + `padded` steps, columns), with NaN for what is to be forecast."""
        series, end, window = self.series, timeline.end, self.series.lags[-1]
        if end + 1 < window:
            raise UserError(
                f"the model needs the last {plural(window, 'value')} of '{series.target}', but the table has only "
                f"{end + 1:,}. Add the earlier ones."
            )

        def named(places: Indices) -> str:
            if series.calendar:
                return listing(spelt(timeline.clock(series.calendar, timeline.first + places)), 5)
            return "row " + listing(timeline.row_numbers[0] + places, 5)

        values = np.vstack([filled(timeline, series), np.full((padded, 1 + len(series.inputs)), np.nan)])
        read = np.unique(np.arange(0, min(padded, window), series.horizon)[:, None] + end + 1 - np.array(series.lags))
        read, remarks = read[read <= end], []
        if len(lacking := read[np.isnan(values[read, 0])]):
            raise UserError(
                f"the forecast needs '{series.target}' for {named(lacking)}. Only gaps of up to "
                f"{longest_fill(series)} steps are filled; add these values."
            )
        ahead, past = [], []
        for k, column in enumerate(timeline.columns):
            used = read if k == 0 else np.arange(end + 1 - series.input_lags[-1], end + 1)
            if len(holes := used[np.isnan(column.values[used])]):
                stand_in = "the value before" + " or, in a long gap, its mean" * bool(k)
                remarks.append(f"'{column.name}' is missing for {named(holes)}, and was taken as {stand_in}")
            if not any(name == column.name or name.startswith(f"{column.name} = ") for name in series.ahead):
                past += [column.name] * bool(k)
                continue
            ahead.append(column.name)
            given = np.append(column.values[end + 1 :], np.full(padded, np.nan))[:padded]
            if len(lacking := np.flatnonzero(np.isnan(given[:steps]))):
                raise UserError(
                    f"the forecast needs '{column.name}', which is known ahead, for {named(end + 1 + lacking)}. Add "
                    f"rows that give it and leave '{series.target}' empty"
                    + (f", or ask for {plural(int(lacking[0]), 'step')}." if lacking[0] else ".")
                )
            if np.isnan(given).any():
                remarks.append(f"the model reads '{column.name}' {padded} steps ahead; the last value given was held")
        if past and steps > series.horizon:
            remarks.append(
                f"past step {series.horizon} the forecast lacks {listing(past)}, which were forecast from their own "
                "past. If they are known ahead, list them under `ahead`; else a longer `horizon` needs no such guess"
            )
        if timeline.odd_rows:
            rows = listing(timeline.odd_rows, 8)
            remarks.append(f"left out, as their dates lie on no step of the model's calendar: rows {rows}")
        if self._has_seen_later(timeline):
            remarks.append("the model has seen values after this table's last one, so this forecast is no test of it")
        known = values[end + 1 - window : end + 1 + padded]
        is_ahead = np.array([False, *(name in series.ahead for name in series.inputs)])
        for step in range(window, len(known)):
            known[step] = np.where(is_ahead, np.where(np.isnan(known[step]), known[step - 1], known[step]), np.nan)
        return known, remarks

    def _has_seen_later(self, timeline: Timeline) -> bool:
        same = self.series.calendar or self.opening[: timeline.end + 1] == opening_of(timeline)
        return bool(same and timeline.first + timeline.end < self.seen)

    def _noise(self, paths: int, rounds: int, fitted_rows: int, rng: np.random.Generator) -> Floats:
        """(paths, rounds, horizon): stretches of held-out errors, and for each path an error of the fit's constant."""
        noise = np.zeros((paths, rounds, self.series.horizon))
        if self.errors:
            errors, stretch = np.array(self.later_errors or self.errors), max(1, round(len(self.errors) ** (1 / 3)))
            which, along = np.divmod(np.arange(rounds), stretch)
            starts = rng.integers(len(errors), size=(paths - 1, which[-1] + 1))
            signs = rng.choice([-1.0, 1.0], starts.shape)
            noise[1:] = errors[(starts[:, which] + along * self.series.horizon) % len(errors)] * signs[:, which, None]
            noise[1:, 0] = np.array(self.errors)[starts[:, 0]] * signs[:, :1]
            doubt = np.sqrt((errors**2).mean(axis=0) * self.series.horizon / fitted_rows)
            noise[1:] += rng.standard_normal((paths - 1, 1, 1)) * doubt
        return noise

    def _band(self, linear: Autoregression, paths: Floats, level: float) -> tuple[Floats, Floats]:
        """The paths' spread, which never narrows, times Student's t or what the held-out errors show, if more."""
        from scipy.optimize import isotonic_regression
        from scipy.special import stdtrit

        errors, centre = np.array(self.errors), linear.transformed(paths[0])
        sizes = np.sqrt((errors**2).mean(axis=0))
        squares = ((linear.transformed(paths[1:]) - centre) ** 2).mean(axis=0)
        squares[: len(sizes)] = sizes[: len(squares)] ** 2
        factor = max(
            stdtrit(max(len(errors) / self.series.horizon**0.5, 2), (1 + level) / 2),
            np.quantile(abs(errors) / (sizes + 1e-300), level),
        )
        reach = factor * np.sqrt(isotonic_regression(squares).x)
        low, high = linear.restored(centre - reach), linear.restored(centre + reach)
        return (low.clip(0) if linear.never_negative and paths[0].min() >= 0 else low), high


def opening_of(timeline: Timeline) -> tuple[float, ...]:
    return tuple(np.nan_to_num(timeline.target[: timeline.end + 1][:OPENING]).tolist())


def joint_corrections(members: Sequence[Corrector], features: Floats) -> Floats:
    return np.median([member.corrections(features) for member in members], axis=0)


def carry_on(
    series: Series,
    linear: Autoregression,
    members: Sequence[Corrector],
    paths: Floats,
    first: Indices,
    noise: Floats,
    *,
    lasting: bool = True,
) -> None:
    """Fills in the target of `paths` (paths, the longest lag + the steps to come, columns), a horizon at a time.

    `first` numbers each path's first step, and `noise` is (paths, rounds, horizon).
    """
    columns, steps = series.taps
    for done in range(noise.shape[1]):
        origin = series.lags[-1] - 1 + done * series.horizon
        lagged = paths[:, origin + steps, columns]
        if series.calendar:
            lagged = np.column_stack([lagged, first + origin + 1])
        corrections: Floats | float = 0.0
        if members and linear.trust and (lasting or not done):
            corrections = joint_corrections(members, linear.features(lagged))
        paths[:, origin + 1 : origin + 1 + series.horizon, 0] = linear.corrected(lagged, corrections, noise[:, done])

"""A forecast continues a series as a weighted mean of the linear part with its networks, and of the smoothers."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from nnbench import limits
from nnbench.arrays import Floats, Indices
from nnbench.data.encoding import Encoding
from nnbench.errors import UserError, plural
from nnbench.problems.series.history import known_path
from nnbench.problems.series.methods.band import combined
from nnbench.problems.series.methods.corrector import Corrector
from nnbench.problems.series.methods.recursion import Companion, Recursion
from nnbench.problems.series.methods.smoothing import Smoother
from nnbench.problems.series.rows import Series
from nnbench.problems.series.timeline import Timeline

LEVEL = 0.9
OPENING = 8  # values by which a series without dates is known again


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
    smoothers: tuple[Smoother, ...] = field(default=(), repr=False)
    smoothing: float = 0.0  # the weight of all smoothers together

    def forecast(self, members: Sequence[Corrector], timeline: Timeline, steps: int, level: float) -> Forecast:
        """Forecast the `steps` after the target's last value, with a band of this `level` if there can be one.

        Of later rows, only the inputs that are known ahead are read.
        """
        if steps < 1:
            raise UserError(f"steps is {steps}, but should be at least 1.")
        limits.FORECAST_STEPS.check(steps)
        if not 0 < level < 1:
            raise UserError(f"the interval's level is {level:g}, but should be a share such as 0.9.")
        known, remarks = known_path(self.series, timeline, steps)
        with np.errstate(over="ignore", invalid="ignore"):
            values, *band = (each[:steps] for each in self._values_and_band(members, timeline, known, level))
        if not np.isfinite([values, *band]).all():
            raise UserError(f"the forecast grows without bound within {plural(steps, 'step')}. Ask for fewer.")
        never_negative = np.nanmin(timeline.target) >= 0
        if self._is_same_series(timeline) and timeline.first + timeline.end < self.seen:
            remarks.append("the model has seen values after this table's last one, so this forecast is no test of it")
        if never_negative and values.min() < 0:
            remarks.append(f"the forecast falls below 0, which '{self.series.target}' has never done")
        numbers = timeline.first + timeline.end + 1 + np.arange(steps)
        if not band:
            remarks.append("there is no band, as the model has no held-out errors. Give its study test rows")
            return Forecast(numbers, values, None, remarks)
        low, high = band
        if never_negative and members[0].linear.never_negative:
            low = low.clip(0)
        return Forecast(numbers, values, (low, high), remarks)

    def _values_and_band(
        self, members: Sequence[Corrector], timeline: Timeline, known: Floats, level: float
    ) -> list[Floats]:
        """Return the forecast values, followed by the lower and upper bounds if the model has held-out errors."""
        errors, window = np.array(self.errors), self.series.lags[-1]
        later_errors = np.array(self.later_errors) if self.later_errors else errors
        recursion = Recursion(self.series, members, self.lasting, self.companions, errors, later_errors)
        first, past = timeline.first + timeline.end + 1 - window, timeline.target[: timeline.end + 1]
        if not self.errors:
            return [recursion.values(known, first)]
        smoothed = []
        for smoother in self.smoothers:
            start = timeline.first if self._is_same_series(timeline) else smoother.phase_in(past)
            smoothed.append(smoother.forecast(past, start, len(known) - window, level))
        blend = combined(recursion.banded(known, first, level), smoothed, self.smoothing, level)
        return [blend.values, blend.low, blend.high]

    def _is_same_series(self, timeline: Timeline) -> bool:
        """Return whether the timeline's steps are numbered as they were in training."""
        return bool(self.series.calendar) or self.opening[: timeline.end + 1] == opening_of(timeline)


def opening_of(timeline: Timeline) -> tuple[float, ...]:
    """Return the target's first few values, by which a series without dates is recognised."""
    return tuple(np.nan_to_num(timeline.target[: timeline.end + 1][:OPENING]).tolist())

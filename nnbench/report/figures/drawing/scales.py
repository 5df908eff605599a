"""A scale works out an axis's range and its ticks."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from math import ceil, floor, log10

import numpy as np
from matplotlib import dates
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from nnbench.arrays import Floats
from nnbench.report.figures.chart import Axis
from nnbench.report.figures.drawing.sheet import POWER

Ticks = list[tuple[float, str]]  # each with its place, from 0 to 1

_MARGIN = 0.04
_WIDE = 20  # the ratio from which values get a logarithmic axis
_ZERO_GAP = 0.16  # the share of a logarithmic axis between 0 and the least other value
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Scale:
    axis: Axis
    low: float  # on a logarithmic axis, the exponent
    high: float
    log: bool = False
    zero: bool = False  # a logarithmic axis that is broken, to show 0

    @classmethod
    def of(cls, axis: Axis) -> "Scale":
        """Return the scale that spans the axis's names or limits with a margin; logarithmic if allowed and wide."""
        if axis.names:
            return cls(axis, -0.5, len(axis.names) - 0.5)
        low, high = float(min(axis.limits)), float(max(axis.limits))
        if axis.scale == "none":
            return cls(axis, low, high)
        least = min((float(value) for value in axis.limits if value > 0), default=np.inf)
        log = low >= 0 and high > least * {"log": 4, "auto": _WIDE}.get(axis.scale, np.inf)
        zero = log and low == 0
        if log:
            low, high = log10(least), log10(high)
            low -= zero * (high - low) * _ZERO_GAP / (1 - _ZERO_GAP)
        elif high - low <= 1e-7 * abs(high):  # more digits would not fit beside the axis
            spare = 1 if axis.scale == "whole" or not high else abs(high) * (0.01 if high == low else 1e-6)
            low, high = low - spare if low else 0, high + spare
        high += 0.15 * (high - low) * axis.headroom
        return cls(axis, low - _MARGIN * (high - low), high + _MARGIN * (high - low), log, zero)

    def place(self, values: ArrayLike) -> Floats:
        """Return each value's place along the axis, from 0 to 1."""
        given = np.asarray(values, float)
        with np.errstate(all="ignore"):
            places = ((np.log10(given.clip(min=0)) if self.log else given) - self.low) / (self.high - self.low)
        return np.where(given == 0, _MARGIN / (1 + 2 * _MARGIN), places.clip(0, 1)) if self.zero else places.clip(0, 1)

    def ticks(self, most: int) -> Ticks:
        """Return the places and labels of about `most` ticks, or one for each name of a named axis."""
        if self.axis.names:
            values, labels = np.arange(len(self.axis.names), dtype=float), list(self.axis.names)
        elif self.axis.scale == "none":
            return []
        elif self.log:
            values, labels = self._powers(most)
        elif self.axis.scale == "date":
            values, labels = self._dates(most)
        else:
            values, labels = self._even(most)
        return list(zip(self.place(values).tolist(), labels, strict=True))

    def _even(self, most: int) -> tuple[Floats, list[str]]:
        """Return the values and labels of the ticks of a linear axis."""
        locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=self.axis.scale == "whole")
        candidates = np.asarray(locator.tick_values(self.low, self.high))
        values = candidates[(candidates >= self.low) & (candidates <= self.high)]
        factor, unit = (100, "%") if self.axis.percent else (1, "")
        step, size = (
            floor(log10(factor * v) + 1e-6) for v in (candidates[1] - candidates[0], max(-self.low, self.high))
        )
        power = 0 if -4 < size < 6 else size
        labels = [f"{value * factor / 10.0**power:z.{max(0, power - step)}f}" for value in values]
        labels = [(f"{label}×10{POWER}{power}" if float(label) else "0") if power else label for label in labels]
        return values, [label.replace("-", "−") + unit for label in labels]

    def _powers(self, most: int) -> tuple[Floats, list[str]]:
        """Return the values and labels of the ticks of a logarithmic axis."""
        low = self.low + self.zero * _ZERO_GAP * (self.high - self.low)
        decades = range(floor(low), ceil(self.high) + 1)
        choices = [[(digit, power) for power in decades for digit in digits] for digits in ((1, 2, 5), (1, 3))]
        choices += [
            [(1, power) for power in decades if power % stride == 0] for stride in (1, 2, 3, 4, 5, 10, 20, 50, 100)
        ]
        choices = [[(digit, p) for digit, p in choice if low <= log10(digit) + p <= self.high] for choice in choices]
        if len(choices[2]) > 2:  # whole decades are enough
            del choices[:2]
        chosen = next((choice for choice in choices if len(choice) <= most + 1 - self.zero), choices[-1])
        values = [digit * 10.0**power for digit, power in chosen]
        if self.axis.percent:
            labels = [f"{100 * value:g}%" for value in values]
        elif all(-3 <= power <= 3 for _, power in chosen):
            labels = [f"{value:g}" for value in values]
        else:
            labels = [f"{digit}×10{POWER}{power}".removeprefix("1×").replace("-", "−") for digit, power in chosen]
        return (np.array([0.0, *values]), ["0", *labels]) if self.zero else (np.array(values), labels)

    def _dates(self, most: int) -> tuple[Floats, list[str]]:
        """Return the values and labels of the ticks of a time axis, whose values are seconds since 1970."""
        ends = [_EPOCH + timedelta(seconds=seconds) for seconds in (self.low, self.high)]
        candidates = dates.num2date(
            dates.AutoDateLocator(UTC, minticks=2, maxticks=max(most, 4)).tick_values(*ends), UTC
        )
        times = [time for time in candidates if ends[0] <= time <= ends[1]]
        times = times[:: max(1, ceil(len(times) / (most + 1)))]
        forms = {"second": "%Y-%m-%d\n%H:%M:%S", "minute": "%Y-%m-%d\n%H:%M", "hour": "%Y-%m-%d\n%H:%M"}
        forms |= {"day": "%Y-%m-%d", "month": "%Y-%m"}
        finest = (form for unit, form in forms.items() if any(getattr(t, unit) != getattr(_EPOCH, unit) for t in times))
        form = next(finest, "%Y")
        return np.array([(time - _EPOCH).total_seconds() for time in times]), [time.strftime(form) for time in times]

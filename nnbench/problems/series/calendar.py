"""A calendar is the time axis of a series. It numbers dates by their steps, and continues them past the last one.

Times are seconds since 1970. `axis.py` finds the calendar that a series follows.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from nnbench.arrays import Floats, Indices, Mask

DAY, WEEK = 86_400, 604_800
YEAR = 365.2425 * DAY

_SLACK = 0.25  # of a step, by which a date may be early or late


@dataclass(frozen=True)
class Closure:
    """The days of each year on which a series has no steps, such as the winter."""

    days: tuple[int, ...]  # each as 100 × month + day
    origin: int  # the number that an open step has with and without the closure


@dataclass(frozen=True)
class Calendar:
    """Periods of a fixed length, each with the same slots: a week's working days, or a month's last day."""

    unit: Literal["second", "month"]
    period: float  # in that unit
    start: float  # of period 0, in that unit since 1970
    slots: tuple[float, ...] = (0.0,)  # seconds into the period; or days of the month, where 31 is the last of any
    working: bool = False  # a day of the month moves off the weekend
    closure: Closure | None = None
    utc: bool = False  # the steps are even in UTC, and not on the clock that the dates are written in

    @property
    def seconds(self) -> float:
        """The mean length of a step in seconds, outside any closure."""
        return self.period * (YEAR / 12 if self.unit == "month" else 1) / len(self.slots)

    @property
    def shortest_step(self) -> float:
        """The shortest gap between two steps, in seconds. For a calendar of months, it is the mean gap."""
        if self.unit == "month":
            return self.seconds
        return float(np.diff(self.slots, append=self.slots[0] + self.period).min())

    @cached_property
    def cycles(self) -> tuple[float, ...]:
        """The lengths of a day, a week and a year in steps, leaving out any that holds fewer than two steps."""
        lengths = [YEAR / self.seconds]
        if self.closure:
            years = 4  # with a leap year
            open_steps = self._is_open(self.closure.origin + np.arange(round(years * lengths[0])))
            lengths = [np.count_nonzero(open_steps) / years]
        if self.unit == "second" and self.seconds <= WEEK / 2:
            days = len({slot // DAY for slot in self.slots}) if self.period == WEEK else 7
            lengths = [WEEK / self.seconds / days, WEEK / self.seconds, *lengths]
        return tuple(round(float(length), 6) for length in lengths if length > 1.99)

    def numbers(self, times: Floats) -> Indices:
        """Return the number of each time's nearest step. A time within a closure gets the next open step."""
        if self.closure:
            plain, origin = self._always_open.numbers(times), self.closure.origin
            first = min(plain.min(), origin)
            is_open = self._is_open(np.arange(first, max(plain.max(), origin) + 1))
            open_before = is_open.cumsum() - is_open
            return origin + open_before[plain - first] - open_before[origin - first]
        slots = np.array(self.slots)
        if self.unit == "month":
            months, days = months_and_days(times)
            periods = np.round((months - self.start) / self.period)
            return (periods * len(slots) + abs(days[:, None] - slots).argmin(axis=1)).astype(int)
        periods, into = np.divmod(times - self.start, self.period)
        around = np.concatenate([slots[-1:] - self.period, slots, slots[:1] + self.period])
        return (periods * len(slots) + np.round(np.interp(into, around, np.arange(-1, len(slots) + 1)))).astype(int)

    def times(self, numbers: Indices) -> Floats:
        """Return the time of each of these steps. This is the inverse of `numbers`."""
        if self.closure:
            origin, year = self.closure.origin, YEAR / self.seconds
            half_width = round((abs(numbers - origin).max(initial=0) / self._open_steps_a_year + 2) * 1.1 * year)
            plain = np.arange(origin - half_width, origin + half_width)
            plain = plain[self._is_open(plain)]
            return self._always_open.times(plain[plain.searchsorted(origin) + numbers - origin])
        periods, which = np.divmod(numbers, len(self.slots))
        starts, slots = self.start + periods * self.period, np.array(self.slots)[which]
        if self.unit == "second":
            return starts + slots
        months = starts.astype(int).astype("datetime64[M]")
        days_before_month = months.astype("datetime64[D]") - np.timedelta64(1, "D")
        last_days = (months + np.timedelta64(1, "M")).astype("datetime64[D]") - np.timedelta64(1, "D")
        days = np.minimum(days_before_month + slots.astype(int).astype("timedelta64[D]"), last_days)
        if self.working:
            days = np.busday_offset(days, 0, "modifiedfollowing")
        return days.astype(float) * DAY

    def fits(self, times: Floats) -> Mask:
        """Return which times lie on a step. A date of a monthly series may be any day of its month."""
        slack = _SLACK * self.shortest_step
        if self.unit == "month" and len(self.slots) == 1:
            slack = (self.period // 2 + 1) * 31 * DAY
        fits = abs(self._always_open.times(self._always_open.numbers(times)) - times) <= slack
        return fits & self._is_open(self._always_open.numbers(times)) if self.closure else fits

    @property
    def _always_open(self) -> "Calendar":
        """The same calendar without its yearly closure."""
        return replace(self, closure=None)

    @property
    def _open_steps_a_year(self) -> float:
        """The number of steps in a year outside the closure, or 1 if a year holds fewer than two."""
        return self.cycles[-1] if self.cycles else 1

    def _is_open(self, plain_numbers: Indices) -> Mask:
        """Return which steps lie outside the yearly closure. They are numbered as if there were none."""
        assert self.closure
        return ~np.isin(days_of_year(self._always_open.times(plain_numbers)), self.closure.days)


def spelt(times: Floats, offset: float | None = None) -> list[str]:
    """Write the times as 2024-01-31, with the time of day if any has one, and the offset from UTC if one is given."""
    unit: Literal["D", "m", "s", "ms"] = "D"
    if (times % 1).any():
        unit = "ms"
    elif (times % 60).any():
        unit = "s"
    elif (times % DAY).any() or offset is not None:
        unit = "m"
    ending = ""
    if offset is not None:
        hours, minutes = divmod(round(abs(offset) / 60), 60)
        ending = f"{'-' if offset < 0 else '+'}{hours:02}:{minutes:02}"
    stamps = np.round(times * 1000).astype(np.int64).astype("datetime64[ms]")
    return [text.replace("T", " ") + ending for text in np.datetime_as_string(stamps, unit).tolist()]


def months_and_days(times: Floats) -> tuple[Indices, Indices]:
    """Return each time's month, counted from 1970, and its day of the month, counted from 1."""
    days = (times // DAY).astype(np.int64).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    return months.astype(int), (days - months).astype(int) + 1


def days_of_year(times: Floats) -> Indices:
    """Return each time's day of the year, as 100 × month + day."""
    months, days = months_and_days(times)
    return 100 * (months % 12 + 1) + days

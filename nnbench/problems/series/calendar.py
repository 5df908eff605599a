"""The steps in which a series' dates advance: numbering dates by them, and continuing them past the last one."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from nnbench.arrays import Floats, Indices

DAY, WEEK = 86_400, 604_800
YEAR = 365.2425 * DAY

_MONDAY = 4 * DAY  # the first of 1970
_LAST = 31  # as a day of the month, it stands for the last of any
_SLACK = 0.25  # of a step, by which a date may be early or late


@dataclass(frozen=True)
class Calendar:
    """Periods of a fixed length, each with the same slots: a week's working days, or a month's last day."""

    unit: Literal["second", "month"]
    period: float  # in that unit
    start: float  # of period 0, in that unit since 1970
    slots: tuple[float, ...] = (0.0,)  # seconds into the period; or days of the month
    working: bool = False  # a day of the month moves off the weekend

    @classmethod
    def of(cls, times: Floats) -> "Calendar":
        """From distinct times in order, in seconds since 1970. Whether they all fit shows in `misfits`."""
        gaps = np.diff(times)
        lengths, counts = np.unique(gaps, return_counts=True)
        step = float(lengths[counts.argmax()])
        if (gaps % step).any():
            if (monthly := _monthly(times)) is not None:
                return monthly
            if counts.max() < len(gaps) / 2:  # a logger's clock wavers
                usual = float(np.median(gaps))
                unit = next((unit for unit in (DAY, 3600, 60, 1) if usual > 0.9 * unit), usual)
                step = round(usual / unit) * unit
        elif step <= DAY and not WEEK % step and times[-1] - times[0] > 3 * WEEK:
            slots, counts = np.unique((times - _MONDAY) % WEEK, return_counts=True)
            if len(slots) < WEEK / step and np.median(counts) >= 3:
                return cls("second", WEEK, _MONDAY, tuple(slots.tolist()))
        return cls("second", step, float(times[0] % step))

    @property
    def seconds(self) -> float:
        """The mean length of a step."""
        return self.period * (YEAR / 12 if self.unit == "month" else 1) / len(self.slots)

    @property
    def cycles(self) -> tuple[float, ...]:
        """The lengths, in steps, of those of a day, a week and a year that hold several steps."""
        lengths = [YEAR / self.seconds]
        if self.unit == "second" and self.seconds < WEEK / 2:
            days = len({slot // DAY for slot in self.slots}) if len(self.slots) > 1 else 7
            lengths = [WEEK / self.seconds / days, WEEK / self.seconds, *lengths]
        return tuple(round(length, 6) for length in lengths if length > 1.99)

    def numbers(self, times: Floats) -> Indices:
        """Each time's nearest step."""
        slots = np.array(self.slots)
        if self.unit == "month":
            months, days = _months_and_days(times)
            periods = np.round((months - self.start) / self.period)
            return (periods * len(slots) + abs(days[:, None] - slots).argmin(axis=1)).astype(int)
        periods, into = np.divmod(times - self.start, self.period)
        around = np.concatenate([slots[-1:] - self.period, slots, slots[:1] + self.period])
        return (periods * len(slots) + np.round(np.interp(into, around, np.arange(-1, len(slots) + 1)))).astype(int)

    def times(self, numbers: Indices) -> Floats:
        periods, which = np.divmod(numbers, len(self.slots))
        starts, slots = self.start + periods * self.period, np.array(self.slots)[which]
        if self.unit == "second":
            return starts + slots
        months = starts.astype(int).astype("datetime64[M]")
        days = np.minimum(months.astype("datetime64[D]") + slots.astype(int), (months + 1).astype("datetime64[D]")) - 1
        if self.working:
            days = np.busday_offset(days, 0, "modifiedfollowing")
        return days.astype(float) * DAY

    def misfits(self, times: Floats) -> Indices:
        """The places of the times, which are in order, that lie between two steps or share one."""
        numbers = self.numbers(times)
        slack = self.seconds * (1 if self.unit == "month" and len(self.slots) == 1 else _SLACK)
        return np.flatnonzero((abs(self.times(numbers) - times) > slack) | (np.diff(numbers, prepend=-np.inf) == 0))


def spelt(times: Floats) -> list[str]:
    """As 2024-01-31, with the time of day if any has one."""
    unit: Literal["D", "m", "s", "ms"] = (
        "ms" if (times % 1).any() else "s" if (times % 60).any() else "m" if (times % DAY).any() else "D"
    )
    stamps = np.round(times * 1000).astype(np.int64).astype("datetime64[ms]")
    return [text.replace("T", " ") for text in np.datetime_as_string(stamps, unit).tolist()]


def _months_and_days(times: Floats) -> tuple[Indices, Indices]:
    days = (times // DAY).astype(np.int64).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    return months.astype(int), (days - months).astype(int) + 1


def _monthly(times: Floats) -> Calendar | None:
    """Years, quarters, months, and halves or thirds of months."""
    months, days = _months_and_days(times)
    days = np.where(_months_and_days(times + DAY)[1] == 1, _LAST, days)
    if np.diff(times).min() < 7 * DAY:
        return None
    if np.diff(months).all():
        period = int(np.bincount(np.diff(months)).argmax())
        options = [
            Calendar("month", period, int(months[0] % period), (day,), working)
            for working in (False, True)
            for day in (int(np.bincount(days).argmax()), 1, _LAST)
        ]
        return max(options, key=lambda each: (each.times(each.numbers(times)) == times - times % DAY).sum())
    slots = np.unique(days)
    return Calendar("month", 1, 0, tuple(slots.tolist())) if len(slots) <= 3 else None

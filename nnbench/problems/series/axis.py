"""This module finds the calendar that most rows of a series follow."""

from collections.abc import Iterator
from dataclasses import replace
from math import log

import numpy as np

from nnbench.arrays import Floats, Mask
from nnbench.problems.series.calendar import DAY, WEEK, YEAR, Calendar, Closure, days_of_year, months_and_days
from nnbench.table_files.column import Dates

_MONDAY = 4 * DAY  # the first of 1970
_LAST = 31  # as a day of the month, it stands for the last of any
_ODD_ROW = 3  # a row that lies on no step counts as much as this many steps without a row
_SELDOM = 1 / (1 + _ODD_ROW)  # of the usual count; a slot that is seen so seldom costs more than its rows
_MOST_DAYS_OF_MONTH = 3
_SHORTEST_CLOSURE, _FEWEST_CLOSED_DAYS = 28, 110  # in a year, and in all years together


def calendar_of(dates: Dates, has_value: Mask) -> Calendar:
    """Return the calendar that best fits the rows with a value, of which there must be two with different dates.

    The steps follow the clock that the dates are written in, as people's days do, unless UTC fits far better.
    """
    clock = np.unique(dates.clock[has_value])
    calendar = _best(clock)
    if dates.offsets is not None and np.ptp(dates.offsets) and calendar.seconds > 3600:
        utc = np.unique((dates.clock - dates.offsets)[has_value])
        if _cost(other := _best(utc), utc) + _ODD_ROW < _cost(calendar, clock):
            return _with_closure(replace(other, utc=True), utc)
    return _with_closure(calendar, clock)


def _best(times: Floats) -> Calendar:
    """Return the candidate calendar that fits these times at the lowest cost."""
    return min(_candidates(times), key=lambda calendar: _cost(calendar, times))


def _cost(calendar: Calendar, times: Floats) -> float:
    """Return how badly a calendar fits these times.

    The cost counts steps without a row, rows without a step, and a charge for each irregular slot. That charge keeps
    chance gaps from becoming a rule.
    """
    steps = np.unique(calendar.numbers(times)[calendar.fits(times)])
    if len(steps) < 2:
        return np.inf
    gaps = np.diff(steps) - 1
    irregular = 0
    if calendar.unit == "second":
        spacings = np.diff(calendar.slots, append=calendar.slots[0] + calendar.period)
        irregular = int(np.count_nonzero(spacings != _commonest(spacings)))
    # One long gap is an outage or a closure, and says little about the steps.
    empty = np.minimum(gaps, max(len(steps) // 4, 12)).sum()
    return float(empty + _ODD_ROW * (len(times) - len(steps)) + irregular * (1 + 1.5 * log(len(calendar.slots))))


def _candidates(times: Floats) -> Iterator[Calendar]:
    """Yield the calendars that the times might follow. The simpler ones come first, and so win a tie."""
    gaps = np.diff(times).round(3)
    usual = float(np.median(gaps))
    unit = next((unit for unit in (DAY, 3600, 60, 1) if usual > 0.9 * unit), usual)
    if usual >= 7 * DAY:
        yield from _monthly(times)
    steps = [_commonest(gaps), round(usual / unit) * unit]  # the latter where a logger's clock wavers
    for step in dict.fromkeys([*steps, DAY] if DAY < usual < WEEK else steps):
        even = Calendar("second", step, _usual_phase(times, step))
        yield even
        if step <= DAY and not DAY % step:
            yield from _with_slots(np.unique(even.times(even.numbers(times[even.fits(times)]))))
    if usual < WEEK:
        yield from _with_slots(times)


def _usual_phase(times: Floats, step: float) -> float:
    """Return where in a step most times lie: the commonest offset, or the circular mean if the clock wavers."""
    phases = (times % step).round(3)
    if (phases == (commonest := _commonest(phases))).mean() >= 0.3:
        return commonest
    mean = np.angle(np.exp(2j * np.pi * phases / step).sum()) / (2 * np.pi) * step
    unit = next((unit for unit in (3600, 60, 1) if step >= 10 * unit), 0.001)
    return float(round(mean / unit) * unit % step)


def _with_slots(times: Floats) -> Iterator[Calendar]:
    """Yield calendars whose steps lie at the same times of each day, or of each week, if the times show that."""
    for period, start in ((DAY, 0), (WEEK, _MONDAY)):
        slots, counts = np.unique((times - start) % period, return_counts=True)
        usual = np.quantile(counts, 0.75, method="higher") if len(counts) else 0
        if usual >= 3 and len(regular := slots[counts > _SELDOM * usual]) > 1:
            yield Calendar("second", period, start, tuple(regular.tolist()))


def _monthly(times: Floats) -> Iterator[Calendar]:
    """Yield calendars that count in months: of years, quarters, months, or halves or thirds of months."""
    months, days = months_and_days(times)
    days = np.where(months_and_days(times + DAY)[1] == 1, _LAST, days)
    period = max(int(_commonest(np.diff(months))), 1)
    options = [
        Calendar("month", period, int(_commonest(months % period)), (day,), working)
        for working in (False, True)
        for day in (int(_commonest(days)), 1, _LAST)
    ]
    if not (np.diff(times) == 28 * DAY).mean() > 0.5:
        yield max(options, key=lambda option: (option.times(option.numbers(times)) == times - times % DAY).sum())
    slots, counts = np.unique(days, return_counts=True)
    if 1 < len(regular := slots[counts > _SELDOM * counts.max()]) <= _MOST_DAYS_OF_MONTH and np.diff(regular).min() > 7:
        yield Calendar("month", 1, 0, tuple(regular.tolist()))


def _with_closure(calendar: Calendar, times: Floats) -> Calendar:
    """Return the calendar with a yearly closure, if the times show one.

    A closure is a long stretch of the year that has next to no row in any of at least two years.
    """
    if times[-1] - times[0] < YEAR or not 60 <= calendar.seconds < YEAR / 3:
        return calendar
    steps = calendar.numbers(times[calendar.fits(times)])
    days = np.arange(times[0] // DAY, times[-1] // DAY + 1) * DAY
    if calendar.shortest_step > DAY:  # each day is judged by its nearest step
        due, seen = np.ones(len(days), bool), np.isin(calendar.numbers(days), steps)
    else:
        due = np.isin(days // DAY, calendar.times(np.arange(steps[0], steps[-1] + 1)) // DAY)
        seen = np.isin(days // DAY, calendar.times(steps) // DAY)
    names, which, years = np.unique(days_of_year(days), return_inverse=True, return_counts=True)
    closed = np.bincount(which, seen) <= _SELDOM * np.maximum(np.bincount(which, due) - 1, 0)
    if closed.all() or not closed.any():
        return calendar
    around_the_year = np.roll(np.arange(len(names)), -int(closed.argmin()))
    stretches = np.split(around_the_year, np.flatnonzero(np.diff(closed[around_the_year])) + 1)
    closed_days = [
        int(day)
        for stretch in stretches
        if closed[stretch[0]]
        and len(stretch) >= _SHORTEST_CLOSURE
        and np.median(years[stretch]) >= 2
        and years[stretch].sum() >= _FEWEST_CLOSED_DAYS
        for day in names[stretch]
    ]
    if not closed_days:
        return calendar
    if 228 in closed_days:
        closed_days.append(229)
    origin = steps[~np.isin(days_of_year(calendar.times(steps)), closed_days)][0]
    return replace(calendar, closure=Closure(tuple(sorted(set(closed_days))), int(origin)))


def _commonest(values: np.ndarray) -> float:
    distinct, counts = np.unique(values, return_counts=True)
    return float(distinct[counts.argmax()])

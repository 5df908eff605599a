"""A timeline holds a table's rows on the steps of a calendar, in the order of time, with NaN for a missing value."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np

from nnbench.arrays import Floats, Indices, Mask
from nnbench.errors import UserError
from nnbench.problems.series.calendar import Calendar, spelt
from nnbench.table_files.column import Column, Dates
from nnbench.table_files.keys import WITHOUT_DATES

_SPARSEST = 10  # steps for each row
_MOST_ODD = 0.05  # of the rows, and one more, may lie on no step
_HOUR = 3600


@dataclass(frozen=True)
class Timeline:
    """A series' columns, the target first, with a value or NaN for every step."""

    columns: tuple[Column, ...]
    first: int  # the number of the first step in its calendar
    row_numbers: Indices  # in the file; 0 where a date is absent
    offset: float | None = None  # from UTC, in seconds, as the row of the last value has it
    odd_rows: tuple[int, ...] = ()  # left out, since they have a value and lie on no step
    repeated_rows: tuple[int, ...] = ()  # averaged with another, since the clocks went back

    @property
    def target(self) -> Floats:
        """The target's value at every step, with NaN in a gap."""
        return self.columns[0].values

    @property
    def end(self) -> int:
        """The index of the target's last value."""
        return int(np.flatnonzero(~np.isnan(self.target))[-1])

    def clock(self, calendar: Calendar, numbers: Indices) -> Floats:
        """Return the times of these steps, as the table's latest clock shows them."""
        return calendar.times(numbers) + (self.offset or 0 if calendar.utc else 0)


def lay_out(columns: Sequence[Column], dates: Dates | None, numbers: Indices, calendar: Calendar | None) -> Timeline:
    """Put the rows on the calendar's steps or, without dates, leave them in order. The target is the first column.

    `numbers` are those of the rows in their file. A row that has no value and lies on no step is ignored.
    """
    has_value = ~np.isnan(columns[0].values)
    if not has_value.any():
        raise UserError(f"'{columns[0].name}' has no values. Give the series so far.")
    if dates is None or calendar is None:
        return Timeline(tuple(columns), 0, numbers)
    times = times_on(calendar, dates)
    repeats = _repeats(columns, dates, times, numbers, calendar)
    if repeats:
        columns = [_averaged(column, repeats) for column in columns]
    rows, steps = _on_steps(calendar, times, has_value)
    odd = np.setdiff1d(np.flatnonzero(has_value), [*rows.tolist(), *repeats.values()])
    if len(odd) > 1 + _MOST_ODD * has_value.sum() or not has_value[rows].any():
        raise UserError(
            f"the date in row {numbers[odd[0]]}, {spelt(dates.clock[odd[:1]])[0]}, and {len(odd) - 1:,} more do not "
            f"lie on the series' steps of {_length(calendar)}. Give the rows even steps; or {WITHOUT_DATES}."
        )
    if (count := steps[-1] - steps[0] + 1) > _SPARSEST * len(steps):
        k = np.diff(steps).argmax()
        raise UserError(
            f"most steps of {_length(calendar)} have no row; the longest gap lies between rows {numbers[rows[k]]} and "
            f"{numbers[rows[k + 1]]}. Correct the dates; or {WITHOUT_DATES}."
        )

    def spread(values: np.ndarray, absent: float) -> np.ndarray:
        every = np.full(count, absent)
        every[steps - steps[0]] = values[rows]
        return every

    return Timeline(
        tuple(replace(column, values=spread(column.values, np.nan)) for column in columns),
        int(steps[0]),
        spread(numbers, 0),
        None if dates.offsets is None else float(dates.offsets[rows[has_value[rows]][-1]]),
        tuple(numbers[odd].tolist()),
        tuple(numbers[list(repeats.values())].tolist()),
    )


def times_on(calendar: Calendar, dates: Dates) -> Floats:
    """Return the dates on the clock that the calendar counts in."""
    return dates.clock - dates.offsets if calendar.utc and dates.offsets is not None else dates.clock


def _on_steps(calendar: Calendar, times: Floats, has_value: Mask) -> tuple[Indices, Indices]:
    """Return the rows that stand for a step, in the order of time, and the numbers of their steps.

    Of several rows at one step, it is the nearest that has a value; of equal ones, the first.
    """
    rows = np.flatnonzero(calendar.fits(times))
    steps = calendar.numbers(times)[rows]
    order = np.lexsort((abs(calendar.times(steps) - times[rows]), ~has_value[rows], steps))
    steps, first = np.unique(steps[order], return_index=True)
    return rows[order[first]], steps


def _repeats(
    columns: Sequence[Column], dates: Dates, times: Floats, numbers: Indices, calendar: Calendar
) -> dict[int, int]:
    """Map each row whose time comes again as the clocks go back to the second row. Refuse any other repeated date."""
    rows = np.flatnonzero(~np.isnan(columns[0].values))
    rows = rows[times[rows].argsort(kind="stable")]
    repeats: dict[int, int] = {}
    for k in np.flatnonzero(np.diff(times[rows]) == 0).tolist():
        first, second = int(rows[k]), int(rows[k + 1])
        if dates.offsets is None:
            went_back = _some_clock_repeats(times[first])
        else:
            went_back = dates.offsets[first] != dates.offsets[second]
        alone = len(rows) < k + 3 or times[rows[k + 2]] != times[first]
        if not (went_back and alone and calendar.shortest_step <= _HOUR):
            where = f"rows {numbers[first]} and {numbers[second]} have the same date, {spelt(dates.clock[[first]])[0]}"
            raise UserError(where + _advice_on_repeat(columns, times, first, second))
        repeats[first] = second
    return repeats


def _advice_on_repeat(columns: Sequence[Column], times: Floats, first: int, second: int) -> str:
    """Return the end of the message about two rows with one date, which says what the user can do."""
    one_series = "Keep the rows of one, or name them under `cells`"
    for column in columns[1:]:
        if column.labels and column.values[first] != column.values[second]:
            pairs = len(np.unique(np.column_stack([times, column.values]), axis=0))
            if pairs == len(times) > 1.2 * len(np.unique(times)):
                return f", and differ in '{column.name}'. The table holds several series. {one_series}."
    return (
        f". A series has one row for each date. If the table holds several series: {one_series.lower()}. If it holds "
        f"one: delete one of the two rows; or name the column of hours under `time` too; or {WITHOUT_DATES}."
    )


def _some_clock_repeats(seconds: float) -> bool:
    """Return whether any time zone shows this time twice. Meters name an hour by its start or by its end."""
    from zoneinfo import ZoneInfo, available_timezones

    if seconds % (24 * _HOUR) // _HOUR not in (23, 0, 1, 2, 3, 4):
        return False
    moments = [datetime(1970, 1, 1) + timedelta(seconds=seconds - before) for before in (0, 1)]
    return any(
        (zone.utcoffset(moment) or timedelta()) > (zone.utcoffset(moment.replace(fold=1)) or timedelta())
        for zone in map(ZoneInfo, available_timezones())
        for moment in moments
    )


def _averaged(column: Column, repeats: dict[int, int]) -> Column:
    """Return the column with the first row of each repeated time set to the mean of both. Labels stay as they are."""
    if column.labels is not None:
        return column
    values, first, second = column.values.copy(), list(repeats), list(repeats.values())
    values[first] = (np.fmin(values[first], values[second]) + np.fmax(values[first], values[second])) / 2
    return replace(column, values=values)


def _length(calendar: Calendar) -> str:
    """Return the length of a step in words, such as `15 minutes`."""
    units = {"month": 2_629_746, "day": 86_400, "hour": _HOUR, "minute": 60, "second": 1}
    seconds = calendar.shortest_step
    unit = next((unit for unit, length in units.items() if seconds >= length), "second")
    return f"{seconds / units[unit]:.3g} {unit}" + ("" if seconds == units[unit] else "s")

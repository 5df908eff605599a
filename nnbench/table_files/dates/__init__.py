"""Reads the time of each row, from one column of dates or from several that hold its parts.

Start at `find_time` and `read_time` below. `spellings` reads the cells, with the help of `languages`. `file_order`
judges a series in which no dates were read.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnbench.arrays import Floats
from nnbench.table_files.cells import fold
from nnbench.table_files.column import Dates
from nnbench.table_files.dates.languages import Part, part_names, unaccented
from nnbench.table_files.dates.spellings import (
    DAY,
    is_time_of_day,
    looks_like_date,
    named_months,
    read_days,
    split_off_clock,
)
from nnbench.table_files.keys import WITHOUT_DATES
from nnbench.table_files.table import Table

_DATE_NAME = re.compile(r"(^|[\W_])(date|datum|datetime|timestamp)($|[\W_])|日期", re.IGNORECASE)
_PERIOD_NAME = re.compile(r"time|month|period|yearmonth|ym|时间|年月|月份|.*(year|yr|jahr).*|年[份度]?", re.IGNORECASE)
_PART_NAMES: dict[Part, str] = {
    "year": r"year|yr|jahr|年[份度]?",
    "quarter": r"quarter|qtr|q|季度?",
    "month": r"month|mon?|monat|月份?",
    "week": r"(iso)?_?week_?(no|num|number)?|wk|kw|周[次数]?",
    "day": r"day|dy|doy|tag|日",
    "hour": r"hour|hr|时|小时",
    "minute": r"minute|分钟?",
}
_MOST_IN_A_YEAR: dict[Part, int] = {"quarter": 4, "month": 12, "week": 53, "day": 366}
_RATIO = re.compile(r"1 ?[:：] ?[1-9][\d.]*|[1-9][\d.]* ?[:：] ?1")  # such as 1:20, which could pass for a time
_MAY_NAME_A_MONTH = re.compile(r"^(?=.{6,50}$)(?=.*[^\W\d_]{3})(.*\b(19|20)\d\d\b|(\d\d?[-./ ]+)?\D{3,10}[-/]\d\d\b)")
_NOT_OF_THE_ROW = re.compile(r"birth|dob|geburt|出生|生日", re.IGNORECASE)
_OTHER_ERA = re.compile(r"(1[34]\d\d|25\d\d|1[01]\d)[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](1[34]|25)\d\d")

# The ways to write a date as a number, told apart by their size.
_SIZES = {
    "year": (1700, 2201),
    "excel": (10_000, 80_000),
    "month": (1700_01, 2200_12),
    "day": (1700_01_01, 2200_12_31),
    "unix": (1e8, 4.2e9),
    "milliseconds": (3e11, 4.2e12),
}
_COUNTS = {"excel": (25_569, DAY), "unix": (0, 1), "milliseconds": (0, 0.001)}  # the count in 1970; seconds a unit


@dataclass(frozen=True)
class Time:
    column: Dates
    places: list[int]  # the columns that make it
    order: str | None  # of day, month and year, if it was given or the cells prove it
    part_of_year: str | None  # what the column after one of years counts


def words_are_dates(table: Table, k: int) -> bool:
    """Return whether column `k` mostly holds dates or times that are written as text."""
    summary = table.summaries[k]
    if summary.words <= summary.numbers:
        return False
    sample = table.some_words(k)
    if all(map(_RATIO.fullmatch, sample)):
        return False
    if np.mean([looks_like_date(word) for word in sample]) > 0.5:
        return True
    # Months in other languages are slow to look up, and their short names are also those of products and places.
    if np.mean([bool(_MAY_NAME_A_MONTH.search(word)) for word in sample]) <= 0.5:
        return False
    days = split_off_clock(sample)[0]
    return bool(named_months(days) and read_days(days, None))


def numbers_are_dates(table: Table, k: int) -> bool:
    """Return whether a column's numbers have the size of dates, and their digits or the column's name agree."""
    if not (size := _size(table, k)):
        return False
    values, name = table.grid.numbers[table.grid.is_number[:, k], k], table.names[k]
    if _DATE_NAME.search(name) or (size == "day" and ((values % 10_000 <= 1231) & (values % 100 <= 31)).all()):
        return True
    period = bool(_PERIOD_NAME.fullmatch(name))
    if are_years(table, k):  # only one after another; 1800 and 2000 may be durations
        return bool((period or k == 0) and len(values) > 3 and (np.abs(np.diff(values)) == 1).mean() >= 0.8)
    return period and size != "excel"


def are_years(table: Table, k: int) -> bool:
    """Return whether column `k` holds only whole numbers in the range of calendar years."""
    return _size(table, k) == "year" and table.summaries[k].whole


def _size(table: Table, k: int) -> str | None:
    """Return the way of writing dates as numbers (a key of _SIZES) whose range holds the whole column, or None."""
    summary = table.summaries[k]
    return next((size for size, (low, high) in _SIZES.items() if low <= summary.low and summary.high <= high), None)


def part_named(name: str, *, any_language: bool) -> Part | None:
    """Return the part of a date that a column of this name would hold, or None."""
    word = fold(name).split("(")[0]
    for part, pattern in _PART_NAMES.items():
        if re.fullmatch(pattern, word):
            return part
    return part_names().get(unaccented(word)) if any_language else None


def find_time(table: Table, free: Sequence[int], order: str | None, *, strict: bool) -> Time | None:
    """Return the rows' time from the first of the `free` columns that holds dates, with its time of day.

    Failing that, it comes from columns that are named as a date's parts, or is None. `strict` is as in `read_time`.
    """
    free = [k for k in free if not _NOT_OF_THE_ROW.search(table.names[k])]
    has_years = any(are_years(table, k) for k in free)
    named = {part_named(table.names[k], any_language=strict and has_years): k for k in reversed(free)}

    def columns(*parts: Part) -> list[int]:
        return [named[part] for part in parts if part in named]

    written = [k for k in free if words_are_dates(table, k)]
    clocks = [k for k in written if is_time_of_day(table.some_words(k)[0])]
    clock = clocks[:1]
    if not clock and "hour" in named and table.summaries[named["hour"]].high <= 24:
        clock = columns("hour", "minute")
    in_parts = []
    if "year" in named:
        if columns("month") and columns("day"):
            in_parts = columns("year", "month", "day") + clock
        elif columns("day") and table.summaries[named["day"]].high > 31:
            in_parts = columns("year", "day") + clock
        else:
            weeks = "week" in named and table.summaries[named["week"]].high > 12  # else of a month, or weekdays
            in_parts = columns("year") + (columns("week") if weeks else columns("month") or columns("quarter"))
    dated = written + [k for k in free if numbers_are_dates(table, k)]
    choices = [[k, *clock] for k in dated if k not in clocks and not (len(in_parts) > 1 and k == in_parts[0])]
    choices += [in_parts, in_parts[:1]] if in_parts else []
    return next(filter(None, (_read(table, places, order, None, strict=strict) for places in choices)), None)


def read_time(
    table: Table, places: list[int], order: str | None, part_of_year: str | None = None, *, strict: bool
) -> Time:
    """Return the rows' time from the columns at `places`, and refuse them if they hold no dates.

    With `strict`, every row must have a date, and day and month must be beyond doubt.
    """
    if time := _read(table, places, order, part_of_year, strict=strict):
        return time
    mend = f"Write dates as 2024-01-31; or {WITHOUT_DATES}."
    raise table.fault(0, places[0], f", and the column does not hold dates. {mend}")


def _read(table: Table, places: list[int], order: str | None, part: str | None, *, strict: bool) -> Time | None:
    """Read the time as `read_time` does, but return None if the columns hold no dates."""
    grid, k, size = table.grid, places[0], _size(table, places[0])
    if size is None and grid.is_number[:, k].mean() > 0.5:
        return None
    cells, rest = grid.written(k), places[1:]
    if strict and _OTHER_ERA.match(cells[0]):
        raise table.fault(
            0,
            k,
            ", which seems to be of the Persian, Islamic, Buddhist or Minguo calendar. Convert the dates to the "
            f"Gregorian calendar; or {WITHOUT_DATES}.",
        )
    if rest and (are_years(table, k) or cells[0].endswith("年")):
        part = part or _part_of_year(table, rest)
        count = 2 if part == "month" else 1  # only a month is followed by its day
        cells = [_joined(part, *row) for row in zip(cells, *map(grid.written, rest[:count]), strict=True)]
        rest = rest[count:]
    days, clock, offsets = split_off_clock(cells)
    if rest and not clock.any():
        clock, offsets = _clock_of(table, rest)
    elif rest:
        places = places[: -len(rest)]
    if size in _COUNTS:
        start, unit = _COUNTS[size]
        readings = {order: np.round((grid.numbers[:, k] - start) * unit, 3 if unit <= 1 else 0)}
    elif not (readings := read_days(days, order)):
        return None
    (order, seconds), *others = readings.items()
    for _, other in others:
        if strict or not np.array_equal(np.argsort(seconds, kind="stable"), np.argsort(other, kind="stable")):
            choices = " or ".join(f"`date_order: {each}`" for each in readings)
            row = int((np.nan_to_num(seconds) != np.nan_to_num(other)).argmax())
            raise table.fault(row, k, f", and no date shows which part is the day. Set {choices}.")
    seconds = seconds + clock
    if strict and (unread := np.isnan(seconds)).any():
        row = int(unread.argmax())
        place = places[-1] if np.isnan(clock[row]) or (part and grid.is_filled[row, k]) else k
        what = ", which the ISO calendar does not have" if part == "week" else ""
        mend = f"Correct it; or {WITHOUT_DATES}."
        raise table.fault(row, place, f"{what}, so the row has no date that can be read. {mend}")
    return Time(Dates.of_clock(table.names[k], seconds, offsets, k + 1), places, None if others else order, part)


def _part_of_year(table: Table, places: list[int]) -> Part:
    """Return the part of a year that the first of these columns counts, judged by its name or else by its cells."""
    k = places[0]
    if (part := part_named(table.names[k], any_language=True)) in _MOST_IN_A_YEAR:
        return part or "month"
    if table.summaries[k].words:
        return "quarter" if re.search(r"^q|季", table.some_words(k)[0], re.IGNORECASE) else "month"
    highest = max(table.summaries[k].high, 12) if places[1:] else table.summaries[k].high
    return next((part for part, most in _MOST_IN_A_YEAR.items() if highest <= most), "month")


def _joined(part: str, *cells: str) -> str:
    """Join a year and the cells that follow it into the text that a single cell would hold."""
    if not all(cells):
        return ""
    year, within, *day = (cell.removesuffix(".0") for cell in cells)
    if part == "month":
        return " ".join([year, within, *day])
    year, count = year.removesuffix("年"), re.sub(r"[^\d一二三四]", "", within)
    if part == "day":
        known = year.isdecimal() and count.isdecimal()
        return str(np.datetime64(f"{year}-01-01") + np.timedelta64(int(count) - 1, "D")) if known else ""
    return f"{year}{'Q' if part == 'quarter' else 'W'}{count}"


def _clock_of(table: Table, places: list[int]) -> tuple[Floats, Floats]:
    """Return the seconds into the day, and the offsets from UTC.

    They come from a column of times of day, or from columns of hours, minutes and seconds.
    """
    if not table.grid.is_word[:, places[0]].any():
        seconds = table.grid.numbers[:, places[:3]] @ np.array([3600.0, 60, 1])[: len(places)]
        return seconds, np.full(len(seconds), np.nan)
    cells = table.grid.written(places[0])
    rest, seconds, offsets = split_off_clock(cells)
    whole = [bool(cell) and not other for cell, other in zip(cells, rest, strict=True)]
    return np.where(whole, seconds, np.nan), offsets

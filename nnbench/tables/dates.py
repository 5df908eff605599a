"""The time of each row, from one column of dates or from several that hold its parts."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from nnbench.arrays import Floats
from nnbench.tables.cells import fold
from nnbench.tables.column import Column
from nnbench.tables.table import Table

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = re.compile(
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|[12]\d{3}([-/m]\d\d?|[- ]?q[1-4])$|\d{1,2}([-/.])\d{1,2}\2\d{2,4}|\d{4} ?年"
    r"|\d\d?[-/](19|20)\d\d$|q[1-4][- ]\d{4}$|\d{8}[ T]\d|\d{1,2} ?月 ?\d|\d{1,2}:\d\d(?!\d)"
    rf"|(\d{{1,2}}|\d{{4}})\.?[- /]{_MONTH}([- ,/]|$)|([a-z]+,? )?{_MONTH}[- ]\d",
    re.IGNORECASE,
)
_CLOCK = re.compile(
    r"[ T]?(上午|下午)? ?(?<!\d)(\d\d?)[:时点](\d\d?)?[:分]?(\d\d?(?:\.\d+)?)?秒? ?([ap]m)?"
    r" ?(?:z|utc|([-+]\d\d):?(\d\d)?)?$",
    re.IGNORECASE,
)
_WEEKDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(星期|周).|(?<=\d)(st|nd|rd|th)\b")
_QUARTER = re.compile(r"(\d{4})\W*(?:q|年第?)([1-4一二三四])(?:季度?)?(?<![年][1-4])$|q([1-4])\W*(\d{4})$")

# For the parts of a date joined by blanks. The first list needs no order to be known.
_FORMATS = ["%Y %m %d", "%Y %m", "%m %Y", "%Y", "%Y %b %d", "%Y %b", "%d %b %Y", "%b %d %Y", "%b %Y", "%d %b %y"]
_ORDERS = {"dmy": ["%d %m %Y", "%d %m %y"], "mdy": ["%m %d %Y", "%m %d %y"], "ymd": ["%y %m %d"]}

_DATE_NAME = re.compile(r"(^|[\W_])(date|datum|datetime|timestamp)($|[\W_])|日期", re.IGNORECASE)
_PERIOD_NAME = re.compile(r"time|month|period|yearmonth|ym|时间|年月|月份|.*(year|yr|jahr).*|年[份度]?", re.IGNORECASE)
_PART_NAME = re.compile(
    r"(year|yr|jahr|年[份度]?)|(month|mon?|monat|月份?)|(day|dy|tag|日)|(hour|hr|时|小时)|(minute|分钟?)"
)
_NOT_OF_THE_ROW = re.compile(r"birth|dob|geburt|出生|生日", re.IGNORECASE)
_DAY = 86_400

# The ways to write a date as a number, told apart by their size.
_SIZES = {
    "year": (1700, 2201),
    "excel": (10_000, 80_000),
    "month": (1700_01, 2200_12),
    "day": (1700_01_01, 2200_12_31),
    "unix": (1e8, 4.2e9),
    "milliseconds": (3e11, 4.2e12),
}
_COUNTS = {"excel": (25_569, _DAY), "unix": (0, 1), "milliseconds": (0, 0.001)}  # the count in 1970; seconds a unit


@dataclass(frozen=True)
class Time:
    column: Column
    places: list[int]  # the columns that make it
    order: str | None  # of day, month and year, if it was given or the cells prove it


def looks_like_date(word: str) -> bool:
    """Also a time of day, or a date without its year."""
    return bool(_DATE.match(word))


def words_are_dates(table: Table, k: int) -> bool:
    grid, summary = table.grid, table.summaries[k]
    if summary.words <= summary.numbers:
        return False
    codes = grid.codes[grid.is_word[:, k], k]
    return bool(np.mean([looks_like_date(grid.texts[code]) for code in codes[:: len(codes) // 50 + 1]]) > 0.5)


def numbers_are_dates(table: Table, k: int) -> bool:
    """They have the size of dates, and their digits or the column's name agree."""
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
    return _size(table, k) == "year" and table.summaries[k].whole


def _size(table: Table, k: int) -> str | None:
    summary = table.summaries[k]
    return next((size for size, (low, high) in _SIZES.items() if low <= summary.low and summary.high <= high), None)


def find_time(table: Table, free: Sequence[int], order: str | None, *, strict: bool) -> Time | None:
    """The first of the `free` columns that holds dates, with its time of day; else columns named as a date's parts."""
    grid = table.grid
    free = [k for k in free if not _NOT_OF_THE_ROW.search(table.names[k])]
    parts = [(k, part.lastindex) for k in free if (part := _PART_NAME.fullmatch(fold(table.names[k]).split("(")[0]))]
    year, month, day, hour, minute = ([k for k, part in parts if part == n][:1] for n in range(1, 6))
    written = [k for k in free if words_are_dates(table, k)]
    clocks = [k for k in written if _CLOCK.match(grid.text(int(grid.is_word[:, k].argmax()), k))]
    clock = clocks[:1] or (hour + minute if hour and table.summaries[hour[0]].high <= 24 else [])
    dated = written + [k for k in free if numbers_are_dates(table, k)]
    choices = [[k, *clock] for k in dated if k not in clocks and not (month and k in year)]
    if year:
        choices += [year + month + (day + clock if month and day else []), year]
    return next(filter(None, (_read(table, places, order, strict=strict) for places in choices)), None)


def read_time(table: Table, places: list[int], order: str | None, *, strict: bool) -> Time:
    """With `strict`, every row must have a date, and day and month must be beyond doubt."""
    if time := _read(table, places, order, strict=strict):
        return time
    mend = "Write dates as 2024-01-31. To take the rows in file order, set `time: false`."
    raise table.fault(0, places[0], f", and the column does not hold dates. {mend}")


def _read(table: Table, places: list[int], order: str | None, *, strict: bool) -> Time | None:
    grid, k, size = table.grid, places[0], _size(table, places[0])
    if size is None and grid.is_number[:, k].mean() > 0.5:
        return None
    cells, rest = grid.written(k), places[1:]
    if rest and (are_years(table, k) or cells[0].endswith("年")):  # the month and the day follow
        parts = zip(cells, *map(grid.written, rest[:2]), strict=True)
        cells = [" ".join(cell.removesuffix(".0") for cell in row) if all(row) else "" for row in parts]
        rest = rest[2:]
    days, clock = _split_off_clock(cells)
    if rest and not clock.any():
        clock = _clock_of(table, rest)
    elif rest:
        places = places[: -len(rest)]
    if size in _COUNTS:
        start, unit = _COUNTS[size]
        readings = {order: np.round((grid.numbers[:, k] - start) * unit, 3 if unit <= 1 else 0)}
    elif not (readings := _readings(days, order)):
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
        place = places[-1] if np.isnan(clock[row]) else k
        raise table.fault(row, place, ", so the row has no date that can be read. Correct it, or set `time: false`.")
    return Time(Column(table.names[k], seconds, position=k + 1), places, None if others else order)


def _split_off_clock(cells: list[str]) -> tuple[list[str], Floats]:
    """Each cell's day, and the seconds into it. Time zones count from that of the first cell."""
    read = cache(_clock)  # the ends of the cells repeat, though the cells do not
    clocks = [read(cell[max(cell.find(":") - 6, 0) :]) for cell in cells]
    seconds, zones = np.array([clock[1:] for clock in clocks]).T
    return [cell[: len(cell) - clock[0]] for cell, clock in zip(cells, clocks, strict=True)], seconds - zones + zones[0]


def _clock(text: str) -> tuple[int, float, int]:
    """The length of the time of day that ends the text, its seconds, and those of its time zone."""
    if not (match := _CLOCK.search(text)):
        return 0, 0, 0
    before, hour, minute, second, after, zone_hours, zone_minutes = match.groups("")
    half = (before or after).lower()
    hours = int(hour) % 12 + 12 * (half in ("pm", "下午")) if half else int(hour)
    seconds = hours * 3600 + int(minute or 0) * 60 + float(second or 0)
    zone = int(zone_hours or 0) * 3600 + int(zone_hours[:1] + (zone_minutes or "0")) * 60
    return len(match[0]), seconds if seconds <= _DAY else np.nan, zone


def _clock_of(table: Table, places: list[int]) -> Floats:
    """From a column of times of day, or from columns of hours, minutes and seconds."""
    if not table.grid.is_word[:, places[0]].any():
        return table.grid.numbers[:, places[:3]] @ np.array([3600.0, 60, 1])[: len(places)]
    cells = table.grid.written(places[0])
    rest, seconds = _split_off_clock(cells)
    return np.where([bool(cell) and not other for cell, other in zip(cells, rest, strict=True)], seconds, np.nan)


def _readings(days: list[str], order: str | None) -> dict[str | None, Floats]:
    """The start of each row's day, under each order of day, month and year that reads as many rows as any."""
    which, distinct = pd.factorize(np.array(days, dtype=object))
    parts = pd.Series([_parts(day) for day in distinct], dtype=object)
    # Jan-20 is a month of 2020 if the month changes from row to row, and else a day without its year.
    by_month = np.mean(parts.str[:3] != parts.str[:3].shift()) > 0.9
    sure = _parse(parts, _FORMATS + ["%b %y"] * bool(by_month))
    readings = {each: np.fmin(sure, _parse(parts, _ORDERS[each])) for each in ([order] if order else _ORDERS)}
    counts = {each: int(np.isfinite(seconds[which]).sum()) for each, seconds in readings.items()}
    most = max(counts.values())
    if most <= sum(map(bool, days)) / 2:
        return {}
    if most == np.isfinite(sure[which]).sum():
        return {order: sure[which]}
    best = [each for each in readings if counts[each] == most]
    if all(np.array_equal(readings[each], readings[best[0]], equal_nan=True) for each in best):
        best = best[:1]
    return {each: readings[each][which] for each in best}


def _parts(day: str) -> str:
    day = _WEEKDAY.sub("", unicodedata.normalize("NFKC", day).lower()).strip()
    if quarter := _QUARTER.match(day):
        return f"{quarter[1] or quarter[4]} {'1234一二三四'.index(quarter[2] or quarter[3]) % 4 * 3 + 1}"
    if packed := re.fullmatch(r"(\d{4})(\d\d)(\d\d)?(\.0)?", day):
        return " ".join(filter(None, packed.groups()[:3]))
    return " ".join(
        word if word.isdigit() else word[:3] for word in re.findall(r"\d+|[a-z]{2,}", day.removesuffix(".0"))
    )


def _parse(parts: pd.Series, formats: list[str]) -> Floats:
    seconds = np.full(len(parts), np.nan)
    for each in formats:
        if (open_ := np.isnan(seconds)).any():
            stamps = pd.to_datetime(parts[open_], format=each, errors="coerce").to_numpy("datetime64[s]")
            seconds[open_] = (stamps - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    return seconds

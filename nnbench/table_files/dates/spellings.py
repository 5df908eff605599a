"""Converts the text of a date or a time of day to seconds."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from nnbench.arrays import Floats
from nnbench.table_files.dates.languages import WORD, month_numbers, unaccented

DAY = 86_400

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = re.compile(
    "|".join(
        [
            r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}",  # 2024-01-31
            r"\d{1,2}(?P<mark>[-/.])\d{1,2}(?P=mark)\d{2,4}",  # 31.01.24
            r"(\d\d? \d\d? (19|20)\d\d|(19|20)\d\d \d\d? \d\d?)($| \d\d?:)",  # 31 01 2024
            r"[12]\d{3}([-/m]\d\d?|[- ]?q[1-4]|[- ]?w\d\d?)$",  # 2024-01, 2024Q1, 2024-W05
            r"\d\d?[-/](19|20)\d\d$|q[1-4][- ]\d{4}$",  # 01/2024, Q1 2024
            r"\d{4} ?[年년]|\d{1,2} ?月 ?\d",
            r"\d{8}[ T]\d",  # 20240131 14:30
            r"\d{1,2}:\d\d(?!\d)",
            rf"([a-z]+day,? |[a-z]{{3}}, )?(\d{{1,2}}|\d{{4}})\.?[- /]{_MONTH}([- ,/]|$)",  # Wed, 31 Jan
            rf"([a-z]+,? )?{_MONTH}[- ]\d",  # Wed, Jan 31
        ]
    ),
    re.IGNORECASE,
)
_CLOCK = re.compile(
    r"[ T]?(上午|下午)? ?(?<!\d)(\d\d?)[:时点](\d\d?)?[:分]?(\d\d?(?:\.\d+)?)?秒? ?([ap]m)?"
    r" ?(?:(z|utc)|([-+]\d\d):?(\d\d)?)?$",
    re.IGNORECASE,
)
_QUARTER = re.compile(r"(\d{4})\W*(?:q|年第?)([1-4一二三四])(?:季度?)?(?<![年][1-4])$|q([1-4])\W*(\d{4})$")
_WEEK = re.compile(r"(\d{4})\W*(?:w(\d\d?)|年第?(\d\d?)周)$")
_PACKED = re.compile(r"(\d{4})(\d\d)(\d\d)?")
_NUMBER_OR_WORD = re.compile(rf"\d+|{WORD.pattern}")
_MOST_WORDS = 50  # twelve months and seven days, each in full and short, and a few such as "de"

# For the parts of a date joined by blanks, with a named month as M1. The first list needs no order to be known.
_FORMATS = ["%Y %m %d", "%Y %m", "%m %Y", "%Y", "%Y M%m %d", "%Y M%m", "%d M%m %Y", "M%m %d %Y", "M%m %Y", "%d M%m %y"]
_ORDERS = {"dmy": ["%d %m %Y", "%d %m %y"], "mdy": ["%m %d %Y", "%m %d %y"], "ymd": ["%y %m %d"]}


class Clock(NamedTuple):
    """The time of day that ends a cell."""

    length: int  # of its text
    seconds: float
    offset: float  # from UTC, in seconds; NaN if none is written


def looks_like_date(word: str) -> bool:
    """Return whether a word starts like a date, with or without its year, or like a time of day.

    Of named months, only English ones count.
    """
    return bool(_DATE.match(word))


def is_time_of_day(word: str) -> bool:
    return bool(_CLOCK.match(word))


def named_months(cells: Iterable[str]) -> dict[str, int]:
    """Return the number of each month that these cells name, by its unaccented word."""
    words = {unaccented(word) for word in set(WORD.findall(" ".join(cells)))}
    return month_numbers(words) if len(words) <= _MOST_WORDS else {}


def split_off_clock(cells: Sequence[str]) -> tuple[list[str], Floats, Floats]:
    """Return each cell's text without its time of day, the seconds into that day, and the offset from UTC."""
    read = cache(_clock)  # the ends of the cells repeat, though the cells do not
    clocks = [read(cell[max(cell.find(":") - 6, 0) :]) for cell in cells]
    _, seconds, offsets = np.array(clocks, dtype=float).T
    return [cell[: len(cell) - clock.length] for cell, clock in zip(cells, clocks, strict=True)], seconds, offsets


def _clock(text: str) -> Clock:
    """Find a time of day in the text, and return its length in characters, its seconds and its offset from UTC.

    The offset is in seconds, or NaN if none is written. A text without a time gives 0, 0 and NaN.
    """
    if not (match := _CLOCK.search(text)):
        return Clock(0, 0, np.nan)
    before, hour, minute, second, after, utc, offset_hours, offset_minutes = match.groups("")
    hours = int(hour)
    if half := (before or after).lower():
        hours = hours % 12 + (12 if half in ("pm", "下午") else 0)
    seconds = hours * 3600 + int(minute or 0) * 60 + float(second or 0)
    offset = 0.0 if utc else np.nan
    if offset_hours:
        offset = int(offset_hours) * 3600 + int(offset_hours[0] + (offset_minutes or "0")) * 60
    return Clock(len(match[0]), seconds if seconds <= DAY else np.nan, offset)


def read_days(days: Sequence[str], order: str | None) -> dict[str | None, Floats]:
    """Return the start of each day in seconds since 1970, for each order of day, month and year that reads the most.

    Only `order` is tried if it is given. The result is empty if no order reads most of the days.
    """
    which, distinct = pd.factorize(np.array(days, dtype=object))
    months = named_months(distinct)
    parts = pd.Series([_parts(day, months) for day in distinct], dtype=object)
    # Jan-20 is a month of 2020 if the month changes from row to row, and else a day without its year.
    by_month = np.mean(parts.str[:3] != parts.str[:3].shift()) > 0.9
    sure = _parse(parts, [*_FORMATS, "M%m %y"] if by_month else _FORMATS)
    readings = {
        candidate: np.fmin(sure, _parse(parts, _ORDERS[candidate])) for candidate in ([order] if order else _ORDERS)
    }
    counts = {candidate: int(np.isfinite(seconds[which]).sum()) for candidate, seconds in readings.items()}
    most = max(counts.values())
    if most <= sum(map(bool, days)) / 2:
        return {}
    if most == np.isfinite(sure[which]).sum():
        return {order: sure[which]}
    best = [candidate for candidate in readings if counts[candidate] == most]
    if all(np.array_equal(readings[candidate], readings[best[0]], equal_nan=True) for candidate in best):
        best = best[:1]
    return {candidate: readings[candidate][which] for candidate in best}


def _parts(day: str, months: dict[str, int]) -> str:
    """Return the numbers of a date, joined by blanks. A quarter gives its first month, and a week its Monday."""
    day = unicodedata.normalize("NFKC", day).lower().strip().removesuffix(".0")
    if quarter := _QUARTER.match(day):
        return f"{quarter[1] or quarter[4]} {'1234一二三四'.index(quarter[2] or quarter[3]) % 4 * 3 + 1}"
    if week := _WEEK.match(day):
        with suppress(ValueError):
            return date.fromisocalendar(int(week[1]), int(week[2] or week[3]), 1).strftime("%Y %m %d")
        return ""
    if packed := _PACKED.fullmatch(day):
        return " ".join(filter(None, packed.groups()))
    tokens = _NUMBER_OR_WORD.findall(day if day.isascii() else unaccented(day))
    named = [token for token in tokens if token in months]
    numbers = [token for token in tokens if token.isdigit()]
    if not named and len(numbers) < 3 and any(len(token) > 2 and token.isalpha() for token in tokens):
        return ""  # without its misspelt month, 5 Mrach 2024 would be May
    if len(named) > 1:
        tokens.remove(named[0])  # a weekday, such as the Spanish mar.
    return " ".join(f"M{months[t]}" if t in months else t for t in tokens if t.isdigit() or t in months)


def _parse(parts: pd.Series, formats: list[str]) -> Floats:
    """Return each date's seconds since 1970 under the first of the formats that reads it, or NaN."""
    seconds = np.full(len(parts), np.nan)
    for date_format in formats:
        if (unread := np.isnan(seconds)).any():
            stamps = pd.to_datetime(parts[unread], format=date_format, errors="coerce").to_numpy("datetime64[s]")
            seconds[unread] = (stamps - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    return seconds

"""What a column is, and whether it should be an input when the user has not said."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from nnbench.arrays import Floats
from nnbench.data.tables import words
from nnbench.data.tables.table import Table

Content = Literal["numbers", "labels", "dates", "empty"]

_MOST_CATEGORIES = 100
_MOST_NUMERIC_CLASSES = 20
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|no|nr|idx|index|key)\.?$|^(#|id[\W_].*|row|run|sample|case|serial|number|num|unnamed: ?0)$"
    r"|(sample|serial|code|case|row|record|run|patient|subject)[\W_]?(number|num|code|id|no|#)$)"
    r"|[a-z](ID|Id)$|编号|序号|[学工样批单卡证]号|代码|编码"
)
_DATE_NAME = re.compile(r"(^|[\W_])(date|datum|datetime|timestamp)($|[\W_])|日期", re.IGNORECASE)
_YEAR_NAME = re.compile(r"(^|[\W_])(year|yr|jahr)($|[\W_])|^年[份度]?$", re.IGNORECASE)
_AMOUNT_NAME = re.compile(
    r"[(（\[/].|(^|[\W_])(time|temp|temperature|days?|hours?|age|depth|dose|speed|ph)($|[\W_])|时间|天数|[温浓深速]度|龄",
    re.IGNORECASE,
)

DATES, YEARS, ROW_NUMBERS = "dates or times", "years", "counts in ones, like row numbers"


def content(table: Table, k: int) -> Content:
    grid = table.grid
    numbers, written = int(grid.is_number[:, k].sum()), grid.codes[grid.is_word[:, k], k]
    if numbers >= len(written):
        if numbers:
            return "numbers"
        return "labels" if table.labels(k).labels else "empty"  # such as + and -
    sample = [words.is_date(grid.texts[code]) for code in written[:50]]
    return "dates" if sum(sample) > len(sample) / 2 else "labels"


def holds_dates(table: Table, k: int) -> bool:
    name = table.names[k]
    return bool(_DATE_NAME.search(name) or _YEAR_NAME.search(name)) or content(table, k) == "dates"


def reason_to_leave_out(table: Table, k: int) -> str | None:
    kind, filled = content(table, k), table.grid.is_filled[:, k]
    if kind in ("empty", "dates"):
        return DATES if kind == "dates" else kind
    if filled.mean() < 0.5:
        return "mostly empty"
    if kind == "labels":
        distinct = len(table.labels(k).labels or ())
        if distinct <= min(_MOST_CATEGORIES, max(3, filled.sum() / 2)):
            return None
        rows = np.flatnonzero(table.grid.is_word[:, k])[:50].tolist()
        if all(words.has_unit(table.grid.text(row, k)) for row in rows):
            raise table.fault(rows[0], k, ". Write the numbers alone and the unit in the header, or `ignore` it.")
        return "free text or ids"
    values = table.grid.numbers[:, k]
    if any((np.floor(some) < some).any() for some in (values[:100], values)):  # the first rows settle most columns
        return None
    values = values[table.grid.is_number[:, k]]
    if len(values) < 4 or np.isinf(values).any():
        return None
    return _reason_for_whole_numbers(values, table.names[k], first=k == 0, named=table.has_header)


def _reason_for_whole_numbers(values: Floats, name: str, *, first: bool, named: bool) -> str | None:
    distinct = len(pd.unique(values)) / len(values)
    if distinct < 0.5:
        return None
    steps = np.diff(values)
    consecutive = max((steps == 1).mean(), (steps == -1).mean()) >= 0.8
    shuffled = distinct == 1 and len(values) >= 10 and values.min() in (0, 1) and values.max() <= 1.2 * len(values)
    if _YEAR_NAME.search(name) and consecutive:
        return YEARS
    if (consecutive or (shuffled and first)) and (_ID_NAME.search(name) or not _AMOUNT_NAME.search(name)):
        return ROW_NUMBERS
    in_calendar = (19000101 <= values.min() <= values.max() <= 21001231) and (values % 10000 <= 1231).all()
    if in_calendar or _DATE_NAME.search(name):
        return DATES
    # NO is also nitric oxide, whose values repeat.
    if named and _ID_NAME.search(name) and distinct > 0.9 and (first or name != "NO"):
        return "ids"
    if first and not named and len(values) >= 30 and distinct > 0.8 and np.median(values) >= 10_000:
        return "ids"
    return None


def may_be_classes(values: Floats) -> bool:
    """A few whole numbers, each seen again and again, could as well be labels as amounts."""
    distinct = pd.unique(values)
    return len(distinct) <= min(_MOST_NUMERIC_CLASSES, max(2, len(values) / 3)) and not (distinct % 1).any()

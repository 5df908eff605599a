"""Checks that the rows of a series in which no dates were read may be taken in the order of the file.

They may if no column could be their time, or if each that could counts them off one by one.
"""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from nnbench.arrays import Floats
from nnbench.errors import UserError, listing
from nnbench.table_files.dates import are_years, part_named, words_are_dates
from nnbench.table_files.dates.languages import WORD, unaccented
from nnbench.table_files.dates.spellings import named_months
from nnbench.table_files.keys import WITHOUT_DATES
from nnbench.table_files.table import Table

_TIME_NAME = re.compile(r"(^|[\W_])(t|time|date|period|step|zeit)($|[\W_])|时[间刻段]|日期|期数", re.IGNORECASE)
_CYCLES = (4, 7, 12, 24, 28, 29, 30, 31, 52, 53, 60, 365, 366)  # after which a part of a date starts again
_MOST = 0.7  # of the rows
_SLACK = 0.25  # of a step, since times are rounded
_FEWEST_ROWS, _SHORTEST_STACKED = 5, 10


def check_file_order(table: Table, columns: Sequence[int]) -> None:
    """Refuse a column that could be the time and does not count the rows, or that tells several series apart."""
    counts = {k: _counts(table, k) for k in columns if table.summaries[k].words or _may_be_time(table, k)}
    # A column that counts all rows once shows that they are one series.
    counters = [parts for parts in counts.values() if parts is not None and _first_uneven(parts) is None]
    if not any(len(np.unique(parts, axis=0)) == len(parts) for parts in counters):
        for k in columns:
            _refuse_blocks(table, k, columns)
    for k in columns:
        if (parts := counts.get(k)) is not None and (row := _first_uneven(parts)) is not None:
            raise table.fault(
                row,
                k,
                ". The column may be the time, but it was not read as dates, and does not rise in even steps. Name "
                f"the dates under `time`, as 2024-01-31 or as columns of year, month and day; or {WITHOUT_DATES}.",
            )


def _may_be_time(table: Table, k: int) -> bool:
    """Return whether a column of numbers could be the time.

    It could if its numbers count, in this order or in another; if they are whole and named as a part of a date; or if
    they run one way, and are years or are named like a time.
    """
    values = table.grid.numbers[table.grid.is_number[:, k], k]
    if len(values) < _FEWEST_ROWS or not np.ptp(values):
        return False
    if _is_counter(values):
        return True
    if part_named(table.names[k], any_language=are_years(table, k)):
        return table.summaries[k].whole
    steps = np.diff(values)
    one_way = max((steps >= 0).mean(), (steps <= 0).mean()) > 0.9
    return bool(one_way and (are_years(table, k) or _TIME_NAME.search(table.names[k])))


def _is_counter(values: Floats) -> bool:
    """Return whether the values mostly go in even steps, as they stand or once they are sorted."""
    distinct = np.unique(values)
    return len(distinct) > 3 and (
        _mostly_even(np.diff(values)) or (len(distinct) == len(values) and _mostly_even(np.diff(distinct)))
    )


def _mostly_even(steps: Floats) -> bool:
    """Return whether most of the steps are close to their median, which must not be 0."""
    usual = np.median(steps)
    return bool((abs(steps - usual) < _SLACK * abs(usual)).mean() >= _MOST)


def _counts(table: Table, k: int) -> Floats | None:
    """Return the numbers in each cell of a column as (rows, numbers), or None if the column cannot be a time.

    A named month counts as its number.
    """
    if table.summaries[k].numbers >= table.summaries[k].words:
        return table.grid.numbers[:, [k]] if _may_be_time(table, k) else None
    cells = table.grid.written(k)
    months = named_months(set(cells))
    months = months if len(set(months.values())) > 2 else {}
    tokens = [re.findall(rf"\d+|{WORD.pattern}", unaccented(cell)) for cell in cells]
    rows = [
        [months.get(token) or float(token) for token in row if token in months or token.isdecimal()] for row in tokens
    ]
    width, alike = Counter(map(len, rows)).most_common(1)[0]
    named = _TIME_NAME.search(table.names[k]) or part_named(table.names[k], any_language=False)
    varied = len(set(cells)) > len(cells) / 5
    if not width or alike < _MOST * len(rows):
        # Numerals or months that are unknown here can still be the time.
        return np.full((len(rows), 1), np.nan) if named and varied else None
    parts = np.array([row if len(row) == width else [np.nan] * width for row in rows], dtype=float)
    counting = any(_is_counter(np.nan_to_num(part)) for part in parts.T)
    return parts if months or named or counting or (width > 1 and varied) or words_are_dates(table, k) else None


def _first_uneven(parts: Floats) -> int | None:
    """Return the index of the first row that is not one step after the row before it, or None.

    The part that changes most often must rise by its usual step, or start its cycle again. Only then may the others
    change, and at least one of them must rise.
    """
    steps = np.diff(parts, axis=0)
    changes = (steps != 0).sum(axis=0)
    fastest = int(changes.argmax())
    values, fastest_steps, others = parts[:, fastest], steps[:, fastest], np.delete(steps, fastest, axis=1)
    if np.isnan(values).any():
        return int(np.isnan(values).argmax())
    usual = np.median(fastest_steps)
    rises = (abs(fastest_steps - usual) < _SLACK * usual) & (others == 0).all(axis=1)
    reached = values[:-1] - values.min() + usual
    restarts = (fastest_steps < 0) & (values[1:] == values.min()) & (usual > 0)
    if others.size:
        restarts &= (others > 0).any(axis=1) & (reached >= 0.9 * reached.max())
    else:
        restarts &= np.isin(reached, _CYCLES)
    uneven = np.flatnonzero(~rises & ~restarts)
    return int(uneven[0]) + 1 if len(uneven) else None


def _refuse_blocks(table: Table, k: int, columns: Sequence[int]) -> None:
    """Refuse a column with one block of rows for each label, since the table may then hold several series.

    A column of numbers is refused only from three blocks, or if another column's count starts again with each.
    """
    summary = table.summaries[k]
    if not summary.whole or part_named(table.names[k], any_language=False) or are_years(table, k):
        return
    column = table.labels(k)
    labels, ends = column.labels or (), np.flatnonzero(np.diff(column.values))
    if not 1 < len(labels) == len(ends) + 1 <= len(column.values) / _SHORTEST_STACKED:
        return
    falls = (np.flatnonzero(np.diff(table.grid.numbers[:, other]) < 0) for other in columns)
    if summary.words > summary.numbers or len(labels) > 2 or any(np.array_equal(rows, ends) for rows in falls):
        raise UserError(
            f"'{column.name}' has one block of rows for each of {listing(labels, 4)}, so the table may hold several "
            "series. Keep the rows of one, or name them under `cells`. If it is one series with the oldest row first, "
            "set `time: false`."
        )

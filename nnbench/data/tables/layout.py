"""Finding the table in a grid: titles above it, header rows and data rows."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from nnbench.data.tables import words
from nnbench.data.tables.grid import Grid
from nnbench.data.tables.summaries import without_summaries
from nnbench.data.tables.table import Table
from nnbench.errors import UserError

_TOP = 200  # rows in which to look for the start of the data
_MOST_HEADER_ROWS = 3


def find_table(grid: Grid, header: bool | int | None, expected: Sequence[str]) -> Table:
    """`expected` holds names that the user gave; they settle what the cells alone leave open."""
    grid = grid.rows(grid.is_filled.any(axis=1))
    if not grid.shape[0]:
        raise UserError("is empty. Check that it is the right file.")
    names = {words.fold(name) for name in expected if not name.isdecimal()}
    top = grid.rows(slice(_TOP))
    start = _first_data_row(top, header, names)
    body = grid.rows(slice(start, None))
    if not body.shape[0]:
        raise UserError("has no data rows below its header. Check the file, or set `header`.")
    body, notes = without_summaries(body, top.rows(slice(start)))
    header_rows = [] if header is not None and not header else _header_rows(top, start, body, forced=bool(header))
    used = body.is_filled.any(axis=0)
    if header_rows:
        used |= top.is_filled[header_rows[-1]]
    body, top = body.columns(used), top.columns(used)
    _check_row_lengths(body, top.is_filled[header_rows].any(axis=0))
    lines = [[" ".join(top.text(row, k).split()) for k in range(top.shape[1])] for row in header_rows]
    return _name_columns(body, lines, names, notes)


def looks_transposed(grid: Grid, expected: Sequence[str]) -> bool:
    """Do the expected names head rows of numbers, in the first column that holds anything?"""
    names = {words.fold(name) for name in expected if not name.isdecimal()}
    if not names or not grid.is_filled.any():
        return False
    first = int(grid.is_filled.any(axis=0).argmax())
    rows = np.flatnonzero(grid.is_word[:20_000, first]).tolist()
    named = [row for row in rows if words.fold(grid.text(row, first)) in names]
    if len(named) < len(names) or len(rows) < 2:
        return False
    # In an upright table with an id column, the names stand side by side in the header.
    return len(named) > 1 or bool(named[0] != rows[0] or grid.is_number[named[0]].sum() > grid.is_word[named[0]].sum())


def _first_data_row(top: Grid, header: bool | int | None, names: set[str]) -> int:
    if header and header is not True:
        if header not in top.row_numbers:
            raise UserError(f"row {header} is empty or too far down to be the header. Check `header`.")
        return int(np.searchsorted(top.row_numbers, header)) + 1
    bulk = slice(top.shape[0] // 2, None)
    numeric = top.is_number[bulk].sum(axis=0) > top.is_word[bulk].sum(axis=0)
    filled = top.is_filled.sum(axis=1)
    full = filled >= 0.8 * np.median(filled[bulk])
    numbers, strays = top.is_number[:, numeric].sum(axis=1), top.is_word[:, numeric].sum(axis=1)
    if not numeric.any():  # only words: a header is a row whose words do not come again
        start = int(full.argmax())
        unique = not (top.codes[start + 1 :] == top.codes[start]).any()
        return start + int(unique if header is None else header)
    like_data = (numbers >= strays) & ((numbers > 0) | (filled > 1))
    start = int((like_data & full & (numbers > 0)).argmax())
    # A row with a word among its numbers is still data, unless it is too short to be more than a remark.
    while (
        start
        and like_data[start - 1]
        and (full[start - 1] or not strays[start - 1] or not like_data[: start - 1].all())
    ):
        start -= 1
    if header is not False and header != 0 and not full[:start].any():
        cells = {words.fold(top.text(start, k)) for k in np.flatnonzero(top.is_word[start]).tolist()}
        counts_columns = top.shape[1] > 2 and (top.numbers[start, 1:] - np.arange(top.shape[1] - 1) == 1).all()
        if header or cells & names or (counts_columns and top.numbers[start, 0] == 0 and _stands_out(top, start)):
            return start + 1
    return start


def _stands_out(top: Grid, row: int) -> bool:
    """Whole numbers above fractions: the names 0, 1, 2 that pandas writes."""
    return bool((np.nan_to_num(top.numbers[row + 1 :]) % 1 != 0).any(axis=0).mean() > 0.5)


def _header_rows(top: Grid, start: int, body: Grid, *, forced: bool) -> list[int]:
    """The rows right above the data that are more than a title."""
    used = body.is_filled.any(axis=0)
    rows: list[int] = []
    for row in reversed(range(max(start - _MOST_HEADER_ROWS, 0), start)):
        cells = int(top.is_filled[row, used].sum())
        if top.separator == " ":  # words of a title fall into columns by chance
            fits = top.is_filled[row].sum() == used.sum()
        else:
            fits = cells >= min(2, used.sum()) or (cells == 1 and not top.is_filled[row, used.argmax()])
        if rows and top.row_numbers[row] + 1 != top.row_numbers[rows[0]]:
            break
        if not fits and (rows or not forced or top.separator == " "):
            break
        rows.insert(0, row)
    return rows


def _check_row_lengths(body: Grid, named: Any) -> None:
    """In a text file, a separator too many or too few moves values into the wrong column."""
    if body.separator is None or body.transposed:
        return
    if body.separator == " ":
        lengths = body.is_filled.sum(axis=1)
        usual = int(np.bincount(lengths).argmax())
        odd = lengths != usual
    else:
        usual = int(np.flatnonzero(named | (body.is_filled.mean(axis=0) >= 0.3)).max(initial=-1)) + 1
        odd = body.is_filled[:, usual:].any(axis=1)
    if odd.any():
        raise UserError(
            f"row {body.row_numbers[odd.argmax()]} does not have the {usual} cells of the other rows. "
            "Mend it: quote text that holds the separator, and write ? for a missing value."
        )


def _name_columns(body: Grid, lines: list[list[str]], expected: set[str], notes: tuple[str, ...]) -> Table:
    width = body.shape[1]
    if not lines:
        return Table(body, [f"column {k + 1}" for k in range(width)], has_header=False, notes=notes)
    main = max(lines, key=lambda line: (len(set(line) - {""}), bool(expected & set(map(words.fold, line)))))
    groups: dict[str, list[int]] = defaultdict(list)
    parts: list[list[str]] = [[] for _ in range(width)]
    for line in lines:
        # A label with empty cells to its right spans them, if it stands above names or the row is mostly empty.
        spans = "" in line and (line is not lines[-1] or (line is main and line.count("") >= width / 2))
        label = ""
        for k, cell in enumerate(line):
            label = cell or (label if spans else "")
            if label and label not in parts[k]:
                parts[k].append(label)
            if label and spans:
                groups[label].append(k)
    repeats = Counter(main)
    joined = [" ".join(part) for part in parts]
    names = [
        cell if cell and repeats[cell] == 1 and len(groups.get(cell, "1")) == 1 else joined[k]
        for k, cell in enumerate(main)
    ]
    aliases = [(name, k) for k in range(width) for name in (*parts[k], joined[k]) if name]
    return Table(body, _made_distinct(names), aliases, dict(groups), notes=notes)


def _made_distinct(names: list[str]) -> list[str]:
    totals, seen, distinct = Counter(names), Counter[str](), []
    for k, name in enumerate(names):
        seen[name] += 1
        candidate = name if name and totals[name] == 1 else f"{name} {seen[name]}" if name else f"column {k + 1}"
        while candidate != name and candidate in totals:
            candidate += "'"
        distinct.append(candidate)
    return distinct

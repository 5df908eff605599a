"""Finds the table in a file or a DataFrame: its format, which way it lies, and where it ends."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from nnbench import files, limits
from nnbench.errors import UserError
from nnbench.notes import Note
from nnbench.table_files.cells import Grid, any_number, fold, letters
from nnbench.table_files.header import (
    MOST_HEADER_ROWS,
    first_data_row,
    has_row_names,
    made_distinct,
    name_columns,
    without_titles,
)
from nnbench.table_files.keys import Layout, Reading
from nnbench.table_files.table import Table, about_rows
from nnbench.table_files.text import read_text
from nnbench.table_files.totals import without_totals
from nnbench.table_files.workbook import read_workbook

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # instruments also write plain text as .xls
_TOP = 200  # rows in which to look for the start of the data
_TEXT_KEYS = ("encoding", "separator", "row_names")


@dataclass(frozen=True)
class Wanted:
    """What the caller will ask of the table. This settles what the cells alone leave open."""

    names: Sequence[str] = ()
    known: bool = False  # the names are those of a table read before, so that a number among them is no position
    complete: bool = False  # no column is used unless it is named
    every_row: bool = False  # all rows below the header are kept, with each cell as it was written
    totals: str | None = None
    like: Layout = field(default_factory=Layout)  # how the training table was read; it counts where it fits this file


def read_table(path: Path, reading: Reading, wanted: Wanted) -> Table:
    """Read a text file, a workbook or a .mat file, and return its table with one sample in each row."""
    raw = files.read_bytes(path, limits.TABLE_BYTES)
    if path.suffix.lower() == ".mat":
        from nnbench.table_files.matlab import read_matlab  # SciPy is slow to import

        refuse_keys(reading, "a .mat file", "sheet", "cells", "header", "decimal", *_TEXT_KEYS)
        return _without_missing(read_matlab(raw, reading, wanted.names), reading)
    if raw.startswith(_WORKBOOK_SIGNATURES) or path.suffix.lower() == ".xlsx":
        refuse_keys(reading, "a workbook", "variables", *_TEXT_KEYS)
        grid = read_workbook(raw, reading, wanted.like.sheet)
    else:
        refuse_keys(reading, "a text file", "sheet", "variables")
        grid = read_text(raw, reading, wanted.like, verbatim=wanted.every_row)
    grid = grid.crop(reading.cells) if reading.cells else grid
    if not grid.is_filled.any():
        raise UserError("is empty. Check that it is the right file.")
    names = {fold(name) for name in wanted.names if wanted.known or not _is_position(name, grid)}
    turned = _lies_on_its_side(grid, names) if reading.transpose is None else reading.transpose
    if turned:  # without its titles, which would turn into columns
        grid = grid.rows(slice(int((grid.is_filled.sum(axis=1) > 1).argmax()), None)).transpose()
        grid = replace(grid, found=grid.found | {"transpose": True}, line_lengths=None)
    table = _find_table(grid, reading, wanted, names)
    if turned and reading.transpose is None:
        table = replace(table, notes=(Note("transposed"), *table.notes))
    return _without_missing(table, reading)


def table_of_frame(frame: pd.DataFrame, reading: Reading) -> Table:
    """Return a DataFrame as a table in which every row is a sample. An index of dates, or a named one, is a column."""
    has_header = not isinstance(frame.columns, pd.RangeIndex)
    dated = isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex)
    if has_header and (dated or any(frame.index.names)) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index(allow_duplicates=True)
    if not frame.size:
        raise UserError("the table has no rows or no columns. Give at least one row.")
    if all(dtype.kind in "fiu" and isinstance(dtype, np.dtype) for dtype in set(frame.dtypes)):
        grid = Grid.of_cells(frame.to_numpy(dtype=float))
    else:
        blocks = [(np.s_[:, k], column.to_numpy(object, na_value=None)) for k, (_, column) in enumerate(frame.items())]
        grid = Grid.of_blocks(frame.shape, blocks, reading.decimal)
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    return _without_missing(Table(grid, made_distinct(names), has_header=has_header), reading)


def refuse_keys(reading: Reading, kind: str, *keys: str) -> None:
    """Raise UserError if any of these keys is set, since they do not apply to this `kind` of source."""
    for key in keys:
        if getattr(reading, key) is not None:
            raise UserError(f"`{key}` does not apply to {kind}. Remove it.")


def _is_position(name: str, grid: Grid) -> bool:
    """Return whether a name is a whole number small enough to be the position of one of the grid's columns."""
    return name.isdecimal() and len(name) < 10 and int(name) <= max(grid.column_numbers[-1], grid.shape[1])


def _without_missing(table: Table, reading: Reading) -> Table:
    """Return the table with the cells emptied that hold a word or number listed under `missing`."""
    table, missing = replace(table, real=tuple(reading.real or ())), reading.missing
    if not missing:
        return replace(table, missing=None if missing is None else ())
    grid, words = table.grid, set(map(fold, missing))
    absent = np.isin(grid.numbers, [any_number(word) for word in missing])
    absent |= grid.matching(lambda text: fold(text) in words, grid.is_filled & ~grid.is_number)
    grid = replace(grid, numbers=np.where(absent, np.nan, grid.numbers), codes=np.where(absent, 0, grid.codes))
    return replace(table, grid=grid, missing=tuple(missing))


def _lies_on_its_side(grid: Grid, names: set[str]) -> bool:
    """Return whether the samples are columns.

    They are if the names head rows, in a first column of distinct words, and stand in no header above the data.
    """
    first = int(grid.is_filled.any(axis=0).argmax())
    rows = np.flatnonzero(grid.is_word[:50_000, first]).tolist()
    heads = [fold(grid.text(row, first)) for row in rows]
    if not names or len(rows) < 2 or not names <= set(heads) or len(set(heads)) < 0.9 * len(heads):
        return False
    top = grid.rows(slice(_TOP)).columns(slice(first + 1, None))
    if top.matching(lambda text: fold(text) in names, top.is_word).any():
        return False
    row = next(row for row, head in zip(rows, heads, strict=True) if head in names)
    opens_header = not grid.is_number[:row].any() and grid.is_number[row].sum() <= grid.is_word[row].sum()
    return len(names) > 1 or not opens_header


def _find_table(grid: Grid, reading: Reading, wanted: Wanted, names: set[str]) -> Table:
    """Separate the grid's titles, header and totals from its samples, and return those under their column names."""
    top = grid.rows(np.flatnonzero(grid.is_filled.any(axis=1))[:_TOP])
    above = top.rows(slice(first_data_row(top, reading.header, names)))
    body = _rows_below(grid, above.row_numbers.max(initial=0))
    if not (reading.cells or grid.transposed):
        _refuse_second_table(above, body, beside=not wanted.complete)
    body, notes = (body, []) if wanted.every_row else without_totals(body, above, wanted.totals)
    reading_keys: dict[str, object] = {"totals": "drop"} if any(note.kind == "totals" for note in notes) else {}

    header = above.rows(slice(-1, None))
    if reading.header in (False, 0):
        header = above.rows(slice(0))
    elif above.shape[0] and has_row_names(header, body, reading.row_names):
        header = replace(header, numbers=np.roll(header.numbers, 1, axis=1), codes=np.roll(header.codes, 1, axis=1))
        notes.append(Note("row_names"))
        reading_keys["row_names"] = True
    else:
        header = without_titles(above, body, forced=bool(reading.header))
    if header.shape[0] > 1:
        notes.append(about_rows("header_rows", header.row_numbers))
    if titles := above.shape[0] - header.shape[0]:
        notes.append(about_rows("title_rows", above.row_numbers[:titles]))
    reading_keys["header"] = int(header.row_numbers.max(initial=0)) or False
    reading_keys["decimal"] = "," if body.marks == {","} else None

    used = body.is_filled.any(axis=0) | header.is_filled[-1:].any(axis=0)
    body, header = replace(body.columns(used), found=body.found | reading_keys), header.columns(used)
    _check_row_lengths(body, header)
    return replace(name_columns(body, header, names), notes=tuple(notes))


def _rows_below(grid: Grid, row_number: int) -> Grid:
    """Return the rows below the file's row `row_number`, without the empty ones.

    In a single column, empty rows are kept as missing values, unless the whole file is spaced out.
    """
    rows = np.flatnonzero(grid.is_filled.any(axis=1) & (grid.row_numbers > row_number))
    if not len(rows):
        raise UserError("has no data rows below its header. Check the file, or set `header`.")
    share = len(rows) / (rows[-1] - rows[0] + 1)
    all_count = share == 1 or (share > 0.6 and grid.is_filled.any(axis=0).sum() == 1)
    return grid.rows(slice(rows[0], rows[-1] + 1) if all_count else rows)


def _refuse_second_table(head: Grid, body: Grid, *, beside: bool) -> None:
    """Refuse cells beyond an empty row that do not continue the table; with `beside`, also beyond an empty column."""
    has_numbers, last = np.asarray(body.is_number.any(axis=1)), body.shape[0] - 1
    numeric = body.is_number[:_TOP].sum(axis=0) > body.is_word[:_TOP].sum(axis=0)
    for row in np.flatnonzero(~has_numbers & (body.is_word[:, numeric].sum(axis=1) > 1))[:100].tolist():
        above = np.flatnonzero(has_numbers[:row])
        apart = len(above) > 1 and body.row_numbers[row] - body.row_numbers[above[-1]] > row - above[-1]
        if apart and has_numbers[row:].any() and not (head.codes == body.codes[row]).all(axis=1).any():
            last = int(above[-1])
            break
    filled = body.is_filled[: last + 1]
    used = np.flatnonzero(filled.any(axis=0) | head.is_filled[-1:].any(axis=0))
    blocks = np.split(used, np.flatnonzero(np.diff(used) > 1) + 1)
    shares = (
        [filled[:, block].any(axis=1).mean() for block in blocks] if beside and len(blocks) > 1 else [1] * len(blocks)
    )
    aside = [0 < share < 0.5 and len(block) > 1 for share, block in zip(shares, blocks, strict=True)]
    if (last < body.shape[0] - 1 or any(aside)) and not all(aside):
        first_columns = body.column_numbers[
            np.concatenate([b for b, other in zip(blocks, aside, strict=True) if not other])
        ]
        first = min([*head.row_numbers[-MOST_HEADER_ROWS:], body.row_numbers[0]])
        raise UserError(
            f"seems to hold a second table {'beside' if any(aside) else 'below'} the first. To read the first, set "
            f"`cells: {letters(first_columns[0])}{first}:{letters(first_columns[-1])}{body.row_numbers[last]}`."
        )


def _check_row_lengths(body: Grid, header: Grid) -> None:
    """Refuse a row of a text file with a separator too many or too few, which moves values into the wrong column."""
    if body.line_lengths is None:
        return
    if body.found["separator"] == "blank":
        lengths = body.is_filled.sum(axis=1)
        usual = int(np.bincount(lengths).argmax())
        odd = (lengths != usual) & (lengths > 0)
    else:
        usual = (
            int(np.flatnonzero(header.is_filled.any(axis=0) | (body.is_filled.mean(axis=0) >= 0.3)).max(initial=-1)) + 1
        )
        odd = body.is_filled[:, usual:].any(axis=1)
    if odd.any():
        raise UserError(
            f"row {body.row_numbers[odd.argmax()]} does not have the {usual} cells of the other rows. "
            "Mend it: quote text that holds the separator, and write ? for a missing value."
        )

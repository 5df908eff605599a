"""Any supported file, or a DataFrame, to a table."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from nnbench import files, limits
from nnbench.data.tables.grid import Grid
from nnbench.data.tables.layout import find_table, looks_transposed
from nnbench.data.tables.reading import Reading
from nnbench.data.tables.table import Table
from nnbench.data.tables.text import read_text
from nnbench.errors import UserError

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # instruments also write plain text as .xls


def read_table(path: Path, reading: Reading, expected: Sequence[str] = (), *, verbatim: bool = False) -> Table:
    """`expected` holds the column names that the caller will ask for."""
    raw = files.read_bytes(path, limits.TABLE_BYTES)
    if path.suffix.lower() == ".mat":
        from nnbench.data.tables.matlab import read_matlab

        _refuse_unused(reading, "a .mat file", {"variables", "transpose"})
        return read_matlab(raw, reading, expected)
    if raw.startswith(_WORKBOOK_SIGNATURES) or path.suffix.lower() == ".xlsx":
        from nnbench.data.tables.excel import read_excel

        _refuse_unused(reading, "a workbook", {"sheet", "cells", "header", "transpose", "decimal"})
        grid = read_excel(raw, reading)
    else:
        _refuse_unused(reading, "a text file", set(Reading.model_fields) - {"sheet", "variables"})
        grid = read_text(path, raw, reading, verbatim=verbatim)
    if reading.cells:
        grid = grid.crop(reading.cells)
    if looks_transposed(grid, expected) if reading.transpose is None else reading.transpose:
        grid = _turned(grid)
    return find_table(grid, reading.header, expected)


def table_of_frame(frame: pd.DataFrame) -> Table:
    names = [str(name) for name in frame.columns]
    grid = Grid.of_columns([[column.to_numpy()] for _, column in frame.items()])
    return Table(grid, names, has_header=not isinstance(frame.columns, pd.RangeIndex))


def _turned(grid: Grid) -> Grid:
    """Without its titles, which would turn into columns."""
    cells = grid.is_filled.sum(axis=1)
    return grid.rows(slice(int((cells > 1).argmax()) if len(cells) else 0, None)).transpose()


def _refuse_unused(reading: Reading, kind: str, used: set[str]) -> None:
    for option in Reading.model_fields:
        if option not in used and getattr(reading, option) is not None:
            raise UserError(f"`{option}` does not apply to {kind}. Remove it.")

"""A table to predict for. Where it has no names, its values must show that it lies the way it is taken."""

from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nnbench.data.dataset import Column
from nnbench.data.encoding import Categorical, Encoding, Numeric, Variable
from nnbench.data.tables.match import locate, respelt
from nnbench.data.tables.read import read_table, table_of_frame
from nnbench.data.tables.reading import Layout, Reading
from nnbench.data.tables.table import Table
from nnbench.errors import UserError, listing, plural, within


@dataclass(frozen=True)
class NewRows:
    table: Table
    columns: list[Column]  # one for each input
    index: pd.Index
    notes: list[str]


def read_new_rows(source: Any, options: dict[str, Any], encoding: Encoding, layout: Layout) -> NewRows:
    """From a file with the options for reading it, or from anything that makes a DataFrame."""
    if isinstance(source, str | PathLike):
        with within(source):
            table = _read(Path(source), Reading.parse(options), encoding, layout.width)
            return _matched(table, pd.RangeIndex(table.grid.shape[0]), encoding, layout)
    values = source.values() if isinstance(source, dict) else source
    one_row = len(encoding.inputs) > 1 and not isinstance(source, pd.DataFrame) and all(map(np.isscalar, values))
    frame = pd.DataFrame([source] if one_row else source)
    return _matched(table_of_frame(frame), frame.index, encoding, layout)


def _matched(table: Table, index: pd.Index, encoding: Encoding, layout: Layout) -> NewRows:
    places, by_position = locate(table, encoding.inputs, encoding.targets, layout.width)
    notes = [*table.notes]
    if by_position:
        names = listing((variable.name for variable in encoding.inputs), 8)
        notes.append(f"the columns have no names to match, and were taken in the order {names}")
    columns = []
    for variable, k in zip(encoding.inputs, places, strict=True):
        column = table.numbers(k) if isinstance(variable, Numeric) else respelt(table.labels(k), variable.labels)
        columns.append(column)
        for doubtful, what in _doubts(variable, column):
            if doubtful.any():
                rows = listing(table.grid.row_numbers[doubtful], most=8)
                notes.append(f"'{variable.name}' {what} in {plural(int(doubtful.sum()), 'row')}: {rows}")
    return NewRows(table, columns, index, notes)


def _doubts(variable: Variable, column: Column) -> list[tuple[Any, str]]:
    fill = f"{variable.fill:g}" if isinstance(variable, Numeric) else variable.fill
    missing = np.isnan(column.values), f"is missing, and was taken as {fill},"
    if isinstance(variable, Categorical):
        unseen = listing(sorted(set(column.labels or ()) - set(variable.labels)), most=5)
        codes = variable.codes(column, np.arange(len(column.values)))
        return [missing, (codes < 0, f"has a label that training never saw ({unseen})")]
    far = variable.is_far(column.values)
    return [missing, (far, f"is far outside the training range {variable.low:g} to {variable.high:g}")]


def _read(path: Path, reading: Reading, encoding: Encoding, width: int) -> Table:
    def read(transpose: bool | None) -> Table:
        names = [variable.name for variable in encoding.inputs]
        return read_table(path, reading.model_copy(update={"transpose": transpose}), names, verbatim=True)

    table = read(reading.transpose)
    if reading.transpose is not None or table.has_header or len(table.groups) > 1:
        return table
    turned = None
    if table.grid.shape[0] <= max(width, len(encoding.inputs) + len(encoding.targets)):
        with suppress(UserError):
            turned = _checked(read(True), encoding, width)
    try:
        _checked(table, encoding, width)
    except UserError:
        if turned is None:
            raise
        return replace(turned, notes=(*turned.notes, "each column was taken as a sample"))
    # Only MATLAB's users keep samples in columns as a rule.
    if turned and table.groups and table.grid.shape != (1, 1):
        raise UserError("its samples could lie in rows or in columns. Say which with --transpose or --no-transpose.")
    return table


def _checked(table: Table, encoding: Encoding, width: int) -> Table:
    places, _ = locate(table, encoding.inputs, encoding.targets, width)
    grid = table.grid
    numeric = [(v, k) for v, k in zip(encoding.inputs, places, strict=True) if isinstance(v, Numeric)]
    misfits = [(v, k) for v, k in numeric if (v.is_far(grid.numbers[:, k]) | grid.is_word[:, k]).mean() >= 0.5]
    if len(misfits) > len(numeric) // 10:  # among many inputs, a few drift by chance
        variable, k = misfits[0]
        raise UserError(
            f"has no header, and its column {k + 1} does not look like '{variable.name}' ({variable.low:g} to "
            f"{variable.high:g}). Lay it out like the training table; if it is, say so with --no-transpose."
        )
    return table

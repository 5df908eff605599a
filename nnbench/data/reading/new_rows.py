"""Reads another table the way that the training table was read, for rows to predict for or to test on."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nnbench.arrays import Mask
from nnbench.data.encoding import Categorical, Encoding, Numeric, Variable
from nnbench.errors import UserError, listing, plural, within
from nnbench.table_files.cells import fold
from nnbench.table_files.column import Column, Dates
from nnbench.table_files.dates import read_time
from nnbench.table_files.dates.file_order import check_file_order
from nnbench.table_files.find import Wanted, read_table, table_of_frame
from nnbench.table_files.keys import Layout, Reading
from nnbench.table_files.table import Table

Known = tuple[str, int]  # a column of the training table: its name, and its position from 1

_MOST_NOTES = 30


@dataclass(frozen=True)
class NewRows:
    """A table whose columns were matched to a model's inputs, with notes on doubtful values."""

    table: Table
    columns: list[Column]  # one for each input
    index: pd.Index
    notes: list[str]
    layout: Layout

    @cached_property
    def time(self) -> Dates | None:
        """Return each row's date in seconds since 1970, or None if training had no dates. Every row must have one."""
        if not self.layout.time:
            return None
        places = locate(self.table, self.layout.time, self.layout)
        return read_time(self.table, places, self.layout.date_order, self.layout.part_of_year, strict=True).column


def read_new_rows(
    source: Any, options: dict[str, Any], encoding: Encoding, layout: Layout, *, history: bool = False
) -> NewRows:
    """Read a model's inputs from a file, with `options` for reading it, or from anything that makes a DataFrame.

    A `history` is the training table itself, perhaps with more rows, and the same rows must be found in it.
    """
    reading = Reading.parse({"missing": layout.missing, "real": layout.real} | options)
    layout = replace(
        layout,
        targets=layout.targets or tuple(target.position for target in encoding.targets),
        width=layout.width or len(encoding.inputs) + len(encoding.targets),
        date_order=reading.date_order or layout.date_order,
    )
    if isinstance(source, str | PathLike):
        with within(source):
            table, notes = (_read_history if history else _read)(Path(source), reading, encoding, layout)
            return _matched(table, pd.RangeIndex(table.grid.shape[0]), notes, encoding, layout)
    try:
        values = source.values() if isinstance(source, dict) else source
        scalars = not isinstance(source, pd.DataFrame) and all(np.ndim(value) == 0 for value in values)
        frame = pd.DataFrame([source] if scalars and (len(encoding.inputs) > 1 or isinstance(source, dict)) else source)
    except (TypeError, ValueError) as error:
        raise UserError(f"these values make no table ({error}). Give a DataFrame, an array or a file.") from None
    return _matched(table_of_frame(frame, reading), frame.index, [], encoding, layout)


def like_training(table: Table, layout: Layout) -> Table:
    """Return the table with the training table's decimal mark, if it has the same separator and proves no mark itself.

    A column in another unit than in training is refused.
    """
    for name, unit in layout.units:
        for k in table.named(name):
            if k in table.units and k not in table.named(unit) and fold(table.units[k]) != fold(name):
                raise UserError(
                    f"gives '{name}' in {table.units[k]}, but the training table gave it in {unit}. Convert the "
                    "values, and correct the row of units."
                )
    grid = table.grid
    if layout.decimal and not grid.marks and grid.found.get("separator") == layout.separator:
        return replace(table, grid=grid.with_marks({layout.decimal}))
    return table


def has_names_of(table: Table, wanted: Sequence[Known]) -> bool:
    """Return whether the `wanted` columns can be looked up by name, which needs names in both tables.

    The names X(1), X(2) of a lone matrix do not count, as they say nothing about which way it lies.
    """
    named = any(name != f"column {position}" for name, position in wanted)
    return named and (table.has_header or (len(table.spans) > 1 and all(table.named(name) for name, _ in wanted)))


def locate(table: Table, wanted: Sequence[Known], layout: Layout) -> list[int]:
    """Return each wanted column's index, found by name where both tables have names, and else by position."""
    if has_names_of(table, wanted):
        by_name = [table.named(name) for name, _ in wanted]
        if absent := [name for (name, _), matches in zip(wanted, by_name, strict=True) if not matches]:
            raise UserError(f"lacks the columns {listing(absent)}. It has {listing(table.names)}.")
        taken = np.bincount([k for matches in by_name for k in matches])
        for (name, _), matches in zip(wanted, by_name, strict=True):
            if len(matches) > 1 or taken[matches[0]] > 1:
                raise UserError(f"it is unclear which column is '{name}'. Give each column its own name.")
        return [matches[0] for matches in by_name]
    positions = [position or k + 1 for k, (_, position) in enumerate(wanted)]
    everything = range(1, layout.width + 1)
    # The file may hold all columns, all but the targets, or only those that are needed.
    choices = [everything, sorted(set(everything) - (set(layout.targets) - set(positions))), sorted(set(positions))]
    for choice in choices:
        if len(choice) == len(table.names):
            place = {position: k for k, position in enumerate(choice)}
            return [place[position] for position in positions]
    widths = " or ".join(str(count) for count in dict.fromkeys(map(len, choices)))
    raise UserError(
        f"has {plural(len(table.names), 'column')} and no names to match them by. Lay it out like the training "
        f"table, with {widths} columns; or set `header` or `transpose`."
    )


def _inputs(encoding: Encoding) -> list[Known]:
    """Return the name of each input, with its position in the training table."""
    return [(variable.name, variable.position) for variable in encoding.inputs]


def _matched(table: Table, index: pd.Index, notes: list[str], encoding: Encoding, layout: Layout) -> NewRows:
    """Find the model's inputs in the table, read them, and add notes on what was guessed or is doubtful."""
    table, wanted = like_training(table, layout), _inputs(encoding)
    places = locate(table, wanted, layout)
    if layout.order_checked:
        labelled = [k for variable, k in zip(encoding.inputs, places, strict=True) if isinstance(variable, Categorical)]
        check_file_order(table, [k for k in range(len(table.names)) if k != places[0] and k not in labelled])
    for note in table.notes:
        if note.kind in ("header_rows", "title_rows"):
            what = "the header" if note.kind == "header_rows" else "a title"
            notes.append(f"taken as {what}: {'row' if note.count == 1 else 'rows'} {listing(note.rows)}")
    unnamed = any(name not in (table.names[k], f"column {at}") for (name, at), k in zip(wanted, places, strict=True))
    if unnamed and not has_names_of(table, wanted):
        names = listing((name for name, _ in wanted), 8)
        notes.append(f"the columns have no names to match, and were taken in the order {names}")
    columns = [
        table.numbers(k) if isinstance(variable, Numeric) else table.labels(k, variable.labels)
        for variable, k in zip(encoding.inputs, places, strict=True)
    ]
    doubts = list(_doubts(encoding.inputs, columns))
    for name, what, doubtful in doubts[:_MOST_NOTES]:
        rows = listing(table.grid.row_numbers[doubtful], most=8)
        notes.append(f"'{name}' {what} in {plural(int(doubtful.sum()), 'row')}: {rows}")
    if more := doubts[_MOST_NOTES:]:
        notes.append(f"values are also missing, unseen or far out in {listing(dict.fromkeys(d[0] for d in more), 8)}")
    return NewRows(table, columns, index, notes, layout)


def _doubts(variables: Sequence[Variable], columns: list[Column]) -> Iterator[tuple[str, str, Mask]]:
    """Yield the name, the complaint and a mask of the rows for each input with missing, unseen or far values."""
    gaps = np.isnan([column.values for column in columns])
    for variable, column, missing, count in zip(variables, columns, gaps, gaps.sum(axis=1), strict=True):
        if count:
            # The networks of a committee each have their own training rows, so no single value can be named.
            fill = "median" if isinstance(variable, Numeric) else "commonest label"
            yield variable.name, f"is missing, and was taken as the training rows' {fill},", missing
        if isinstance(variable, Categorical):
            if unseen := sorted(set(column.labels or ()) - set(variable.labels)):
                codes = variable.codes(column, np.arange(len(column.values)))
                yield variable.name, f"has a label that training never saw ({listing(unseen, most=5)})", codes < 0
        elif (far := variable.is_far(column.values)).any():
            yield variable.name, f"is far outside the training range {variable.low:g} to {variable.high:g}", far


def _read_history(path: Path, reading: Reading, encoding: Encoding, layout: Layout) -> tuple[Table, list[str]]:
    """Read the file with the training table's keys, and return the table and notes.

    If those keys do not give the model's columns, the file is of another kind, and is read without them.
    """
    names = [variable.name for variable in encoding.inputs]
    wanted = Wanted(names, known=True, complete=True, totals=layout.totals, like=layout)
    known = {
        "cells": layout.cells,
        "transpose": layout.transposed or None,
        "row_names": layout.row_names,
        "variables": list(layout.variables) or None,
    }
    if known := {key: value for key, value in known.items() if value is not None and getattr(reading, key) is None}:
        with suppress(UserError):
            table = read_table(path, reading.model_copy(update=known), wanted)
            locate(table, _inputs(encoding), layout)
            note = f"only the cells {layout.cells} were read, as in training. --cells names others"
            return table, [note] if "cells" in known else []
    return read_table(path, reading, wanted), []


def _read(path: Path, reading: Reading, encoding: Encoding, layout: Layout) -> tuple[Table, list[str]]:
    """Read a file of new rows, and return the table and notes.

    Where a table has no names, its values must show whether its samples are rows or columns.
    """
    names = [variable.name for variable in encoding.inputs]
    wanted = Wanted(names, known=True, complete=True, every_row=True, totals=layout.totals, like=layout)
    table = read_table(path, reading, wanted)
    had_units = dict(layout.units)
    if reading.header is None:
        for variable in encoding.inputs:
            labelled = isinstance(variable, Categorical) and variable.name not in had_units
            if labelled and any(k in table.units for k in table.named(variable.name)):
                row = table.grid.found["header"]
                raise UserError(
                    f"row {row} may be a sample or a part of the header. Set --header to {row - 1} or {row}."
                )
    if reading.transpose is not None or table.has_header or len(table.spans) > 1:
        return table, []
    misfit, turned = _misfit(table, encoding, layout), None
    if (table.spans or layout.transposed) and table.grid.shape[0] <= layout.width and table.grid.shape != (1, 1):
        with suppress(UserError):
            turned = read_table(path, reading.model_copy(update={"transpose": True}), wanted)
    if turned and not _misfit(turned, encoding, layout):
        if misfit:
            return turned, ["each column was taken as a sample"]
        raise UserError("its samples could lie in rows or in columns. Give --transpose or --no-transpose.")
    if misfit:
        raise misfit
    return table, []


def _misfit(table: Table, encoding: Encoding, layout: Layout) -> UserError | None:
    """Return the error to raise if the table's columns do not look like the model's inputs, and else None."""
    try:
        places, grid = locate(table, _inputs(encoding), layout), table.grid
    except UserError as error:
        return error
    numeric = [(v, k) for v, k in zip(encoding.inputs, places, strict=True) if isinstance(v, Numeric)]
    half = grid.shape[0] / 2
    misfits = [
        (v, k) for v, k in numeric if np.count_nonzero(v.is_far(grid.numbers[:, k]) | grid.is_word[:, k]) >= half
    ]
    if len(misfits) <= len(numeric) // 10:  # among many inputs, a few drift by chance
        return None
    variable, k = misfits[0]
    return UserError(
        f"has no header, and its column {k + 1} does not look like '{variable.name}' ({variable.low:g} to "
        f"{variable.high:g}). Lay it out like the training table; if it is, say so with --no-transpose."
    )

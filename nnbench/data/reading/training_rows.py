"""Makes a data set from a table and the user's choice of columns."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from nnbench import files, limits
from nnbench.data.dataset import Dataset
from nnbench.data.reading.loaded import Loaded, column_roles, keys_of, notes_on_columns, notes_on_rows
from nnbench.data.reading.second_table import FILE_KEYS, with_test_rows
from nnbench.data.ties import ties_among
from nnbench.errors import UserError, plural, within
from nnbench.notes import Note
from nnbench.table_files import dates, roles
from nnbench.table_files.column import Column, Kind
from nnbench.table_files.dates.file_order import check_file_order
from nnbench.table_files.find import Wanted, read_table, refuse_keys, table_of_frame
from nnbench.table_files.keys import Layout, TableSource
from nnbench.table_files.table import Table

_GROUP_COLUMNS = 4  # labels of groups stand this far left
_MOST_COLUMNS_OF_A_RECIPE = 60  # in a wider table, the search for sums would be slow


class NoInputsError(UserError):
    """The table has only its target, which can still be forecast from its own past."""


def load_table(
    source: TableSource,
    folder: Path,
    *,
    guess_task: bool = False,
    group: str | None = None,
    series: bool = False,
    frame: pd.DataFrame | None = None,
) -> Loaded:
    """Read the table that `source` describes, with its test table if it names one, as a data set.

    With `guess_task`, numbers that may be classes are taken for classes, for the user to correct. `group` names the
    column of units, which is then no input. A `series` keeps its rows without a target, needs no inputs, and must have
    a sure date in every row if it has dates. With a `frame`, the file is only a name.
    """
    path = files.resolve(folder, source.file)
    with within(path if frame is None else source.file):
        if frame is None:
            names = [*(source.target or []), *((source.inputs or []) if path.suffix.lower() == ".mat" else [])]
            table = read_table(path, source, Wanted(names, complete=bool(source.inputs), totals=source.totals))
            _refuse_unclear_layout(table, source)
        else:
            refuse_keys(source, "a DataFrame", "sheet", "cells", "transpose", *set(FILE_KEYS) - {"decimal"})
            if not source.test_file:
                refuse_keys(source, "a DataFrame", "test_sheet", "test_variables")
            table = table_of_frame(frame, source)
        loaded = _load(table, source, guess_task, group, series)
    if source.test_file or source.test_sheet or source.test_variables:
        path = files.resolve(folder, source.test_file or source.file)
        with within(path):
            loaded = with_test_rows(loaded, table, path, source, keep_unanswered=series, strict_dates=series)
    limits.ENCODED_CELLS.check(loaded.data.rows * (loaded.data.input_width + loaded.data.output_width))
    return loaded


def _refuse_unclear_layout(table: Table, source: TableSource) -> None:
    """Refuse a table without names that is far wider than long, unless `transpose` says how it lies."""
    rows, columns = table.grid.shape
    if columns > max(2 * rows, 20) and source.transpose is None and not (table.has_header or len(table.spans) > 1):
        raise UserError(
            f"has {plural(rows, 'row')} of {columns} columns, and no names. If each column is a sample, set "
            "`transpose: true` (--transpose); else `transpose: false` (--no-transpose)."
        )


def _named_columns(table: Table, source: TableSource) -> list[list[int]]:
    """Return the indices of the columns under `target`, `inputs`, `ignore`, `categorical` and `time`, in that order."""
    if not source.target:
        raise UserError(f"name the column to predict as `target` (--target). The columns are {table.listing()}.")
    keys = (source.target, source.inputs, source.ignore, source.categorical, source.time)
    targets, chosen, ignored, _, timed = columns = [table.find(names or []) for names in keys]
    for first, second, what in (
        (targets, chosen, "a target and an input"),
        (targets, ignored, "a target and ignored"),
        (targets, timed, "a target and the time"),
        (chosen, ignored, "an input and ignored"),
    ):
        if both := set(first) & set(second):
            raise UserError(f"'{table.names[min(both)]}' is both {what}. List it once.")
    return columns


def _load(whole: Table, source: TableSource, guess_task: bool, group: str | None, series: bool) -> Loaded:
    """Give each column of the table its role, and build the data set with its layout and notes."""
    targets, chosen, ignored, categorical, timed = _named_columns(whole, source)
    others = sorted(set(range(len(whole.names))) - set(targets))
    roles.refuse_unfilled_groups(whole, chosen or [k for k in others if k < _GROUP_COLUMNS and k not in ignored])
    if series and source.task == "classification":
        raise UserError("a forecast needs a target of numbers. Remove `task: classification`.")
    kind = roles.task_of(whole, targets, "regression" if series else source.task, guess_task)
    kept = roles.answered(whole, targets, kind) | series
    table, notes = whole.rows(kept), notes_on_rows(whole, kept, source.file)
    outputs = _outputs(table, targets, kind, source.letter_case)

    time = None
    if timed:
        time = dates.read_time(table, timed, source.date_order, strict=series)
    elif source.time is None:
        time = dates.find_time(table, [k for k in others if k not in categorical], source.date_order, strict=series)
        if series and not time:
            check_file_order(table, [k for k in others if k not in categorical])
    timed = time.places if time else []
    subjects = _subjects(table, group, others)

    chosen, categorical = ([k for k in columns if k != subjects] for columns in (chosen, categorical))

    reasons = {}
    if not source.inputs:
        free, rows_gone = sorted(set(others) - {*ignored, *categorical, subjects}), int((~kept).sum())
        # Columns of years, months and days are ordinary inputs, except in a forecast.
        dated = timed if series else [k for k in timed[:1] if not dates.are_years(table, k)]
        reasons = {k: "dates" if k in dated else roles.reason_to_leave_out(table, k, rows_gone) for k in free}
        if not series and not categorical and len(free) == 1:
            k = free[0]
            if reasons[k] == "row_numbers" or (reasons[k] and dates.are_years(table, k)):
                notes.append(Note("only_input", (table.names[k],)))
                reasons[k] = None
        chosen = [k for k, reason in reasons.items() if not reason] + sorted({*categorical} - {*ignored, *targets})
    if not chosen and not series:
        raise NoInputsError(
            f"no column is left as an input. List them under `inputs`, from {table.listing()}; or, to forecast the "
            "target from its own past, set `lags` (--lags)."
        )

    unused = [k for k in others if k not in chosen and k not in timed and k != subjects]
    id_column = None if series else roles.find_ids(table, unused, int((~kept).sum()))
    marks, reading_keys = table.grid.marks, table.grid.found
    layout = Layout(
        width=len(table.names),
        targets=tuple(k + 1 for k in targets),
        units=tuple((table.names[k], table.units[k]) for k in sorted(chosen + targets) if k in table.units),
        separator=reading_keys.get("separator"),
        decimal=min(marks) if len(marks) == 1 else None,
        transposed=bool(reading_keys.get("transpose")),
        missing=table.missing,
        time=tuple((table.names[k], k + 1) for k in timed),
        date_order=time.order if time else None,
        series=series,
        totals=source.totals,
        part_of_year=time.part_of_year if time else None,
        order_checked=series and not time and source.time is None,
        real=table.real,
        encoding=reading_keys.get("encoding"),
        sheet=reading_keys.get("sheet"),
        cells=source.cells,
        row_names=source.row_names,
        variables=tuple(reading_keys.get("variables", ())),
    )
    inputs = tuple(roles.input_column(table, k, k in categorical, source.letter_case) for k in sorted(chosen))
    data = Dataset(
        inputs,
        outputs,
        layout=layout,
        row_numbers=table.grid.row_numbers,
        group=None if subjects is None else roles.group_column(table, subjects, source.letter_case),
        time=time.column if time else None,
        ids=None if id_column is None else np.array(table.grid.written(id_column)),
        id_column="" if id_column is None else table.names[id_column],
        other_shares=() if series else _other_shares(table, inputs, unused),
    )
    # A forecast reads its dates.
    notes += notes_on_columns(table, data, {k: why for k, why in reasons.items() if not (series and k in timed)})
    possible_units = [k for k in others if k not in timed and reasons.get(k) != "design"]
    label_columns = () if series else _label_columns(table, data, possible_units)
    return Loaded(data, column_roles(table, data, reasons), notes, keys_of(table, data), label_columns, id_column)


def _other_shares(table: Table, inputs: tuple[Column, ...], unused: list[int]) -> tuple[Column, ...]:
    """Return those of the unused columns that add up to a constant with some inputs, as a mixture's filler does."""
    others: list[Column] = []
    for k in unused if len(inputs) + len(unused) <= _MOST_COLUMNS_OF_A_RECIPE else ():
        with suppress(UserError):  # a column that is left out need not be readable
            others += [table.numbers(k)] if table.summaries[k].numbers == table.grid.shape[0] else []
    ties = ties_among([*inputs, *others]) if others else []
    mixtures = [tie.signs for tie in ties if tie.signs.min() >= 0 and tie.signs[: len(inputs)].any()]
    return tuple(column for k, column in enumerate(others, len(inputs)) if any(signs[k] for signs in mixtures))


def _label_columns(table: Table, data: Dataset, places: list[int]) -> tuple[Column, ...]:
    """Return those of these columns that hold words or whole numbers."""
    inputs = {column.position - 1: column for column in data.inputs}
    return tuple(
        inputs.get(k) or table.labels(k)
        for k in places
        if roles.content(table, k) == "labels" or (table.summaries[k].numbers and table.summaries[k].whole)
    )


def _outputs(table: Table, targets: list[int], kind: Kind, letter_case: str | None) -> tuple[Column, ...]:
    """Return the target columns, and refuse one that is constant."""
    if kind == "regression":
        outputs = tuple(table.numbers(k) for k in targets)
    else:
        outputs = (roles.classes(table, targets, [table.names[k] for k in targets], letter_case),)
    for column in outputs:
        if np.nanmin(column.values) == np.nanmax(column.values):
            raise UserError(f"the target '{column.name}' is the same in every row. Name another column.")
    return outputs


def _subjects(table: Table, group: str | None, others: list[int]) -> int | None:
    """Return the index of the column that `group` names, or None without a group."""
    if group is None:
        return None
    matches = table.find([group])
    if len(matches) > 1 or matches[0] not in others:
        raise UserError(f"`group` is {group}, but must name one column that is not the target.")
    return matches[0]

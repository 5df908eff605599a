"""From a table and the user's choice of columns to a data set, with an account of how it was read."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nnbench import files, limits
from nnbench.arrays import Mask
from nnbench.data.dataset import Column, Dataset, Kind
from nnbench.data.notes import Note
from nnbench.data.tables import dates, roles
from nnbench.data.tables.find import Wanted, read_table, refuse_keys, table_of_frame
from nnbench.data.tables.keys import Layout, TableSource
from nnbench.data.tables.new_rows import has_names_of, like_training, locate
from nnbench.data.tables.table import Table, about_rows
from nnbench.errors import UserError, listing, plural, within

_GROUP_COLUMNS = 4  # labels of groups stand this far left
_FILE_KEYS = ("encoding", "separator", "decimal", "variables", "header", "row_names")


class NoInputsError(UserError):
    """The table has only its target, which can still be forecast from its own past."""


@dataclass(frozen=True)
class Loaded:
    data: Dataset
    roles: list[tuple[str, str]]  # every column's name, and what became of it
    notes: list[Note]
    keys: dict[str, Any]  # of a config that reads the table this way without a guess


def load_table(
    source: TableSource,
    folder: Path,
    *,
    guess_task: bool = False,
    group: str | bool | None = None,
    series: bool = False,
    frame: pd.DataFrame | None = None,
) -> Loaded:
    """With `guess_task`, numbers that may be classes are taken for classes, for the user to correct.

    `group` names the column of subjects; False says that there is none. A `series` keeps its rows without a target,
    needs no inputs, and must have a sure date in every row if it has dates. With a `frame`, the file is only a name.
    """
    path = files.resolve(folder, source.file)
    with within(path if frame is None else source.file):
        if frame is None:
            names = [*(source.target or []), *((source.inputs or []) if path.suffix.lower() == ".mat" else [])]
            table = read_table(path, source, Wanted(names, complete=bool(source.inputs), totals=source.totals))
            _refuse_unclear_layout(table, source)
        else:
            refuse_keys(source, "a DataFrame", "sheet", "cells", "transpose", *set(_FILE_KEYS) - {"decimal"})
            if not source.test_file:
                refuse_keys(source, "a DataFrame", "test_sheet", "test_variables")
            table = table_of_frame(frame, source)
        loaded = _load(table, source, guess_task, group, series)
    if source.test_file or source.test_sheet or source.test_variables:
        path = files.resolve(folder, source.test_file or source.file)
        with within(path):
            loaded = _with_test_rows(loaded, table, path, source)
    limits.ENCODED_CELLS.check(loaded.data.rows * (loaded.data.input_width + loaded.data.output_width))
    return loaded


def _refuse_unclear_layout(table: Table, source: TableSource) -> None:
    rows, columns = table.grid.shape
    if columns > max(2 * rows, 20) and source.transpose is None and not (table.has_header or len(table.spans) > 1):
        raise UserError(
            f"has {plural(rows, 'row')} of {columns} columns, and no names. If each column is a sample, set "
            "`transpose: true` (--transpose); else `transpose: false` (--no-transpose)."
        )


def _named_columns(table: Table, source: TableSource) -> list[list[int]]:
    if not source.target:
        raise UserError(f"name the column to predict as `target` (--target). The columns are {table.listing()}.")
    keys = (source.target, source.inputs, source.ignore, source.categorical, source.time)
    targets, chosen, ignored, _, timed = found = [table.find(names or []) for names in keys]
    for first, second, what in (
        (targets, chosen, "a target and an input"),
        (targets, ignored, "a target and ignored"),
        (targets, timed, "a target and the time"),
        (chosen, ignored, "an input and ignored"),
    ):
        if both := set(first) & set(second):
            raise UserError(f"'{table.names[min(both)]}' is both {what}. List it once.")
    return found


def _load(whole: Table, source: TableSource, guess_task: bool, group: str | bool | None, series: bool) -> Loaded:
    targets, chosen, ignored, categorical, timed = _named_columns(whole, source)
    others = sorted(set(range(len(whole.names))) - set(targets))
    roles.refuse_unfilled_groups(whole, chosen or [k for k in others if k < _GROUP_COLUMNS and k not in ignored])
    if series and source.task == "classification":
        raise UserError("a forecast needs a target of numbers. Remove `task: classification`.")
    kind = roles.task_of(whole, targets, "regression" if series else source.task, guess_task)
    kept = roles.answered(whole, targets, kind) | series
    table, notes = whole.rows(kept), _notes_on_rows(whole, kept, source.file)
    outputs = _outputs(table, targets, kind, source.letter_case)

    time = None
    if timed:
        time = dates.read_time(table, timed, source.date_order, strict=series)
    elif source.time is None:
        time = dates.find_time(table, [k for k in others if k not in categorical], source.date_order, strict=series)
    timed = time.places if time else []
    subjects = _subjects(table, group, others)

    reasons = {}
    if not chosen:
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

    marks = table.grid.marks
    layout = Layout(
        width=len(table.names),
        targets=tuple(k + 1 for k in targets),
        units=tuple((table.names[k], table.units[k]) for k in sorted(chosen + targets) if k in table.units),
        separator=table.grid.found.get("separator"),
        decimal=min(marks) if len(marks) == 1 else None,
        transposed=bool(table.grid.found.get("transpose")),
        missing=table.missing,
        time=tuple((table.names[k], k + 1) for k in timed),
        date_order=time.order if time else None,
        series=series,
        totals=source.totals,
    )
    data = Dataset(
        tuple(roles.input_column(table, k, k in categorical, source.letter_case) for k in sorted(chosen)),
        outputs,
        layout=layout,
        row_numbers=table.grid.row_numbers,
        group=None if subjects is None else roles.group_column(table, subjects, source.letter_case),
        time=time.column if time else None,
    )
    notes += _notes_on_columns(table, data, {k: why for k, why in reasons.items() if not (series and k in timed)})
    return Loaded(data, _roles(table, data, reasons), notes, _keys(table, data))


def _outputs(table: Table, targets: list[int], kind: Kind, letter_case: str | None) -> tuple[Column, ...]:
    if kind == "regression":
        outputs = tuple(table.numbers(k) for k in targets)
    else:
        outputs = (roles.classes(table, targets, [table.names[k] for k in targets], letter_case),)
    for column in outputs:
        if np.nanmin(column.values) == np.nanmax(column.values):
            raise UserError(f"the target '{column.name}' is the same in every row. Name another column.")
    return outputs


def _subjects(table: Table, group: str | bool | None, others: list[int]) -> int | None:
    if not isinstance(group, str):
        return None if group is False else roles.find_group(table, others)
    found = table.find([group])
    if len(found) > 1 or found[0] not in others:
        raise UserError(f"`group` is {group}, but must name one column that is not the target.")
    return found[0]


def _roles(table: Table, data: Dataset, reasons: dict[int, str | None]) -> list[tuple[str, str]]:
    role = {k + 1: f"left out: {roles.REASONS[reason]}" for k, reason in reasons.items() if reason}
    role |= {position: "time" for _, position in data.layout.time}
    if data.group:
        role[data.group.position] = roles.describe("group", data.group, "subjects")
    role |= {column.position: roles.describe("input", column, "categories") for column in data.inputs}
    for position, column in zip(data.layout.targets, cycle(data.targets)):
        role[position] = roles.describe("target", column, "classes")
    return [(name, role.get(position, "ignored")) for position, name in enumerate(table.names, start=1)]


def _keys(table: Table, data: Dataset) -> dict[str, Any]:
    labelled = [column for column in data.inputs if column.labels]
    na_is_label = table.missing is None and any("NA" in (column.labels or ()) for column in labelled)
    keys = table.grid.found | {
        "target": _references(table, [position - 1 for position in data.layout.targets]),
        "task": data.kind,
        "inputs": _references(table, [column.position - 1 for column in data.inputs]) or None,
        "time": [name for name, _ in data.layout.time] or None,
        "date_order": data.layout.date_order,
        "missing": [] if na_is_label and not any(np.isnan(column.values).any() for column in labelled) else None,
    }
    return {key: value for key, value in keys.items() if value is not None}


def _references(table: Table, columns: list[int]) -> list[str]:
    """Names; a whole variable of a .mat file goes by its own."""
    names = {k: table.names[k] for k in columns}
    for variable, members in () if table.has_header else table.spans.items():
        if set(members) <= names.keys():
            names |= dict.fromkeys(members, variable)
    return list(dict.fromkeys(names.values()))


def _notes_on_rows(table: Table, kept: Mask, file: str) -> list[Note]:
    notes = [*table.notes] + ([] if kept.all() else [about_rows("no_target", table.grid.row_numbers[~kept])])
    return [replace(note, names=(files.resolve(Path(), file).name,)) for note in notes]


def _notes_on_columns(table: Table, data: Dataset, reasons: dict[int, str | None]) -> Iterator[Note]:
    names: dict[str, list[str]] = defaultdict(list)
    for k, reason in reasons.items():
        if reason:
            names[f"left_out_{reason}"].append(table.names[k])
    gaps = {}
    for column in data.inputs:
        if count := int(np.count_nonzero(np.isnan(column.values))):
            gaps[column.name] = count
        summary = table.summaries[column.position - 1]
        if len(column.labels) == 1 if column.labels else summary.low == summary.high:
            names["uncalculated" if table.grid.workbook and summary.high == 0 else "constant"].append(column.name)
        if table.missing is None and "NA" in (column.labels or ()):
            names["na_is_label"].append(column.name)
        if roles.is_named_like_subjects(column.name):
            names["id_is_input"].append(column.name)
    yield from (Note(kind, tuple(each), len(each)) for kind, each in names.items())
    if len(data.layout.targets) > len(data.targets):
        yield Note("one_hot", data.targets[0].labels or (), len(data.layout.targets))
    if data.group:
        yield Note("group", (data.group.name,), len(data.group.labels or ()))
    if data.time and (undated := np.isnan(data.time.values)).any():
        yield about_rows("no_date", table.grid.row_numbers[undated], data.time.name)
    if gaps and not data.layout.series:
        yield Note("filled", tuple(gaps), sum(gaps.values()))


def _with_test_rows(loaded: Loaded, first: Table, path: Path, source: TableSource) -> Loaded:
    """Rows from another file, sheet or set of variables come last."""
    data, layout = loaded.data, loaded.data.layout
    targets = [(first.names[position - 1], position) for position in layout.targets]
    known = [*((column.name, column.position) for column in data.inputs), *targets]
    unset = _FILE_KEYS if path.suffix.lower() != Path(source.file).suffix.lower() else ("header",) * first.has_header
    changes = dict.fromkeys(("cells", *unset)) | {"sheet": source.test_sheet}
    reading = source.model_copy(
        update=changes | ({"variables": source.test_variables} if source.test_variables else {})
    )
    table = read_table(path, reading, Wanted([name for name, _ in known], True, True, totals=source.totals))
    table = like_training(_under_training_names(table, first, layout) if source.test_variables else table, layout)
    places = locate(table, known, layout)
    outputs = places[len(data.inputs) :]
    kept = roles.answered(table, outputs, data.kind) | layout.series
    name = path.name + (f" ({source.test_sheet})" if source.test_sheet else "")
    table, notes = table.rows(kept), _notes_on_rows(table, kept, name)

    def extended(column: Column, k: int) -> Column:
        if column.labels is None:
            return replace(column, values=np.append(column.values, table.numbers(k).values))
        if k in outputs and len(outputs) > 1:
            more = roles.classes(table, outputs, [name for name, _ in targets], None)
        else:
            more = table.labels(k, None if source.letter_case == "keep" else column.labels)
        return Column.of_labels(column.name, column.cells() + more.cells(), column.position)

    def present(wanted: list[tuple[str, int]]) -> list[int]:
        if has_names_of(table, wanted):
            return locate(table, wanted, layout) if all(table.named(name) for name, _ in wanted) else []
        return [position - 1 for _, position in wanted] if len(table.names) == layout.width else []

    rows, group, time = table.grid.shape[0], data.group, data.time
    if group:
        column = present([(group.name, group.position)])
        more = roles.group_column(table, column[0], source.letter_case).cells() if column else ["(test table)"] * rows
        group = Column.of_labels(group.name, [*group.cells(), *more], group.position)
    if time:
        timed = locate(table, layout.time, layout) if layout.series else present(list(layout.time))
        later = timed and dates.read_time(table, timed, layout.date_order, strict=layout.series)
        time = replace(time, values=np.append(time.values, later.column.values if later else np.full(rows, np.nan)))
    columns = tuple(extended(column, k) for column, k in zip((*data.inputs, *data.targets), places, strict=False))
    split = len(data.inputs)
    numbers = np.append(data.numbers_of(np.arange(data.rows)), table.grid.row_numbers)
    data = replace(data, inputs=columns[:split], targets=columns[split:], fixed_test=rows, row_numbers=numbers)
    data = replace(data, group=group, time=time)
    return replace(loaded, data=data, notes=loaded.notes + notes)


def _under_training_names(table: Table, first: Table, layout: Layout) -> Table:
    """The test variables stand for those of the inputs and then the target, whatever their order in the file."""
    variables = sorted(first.spans.items(), key=lambda variable: any(k + 1 in layout.targets for k in variable[1]))
    if [len(columns) for _, columns in variables] != [len(columns) for columns in table.spans.values()]:
        wanted = listing(f"{name} ({plural(len(columns), 'column')})" for name, columns in variables)
        raise UserError(f"`test_variables` must match {wanted}, in this order.")
    return replace(table, names=[first.names[k] for _, columns in variables for k in columns])

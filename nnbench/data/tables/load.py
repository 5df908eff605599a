"""From a table and the user's choice of columns to a data set, with an account of how it was read."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from nnbench import files, limits
from nnbench.data.dataset import Dataset
from nnbench.data.notes import Note
from nnbench.data.tables import roles
from nnbench.data.tables.columns import describe, input_column, target_column, task_of, without_unanswered_rows
from nnbench.data.tables.dates import runs_backwards
from nnbench.data.tables.read import read_table
from nnbench.data.tables.reading import Layout
from nnbench.data.tables.second_table import with_test_rows
from nnbench.data.tables.slips import written_once_a_group
from nnbench.data.tables.source import TableSource
from nnbench.data.tables.table import Table
from nnbench.errors import UserError, listing, plural, within

_GROUP_COLUMNS = 4  # labels of groups stand this far left


@dataclass(frozen=True)
class Loaded:
    data: Dataset
    roles: list[tuple[str, str]]  # every column's name, and what became of it
    notes: list[Note]
    has_header: bool
    transposed: bool
    variables: dict[str, list[int]]  # of a .mat file, with their columns
    newest_first: str | None  # a column of dates that runs backwards


def load_table(
    source: TableSource, folder: Path, *, guess_task: bool = False, group: str | bool | None = None
) -> Loaded:
    """With `guess_task`, numbers that may be classes are taken for classes, for the user to correct.

    `group` names the column of subjects; False says that there is none.
    """
    path = files.resolve(folder, source.file)
    with within(path):
        named = [*(source.target or []), *(source.inputs or [])]
        table = read_table(path, source, named if path.suffix.lower() == ".mat" else source.target or [])
        loaded = _load(table, source, guess_task)
    if source.test_file or source.test_sheet or source.test_variables:
        path = files.resolve(folder, source.test_file or source.file)
        with within(path):
            data, notes = with_test_rows(loaded.data, table, path, source)
        loaded = replace(loaded, data=data, notes=loaded.notes + [Note("text", (note,)) for note in notes])
    limits.ENCODED_CELLS.check(loaded.data.rows * (loaded.data.input_width + loaded.data.output_width))
    return loaded


def _load(table: Table, source: TableSource, guess_task: bool) -> Loaded:
    if not source.target:
        raise UserError(f"name the column to predict as `target` (--target). The columns are {table.listing()}.")
    _refuse_unclear_layout(table, source)
    targets, ignored = table.find(source.target), table.find(source.ignore or [])
    chosen, categorical = table.find(source.inputs or []), table.find(source.categorical or [])
    for first, second, what in (
        (targets, chosen, "a target and an input"),
        (targets, ignored, "a target and ignored"),
        (chosen, ignored, "an input and ignored"),
    ):
        if both := set(first) & set(second):
            raise UserError(f"'{table.names[min(both)]}' is both {what}. List it once.")

    _refuse_unfilled_groups(
        table, chosen or [k for k in range(len(table.names))[:_GROUP_COLUMNS] if k not in targets + ignored]
    )
    kind = task_of(table, targets, source.task, guess_task)
    table, notes = without_unanswered_rows(table, targets, kind)
    target_columns = tuple(target_column(table, k, kind, source) for k in targets)

    others = [k for k in range(len(table.names)) if k not in targets]
    left_out = {k: "ignored" for k in others if k in ignored or (chosen and k not in chosen)}
    if not chosen:
        reasons = {k: roles.reason_to_leave_out(table, k) for k in others if k not in left_out and k not in categorical}
        if len(left_out) + 1 == len(others) and set(reasons.values()) & {roles.ROW_NUMBERS, roles.YEARS}:
            notes.append(f"'{table.names[min(reasons)]}' counts in ones, but is the only input")
        elif unfit := {k: reason for k, reason in reasons.items() if reason}:
            left_out |= {k: f"left out: {reason}" for k, reason in unfit.items()}
            names = listing((f"'{table.names[k]}' ({reason})" for k, reason in unfit.items()), most=10)
            notes.append(f"not used as inputs: {names}; to use one, list the columns under `inputs`")
    inputs = tuple(input_column(table, k, k in categorical, source) for k in others if k not in left_out)
    if not inputs:
        raise UserError(f"no column is left as an input. List them under `inputs`, from {table.listing()}.")
    if gaps := sum(int(np.isnan(column.values).sum()) for column in inputs):
        notes.append(f"{plural(gaps, 'missing input value')} filled in from the training rows")

    role = left_out | {c.position - 1: describe("input", c, "categories") for c in inputs}
    role |= {c.position - 1: describe("target", c, "classes") for c in target_columns}
    return Loaded(
        Dataset(inputs, target_columns, layout=Layout(len(table.names)), row_numbers=table.grid.row_numbers),
        [(name, role[k]) for k, name in enumerate(table.names)],
        [Note("text", (note,)) for note in (*table.notes, *notes)],
        table.has_header,
        table.grid.transposed,
        {} if table.has_header else table.groups,
        _newest_first(table, others),
    )


def _newest_first(table: Table, columns: list[int]) -> str | None:
    dated = (k for k in columns if roles.holds_dates(table, k))
    return next((table.names[k] for k in dated if runs_backwards(table.grid, k)), None)


def _refuse_unclear_layout(table: Table, source: TableSource) -> None:
    rows, columns = table.grid.shape
    if columns > max(2 * rows, 20) and source.transpose is None and not (table.has_header or len(table.groups) > 1):
        raise UserError(
            f"has {plural(rows, 'row')} of {columns} columns, and no names. If each column is a sample, set "
            "`transpose: true` (--transpose); else `transpose: false` (--no-transpose)."
        )


def _refuse_unfilled_groups(table: Table, columns: list[int]) -> None:
    for k in columns:
        if size := written_once_a_group(table.grid, k):
            raise UserError(
                f"'{table.names[k]}' has a value only in the first of every {size} rows. If it holds for the others "
                "too, fill it in there; else `ignore` the column."
            )

"""Reads test rows from a second file, sheet or set of variables, in the way that the training table was read."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from nnbench.data.reading.loaded import Loaded, notes_on_rows
from nnbench.data.reading.new_rows import has_names_of, like_training, locate
from nnbench.errors import UserError, listing, plural
from nnbench.table_files import dates, roles
from nnbench.table_files.column import Column, Dates
from nnbench.table_files.find import Wanted, read_table
from nnbench.table_files.keys import Layout, TableSource
from nnbench.table_files.table import Table

UNKNOWN_GROUP = "(test table, part {})"  # of the rows of a test table that lacks the column
FILE_KEYS = ("encoding", "separator", "decimal", "variables", "header", "row_names")


def with_test_rows(
    loaded: Loaded, first: Table, path: Path, source: TableSource, *, keep_unanswered: bool, strict_dates: bool
) -> Loaded:
    """Return `loaded` with the rows of another file, sheet or set of variables appended as its fixed test rows.

    `first` is the training table. `keep_unanswered` keeps rows without a target, and `strict_dates` demands a sure date
    in every row.
    """
    data, layout = loaded.data, loaded.data.layout
    targets = [(first.names[position - 1], position) for position in layout.targets]
    known = [*((column.name, column.position) for column in data.inputs), *targets]
    unset: tuple[str, ...] = ("header",) if first.has_header else ()
    if path.suffix.lower() != Path(source.file).suffix.lower():
        unset = FILE_KEYS
    changes = dict.fromkeys(("cells", *unset)) | {"sheet": source.test_sheet}
    reading = source.model_copy(
        update=changes | ({"variables": source.test_variables} if source.test_variables else {})
    )
    table = read_table(
        path, reading, Wanted([name for name, _ in known], known=True, complete=True, totals=source.totals)
    )
    table = like_training(_under_training_names(table, first, layout) if source.test_variables else table, layout)
    places = locate(table, known, layout)
    outputs = places[len(data.inputs) :]
    kept = roles.answered(table, outputs, data.kind) | keep_unanswered
    name = path.name + (f" ({source.test_sheet})" if source.test_sheet else "")
    table, notes = table.rows(kept), notes_on_rows(table, kept, name)

    def extended(column: Column, k: int) -> Column:
        """Return the training column followed by the values of the test table's column `k`."""
        if column.labels is None:
            return replace(column, values=np.append(column.values, table.numbers(k).values))
        if k in outputs and len(outputs) > 1:
            more = roles.classes(table, outputs, [name for name, _ in targets], None)
        else:
            more = table.labels(k, None if source.letter_case == "keep" else column.labels)
        return Column.of_labels(column.name, column.cells() + more.cells(), column.position)

    def present(wanted: list[tuple[str, int]]) -> list[int]:
        """Return the indices of these columns in the test table, or none if it lacks any of them."""
        if has_names_of(table, wanted):
            return locate(table, wanted, layout) if all(table.named(name) for name, _ in wanted) else []
        return [position - 1 for _, position in wanted] if len(table.names) == layout.width else []

    rows, group, time = table.grid.shape[0], data.group, data.time
    if group:
        column = present([(group.name, group.position)])
        if column:
            more = roles.group_column(table, column[0], source.letter_case).cells()
        else:  # the statistics then take neighbouring rows for groups of the usual size
            more = [UNKNOWN_GROUP.format(k * len(group.labels or ()) // data.rows) for k in range(rows)]
        group = Column.of_labels(group.name, [*group.cells(), *more], group.position)
    if time:
        timed = locate(table, layout.time, layout) if strict_dates else present(list(layout.time))
        later = Dates(time.name, np.full(rows, np.nan))
        if timed:
            later = dates.read_time(table, timed, layout.date_order, layout.part_of_year, strict=strict_dates).column
        time = Dates.of(time).followed_by(later)
    columns = tuple(extended(column, k) for column, k in zip((*data.inputs, *data.targets), places, strict=False))
    split = len(data.inputs)
    numbers = np.append(data.numbers_of(np.arange(data.rows)), table.grid.row_numbers)
    data = replace(data, inputs=columns[:split], targets=columns[split:], fixed_test=rows, row_numbers=numbers)
    ids = data.ids
    if ids is not None and loaded.id_column is not None:
        column = present([(first.names[loaded.id_column], loaded.id_column + 1)])
        ids = np.append(ids, table.grid.written(column[0]) if column else [""] * rows)
    shares = tuple(replace(each, values=np.append(each.values, [np.nan] * rows)) for each in data.other_shares)
    data = replace(data, group=group, time=time, ids=ids, other_shares=shares)
    earlier = [replace(note, kind="group_of_training") if note.kind == "group" else note for note in loaded.notes]
    return replace(loaded, data=data, notes=earlier + notes)


def _under_training_names(table: Table, first: Table, layout: Layout) -> Table:
    """Return the table of test variables with the training table's column names.

    The test variables stand for those of the inputs and then the target, whatever their order in the file.
    """
    variables = sorted(first.spans.items(), key=lambda variable: any(k + 1 in layout.targets for k in variable[1]))
    if [len(columns) for _, columns in variables] != [len(columns) for columns in table.spans.values()]:
        wanted = listing(f"{name} ({plural(len(columns), 'column')})" for name, columns in variables)
        raise UserError(f"`test_variables` must match {wanted}, in this order.")
    return replace(table, names=[first.names[k] for _, columns in variables for k in columns])

"""Test rows from another file, sheet or pair of variables."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from nnbench.data.dataset import Column, Dataset
from nnbench.data.tables.columns import without_unanswered_rows
from nnbench.data.tables.match import locate, respelt
from nnbench.data.tables.read import read_table
from nnbench.data.tables.source import TableSource
from nnbench.data.tables.table import Table
from nnbench.errors import UserError, listing, plural


def with_test_rows(data: Dataset, first: Table, path: Path, source: TableSource) -> tuple[Dataset, list[str]]:
    """`data` was made from the table `first`."""
    known = [*data.inputs, *data.targets]
    same_format = path.suffix.lower() == Path(source.file).suffix.lower()
    unset = ["cells"] if same_format else ["cells", "encoding", "separator", "decimal", "variables", "header"]
    reading = source.model_copy(update={**dict.fromkeys(unset), "sheet": source.test_sheet})
    if source.test_variables:
        reading = reading.model_copy(update={"variables": source.test_variables})
    table = read_table(path, reading, [column.name for column in known])
    if source.test_variables:
        table = _under_training_names(table, first, data)
    places, _ = locate(table, known, [], data.layout.width)
    table, notes = without_unanswered_rows(table, places[len(data.inputs) :], data.kind)

    def extended(column: Column, k: int) -> Column:
        if column.labels is None:
            return replace(column, values=np.append(column.values, table.numbers(k).values))
        more = table.labels(k) if source.letter_case == "keep" else respelt(table.labels(k), column.labels)
        return Column.of_labels(column.name, column.cells() + more.cells(), column.position)

    columns = tuple(extended(column, k) for column, k in zip(known, places, strict=True))
    split = len(data.inputs)
    data = replace(data, inputs=columns[:split], targets=columns[split:], fixed_test=table.grid.shape[0])
    return data, [f"test rows: {note}" for note in (*table.notes, *notes)]


def _under_training_names(table: Table, first: Table, data: Dataset) -> Table:
    """The test variables stand for those of the inputs and then the target, whatever their order in the file."""
    targets = {column.position - 1 for column in data.targets}
    variables = sorted(first.groups.items(), key=lambda variable: bool(targets & set(variable[1])))
    if [len(columns) for _, columns in variables] != [len(columns) for columns in table.groups.values()]:
        wanted = listing(f"{name} ({plural(len(columns), 'column')})" for name, columns in variables)
        raise UserError(f"`test_variables` must match {wanted}, in this order.")
    return replace(table, names=[first.names[k] for _, columns in variables for k in columns])

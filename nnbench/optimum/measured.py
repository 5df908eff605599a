"""This module holds the rows that were measured, in the order and with the labels of a model's columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.data.dataset import Dataset
from nnbench.data.encoding import Categorical, Encoding, Numeric, Variable
from nnbench.errors import UserError, listing, within
from nnbench.optimum.result import Value
from nnbench.table_files.cells import fold
from nnbench.table_files.column import Column, side_by_side

if TYPE_CHECKING:
    from nnbench.problems.table.model import TableModel
    from nnbench.table_files.table import Table

_FEWEST_ROWS = 4


@dataclass(frozen=True, eq=False)
class Measured:
    variables: tuple[Variable, ...]  # the model's inputs
    labels: tuple[tuple[str, ...] | None, ...]  # of each input: the model's, then any others that the table has
    inputs: Floats  # (rows, inputs), with NaN in the gaps
    outputs: Floats  # (rows, targets), or (rows, classes) with a 1 for the row's class
    numbers: Indices  # where the rows stand in their file
    ids: tuple[str, ...]  # the table's own name for each row, if it has any
    used: int  # the model reads this many of the inputs; any others follow them, and were dropped by a sweep

    @classmethod
    def of(cls, encoding: Encoding, data: Dataset, used: int) -> Measured:
        """Take the encoding's columns from the table. A separate test table is left out: it must choose nothing."""
        rows = np.arange(data.rows - data.fixed_test)
        if len(rows) < _FEWEST_ROWS:
            raise UserError(f"the search needs at least {_FEWEST_ROWS} measured rows. Give the training table.")
        by_name = {column.name: column for column in data.inputs}
        columns = [_relabelled(by_name[variable.name], variable) for variable in encoding.inputs]
        inputs = side_by_side(columns, rows)
        if empty := [column.name for column, gaps in zip(columns, np.isnan(inputs).T, strict=True) if gaps.all()]:
            raise UserError(f"the table has no values of {listing(empty)}. Give the training table.")
        if classes := encoding.classes:
            codes = _relabelled(data.targets[0], classes).values[rows]
            outputs = (codes[:, None] == np.arange(len(classes.labels))).astype(float)
        else:
            outputs = data.truth(rows)
        labels = tuple(column.labels for column in columns)
        return cls(encoding.inputs, labels, inputs, outputs, data.numbers_of(rows), data.ids_of(rows), used)

    @property
    def names(self) -> list[str]:
        """The names of the inputs."""
        return [variable.name for variable in self.variables]

    @cached_property
    def filled(self) -> Floats:
        """The inputs with their gaps filled as the model fills them."""
        fills = [
            variable.labels.index(variable.fill or "") if isinstance(variable, Categorical) else variable.fill
            for variable in self.variables
        ]
        return np.where(np.isnan(self.inputs), fills, self.inputs)

    def transformed(self, settings: Floats) -> Floats:
        """Return the settings as the networks see them, with the log or the root of each skewed input."""
        pairs = zip(self.variables, settings.T, strict=True)
        return np.column_stack(
            [variable.transformed(values) if isinstance(variable, Numeric) else values for variable, values in pairs]
        )

    def columns(self, settings: Floats) -> list[Column]:
        """Return the settings as the columns that the model takes."""
        return [Column(*column) for column in zip(self.names, settings.T, self.labels, strict=True)][: self.used]

    def target_columns(self, encoding: Encoding) -> list[Column]:
        """Return the outputs in the form that a model is fitted on."""
        if classes := encoding.classes:
            codes = np.where(self.outputs.any(axis=1), self.outputs.argmax(axis=1), len(classes.labels))
            return [Column(classes.name, codes.astype(float), (*classes.labels, ""))]
        return [Column(target.name, values) for target, values in zip(encoding.targets, self.outputs.T, strict=True)]

    def spelt(self, setting: Floats) -> tuple[Value, ...]:
        """Return one setting as the user reads it: a number or a label for each input, and None for a gap."""
        return tuple(
            None if np.isnan(value) else labels[int(value)] if labels else value + 0.0
            for value, labels in zip(setting.tolist(), self.labels, strict=True)
        )

    def some_rows(self, most: int) -> Indices:
        """Return the indices of at most `most` evenly spaced rows."""
        return np.arange(0, len(self.inputs), -(-len(self.inputs) // most))


def _relabelled(column: Column, variable: Variable) -> Column:
    """Return the column with its labels numbered as the model numbers them. Labels new to the model follow."""
    if not isinstance(variable, Categorical):
        return column
    labels = tuple(dict.fromkeys((*variable.labels, *(column.labels or ()))))
    codes = np.array([*map(labels.index, column.labels or ()), np.nan])
    return Column(column.name, codes[np.nan_to_num(column.values, nan=-1).astype(int)], labels)


def read_measured(model: TableModel, source: Any, options: dict[str, Any]) -> Dataset:
    """Read the rows that have all their targets, from a file with the options for reading it, or from a DataFrame."""
    import pandas as pd

    from nnbench.table_files.find import Wanted, read_table, table_of_frame
    from nnbench.table_files.keys import Reading

    layout = model.layout
    as_in_training = {"missing": layout.missing, "real": layout.real}
    if not isinstance(source, str | PathLike):
        return _dataset(model, table_of_frame(pd.DataFrame(source), Reading.parse(as_in_training | options)))
    reading = Reading.parse(as_in_training | {"transpose": layout.transposed or None} | options)
    wanted = Wanted([*model.inputs, *model.targets], known=True, complete=True, totals=layout.totals)
    with within(source):
        return _dataset(model, read_table(Path(source), reading, wanted))


def _dataset(model: TableModel, table: Table) -> Dataset:
    """Find the model's inputs and targets in the table, and return the rows that have their targets."""
    from nnbench.data.reading.new_rows import like_training, locate
    from nnbench.table_files import roles

    encoding, layout, classes = model.encoding, model.layout, model.encoding.classes
    layout = replace(layout, width=layout.width or len(encoding.columns))
    one_hot = classes is not None and len(layout.targets) > 1  # a column for each class, under its name
    known = [(variable.name, variable.position) for variable in (*encoding.inputs, *encoding.targets)]
    if classes and one_hot:
        known[-1:] = zip(classes.labels, layout.targets, strict=False)
    table = like_training(table, layout)
    places = locate(table, known, layout)
    of_inputs, of_targets = places[: len(encoding.inputs)], places[len(encoding.inputs) :]
    table = table.rows(roles.answered(table, of_targets, "classification" if classes else "regression"))

    def read(variables: Sequence[Variable], columns: list[int]) -> tuple[Column, ...]:
        return tuple(
            replace(table.labels(k, each.labels) if isinstance(each, Categorical) else table.numbers(k), name=each.name)
            for each, k in zip(variables, columns, strict=True)
        )

    if classes and one_hot:
        spelling = {fold(label): label for label in classes.labels}
        names = [spelling.get(fold(table.names[k]), table.names[k]) for k in of_targets]
        targets: tuple[Column, ...] = (roles.classes(table, of_targets, names, None),)
    else:
        targets = read(encoding.targets, of_targets)
    dropped = [k for k, name in enumerate(table.names) if name in model.origin.get("dropped_inputs", ())]
    inputs = (*read(encoding.inputs, of_inputs), *(roles.input_column(table, k, False, "keep") for k in dropped))
    data = Dataset(inputs, targets, row_numbers=table.grid.row_numbers)
    k = roles.find_ids(table, [k for k in range(len(table.names)) if k not in (*places, *dropped)], 0)
    return data if k is None else replace(data, ids=np.array(table.grid.written(k)), id_column=table.names[k])

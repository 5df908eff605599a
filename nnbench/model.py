"""A trained network with its preprocessing: predict, save, load."""

from __future__ import annotations

import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from nnbench import files
from nnbench.data.dataset import Column
from nnbench.data.encoding import Categorical, Encoding, Numeric, Variable
from nnbench.errors import UserError, listing, plural, within
from nnbench.network.forward import predict
from nnbench.network.layout import Activation, Floats, Network

if TYPE_CHECKING:
    import pandas as pd

    from nnbench.data.tables.table import Table


@dataclass(frozen=True)
class Model:
    encoding: Encoding
    hidden: tuple[int, ...]
    activation: Activation
    weights: list[float] = field(repr=False)
    table_width: int = 0
    origin: dict[str, Any] = field(default_factory=dict)

    @property
    def inputs(self) -> list[str]:
        return [variable.name for variable in self.encoding.inputs]

    @property
    def targets(self) -> list[str]:
        return [variable.name for variable in self.encoding.targets]

    @property
    def network(self) -> Network:
        widths = [sum(v.width for v in variables) for variables in (self.encoding.inputs, self.encoding.targets)]
        return Network(widths[0], self.hidden, widths[1], self.activation)

    def outputs(self, columns: Sequence[Column]) -> Floats:
        """The network's raw outputs (rows, outputs) for one column of each input."""
        inputs = self.encoding.encode_inputs(columns, np.arange(len(columns[0].values)))
        return predict(self.network, np.array(self.weights), inputs)

    def predict(self, table: Any, **reading: Any) -> pd.DataFrame:
        """A column for each target, from a DataFrame, an array, or a file with the options for reading it.

        What is missing, unseen or far outside the training range is told in warnings.
        """
        import pandas as pd

        from nnbench.data.tables.read import table_of_frame

        if isinstance(table, str | PathLike):
            _, predictions, notes = self.predict_file(Path(table), reading)
        else:
            values = table.values() if isinstance(table, dict) else table
            one_row = len(self.inputs) > 1 and not isinstance(table, pd.DataFrame) and all(map(np.isscalar, values))
            frame = pd.DataFrame([table] if one_row else table)
            predictions, notes = self.predict_table(table_of_frame(frame))
            predictions.index = frame.index
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return predictions

    def predict_file(self, path: Path, reading: dict[str, Any]) -> tuple[Table, pd.DataFrame, list[str]]:
        from nnbench.data.tables.new_rows import read_new_rows
        from nnbench.data.tables.reading import Reading

        with within(path):
            table = read_new_rows(path, Reading.parse(reading), self.encoding, self.table_width)
            return table, *self.predict_table(table)

    def predict_table(self, table: Table) -> tuple[pd.DataFrame, list[str]]:
        import pandas as pd

        from nnbench.data.tables.match import locate, respelt

        places, by_position = locate(table, self.encoding.inputs, self.encoding.targets, self.table_width)
        notes = [*table.notes]
        if by_position:
            notes.append(f"the columns have no names to match, and were taken in the order {listing(self.inputs, 8)}")
        columns = []
        for variable, k in zip(self.encoding.inputs, places, strict=True):
            column = table.numbers(k) if isinstance(variable, Numeric) else respelt(table.labels(k), variable.labels)
            columns.append(column)
            for doubtful, what in _doubts(variable, column):
                if doubtful.any():
                    rows = listing(table.grid.row_numbers[doubtful], most=8)
                    notes.append(f"'{variable.name}' {what} in {plural(int(doubtful.sum()), 'row')}: {rows}")
        outputs = self.outputs(columns)
        if classes := self.encoding.classes:
            return pd.DataFrame({classes.name: np.array(classes.labels, dtype=object)[outputs.argmax(axis=1)]}), notes
        return pd.DataFrame(self.encoding.decode_numbers(outputs), columns=self.targets), notes

    def to_dict(self) -> dict[str, Any]:
        return _adapter().dump_python(self, mode="json")

    @classmethod
    def from_dict(cls, content: object) -> Model:
        try:
            model = _adapter().validate_python(content)
        except ValidationError:
            raise UserError("is not an nnbench model. Take a file from a study's models folder.") from None
        whole = model.inputs and model.targets and model.hidden and min(model.hidden) >= 0
        if not whole or len(model.weights) != model.network.dim or not np.isfinite(model.weights).all():
            raise UserError("is damaged: its weights do not fit its network. Run the study again to rewrite it.")
        return model

    def to_json(self) -> str:
        return json.dumps({"format": files.FORMAT, **self.to_dict()}, ensure_ascii=False, indent=1) + "\n"

    def save(self, path: str | PathLike[str]) -> None:
        files.write(Path(path), self.to_json())


def load_model(path: str | PathLike[str]) -> Model:
    """Read a model from a study's `models` folder. The file is data only: nothing in it is executed."""
    with within(path):
        return Model.from_dict(files.read_stored(Path(path)))


@cache
def _adapter() -> TypeAdapter[Model]:
    return TypeAdapter(Model)


def _doubts(variable: Variable, column: Column) -> list[tuple[Any, str]]:
    fill = f"{variable.fill:g}" if isinstance(variable, Numeric) else variable.fill
    missing = np.isnan(column.values), f"is missing, and was taken as {fill},"
    if isinstance(variable, Categorical):
        unseen = listing(sorted(set(column.labels or ()) - set(variable.labels)), most=5)
        codes = variable.codes(column, np.arange(len(column.values)))
        return [missing, (codes < 0, f"has a label that training never saw ({unseen})")]
    far = variable.is_far(column.values)
    return [missing, (far, f"is far outside the training range {variable.low:g} to {variable.high:g}")]

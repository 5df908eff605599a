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
from nnbench.arrays import Floats
from nnbench.data.dataset import Column
from nnbench.data.encoding import Encoding
from nnbench.data.tables.reading import Layout
from nnbench.errors import UserError, within
from nnbench.models.network.forward import predict
from nnbench.models.network.layout import Activation, Network

if TYPE_CHECKING:
    import pandas as pd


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
        from nnbench.data.tables.new_rows import read_new_rows

        rows = read_new_rows(table, reading, self.encoding, self.layout)
        for note in rows.notes:
            warnings.warn(note, stacklevel=2)
        return self.answers(rows.columns).set_axis(rows.index)

    def answers(self, columns: Sequence[Column]) -> pd.DataFrame:
        import pandas as pd

        outputs = self.outputs(columns)
        if classes := self.encoding.classes:
            return pd.DataFrame({classes.name: np.array(classes.labels, dtype=object)[outputs.argmax(axis=1)]})
        return pd.DataFrame(self.encoding.decode_numbers(outputs), columns=self.targets)

    @property
    def layout(self) -> Layout:
        return Layout(self.table_width)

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

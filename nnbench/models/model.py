"""A stored model: one trained network or a committee of them, with all that prepares their rows."""

from __future__ import annotations

import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from nnbench import files
from nnbench.arrays import Floats
from nnbench.data.dataset import Column
from nnbench.data.encoding import Encoding
from nnbench.data.tables.keys import Layout
from nnbench.errors import UserError, within
from nnbench.models.predictor import NetworkPredictor

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Model:
    members: tuple[NetworkPredictor, ...] = field(repr=False)
    layout: Layout = field(default_factory=Layout)
    origin: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def encoding(self) -> Encoding:
        """Its columns, with the ranges and labels that any member has seen."""
        return Encoding.joined([member.encoding for member in self.members])

    @property
    def inputs(self) -> list[str]:
        return [variable.name for variable in self.encoding.inputs]

    @property
    def targets(self) -> list[str]:
        return [variable.name for variable in self.encoding.targets]

    def estimates(self, columns: Sequence[Column]) -> Floats:
        """The members' mean, from a column for each input: (rows, targets), or probabilities (rows, classes)."""
        rows, classes = np.arange(len(columns[0].values)), self.encoding.classes
        total = sum(member.estimates(columns, rows, classes.labels if classes else None) for member in self.members)
        return np.asarray(total) / len(self.members)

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

        estimates = self.estimates(columns)
        if classes := self.encoding.classes:
            return pd.DataFrame({classes.name: np.array(classes.labels, dtype=object)[estimates.argmax(axis=1)]})
        return pd.DataFrame(estimates, columns=self.targets)

    def to_dict(self) -> dict[str, Any]:
        """A single network's keys stand at the top, where a reader looks for them."""
        content = _adapter().dump_python(self, mode="json")
        return content.pop("members")[0] | content if len(self.members) == 1 else content

    @classmethod
    def from_dict(cls, content: Any) -> Model:
        try:
            # Format 1 kept only the width of a table's layout.
            defaults = {"members": [content], "layout": {"width": content.get("table_width", 0)}}
            model = _adapter().validate_python(defaults | content)
        except (ValidationError, AttributeError):
            raise UserError("is not an nnbench model. Take a file from a study's models folder.") from None
        if not model.members or not all(member.is_whole(model.members[0]) for member in model.members):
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

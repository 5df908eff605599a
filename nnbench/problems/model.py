"""A stored model is a trained network, a committee of them or a reference model, with the encoding of its columns."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from pydantic import TypeAdapter, ValidationError

from nnbench import files
from nnbench.data.encoding import Encoding
from nnbench.errors import UserError
from nnbench.problems.table.reference_predictors import (
    KernelPredictor,
    StoredPredictor,
    TreesPredictor,
)
from nnbench.table_files.keys import Layout

if TYPE_CHECKING:
    import pandas as pd

Stored = TypeVar("Stored")


@dataclass(frozen=True)
class Model:
    """A trained model, as `nnbench.load_model` returns it.

    A model of a table can `predict`, and one of a series can `forecast`. Each refuses the other with a UserError.
    """

    KIND: ClassVar[str]

    members: tuple[StoredPredictor, ...] = field(repr=False)
    layout: Layout = field(default_factory=Layout)  # how its table was read
    origin: dict[str, Any] = field(default_factory=dict)  # for people to read: its study, algorithm and scores

    @cached_property
    def encoding(self) -> Encoding:
        """The model's columns, with the ranges and labels that any member has seen."""
        return Encoding.joined([member.encoding for member in self.members])

    @property
    def inputs(self) -> list[str]:
        """The names of the input columns."""
        return [variable.name for variable in self.encoding.inputs]

    @property
    def targets(self) -> list[str]:
        """The names of the target columns."""
        return [variable.name for variable in self.encoding.targets]

    def predict(self, table: Any, **options: Any) -> pd.DataFrame:
        """Return a DataFrame with a column for each target, and a row for each row of `table`.

        table: a DataFrame, an array, or the path of a file, with the model's input columns.
        options: `interval`, such as 0.9, adds prediction intervals, and `probabilities=True` adds a column for each
            class. Any others say how to read the table, such as `sheet` or `header`.

        The model of a series raises UserError.
        """
        raise UserError(ONLY_FORECASTS)

    def predict_proba(self, table: Any, **reading: Any) -> pd.DataFrame:
        """Return a DataFrame with the probability of each class, and a row for each row of `table`.

        table: a DataFrame, an array, or the path of a file, with the model's input columns.
        reading: options that say how to read the table, such as `sheet` or `header`.

        A model of numbers or of a series raises UserError.
        """
        raise UserError(ONLY_FORECASTS)

    def forecast(self, table: Any, steps: int | None = None, **options: Any) -> pd.DataFrame:
        """Return a DataFrame with the values that follow a series' last one, and a band around them.

        table: the series so far, as a DataFrame, a pandas Series, an array, or the path of a file.
        steps: how many steps to forecast; by default the horizon that the model was trained for.
        options: `interval` is the level of the band, 0.9 by default. Any others say how to read the table, such as
            `sheet` or `header`.

        The model of a table raises UserError.
        """
        raise UserError(ONLY_PREDICTS)

    def to_dict(self) -> dict[str, Any]:
        """Return the model as JSON's plain values.

        The keys of a single member stand at the top level, where a reader looks for them.
        """
        content: dict[str, Any] = {"kind": self.KIND} | as_stored(self)
        return content.pop("members")[0] | content if len(self.members) == 1 else content

    @classmethod
    def from_dict(cls, content: dict[str, Any]) -> Self:
        """Rebuild a model from what `to_dict` returned. Raise UserError if the content is damaged."""
        model = from_stored(cls, {"members": [content]} | content)
        if not model.members or not all(member.is_whole(model.members[0]) for member in model.members):
            raise UserError("is damaged: its weights do not fit its shape. Run the study again to rewrite it.")
        return model

    def to_json(self) -> str:
        """Return the text of the model's file."""
        # Trees and kernels hold too many numbers to give each a line.
        indent = None if isinstance(self.members[0], TreesPredictor | KernelPredictor) else 1
        return json.dumps({"format": files.FORMAT, **self.to_dict()}, ensure_ascii=False, indent=indent) + "\n"

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to `path` as JSON, which `nnbench.load_model` reads."""
        files.write(Path(path), self.to_json())


ONLY_FORECASTS = "this model continues a series. Use `nnbench forecast`, or `forecast` in Python."
ONLY_PREDICTS = "this model was trained without `lags`, so it cannot continue a series. Use `predict`."
NO_MODEL = "is not an nnbench model. Take a file from a study's models folder."


def as_stored(instance: Any) -> dict[str, Any]:
    """Return a model or one of its members as JSON's plain values."""
    return _adapter(type(instance)).dump_python(instance, mode="json")


def from_stored(kind: type[Stored], content: Any) -> Stored:
    """Build an instance of `kind` from JSON's plain values. Raise UserError if they do not fit it."""
    try:
        return _adapter(kind).validate_python(content)
    except ValidationError:
        raise UserError(NO_MODEL) from None


_adapter: Any = cache(TypeAdapter)

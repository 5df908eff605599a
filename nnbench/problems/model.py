"""A stored model: one trained network, a committee of them, or a reference model, with all that prepares their rows."""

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
    """A model of a table can `predict`, and one of a series can `forecast`. Each refuses the other."""

    KIND: ClassVar[str]

    members: tuple[StoredPredictor, ...] = field(repr=False)
    layout: Layout = field(default_factory=Layout)  # how its table was read
    origin: dict[str, Any] = field(default_factory=dict)  # for people to read: its study, algorithm and scores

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

    def predict(self, table: Any, **options: Any) -> pd.DataFrame:
        raise UserError(ONLY_FORECASTS)

    def predict_proba(self, table: Any, **reading: Any) -> pd.DataFrame:
        raise UserError(ONLY_FORECASTS)

    def forecast(self, table: Any, steps: int | None = None, **options: Any) -> pd.DataFrame:
        raise UserError(ONLY_PREDICTS)

    def to_dict(self) -> dict[str, Any]:
        """A single network's keys stand at the top, where a reader looks for them."""
        content: dict[str, Any] = {"kind": self.KIND} | as_stored(self)
        return content.pop("members")[0] | content if len(self.members) == 1 else content

    @classmethod
    def from_dict(cls, content: dict[str, Any]) -> Self:
        model = from_stored(cls, {"members": [content]} | content)
        if not model.members or not all(member.is_whole(model.members[0]) for member in model.members):
            raise UserError("is damaged: its weights do not fit its shape. Run the study again to rewrite it.")
        return model

    def to_json(self) -> str:
        # Trees and kernels hold too many numbers to give each a line.
        indent = None if isinstance(self.members[0], TreesPredictor | KernelPredictor) else 1
        return json.dumps({"format": files.FORMAT, **self.to_dict()}, ensure_ascii=False, indent=indent) + "\n"

    def save(self, path: str | PathLike[str]) -> None:
        files.write(Path(path), self.to_json())


ONLY_FORECASTS = "this model continues a series. Use `nnbench forecast`, or `forecast` in Python."
ONLY_PREDICTS = "this model was trained without `lags`, so it cannot continue a series. Use `predict`."
NO_MODEL = "is not an nnbench model. Take a file from a study's models folder."


def as_stored(instance: Any) -> dict[str, Any]:
    """A model or one of its members as JSON's plain values."""
    return _adapter(type(instance)).dump_python(instance, mode="json")


def from_stored(kind: type[Stored], content: Any) -> Stored:
    try:
        return _adapter(kind).validate_python(content)
    except ValidationError:
        raise UserError(NO_MODEL) from None


_adapter: Any = cache(TypeAdapter)

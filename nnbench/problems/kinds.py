"""This module knows all three kinds of problem, so that stored specifications and models of any kind can be read."""

from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from nnbench import files
from nnbench.errors import UserError, within
from nnbench.problems.function.spec import FunctionSpec
from nnbench.problems.model import NO_MODEL, ONLY_FORECASTS, Model
from nnbench.problems.series.model import SeriesModel
from nnbench.problems.series.references import FORECASTS
from nnbench.problems.series.spec import SeriesSpec
from nnbench.problems.table.model import TableModel
from nnbench.problems.table.references import REFERENCES
from nnbench.problems.table.spec import TableSpec

AnyProblem = Annotated[FunctionSpec | TableSpec | SeriesSpec, Field(discriminator="kind")]

REFERENCE_MODELS = {name: model.summary for models in (REFERENCES, FORECASTS) for name, model in models.items()}

_MODELS: dict[str, type[Model]] = {kind.KIND: kind for kind in (TableModel, SeriesModel)}


def load_model(path: str | PathLike[str]) -> Model:
    """Read a model from a study's `models` folder. The file is data only: nothing in it is executed."""
    with within(path):
        content = files.read_stored(Path(path))
        try:
            content = _migrated(content) if content and content["format"] < 3 else content or {}
            kind = _MODELS[content["kind"]]
        except (LookupError, TypeError, AttributeError):
            raise UserError(NO_MODEL) from None
        return kind.from_dict(content)


def load_table_model(path: Path) -> TableModel:
    """Read a model as `load_model` does, but refuse the model of a series."""
    if not isinstance(model := load_model(path), TableModel):
        raise UserError(ONLY_FORECASTS)
    return model


def _migrated(old: dict[str, Any]) -> dict[str, Any]:
    """Add the keys that the model file of an older format lacks.

    Formats 1 and 2 did not name the kind, and format 1 kept only the width of a table's layout.
    """
    return {
        "kind": "series" if old.get("forecasting") else "table",
        "layout": {"width": old.get("table_width", 0)},
    } | old

"""A stored model: one trained network or a committee of them, with all that prepares their rows."""

from __future__ import annotations

import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from math import ceil, floor
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from nnbench import files
from nnbench.arrays import Floats
from nnbench.data.encoding import Encoding
from nnbench.errors import UserError, plural, within
from nnbench.problems.series.cutting import lay_out
from nnbench.problems.series.forecast import LEVEL, Forecasting
from nnbench.problems.table.predictor import NetworkPredictor
from nnbench.tables.column import Column
from nnbench.tables.keys import Layout

if TYPE_CHECKING:
    import pandas as pd

    from nnbench.data.reading.new_rows import NewRows

_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Model:
    members: tuple[NetworkPredictor, ...] = field(repr=False)
    layout: Layout = field(default_factory=Layout)
    errors: tuple[tuple[float, ...], ...] = field(default=(), repr=False)  # see `bounds`
    origin: dict[str, Any] = field(default_factory=dict)
    forecasting: Forecasting | None = field(default=None, repr=False)

    @cached_property
    def encoding(self) -> Encoding:
        """Its columns, with the ranges and labels that any member has seen."""
        if self.forecasting:
            return self.forecasting.columns
        return Encoding.joined([member.encoding for member in self.members])

    @property
    def inputs(self) -> list[str]:
        return [variable.name for variable in self.encoding.inputs]

    @property
    def targets(self) -> list[str]:
        return [variable.name for variable in self.encoding.targets]

    def estimates(self, columns: Sequence[Column]) -> Floats:
        """From a column for each input: the members' mean probabilities (rows, classes), or numbers (rows, targets).

        For numbers it is the median, as one network can swing far away where it saw no rows.
        """
        classes, count = self.encoding.classes, len(columns[0].values)
        blocks = []
        for rows in np.array_split(np.arange(count), 1 + count // _ROWS_AT_ONCE):
            each = [member.estimates(columns, rows, classes.labels if classes else None) for member in self.members]
            blocks.append((np.mean if classes else np.median)(each, axis=0))
        return np.vstack(blocks)

    def bounds(self, estimates: Floats, level: float) -> tuple[Floats, Floats]:
        """A conformal prediction interval around estimates (rows, targets).

        `errors` has for each target the sorted sizes of its errors on held-out rows, after its transform.
        """
        if not 0 < level < 1:
            raise UserError(f"the interval's level is {level:g}, but should be a share such as 0.9.")
        if self.encoding.classes:
            raise UserError("a model of classes has probabilities, not intervals. Ask for those.")
        if not self.errors:
            raise UserError("this model has no held-out errors to make an interval from. Use the study's best model.")
        ends = []
        for target, errors, values in zip(self.encoding.numeric_targets, self.errors, estimates.T, strict=True):
            if (rank := ceil((len(errors) + 1) * level - 1e-9)) > len(errors):
                most = floor(1000 * len(errors) / (len(errors) + 1)) / 1000
                raise UserError(
                    f"{len(errors)} held-out errors cannot give a level of {level:g}. Ask for {most} or less."
                )
            ends.append([target.restored(target.transformed(values) + side * errors[rank - 1]) for side in (-1, 1)])
        low, high = np.transpose(ends, (1, 2, 0))
        return low, high

    def predict(
        self, table: Any, *, interval: float | None = None, probabilities: bool = False, **reading: Any
    ) -> pd.DataFrame:
        """A column for each target, from a DataFrame, an array, or a file with the options for reading it.

        `interval`, such as 0.9, adds each target's `low` and `high`; `probabilities` adds a column for each class.
        What is missing, unseen or far outside the training range is told in warnings.
        """
        rows = self.read(table, reading)
        answers, remarks = self.answers(rows.columns, interval, probabilities)
        for note in (*rows.notes, *remarks):
            warnings.warn(note, stacklevel=2)
        return answers.set_axis(rows.index)

    def read(self, table: Any, reading: dict[str, Any]) -> NewRows:
        """The rows to predict for."""
        from nnbench.data.reading.new_rows import read_new_rows

        if self.members[0].linear:
            raise UserError("this model continues a series. Use `nnbench forecast`, or `forecast` in Python.")
        return read_new_rows(table, reading, self.encoding, self.layout)

    def forecast(
        self, table: Any, steps: int | None = None, *, interval: float | None = None, **reading: Any
    ) -> pd.DataFrame:
        """The values after the series' last one, with `low` and `high` of a band whose level is 0.9 by default.

        The index holds their dates, or else their steps from 1. What the table lacks is told in warnings.
        """
        frame, remarks = self.continued(table, steps, interval, reading)
        for remark in remarks:
            warnings.warn(remark, stacklevel=2)
        return frame

    def continued(
        self, table: Any, steps: int | None, interval: float | None, reading: dict[str, Any]
    ) -> tuple[pd.DataFrame, list[str]]:
        import pandas as pd

        from nnbench.data.reading.new_rows import read_new_rows

        if not self.forecasting:
            raise UserError("this model was trained without `lags`, so it cannot continue a series. Use `predict`.")
        series = self.forecasting.series
        if isinstance(table, pd.Series | pd.DataFrame) and isinstance(table.index, pd.DatetimeIndex):
            table = table.rename(series.target) if isinstance(table, pd.Series) else table
            names = [name for name, _ in self.layout.time]
            if len(names) == 1 and names[0] not in pd.DataFrame(table):
                table = table.rename_axis(names[0]).reset_index()
        rows = read_new_rows(table, reading, self.encoding, self.layout)
        columns = [replace(column, name=name) for column, name in zip(rows.columns, self.inputs, strict=True)]
        timeline = lay_out(columns, rows.time, rows.table.grid.row_numbers, series.calendar)
        steps, level = series.horizon if steps is None else steps, LEVEL if interval is None else interval
        found = self.forecasting.forecast(self.members, timeline, steps, level)
        index = pd.Index(np.arange(1, steps + 1), name="step")
        if series.calendar:
            title = self.layout.time[0][0] if len(self.layout.time) == 1 else "date"
            index = pd.to_datetime(np.round(series.calendar.times(found.numbers) * 1000), unit="ms").rename(title)
        names = [series.target, f"low {series.target}", f"high {series.target}"]
        frame = pd.DataFrame(dict(zip(names, (found.values, *(found.band or ())), strict=False)), index)
        # A series fills its gaps in its own way, and says so.
        return frame, [*(note for note in rows.notes if "' is missing" not in note), *found.remarks]

    def predict_proba(self, table: Any, **reading: Any) -> pd.DataFrame:
        """A column for each class, under its label."""
        answers = self.predict(table, probabilities=True, **reading).iloc[:, 1:]
        return answers.set_axis(self.encoding.classes.labels if self.encoding.classes else (), axis=1)

    def answers(
        self, columns: Sequence[Column], interval: float | None = None, probabilities: bool = False
    ) -> tuple[pd.DataFrame, list[str]]:
        """The targets come first. Also gives remarks on what cannot be right."""
        import pandas as pd

        estimates, classes = self.estimates(columns), self.encoding.classes
        if probabilities and not classes:
            raise UserError("a model of numbers has intervals, not probabilities. Ask for those.")
        names, values = self.targets, list(estimates.T)
        if interval is not None:
            low, high = self.bounds(estimates, interval)
            names = names + [f"{end} {name}" for name in names for end in ("low", "high")]
            values += [ends[:, k] for k in range(estimates.shape[1]) for ends in (low, high)]
        if classes:
            names = names + [f"probability {label}" for label in classes.labels if probabilities]
            values = [np.array(classes.labels, dtype=object)[estimates.argmax(axis=1)], *values][: len(names)]
        negative = self.encoding.wrongly_negative(estimates)
        remarks = [f"{plural(negative, 'prediction')} came out below zero, although no training target was"] * bool(
            negative
        )
        return pd.DataFrame(dict(enumerate(values))).set_axis(names, axis=1), remarks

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

"""The model of a series reads the values so far, and forecasts those that follow."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field, replace
from datetime import timedelta, timezone
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from nnbench.data.encoding import Encoding
from nnbench.problems.model import Model
from nnbench.problems.series.forecast import LEVEL, Forecasting
from nnbench.problems.series.methods.corrector import Corrector
from nnbench.problems.series.timeline import lay_out

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class SeriesModel(Model):
    KIND: ClassVar[str] = "series"

    members: tuple[Corrector, ...] = field(repr=False)
    forecasting: Forecasting = field(kw_only=True, repr=False)

    @cached_property
    def encoding(self) -> Encoding:
        """The columns of the user's table, the target first, and not the lagged ones that the networks see."""
        return self.forecasting.columns

    def forecast(
        self, table: Any, steps: int | None = None, *, interval: float | None = None, **reading: Any
    ) -> pd.DataFrame:
        """Return a DataFrame with the values that follow the series' last one, and a band around them.

        table: the series so far, as a DataFrame, a pandas Series, an array, or the path of a file. Inputs that are
            known ahead stand in further rows, whose target is empty.
        steps: how many steps to forecast; by default the horizon that the model was trained for.
        interval: the level of the band; 0.9 by default.
        reading: options that say how to read the table, such as `sheet` or `header`.

        The columns are the target, `low <target>` and `high <target>`; a model without held-out errors has only the
        first. The index holds the dates, or else the steps from 1. What the table lacks is told in warnings.
        """
        frame, remarks = self.continued(table, steps, interval, reading)
        for remark in remarks:
            warnings.warn(remark, stacklevel=2)
        return frame

    def continued(
        self, table: Any, steps: int | None, interval: float | None, reading: dict[str, Any]
    ) -> tuple[pd.DataFrame, list[str]]:
        """Return what `forecast` does, together with the remarks that it would give as warnings."""
        import pandas as pd

        from nnbench.data.reading.new_rows import read_new_rows

        series = self.forecasting.series
        if isinstance(table, pd.Series | pd.DataFrame) and isinstance(table.index, pd.DatetimeIndex):
            table = table.rename(series.target) if isinstance(table, pd.Series) else table
            names = [name for name, _ in self.layout.time]
            if len(names) == 1 and names[0] not in pd.DataFrame(table):
                table = table.rename_axis(names[0]).reset_index()
        rows = read_new_rows(table, reading, self.encoding, self.layout, history=True)
        columns = [replace(column, name=name) for column, name in zip(rows.columns, self.inputs, strict=True)]
        timeline = lay_out(columns, rows.time, rows.table.grid.row_numbers, series.calendar)
        steps, level = series.horizon if steps is None else steps, LEVEL if interval is None else interval
        forecast = self.forecasting.forecast(self.members, timeline, steps, level)
        index = pd.Index(np.arange(1, steps + 1), name="step")
        if series.calendar:
            title = self.layout.time[0][0] if len(self.layout.time) == 1 else "date"
            milliseconds = np.round(timeline.clock(series.calendar, forecast.numbers) * 1000)
            zone = None if timeline.offset is None else timezone(timedelta(seconds=timeline.offset))
            index = pd.to_datetime(milliseconds, unit="ms").tz_localize(zone).rename(title)
        names = [series.target, f"low {series.target}", f"high {series.target}"]
        frame = pd.DataFrame(dict(zip(names, (forecast.values, *(forecast.band or ())), strict=False)), index)
        # A series fills its gaps in its own way, and says so.
        return frame, [*(note for note in rows.notes if "' is missing" not in note), *forecast.remarks]

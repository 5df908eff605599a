"""Carries out the command `forecast`."""

from pathlib import Path
from typing import Any

from nnbench.cli.predictions import table_file, write_table
from nnbench.cli.terminal import say
from nnbench.errors import UserError
from nnbench.problems.kinds import load_model
from nnbench.problems.model import ONLY_PREDICTS
from nnbench.problems.series.calendar import spelt
from nnbench.problems.series.model import SeriesModel


def write_forecast(
    model: Path, source: Path, steps: int | None, output: Path | None, interval: float | None, reading: dict[str, Any]
) -> None:
    """Forecast the series in `source` with a saved model, and write the table to `output` or else print it."""
    file = table_file(output, model, source)
    if not isinstance(loaded := load_model(model), SeriesModel):
        raise UserError(ONLY_PREDICTS)
    frame, remarks = loaded.continued(source, steps, interval, reading)
    for remark in remarks:
        say(remark)
    if frame.index.dtype.kind == "M":
        offset = frame.index[0].utcoffset()
        seconds = frame.index.tz_localize(None).to_numpy("datetime64[ms]").astype(float) / 1000
        dates = spelt(seconds, None if offset is None else offset.total_seconds())
        frame = frame.set_axis(dates).rename_axis(frame.index.name)
    names = [*frame.columns[:1].map("predicted {}".format), *frame.columns[1:]]
    write_table(frame.set_axis(names, axis=1).reset_index(), file)

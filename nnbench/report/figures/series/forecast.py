"""This figure shows a model's forecast past the end of its series, with its band."""

from dataclasses import replace
from typing import Any

import numpy as np

from nnbench.problems.series.spec import SeriesSpec
from nnbench.report.figures.chart import Axis, Chart, Key, Line, Mark, Panel
from nnbench.report.figures.model._of_model import OfModel
from nnbench.report.figures.voice import TRUTH, Voice, band
from nnbench.study.records import BestModel


class ForecastPlot(OfModel):
    ORDER = 10

    @classmethod
    def suits(cls, model: BestModel) -> bool:
        """Return whether the model has a stored forecast beyond the end of its series."""
        return model.outlook is not None

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the caption's values: the model's `method`, and the `level` of the interval."""
        return super().facts(voice) | {"level": self._level}

    @property
    def _level(self) -> str:
        """The level of the forecast's interval as text, such as "90%"."""
        assert self.model.outlook
        return f"{100 * self.model.outlook.level:g}%"

    def chart(self, voice: Voice) -> Chart:
        """Return one panel of the series' last values, followed by the forecast and its interval."""
        forecast, level, spec = self.model.outlook, self._level, self.problem.spec
        assert forecast and isinstance(spec, SeriesSpec)
        look = replace(voice.looks[self.problem.method_of(self.model)], dashes=())
        # From the last known value, so that a single step has a line and a band too.
        times = np.array(forecast.past_times[-1:] + forecast.times)
        values, low, high = (
            np.array(forecast.past[-1:] + ahead) for ahead in (forecast.values, forecast.low, forecast.high)
        )
        interval = replace(band(times, low, high, look.colour), tint=0.25)
        marks: list[Mark] = [
            interval,
            Line(forecast.past_times, forecast.past, TRUTH),
            Line(times, values, replace(look, marker="")),
        ]
        marks.append(Line(forecast.times, forecast.values, replace(look, width=0), None if len(times) <= 25 else 0.5))
        x = Axis(voice("date"), "date") if forecast.dated else Axis(voice("step"), "whole")
        keys: list[Key] = [
            (voice("true"), TRUTH),
            (voice("forecast_line"), look),
            (voice("interval", level=level), interval),
        ]
        return Chart([Panel(x, Axis(voice.name(spec.series.target)), marks)], keys, widest=50, height=14)

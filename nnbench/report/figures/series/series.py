"""This figure shows a series over time, with each method's prediction one step ahead."""

from dataclasses import replace
from typing import Any

import numpy as np

from nnbench.arrays import Indices
from nnbench.data.scores import PARTS
from nnbench.problems.predictions import Predictions
from nnbench.problems.series.calendar import Calendar
from nnbench.problems.series.spec import SeriesSpec
from nnbench.problems.table.spec import TableSpec
from nnbench.report.figures.chart import Axis, Chart, Key, Line, Look, Mark, Panel
from nnbench.report.figures.runs._split import OfSplit, ShownRun
from nnbench.report.figures.voice import EDGES, Voice
from nnbench.study.results import ProblemResults

_MOST_TIMES = 120  # with more, the two lines could not be told apart
_TRUTH = Look(width=0.5)
_START = {"validation": Look(dashes=(1, 1.5), width=0.8), "test": Look(dashes=(5, 2.5), width=0.8)}


class Course(OfSplit):
    ORDER = 40
    NEEDS_TRAINING_ROWS = True

    @classmethod
    def suits(cls, problem: ProblemResults[TableSpec], run: ShownRun) -> bool:
        """Return whether the problem is a time series."""
        return isinstance(problem.spec, SeriesSpec)

    @property
    def in_chapter(self) -> bool:
        return True

    def chart(self, voice: Voice) -> Chart:
        """Return a panel for each method. Of a long series, it shows the stretch in which the test rows begin."""
        spec, rows = self.problem.spec, self.runs[0].rows
        assert isinstance(spec, SeriesSpec)
        count = len(rows.part)
        time = np.arange(1.0, count + 1) if rows.time is None else rows.time
        begins = {part: int((rows.part == k).argmax()) for k, part in enumerate(PARTS) if k and k in rows.part}
        first = max(0, min(begins.get("test", count) - _MOST_TIMES // 4, count - _MOST_TIMES))
        drawn = slice(first, first + _MOST_TIMES)
        starts = {part: float(time[at]) for part, at in begins.items() if drawn.start <= at < drawn.stop}
        x = Axis(voice("step"), "whole") if rows.time is None else Axis(voice("date"), "date")
        panels, looks = [], {run.label: replace(voice.looks[run.label], width=1.1, dashes=()) for run in self.runs}
        stretches = _unbroken(np.arange(count)[drawn], rows, spec.series.calendar)
        for run in self.runs:
            marks: list[Mark] = [Line(time[at], run.rows.predicted[at, 0], looks[run.label], 0.5) for at in stretches]
            marks += [Line(time[at], run.rows.true[at, 0], _TRUTH) for at in stretches]
            marks += [Line((start, start), EDGES, _START[part]) for part, start in starts.items()]
            panels.append(Panel(x, Axis(voice.name(spec.series.target), group="y"), marks, voice.label(run.label)))
        keys: list[Key] = [(voice("true"), _TRUTH), *((voice.label(label), look) for label, look in looks.items())]
        keys += [(voice(f"{part}_start"), _START[part]) for part in starts]
        return Chart(panels, keys, narrowest=50 if len(panels) <= 3 else 26, widest=60, height=7)

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the caption's `rows` and `notes`, which say if only a stretch of the series is drawn."""
        count = len(self.runs[0].rows.part)
        return self.facts_with(voice, stretch=count > _MOST_TIMES and _MOST_TIMES)


def _unbroken(places: Indices, rows: Predictions, calendar: Calendar | None) -> list[Indices]:
    """Cut these places among the rows wherever steps were left out. A line across those would show false values."""
    in_file = rows.row.reshape(len(rows.part), -1)[:, 0]
    steps = calendar.numbers(rows.time) if calendar and rows.time is not None else in_file
    return np.split(places, np.flatnonzero(np.diff(steps[places]) > 1) + 1)

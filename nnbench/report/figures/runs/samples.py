"""This figure shows the true and the predicted values, sample by sample."""

from dataclasses import replace
from typing import Any

import numpy as np

from nnbench.problems.series.spec import SeriesSpec
from nnbench.problems.table.spec import TableSpec
from nnbench.report.figures.chart import Axis, Chart, Line, Panel
from nnbench.report.figures.runs._split import MOST_SAMPLES, SAMPLE, OfSplit, ShownRun, has_numbers
from nnbench.report.figures.voice import Voice
from nnbench.study.results import ProblemResults


class Samples(OfSplit):
    ORDER = 42

    @classmethod
    def suits(cls, problem: ProblemResults[TableSpec], run: ShownRun) -> bool:
        """Return True for a regression, unless the figure of a fit or of a series already shows the same."""
        is_fit = run.rows.x is not None and run.part == "train"
        return has_numbers(problem) and not (is_fit or isinstance(problem.spec, SeriesSpec))

    @property
    def in_chapter(self) -> bool:
        return True

    def chart(self, voice: Voice) -> Chart:
        """Return the true and predicted values of the first 100 rows, in a panel for each method and target."""
        panels, truth = [], replace(SAMPLE, width=0.5)
        for run, target, name in self.each_target():
            # In a row, since every nth sample of a cycle would show a false one.
            true, predicted = (values[:MOST_SAMPLES] for values in run.values(target))
            number = np.arange(1, len(true) + 1)
            look = replace(voice.marks_of(run.label, 0.8 if len(true) <= 60 else 0.55), width=0.5, dashes=())
            marks = [Line(number, predicted, look), Line(number, true, replace(truth, size=1.6))]
            x, y = Axis(voice(f"{self.part}_sample"), "whole"), Axis(voice.name(name), group=f"y {name}")
            panels.append(Panel(x, y, marks, voice.label(run.label)))
        keys = [(voice.label(run.label), replace(voice.looks[run.label], dashes=(), width=0.5)) for run in self.runs]
        return Chart(panels, [(voice("true"), truth), *keys], narrowest=26, widest=44, aspect=0.36)

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the caption's `rows` and `notes`, which say if only the first rows are drawn."""
        return self.facts_with(voice, first_rows=self.first_rows)

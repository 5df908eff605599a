"""This figure shows the predicted minus the true value, sample by sample."""

from typing import Any

import numpy as np

from nnbench.problems.table.spec import TableSpec
from nnbench.report.figures.chart import Axis, Chart, Line, Look, Panel
from nnbench.report.figures.runs._split import MOST_SAMPLES, OfSplit, ShownRun, has_numbers
from nnbench.report.figures.voice import EDGES, TRUTH, Voice
from nnbench.study.results import ProblemResults


class Errors(OfSplit):
    ORDER = 44

    @classmethod
    def suits(cls, problem: ProblemResults[TableSpec], run: ShownRun) -> bool:
        """Return whether the targets are numbers."""
        return has_numbers(problem)

    def chart(self, voice: Voice) -> Chart:
        """Return a stem plot of predicted minus true value for the first 100 rows, for each method and target."""
        panels = []
        for run, target, name in self.each_target():
            true, predicted = (values[:MOST_SAMPLES] for values in run.values(target))
            error, number = predicted - true, np.arange(1, len(true) + 1)
            look = voice.marks_of(run.label, 0.8 if len(true) <= 60 else 0.5)
            stems = np.column_stack([np.zeros_like(error), error, np.full_like(error, np.nan)]).ravel()
            marks = [Line(number.repeat(3), stems, Look(look.colour, width=0.5)), Line(EDGES, (0, 0), TRUTH)]
            x, y = Axis(voice(f"{self.part}_sample"), "whole"), Axis(voice("error_of", name=name), group=name)
            panels.append(Panel(x, y, [*marks, Line(number, error, look)], voice.label(run.label)))
        return Chart(panels, narrowest=26, widest=44, aspect=0.36)

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the caption's `rows` and `notes`, which say if only the first rows are drawn."""
        return self.facts_with(voice, first_rows=self.first_rows)

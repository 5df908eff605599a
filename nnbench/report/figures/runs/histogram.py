"""This figure shows a histogram of each method's errors."""

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.problems.table.spec import TableSpec
from nnbench.report.figures.chart import Area, Axis, Chart, Line, Look, Mark, Panel
from nnbench.report.figures.runs._split import OfSplit, ShownRun, has_numbers
from nnbench.report.figures.voice import EDGES, GUIDE, Voice
from nnbench.study.results import ProblemResults


class ErrorHistogram(OfSplit):
    ORDER = 48

    @classmethod
    def suits(cls, problem: ProblemResults[TableSpec], run: ShownRun) -> bool:
        """Return whether the targets are numbers."""
        return has_numbers(problem)

    @property
    def in_chapter(self) -> bool:
        return True

    def counts(self, run: ShownRun, target: int) -> tuple[Indices, Floats]:
        """Return the counts of a run's errors and the edges of their bins.

        The bins are the same for all methods, and one has zero in its middle.
        """
        errors = {each.label: np.subtract(*each.values(target)[::-1]) for each in self.runs}
        half_width = max(float(abs(of_method).max()) for of_method in errors.values()) or 1.0
        bins = 2 * int(np.clip(len(errors[run.label]) ** 0.5, 4, 12)) + 1
        return np.histogram(errors[run.label], bins, (-half_width, half_width))

    def chart(self, voice: Voice) -> Chart:
        """Return a histogram of predicted minus true values for each method and target."""
        panels = []
        for run, target, name in self.each_target():
            counts, edges = self.counts(run, target)
            outline = edges.repeat(2), np.concatenate([[0], counts.repeat(2), [0]])
            colour = voice.looks[run.label].colour
            marks: list[Mark] = [Area(*outline, colour, 0.45), Line(*outline, Look(colour, width=0.7))]
            x = Axis(voice("error_of", name=name), group=f"x {name}")
            y = Axis(voice("samples"), "whole", group=f"y {name}")
            panels.append(Panel(x, y, [*marks, Line((0, 0), EDGES, GUIDE)], voice.label(run.label)))
        return Chart(panels, narrowest=13.5, widest=24, aspect=0.7)

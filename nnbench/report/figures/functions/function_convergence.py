"""This figure shows the best result so far on each function, against the iterations or evaluations of its budget."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from nnbench.analysis.analyse import Analysis
from nnbench.problems.function.spec import FunctionSpec
from nnbench.report.escape import one_line
from nnbench.report.figures.chart import Axis, Chart, Label, Panel
from nnbench.report.figures.functions._errors import error_axis, has_errors, tidy, with_runs
from nnbench.report.figures.plot import Plot
from nnbench.report.figures.progress._curves import losses_at, span, with_curves
from nnbench.report.figures.shapes import Spread
from nnbench.report.figures.voice import Voice
from nnbench.study.results import ProblemResults


@dataclass(frozen=True)
class FunctionConvergence(Plot):
    TOPIC = "functions"
    ORDER = 10

    functions: list[ProblemResults[FunctionSpec]]

    @classmethod
    def of(cls, analysis: Analysis) -> Iterator[Self]:
        """Yield one figure for all benchmark functions that have runs, if there are any."""
        if functions := with_runs(analysis):
            yield cls(functions)

    @property
    def in_chapter(self) -> bool:
        return True

    def chart(self, voice: Voice) -> Chart:
        """Return a panel for each function, with each algorithm's median error during the search."""
        labels = (entry.label for function in self.functions for entry in with_curves(function.entries))
        return Chart([_panel(each, voice) for each in self.functions], voice.keys(labels), narrowest=13.5, aspect=0.72)

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the caption's `notes`: on errors, and on constrained functions."""
        constrained = any(function.spec.constrained for function in self.functions)
        return {"notes": voice.words.remarks(errors=has_errors(self.functions), constrained=constrained)}


def _panel(function: ProblemResults[FunctionSpec], voice: Voice) -> Panel:
    """Return one function's median error curves, by iteration if all budgets count those, and else by evaluations."""
    entries = with_curves(function.entries)
    unit = "iteration" if all(entry.budget.iterations for entry in entries) else "evaluations"
    curves = {}
    for entry in entries:
        starts, last = span([entry], unit)
        x = np.linspace(max(starts), last, 61)
        curves[entry.label] = x, Spread.of(x, tidy(losses_at(entry, unit, x), function.spec)).median
    end, y, marks = max(span(entries, unit)[1], 1), error_axis(function, voice), voice.lines(curves)
    if not any(np.isfinite(median).any() for _, median in curves.values()):
        marks, y = [Label(end / 2, 0, voice("none_feasible"))], replace(y, scale="none", limits=(-1, 1))
    return Panel(Axis(voice(unit), "whole", limits=(0, end)), y, marks, one_line(voice.words.function(function)))

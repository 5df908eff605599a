"""This figure shows box plots of the final results on each function."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from nnbench.analysis.analyse import Analysis
from nnbench.problems.function.spec import FunctionSpec
from nnbench.report.escape import one_line
from nnbench.report.figures.chart import Axis, Chart, Label, Mark, Panel
from nnbench.report.figures.functions._errors import error_axis, has_errors, tidy, with_runs
from nnbench.report.figures.plot import Plot
from nnbench.report.figures.progress._curves import with_curves
from nnbench.report.figures.scores._boxes import box_marks
from nnbench.report.figures.shapes import BoxAndWhiskers
from nnbench.report.figures.voice import Voice
from nnbench.study.results import ProblemResults


@dataclass(frozen=True)
class FunctionBoxes(Plot):
    TOPIC = "functions"
    ORDER = 20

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
        """Return a panel for each function, with a box plot of each algorithm's final errors."""
        labels = list(dict.fromkeys(entry.label for each in self.functions for entry in with_curves(each.entries)))
        panels = [_panel(function, labels, voice) for function in self.functions]
        return Chart(panels, narrowest=max(14.5, 5 + 1.1 * len(labels)), aspect=0.72)

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the caption's `notes`: on outliers, on errors, and on infeasible runs."""
        entries = (entry for function in self.functions for entry in function.entries)
        infeasible = any(len(entry.scored) < len(entry.ok) for entry in entries)
        return {"notes": voice.words.remarks(outliers=True, errors=has_errors(self.functions), infeasible=infeasible)}


def _panel(function: ProblemResults[FunctionSpec], labels: list[str], voice: Voice) -> Panel:
    """Return one function's box plots of final errors, in the order of `labels`, with counts of infeasible runs."""
    boxes: list[Mark] = []
    counts: list[Mark] = []
    for entry in with_curves(function.entries):
        at = labels.index(entry.label)
        final = tidy(np.array([run.scores["loss"] for run in entry.ok]), function.spec)
        if len(feasible := final[np.isfinite(final)]):
            boxes += box_marks(BoxAndWhiskers.of(feasible), at, voice, entry.label, every=False)
        if len(feasible) < len(final):
            counts.append(Label(at, np.inf, f"({len(final) - len(feasible)})", hang=0, size=0.8))
    x, y = Axis(names=[voice.label(label) for label in labels]), error_axis(function, voice)
    y = replace(y, headroom=bool(counts), scale=y.scale if boxes else "none")
    return Panel(x, y, boxes + counts, one_line(voice.words.function(function)))

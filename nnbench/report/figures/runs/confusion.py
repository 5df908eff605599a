"""This figure shows the confusion matrix of each method."""

from typing import Any

import numpy as np

from nnbench.data import scores
from nnbench.problems.table.spec import TableSpec
from nnbench.report.figures.chart import Area, Axis, Chart, Label, Line, Look, Mark, Panel
from nnbench.report.figures.runs._split import OfSplit, ShownRun, has_few_classes
from nnbench.report.figures.voice import EDGES, Voice
from nnbench.study.results import ProblemResults

_MOST_CLASSES_WITH_SHARES = 8


class Confusion(OfSplit):
    ORDER = 42

    @classmethod
    def suits(cls, problem: ProblemResults[TableSpec], run: ShownRun) -> bool:
        """Return whether the run predicts classes, and few enough for a matrix."""
        return has_few_classes(run)

    @property
    def in_chapter(self) -> bool:
        """Return False if a final model has a confusion matrix, since the chapter then shows that one."""
        return not any(model.confusion for model in self.problem.models)

    @property
    def _classes(self) -> list[str]:
        """The labels of the classes, in the order of the matrix's rows."""
        return np.asarray(self.runs[0].rows.labels).tolist()

    def chart(self, voice: Voice) -> Chart:
        """Return a confusion matrix for each method, with recall and precision in its margins."""
        classes = [voice.name(name) for name in self._classes]
        shares = len(classes) <= _MOST_CLASSES_WITH_SHARES
        x = Axis(voice("predicted_class"), names=[*classes, voice("recall")])
        y = Axis(voice("true_class"), names=[*classes, voice("precision")])
        panels = [
            Panel(x, y, _cells(scores.confusion(*run.values(), len(classes)), shares=shares), voice.label(run.label))
            for run in self.runs
        ]
        side = (len(classes) + 1) * (3.7 if shares else 2.8)
        return Chart(panels, narrowest=side + 5, widest=side + 12, height=(len(classes) + 1) * (2.8 if shares else 1.6))

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the caption's `rows` and `notes`, which say if the cells also show shares."""
        return self.facts_with(voice, shares=len(self._classes) <= _MOST_CLASSES_WITH_SHARES)


def _cells(counts: np.ndarray, *, shares: bool) -> list[Mark]:
    """Return the marks of one matrix.

    Each class's recall stands on the right, its precision below, and the accuracy in the corner.
    """
    size, marks = len(counts), list[Mark]()

    def cell(row: int, column: int, count: int, share: float | None, colour: str, tint: float) -> None:
        """Add the marks of one shaded cell, with its count, its share in percent, or both."""
        corners = column + np.array([-0.49, 0.49, 0.49, -0.49]), row + np.array([-0.49, -0.49, 0.49, 0.49])
        percent = "–" if share is None else format(share, ".1%" if shares and share < 1 else ".0%")
        text = f"{count}\n{percent}" if shares else percent if size in (row, column) else str(count)
        ink = "#ffffff" if tint > 0.6 else "#000000"
        marks.extend(
            [
                Area(*corners, colour, tint),
                Label(column, row, text, colour=ink, size=0.9, room=0.9 / (size + 1), shrinks=True),
            ]
        )

    rows, calls, hits = counts.sum(axis=1), counts.sum(axis=0), counts.diagonal()
    for true, predicted in np.argwhere(counts >= (0 if shares else 1)).tolist():
        share = counts[true, predicted] / rows[true] if rows[true] else None
        cell(true, predicted, counts[true, predicted], share, "#08519c", share or 0)
    for k in range(size):
        cell(k, size, rows[k], hits[k] / rows[k] if rows[k] else None, "#000000", 0.08)
        cell(size, k, calls[k], hits[k] / calls[k] if calls[k] else None, "#000000", 0.08)
    cell(size, size, rows.sum(), hits.sum() / rows.sum(), "#000000", 0.2)
    edge = (size - 0.5, size - 0.5)
    return [*marks, Line(edge, EDGES, Look(width=0.6)), Line(EDGES, edge, Look(width=0.6))]

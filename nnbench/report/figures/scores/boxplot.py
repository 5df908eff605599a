"""This figure shows box plots of the runs' scores on a data set."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.standing import best_rows
from nnbench.report.figures.chart import Axis, Chart, Line, Mark, Panel
from nnbench.report.figures.plot import Plot, best_few
from nnbench.report.figures.scores._boxes import box_marks
from nnbench.report.figures.shapes import AxisQuantity, BoxAndWhiskers
from nnbench.report.figures.voice import EDGES, GUIDE, Voice

_MOST_BOXES = 30
_MOST_DOTS = 100  # runs; of more, only the outliers are drawn


@dataclass(frozen=True)
class Boxes(Plot):
    ORDER = 30

    quantity: AxisQuantity
    boxes: dict[str, BoxAndWhiskers]
    linear: float | None  # the linear predictor's median

    @classmethod
    def of(cls, analysis: Analysis) -> Iterator[Self]:
        """Yield a box plot of the judging score for each data set that has results."""
        for problem in analysis.study.tables:
            score = problem.score
            entries, among = best_few(problem, [e for e in problem.entries if len(e.values(score.key))], _MOST_BOXES)
            if entries:
                boxes = {entry.label: BoxAndWhiskers.of(entry.values(score.key)) for entry in entries}
                linear = problem.baseline("linear", score.key) if score.part == "test" else ()
                level = float(np.median(linear)) if len(linear) else None
                yield cls(AxisQuantity.of(score, problem), boxes, level, dataset=problem.label, among=among)

    @property
    def in_chapter(self) -> bool:
        return True

    @property
    def _shows_every_run(self) -> bool:
        """Whether each run gets a dot, which holds for up to 100 runs in a box."""
        return max(len(box.values) for box in self.boxes.values()) <= _MOST_DOTS

    def chart(self, voice: Voice) -> Chart:
        """Return a horizontal box of each algorithm's scores, with a line at the linear predictor's median."""
        marks: list[Mark] = []
        for row, (label, box) in enumerate(self.boxes.items()):
            upright = box_marks(box, row, voice, label, every=self._shows_every_run)
            marks += [replace(mark, x=mark.y, y=mark.x) for mark in upright]
        keys = []
        if self.linear is not None:
            marks.append(Line((self.linear,) * 2, EDGES, GUIDE))
            keys.append((voice("linear"), GUIDE))
        panel = Panel(voice.axis(self.quantity), Axis(names=[voice.label(label) for label in self.boxes]), marks)
        return Chart([panel], keys, widest=44, height=max(4, len(self.boxes) * (2.2 if len(self.boxes) <= 12 else 1.5)))

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the caption's `quantity` and `notes`, and `findings` on which algorithm has the shortest box."""
        lengths = {label: float(np.ptp(box.quartiles)) for label, box in self.boxes.items()}
        steadiest, every = best_rows(lengths, 1), self._shows_every_run
        return {
            "quantity": voice.quantity(self.quantity),
            "notes": voice.words.remarks(every_run=every, outliers=not every),
            "findings": voice.words.remarks(steadiest=len(steadiest) == 1 < len(lengths) and steadiest[0]),
        }

"""This figure shows each method's fitted curve over the training samples, for a data set with one input."""

import numpy as np

from nnbench.arrays import Floats
from nnbench.data.scores import PARTS
from nnbench.problems.table.model import TableModel
from nnbench.problems.table.spec import TableSpec
from nnbench.report.figures.chart import Axis, Chart, Line, Look, Panel
from nnbench.report.figures.runs._split import MOST_DOTS, SAMPLE, OfSplit, ShownRun, evenly, has_numbers
from nnbench.report.figures.voice import Voice
from nnbench.study.results import ProblemResults
from nnbench.table_files.column import Column


class Fit(OfSplit):
    ORDER = 40
    NEEDS_TRAINING_ROWS = True

    @classmethod
    def suits(cls, problem: ProblemResults[TableSpec], run: ShownRun) -> bool:
        """Return whether the problem is a regression on a single input, whose values are stored."""
        return has_numbers(problem) and run.rows.x is not None

    @property
    def in_chapter(self) -> bool:
        return True

    def chart(self, voice: Voice) -> Chart:
        """Return a panel for each method, with its fitted curve over the one input and the training samples."""
        panels, data = [], self.problem.spec.data
        x, y = Axis(voice.name(data.input_names[0]), group="x"), Axis(voice.name(data.targets[0]), group="y")
        looks = {run.label: Look(voice.looks[run.label].colour, width=1.2) for run in self.runs}
        for run in self.runs:
            assert self.shown
            samples, curve = _samples_and_curve(run, self.shown.seed)
            panels.append(Panel(x, y, [Line(*curve, looks[run.label]), Line(*samples, SAMPLE)], voice.label(run.label)))
        return Chart(panels, [(voice("train_samples"), SAMPLE), *((voice.label(k), look) for k, look in looks.items())])


def _samples_and_curve(run: ShownRun, seed: int) -> tuple[tuple[Floats, Floats], tuple[Floats, Floats]]:
    """Return (x, y) of at most 500 training samples, and (x, y) of the curve that this seed's run fitted."""
    rows = run.rows
    assert rows.x is not None
    training = np.flatnonzero((rows.part == PARTS.index("train")) & np.isfinite(rows.x))
    drawn = evenly(training[rows.x[training].argsort(kind="stable")], MOST_DOTS)
    x, y = rows.x[drawn], rows.predicted[drawn, 0]
    outcome = run.entry.run_of(seed)
    if stored := outcome and run.entry.record(outcome).model:  # a reference model's run stores none
        x = np.linspace(x[0], x[-1], 400)
        y = TableModel.from_dict(stored).estimates([Column("", x)])[:, 0]
    return (rows.x[drawn], rows.true[drawn, 0]), (x, y)

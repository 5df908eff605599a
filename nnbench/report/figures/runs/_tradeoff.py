"""The ROC and precision-recall figures share this code, which sets one class against the rest at every threshold."""

from abc import abstractmethod
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from nnbench.arrays import Floats
from nnbench.problems.table.spec import TableSpec
from nnbench.report.figures.chart import Axis, Chart, Line, Panel
from nnbench.report.figures.runs._split import OfSplit, ShownRun, has_few_classes
from nnbench.report.figures.voice import GUIDE, Voice
from nnbench.study.results import ProblemResults

_CURVE_STEPS = 400  # along each axis


@dataclass(frozen=True)
class ThresholdCurve:
    x: Floats
    y: Floats
    area: float


class Tradeoff(OfSplit):
    AXES: ClassVar[tuple[str, str]]

    @staticmethod
    @abstractmethod
    def trace(true_positives: Floats, false_positives: Floats) -> ThresholdCurve:
        """Return the curve from the counts of true and false positives at each threshold, the highest first."""

    @staticmethod
    @abstractmethod
    def chance(share: float) -> Line:
        """Return the line that guessing gives, where that share of the rows has the class."""

    @classmethod
    def suits(cls, problem: ProblemResults[TableSpec], run: ShownRun) -> bool:
        """Return whether the run has probabilities for a few classes, of which at least two occur in its rows."""
        return has_few_classes(run) and run.rows.probabilities is not None and len(set(run.values()[0])) > 1

    def positives(self) -> list[int]:
        """Return the indices of the classes that get a panel, which are those that occur in the rows.

        Of two classes only the rarer gets one. It is the one that is looked for, and the two curves would say the same.
        """
        sizes = np.bincount(self.runs[0].values()[0].astype(int), minlength=len(np.asarray(self.runs[0].rows.labels)))
        present = np.flatnonzero(sizes).tolist()
        return sorted(present, key=lambda k: (sizes[k], -k))[:1] if len(sizes) == 2 else present

    def curve(self, run: ShownRun, positive: int) -> ThresholdCurve:
        """Return a run's curve for one class against the others.

        scikit-learn has the same, but importing it would add a third to the time of a small report.
        """
        assert run.rows.probabilities is not None
        _, level = np.unique(-run.rows.probabilities[run.rows.of_part(run.part), positive], return_inverse=True)
        is_positive = run.values()[0] == positive
        return self.trace(np.bincount(level, is_positive).cumsum(), np.bincount(level, ~is_positive).cumsum())

    def chart(self, voice: Voice) -> Chart:
        """Return a panel of the methods' ROC or precision-recall curves for each class, with areas in the legend."""
        x, y = (Axis(voice(title), limits=(0, 1)) for title in self.AXES)
        panels, areas, labels = [], defaultdict(list), np.asarray(self.runs[0].rows.labels).tolist()
        for positive in self.positives():
            curves = {run.label: self.curve(run, positive) for run in self.runs}
            guide = self.chance(float((self.runs[0].values()[0] == positive).mean()))
            lines = voice.lines({label: _corners(curve) for label, curve in curves.items()})
            panels.append(Panel(x, y, [guide, *lines], voice.class_name(labels[positive])))
            for label, curve in curves.items():
                areas[label].append(curve.area)
        keys = [
            (voice(f"{self.kind}_key", name=voice.label(label), area=f"{np.mean(class_areas):.3f}"), voice.looks[label])
            for label, class_areas in areas.items()
        ]
        return Chart(panels, [*keys, (voice("chance"), GUIDE)], narrowest=13.5, widest=26, aspect=1)

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the caption's `rows` and `notes`, which say if the areas are means over several classes."""
        return self.facts_with(voice, mean_over_classes=len(self.positives()) > 1)


def _corners(curve: ThresholdCurve) -> tuple[Floats, Floats]:
    """Return the curve's x and y without the points that would be printed on top of the one before."""
    moved = np.diff(np.round(np.array([curve.x, curve.y]) * _CURVE_STEPS), prepend=-1).any(axis=0)
    return curve.x[moved], curve.y[moved]

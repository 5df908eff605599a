"""This figure shows each method's ROC curve."""

import numpy as np

from nnbench.arrays import Floats
from nnbench.report.figures.chart import Line
from nnbench.report.figures.runs._tradeoff import ThresholdCurve, Tradeoff
from nnbench.report.figures.voice import GUIDE


class Roc(Tradeoff):
    ORDER = 44
    AXES = "false_positives", "true_positives"

    @staticmethod
    def trace(true_positives: Floats, false_positives: Floats) -> ThresholdCurve:
        """Return the ROC curve and its area, from the counts of true and false positives at each threshold."""
        x, y = np.append(0, false_positives / false_positives[-1]), np.append(0, true_positives / true_positives[-1])
        return ThresholdCurve(x, y, float(np.trapezoid(y, x)))

    @staticmethod
    def chance(share: float) -> Line:
        """Return the diagonal, which guessing gives whatever the class's share."""
        return Line((0, 1), (0, 1), GUIDE)

    @property
    def in_chapter(self) -> bool:
        """Whether the chapter shows the figure, which it does if there are at most eight panels."""
        return len(self.positives()) <= 8

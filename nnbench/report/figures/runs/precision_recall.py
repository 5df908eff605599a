"""This figure shows each method's precision against its recall."""

import numpy as np

from nnbench.arrays import Floats
from nnbench.report.figures.chart import Line
from nnbench.report.figures.runs._tradeoff import ThresholdCurve, Tradeoff
from nnbench.report.figures.voice import GUIDE


class PrecisionRecall(Tradeoff):
    ORDER = 46
    AXES = "recall", "precision"

    @staticmethod
    def trace(true_positives: Floats, false_positives: Floats) -> ThresholdCurve:
        """Return precision by recall, and its area. It goes in steps, since straight lines would promise too much."""
        recall, precision = (
            np.append(0, true_positives / true_positives[-1]),
            true_positives / (true_positives + false_positives),
        )
        return ThresholdCurve(recall.repeat(2)[1:-1], precision.repeat(2), float(np.diff(recall) @ precision))

    @staticmethod
    def chance(share: float) -> Line:
        """Return the level line that guessing gives: a precision equal to the class's share of the rows."""
        return Line((0, 1), (share, share), GUIDE)

"""Precision against recall."""

import numpy as np

from nnbench.arrays import Floats
from nnbench.report.figures.chart import Line
from nnbench.report.figures.runs._tradeoff import ThresholdCurve, Tradeoff
from nnbench.report.figures.voice import GUIDE


class PrecisionRecall(Tradeoff):
    ORDER = 46
    AXES = "recall", "precision"

    @staticmethod
    def trace(hits: Floats, alarms: Floats) -> ThresholdCurve:
        """In steps, since a straight line between two thresholds would promise too much."""
        recall, precision = np.append(0, hits / hits[-1]), hits / (hits + alarms)
        return ThresholdCurve(recall.repeat(2)[1:-1], precision.repeat(2), float(np.diff(recall) @ precision))

    @staticmethod
    def chance(share: float) -> Line:
        return Line((0, 1), (share, share), GUIDE)

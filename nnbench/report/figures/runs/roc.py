"""ROC curves."""

import numpy as np

from nnbench.arrays import Floats
from nnbench.report.figures.chart import Line
from nnbench.report.figures.runs._tradeoff import ThresholdCurve, Tradeoff
from nnbench.report.figures.voice import GUIDE


class Roc(Tradeoff):
    ORDER = 44
    AXES = "false_positives", "true_positives"

    @staticmethod
    def trace(hits: Floats, alarms: Floats) -> ThresholdCurve:
        x, y = np.append(0, alarms / alarms[-1]), np.append(0, hits / hits[-1])
        return ThresholdCurve(x, y, float(np.trapezoid(y, x)))

    @staticmethod
    def chance(share: float) -> Line:
        return Line((0, 1), (0, 1), GUIDE)

    @property
    def in_chapter(self) -> bool:
        return len(self.positives()) <= 8

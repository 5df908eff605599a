"""The box plots of data sets and of functions share the marks of one box."""

import numpy as np

from nnbench.report.figures.chart import Area, Line, Look
from nnbench.report.figures.shapes import BoxAndWhiskers
from nnbench.report.figures.voice import THIN, Voice

_MEDIAN = Look(width=1.4)


def box_marks(box: BoxAndWhiskers, at: int, voice: Voice, label: str, *, every: bool) -> list[Line | Area]:
    """Return the marks of an upright box at x = `at`, with a dot for `every` run or for the outliers alone."""
    (low, median, high), left, right, gap = box.quartiles, at - 0.32, at + 0.32, np.nan
    x, y = [left, right, right, left, left], [low, low, high, high, low]
    dots = box.values if every else box.outliers
    scatter = 0.44 * (np.arange(len(dots)) * 0.618 + 0.5) % 0.44 - 0.22 if every else np.zeros(len(dots))
    return [
        Area(x, y, voice.looks[label].colour, 0.6 if voice.looks[label].filled and not every else 0.25),
        Line([*x, gap, at, at, gap, at, at], [*y, gap, box.whiskers[0], low, gap, high, box.whiskers[1]], THIN),
        Line(at + scatter, dots, voice.marks_of(label, 0.65)),
        Line((left, right), (median, median), _MEDIAN),
    ]

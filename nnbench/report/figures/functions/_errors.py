"""These functions prepare the errors on benchmark functions for the figures."""

from collections.abc import Iterable

import numpy as np

from nnbench.analysis.analyse import Analysis
from nnbench.arrays import Floats
from nnbench.data import scores
from nnbench.problems.function.function import INFEASIBLE
from nnbench.problems.function.spec import FunctionSpec
from nnbench.report.figures.chart import Axis
from nnbench.report.figures.progress._curves import with_curves
from nnbench.report.figures.shapes import AxisQuantity
from nnbench.report.figures.voice import Voice
from nnbench.study.results import ProblemResults


def tidy(losses: Floats, spec: FunctionSpec) -> Floats:
    """Return the losses with infinity for an infeasible design, and 0 for an error that the suite counts as none."""
    if spec.constrained:
        losses = np.where(losses > INFEASIBLE / 2, np.inf, losses)
    return losses if spec.minimum is None else np.where(losses < spec.tolerance, 0.0, losses)


def with_runs(analysis: Analysis) -> list[ProblemResults[FunctionSpec]]:
    """Return the functions on which some run has a curve, suite by suite."""
    functions = dict.fromkeys(function for suite in analysis.suites for function in suite.functions)
    return [function for function in functions if with_curves(function.entries)]


def error_axis(function: ProblemResults[FunctionSpec], voice: Voice) -> Axis:
    """Return the axis for a function's error or, if its minimum is unknown, for its value."""
    return voice.axis(AxisQuantity.of(scores.TRAINING_LOSS, function))


def has_errors(functions: Iterable[ProblemResults[FunctionSpec]]) -> bool:
    """Return whether any function has a known minimum. Without one, a figure shows plain values and not errors."""
    return any(function.spec.minimum is not None for function in functions)

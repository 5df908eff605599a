"""This module writes a linear model or a response surface as an equation in the table's own units."""

from collections import defaultdict
from itertools import product
from math import ceil, log10, prod
from typing import NamedTuple

import numpy as np

from nnbench.data.encoding import Encoding, Numeric
from nnbench.problems.assessment import Equation, Factor, Term
from nnbench.problems.table.predictor import Predictor
from nnbench.problems.table.reference_predictors import PolynomialPredictor

_DIGITS = 4  # to which the equation repeats the model, counted in the spread of the target
_ROUNDING = 1e-12  # of the largest coefficient on scaled inputs


class _Line(NamedTuple):
    """The linear map by which a column is scaled: the scaled value is `gain` times the factor, plus `offset`."""

    factor: Factor
    gain: float
    offset: float

    @property
    def largest(self) -> float:
        """A rough bound on the absolute value of the factor in the data."""
        return (1 + abs(self.offset)) / abs(self.gain) if self.gain else 0.0


def equations_of(predictor: Predictor) -> list[Equation]:
    """Return an equation for each target, or for the score of each class. Other kinds of model have none."""
    if not isinstance(predictor, PolynomialPredictor):
        return []
    inputs, outputs = _lines(predictor.encoding), _lines_of_outputs(predictor.encoding)
    equations = []
    for k, (left, gain, offset) in enumerate(outputs):
        gain = gain or 1.0  # a target that was constant in training
        # Each scaled input is gain × factor + offset. Multiplying these out gives terms of the factors themselves.
        sums: dict[tuple[int, ...], float] = defaultdict(float, {(): predictor.intercepts[k] - offset})
        largest = max((abs(row[k]) for row in predictor.coefficients), default=0.0)
        for term, row in zip(predictor.terms, predictor.coefficients, strict=True):
            if abs(row[k]) <= _ROUNDING * largest:
                continue
            for takes_factor in product((True, False), repeat=len(term)):
                value = row[k]
                for place, takes in zip(term, takes_factor, strict=True):
                    value *= inputs[place].gain if takes else inputs[place].offset
                sums[tuple(place for place, takes in zip(term, takes_factor, strict=True) if takes)] += value
        order = sorted(sums, key=lambda places: (len(places), len(set(places)) < len(places), places))
        terms = [
            Term(coefficient=sums[each] / gain, factors=[inputs[place].factor for place in each]) for each in order
        ]
        # In units of the scaled target: the size that the terms reach within the range of the data.
        size = sum(abs(value) * prod(inputs[place].largest for place in places) for places, value in sums.items())
        digits = _DIGITS + ceil(log10(max(size, 1.0)))
        if needed := [term for term in terms if term.coefficient]:  # of two classes, the first has no score
            targets = predictor.encoding.numeric_targets
            is_floored = bool(targets and targets[k].power is None and targets[k].possible(-np.ones(1))[0] == 0)
            equations.append(Equation(left=left, terms=needed, digits=digits, is_floored=is_floored))
    return equations


def _lines(encoding: Encoding) -> list[_Line]:
    """Return for each of the model's inputs the factor that it is made from, its gain and its offset."""
    low, high = encoding.scale
    lines = []
    for variable in encoding.inputs:
        if isinstance(variable, Numeric):
            lines.append(_line(variable, encoding))
        else:
            lines += [_Line(Factor(name=variable.name, label=label), high - low, low) for label in variable.labels]
    return lines


def _lines_of_outputs(encoding: Encoding) -> list[_Line]:
    """Return the scaling of each numeric target, or for each class a line with gain 1 and offset 0."""
    if classes := encoding.classes:
        return [_Line(Factor(name=classes.name, label=label), 1.0, 0.0) for label in classes.labels]
    return [_line(target, encoding) for target in encoding.numeric_targets]


def _line(variable: Numeric, encoding: Encoding) -> _Line:
    """Return the factor, gain and offset by which a numeric column is scaled. A constant one has the gain 0."""
    (low, high), (start, end) = encoding.scale, variable.anchors or (variable.low, variable.high)
    factor = Factor(name=variable.name, power=variable.power, shift=variable.shift)
    if start == end:
        return _Line(factor, 0.0, (low + high) / 2)
    gain = (high - low) / (end - start)
    return _Line(factor, gain, low - gain * start)

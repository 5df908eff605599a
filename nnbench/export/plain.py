"""A model as plain tables of numbers, which every format reads in the same way."""

from collections import Counter
from math import isfinite, nan
from typing import NamedTuple

import numpy as np

from nnbench.arrays import Floats
from nnbench.data.encoding import Categorical, Numeric
from nnbench.errors import plural
from nnbench.problems.table.model import TableModel
from nnbench.problems.table.predictor import NetworkPredictor
from nnbench.tables.cells import any_number
from nnbench.tables.table import NO_LABEL, PERHAPS_NO_LABEL


class Input(NamedTuple):
    """A column that the user gives. A label becomes its code: its place in `labels` from 1, or 0 if it is unseen."""

    name: str
    labelled: bool
    labels: list[str]
    values: list[float]  # the number that stands for each label, or NaN
    gaps: list[str]  # the words that mean no value
    low: float
    high: float


class Scaling(NamedTuple):
    """One input or output of a network: to = (from − origin) × gain + base.

    An input is first filled, then shifted, held between `least` and `most`, and raised to `power`.
    An output is held and brought back afterwards. Power 0 is the logarithm, and NaN is no transform.
    """

    column: int  # from 1
    label: int  # the code that sets this input, or 0 for a number
    fill: float
    power: float
    shift: float
    least: float
    most: float
    origin: float
    gain: float
    base: float


class Member(NamedTuple):
    inputs: list[Scaling]
    layers: list[Floats]  # each (units, inputs + 1), with the bias last
    activation: str
    softmax: bool
    targets: list[Scaling]  # empty for classes
    classes: list[int]  # the place of each output among the model's classes, from 1


def inputs_of(model: TableModel) -> list[Input]:
    listed, inputs = model.layout.missing, []
    for variable in model.encoding.inputs:
        labels = list(variable.labels) if isinstance(variable, Categorical) else []
        gaps = sorted(NO_LABEL | (PERHAPS_NO_LABEL - set(labels) if listed is None else set(listed)))
        low, high = (variable.low, variable.high) if isinstance(variable, Numeric) else (nan, nan)
        inputs.append(Input(variable.name, isinstance(variable, Categorical), labels, _values(labels), gaps, low, high))
    return inputs


def gap_numbers(model: TableModel) -> list[float]:
    """The numbers that mean no value, such as −999."""
    return [value for value in map(any_number, model.layout.missing or ()) if isfinite(value)]


def classes_of(model: TableModel) -> list[str]:
    return list(model.encoding.classes.labels) if model.encoding.classes else []


def members_of(model: TableModel) -> list[Member]:
    return [_member(member, model) for member in model.members]


def summary(model: TableModel) -> str:
    if len(model.members) == 1:
        return "The model is one neural network."
    rule = "the mean of their probabilities" if model.encoding.classes else "the median of their estimates"
    return f"The model is a committee of {plural(len(model.members), 'neural network')}, and gives {rule}."


def _values(labels: list[str]) -> list[float]:
    """No number stands for the labels 1 and 01 if there are both, nor for a long id, which a float would round."""
    values = [any_number(label) for label in labels]
    counts = Counter(values)
    return [value if abs(value) < 1e15 and counts[value] == 1 else nan for value in values]


def _member(member: NetworkPredictor, model: TableModel) -> Member:
    encoding, inputs, targets = member.encoding, [], []
    off, on = encoding.scale
    for column, (own, joint) in enumerate(zip(encoding.inputs, model.encoding.inputs, strict=True), start=1):
        if isinstance(own, Numeric):
            low, high = own.anchors or (own.low, own.high)
            line = (low, 0.0, (off + on) / 2) if high == low else (low, (on - off) / (high - low), off)
            inputs.append(Scaling(column, 0, own.fill, *_transform(own, own.domain), *line))
        else:
            assert isinstance(joint, Categorical)
            codes: dict[str | None, int] = {label: code for code, label in enumerate(joint.labels, start=1)}
            fill = codes.get(own.fill, 0)
            inputs += [Scaling(column, codes[one], fill, nan, nan, nan, nan, 0.0, on - off, off) for one in own.labels]
    for column, target in enumerate(encoding.numeric_targets, start=1):
        low, high = target.anchors or (target.low, target.high)
        least, most = target.transformed(np.array([-np.inf, np.inf])).tolist()
        transform = _transform(target, (least, most))
        targets.append(Scaling(column, 0, nan, *transform, off, (high - low) / (on - off), low))
    places = {label: place for place, label in enumerate(classes_of(model), start=1)}
    classes = [places[label] for label in encoding.classes.labels] if encoding.classes else []
    layers = member.network.layers(np.array(member.weights))
    return Member(inputs, layers, member.activation, member.softmax, targets, classes)


def _transform(variable: Numeric, ends: tuple[float, float]) -> tuple[float, float, float, float]:
    return (nan, nan, nan, nan) if variable.power is None else (variable.power, variable.shift, *ends)

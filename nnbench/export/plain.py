"""Lays a model out as plain lists, which every format reads alike. Columns, labels and classes count from 1."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import isfinite, nan
from typing import Any, Literal

import numpy as np

from nnbench.arrays import Floats
from nnbench.data.encoding import Categorical, Numeric, Variable
from nnbench.data.steps import Step, Steps
from nnbench.export.formulas import name_of
from nnbench.network.forward import activate
from nnbench.network.layout import Activation
from nnbench.problems.table.model import TableModel
from nnbench.problems.table.predictor import NetworkPredictor
from nnbench.problems.table.reference_predictors import (
    KernelPredictor,
    PolynomialPredictor,
    StoredPredictor,
    TreesPredictor,
    bump,
)
from nnbench.table_files.cells import any_number
from nnbench.table_files.table import NO_LABEL, PERHAPS_NO_LABEL


@dataclass(frozen=True)
class Input:
    """A column that the user gives. A label is read as its code: its place in `labels`, or 0 if it is unseen."""

    name: str
    position: int  # in the training table
    labelled: bool
    labels: list[str]
    values: list[float]  # the number that stands for each label, or NaN
    gaps: list[str]  # the words that mean no value
    low: float  # of the numbers in training
    high: float
    far_below: float  # a number beyond these is worth a warning
    far_above: float


@dataclass(frozen=True)
class Feed:
    """One input of a network."""

    column: int
    label: str | None  # the one that sets it, in a one-hot coding
    steps: Steps


@dataclass(frozen=True)
class Basis:
    """What a reference model computes from its inputs. Its one layer then weighs the results."""

    name: Literal["products", "bumps", "leaves"]  # of the function in the templates
    constants: dict[str, np.ndarray]
    kernel: str | None = None  # of the bumps


@dataclass(frozen=True)
class PlainMember:
    """One network of a committee, or a reference model, with its own preprocessing."""

    feeds: list[Feed]
    basis: Basis | None  # a network has none
    layers: list[Floats]  # each (units, inputs + 1), with the bias last
    activation: Activation | None  # a reference model has none
    targets: list[Steps]  # from each output to its number; empty for classes
    softmax: bool
    classes: list[int]  # the place of each output among the model's classes
    class_weights: list[float]  # of training, for each output, which are to be divided out; empty if there were none


@dataclass(frozen=True)
class PlainModel:
    inputs: list[Input]
    width: int  # of the training table
    decimal: str  # its decimal mark
    gap_numbers: list[float]  # those that mean no value, such as −999
    targets: list[str]
    classes: list[str]
    decision_weights: list[float]  # a row gets the class whose probability times this is greatest
    members: list[PlainMember]

    @classmethod
    def of(cls, model: TableModel) -> "PlainModel":
        """Return the model's inputs, targets, classes and members as plain lists, from which exports are written."""
        classes, layout = model.encoding.classes, model.layout
        return cls(
            inputs=[_input(variable, layout.missing) for variable in model.encoding.inputs],
            width=layout.width,
            decimal=layout.decimal or ".",
            gap_numbers=[value for value in map(any_number, layout.missing or ()) if isfinite(value)],
            targets=model.targets,
            classes=list(classes.labels) if classes else [],
            decision_weights=classes.weighed(np.ones(classes.width)).tolist() if classes else [],
            members=[_member(member, model) for member in model.members],
        )

    @property
    def kinds_of_step(self) -> list[Step]:
        """Return one step of each kind that the model uses."""
        chains = [
            chain for member in self.members for chain in (*(feed.steps for feed in member.feeds), *member.targets)
        ]
        return list({name_of(step): step for chain in chains for step in chain}.values())

    @property
    def curves(self) -> dict[str, Callable[[Any], Any]]:
        """Return the activations and kernels that the model uses, by their names."""
        activations = {
            member.activation: partial(activate, member.activation) for member in self.members if member.activation
        }
        kernels = [member.basis.kernel for member in self.members if member.basis and member.basis.kernel]
        return dict([*activations.items(), *((kernel, partial(bump, kernel)) for kernel in kernels)])


def _input(variable: Variable, missing: tuple[str, ...] | None) -> Input:
    """Return an input with its labels or range, and its words for no value. `missing` is None for the usual ones."""
    labels = list(variable.labels) if isinstance(variable, Categorical) else []
    gaps = sorted(NO_LABEL | (PERHAPS_NO_LABEL - set(labels) if missing is None else set(missing)))
    ranges = (variable.low, variable.high, *variable.near) if isinstance(variable, Numeric) else (nan, nan, nan, nan)
    labelled = isinstance(variable, Categorical)
    return Input(variable.name, variable.position, labelled, labels, _values(labels), gaps, *ranges)


def _values(labels: list[str]) -> list[float]:
    """Return the number that stands for each label, or NaN.

    No number stands for the labels 1 and 01 if there are both, nor for a long id, which a float would round.
    """
    values = [any_number(label) for label in labels]
    counts = Counter(values)
    return [value if abs(value) < 1e15 and counts[value] == 1 else nan for value in values]


def _member(member: StoredPredictor, model: TableModel) -> PlainMember:
    """Lay out one member. It may lack some labels and classes, but it reads the codes of the whole model."""
    encoding, feeds = member.encoding, []
    for column, (variable, joint) in enumerate(zip(encoding.inputs, model.encoding.inputs, strict=True), start=1):
        if isinstance(variable, Numeric):
            feeds.append(Feed(column, None, variable.encoding_steps(encoding.scale)))
        else:
            codes = _codes(joint)
            fill = codes.get(variable.fill, 0)
            feeds += [
                Feed(column, label, variable.encoding_steps(encoding.scale, codes[label], fill))
                for label in variable.labels
            ]
    places, classes = _codes(model.encoding.classes), encoding.classes
    if isinstance(member, NetworkPredictor):
        basis, layers, activation = None, member.network.layers(np.array(member.weights)), member.activation
    else:
        basis, weights = _basis(member)
        layers, activation = [np.vstack([weights, member.intercepts]).T], None
    return PlainMember(
        feeds=feeds,
        basis=basis,
        layers=layers,
        activation=activation,
        targets=[target.decoding_steps(encoding.scale) for target in encoding.numeric_targets],
        softmax=member.softmax,
        classes=[places[label] for label in classes.labels] if classes else [],
        class_weights=list(classes.training_weights) if classes else [],
    )


def _basis(member: PolynomialPredictor | KernelPredictor | TreesPredictor) -> tuple[Basis, Floats]:
    """Return a reference model's basis, and its weights as (results of the basis, outputs)."""
    outputs = len(member.intercepts)
    if isinstance(member, TreesPredictor):
        places = {key: np.array(getattr(member, key)) + 1 for key in ("roots", "splits_by", "left", "right")}
        numbers = {"thresholds": np.array(member.thresholds), "leaves": np.array(member.leaves)}
        return Basis("leaves", places | numbers), np.eye(outputs)
    weights = np.reshape(member.coefficients, (-1, outputs))
    if isinstance(member, KernelPredictor):
        points = np.reshape(member.points, (-1, member.input_width))
        return Basis("bumps", {"points": points, "lengths": np.array(member.lengths)}, member.kernel), weights
    # A column of ones follows the inputs, and is the second factor of each linear term.
    first, second = np.array([[*term, member.input_width][:2] for term in member.terms], int).reshape(-1, 2).T + 1
    return Basis("products", {"first": first, "second": second}), weights


def _codes(variable: Variable | None) -> dict[str | None, int]:
    """Map each of a variable's labels to its code, from 1. A numeric variable has none."""
    labels = variable.labels if isinstance(variable, Categorical) else ()
    return {label: code for code, label in enumerate(labels, start=1)}

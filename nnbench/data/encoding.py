"""Converts the user's units and labels to the network's numbers and back. It is fitted on training rows alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import harmonic_mean
from typing import Any, Literal

import numpy as np
from pydantic import Field, field_validator

from nnbench.arrays import Floats, Indices, Mask
from nnbench.data import powers
from nnbench.data.probabilities import nearest_probabilities
from nnbench.data.steps import Clip, Exp, Fill, Floor, Indicate, Log, Power, Rescale, Shift, Steps, apply
from nnbench.errors import UserError, suggest
from nnbench.options import Options, Range, as_list
from nnbench.table_files.column import Column, label_order

Scale = tuple[float, float]

_FAR = 0.25  # a value more than this share of the training range outside it is worth a note
_DOMAIN_FACTOR = 10.0  # a value is transformed only up to this factor beyond the training range


class Preparing(Options):
    scale: Literal["standard"] | Range = Field(
        (-1.0, 1.0), description="the range that inputs and numeric targets are scaled to, or `standard` scores"
    )
    transform: Literal["none", "auto"] | tuple[str, ...] = Field(
        "none", description="`auto` takes a log or root of skewed columns; or the names of columns to take the log of"
    )

    @field_validator("transform", mode="before")
    @classmethod
    def _read_names(cls, given: Any) -> Any:
        """Read `transform` as "auto" (also true), "none" (also false or empty), or a list of column names."""
        word = {"true": "auto", "false": "none"}.get(str(given).lower(), str(given).lower())
        return word if word in ("none", "auto") else as_list(given) or "none"

    @property
    def range(self) -> Scale:
        """Return the range that values are mapped to. Under `standard`, its ends are one SD from the mean."""
        return (-1.0, 1.0) if self.scale == "standard" else self.scale

    def check(self, columns: Sequence[Column]) -> None:
        """Refuse a `transform` that names anything but a numeric column without negative values."""
        if isinstance(self.transform, str):
            return
        numbers = {column.name: column.values for column in columns if column.labels is None}
        for name in self.transform:
            if name not in numbers:
                raise UserError(f"transform: no column of numbers is called '{name}'. {suggest(name, numbers)}")
            if (numbers[name] < 0).any():
                raise UserError(f"transform: '{name}' has negative values, which have no log. Take it off the list.")


@dataclass(frozen=True)
class Numeric:
    """The encoding of a numeric column. `low` and `high` are its extremes in the training rows."""

    name: str
    position: int
    low: float
    high: float
    fill: float  # the median
    power: float | None = None  # of the value plus `shift`; 0 stands for the logarithm
    shift: float = 0.0
    anchors: tuple[float, float] | None = None  # the transformed values that meet the scale's ends; else low and high

    @property
    def width(self) -> int:
        """The number of a network's inputs or outputs that the column takes, which is 1."""
        return 1

    @property
    def domain(self) -> tuple[float, float]:
        """Return the limits of a shifted value before its transform, so that no log fails and no result explodes."""
        return (self.low + self.shift) / _DOMAIN_FACTOR, (self.high + self.shift) * _DOMAIN_FACTOR

    @property
    def near(self) -> tuple[float, float]:
        """Return the limits outside which a value counts as far from those of training."""
        margin = _FAR * (self.high - self.low)
        least = -np.inf if self.power is None else self.domain[0] - self.shift  # a log makes much of a small step
        return max(self.low - margin, least), self.high + margin

    def is_far(self, values: Floats) -> Mask:
        """Return which values lie outside the training range by over `_FAR` times its width, or below `domain`."""
        return (values < self.near[0]) | (values > self.near[1])

    def encoding_steps(self, scale: Scale) -> Steps:
        """Return the steps that take the user's value to the network's."""
        low, high = self.anchors or (self.low, self.high)
        if high == low:  # nothing was learnt about other values, so they must have no effect
            middle = (scale[0] + scale[1]) / 2
            return Fill(self.fill), Rescale(0.0, 1.0, middle, middle)
        return Fill(self.fill), *self._transforming, Rescale(low, high, *scale)

    def decoding_steps(self, scale: Scale) -> Steps:
        """Return the steps that take a network's output to the user's value."""
        low, high = self.anchors or (self.low, self.high)
        return Rescale(*scale, low, high), *self._restoring, *self._limiting

    def encode(self, column: Column, rows: Indices, scale: Scale) -> Floats:
        """Return these rows' values as the network sees them, filled, transformed and scaled, as (rows, 1)."""
        return apply(self.encoding_steps(scale), column.values[rows, None])

    def decode(self, outputs: Floats, scale: Scale) -> Floats:
        """Return a network's outputs in the user's units, never below 0 if no training value was."""
        return apply(self.decoding_steps(scale), outputs)

    def transformed(self, values: Floats) -> Floats:
        """Apply the column's log or power, if it has one, without scaling."""
        return apply(self._transforming, values)

    def restored(self, values: Floats) -> Floats:
        """Undo `transformed`."""
        return apply(self._restoring, values)

    def possible(self, values: Floats) -> Floats:
        """Raise negative values to 0 if the column was never negative in training."""
        return apply(self._limiting, values)

    @property
    def _transforming(self) -> Steps:
        """The steps that shift, clip and take the log or power of a value. There are none without a transform."""
        if self.power is None:
            return ()
        return Shift(self.shift), Clip(*self.domain), Power(self.power) if self.power else Log()

    @property
    def _restoring(self) -> Steps:
        """The steps that clip a transformed value and undo its log or power and its shift, if there is any."""
        if self.power is None:
            return ()
        ends = self.transformed(np.array([-np.inf, np.inf])).tolist()
        return Clip(*ends), Power(1 / self.power) if self.power else Exp(), Shift(-self.shift)

    @property
    def _limiting(self) -> Steps:
        """Return the step that keeps estimates and bounds from being negative, if no training value was."""
        return (Floor(0.0),) if self.low >= 0 else ()


@dataclass(frozen=True)
class Categorical:
    """The one-hot encoding of a column of labels, with the labels that occur in the training rows."""

    name: str
    position: int
    labels: tuple[str, ...]
    fill: str | None  # the commonest label
    # Of a target, one for each label; empty where all count alike.
    training_weights: tuple[float, ...] = ()  # the outputs are probabilities times these
    decision_weights: tuple[float, ...] = ()  # a row gets the label whose probability times this is greatest

    @property
    def width(self) -> int:
        """The number of one-hot columns: one for each label."""
        return len(self.labels)

    def codes(self, column: Column, rows: Indices) -> Floats:
        """Return each row's index into these labels: −1 for a label that no training row had, and NaN for none."""
        index = {label: code for code, label in enumerate(self.labels)}
        lookup = np.array([*(index.get(label, -1) for label in column.labels or ()), np.nan])
        return lookup[np.nan_to_num(column.values[rows], nan=-1).astype(int)]

    def encoding_steps(self, scale: Scale, code: Any, code_of_fill: int) -> Steps:
        """Return the steps from a row's code to the one-hot input for `code`, or to those for an array of codes."""
        return Fill(code_of_fill), Indicate(code, *scale)

    def encode(self, column: Column, rows: Indices, scale: Scale) -> Floats:
        """Return these rows one-hot as (rows, labels), in the two ends of `scale`.

        A gap counts as the label `fill`, and an unseen label switches no column on.
        """
        code_of_fill = -1 if self.fill is None else self.labels.index(self.fill)
        return apply(self.encoding_steps(scale, np.arange(self.width), code_of_fill), self.codes(column, rows)[:, None])

    def probabilities(self, outputs: Floats) -> Floats:
        """Turn outputs (rows, labels) into probabilities, with the class weights of training taken out (Elkan 2001)."""
        probabilities = nearest_probabilities(outputs)
        if self.training_weights:
            probabilities = probabilities / self.training_weights
            probabilities /= probabilities.sum(axis=1, keepdims=True)
        return probabilities

    def weighed(self, probabilities: Floats, labels: Sequence[str] | None = None) -> Floats:
        """Return `probabilities` (rows, labels) times the decision weights.

        The columns stand for this variable's own labels, unless other `labels` are given.
        """
        weight_of = dict(zip(self.labels, self.decision_weights, strict=False))
        return probabilities * [weight_of.get(label, 1.0) for label in labels or self.labels]

    def decide(self, probabilities: Floats, labels: Sequence[str] | None = None) -> Indices:
        """Return the index of each row's label: the one with the greatest probability times decision weight."""
        return self.weighed(probabilities, labels).argmax(axis=1)


Variable = Numeric | Categorical


def fit_variable(
    column: Column, rows: Indices, preparing: Preparing, find_power: Callable[[Floats], float | None]
) -> Variable:
    """Fit one column's encoding on these rows. `find_power` chooses the transform under `transform: auto`."""
    values = np.sort(column.values[rows])
    values = values[~np.isnan(values)]
    if column.labels is not None:
        codes, counts = np.unique(values.astype(int), return_counts=True)
        labels = tuple(column.labels[code] for code in codes)
        return Categorical(column.name, column.position, labels, labels[counts.argmax()] if labels else None)
    if not len(values):
        return Numeric(column.name, column.position, 0.0, 0.0, 0.0)
    median = (values[len(values) // 2] + values[(len(values) - 1) // 2]) / 2
    variable = Numeric(column.name, column.position, float(values[0]), float(values[-1]), float(median))
    if values[0] == values[-1]:
        return variable
    if preparing.transform == "auto":
        power = find_power(column.values[rows])
    else:
        power = 0.0 if preparing.transform != "none" and column.name in preparing.transform else None
    if power is not None:
        variable = replace(variable, power=power, shift=powers.shift_for(values))
        values = variable.transformed(values)
    if preparing.scale == "standard":
        mean, spread = float(values.mean()), float(values.std())
        return replace(variable, anchors=(mean - spread, mean + spread))
    return variable if power is None else replace(variable, anchors=(float(values[0]), float(values[-1])))


@dataclass(frozen=True)
class Encoding:
    """The fitted encodings of all inputs and targets, and the range that they are scaled to."""

    inputs: tuple[Variable, ...]
    targets: tuple[Variable, ...]
    scale: Scale = (-1.0, 1.0)

    @classmethod
    def fit(
        cls, inputs: Sequence[Column], targets: Sequence[Column], rows: Indices, preparing: Preparing
    ) -> "Encoding":
        """Fit each column's scaling, transform, labels and fill on these rows alone."""
        scale = preparing.range
        fitted = tuple(fit_variable(column, rows, preparing, powers.for_input) for column in inputs)

        def for_target(values: Floats) -> float | None:
            sample = slice(None, None, -(-len(rows) // powers.MOST_ROWS))
            return (
                powers.for_target(values[sample], _encode(fitted, inputs, rows[sample], scale))
                if powers.spans_decades(values)
                else None
            )

        return cls(fitted, tuple(fit_variable(column, rows, preparing, for_target) for column in targets), scale)

    @classmethod
    def joined(cls, encodings: Sequence["Encoding"]) -> "Encoding":
        """Return an encoding that describes the columns of a committee. Each member still encodes in its own way."""
        inputs, targets = (
            tuple(map(_joined, zip(*(getattr(encoding, side) for encoding in encodings), strict=True)))
            for side in ("inputs", "targets")
        )
        return cls(inputs, targets, encodings[0].scale)

    @property
    def columns(self) -> list[tuple[type, str]]:
        """The class (Numeric or Categorical) and the name of each input, and then of each target."""
        return [(type(variable), variable.name) for variable in (*self.inputs, *self.targets)]

    @property
    def classes(self) -> Categorical | None:
        """Return the target if it holds classes, and else None."""
        target = self.targets[0]
        return target if isinstance(target, Categorical) else None

    @property
    def numeric_targets(self) -> list[Numeric]:
        return [target for target in self.targets if isinstance(target, Numeric)]

    @cached_property
    def lines(self) -> list[tuple[Floats, Floats]]:
        """Return the (gains, offsets) of the linear scaling, first of the inputs and then of the targets.

        They are valid only if all columns are numbers without a transform.
        """
        probe = Column("", np.array([0.0, 1.0]))
        ends = (_encode(side, [probe] * len(side), np.arange(2), self.scale) for side in (self.inputs, self.targets))
        return [(one - zero, zero) for zero, one in ends]

    def encode_inputs(self, columns: Sequence[Column], rows: Indices) -> Floats:
        """Return these rows' inputs as the network sees them, filled, scaled and one-hot, as (rows, width)."""
        return _encode(self.inputs, columns, rows, self.scale)

    def encode_targets(self, columns: Sequence[Column], rows: Indices) -> Floats:
        """Return the targets as (rows, outputs). Classes are one-hot in 0 and 1; numbers are scaled like the inputs."""
        return _encode(self.targets, columns, rows, (0.0, 1.0) if self.classes else self.scale)

    def decode(self, outputs: Floats, labels: Sequence[str] | None = None) -> Floats:
        """Turn outputs into numbers in the user's units, or into a probability for each of `labels`.

        A label that training never saw has the probability 0.
        """
        if not self.classes:
            return np.column_stack([t.decode(outputs[:, k], self.scale) for k, t in enumerate(self.numeric_targets)])
        place = {label: k for k, label in enumerate(labels or self.classes.labels)}
        probabilities = np.zeros((len(outputs), len(place)))
        probabilities[:, [place[label] for label in self.classes.labels]] = self.classes.probabilities(outputs)
        return probabilities

    def with_class_weights(self, training: Floats | None, decision: Floats | None) -> "Encoding":
        """Return a copy whose classes have these weights in training and in decisions. None means no weights.

        An encoding of numeric targets is returned as it is.
        """
        if not self.classes:
            return self
        of_training, of_decisions = (
            () if weights is None else tuple(weights.tolist()) for weights in (training, decision)
        )
        target = replace(self.classes, training_weights=of_training, decision_weights=of_decisions)
        return replace(self, targets=(target,))


def _joined(variables: Sequence[Any]) -> Variable:
    """Merge the members' encodings of one column: the commonest transform over all ranges, or all labels."""
    if isinstance(variables[0], Numeric):
        usual = max(variables, key=lambda candidate: sum(variable.power == candidate.power for variable in variables))
        # A transform holds only from its own lowest value on.
        low = max(
            min(variable.low for variable in variables),
            usual.domain[0] - usual.shift if usual.power is not None else -np.inf,
        )
        return replace(usual, low=low, high=max(variable.high for variable in variables))
    labels = tuple(sorted({label for variable in variables for label in variable.labels}, key=label_order))
    weights = [
        dict(zip(variable.labels, variable.decision_weights, strict=True))
        for variable in variables
        if variable.decision_weights
    ]
    # A weight is one over a class's share, and a member that saw few of its rows must not rule. So shares are averaged.
    means = (harmonic_mean([each[label] for each in weights if label in each] or [1.0]) for label in labels)
    return replace(variables[0], labels=labels, training_weights=(), decision_weights=tuple(means) if weights else ())


def _encode(variables: Sequence[Variable], columns: Sequence[Column], rows: Indices, scale: Scale) -> Floats:
    """Encode these rows of each column by its variable, and return the results side by side."""
    return np.hstack([v.encode(column, rows, scale) for v, column in zip(variables, columns, strict=True)])

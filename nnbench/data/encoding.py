"""From the user's units and labels to the network's numbers and back. Fitted on training rows alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydantic import Field

from nnbench.arrays import Floats, Indices, Mask
from nnbench.data.dataset import Column, label_order
from nnbench.options import Options, Range

Scale = tuple[float, float]

_FAR = 0.25  # a value more than this share of the training range outside it is worth a note


class Preparing(Options):
    scale: Range = Field((-1.0, 1.0), description="the range that inputs and numeric targets are scaled to")


@dataclass(frozen=True)
class Numeric:
    name: str
    position: int
    low: float
    high: float
    fill: float  # the median

    @property
    def width(self) -> int:
        return 1

    def encode(self, column: Column, rows: Indices, scale: Scale) -> Floats:
        values = column.values[rows]
        values = np.where(np.isnan(values), self.fill, values)[:, None]
        if self.high == self.low:  # nothing was learnt about other values, so they must have no effect
            return np.full_like(values, (scale[0] + scale[1]) / 2)
        return (values - self.low) / (self.high - self.low) * (scale[1] - scale[0]) + scale[0]

    def is_far(self, values: Floats) -> Mask:
        margin = _FAR * (self.high - self.low)
        return (values < self.low - margin) | (values > self.high + margin)

    def decode(self, outputs: Floats, scale: Scale) -> Floats:
        return (outputs - scale[0]) / (scale[1] - scale[0]) * (self.high - self.low) + self.low


@dataclass(frozen=True)
class Categorical:
    name: str
    position: int
    labels: tuple[str, ...]
    fill: str | None  # the commonest label

    @property
    def width(self) -> int:
        return len(self.labels)

    def codes(self, column: Column, rows: Indices) -> Indices:
        """Each row's index into these labels; −1 for a label that no training row had."""
        index: dict[str | None, int] = {label: code for code, label in enumerate(self.labels)}
        lookup = np.array([index.get(label, -1) for label in (*(column.labels or ()), self.fill)])
        return lookup[np.nan_to_num(column.values[rows], nan=-1).astype(int)]

    def encode(self, column: Column, rows: Indices, scale: Scale) -> Floats:
        return np.where(self.codes(column, rows)[:, None] == np.arange(self.width), scale[1], scale[0])


Variable = Numeric | Categorical


def fit_variable(column: Column, rows: Indices) -> Variable:
    values = column.values[rows]
    values = np.sort(values[~np.isnan(values)])
    if column.labels is not None:
        codes, counts = np.unique(values.astype(int), return_counts=True)
        labels = tuple(column.labels[code] for code in codes)
        return Categorical(column.name, column.position, labels, labels[counts.argmax()] if labels else None)
    if not len(values):
        return Numeric(column.name, column.position, 0.0, 0.0, 0.0)
    median = (values[len(values) // 2] + values[(len(values) - 1) // 2]) / 2
    return Numeric(column.name, column.position, float(values[0]), float(values[-1]), float(median))


@dataclass(frozen=True)
class Encoding:
    inputs: tuple[Variable, ...]
    targets: tuple[Variable, ...]
    scale: Scale = (-1.0, 1.0)

    @classmethod
    def fit(
        cls, inputs: Sequence[Column], targets: Sequence[Column], rows: Indices, preparing: Preparing
    ) -> "Encoding":
        return cls(
            tuple(fit_variable(column, rows) for column in inputs),
            tuple(fit_variable(column, rows) for column in targets),
            preparing.scale,
        )

    @classmethod
    def joined(cls, encodings: Sequence["Encoding"]) -> "Encoding":
        """Describes the columns of a committee; each member still encodes them in its own way."""
        inputs, targets = (
            tuple(map(_joined, zip(*(getattr(each, side) for each in encodings), strict=True)))
            for side in ("inputs", "targets")
        )
        return cls(inputs, targets, encodings[0].scale)

    @property
    def columns(self) -> list[tuple[type, str]]:
        return [(type(variable), variable.name) for variable in (*self.inputs, *self.targets)]

    @property
    def classes(self) -> Categorical | None:
        target = self.targets[0]
        return target if isinstance(target, Categorical) else None

    def encode_inputs(self, columns: Sequence[Column], rows: Indices) -> Floats:
        return _encode(self.inputs, columns, rows, self.scale)

    def encode_targets(self, columns: Sequence[Column], rows: Indices) -> Floats:
        """Classes are one-hot in 0 and 1; numbers are scaled like the inputs."""
        return _encode(self.targets, columns, rows, (0.0, 1.0) if self.classes else self.scale)

    def decode(self, outputs: Floats, labels: Sequence[str] | None = None) -> Floats:
        """Numbers in the user's units; or for each of `labels` a probability, which is 0 if training never saw it."""
        if not self.classes:
            targets = [target for target in self.targets if isinstance(target, Numeric)]
            return np.column_stack([target.decode(outputs[:, k], self.scale) for k, target in enumerate(targets)])
        place = {label: k for k, label in enumerate(labels or self.classes.labels)}
        probabilities = np.zeros((len(outputs), len(place)))
        probabilities[:, [place[label] for label in self.classes.labels]] = _nearest_probabilities(outputs)
        return probabilities

    def wrongly_negative(self, estimates: Floats) -> int:
        """How many estimates are below zero, of targets that never were in training."""
        never = [isinstance(target, Numeric) and target.low >= 0 for target in self.targets]
        return int((estimates[:, never] < 0).sum()) if any(never) else 0


def _nearest_probabilities(outputs: Floats) -> Floats:
    """Outputs trained by squared error can leave [0, 1]. This projection keeps their order, and true probabilities."""
    falling = -np.sort(-outputs, axis=1)
    excess = ((falling.cumsum(axis=1) - 1) / np.arange(1, outputs.shape[1] + 1)).max(axis=1, keepdims=True)
    return np.maximum(outputs - excess, 0.0)


def _joined(same: Sequence[Any]) -> Variable:
    if isinstance(same[0], Numeric):
        return replace(same[0], low=min(each.low for each in same), high=max(each.high for each in same))
    return replace(same[0], labels=tuple(sorted({label for each in same for label in each.labels}, key=label_order)))


def _encode(variables: Sequence[Variable], columns: Sequence[Column], rows: Indices, scale: Scale) -> Floats:
    return np.hstack([v.encode(column, rows, scale) for v, column in zip(variables, columns, strict=True)])

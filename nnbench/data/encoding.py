"""From the user's units and labels to the network's numbers and back. Fitted on training rows alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnbench.arrays import Floats, Indices, Mask
from nnbench.data.dataset import Column

Scale = tuple[float, float]
DEFAULT_SCALE: Scale = (-1.0, 1.0)

_FAR = 0.25  # a value more than this share of the training range outside it is worth a note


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
    scale: Scale = DEFAULT_SCALE

    @classmethod
    def fit(
        cls, inputs: Sequence[Column], targets: Sequence[Column], rows: Indices, scale: Scale = DEFAULT_SCALE
    ) -> "Encoding":
        return cls(
            tuple(fit_variable(column, rows) for column in inputs),
            tuple(fit_variable(column, rows) for column in targets),
            scale,
        )

    @property
    def classes(self) -> Categorical | None:
        target = self.targets[0]
        return target if isinstance(target, Categorical) else None

    def encode_inputs(self, columns: Sequence[Column], rows: Indices) -> Floats:
        return _encode(self.inputs, columns, rows, self.scale)

    def encode_targets(self, columns: Sequence[Column], rows: Indices) -> Floats:
        """Classes are one-hot in 0 and 1; numbers are scaled like the inputs."""
        return _encode(self.targets, columns, rows, (0.0, 1.0) if self.classes else self.scale)

    def decode_numbers(self, outputs: Floats) -> Floats:
        targets = [target for target in self.targets if isinstance(target, Numeric)]
        return np.column_stack([target.decode(outputs[:, k], self.scale) for k, target in enumerate(targets)])


def _encode(variables: Sequence[Variable], columns: Sequence[Column], rows: Indices, scale: Scale) -> Floats:
    return np.hstack([v.encode(column, rows, scale) for v, column in zip(variables, columns, strict=True)])

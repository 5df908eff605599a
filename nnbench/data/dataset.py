"""Rows in the user's own units and labels, before anything is learnt from them."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from nnbench import files
from nnbench.arrays import Floats, Indices
from nnbench.data.tables.keys import Layout

Kind = Literal["regression", "classification"]


@dataclass(frozen=True)
class Column:
    """Numbers or, with `labels`, indices into them. NaN is a missing value."""

    name: str
    values: Floats
    labels: tuple[str, ...] | None = None
    position: int = 0  # in its table, from 1; finds the column in a file without a header

    @classmethod
    def of_labels(cls, name: str, cells: list[str | None], position: int = 0) -> "Column":
        labels = sorted({cell for cell in cells if cell is not None}, key=label_order)
        index: dict[str | None, float] = {label: code for code, label in enumerate(labels)} | {None: np.nan}
        return cls(name, np.array([index[cell] for cell in cells], dtype=float), tuple(labels), position)

    def cells(self) -> list[str | None]:
        assert self.labels is not None
        return [None if code != code else self.labels[int(code)] for code in self.values.tolist()]


def label_order(label: str) -> tuple[float, str, str]:
    """Numbers by value, then words; letter case must not change the order of a network's inputs."""
    return (
        float(label) if label.removeprefix("-").replace(".", "", 1).isdecimal() else np.inf,
        label.casefold(),
        label,
    )


@dataclass(frozen=True)
class Series:
    """How a series was cut into rows. Each row is one origin, and its targets are the values after it."""

    target: str
    lags: tuple[int, ...]  # 1 is the value at the origin
    horizon: int = 1
    season: int | None = None  # its length in steps


@dataclass(frozen=True)
class Dataset:
    inputs: tuple[Column, ...]
    targets: tuple[Column, ...]
    fixed_test: int = 0  # this many rows at the end are the test rows of every run
    whole: bool = False  # a function to be fitted: all other rows train, whatever the split
    layout: Layout = field(default_factory=Layout)
    row_numbers: Indices | None = None  # where the rows stand in their file
    group: Column | None = None  # labels of subjects, whose rows must stay together
    time: Column | None = None  # each row's date, in seconds since 1970
    series: Series | None = None

    @property
    def rows(self) -> int:
        return len(self.targets[0].values)

    @property
    def kind(self) -> Kind:
        return "regression" if self.targets[0].labels is None else "classification"

    @property
    def input_width(self) -> int:
        """The most inputs that a network can have after one-hot coding."""
        return sum(len(column.labels or "1") for column in self.inputs)

    @property
    def output_width(self) -> int:
        return sum(len(column.labels or "1") for column in self.targets)

    def numbers_of(self, rows: Indices) -> Indices:
        """Where they stand in their file, from 1; else their places."""
        known = np.zeros(0, int) if self.row_numbers is None else self.row_numbers
        return np.append(known, np.arange(1, self.rows - len(known) + 1))[rows]

    def truth(self, rows: Indices) -> Floats:
        """(rows, targets)."""
        return np.column_stack([column.values[rows] for column in self.targets])

    @cached_property
    def digest(self) -> str:
        """Of the contents alone: the same numbers under other column names are the same data."""
        return files.digest([_digest(self.inputs), self.target_digest, self.fixed_test, self.whole])

    @cached_property
    def order_digest(self) -> str:
        """Of what a split may go by."""
        return _digest(tuple(column for column in (self.group, self.time) if column))

    @cached_property
    def target_digest(self) -> str:
        return _digest(self.targets)


def _digest(columns: tuple[Column, ...]) -> str:
    contents = hashlib.sha256()
    for column in columns:
        contents.update(np.where(np.isnan(column.values), np.nan, column.values + 0.0).tobytes())
    return files.digest([contents.hexdigest(), [column.labels for column in columns]])

"""Rows in the user's own units and labels, before anything is learnt from them."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from nnbench import files
from nnbench.arrays import Floats, Indices
from nnbench.problems.series.calendar import Calendar
from nnbench.tables.column import Column, Kind, side_by_side
from nnbench.tables.keys import Layout


@dataclass(frozen=True)
class Series:
    """How a series was cut into rows. Each row is one origin, and its targets are the values after it."""

    target: str
    lags: tuple[int, ...]  # 1 is the value at the origin
    horizon: int = 1
    season: int | None = None  # its length in steps
    inputs: tuple[str, ...] = ()  # the other columns; one of labels counts once for each label
    input_lags: tuple[int, ...] = ()
    ahead: tuple[str, ...] = ()  # those of the inputs that are known for the steps to come
    calendar: Calendar | None = None
    cycles: tuple[float, ...] = ()  # of the calendar, in steps

    @cached_property
    def taps(self) -> Indices:
        """(2, a row's inputs): the column that each is from, 0 being the target, and its steps after the origin.

        Where there is a calendar, a row has one more input: the number of its first target's step.
        """
        taps = [(0, 1 - lag) for lag in self.lags]
        for k, name in enumerate(self.inputs, 1):
            taps += [(k, 1 - lag) for lag in self.input_lags]
            taps += [(k, step) for step in range(1, self.horizon + 1) if name in self.ahead]
        return np.array(taps).T


@dataclass(frozen=True)
class Timeline:
    """A series' columns, the target first, with a value or NaN for every step."""

    columns: tuple[Column, ...]
    first: int  # the number of the first step in its calendar
    row_numbers: Indices  # in the file; 0 where a date is absent

    @property
    def end(self) -> int:
        """The place of the target's last value."""
        return int(np.flatnonzero(~np.isnan(self.columns[0].values))[-1])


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
    timeline: Timeline | None = None  # what a series' rows were cut from,
    origins: Indices | None = None  # and each row's place in it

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
        return rows + 1 if self.row_numbers is None else self.row_numbers[rows]

    @cached_property
    def target_rows(self) -> Indices:
        """(rows, targets): where each target's value stands in the file, from 1."""
        if self.timeline and self.origins is not None:
            return self.timeline.row_numbers[self.origins[:, None] + np.arange(1, len(self.targets) + 1)]
        return np.tile(self.numbers_of(np.arange(self.rows))[:, None], len(self.targets))

    @cached_property
    def numbering(self) -> str:
        """A digest of where the rows stand in their file. It decides no result, and so is in no run's key."""
        return hashlib.sha256(self.target_rows.astype("<i8").tobytes()).hexdigest()[:20]

    def truth(self, rows: Indices) -> Floats:
        """(rows, targets)."""
        return side_by_side(self.targets, rows)

    @cached_property
    def digest(self) -> str:
        """Of the contents alone: the same numbers under other column names are the same data."""
        return files.digest([_digest(self.inputs), self.target_digest, self.fixed_test, self.whole])

    @cached_property
    def order_digest(self) -> str:
        """Of what a split may go by, and of the series that the rows were cut from."""
        digest = _digest(tuple(column for column in (self.group, self.time) if column))
        return files.digest([digest, repr(self.series), _digest(self.timeline.columns)]) if self.timeline else digest

    @cached_property
    def target_digest(self) -> str:
        return _digest(self.targets)


def _digest(columns: tuple[Column, ...]) -> str:
    contents = hashlib.sha256()
    for column in columns:
        contents.update(np.where(np.isnan(column.values), np.nan, column.values + 0.0).tobytes())
    return files.digest([contents.hexdigest(), [column.labels for column in columns]])

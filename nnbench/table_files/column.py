"""Holds a column of a table, as numbers or as labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nnbench.arrays import Floats, Indices

Kind = Literal["regression", "classification"]  # of a table, by its targets


@dataclass(frozen=True)
class Column:
    """A named column whose `values` are numbers or, with `labels`, indices into those. NaN is a missing value."""

    name: str
    values: Floats
    labels: tuple[str, ...] | None = None
    position: int = 0  # in its table, from 1; finds the column in a file without a header

    @classmethod
    def of_labels(cls, name: str, cells: list[str | None], position: int = 0) -> "Column":
        """Build a column of indices into the sorted distinct labels, from each row's label or None for a gap."""
        labels = sorted({cell for cell in cells if cell is not None}, key=label_order)
        index: dict[str | None, float] = {label: code for code, label in enumerate(labels)} | {None: np.nan}
        return cls(name, np.array([index[cell] for cell in cells], dtype=float), tuple(labels), position)

    def cells(self) -> list[str | None]:
        """Return each row's label, or None where it is missing."""
        assert self.labels is not None
        return [None if code != code else self.labels[int(code)] for code in self.values.tolist()]


@dataclass(frozen=True)
class Dates(Column):
    """A column of seconds since 1970. Where offsets from UTC are written, all are on the clock of the first row."""

    offsets: Floats | None = None  # in seconds

    @classmethod
    def of_clock(cls, name: str, clock: Floats, offsets: Floats, position: int) -> "Dates":
        """Build the column from the times as written. A row whose offset is NaN takes the first that is given."""
        given = np.isfinite(offsets)
        if not given.any():
            return cls(name, clock, position=position)
        offsets = np.where(given, offsets, offsets[given][0])
        return cls(name, clock - offsets + offsets[0], position=position, offsets=offsets)

    @classmethod
    def of(cls, column: Column) -> "Dates":
        """Return the column as it is if it is `Dates`, and else as `Dates` without offsets from UTC."""
        return column if isinstance(column, Dates) else cls(column.name, column.values, position=column.position)

    @property
    def clock(self) -> Floats:
        """Return the times as they are written, each on its own row's clock."""
        return self.values if self.offsets is None else self.values + self.offsets - self.offsets[0]

    def followed_by(self, later: "Dates") -> "Dates":
        """Return a column of these dates and then the `later` ones, each with its offset from UTC."""
        offsets = [
            np.full(len(dates.values), np.nan) if dates.offsets is None else dates.offsets for dates in (self, later)
        ]
        return Dates.of_clock(self.name, np.append(self.clock, later.clock), np.concatenate(offsets), self.position)


def side_by_side(columns: Sequence[Column], rows: Indices) -> Floats:
    """Return the columns' values in these rows, as (rows, columns)."""
    return np.column_stack([column.values[rows] for column in columns])


def label_order(label: str) -> tuple[float, str, str]:
    """Return a sort key that puts numbers first, by value, and then words.

    Letter case only breaks ties, since it must not change the order of a network's inputs.
    """
    return (
        float(label) if label.removeprefix("-").replace(".", "", 1).isdecimal() else np.inf,
        label.casefold(),
        label,
    )

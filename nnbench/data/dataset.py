"""Holds a data set's rows in the user's own units and labels, before anything is learnt from them."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from nnbench import files
from nnbench.arrays import Floats, Indices
from nnbench.table_files.column import Column, Kind, side_by_side
from nnbench.table_files.keys import Layout


@dataclass(frozen=True)
class Dataset:
    """The input and target columns of a table, with what a split needs to know about its rows."""

    inputs: tuple[Column, ...]
    targets: tuple[Column, ...]
    fixed_test: int = 0  # this many rows at the end are the test rows of every run
    whole: bool = False  # a function to be fitted: all other rows train, whatever the split
    layout: Layout = field(default_factory=Layout)
    row_numbers: Indices | None = None  # where the rows stand in their file
    group: Column | None = None  # labels of subjects, whose rows must stay together
    repeats: Column | None = None  # labels of samples, whose near copies must stay together
    time: Column | None = None  # each row's date, in seconds since 1970
    ids: np.ndarray | None = None  # the table's own name for each row, as text
    id_column: str = ""  # the header of those
    other_shares: tuple[Column, ...] = ()  # no inputs, but they complete a mixture of some, and so limit their sum

    ONLY_IN_ORDER: ClassVar[bool] = False  # its rows can be split by time alone, and need no dates for that

    @property
    def rows(self) -> int:
        """The number of rows, with those of a separate test table."""
        return len(self.targets[0].values)

    @property
    def kind(self) -> Kind:
        """The task: classification if the target holds labels, and else regression."""
        return "regression" if self.targets[0].labels is None else "classification"

    @property
    def input_width(self) -> int:
        """Return the most inputs that a network can have after one-hot coding."""
        return sum(len(column.labels or "1") for column in self.inputs)

    @property
    def output_width(self) -> int:
        """The number of a network's outputs: one for each numeric target, or for each class."""
        return sum(len(column.labels or "1") for column in self.targets)

    @property
    def columns(self) -> tuple[Column, ...]:
        """Return the columns as the user knows them, with the targets last."""
        return *self.inputs, *self.targets

    @property
    def target_columns(self) -> tuple[Column, ...]:
        """Return the targets as the user knows them. A series has one, however many steps ahead it is predicted."""
        return self.targets

    @property
    def overlap(self) -> int:
        """Return how many of the rows after a row share a target value with it. Only a series has any."""
        return 0

    @property
    def only_input(self) -> Floats | None:
        """Return the values of the input if there is just one and it is numeric, and else None."""
        return self.inputs[0].values if len(self.inputs) == 1 and self.inputs[0].labels is None else None

    def likeness_of_errors(self, order: Indices) -> float:
        """Estimate how alike the errors of neighbours in `order` may be, from 0 to 1.

        The estimate is the highest lag-1 autocorrelation among the targets.
        """
        return max(0, *(likeness(target.values[order], target.labels) for target in self.targets))

    def only(self, rows: Indices) -> Self:
        """Return the same data set with just these rows, which must be in rising order."""

        def of(column: Any) -> Any:
            return column and replace(column, values=column.values[rows])

        return replace(
            self,
            inputs=tuple(map(of, self.inputs)),
            targets=tuple(map(of, self.targets)),
            other_shares=tuple(map(of, self.other_shares)),
            fixed_test=int((rows >= self.rows - self.fixed_test).sum()),
            row_numbers=self.numbers_of(rows),
            group=of(self.group),
            repeats=of(self.repeats),
            time=of(self.time),
            ids=None if self.ids is None else self.ids[rows],
        )

    def without_test_table(self) -> Self:
        """Return the data set without its fixed test rows, which leaves the rows that a choice may look at."""
        return self.only(np.arange(self.rows - self.fixed_test)) if self.fixed_test else self

    def ids_of(self, rows: Indices) -> tuple[str, ...]:
        """Return the table's own names for these rows, such as "Run 7". A table without ids has none."""
        return () if self.ids is None else tuple(f"{self.id_column} {each}" for each in self.ids[rows].tolist())

    def numbers_of(self, rows: Indices) -> Indices:
        """Return where these rows stand in their file, from 1. Without a file, return their indices plus 1."""
        return rows + 1 if self.row_numbers is None else self.row_numbers[rows]

    @property
    def kept_targets(self) -> Indices:
        """Return the indices of the targets whose predictions are stored row by row."""
        return np.arange(len(self.targets))

    @cached_property
    def target_rows(self) -> Indices:
        """Return where each target's value stands in the file, from 1, as (rows, targets)."""
        return np.tile(self.numbers_of(np.arange(self.rows))[:, None], len(self.targets))

    @cached_property
    def numbering(self) -> str:
        """Return a digest of the rows' numbers and ids. It decides no result, and so is in no run's key."""
        ids = b"" if self.ids is None else "\n".join(self.ids.tolist()).encode()
        return hashlib.sha256(self.target_rows.astype("<i8").tobytes() + ids).hexdigest()[:20]

    def truth(self, rows: Indices) -> Floats:
        """Return the targets' values in these rows, as (rows, targets)."""
        return side_by_side(self.targets, rows)

    @cached_property
    def digest(self) -> str:
        """Return a digest of the contents alone. The same numbers under other column names are the same data."""
        return files.digest([digest_of(self.inputs), self.target_digest, self.fixed_test, self.whole])

    @cached_property
    def order_digest(self) -> str:
        """Return a digest of the columns that a split may go by: the groups, the repeats and the time."""
        return digest_of(tuple(column for column in (self.group, self.repeats, self.time) if column))

    @cached_property
    def target_digest(self) -> str:
        """A digest of the targets' values and labels, but not of their names."""
        return digest_of(self.targets)


def digest_of(columns: tuple[Column, ...]) -> str:
    """Return a digest of the columns' values and labels, but not of their names."""
    contents = hashlib.sha256()
    for column in columns:
        contents.update(np.where(np.isnan(column.values), np.nan, column.values + 0.0).tobytes())
    return files.digest([contents.hexdigest(), [column.labels for column in columns]])


def likeness(values: Floats, labels: tuple[str, ...] | None) -> float:
    """Return the lag-1 autocorrelation: Cohen's kappa for classes, and else the correlation of the ranks."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(counts) < 2:
        return 0.0
    if labels:
        chance = ((counts / len(values)) ** 2).sum()
        return float(((codes[1:] == codes[:-1]).mean() - chance) / (1 - chance))
    ranks = ranks_of(values)
    return float(ranks[1:] @ ranks[:-1] / (ranks @ ranks))


def independent_among(count: int, autocorrelation: float) -> float:
    """Return how many independent rows tell as much about a mean as `count` rows with this lag-1 autocorrelation."""
    return count * (1 - autocorrelation) / (1 + autocorrelation)


def ranks_of(values: Floats) -> Floats:
    """Return the ranks less their mean. Equal values share a rank."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[codes] - len(values) / 2

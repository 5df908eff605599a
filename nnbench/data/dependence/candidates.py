"""Proposes what may tie a table's rows together. Nothing here fits a model, so a table without candidates is quick."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.data.dataset import Dataset, ranks_of
from nnbench.data.dependence.near_copies import combinations_of, is_design, is_full_grid, samples_of
from nnbench.table_files.column import Column
from nnbench.table_files.id_names import is_named_like_subjects

Tie = Literal["column", "near_copies", "later_dates", "stretches"]
STRETCHES = 5
_FEWEST_ROWS, _FEWEST_LABELS, _MANY_LABELS = 12, 4, 8
_MOST_TESTED_COLUMNS, _MOST_SCREENED_COLUMNS = 3, 50
_FEWEST_MEASURED_VALUES = 10  # fewer are the levels of a design, whose runs may be listed along a path
_BLOCKS_OF_A_CLASS, _SORTED_SHARE = 3, 0.6
_ONE_WAY = 0.75  # that is seven steps in eight


@dataclass(frozen=True)
class Grouping:
    """A way to group the rows into units that may have to stay together in a split."""

    tie: Tie
    units: Indices  # a number for each row; for dates, its place in the order of time, or −1 without a date
    column: Column | None = None
    is_marked: bool = False  # the table itself shows it: by dates, by an id's name, or by equal inputs


def candidates(data: Dataset, label_columns: Sequence[Column]) -> Iterator[Grouping]:
    """Yield the groupings worth testing. `label_columns` are the columns, inputs or not, of words or whole numbers."""
    if data.rows < _FEWEST_ROWS:
        return
    times = data.time.values if data.time else np.zeros(0)
    if has_dates := len(np.unique(times[np.isfinite(times)])) >= _FEWEST_LABELS:
        places = np.where(np.isfinite(times), np.unique(times, return_inverse=True)[1], -1)
        yield Grouping("later_dates", places, is_marked=True)
    yield from _columns(data, label_columns)
    yield from _near_copies(data)
    stretches = np.arange(data.rows) * STRETCHES // data.rows
    if not (has_dates or _is_sorted_by_class(data.targets[0], stretches)) and _has_wandering_input(data):
        yield Grouping("stretches", stretches)


def _is_sorted_by_class(target: Column, stretches: Indices) -> bool:
    """Return whether the classes come in order, or in so few blocks that a stretch would hold most rows of one."""
    if not target.labels:
        return False
    blocks = 1 + np.count_nonzero(np.diff(target.values))
    is_nearly_sorted = share_between(target.values, stretches) > _SORTED_SHARE
    return bool(is_nearly_sorted or blocks < _BLOCKS_OF_A_CLASS * len(np.unique(target.values)))


def stands_together(units: Indices) -> bool:
    """Return whether the rows of each unit mostly follow one another in the file."""
    return bool(1 + np.count_nonzero(np.diff(units)) <= 1.5 * len(np.unique(units)))


def _columns(data: Dataset, label_columns: Sequence[Column]) -> Iterator[Grouping]:
    """Yield the few columns whose labels say most about the other columns. One that is named like an id comes first."""
    groupings = []
    for column in label_columns:
        if (units := _units_of(column)) is not None:
            groupings.append(Grouping("column", units, column, is_named_like_subjects(column.name)))
    if not groupings:
        return
    others = [
        (other.position, ranks_of(other.values)) for other in (*data.targets, *data.inputs[:_MOST_SCREENED_COLUMNS])
    ]

    def priority(candidate: Grouping) -> tuple[bool, bool, float]:
        own_position = candidate.column and candidate.column.position
        shares = [share_between(ranks, candidate.units) for position, ranks in others if position != own_position]
        return candidate.is_marked, stands_together(candidate.units), float(np.mean(shares))

    yield from sorted(groupings[:_MOST_SCREENED_COLUMNS], key=priority, reverse=True)[:_MOST_TESTED_COLUMNS]


def _units_of(column: Column) -> Indices | None:
    """Number a column's labels if they could name units. A row without a label is a unit of its own."""
    values = column.values
    if (values % 1 > 0).any():
        return None
    levels, units = np.unique(values, return_inverse=True, equal_nan=False)
    known = levels[~np.isnan(levels)]
    if is_named_like_subjects(column.name):
        return units if len(known) >= 3 and len(levels) < len(values) else None
    if len(known) < _FEWEST_LABELS or len(levels) > 0.6 * len(values):
        return None
    is_numbered = column.labels is not None or np.ptp(known) < 1.25 * len(known)
    # Whole numbers with wide gaps are amounts, unless there are many and each has its own block or number of rows.
    sizes = np.bincount(units)
    has_many = len(known) >= _MANY_LABELS
    is_panel = stands_together(units) or (has_many and sizes.min() == sizes.max())
    return units if sum([is_numbered, is_panel, has_many]) >= 2 else None


def share_between(values: Floats, units: Indices) -> float:
    """Return the share of the variance that lies between the units, less what chance would give."""
    _, numbers, counts = np.unique(units, return_inverse=True, return_counts=True)  # a sample lacks some units
    within = values - (np.bincount(numbers, values) / counts)[numbers]
    return float(1 - within @ within / max(len(values) - len(counts), 1) / (values.var(ddof=1) + 1e-300))


def _near_copies(data: Dataset) -> Iterator[Grouping]:
    """Yield the grouping by repeated samples, if enough samples are repeated and the table is no full grid."""
    if is_full_grid(data):
        return
    samples = samples_of(data)
    sizes = np.bincount(samples)[np.unique(samples)]
    # A design repeats a few settings on purpose.
    enough = sizes[sizes > 1].sum() >= 0.6 * data.rows if is_design(data) else (sizes > 1).mean() >= 0.02
    if enough and len(sizes) >= _FEWEST_LABELS and sizes.max() < data.rows / 2:
        settings = combinations_of([np.unique(column.values, return_inverse=True)[1] for column in data.inputs])
        yield Grouping("near_copies", samples, is_marked=bool(settings.max() < 0.98 * data.rows - 1))


def _has_wandering_input(data: Dataset) -> bool:
    """Return whether some input wanders, and not just because it follows the column by which the file is sorted."""
    target = data.targets[0]
    numeric = [each for each in (*data.inputs[:_MOST_SCREENED_COLUMNS], target) if not each.labels]
    measured = [each for each in numeric if len(np.unique(each.values)) >= _FEWEST_MEASURED_VALUES]
    ordered = [each for each in measured if _is_sorted(each.values)]
    key = max(ordered, key=lambda each: _one_way(each.values), default=None)
    for column in measured:
        if column is not key and column is not target:
            known = ~np.isnan(column.values)
            ranks = ranks_of(column.values[known])
            order = ranks_of(key.values[known]) if key else np.zeros(len(ranks))
            if _wanders(ranks) and _wanders(ranks - order * (order @ ranks) / max(float(order @ order), 1)):
                return True
    return False


def _one_way(values: Floats) -> float:
    """Return the share of the steps by which those of one direction outnumber the others."""
    steps = np.sign(np.diff(values[~np.isnan(values)]))
    return float(abs(steps.sum()) / np.count_nonzero(steps))


def _is_sorted(values: Floats) -> bool:
    """Return whether the values rise or fall with few exceptions, through the whole file or within its parts."""
    ranks = ranks_of(values[~np.isnan(values)])
    return bool(_one_way(values) > _ONE_WAY or abs(np.corrcoef(ranks, np.arange(len(ranks)))[0, 1]) > 0.95)


def _wanders(ranks: Floats) -> bool:
    """Return whether values move further in several rows than in one."""
    lags = [lag for lag in (4, len(ranks) // 30) if 4 <= lag < len(ranks) / 2]
    one_step = np.median(np.abs(np.diff(ranks))) if lags else 0
    if not one_step:
        return False
    neighbours_agree = np.corrcoef(ranks[1:], ranks[:-1])[0, 1] > 0.5
    return bool(
        neighbours_agree and any(np.median(np.abs(ranks[lag:] - ranks[:-lag])) > 1.4 * one_step for lag in lags)
    )

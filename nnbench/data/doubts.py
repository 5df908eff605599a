"""What makes a table's scores look better or worse than they are, though every cell was read rightly."""

from collections.abc import Iterator

import numpy as np

from nnbench.arrays import Indices
from nnbench.data import powers
from nnbench.data.dataset import Dataset
from nnbench.data.encoding import Preparing
from nnbench.notes import Note

_SAMPLE = 5_000  # rows that settle a correlation
_WILD = 3  # times the range of the middle nine tenths
_MOST_ROWS_NAMED = 8


def doubts(data: Dataset, preparing: Preparing) -> list[Note]:
    """Return what is doubtful about a user's table. A built-in data set has no doubts."""
    if data.row_numbers is None:
        return []
    found = [*rows_out_of_range(data)]
    return [*found, *_shapes(data, preparing), *_leaks(data), *_shared_subjects(data)]


def _shapes(data: Dataset, preparing: Preparing) -> Iterator[Note]:
    """Skew that a transform would take out, and values far from all others after any transform."""
    skewed, wild = [], {}
    for column in (column for column in (*data.inputs, *data.targets) if column.labels is None):
        known = np.flatnonzero(~np.isnan(column.values))
        if len(known) < 20:
            continue
        values = column.values[known]
        is_target = any(column is target for target in data.targets)
        skew = (
            powers.spans_decades(values)
            if is_target
            else powers.for_input(values[:: -(-len(known) // _SAMPLE)]) is not None
        )
        if skew and preparing.transform != "auto" and column.name not in tuple(preparing.transform):
            skewed.append(column.name)
        low, middle, high = np.quantile(values, [0.05, 0.5, 0.95])
        if values.min() >= 0 and high - middle > 2 * (middle - low):  # in a long tail, large values are no surprise
            values = np.log(values + powers.shift_for(values))
            low, high = np.quantile(values, [0.05, 0.95])
        if high > low and (far := (values > high + _WILD * (high - low)) | (values < low - _WILD * (high - low))).any():
            wild[column.name] = known[far]
    if wild:
        rows = np.unique(np.concatenate(list(wild.values())))
        yield Note("wild_values", tuple(wild), len(rows), _named(data, rows), ids=data.ids_of(rows[:_MOST_ROWS_NAMED]))
    if skewed := [name for name in skewed if name not in wild]:
        yield Note("skewed", tuple(skewed[:_MOST_ROWS_NAMED]), len(skewed))


def _shared_subjects(data: Dataset) -> Iterator[Note]:
    if data.group and data.fixed_test:
        own, test = np.split(data.group.values, [-data.fixed_test])
        if shared := len(np.intersect1d(own, test)):
            yield Note("shared_subjects", (data.group.name,), shared)


def _named(data: Dataset, rows: Indices) -> tuple[int, ...]:
    return tuple(data.numbers_of(rows[:_MOST_ROWS_NAMED]).tolist())


def _leaks(data: Dataset) -> Iterator[Note]:
    if len(data.inputs) < 2 or data.rows < 10:
        return
    import pandas as pd

    some = slice(None, None, -(-data.rows // _SAMPLE))
    inputs = pd.DataFrame({column.name: column.values[some] for column in data.inputs if column.labels is None})
    for target in data.targets:
        with np.errstate(all="ignore"):
            r = inputs.dropna(axis=1, thresh=10).corrwith(pd.Series(target.values[some])).abs()
        if copies := list(r.index[r > 0.999][:3]):
            yield Note("target_copied", (target.name, *copies))


def rows_out_of_range(data: Dataset) -> Iterator[Note]:
    """Of a separate test table."""
    for column in (*data.inputs, *data.targets) if data.fixed_test else ():
        own, test = np.split(column.values, [-data.fixed_test])
        if column.labels is None and np.isfinite(own).any():
            low, high = float(np.nanmin(own)), float(np.nanmax(own))
            if far := int(((test < 2 * low - high) | (test > 2 * high - low)).sum()):
                yield Note("out_of_range", (column.name,), far, values=(low, high))

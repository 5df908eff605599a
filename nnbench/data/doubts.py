"""Finds what makes a table's scores look better or worse than they are, though every cell was read rightly."""

from collections.abc import Iterator

import numpy as np

from nnbench.arrays import Indices
from nnbench.data import powers
from nnbench.data.dataset import Dataset
from nnbench.data.encoding import Preparing
from nnbench.data.ties import centred_together
from nnbench.notes import Note

_SAMPLE = 5_000  # rows that settle a correlation
_OUTLIER_DISTANCE = 3  # times the range of the middle nine tenths
_MOST_ROWS_NAMED = 8


def doubts(data: Dataset, preparing: Preparing) -> list[Note]:
    """Return what is doubtful about a user's table. A built-in data set has no doubts."""
    if data.row_numbers is None:
        return []
    found = [*rows_out_of_range(data), *_skew_and_outliers(data, preparing), *_leaks(data), *_shared_subjects(data)]
    found += _unseen_classes(data)
    numeric = [column for column in data.without_test_table().inputs if not column.labels]
    if places := centred_together([column.values for column in numeric]):
        found.append(Note("one_centre_point", tuple(numeric[k].name for k in places)))
    return found


def _skew_and_outliers(data: Dataset, preparing: Preparing) -> Iterator[Note]:
    """Yield notes on skew that a transform would take out, and on outliers that remain after any transform."""
    skewed, outliers = [], {}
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
        low, middle, high = np.quantile(values, [0.05, 0.5, 0.95], method="nearest")
        if values.min() >= 0 and high - middle > 2 * (middle - low):  # in a long tail, large values are no surprise
            values = np.log(values + powers.shift_for(values))
            low, high = np.quantile(values, [0.05, 0.95], method="nearest")
        margin = _OUTLIER_DISTANCE * (high - low)
        if high > low and (far := (values > high + margin) | (values < low - margin)).any():
            outliers[column.name] = known[far]
    border = data.rows - data.fixed_test  # a test table has row numbers of its own
    yield from _on_outliers("wild_values", data, {name: rows[rows < border] for name, rows in outliers.items()})
    yield from _on_outliers("wild_test_values", data, {name: rows[rows >= border] for name, rows in outliers.items()})
    if skewed := [name for name in skewed if name not in outliers]:
        yield Note("skewed", tuple(skewed), len(skewed))


def _on_outliers(kind: str, data: Dataset, by_column: dict[str, Indices]) -> Iterator[Note]:
    """Yield one note of this kind on the rows that are given for each column, unless there are none."""
    if names := tuple(name for name, rows in by_column.items() if len(rows)):
        rows = np.unique(np.concatenate(list(by_column.values())))
        yield Note(kind, names, len(rows), _first_row_numbers(data, rows), ids=data.ids_of(rows[:_MOST_ROWS_NAMED]))


def _shared_subjects(data: Dataset) -> Iterator[Note]:
    """Yield a note if a separate test table has subjects that the training table has too."""
    if data.group and data.fixed_test:
        train, test = np.split(data.group.values, [-data.fixed_test])
        if shared := len(np.intersect1d(train, test)):
            yield Note("shared_subjects", (data.group.name,), shared)


def _unseen_classes(data: Dataset) -> Iterator[Note]:
    """Yield a note if a separate test table has classes that the training table lacks."""
    target = data.targets[0]
    if target.labels and data.fixed_test:
        train, test = np.split(target.values, [-data.fixed_test])
        if len(unseen := test[~np.isin(test, train)]):
            yield Note("unseen_classes", tuple(target.labels[int(code)] for code in np.unique(unseen)), len(unseen))


def _first_row_numbers(data: Dataset, rows: Indices) -> tuple[int, ...]:
    """Return the file's numbers of the first few of these rows."""
    return tuple(data.numbers_of(rows[:_MOST_ROWS_NAMED]).tolist())


def _leaks(data: Dataset) -> Iterator[Note]:
    """Yield a note for each target that some numeric input nearly copies (|r| > 0.999)."""
    if len(data.inputs) < 2 or data.rows < 10:
        return
    import pandas as pd

    sample = slice(None, None, -(-data.rows // _SAMPLE))
    inputs = pd.DataFrame({column.name: column.values[sample] for column in data.inputs if column.labels is None})
    for target in data.targets:
        with np.errstate(all="ignore"):
            r = inputs.dropna(axis=1, thresh=10).corrwith(pd.Series(target.values[sample])).abs()
        if copies := list(r.index[r > 0.999][:3]):
            yield Note("target_copied", (target.name, *copies))


def rows_out_of_range(data: Dataset) -> Iterator[Note]:
    """Yield a note for each numeric column in which a separate test table lies far outside the training range.

    A value is far if it lies outside that range by more than the range's width.
    """
    if not data.fixed_test:
        return
    for column in (*data.inputs, *data.targets):
        train, test = np.split(column.values, [-data.fixed_test])
        if column.labels is None and np.isfinite(train).any():
            low, high = float(np.nanmin(train)), float(np.nanmax(train))
            if far := int(((test < 2 * low - high) | (test > 2 * high - low)).sum()):
                yield Note("out_of_range", (column.name,), far, values=(low, high))

"""What makes a table's scores look better or worse than they are, though every cell was read rightly."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from nnbench.data.dataset import Dataset
from nnbench.errors import UserError, listing, plural

_SAMPLE = 5_000  # rows that settle a correlation


def doubts(data: Dataset) -> list[str]:
    return [*_repeated_rows(data), *_leaks(data), *_test_rows_out_of_range(data), *_classes_as_targets(data)]


def _repeated_rows(data: Dataset) -> Iterator[str]:
    keys = np.zeros(data.rows, np.uint64)
    for column in (*data.inputs, *data.targets):
        keys = keys * np.uint64(1_000_003) + pd.util.hash_array(column.values + 0.0)
    own, test = np.split(keys, [data.rows - data.fixed_test])
    repeats = len(own) - len(pd.unique(own))
    if not data.fixed_test:
        if repeats > len(own) / 20:
            yield f"{repeats:,} of {plural(len(own), 'row')} repeat another, so some test rows are also trained on"
    elif seen := int(np.isin(test, own).sum()):
        # Where rows repeat anyway, as with a few coarse inputs, fresh test rows would too.
        if seen > len(test) / 2 and repeats <= len(own) / 20:
            raise UserError(
                f"{seen:,} of the {plural(len(test), 'test row')} are also training rows. Take them out of the "
                "training table."
            )
        yield f"the training table also holds {seen:,} of the {plural(len(test), 'test row')}"


def _leaks(data: Dataset) -> Iterator[str]:
    if len(data.inputs) < 2 or data.rows < 10:
        return
    some = slice(None, None, -(-data.rows // _SAMPLE))
    inputs = pd.DataFrame({column.name: column.values[some] for column in data.inputs if column.labels is None})
    for target in data.targets:
        with np.errstate(all="ignore"):
            r = inputs.dropna(axis=1, thresh=10).corrwith(pd.Series(target.values[some])).abs()
        if copies := [f"'{name}'" for name in r.index[r > 0.999]]:
            yield f"the target '{target.name}' is almost a copy of the input {listing(copies, 3)} (|r| > 0.999)"


def _test_rows_out_of_range(data: Dataset) -> Iterator[str]:
    for column in (*data.inputs, *data.targets) if data.fixed_test else ():
        own, test = np.split(column.values, [-data.fixed_test])
        if column.labels is None and np.isfinite(own).any():
            low, high = np.nanmin(own), np.nanmax(own)
            if far := int(((test < 2 * low - high) | (test > 2 * high - low)).sum()):
                rows = plural(far, "test row")
                yield f"'{column.name}' is far outside the training range {low:g} to {high:g} in {rows}"


def _classes_as_targets(data: Dataset) -> Iterator[str]:
    targets = np.column_stack([column.values for column in data.targets])
    if len(data.targets) > 1 and np.isin(targets, (0, 1)).all() and (targets.sum(axis=1) == 1).all():
        yield "the targets are one-hot classes, scored as amounts; one column of labels (vec2ind) would give accuracy"

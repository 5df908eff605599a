"""What makes a table's scores look better or worse than they are, though every cell was read rightly."""

from collections.abc import Iterator

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.data import powers
from nnbench.data.dataset import Dataset
from nnbench.data.encoding import Encoding, Preparing
from nnbench.data.repeats import SAME_INPUTS
from nnbench.data.split import Split, neighbours_are_alike
from nnbench.errors import UserError, plural
from nnbench.notes import Note

_SAMPLE = 5_000  # rows that settle a correlation
_MOST_WORK = 3e8  # multiply-adds in the search for near copies
_NEAR = 0.1
_WILD = 3  # times the range of the middle nine tenths
_MOST_ROWS_NAMED = 8


def doubts(data: Dataset, split: Split, preparing: Preparing) -> list[Note]:
    """Of a table from a user, under a resolved split."""
    if data.row_numbers is None:
        return []
    found = [*rows_out_of_range(data)]
    if split.shuffle and split.moves_test_rows and not split.group and neighbours_are_alike(data):
        found.append(Note("shuffled_series"))
    found += _shapes(data, preparing)
    repeats = [] if split.group == SAME_INPUTS and not data.fixed_test else list(_repeated_rows(data))
    return [*found, *repeats, *_leaks(data), *_shared_subjects(data), *([] if repeats else _near_copies(data, split))]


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
        yield Note("wild_values", tuple(wild), len(rows), _named(data, rows))
    if skewed := [name for name in skewed if name not in wild]:
        yield Note("skewed", tuple(skewed[:_MOST_ROWS_NAMED]), len(skewed))


def _repeated_rows(data: Dataset) -> Iterator[Note]:
    import pandas as pd

    keys = np.zeros(data.rows, np.uint64)
    for column in (*data.inputs, *data.targets):
        keys = keys * np.uint64(1_000_003) + pd.util.hash_array(column.values + 0.0)
    own, test = np.split(keys, [data.rows - data.fixed_test])
    repeats = len(own) - len(pd.unique(own))
    if not data.fixed_test:
        if repeats > len(own) / 20:
            yield Note("repeated_rows", count=repeats, values=(len(own),))
    elif seen := int(np.isin(test, own).sum()):
        # Where rows repeat anyway, as with a few coarse inputs, fresh test rows would too.
        if seen > len(test) / 2 and repeats <= len(own) / 20:
            raise UserError(
                f"{seen:,} of the {plural(len(test), 'test row')} are also training rows. Take them out of the "
                "training table."
            )
        yield Note("test_rows_trained_on", count=seen, values=(len(test),))


def _shared_subjects(data: Dataset) -> Iterator[Note]:
    if data.group and data.fixed_test:
        own, test = np.split(data.group.values, [-data.fixed_test])
        if shared := len(np.intersect1d(own, test)):
            yield Note("shared_subjects", (data.group.name,), shared)


def _near_copies(data: Dataset, split: Split) -> Iterator[Note]:
    """Test rows far nearer to a training row than to their other neighbours, and than chance would put them."""
    train, _, test = split.rows(data, 0)
    if len(train) < 20 or not len(test) or sum(column.labels is None for column in data.inputs) < 2:
        return
    test = test[:: -(-len(test) // int(np.clip(_MOST_WORK / len(train) / max(data.input_width, 100), 10, 200)))]
    encoding = Encoding.fit(data.inputs, data.targets, train, Preparing.parse({}))
    known, new = (encoding.encode_inputs(data.inputs, rows) for rows in (train, test))
    spread = known.std(axis=0) + 1e-12
    known, new = known / spread, new / spread
    nearest, crowd = _distances(new, known, min(len(train) // 4, 50))
    # Each input is shuffled whole: a label's columns apart would make rows that cannot exist.
    inputs = np.split(known[: 2 * len(new)], np.cumsum([each.width for each in encoding.inputs])[:-1], axis=1)
    by_chance = np.median(_distances(np.hstack([*map(np.random.default_rng(0).permutation, inputs)]), known, 1)[0])
    copies = (nearest < _NEAR * crowd) & (nearest < _NEAR * by_chance)
    if copies.sum() >= max(2, 0.1 * len(test)):
        yield Note("near_copies", count=int(copies.sum()), rows=_named(data, test[copies]), values=(len(test),))


def _distances(new: Floats, known: Floats, rank: int) -> Floats:
    """(2, new rows): to the nearest known row, and to the one of that rank."""
    squares = (known**2).sum(axis=1) - 2 * new @ known.T + (new**2).sum(axis=1)[:, None]
    return np.sqrt(np.maximum([squares.min(axis=1), np.partition(squares, rank, axis=1)[:, rank]], 0))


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

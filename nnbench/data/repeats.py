"""Rows with the same inputs. Where they are repeats of one sample, a test row must not have its twin in training."""

from dataclasses import replace
from math import prod

import numpy as np

from nnbench.data.dataset import Dataset
from nnbench.tables.column import Column

SAME_INPUTS = "same inputs"  # the name of such groups in a split

_LEAST_SHARE = 0.02  # of rows that repeat an earlier one; fewer cannot move a score
_FEW_LEVELS, _FEWEST_SAMPLES = 6, 5


def with_repeats(data: Dataset) -> Dataset:
    """Finds them, unless the table is a grid of a few levels: its new rows will repeat the known settings too."""
    own = slice(data.rows - data.fixed_test)
    sample, settings, is_coarse = np.zeros(data.rows, np.int64), [], True
    for column in data.inputs:
        levels, codes = np.unique(column.values, return_inverse=True)
        sample = np.unique(sample * len(levels) + codes, return_inverse=True)[1]
        count = len(np.unique(sample[own]))
        if count > (1 - _LEAST_SHARE) * len(sample[own]):
            return data
        settings.append(len(np.unique(codes[own])))
        is_coarse &= column.labels is not None or settings[-1] <= _FEW_LEVELS
    if not settings or count < _FEWEST_SAMPLES or (is_coarse and 2 * count >= prod(settings)):
        return data
    return replace(data, repeats=Column(SAME_INPUTS, sample.astype(float)))

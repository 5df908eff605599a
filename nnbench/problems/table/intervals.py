"""This module turns a method's held-out errors into the sizes from which its model makes prediction intervals."""

from dataclasses import replace

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.data.dataset import Dataset, independent_among, likeness
from nnbench.data.scores import MAPE, Score, number_tally
from nnbench.data.split import Split
from nnbench.problems.table.drift import Outcomes, carried_on
from nnbench.problems.table.held_out import HeldOut
from nnbench.problems.table.model import TableModel

_MOST_ERRORS = 999  # evenly spaced ones stand for more
_FEWEST_OBSERVATIONS = 2


def with_errors(
    model: TableModel, data: Dataset, split: Split, held_out: HeldOut, inflation: float, ages: Floats | None
) -> tuple[TableModel, dict[str, float]]:
    """Give the model the sizes of its held-out errors, times `inflation`. `ages` are for a rolling origin.

    Under a drift, also return the test scores that the predictions would have after the table's end.
    """
    rows = held_out.rows
    order = data.time.values[rows].argsort(kind="stable") if split.by_time and data.time else np.arange(len(rows))
    ranks = np.unique(np.ceil(np.arange(1, _MOST_ERRORS + 1) * len(rows) / (_MOST_ERRORS + 1)).astype(int) - 1)
    sizes, drift, truth, predicted = [], None, data.truth(rows)[order], held_out.estimates[order]
    for k, target in enumerate(model.encoding.numeric_targets):
        true = target.transformed(truth[:, k])
        errors = true - target.transformed(predicted[:, k])
        if ages is not None and data.time:
            times = data.time.values
            (true, errors), target_drift = carried_on(Outcomes(true, errors), times[rows][order], ages[order], times)
            truth[:, k], predicted[:, k] = target.restored(true), target.restored(true - errors)
            drift = drift or target_drift
        widened = np.sort(np.abs(errors)) * widening(len(rows), _observations(data, split, rows, errors))
        sizes.append(tuple((inflation * widened[ranks]).tolist()))
    model = replace(model, errors=tuple(sizes), drift=drift)
    if not drift:
        return model, {}
    names, variances = [each.name for each in data.targets], data.truth(np.arange(data.rows)).var(axis=0)
    later = number_tally(truth, predicted, names, variances=variances).scores("test")
    if (truth * data.truth(rows)[order] <= 0).any():  # a percentage of values that pass through 0 means nothing
        later.pop(Score("test", MAPE).key, None)
    return model, later


def _observations(data: Dataset, split: Split, rows: Indices, errors: Floats) -> float:
    """Return how many independent observations the errors of these rows are worth. Neighbours follow each other."""
    if split.group:
        return len(np.unique(split.blocks(data)[rows]))
    return independent_among(len(rows), 0.0 if split.shuffle else max(likeness(errors, None), 0.0))


def widening(count: int, observations: float) -> Floats:
    """Return a factor for each of `count` sorted errors, which are worth only so many independent `observations`.

    Five tools tell less about a sixth than their many rows suggest. The factor is a ratio of Student's quantiles.
    """
    from scipy.special import stdtrit

    levels = (1 + np.arange(1, count + 1) / (count + 1)) / 2
    return stdtrit(min(max(observations, _FEWEST_OBSERVATIONS), count), levels) / stdtrit(count, levels)

"""This module measures which inputs matter to a model, and how the model responds to them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.data import scores
from nnbench.data.dataset import Dataset
from nnbench.data.scores import Measure, Score
from nnbench.data.shuffling import each_input_shuffled
from nnbench.problems.assessment import Influence
from nnbench.problems.table.model import TableModel
from nnbench.problems.table.predictor import Predictor
from nnbench.table_files.column import Column

MOST_KEPT, LEADING = 30, 6

_MOST_WORK = 2e9  # multiply-adds of all the shuffles together
_SHUFFLED_ROWS = 1_000  # for each member and input; few held-out rows are shuffled several times
_BACKGROUND_ROWS, _GRID, _MOST_LABELS = 60, 21, 12


# From a network, some of its unseen rows and a generator: how much worse its score gets by shuffling each input.
Rises = Callable[[Any, Indices, np.random.Generator], Floats]


def measure_for(data: Dataset, judge: Score) -> Measure:
    """Return the measure in which the inputs' importances are given."""
    if data.kind == "classification":
        return scores.BALANCED_ACCURACY if judge.measure == scores.BALANCED_ACCURACY else scores.ACCURACY
    return scores.RMSE if len(data.targets) == 1 else scores.R2


def influences(
    data: Dataset, model: TableModel, unseen: Sequence[tuple[Predictor, Indices]], measure: Measure
) -> list[Influence]:
    """Return the inputs' permutation importances in this measure, the most important first.

    `unseen` pairs each member with rows that it was not trained on.
    """
    return ranked_influences(data, model, unseen, partial(_rises, data, measure))


def ranked_influences(
    data: Dataset, model: TableModel, unseen: Sequence[tuple[Predictor, Indices]], rises_of: Rises
) -> list[Influence]:
    """Return up to MOST_KEPT inputs by their permutation importance (Breiman 2001), the most important first.

    Each member is scored on its own held-out rows. The leading inputs also get their response curves.
    """
    if not unseen or len(data.inputs) < 2:
        return []
    work = len(data.inputs) * sum(member.size for member, _ in unseen)
    count, rng = int(np.clip(_MOST_WORK / work, 20, _SHUFFLED_ROWS)), np.random.default_rng(0)

    def some(rows: Indices) -> Indices:
        """Return about `count` of the rows in random order. If there are fewer, all are repeated equally often."""
        return np.resize(rng.permutation(rows), count if len(rows) > count else count - count % len(rows))

    rises = np.array([rises_of(member, some(rows), rng) for member, rows in unseen])
    means, spreads = rises.mean(axis=0), rises.std(axis=0, ddof=min(1, len(rises) - 1))
    ranked = []
    for rank, k in enumerate(np.argsort(-means, kind="stable")[:MOST_KEPT].tolist()):
        grid, response = _response(data, model, k) if rank < LEADING else ([], [])
        name = data.inputs[k].name
        ranked.append(Influence(name=name, importance=means[k], spread=spreads[k], grid=grid, response=response))
    return ranked if np.isfinite(rises).all() else []


def _rises(data: Dataset, measure: Measure, member: Predictor, rows: Indices, rng: np.random.Generator) -> Floats:
    """Return for each input how much worse the score gets when its values come from other rows of the table."""
    encoding, truth = member.encoding, data.truth(rows)
    own_rows = data.rows - data.fixed_test
    inputs = encoding.encode_inputs(data.inputs, rows)
    others = encoding.encode_inputs(data.inputs, rng.integers(own_rows, size=len(rows)))
    weights = (
        1 / np.bincount(truth[:, 0].astype(int))[truth[:, 0].astype(int)]
        if measure == scores.BALANCED_ACCURACY
        else None
    )
    variances = np.array([np.var(target.values[:own_rows]) for target in data.targets])

    def error(encoded: Floats) -> float:
        estimates = encoding.decode(member.outputs(encoded), data.targets[0].labels)
        if encoding.classes:
            wrong = encoding.classes.decide(estimates, data.targets[0].labels) != truth[:, 0]
            return float(np.average(wrong, weights=weights))
        squares = ((estimates - truth) ** 2).mean(axis=0)
        return float(np.sqrt(squares.mean()) if measure == scores.RMSE else (squares / variances).mean())

    shuffled = each_input_shuffled(inputs, others, [variable.width for variable in encoding.inputs])
    return np.array([error(each) for each in shuffled]) - error(inputs)


def _response(data: Dataset, model: TableModel, k: int) -> tuple[list[float] | list[str], list[list[float]]]:
    """Return a grid of values for input k, and the model's partial dependence on it (Friedman 2001).

    That is the mean estimate over some rows, with the input set to each value in turn.
    """
    column = data.inputs[k]
    known = column.values[~np.isnan(column.values)]
    if not len(known):
        return [], []
    values, counts = np.unique(known, return_counts=True)
    if column.labels:
        values = np.sort(values[np.argsort(-counts, kind="stable")[:_MOST_LABELS]])
    elif len(values) > _GRID:
        values = np.linspace(np.quantile(known, 0.02), np.quantile(known, 0.98), _GRID)
    rows = np.tile(np.arange(data.rows)[:: -(-data.rows // _BACKGROUND_ROWS)], len(values))
    columns = [Column(each.name, each.values[rows], each.labels) for each in data.inputs]
    columns[k] = Column(column.name, values.repeat(len(rows) // len(values)), column.labels)
    estimates = model.estimates(columns)
    response = estimates.reshape(len(values), -1, estimates.shape[1]).mean(axis=1)
    return [column.labels[int(code)] for code in values] if column.labels else values.tolist(), response.tolist()

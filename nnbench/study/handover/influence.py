"""Which inputs matter to a model, and how it responds to them."""

from collections.abc import Sequence

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.data import scores
from nnbench.data.dataset import Dataset
from nnbench.data.scores import Score
from nnbench.problems.table.model import Model
from nnbench.problems.table.predictor import NetworkPredictor
from nnbench.study.records import Influence
from nnbench.tables.column import Column, side_by_side

MOST_KEPT, LEADING = 30, 6

_MOST_WORK = 2e9  # multiply-adds of all the shuffles together
_SHUFFLED_ROWS = 1_000  # for each member and input; few held-out rows are shuffled several times
_BACKGROUND_ROWS, _GRID, _MOST_LABELS = 60, 21, 12


def influences(
    data: Dataset, model: Model, unseen: Sequence[tuple[NetworkPredictor, Indices]], judge: Score
) -> tuple[str | None, list[Influence]]:
    """Permutation importance (Breiman 2001) of each member on its own held-out rows, and the key of its score."""
    unseen = [(member, rows) for member, rows in unseen if len(rows)]
    if not unseen or len(data.inputs) < 2:
        return None, []
    if data.kind == "classification":
        measure = scores.BALANCED_ACCURACY if judge.measure == scores.BALANCED_ACCURACY else scores.ACCURACY
    else:
        measure = scores.RMSE if len(data.targets) == 1 or data.series else scores.R2
    work = len(data.inputs) * sum(len(member.weights) for member, _ in unseen)
    count, rng = int(np.clip(_MOST_WORK / work, 20, _SHUFFLED_ROWS)), np.random.default_rng(0)
    rises = np.array([_rises(data, member, rows, measure, count, rng) for member, rows in unseen])
    means, spreads = rises.mean(axis=0), rises.std(axis=0, ddof=min(1, len(rises) - 1))
    found = []
    for rank, k in enumerate(np.argsort(-means, kind="stable")[:MOST_KEPT].tolist()):
        grid, response = _response(data, model, k) if rank < LEADING else ([], [])
        name = data.inputs[k].name
        found.append(Influence(name=name, importance=means[k], spread=spreads[k], grid=grid, response=response))
    return Score("test", measure).key, found if np.isfinite(rises).all() else []


def _rises(
    data: Dataset,
    member: NetworkPredictor,
    rows: Indices,
    measure: scores.Measure,
    count: int,
    rng: np.random.Generator,
) -> Floats:
    """For each input, how much worse the score gets when its values come from other rows of the table."""
    rows = np.resize(rng.permutation(rows), count if len(rows) > count else count - count % len(rows))
    encoding, truth = member.encoding, data.truth(rows)
    if member.linear:
        return _rises_of_forecast(data, member, rows, rng)
    inputs, others = (encoding.encode_inputs(data.inputs, r) for r in (rows, rng.integers(data.rows, size=len(rows))))
    weights = (
        1 / np.bincount(truth[:, 0].astype(int))[truth[:, 0].astype(int)]
        if measure == scores.BALANCED_ACCURACY
        else None
    )
    variances = np.array([np.var(target.values) for target in data.targets])

    def error(encoded: Floats) -> float:
        estimates = encoding.decode(member.outputs(encoded), data.targets[0].labels)
        if measure.task == "classification":
            return float(np.average(estimates.argmax(axis=1) != truth[:, 0], weights=weights))
        squares = ((estimates - truth) ** 2).mean(axis=0)
        return float(np.sqrt(squares.mean()) if measure == scores.RMSE else (squares / variances).mean())

    plain, rises, start = error(inputs), [], 0
    for variable in encoding.inputs:
        own, start = slice(start, start + variable.width), start + variable.width
        kept, inputs[:, own] = inputs[:, own].copy(), others[:, own]
        rises.append(error(inputs) - plain)
        inputs[:, own] = kept
    return np.array(rises)


def _rises_of_forecast(data: Dataset, member: NetworkPredictor, rows: Indices, rng: np.random.Generator) -> Floats:
    """Among the held-out rows alone, since a value from years before would only show that the level has moved."""
    linear, inputs, truth = member.linear, side_by_side(data.inputs, rows), data.truth(rows)
    assert linear
    others = rng.permutation(inputs)

    def error(lagged: Floats) -> float:
        return float(
            np.sqrt(((linear.corrected(lagged, member.corrections(linear.features(lagged))) - truth) ** 2).mean())
        )

    shuffled = np.eye(len(data.inputs), dtype=bool)
    return np.array([error(np.where(own, others, inputs)) for own in shuffled]) - error(inputs)


def _response(data: Dataset, model: Model, k: int) -> tuple[list[float] | list[str], list[list[float]]]:
    """Partial dependence (Friedman 2001): the mean estimate over some rows, with input k set to each value in turn."""
    column = data.inputs[k]
    known = column.values[~np.isnan(column.values)]
    if not len(known) or (data.series and k == data.series.taps.shape[1]):  # a step's number would tell nobody anything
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

"""The model to use: one algorithm's networks of all seeds together, and how good they are on unseen rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TypeVar

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.config.spec import Cell
from nnbench.data import scores
from nnbench.data.dataset import Dataset
from nnbench.data.scores import Score
from nnbench.data.split import Rows
from nnbench.problems.series.handover import forecasting_for, outlook_of, trust_in, with_trust
from nnbench.problems.table.model import Model
from nnbench.problems.table.predictor import NetworkPredictor
from nnbench.study.handover.influence import influences
from nnbench.study.records import BestModel, Outcome
from nnbench.study.store import Store
from nnbench.study.training import tallies

MOST_MEMBERS = 30
STUCK = 3.0  # a run whose training loss is this many times the median is left out
OPTIMISM = 1.25  # see _chosen

_MOST_ERRORS = 999  # evenly spaced ones stand for more

_Run = TypeVar("_Run")


@dataclass(frozen=True)
class _Member:
    predictor: NetworkPredictor
    rows: Rows


def best_model(
    data: Dataset,
    cells: Sequence[Cell],
    runs_of: dict[str, list[Outcome]],
    score: Score,
    store: Store,
    file: str,
    refit: Callable[[Cell, list[Outcome]], dict[int, NetworkPredictor]],
) -> tuple[Model, BestModel]:
    """Validation rows choose the algorithm, and training rows its members. Test rows only score the result.

    After a split by time, `refit` gives the members that are handed over; the account stays that of the others.
    """
    cell, criterion = _chosen([cell for cell in cells if runs_of[cell.algorithm]], runs_of, score)
    runs = runs_of[cell.algorithm][:MOST_MEMBERS]
    usual = np.median([run.scores["loss"] for run in runs])
    runs = [run for run in runs if run.scores["loss"] <= STUCK * usual]
    members = [
        _Member(Model.from_dict(store.record(run.key).model).members[0], cell.spec.split.rows(data, run.seed))
        for run in runs
    ]
    members = _trusted(data, members) if data.series else members
    latest = of_latest_fold(cell, members, _age)
    model = Model(tuple(member.predictor for member in latest), data.layout)
    tested, estimates = _held_out(data, members, [member.rows.test for member in members])
    found: dict[str, float] = {}
    for tally in tallies(data, tested, estimates, members[0].rows.train) if len(tested) else ():
        found |= tally.scores("test")
    again = refit(cell, runs) if cell.spec.split.by_time and not data.fixed_test else {}
    origin = {"dataset": cell.dataset, "algorithm": cell.algorithm, "seeds": [*again] or [run.seed for run in runs]}
    unseen = [(member.predictor, member.rows.test if len(tested) else member.rows.validation) for member in members]
    influence_score, inputs = influences(data, model, unseen, score)
    if data.series:
        model = _forecaster(data, latest, [*again.values()])
    elif again:
        model = replace(model, members=tuple(again.values()))
    if data.kind == "regression" and not data.series:
        # A test set that every seed shares must leave no trace in the model.
        own = cell.spec.split.moves_test_rows or bool(again and len(tested))
        held_out = (
            (tested, estimates) if own else _held_out(data, members, [member.rows.validation for member in members])
        )
        model = replace(model, errors=_errors(model, data, *held_out))
    account = BestModel(
        file=file,
        algorithm=cell.algorithm,
        members=len(members),
        chosen_by="validation" if criterion.part == "validation" else "training",
        rows=len(tested),
        scores=found,
        influence_score=influence_score,
        influences=inputs,
        refitted=len(again),
        trust=linear.trust if (linear := model.members[0].linear) else None,
        outlook=outlook_of(model, data.timeline) if data.timeline else None,
    )
    return replace(model, origin=origin | {"chosen_by": criterion.key, "scores": found}), account


def of_latest_fold(cell: Cell, runs: list[_Run], training_rows: Callable[[_Run], int]) -> list[_Run]:
    """Under a rolling origin, those that trained on the most rows; else all."""
    most = max(map(training_rows, runs))
    return [run for run in runs if not cell.spec.split.by_time or training_rows(run) == most]


def _trusted(data: Dataset, members: Sequence[_Member]) -> list[_Member]:
    """Fold by fold in the order of time, each with the trust that its own validation rows give."""
    trusted = []
    for _, group in groupby(sorted(members, key=_age), _age):
        fold = list(group)
        trust = trust_in(data, [member.predictor for member in fold], fold[0].rows.validation)
        trusted += [replace(member, predictor=with_trust(member.predictor, trust)) for member in fold]
    return trusted


def _age(member: _Member) -> int:
    return len(member.rows.train)


def _forecaster(data: Dataset, members: Sequence[_Member], again: Sequence[NetworkPredictor]) -> Model:
    """The latest fold's members tell how far to trust the networks, and how large the errors are."""
    rows, latest = members[0].rows, [member.predictor for member in members]
    assert latest[0].linear
    held_out = np.append(rows.validation, rows.test) if again else rows.validation
    seen = data.rows - 1 if again else np.append(rows.train, rows.validation)[-1]
    final = [with_trust(member, latest[0].linear.trust) for member in again] or latest
    return Model(tuple(final), data.layout, forecasting=forecasting_for(data, latest, rows, held_out, seen, final[0]))


def _chosen(cells: Sequence[Cell], runs_of: dict[str, list[Outcome]], score: Score) -> tuple[Cell, Score]:
    """By the mean error on validation rows.

    Most runs keep the network that did best on those very rows, which flatters them. A method that ends in `br`
    does not, so another must beat it by the factor OPTIMISM. Without validation rows the closest fit is the most
    overfitted, so `br` is taken if it is there.
    """
    first = runs_of[cells[0].algorithm][0]
    part: scores.Part = "validation" if "validation" in first.rows else "train"
    measure = score.measure if score.measure in (scores.ACCURACY, scores.BALANCED_ACCURACY) else None
    criterion = Score(
        part, measure or (scores.ACCURACY if cells[0].spec.data.task == "classification" else scores.RMSE)
    )
    if len(cells[0].spec.data.targets) > 1 and not cells[0].spec.data.series:
        criterion = Score(part, scores.LOSS)

    def error(cell: Cell) -> tuple[bool, float, float]:
        runs = runs_of[cell.algorithm]
        mean = float(np.mean([run.scores.get(criterion.key, criterion.sign * np.inf) for run in runs]))
        unflattered = "effective_weights" in runs[0].facts
        handicap = 1.0 if unflattered or cell.spec.data.whole else OPTIMISM if part == "validation" else np.inf
        size = 1 - mean if criterion.measure.higher_is_better else mean
        loss = float(np.median([run.scores.get(Score(part, scores.LOSS).key, np.inf) for run in runs]))
        return (
            len(runs) < len(cell.runs) / 2,
            handicap * (size + 0.01 * criterion.measure.higher_is_better + 1e-300),
            loss,
        )

    return min(cells, key=error), criterion


def _held_out(data: Dataset, members: Sequence[_Member], rows_of: Sequence[Indices]) -> tuple[Indices, Floats]:
    """The rows that some member was not trained on, each with the joint estimate of those members."""
    import pandas as pd

    labels, rows = data.targets[0].labels, np.concatenate(rows_of)
    if not len(rows):
        return rows, np.zeros((0, data.output_width))
    pairs = [(member.predictor, own) for member, own in zip(members, rows_of, strict=True) if len(own)]
    by_row = pd.DataFrame(np.vstack([each.estimates(data.inputs, own, labels) for each, own in pairs])).groupby(rows)
    return np.unique(rows), (by_row.mean() if labels else by_row.median()).to_numpy()


def _errors(model: Model, data: Dataset, rows: Indices, estimates: Floats) -> tuple[tuple[float, ...], ...]:
    if not len(rows):
        return ()
    ranks = np.unique(np.ceil(np.arange(1, _MOST_ERRORS + 1) * len(rows) / (_MOST_ERRORS + 1)).astype(int) - 1)
    return tuple(
        tuple(np.sort(np.abs(target.transformed(true) - target.transformed(said)))[ranks].tolist())
        for target, true, said in zip(model.encoding.numeric_targets, data.truth(rows).T, estimates.T, strict=True)
    )

"""The model to use: one algorithm's networks of all seeds together, and how good they are on unseen rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.data.dataset import Dataset
from nnbench.data.scores import Score
from nnbench.data.split import Rows
from nnbench.problems.account import Account
from nnbench.problems.table.influence import influences, measure_for
from nnbench.problems.table.model import TableModel
from nnbench.problems.table.predictor import NetworkPredictor
from nnbench.problems.table.spec import TableSpec

_MOST_ERRORS = 999  # evenly spaced ones stand for more
_REFITS, _REFITS_IF_LONG, _LONG = 7, 3, 20_000
_STOPPING_SHARE, _STOPPING_STREAM = 0.15, 4

Network = TypeVar("Network", bound=NetworkPredictor, covariant=True)


@dataclass(frozen=True)
class Member(Generic[Network]):
    """One run's network."""

    predictor: Network
    seed: int
    rows: Rows
    stopped_early: bool  # validation rows chose it among the networks of its run


# Trains a seed's run again on other rows. It gives None if that fails.
Refit = Callable[[int, Rows], NetworkPredictor | None]


def committee(
    spec: TableSpec, data: Dataset, members: Sequence[Member], judge: Score, refit: Refit
) -> tuple[TableModel, Account]:
    """After a split by time, networks that were trained again are handed over; the account is that of the others."""
    scored = TableModel(tuple(member.predictor for member in of_latest_fold(spec, members)), data.layout)
    tested, estimates = held_out(data, members, [member.rows.test for member in members])
    again = refitted(spec, data, members, refit)
    model = replace(scored, members=tuple(again.values())) if again else scored
    if data.kind == "regression":
        rows, said = tested, estimates
        # A test set that every seed shares must leave no trace in the model.
        if not (spec.split.moves_test_rows or (again and len(tested))):
            rows, said = held_out(data, members, [member.rows.validation for member in members])
        model = replace(model, errors=_errors(model, data, rows, said))
    measure = measure_for(data, judge)
    account = Account(
        members=len(members),
        rows=len(tested),
        scores=scores_on(spec, data, tested, estimates, members),
        influence_score=Score("test", measure).key,
        influences=influences(data, scored, unseen_rows(members), measure),
        refitted=len(again),
    )
    return replace(model, origin={"seeds": [*again] or [member.seed for member in members]}), account


def of_latest_fold(spec: TableSpec, members: Sequence[Member[Network]]) -> list[Member[Network]]:
    """Under a rolling origin, those that trained on the most rows; else all."""
    most = max(len(member.rows.train) for member in members)
    return [member for member in members if not spec.by_time or len(member.rows.train) == most]


def unseen_rows(members: Sequence[Member[Network]]) -> list[tuple[Network, Indices]]:
    """Each network with its test rows or, if there are none, its validation rows."""
    pairs = ((each.predictor, each.rows.test if len(each.rows.test) else each.rows.validation) for each in members)
    return [(predictor, rows) for predictor, rows in pairs if len(rows)]


def held_out(data: Dataset, members: Sequence[Member], rows_of: Sequence[Indices]) -> tuple[Indices, Floats]:
    """The rows that some member was not trained on, each with the joint estimate of those members."""
    import pandas as pd

    labels, rows = data.targets[0].labels, np.concatenate(rows_of)
    if not len(rows):
        return rows, np.zeros((0, data.output_width))
    pairs = [(member.predictor, own) for member, own in zip(members, rows_of, strict=True) if len(own)]
    by_row = pd.DataFrame(np.vstack([each.estimates(data.inputs, own, labels) for each, own in pairs])).groupby(rows)
    return np.unique(rows), (by_row.mean() if labels else by_row.median()).to_numpy()


def scores_on(
    spec: TableSpec, data: Dataset, tested: Indices, estimates: Floats, members: Sequence[Member]
) -> dict[str, float]:
    tallies = spec.tallies(data, tested, estimates, members[0].rows.train) if len(tested) else []
    return {key: value for tally in tallies for key, value in tally.scores("test").items()}


def refitted(spec: TableSpec, data: Dataset, members: Sequence[Member], refit: Refit) -> dict[int, NetworkPredictor]:
    """By seed: some members trained again on all rows, if a split by time has kept the newest ones from them."""
    if not spec.by_time or data.fixed_test:
        return {}
    some = members[: _REFITS if data.rows < _LONG else _REFITS_IF_LONG]
    return {each.seed: network for each in some if (network := refit(each.seed, _all_rows(data, each)))}


def _all_rows(data: Dataset, member: Member) -> Rows:
    """A method that is stopped by validation rows needs some again. Each member draws its own, from all times."""
    rows = np.arange(data.rows)
    if not member.stopped_early:
        return Rows(rows, rows[:0], rows[:0])
    drawn = np.random.default_rng([member.seed, _STOPPING_STREAM]).permutation(rows)
    stopping, training = np.split(drawn, [max(1, round(_STOPPING_SHARE * data.rows))])
    return Rows(np.sort(training), np.sort(stopping), rows[:0])


def _errors(model: TableModel, data: Dataset, rows: Indices, estimates: Floats) -> tuple[tuple[float, ...], ...]:
    if not len(rows):
        return ()
    ranks = np.unique(np.ceil(np.arange(1, _MOST_ERRORS + 1) * len(rows) / (_MOST_ERRORS + 1)).astype(int) - 1)
    return tuple(
        tuple(np.sort(np.abs(target.transformed(true) - target.transformed(said)))[ranks].tolist())
        for target, true, said in zip(model.encoding.numeric_targets, data.truth(rows).T, estimates.T, strict=True)
    )

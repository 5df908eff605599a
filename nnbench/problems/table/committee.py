"""The model to use: one algorithm's networks of all seeds together, and how good they are on unseen rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.data.dataset import Dataset
from nnbench.data.scores import MOST_CLASSES_SCORED, Score, confusion
from nnbench.data.split import Rows
from nnbench.problems.account import Account
from nnbench.problems.table.drift import carried_on
from nnbench.problems.table.influence import influences, measure_for
from nnbench.problems.table.model import TableModel
from nnbench.problems.table.predictor import NetworkPredictor
from nnbench.problems.table.spec import TableSpec, with_decisions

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
    # The estimates for its test rows from the algorithm that its own validation rows choose, if that is another.
    stand_in: Floats | None = None


# Trains a seed's run again on other rows. It gives None if that fails.
Refit = Callable[[int, Rows], NetworkPredictor | None]


def committee(
    spec: TableSpec, data: Dataset, members: Sequence[Member], judge: Score, refit: Refit
) -> tuple[TableModel, Account]:
    """After a split by time, networks that were trained again are handed over; the account is that of the others."""
    scored = TableModel(tuple(member.predictor for member in of_latest_fold(spec, members)), data.layout)
    tested, estimates = _tested(data, members)
    again = refitted(spec, data, members, refit)
    model = replace(scored, members=tuple(again.values())) if again else scored
    if data.kind == "regression":
        rows, said = tested, estimates
        # A test set that every seed shares must leave no trace in the model.
        if not (spec.split.moves_test_rows or (again and len(tested))):
            rows, said = held_out(data, members, [member.rows.validation for member in members])
        model = _with_errors(model, data, rows, said, _ages(data, members, rows) if again else None)
    measure, said_of_tested = measure_for(data, judge), with_decisions(data, scored.encoding, estimates)
    account = Account(
        members=len(members),
        rows=len(tested),
        scores=scores_on(spec, data, tested, said_of_tested, members),
        confusion=_confusion(data, tested, said_of_tested),
        influence_score=Score("validation" if spec.split.validation else "test", measure).key,
        influences=influences(data, scored, unseen_rows(members), measure),
        refitted=len(again),
        drifts=bool(model.drift),
    )
    return replace(model, origin={"seeds": [*again] or [member.seed for member in members]}), account


def of_latest_fold(spec: TableSpec, members: Sequence[Member[Network]]) -> list[Member[Network]]:
    """Under a rolling origin, those that trained on the most rows; else all."""
    most = max(len(member.rows.train) for member in members)
    return [member for member in members if not spec.by_time or len(member.rows.train) == most]


def unseen_rows(members: Sequence[Member[Network]]) -> list[tuple[Network, Indices]]:
    """Each network with its validation rows or, if there are none, its test rows."""
    pairs = (
        (each.predictor, each.rows.validation if len(each.rows.validation) else each.rows.test) for each in members
    )
    return [(predictor, rows) for predictor, rows in pairs if len(rows)]


def held_out(data: Dataset, members: Sequence[Member], rows_of: Sequence[Indices]) -> tuple[Indices, Floats]:
    """The rows that some member was not trained on, each with the joint estimate of those members."""
    labels = data.targets[0].labels
    pairs = [(member.predictor, rows) for member, rows in zip(members, rows_of, strict=True) if len(rows)]
    return _joined(data, [(rows, network.estimates(data.inputs, rows, labels)) for network, rows in pairs])


def _tested(data: Dataset, members: Sequence[Member]) -> tuple[Indices, Floats]:
    """The same for the test rows. The algorithm was chosen on the validation rows of all seeds, and those are other
    seeds' test rows. So each seed answers with the algorithm that it would have chosen alone.
    """
    labels, answers = data.targets[0].labels, []
    for member in (member for member in members if len(member.rows.test)):
        own = member.predictor.estimates(data.inputs, member.rows.test, labels)
        answers.append((member.rows.test, own if member.stand_in is None else member.stand_in))
    return _joined(data, answers)


def _joined(data: Dataset, answers: Sequence[tuple[Indices, Floats]]) -> tuple[Indices, Floats]:
    """From each member's rows and estimates: the mean probabilities, or the median, for each row."""
    import pandas as pd

    if not answers:
        return np.zeros(0, np.intp), np.zeros((0, data.output_width))
    rows, estimates = (np.concatenate(parts) for parts in zip(*answers, strict=True))
    by_row = pd.DataFrame(estimates).groupby(rows)
    return np.unique(rows), (by_row.mean() if data.kind == "classification" else by_row.median()).to_numpy()


def _confusion(data: Dataset, tested: Indices, said: Floats) -> list[list[int]]:
    labels = data.targets[0].labels
    if not (labels and len(tested) and len(labels) <= MOST_CLASSES_SCORED):
        return []
    return confusion(data.targets[0].values[tested], said[:, 0], len(labels)).tolist()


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


def _ages(data: Dataset, members: Sequence[Member], rows: Indices) -> Floats:
    """For each of these held-out rows: how long after the mean time of its networks' training rows it lies."""
    assert data.time
    ages, times = np.zeros(data.rows), data.time.values
    for member in members:
        unseen = member.rows.test if len(member.rows.test) else member.rows.validation
        ages[unseen] = times[unseen] - times[member.rows.train].mean()
    return ages[rows]


def _with_errors(model: TableModel, data: Dataset, rows: Indices, estimates: Floats, ages: Floats | None) -> TableModel:
    """With the sizes of its errors on held-out rows, from which it makes intervals. `ages` are for a split by time."""
    if not len(rows):
        return model
    ranks = np.unique(np.ceil(np.arange(1, _MOST_ERRORS + 1) * len(rows) / (_MOST_ERRORS + 1)).astype(int) - 1)
    sizes, drift = [], None
    for target, true, said in zip(model.encoding.numeric_targets, data.truth(rows).T, estimates.T, strict=True):
        errors = target.transformed(true) - target.transformed(said)
        if ages is not None and data.time:
            order = data.time.values[rows].argsort(kind="stable")
            errors, found = carried_on(errors[order], ages[order], data.time.values)
            drift = drift or found
        sizes.append(tuple(np.sort(np.abs(errors))[ranks].tolist()))
    return replace(model, errors=tuple(sizes), drift=drift)

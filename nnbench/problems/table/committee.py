"""This module makes and assesses the model to use: a committee of one algorithm's networks, or one reference model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.data.dataset import Dataset
from nnbench.data.scores import MOST_CLASSES_SCORED, Score, confusion
from nnbench.data.split import Rows
from nnbench.problems.assessment import ModelAssessment
from nnbench.problems.methods import ReferenceModel
from nnbench.problems.table.equation import equations_of
from nnbench.problems.table.held_out import HeldOut
from nnbench.problems.table.influence import influences, measure_for
from nnbench.problems.table.intervals import with_errors
from nnbench.problems.table.model import TableModel
from nnbench.problems.table.predictor import NetworkPredictor, Predictor
from nnbench.problems.table.reference_predictors import StoredPredictor
from nnbench.problems.table.references import ROWS_TO_STOP_BY
from nnbench.problems.table.spec import TableSpec

_REFITS, _REFITS_IF_LONG, _LONG = 7, 3, 20_000
_FITS_FOR_IMPORTANCE = 5
_STOPPING_SHARE, _STOPPING_STREAM = 0.15, 4

Network = TypeVar("Network", bound=NetworkPredictor, covariant=True)
Refit = Callable[[dict[int, Rows]], dict[int, NetworkPredictor]]  # trains some seeds' networks again on other rows


@dataclass(frozen=True)
class Member(Generic[Network]):
    """One run, as a part of a model."""

    seed: int
    rows: Rows
    test_estimates: Floats  # for `rows.test`: the kept targets, or the probabilities
    stopped_early: bool  # validation rows chose it among the networks of its run
    stored_network: Network | None  # a reference model's run stores none

    @property
    def predictor(self) -> Network:
        """The run's stored network, which must exist."""
        assert self.stored_network
        return self.stored_network


@dataclass(frozen=True)
class Evidence:
    """A method's predictions for rows that it did not see."""

    tested: HeldOut | None  # for the study's test rows; they give the scores
    choosing: HeldOut | None  # the same, or those of inner folds if all seeds share their test rows; for intervals
    inflation: float = 1.0  # of those errors, which look too small for having chosen this method


def committee(
    spec: TableSpec, data: Dataset, members: Sequence[Member], evidence: Evidence, judge: Score, refit: Refit
) -> tuple[TableModel, ModelAssessment]:
    """Join the members into one model, and assess it.

    After a split by time, networks that were trained again on all rows take their place.
    """
    retrained = refitted(spec, data, members, refit)
    networks = retrained or {member.seed: member.predictor for member in of_latest_fold(spec, members)}
    model = TableModel(tuple(networks.values()), data.layout, {"seeds": [*networks]})
    model, assessment = _assessed(spec, data, model, members, evidence, judge, unseen_rows(members))
    return model, assessment.model_copy(update={"members": len(members), "refitted": len(retrained)})


def reference_model(
    spec: TableSpec, data: Dataset, method: ReferenceModel, members: Sequence[Member], evidence: Evidence, judge: Score
) -> tuple[TableModel, ModelAssessment]:
    """Fit the reference model once, on all rows but those of a test set that every seed shares."""

    def fitted(seed: int, rows: Rows) -> StoredPredictor:
        return spec.prepare(data, method, seed, rows).reference_predictor(method.name, seed)

    final_rows = reference_rows(spec, data, method, members[0])
    model = TableModel((fitted(members[0].seed, final_rows),), data.layout)
    some = [
        member for member in members[: _FITS_FOR_IMPORTANCE if data.rows < _LONG else 1] if len(_unseen(member.rows))
    ]
    unseen = [(fitted(member.seed, member.rows), _unseen(member.rows)) for member in some]
    model, assessment = _assessed(spec, data, model, members, evidence, judge, unseen)
    described = {"equations": equations_of(model.members[0]), "tuning_rows": len(final_rows.validation)}
    return model, assessment.model_copy(update=described)


def reference_rows(spec: TableSpec, data: Dataset, method: ReferenceModel, first: Member) -> Rows:
    """Return the rows on which a reference model is fitted for use. `first` is its first run."""
    is_tuned = method.name == "svr" or (method.name == "boosting" and len(first.rows.validation) >= ROWS_TO_STOP_BY)
    return _all_rows(spec, data, replace(first, stopped_early=is_tuned and first.stopped_early))


def _assessed(
    spec: TableSpec,
    data: Dataset,
    model: TableModel,
    members: Sequence[Member],
    evidence: Evidence,
    judge: Score,
    unseen: Sequence[tuple[Predictor, Indices]],
) -> tuple[TableModel, ModelAssessment]:
    """Give the model its intervals, and describe it."""
    growth: float | None = 1.0
    if data.kind == "regression" and evidence.choosing:
        ages = _ages(data, members, evidence.choosing.rows) if spec.by_time and spec.split.moves_test_rows else None
        model, later = with_errors(model, data, spec.split, evidence.choosing, evidence.inflation, ages)
        if model.drift:
            key = spec.by_rows(judge).key
            growth = max(later[key] / spec.held_out_scores(data, evidence.choosing)[key], 1) if key in later else None
    measure = measure_for(data, judge)
    assessment = ModelAssessment(
        members=1,
        rows=len(evidence.tested.rows) if evidence.tested else 0,
        scores=spec.held_out_scores(data, evidence.tested),
        confusion=_confusion(data, evidence.tested),
        influence_score=Score("validation" if spec.split.validation else "test", measure).key,
        influences=influences(data, model, unseen, measure),
        drifts=bool(model.drift),
        drift_growth=growth,
    )
    return model, assessment


def of_latest_fold(spec: TableSpec, members: Sequence[Member[Network]]) -> list[Member[Network]]:
    """Return the members that trained on the most rows under a split by time, and else all members."""
    most = max(len(member.rows.train) for member in members)
    return [member for member in members if not spec.by_time or len(member.rows.train) == most]


def unseen_rows(members: Sequence[Member[Network]]) -> list[tuple[Network, Indices]]:
    """Return each network with its validation rows or, if there are none, its test rows."""
    return [(member.predictor, _unseen(member.rows)) for member in members if len(_unseen(member.rows))]


def _unseen(rows: Rows) -> Indices:
    """Return the validation rows or, if there are none, the test rows."""
    return rows.validation if len(rows.validation) else rows.test


def _confusion(data: Dataset, tested: HeldOut | None) -> list[list[int]]:
    """Return the confusion matrix (true, decided) of the tested rows, or [] if there are none.

    It is also empty for regression, and for too many classes.
    """
    labels = data.targets[0].labels
    if not (labels and tested and len(labels) <= MOST_CLASSES_SCORED):
        return []
    return confusion(data.targets[0].values[tested.rows], tested.predictions[:, 0], len(labels)).tolist()


def refitted(spec: TableSpec, data: Dataset, members: Sequence[Member], refit: Refit) -> dict[int, NetworkPredictor]:
    """Train some members again on all rows, if a split by time has kept the newest ones from them."""
    if not spec.by_time or data.fixed_test:
        return {}
    some = members[: _REFITS if data.rows < _LONG else _REFITS_IF_LONG]
    return refit({member.seed: _all_rows(spec, data, member) for member in some})


def _all_rows(spec: TableSpec, data: Dataset, member: Member) -> Rows:
    """Return the rows for a final fit: all but those of a test set that every seed shares.

    A method that is stopped by validation rows needs some again. Each member draws its own, from all times.
    """
    rows = np.arange(data.rows) if spec.refits_on_test_rows else np.setdiff1d(np.arange(data.rows), member.rows.test)
    if not member.stopped_early:
        return Rows(rows, rows[:0], rows[:0])
    drawn = np.random.default_rng([member.seed, _STOPPING_STREAM]).permutation(rows)
    stopping, training = np.split(drawn, [max(1, round(_STOPPING_SHARE * len(rows)))])
    return Rows(np.sort(training), np.sort(stopping), rows[:0])


def _ages(data: Dataset, members: Sequence[Member], rows: Indices) -> Floats:
    """Return how long after the mean time of its training rows each of these test rows lies."""
    assert data.time
    ages, times = np.zeros(data.rows), data.time.values
    for member in members:
        ages[member.rows.test] = times[member.rows.test] - times[member.rows.train].mean()
    return ages[rows]

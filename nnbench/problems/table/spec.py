"""A table problem is a data set under one split. Networks learn from its training rows, and test rows score them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.data import scores
from nnbench.data.dataset import Dataset
from nnbench.data.encoding import Encoding, Preparing
from nnbench.data.scores import Measure, Score, Tally
from nnbench.data.split import Rows, Split
from nnbench.errors import UserError
from nnbench.network.options import LossOptions
from nnbench.notes import Note
from nnbench.problems.methods import FunctionChain, Learner, Method
from nnbench.problems.model import Model, from_stored
from nnbench.problems.problem import ProblemSpec
from nnbench.problems.table.data_spec import DataSpec
from nnbench.problems.table.held_out import HeldOut, decision_weights, has_row_losses, joined, scores_of_unlike_targets
from nnbench.problems.table.predictor import NetworkPredictor
from nnbench.problems.table.references import REFERENCES
from nnbench.table_files.column import Kind

if TYPE_CHECKING:
    from nnbench.problems.assessment import ModelAssessment
    from nnbench.problems.table.committee import Evidence, Member, Refit
    from nnbench.problems.table.training import PreparedTable

Scope = Literal["like_known_rows", "new_units", "new_samples", "later_dates", "other_stretch", "test_table"]

ZERO_LOSS = 1e-20

_FEWEST_TEST_ROWS = 20  # on fewer, an R² or an F1 is mostly chance, and their mean over the runs is far too low


class TableSpec(ProblemSpec):
    NAMES_ONLY: ClassVar[dict[str, Any]] = {"data": {"key", "input_names", "targets", "crosses_zero"}}

    kind: Literal["table"] = "table"
    data: DataSpec
    preparing: Preparing
    split: Split  # resolved

    @classmethod
    def of(cls, data: Dataset, preparing: Preparing, split: Split) -> Self:
        """Return the specification for this data. Refuse a split or a preparation that cannot work on it."""
        split = split.resolved(data)
        split.check(data)
        preparing.check((*data.inputs, *data.targets))
        return cls(data=DataSpec.of(data), preparing=preparing, split=split)

    @property
    def key(self) -> str:
        """The digest of the data with its column names and layout, which is the same under any split."""
        return self.data.key

    @property
    def original(self) -> Hashable:
        """The digest of the targets' values, by which tables with equal targets count as one piece of evidence."""
        return self.data.answers

    @property
    def task(self) -> Kind:
        return self.data.task

    @property
    def has_test_rows(self) -> bool:
        return bool(self.data.fixed_test or self.split.test or self.split.folds)

    @property
    def generalises(self) -> bool:
        """Whether its model is meant for new rows, as it is unless the data are a whole known function."""
        return not self.data.whole

    @property
    def by_time(self) -> bool:
        """Whether the split predicts later rows from earlier ones."""
        return bool(self.split.by_time)

    @property
    def single_test_rows(self) -> bool:
        """Whether runs are tested on a single row, as in leave-one-out.

        The mean of the runs' RMSE would then be the MAE under another name.
        """
        return self.split.test == 1 or self.data.rows < 2 * (self.split.folds or 0)

    @property
    def pooled_measures(self) -> tuple[Measure, ...]:
        """The measures that one run's test rows cannot give. They are taken over the test rows of all runs together."""
        split = self.split
        share = 1 / split.folds if split.folds else split.test / (1 if split.test < 1 else self.data.rows)
        if not split.moves_test_rows:
            return ()
        # Only a shuffled split of single rows gives each test part its share of every class.
        is_stratified = split.shuffle and not split.group
        if any(rows and (rows * share < 1 or not is_stratified) for rows in self.data.classes.values()):
            return scores.BALANCED_ACCURACY, scores.AUC, scores.F1, scores.PRECISION, scores.RECALL
        return (scores.R2, scores.F1, scores.PRECISION) if self.data.rows * share < _FEWEST_TEST_ROWS else ()

    @property
    def has_unlike_targets(self) -> bool:
        """Whether there are several targets, each with its own unit. The largest unit would then rule an RMSE."""
        return len(self.data.targets) > 1

    @property
    def named_targets(self) -> tuple[str, ...]:
        """The targets that a report shows one by one."""
        return self.data.targets

    @property
    def measures(self) -> list[Measure]:
        """The measures that the report's tables show for this problem."""
        if self.task == "classification":
            return [scores.ACCURACY, scores.BALANCED_ACCURACY, scores.F1, scores.AUC, scores.BRIER]
        pooled = [scores.POOLED_RMSE] if self.split.folds else []
        relative = [] if self.data.crosses_zero else [scores.MAPE]
        return [scores.RMSE, *pooled, scores.MSE, scores.MAE, *relative, scores.R2, scores.BIAS]

    @property
    def scope(self) -> Scope:
        """The kind of new rows that its test scores are true of.

        It is `test_table` for a separate test table; `new_units` or `new_samples` if groups or near copies are kept
        together; `later_dates` or `other_stretch` if rows stay in order; else `like_known_rows`.
        """
        if self.data.fixed_test:
            return "test_table"
        if self.split.group:
            return "new_samples" if self.split.keeps_copies_together else "new_units"
        if not self.split.shuffle:
            return "later_dates" if self.split.by_time else "other_stretch"
        return "like_known_rows"

    def doubts(self, data: Dataset) -> list[Note]:
        """Return notes on what looks wrong in the data, for the audit."""
        from nnbench.data.doubts import doubts

        return doubts(data, self.preparing)

    def check_reference(self, name: str, data: Dataset) -> None:
        """Refuse a reference model that needs a series, or for which the table is too large."""
        if name not in REFERENCES:
            raise UserError("it forecasts a series. Give the data set `lags`, or remove it.")
        if limit := REFERENCES[name].most_rows:
            limit.check(self.data.rows)
        if limit := REFERENCES[name].most_inputs:
            limit.check(data.input_width)

    def check_score(self, key: str | None, data: Dataset) -> None:
        """Refuse the config's `score` if it cannot judge this problem."""
        if key is None or (score := scores.JUDGES[key]) == scores.TRAINING_LOSS:
            return
        if not self.has_test_rows:
            raise UserError(f"there are no test rows to give {key}. Use `score: loss`.")
        needs_series = score.measure == scores.MASE and scores.MASE not in self.measures
        needs_targets = score.measure == scores.NMSE and not self.has_unlike_targets
        if score.measure.task not in (None, self.task) or needs_series or needs_targets:
            raise UserError(f"{key} is not a score of {self.task}. Remove `score`, or use test_loss.")
        if score.measure == scores.MAPE and any((target.values == 0).any() for target in data.targets):
            raise UserError("test_mape is not defined where a target is 0. Use test_mae.")
        if score.measure in (scores.R2, scores.RMSE, scores.AUC) and self.single_test_rows:
            raise UserError(f"{key} has no meaning on one test row. Remove `score`.")

    def prepare(self, data: Dataset | None, method: Method, seed: int, rows: Rows | None = None) -> PreparedTable:
        """Return the data split for this seed, or into the given `rows`, and encoded for the method's loss."""
        from nnbench.problems.table.training import PreparedTable

        assert data
        return PreparedTable(self, data, learner(method).loss_options, seed, rows)

    def preparation(self, method: Method, seed: int) -> Hashable:
        """Return a cache key for `prepare`: the data, split, scaling, loss, and the seed if the split uses it."""
        loss = learner(method).loss_options.model_dump_json()
        return self.key, self.split, self.preparing, loss, seed if self.split.depends_on_seed else None

    def tallies(self, data: Dataset, rows: Indices, predictions: Floats, training: Indices) -> list[Tally]:
        """Score the predictions for `rows` of a model that was fitted on the `training` rows.

        `predictions` has the form that `with_decisions` gives.
        """
        if labels := data.targets[0].labels:
            truth = data.targets[0].values[rows].astype(int)
            return scores.class_tallies(truth, predictions[:, 0].astype(int), predictions[:, 1:], labels)
        variances = data.truth(training).var(axis=0) if self.has_unlike_targets else None
        return [scores.number_tally(data.truth(rows), predictions, self.data.targets, variances=variances)]

    @property
    def refits_on_test_rows(self) -> bool:
        """Whether a final fit takes the test rows too: they differ between the seeds, or are the table's newest."""
        return self.split.moves_test_rows or (self.by_time and not self.data.fixed_test)

    def judged_by(self, wanted: str | None) -> Score:
        """Return the score by which methods are compared: the `wanted` one, or else the usual one for the task.

        The test needs a score for each run, so a pooled measure gives way to the error that it is made from.
        """
        score = scores.JUDGES[wanted] if wanted else self._usual_judge
        return Score("test", self.common_measure) if score.measure in self.pooled_measures else score

    @property
    def _usual_judge(self) -> Score:
        """The score that compares methods by default: the training loss for whole data or without test rows.

        Else it is the test accuracy (balanced if a class is rare), the NMSE for several targets, the MAE for single
        test rows, or the RMSE.
        """
        if self.data.whole or not self.has_test_rows:
            return scores.TRAINING_LOSS
        if self.task == "classification":
            return Score("test", scores.BALANCED_ACCURACY if self.data.has_rare_class else scores.ACCURACY)
        if self.has_unlike_targets:
            return Score("test", scores.NMSE)
        return Score("test", scores.MAE if self.single_test_rows else scores.RMSE)

    def meaning_of_loss(self, method: Method) -> Hashable:
        """Return the preparation and the method's loss options, which are equal where losses can be compared."""
        return self.preparing, learner(method).loss_options.model_dump_json(exclude={"decisions"})

    @property
    def common_measure(self) -> Measure:
        """The error that is comparable across methods: Brier for classes, NMSE for several targets, else RMSE."""
        if self.task == "classification":
            return scores.BRIER
        return scores.NMSE if self.has_unlike_targets else scores.RMSE

    def choosing_measure(self, wanted: str | None, choices: Iterable[Iterable[Method]]) -> Measure:
        """Return the measure that picks one method from each of the `choices`. `wanted` is the config's `score`.

        A count of right classes is too coarse to choose by, unless the methods differ in how they decide.
        """
        judge = self.judged_by(wanted)
        if wanted and judge.measure in (scores.MAE, scores.MAPE, scores.MASE):
            return judge.measure
        rules = ({learner(each).loss_options.weighting for each in methods} for methods in choices)
        counts_decisions = judge.measure in (scores.ACCURACY, scores.BALANCED_ACCURACY, scores.F1)
        return judge.measure if counts_decisions and any(len(each) > 1 for each in rules) else self.common_measure

    def reported(self, judge: Score, methods: Iterable[Method]) -> Score:
        """Return the judging score. If it is a loss that all methods share, that loss's name is its title."""
        name = self.name_of_loss(methods)
        return (
            replace(judge, measure=replace(scores.LOSS, title=name)) if name and judge.measure == scores.LOSS else judge
        )

    def name_of_loss(self, methods: Iterable[Method]) -> str | None:
        """Return the name of the loss that all these methods are trained with, or None if they differ."""
        losses = {learner(method).loss_options.loss for method in methods}
        return losses.pop() if len(losses) == 1 else None

    def floor(self, target: float | None) -> float:
        """Return the training loss below which runs tie: the budget's `target`, or else ZERO_LOSS."""
        return target or ZERO_LOSS

    def resamples(self, judge: Score) -> bool:
        """Return whether seeds differ in their test rows or, for a training score, in their validation rows."""
        held_out_at_random = bool(self.split.shuffle and self.split.validation)
        return self.split.moves_test_rows or (judge.part == "train" and held_out_at_random)

    def is_judged_by_means(self, judge: Score) -> bool:
        """Return whether methods are compared by means and not medians, as they are if seeds differ in split."""
        return self.resamples(judge)

    def member(self, stored: dict[str, Any] | None) -> NetworkPredictor:
        """Rebuild the network that a run's record stores."""
        return from_stored(NetworkPredictor, stored)

    def single_model(self, data: Dataset, member: Member) -> Model:
        """Return one run's network as a model to hand over."""
        from nnbench.problems.table.model import TableModel

        return TableModel((member.predictor,), data.layout)

    @property
    def stores_references(self) -> bool:
        """Whether a reference model can be handed over."""
        return self.generalises

    def held_out(self, data: Dataset, members: Sequence[Member], options: LossOptions) -> HeldOut:
        """Return what these runs of one method predict together for their test rows."""
        answers = [(member.rows.test, member.test_estimates) for member in members]
        if self.task == "regression":
            return joined(answers)
        return joined(answers, [decision_weights(data, member.rows.train, options) for member in members])

    def held_out_of_model(self, data: Dataset, members: Sequence[Member], of_runs: HeldOut) -> HeldOut:
        """Return the test predictions of the model that these runs would make.

        For a table, they are the runs' joint predictions, `of_runs`.
        """
        return of_runs

    def held_out_scores(self, data: Dataset, held_out: HeldOut | None) -> dict[str, float]:
        """Return the test scores of the held-out predictions by key, such as `test_rmse`, or none without any."""
        if not held_out:
            return {}
        if self.has_unlike_targets:
            return scores_of_unlike_targets(data, self.split, held_out)
        tallies = self.tallies(data, held_out.rows, held_out.predictions, held_out.rows)
        return {key: value for tally in tallies for key, value in tally.scores("test").items()}

    def by_rows(self, score: Score) -> Score:
        """Return this score on the test rows or, if it is no mean over rows, the common error in its place."""
        return Score("test", score.measure if has_row_losses(score.measure) else self.common_measure)

    def committee(
        self, data: Dataset, members: Sequence[Member], evidence: Evidence, judge: Score, refit: Refit
    ) -> tuple[Model, ModelAssessment]:
        """Return one algorithm's networks as one model, and how good that is."""
        from nnbench.problems.table.committee import committee

        return committee(self, data, members, evidence, judge, refit)


def with_decisions(data: Dataset, encoding: Encoding, estimates: Floats) -> Floats:
    """Return the estimates, with the index of the predicted class put before each row's probabilities.

    Estimates of numbers are returned as they are.
    """
    if not encoding.classes:
        return estimates
    return np.column_stack([encoding.classes.decide(estimates, data.targets[0].labels), estimates])


def learner(method: Method) -> Learner:
    """Return the method, narrowed to the types that can run on a table or a series."""
    assert not isinstance(method, FunctionChain)
    return method

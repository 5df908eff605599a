"""The best model is chosen by its criterion, expects no better than it scored, and leaves out only stuck runs."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics

from nnbench.data import scores
from nnbench.data.dataset import Dataset
from nnbench.data.encoding import Encoding, Preparing
from nnbench.data.split import Rows
from nnbench.network.options import LossOptions
from nnbench.problems.methods import ReferenceModel
from nnbench.problems.table import committee
from nnbench.problems.table.held_out import HeldOut, joined, row_losses, score_from
from nnbench.problems.table.model import TableModel
from nnbench.study.best_model import choose_model
from nnbench.study.model_maker import ModelMaker
from nnbench.table_files.column import Column
from tests.analysis.made_up import with_spec
from tests.analysis.sides import either_order, either_score, with_errors

ROWS = np.arange(40)
TRUE = ROWS % 2
CLASSES = Dataset((Column("x", ROWS * 1.0),), (Column("y", TRUE * 1.0, ("no", "yes")),))
NUMBERS = Dataset(CLASSES.inputs, (Column("y", ROWS + 1.0),))


def giving_the_true_class(chances):
    of_yes = np.where(TRUE, chances, 1 - chances)
    return joined([(ROWS, np.column_stack([1 - of_yes, of_yes]))], [np.ones(2)])


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        (scores.RMSE, metrics.root_mean_squared_error),
        (scores.MAE, metrics.mean_absolute_error),
        (scores.MAPE, metrics.mean_absolute_percentage_error),
        (scores.NMSE, lambda true, predicted: 1 - metrics.r2_score(true, predicted)),
    ],
)
def test_the_losses_of_the_rows_add_up_to_scikit_learns_score(measure, expected):
    predicted = ROWS + np.cos(ROWS)
    losses = row_losses(NUMBERS, HeldOut(ROWS, predicted[:, None]), measure, ROWS.var())
    assert score_from(losses.mean(), measure) == approx(expected(ROWS + 1, predicted))


def chosen_for_classes(chances, order=1):
    problem = with_errors({label: [0.1] for label in chances}, "test_accuracy", order, resampled=True)
    data = problem.spec.data.model_copy(update={"task": "classification"})
    problem = with_spec(problem, problem=problem.spec.model_copy(update={"data": data}))
    for entry in problem.tried:
        entry.runs[0].scores["validation_brier"] = 0.1
    held_out = {entry: giving_the_true_class(chances[entry.label]) for entry in problem.tried}
    return choose_model(problem, CLASSES, held_out, problem.tried)


@either_order
def test_classes_are_chosen_by_the_brier_score_and_the_accuracy_to_expect_is_the_chosen_ones(order):
    """One method is always just right. The other is sure, and just wrong on four rows."""
    chosen = chosen_for_classes({"timid": np.full(40, 0.6), "sure": np.where(ROWS < 4, 0.4, 1.0)}, order)
    assert (chosen.entry.label, chosen.chosen_on) == ("sure", "test_brier")
    assert chosen.errors == approx({"timid": 2 * 0.4**2, "sure": 2 * 0.6**2 / 10})
    assert chosen.expected == approx({"test_accuracy": 0.9})


@pytest.mark.parametrize(("name", "chosen"), [("quadratic", "behind"), ("gp", "ahead")])
def test_of_the_references_only_the_quadratic_keeps_its_place_when_just_behind(name, chosen):
    problem = with_errors({"ahead": [0.1], "behind": [0.1]}, resampled=True)
    problem = with_spec(problem, "behind", method=ReferenceModel(name=name, loss_options=LossOptions()), budget=None)
    errors = np.random.default_rng(0).normal(size=40)
    pairs = zip(problem.tried, (errors, 1.02 * errors[::-1]), strict=True)
    held_out = {entry: HeldOut(ROWS, (ROWS + 1 + error)[:, None]) for entry, error in pairs}
    assert choose_model(problem, NUMBERS, held_out, problem.tried).entry.label == chosen


def test_the_best_of_many_equal_methods_is_expected_to_do_worse_than_it_scored():
    problem, rng = with_errors({label: [0.1] for label in "abcdefgh"}, resampled=True), np.random.default_rng(0)
    held_out = {entry: HeldOut(ROWS, rng.normal(ROWS + 1.0)[:, None]) for entry in problem.tried}
    chosen = choose_model(problem, NUMBERS, held_out, problem.tried)
    scored = chosen.errors[chosen.entry.label]
    assert scored == min(chosen.errors.values()) < chosen.expected["test_rmse"]
    assert chosen.inflation == approx(chosen.expected["test_rmse"] / scored)


def test_a_run_is_left_out_of_the_model_only_if_both_its_error_and_its_loss_are_far_too_high():
    runs = {"usual": (1, 1), "alike": (1, 1), "third": (1, 1), "lucky": (0.1, 0.1)}
    runs |= {"hard rows": (9, 1), "other scale": (1, 9), "stuck": (9, 9)}
    problem = with_errors({"a": [0.1] * 7})
    for run, (error, loss) in zip(problem.tried[0].runs, runs.values(), strict=True):
        run.scores.update(train_rmse=error, loss=loss)
    assert ModelMaker(None, problem, None, print)._not_stuck(problem.tried[0], list(runs)) == list(runs)[:-1]


@either_score
def test_the_settings_that_could_have_been_chosen_instead_are_the_next_best(score):
    problem = with_errors({str(k): [k / 10] for k in (4, 7, 1, 6, 3, 2, 5)}, score)
    swept = [
        replace(
            each, experiment=each.experiment.model_copy(update={"family": ("data", "a"), "point": {"k": each.label}})
        )
        for each in problem.tried
    ]
    problem = replace(problem, tried=swept)
    problem.__dict__["criterion"] = scores.SCORES[score]
    close = ModelMaker(None, problem, None, print)._close_settings(problem.chosen["a"])
    assert [entry.label for entry in close] == ["2", "3", "4", "5"]


def trained_on(count, validation=0):
    rows = Rows(*np.split(ROWS[: count + validation + 2], [count, count + validation]))
    return committee.Member(count, rows, None, bool(validation), None)


def test_under_a_split_by_time_the_model_is_made_of_the_latest_fold():
    members = [trained_on(count) for count in (10, 30, 20)]
    assert [each.seed for each in committee.of_latest_fold(SimpleNamespace(by_time=True), members)] == [30]


def test_a_test_rows_age_counts_from_the_middle_of_its_training_rows():
    data = replace(NUMBERS, time=Column("date", 100.0 + ROWS))
    assert committee._ages(data, [trained_on(11), trained_on(21)], np.array([11, 12, 21])).tolist() == [6, 7, 11]


@pytest.mark.parametrize(("validation", "stopping"), [(29, 0), (31, 6)])
def test_boosting_keeps_rows_to_stop_by_only_if_its_runs_had_enough(validation, stopping):
    method = ReferenceModel(name="boosting", loss_options=LossOptions())
    spec = with_errors({"a": [0.1]}, resampled=True).spec
    rows = committee.reference_rows(spec, NUMBERS, method, trained_on(5, validation))
    assert (len(rows.train), len(rows.validation)) == (40 - stopping, stopping)


@pytest.mark.parametrize(("level", "half_width"), [(0.5, 5), (0.55, 6), (0.9, 9)])
def test_an_interval_reaches_as_far_as_the_conformal_rank_of_the_errors_on_each_side(level, half_width):
    encoding = Encoding.fit(NUMBERS.inputs, NUMBERS.targets, ROWS, Preparing(transform="none"))
    model = TableModel((SimpleNamespace(encoding=encoding),), errors=(tuple(range(1, 10)),))
    assert np.ravel(model.bounds(np.array([[20.0]]), level)) == approx([20 - half_width, 20 + half_width])


def test_the_confusion_matrix_has_a_row_for_each_true_class():
    says_yes_twice_too_often = giving_the_true_class(np.where(np.isin(ROWS, [0, 2]), 0.1, 0.9))
    assert committee._confusion(CLASSES, says_yes_twice_too_often) == [[18, 2], [0, 20]]


def test_a_narrow_choice_by_the_brier_score_lowers_the_accuracy_to_expect():
    chosen = chosen_for_classes({"sure": np.where(ROWS < 4, 0.0, 1.0), "unsure": np.where(ROWS < 16, 0.49, 1.0)})
    assert chosen.entry.label == "sure"
    assert 0.8 < chosen.expected["test_accuracy"] < 0.89


def test_a_method_that_predicts_only_some_rows_cannot_win_on_them():
    problem = with_errors({"partial": [0.1], "whole": [0.1]}, resampled=True)
    partial, whole = problem.tried
    maker = ModelMaker(SimpleNamespace(table_of=lambda _: (problem.spec, NUMBERS)), problem, None, print)
    maker._tested |= {partial: HeldOut(ROWS[:9], ROWS[:9, None] + 1.0), whole: HeldOut(ROWS, ROWS[:, None] + 3.0)}
    assert maker._choose(problem.tried).entry is whole


def test_a_long_table_is_predicted_whole_and_in_order():
    encoding = Encoding.fit(NUMBERS.inputs, NUMBERS.targets, ROWS, Preparing())
    echo = SimpleNamespace(encoding=encoding, estimates=lambda columns, rows, _: columns[0].values[rows, None])
    values = np.arange(45_000.0)
    assert (TableModel((echo,)).estimates([Column("x", values)])[:, 0] == values).all()

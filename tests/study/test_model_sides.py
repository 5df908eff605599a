"""The best model is chosen by its criterion, expects no better than it scored, and leaves out only stuck runs."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics

from nnbench.data import scores
from nnbench.data.dataset import Dataset
from nnbench.network.options import LossOptions
from nnbench.problems.table.held_out import HeldOut, joined, row_losses, score_from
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
    return joined(CLASSES, [(ROWS, np.column_stack([1 - of_yes, of_yes]))], LossOptions())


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
    losses = row_losses(NUMBERS, HeldOut(ROWS, predicted[:, None]), measure)
    assert score_from(losses.mean(), measure) == approx(expected(ROWS + 1, predicted))


@either_order
def test_classes_are_chosen_by_the_brier_score_and_the_accuracy_to_expect_is_the_chosen_ones(order):
    """One method is always just right. The other is sure, and just wrong on four rows."""
    chances = {"timid": np.full(40, 0.6), "sure": np.where(ROWS < 4, 0.4, 1.0)}
    problem = with_errors({label: [0.1] for label in chances}, "test_accuracy", order, resampled=True)
    data = problem.spec.data.model_copy(update={"task": "classification"})
    problem = with_spec(problem, problem=problem.spec.model_copy(update={"data": data}))
    for entry in problem.tried:
        entry.runs[0].scores["validation_brier"] = 0.1
    held_out = {entry: giving_the_true_class(chances[entry.label]) for entry in problem.tried}
    chosen = choose_model(problem, CLASSES, held_out, problem.tried)
    assert (chosen.entry.label, chosen.chosen_on) == ("sure", "test_brier")
    assert chosen.errors == approx({"timid": 2 * 0.4**2, "sure": 2 * 0.6**2 / 10})
    assert chosen.expected == approx({"test_accuracy": 0.9})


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

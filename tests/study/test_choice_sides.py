"""The choice of a setting, a run and a model falls on the better one, and on no score that will judge it."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from nnbench.data.scores import SCORES
from nnbench.data.split import Split
from nnbench.study import choice
from nnbench.study.best_model import choose, optimism
from tests.analysis.made_up import with_spec
from tests.analysis.sides import either_order, either_score, shown, with_errors

ROWS = np.arange(20)
ZIGZAG = np.tile([1.0, -1.0], 10)


def labels_of(picks):
    return [entry.label for entry in picks.values()]


@either_score
@either_order
def test_the_best_setting_has_the_best_mean_and_did_not_fail_in_most_runs(score, order):
    errors = {"good": [0.3, 0.1, 0.2], "poor": [0.1, 0.4, 0.4]}
    assert choice.best(with_errors(errors, score, order).tried, SCORES[score]).label == "good"
    errors["lucky"] = [0.01, None, None]
    del errors["good"]
    assert choice.best(with_errors(errors, score, order).tried, SCORES[score]).label == "poor"


@either_score
def test_a_failed_run_counts_as_the_worst_of_all_settings(score):
    errors = {"a": [0.1, None, 0.2], "b": [0.6, 0.3, None], "c": [0.3, 0.2, 0.4]}
    means = np.array([0.6 + 0.1 + 0.2, 0.6 + 0.3 + 0.6, 0.3 + 0.2 + 0.4]) / 3
    assert choice.mean_scores(with_errors(errors, score).tried, SCORES[score]) == approx(shown(means, score))


@either_score
@either_order
def test_a_seed_that_would_choose_by_its_own_judged_score_takes_the_best_of_the_other_seeds(score, order):
    settings = with_errors({"a": [0.1, 0.5, 0.5], "b": [0.9, 0.4, 0.4]}, score, order).tried
    assert labels_of(choice.best_for_each_seed(settings, SCORES[score], SCORES[score])) == ["b", "a", "a"]


@either_score
@either_order
def test_no_seed_takes_a_setting_that_failed_under_most_other_seeds(score, order):
    settings = with_errors({"lucky": [0.01, None, None, None], "sound": [0.4] * 4}, score, order).tried
    assert labels_of(choice.best_for_each_seed(settings, SCORES[score], SCORES[score])) == ["sound"] * 4


@either_score
@either_order
def test_a_seed_chooses_on_its_own_validation_rows_and_never_a_failed_run(score, order):
    criterion = score.replace("test", "validation")
    settings = with_errors({"a": [0.1, 0.5, 0.5, None], "b": [0.9, 0.4, 0.4, 0.9]}, score, order).tried
    for run in (run for entry in settings for run in entry.ok):
        run.scores[criterion] = run.scores.pop(score)
    assert labels_of(choice.best_for_each_seed(settings, SCORES[criterion], SCORES[score])) == ["a", "b", "b", "b"]


@either_score
def test_the_best_run_has_the_best_score_and_one_without_a_score_comes_last(score):
    [entry] = with_errors({"a": [0.01, 0.3, 0.1, None, 0.2]}, score).tried
    entry.runs[0].scores.clear()
    assert choice.best_run(entry, SCORES[score]).seed == 2


def test_under_a_split_by_time_the_best_run_is_of_the_latest_fold():
    problem = with_errors({"a": [0.1, 0.4, 0.3]})
    [entry] = with_spec(problem, problem=problem.spec.model_copy(update={"split": Split(by_time=True)})).tried
    entry.runs[0].rows["train"] = 40
    assert choice.best_run(entry, SCORES["test_rmse"]).seed == 2


@either_score
def test_the_typical_seed_is_the_median_one_unless_a_method_failed_on_it(score):
    errors = [0.1, 0.5, 0.3, 0.2, 0.4]
    assert choice.seeds_by_typicality(with_errors({"a": errors}, score).tried, SCORES[score]) == [2, 3, 4, 0, 1]
    entries = with_errors({"a": errors, "b": [0.1, 0.1, None, 0.1, 0.1]}, score).tried
    assert choice.seeds_by_typicality(entries, SCORES[score]) == [3, 4, 0, 1, 2]


def is_favourite_chosen(behind, order):
    """The leader's loss is 1 on every row, and a third candidate is far behind both."""
    losses = np.array([1 + behind, np.ones(20), np.full(20, 50.0)])[::order]
    favourite = 0 if order == 1 else 2
    chosen = choose(losses, ROWS, [favourite])
    assert chosen in (favourite, 1)
    return chosen == favourite


@either_order
@pytest.mark.parametrize(("standard_errors", "stays"), [(-3, True), (0.5, True), (1.98, True), (2.02, False)])
def test_the_favourite_keeps_its_place_only_within_two_standard_errors(order, standard_errors, stays):
    assert is_favourite_chosen(0.1 * (ZIGZAG + standard_errors * stats.sem(ZIGZAG)), order) == stays


@either_order
@pytest.mark.parametrize(("behind", "stays"), [(0.98, True), (1.02, False)])
def test_however_noisy_the_rows_the_favourite_keeps_its_place_only_within_twice_the_loss(order, behind, stays):
    assert is_favourite_chosen(20 * behind * np.eye(20)[0], order) == stays


@pytest.mark.parametrize("better", [0, 2])
def test_of_two_favourites_the_better_one_keeps_its_place(better):
    losses = np.array([1.2 + ZIGZAG, np.ones(20), 1.2 - ZIGZAG])
    losses[better] -= 0.1
    assert choose(losses, ROWS, [0, 2]) == better


def test_without_a_favourite_the_narrowest_lead_wins():
    assert choose(np.array([1.001 + ZIGZAG, np.ones(20), 1.002 - ZIGZAG]), ROWS, []) == 1


def test_a_choice_that_no_resampling_changes_flatters_nothing():
    losses = np.array([2 + ZIGZAG, 5 + ZIGZAG])
    assert optimism(losses, losses, ROWS, [], 0) == 0


def test_the_choice_among_equals_flatters_by_about_the_lead_of_the_winner():
    losses = np.random.default_rng(0).normal(5, 1, (10, 100))
    chosen = losses.mean(axis=1).argmin()
    lead = losses.mean() - losses[chosen].mean()
    assert 0.5 * lead < optimism(losses, losses, np.arange(100), [], chosen) < 1.5 * lead


def test_a_rival_that_fails_wildly_on_one_row_adds_no_more_than_the_luck_of_the_best_of_two():
    losses = np.array([2 + ZIGZAG, [1e6] + [0.5] * 19])
    assert optimism(losses, losses, ROWS, [], 0) == approx(np.sqrt(2 * np.log(2)) * stats.sem(ZIGZAG))


def test_the_flattery_is_what_the_choice_loses_on_the_rows_that_it_did_not_see():
    """Of two rows, each candidate is better on one. A choice on one row alone is then wrong on the other."""
    losses = np.array([[1.0, 9.0], [1.2, 8.9]])
    # Half of those choices fall on the second candidate, which loses 0.2 more than the first on the row left out.
    assert optimism(losses, losses, np.arange(2), [], 0) == approx(0.1, rel=0.15)

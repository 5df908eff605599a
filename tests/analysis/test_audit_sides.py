"""The audit holds a poor fit against the network that has it, whichever way the score runs."""

from dataclasses import replace

import numpy as np
import pytest

from nnbench.analysis.analyse import analyse
from nnbench.analysis.audit import _merged
from nnbench.analysis.findings import Concern
from nnbench.analysis.kinds.tables import concerns
from nnbench.data.split import Split
from nnbench.network.options import NetworkOptions
from nnbench.problems.methods import StageSpec
from nnbench.report.sentences.audit import concern_line
from nnbench.report.wording import Words
from nnbench.study.results import Study
from tests.analysis.made_up import made_up_problem, with_spec
from tests.analysis.sides import either_score, shown, with_errors


def blamed(kind, score, linear=0.4, split=None, constant_training=0.8, linear_training=0.3, **errors):
    """Each network has a training and a test error. The constant predictor's test error is 0.8."""
    problem = with_errors({label: [test] for label, (_, test) in errors.items()}, score)
    problem = with_spec(problem, problem=problem.spec.model_copy(update={"split": split or problem.spec.split}))
    for entry in problem.tried:
        [run] = entry.runs
        run.scores[score.replace("test", "train")] = shown(errors[entry.label][0], score)
        run.__dict__["baselines"] = {
            name: {score.replace("test", "train"): shown(training, score), score: shown(test, score)}
            for name, training, test in [("constant", constant_training, 0.8), ("linear", linear_training, linear)]
        }
    return [label for concern in concerns(problem) if concern.kind == kind for label in concern.algorithms]


def test_an_error_overfits_if_it_grows_by_half_and_by_more_than_a_trifle():
    errors = {"over": (0.2, 0.31), "within": (0.2, 0.29), "trifle": (0.01, 0.04), "reverse": (0.3, 0.1)}
    assert blamed("overfitting", "test_rmse", **errors) == ["over"]


def test_no_overfitting_is_claimed_of_later_rows_or_of_a_network_that_underfits():
    assert blamed("overfitting", "test_rmse", split=Split(by_time=True), over=(0.2, 0.4)) == []
    assert blamed("overfitting", "test_rmse", under=(0.5, 0.9), over=(0.2, 0.4)) == ["over"]


@pytest.mark.parametrize(("kind", "score"), [("overfitting", "test_rmse"), ("overfitting_in_points", "test_accuracy")])
def test_a_gap_that_the_constant_predictor_has_too_is_no_overfitting(kind, score):
    errors = {"learnt_nothing": (0.4, 0.8), "over": (0.1, 0.8)}
    assert blamed(kind, score, linear=0.8, constant_training=0.4, **errors) == ["over"]
    assert blamed(kind, score, constant_training=0.95, no_gap=(0.2, 0.2)) == []


def test_an_accuracy_overfits_if_it_falls_by_five_points():
    errors = {"over": (0.2, 0.26), "within": (0.2, 0.24), "reverse": (0.3, 0.1)}
    assert blamed("overfitting_in_points", "test_accuracy", **errors) == ["over"]


@pytest.mark.parametrize(("score", "limit"), [("test_rmse", 0.48), ("test_accuracy", 0.45)])
def test_a_network_underfits_if_it_is_clearly_behind_the_line_even_on_its_training_rows(score, limit):
    errors = {"under": (limit + 0.01,) * 2, "within": (limit - 0.01,) * 2, "overfits": (0.1, 0.7)}
    assert blamed("underfitting", score, **errors) == ["under"]


@either_score
def test_easy_test_rows_do_not_make_a_network_underfit(score):
    errors = {"level": (0.4, 0.4), "under": (0.6, 0.6)}
    assert blamed("underfitting", score, linear=0.1, linear_training=0.4, **errors) == ["under"]


@either_score
def test_a_network_gains_nothing_unless_it_is_ahead_of_the_line(score):
    assert blamed("no_gain", score, ahead=(0.39, 0.39), behind=(0.3, 0.41)) == ["behind"]


@pytest.mark.parametrize(("hidden", "names"), [(0, []), (1, [("hidden",)])])
def test_networks_are_unlike_only_in_what_differs(hidden, names):
    problem = with_errors({"first": [0.1], "other": [0.1]})
    method = problem.tried[0].spec.method
    network = method.network.model_copy(update={"hidden": (method.network.hidden[0] + hidden,)})
    problem = with_spec(problem, "other", method=method.model_copy(update={"network": network}))
    assert [each.names for each in concerns(problem) if each.kind == "unlike_networks"] == names


def test_only_the_network_that_starts_otherwise_than_the_first_is_named():
    problem = with_errors({"first": [0.1], "alike": [0.1], "odd": [0.1]})
    network = NetworkOptions(init=(-5, 5), bounds=(-1, 1))
    problem = with_spec(problem, "odd", method=problem.tried[0].spec.method.model_copy(update={"network": network}))
    assert [list(each.algorithms) for each in concerns(problem) if each.kind == "unlike_starts"] == [["odd"]]


@pytest.mark.parametrize("resampled", [False, True])
def test_only_a_study_whose_seeds_share_their_test_rows_is_said_to_rest_on_one_test_set(resampled):
    kinds = [concern.kind for concern in concerns(with_errors({"a": [0.1]}, resampled=resampled))]
    assert ("one_test_set" in kinds) != resampled


def test_folds_are_unfinished_if_the_algorithm_with_the_fewest_runs_stopped_within_a_round():
    problem = with_errors({"whole": [0.1] * 5, "short": [0.1] * 3})
    problem = with_spec(problem, problem=problem.spec.model_copy(update={"split": Split(folds=5)}))
    assert "unfinished_folds" in [concern.kind for concern in concerns(problem)]


def test_a_hybrid_whose_later_stage_runs_nowhere_alone_lacks_a_control():
    problem = with_errors({"lm": [0.1], "pso-bp": [0.1]})
    method = problem.tried[0].spec.method.model_copy(update={"stages": (StageSpec(name="pso"), StageSpec(name="bp"))})
    found = concerns(with_spec(problem, "pso-bp", method=method))
    assert [list(each.algorithms) for each in found if each.kind == "no_control"] == [["pso-bp"]]


def test_a_concern_with_other_figures_on_some_functions_still_names_them_all():
    here, there = (Concern("unspent", {"ga": share}) for share in (0.5, 0.6))
    merged = _merged([replace(each, places=(place,)) for each, place in zip((here, there, here), "abc", strict=True)])
    assert (merged.algorithms, merged.places, merged.elsewhere) == ({"ga": 0.5}, ("a", "c"), ("b",))
    assert concern_line(merged, Words()).endswith("(a and c) With other figures or algorithms, this also holds on b.")


def test_an_algorithm_is_named_only_with_the_functions_on_which_it_was_starved():
    both, one = (Concern("starved", dict.fromkeys(labels, 0.0), places=(labels,)) for labels in ("pd", "d"))
    assert (_merged([both, one]).places, _merged([both, one]).elsewhere) == (("pd",), ("d",))


def test_rivals_that_always_fail_do_not_make_a_winner_impossible():
    errors = {"good": 0.1 + np.arange(10) / 1000, "poor": 0.5 + np.arange(10) / 99}
    problem = made_up_problem(errors | {f"broken{k}": [None] * 10 for k in range(7)}, resampled=True)
    analysis = analyse(Study("s", [problem]))
    assert analysis.standings["data"].winner("good", "poor") == "good"
    assert "no_winner_possible" not in [each.kind for each in analysis.audit]


@pytest.mark.parametrize(("seeds", "kind"), [(5, "no_winner_possible"), (6, "few_seeds")])
def test_wilcoxons_test_needs_six_seeds_and_a_concern_of_all_problems_names_none(seeds, kind):
    errors = np.linspace(1, 2, seeds)
    audit = analyse(Study("s", [made_up_problem({"a": errors, "b": 2 * errors})])).audit
    assert [(each.kind, each.places) for each in audit if each.count == seeds] == [(kind, ())]

"""Over several problems, the lower rank goes to the better algorithm, and a shift counts against whom it hurts."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from nnbench.analysis import findings, overall
from nnbench.analysis.analyse import analyse
from nnbench.analysis.kinds import functions
from nnbench.analysis.standing import standing_on, standing_over
from nnbench.analysis.statistics.ranks import friedman, rank
from nnbench.report.sentences.verdict import sentence
from nnbench.report.wording import Words
from nnbench.search.budget import Budget, Spent
from nnbench.study.entry import MethodRuns
from nnbench.study.results import Study
from tests.analysis.made_up import FOREST, made_up_function, with_spec
from tests.analysis.sides import ERRORS, either_order, either_score, pairs_on, with_errors
from tests.helpers import study
from tests.series.made_up import dated, noise


@either_order
def test_two_algorithms_get_the_sign_test_without_their_ties(order):
    test = friedman(np.array([[1.0, 2]] * 7 + [[2, 1]] + [[1, 1]] * 2)[:, ::order])
    assert test.mean_ranks[::order] == approx([1.2, 1.8])
    assert (test.statistic, test.p) == approx((stats.chisquare([7, 1]).statistic, stats.binomtest(7, 8).pvalue))
    assert test.critical_difference == approx(0.7)  # between the leads of 7 to 1, which is not significant, and 8 to 0


@either_score
@pytest.mark.parametrize(("count", "beaten"), [(2, []), (4, ["poor"])])
def test_a_rank_wins_only_by_more_than_the_critical_difference(score, count, beaten):
    errors = {"mid": 2 * ERRORS, "poor": 3 * ERRORS, "good": ERRORS}
    problems = [with_errors(errors, score, label=str(k), resampled=True) for k in range(count)]
    pairs = pairs_on(*problems)
    ranking = rank(problems, pairs)
    standing = standing_over(problems, ranking)
    assert list(standing.values.items()) == [("good", 1), ("mid", 2), ("poor", 3)]
    assert (standing.leaders, standing.beaten_by("good"), standing.beating("good")) == (("good",), beaten, [])
    assert overall.ranks(ranking, standing, functions=False, shifted=False).differ == bool(beaten)
    assert ranking.frame[["wins", "losses"]].to_numpy().tolist() == [[2 * count, 0], [count, count], [0, 2 * count]]
    [tallies] = overall.tallies(standing, pairs)
    assert tallies.against == {"mid": (count, 0, 0), "poor": (count, 0, 0)}


@either_score
def test_in_the_ranks_a_failed_run_is_its_algorithms_worst_and_failing_mostly_is_last(score):
    errors = {"lucky": [0.01, None, None], "shaky": [0.1, 0.4, None], "sound": [0.28] * 3, "poor": [0.32] * 3}
    problems = [with_errors(errors, score, label=label, resampled=True) for label in "xy"]
    assert rank(problems, []).mean_ranks == {"sound": 1, "shaky": 2, "poor": 3, "lucky": 4}


@either_order
@pytest.mark.parametrize("unit", ["evaluations", "iterations"])
def test_the_largest_budget_stands_for_a_problem(order, unit):
    small = with_spec(with_errors({"a": [0.2], "b": [0.1]}), budget=Budget(**{unit: 10}))
    large = with_spec(with_errors({"a": [0.1], "b": [0.2]}), budget=Budget(**{unit: 99}))
    other = with_errors({"a": [0.1], "b": [0.2]}, label="other")
    ranking = rank([small, large, other][::order], [])
    assert (ranking.mean_ranks, ranking.standing_in) == ({"a": 1, "b": 2}, ("data",))


@either_order
@pytest.mark.parametrize(("evaluations", "ratio"), [(999, 100), (1001, 1)])
def test_the_bias_is_that_of_the_budget_that_both_twins_spent_most_on(order, evaluations, ratio):
    """Each made-up run has spent 1,000 evaluations."""

    def under(budget, *errors):
        twins = (made_up_function("f", {"a": [error]}, shifted=bool(k)) for k, error in enumerate(errors))
        return [with_spec(each, budget=budget) for each in twins]

    studies = [under(Budget(iterations=5), 1, 100), under(Budget(evaluations=evaluations), 5, 5)]
    without_twin = under(Budget(evaluations=9999), 1e-6)
    found = functions.bias_frame([each for twins in [*studies, without_twin][::order] for each in twins])
    assert found["ratio"].tolist() == approx([ratio])


@either_order
def test_the_variant_with_the_most_algorithms_stands_for_a_problem(order):
    few, many = with_errors({"a": [0.2], "b": [0.1]}), with_errors({"a": [0.1], "b": [0.2], "c": [0.3]})
    other = with_errors({"a": [0.1], "b": [0.2]}, label="other")
    assert rank([few, many, other][::order], []).mean_ranks == {"a": 1, "b": 2}


def test_one_series_under_several_horizons_and_lags_counts_once():
    series = {"one": dated(noise(40)), "other": dated(noise(40, seed=1))}
    datasets = [{"frame": frame, "label": label, "target": "y", "lags": 2} for label, frame in series.items()]
    datasets.append(datasets[0] | {"label": "more lags", "lags": 3})
    config = {"datasets": datasets, "algorithms": ["linear"], "seeds": 1, "sweep": {"dataset.horizon": [1, 2]}}
    assert "Over 2 data sets" in str(study(config).verdict)


def test_a_lead_names_the_algorithms_that_it_was_not_ranked_against():
    twins = [
        made_up_function(name, {"a": [0.1], "b": [0.2]} | ({"best": [0.01]} if name != "f" else {}), shifted=shifted)
        for name in "fgh"
        for shifted in (False, True)
    ]
    said = [each.findings[:2] for each in analyse(Study("s", twins)).verdicts]
    assert [(type(lead), left_out) for lead, left_out in said] == [
        (kind, findings.Unranked(("best",))) for kind in (findings.Ranks, findings.LeaderAfterShift)
    ]


def test_an_algorithm_is_not_cleared_of_a_bias_that_its_medians_show_or_that_an_unmet_target_hides():
    twins = [made_up_function("f", {"a": [0, 0, 3.0]}), made_up_function("f", {"a": [1.0] * 3}, shifted=True)]
    twins = [with_spec(each, budget=Budget(evaluations=1000, target=1e-30)) for each in twins]
    assert list(functions.centre_bias(functions.bias_frame(twins), twins)) == [findings.CentreBias({}, ("a",), ())]


def test_a_target_that_only_the_centred_function_lets_an_algorithm_meet_shows_its_bias():
    twins = [made_up_function("f", {"a": [0.005]}), made_up_function("f", {"a": [3.0]}, shifted=True)]
    twins = [with_spec(each, budget=Budget(evaluations=1000, target=0.01)) for each in twins]
    twins[0].tried[0].runs[0].__dict__["reached"] = Spent(iterations=1, evaluations=10)
    assert functions.bias_frame(twins)["ratio"].tolist() == approx([300])


@either_order
def test_a_function_joins_the_table_of_its_own_size(order):
    def sized(name, dimensions):
        function = made_up_function(name, {"a": [1.0], "b": [2.0]})
        return with_spec(function, problem=function.spec.model_copy(update={"dimensions": dimensions}))

    suites = functions.suites([sized("f", 5), sized("g", 30), sized("f", 30)][::order], [])
    assert sorted([each.spec.dimensions for each in suite.functions] for suite in suites) == [[5], [30, 30]]


def test_under_several_budgets_the_bias_is_that_of_the_largest():
    twins = [
        with_spec(made_up_function("f", {"a": [error]}, shifted=shifted), budget=Budget(evaluations=evaluations))
        for evaluations, shifted, error in ((10, False, 9.0), (10, True, 9.0), (99, False, 0.01), (99, True, 3.0))
    ]
    bias = functions.bias_frame(twins)
    assert (bias["ratio"][0], bias["functions"][0]) == (approx(300), 1)
    assert "under the largest budget" in sentence(next(functions.centre_bias(bias, twins)), Words())


@pytest.mark.parametrize(("sets", "is_significant"), [(5, False), (6, True)])
def test_two_algorithms_are_a_critical_difference_apart_just_if_the_sign_test_says_so(sets, is_significant):
    test = friedman(np.tile([1.0, 2.0], (sets, 1)))
    assert (test.p < 0.05, test.critical_difference < 1) == (is_significant, is_significant)


def test_the_lead_after_a_shift_says_if_variants_are_left_out():
    leads = (findings.LeaderAfterShift("a", ("a",), 1, without_variants) for without_variants in (False, True))
    assert ["left out" in sentence(lead, Words()) for lead in leads] == [False, True]


def test_an_algorithm_is_biased_if_the_shift_multiplies_its_error():
    central = {"drawn": [0.01] * 3, "fair": [2.0] * 3, "stalled": [1.0] * 3, "helped": [90.0] * 3}
    moved = {"drawn": [3.0] * 3, "fair": [2.0] * 3, "stalled": [1.0, 1.0, 58.0], "helped": [1.0] * 3}
    twins = [made_up_function("f", central), made_up_function("f", moved, shifted=True)]
    bias = functions.bias_frame(twins)
    assert bias["ratio"].tolist() == approx([300, 1, 20, 1 / 90])
    assert list(functions.centre_bias(bias, twins)) == [
        findings.LeaderAfterShift("drawn", ("helped",), place=3),
        findings.CentreBias({"drawn": approx(300)}, doubtful=("stalled",), unbiased=("fair", "helped")),
    ]


@either_order
def test_the_counts_beside_the_ranks_leave_out_an_algorithm_that_is_not_ranked(order):
    errors = {"good": ERRORS, "poor": 2 * ERRORS}
    problems = [with_errors(errors | {"extra": 3 * ERRORS}, order=order), with_errors(errors, label="other")]
    frame = rank(problems, pairs_on(*problems)).frame
    assert frame[["algorithm", "wins", "losses"]].to_numpy().tolist() == [["good", 2, 0], ["poor", 0, 2]]


def test_a_target_that_stops_one_algorithm_does_not_level_the_ranks_of_the_others():
    problems = [with_errors({"mid": [0.02], "good": [0.01], "stopped": [0.4]}, "loss", label=each) for each in "xy"]
    problems = [with_spec(each, "stopped", budget=Budget(evaluations=1000, target=0.5)) for each in problems]
    assert rank(problems, []).mean_ranks == {"good": 1, "mid": 2, "stopped": 3}


def test_a_suite_is_ranked_on_the_shifted_twins_and_apart_on_the_originals():
    twins = [
        made_up_function(name, {"drawn": [9.0 if shifted else 0.1], "fair": [1.0]}, shifted)
        for name in "fg"
        for shifted in (False, True)
    ]
    [suite] = functions.suites(twins, [])
    assert (suite.ranking.mean_ranks, suite.unshifted.mean_ranks) == ({"fair": 1, "drawn": 2}, {"drawn": 1, "fair": 2})


def test_the_best_design_is_the_lowest_feasible_one():
    function = made_up_function("f", {"a": [3.0, 1.0, 2.0]})
    function.tried[0].runs[1].scores["violation"] = 0.5
    with patch.object(MethodRuns, "record"):  # made-up runs store no point
        assert functions.designs_frame([function])[["seed", "value"]].to_numpy().tolist() == [[2, 2.0]]
    assert list(overall.setbacks([function])) == [findings.Setbacks(failed={}, infeasible={"a": (1, 3)})]


@pytest.mark.parametrize(("wins", "winner"), [(6, "a"), (5, "")])
def test_two_algorithms_differ_in_rank_just_if_the_sign_test_says_so(wins, winner):
    problems = [made_up_function(f"f{k}", {"a": [1.0], "b": [1.0 + (k < wins)]}) for k in range(17)]
    assert standing_over(problems, rank(problems, [])).winner("a", "b") == winner


def test_no_leader_after_the_shift_is_named_from_one_of_several_functions():
    errors = {"f": {"a": [1.0], "b": [2.0]}, "g": {"c": [1.0], "d": [2.0]}}
    twins = [made_up_function(name, own, shifted) for name, own in errors.items() for shifted in (False, True)]
    assert [type(each) for each in functions.centre_bias(functions.bias_frame(twins), twins)] == [findings.CentreBias]


@pytest.mark.parametrize(("target", "counted"), [(["bad", "good"], 3), ([0.5, 1.75], 2)])
def test_equal_classes_do_not_make_two_files_one_problem_but_equal_numbers_do(target, counted):
    for seed, name in enumerate(("tea", "steel")):
        inputs = pd.DataFrame(np.random.default_rng(seed).normal(size=(20, 2)), columns=["a", "b"])
        inputs.assign(y=np.repeat(target, 10)).to_csv(f"{name}.csv", index=False)
    task = "classification" if counted == 3 else "regression"
    tables = [{"file": f"{name}.csv", "target": "y", "task": task} for name in ("tea", "steel")]
    datasets = [*tables, tables[0] | {"label": "less", "inputs": ["a"]}, "iris"]
    results = study({"datasets": datasets, "algorithms": ["bp", "lm"], "seeds": 1, "budget": {"iterations": 2}})
    assert len(rank(results._study.problems, []).datasets) == counted
    assert "counts once in these ranks, here as tea." in " ".join(results.verdict)


def test_sheets_with_equal_classes_are_problems_of_their_own():
    with pd.ExcelWriter("bearings.xlsx") as book:
        for seed, sheet in enumerate(("idle", "loaded")):
            inputs = pd.DataFrame(np.random.default_rng(seed).normal(size=(20, 2)), columns=["a", "b"])
            inputs.assign(y=np.repeat(["bad", "good"], 10)).to_excel(book, sheet_name=sheet, index=False)
    datasets = [{"file": "bearings.xlsx", "sheet": each, "label": each, "target": "y"} for each in ("idle", "loaded")]
    results = study({"datasets": datasets, "algorithms": ["bp", "lm"], "seeds": 1, "budget": {"iterations": 2}})
    assert rank(results._study.problems, []).datasets == ["idle", "loaded"]


def test_no_row_is_bold_while_a_better_one_is_not():
    means = {"third": 16.0404, "first": 16.0154, "second": 16.0397}
    standing = standing_on(with_errors({label: [mean] for label, mean in means.items()}), [])
    for second, bold in (("16.04", ["first"]), ("16.0", ["first", "second", "third"])):
        shown = {"first": "16.0", "second": second, "third": "16.0"}
        assert standing.marked_best(standing.score, means, shown) == bold


def test_a_reference_model_does_not_undo_a_tie_below_the_target():
    errors = {"a": [0.002], "b": [0.009], "forest": [0.4]}
    problems = [with_errors(errors, "loss", label=each) for each in "xy"]
    problems = [with_spec(each, budget=Budget(evaluations=1000, target=0.01)) for each in problems]
    problems = [with_spec(each, "forest", **FOREST) for each in problems]
    assert rank(problems, []).mean_ranks == {"a": 1.5, "b": 1.5, "forest": 3}


def test_no_leader_before_the_shift_is_named_among_errors_below_the_target():
    errors = {False: {"a": [0.002], "b": [0.009]}, True: {"a": [3.0], "b": [1.0]}}
    twins = [made_up_function("f", own, shifted) for shifted, own in errors.items()]
    twins = [with_spec(each, budget=Budget(evaluations=1000, target=0.01)) for each in twins]
    assert [type(each) for each in functions.centre_bias(functions.bias_frame(twins), twins)] == [findings.CentreBias]

"""What the verdict and the audit say of scores that are made up to show one thing."""

from dataclasses import replace
from math import ceil

import numpy as np
import pytest
from pytest import approx
from scipy.stats import mannwhitneyu

from nnbench.analysis.gaps import gaps_frame
from nnbench.analysis.statistics.paired import seeds_to_decide, wilcoxon
from nnbench.problems.methods import StageSpec
from nnbench.problems.result import Shares
from nnbench.problems.series.rows import Series
from nnbench.problems.series.spec import SeriesSpec
from nnbench.report.kinds.functions import p_values_table
from nnbench.report.wording import Words
from nnbench.search.budget import Spent
from tests.analysis.made_up import FOREST, made_up_function, made_up_problem, report, verdict, with_spec

BASE = np.linspace(1, 2, 30)
NOISE = np.tile([1.0, -1.0], 15)


def with_runs(problem, label, **changes):
    def changed(entry):
        return replace(entry, runs=[run.model_copy(update=changes) for run in entry.runs])

    return replace(problem, tried=[changed(e) if e.label == label else e for e in problem.tried])


def on_rows(gaps, luck):
    """a's loss exceeds b's by `gaps` on each of the test rows, and by `luck` in each seed."""
    problem = made_up_problem({"a": 1 + gaps.mean() + luck, "b": np.ones(len(luck))})
    for label, shares in (("a", (gaps - gaps.mean()) / len(gaps)), ("b", 0 * gaps)):
        found = Shares(blocks=list(range(len(gaps))), rows=[1] * len(gaps), of_score={"test_rmse": shares.tolist()})
        problem = with_runs(problem, label, shares=found)
    return problem


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_the_answer_comes_first_with_its_size_interval_and_seeds(order):
    scores = {"a": 1.5 + 0.01 * NOISE, "b": np.full(30, 2.0)}
    lines = verdict(made_up_problem({name: scores[name] for name in order}, resampled=True))
    assert lines[0] == "a is the best, with a mean test RMSE of 1.500."
    assert lines[1].startswith("a is better than b by 25% (95% interval 24% to 26%, p < 0.001), in 30 of 30 runs")
    lines = verdict(made_up_problem({name: scores[name] / 4 for name in order}, "test_accuracy", resampled=True))
    assert lines[1].startswith("b is better than a by 12 points (95% interval 12 to 13 points")


def test_the_cases_without_a_winner():
    assert "practically equal" in verdict(on_rows(0.001 + 0.001 * NOISE, 0.01 * NOISE))[1]
    assert "practically equal" not in verdict(on_rows(0.001 + 0.001 * NOISE, 0.01 * NOISE), margin=0.001)[1]
    assert "table is too small" in verdict(on_rows(0.05 + NOISE, 0.001 * NOISE))[1]
    assert "at least five runs" in verdict(on_rows(0.5 + 0.01 * NOISE, 0.001 * NOISE[:4]))[1]


def test_the_seeds_that_are_asked_for_do_decide():
    gaps = 0.05 + 0.01 * NOISE
    needed = report(on_rows(gaps, 0.2 * NOISE)).analysis.verdicts[0].findings[1].needed_seeds
    assert f"About {needed} seeds" in verdict(on_rows(gaps, 0.2 * NOISE))[1]
    winners = [report(on_rows(gaps, 0.2 * np.resize(NOISE, n))).analysis.tests[0].winner for n in (needed // 3, needed)]
    assert winners == ["", "b"]


def test_the_proposed_algorithm_is_tested_against_each_other_one_and_corrected_over_those_alone():
    problem = made_up_problem({"worse": 2 * BASE, "new": BASE, "same": BASE, "better": BASE / 2})
    found = report(problem, proposed="new")
    assert [(pair.first, pair.winner) for pair in found.analysis.tests] == [("new", w) for w in ("new", "", "better")]
    assert found.analysis.tests[0].p_holm == approx(3 * found.analysis.tests[0].p)
    marks = [row[2:] for row in report(problem, replace(problem, label="b"), proposed="new").tables()[-1].rows]
    assert marks[0] == ["1.50 ± 0.30", "3.00 ± 0.61 +", "1.50 ± 0.30 =", "0.750 ± 0.152 −"]


def test_a_mean_that_wild_runs_make_is_pointed_out():
    lines = verdict(made_up_problem({"a": [*BASE[:28], 50, 60], "b": BASE}, resampled=True))
    assert [line.partition(";")[0] for line in lines if "poor run" in line] == [
        "At least one unusually poor run spoils the mean of a"
    ]


def test_the_advice_does_not_reverse_with_the_seeds():
    for seeds, advice in ((10, "Run 30 seeds before you decide."), (30, "needs more rows rather than more seeds")):
        said = " ".join(verdict(on_rows(0.05 + NOISE, 0.001 * NOISE[:seeds])))
        assert said.count(advice) == 1
        assert ("more rows" in said) == (seeds == 30)


def test_the_rank_sum_test_is_scipys_and_pairs_no_seeds():
    first, second = BASE, BASE[::-1] + 0.2
    found = report(made_up_function("f", {"a": first, "b": second}), test="rank-sum")
    assert found.analysis.tests[0].p == approx(mannwhitneyu(first, second, method="asymptotic").pvalue)
    assert "of 30 runs" not in " ".join(found.verdicts[0][1])


def test_the_interval_of_the_rank_sum_test_pairs_no_seeds_either():
    def width(test):
        analysis = report(made_up_function("f", {"a": BASE, "b": 1.1 * BASE}), test=test).analysis
        return np.ptp(gaps_frame(analysis.verdicts)[["low", "high"]].to_numpy())

    assert width("signed-rank") == approx(0, abs=1e-9) and width("rank-sum") > 0.05


def test_a_reference_model_that_holds_its_own_is_named_first():
    def first_line(forest, series=None):
        problem = with_spec(made_up_problem({"lm": BASE, "forest": forest}), "forest", **FOREST)
        return verdict(
            with_spec(problem, problem=SeriesSpec(**dict(problem.spec) | {"kind": "series"}, series=series))
            if series
            else problem
        )[0]

    assert first_line(BASE / 2).startswith("forest, which is no network, is significantly better")
    close, series = BASE + 0.02 + 0.3 * NOISE * (BASE < 1.3), Series("y", (1, 2))
    assert first_line(close).startswith("lm ")
    assert first_line(BASE + 0.04 - 0.3 * NOISE * np.arange(30) / 30, series).startswith("The network lm is not shown")


def test_ten_seeds_find_differences_on_36_functions_in_a_short_verdict():
    errors = {f"m{k}": (k + 1) * BASE[:10] for k in range(12)}
    found = report(*(made_up_function(f"f{k}", errors) for k in range(36)), proposed="m0")
    assert {pair.winner for pair in found.analysis.tests} == {"m0"}
    assert [len(lines) for _, lines in found.verdicts] == [2]


def test_errors_on_a_function_tie_only_below_its_tolerance():
    errors = {"a": 1e-28 * BASE, "b": 1e-24 * BASE}
    assert [report(made_up_function("f", errors, tolerance=t)).analysis.tests[0].winner for t in (0, 1e-8)] == ["a", ""]


def test_a_twin_stands_in_for_its_original_and_tables_rank_apart():
    twins = [
        made_up_function(name, {"centred": BASE * (100 if shifted else 1e-4), "fair": BASE}, shifted)
        for name in "fg"
        for shifted in (False, True)
    ]
    found = report(*twins, made_up_problem({"centred": BASE, "fair": 2 * BASE}))
    assert (found.analysis.suites[0].ranking.datasets, found.analysis.table_ranking) == (
        ["f-shifted", "g-shifted"],
        None,
    )
    assert list(found.analysis.bias["ratio"]) == approx([1e6, 1])
    assert (
        "does not survive the shift: it falls to place 2, and the lead goes to fair."
        in report(*twins).verdicts[-1][1][0]
    )


def test_the_audit_names_an_unspent_budget_and_underfitting():
    def kinds(problem):
        report(problem, language="zh")
        return {concern.kind: list(concern.algorithms) for concern in report(problem).analysis.audit}

    problem = made_up_problem({"lm": BASE, "lib": BASE, "forest": BASE}, resampled=True)
    problem = with_spec(
        with_spec(
            problem,
            "lib",
            method=problem.entries[0].spec.method.model_copy(update={"stages": (StageSpec(name="mealpy:X"),)}),
        ),
        "forest",
        **FOREST,
    )
    assert kinds(problem) == {}
    early = {"evaluations": 30, "scores": {"loss": 1, "test_rmse": 1}}
    assert kinds(with_runs(with_runs(problem, "lib", **early), "lm", **early)) == {"unspent": ["lib"]}
    poor = with_runs(problem, "lm", scores={"train_rmse": 3, "test_rmse": 3})
    assert kinds(with_runs(poor, "forest", scores={"train_rmse": 1, "test_rmse": 1})) == {"underfitting": ["lm"]}
    assert kinds(with_runs(poor, "forest", scores={"train_rmse": 1, "test_rmse": 3})) == {}


def test_the_gain_in_percent_is_that_between_the_printed_medians():
    skewed = np.geomspace(1, 100, 31)  # its Hodges-Lehmann centre is far above its median of 10
    said = " ".join(verdict(made_up_problem({"a": 0.4 * skewed, "b": skewed}, "loss")))
    assert "better than b by 60% (p < 0.001)" in said


@pytest.mark.parametrize(
    ("misses", "said"), [(0, "quick meets the target at less cost"), (3, "are not lower: 1,121 against")]
)
def test_a_method_that_is_mostly_sooner_but_can_miss_is_not_said_to_cost_less(misses, said):
    problem = made_up_problem({"quick": 0 * BASE, "steady": 0 * BASE}, "loss", target=0.001)
    for entry, cost in zip(problem.tried, (10, 100), strict=True):
        for run in entry.runs[misses if cost == 10 else 0 :]:
            run.__dict__["reached"] = Spent(iterations=1, evaluations=cost)
        for run in entry.runs:
            run.__dict__["evaluations"] = 10_000
    assert said in " ".join(verdict(problem))
    assert said in " ".join(getattr(block, "text", "") for block in report(problem).chapter().sections[4].blocks)


def test_no_one_is_said_to_be_ahead_beside_a_p_value_that_weighs_failures():
    scores = {"frail": [None, None, None, *(0.99 * BASE[3:])], "steady": BASE[::-1]}
    said = " ".join(verdict(made_up_problem(scores, resampled=True)))
    assert "without a result against" in said and "is ahead" not in said


def test_the_mape_is_in_percent_as_in_the_tables():
    said = " ".join(verdict(made_up_problem({"a": BASE / 100, "b": BASE / 10}, "test_mape", resampled=True)))
    assert "test MAPE of 1.500%" in said and "1.500% against 15.00%" in said


def test_a_lead_in_the_few_seeds_that_do_not_tie_can_be_decided_by_more_seeds():
    result = wilcoxon(-BASE * (np.arange(30) < 5))
    assert result.difference == 0 and result.p > 0.05
    times = ceil(seeds_to_decide(result, 30, 0.0, 1) / 30)
    assert times < 10 and wilcoxon(np.tile(-BASE * (np.arange(30) < 5), times)).p < 0.05


def test_errors_below_the_target_tie_and_are_not_called_near_each_other():
    lines = verdict(made_up_problem({"a": 1e-12 * BASE, "b": 1e-5 * BASE, "c": BASE}, "loss", target=0.001))
    assert "a and b tie: median training MSE 1.500e-12 against 1.500e-5, and errors below 0.001 count" in lines[1]
    assert "better than c by >99.9%" in lines[2]


def test_under_a_target_the_gain_is_still_that_between_the_printed_means():
    scores = {"near": np.full(30, 0.05), "far": np.resize([0.01, 0.01, 0.051], 30)}
    said = " ".join(verdict(made_up_problem(scores, "loss", resampled=True, target=0.0505)))
    assert "0.02367 against 0.05000" in said


def test_equal_runs_have_no_variance():
    assert report(made_up_problem({"a": np.full(30, 87.12)})).analysis.summary["variance"].tolist() == [0]


def test_variants_from_separate_files_form_the_ablation():
    functions = [made_up_function(name, {"new": BASE, "half": 2 * BASE, "rival": 3 * BASE}) for name in "fg"]
    suites = report(*functions, proposed="new", ablation={"new": ["half"]}).analysis.suites
    assert [(suite.is_ablation, suite.labels) for suite in suites] == [
        (False, ["new", "rival"]),
        (True, ["new", "half"]),
    ]


def test_a_variant_runs_the_proposed_code_under_a_label_of_its_own():
    function = made_up_function("f", dict.fromkeys(("new", "half", "lm", "other"), BASE))
    method = function.tried[0].spec.method.model_copy(update={"stages": (StageSpec(name="bp"),)})
    suites = report(with_spec(function, "other", method=method), proposed="new").analysis.suites
    assert [suite.labels for suite in suites] == [["new", "lm", "other"], ["new", "half"]]


def test_only_a_table_with_a_failing_algorithm_speaks_of_failures():
    failing = [None, *(3 * BASE[1:])]
    functions = [made_up_function(name, {"new": BASE, "half": 2 * BASE, "rival": failing}) for name in "fg"]
    analysis = report(*functions, proposed="new", ablation={"new": ["half"]}).analysis
    tables = [table for suite in analysis.suites for table in p_values_table(analysis, suite, Words("en"))]
    assert ["sign test" in table.note for table in tables] == [True, False]

import itertools
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from nnbench.analysis.analyse import analyse
from nnbench.analysis.claims import judge_claims
from nnbench.analysis.statistics import paired
from nnbench.analysis.statistics.pairs import compare_pairs, pairs_frame
from nnbench.analysis.statistics.ranks import friedman, rank
from nnbench.analysis.target import target_frame
from nnbench.config.spec import PublishedFigure
from nnbench.data.split import Split
from nnbench.search.budget import Budget, Cost
from nnbench.study.results import Study
from tests.analysis.made_up import made_up_problem, made_up_study, verdict, with_spec

# AUC of four variants of C4.5 on 14 data sets: Demšar 2006, Table 6. He ranks the two 0.975 of row 13 apart.
AUC = np.array([
    [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957],
    [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978],
    [771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975.1, 946],
    [798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970],
]).T  # fmt: skip


def pairs(*arguments, **options):
    return pairs_frame(compare_pairs(made_up_study(*arguments, **options)))


def test_demsars_ranks_friedman_and_critical_difference():
    result = friedman(-AUC)
    assert result.mean_ranks == approx([3.143, 2.000, 2.893, 1.964], abs=5e-4)
    assert result.statistic == approx(10.228, abs=5e-4)  # 9.28 as published, without the correction for ties
    assert 12 * 14 / 20 * ((result.mean_ranks**2).sum() - 25) == approx(9.28, abs=5e-3)
    assert result.critical_difference == approx(1.25, abs=5e-3)


def test_demsars_signed_ranks():
    assert paired.signed_ranks(AUC[:, 1] - AUC[:, 0]) == (93, 12)
    row = pairs({"c45": AUC[:, 0] / 1000, "c45+m": AUC[:, 1] / 1000}, "test_accuracy").iloc[0]
    assert (row["winner"], row["test"]) == ("c45+m", "wilcoxon")
    assert row["p"] == approx(stats.wilcoxon(AUC[:, 1] - AUC[:, 0], zero_method="zsplit").pvalue)


def test_a12_as_in_effsize():
    other = np.array([10, 20, 30, 40, 40, 50])
    assert paired.a12(np.array([10, 10, 20, 20, 20, 30, 30, 30, 40, 50]), other) == approx(0.375)
    assert paired.a12(np.array([10, 20, 20, 20, 30, 30, 30, 40, 50, 100]), other) == approx(0.466667, abs=1e-6)


def test_holm_by_hand():
    assert paired.holm(np.array([0.04, 0.01, 0.03, 0.5])) == approx([0.09, 0.04, 0.09, 0.5])


def test_corrected_t_by_hand():
    result = paired.corrected_t(np.array([1.0, 2, 3, 6]), 0.25)  # mean 3, variance 14/3
    error = np.sqrt((1 / 4 + 1 / 4) * 14 / 3)
    assert (result.p, result.high) == approx((2 * stats.t.sf(3 / error, 3), 3 + 3.1824 * error), rel=1e-4)


def test_the_hodges_lehmann_interval_covers():
    rng = np.random.default_rng(0)
    results = [paired.wilcoxon(rng.laplace(1.0, size=30)) for _ in range(300)]
    assert 0.92 < np.mean([result.low <= 1 <= result.high for result in results]) < 0.98


def named_winner(problems):
    found = Study("simulated", problems)
    return any(pair.winner for pair in compare_pairs(found))


def test_equally_good_methods_on_one_test_set_seldom_have_a_winner():
    rng = np.random.default_rng(0)

    def problem(label):
        start = rng.normal(size=30)
        return made_up_problem({name: np.exp(start + rng.normal(size=30)) for name in "abc"}, label=label)

    assert np.mean([named_winner([problem("x"), problem("y")]) for _ in range(300)]) <= 0.06


def test_equally_good_methods_on_overlapping_splits_seldom_have_a_winner_unlike_under_a_plain_test():
    """Two regressions, each on one of two equally useful inputs. Any one table favours one of them by chance."""
    rng, corrected, plain = np.random.default_rng(0), [], []
    for _ in range(300):
        x = rng.normal(size=(2, 100))
        y = x.sum(axis=0) + rng.normal(size=100)
        order = rng.permuted(np.tile(np.arange(100), (30, 1)), axis=1)
        train, test = order[:, :70], order[:, 85:]
        slopes = (x[:, train] * y[train]).sum(axis=2) / (x[:, train] ** 2).sum(axis=2)
        rmse = ((slopes[..., None] * x[:, test] - y[test]) ** 2).mean(axis=2) ** 0.5
        corrected.append(named_winner([made_up_problem(dict(zip("ab", rmse, strict=True)), resampled=True)]))
        plain.append(stats.wilcoxon(*rmse).pvalue < 0.05)
    assert np.mean(corrected) <= 0.06
    assert np.mean(plain) > 0.3


@pytest.mark.parametrize("resampled", [False, True])
@pytest.mark.parametrize(("score", "best"), [("test_rmse", "low"), ("test_accuracy", "high"), ("test_r2", "high")])
def test_a_clearly_better_method_is_found_in_any_order(resampled, score, best):
    rng = np.random.default_rng(1)
    shared = rng.normal(0, 0.2, 30)  # swamps the differences unless runs are paired
    scores = {
        name: level + shared + rng.normal(0, 0.02, 30) for name, level in {"low": 0.7, "mid": 0.8, "high": 0.9}.items()
    }
    for order in itertools.permutations(scores):
        found = analyse(made_up_study({name: scores[name] for name in order}, score, resampled))
        assert sorted(found.significance["winner"]) == sorted([best, best, "mid"])
        assert any(line.startswith(f"{best} is better than mid") for line in verdict(*found.study.problems))
        for row in found.significance.itertuples():
            assert row.low < row.difference < row.high
            assert row.difference == approx((scores[row.first] - scores[row.second]).mean(), abs=0.01)
            assert (row.effect > 0.5) == (row.winner == row.first)


@pytest.mark.parametrize("resampled", [False, True])
@pytest.mark.parametrize(
    "scores",
    [
        {"a": [1.0] * 30, "b": [1.0] * 30},
        {"a": [1.0], "b": [2.0]},
        {"a": [1.0] * 3, "b": [2.0] * 3},
        {"a": [1.0] * 30, "b": [1 + 1e-14] * 30},
    ],
)
def test_no_difference_or_too_few_runs_is_no_evidence(scores, resampled):
    assert pairs(scores, resampled=resampled)["winner"][0] == ""


def test_failed_runs_count_against_their_algorithm():
    steady = np.linspace(1, 2, 30)
    found = analyse(made_up_study({"lucky": [0.5] * 6 + [None] * 24, "steady": steady[::-1]}))
    assert found.significance["winner"][0] == "steady"
    lines = verdict(*found.study.problems)
    assert "steady is better than lucky, as it fails less often: 0 runs without a result against 24" in lines[1]
    assert (found.significance["pairs"][0], found.summary["failed"][0]) == (30, 24)
    assert "lucky failed in 24 of 30 runs. Such a run counts as lost" in " ".join(lines)


@pytest.mark.parametrize("resampled", [False, True])
def test_one_failure_or_a_third_algorithm_does_not_hide_a_clear_difference(resampled):
    rng = np.random.default_rng(0)
    good, poor = rng.normal(1, 0.05, 30).tolist(), rng.normal(2, 0.05, 30).tolist()
    scores = {"good": [None, *good[1:]], "poor": poor}
    alone, beside = (pairs(scores | more, resampled=resampled).iloc[0] for more in ({}, {"wild": [1e6] * 30}))
    assert (alone["winner"], alone["won"], alone["lost"]) == ("good", 29, 1)
    assert alone["p"] == beside["p"]
    assert alone["difference"] == approx(-1, abs=0.05)


@pytest.mark.parametrize("resampled", [False, True])
def test_equally_unreliable_methods_seldom_have_a_winner(resampled):
    rng = np.random.default_rng(0)

    def problem():
        scores = {name: np.where(rng.random(30) < 0.3, None, rng.lognormal(size=30)) for name in "ab"}
        return made_up_problem(scores, resampled=resampled)

    assert np.mean([named_winner([problem()]) for _ in range(300)]) <= 0.06


def test_wilcoxon_on_few_pairs_with_ties_agrees_with_scipy():
    for differences in np.random.default_rng(0).integers(-2, 5, (8, 7)).astype(float):
        untied = np.random.default_rng(int(abs(differences).sum())).normal(0.3, 1, 30)
        assert paired.wilcoxon(untied).p == approx(stats.wilcoxon(untied).pvalue)
        assert paired.wilcoxon(differences).p == approx(stats.wilcoxon(differences, zero_method="zsplit").pvalue)


def test_folds_in_file_order_count_once_however_many_rounds_repeat_them():
    gaps = np.array([0.1, 0.3, -0.1, 0.2, 0.0])
    problem = made_up_problem({"a": 1 + np.tile(gaps, 6), "b": np.ones(30)}, resampled=True, rows=(80, 0, 20))
    problem = with_spec(problem, problem=problem.spec.model_copy(update={"split": Split(folds=5, shuffle=False)}))
    assert pairs_frame(compare_pairs(Study("s", [problem])))["p"][0] == approx(paired.corrected_t(gaps, 0.25).p)


def test_one_algorithms_target_does_not_level_the_others():
    problem = made_up_problem({"a": [1e-4] * 9, "b": [1e-9] * 9, "c": [0.05] * 9, "d": [0] * 4 + [None] * 5}, "loss")
    problem.entries[2].experiment.__dict__["spec"] = problem.entries[2].spec.model_copy(
        update={"budget": Budget(target=0.1)}
    )
    other = replace(problem, label="other", spec=made_up_problem({"a": [1]}, label="other").spec)
    assert rank([problem, other], []).mean_ranks == {"b": 1, "a": 2, "c": 3, "d": 4}


def test_ties_are_called_ties():
    same = np.linspace(1, 2, 30)
    lines = verdict(made_up_problem({"a": same, "b": same, "c": 2 * same, "d": 3 * same}))
    assert lines[0] == "a and b share the best median test RMSE, 1.500."
    assert (
        "in 14 of 30 runs, with 16 tied" in verdict(made_up_problem({"a": [2.0] * 14 + [1.0] * 16, "b": [1.0] * 30}))[1]
    )


def test_landing_further_below_the_target_is_no_win():
    assert pairs({"a": np.full(30, 0.0009), "b": np.full(30, 0.0001)}, "loss", target=0.001)["winner"][0] == ""


def test_wins_ties_and_losses():
    base = np.linspace(1, 2, 30)
    found = Study(
        "s",
        [made_up_problem({"a": base, "b": base * factor}, label=str(factor)) for factor in (2, 3, 1, 0.5)],
    )
    frame = analyse(found).table_ranking.frame
    assert frame.iloc[0, :5].tolist() == ["a", 1.375, 2, 1, 1]


def test_time_to_target_by_hand():
    problem = made_up_problem({"a": [0.1, 0.1, 0.1, 9.0, None]}, "loss", target=0.5)
    for run, reached in zip(problem.entries[0].runs, [(1, 100), (2, 200), (6, 600)], strict=False):
        run.__dict__["reached"] = Cost(*reached)
    row = target_frame(Study("s", [problem])).iloc[0]
    assert row[["success_rate", "median_steps", "median_evaluations", "ert"]].tolist() == [
        0.6,
        6,
        600,
        approx(2900 / 3),
    ]


@pytest.mark.parametrize(
    ("score", "published", "verdicts"),
    [
        (
            "test_rmse",
            {"mean": "1.50", "median": "2.50", "variance": "0.0010"},
            ["consistent", "better", "worse"],
        ),
        (
            "test_accuracy",
            {"mean": "2.50", "best": "1.98", "worst": "0.10"},
            ["worse", "consistent", "better"],
        ),
        ("test_rmse", {"mean": "2", "best": "1.05", "sd": "0.30"}, ["consistent"] * 3),
        ("test_rmse", {"best": "0.90", "worst": "1.50", "run": "0.50"}, ["worse"] * 3),
        ("test_rmse", {"best": "1.50", "worst": "2.50", "run": "1.20"}, ["better", "better", "consistent"]),
        ("test_rmse", {"mean": "1"}, ["worse"]),
    ],
)
def test_claims(score, published, verdicts):
    problem = made_up_problem({"a": np.linspace(1, 2, 30)}, score)
    problem.entries[0].experiment.__dict__["published"] = [
        PublishedFigure(score=None, figure=k, text=v) for k, v in published.items()
    ]
    assert [claim.verdict for claim in judge_claims(Study("s", [problem]))] == verdicts
    assert verdict(problem)[-1].startswith("The published")


def test_pairs_with_too_few_seeds_for_a_winner_are_corrected_too():
    scores = {name: level + np.arange(4) / 100 for name, level in {"a": 1, "b": 2, "c": 3}.items()}
    found = analyse(made_up_study(scores)).significance
    assert found["p_holm"].tolist() == approx([3 * 2 / 2**4] * 3)

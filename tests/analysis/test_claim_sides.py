"""Our runs are called better than a published figure only if they are, and worse likewise."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from nnbench.analysis import findings, overall
from nnbench.analysis.claims import judge_claims
from nnbench.config.spec import PublishedFigure
from nnbench.search.budget import Spent
from nnbench.study.results import Study
from tests.analysis.sides import either_score, shown, with_errors

ERRORS = np.linspace(0.21, 0.4, 20)


def judged(problem, figure, text):
    problem.tried[0].experiment.__dict__["published"] = [PublishedFigure(score=None, figure=figure, text=text)]
    [claim] = judge_claims(Study("made-up", [problem]))
    return claim


def against(figure, error, score, errors=ERRORS, digits=3):
    return judged(with_errors({"a": errors}, score), figure, f"{shown(error, score):.{digits}f}")


@either_score
@pytest.mark.parametrize(("error", "verdict"), [(0.25, "worse"), (0.29, "consistent"), (0.36, "better")])
def test_a_published_mean_is_judged_by_the_interval_of_ours(score, error, verdict):
    claim, ours = against("mean", error, score), shown(0.305, score)
    assert (claim.verdict, claim.ours) == (verdict, approx(ours))
    assert (claim.low, claim.high) == approx(stats.norm.interval(0.95, ours, stats.sem(ERRORS, ddof=0)), abs=0.002)


@either_score
@pytest.mark.parametrize(("text", "verdict"), [("0.010", "worse"), ("0.200", "better")])
def test_less_scatter_is_better_whichever_way_the_score_runs(score, text, verdict):
    assert judged(with_errors({"a": ERRORS}, score), "sd", text).verdict == verdict


@either_score
@pytest.mark.parametrize("figure", ["mean", "run"])
@pytest.mark.parametrize(
    ("ours", "verdict"), [(0.294, "better"), (0.296, "consistent"), (0.304, "consistent"), (0.306, "worse")]
)
def test_a_published_figure_stands_for_all_that_rounds_to_it(score, figure, ours, verdict):
    assert against(figure, 0.3, score, [ours] * 5, digits=2).verdict == verdict


@either_score
@pytest.mark.parametrize(
    ("figure", "better_runs", "verdict", "ours"),
    [
        ("best", 0, "worse", 0.21),
        ("best", 4, "consistent", 0.21),  # of 40 runs, the four best are all ours by a chance of 5.3%
        ("best", 5, "better", 0.21),  # and the five best by one of 2.4%
        ("worst", 15, "worse", 0.4),
        ("worst", 16, "consistent", 0.4),
        ("worst", 20, "better", 0.4),
        ("run", 1, "consistent", 0.305),
        ("run", 19, "consistent", 0.305),
    ],
)
def test_a_published_run_is_judged_by_how_many_of_ours_lie_on_each_side(score, figure, better_runs, verdict, ours):
    claim = against(figure, 0.205 + 0.01 * better_runs, score)
    assert (claim.verdict, claim.reached, claim.ours) == (verdict, better_runs, approx(shown(ours, score)))


@pytest.mark.parametrize(("reached", "verdict", "ours"), [(9, "better", 10), (0, "worse", np.inf)])
def test_fewer_steps_are_better_and_never_arriving_is_worse(reached, verdict, ours):
    problem = with_errors({"a": [0.1] * 9}, "loss", target=0.5)
    for run in problem.tried[0].runs[:reached]:
        run.__dict__["reached"] = Spent(10, 100)
    claim = judged(problem, "steps", "50")
    assert (claim.verdict, claim.ours) == (verdict, ours)


def test_four_runs_judge_no_figure():
    assert against("mean", 0.9, "test_rmse", ERRORS[:4]).verdict == "too few runs"


def test_of_many_published_figures_those_that_we_fall_short_of_are_spelt_out():
    worse, alike, better = (against("run", error, "test_rmse") for error in (0.1, 0.3, 0.5))
    assert list(overall.claims([better, worse, better, alike, better, alike], None)) == [
        findings.Claims(None, consistent=2, better=3, worse=1, unjudged=0),
        worse,
    ]
    assert list(overall.claims([better], None)) == [better]
    assert list(overall.claims([worse], None)) == [worse]


@pytest.mark.parametrize(("steps", "verdict", "low"), [(30, "consistent", 31), (50, "worse", np.inf)])
def test_runs_that_the_budget_ended_before_the_published_step_do_not_refute_it(steps, verdict, low):
    problem = with_errors({"a": ERRORS})
    for run in problem.tried[0].runs:
        run.__dict__.update(iterations=steps, stop="iterations")
    claim = judged(problem, "steps", "50")
    assert (claim.verdict, claim.low, claim.high) == (verdict, low, np.inf)

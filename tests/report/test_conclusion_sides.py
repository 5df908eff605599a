"""The conclusion, the sentences and the tables' marks say "better" of the better algorithm, and of no other."""

import re
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from nnbench.analysis import findings
from nnbench.analysis.claims import Judged
from nnbench.data.scores import SCORES
from nnbench.report.document import Paragraph, walk
from nnbench.report.kinds.models import _closest_rival
from nnbench.report.tables.grid import ScoreGrid
from nnbench.report.tables.summary import WORSE, main_tables, statistics_table
from tests.analysis.made_up import report
from tests.analysis.sides import either_score, shown, with_errors

OWN = np.linspace(0.2, 0.3, 11)
ERRORS = {"poor": 2 * OWN[::-1], "own": OWN, "twin": OWN[::-1] + 0.001, "good": OWN[::-1] / 2}


@cache
def reported(score, proposed=(), language="en"):
    return report(with_errors(ERRORS, score), proposed=proposed, language=language)


@cache
def results_and_conclusion(*arguments):
    return [
        " ".join(block.text for block, _ in walk([section]) if isinstance(block, Paragraph))
        for section in reported(*arguments).chapter().sections[3:5]
    ]


@either_score
def test_the_conclusion_says_whom_the_proposed_algorithm_beats_and_to_whom_it_loses(score):
    _, conclusion = results_and_conclusion(score, "own")
    assert re.search(r"The best median test \w+ was that of good\.", conclusion)
    assert "the proposed own was significantly better than poor" in conclusion
    assert re.findall(r"(better than|worse than|differ from) (\w+)", conclusion) == [
        ("better than", "poor"),
        ("worse than", "good"),
        ("differ from", "twin"),
    ]


def test_the_chinese_conclusion_takes_the_same_sides():
    _, conclusion = results_and_conclusion("test_accuracy", "own", "zh")
    assert re.findall(r"(优于|劣于) ?([a-z]+)", conclusion) == [("优于", "poor"), ("劣于", "good")]


@either_score
def test_the_conclusion_calls_only_the_leader_that_method(score):
    _, conclusion = results_and_conclusion(score)
    assert "that of good. In the tests of that score, that method was" in conclusion
    assert "that method was significantly better than own, twin and poor." in conclusion


@either_score
def test_the_results_give_each_rival_its_own_figure_and_its_side(score):
    results, _ = results_and_conclusion(score, "own")
    assert f"The proposed own reaches {shown(0.25, score):.4f}." in results
    assert f"significantly better than poor ({shown(0.5, score):.4f}; a gain of" in results
    assert f"significantly worse than good ({shown(0.125, score):.4f}, which is better by" in results
    assert f"does not differ significantly from twin ({shown(0.251, score):.4f}, p" in results


@either_score
def test_a_gaps_interval_is_worded_from_its_low_end_to_its_high_end(score):
    found = reported(score, "own")
    for gap in found.analysis.verdicts[0].gaps:
        ends = re.search(r"interval ([-\d.]+)%? to ([-\d.]+)", found.content.sentence(gap))
        assert [float(end) / 100 for end in ends.groups()] == pytest.approx(gap.interval, rel=0.05)


@either_score
def test_a_plus_marks_a_rival_that_the_proposed_algorithm_beats(score):
    found = reported(score, "own")
    [problem], labels = found.analysis.study.problems, ["own", "poor", "twin", "good"]
    grid = ScoreGrid(found.analysis, [problem], labels, found.words)
    assert grid.marked(problem, labels) == ["own", "poor +", "twin =", "good −"]
    assert grid.footer(None) == [["+/=/−", "", "", "1/0/0", "0/1/0", "0/0/1"]]
    assert grid.best(problem, labels, 0) == {(0, 2 + labels.index("good"))}


@either_score
def test_bold_marks_the_best_of_each_statistic_and_a_dagger_those_whom_the_leader_beats(score):
    found = reported(score)
    [problem] = found.analysis.study.problems
    statistics = statistics_table(found.analysis, problem, found.words)
    assert statistics.bold == {(3, column) for column in range(1, 6)}  # good also scatters least
    [means], _ = main_tables(found.analysis, problem, found.words)
    assert [row[0] for row in means.rows] == ["poor" + WORSE, "own" + WORSE, "twin" + WORSE, "good"]
    assert {row for row, _ in means.bold} == {3}


def worded(finding):
    return reported("test_rmse").content.sentence(finding)


@either_score
def test_the_results_say_it_only_of_the_algorithm_that_they_have_just_named(score):
    tied = report(with_errors({"a": OWN, "b": OWN, "poor": 2 * OWN}, score)).chapter().sections[3]
    assert any("a is significantly better than poor" in getattr(block, "text", "") for block, _ in walk([tied]))
    assert "It is significantly better than own" in results_and_conclusion(score)[0]


def test_over_several_data_sets_the_leader_is_ahead_of_the_last_and_each_place_has_its_own_winner():
    errors = {"poor": 3 * OWN, "mid": 2 * OWN, "good": OWN}
    problems = [with_errors(errors, label=f"set{k}") for k in range(4)]
    found = report(*problems)
    assert re.search(r"good has the best mean rank.*Friedman.* better than that of poor\.", found.verdicts[-1][1][0])
    grid = ScoreGrid(found.analysis, problems, list(errors), found.words)
    assert [row[2:] for row in grid.footer(found.analysis.table_ranking)] == [
        ["0/0/8", "4/0/4", "8/0/0"],
        ["3.00", "2.00", "1.00"],
    ]


def test_the_conclusion_places_each_winner_and_each_limit_on_its_own_data_set():
    first = with_errors({"a": OWN, "b": [None, *2 * OWN[1:]]}, label="x")
    blocks = report(first, with_errors({"a": 2 * OWN, "b": OWN}, label="y")).chapter().sections[4].blocks
    text = "\n".join(block.text for block in blocks if isinstance(block, Paragraph))
    assert re.findall(r"(?m)^(\w): The best .* that of (\w)\.", text) == [("x", "a"), ("y", "b")]
    assert re.search(r"\bx\b", next(limit for limit in blocks[-1].items if "b failed" in limit))


def test_a_grid_counts_the_wins_only_among_the_algorithms_that_it_shows():
    found = reported("test_rmse")
    grid = ScoreGrid(found.analysis, found.analysis.study.problems, ["own", "twin"], found.words)
    tallies, _ = grid.footer(SimpleNamespace(mean_ranks={}))
    assert tallies[2:] == ["0/1/0", "0/1/0"]


def test_a_grid_marks_no_rival_that_it_does_not_show():
    found = reported("test_rmse", "own")
    assert ScoreGrid(found.analysis, found.analysis.study.problems, ["own"], found.words).footer(None) == []


@pytest.mark.parametrize(("before", "is_told"), [(0.03, True), (0.2, False)])
def test_an_undecided_gap_tells_its_uncorrected_p_only_if_that_was_significant(before, is_told):
    [gap] = (gap for gap in reported("test_rmse", "own").analysis.verdicts[0].gaps if not gap.winner)
    assert ("Before the correction" in worded(replace(gap, uncorrected_p=before, p=0.3))) == is_told


def test_our_interval_beside_a_published_figure_runs_from_low_to_high():
    claim = Judged("data", "own", "mean", SCORES["test_rmse"], "0.9", 2, 30, "better", ours=0.25, low=0.21, high=0.29)
    assert re.search(r"0\.25 \(95% interval 0\.21 to 0\.29\), which is \w* ?better", worded(claim))


@pytest.mark.parametrize(("better", "worse"), [(2, 0), (0, 2)])
def test_published_figures_are_counted_although_all_lie_on_one_side(better, worse):
    assert f"better than {better} and worse than {worse}" in worded(findings.Claims(None, 0, better, worse, 0))


def test_a_lead_survives_the_shift_only_in_the_first_place():
    assert "its lead survives" in worded(findings.LeaderAfterShift("a", ("a",), place=1))
    assert "falls to place 2, and the lead goes to b" in worded(findings.LeaderAfterShift("a", ("b",), place=2))


def test_the_conclusion_names_the_leader_although_no_pair_was_tested():
    problem = with_errors({"a": OWN})
    for run in problem.tried[0].runs:
        run.__dict__["baselines"] = {"linear": {"test_rmse": 0.1}}
    assert "was that of linear predictor" in report(problem).chapter().sections[4].blocks[0].text.replace("the ", "")


def test_the_daggers_say_so_if_only_the_proposed_algorithm_was_tested_against_the_leader():
    def notes(*proposed):
        found = reported("test_rmse", *proposed)
        return main_tables(found.analysis, found.analysis.study.problems[0], found.words)[0][0].note

    assert "Only own was tested against it" in notes("own")
    assert "Only" not in notes("good")


@either_score
def test_a_gaps_figures_follow_the_order_of_its_names(score):
    [line] = (line for line in reported(score, "own").verdicts[0][1] if line.startswith("good is better than own"))
    assert f"{shown(0.125, score):.4f} against {shown(0.25, score):.4f}" in line


def test_an_undecided_rival_is_not_called_equal():
    assert "equal" not in results_and_conclusion("test_rmse", "own")[0]


def test_after_the_linear_predictor_comes_the_best_algorithm():
    problem = with_errors({"poor": 2 * OWN, "good": OWN})
    for run in problem.tried[0].runs:
        run.__dict__["baselines"] = {"linear": {"test_rmse": 0.1}}
    assert "After it comes good" in report(problem).verdicts[0][1][0]


@pytest.mark.parametrize(("second", "kind"), [(0.1, "next_best"), (0.2, "leader")])
def test_only_a_sole_leader_is_said_to_lead_the_final_model_by_its_single_runs(second, kind):
    problem = with_errors({"first": [0.1], "chosen": [second]})
    model = SimpleNamespace(algorithm="chosen", chosen_on="test_rmse", errors={"first": 2.0, "chosen": 1.0})
    assert _closest_rival(problem, model) == (kind, "first")

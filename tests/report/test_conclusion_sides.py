"""The conclusion, the sentences and the tables' marks say "better" of the better algorithm, and of no other."""

import re
from functools import cache

import numpy as np
import pytest

from nnbench.report.document import Paragraph, walk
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
    assert "that of good. In the tests, that method was significantly better than own, twin and poor." in conclusion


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
    means, _ = main_tables(found.analysis, problem, found.words)
    assert [row[0] for row in means.rows] == ["poor" + WORSE, "own" + WORSE, "twin" + WORSE, "good"]
    assert {row for row, _ in means.bold} == {3}

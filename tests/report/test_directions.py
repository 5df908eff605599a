"""A reader of both languages checks each comparing sentence against the CSV files, on studies of made-up scores."""

import io
import re
from collections import Counter
from functools import cache

import numpy as np
import pandas as pd
import pytest

from nnbench.report.document import Paragraph, Points, ReportTable, walk
from nnbench.report.spreadsheets import csv_text
from tests.analysis.made_up import FOREST, made_up_function, made_up_problem, report, with_spec

pytestmark = pytest.mark.documents

DRAWS, SEEDS = 24, 12
LABEL = r"m\d"
LABELS = rf"{LABEL}(?:(?:, | and |、){LABEL})*"
# Each phrase becomes a sign between a subject and its rivals: better, worse, practically equal, undecided.
PHRASES = {
    "en": {
        rf"(?:is|was)? ?(?:significantly )?better than (?:the network |that of )?({LABELS})": r"> \1",
        rf"significantly worse than ({LABELS})": r"< \1",
        rf"practically equal to ({LABELS})": r"= \1",
        rf"and ({LABEL}) are practically equal": r"= \1",
        rf"(?:not shown to differ|does not differ significantly) from ({LABELS})": r"? \1",
        rf"No winner between ({LABEL}) and ({LABEL})": r"\1 ? \2",
    },
    "zh": {
        rf"(?:显著优于|而优于|显著领先于) ?({LABELS})": r"> \1",
        rf"显著劣于 ?({LABELS})": r"< \1",
        rf"与 ?({LABELS}) ?性能相当": r"= \1",
        rf"与 ?({LABELS}) ?的差异(?:不显著|未得到证实)": r"? \1",
    },
}
LEADS = {"en": r"\b(?:the|The) best\b", "zh": "最优"}
FIGURES = {"en": r"(\S+) against (\S*\d)", "zh": r"分别为 (\S+) 和 ([-\d.e]+)"}
GAINS = {"en": r" by ([\d.]+)%", "zh": r"前者(?:改善了|领先) ([\d.]+)%"}


def drawn_scores(rng, count):
    """Some algorithms tie exactly, some nearly, and some fail in a few runs or in most."""
    luck = rng.uniform(0.9, 1.1, SEEDS)
    scores = {}
    for k in rng.permutation(count):
        own = rng.choice([0.2, 0.2, 0.2005, 0.22, 0.4]) * luck * rng.normal(1, rng.choice([0, 0, 0.002, 0.1]), SEEDS)
        failed = rng.choice([0, 0, 0, 0, 0, 2, 11])
        scores[f"m{k}"] = [None] * failed + list(own[failed:])
    return scores


@cache
def drawn_study(draw, language):
    """Return a report, its CSV files, and the sign that makes a lower figure the better one."""
    rng, kind = np.random.default_rng(draw), ("test_rmse", "test_accuracy", "function")[draw % 3]
    scores = drawn_scores(rng, rng.integers(2, 7))
    if kind == "function":
        problem = made_up_function("f", scores, minimum=rng.choice([0, 600, -10]))
    else:
        problem = made_up_problem(scores, kind, resampled=bool(rng.integers(2)))
        problem = with_spec(problem, "m0", **FOREST) if rng.integers(2) else problem
    found = report(problem, language=language, **({"proposed": "m1"} if rng.integers(2) else {}))
    return found, csv_files(found), -1 if kind == "test_accuracy" else 1


def csv_files(found):
    analysis = found.analysis
    frames = {"summary": analysis.summary, "significance": analysis.significance}
    frames |= {"ranks": analysis.rankings[0].frame} if analysis.rankings else {}
    return {name: pd.read_csv(io.StringIO(csv_text(frame))) for name, frame in frames.items()}


def blocks_of(found):
    """The results and the conclusion of the chapter, the page's verdict, and the screen."""
    return [block for block, _ in walk([*found.chapter().sections[3:5], *found.findings(), *found.screen()])]


def passages(found):
    for block in blocks_of(found):
        if isinstance(block, Points | Paragraph):
            yield from block.items if isinstance(block, Points) else [block.text]


def sentences(passage):
    without_brackets = re.sub(r" ?[(（][^)）]*[)）]", "", passage)
    return re.split(r"\. |。|; |；", without_brackets)


def comparisons(passage, language):
    """Yield (subject, sign, rival). A sentence without a subject of its own has that of the one before."""
    subject = None
    for sentence in sentences(passage):
        for phrase, sign in PHRASES[language].items():
            sentence = re.sub(phrase, sign, sentence)
        head, *clauses = re.split(r"([<>=?]) (?=m\d)", sentence)
        subject = next(iter(re.findall(LABEL, head)), subject)
        for sign, clause in zip(clauses[::2], clauses[1::2], strict=True):
            yield from ((subject, sign, rival) for rival in re.findall(LABEL, re.match(LABELS, clause)[0]))


def shown_figures(found, files):
    summary = files["summary"].set_index("algorithm")
    problem = found.analysis.study.problems[0]
    return summary["mean" if problem.by_mean else "median"] - getattr(problem.spec, "minimum", 0), summary["failed"]


def leaders_of(figures, failed, sign):
    eligible = (sign * (figures[failed == 0] if (failed == 0).any() else figures)).round(9)
    return set(eligible.index[eligible == eligible.min()])


@pytest.mark.parametrize("language", PHRASES)
def test_each_comparison_has_the_direction_of_its_test(language):
    seen = Counter()
    for draw in range(DRAWS):
        found, files, _ = drawn_study(draw, language)
        figures, _ = shown_figures(found, files)
        winners = {
            frozenset((row.first, row.second)): row.winner
            for row in files["significance"].astype({"winner": object}).fillna({"winner": ""}).itertuples()
        }
        for passage in passages(found):
            for subject, sign, rival in comparisons(passage, language):
                assert winners[frozenset((subject, rival))] == {">": subject, "<": rival}.get(sign, ""), passage
                assert sign != "=" or figures[subject] == pytest.approx(figures[rival], rel=0.06), passage
                seen[sign] += 1
    assert min(seen[sign] for sign in "><=?") >= 5


@pytest.mark.parametrize("language", PHRASES)
def test_whoever_is_called_the_best_has_the_best_figure_and_ties_are_named(language):
    sizes = Counter()
    for draw in range(DRAWS):
        found, files, sign = drawn_study(draw, language)
        figures, failed = shown_figures(found, files)
        leading = [
            each for passage in passages(found) for each in sentences(passage) if re.search(LEADS[language], each)
        ]
        named = [set(labels) for each in leading if (labels := re.findall(LABEL, each))]
        assert named == [leaders_of(figures, failed, sign)] * 4  # results, conclusion, page and screen
        sizes[min(len(named[0]), 2)] += 1
    assert min(sizes[1], sizes[2]) >= 3


@pytest.mark.parametrize("language", PHRASES)
def test_figures_follow_the_order_of_the_names_and_a_gain_is_that_between_them(language):
    checked = 0
    for draw in range(DRAWS):
        found, files, sign = drawn_study(draw, language)
        figures, _ = shown_figures(found, files)
        for line in found.verdicts[0][1]:
            if (gain := re.search(GAINS[language], line)) and (both := re.search(FIGURES[language], line)):
                first, second = (figures[label] for label in re.findall(LABEL, line)[:2])
                assert [float(each) for each in both.groups()] == pytest.approx([first, second], rel=1e-3), line
                assert float(gain[1]) == pytest.approx(100 * sign * (second - first) / second, rel=0.06, abs=0.01), line
                checked += 1
    assert checked >= 10


def test_the_bold_rows_of_the_main_table_are_the_leaders():
    for draw in range(DRAWS):
        found, files, sign = drawn_study(draw, "en")
        table = next(block for block in found.screen() if isinstance(block, ReportTable))
        leaders = leaders_of(*shown_figures(found, files), sign)
        if draw % 3 == 2:
            assert {table.header[column] for _, column in table.bold} >= leaders
            assert len({table.rows[row][column].split()[0] for row, column in table.bold}) == 1  # they read the same
        elif found.analysis.study.problems[0].by_mean:
            assert {table.rows[row][0][:2] for row, _ in table.bold} >= leaders
            assert len({table.rows[row][column].split()[0] for row, column in table.bold}) == 1


@pytest.mark.parametrize("language", PHRASES)
@pytest.mark.parametrize("proposed", ["m0", "m2"])
def test_over_a_suite_the_ranks_and_the_tallies_have_the_direction_of_their_files(language, proposed):
    base = np.linspace(1, 2, 8)
    errors = [{"m2": 3 * base, "m0": base * (4 if k == 0 else 1), "m1": base * (1 if k < 3 else 2)} for k in range(12)]
    functions = [made_up_function(f"f{k}", own, minimum=100 * k) for k, own in enumerate(errors)]
    found = report(*functions, language=language, proposed=proposed)
    ranks = csv_files(found)["ranks"].set_index("algorithm")
    said = {each for passage in passages(found) for each in comparisons(passage, language)}
    for subject, sign, rival in said:
        lead = (ranks["mean_rank"][rival] - ranks["mean_rank"][subject]) / ranks["critical_difference"].iloc[0]
        assert sign == (">" if lead > 1 else "<" if lead < -1 else "?")
    assert {("m0", ">", "m2"), ("m0", "?", "m1") if proposed == "m0" else ("m2", "<", "m1")} <= said
    conclusion = " ".join(each.text for each in found.chapter().sections[4].blocks if isinstance(each, Paragraph))
    tallies = {"m0": {"m1": "9/2/1", "m2": "11/0/1"}, "m2": {"m0": "1/0/11", "m1": "0/0/12"}}[proposed]
    assert all(
        f"{t} against {rival}" in conclusion or f"对 {rival} 为 {t}" in conclusion for rival, t in tallies.items()
    )


def test_a_mean_that_reads_like_the_best_is_not_bold_if_it_lost():
    base = np.linspace(1, 2, 8) / 1e10
    found = report(made_up_function("f", {"m0": 30 * base, "m1": base}, minimum=50), proposed="m0")
    table = next(block for block in found.screen() if isinstance(block, ReportTable))
    assert [table.header[column] for _, column in table.bold] == ["m1"]


def test_figures_in_prose_with_a_winner_never_read_alike():
    base = np.linspace(1, 2, 8) / 1e4
    found = report(made_up_function("f", {"m0": 7 + 30 * base, "m1": 7 + base / 3, "m2": 9 + base}), proposed="m0")
    assert "m1 has the best mean error, 7.000. The proposed m0 reaches 7.00" in " ".join(passages(found))
    found = report(made_up_function("f", {"m0": 7 + 2 * base, "m1": 7 + base / 2, "m2": 9 + base}), proposed="m0")
    assert "7.0001. The proposed m0 reaches 7.0003." in " ".join(passages(found))


def test_two_figures_with_a_winner_never_read_alike():
    base = np.linspace(1, 2, 8) / 1e4
    found = report(made_up_function("f", {"m0": 30 * base, "m1": base}, minimum=5000), proposed="m0")
    table = next(block for block in found.screen() if isinstance(block, ReportTable))
    assert [table.rows[row][column].split()[0] for row, column in table.bold] == ["5000.000"]

"""The catalogues are complete, and the methods are true of what ran."""

import re
from typing import get_args

import docx
import numpy as np
import pandas as pd
import pytest
from jinja2 import nodes
from jinja2.meta import find_undeclared_variables

from nnbench.analysis.findings import GapOutcome, LeadKind
from nnbench.network.objective import NetworkObjective
from nnbench.network.options import NetworkOptions
from nnbench.notes import Note
from nnbench.optimizers.registry import BUILT_IN
from nnbench.problems.kinds import REFERENCE_MODELS
from nnbench.report.numbers import mean_and_sd
from nnbench.report.wording import Words, catalogue, environment
from tests.helpers import ROOT, SMALL, study

pytestmark = pytest.mark.documents


def templates(language):
    return {key: text for key, text in catalogue(language).items() if not key.startswith("formula.")}


def variables(text):
    return find_undeclared_variables(environment().parse(text)) - {"words"}


def in_source(pattern, folder):
    texts = (path.read_text(encoding="utf-8") for path in (ROOT / "nnbench" / folder).rglob("*.py"))
    return {name for text in texts for name in re.findall(pattern, text)}


def paragraphs(results):
    return [paragraph.text for paragraph in docx.Document(results.folder / "report.docx").paragraphs]


def test_both_languages_have_the_same_entries_with_the_same_facts():
    english, chinese = templates("en"), templates("zh")
    assert english.keys() == chinese.keys()
    # English may need a count only to choose between singular and plural.
    assert [key for key in english if (variables(english[key]) ^ variables(chinese[key])) - {"count"}] == []


@pytest.mark.parametrize("language", ["en", "zh"])
def test_no_entry_holds_a_condition_or_a_loop(language):
    logic = (nodes.If, nodes.CondExpr, nodes.For, nodes.Compare, nodes.And, nodes.Or, nodes.Assign)
    assert [key for key, text in templates(language).items() if environment().parse(text).find(logic)] == []


def test_no_entry_fills_in_a_word_that_jinja_reads_as_a_constant():
    assert [key for key, text in templates("en").items() if re.search(r"\{\{ *(true|false|none)\b", text)] == []


def test_all_that_can_be_found_or_run_has_its_words():
    needed = {f"gap.{outcome}" for outcome in get_args(GapOutcome)}
    needed |= {f"verdict.lead.{kind}" for kind in get_args(LeadKind)}
    needed |= {f"audit.{kind}" for kind in in_source(r'(?:Concern|_about)\(\s*"(\w+)"', "analysis")}
    needed |= {f"note.{kind}" for kind in in_source(r'\bNote\(\s*"(\w+)"', "")}
    needed |= {f"reference.{name}.name" for name in REFERENCE_MODELS}
    assert needed - catalogue("en").keys() == set()
    described = {key.split(".")[1] for key in catalogue("en") if key.startswith("optimizer.")}
    assert {kind.name for kind in BUILT_IN} <= described


@pytest.mark.parametrize("kind", BUILT_IN, ids=lambda kind: kind.name)
def test_each_optimizer_names_itself_and_its_source(kind):
    assert kind.about.title.en
    assert re.search("[\u4e00-\u9fff]", kind.about.title.zh)
    assert kind.about.sources or kind.name == "random"
    assert all(re.search(r"\b(19|20)\d\d\b", source) for source in kind.about.sources)


def test_the_methods_are_true_of_each_algorithm():
    inside = {"name": "pso-lm", "pso": {"iterations": 2, "particles": 3, "inside": {"name": "bp", "iterations": 4}}}
    config = {"dataset": "diabetes", "algorithms": ["lm-prune", inside, "br", "linear"], "split": {"folds": 3}}
    results = study(SMALL | config | {"budget": {"evaluations": 900}})
    text = " ".join(paragraphs(results))
    for words in (
        "442 rows and 10 inputs",
        "3-fold cross-validation",
        "3 tanh hidden units",
        "3 times (seeds 0 to 2), with a budget of 900 evaluations",
        "kept the smallest network",
        "for at most 2 iterations, in which a copy of each candidate was trained by BP",
        "For br, a run kept its last network",
        "outside the budget",
        "the jackknife variance over blocks",
    ):
        assert words in text
    number = re.search(r"Levenberg-Marquardt method \(LM\) \[(\d+)", text)[1]
    assert f"[{number}]\tHagan" in text
    assert "Wilcoxon" not in text


def test_the_methods_say_what_a_restarted_br_keeps_and_what_it_hands_on():
    text = " ".join(
        paragraphs(study(SMALL | {"dataset": "diabetes", "algorithms": [{"name": "br", "restarts": 1}, "br-bp"]}))
    )
    assert "of the last networks of its starts, a run kept the one with the least validation error" in text
    assert "The resulting network was then handed to BP" in text


def test_a_stage_that_needs_no_box_is_said_to_move_freely():
    config = {"algorithms": ["ga-pso"], "network": {"hidden": 3, "bounds": "none"}, "seeds": 1}
    assert "for each weight, but PSO moved freely" in " ".join(paragraphs(study(SMALL | config)))


def test_the_methods_give_the_box_that_the_search_had():
    config = {"dataset": {"name": "friedman", "rows": 40, "scale": [0, 1]}, "algorithms": ["de", "pso", "bp"]}
    text = " ".join(paragraphs(study(SMALL | config)))
    assert "For de and pso, the search was given the range [-1, 1] for each weight." in text
    unbounded = {"hidden": 3, "init": "nguyen-widrow", "bounds": "none"}
    text = " ".join(paragraphs(study(SMALL | config | {"network": unbounded})))
    low, high = NetworkObjective(
        NetworkOptions.parse(unbounded), (np.ones((2, 10)), np.ones((2, 1))), scale=(0, 1)
    ).bounds
    assert high > 5
    assert f"For de, the search was given the range [{low:.4g}, {high:.4g}] for each weight." in text
    assert "gives the median of their predictions" in text
    text = " ".join(paragraphs(study(SMALL | {"dataset": "iris", "network": {"hidden": 3, "bounds": [-2, 3]}})))
    assert "For pso, the search was given the range [-2, 3]" in text
    assert "gives the mean of their probabilities" in text


def test_another_language_trains_nothing_and_leaves_no_english_sentence():
    config = SMALL | {"dataset": "iris", "seeds": 5, "proposed": "pso"}
    study(config)
    results = study(config | {"language": "zh", "names": {"pso": '粒子群 "5%" <b>'}})
    own = [text for text in paragraphs(results) if not text.startswith(("[", "数据集 iris"))]
    assert results.trained == 0
    assert [text for text in own if re.search(r"[a-z]+ [a-z]+ [a-z]+", text)] == []
    assert '粒子群 "5%" <b>' in results.verdict[1]


def test_the_workbook_and_the_files_hold_the_same_rows():
    results = study(SMALL | {"dataset": "iris", "proposed": "pso"})
    assert len(pd.read_excel(results.folder / "results.xlsx", "predictions", engine="openpyxl")) == 2 * 150
    pd.testing.assert_frame_equal(
        pd.read_csv(results.folder / "curves.csv"), results.curves, check_dtype=False, check_categorical=False
    )


def test_names_and_lists_follow_the_language():
    assert Words("zh", "upper").labels(["pso-bp [hidden=3]", "bp [tuned]"]) == "PSO-BP [隐含层节点数 = 3]、BP"
    assert Words().label("pso [hidden=[8, 4], my_rate=1]") == "pso [hidden units = [8, 4], my rate = 1]"


@pytest.mark.parametrize(
    ("mean", "sd", "shown"),
    [(56.56, 4.217, "56.6 ± 4.2"), (0.98765, 0.0004, "0.9877 ± 0.0004"), (2e-5, 1.26e-6, "2.00e-5 ± 1.3e-6")],
)
def test_a_mean_and_its_deviation(mean, sd, shown):
    assert mean_and_sd(mean, sd) == shown


def test_a_large_table_is_left_to_its_csv_file(monkeypatch):
    monkeypatch.setattr("nnbench.report.write._MOST_CELLS", 1000)
    folder = study(SMALL | {"dataset": "iris"}).folder
    sheets = pd.read_excel(folder / "results.xlsx", None, engine="openpyxl")
    assert "300 rows are in predictions.csv" in sheets["predictions"]["note"][0]
    assert (len(sheets["runs"]), len(pd.read_csv(folder / "predictions.csv"))) == (6, 300)


def test_a_lone_algorithm_on_many_functions_gets_one_verdict():
    functions = [{"name": name, "shift": False} for name in ("sphere", "ackley", "rastrigin")]
    results = study({"functions": functions, "algorithm": "pso", "seeds": 2, "budget": {"iterations": 3}})
    assert ["pso ran alone on 3 functions" in line for line in results.verdict] == [True]


def test_a_sum_has_the_shown_names_of_its_terms():
    assert Words("en", {"a": "Cement", "c + d": "Rest"}).named(["a + b", "c + d"]) == "Cement + b and Rest"


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize(
    "note",
    [
        Note("gaps", ("y",), 40, tuple(range(101, 126)), (1, 1)),
        Note("wild_values", ("y",), 19, (1, 2), ids=("Run 1", "Run 2")),
    ],
)
def test_a_note_counts_the_rows_that_it_does_not_name(note, language):
    assert " 17 " in Words(language).note(note)

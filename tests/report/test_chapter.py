"""The Word file can be handed in: it refers to its exhibits, invents no number, and speaks to no user."""

import re
from dataclasses import replace
from decimal import Decimal

import docx
import numpy as np
import pandas as pd
import pytest
from docx.oxml.ns import qn

from nnbench.report.kinds import models
from nnbench.report.wording import Words
from tests.helpers import study, write
from tests.series import made_up

pytestmark = pytest.mark.documents

FEW = {"seeds": 5, "budget": {"evaluations": 300}, "figures": {"dpi": 72, "format": "png"}}
STUDIES = {
    "sizes": {
        "dataset": {"file": "mix.csv", "target": "y"},
        "algorithms": ["bp", "pso-bp", "linear"],
        "proposed": "pso-bp",
        "sweep": {"network.hidden": [2, 4]},
        "title": "Strength of a mix",
        "names": {"y": "Strength (MPa)", "a": "Cement"},
    },
    "diagnosis": {"dataset": "iris", "algorithms": ["br", "gsa-bp"], "network": {"hidden": 3}, "language": "zh"},
    "forecast": {
        "dataset": {"file": "load.csv", "target": "y", "lags": 3, "horizon": 2},
        "algorithms": ["lm", "last-value"],
    },
    "paper": {
        "functions": [{"suite": "classic", "only": [1, 9, 10], "dimensions": 3}, "spring"],
        "algorithms": [{"name": "gwo", "label": "igwo", "greedy": True}, "pso", "de"],
        "proposed": "igwo",
        "language": "zh",
    },
}
NUMBER = re.compile(r"(?<![\w.])\d[\d,]*(?:\.\d+)?(?:e-?\d+)?", re.ASCII)
CONVENTIONS = {"95", "5", "1.5", "0.001", "0", "1"}  # levels, a box's whiskers, and "p < 0.001"


@pytest.fixture(scope="module", params=STUDIES)
def written(request, tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp(request.param), np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(1, 9, (60, 2)), columns=["a", "b"])
    table.assign(y=table["a"] * table["b"] + rng.normal(size=60)).to_csv(folder / "mix.csv", index=False)
    days = pd.date_range("2020-01-01", periods=90)
    pd.DataFrame({"date": days, "y": 50 + rng.normal(size=90).cumsum()}).to_csv(folder / "load.csv", index=False)
    results = study(write(folder / "c.yaml", FEW | STUDIES[request.param]), out=folder / "results", figures=True)
    return request.param, results.folder, docx.Document(results.folder / "report.docx")


def text_of(element):
    return "".join(each.text or "" for each in element.iter(qn("w:t")))


def test_every_table_and_figure_is_referred_to_by_a_live_number_before_it_stands(written):
    *_, document = written
    referred, exhibits = set(), 0
    for paragraph in document.paragraphs:
        fields = " ".join(each.text for each in paragraph._p.iter(qn("w:instrText")))
        fields += " ".join(each.get(qn("w:instr")) for each in paragraph._p.iter(qn("w:fldSimple")))
        referred |= set(re.findall(r"REF (\w+)", fields))
        if re.search(r"SEQ (?!Equation|公式)", fields):
            exhibits += 1
            assert {each.get(qn("w:name")) for each in paragraph._p.iter(qn("w:bookmarkStart"))} & referred
    assert exhibits == len(document.tables) + len(document.inline_shapes) > 3


def test_every_number_in_the_results_and_the_conclusion_is_in_a_table_or_a_csv_file(written):
    _, folder, document = written
    shown = " ".join(text_of(cell._tc) for table in document.tables for row in table.rows for cell in row.cells)
    known = [float(each.replace(",", "")) for each in NUMBER.findall(shown)]
    # Not the long files, in which any number would be found.
    for name in ("summary", "significance", "gaps", "ranks", "bias", "models", "sweep", "scores"):
        if (folder / f"{name}.csv").exists():
            values = pd.read_csv(folder / f"{name}.csv").select_dtypes("number").to_numpy(float).ravel()
            known += [*np.abs(values), *np.abs(100 * values)]
    known = np.array(known)
    headings = [k for k, each in enumerate(document.paragraphs) if each.style.name == "Heading 1"]
    prose = [each for each in document.paragraphs[headings[3] : headings[5]] if each.style.name == "Body Text"]
    # Runs inside fields, which are the numbers of tables and figures, are left out.
    text = re.sub(r"(Table|Figure|表|图)\s*\d+", "", " ".join(text_of(each._p) for each in prose))
    numbers = {each.rstrip(",").replace(",", "") for each in NUMBER.findall(text)} - CONVENTIONS
    assert len(numbers) > 4
    half_digit = {each: 0.5001 * 10.0 ** Decimal(each).as_tuple().exponent for each in numbers}
    assert [each for each in numbers if not (np.abs(known - float(each)) <= half_digit[each]).any()] == []


def test_it_holds_no_command_path_key_or_advice(written):
    *_, document = written
    text = "\n".join(text_of(each) for each in document.element.body.iter(qn("w:p")))
    assert re.findall(r"`|\w_\w|\.(?:csv|json|yaml)|nnbench [a-z]|--\w|\.\.|。。|请|建议|Use 30|Raise ", text) == []


def test_it_has_a_papers_order_equations_and_the_users_names(written):
    name, _, document = written
    headings = [each.text for each in document.paragraphs if each.style.name == "Heading 1"]
    assert len(list(document.element.body.iter(qn("m:oMath")))) >= 2
    if name == "sizes":
        assert headings[:6] == ["Data", "Methods", "Experimental set-up", "Results", "Conclusion", "References"]
        assert document.paragraphs[0].text == "Strength of a mix"
        assert [row.cells[0].text for row in document.tables[0].rows[1:]] == ["Cement", "b", "Strength (MPa)"]


def test_what_the_audit_finds_is_among_the_limitations(written):
    name, _, document = written
    text = " ".join(each.text for each in document.paragraphs)
    assert ("运行次数太少" if "language" in STUDIES[name] else "Too few seeds") in text


def test_a_rival_network_is_not_given_the_error_of_its_blend_nor_is_a_network_without_weight_kept():
    [problem] = study(made_up.config(made_up.sales()) | {"algorithms": ["br", "lm"]})._study.problems

    def text(trust):
        best = problem.best.model_copy(update={"algorithm": "br", "errors": {"br": 2.02, "lm": 2.0}, "trust": trust})
        return " ".join(models.on_screen(replace(problem, best=best), Words("en")))

    assert "that of the combined forecast with lm was 2.000" in text(0.5)
    assert "was kept" in text(0.5) and "was kept" not in text(0.0)


@pytest.mark.parametrize(("split", "reason"), [({"folds": 3}, "latest"), ({"test": 0.2}, "typical")])
def test_a_run_of_the_latest_fold_is_not_called_typical(split, reason):
    [problem] = study(made_up.config(made_up.sales()) | {"split": split, "seeds": 3})._study.problems
    assert problem.shown.reason == reason

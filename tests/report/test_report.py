import html
import os
import re
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from markdown_it import MarkdownIt

from nnbench.files import safe_names
from nnbench.report import escape
from nnbench.report.numbers import figure
from nnbench.report.sentences.gaps import gaps_as_prose
from nnbench.report.spreadsheets import csv_text
from nnbench.report.wording import Words
from nnbench.study.plan import make_plan
from tests.analysis.made_up import made_up_function, made_up_problem, report, with_spec
from tests.helpers import SMALL, cli, needs, study, write

pytestmark = pytest.mark.documents

LABELS = ["<b>x</b>", "=1+1", "a_b & 50%", "$x^$", "[red]", "a|b", "../x", "产率", "_\\{#~", "*\x1b[2J"]
SHOWN = [escape.one_line(label) for label in LABELS]
BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome", "chrome", "msedge"])),
    None,
)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    write(folder / "t.csv", "$a^$,<i>y\n" + "".join(f"{k * 0.37 % 1},{LABELS[k % 4]}\n" for k in range(40)))
    config = {
        "dataset": {"file": "t.csv", "target": "<i>y", "label": "../<u>$d^$"},
        "algorithms": [{"name": "pso", "label": label, "particles": k + 2} for k, label in enumerate(LABELS)],
        "seeds": 2,
        "budget": {"iterations": 3},
    }
    done = cli("run", write(folder / "c.yaml", config), "--out", folder / "results", "--jobs", 1)
    assert done.code == 0, done.err
    return folder / "results" / "c", done


def test_labels_stay_text_in_the_terminal(awkward):
    assert all(label in awkward[1].out for label in SHOWN)
    assert "\x1b" not in awkward[1].out


def test_labels_stay_text_in_file_names(awkward):
    names = [path.name for path in awkward[0].glob("models/*")]
    assert len(names) == len(LABELS) + 1  # and the best model
    assert all(re.fullmatch(r"[\w-]+\.[\w-]+\.json", name) for name in names)
    assert [path.name for path in awkward[0].parent.iterdir()] == ["c"]
    assert len({name.casefold() for name in safe_names(["a", "A", "a?", "?", "!"]).values()}) == 5
    assert safe_names(["con"]) != {"con": "con"}


def test_labels_stay_text_in_spreadsheets(awkward):
    sheet = openpyxl.load_workbook(awkward[0] / "results.xlsx")["summary"]
    assert [(cell.value, cell.data_type) for cell in sheet["B"][1:-1]] == [(label, "s") for label in LABELS[:-1]]
    assert (awkward[0] / "summary.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    summary = pd.read_csv(awkward[0] / "summary.csv")
    assert list(summary["algorithm"]) == [LABELS[0], "'=1+1", *LABELS[2:]]
    assert [cell.value for cell in sheet["H"][1:]] == pytest.approx(list(summary["mean"]))
    assert [escape.spreadsheet(cell) for cell in ("-1.5", "+", "-a", "@x")] == ["-1.5", "+", "'-a", "'@x"]


def test_labels_stay_text_in_markdown(awkward):
    rendered = MarkdownIt("commonmark").enable("table").render((awkward[0] / "summary.md").read_text(encoding="utf-8"))
    cells = {html.unescape(cell) for cell in re.findall(r"<td>([^<]*)</td>", rendered)}
    assert set(SHOWN) <= cells


@needs(BROWSER)
@pytest.mark.parametrize("width", [1200, 375])
def test_the_page_in_a_real_browser(awkward, width):
    probe = """<iframe src="report.html" style="width:%dpx" onload="const d = this.contentDocument;
      document.body.textContent = JSON.stringify([d.documentElement.scrollWidth <= d.documentElement.clientWidth,
      d.querySelectorAll('b, i, u, script').length, [...d.images].filter(i => i.naturalWidth > 0).length,
      d.querySelector('h2').textContent, d.querySelector('td').textContent])"></iframe>"""
    shutil.copy(awkward[0] / "report.html", "report.html")
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
    ]
    flags += [
        "--disable-component-update",
        "--disable-sync",
        "--allow-file-access-from-files",
        f"--user-data-dir={Path('profile').resolve()}",
    ]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    page = write("probe.html", probe % width).resolve().as_uri()
    dom = subprocess.run(
        [BROWSER, *flags, "--dump-dom", page], capture_output=True, encoding="utf-8", timeout=60
    ).stdout
    figures = len(list(awkward[0].glob("figures/*.png")))
    assert figures > 2
    assert f'[true,0,{figures},"Verdict","<b>x</b>"]' in html.unescape(dom)
    assert not re.search(r'(src|href)="(?!data:|#)', Path("report.html").read_text(encoding="utf-8"))


@needs(shutil.which("pdflatex"))
def test_the_latex_compiles(awkward):
    write(
        "summary.tex",
        (awkward[0] / "summary.tex").read_text(encoding="utf-8").replace("产率", "y")
        + escape.latex("μg α≥Ⅱ ℃ CO₂ m⁻³"),
    )
    study(
        {
            **SMALL,
            "budget": {"iterations": 30, "target": 1e-5},
            "seeds": 8,
            "published": {"bp": {"mean": "1e-4", "steps": 3}},
        }
    )
    write(
        "paper.tex",
        r"\documentclass{article}\usepackage{booktabs,lmodern}\begin{document}\input{summary}\input{results/study/summary}\end{document}",
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper.tex"], capture_output=True, stdin=subprocess.DEVNULL, timeout=60
    )
    assert done.returncode == 0, done.stdout[-800:]
    assert r"\textbf" in Path("results/study/summary.tex").read_text(encoding="utf-8")


def test_the_summary_agrees_with_the_runs():
    results = study({**SMALL, "dataset": "iris", "seeds": 5})
    expected = results.runs.groupby("algorithm", sort=False)["test_accuracy"].agg(
        ["max", "min", "mean", "var", "median"]
    )
    assert results.summary[["best", "worst", "mean", "variance", "median"]].to_numpy() == pytest.approx(
        expected.to_numpy()
    )


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0.00432649, "0.004326"),
        (1.2132e-4, "1.213e-4"),
        (12345.6, "12,346"),
        (999.96, "1000"),
        (1.0, "1.000"),
        (-2e12, "-2.000e12"),
    ],
)
def test_numbers_have_four_significant_digits(value, shown):
    assert figure(value) == shown


def notes(*problems, **judging):
    return " ".join(table.note for table in report(*problems, **judging).tables())


def test_the_tally_below_a_table_counts_all_of_its_functions():
    low, high = [1 + k / 100 for k in range(10)], [2 + k / 10 for k in range(10)]
    errors = {False: {"a": low, "b": high}, True: {"a": high, "b": low}}
    problems = [made_up_function(name, errors[shifted], shifted) for name in "fg" for shifted in errors]
    footers = [row for table in report(*problems).tables() for row in table.footer]
    assert ["wins/ties/losses", "", "2/0/2", "2/0/2"] in footers


def test_prose_does_not_pass_off_a_median_as_a_mean():
    errors = {"ours": [0.0] * 28 + [9.0, 9.0], "rival": [0.1 + k / 1000 for k in range(30)]}
    analysis = report(made_up_function("f", errors), proposed="ours").analysis
    [verdict] = analysis.verdicts
    [said] = gaps_as_prose(verdict.standing, verdict.gaps, Words(), is_named=True)
    assert verdict.standing.by_mean and "median error 0 against 0.1145" in said


def test_a_mark_that_points_against_the_means_is_explained():
    ours = [1 + k / 100 for k in range(20)]
    function = make_plan({"function": "sphere", "algorithm": "de"}, {}).experiments[0].spec
    for worst, explained in ((900.0, True), (0.5, False)):
        problem = made_up_problem({"ours": ours, "rival": [0.5] * 19 + [worst]}, "loss", label="sphere")
        for run in (run for entry in problem.entries for run in entry.runs):
            run.scores["value"] = run.scores["loss"]
        problem = with_spec(problem, problem=function.problem)
        assert ("against the means: F1 sphere." in notes(problem, proposed="ours")) == explained


def test_the_summary_says_who_was_not_tested_against_the_best():
    problem = made_up_problem({name: [level + k / 100 for k in range(10)] for level, name in enumerate("abc", 1)})
    assert "worse than a. Only b was tested against it." in notes(problem, proposed="b")
    assert "worse than a." in notes(problem)


def test_a_csv_file_has_empty_cells_for_what_is_missing():
    frame = pd.DataFrame({"=n": pd.array([1, None], "Int64"), "x": [None, 1e-7], "text": ["a,b", "=1"]})
    assert csv_text(frame) == "'=n,x,text\n1,,\"a,b\"\n,1e-07,'=1\n"

"""The two commands that a newcomer types, and the verdicts on the papers' claims."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml

from nnbench.report.figures.drawing import Rendered
from nnbench.reproduction import claims, lu2011, readings
from nnbench.study.plan import make_plan
from tests.helpers import QUICK, ROOT, SMALL, cli, study, write


@pytest.fixture
def short_papers(monkeypatch):
    """The shipped configs, with few seeds and steps."""
    for path in (ROOT / "configs").glob("*.yaml"):
        config = yaml.safe_load(path.read_bytes()) | {"seeds": 6}
        config["budget"] = config["budget"] | {
            key: 1000 if key == "evaluations" else 12 for key in config["budget"].keys() - {"target", "flips"}
        }
        if "budget" in config.get("published", {}):
            config["published"]["budget"] = config["budget"]
        if path.stem.startswith("ning2008-readings"):
            config["sweep"] = {key: config["sweep"][key] for key in ("ipso.pheromone", "bp.network.init")}
        if path.stem == "lu2011-readings":
            config |= {
                "datasets": ["two-spirals", "xor"],
                "sweep": {"network.init": ["auto"], "network.bounds": ["auto"]},
            }
        if path.stem in ("gsa-bp", "lu2011-minima"):
            config["datasets"] = ["two-spirals" if path.stem == "gsa-bp" else "xor"]
        write(f"configs/{path.name}", config)
    monkeypatch.setattr("nnbench.files.shipped_configs", lambda: Path("configs"))


def rows_of(screen):
    lines = screen.partition("\n\n")[0].splitlines()
    return [
        line.split("  ")[0].removesuffix(" †")
        for line in lines
        if line.startswith(("BP", "IPSO", "GSA")) and "  " in line
    ]


@pytest.mark.documents
def test_run_and_compare_end_in_table_1(short_papers):
    first = cli("run", "configs/ipso.yaml", *QUICK)
    assert (rows_of(first.out), "nnbench compare" in first.err) == (["IPSO", "IPSO (published)"], True)
    table = ["BP", "BP (published)", "BPSO", "BPSO (published)", "IPSO", "IPSO (published)", "GSA-BP"]
    shown = cli("compare", "--no-figures").out
    assert (rows_of(shown), "MSE" in shown.splitlines()[0]) == (table, True)
    written = Path("results/comparison/summary.md").read_text(encoding="utf-8")
    assert [word for word in ("MAPE", "constant predictor", "add br") if word in written + shown] == []
    cli("run", "configs/pso.yaml", "configs/bp.yaml", *QUICK)
    assert cli("compare", "--no-figures").out == shown
    assert rows_of(cli("compare", "configs/bp.yaml", "--no-figures").out) == [*table[:2], *table[4:6]]


@pytest.mark.parametrize(
    ("edit", "title", "published"),
    [
        ({"seeds": 5}, "two-sines: training MSE over 5 runs", True),
        ({"budget": {"iterations": 3}}, "two-sines: training MSE over 6 runs", False),
        ({"dataset": "iris"}, "iris: mean scores ± SD over 6 runs", False),
    ],
)
@pytest.mark.parametrize("on_the_command_line", [False, True])
def test_the_rivals_follow_an_edit_of_the_config(short_papers, edit, title, published, on_the_command_line):
    [(key, value)] = edit.items()
    if not on_the_command_line:
        write("configs/ipso.yaml", yaml.safe_load(Path("configs/ipso.yaml").read_bytes()) | edit)
    cli("run", "configs/ipso.yaml", *QUICK, *(["--set", f"{key}={value}"] if on_the_command_line else []))
    shown = cli("compare", "--no-figures").out
    assert (shown.splitlines()[0], "published" in shown.lower()) == (title, published)
    assert [row for row in rows_of(shown) if "published" not in row] == ["BP", "BPSO", "IPSO", "GSA-BP"]


def test_figures_of_an_error_are_not_taken_for_an_accuracy():
    config = {"dataset": "iris", "algorithm": "bp", "published": {"bp": {"best": "0.0015", "worst": "0.0017"}}}
    done = cli("run", write("c.yaml", config), "--dry-run")
    assert (done.code, "published.score" in done.err) == (2, True)


def test_each_hybrid_of_the_second_paper_ends_in_the_descent_that_it_is_judged_against():
    for name in (*lu2011.STUDIES, lu2011.READINGS):
        experiments = make_plan(ROOT / "configs" / f"{name}.yaml", {"seeds": 1}).experiments
        last = {each.family[1]: each.spec.stages[-1].options for each in experiments}
        assert [last[match.hybrid] for match in lu2011.MATCHES] == [last[match.descent] for match in lu2011.MATCHES]


def test_compare_names_what_it_leaves_out_and_keeps_a_fuller_comparison():
    for name, hidden in (("a", 2), ("b", 3)):
        study(write(f"{name}.yaml", SMALL | {"network": {"hidden": hidden}}))
    study(SMALL, out="results/older")
    assert "older" in cli("compare", "--no-figures").err
    full = Path("results/comparison/summary.csv").read_bytes()
    shutil.rmtree("results/b/runs")
    Path("results/b/study.json").unlink()
    done = cli("compare", "--no-figures")
    assert (str(Path("results/b")) in done.err, "left as it is" in done.err, "pso" in done.out) == (True, True, True)
    assert Path("results/comparison/summary.csv").read_bytes() == full
    assert cli("compare", "results", "--no-figures").code == 0
    assert len(pd.read_csv("results/comparison/summary.csv")) == 2


@pytest.mark.parametrize("entry", ["{file: mine.py}", "{file: mine.txt}", "{chain: [{file: mine}]}"])
def test_a_stored_study_cannot_make_compare_execute_a_file(entry):
    for name in ("mine.py", "mine.txt", "mine"):
        write(name, "open('executed', 'w')")
    write("other.yaml", f"dataset: xor\nalgorithm: {entry}")
    study(write("c.yaml", SMALL | {"compare_with": "other.yaml"}))
    done = cli("compare")
    assert (done.code, "nnbench compare" in done.err, Path("executed").exists()) == (2, True, False)


def test_nor_can_its_rivals():
    write("mine.py", "open('executed', 'w')")
    study(write("c.yaml", SMALL | {"compare_with": "lm"}))
    write("c.yaml", SMALL | {"compare_with": {"file": "mine.py"}})
    done = cli("compare")
    assert (done.code, "nnbench compare" in done.err, Path("executed").exists()) == (2, True, False)


def test_the_verdicts_follow_the_runs(short_papers, monkeypatch):
    def blank(chart, style, suffixes):
        return Rendered(dict.fromkeys(suffixes, b""), font_found=True, legible=True)

    monkeypatch.setattr("nnbench.report.figures.drawing.render", blank)  # drawing has tests of its own
    done = cli("reproduce")
    page = Path("results/README.md").read_text(encoding="utf-8")
    assert (done.code, len(done.out.splitlines()) < 40, max(map(len, done.out.splitlines())) <= 100) == (0, True, True)
    mean = pd.read_csv("results/papers/ning2008-table1/summary.csv").set_index("algorithm")["mean"]["ipso"]
    assert f"| IPSO's mean MSE | 0.0016 | {mean:#.2g} | does not hold |" in page
    assert "| one run is shown | in 0 of 6 runs | does not hold |" in page  # 12 steps are too few
    runs = pd.read_csv("results/papers/lu2011-minima/runs.csv").query("train_accuracy == 1")["algorithm"].tolist()
    assert f"momentum | {runs.count('gsa-bp')} vs {runs.count('momentum-bp')} of 6 runs |" in page
    assert len(list(Path("results/figures").glob("*.png"))) == 4
    assert cli("reproduce", "--readings").code == 0
    assert "of 4 |" in Path("results/readings.md").read_text(encoding="utf-8")
    assert Path("results/README.md").read_text(encoding="utf-8") == page


@pytest.mark.parametrize(
    ("outcomes", "verdict"),
    [([1, 1], "holds"), ([1, 0], "in part"), ([1, -1], "in part"), ([0, 0], "no evidence"), ([0, -1], "does not hold")],
)
def test_a_claim_holds_only_if_each_of_its_tests_says_so(outcomes, verdict):
    assert claims.verdict_of(outcomes) == verdict


def test_a_reading_takes_each_method_at_its_values(short_papers):
    found = list(readings.readings_of(study("configs/ning2008-readings.yaml", seeds=1)._study))
    settings = {(r.ipso.experiment.spec.stages[0].options["pheromone"], r.bp.network.init) for r in found}
    assert settings == {(trails, start) for trails in ("shared", "own") for start in ((0, 1), "nguyen-widrow")}


@pytest.mark.parametrize("edit", [{}, {"span": 0.5}, {"scale": "standard"}])
def test_the_published_figures_belong_to_the_papers_own_data(edit):
    plan = make_plan(ROOT / "configs/ipso.yaml", {f"dataset.{key}": value for key, value in edit.items()})
    assert bool(plan.experiments[0].published) == (not edit)

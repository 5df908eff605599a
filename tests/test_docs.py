import re
import runpy
import shlex
import shutil

import pytest
import typer

import nnbench
from nnbench.api import run
from nnbench.cli import app
from nnbench.study.plan import make_plan
from tests.helpers import QUICK, ROOT, cli, needs_octave, study, write

PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def text(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def with_its_needs(page):
    runs_matlab = "file: examples/IGWO.m" in page.read_text(encoding="utf-8")
    return pytest.param(page, id=page.name, marks=[needs_octave] if runs_matlab else [])


@pytest.mark.parametrize("page", [with_its_needs(page) for page in PAGES])
def test_the_examples_run(page, monkeypatch):
    """In order, as a reader would; but with few seeds and no figures."""
    shutil.copytree(ROOT / "examples", "examples")
    for config in (ROOT / "configs").glob("*.yaml"):  # `compare` runs some, and has no --seeds
        write(f"configs/{config.name}", config.read_text(encoding="utf-8").replace("seeds: 30", "seeds: 2"))
    write("configs/diabetes1.csv", "x,class\n" + "".join(f"{k % 7}.5,{'ab'[k % 2]}\n" for k in range(40)))
    monkeypatch.setattr(nnbench, "run", study_without_figures, raising=False)
    for language, code in re.findall(
        r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    ):
        if named := re.match(r"# (\w+\.(py|yaml))\n", code):
            write(named[1], code)
        elif language == "yaml":
            assert make_plan(write("configs/example.yaml", code), {}).experiments
        elif language == "python":
            runpy.run_path(str(write("example.py", code)))
        elif language == "sh":
            for words in (shlex.split(line, comments=True) for line in code.splitlines() if line.startswith("nnbench")):
                short = {"run": ("--seeds", 2, *QUICK), "compare": ("--no-figures",)}.get(words[1], ())
                short += ("--set", "budget.evaluations=150") if words[1:3] == ["run", "paper.yaml"] else ()
                short += ("--set", "algorithms=[br, quadratic]") if words[1:3] == ["run", "configs/yield.yaml"] else ()
                done = cli(*words[1:], *short)
                assert done.code == 0, done.err


def study_without_figures(config, **options):

    return run(config, jobs=1, figures=False, **options)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            assert re.search(
                f"^#+ {anchor.replace('-', ' ')}[?]?$", target.read_text(encoding="utf-8"), re.MULTILINE | re.IGNORECASE
            )


def test_the_tables_generated_from_the_code_are_current():
    assert list(runpy.run_path(str(ROOT / "docs" / "generate.py"))["outdated"](["code"])) == [], "run `make docs`"


def test_the_task_and_the_commands_are_documented_in_full():
    assert [
        name for name in vars(nnbench.Task) if name[0] != "_" and f"`{name}" not in text("writing-an-optimizer.md")
    ] == []
    commands = typer.main.get_command(app).commands
    assert [name for name in commands if f"`nnbench {name}" not in text("config.md")] == []
    options = [(option.secondary_opts or option.opts)[0] for option in commands["run"].params[1:]]
    assert [option for option in options if option not in text("config.md")] == []


@pytest.mark.documents
def test_the_result_files_and_their_columns_are_documented():
    config = {
        "dataset": ["two-sines", "xor"],
        "algorithms": ["bp", "pso"],
        "seeds": 2,
        "budget": {"iterations": 2, "target": 0.1},
    }
    results = study({**config, "sweep": {"pso.c1": [1, 2]}, "published": {"xor": {"bp": {"mean": 1}}}})
    names = [path.name for path in results.folder.glob("[a-z]*")]
    columns = [*results.curves, *results.significance, *results.summary.columns[:13], *results.runs.columns[:10]]
    assert [name for name in names + columns if f"`{name}" not in text("results.md")] == []

"""nnbench replaces only what it wrote itself, and never deletes a model."""

import hashlib
import json
import os
import random
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from nnbench import load_model
from tests.helpers import (
    COMMAND,
    QUICK,
    ROOT,
    SMALL,
    UNCOMPILED,
    cli,
    records,
    stored_runs,
    study,
    wait_until,
    write,
)

PLUGIN = """\
import os, time
from nnbench import Optimizer

class Mine(Optimizer):
    def train(self, task, rng):
        task.loss(task.initial(3))
"""
MODEL = "results/c/models/two-sines.pso.json"


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.documents
@pytest.mark.parametrize(
    "name", ["results.xlsx", "summary.csv", "study.json", "models/two-sines.bp.json", "figures/fit.png"]
)
def test_a_users_file_under_one_of_our_names_stops_the_study_before_it_trains(name):
    write(f"c/{name}", "mine")
    write("c.yaml", SMALL)
    before = contents()
    done = cli("run", "c.yaml", "--out", ".", *QUICK)
    assert (done.code, Path(name).name in done.err, contents()) == (2, True, before)


def test_compare_replaces_no_table_of_the_users():
    study(write("c.yaml", SMALL))
    mine = write("mine/comparison/runs.csv", "mine")
    assert (cli("compare", "results", "--out", "mine", "--no-figures").code, mine.read_bytes()) == (2, b"mine")


def test_an_edited_output_is_set_aside_even_if_its_size_is_the_same():
    summary = study(write("c.yaml", SMALL)).folder / "summary.csv"
    original = summary.read_bytes()
    write(summary, edited := original.replace(b"pso", b"PSO"))
    done = cli("run", "c.yaml", *QUICK)
    assert str(Path("results/c/earlier/summary.1.csv")) in done.err
    assert (Path("results/c/earlier/summary.1.csv").read_bytes(), summary.read_bytes()) == (edited, original)


@pytest.mark.parametrize("change", ["pso.label=other", "pso.particles=4"])
def test_a_replaced_model_moves_aside(change):
    study(write("c.yaml", SMALL))
    model = Path(MODEL).read_bytes()
    assert "earlier models" not in cli("run", "c.yaml", *QUICK).err
    assert "two-sines.pso.1.json" in cli("run", "c.yaml", "--set", change, *QUICK).err
    assert Path("results/c/models/earlier/two-sines.pso.1.json").read_bytes() == model


def test_a_typo_in_a_plugin_leaves_the_last_good_study():
    write("mine.py", PLUGIN)
    study(write("c.yaml", SMALL | {"algorithms": ["pso", {"file": "mine.py"}]}))
    before = contents("results")
    write("mine.py", PLUGIN.replace("loss", "lsos"))
    done = cli("run", "c.yaml", *QUICK)
    assert (done.code, "last good study" in done.err, "lsos" in done.err) == (1, True, True)
    assert before.items() <= contents("results").items()
    assert cli("compare", "--no-figures").code == 0
    assert list(stored_runs("results/comparison")["status"]) == ["ok"] * 6


def test_a_call_that_trains_nothing_leaves_the_index(monkeypatch):
    study(write("c.yaml", SMALL))
    monkeypatch.setattr("nnbench.study.run.Runner.__call__", lambda *_: signal.raise_signal(signal.SIGINT))
    assert cli("run", "c.yaml", "--set", "budget.iterations=9", *QUICK).code == 130
    assert cli("compare", "--no-figures").code == 0
    assert len(stored_runs("results/comparison")) == 6


def test_the_outputs_of_an_earlier_release_are_known_and_none_is_lost():
    shutil.copytree(ROOT / "tests/stored/format1/study", "results/c")
    for name in ("summary.csv", "sweep.csv", "models/two-sines.bp.json"):
        write(f"results/c/{name}", "old")
    assert cli("run", write("c.yaml", SMALL), *QUICK).code == 0
    kept = ("earlier/summary.1.csv", "earlier/sweep.1.csv", "models/earlier/two-sines.bp.1.json")
    assert [Path("results/c", name).read_bytes() for name in kept] == [b"old"] * 3


@pytest.mark.parametrize("left_out", [".*", "[.m][na]*"])
def test_a_folder_that_was_copied_without_its_hidden_files_or_its_manifest_is_still_ours(left_out):
    study(write("c.yaml", SMALL))
    assert cli("compare", "--no-figures").code == 0
    shutil.copytree("results", "copy", ignore=shutil.ignore_patterns(left_out))
    write("copy/c/summary.csv", "edited")
    assert cli("run", "c.yaml", "--out", "copy", "--seeds", 4, *QUICK).code == 0
    assert cli("compare", "--out", "copy", "--no-figures").code == 0
    assert Path("copy/c/earlier/summary.1.csv").read_bytes() == b"edited"
    assert len(stored_runs("copy/comparison")) == 8


def test_a_manifest_cannot_name_a_file_outside_its_folder():
    manifest = study(write("c.yaml", SMALL)).folder / "manifest.json"
    mine = write("results/mine.txt", "mine")
    listed = json.loads(manifest.read_bytes())
    listed["files"]["../mine.txt"] = {"digests": [hashlib.sha256(b"mine").hexdigest()]}
    write(manifest, listed)
    assert (cli("run", "c.yaml", *QUICK).code, mine.read_bytes()) == (0, b"mine")


def test_a_file_that_a_scanner_holds_for_a_moment_is_written(monkeypatch):
    replace, refused = Path.replace, set()

    def once_refused(source, target):
        if source not in refused:
            refused.add(source)
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", once_refused)
    assert len(study().runs) == 6


def test_a_table_that_excel_holds_is_told_so(monkeypatch):
    def held(path):
        raise PermissionError(13, "Permission denied")

    write("t.csv", "x,y\n1,2\n")
    monkeypatch.setattr(Path, "read_bytes", held)
    assert "open in Excel" in cli("init", "t.csv", "--target", "y").err


def test_a_plugin_that_changes_the_folder_moves_no_record():
    Path("elsewhere").mkdir()
    write("mine.py", PLUGIN + "        os.chdir('..')\nos.chdir('elsewhere')\n")
    here = Path.cwd()
    results = study(SMALL | {"algorithms": [{"file": "mine.py"}]})
    assert (Path.cwd(), len(records(results.folder)), set(results.runs["status"])) == (here, 3, {"ok"})


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("handler", ["except KeyboardInterrupt: raise SystemError('as Numba does')", "except: pass"])
def test_ctrl_c_ends_a_run_in_the_main_process_whatever_catches_it(handler):
    loop = ["open('started', 'w')", "while True:", "    try:", "        while True: time.sleep(0.01)", f"    {handler}"]
    write("mine.py", PLUGIN + "".join(f"        {line}\n" for line in loop))
    config = write("c.yaml", UNCOMPILED | {"algorithms": ["de", {"file": "mine.py"}]})
    driver = subprocess.Popen([*COMMAND, "run", config, *QUICK], stderr=subprocess.PIPE, encoding="utf-8")
    try:
        wait_until(Path("started").exists)
        driver.send_signal(signal.SIGINT)
        said = driver.communicate(timeout=30)[1]
    finally:
        driver.kill()
    assert (driver.returncode, "finished run is kept" in said, len(records("results/c"))) == (130, True, 1)


def test_predict_replaces_its_own_output_alone():
    study(write("c.yaml", SMALL))
    for x in ("0.01", "0.02"):
        assert cli("predict", MODEL, write("new.csv", f"x\n{x}\n"), "-o", "out.csv").code == 0
        assert x in Path("out.csv").read_text(encoding="utf-8")
    before = contents()
    for output in ("c.yaml", ".", "results", "results/c/summary.csv"):
        assert cli("predict", MODEL, "new.csv", "-o", output).code == 2
    assert contents() == before


@pytest.mark.parametrize("seed", [pytest.param(0, marks=pytest.mark.documents), 1, 2])
def test_no_sequence_of_commands_changes_a_users_file_or_loses_a_model(seed):
    rng = random.Random(seed)
    write("c.yaml", SMALL | {"algorithms": ["pso", {"file": "mine.py"}]})
    for name in ("new.csv", "results/c/notes.csv", "results/c/models/mine.json", "results/c/figures/mine.png"):
        write(name, "x\n0.05\n")
    for name in ("taken/c/results.xlsx", "taken/comparison/summary.csv", "results/c/runs/.mine.part"):
        write(name, "mine")
    users, models = contents(), set()
    for _ in range(12):
        write("mine.py", rng.choice([PLUGIN, PLUGIN, PLUGIN.replace("3", "4"), PLUGIN.replace("loss", "lsos"), "(:"]))
        out = ("--out", rng.choice(["results", "results", "results", "taken"]))
        change = rng.choice(["seeds=1", "seeds=3", "pso.label=best", "pso.label=PSO", "network.hidden=2", "nonsense=1"])
        run = ("run", "c.yaml", "--set", change, *out, *QUICK)
        predict = ("predict", MODEL, "new.csv", "-o", rng.choice([*users, "out.csv"]))
        assert cli(*rng.choice([run, run, run, ("compare", "results", *out, "--no-figures"), predict])).code in (
            0,
            1,
            2,
        )
        assert users.items() <= contents().items()
        present = {raw for path, raw in contents("results/c/models").items() if path not in users}
        assert models <= present
        models = present
    assert all(load_model(path) for path in contents("results/c/models") if path not in users)
    assert models

import sys
from pathlib import Path

import pytest

from nnbench.config.algorithms import AlgorithmReader, build
from nnbench.optimizers import registry
from nnbench.study.check import CHECKS, check, run_check
from tests.helpers import QUICK, SMALL, cli, stored_runs, study, write

PLUGIN = """\
import numpy as np
from nnbench import Field, Optimizer

class Climb(Optimizer):
    name = "climb"
    step: float = Field(0.1, gt=0)

    def train(self, task, rng):
        task.loss(task.initial(1))
        for _ in task.steps():
            self.noise = rng.normal(size=(5, task.dim))
            task.loss(task.best.weights + self.step * self.noise)
"""
CONFIG = {**SMALL, "algorithms": ["bp", {"file": "mine.py", "step": 0.2}, "climb-lm"]}


def test_a_plugin_runs_in_workers_and_chains_and_editing_it_reruns_its_runs_alone():
    write("mine.py", PLUGIN)
    first = study(CONFIG, jobs=2).runs
    assert list(first["algorithm"].unique()) == ["bp", "climb", "climb-lm"]
    assert set(first["status"]) == {"ok"}
    write("mine.py", PLUGIN.replace("(5,", "(6,"))
    assert study(CONFIG).trained == 6


def test_editing_a_module_of_ones_own_that_a_plugin_imports_reruns_it(monkeypatch):
    write("own/climb_settings.py", "import climb_constants\n")
    write("own/climb_constants.py", "STEP = 1\n")
    write("mine.py", "import climb_settings\n" + PLUGIN)
    monkeypatch.syspath_prepend(Path("own").resolve())
    assert (study(CONFIG).trained, study(CONFIG).trained) == (9, 0)
    write("own/climb_constants.py", "STEP = 2\n")
    assert study(CONFIG).trained == 6


def test_a_plugin_imports_the_files_beside_it_and_never_those_of_another():
    lazy = PLUGIN.replace(
        "        task.loss(task.initial(1))", "        import parts.start\n        parts.start.go(task)"
    )
    for folder, rows in (("a", 2), ("b", 3)):
        write(f"{folder}/mine.py", "from settings import ROWS\n" + lazy.replace("(5,", "(ROWS,"))
        write(f"{folder}/settings.py", f"ROWS = {rows}\n")
        write(
            f"{folder}/parts/start.py", "import settings\ndef go(task):\n    task.loss(task.initial(settings.ROWS))\n"
        )
    config = {**SMALL, "seeds": 1, "algorithms": [{"file": f"{name}/mine.py", "label": name} for name in "ab"]}
    assert list(study(config).runs["evaluations"]) == [12, 18]
    assert "settings" not in sys.modules

    write("b/unused.py", "x = 1\n")
    write("a/settings.py", "ROWS = 1\n")
    results = study(config)
    assert (results.trained, list(results.runs["evaluations"])) == (1, [6, 18])

    write("a/parts/start.py", "def go(task):\n    1 / 0\n")
    assert "start.py, line 2: `1 / 0`: ZeroDivisionError" in cli("run", write("c.yaml", config), *QUICK).err


def test_a_class_keeps_options_of_its_own_called_function_and_arguments():
    write("mine.py", PLUGIN.replace("    def train", "    function: str = ''\n    arguments: int = 0\n    def train"))
    [stage] = AlgorithmReader(Path()).read({"file": "mine.py", "function": "cosine", "arguments": "2"}).stages
    assert stage.options == {"step": 0.1, "function": "cosine", "arguments": 2}


def test_max_fail_reaches_a_stage_and_the_one_inside_it():
    entry = {"name": "pso", "max_fail": "4", "inside": {"name": "lm", "max_fail": "2"}}
    stage = build(AlgorithmReader(Path()).read(entry).stages[0], {})
    assert (stage.max_fail, stage.inside.max_fail) == (4, 2)


def test_an_exception_fails_its_runs_alone_and_shows_the_users_line():
    write("mine.py", PLUGIN.replace("self.step *", "self.stpe *"))
    done = cli("run", write("c.yaml", CONFIG), *QUICK)
    assert done.code == 1
    assert "mine.py, line 12: `task.loss(task.best.weights + self.stpe * self.noise)`: AttributeError" in done.err
    assert list(stored_runs("results/c")["status"]) == ["ok"] * 3 + ["failed"] * 6
    assert "climb failed in 3 of 3 runs" in done.out


def test_a_plugin_that_draws_from_the_global_generator_still_repeats():
    write("mine.py", PLUGIN.replace("rng.normal", "np.random.normal"))
    assert list(study(CONFIG, out="a").runs["loss"]) == list(study(CONFIG, out="b").runs["loss"])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def broken(:\n", "line 1"),
        ("import helper\n" + PLUGIN, "line 1"),
        ("x = 1\n", "defines no class"),
        (PLUGIN.replace('"climb"', '"pso"'), "built-in"),
    ],
)
def test_a_file_that_does_not_load_is_a_users_error(source, message):
    write("mine.py", source)
    done = cli("run", write("c.yaml", CONFIG))
    assert done.code == 2
    assert message in done.err


def test_check_passes_a_sound_optimizer_and_names_a_faulty_one():
    writing = PLUGIN.replace("Climb", "E").replace("climb", "writing").replace("self.noise =", "task.best.weights[:] =")
    done = cli("check", write("mine.py", PLUGIN + writing))
    assert "task.best.weights.copy()" in done.out
    assert "climb: centre bias: none found" in done.out
    assert done.code == 1
    assert [line.partition(": FAILED")[0] for line in done.out.splitlines() if "FAILED" in line] == ["writing: ends"]


@pytest.mark.parametrize(
    ("sound", "faulty", "failed"),
    [
        ("rng.normal", "np.random.default_rng().normal", "repeats under a seed"),
        ("rng.", "np.random.seed(0) or np.random.", "repeats under a seed"),
        ("self.step *", "0 *", "improves"),
    ],
)
def test_each_fault_fails_its_own_check(sound, faulty, failed):
    reader = AlgorithmReader(Path())
    stages = reader.read({"file": write("mine.py", PLUGIN.replace(sound, faulty))}).stages
    assert [name for name in CHECKS if run_check(stages, reader.plugins, name)] == [failed]


@pytest.mark.parametrize("name", ["gwo", "woa", "hho", "de", "abc"])
def test_check_finds_the_centre_bias_that_is_published(name):
    found = run_check(AlgorithmReader(Path()).read(name).stages, {}, "centre bias")
    assert found.startswith("none found" if name in ("de", "abc") else "drawn to the centre")


@pytest.mark.parametrize("needs", ["", '    needs = ("gradient",)\n'])
def test_a_plugin_that_asks_for_gradients_has_no_bias_to_measure(needs):
    source = PLUGIN.replace("self.step * self.noise", "-self.step * task.gradient(task.best.weights)[1]") + needs
    reader = AlgorithmReader(Path())
    stages = reader.read({"file": write("mine.py", source)}).stages
    assert run_check(stages, reader.plugins, "improves") is None
    assert run_check(stages, reader.plugins, "centre bias").startswith("not measured")


def test_check_stops_an_endless_loop():
    write("mine.py", PLUGIN + "    def train(self, task, rng):\n        while True: pass\n")
    assert [(finding.check, "still ran" in finding.fault) for finding in check("mine.py", seconds=1)] == [
        ("ends", True)
    ]


def test_a_package_registers_an_optimizer(monkeypatch):
    write("site/climbing.py", PLUGIN)
    write("site/climbing-1.0.dist-info/METADATA", "Name: climbing\nVersion: 1.0\n")
    write("site/climbing-1.0.dist-info/entry_points.txt", "[nnbench.optimizers]\nhill-climb = climbing:Climb\n")
    monkeypatch.syspath_prepend(Path("site").resolve())
    registry.installed.cache_clear()
    try:
        assert set(study({**SMALL, "algorithms": ["hill-climb-bp"]}).runs["status"]) == {"ok"}
    finally:
        registry.installed.cache_clear()

"""What trains a run anew, and what does not."""

import inspect
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import nnbench
from nnbench import UserError
from nnbench.config.spec import ENGINE
from nnbench.plugins.digests import source_digest
from nnbench.study.cluster import check_code
from nnbench.study.plan import make_plan
from tests.golden import GOLDEN, golden_runs
from tests.helpers import SMALL

CONFIG = SMALL | {"algorithms": ["bp", "gwo", "ga", "ga-bp"]}


def keys():
    source_digest.cache_clear()
    try:
        return {cell.algorithm: cell.runs for cell in make_plan(CONFIG, {}).experiments}
    finally:
        source_digest.cache_clear()


def test_the_engine_gives_what_its_number_stands_for():
    golden, mend = json.loads(GOLDEN.read_bytes()), "raise ENGINE, then run `python -m tests.golden`"
    assert golden["engine"] == ENGINE, mend
    assert golden_runs() == {name: pytest.approx(figures, rel=1e-6) for name, figures in golden["runs"].items()}, mend


def test_another_engine_changes_every_key_and_is_refused_on_a_cluster(monkeypatch):
    before, job = keys(), make_plan(CONFIG, {}).jobs[0]
    check_code(job)
    monkeypatch.setattr("nnbench.config.experiments.ENGINE", ENGINE + 1)
    assert all(runs != before[label] for label, runs in keys().items())
    stage = job.spec.stages[0].model_copy(update={"source": "edited"})
    edited = job.spec.model_copy(update={"method": job.spec.method.model_copy(update={"stages": (stage,)})})
    for other in (make_plan(CONFIG, {}).jobs[0], replace(job, spec=edited)):
        with pytest.raises(UserError, match="another version"):
            check_code(other)


@pytest.mark.parametrize(
    ("module", "addition", "retrained"),
    [("gwo", "# a comment", set()), ("gwo", "x = 1", {"gwo"}), ("evolution", "x = 1", {"ga", "ga-bp"})],
)
def test_an_edit_to_an_optimizers_code_changes_its_own_keys_alone(module, addition, retrained, monkeypatch):
    before, real = keys(), inspect.getsource
    monkeypatch.setattr(inspect, "getsource", lambda m: real(m) + addition * m.__name__.endswith(f".{module}"))
    assert {label for label, runs in keys().items() if runs != before[label]} == retrained


def test_an_edit_to_any_file_of_the_kernel_renames_its_cache():

    package = Path(
        shutil.copytree(Path(nnbench.__file__).parent, "nnbench", ignore=shutil.ignore_patterns("__pycache__"))
    )
    probe = [
        sys.executable,
        "-c",
        "from nnbench.network.kernel import losses; print(losses._cache._cache_file._index_name)",
    ]
    before = subprocess.check_output(probe)
    with (package / "numerics/lanes.py").open("a", encoding="utf-8") as file:
        file.write("\n")
    assert subprocess.check_output(probe) != before

import errno
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest

import nnbench
from nnbench import files
from nnbench.study.store import Store
from tests.helpers import (
    COMMAND,
    QUICK,
    SMALL,
    UNCOMPILED,
    cli,
    command,
    records,
    stored_runs,
    study,
    wait_until,
    write,
)

posix = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")

# Once eight records are stored, runs wait for the file `go`, so the study is surely under way when it is hit.
GATED = """\
import os, pathlib, time
from nnbench import Optimizer, user_reads

here = pathlib.Path()

class Gated(Optimizer):
    def train(self, task, rng):
        (here / f"worker-{os.getpid()}").touch()
        while len(list(here.glob("results/c/runs/*.json"))) >= 8 and not list(here.glob("go*")):
            time.sleep(0.02)
        user_reads._recording.digests.clear()  # the gate is no input of the run
        task.loss(task.initial(3))
"""
CONFIG = {**UNCOMPILED, "algorithms": ["de", {"file": "gated.py"}], "seeds": 12}


def start(*options):
    write("gated.py", GATED)
    arguments = [*COMMAND, "run", write("c.yaml", CONFIG), "--no-figures", *options]
    return subprocess.Popen(
        arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8", start_new_session=True
    )


def alive(processes):
    def running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if running(process)]


def assert_same_as_undisturbed():
    study("c.yaml", out="undisturbed")
    pd.testing.assert_frame_equal(stored_runs("results/c"), stored_runs("undisturbed/c"), check_exact=True)


@posix
@pytest.mark.parametrize(("blow", "moment"), [("ctrl-c", "mid-study"), ("ctrl-c", "start"), ("kill", "mid-study")])
def test_an_interrupted_study_leaves_no_worker_and_resumes(blow, moment):
    driver = start("--jobs", "2")
    family = psutil.Process(driver.pid)
    wait_until(lambda: len(records("results/c")) >= 8 if moment == "mid-study" else len(family.children()) >= 3)
    workers, finished = family.children(recursive=True), len(records("results/c"))
    os.killpg(driver.pid, signal.SIGINT) if blow == "ctrl-c" else driver.kill()
    said = driver.communicate(timeout=60)[1]
    wait_until(lambda: not alive(workers))
    if blow == "ctrl-c":
        assert (driver.returncode, "Traceback" in said, "finished run is kept" in said) == (130, False, True)
    write("go", "")
    assert 0 < study("c.yaml").trained <= 24 - finished
    assert_same_as_undisturbed()


@posix
def test_a_killed_worker_is_replaced():
    driver = start("--jobs", "2")
    wait_until(lambda: len(records("results/c")) >= 8)
    next(child for child in psutil.Process(driver.pid).children() if "LokyProcess" in " ".join(child.cmdline())).kill()
    write("go", "")
    driver.communicate(timeout=60)
    assert driver.returncode == 0
    assert_same_as_undisturbed()


def test_a_run_that_kills_its_worker_fails_alone():
    write("gated.py", GATED.replace("task.loss(task.initial(3))", "os._exit(3)"))
    runs = study({**CONFIG, "seeds": 1}, jobs=2).runs
    assert list(runs["status"]) == ["ok", "failed"]
    assert "died" in runs["error"][1]


@pytest.fixture
def cluster():
    """A scheduler's address on this machine, and its two workers, which see none of the study's files."""

    def dask(*arguments):
        local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        words = [sys.executable, "-m", "dask", *arguments, *local, "--scheduler-file", "scheduler.json"]
        return subprocess.Popen(words, cwd="elsewhere", stderr=subprocess.DEVNULL)

    Path("elsewhere").mkdir()
    processes = [dask("scheduler", "--port", "0")]
    try:
        processes += [dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        address_file = Path("elsewhere/scheduler.json")
        wait_until(lambda: address_file.exists() and address_file.read_bytes().rstrip().endswith(b"}"))
        yield json.loads(address_file.read_bytes())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@posix
def test_a_cluster_is_free_after_ctrl_c_and_gives_the_same_runs_though_it_loses_a_worker(cluster):
    address, workers = cluster
    gated = GATED.replace("Path()", f"Path({Path.cwd().as_posix()!r})")
    write("t.csv", "x,y\n" + "".join(f"{k}.5,{k * k}\n" for k in range(30)))
    algorithms = [*CONFIG["algorithms"], {"name": "linear", "only_on": "datasets"}]
    datasets = [{"file": "t.csv", "target": "y"}, {"name": "mackey-glass"}]
    config = write("c.yaml", CONFIG | {"dataset": datasets, "algorithms": algorithms, "seeds": 6})

    def drive():
        return subprocess.Popen(
            [*COMMAND, "run", config, "--no-figures", "--scheduler", address], stdout=subprocess.DEVNULL
        )

    def both_wait():
        return len(list(Path().glob("worker-*"))) == 2 and len(records("results/c")) >= 8

    write("gated.py", gated.replace("time.sleep(0.02)", "try: time.sleep(0.02)\n            except: pass"))
    driver = drive()
    try:
        wait_until(both_wait)
        stuck = [psutil.Process(int(path.name.partition("-")[2])) for path in Path().glob("worker-*")]
        driver.send_signal(signal.SIGINT)
        assert driver.wait(30) == 130
        wait_until(lambda: not alive(stuck))
        for path in Path().glob("worker-*"):
            path.unlink()
        driver = drive()
        wait_until(both_wait)
        workers[0].kill()
        write("go", "")
        assert driver.wait(90) == 0
    finally:
        driver.kill()
    assert_same_as_undisturbed()


def test_an_unreachable_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setattr("nnbench.study.cluster._CONNECT_SECONDS", 0.5)
    with socket.socket() as reserved:  # bound, but not listening
        reserved.bind(("127.0.0.1", 0))
        done = cli("run", write("c.yaml", SMALL), "--scheduler", f"tcp://127.0.0.1:{reserved.getsockname()[1]}")
    assert done.code == 2
    assert "no Dask scheduler answers" in done.err


@pytest.mark.parametrize(
    ("code", "mend"), [(errno.ENOSPC, "Free some space"), (errno.EROFS, "folder that you may write to")]
)
def test_a_full_or_read_only_disk_loses_nothing(code, mend, monkeypatch):
    real = Path.write_bytes

    def failing(path, content):
        if len(records("results/c")) < 4:
            return real(path, content)
        real(path, content[:10])
        raise OSError(code, os.strerror(code))

    write("c.yaml", SMALL)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", failing)
        done = cli("run", "c.yaml", *QUICK)
    assert (done.code, mend in done.err) == (2, True)
    assert len(list(Path("results/c/runs").iterdir())) == 4
    assert study("c.yaml").trained == 2


def test_an_output_folder_that_cannot_be_made():
    done = cli("run", write("c.yaml", SMALL), "--out", "c.yaml", *QUICK)
    assert (done.code, "cannot write" in done.err) == (2, True)


def test_a_file_open_in_excel_keeps_no_other_from_being_written(monkeypatch):
    monkeypatch.setattr(files, "_PAUSES", [0])
    study(write("c.yaml", SMALL))
    real = Path.replace

    def locked(path, target):
        if target.name == "summary.csv":
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", locked)
        done = cli("run", "c.yaml", "--seeds", 4, *QUICK)
    assert (done.code, "summary.csv" in done.err, "open in Excel" in done.err) == (2, True, True)
    assert (len(stored_runs("results/c")), set(pd.read_csv("results/c/summary.csv")["runs"])) == (8, {3})
    assert study("c.yaml", seeds=4).trained == 0


@pytest.mark.parametrize(
    "damage", [lambda raw: raw[:200], lambda raw: b"", lambda raw: b"[]", lambda raw: b'{"format": 1}']
)
def test_a_damaged_record_is_named_and_run_again(damage):
    before = stored_runs(study(write("c.yaml", SMALL)).folder)
    record = records("results/c")[0]
    record.write_bytes(damage(record.read_bytes()))
    assert record.name in cli("compare", "--no-figures").err
    done = cli("run", "c.yaml", *QUICK)
    assert (done.code, record.name in done.err, "trained 1 of 6" in done.err) == (0, True, True)
    pd.testing.assert_frame_equal(stored_runs("results/c"), before)


def test_a_second_process_on_one_folder_is_refused():
    with Store(Path("results/c")).locked():
        done = command("run", write("c.yaml", UNCOMPILED), *QUICK)
    assert (done.code, "another nnbench" in done.err) == (2, True)


def test_two_configs_with_one_stem_do_not_share_a_folder():
    first, second = write("a/c.yaml", SMALL), write("b/c.yaml", {**SMALL, "seeds": 1})
    assert cli("run", first, second, *QUICK).code == 2
    assert cli("run", first, *QUICK).code == 0
    done = cli("run", second, *QUICK)
    assert (done.code, "another config" in done.err, len(stored_runs("results/c"))) == (2, True, 6)


@pytest.mark.parametrize("pattern", ["runs/*.json", "study.json", "models/*.json"])
def test_a_newer_format_is_refused_and_left_as_it_is(pattern):
    path = next(study(write("c.yaml", SMALL)).folder.glob(pattern))
    newer = json.dumps({"format": files.FORMAT + 1, "all": "different"})
    write(path, newer)
    commands = (
        [("predict", path, write("new.csv", "x\n0.1\n"))]
        if "models" in pattern
        else [("run", "c.yaml", *QUICK), ("compare",)]
    )
    for arguments in commands:
        done = cli(*arguments)
        assert (done.code, "Upgrade nnbench" in done.err) == (2, True)
    assert path.read_text(encoding="utf-8") == newer


def test_compare_and_predict_execute_nothing():
    write("gated.py", GATED + "pathlib.Path('executed').touch()\n")
    study(write("c.yaml", SMALL | {"algorithms": CONFIG["algorithms"]}))
    Path("executed").unlink()
    assert cli("compare", "--no-figures").code == 0
    assert cli("predict", "results/c/models/two-sines.gated.json", write("new.csv", "x\n0.1\n")).code == 0
    assert not Path("executed").exists()


def test_a_terminal_and_a_locale_that_know_only_ascii():
    config = write("c.yaml", {**SMALL, "algorithms": [{"name": "pso", "label": "产率"}, "bp"]})
    only_ascii = {"PYTHONIOENCODING": "ascii", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = command("run", config, *QUICK, env=os.environ | only_ascii)
    assert (done.code, "\\u4ea7\\u7387" in done.out) == (0, True)
    assert "产率" in set(stored_runs("results/c")["algorithm"])


def test_compiled_code_is_cached_elsewhere_if_the_package_cannot_be_written():
    package = shutil.copytree(
        Path(nnbench.__file__).parent, "site/nnbench", ignore=shutil.ignore_patterns("__pycache__")
    )
    write(
        Path(package, "numerics", "__pycache__"),
        "a file, which stops even an administrator from making the folder",
    )
    home = Path("home").resolve()
    environment = os.environ | {
        "PYTHONPATH": "site",
        "HOME": str(home),
        "XDG_CACHE_HOME": str(home),
    }
    environment.pop("NUMBA_CACHE_DIR", None)
    # Windows names the user's cache folder itself, whatever the environment says.
    ask = "import numpy as np; from nnbench.numerics.cholesky import _inverse_diagonal as compiled; "
    ask += "compiled(np.eye(16), 2); print(compiled._cache.cache_path)"
    told = subprocess.check_output([sys.executable, "-X", "utf8", "-c", ask], env=environment, encoding="utf-8")
    assert list(Path(told.strip()).glob("cholesky._inverse_diagonal*.nbc"))
    assert "site" not in Path(told).parts

import contextlib
import io
import json
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

import nnbench
from nnbench.cli import main
from nnbench.config.algorithms import AlgorithmReader, build
from nnbench.network.objective import NetworkObjective
from nnbench.network.options import NetworkOptions
from nnbench.search.budget import Budget
from nnbench.search.chain import Stage, minimise

ROOT = Path(__file__).resolve().parent.parent
COMMAND = [sys.executable, "-m", "nnbench"]
QUICK = ("--jobs", "1", "--no-figures")
SMALL = {
    "dataset": "two-sines",
    "algorithms": ["pso", "bp"],
    "seeds": 3,
    "network": {"hidden": 3},
    "budget": {"iterations": 5},
}
# For processes of their own, which start sooner if they need no compiled code.
UNCOMPILED = {"function": "branin", "algorithms": ["de", "random"], "seeds": 3, "budget": {"iterations": 5}}


@dataclass
class Finished:
    code: int
    out: str
    err: str


def cli(*arguments):
    """The command line, in this process."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with (
        patch.object(sys, "argv", ["nnbench", *map(str, arguments)]),
        patch("nnbench.cli.gc"),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as leaving:
            code = leaving.code
    return Finished(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


def command(*arguments, **options):
    """The command line, in a process of its own."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=120, **options
    )
    return Finished(done.returncode, done.stdout, done.stderr)


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps(content, ensure_ascii=False) if isinstance(content, dict) else content
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def study(config=SMALL, **options):
    return nnbench.run(config, **{"jobs": 1, "figures": False, **options})


def stored_runs(folder):
    return pd.read_csv(Path(folder) / "runs.csv").drop(columns="seconds")


def records(folder):
    return list(Path(folder).glob("runs/*.json"))


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def toy_rows(rows=30, inputs=2, outputs=1, seed=0):
    x = np.random.default_rng(seed).uniform(-1, 1, (rows, inputs))
    return x, np.column_stack([np.sin(2 * x[:, 0] + k) * 0.7 + 0.3 * x[:, -1] for k in range(outputs)])


def trained(algorithm, budget, network=None, rows=None, validation=None, seed=0):
    """One training of a config entry, or of an Optimizer instance: what was found, with its `network` and `weights`."""
    if isinstance(algorithm, nnbench.Optimizer):
        stages, restarts = [Stage("own", algorithm)], False
    else:
        read = AlgorithmReader(Path()).read(algorithm)
        stages, restarts = [build(stage, {}) for stage in read.stages], read.keys.restarts
    objective = NetworkObjective(NetworkOptions.parse({"hidden": 3, **(network or {})}), rows or toy_rows(), validation)
    found = minimise(objective, stages, Budget.parse(budget), seed, restarts)
    active, live = objective.network.keeping(found.point.mask)
    return SimpleNamespace(**vars(found), network=active, weights=found.point.weights[live], loss=found.error)


def needs(*programs):
    """Puts a test into `make test-programs`. A program is given by its name, or by what a search for it found."""
    return pytest.mark.programs(found=all(shutil.which(each) if isinstance(each, str) else each for each in programs))


needs_octave = needs("octave-cli")

"""nnbench's warm rate on a config, through its real run path: splitting, training, scoring and storing."""

import json
import sys
import tempfile
import time
from pathlib import Path
from timeit import timeit

import numpy as np

from nnbench.models.network.evaluator import Evaluator
from nnbench.models.network.layout import Network
from nnbench.study.execute import execute
from nnbench.study.plan import make_plan
from nnbench.study.store import Store


def timed_study(overrides):
    plan = make_plan(Path(sys.argv[1]), overrides)
    with tempfile.TemporaryDirectory() as folder:
        store, started = Store(Path(folder)), time.perf_counter()
        execute(plan, store, 1, None, print, lambda done, total: None)
        return time.perf_counter() - started, [store.outcome(key) for key in plan.cells[0].runs.values()]


def kernel_rate(run):
    """Over as many calls as a run makes, so that a busy machine slows both figures alike."""
    rng, rows = np.random.default_rng(0), run.rows["train"]
    network = Network(run.inputs, tuple(run.layers), 1)
    evaluator = Evaluator(network, rng.uniform(-1, 1, (rows, run.inputs)), rng.uniform(-1, 1, (rows, 1)))
    population, masks = rng.normal(size=(25, network.dim)), np.ones((1, network.units), bool)
    return 25 * 200 / timeit(lambda: evaluator.losses(population, masks), number=200)


timed_study({"seeds": 1})
seconds, runs = timed_study({})
work = sum(getattr(run, sys.argv[2]) for run in runs)
loss = float(np.median([run.scores["loss"] for run in runs]))
print(json.dumps({"rate": work / seconds, "loss": loss, "kernel": kernel_rate(runs[0])}))

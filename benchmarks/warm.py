"""nnbench's warm rate on a config, through its real run path: splitting, training, scoring and storing.

It is called with CONFIG and what to count, evaluations or iterations, and prints one line of JSON.
"""

import json
import sys
import tempfile
import time
from pathlib import Path
from timeit import Timer

import numpy as np

from nnbench.network.evaluator import Evaluator
from nnbench.network.layout import Network
from nnbench.study.execute import backend_for, execute
from nnbench.study.plan import make_plan
from nnbench.study.store import Store


def timed_study(overrides):
    plan = make_plan(Path(sys.argv[1]), overrides)
    with tempfile.TemporaryDirectory() as folder:
        store, started = Store(Path(folder)), time.perf_counter()
        with backend_for(plan.supplies, 1, None, print) as backend:
            execute(plan, store, backend, print, lambda done, total: None)
        seconds = time.perf_counter() - started
        return seconds, [store.outcome(key) for experiment in plan.experiments for key in experiment.runs.values()]


def kernel_rate(run):
    """A mean and not the best call, so that a busy machine slows it as it slows the study."""
    rng, rows = np.random.default_rng(0), run.rows["train"]
    network = Network(run.inputs, tuple(run.layers), 1)
    evaluator = Evaluator(network, rng.uniform(-1, 1, (rows, run.inputs)), rng.uniform(-1, 1, (rows, 1)))
    population, masks = rng.normal(size=(25, network.dim)), np.ones((1, network.units), bool)
    calls, seconds = Timer(lambda: evaluator.losses(population, masks)).autorange()
    return len(population) * calls / seconds


timed_study({"seeds": 1})
seconds, runs = timed_study({})
work = sum(getattr(run, sys.argv[2]) for run in runs)
loss = float(np.median([run.scores["loss"] for run in runs]))
kernel = kernel_rate(runs[0]) if runs[0].layers else None
print(json.dumps({"rate": work / seconds, "seconds": seconds, "loss": loss, "kernel": kernel}))

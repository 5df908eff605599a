"""Runs that touch every part of the engine through a test's own optimizer, so that no built-in one matters.

After raising ENGINE, run `python -m tests.golden` to record them.
"""

import json
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from nnbench.config.spec import ENGINE
from nnbench.study.plan import Job, make_plan
from nnbench.study.run import Runner
from tests.helpers import ROOT, write

GOLDEN = ROOT / "tests" / "golden.json"
PROBE = """\
import numpy as np
from nnbench import Optimizer

class Probe(Optimizer):
    def train(self, task, rng):
        points = task.initial(4)
        for progress in task.steps():
            points = points[task.absolute_error(points).argsort()[[0, 0, 1, 1]]]
            points = points + rng.normal(0, 0.1 * (1 - progress), points.shape)
            if task.hidden:
                mask = task.mask
                mask[task.flip_losses(points[0]).argmin()] = False
                curvature, slope = task.normal_equations(points[1])
                points[1] -= np.linalg.solve(curvature + 10 * np.eye(task.dim), slope)
                points[2] -= 0.1 * task.gradient(points[2], mask)[1]
                points[3] = (points[3] + task.refit(points[3]).clip(-1, 1)) / 2
            task.loss(points)
"""
TABLE = {"file": str(ROOT / "examples" / "yield.csv"), "target": "产率"}
CONFIG = {
    "datasets": [
        "two-sines",
        TABLE,
        TABLE | {"label": "ordered", "split": {"shuffle": False}, "scale": [0, 1], "network": {"hidden": [3, 2]}},
        {"file": str(ROOT / "examples" / "sales.csv"), "target": "Sales", "lags": 3, "horizon": 2},
        {"name": "iris", "split": {"folds": 3}, "network": {"activation": "logistic", "decay": 1e-3}},
        {
            "name": "wine",
            "scale": "standard",
            "transform": "auto",
            "network": {"loss": "cross-entropy", "class_weights": "balanced"},
        },
    ],
    "functions": ["rastrigin", "spring"],
    "algorithms": [
        {"file": "probe.py"},
        {"name": "probe-probe", "restarts": 1},
        {"name": "linear", "only_on": "datasets"},
    ],
    "network": {"hidden": 3},
    "budget": {"evaluations": 400},
    "seeds": 1,
}


def golden_runs():
    write("probe.py", PROBE)
    plan, found = make_plan(CONFIG, {}), {}
    runner = Runner(plan.supplies)
    for experiment in plan.experiments:
        record = json.loads(runner(Job("key", experiment.spec, 0)))
        assert record["status"] == "ok", record["error"]
        scores, shares = record["scores"], (record["shares"] or {}).get("of_score", {})
        figures = [scores["loss"], sum(scores.values()), record["evaluations"], sum(record["curve"]["loss"])]
        found[f"{experiment.dataset} {experiment.algorithm}"] = [*figures, *shares.get("test_loss", [])[:1]]
    return found


if __name__ == "__main__":
    if GOLDEN.exists() and json.loads(GOLDEN.read_bytes())["engine"] >= ENGINE:
        sys.exit("These runs are recorded already. If they have changed, raise ENGINE in nnbench/config/spec.py.")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        lines = [f"  {json.dumps(name)}: {json.dumps(figures)}" for name, figures in golden_runs().items()]
    Path(GOLDEN).write_text(f'{{"engine": {ENGINE}, "runs": {{\n' + ",\n".join(lines) + "\n}}\n", encoding="utf-8")

"""These functions measure what it costs the runs to reach their target."""

import numpy as np
import pandas as pd

from nnbench.arrays import Floats
from nnbench.study.entry import MethodRuns
from nnbench.study.results import Study

COLUMNS = [
    "dataset",
    "algorithm",
    "target",
    "runs",
    "reached",
    "success_rate",
    "median_steps",
    "median_evaluations",
    "ert",
]


def steps_to_target(entry: MethodRuns) -> Floats:
    """Return each run's iterations to the target. They are infinite for a run that missed it or failed."""
    return np.array([run.reached.iterations if run.reached else np.inf for run in entry.runs])


def evaluations_to_target(entry: MethodRuns) -> Floats:
    """Return each run's evaluations to the target. They are infinite for a run that missed it or failed."""
    return np.array([run.reached.evaluations if run.reached else np.inf for run in entry.runs])


def expected_running_time(entry: MethodRuns) -> float:
    """Return COCO's ERT: the evaluations of all runs, up to the target or their end, over the number of successes."""
    whole_budget = entry.budget.evaluations or max(run.evaluations for run in entry.runs)
    spent = [run.reached.evaluations if run.reached else run.evaluations for run in entry.ok]
    spent += [whole_budget] * entry.failed
    successes = sum(run.reached is not None for run in entry.runs)
    return sum(spent) / successes if successes else np.inf


def target_frame(study: Study) -> pd.DataFrame:
    """Return the success rate and the cost of each algorithm that has a target.

    Medians are over all runs, so they are infinite unless more than half reach the target.
    """
    rows = []
    for problem, entry in study.entries():
        if entry.target and entry.stages:
            steps, evaluations = steps_to_target(entry), evaluations_to_target(entry)
            reached = int(np.isfinite(steps).sum())
            success = (entry.target, len(steps), reached, reached / len(steps))
            cost = (np.median(steps), np.median(evaluations), expected_running_time(entry))
            rows.append((problem.label, entry.label, *success, *cost))
    return pd.DataFrame(rows, columns=COLUMNS)

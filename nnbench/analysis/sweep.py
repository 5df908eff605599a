"""Choosing among a sweep's settings, on validation rows."""

import numpy as np
import pandas as pd

from nnbench.study.entry import Entry
from nnbench.study.results import Problem, Study


def mean_criterion(problem: Problem, entry: Entry) -> float:
    """A setting that fails on some seed is not one to choose."""
    values = entry.values(problem.criterion.key)
    return float(values.mean()) if len(values) == len(entry.runs) else np.inf


def chosen(problem: Problem) -> dict[str, Entry]:
    """Each family's best setting over all seeds."""
    return {name: min(own, key=lambda entry: mean_criterion(problem, entry)) for name, own in problem.families.items()}


def entry_named(problem: Problem, name: str | None) -> Entry | None:
    """A family's name stands for its tuned entry."""
    entries = problem.tuned | {entry.label: entry for entry in problem.entries}
    return entries.get(name or "")


def sweep_frame(study: Study) -> pd.DataFrame:
    rows = []
    for problem in study.problems if study.sweep else []:
        best = list(chosen(problem).values())
        for entry in problem.entries:
            values = pd.Series(entry.values(problem.reported.key))
            rows.append(
                {"dataset": problem.label, "algorithm": entry.label}
                | {key: entry.experiment.point.get(key, "") for key in study.sweep}
                | {"criterion": problem.criterion.key, "criterion_mean": mean_criterion(problem, entry)}
                | {"chosen": entry in best, "score": problem.reported.key}
                | {"mean": values.mean(), "median": values.median()}
            )
    return pd.DataFrame(rows)

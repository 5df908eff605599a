"""Choosing among a sweep's settings, on validation rows."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nnbench.analysis.stored import Entry, Problem, Study


@dataclass(frozen=True)
class Choice:
    problem: Problem
    family: str
    entry: Entry
    # Each seed choosing on its own validation rows. One choice for all seeds would have seen every test row.
    honest_score: float


def criterion(problem: Problem) -> str:
    return "validation_loss" if "validation" in problem.rows else "loss"


def mean_criterion(problem: Problem, entry: Entry) -> float:
    """A setting that fails on some seed is not one to choose."""
    values = entry.values(criterion(problem))
    return float(values.mean()) if len(values) == len(entry.runs) else np.inf


def chosen_on_validation(problem: Problem) -> bool:
    """Among a sweep's settings, the best test score would be a choice made on test rows."""
    return "validation" in problem.rows and bool(_families(problem))


def _families(problem: Problem) -> dict[str, list[Entry]]:
    """The settings of each algorithm that a sweep has varied."""
    families: dict[str, list[Entry]] = defaultdict(list)
    for entry in problem.entries:
        families[entry.cell.family[1]] += [entry] if entry.ok and entry.cell.point else []
    return {name: entries for name, entries in families.items() if len({str(e.cell.point) for e in entries}) > 1}


def choices(study: Study) -> list[Choice]:
    return [_choose(problem, *family) for problem in study.problems for family in _families(problem).items()]


def _choose(problem: Problem, family: str, entries: list[Entry]) -> Choice:
    by_seed = defaultdict(list)
    for run in (run for entry in entries for run in entry.ok):
        by_seed[run.seed].append(run.scores)
    picked = [min(runs, key=lambda scores: scores.get(criterion(problem), np.inf)) for runs in by_seed.values()]
    honest = float(np.mean([scores.get(problem.measure.name, np.nan) for scores in picked]))
    return Choice(problem, family, min(entries, key=lambda entry: mean_criterion(problem, entry)), honest)


def sweep_frame(study: Study, chosen: list[Choice]) -> pd.DataFrame:
    rows = []
    for problem, entry in study.entries() if study.sweep else []:
        values = pd.Series(entry.values(problem.measure.name))
        rows.append(
            {"dataset": problem.label, "algorithm": entry.label}
            | {key: entry.cell.point.get(key, "") for key in study.sweep}
            | {"criterion": criterion(problem), "criterion_mean": mean_criterion(problem, entry)}
            | {"chosen": any(choice.entry is entry for choice in chosen)}
            | {"score": problem.measure.name, "mean": values.mean(), "median": values.median()}
        )
    return pd.DataFrame(rows)

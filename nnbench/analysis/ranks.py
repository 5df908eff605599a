"""Across data sets: mean ranks, Friedman's test and Nemenyi's critical difference (Demšar 2006)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nnbench.analysis import sweep
from nnbench.analysis.paired import ALPHA, sign_test
from nnbench.analysis.significance import ZERO_LOSS
from nnbench.analysis.stored import Entry, Problem, Study
from nnbench.arrays import Floats


@dataclass(frozen=True)
class Friedman:
    mean_ranks: Floats
    statistic: float
    p: float
    critical_difference: float


@dataclass(frozen=True)
class Ranking:
    frame: pd.DataFrame  # best first
    datasets: list[str]
    test: Friedman


def friedman(losses: Floats) -> Friedman:
    """From (data sets, algorithms), lower being better. Two algorithms get the sign test."""
    from scipy import stats

    sets, algorithms = losses.shape
    ranks = stats.rankdata(losses, axis=1)
    spread = stats.studentized_range.ppf(1 - ALPHA, algorithms, np.inf) / np.sqrt(2)
    critical = float(spread * np.sqrt(algorithms * (algorithms + 1) / (6 * sets)))
    if not np.ptp(ranks, axis=1).any():
        statistic, p = 0.0, 1.0
    elif algorithms == 2:
        wins, decided = int((ranks[:, 0] == 1).sum()), int((ranks[:, 0] != 1.5).sum())
        statistic, p = (2 * wins - decided) ** 2 / decided, sign_test(wins, decided - wins)
    else:
        statistic, p = stats.friedmanchisquare(*losses.T)
    return Friedman(ranks.mean(axis=0), float(statistic), float(p), critical)


def rank(study: Study, significance: pd.DataFrame) -> Ranking | None:
    """Over distinct data, since one table under two budgets or with other inputs is not two pieces of evidence."""
    distinct: dict[str, Problem] = {}
    for problem in sorted(study.problems, key=lambda problem: -len(problem.entries)):
        if len(problem.entries) > 1:
            distinct.setdefault(problem.spec.data.answers, problem)
    problems = list(distinct.values())
    if len(problems) < 2:
        return None
    typical = [typical_losses(problem) for problem in problems]
    labels = [label for label in typical[0] if all(label in losses for losses in typical)]
    if len(labels) < 2:
        return None
    test = friedman(np.array([[losses[label] for label in labels] for losses in typical]))
    datasets = [problem.label for problem in problems]
    pairs = significance[
        significance["dataset"].isin(datasets) & significance[["first", "second"]].isin(labels).all(axis=1)
    ]
    rows = []
    for label, mean_rank in zip(labels, test.mean_ranks, strict=True):
        winners = pairs.loc[(pairs["first"] == label) | (pairs["second"] == label), "winner"]
        wins, ties = int((winners == label).sum()), int((winners == "").sum())
        rows.append((label, mean_rank, wins, ties, len(winners) - wins - ties))
    frame = pd.DataFrame(rows, columns=["algorithm", "mean_rank", "wins", "ties", "losses"])
    frame = frame.assign(friedman=test.statistic, p=test.p, critical_difference=test.critical_difference)
    return Ranking(frame.sort_values(["mean_rank", "algorithm"], ignore_index=True), datasets, test)


def typical_losses(problem: Problem) -> dict[str, float]:
    """The mean where the t-test compares means, else the median. A failed run counts as its algorithm's worst."""
    centre = np.mean if problem.resampled else np.median
    # Runs that meet a target tie only if it stops them all.
    enough = min(entry.target or ZERO_LOSS for entry in problem.entries) if problem.measure.name == "loss" else -np.inf
    typical = {}
    for entry in problem.entries:
        losses = np.array(list(problem.losses(entry).values()))
        scored = losses[np.isfinite(losses)]
        value = float(centre(losses.clip(max=scored.max()))) if len(scored) > len(losses) / 2 else np.inf
        typical[entry.label] = float(f"{max(value, enough):.9e}")
    return typical


def leader(problem: Problem) -> Entry:
    """The entry that the others are set against. The mean decides among those whose medians tie."""
    if sweep.chosen_on_validation(problem):
        return min(problem.entries, key=lambda entry: (not entry.ok, sweep.mean_criterion(problem, entry), entry.label))
    typical, sign = typical_losses(problem), problem.measure.sign

    def order(entry: Entry) -> tuple[bool, float, float, str]:
        values = sign * entry.values(problem.measure.name)
        return not entry.ok, typical[entry.label], values.mean() if len(values) else np.inf, entry.label

    return min(problem.entries, key=order)

"""Across data sets: mean ranks, Friedman's test and Nemenyi's critical difference (Demšar 2006)."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nnbench.analysis.paired import ALPHA, sign_test
from nnbench.analysis.significance import Pair, tally
from nnbench.arrays import Floats
from nnbench.problems.function.spec import FunctionSpec
from nnbench.study.entry import Entry
from nnbench.study.results import Problem


@dataclass(frozen=True)
class FriedmanTest:
    mean_ranks: Floats
    statistic: float
    p: float
    critical_difference: float


@dataclass(frozen=True)
class Ranking:
    frame: pd.DataFrame  # best first
    datasets: list[str]
    test: FriedmanTest
    standing_in: tuple[str, ...] = ()  # the problems that ran under other conditions too, which do not count


def friedman(losses: Floats) -> FriedmanTest:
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
    return FriedmanTest(ranks.mean(axis=0), float(statistic), float(p), critical)


def rank(problems: list[Problem], pairs: list[Pair], shifted: bool = True) -> Ranking | None:
    """Over distinct problems: one table under two budgets is one piece of evidence, as is a function with its twin.

    The largest budget counts, and `shifted` says which of a function and its twin does.
    """
    distinct: dict[object, Problem] = {}
    for problem in sorted(problems, key=lambda p: (-len(p.entries), is_shifted(p) != shifted, *_less_budget(p))):
        if len(problem.entries) > 1:
            distinct.setdefault(original(problem), problem)
    if len(distinct) < 2:
        return None
    typical = [typical_losses(problem) for problem in distinct.values()]
    leading = [{entry.label for entry in finalists(problem)} for problem in distinct.values()]
    labels = [label for label in typical[0] if all(label in own for own in leading)]
    if len(labels) < 2:
        return None
    test = friedman(np.array([[losses[label] for label in labels] for losses in typical]))
    datasets = [problem.label for problem in distinct.values()]
    pairs = [pair for pair in pairs if pair.dataset in datasets and {pair.first, pair.second} <= {*labels}]
    rows = [(label, mean_rank, *tally(pairs, label)) for label, mean_rank in zip(labels, test.mean_ranks, strict=True)]
    frame = pd.DataFrame(rows, columns=["algorithm", "mean_rank", "wins", "ties", "losses"])
    frame = frame.assign(friedman=test.statistic, p=test.p, critical_difference=test.critical_difference)
    variants = Counter((original(problem), is_shifted(problem)) for problem in problems)
    standing_in = tuple(p.label for p in distinct.values() if variants[original(p), is_shifted(p)] > 1)
    return Ranking(frame.sort_values(["mean_rank", "algorithm"], ignore_index=True), datasets, test, standing_in)


def _less_budget(problem: Problem) -> tuple[int, int]:
    budget = problem.budget
    return (-(budget.evaluations or 0), -(budget.iterations or 0)) if budget else (0, 0)


def is_shifted(problem: Problem) -> bool:
    return isinstance(problem.spec, FunctionSpec) and problem.spec.shifted


def original(problem: Problem) -> object:
    return problem.spec.original


def typical_losses(problem: Problem) -> dict[str, float]:
    """The mean or the median. A failed run counts as its algorithm's worst."""
    centre = np.mean if problem.by_mean else np.median
    enough = min(map(problem.floor, problem.entries))  # runs that meet a target tie only if it stops them all
    typical = {}
    for entry in problem.compared:
        losses = np.array(list(problem.losses(entry).values())).clip(min=enough)
        scored = losses[np.isfinite(losses)]
        value = float(centre(losses.clip(max=scored.max()))) if len(scored) > len(losses) / 2 else np.inf
        typical[entry.label] = float(f"{value:.9e}")
    return typical


def finalists(problem: Problem) -> list[Entry]:
    """Best first. A tuned entry stands for its settings, since the best of those would be a choice on test rows."""
    typical = typical_losses(problem)

    def order(entry: Entry) -> tuple[bool, float, float, str]:
        values = problem.score.sign * entry.values(problem.score.key)
        return not entry.scored, typical[entry.label], values.mean() if len(values) else np.inf, entry.label

    settings = [entry for name in problem.tuned for entry in problem.families[name]]
    return sorted((entry for entry in problem.compared if entry not in settings), key=order)

"""Final scores side by side: of the runs, of each horizon, of a sweep's settings, and as ranks."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from nnbench.analysis.plots.common import MOST_LINES, Box, Plot, Quantity, Spread, best_few, tidy
from nnbench.arrays import Floats
from nnbench.data.scores import LOSS, RMSE, TRAINING_LOSS, VALIDATION_LOSS, Score
from nnbench.study.entry import Entry
from nnbench.study.results import Problem, Study

if TYPE_CHECKING:
    from nnbench.analysis.ranks import Ranking

_MOST_BOXES = 30


@dataclass(frozen=True)
class Boxes:
    quantity: Quantity
    boxes: dict[str, Box]
    linear: float | None  # the linear predictor's median


@dataclass(frozen=True)
class Horizons:
    quantity: Quantity
    lines: dict[str, Spread]


@dataclass(frozen=True)
class Swept:
    """One key on one data set or function, with the other keys at their first value."""

    dataset: str
    key: str
    values: list[str]
    quantity: Quantity
    lines: dict[str, Spread]  # x counts through `values`


@dataclass(frozen=True)
class MeanRanks:
    mean_ranks: dict[str, float]  # best first
    critical_difference: float
    groups: list[tuple[float, float]]  # the first and last rank of algorithms within that difference
    problems: int


def plots(problem: Problem) -> Iterator[Plot]:
    score = problem.score
    scored = [entry for entry in problem.compared if len(entry.values(score.key))]
    entries, among = best_few(problem, scored, _MOST_BOXES)
    if entries:
        linear = problem.baseline("linear", score.key) if score != TRAINING_LOSS else ()
        boxes = {entry.label: Box.of(entry.values(score.key)) for entry in entries}
        numbers = Boxes(Quantity.of(score, entries), boxes, float(np.median(linear)) if len(linear) else None)
        yield Plot("boxplot", problem.label, numbers, among)
    if getattr(problem.spec, "series", None):
        entries, among = best_few(problem, scored, MOST_LINES)
        score = Score(score.part, RMSE) if score.measure == LOSS else score
        found = {entry.label: _by_horizon(entry, score, problem.spec.data.targets) for entry in entries}
        if lines := {label: Spread.of_groups(groups) for label, groups in found.items() if groups}:
            yield Plot("horizon", problem.label, Horizons(Quantity(score), lines), among)


def _by_horizon(entry: Entry, score: Score, targets: tuple[str, ...]) -> dict[int, Floats]:
    """Empty for a horizon of 1, whose one target has no scores of its own."""
    keys = (Score(score.part, score.measure, target).key for target in targets)
    return {step: values for step, key in enumerate(keys, 1) if len(values := entry.values(key))}


def sweeps(study: Study) -> Iterator[Plot]:
    families: dict[str, list[tuple[Problem, Entry]]] = defaultdict(list)
    for problem in study.problems:
        for entry in problem.entries:
            if entry.experiment.point and entry.ok:
                families[entry.experiment.family[0]].append((problem, entry))
    of_functions = []
    for dataset, members in families.items():
        panels = [swept for key in study.sweep if (swept := _swept(study.sweep, key, dataset, members)).lines]
        if members[0][0] in study.functions:
            of_functions += panels
        elif panels:
            yield Plot("sweep", dataset, panels)
    if of_functions:
        yield Plot("function-sweep", None, of_functions)


def _swept(sweep: dict[str, list[str]], key: str, dataset: str, members: list[tuple[Problem, Entry]]) -> Swept:
    score = VALIDATION_LOSS if all("validation" in problem.rows for problem, _ in members) else TRAINING_LOSS
    values = sweep[key]
    with suppress(ValueError):
        values = sorted(values, key=float)
    groups: dict[str, dict[int, Floats]] = defaultdict(dict)
    for _, entry in members:
        point, losses = entry.experiment.point, tidy(entry.values(score.key), entry)
        if key in point and len(losses) and all(point[other] == sweep[other][0] for other in point if other != key):
            groups[entry.experiment.family[1]][values.index(point[key])] = losses
    lines = {family: Spread.of_groups(own) for family, own in groups.items()}
    return Swept(dataset, key, values, Quantity.of(score, (entry for _, entry in members)), lines)


def ranks(ranking: "Ranking") -> Plot:
    pairs = zip(ranking.frame["algorithm"], map(float, ranking.frame["mean_rank"]), strict=True)
    mean_ranks, critical = dict(sorted(pairs, key=lambda pair: pair[1])), ranking.test.critical_difference
    rising = list(mean_ranks.values())
    reach = [max(j for j, other in enumerate(rising) if other - rank <= critical) for rank in rising]
    groups = [(rising[i], rising[j]) for i, j in enumerate(reach) if j > i and (i == 0 or j > reach[i - 1])]
    return Plot("critical-difference", None, MeanRanks(mean_ranks, critical, groups, len(ranking.datasets)))

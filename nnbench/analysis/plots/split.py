"""The one split that all methods share, row by row. Of many rows some are drawn, but every score counts them all."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from nnbench.analysis.plots.common import MOST_LINES, Plot, best_few, evenly
from nnbench.arrays import Floats, Indices
from nnbench.data.scores import MOST_CLASSES_SCORED, PARTS, RMSE, Part, R, Score
from nnbench.problems.predictions import Predictions
from nnbench.problems.table.model import TableModel
from nnbench.problems.table.spec import DataSpec
from nnbench.study.entry import Entry
from nnbench.study.records import Outcome
from nnbench.study.results import Problem
from nnbench.tables.column import Column

_MOST_TARGETS = 4
_MOST_SAMPLES = 100
_MOST_DOTS = 500
_MOST_TIMES = 600  # of a series; more would be a solid block of ink
_CURVE_STEPS = 400  # along each axis of a ROC curve

Shown = TypeVar("Shown")


@dataclass(frozen=True)
class OfSplit(Generic[Shown]):
    seed: int
    reason: str  # why this seed
    part: Part  # the test rows, if there are any
    panels: list[Shown]


@dataclass(frozen=True)
class Samples:
    algorithm: str
    target: str
    rows: int  # in the part
    number: Indices  # within the part, from 1
    true: Floats
    predicted: Floats


@dataclass(frozen=True)
class Cloud:
    rows: int  # in the part
    true: Floats
    predicted: Floats
    r: float | None
    rmse: float | None


@dataclass(frozen=True)
class Scatter:
    algorithm: str
    target: str
    clouds: dict[Part, Cloud]
    line: tuple[float, float] | None  # slope and intercept of predicted on true values, by least squares


@dataclass(frozen=True)
class Fit:
    algorithm: str
    names: tuple[str, str]  # of the input and the target
    samples: tuple[Floats, Floats]
    curve: tuple[Floats, Floats]


@dataclass(frozen=True)
class Course:
    """A series, and its prediction one step ahead."""

    algorithm: str
    target: str
    dated: bool
    rows: int  # in the whole series
    time: Floats
    true: Floats
    predicted: Floats
    starts: dict[Part, float]


@dataclass(frozen=True)
class Confusion:
    algorithm: str
    classes: list[str]
    counts: Indices  # (true, predicted)


@dataclass(frozen=True)
class Tradeoff:
    """One class against the others: a ROC or precision-recall curve for each algorithm."""

    positive: str
    share: float  # of the rows that have this class
    curves: dict[str, tuple[Floats, Floats]]
    areas: dict[str, float]  # the AUC, or the average precision


@dataclass(frozen=True)
class _Run:
    entry: Entry
    outcome: Outcome
    rows: Predictions
    data: DataSpec

    def known(self, part: Part) -> Indices:
        return self.rows.of_part(part)


def plots(problem: Problem) -> Iterator[Plot]:
    if not problem.shown:
        return
    seed, shown = problem.shown.seed, problem.shown.predictions
    entries, among = best_few(problem, [entry for entry in problem.entries if entry.label in shown], MOST_LINES)
    part: Part = "test" if "test" in problem.rows and not problem.spec.data.whole else "train"
    runs = [
        _Run(entry, next(run for run in entry.ok if run.seed == seed), shown[entry.label], problem.spec.data)
        for entry in entries
    ]
    runs = [run for run in runs if len(run.known(part))]
    found = _of_classes(runs, part) if problem.spec.task == "classification" else _of_numbers(problem, runs, part)
    for kind, panels in found.items():
        if panels:
            yield Plot(kind, problem.label, OfSplit(seed, problem.shown.reason, part, panels), among)


def _of_numbers(problem: Problem, runs: list[_Run], part: Part) -> dict[str, list]:
    data = problem.spec.data
    names = problem.spec.named_targets[:_MOST_TARGETS]
    each = [(run, column, name) for column, name in enumerate(names) for run in runs]
    samples = [_samples(*panel, part) for panel in each]
    fits = [_fit(run) for run in runs if run.rows.x is not None]
    return {
        "fit": fits,
        "series": [_course(run, problem.spec.series.target) for run in runs if getattr(problem.spec, "series", None)],
        "samples": []
        if getattr(problem.spec, "series", None) or (fits and part == "train")
        else samples,  # those show the same already
        "errors": samples,
        "regression": [_scatter(*panel, part) for panel in each],
    }


def _samples(run: _Run, column: int, name: str, part: Part) -> Samples:
    known = run.known(part)
    number = np.arange(min(len(known), _MOST_SAMPLES))  # in a row: every nth of a cycle would show a false one
    true, predicted = run.rows.true[known[number], column], run.rows.predicted[known[number], column]
    return Samples(run.entry.label, name, run.outcome.rows[part], number + 1, true, predicted)


def _scatter(run: _Run, column: int, name: str, judged: Part) -> Scatter:
    targets, clouds = run.data.targets, {}
    for part in dict.fromkeys((PARTS[0], judged)):
        if len(drawn := evenly(run.known(part), _MOST_DOTS)):
            keys = (Score(part, measure, targets[column] if len(targets) > 1 else None).key for measure in (R, RMSE))
            true, predicted = run.rows.true[drawn, column], run.rows.predicted[drawn, column]
            clouds[part] = Cloud(run.outcome.rows[part], true, predicted, *map(run.outcome.scores.get, keys))
    true, predicted = run.rows.true[run.known(judged), column], run.rows.predicted[run.known(judged), column]
    line = tuple(np.polyfit(true, predicted, 1).tolist()) if np.ptp(true) else None
    return Scatter(run.entry.label, name, clouds, line)


def _fit(run: _Run) -> Fit:
    rows, data = run.rows, run.data
    assert rows.x is not None
    training = np.flatnonzero((rows.part == 0) & np.isfinite(rows.x))
    drawn = evenly(training[rows.x[training].argsort(kind="stable")], _MOST_DOTS)
    x, y = rows.x[drawn], rows.predicted[drawn, 0]
    if stored := run.entry.record(run.outcome).model:  # a reference model is not kept
        x = np.linspace(x[0], x[-1], 400)
        y = TableModel.from_dict(stored).estimates([Column("", x)])[:, 0]
    return Fit(run.entry.label, (data.input_names[0], data.targets[0]), (rows.x[drawn], rows.true[drawn, 0]), (x, y))


def _course(run: _Run, name: str) -> Course:
    """Of a long series, the stretch in which the test rows begin."""
    rows, count = run.rows, len(run.rows.part)
    time = np.arange(1.0, count + 1) if rows.time is None else rows.time
    begins = {part: int((rows.part == k).argmax()) for k, part in enumerate(PARTS) if k and k in rows.part}
    first = max(0, min(begins.get("test", count) - _MOST_TIMES // 4, count - _MOST_TIMES))
    drawn = slice(first, first + _MOST_TIMES)
    starts = {part: float(time[at]) for part, at in begins.items() if drawn.start <= at < drawn.stop}
    lines = time[drawn], rows.true[drawn, 0], rows.predicted[drawn, 0]
    return Course(run.entry.label, name, rows.time is not None, count, *lines, starts)


def _of_classes(runs: list[_Run], part: Part) -> dict[str, list]:
    runs = [run for run in runs if run.rows.labels is not None and len(run.rows.labels) <= MOST_CLASSES_SCORED]
    found: dict[str, list] = {"confusion": [_confusion(run, part) for run in runs], "roc": [], "precision-recall": []}
    rated = {run.entry.label: (run.known(part), run.rows) for run in runs if run.rows.probabilities is not None}
    if not rated:
        return found
    first = found["confusion"][0]
    sizes = first.counts.sum(axis=1)
    present = [k for k, size in enumerate(sizes) if 0 < size < sizes.sum()]
    if len(sizes) == 2:  # the two curves would say the same, and the rarer class is the one that is looked for
        present = sorted(present, key=lambda k: (sizes[k], -k))[:1]
    for k in present:
        counts = {label: _calls(rows, known, k) for label, (known, rows) in rated.items()}
        for kind, trace in (("roc", _roc), ("precision-recall", _precision_recall)):
            traced = {label: trace(*own) for label, own in counts.items()}
            curves = {label: _corners(x, y) for label, (x, y, _) in traced.items()}
            areas = {label: area for label, (_, _, area) in traced.items()}
            found[kind].append(Tradeoff(first.classes[k], float(sizes[k] / sizes.sum()), curves, areas))
    return found


def _confusion(run: _Run, part: Part) -> Confusion:
    assert run.rows.labels is not None
    size, known = len(run.rows.labels), run.known(part)
    cells = (run.rows.true[known, 0] * size + run.rows.predicted[known, 0]).astype(int)
    return Confusion(run.entry.label, run.rows.labels.tolist(), np.bincount(cells, minlength=size**2).reshape(size, -1))


def _calls(rows: Predictions, known: Indices, positive: int) -> tuple[Floats, Floats]:
    """The true and the false positives at each threshold, from the highest. Importing scikit-learn costs a second."""
    assert rows.probabilities is not None
    _, level = np.unique(-rows.probabilities[known, positive], return_inverse=True)
    is_positive = rows.true[known, 0] == positive
    return np.bincount(level, is_positive).cumsum(), np.bincount(level, ~is_positive).cumsum()


def _roc(hits: Floats, alarms: Floats) -> tuple[Floats, Floats, float]:
    x, y = np.append(0, alarms / alarms[-1]), np.append(0, hits / hits[-1])
    return x, y, float(np.diff(x) @ (y[1:] + y[:-1]) / 2)


def _precision_recall(hits: Floats, alarms: Floats) -> tuple[Floats, Floats, float]:
    """In steps, since a straight line between two thresholds would promise too much."""
    recall, precision = np.append(0, hits / hits[-1]), hits / (hits + alarms)
    return recall.repeat(2)[1:-1], precision.repeat(2), float(np.diff(recall) @ precision)


def _corners(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Without the points that would be printed on top of the one before."""
    moved = np.diff(np.round(np.array([x, y]) * _CURVE_STEPS), prepend=-1).any(axis=0)
    return x[moved], y[moved]

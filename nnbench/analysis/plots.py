"""What each figure shows, as plain numbers. The report draws them and computes nothing."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnbench.analysis import sweep
from nnbench.analysis.frames import median
from nnbench.analysis.measures import Measure
from nnbench.analysis.ranks import Ranking, typical_losses
from nnbench.analysis.stored import Entry, Problem, Study
from nnbench.analysis.target import EVALUATIONS, STEPS, times_to_target
from nnbench.arrays import Floats
from nnbench.data.dataset import Column
from nnbench.models.model import Model
from nnbench.study.records import Predictions, Record

_MOST_PANELS = 6  # of figures of one run
_MOST_LINES = 30
_LEAST_LOSS = 1e-16  # a perfect fit would stretch the axis until nothing else shows


@dataclass(frozen=True)
class Plot:
    kind: str
    dataset: str | None
    caption: str
    data: dict[str, Any]


def plots(study: Study, ranking: Ranking | None) -> list[Plot]:
    found = [plot for problem in study.problems for plot in _of_problem(problem)]
    found += _sweeps(study)
    if ranking:
        caption = (
            f"Mean ranks over {len(ranking.datasets)} data sets; lower is better. A bar joins algorithms that are "
            "closer than Nemenyi's critical difference (CD) at 5%."
        )
        data = {"labels": list(ranking.frame["algorithm"]), "ranks": list(ranking.frame["mean_rank"])}
        found.append(Plot("critical-difference", None, caption, {**data, "critical": ranking.test.critical_difference}))
    return found


def _of_problem(problem: Problem) -> Iterator[Plot]:
    entries, which = _at_most(problem, _MOST_LINES)
    if not entries:
        return
    measure, label = problem.measure, problem.label
    yield Plot(
        "convergence",
        label,
        f"Least training MSE so far: median and quartiles of the runs{which}. A run that has ended keeps its last "
        "value. A large diamond marks a change of stage.",
        _convergence(entries),
    )
    values = {entry.label: entry.values(measure.name).tolist() for entry in entries}
    linear = median(problem.baseline("linear", measure.name)) if measure.name != "loss" else np.nan
    yield Plot(
        "boxplot",
        label,
        f"The {measure.title} of each run{which}, with median and quartiles.",
        {"values": values, "title": measure.title, "linear": None if np.isnan(linear) else linear},
    )
    if aiming := [entry for entry in entries if entry.target]:
        times = {
            entry.label: [np.sort(times_to_target(entry, unit)).tolist() for unit in (STEPS, EVALUATIONS)]
            for entry in aiming
        }
        runs = [run for entry in aiming for run in entry.ok]
        ends = [max(run.iterations for run in runs), max(run.evaluations for run in runs)]
        yield Plot("target", label, "The share of runs that have reached the target.", {"times": times, "ends": ends})
    if pruning := [entry for entry in entries if any(run.sizes for run in entry.ok)]:
        title = Measure(sweep.criterion(problem)).title
        target = pruning[0].target if "validation" not in problem.rows else None
        yield Plot(
            "size",
            label,
            f"Least {title} at each size: median and quartiles of the runs that visited it.",
            {"lines": {entry.label: _sizes(entry) for entry in pruning}, "title": title, "target": target},
        )
    yield from _of_shown_runs(problem)


def _at_most(problem: Problem, most: int) -> tuple[list[Entry], str]:
    entries = [entry for entry in problem.entries if len(entry.values(problem.measure.name))]
    if len(entries) <= most:
        return entries, ""
    typical = typical_losses(problem)
    best = sorted((entry.label for entry in entries), key=typical.__getitem__)[:most]
    return [entry for entry in entries if entry.label in best], f", for the {most} best of {len(entries)} algorithms"


def _quartiles(values: Floats) -> list[Any]:
    return np.quantile(values, [0.25, 0.5, 0.75], axis=0).tolist()


def _convergence(entries: list[Entry]) -> dict[str, Any]:
    lines: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for entry in entries:
        for unit, axis in enumerate(("iteration", "evaluations"), start=1):
            positions = [np.array(getattr(run.curve, axis)) for run in entry.ok]
            first, last = max(at[0] for at in positions), max(at[-1] for at in positions)
            spaced = np.concatenate([np.linspace(first, last, 100), np.geomspace(max(first, 1), max(last, 1), 60)])
            x = np.unique(spaced.round().clip(first, last))
            losses = [
                np.array(run.curve.loss)[at.searchsorted(x, "right") - 1]
                for run, at in zip(entry.ok, positions, strict=True)
            ]
            changes = defaultdict(list)
            for run in entry.ok:
                for stage, handover in enumerate(run.handovers):
                    changes[stage].append(handover[unit])
            quartiles = _quartiles(np.array(losses).clip(min=_LEAST_LOSS))
            lines[entry.label].append(
                {"x": x.tolist(), "quartiles": quartiles, "stages": [median(at) for at in changes.values()]}
            )
    return {"lines": dict(lines), "targets": sorted({entry.target for entry in entries if entry.target})}


def _sizes(entry: Entry) -> dict[str, Any]:
    errors = defaultdict(list)
    for run in entry.ok:
        for size, error in run.sizes:
            errors[size].append(max(error, _LEAST_LOSS))
    sizes = sorted(errors)
    return {
        "x": sizes,
        "quartiles": np.array([_quartiles(np.array(errors[size])) for size in sizes]).T.tolist(),
    }


def _of_shown_runs(problem: Problem) -> Iterator[Plot]:
    entries, which = _at_most(problem, _MOST_PANELS)
    shown = {
        f"{entry.label}\nseed {run.seed}": (entry.record(run), kept)
        for entry in entries
        for run in entry.ok[:1]
        if (kept := entry.stores[run.key].predictions(run.key))
    }
    if not shown:
        return
    first, label = next(iter(shown.values()))[1], problem.label
    part = 2 if "test" in problem.rows else 0
    said, rows = f"The first seed{which}", "test rows" if part else "training rows"
    if first.labels is not None:
        size = len(first.labels)
        panels = {
            title: np.bincount((p.true * size + p.predicted)[p.part == part, 0].astype(int), minlength=size**2)
            .reshape(size, size)
            .tolist()
            for title, (_, p) in shown.items()
        }
        yield Plot(
            "confusion", label, f"{said}: counts of {rows}.", {"panels": panels, "labels": first.labels.tolist()}
        )
        return
    targets = problem.spec.data.targets
    if first.x is not None:
        fits = {title: _fit(*run) for title, run in shown.items() if run[0].model}
        names = [problem.spec.data.input_names[0], targets[0]]
        yield Plot("fit", label, f"{said}: its curve over the training samples.", {"panels": fits, "names": names})
    scatters = [
        {
            "title": title,
            "name": name,
            "target": p.true[p.part == part, k][:300].tolist(),
            "output": p.predicted[p.part == part, k][:300].tolist(),
            "r": record.scores.get(("test_r" if part else "train_r") + (f"[{name}]" if len(targets) > 1 else "")),
        }
        for k, name in enumerate(targets[:4])
        for title, (record, p) in shown.items()
    ]
    yield Plot("regression", label, f"{said}: output against target on the {rows}.", {"panels": scatters})


def _fit(record: Record, rows: Predictions) -> dict[str, Any]:
    assert rows.x is not None
    known = (rows.part == 0) & np.isfinite(rows.x)
    x = np.linspace(rows.x[known].min(), rows.x[known].max(), 400)
    y = Model.from_dict(record.model).estimates([Column("", x)])[:, 0]
    return {"samples": [rows.x[known].tolist(), rows.true[known, 0].tolist()], "curve": [x.tolist(), y.tolist()]}


def _sweeps(study: Study) -> Iterator[Plot]:
    by_dataset: dict[str, list[tuple[Problem, Entry]]] = defaultdict(list)
    for problem, entry in study.entries() if study.sweep else []:
        if len(entry.values(problem.measure.name)):
            by_dataset[entry.cell.family[0]].append((problem, entry))
    for dataset, members in by_dataset.items():
        measure = members[0][0].measure
        panels = {}
        for key, values in study.sweep.items():
            with suppress(ValueError):
                values = sorted(values, key=float)
            lines: dict[str, dict[str, list[Any]]] = defaultdict(lambda: {"x": [], "quartiles": [[], [], []]})
            for problem, entry in members:
                point = entry.cell.point
                at_first = all(value == study.sweep[other][0] for other, value in point.items() if other != key)
                if key in point and at_first and problem.measure == measure:
                    line = lines[entry.cell.family[1]]
                    line["x"].append(values.index(point[key]))
                    for series, quartile in zip(line["quartiles"], _quartiles(entry.values(measure.name)), strict=True):
                        series.append(quartile)
            for line in lines.values():
                order = np.argsort(line["x"])
                line |= {name: np.array(series)[..., order].tolist() for name, series in line.items()}
            if lines:
                panels[key] = {"values": values, "lines": dict(lines)}
        if panels:
            caption = (
                f"The {measure.title} against each swept key, the others at their first value: median and quartiles."
            )
            yield Plot("sweep", dataset, caption, {"panels": panels, "title": measure.title})

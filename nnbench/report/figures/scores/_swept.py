"""The figures of sweeps share this code, which plots the error that chooses a setting against each swept key."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.sweep import mean_criteria, setting_of
from nnbench.problems.function.function import INFEASIBLE
from nnbench.report.escape import one_line
from nnbench.report.figures.chart import Axis, Chart, Line, Look, Panel
from nnbench.report.figures.shapes import AxisQuantity
from nnbench.report.figures.voice import Voice
from nnbench.study.results import ProblemResults

_SECTIONS = ("network", "budget", "split", "dataset", "datasets")
_CHOSEN = Look(marker="o", width=0, size=10)
_LONGEST_VALUE = 12  # letters; longer values are numbered as in the sweep's table


@dataclass(frozen=True)
class Swept:
    """The numbers of one panel, which shows one swept key on one data set or function.

    Any other key is at its chosen value, or else at its first.
    """

    dataset: str
    key: str
    values: list[str]
    quantity: AxisQuantity
    lines: dict[str, dict[int, float]]  # for each method, its mean by the index of the value
    chosen: dict[str, int]


def swept_panels(analysis: Analysis, problems: Sequence[ProblemResults]) -> dict[str, list[Swept]]:
    """Return the panels of each data set or function, by its label without what a sweep added to that."""
    variants: dict[str, list[ProblemResults]] = defaultdict(list)
    for problem in problems:
        variants[problem.tried[0].experiment.family[0]].append(problem)
    sweep = analysis.study.sweep
    panels = {name: [_swept(sweep, key, name, group) for key in sweep] for name, group in variants.items()}
    return {name: drawn for name, group in panels.items() if (drawn := [each for each in group if each.lines])}


def _swept(sweep: dict[str, list[str]], key: str, dataset: str, problems: list[ProblemResults]) -> Swept:
    """Return each method's mean criterion at each value of one swept key, the others at their chosen or first."""
    values, first = sweep[key], {other: own[0] for other, own in sweep.items()}
    with suppress(ValueError):
        values = sorted(values, key=float)
    lines: dict[str, dict[int, float]] = defaultdict(dict)
    chosen = {}
    for problem in (problem for problem in problems if problem.criterion == problems[0].criterion):
        for entry, mean in mean_criteria(problem).items():
            family, point = entry.experiment.family[1], entry.experiment.point
            best = setting_of(problem, problem.chosen[family]) if family in problem.chosen else {}
            held = first | best
            if point.get(key) in values and all(point[other] == held.get(other) for other in point if other != key):
                lines[family][values.index(point[key])] = mean if abs(mean) < INFEASIBLE / 2 else np.nan
                if key in best and entry is problem.chosen_with_result.get(family):
                    chosen[family] = values.index(point[key])
    varied = {family: own for family, own in lines.items() if len(own) > 1}
    return Swept(dataset, key, values, AxisQuantity.of(problems[0].criterion, problems[0]), varied, chosen)


def sweep_chart(swept: list[Swept], voice: Voice) -> Chart:
    """Return a panel for each swept key, with a line for each method and a ring at its chosen value."""
    panels, several = [], len({panel.dataset for panel in swept}) > 1
    for panel in swept:
        lines = {family: (sorted(means), [means[x] for x in sorted(means)]) for family, means in panel.lines.items()}
        rings = [Line([x], [panel.lines[family][x]], _CHOSEN) for family, x in panel.chosen.items() if family in lines]
        names = [one_line(voice.words.value(value)) for value in panel.values]
        if max(map(len, names)) > _LONGEST_VALUE:
            names = [f"({number})" for number in range(1, len(names) + 1)]
        x, y = Axis(_title(panel.key, voice), names=names), voice.axis(panel.quantity, panel.dataset)
        title = voice.name(panel.dataset) if several else ""
        panels.append(Panel(x, y, [*voice.lines(lines, every_point=True), *rings], title))
    keys = voice.keys(label for panel in swept for label in panel.lines)
    keys += [(voice("chosen"), _CHOSEN)] if any(panel.chosen for panel in swept) else []
    return Chart(panels, keys, widest=36, aspect=0.55 if len(panels) == 1 else 0.75)


def sweep_facts(swept: list[Swept], voice: Voice) -> dict[str, Any]:
    """Return a sweep figure's caption values: the `quantity` on the y axis, the swept `keys`, and `notes`."""
    keys = list(dict.fromkeys(one.key for one in swept))
    names, notes = list(map(voice.words.setting, keys)), voice.words.remarks(other_settings=len(keys) > 1)
    return {"quantity": voice.quantity(swept[0].quantity), "keys": names, "notes": notes}


def _title(key: str, voice: Voice) -> str:
    """Return the axis title for a dotted swept key, naming the algorithm that it belongs to, if any."""
    owners = [voice.label(owner) for owner in key.split(".")[:-1] if owner not in _SECTIONS]
    return voice(
        "setting_of" if owners else "setting", word=voice.words.setting(key), owners=voice.words.series(owners)
    )

"""Charts of how a search goes. Each function gives a chart and its caption."""

from dataclasses import replace

import numpy as np

from nnbench.analysis.plots.functions import OnFunction, TargetsReached
from nnbench.analysis.plots.progress import Arrivals, Convergence, ErrorBySize
from nnbench.report.escape import one_line
from nnbench.report.figures.chart import Axis, Chart, Key, Label, Line, Look, Mark, Panel
from nnbench.report.figures.voice import EDGES, GUIDE, Voice, has_bands

_STAGE = Look(marker="X", width=0, size=6.5, filled=True)
_UNEVEN = 5  # if one line is this many times as long as another, the cost is on a logarithmic axis


def convergence(numbers: Convergence, voice: Voice) -> tuple[Chart, str]:
    panels, y = [], replace(voice.axis(numbers.quantity, "loss"), scale="log")
    for unit, lines in numbers.lines.items():
        ends = [line.x[-1] for line in lines.values()]
        log = max(ends) > _UNEVEN * max(min(ends), 1)
        marks = voice.spreads(lines) + _targets(numbers.targets)
        for label, places in numbers.stages[unit].items():
            at = np.interp(places, lines[label].x, lines[label].median)
            marks.append(Line(places, at, replace(_STAGE, colour=voice.looks[label].colour)))
        panels.append(Panel(Axis(voice(unit), "log" if log else "whole"), y, marks))
    staged = any(numbers.stages[unit].values())
    keys = voice.keys(lines) + _target_key(numbers.targets, voice) + [(voice("stage"), _STAGE)] * staged
    caption = voice("convergence", quantity=voice.quantity(numbers.quantity), bands=has_bands(lines), staged=staged)
    return Chart(panels, keys, narrowest=20), caption


def target(numbers: Arrivals, voice: Voice) -> tuple[Chart, str]:
    panels, y = [], Axis(voice("arrived"), percent=True, limits=(0, 1))
    for unit, runs in numbers.times.items():
        end, lines = max(numbers.ends[unit], 2), {}
        first = min(*(max(times[0], 1) for times in runs.values()), end) / 2
        for label, times in runs.items():
            x = np.array([first, *times[np.isfinite(times)].clip(min=first), end])
            lines[label] = x.repeat(2)[1:-1], np.arange(len(x) - 1).repeat(2) / len(times)
        panels.append(Panel(Axis(voice(unit), "auto"), y, voice.lines(lines)))
    return Chart(panels, voice.keys(runs), narrowest=20), voice("target")


def size(numbers: ErrorBySize, voice: Voice) -> tuple[Chart, str]:
    marks = voice.spreads(numbers.lines, every_point=True) + _targets(numbers.targets)
    panel = Panel(Axis(voice("hidden"), "whole"), voice.axis(numbers.quantity), marks)
    caption = voice("size", quantity=voice.quantity(numbers.quantity), bands=has_bands(numbers.lines))
    return Chart([panel], voice.keys(numbers.lines) + _target_key(numbers.targets, voice)), caption


def function_convergence(functions: list[OnFunction], voice: Voice) -> tuple[Chart, str]:
    panels = []
    for function in functions:
        marks = voice.lines({label: (line.x, line.median) for label, line in function.curves.items()})
        end, y = max(line.x[-1] for line in function.curves.values()), voice.axis(function.quantity)
        if not any(np.isfinite(line.median).any() for line in function.curves.values()):
            marks, y = [Label(end / 2, 0, voice("none_feasible"))], replace(y, scale="none", limits=(-1, 1))
        panels.append(Panel(Axis(voice("evaluations"), "whole", limits=(0, end)), y, marks, one_line(function.label)))
    keys = voice.keys(label for function in functions for label in function.curves)
    caption = voice("function_convergence", losses={function.quantity.loss for function in functions})
    return Chart(panels, keys, aspect=0.72), caption


def function_targets(suites: list[TargetsReached], voice: Voice) -> tuple[Chart, str]:
    panels = [
        Panel(
            Axis(voice("evaluations"), "log"),
            Axis(voice("reached"), percent=True, limits=(0, 1)),
            voice.lines({label: (suite.evaluations, shares) for label, shares in suite.shares.items()}),
            voice("suite", suite=suite.suite, shifted=suite.shifted, functions=suite.functions),
        )
        for suite in suites
    ]
    keys = voice.keys(label for suite in suites for label in suite.shares)
    return Chart(panels, keys, narrowest=22), voice("function_targets")


def _targets(targets: list[float]) -> list[Mark]:
    return [Line(EDGES, (level, level), GUIDE) for level in targets]


def _target_key(targets: list[float], voice: Voice) -> list[Key]:
    return [(voice("target_line"), GUIDE)] if targets else []

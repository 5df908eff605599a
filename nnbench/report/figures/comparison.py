"""Charts that set final scores side by side. Each function gives a chart and its caption."""

from dataclasses import replace
from math import ceil

import numpy as np

from nnbench.analysis.plots.common import Box
from nnbench.analysis.plots.functions import OnFunction
from nnbench.analysis.plots.scores import Boxes, Horizons, MeanRanks, Swept
from nnbench.report.escape import one_line
from nnbench.report.figures.chart import Area, Axis, Chart, Label, Line, Look, Mark, Panel
from nnbench.report.figures.voice import EDGES, GUIDE, Voice, has_bands

_THIN, _MEDIAN = Look(width=0.6), Look(width=1.4)
_MOST_DOTS = 100  # runs; of more, only the outliers are drawn
_SECTIONS = ("network", "budget", "split", "dataset")


def boxplot(numbers: Boxes, voice: Voice) -> tuple[Chart, str]:
    every = max(len(box.values) for box in numbers.boxes.values()) <= _MOST_DOTS
    marks: list[Mark] = []
    for row, (label, box) in enumerate(numbers.boxes.items()):
        marks += [replace(mark, x=mark.y, y=mark.x) for mark in _box(box, row, voice, label, every=every)]
    keys = []
    if numbers.linear is not None:
        marks.append(Line((numbers.linear,) * 2, EDGES, GUIDE))
        keys.append((voice("linear"), GUIDE))
    panel = Panel(voice.axis(numbers.quantity), Axis(names=[voice.name(label) for label in numbers.boxes]), marks)
    height = max(4, len(numbers.boxes) * (2.2 if len(numbers.boxes) <= 12 else 1.5))
    caption = voice("boxplot", quantity=voice.quantity(numbers.quantity), every=every)
    return Chart([panel], keys, widest=44, height=height), caption


def function_boxplot(functions: list[OnFunction], voice: Voice) -> tuple[Chart, str]:
    labels = list(dict.fromkeys(label for function in functions for label in function.curves))
    panels, x = [], Axis(names=[voice.name(label) for label in labels])
    for function in functions:
        marks: list[Mark] = []
        for label, box in function.boxes.items():
            marks += _box(box, labels.index(label), voice, label, every=False)
        for label, count in function.infeasible.items():
            marks.append(Label(labels.index(label), np.inf, f"({count})", hang=0, size=0.8))
        y = replace(voice.axis(function.quantity), headroom=bool(function.infeasible))
        panels.append(Panel(x, y if function.boxes else replace(y, scale="none"), marks, one_line(function.label)))
    losses, infeasible = {f.quantity.loss for f in functions}, any(function.infeasible for function in functions)
    caption = voice("function_boxplot", losses=losses, infeasible=infeasible)
    return Chart(panels, narrowest=max(14.5, 5 + 1.1 * len(labels)), aspect=0.72), caption


def _box(box: Box, at: int, voice: Voice, label: str, *, every: bool) -> list[Line | Area]:
    """Upright."""
    (low, median, high), left, right, gap = box.quartiles, at - 0.32, at + 0.32, np.nan
    x, y = [left, right, right, left, left], [low, low, high, high, low]
    dots = box.values if every else box.outliers
    scatter = 0.44 * (np.arange(len(dots)) * 0.618 + 0.5) % 0.44 - 0.22 if every else np.zeros(len(dots))
    return [
        Area(x, y, voice.looks[label].colour, 0.6 if voice.looks[label].filled and not every else 0.25),
        Line([*x, gap, at, at, gap, at, at], [*y, gap, box.whiskers[0], low, gap, high, box.whiskers[1]], _THIN),
        Line(at + scatter, dots, voice.marks_of(label, 0.65)),
        Line((left, right), (median, median), _MEDIAN),
    ]


def horizon(numbers: Horizons, voice: Voice) -> tuple[Chart, str]:
    few = all(len(line.x) <= 16 for line in numbers.lines.values())
    panel = Panel(
        Axis(voice("ahead"), "whole"), voice.axis(numbers.quantity), voice.spreads(numbers.lines, every_point=few)
    )
    caption = voice("horizon", quantity=voice.quantity(numbers.quantity), bands=has_bands(numbers.lines))
    return Chart([panel], voice.keys(numbers.lines)), caption


def sweep(swept: list[Swept], voice: Voice) -> tuple[Chart, str]:
    several = len({one.dataset for one in swept}) > 1
    panels = [
        Panel(
            Axis(_setting(one.key, voice), names=[one_line(value) for value in one.values]),
            voice.axis(one.quantity, one.dataset),
            voice.spreads(one.lines, every_point=True),
            one_line(one.dataset) * several,
        )
        for one in swept
    ]
    caption = voice(
        "sweep",
        quantity=voice.quantity(swept[0].quantity),
        bands=all(has_bands(one.lines) for one in swept),
        validated=swept[0].quantity.score.part == "validation",
        others=len({one.key for one in swept}) > 1,
    )
    return Chart(panels, voice.keys(label for one in swept for label in one.lines)), caption


def _setting(key: str, voice: Voice) -> str:
    *owners, name = key.split(".")
    word = voice.words.setting(name).capitalize()
    return voice("setting", word=word, owners=[voice.name(owner) for owner in owners if owner not in _SECTIONS])


def critical_difference(numbers: MeanRanks, voice: Voice) -> tuple[Chart, str]:
    """Demšar's diagram. Down the page, it counts in ems."""
    count, names = len(numbers.mean_ranks), [voice.name(label) for label in numbers.mean_ranks]
    half, length = ceil(count / 2), count - 1
    # The axis takes the middle third. A letter is about 0.75 em wide at most, and a Chinese character has three bytes.
    width, room = min(voice.width, 56), 0.24
    lines = ceil(max(0.45 * len(name) + 0.3 * len(name.encode()) for name in names) / (room * width))
    pitch, top = 1.25 * min(4, lines + (lines > 1)) + 0.4, 1.6 + 0.6 * len(numbers.groups)
    ticks = range(1, count + 1, ceil(count * 4 / width))
    marks: list[Mark] = [
        Line((1, count), (0, 0), _THIN),
        Label((1 + count) / 2, 2.5, voice("rank", cd=numbers.critical_difference)),
    ]
    marks += [Line((tick, tick), (0, 0.35), _THIN) for tick in ticks]
    marks += [Label(tick, 1.1, str(tick), size=0.9) for tick in ticks]
    for k, (name, (label, rank)) in enumerate(zip(names, numbers.mean_ranks.items(), strict=True)):
        left, look = k < half, voice.looks[label]
        edge, depth = 1 - 0.24 * length if left else count + 0.24 * length, -top - pitch * min(k, count - 1 - k)
        marks.append(Line((rank, rank, edge), (0, depth, depth), Look(look.colour, width=0.7 * look.width)))
        marks.append(Line([rank], [0], voice.marks_of(label)))
        marks.append(Label(edge + (-0.03 if left else 0.03) * length, depth, name, align=left, room=room))
        marks.append(Label(edge, depth, f"{rank:.2f}", align=not left, hang=1, size=0.9))
    for level, (first, last) in enumerate(numbers.groups):
        ends = (first - 0.012 * length, last + 0.012 * length)
        marks.append(Line(ends, (-0.7 - 0.6 * level,) * 2, Look(width=2.4)))
    bottom = top + pitch * (half - 0.5)
    x = Axis(scale="none", limits=(1 - length, count + length))
    panel = Panel(x, Axis(scale="none", limits=(-bottom, 3)), marks)
    return Chart([panel], widest=width, height=bottom + 3), voice("critical_difference", problems=numbers.problems)

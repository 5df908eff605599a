"""Figures of how training goes: against steps, evaluations and size."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from nnbench.report.figures import style

_UNITS = ("step", "evaluations")


def _rows_of_lines(labels: list[str]) -> tuple[Figure, Iterator[tuple[Any, list[str]]]]:
    """A row of two panels for every six algorithms, since more lines cannot be told apart."""
    rows = -(-len(labels) // style.LINES_PER_PANEL)
    size = -(-len(labels) // rows)
    groups = [labels[start : start + size] for start in range(0, len(labels), size)]
    figure = Figure((style.WIDTH, 2.7 if rows == 1 else 2.3 * len(groups)), layout="constrained")
    return figure, zip(figure.subplots(len(groups), 2, squeeze=False, sharey="row"), groups, strict=True)


def _cost_axis(axes: Axes, unit: int, ends: list[float]) -> None:
    axes.set_xlabel(_UNITS[unit])
    if max(ends) > 5 * max(min(ends), 1):
        style.use_log(axes.xaxis, 1, max(ends))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))


def convergence(lines: dict[str, list[dict[str, Any]]], targets: list[float]) -> Figure:
    figure, rows = _rows_of_lines(list(lines))
    for pair, labels in rows:
        losses = [value for label in labels for value in lines[label][1]["quartiles"][1]] + targets
        for unit, axes in enumerate(pair):
            _cost_axis(axes, unit, [lines[label][unit]["x"][-1] for label in labels])
            style.use_log(axes.yaxis, min(losses), max(losses))
            handles = []
            for index, label in enumerate(labels):
                line = lines[label][unit]
                x, quartiles = np.array(line["x"]), np.array(line["quartiles"])
                shown = x > 0 if axes.get_xscale() == "log" and x[-1] > 0 else np.ones(len(x), bool)
                every = (0.04 * index, 0.25) if np.ptp(x[shown]) else 1
                handles.append(style.banded_line(axes, x[shown], quartiles[:, shown], index, every))
                at = np.interp(line["stages"], x, quartiles[1])
                axes.plot(
                    line["stages"],
                    at,
                    "D",
                    markersize=5.5,
                    color="white",
                    markeredgecolor=style.COLOURS[index],
                    zorder=5,
                )
            marks = [style.target_line(axes, target) for target in targets]
        names = [*labels, *["target"] * bool(marks)]
        handles += marks[:1]
        if any(lines[label][0]["stages"] for label in labels):
            handles += pair[1].plot([], [], "D", markersize=5.5, color="white", markeredgecolor="black")
            names.append("next stage")
        pair[0].set_ylabel("training MSE (median, quartiles)")
        style.legend(pair[1], handles, names)
    return figure


def target(times: dict[str, list[list[float]]], ends: list[float]) -> Figure:
    figure, rows = _rows_of_lines(list(times))
    for pair, labels in rows:
        for unit, axes in enumerate(pair):
            handles, end = [], max(ends[unit], 2)
            first = min(min(max(times[label][unit][0], 1) for label in labels), end) / 2
            for index, label in enumerate(labels):
                reached = [max(time, first) for time in times[label][unit] if np.isfinite(time)]
                share = np.array([0, *range(1, len(reached) + 1), len(reached)]) / len(times[label][unit])
                handles += axes.step(
                    [first, *reached, end],
                    share,
                    where="post",
                    markevery=[-1],
                    clip_on=False,
                    **style.line_style(index),
                )
            style.use_log(axes.xaxis, first, end)
            axes.set(xlabel=_UNITS[unit], ylim=(-0.03, 1.03))
            axes.grid(True)
        pair[0].yaxis.set_major_formatter(PercentFormatter(1))
        pair[0].set_ylabel("runs that have reached the target")
        style.legend(pair[1], handles, labels)
    return figure


def size(lines: dict[str, dict[str, Any]], title: str, target: float | None) -> Figure:
    figure, (axes,) = style.panels(1, 2.7, panel_width=5.0)
    handles = [style.banded_line(axes, line["x"], line["quartiles"], k) for k, line in enumerate(lines.values())]
    style.log_if_wide(
        axes.yaxis,
        [value for line in lines.values() for value in line["quartiles"][1]] + [target] * bool(target),
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="hidden units", ylabel=f"{title} (median, quartiles)")
    marks = [style.target_line(axes, target)] if target else []
    style.legend(axes, handles + marks, [*lines, *["target"] * len(marks)])
    return figure

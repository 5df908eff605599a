"""Figures that set final scores side by side."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from nnbench.report.figures import style


def boxplot(values: dict[str, list[float]], title: str, linear: float | None) -> Figure:
    names = [style.wrapped(label, 44) for label in values]
    lines = max(name.count("\n") + 1 for name in names)
    figure, (axes,) = style.panels(1, 0.9 + len(values) * (0.12 + 0.13 * lines), panel_width=6.0)
    axes.boxplot(
        list(values.values()),
        orientation="horizontal",
        tick_labels=names,
        widths=0.6,
        showfliers=False,
        showcaps=False,
        medianprops={"color": style.COLOURS[1], "linewidth": 2.0},
        boxprops={"linewidth": 0.8},
        whiskerprops={"linewidth": 0.8},
    )
    every = [value for runs in values.values() for value in runs]
    heights = np.concatenate(
        [row + np.linspace(-0.2, 0.2, len(runs)) for row, runs in enumerate(values.values(), start=1)]
    )
    axes.plot(every, heights, ".", markersize=3, markeredgewidth=0, color=style.COLOURS[0], alpha=0.7)
    if linear is not None:
        mark = axes.axvline(linear, color="#555555", linewidth=0.9, linestyle="--")
        figure.legend([mark], ["linear predictor (median)"], loc="outside upper right")
    style.log_if_wide(axes.xaxis, every)
    axes.invert_yaxis()
    axes.set_xlabel(title)
    axes.grid(True, axis="x")
    return figure


def sweep(panels: dict[str, dict[str, Any]], title: str) -> Figure:
    figure, grid = style.panels(len(panels), 2.4, across=2, panel_width=4.2)
    families = list(dict.fromkeys(label for panel in panels.values() for label in panel["lines"]))
    for axes, (key, panel) in zip(grid, panels.items(), strict=True):
        lines = panel["lines"]
        handles = [
            style.banded_line(axes, line["x"], line["quartiles"], families.index(label))
            for label, line in lines.items()
        ]
        style.log_if_wide(axes.yaxis, [value for line in lines.values() for value in line["quartiles"][1]])
        every = -(-len(panel["values"]) // 8)
        axes.set_xticks(
            range(len(panel["values"]))[::every],
            [style.wrapped(value, 14) for value in panel["values"][::every]],
        )
        axes.set(xlabel=style.wrapped(key, 36), ylabel=f"{title}\n(median, quartiles)")
        style.legend(axes, handles, list(lines))
    return figure


def critical_difference(labels: list[str], ranks: list[float], critical: float) -> Figure:
    """Demšar's diagram; `ranks` are in rising order."""
    count, half = len(labels), -(-len(labels) // 2)
    reach = [max(j for j in range(count) if ranks[j] - rank <= critical) for rank in ranks]
    cliques = [(i, j) for i, j in enumerate(reach) if j > i and (i == 0 or j > reach[i - 1])]
    top = 0.4 + 0.35 * len(cliques)
    names = [style.wrapped(label, 40) for label in labels]
    pitch = max(name.count("\n") + 1 for name in names)
    figure, (axes,) = style.panels(1, 0.9 + 0.2 * (top + half * pitch), panel_width=style.WIDTH)
    for k, (name, rank) in enumerate(zip(names, ranks, strict=True)):
        left = k < half
        edge, depth = (0.9 if left else count + 0.1), top + pitch * (k if left else count - 1 - k) + 0.4
        axes.plot([rank, rank, edge], [0, depth, depth], color="black", linewidth=0.7, clip_on=False)
        text = f"{name} ({rank:.2f}) " if left else f" ({rank:.2f}) {name}"
        axes.text(edge, depth, text, ha="right" if left else "left", va="center")
    for level, (i, j) in enumerate(cliques):
        pad = 0.008 * count
        axes.plot([ranks[i] - pad, ranks[j] + pad], [0.4 + 0.35 * level] * 2, color=style.COLOURS[1], linewidth=2.5)
    axes.set(
        xlim=(0.9, count + 0.1),
        ylim=(top + half * pitch, 0),
        yticks=[],
        xticks=range(1, count + 1, -(-count // 20)),
    )
    axes.xaxis.tick_top()
    axes.spines[:].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.set_title(f"mean rank; a bar joins those within CD = {critical:.2f}")
    return figure

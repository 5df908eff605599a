"""Figures of one run: its curve, its outputs against the targets, its confusions."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from nnbench.report.figures import style


def fit(panels: dict[str, dict[str, Any]], names: list[str]) -> Figure:
    figure, grid = style.panels(len(panels), 2.6, sharey=True)
    for axes, (title, panel) in zip(grid, panels.items(), strict=True):
        handles = axes.plot(*panel["samples"], "o", markersize=3, fillstyle="none", markeredgewidth=0.6, color="black")
        handles += axes.plot(*panel["curve"], color=style.COLOURS[1])
        axes.set(title=style.wrapped(title), xlabel=style.wrapped(names[0]))
        axes.locator_params(nbins=5)
        if axes.get_subplotspec().is_first_col():  # type: ignore[union-attr]
            axes.set_ylabel(style.wrapped(names[1]))
    figure.legend(handles, ["training samples", "network"], loc="outside lower center", ncols=2)
    return figure


def regression(panels: list[dict[str, Any]]) -> Figure:
    figure, grid = style.panels(len(panels), 2.7, panel_width=2.9)
    for axes, panel in zip(grid, panels, strict=True):
        target, output = np.array(panel["target"], float), np.array(panel["output"], float)
        ends = [np.nanmin([target, output]), np.nanmax([target, output])]
        axes.plot(ends, ends, color="#777777", linewidth=0.8, linestyle="--")
        axes.plot(target, output, "o", markersize=3, fillstyle="none", markeredgewidth=0.7, color=style.COLOURS[0])
        correlation = "R is not defined" if panel["r"] is None else f"R = {panel['r']:.4f}"
        axes.text(0.04, 0.97, correlation, transform=axes.transAxes, va="top")
        name = panel["name"]
        axes.set(
            title=style.wrapped(panel["title"]),
            xlabel=style.wrapped(f"true {name}"),
            ylabel=style.wrapped(f"predicted {name}"),
        )
        axes.locator_params(nbins=4)
    return figure


def confusion(panels: dict[str, list[list[int]]], labels: list[str]) -> Figure:
    many = len(labels) > 6
    side = 2.5 if not many else 3.4 if len(labels) <= 12 else 6.5
    figure, grid = style.panels(len(panels), side, across=int(style.WIDTH // (side - 0.2)), panel_width=side + 0.5)
    names = [style.wrapped(label, 14) for label in labels]
    slanted: dict[str, Any] = (
        {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if sum(len(n.encode()) for n in names) > 20 else {}
    )
    for axes, (title, rows) in zip(grid, panels.items(), strict=True):
        counts = np.array(rows)
        axes.pcolormesh(range(len(labels)), range(len(labels)), counts, cmap="Blues", vmin=0)
        for true, predicted in zip(*np.nonzero(counts), strict=True):
            colour = "white" if counts[true, predicted] > counts.max() / 2 else "black"
            axes.text(
                predicted,
                true,
                counts[true, predicted],
                ha="center",
                va="center",
                color=colour,
                fontsize=7 if many else 8,
            )
        axes.invert_yaxis()
        axes.set_xticks(range(len(labels)), names, **slanted)
        axes.set(title=style.wrapped(title), xlabel="predicted class")
        axes.spines[:].set_visible(True)
        if axes.get_subplotspec().is_first_col():  # type: ignore[union-attr]
            axes.set_yticks(range(len(labels)), names)
            axes.set_ylabel("true class")
        else:
            axes.set_yticks([])
    return figure

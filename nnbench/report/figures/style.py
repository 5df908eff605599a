"""What all figures share. Lines differ in colour, dashes and marker, so they survive grey print."""

import textwrap
from collections.abc import Sequence
from math import floor, log10
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from nnbench.report.escape import one_line

WIDTH = 7.0  # inches: a journal's page
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00")  # Okabe and Ito
_DASHES = ("-", "--", "-.", ":", (0, (6, 1.5)), (0, (3, 1, 1, 1, 1, 1)))
_MARKERS = "os^vXP"
LINES_PER_PANEL = len(COLOURS)

SETTINGS = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.5,
    "axes.axisbelow": True,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "legend.handlelength": 3.0,
    "text.parse_math": False,  # a label such as $x$ is text
}

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def line_style(index: int) -> dict[str, Any]:
    index %= LINES_PER_PANEL
    return {"color": COLOURS[index], "linestyle": _DASHES[index], "marker": _MARKERS[index]}


def wrapped(label: str, width: int = 28) -> str:
    lines = [textwrap.fill(one_line(line), width, max_lines=4, placeholder="…") for line in label.split("\n")[:3]]
    return "\n".join(lines)


def panels(
    count: int, height: float, across: int = 3, panel_width: float = 3.2, **shared: Any
) -> tuple[Figure, list[Axes]]:
    across = 2 if count == 4 else min(count, across)
    down = -(-count // across)
    figure = Figure((min(WIDTH, panel_width * across), height * down), layout="constrained")
    axes = list(figure.subplots(down, across, squeeze=False, **shared).flat)
    for unused in axes[count:]:
        unused.remove()
    return figure, axes[:count]


def banded_line(axes: Axes, x: Any, quartiles: Any, index: int, every: Any = 1) -> Any:
    style = line_style(index)
    axes.fill_between(x, quartiles[0], quartiles[2], color=style["color"], alpha=0.13, linewidth=0)
    axes.grid(True)
    return axes.plot(x, quartiles[1], markevery=every, **style)[0]


def legend(axes: Axes, handles: Sequence[Any], labels: Sequence[str]) -> None:
    """Beside the panel, where it hides no line."""
    made = axes.legend(handles, ["-"] * len(handles), loc="upper left", bbox_to_anchor=(1.0, 1.0), borderaxespad=0.4)
    for text, label in zip(made.get_texts(), labels, strict=True):
        text.set_text(wrapped(label, 22))  # set afterwards, as Matplotlib hides labels that start with _


def target_line(axes: Axes, target: float) -> Any:
    return axes.axhline(target, color="#777777", linewidth=0.8, linestyle=(0, (8, 3)))


def use_log(axis: Axis, low: float, high: float) -> None:
    """Ticks in plain text: Matplotlib's own need mathtext, which is off for the labels' sake, and slow."""
    assert isinstance(axis.axes, Axes)
    axis.axes.set(**{f"{axis.axis_name}scale": "log"})  # type: ignore[attr-defined]
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 30 * low else (1,), numticks=7))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(_power_of_ten))


def _power_of_ten(value: float, _: int) -> str:
    exponent = floor(log10(value) + 1e-9)
    if 0 <= exponent <= 3:
        return f"{value:.6g}"
    mantissa = f"{value / 10.0**exponent:.3g}"
    return ("" if mantissa == "1" else f"{mantissa}×") + "10" + str(exponent).translate(_SUPERSCRIPTS)


def log_if_wide(axis: Axis, values: Sequence[float]) -> None:
    if min(values) > 0 and max(values) > 20 * min(values):
        use_log(axis, min(values), max(values))

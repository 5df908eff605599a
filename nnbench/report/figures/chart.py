"""A chart describes a figure as plain data, with all its words and nothing of Matplotlib.

What is not in a chart cannot change its picture, so a chart's digest says whether it must be drawn again.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

POINTS_PER_CM = 72 / 2.54


@dataclass(frozen=True)
class Look:
    """The style of a line and its marks. Sizes are in points, for a font of 8 points."""

    colour: str = "#000000"
    marker: str = ""  # Matplotlib's code
    dashes: tuple[float, ...] = ()
    width: float = 1.0  # of the line; 0 for marks alone
    size: float = 3.8  # of the marks
    filled: bool = False


@dataclass(frozen=True)
class Line:
    """A line or a set of marks. NaN makes a gap, and an infinite coordinate stands for the panel's edge."""

    x: ArrayLike
    y: ArrayLike
    look: Look
    stagger: float | None = None  # a few marks along the line, starting at this share of their distance; else all


@dataclass(frozen=True)
class Area:
    """A filled polygon."""

    x: ArrayLike
    y: ArrayLike
    colour: str
    tint: float = 1.0  # its opacity


@dataclass(frozen=True)
class Label:
    x: float
    y: float
    text: str
    align: float = 0.5  # the share of the text that lies left of x
    hang: float = 0.5  # and above y
    room: float = 1.0  # the share of the panel's width that it may take
    colour: str = "#000000"
    size: float = 1.0  # times the font's
    shrinks: bool = False  # to fit its room, where another is broken into lines


Mark = Line | Area | Label
Key = tuple[str, Look | Area]  # a line of a legend


@dataclass(frozen=True)
class Axis:
    title: str = ""
    # auto: logarithmic if the values span much and none is negative. There, 0 has a tick of its own.
    scale: Literal["linear", "whole", "auto", "log", "date", "none"] = "linear"
    percent: bool = False
    names: Sequence[str] = ()  # in place of numbers, at 0, 1, ...; a y axis counts them downwards
    limits: tuple[float, ...] = ()  # the values that it must span; else those of the marks
    group: str | None = None  # axes of one group get the same limits, on all pages
    headroom: bool = False  # for labels along the upper edge


@dataclass(frozen=True)
class Panel:
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    title: str = ""
    keys: Sequence[Key] = ()  # a legend of its own, above it


@dataclass(frozen=True)
class Chart:
    """A grid of panels with one legend.

    Sizes are in ems, so that a narrower figure or a larger font gives fewer panels in a row.
    """

    panels: Sequence[Panel]
    keys: Sequence[Key] = ()
    narrowest: float = 14.5  # a panel with its labels
    widest: float = 32
    aspect: float = 0.75  # a panel's height over its width
    height: float | None = None  # in place of that
    across: int | None = None  # panels in a row; else by their width

    def columns(self, width: float) -> int:
        """Return the number of panels in a row.

        It is `across` if that is set. Otherwise it is as many as fit the width, or fewer if that needs no more rows.
        """
        rows = ceil(len(self.panels) / max(1, width // self.narrowest))
        return self.across or ceil(len(self.panels) / rows)

    def cut(self, width: float, height: float) -> list["Chart"]:
        """Cut the chart into evenly filled pages of about that size. All keep the same size of panel."""
        columns = self.columns(width)
        high = self.height or self.aspect * (min(width / columns, self.widest) - 4.5)
        rows = max(1, int(height // (high + 4.2 + 2.2 * max(len(panel.keys) for panel in self.panels))))
        pages = ceil(len(self.panels) / (rows * columns))
        size = columns * ceil(len(self.panels) / (pages * columns))
        panels = _with_limits(self.panels)
        return [replace(self, panels=panels[at : at + size], across=columns) for at in range(0, len(panels), size)]

    def texts(self) -> Iterator[str]:
        """Yield every text of the chart: legend entries, titles, names along the axes, and labels."""
        yield from (text for text, _ in self.keys)
        for panel in self.panels:
            yield from (panel.title, panel.x.title, panel.y.title, *panel.x.names, *panel.y.names)
            yield from (text for text, _ in panel.keys)
            yield from (mark.text for mark in panel.marks if isinstance(mark, Label))


def _with_limits(panels: Sequence[Panel]) -> list[Panel]:
    """Return the panels with limits on each numeric axis that has none.

    The limits are the least, the least positive and the greatest value of the axis's group.
    """
    values: dict[object, list[np.ndarray]] = defaultdict(lambda: [np.empty(0)])
    for k, panel in enumerate(panels):
        for side in "xy":
            values[getattr(panel, side).group or (k, side)] += [np.ravel(getattr(mark, side)) for mark in panel.marks]
    limits = {}
    for group, parts in values.items():
        finite = (every := np.concatenate(parts))[np.isfinite(every)]
        extremes = (finite.min(), finite[finite > 0].min(initial=finite.max()), finite.max()) if len(finite) else (0, 1)
        limits[group] = tuple(map(float, extremes))

    def spanning(axis: Axis, own_group: tuple[int, str]) -> Axis:
        """Return the axis with the limits of its group, unless it has limits or names of its own."""
        return axis if axis.limits or axis.names else replace(axis, limits=limits[axis.group or own_group])

    return [replace(p, x=spanning(p.x, (k, "x")), y=spanning(p.y, (k, "y"))) for k, p in enumerate(panels)]

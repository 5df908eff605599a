"""This module places a chart's panels, labels and legend. All lengths are in ems, from the top left corner."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from string import ascii_lowercase

import numpy as np

from nnbench.arrays import Floats
from nnbench.report.figures.chart import Area, Chart, Key, Label, Line, Look, Mark
from nnbench.report.figures.drawing.scales import Scale, Ticks
from nnbench.report.figures.drawing.sheet import LEADING, Sheet, height

_FRAME, _GRID = Look(width=0.6), Look("#e8e8e8", width=0.4)
_SMALL = 0.9  # the size of tick labels
_TICK, _PAD, _GAP = 0.3, 0.55, 0.9  # a tick's length; from the frame to its label; between panels
_SAMPLE = 3.0  # the length of a line in the legend
_MARK_DISTANCE = 5.0


@dataclass(frozen=True)
class _Frame:
    """The rectangle of one panel on the sheet, with the scales of its axes."""

    left: float
    top: float
    width: float
    height: float
    x: Scale
    y: Scale

    def at(self, x: Floats, y: Floats) -> Floats:
        """Convert places between 0 and 1 along the axes to points on the sheet, of shape (count, 2)."""
        down = y if self.y.axis.names else 1 - y
        return np.column_stack([self.left + x * self.width, self.top + down * self.height])

    def points(self, mark: Mark) -> Floats:
        """Convert a mark's data coordinates to points on the sheet, in ems, of shape (count, 2)."""
        return self.at(self.x.place(mark.x).ravel(), self.y.place(mark.y).ravel())


def lay_out(chart: Chart, sheet: Sheet, widest: float) -> tuple[float, float]:
    """Put the chart on the sheet, at most `widest` ems wide, and return its width and height in ems."""
    panels, columns = chart.panels, chart.columns(widest)
    scales = [(Scale.of(panel.x), Scale.of(panel.y)) for panel in panels]
    width = min(widest, columns * chart.widest)
    cell = width / columns
    # What a panel's neighbour to the left or below says already is not said again.
    left_of = [panels[k - 1].y if k % columns else None for k in range(len(panels))]
    below = [panels[k + columns].x if k + columns < len(panels) else None for k in range(len(panels))]
    guess = chart.height or chart.aspect * (cell - 4)
    y_ticks = [_y_ticks(sheet, y, guess, cell) for _, y in scales]
    y_titles = [
        "" if other and other.title == panel.y.title else sheet.wrapped(panel.y.title, guess + 2, most=3)
        for panel, other in zip(panels, left_of, strict=True)
    ]
    for k, panel in enumerate(panels):
        if panel.y == left_of[k]:
            y_ticks[k] = [(place, "") for place, _ in y_ticks[k]]
    margins = []  # of each column: the width of its tick labels, and of all that stands left of its panels
    for column in range(columns):
        labels = max((sheet.width(text, _SMALL) for ticks in y_ticks[column::columns] for _, text in ticks), default=0)
        margins.append(
            (labels, labels + _PAD + 0.3 + max(height(title) for title in ["", *y_titles[column::columns]]) * 1.2)
        )
    wide = max(2.0, (width - sum(margin for _, margin in margins) - _GAP * columns) / columns)
    named = [len(ticks) * max(height(text) for _, text in ticks) for ticks in y_ticks if panels[0].y.names]
    high = max([chart.height or chart.aspect * wide, *named])

    top = 0.3
    for start in range(0, len(panels), columns):
        row = range(start, min(start + columns, len(panels)))
        titles = [sheet.wrapped(_title(chart, k), wide + _GAP / 2) for k in row]
        keys = [[(sheet.wrapped(t, wide - 0.5, _SMALL), look) for t, look in panels[k].keys] for k in row]
        keys_high = max(sum(height(text, _SMALL) for text, _ in panel_keys) for panel_keys in keys)
        top += max(map(height, titles)) + keys_high + 0.3
        left, depth = 0.0, 0.0
        for k, title, panel_keys, (labels, margin) in zip(row, titles, keys, margins, strict=False):
            frame = _Frame(left + margin, top, wide, high, *scales[k])
            sheet.text(frame.left, top - keys_high - 0.25, title, 0, 1)
            line = top - keys_high - 0.2
            for text, look in panel_keys:
                _key(sheet, frame.left, line, text, look, 0.6, _SMALL)
                line += height(text, _SMALL)
            x_ticks = _x_ticks(sheet, frame.x, wide)
            _panel(sheet, frame, panels[k].marks, x_ticks, y_ticks[k])
            sheet.text(frame.left - _PAD - labels - 0.25, top + high / 2, y_titles[k], hang=1, upright=True)
            x, other = panels[k].x, below[k]
            if not (x.names and x == other):
                title = "" if other and other.title == x.title else x.title
                taken = _x_labels(sheet, frame, x_ticks, title, width)
                if other or row.stop == len(panels):  # else an empty cell lies below
                    depth = max(depth, taken)
            left += margin + wide + _GAP
        top += high + depth + 0.7
    return width, _legend(sheet, chart.keys, top, width) if chart.keys else top - 0.4


def _title(chart: Chart, k: int) -> str:
    """Return the title of panel `k`, after a letter such as (a) if the chart has 2 to 26 panels."""
    lettered = 1 < len(chart.panels) <= len(ascii_lowercase)
    return f"({ascii_lowercase[k]}) {chart.panels[k].title}" if lettered else chart.panels[k].title


def _y_ticks(sheet: Sheet, scale: Scale, length: float, cell: float) -> Ticks:
    """Return (place, label) for the ticks of a y axis of `length` ems. Names wrap to a third of the width `cell`."""
    ticks = scale.ticks(int(np.clip(length / 1.7, 3, 7)))
    return [(place, sheet.wrapped(text, 0.36 * cell, _SMALL)) for place, text in ticks] if scale.axis.names else ticks


def _x_ticks(sheet: Sheet, scale: Scale, length: float) -> Ticks:
    """Return as many ticks as leave room between their labels."""
    for most in range(int(np.clip(length / 2, 3, 8)), 0, -1):
        ticks = scale.ticks(most)
        if scale.axis.names or _apart(sheet, ticks, length, 0.7):
            return ticks
    return ticks[:1]


def _apart(sheet: Sheet, ticks: Ticks, length: float, gap: float) -> bool:
    """Return whether the ticks' labels stay at least `gap` apart on an axis of that length."""
    halves = [(place * length, sheet.width(text, _SMALL) / 2) for place, text in ticks]
    return all(b - a >= first + second + gap for (a, first), (b, second) in pairwise(halves))


def _x_labels(sheet: Sheet, frame: _Frame, ticks: Ticks, title: str, width: float) -> float:
    """Draw the tick labels and the title of an x axis, and return the height that they take."""
    bottom, depth = frame.top + frame.height, 0.0
    upright = not _apart(sheet, ticks, frame.width, 0.3)
    for place, text in ticks[:: int(len(ticks) * _SMALL / frame.width) + 1]:
        x = frame.left + place * frame.width
        if upright:
            text = sheet.wrapped(text, 8 if frame.width > 2.4 * len(ticks) else 16, _SMALL, most=2)
            sheet.text(x, bottom + _PAD, text, 1, size=_SMALL, upright=True)
        else:
            sheet.text(
                min(x, width - 0.2 - sheet.width(text, _SMALL) / 2), bottom + _TICK + 0.1, text, hang=0, size=_SMALL
            )
        depth = max(depth, _PAD + (sheet.width(text, _SMALL) if upright else height(text, _SMALL)))
    title = sheet.wrapped(title, frame.width + _GAP)
    sheet.text(frame.left + frame.width / 2, bottom + depth, title, hang=0)
    return depth + height(title)


def _panel(sheet: Sheet, frame: _Frame, marks: Sequence[Mark], x_ticks: Ticks, y_ticks: Ticks) -> None:
    """Draw a panel's grid, marks, frame and ticks, and the tick labels of its y axis."""
    left, top, right, bottom = frame.left, frame.top, frame.left + frame.width, frame.top + frame.height
    xs = [left + place * frame.width for place, _ in x_ticks]
    ys = [frame.at(np.zeros(1), np.array([place]))[0, 1] for place, _ in y_ticks]
    grid = [((x, top), (x, bottom)) for x in xs if not frame.x.axis.names]
    sheet.line(_segments(grid + [((left, y), (right, y)) for y in ys if not frame.y.axis.names]), _GRID)
    for mark in sorted(marks, key=lambda mark: (Area, Line, Label).index(type(mark))):
        points = frame.points(mark)
        if not len(points):
            continue
        if isinstance(mark, Area):
            sheet.area(points, mark.colour, mark.tint)
        elif isinstance(mark, Line):
            sheet.line(points, mark.look, None if mark.stagger is None else _along(points, mark.stagger))
        else:
            _label(sheet, points[0, 0], points[0, 1], mark, mark.room * frame.width)
    if frame.x.axis.scale != "none":
        strokes = [((x, bottom), (x, bottom + _TICK)) for x in xs] + [((left - _TICK, y), (left, y)) for y in ys]
        # Two slashes break a logarithmic axis above its 0.
        for shift in (-0.12, 0.12):
            x, y = left + 0.11 * frame.width + shift, bottom - 0.11 * frame.height + shift
            if frame.x.zero:
                strokes.append(((x - 0.12, bottom + 0.3), (x + 0.12, bottom - 0.3)))
            if frame.y.zero:
                strokes.append(((left - 0.3, y + 0.12), (left + 0.3, y - 0.12)))
        sheet.line([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)], _FRAME)
        sheet.line(_segments(strokes), _FRAME)
    for y, (_, text) in zip(ys, y_ticks, strict=True):
        sheet.text(left - _PAD, y, text, 1, size=_SMALL)


def _label(sheet: Sheet, x: float, y: float, label: Label, room: float) -> None:
    """Draw a label at a point of the sheet, shrunk or wrapped to fit a width of `room` ems."""
    size = min(label.size, room / sheet.width(label.text)) if label.shrinks else label.size
    text = label.text if label.shrinks else sheet.wrapped(label.text, room, size)
    sheet.text(x, y, text, label.align, label.hang, size=size, colour=label.colour)


def _segments(pairs: Sequence[tuple[tuple[float, float], tuple[float, float]]]) -> Floats:
    """Join pairs of points into one path, with a gap of NaN after each pair."""
    return np.array([point for pair in pairs for point in (*pair, (np.nan, np.nan))]).reshape(-1, 2)


def _along(points: Floats, stagger: float) -> Floats:
    """Return the points for one to six marks at even distances along a line."""
    points = points[np.isfinite(points).all(axis=1)]
    if len(points) < 2:
        return points
    walked = np.append(0, np.hypot(*np.diff(points, axis=0).T).cumsum())
    count = int(np.clip(walked[-1] / _MARK_DISTANCE, 1, 6))
    stops = (np.arange(count) + stagger) * walked[-1] / count
    return np.column_stack([np.interp(stops, walked, side) for side in points.T])


def _key(sheet: Sheet, x: float, top: float, text: str, look: Look | Area, length: float, size: float = 1.0) -> None:
    """Draw one line of a legend: a sample of that length, and then the text."""
    y = top + size * LEADING / 2
    if isinstance(look, Area):
        corners = [(x, y - 0.35), (x + length, y - 0.35), (x + length, y + 0.35), (x, y + 0.35)]
        sheet.area(np.array(corners), look.colour, look.tint)
    else:
        sheet.line([(x, y), (x + length, y)], replace(look, size=max(look.size, 3)), [(x + length / 2, y)])
    sheet.text(x + length + 0.4, top, text, 0, 0, size=size)


def _legend(sheet: Sheet, keys: Sequence[Key], top: float, width: float) -> float:
    """Draw the legend in as few rows as fit, and return its bottom. It stands below the panels, so it hides nothing."""
    texts = [sheet.wrapped(text, width - _SAMPLE - 2) for text, _ in keys]
    for rows in range(1, len(keys) + 1):
        columns = -(-len(keys) // rows)
        widths = [max(map(sheet.width, texts[column::columns])) + _SAMPLE + 1.6 for column in range(columns)]
        if sum(widths) <= width:
            break
    for start in range(0, len(keys), columns):
        x = (width - sum(widths) + 1.2) / 2
        for text, (_, look), step in zip(texts[start:], keys[start:], widths, strict=False):
            _key(sheet, x, top, text, look, _SAMPLE)
            x += step
        top += max(LEADING, *map(height, texts[start : start + columns])) + 0.1
    return top + 0.2

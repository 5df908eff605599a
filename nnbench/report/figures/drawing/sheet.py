"""A sheet draws lines, areas and text at fixed places. All lengths are in ems, from the top left corner."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import to_rgb
from matplotlib.font_manager import FontProperties
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from nnbench.arrays import Floats
from nnbench.report.figures.chart import Look
from nnbench.report.figures.drawing.fonts import Typeface

LEADING = 1.25
POWER = "\x00"  # what follows it in a tick's label is an exponent; users' text never holds it

_RAISED = 0.72  # the size of an exponent
_WORD = re.compile(r"[^ \u2e80-\uffff_/=-]*(?:[_/=-]|[\u2e80-\uffff][，。）：]?)? *")  # a line may break after it


class Sheet(Artist):
    """A Matplotlib artist that collects lines, areas and text, and draws them in the order in which they came."""

    def __init__(self, face: Typeface, em: float) -> None:
        """Start an empty sheet. `em` is the font size in points, which is the unit of all its coordinates."""
        super().__init__()
        self._face, self._em = face, em
        self._strokes: list[Callable[[Any, Affine2D], None]] = []
        self._font = cache(lambda size: FontProperties(family=face.families, size=size * em))

    def width(self, text: str, size: float = 1.0) -> float:
        """Return the width of the text's longest line in ems, at `size` times the sheet's font size."""
        if POWER in text:
            base, power = text.split(POWER)
            return self.width(base, size) + self.width(power, size * _RAISED)
        return size * max(sum(self._face.widths.get(symbol, 1.0) for symbol in line) for line in text.split("\n"))

    def wrapped(self, text: str, room: float, size: float = 1.0, most: int = 4) -> str:
        """Break the text into lines that fit the room.

        Of more than `most` lines, the first ones and the last are kept, since the labels of a sweep differ at their
        end.
        """
        if self.width(text, size) <= room:
            return text
        if "\n" in text:
            return "\n".join(self.wrapped(line, room, size, most) for line in text.split("\n"))
        lines = [""]
        for word in _WORD.findall(text):
            for piece in [word] if self.width(word.rstrip(), size) <= room else word:
                if lines[-1] and self.width((lines[-1] + piece).rstrip(), size) > room:
                    lines.append("")
                lines[-1] += piece
        lines = [line.strip() for line in lines]
        return "\n".join(lines if len(lines) <= most else [*lines[: most - 2], lines[most - 2][:-1] + "…", lines[-1]])

    def text(
        self,
        x: float,
        y: float,
        text: str,
        align: float = 0.5,
        hang: float = 0.5,
        *,
        size: float = 1.0,
        colour: str = "#000000",
        upright: bool = False,
    ) -> None:
        """Add text at a point. `align` and `hang` are the shares of it before and above the point, as it is read."""
        for k, line in enumerate(text.split("\n")):
            along, down = -align * self.width(line, size), size * (LEADING * k + 0.97) - hang * height(text, size)
            base, _, power = line.partition(POWER)
            for piece, ahead, lift, scale in ((base, 0, 0, 1), (power, self.width(base, size), 0.38 * size, _RAISED)):
                at = (x + down - lift, y - along - ahead) if upright else (x + along + ahead, y + down - lift)
                if piece:
                    self._strokes.append(partial(self._write, at, piece, size * scale, colour, 90 * upright))

    def line(self, points: Any, look: Look, marked: Any = None) -> None:
        """Add a line through points of shape (count, 2). Its marks stand at `marked`, or else at every point."""
        if look.width:
            self._strokes.append(partial(self._stroke, Path(points), look))
        if look.marker and len(marked := points if marked is None else marked):
            self._strokes.append(partial(self._mark, Path(marked), look))

    def area(self, points: Floats, colour: str, tint: float) -> None:
        """Add a filled polygon through points of shape (count, 2). `tint` is its opacity, from 0 to 1."""
        fill = (*to_rgb(colour), tint)
        self._strokes.append(partial(self._fill, Path(np.vstack([points, points[:1]]), closed=True), fill))

    def draw(self, renderer: Any) -> None:
        """Draw all that was added, in order, converting ems from the top left corner to pixels."""
        assert self.figure is not None
        em = renderer.points_to_pixels(self._em)
        placing = Affine2D().scale(em, -em).translate(0, self.figure.bbox.height)
        for stroke in self._strokes:
            stroke(renderer, placing)

    def _pen(self, renderer: Any, colour: str, width: float) -> Any:
        """Return a Matplotlib graphics context for a solid line. `width` is in points for a font of 8 points."""
        pen = renderer.new_gc()
        pen.set_foreground(colour)
        pen.set_linewidth(width * self._em / 8)
        pen.set_snap(False)
        pen.set_dashes(0, None)
        return pen

    def _stroke(self, path: Path, look: Look, renderer: Any, placing: Affine2D) -> None:
        """Draw the path as a line, in the look's colour, width and dashes."""
        pen = self._pen(renderer, look.colour, look.width)
        pen.set_dashes(0, [length * self._em / 8 for length in look.dashes] or None)
        renderer.draw_path(pen, path, placing)

    def _mark(self, path: Path, look: Look, renderer: Any, placing: Affine2D) -> None:
        """Draw the look's marker at each point of the path."""
        shape, pen = _shape(look.marker), self._pen(renderer, look.colour, min(0.7, look.size / 5))
        scaled = shape.get_transform() + Affine2D().scale(renderer.points_to_pixels(look.size * self._em / 8))
        fill = to_rgb(look.colour if look.filled else "white") if shape.is_filled() else None
        renderer.draw_markers(pen, shape.get_path(), scaled, path, placing, fill)

    def _fill(self, path: Path, fill: tuple[float, ...], renderer: Any, placing: Affine2D) -> None:
        """Fill the path with an RGBA colour, without an outline."""
        renderer.draw_path(self._pen(renderer, "white", 0), path, placing, fill)

    def _write(
        self, at: tuple[float, float], text: str, size: float, colour: str, angle: int, renderer: Any, placing: Affine2D
    ) -> None:
        """Draw one line of text that starts at the point `at`, turned by `angle` degrees."""
        x, y = placing.transform(at)
        y = renderer.get_canvas_width_height()[1] - y if renderer.flipy() else y
        renderer.draw_text(self._pen(renderer, colour, 0), x, y, text, self._font(size), angle)


def height(text: str, size: float = 1.0) -> float:
    """Return the height of the text's lines in ems, at `size` times the font size, or 0 for an empty text."""
    return size * LEADING * (text.count("\n") + 1) if text else 0.0


_shape = cache(MarkerStyle)

"""This figure shows the response surface through the first of the best settings, as filled contours."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from math import ceil, floor, log10
from typing import Any

import numpy as np
from contourpy import contour_generator

from nnbench.arrays import Floats
from nnbench.optimum.result import BestSettings, Surface
from nnbench.report.escape import one_line
from nnbench.report.figures.chart import Area, Axis, Chart, Key, Line, Look, Mark, Panel
from nnbench.report.figures.model._of_settings import ROWS, SETTING, OfSettings
from nnbench.report.figures.voice import Voice
from nnbench.report.settings import title

# ColorBrewer's YlGnBu (Harrower and Brewer 2003). It keeps its order in grey.
_COLOURS = ("#ffffd9", "#edf8b1", "#c7e9b4", "#7fcdbb", "#41b6c4", "#1d91c0", "#225ea8", "#253494", "#081d58")
_FIRST = replace(SETTING, size=11, filled=False)  # white inside, to stand out on the darkest band
_BEST_ROW = Look(SETTING.colour, "s", width=0, size=5)
_NEAR = Look("#000000", dashes=(4, 2), width=0.8)


class ResponseSurface(OfSettings):
    @classmethod
    def suits(cls, optimum: BestSettings) -> bool:
        """Return whether the search for settings stored a surface of predictions over two inputs."""
        return optimum.surface is not None

    @property
    def _surface(self) -> Surface:
        """The grid of predictions over two inputs that the search for settings stored."""
        assert self.optimum.surface
        return self.optimum.surface

    def chart(self, voice: Voice) -> Chart:
        """Return a contour map of the predicted goal over two inputs, with the rows and the best setting."""
        optimum, surface = self.optimum, self._surface
        marks: list[Mark] = []
        bands: list[Key] = []
        for (low, high), colour in zip(pairwise(_levels(self._predicted)), _COLOURS, strict=False):
            marks += [Area(outline[:, 0], outline[:, 1], colour) for outline in self._above(self._predicted, low)]
            bands.append((voice("band", low=f"{low:.6g}", high=f"{high:.6g}"), Area((), (), colour)))
        far = self._above(np.array(surface.distances), 1.0)
        marks += [Area(outline[:, 0], outline[:, 1], "#ffffff", 0.5) for outline in far]
        borders = self._borders()
        marks += [_line(border, _NEAR) for border in borders]
        marks.append(_line(surface.rows, ROWS))
        keys: list[Key] = [(voice("measured_rows"), ROWS)]
        for name, inputs, look in (
            ("best_row", optimum.best_rows[0].inputs, _BEST_ROW),
            ("first_setting", optimum.settings[0].inputs, _FIRST),
        ):
            marks.append(_line([inputs[surface.across], inputs[surface.up]], look))
            keys.append((voice(name), look))
        if borders:
            keys.append((voice("near"), _NEAR))
        x = Axis(voice.name(optimum.inputs[surface.across]), limits=_ends(surface.across_values))
        y = Axis(voice.name(optimum.inputs[surface.up]), limits=_ends(surface.up_values))
        heading = one_line(voice.words("settings.predicted", name=title(optimum.goals[0], voice.words)))
        return Chart([Panel(x, y, marks, heading)], [*bands, *keys], widest=36, aspect=0.8)

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the caption's values: the `goal`, the inputs `across` and `up`, and `notes`."""
        optimum, surface = self.optimum, self._surface
        has_others = len(optimum.inputs) > 2
        is_tied = any(each.kind in ("sum", "tie") for each in (*optimum.conditions, *optimum.remarks))
        return {
            "goal": title(optimum.goals[0], voice.words),
            "across": optimum.inputs[surface.across],
            "up": optimum.inputs[surface.up],
            "notes": voice.words.remarks(
                other_inputs=has_others, tied=has_others and is_tied, border=len(self._borders())
            ),
        }

    @property
    def _predicted(self) -> Floats:
        """The predicted goal on the grid, of shape (up, across), with NaN where there is none."""
        return np.array(self._surface.predicted, float)

    def _contours(self, values: Floats) -> Any:
        """Return a contour generator for values on the grid, masked where there is no prediction."""
        surface, shown = self._surface, np.ma.masked_where(np.isnan(self._predicted), values)
        return contour_generator(surface.across_values, surface.up_values, shown, fill_type="OuterOffset")

    def _above(self, values: Floats, level: float) -> Iterator[Floats]:
        """Yield each patch where the values exceed the level, as one polygon of shape (points, 2).

        The polygon goes to each of the patch's holes and comes back.
        """
        for points, offsets in zip(*self._contours(values).filled(level, np.inf), strict=True):
            yield np.vstack([np.vstack([ring, points[:1]]) for ring in np.split(points, offsets[1:-1])])

    def _borders(self) -> list[Floats]:
        """Return the lines between the settings that are near the measured rows and those that are not."""
        return list(self._contours(np.array(self._surface.distances)).lines(1.0))


def _levels(values: Floats) -> list[float]:
    """Return round numbers that cut the values into no more bands than there are colours.

    The first lies below all the values.
    """
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    power = 10.0 ** floor(log10((high - low or abs(high) or 1.0) / len(_COLOURS)))
    steps = (power * factor for factor in (1, 2, 2.5, 5, 10, 20))
    step = next(step for step in steps if ceil(high / step) - ceil(low / step) < len(_COLOURS))
    return [k * step for k in range(ceil(low / step) - 1, ceil(high / step) + 1)]


def _line(points: Any, look: Look) -> Line:
    """Return a line through one or several (x, y) points."""
    x, y = np.array(points, float).reshape(-1, 2).T
    return Line(x, y, look)


def _ends(values: list[float]) -> tuple[float, float]:
    """Return the first and the last value."""
    return values[0], values[-1]

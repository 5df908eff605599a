"""A `Voice` gives all the figures of a study the same words, and the same colour and mark for each algorithm."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from nnbench.arrays import Floats
from nnbench.data.scores import ACCURACY, BALANCED_ACCURACY, MAPE
from nnbench.report.escape import one_line
from nnbench.report.figures.chart import POINTS_PER_CM, Area, Axis, Key, Line, Look, Mark
from nnbench.report.figures.shapes import AxisQuantity, Spread
from nnbench.report.wording import Words
from nnbench.study.results import Study

GUIDE = Look("#555555", dashes=(5, 2.5), width=0.7)
THIN = Look(width=0.6)
TRUTH = Look(width=0.7)
EDGES = (-np.inf, np.inf)

# Mostly Okabe and Ito's and Tol's. The three lengths share no factor, so colour and mark meet again only after 99
# algorithms, and what is left in grey, mark and dashes, after 55.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#882255", "#56B4E9", "#332288", "#999933", "#CC79A7", "#8C510A")
_MARKERS = "os^Dvx<p+>d"
_DASHES = ((), (4, 1.5), (5, 1.3, 1, 1.3), (1, 1.2), (8, 1.8))
_PROPOSED = Look("#D7191C", "*", width=1.8, size=6.5, filled=True)
_MOST_BANDS = 6


def nth_look(index: int) -> Look:
    """Return the colour, marker and dashes of the line with this index, so that the lines of a figure differ."""
    rounds = index // (len(_COLOURS) * len(_MARKERS))
    shade = bytes(round(level * 0.9**rounds) for level in bytes.fromhex(_COLOURS[index % len(_COLOURS)][1:]))
    return Look(f"#{shade.hex()}", _MARKERS[index % len(_MARKERS)], _DASHES[index % len(_DASHES)])


@dataclass(frozen=True)
class Voice:
    words: Words
    looks: dict[str, Look]
    width: float  # of the widest figures, in ems

    @classmethod
    def of(cls, study: Study, words: Words) -> "Voice":
        """Return the voice of a study's figures: its words, a look for each algorithm, and the width in ems."""
        entries = [entry for problem in study.problems for entry in problem.entries]
        methods = {entry.label: entry.experiment.family[1] for entry in entries}
        # In a comparison of studies, two methods can share a family's name.
        methods = {label: name if label.startswith(f"{name} [") else label for label, name in methods.items()}
        proposed = {methods[problem.proposed.label] for problem in study.problems if problem.proposed}
        others = dict.fromkeys(name for name in methods.values() if name not in proposed)
        looks = {name: nth_look(k) for k, name in enumerate(others)} | dict.fromkeys(proposed, _PROPOSED)
        looks |= {label: looks[name] for label, name in methods.items()}
        style = study.presentation.figures
        width = style.width * POINTS_PER_CM / style.font_size
        return cls(words, looks, width)

    def __call__(self, key: str, /, **facts: Any) -> str:
        """Return the catalogue's entry `chart.<key>`, filled in and on one line."""
        return one_line(self.words(f"chart.{key}", **facts))

    def label(self, label: str) -> str:
        """Return the shown name of an algorithm, on one line."""
        return one_line(self.words.label(label))

    def name(self, name: str) -> str:
        """Return the shown name of a data set, a column or a class, on one line."""
        return one_line(self.words.name(name))

    def category(self, label: str) -> str:
        """Return the shown name of an input's label, on one line."""
        return one_line(self.words.category(label))

    def class_name(self, label: str) -> str:
        """Return a class's name from the config, or else a phrase such as "class 2", since a bare label says little."""
        return self("class", name=label) if self.words.name(label) == label else self.name(label)

    def quantity(self, quantity: AxisQuantity) -> str:
        """Return the title of what an axis measures, such as "test RMSE"."""
        if quantity.loss in ("error", "value"):
            return self(quantity.loss)
        if quantity.loss:
            part = self.words(f"part.{quantity.score.part}")
            return self.words("score.title", part=part, measure=self(quantity.loss))
        return self.words.score(quantity.score)

    def axis(self, quantity: AxisQuantity, group: str | None = None) -> Axis:
        """Return a titled axis for a score; that of an error may be logarithmic. Axes of one `group` share limits."""
        title, measure = self.quantity(quantity), quantity.score.measure
        scale: Literal["linear", "auto"] = "linear" if measure.higher_is_better else "auto"
        return Axis(title[0].upper() + title[1:], scale, measure in (ACCURACY, BALANCED_ACCURACY, MAPE), group=group)

    def keys(self, labels: Iterable[str]) -> list[Key]:
        """Return a line of the legend for each distinct algorithm."""
        return [(self.label(label), self.looks[label]) for label in dict.fromkeys(labels)]

    def marks_of(self, label: str, size: float = 1.0) -> Look:
        """Return an algorithm's look without its line, and with its marks scaled by `size`."""
        look = self.looks[label]
        return replace(look, width=0, size=look.size * size)

    def lines(self, lines: dict[str, tuple[Any, Any]], *, every_point: bool = False) -> list[Mark]:
        """Return a line for each algorithm's (x, y), with the proposed algorithm on top.

        Unless `every_point` has a mark, lines that coincide have their marks at different places.
        """
        made = [
            Line(x, y, self.looks[label], None if every_point else (k + 0.5) / len(lines))
            for k, (label, (x, y)) in enumerate(lines.items())
        ]
        return [*sorted(made, key=lambda line: line.look.width)]

    def spreads(self, spreads: dict[str, Spread], *, every_point: bool = False) -> list[Mark]:
        """Return each algorithm's median line, on the band between its quartiles if the algorithms are few."""
        bands = []
        if has_bands(spreads):
            bands = [
                band(spread.x, spread.low, spread.high, self.looks[label].colour) for label, spread in spreads.items()
            ]
        medians = {label: (spread.x, spread.median) for label, spread in spreads.items()}
        return [*bands, *self.lines(medians, every_point=every_point)]


def has_bands(spreads: dict[str, Spread]) -> bool:
    """Return whether the lines are few enough, at most six, to be drawn with their quartile bands."""
    return len(spreads) <= _MOST_BANDS


def band(x: Floats, low: Floats, high: Floats, colour: str) -> Area:
    """Return a faint area between `low` and `high` along x, leaving out the points where either is not finite."""
    known = np.isfinite(low) & np.isfinite(high)
    return Area(np.append(x[known], x[known][::-1]), np.append(low[known], high[known][::-1]), colour, 0.13)

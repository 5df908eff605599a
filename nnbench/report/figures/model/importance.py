"""This figure shows how much worse a model gets when one input is shuffled."""

from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np

from nnbench.data.scores import SCORES
from nnbench.problems.table.spec import TableSpec
from nnbench.report.figures.chart import Area, Axis, Chart, Line, Look, Mark, Panel
from nnbench.report.figures.model._of_model import OfModel
from nnbench.report.figures.shapes import AxisQuantity
from nnbench.report.figures.voice import EDGES, TRUTH, Voice
from nnbench.study.records import BestModel

_MOST_INPUTS, _MOST_NAMED = 20, 3


class Importance(OfModel):
    ORDER = 20

    @classmethod
    def suits(cls, model: BestModel) -> bool:
        """Return whether the model has the importance of at least two inputs."""
        return len(model.influences) > 1

    @property
    def _quantity(self) -> AxisQuantity:
        """The score by whose change an input's importance is measured."""
        return AxisQuantity(SCORES[str(self.model.influence_score)])

    @property
    def _inputs(self) -> int:
        """Return the number of the model's inputs, which a sweep may have chosen."""
        spec = next(entry.spec for entry in self.problem.tried if entry.label == self.model.algorithm)
        assert isinstance(spec.problem, TableSpec)
        return spec.problem.data.inputs

    def chart(self, voice: Voice) -> Chart:
        """Return a horizontal bar for the importance of each of the 20 leading inputs, with its spread."""
        influences = self.model.influences[:_MOST_INPUTS]
        colour = voice.looks[self.problem.method_of(self.model)].colour
        marks: list[Mark] = [Line((0, 0), EDGES, TRUTH)]
        for row, influence in enumerate(influences):
            bar = np.array([0, 1, 1, 0]) * influence.importance, row + np.array([-0.33, -0.33, 0.33, 0.33])
            ends = (influence.importance - influence.spread, influence.importance + influence.spread)
            marks += [Area(*bar, colour, 0.6), Line(ends, (row, row), Look(marker="|", width=0.7))]
        change = "fall" if self._quantity.score.measure.higher_is_better else "rise"
        title = voice(change, quantity=voice.quantity(self._quantity))
        x = replace(voice.axis(self._quantity), title=title, scale="linear")
        panel = Panel(x, Axis(names=[voice.name(influence.name) for influence in influences]), marks)
        return Chart([panel], widest=38, height=1.5 * len(influences))

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the caption's `method`, `quantity` and `notes`, and `findings` on the inputs that stand out."""
        ranked = self.model.influences
        named = ranked[: min(_MOST_NAMED, len(ranked) - 1)]
        leading = takewhile(lambda each: each.importance > max(each.spread, ranked[0].importance / 4), named)
        clear = [influence.name for influence in leading]
        drawn = min(len(self.model.influences), _MOST_INPUTS)
        return super().facts(voice) | {
            "quantity": voice.quantity(self._quantity),
            "notes": voice.words.remarks(most_important=drawn < self._inputs and (drawn, self._inputs)),
            "findings": voice.words.remarks(relies_on=clear, none_stands_out=not clear),
        }

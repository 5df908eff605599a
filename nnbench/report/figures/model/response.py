"""This figure shows a model's mean prediction against each leading input.

Classes share a panel, and each target has its own.
"""

from dataclasses import replace

import numpy as np

from nnbench.report.figures.chart import Axis, Chart, Line, Look, Panel
from nnbench.report.figures.model._of_model import OfModel
from nnbench.report.figures.voice import Voice, nth_look
from nnbench.study.records import BestModel

_MOST_TARGETS, _MOST_CLASSES = 4, 8
_GREYS = ("#000000", "#777777")  # colours stand for algorithms


class Responses(OfModel):
    ORDER = 30

    @classmethod
    def suits(cls, model: BestModel) -> bool:
        """Return whether the model has a stored response curve for some input."""
        return any(influence.grid for influence in model.influences)

    @property
    def in_chapter(self) -> bool:
        return False

    def chart(self, voice: Voice) -> Chart:
        """Return panels of the predicted targets or class probabilities as each leading input varies."""
        classes = list(self.problem.spec.data.classes)[:_MOST_CLASSES]
        columns = {name: k for k, name in enumerate(classes or self.problem.spec.named_targets[:_MOST_TARGETS])}
        leading = [influence for influence in self.model.influences if influence.grid]
        if classes:
            looks = {name: replace(nth_look(k), colour=_GREYS[k % 2]) for k, name in enumerate(columns)}
            rows = [(Axis(voice("probability"), limits=(0, 1)), list(looks))]
        else:
            looks = dict.fromkeys(columns, voice.looks[self.problem.method_of(self.model)])
            rows = [(Axis(voice("predicted_of", name=name), group=name), [name]) for name in looks]
        panels = []
        for y, outputs in rows:
            for one in leading:
                names = [voice.category(value) for value in one.grid if isinstance(value, str)]
                marks = []
                for k, name in enumerate(outputs):
                    values = [estimates[columns[name]] for estimates in one.response]
                    look = looks[name] if classes else Look(looks[name].colour, width=1.4)
                    along = Line(one.grid, values, look, (k + 0.5) / len(outputs))
                    marks.append(
                        Line(np.arange(len(names)), values, replace(looks[name], width=0, size=5)) if names else along
                    )
                panels.append(Panel(Axis(voice.name(one.name), names=names), y, marks))
        keys = [(voice.class_name(name), look) for name, look in looks.items() if classes]
        return Chart(panels, keys)

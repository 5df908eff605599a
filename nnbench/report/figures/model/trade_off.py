"""This figure shows the best settings for two goals, with their intervals, among the measured rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from nnbench.optimum.result import BestSettings
from nnbench.report.escape import one_line
from nnbench.report.figures.chart import Axis, Chart, Key, Line, Look, Mark, Panel
from nnbench.report.figures.model._of_settings import ROWS, SETTING, OfSettings
from nnbench.report.figures.voice import Voice
from nnbench.report.settings import title

_CURVE = replace(SETTING, width=1.2, size=6.5)
_INTERVAL = Look(SETTING.colour, width=0.5)


class TradeOff(OfSettings):
    @classmethod
    def suits(cls, optimum: BestSettings) -> bool:
        """Return whether there are two goals and more than one setting."""
        return len(optimum.goals) == 2 and len(optimum.settings) > 1

    def chart(self, voice: Voice) -> Chart:
        """Return one panel, with the first goal on the y axis and the second on the x axis."""
        optimum = self.optimum
        marks: list[Mark] = []
        keys: list[Key] = [(voice("settings"), _CURVE)]
        if optimum.measured_pairs:
            up, across = np.transpose(optimum.measured_pairs)
            marks.append(Line(across, up, ROWS))
            keys.append((voice("measured_rows"), ROWS))
        pairs = [setting.estimates[:2] for setting in optimum.settings]
        for first, second in pairs:
            if first.low is not None and first.high is not None:
                marks.append(Line([second.predicted] * 2, [first.low, first.high], _INTERVAL))
            if second.low is not None and second.high is not None:
                marks.append(Line([second.low, second.high], [first.predicted] * 2, _INTERVAL))
        marks.append(Line([second.predicted for _, second in pairs], [first.predicted for first, _ in pairs], _CURVE))
        y, x = (Axis(one_line(title(goal, voice.words))) for goal in optimum.goals)
        return Chart([Panel(x, y, marks)], keys)

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the caption's values: the titles of the `first` and the `second` goal, and `notes`."""
        first, second = (title(goal, voice.words) for goal in self.optimum.goals)
        has_some_rows = self.optimum.conditions and self.optimum.measured_pairs
        notes = voice.words.remarks(bars=self.optimum.level, only_meeting_rows=has_some_rows)
        return {"first": first, "second": second, "notes": notes}

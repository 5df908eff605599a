"""The best settings for two goals, with their intervals, among the measured rows."""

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
    def suits(cls, found: BestSettings) -> bool:
        return len(found.goals) == 2 and len(found.settings) > 1

    def chart(self, voice: Voice) -> Chart:
        """The first goal goes up, and the second across."""
        found = self.found
        marks: list[Mark] = []
        keys: list[Key] = [(voice("settings"), _CURVE)]
        if found.measured_pairs:
            up, across = np.transpose(found.measured_pairs)
            marks.append(Line(across, up, ROWS))
            keys.append((voice("measured_rows"), ROWS))
        pairs = [setting.estimates[:2] for setting in found.settings]
        for first, second in pairs:
            if first.low is not None and first.high is not None:
                marks.append(Line([second.predicted] * 2, [first.low, first.high], _INTERVAL))
            if second.low is not None and second.high is not None:
                marks.append(Line([second.low, second.high], [first.predicted] * 2, _INTERVAL))
        marks.append(Line([second.predicted for _, second in pairs], [first.predicted for first, _ in pairs], _CURVE))
        y, x = (Axis(one_line(title(goal, voice.words))) for goal in found.goals)
        return Chart([Panel(x, y, marks)], keys)

    def facts(self, voice: Voice) -> dict[str, Any]:
        first, second = (title(goal, voice.words) for goal in self.found.goals)
        notes = voice.words.remarks(bars=self.found.level, only_meeting_rows=self.found.conditions)
        return {"first": first, "second": second, "notes": notes}

"""This figure shows predicted against true values, with the fitted line and R."""

from typing import Any

import numpy as np

from nnbench.data.scores import PARTS
from nnbench.problems.table.spec import TableSpec
from nnbench.report.figures.chart import Axis, Chart, Key, Line, Look, Mark, Panel
from nnbench.report.figures.runs._split import MOST_DOTS, OfSplit, ShownRun, evenly, has_numbers
from nnbench.report.figures.voice import EDGES, GUIDE, Voice
from nnbench.study.results import ProblemResults

_TRAINING = Look("#a6a6a6", "o", width=0, size=2, filled=True)
_FITTED = Look(width=0.8)


class Regression(OfSplit):
    ORDER = 46

    @classmethod
    def suits(cls, problem: ProblemResults[TableSpec], run: ShownRun) -> bool:
        """Return whether the targets are numbers."""
        return has_numbers(problem)

    @property
    def in_chapter(self) -> bool:
        return True

    def chart(self, voice: Voice) -> Chart:
        """Return a scatter plot of predicted against true values for each method and target."""
        return Chart([self._panel(*each, voice) for each in self.each_target()], narrowest=13.5, widest=22, aspect=1)

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the caption's `rows` and `notes`, which say if only some of the dots are drawn."""
        is_thinned = max(len(self.runs[0].rows.of_part(part)) for part in (PARTS[0], self.part)) > MOST_DOTS
        return self.facts_with(voice, thinned=is_thinned and MOST_DOTS)

    def _panel(self, run: ShownRun, target: int, name: str, voice: Voice) -> Panel:
        """Return one target's scatter of predicted against true values, with correlations and a fitted line."""
        marks: list[Mark] = []
        keys: list[Key] = []
        for part in dict.fromkeys((PARTS[0], self.part)):
            true, predicted = run.values(target, part)
            if len(drawn := evenly(np.arange(len(true)), MOST_DOTS)):
                look = voice.marks_of(run.label, 0.8) if part == self.part else _TRAINING
                marks.append(Line(true[drawn], predicted[drawn], look))
                name_of_part = voice(f"{part}_part")
                if np.ptp(true) and np.ptp(predicted):
                    r = _signed(f"{np.corrcoef(true, predicted)[0, 1]:.4f}")
                    name_of_part = voice("correlation", part=name_of_part, r=r)
                keys.append((name_of_part, look))
        true, predicted = run.values(target)
        if np.ptp(true):
            slope, intercept = np.polyfit(true, predicted, 1)
            ends = np.array([true.min(), true.max()])
            marks.append(Line(ends, slope * ends + intercept, _FITTED))
            keys.append((_signed(f"y = {slope:.3f}x {'-' if intercept < 0 else '+'} {abs(intercept):.3g}"), _FITTED))
        x, y = (Axis(voice(side, name=name), group=f"of {name}") for side in ("true_of", "predicted_of"))
        return Panel(x, y, [*marks, Line(EDGES, EDGES, GUIDE)], voice.label(run.label), keys)


def _signed(text: str) -> str:
    """Return the text with true minus signs in place of hyphens."""
    return text.replace("-", "−")

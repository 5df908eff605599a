"""This figure shows a forecast's error at each step ahead."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

from nnbench.analysis.analyse import Analysis
from nnbench.data import scores
from nnbench.data.scores import Score
from nnbench.problems.series.spec import SeriesSpec
from nnbench.report.figures.chart import Axis, Chart, Panel
from nnbench.report.figures.plot import Plot, best_few
from nnbench.report.figures.shapes import AxisQuantity, Spread
from nnbench.report.figures.voice import Voice, has_bands


@dataclass(frozen=True)
class Horizons(Plot):
    ORDER = 36

    quantity: AxisQuantity
    lines: dict[str, Spread]

    @classmethod
    def of(cls, analysis: Analysis) -> Iterator[Self]:
        """Yield a figure for each series that is forecast more than one step ahead."""
        for problem in (each for each in analysis.study.of_kind(SeriesSpec) if each.spec.series.horizon > 1):
            score = Score(problem.score.part, scores.RMSE) if problem.score.measure == scores.LOSS else problem.score
            keys = [replace(score, of=target).key for target in problem.spec.data.targets]
            entries, among = best_few(problem, [entry for entry in problem.entries if len(entry.values(keys[0]))])
            lines = {
                entry.label: Spread.of_groups({step: entry.values(key) for step, key in enumerate(keys, start=1)})
                for entry in entries
            }
            if lines:
                yield cls(AxisQuantity(score), lines, dataset=problem.label, among=among)

    @property
    def in_chapter(self) -> bool:
        return True

    def chart(self, voice: Voice) -> Chart:
        """Return one panel of each method's median score by the number of steps ahead."""
        marks = voice.spreads(self.lines, every_point=all(len(line.x) <= 16 for line in self.lines.values()))
        panel = Panel(Axis(voice("ahead"), "whole"), voice.axis(self.quantity), marks)
        return Chart([panel], voice.keys(self.lines), widest=36, aspect=0.55)

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the caption's values: the `quantity` on the y axis, and `notes` on the bands."""
        return {"quantity": voice.quantity(self.quantity), "notes": voice.words.remarks(bands=has_bands(self.lines))}

"""This figure shows the error at each number of hidden units, for the algorithms that prune."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from nnbench.analysis.analyse import Analysis
from nnbench.data import scores
from nnbench.report.figures.chart import Axis, Chart, Panel
from nnbench.report.figures.plot import Plot, best_few
from nnbench.report.figures.progress._curves import target_keys, target_lines, targets_of
from nnbench.report.figures.shapes import AxisQuantity, Spread
from nnbench.report.figures.voice import Voice, has_bands
from nnbench.study.entry import MethodRuns


@dataclass(frozen=True)
class ErrorBySize(Plot):
    ORDER = 34

    quantity: AxisQuantity
    lines: dict[str, Spread]
    targets: list[float]

    @classmethod
    def of(cls, analysis: Analysis) -> Iterator[Self]:
        """Yield a figure for each data set on which some algorithm recorded its error at several network sizes."""
        for problem in analysis.study.tables:
            resized = [each for each in problem.entries if any(run.sizes[1:] for run in each.ok)]
            entries, among = best_few(problem, resized)
            if entries:
                validated = "validation" in problem.rows
                quantity = AxisQuantity.of(scores.VALIDATION_LOSS if validated else scores.TRAINING_LOSS, problem)
                lines = {entry.label: _sizes(entry) for entry in entries}
                yield cls(quantity, lines, [] if validated else targets_of(entries), dataset=problem.label, among=among)

    @property
    def in_chapter(self) -> bool:
        return True

    def chart(self, voice: Voice) -> Chart:
        """Return one panel of each algorithm's median loss by the number of hidden units."""
        marks = voice.spreads(self.lines, every_point=True) + target_lines(self.targets)
        panel = Panel(Axis(voice("hidden"), "whole"), voice.axis(self.quantity), marks)
        return Chart([panel], voice.keys(self.lines) + target_keys(self.targets, voice))

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the caption's values: the `quantity` on the y axis, and `notes` on the bands."""
        return {"quantity": voice.quantity(self.quantity), "notes": voice.words.remarks(bands=has_bands(self.lines))}


def _sizes(entry: MethodRuns) -> Spread:
    """Return the quartiles of the runs' errors at each number of hidden units."""
    errors = defaultdict(list)
    for run in entry.ok:
        for size, error in run.sizes:
            errors[size].append(error)
    return Spread.of_groups(errors)

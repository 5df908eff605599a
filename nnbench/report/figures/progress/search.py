"""This figure shows the fitness curve of a hybrid's first stage: its search, before training takes over."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from nnbench.analysis.analyse import Analysis
from nnbench.data import scores
from nnbench.report.figures.chart import Axis, Chart, Panel
from nnbench.report.figures.plot import Plot, best_few
from nnbench.report.figures.progress._curves import losses_at, lowest_end, span, with_curves, with_decay
from nnbench.report.figures.shapes import AxisQuantity, Spread
from nnbench.report.figures.voice import Voice, has_bands
from nnbench.study.entry import MethodRuns


@dataclass(frozen=True)
class SearchFitness(Plot):
    ORDER = 10

    quantity: AxisQuantity
    lines: dict[str, Spread]
    decayed: list[str]

    @classmethod
    def of(cls, analysis: Analysis) -> Iterator[Self]:
        """Yield a figure for each data set with hybrids whose first, searching stage ran several generations."""
        for problem in analysis.study.tables:
            hybrids = [entry for entry in with_curves(problem.entries) if _generations(entry) > 1]
            entries, among = best_few(problem, hybrids)
            if entries:
                lines = {entry.label: _fitness(entry) for entry in entries}
                yield cls(
                    AxisQuantity.of(scores.TRAINING_LOSS, problem),
                    lines,
                    with_decay(problem, entries),
                    dataset=problem.label,
                    among=among,
                )

    @property
    def in_chapter(self) -> bool:
        return True

    def chart(self, voice: Voice) -> Chart:
        """Return one panel of each hybrid's median least loss over the generations of its search."""
        panel = Panel(Axis(voice("iteration"), "whole"), voice.axis(self.quantity), voice.spreads(self.lines))
        return Chart([panel], voice.keys(self.lines), widest=34, aspect=0.55)

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the caption's `quantity` and `notes`, and `findings` on which curve ends lowest."""
        return {
            "quantity": voice.quantity(self.quantity),
            "notes": voice.words.remarks(bands=has_bands(self.lines), decayed=self.decayed),
            "findings": voice.words.remarks(ends_lowest=lowest_end(self.lines, self.quantity, self.decayed)),
        }


def _generations(entry: MethodRuns) -> int:
    """Return the most generations that a hybrid's search had in a run, or 0 if the entry is no such hybrid."""
    is_hybrid = entry.traits[0].scores_candidates and any(run.stage_starts for run in entry.ok)
    return max(_search_ends(entry)) if is_hybrid else 0


def _search_ends(entry: MethodRuns) -> list[int]:
    """Return the last generation of the search in each run with a curve. Later points belong to the next stage."""
    return [
        run.stage_starts[0].iterations if run.stage_starts else run.iterations for run in entry.ok if run.curve.loss
    ]


def _fitness(entry: MethodRuns) -> Spread:
    """Return the quartiles of the runs' least loss in a hybrid's search. One that has ended keeps its last value."""
    x = np.unique(np.linspace(max(span([entry], "iteration")[0]), _generations(entry), 100).round())
    at_ends = losses_at(entry, "iteration", np.array(_search_ends(entry))).diagonal()
    return Spread.of(x, np.maximum(losses_at(entry, "iteration", x), at_ends[:, None]))

"""The figures of predictions share this code, which picks the held-out predictions or those of one typical seed."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from nnbench.analysis.analyse import Analysis
from nnbench.arrays import Floats, Indices
from nnbench.data.scores import MOST_CLASSES_SCORED, Part
from nnbench.problems.predictions import Predictions
from nnbench.problems.table.spec import TableSpec
from nnbench.report.figures.chart import Look
from nnbench.report.figures.plot import Plot, best_few
from nnbench.report.figures.voice import Voice
from nnbench.study.entry import MethodRuns
from nnbench.study.results import ProblemResults, Shown

_MOST_TARGETS = 4
MOST_SAMPLES, MOST_DOTS = 100, 500
SAMPLE = Look(marker="o", width=0, size=2, filled=True)


@dataclass(frozen=True)
class ShownRun:
    """One method's predictions, with the part of the rows that a figure shows."""

    entry: MethodRuns
    rows: Predictions
    part: Part  # the test rows, if there are any

    @property
    def label(self) -> str:
        return self.entry.label

    def values(self, target: int = 0, part: Part | None = None) -> tuple[Floats, Floats]:
        """Return the true and the predicted values of one target, on the shown part unless another is given."""
        known = self.rows.of_part(part or self.part)
        return self.rows.true[known, target], self.rows.predicted[known, target]


@dataclass(frozen=True)
class OfSplit(Plot):
    """The base class of the figures that show each method's predictions on one data set."""

    NEEDS_TRAINING_ROWS: ClassVar[bool] = False  # then it always shows one seed
    problem: ProblemResults[TableSpec]
    runs: list[ShownRun]
    shown: Shown | None  # the seed, unless the predictions are the held-out ones

    @classmethod
    @abstractmethod
    def suits(cls, problem: ProblemResults[TableSpec], run: ShownRun) -> bool:
        """Return whether this figure can show the run."""

    @classmethod
    def of(cls, analysis: Analysis) -> Iterator[Self]:
        """Yield a figure for each data set with suitable predictions: held-out ones if possible, else one seed's."""
        for problem in analysis.study.tables:
            pools = problem.held_out and problem.spec.generalises and problem.figure_seed is None
            if pools and not cls.NEEDS_TRAINING_ROWS:
                shown = None
                stored = {each: problem.held_out.get(problem.chosen_setting(each).label) for each in problem.entries}
            else:
                shown = problem.shown
                stored = {each: shown.predictions.get(each.label) for each in problem.entries} if shown else {}
            predictions = {entry: rows for entry, rows in stored.items() if rows}
            entries, among = best_few(problem, list(predictions))
            part: Part = "test" if "test" in problem.rows and problem.spec.generalises else "train"
            runs = [ShownRun(entry, predictions[entry], part) for entry in entries]
            if runs := [run for run in runs if len(run.rows.of_part(part)) and cls.suits(problem, run)]:
                yield cls(problem, runs, shown, dataset=problem.label, among=among)

    @property
    def part(self) -> Part:
        """The part of the rows that the figure shows: "test", or else "train"."""
        return self.runs[0].part

    def each_target(self) -> list[tuple[ShownRun, int, str]]:
        """Return (run, index of the target, name of the target) for each panel.

        Only the first few targets get panels.
        """
        targets = self.problem.spec.named_targets[:_MOST_TARGETS]
        return [(run, target, name) for target, name in enumerate(targets) for run in self.runs]

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the caption's values: which `rows` are shown, and `notes` on where the predictions come from."""
        return self.facts_with(voice)

    def facts_with(self, voice: Voice, **remarks: Any) -> dict[str, Any]:
        """Return the caption's `rows`, and its `notes`: these remarks, then where the predictions come from."""
        shown = self.shown
        source = voice(f"source.{shown.reason}", seed=shown.seed) if shown else voice("source.held_out")
        return {"rows": voice(f"{self.part}_rows"), "notes": [*voice.words.remarks(**remarks), source]}

    @property
    def first_rows(self) -> tuple[int, int] | None:
        """Return (rows drawn, all rows) if a figure of single samples cannot draw them all, and else None."""
        count = len(self.runs[0].values()[0])
        return (MOST_SAMPLES, count) if count > MOST_SAMPLES else None


def has_numbers(problem: ProblemResults[TableSpec]) -> bool:
    """Return whether the targets are numbers, and not classes."""
    return problem.spec.task == "regression"


def has_few_classes(run: ShownRun) -> bool:
    """Return whether the run predicts classes, and at most `MOST_CLASSES_SCORED` of them."""
    return run.rows.labels is not None and len(run.rows.labels) <= MOST_CLASSES_SCORED


def evenly(indices: Indices, most: int) -> Indices:
    """Return at most `most` of the indices, evenly spaced."""
    return indices[np.linspace(0, len(indices) - 1, min(most, len(indices))).round().astype(int)]

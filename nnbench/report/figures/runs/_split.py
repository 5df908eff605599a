"""What the figures of single runs share: the runs of one typical seed, with their rows."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from nnbench.analysis.analyse import Analysis
from nnbench.arrays import Floats, Indices
from nnbench.data.scores import MOST_CLASSES_SCORED, Part
from nnbench.problems.predictions import Predictions
from nnbench.problems.table.spec import TableSpec
from nnbench.report.figures.chart import Look
from nnbench.report.figures.plot import Plot, best_few
from nnbench.report.figures.voice import Voice
from nnbench.study.entry import Entry
from nnbench.study.records import Outcome
from nnbench.study.results import Problem

_MOST_TARGETS = 4
MOST_SAMPLES, MOST_DOTS = 100, 500
SAMPLE = Look(marker="o", width=0, size=2, filled=True)


@dataclass(frozen=True)
class ShownRun:
    entry: Entry
    outcome: Outcome
    rows: Predictions
    part: Part  # the test rows, if there are any

    @property
    def label(self) -> str:
        return self.entry.label

    def values(self, target: int = 0, part: Part | None = None) -> tuple[Floats, Floats]:
        """The true and the predicted ones."""
        known = self.rows.of_part(part or self.part)
        return self.rows.true[known, target], self.rows.predicted[known, target]


@dataclass(frozen=True)
class OfSplit(Plot):
    problem: Problem[TableSpec]
    runs: list[ShownRun]

    @classmethod
    @abstractmethod
    def suits(cls, problem: Problem[TableSpec], run: ShownRun) -> bool: ...

    @classmethod
    def of(cls, analysis: Analysis) -> Iterator[Self]:
        for problem in analysis.study.tables:
            if not (shown := problem.shown):
                continue
            entries, among = best_few(problem, [each for each in problem.entries if each.label in shown.predictions])
            part: Part = "test" if "test" in problem.rows and problem.spec.generalises else "train"
            outcomes = [(entry, run) for entry in entries if (run := entry.run_of(shown.seed))]
            runs = [ShownRun(entry, run, shown.predictions[entry.label], part) for entry, run in outcomes]
            if runs := [run for run in runs if len(run.rows.of_part(part)) and cls.suits(problem, run)]:
                yield cls(problem, runs, dataset=problem.label, among=among)

    @property
    def part(self) -> Part:
        return self.runs[0].part

    def each_target(self) -> list[tuple[ShownRun, int, str]]:
        """What gets a panel: a run, with the index and the name of one target."""
        targets = self.problem.spec.named_targets[:_MOST_TARGETS]
        return [(run, target, name) for target, name in enumerate(targets) for run in self.runs]

    def facts(self, voice: Voice) -> dict[str, Any]:
        shown, count = self.problem.shown, self.runs[0].outcome.rows[self.part]
        assert shown
        return {
            "rows": voice(f"{self.part}_rows"),
            "count": count,
            "split": voice("split", seed=shown.seed, reason=shown.reason),
        }


def has_numbers(problem: Problem[TableSpec]) -> bool:
    return problem.spec.task == "regression"


def has_few_classes(run: ShownRun) -> bool:
    return run.rows.labels is not None and len(run.rows.labels) <= MOST_CLASSES_SCORED


def evenly(indices: Indices, most: int) -> Indices:
    return indices[np.linspace(0, len(indices) - 1, min(most, len(indices))).round().astype(int)]

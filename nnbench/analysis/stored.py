"""A stored study in memory: problems, each with its algorithms' runs."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from nnbench.analysis.measures import Measure
from nnbench.arrays import Floats
from nnbench.config.schema import Judging, Presentation
from nnbench.config.spec import Cell, Spec
from nnbench.data.scores import JUDGES, Score
from nnbench.errors import UserError, plural
from nnbench.study.records import BestModel, Index, Outcome, Predictions, Record
from nnbench.study.store import DamagedError, Store


@dataclass(frozen=True, eq=False)
class Entry:
    """One algorithm's runs on one problem, in order of seed."""

    label: str
    cell: Cell
    runs: list[Outcome]
    stores: dict[str, Store]  # where each run's whole record is

    @cached_property
    def ok(self) -> list[Outcome]:
        return [run for run in self.runs if run.status == "ok"]

    @property
    def failed(self) -> int:
        return len(self.runs) - len(self.ok)

    @property
    def target(self) -> float | None:
        return self.cell.spec.budget.target

    @property
    def stages(self) -> list[str]:
        return [stage.name for stage in self.cell.spec.stages]

    @property
    def starved(self) -> list[str]:
        """The stages that had hardly any steps in most runs."""
        counts = Counter(stage for run in self.ok for stage in set(run.starved))
        return sorted(stage for stage, runs in counts.items() if runs > len(self.ok) / 2)

    def values(self, score: str) -> Floats:
        """Of the runs that have this score."""
        return np.array([run.scores[score] for run in self.ok if score in run.scores])

    @property
    def published(self) -> dict[str, str]:
        return {"r" if claim.score == "train_r" else claim.figure: claim.text for claim in self.cell.published}

    def record(self, run: Outcome) -> Record:
        return self.stores[run.key].record(run.key)


@dataclass(frozen=True)
class Problem:
    """A data set under one split: what shares a table."""

    label: str
    entries: list[Entry]
    chosen_score: str | None = None
    best: BestModel | None = None

    @property
    def spec(self) -> Spec:
        return self.entries[0].cell.spec

    @property
    def task(self) -> str:
        return self.spec.data.task

    @cached_property
    def rows(self) -> dict[str, int]:
        return next((entry.ok[0].rows for entry in self.entries if entry.ok), {})

    @cached_property
    def score(self) -> Score:
        """What it is judged by."""
        return JUDGES[self.chosen_score] if self.chosen_score and not self.spec.function else self.spec.default_score

    @cached_property
    def shown(self) -> tuple[int, dict[str, Predictions]] | None:
        """The first seed on which most algorithms have predictions, and those by label. The rule favours none."""
        best: tuple[int, dict[str, Predictions]] | None = None
        runs = {entry.label: {run.seed: run.key for run in entry.ok} for entry in self.entries if entry.ok}
        for seed in sorted({seed for own in runs.values() for seed in own} if not self.spec.function else ()):
            keys = {entry: runs[entry.label].get(seed) for entry in self.entries if entry.ok}
            found = {e.label: rows for e, key in keys.items() if key and (rows := e.stores[key].predictions(key))}
            if len(found) > (len(best[1]) if best else 0):
                best = seed, found
            if len(found) == len(runs):
                break
        return best

    @cached_property
    def measure(self) -> Measure:
        return Measure(self.score.key)

    @property
    def single_test_rows(self) -> bool:
        """As in leave-one-out, where the mean of the runs' RMSE would be the MAE under another name."""
        return self.spec.single_test_rows

    @property
    def resampled(self) -> bool:
        """Do the seeds differ in their split, so that their scores overlap and are not independent?"""
        held_out_at_random = self.spec.split.shuffle and self.spec.split.validation
        return (self.spec.split.moves_test_rows and "test" in self.rows) or bool(
            self.measure.name == "loss" and held_out_at_random
        )

    def losses(self, entry: Entry) -> dict[int, float]:
        """By seed: the score, signed so that lower is better; infinity for a run that has none."""
        name, sign = self.measure.name, self.measure.sign
        return {run.seed: sign * run.scores[name] if name in run.scores else np.inf for run in entry.runs}

    def baseline(self, name: str, score: str) -> Floats:
        """The constant or linear predictor's score on each seed's split."""
        by_seed = {run.seed: run.baselines.get(name, {}) for entry in self.entries for run in entry.ok}
        return np.array([scores[score] for _, scores in sorted(by_seed.items()) if score in scores])


@dataclass(frozen=True)
class Study:
    name: str
    problems: list[Problem]
    sweep: dict[str, list[str]] = field(default_factory=dict)
    source: str | None = None
    notes: list[str] = field(default_factory=list)
    judging: Judging = field(default_factory=lambda: Judging.parse({}))
    presentation: Presentation = field(default_factory=lambda: Presentation.parse({}))

    def entries(self) -> list[tuple[Problem, Entry]]:
        return [(problem, entry) for problem in self.problems for entry in problem.entries]


def load_study(store: Store, index: Index | None = None) -> Study:
    index = index or store.index()
    if index is None:
        raise UserError(f"{store.folder} holds no stored runs. Name a folder that `nnbench run` wrote.")
    name, notes, absent = store.folder.resolve().name, [], 0
    problems: dict[str, list[Entry]] = {}
    for cell in index.cells:
        runs = []
        for _, key in sorted(cell.runs.items()):
            try:
                outcome = store.outcome(key)
            except DamagedError as damage:
                notes.append(f"{damage}, and is left out")
                outcome = None
            runs += [outcome] if outcome else []
        absent += len(cell.runs) - len(runs)
        if runs:
            entry = Entry(cell.algorithm, cell, runs, {run.key: store for run in runs})
            problems.setdefault(cell.dataset, []).append(entry)
    if absent:
        notes.append(f"{name} lacks {plural(absent, 'run')}; run its config again to finish it")
    found = [Problem(label, entries, index.judging.score, index.best.get(label)) for label, entries in problems.items()]
    return Study(name, found, index.sweep, index.source, notes, index.judging, index.presentation)

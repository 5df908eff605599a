"""A stored study in memory: problems, each with its algorithms' runs."""

import gc
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar

import numpy as np

from nnbench.arrays import Floats
from nnbench.config.schema import Judging, Presentation
from nnbench.data.scores import TRAINING_LOSS, VALIDATION_LOSS, Score
from nnbench.errors import UserError
from nnbench.notes import Note
from nnbench.problems.function.spec import FunctionSpec
from nnbench.problems.predictions import Predictions
from nnbench.problems.problem import ProblemSpec
from nnbench.problems.table.spec import TableSpec
from nnbench.search.budget import Budget
from nnbench.study import choice
from nnbench.study.entry import Entry, Source
from nnbench.study.records import BestModel, Index
from nnbench.study.store import DamagedError, Store

TUNED = " [tuned]"

Kind = TypeVar("Kind", bound=ProblemSpec, covariant=True)


@dataclass(frozen=True)
class Shown:
    """The one split that figures of single runs show."""

    seed: int
    predictions: dict[str, Predictions]  # by label
    reason: Literal["typical", "asked", "kept"]  # kept: a more typical seed's predictions are not stored


@dataclass(frozen=True)
class Problem(Generic[Kind]):
    """A function, or a data set under one split, with the algorithms that ran on it: what shares a table."""

    label: str
    spec: Kind
    entries: list[Entry]
    chosen_score: str | None = None
    best: BestModel | None = None
    figure_seed: int | None = None  # the config's

    @cached_property
    def rows(self) -> dict[str, int]:
        return next((entry.ok[0].rows for entry in self.entries if entry.ok), {})

    @cached_property
    def score(self) -> Score:
        """What it is judged by."""
        return self.spec.judged_by(self.chosen_score, (entry.spec.method for entry in self.entries))

    @cached_property
    def reported(self) -> Score:
        """What its summary shows."""
        return self.spec.reported(self.score, (entry.spec.method for entry in self.entries))

    @property
    def budget(self) -> Budget | None:
        """That of its first algorithm which has one."""
        return next((entry.spec.budget for entry in self.entries if entry.spec.budget), None)

    @property
    def criterion(self) -> Score:
        """What chooses among a sweep's settings."""
        return VALIDATION_LOSS if "validation" in self.rows else TRAINING_LOSS

    @cached_property
    def families(self) -> dict[str, list[Entry]]:
        """The settings of each algorithm that a sweep has varied."""
        found: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            found[entry.experiment.family[1]] += [entry] if entry.ok and entry.experiment.point else []
        return {name: entries for name, entries in found.items() if len({str(e.experiment.point) for e in entries}) > 1}

    @cached_property
    def tuned(self) -> dict[str, Entry]:
        """For each family: the run that each seed's own criterion picks. One choice for all had seen every test row."""
        found = {}
        for name, entries in self.families.items() if self.score.part == "test" else ():
            runs = [run for entry in entries for run in entry.runs]
            runs.sort(key=lambda run: (run.seed, run.scores.get(self.criterion.key, np.inf)))
            picked = [run for k, run in enumerate(runs) if not k or run.seed != runs[k - 1].seed]
            experiment = entries[0].experiment.model_copy(
                update={"algorithm": name + TUNED, "point": {}, "published": ()}
            )
            found[name] = Entry(name + TUNED, experiment, picked, {k: v for e in entries for k, v in e.sources.items()})
        return found

    @property
    def compared(self) -> list[Entry]:
        return [*self.entries, *self.tuned.values()]

    @cached_property
    def seeds_to_show(self) -> list[int]:
        """The fittest first."""
        typical = choice.seeds_by_typicality(self.entries, self.score) if self.rows else []
        asked = self.figure_seed is not None and any(entry.run_of(self.figure_seed) for entry in self.entries)
        return [self.figure_seed, *typical] if typical and asked and self.figure_seed is not None else typical

    @cached_property
    def shown(self) -> Shown | None:
        """The fittest seed whose predictions are stored for all algorithms; failing that, for the most."""
        best = None
        for place, seed in enumerate(self.seeds_to_show):
            runs = {entry: run for entry in self.entries if (run := entry.run_of(seed))}
            found = {entry.label: rows for entry, run in runs.items() if (rows := entry.predictions(run))}
            if len(found) > (len(best.predictions) if best else 0):
                best = Shown(seed, found, "asked" if seed == self.figure_seed else "kept" if place else "typical")
            if len(found) == len(runs):
                break
        return best

    @cached_property
    def by_mean(self) -> bool:
        """Is the mean an algorithm's typical score? Else it is the median, to suit Wilcoxon's test."""
        crossed = self.score.part == "test" and all(run.shares for entry in self.entries for run in entry.ok)
        return crossed or self.spec.is_judged_by_means(self.score)

    def losses(self, entry: Entry) -> dict[int, float]:
        """By seed: the score, signed so that lower is better; infinity for a run that has none."""
        key, sign = self.score.key, self.score.sign
        found = {run.seed: sign * run.scores[key] for run in entry.scored if key in run.scores}
        return {run.seed: found.get(run.seed, np.inf) for run in entry.runs}

    def floor(self, entry: Entry) -> float:
        """Losses below it tie."""
        return self.spec.floor(entry.target) if self.score == TRAINING_LOSS else -np.inf

    def baseline(self, name: str, score: str) -> Floats:
        """The constant or linear predictor's score on each seed's split."""
        by_seed = {run.seed: run.baselines.get(name, {}) for entry in self.entries for run in entry.ok}
        return np.array([scores[score] for _, scores in sorted(by_seed.items()) if score in scores])


@dataclass(frozen=True)
class Study:
    name: str
    problems: list[Problem[Any]]
    sweep: dict[str, list[str]] = field(default_factory=dict)
    source: str | None = None
    notes: list[Note] = field(default_factory=list)
    judging: Judging = field(default_factory=lambda: Judging.parse({}))
    presentation: Presentation = field(default_factory=lambda: Presentation.parse({}))

    def of_kind(self, kind: type[Kind]) -> list[Problem[Kind]]:
        return [problem for problem in self.problems if isinstance(problem.spec, kind)]

    @property
    def tables(self) -> list[Problem[TableSpec]]:
        """Series are among them."""
        return self.of_kind(TableSpec)

    @property
    def functions(self) -> list[Problem[FunctionSpec]]:
        return self.of_kind(FunctionSpec)

    def entries(self) -> list[tuple[Problem, Entry]]:
        return [(problem, entry) for problem in self.problems for entry in problem.entries]


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Records hold no cycles, and looking for some among millions of numbers takes a third of the time of loading."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


@_without_collecting()
def load_study(store: Store, index: Index | None = None) -> Study:
    index = index or store.index()
    if index is None:
        raise UserError(f"{store.folder} holds no stored runs. Name a folder that `nnbench run` wrote.")
    name, notes, absent = store.folder.resolve().name, [], 0
    problems: dict[str, list[Entry]] = {}
    for experiment in index.experiments:
        runs = []
        for _, key in sorted(experiment.runs.items()):
            try:
                outcome = store.outcome(key)
            except DamagedError:
                notes.append(Note("damaged", (str(store.record_path(key)),)))
                outcome = None
            runs += [outcome] if outcome else []
        absent += len(experiment.runs) - len(runs)
        if runs:
            entry = Entry(
                experiment.algorithm,
                experiment,
                runs,
                dict.fromkeys(experiment.runs.values(), Source(store, experiment)),
            )
            problems.setdefault(experiment.dataset, []).append(entry)
    if absent:
        notes.append(Note("lacks_runs", (name,), absent))
    found = [
        Problem(
            label,
            entries[0].spec.problem,
            entries,
            index.judging.score,
            index.best.get(label),
            index.presentation.figures.seed,
        )
        for label, entries in problems.items()
    ]
    return Study(name, found, index.sweep, index.source, notes, index.judging, index.presentation)

"""A stored study in memory: problems, each with its algorithms' runs."""

import gc
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar

import numpy as np

from nnbench.arrays import Floats
from nnbench.config.schema import Judging, Presentation
from nnbench.data.scores import BRIER, LOSS, NMSE, TRAINING_LOSS, Score
from nnbench.data.summary import ColumnSummary
from nnbench.errors import UserError
from nnbench.notes import Note
from nnbench.problems.function.spec import FunctionSpec
from nnbench.problems.predictions import Predictions
from nnbench.problems.problem import ProblemSpec
from nnbench.problems.table.spec import TableSpec
from nnbench.search.budget import Budget
from nnbench.study import choice, migration
from nnbench.study.entry import MethodRuns, RunSource
from nnbench.study.records import BestModel, Index, RecordSummary
from nnbench.study.store import DamagedError, Store

TUNED = " [tuned]"

Kind = TypeVar("Kind", bound=ProblemSpec, covariant=True)


@dataclass(frozen=True)
class Shown:
    """The one split that figures of single runs show."""

    seed: int
    predictions: dict[str, Predictions]  # by label
    reason: Literal["typical", "asked", "kept"]  # kept: a more typical seed's predictions are not stored


@dataclass(frozen=True, eq=False)
class ProblemResults(Generic[Kind]):
    """A function, or a data set under one split, with the algorithms that ran on it: what shares a table."""

    label: str
    spec: Kind
    tried: list[MethodRuns]  # each setting of a sweep is one
    judging: Judging = field(default_factory=lambda: Judging.parse({}))
    best: BestModel | None = None
    proposed_model: BestModel | None = None
    figure_seed: int | None = None  # the config's
    columns: Sequence[ColumnSummary] = ()  # formats 1 and 2 have none
    held_out: dict[str, Predictions] = field(default_factory=dict)  # by label; `run` makes them, and `compare` has none

    @cached_property
    def entries(self) -> list[MethodRuns]:
        """Each method once. One that a sweep has varied is tuned, unless `proposed` names one of its settings."""
        found: dict[str, MethodRuns] = {}
        for entry in self.tried:
            family = entry.experiment.family[1]
            if family not in self.families:
                found[entry.label] = entry
            elif family not in found:
                named = (each for each in self.families[family] if each.label in self.judging.proposed)
                found[family] = next(named, None) or self._tuned(family)
        return list(found.values())

    @cached_property
    def families(self) -> dict[str, list[MethodRuns]]:
        """The settings of each method that a sweep has varied."""
        found: dict[str, list[MethodRuns]] = defaultdict(list)
        for entry in (entry for entry in self.tried if entry.experiment.point):
            found[entry.experiment.family[1]].append(entry)
        return {name: own for name, own in found.items() if len({str(entry.experiment.point) for entry in own}) > 1}

    @cached_property
    def chosen(self) -> dict[str, MethodRuns]:
        """The best setting of each of those methods."""
        return {name: choice.best(settings, self.criterion) for name, settings in self.families.items()}

    def _tuned(self, family: str) -> MethodRuns:
        """Each seed's run is that of the setting which it chose for itself."""
        picks = choice.best_for_each_seed(self.families[family], self.criterion, self.score)
        runs = [(run, entry.sources) for seed, entry in picks.items() for run in entry.runs if run.seed == seed]
        labels = {"algorithm": family + TUNED, "point": {}, "published": ()}
        experiment = self.chosen[family].experiment.model_copy(update=labels)
        sources = {run.key: known[run.key] for run, known in runs if run.key in known}
        return MethodRuns(family + TUNED, experiment, [run for run, _ in runs], sources)

    @cached_property
    def proposed(self) -> MethodRuns | None:
        """The first of the config's that runs on this problem."""
        by_name = {entry.label.removesuffix(TUNED): entry for entry in self.entries}
        return next((by_name[name] for name in self.judging.proposed if name in by_name), None)

    @property
    def models(self) -> list[BestModel]:
        """The best committee, and that of the proposed algorithm if it is another."""
        found = [model for model in (self.best, self.proposed_model) if model]
        return found[:1] if len({model.algorithm for model in found}) == 1 else found

    @property
    def target_names(self) -> list[str]:
        return [column.name for column in self.columns if column.is_target]

    def method_of(self, model: BestModel) -> str:
        """The label of its algorithm, without the setting."""
        entry = next(entry for entry in self.tried if entry.label == model.algorithm)
        return entry.experiment.family[1] if entry.experiment.family[1] in self.families else entry.label

    def can_hand_over(self: "ProblemResults[TableSpec]", entry: MethodRuns) -> bool:
        """Return whether this algorithm's runs can be made into a stored model."""
        return bool(entry.stages) or self.spec.stores_references

    def chosen_setting(self, entry: MethodRuns) -> MethodRuns:
        """Return the setting that makes the model of a tuned entry, and any other entry itself."""
        return entry if entry in self.tried else self.chosen[entry.experiment.family[1]]

    def settings_of(self, entry: MethodRuns) -> list[MethodRuns]:
        """Those that a tuned entry stands for; else the entry itself."""
        return [entry] if entry in self.tried else self.families[entry.experiment.family[1]]

    @cached_property
    def rows(self) -> dict[str, int]:
        return next((entry.ok[0].rows for entry in self.tried if entry.ok), {})

    @cached_property
    def has_one_loss(self) -> bool:
        """Does the loss mean the same for all methods?"""
        return len({entry.spec.problem.meaning_of_loss(entry.spec.method) for entry in self.tried}) == 1

    @cached_property
    def score(self) -> Score:
        """What it is judged by."""
        score = self.spec.judged_by(self.judging.score)
        if score.measure == LOSS and not self.has_one_loss:
            score = Score(score.part, self.spec.common_measure)
        return self._if_recorded(score)

    @cached_property
    def criterion(self) -> Score:
        """What chooses among settings, methods and runs. It is never a score of the test rows."""
        if "validation" not in self.rows and self.score.part == "train":
            return self.score
        measure = self.spec.choosing_measure(self.score, (entry.spec.method for entry in self.tried))
        return self._if_recorded(Score("validation" if "validation" in self.rows else "train", measure))

    def _if_recorded(self, score: Score) -> Score:
        """Runs of formats 1 and 2 lack the Brier score and the NMSE. Their loss stands in."""
        firsts = [entry.ok[0] for entry in self.tried if entry.ok]
        lacking = score.measure in (BRIER, NMSE) and any(score.key not in run.scores for run in firsts)
        return Score(score.part, LOSS) if lacking else score

    @cached_property
    def reported(self) -> Score:
        """What its summary shows."""
        return self.spec.reported(self.score, (entry.spec.method for entry in self.tried))

    @property
    def budget(self) -> Budget | None:
        """That of its first algorithm which has one."""
        return next((entry.spec.budget for entry in self.tried if entry.spec.budget), None)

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

    def losses(self, entry: MethodRuns) -> dict[int, float]:
        """By seed: the score, signed so that lower is better; infinity for a run that has none."""
        key, sign = self.score.key, self.score.sign
        found = {run.seed: sign * run.scores[key] for run in entry.scored if key in run.scores}
        return {run.seed: found.get(run.seed, np.inf) for run in entry.runs}

    def floor(self, entry: MethodRuns) -> float:
        """Losses below it tie."""
        return self.spec.floor(entry.target) if self.score == TRAINING_LOSS else -np.inf

    def baseline(self, name: str, score: str) -> Floats:
        """The constant or linear predictor's score on each seed's split."""
        return np.array([own[name][score] for run in self.splits if score in (own := run.baselines).get(name, {})])

    @cached_property
    def splits(self) -> list[RecordSummary]:
        """One finished run for each seed, of the first setting that has one."""
        return [run for _, run in sorted({run.seed: run for entry in self.tried[::-1] for run in entry.ok}.items())]


@dataclass(frozen=True)
class Study:
    name: str
    problems: list[ProblemResults[Any]]
    sweep: dict[str, list[str]] = field(default_factory=dict)
    source: str | None = None
    notes: list[Note] = field(default_factory=list)
    judging: Judging = field(default_factory=lambda: Judging.parse({}))
    presentation: Presentation = field(default_factory=lambda: Presentation.parse({}))

    def with_held_out(self, predictions: dict[str, dict[str, Predictions]]) -> "Study":
        """Return the study with these predictions, which are given by problem and then by algorithm."""
        return replace(
            self, problems=[replace(each, held_out=predictions.get(each.label, {})) for each in self.problems]
        )

    def of_kind(self, kind: type[Kind]) -> list[ProblemResults[Kind]]:
        return [problem for problem in self.problems if isinstance(problem.spec, kind)]

    @property
    def tables(self) -> list[ProblemResults[TableSpec]]:
        """Series are among them."""
        return self.of_kind(TableSpec)

    @property
    def functions(self) -> list[ProblemResults[FunctionSpec]]:
        return self.of_kind(FunctionSpec)

    def tried(self) -> list[tuple[ProblemResults, MethodRuns]]:
        return [(problem, entry) for problem in self.problems for entry in problem.tried]

    def entries(self) -> list[tuple[ProblemResults, MethodRuns]]:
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
    problems: dict[str, list[MethodRuns]] = {}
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
            entry = MethodRuns(
                experiment.algorithm,
                experiment,
                runs,
                dict.fromkeys(experiment.runs.values(), RunSource(store, experiment)),
            )
            problems.setdefault(experiment.dataset, []).append(entry)
    if absent:
        notes.append(Note("lacks_runs", (name,), absent))
    for label in (unsound := migration.unsound_problems(index)):
        problems.pop(label, None)
    if unsound:
        notes.append(Note("mixed_suites", (name, *unsound)))
    found = [
        ProblemResults(
            label,
            entries[0].spec.problem,
            entries,
            index.judging,
            index.best.get(label),
            index.proposed.get(label),
            index.presentation.figures.seed,
            index.columns.get(label, ()),
        )
        for label, entries in problems.items()
    ]
    return Study(name, found, index.sweep, index.source, notes, index.judging, index.presentation)

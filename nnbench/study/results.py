"""This module holds a study in memory, as problems that each hold their algorithms' runs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar

import numpy as np

from nnbench.arrays import Floats
from nnbench.config.schema import Judging, Presentation
from nnbench.data.scores import BRIER, LOSS, NMSE, TRAINING_LOSS, Score
from nnbench.data.summary import ColumnSummary
from nnbench.notes import Note
from nnbench.problems.function.spec import FunctionSpec
from nnbench.problems.predictions import Predictions
from nnbench.problems.problem import ProblemSpec
from nnbench.problems.table.spec import TableSpec
from nnbench.search.budget import Budget
from nnbench.study import choice
from nnbench.study.entry import MethodRuns
from nnbench.study.records import BestModel, RecordSummary

TUNED = " [tuned]"

Kind = TypeVar("Kind", bound=ProblemSpec, covariant=True)


@dataclass(frozen=True)
class Shown:
    """The one split that figures of single runs show."""

    seed: int
    predictions: dict[str, Predictions]  # by label
    reason: Literal["typical", "latest", "asked", "kept"]  # kept: a more typical seed's predictions are not stored


@dataclass(frozen=True, eq=False)
class ProblemResults(Generic[Kind]):
    """A function, or a data set under one split, with the algorithms that ran on it. They share a table of results."""

    label: str
    spec: Kind
    tried: list[MethodRuns]  # each setting of a sweep is one
    judging: Judging = field(default_factory=lambda: Judging.parse({}))
    best: BestModel | None = None
    proposed_model: BestModel | None = None
    figure_seed: int | None = None  # the config's
    columns: Sequence[ColumnSummary] = ()  # formats 1 and 2 have none
    held_out: dict[str, Predictions] = field(default_factory=dict)  # by label; `run` makes them, and `compare` has none
    untuned: frozenset[str] = frozenset()  # the methods that some problem of the study has without a sweep

    @cached_property
    def entries(self) -> list[MethodRuns]:
        """The methods to compare, one entry for each.

        A method that a sweep has varied gets a tuned entry, unless `proposed` names one of its settings.
        """
        by_name: dict[str, MethodRuns] = {}
        for entry in self.tried:
            family = entry.experiment.family[1]
            if family not in self.families:
                by_name[entry.label] = entry
            elif family not in by_name:
                named = (setting for setting in self.families[family] if setting.label in self.judging.proposed)
                by_name[family] = next(named, None) or self._tuned(family)
        return list(by_name.values())

    @cached_property
    def families(self) -> dict[str, list[MethodRuns]]:
        """The settings of each method that a sweep has varied."""
        by_family: dict[str, list[MethodRuns]] = defaultdict(list)
        for entry in (entry for entry in self.tried if entry.experiment.setting):
            by_family[entry.experiment.family[1]].append(entry)
        return {
            name: settings
            for name, settings in by_family.items()
            if len({str(entry.experiment.setting) for entry in settings}) > 1
        }

    @cached_property
    def chosen(self) -> dict[str, MethodRuns]:
        """The best setting of each method that a sweep has varied."""
        return {name: choice.best(settings, self.criterion) for name, settings in self.families.items()}

    @cached_property
    def chosen_with_result(self) -> dict[str, MethodRuns]:
        """The chosen settings that a report names. None counts as chosen if all are level, or if none has a result."""
        means = {name: choice.mean_scores(settings, self.criterion) for name, settings in self.families.items()}
        return {name: entry for name, entry in self.chosen.items() if entry.scored and len({*means[name]}) > 1}

    def _tuned(self, family: str) -> MethodRuns:
        """Return an entry for a swept method, in which each seed has the run of the setting that it chose."""
        picks = choice.best_for_each_seed(self.families[family], self.criterion, self.score)
        runs = [(run, entry.sources) for seed, entry in picks.items() for run in entry.runs if run.seed == seed]
        label = family if family in self.untuned else family + TUNED
        labels = {"algorithm": label, "point": {}, "published": ()}
        experiment = self.chosen[family].experiment.model_copy(update=labels)
        sources = {run.key: known[run.key] for run, known in runs if run.key in known}
        return MethodRuns(label, experiment, [run for run, _ in runs], sources)

    @cached_property
    def proposed(self) -> MethodRuns | None:
        """The entry of the first method under the config's `proposed` that runs on this problem, if any."""
        by_name = {entry.label.removesuffix(TUNED): entry for entry in self.entries}
        return next((by_name[name] for name in self.judging.proposed if name in by_name), None)

    @property
    def models(self) -> list[BestModel]:
        """The best committee, and that of the proposed algorithm if it is another."""
        models = [model for model in (self.best, self.proposed_model) if model]
        return models[:1] if len({model.algorithm for model in models}) == 1 else models

    @property
    def target_names(self) -> list[str]:
        """The names of the columns to predict. A benchmark function has none."""
        return [column.name for column in self.columns if column.is_target]

    def method_of(self, model: BestModel) -> str:
        """Return the label of the model's algorithm, without the setting that a sweep added."""
        entry = next(entry for entry in self.tried if entry.label == model.algorithm)
        return entry.experiment.family[1] if entry.experiment.family[1] in self.families else entry.label

    def can_hand_over(self: "ProblemResults[TableSpec]", entry: MethodRuns) -> bool:
        """Return whether this algorithm's runs can be made into a stored model."""
        return bool(entry.stages) or self.spec.stores_references

    def chosen_setting(self, entry: MethodRuns) -> MethodRuns:
        """Return the setting that makes the model of a tuned entry, and any other entry itself."""
        return entry if entry in self.tried else self.chosen[entry.experiment.family[1]]

    def settings_of(self, entry: MethodRuns) -> list[MethodRuns]:
        """Return the settings that a tuned entry stands for. Any other entry stands for itself."""
        return [entry] if entry in self.tried else self.families[entry.experiment.family[1]]

    def settings_taken(self, entry: MethodRuns) -> list[MethodRuns]:
        """Return those of the entry's settings that some seed has chosen, and so those that its runs come from."""
        keys = {run.key for run in entry.runs}
        return [setting for setting in self.settings_of(entry) if any(run.key in keys for run in setting.runs)]

    @cached_property
    def rows(self) -> dict[str, int]:
        """The number of rows in each part of the split, taken from the first successful run."""
        return next((entry.ok[0].rows for entry in self.tried if entry.ok), {})

    @cached_property
    def has_one_loss(self) -> bool:
        """Whether the loss means the same for all methods."""
        return len({entry.spec.problem.meaning_of_loss(entry.spec.method) for entry in self.tried}) == 1

    @cached_property
    def score(self) -> Score:
        """The score by which the methods are judged."""
        score = self.spec.judged_by(self.judging.score)
        if score.measure == LOSS and not self.has_one_loss:
            score = Score(score.part, self.spec.common_measure)
        return self._if_recorded(score)

    @cached_property
    def criterion(self) -> Score:
        """The score that chooses among a method's settings and runs. It is never one of the test rows."""
        return self._criterion_within(self.families.values())

    @cached_property
    def criterion_of_models(self) -> Score:
        """The score that chooses among the methods. They may differ in more than the settings of one do."""
        return self._criterion_within([self.tried])

    def _criterion_within(self, choices: Iterable[list[MethodRuns]]) -> Score:
        """Return the score that picks one entry from each of these lists."""
        if "validation" not in self.rows and self.score.part == "train":
            return self.score
        methods = [[entry.spec.method for entry in entries] for entries in choices]
        measure = self.spec.choosing_measure(self.judging.score, methods)
        return self._if_recorded(Score("validation" if "validation" in self.rows else "train", measure))

    def _if_recorded(self, score: Score) -> Score:
        """Return the score, or the loss in its place if runs lack it. Formats 1 and 2 had no Brier score or NMSE."""
        firsts = [entry.ok[0] for entry in self.tried if entry.ok]
        lacking = score.measure in (BRIER, NMSE) and any(score.key not in run.scores for run in firsts)
        return Score(score.part, LOSS) if lacking else score

    @cached_property
    def reported(self) -> Score:
        """The score that the problem's summary shows."""
        return self.spec.reported(self.score, (entry.spec.method for entry in self.tried))

    @property
    def budget(self) -> Budget | None:
        """The budget of the first algorithm that has one."""
        return next((entry.spec.budget for entry in self.tried if entry.spec.budget), None)

    @cached_property
    def seeds_to_show(self) -> list[int]:
        """The seeds for figures of single runs: the one that the config asks for, then the most typical first."""
        typical = choice.seeds_by_typicality(self.entries, self.score) if self.rows else []
        asked = self.figure_seed is not None and any(entry.run_of(self.figure_seed) for entry in self.entries)
        return [self.figure_seed, *typical] if typical and asked and self.figure_seed is not None else typical

    @cached_property
    def shown(self) -> Shown | None:
        """The first of `seeds_to_show` whose predictions are stored for all algorithms, or else for the most."""
        best, is_rolling = None, isinstance(self.spec, TableSpec) and self.spec.by_time and self.spec.split.folds
        first: Literal["latest", "typical"] = "latest" if is_rolling else "typical"
        for place, seed in enumerate(self.seeds_to_show):
            runs = {entry: run for entry in self.entries if (run := entry.run_of(seed))}
            stored = {entry.label: rows for entry, run in runs.items() if (rows := entry.predictions(run))}
            if len(stored) > (len(best.predictions) if best else 0):
                best = Shown(seed, stored, "asked" if seed == self.figure_seed else "kept" if place else first)
            if len(stored) == len(runs):
                break
        return best

    @cached_property
    def by_mean(self) -> bool:
        """Whether an algorithm's typical score is the mean. Else it is the median, to suit Wilcoxon's test."""
        crossed = self.score.part == "test" and all(run.shares for entry in self.entries for run in entry.ok)
        return crossed or self.spec.is_judged_by_means(self.score)

    def losses(self, entry: MethodRuns) -> dict[int, float]:
        """Return the entry's score by seed, signed so that lower is better. A run without one gets infinity."""
        key, sign = self.score.key, self.score.sign
        signed = {run.seed: sign * run.scores[key] for run in entry.scored if key in run.scores}
        return {run.seed: signed.get(run.seed, np.inf) for run in entry.runs}

    def floor(self, entry: MethodRuns) -> float:
        """Return the loss below which the entry's runs tie. Only a training loss has one; else it is minus infinity."""
        return self.spec.floor(entry.target) if self.score == TRAINING_LOSS else -np.inf

    def baseline(self, name: str, score: str, entry: MethodRuns | None = None) -> Floats:
        """Return the constant or linear predictor's score on each seed's split, or on those of the entry's seeds."""
        by_seed = {run.seed: run.baselines[name][score] for run in self.splits if score in run.baselines.get(name, {})}
        for listed in (each for each in self.entries if each.reference == name):  # it may have tuned its own setting
            by_seed |= listed.by_seed(score)
        return np.array([value for seed, value in by_seed.items() if entry is None or entry.run_of(seed)])

    @cached_property
    def like_baselines(self) -> list[MethodRuns]:
        """The settings that weigh the classes as the baselines do: as a listed `linear`, or else as most seeds do."""
        groups: dict[frozenset[str], list[MethodRuns]] = defaultdict(list)
        for entry in self.tried:
            family = self.families.get(entry.experiment.family[1], [entry])
            groups[frozenset(setting.weighting for setting in family)].append(entry)

        def rank(group: list[MethodRuns]) -> tuple[bool, int]:
            return any(each.reference == "linear" for each in group), len({r.seed for each in group for r in each.ok})

        return max(groups.values(), key=rank)

    @cached_property
    def splits(self) -> list[RecordSummary]:
        """One finished run for each seed. Under a sweep it has the setting that the linear predictor chooses there."""
        # Where a stored run has no validation score of the linear predictor, its training score chooses.
        keys, sign = (self.criterion.key, Score("train", self.criterion.measure).key), self.criterion.sign
        runs = [run for entry in self.like_baselines for run in entry.ok]
        if self.families:
            runs.sort(key=lambda run: [sign * run.baselines.get("linear", {}).get(key, sign * np.inf) for key in keys])
        by_seed = {run.seed: run for run in reversed(runs)}
        return [run for _, run in sorted(by_seed.items())]


def with_common_labels(problems: list[ProblemResults[Any]]) -> list[ProblemResults[Any]]:
    """Return the problems so that each method has one label on all, also if a sweep varies it only on some."""
    untuned = {each.label for p in problems for each in p.tried if each.experiment.family[1] not in p.families}
    return [replace(problem, untuned=frozenset(untuned)) for problem in problems]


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
        """Return the problems whose specification is of this class or a subclass."""
        return [problem for problem in self.problems if isinstance(problem.spec, kind)]

    @property
    def tables(self) -> list[ProblemResults[TableSpec]]:
        """The problems that have a data set, including series."""
        return self.of_kind(TableSpec)

    @property
    def functions(self) -> list[ProblemResults[FunctionSpec]]:
        """The problems that are benchmark functions."""
        return self.of_kind(FunctionSpec)

    def tried(self) -> list[tuple[ProblemResults, MethodRuns]]:
        """Return (problem, entry) for all that was run, with each setting of a sweep on its own."""
        return [(problem, entry) for problem in self.problems for entry in problem.tried]

    def entries(self) -> list[tuple[ProblemResults, MethodRuns]]:
        """Return (problem, entry) for each method to compare, with a swept method as one entry."""
        return [(problem, entry) for problem in self.problems for entry in problem.entries]

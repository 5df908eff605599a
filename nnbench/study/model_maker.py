"""This module makes one problem's models from its stored runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np

from nnbench.data import scores
from nnbench.data.scores import Score
from nnbench.data.split import Rows
from nnbench.errors import Say, UserError
from nnbench.optimum.result import BestSettings
from nnbench.problems.assessment import ModelAssessment
from nnbench.problems.methods import ReferenceModel
from nnbench.problems.model import Model
from nnbench.problems.predictions import Predictions, Truth
from nnbench.problems.table.committee import Evidence, Member, reference_model, reference_rows
from nnbench.problems.table.held_out import HeldOut
from nnbench.problems.table.model import TableModel
from nnbench.problems.table.predictor import NetworkPredictor
from nnbench.problems.table.references import TREES
from nnbench.problems.table.spec import TableSpec, learner
from nnbench.study import choice
from nnbench.study.best_model import ModelChoice, choose_model
from nnbench.study.entry import MethodRuns
from nnbench.study.extra_runs import ExtraRuns, inner_folds
from nnbench.study.plan import Plan
from nnbench.study.records import BestModel, Record
from nnbench.study.results import ProblemResults

MOST_MEMBERS = 30
COMBINED, REFITTED = " (combined)", " (refitted)"
STUCK = 3.0  # a run whose training error is this many times the median is no member
_SETTINGS_THAT_FLATTER = 5  # of a sweep's settings, only the best few could have been chosen


@dataclass
class ModelMaker:
    plan: Plan
    problem: ProblemResults[TableSpec]
    extra_runs: ExtraRuns
    say: Say
    _rows: dict[int, Rows] = field(default_factory=dict)  # by seed
    _members: dict[MethodRuns, list[Member]] = field(default_factory=dict)
    _tested: dict[MethodRuns, HeldOut | None] = field(default_factory=dict)
    # The test predictions of models that are not just their method's runs joined, each with its label.
    _of_models: dict[str, tuple[MethodRuns, HeldOut]] = field(default_factory=dict)
    _cross_validated: dict[MethodRuns, HeldOut | None] = field(default_factory=dict)

    def single(self, entry: MethodRuns) -> Model:
        """Return the entry's best run as a model."""
        spec, data = self.plan.table_of(entry.spec)
        run = choice.best_run(entry, self.problem.criterion)
        member = self._member(entry, entry.record(run), self._rows_of(run.seed))
        origin = self._origin(entry) | {"seed": run.seed, "run": run.key, "scores": run.scores}
        if data.row_numbers is not None and not data.fixed_test:
            origin["test_rows"] = data.row_numbers[member.rows.test].tolist()
        return replace(spec.single_model(data, member), origin=origin)

    def held_out_predictions(self) -> dict[str, Predictions]:
        """Return each method's predictions for the tested rows. A swept method has those of its chosen setting."""
        labelled = [(entry, entry.label, self._held_out(entry, self._members_of(entry))) for entry in self._methods]
        labelled += [(entry, label, held_out) for label, (entry, held_out) in self._of_models.items()]
        return {
            label: Truth.of(self.plan.table_of(entry.spec)[1]).beside_tested(
                held_out.rows, held_out.predictions, by_time=self.problem.spec.by_time
            )
            for entry, label, held_out in labelled
            if held_out
        }

    def best(self, file: str) -> tuple[Model, BestModel] | None:
        """Return the model of whichever method is best, with the settings that the config's `optimize` asks for."""
        if not any(map(self.problem.can_hand_over, self._methods)):
            return None
        model, assessment = self._model(self._choose(self._methods), file)
        return model, assessment.model_copy(update={"settings": self._settings(model)})

    def best_without_trees(self, file: str) -> Model | None:
        """Return the best model that a workbook can hold."""
        others = [entry for entry in self._methods if entry.reference not in TREES]
        return self._model(self._choose(others), file)[0] if others else None

    def proposed(self, file: str) -> tuple[Model, BestModel] | None:
        """Return the committee of the proposed method, if that is a network."""
        assert self.problem.proposed
        settings = self.problem.settings_of(self.problem.proposed)
        networks = [entry for entry in self._methods if entry in settings and entry.stages]
        return self._model(self._choose(networks), file) if networks else None

    @cached_property
    def _methods(self) -> list[MethodRuns]:
        """The methods that have a successful run. A swept one stands as the setting that the criterion chose."""
        return [entry for entry in map(self.problem.chosen_setting, self.problem.entries) if entry.ok]

    def _choose(self, methods: list[MethodRuns]) -> ModelChoice:
        """Choose among the methods by their held-out predictions or, if none can be compared so, by the criterion."""
        held_out = self._choosing_rows([*methods, *(other for each in methods for other in self._close_settings(each))])
        # Only methods that predict all rows can be compared.
        most = max((len(each.rows) for each in held_out.values() if each), default=0)
        complete = {
            entry: predictions
            for entry, predictions in held_out.items()
            if predictions and len(predictions.rows) == most
        }
        if comparable := [entry for entry in methods if entry in complete and self.problem.can_hand_over(entry)]:
            return choose_model(self.problem, self.plan.table_of(comparable[0].spec)[1], complete, comparable)
        networks = [entry for entry in methods if entry.stages]
        return ModelChoice(choice.best(networks or methods, self.problem.criterion_of_models))

    def _close_settings(self, chosen: MethodRuns) -> list[MethodRuns]:
        """Return the other leading settings of a swept method, which could have been chosen in place of this one."""
        settings = [each for each in self.problem.families.get(chosen.experiment.family[1], ()) if each.ok]
        if not settings:
            return []
        criterion = self.problem.criterion
        order = np.argsort(criterion.sign * choice.mean_scores(settings, criterion), kind="stable")
        return [settings[k] for k in order[:_SETTINGS_THAT_FLATTER] if settings[k] is not chosen]

    def _choosing_rows(self, entries: list[MethodRuns]) -> dict[MethodRuns, HeldOut | None]:
        """Return the predictions that may choose a model. Test rows that all seeds share must leave no trace in it."""
        spec, data = self.plan.table_of(entries[0].spec)
        if spec.split.moves_test_rows:
            return {entry: self._tested_rows(entry) for entry in entries}
        folds = inner_folds(data, spec.split) if spec.generalises else []
        missing = [entry for entry in entries if entry not in self._cross_validated]
        wanted = [(entry, entry.ok[k % len(entry.ok)].seed, rows) for entry in missing for k, rows in enumerate(folds)]
        members: dict[MethodRuns, list[Member]] = {entry: [] for entry in missing}
        for (entry, _, rows), record in zip(wanted, self.extra_runs.records(wanted), strict=True):
            members[entry] += [self._member(entry, record, rows)] if record else []
        self._cross_validated |= {
            entry: self._held_out_of_model(entry, of_entry) for entry, of_entry in members.items()
        }
        return {entry: self._cross_validated[entry] for entry in entries}

    def _tested_rows(self, entry: MethodRuns) -> HeldOut | None:
        """Return the predictions of the entry's model for the study's test rows, or None if there are no such rows."""
        if entry not in self._tested:
            self._tested[entry] = self._held_out_of_model(entry, self._members_of(entry))
        return self._tested[entry]

    def _held_out(self, entry: MethodRuns, members: Sequence[Member]) -> HeldOut | None:
        """Return the members' predictions for their own test rows, or None if none has such rows."""
        spec, data = self.plan.table_of(entry.spec)
        tested = [member for member in members if len(member.rows.test)]
        return spec.held_out(data, tested, learner(entry.spec.method).loss_options) if tested else None

    def _held_out_of_model(self, entry: MethodRuns, members: Sequence[Member]) -> HeldOut | None:
        """Return the held-out predictions of the model that these members make, or None without test rows."""
        (spec, data), of_runs = self.plan.table_of(entry.spec), self._held_out(entry, members)
        return of_runs and spec.held_out_of_model(data, members, of_runs)

    def _model(self, chosen: ModelChoice, file: str) -> tuple[Model, BestModel]:
        """Make the chosen method's model, and the description of it that the index stores."""
        entry = chosen.entry
        spec, data = self.plan.table_of(entry.spec)
        evidence = Evidence(self._tested_rows(entry), self._choosing_rows([entry])[entry], chosen.inflation)
        members, held_out_as = self._members_of(entry), entry.label
        model: Model
        if isinstance(entry.spec.method, ReferenceModel):
            if evidence.tested and not spec.refits_on_test_rows:  # then the very fit that is handed over is tested
                rows = reference_rows(spec, data, entry.spec.method, members[0])._replace(test=members[0].rows.test)
                [record] = self.extra_runs.records([(entry, members[0].seed, rows)])
                if record:
                    evidence = replace(evidence, tested=self._held_out(entry, [self._member(entry, record, rows)]))
                    held_out_as += REFITTED
            model, assessment = reference_model(spec, data, entry.spec.method, members, evidence, self.problem.score)
        else:
            sound = self._not_stuck(entry, members)[:MOST_MEMBERS]
            model, assessment = spec.committee(
                data, sound, evidence, self.problem.score, partial(self._refitted, entry)
            )
        if assessment.trust is not None:  # a forecast is more than its networks
            held_out_as += COMBINED
        if evidence.tested and held_out_as != entry.label:
            self._of_models[held_out_as] = entry, evidence.tested
        best = BestModel(
            **dict(assessment),
            file=file,
            algorithm=entry.label,
            chosen_by=("held_out" if spec.split.moves_test_rows else "inner_folds")
            if evidence.choosing
            else self._criterion_part,
            expected=self._with_drift(chosen.expected, assessment),
            chosen_on=chosen.chosen_on,
            errors=chosen.errors,
            held_out_as=held_out_as if evidence.tested else None,
        )
        return replace(model, origin=self._origin(entry) | model.origin | {"scores": assessment.scores}), best

    def _with_drift(self, expected: dict[str, float], assessment: ModelAssessment) -> dict[str, float]:
        """Return the errors to expect after the table's end."""
        if assessment.drift_growth is None:
            return {}
        if assessment.drifts:
            key = self.problem.spec.by_rows(self.problem.score).key
            return {key: assessment.drift_growth * expected.get(key, assessment.scores[key])}
        return expected

    @property
    def _criterion_part(self) -> Literal["validation", "training"]:
        """The rows whose score chooses among methods: "validation", or else "training"."""
        return "validation" if self.problem.criterion.part == "validation" else "training"

    def _not_stuck(self, entry: MethodRuns, members: list[Member]) -> list[Member]:
        """Return the members without those whose training error and loss are both far above the median of all seeds.

        Each seed scales its targets in its own way, so the error is taken in the table's own units. The loss must be
        high as well, since a run's own rows may be harder than those of the other seeds.
        """
        measure = self.problem.spec.common_measure
        key, power = Score("train", measure).key, 2 if measure == scores.RMSE else 1
        errors = np.array([run.scores.get(key, run.scores["loss"]) ** power for run in entry.ok])
        losses = np.array([run.scores["loss"] for run in entry.ok])
        is_stuck = (errors > STUCK * np.median(errors)) & (losses > STUCK * np.median(losses))
        return [member for member, stuck in zip(members, is_stuck, strict=True) if not stuck]

    def _settings(self, model: Model) -> BestSettings | None:
        """Return the best settings that the config's `optimize` asks for, or None.

        A refusal is only told to the user: requirements that nothing meets must not keep the report from being written.
        """
        if not self.plan.optimize:
            return None
        from nnbench.optimum.find import find_settings

        assert isinstance(model, TableModel)  # the plan refuses `optimize` for a series
        data = self.plan.with_all_inputs(self.problem.label)
        try:
            return find_settings(model, data, self.plan.optimize)
        except UserError as refusal:
            self.say(f"{self.problem.label}: the report has no best settings: {refusal}")
            return None

    def _origin(self, entry: MethodRuns) -> dict[str, Any]:
        """Return what a model's file tells of where it came from, and of how its exports are to name things."""
        chosen = {"dataset": self.problem.label, "algorithm": entry.label, "chosen_by": self.problem.criterion.key}
        used = {column.name for column in self.plan.table_of(entry.spec)[1].inputs}
        dropped = [each.name for each in self.plan.with_all_inputs(self.problem.label).inputs if each.name not in used]
        presentation = self.plan.presentation.model_dump(include={"language", "names"})
        return chosen | presentation | ({"dropped_inputs": dropped} if dropped else {})

    def _rows_of(self, seed: int) -> Rows:
        """Return this seed's training, validation and test rows, which are cached."""
        if seed not in self._rows:
            spec, data = self.plan.table_of(self.problem.tried[0].spec)
            self._rows[seed] = spec.split.rows(data, seed)
        return self._rows[seed]

    def _members_of(self, entry: MethodRuns) -> list[Member]:
        """Return each of the entry's successful runs as a committee's member. They are read once and cached."""
        if entry not in self._members:
            self._members[entry] = [self._member(entry, entry.record(run), self._rows_of(run.seed)) for run in entry.ok]
        return self._members[entry]

    def _member(self, entry: MethodRuns, record: Record, rows: Rows) -> Member:
        """Return a run as a committee's member: its seed, rows, test estimates and any stored network."""
        spec, _ = self.plan.table_of(entry.spec)
        stopped_early = bool(len(rows.validation)) and not entry.regularises
        network = spec.member(record.model) if record.model else None
        return Member(record.seed, rows, record.test_estimates(spec.task, rows.test), stopped_early, network)

    def _refitted(self, entry: MethodRuns, wanted: dict[int, Rows]) -> dict[int, NetworkPredictor]:
        """Train each of these seeds' networks again on other rows. Those that fail are left out."""
        records = self.extra_runs.records([(entry, seed, rows) for seed, rows in wanted.items()])
        if not all(records):
            self.say(f"{self.problem.label}: {entry.label} failed when it was trained again on all rows")
        return {record.seed: self.problem.spec.member(record.model) for record in records if record}

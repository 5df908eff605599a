"""What a finished study hands to its user besides scores: models, and the predictions for each row."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np

from nnbench import files
from nnbench.config.spec import Spec
from nnbench.data.dataset import Dataset
from nnbench.data.split import Rows
from nnbench.errors import Say, UserError
from nnbench.problems.model import Model
from nnbench.problems.table.committee import Member
from nnbench.problems.table.model import TableModel
from nnbench.problems.table.predictor import NetworkPredictor
from nnbench.problems.table.spec import TableSpec, learner
from nnbench.settings.options import SettingsOptions
from nnbench.settings.result import BestSettings
from nnbench.study import choice
from nnbench.study.entry import Entry
from nnbench.study.plan import Job, Plan
from nnbench.study.records import BestModel, Outcome, Record
from nnbench.study.results import Problem, Study
from nnbench.study.run import Runner, one_thread
from nnbench.study.store import Store, read_record, sealed


class _Role(NamedTuple):
    """Of a committee. It is no plain text, so that an algorithm may have the same label."""

    name: str


_BEST, _PROPOSED = _Role("best"), _Role("proposed")

MOST_MEMBERS = 30
STUCK = 3.0  # a run whose training loss is this many times the median is left out


@dataclass
class Handover:
    models: dict[str, Model] = field(default_factory=dict)  # by file name
    best: dict[str, BestModel] = field(default_factory=dict)  # by data set
    proposed: dict[str, BestModel] = field(default_factory=dict)


def hand_over(plan: Plan, study: Study, store: Store, say: Say) -> Handover:
    names, handed = model_names(plan), Handover()
    for problem in study.tables:
        keep_shown_predictions(plan, problem)
        maker = _ModelMaker(plan, problem, store, say)
        networks = [entry for entry in problem.tried if entry.stages and entry.ok]
        for entry in networks:
            handed.models[names[problem.label, entry.label]] = maker.single(entry)
        of_proposed = problem.settings_of(problem.proposed) if problem.proposed else []
        committees = {_BEST: networks, _PROPOSED: [entry for entry in networks if entry in of_proposed]}
        for role, accounts in ((_BEST, handed.best), (_PROPOSED, handed.proposed)):
            if committees[role]:
                name = names[problem.label, role]
                with one_thread():
                    handed.models[name], accounts[problem.label] = maker.committee(committees[role], name)
        if plan.optimize and (best := handed.best.get(problem.label)):
            found = maker.settings(handed.models[best.file], best.algorithm, plan.optimize)
            handed.best[problem.label] = best.model_copy(update={"settings": found})
    return handed


def model_names(plan: Plan) -> dict[tuple[str, Hashable], str]:
    """By data set, and by the label of an algorithm or the role of a committee."""
    networks = [each for each in plan.experiments if each.spec.stages and each.dataset in plan.data]
    datasets = files.safe_names([each.dataset for each in networks])
    stems: dict[Hashable, str] = {role: role.name for role in (_BEST, _PROPOSED)}
    for label in (each.algorithm for each in networks):
        stems[label] = f"{label}'" if label in (_BEST.name, _PROPOSED.name) else label
    safe = files.safe_names(list(stems.values()))
    return {
        (each.dataset, key): f"models/{datasets[each.dataset]}.{safe[stems[key]]}.json"
        for each in networks
        for key in (each.algorithm, _BEST, *([_PROPOSED] if plan.judging.proposed else []))
    }


@dataclass(frozen=True)
class _ModelMaker:
    plan: Plan
    problem: Problem[TableSpec]
    store: Store
    say: Say

    def single(self, entry: Entry) -> Model:
        spec, data = _table_of(self.plan, entry.spec)
        run = choice.best_run(entry, self.problem.criterion)
        member = self._member(entry, run)
        origin = self._origin(entry) | {"seed": run.seed, "run": run.key, "scores": run.scores}
        if data.row_numbers is not None and not data.fixed_test:
            origin["test_rows"] = data.row_numbers[member.rows.test].tolist()
        return replace(spec.single_model(data, member), origin=origin)

    def committee(self, candidates: Sequence[Entry], file: str) -> tuple[Model, BestModel]:
        """Validation rows choose the algorithm, and training rows its members. Test rows only score the result."""
        criterion = self.problem.criterion
        entry = choice.best(candidates, criterion)
        spec, data = _table_of(self.plan, entry.spec)
        runs = entry.ok[:MOST_MEMBERS]
        usual = np.median([run.scores["loss"] for run in runs])
        members = [self._member(entry, run) for run in runs if run.scores["loss"] <= STUCK * usual]
        if spec.split.moves_test_rows:
            picks = choice.best_for_each_seed(candidates, criterion, self.problem.score)
            members = [
                each if picks[each.seed] is entry else self._with_stand_in(each, picks[each.seed]) for each in members
            ]
        model, account = spec.committee(data, members, self.problem.score, partial(self._refitted, entry))
        origin = self._origin(entry) | model.origin | {"scores": account.scores}
        chosen_by = "validation" if criterion.part == "validation" else "training"
        best = BestModel(**dict(account), file=file, algorithm=entry.label, chosen_by=chosen_by)
        return replace(model, origin=origin), best

    def settings(self, model: Model, label: str, options: SettingsOptions) -> BestSettings | None:
        """Requirements that nothing meets must not keep the report from being written."""
        from nnbench.settings.find import find_settings

        _, data = _table_of(self.plan, next(entry for entry in self.problem.tried if entry.label == label).spec)
        try:
            return find_settings(cast(TableModel, model), data, options)
        except UserError as refusal:
            self.say(f"{self.problem.label}: the report has no best settings: {refusal}")
            return None

    def _origin(self, entry: Entry) -> dict[str, Any]:
        chosen = {"dataset": self.problem.label, "algorithm": entry.label, "chosen_by": self.problem.criterion.key}
        return chosen | self.plan.presentation.model_dump(include={"language", "names"})

    def _member(self, entry: Entry, run: Outcome) -> Member:
        spec, data = _table_of(self.plan, entry.spec)
        stopped_early = "validation" in run.rows and not entry.regularises
        return Member(spec.member(entry.record(run).model), run.seed, spec.split.rows(data, run.seed), stopped_early)

    def _with_stand_in(self, member: Member, pick: Entry) -> Member:
        if not (run := pick.run_of(member.seed)):
            return member
        spec, data = _table_of(self.plan, pick.spec)
        network = spec.member(pick.record(run).model)
        return replace(member, stand_in=network.estimates(data.inputs, member.rows.test, data.targets[0].labels))

    def _refitted(self, entry: Entry, seed: int, rows: Rows) -> NetworkPredictor | None:
        """It is no run of the study, and is kept apart from those."""
        run = entry.run_of(seed)
        assert run
        path, record = self.store.folder / ".nnbench" / "refits" / self.store.record_path(run.key).name, None
        with suppress(UserError):
            record = read_record(path)
        if not (record and record.model):
            layers = tuple(run.layers) if entry.spec.lender else None
            text = Runner(self.plan.supplies)(Job(run.key, entry.spec, seed, layers, rows))
            files.write(path, sealed(text))
            record = Record.model_validate_json(text)
        if not record.model:
            self.say(f"{self.problem.label}: {entry.label} failed on all rows under seed {seed}: {record.error}")
            return None
        return self.problem.spec.member(record.model)


def _table_of(plan: Plan, spec: Spec) -> tuple[TableSpec, Dataset]:
    """The settings of a sweep may differ in their inputs."""
    return cast(TableSpec, spec.problem), plan.supplies.datasets[spec.problem.key]


def keep_shown_predictions(plan: Plan, problem: Problem[TableSpec]) -> None:
    """Complete the records of the seed that figures of single runs show."""
    for seed in problem.seeds_to_show[:1]:
        keep_predictions(plan, problem.entries, seed)


def keep_predictions(plan: Plan, entries: Iterable[Entry], seed: int) -> None:
    """Complete the records of that seed's runs."""
    for entry in entries:
        if not (run := entry.run_of(seed)):
            continue
        source, record = entry.sources[run.key], entry.record(run)
        spec, data = _table_of(plan, source.experiment.spec)
        source.store.keep_truth(source.experiment, data)
        if record.estimates is None:
            method = learner(source.experiment.spec.method)
            with one_thread():
                estimates = spec.prepare(data, method, seed).estimates_again(method, seed, record.model)
            source.store.keep(run.key, record.model_copy(update={"estimates": estimates}).model_dump_json())

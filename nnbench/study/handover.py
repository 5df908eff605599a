"""This module makes what a finished study hands to its user besides scores: models, and each row's predictions."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import NamedTuple

from nnbench import files
from nnbench.errors import Say
from nnbench.problems.model import Model
from nnbench.problems.predictions import Predictions
from nnbench.problems.table.reference_predictors import TreesPredictor
from nnbench.problems.table.spec import TableSpec, learner
from nnbench.study.entry import MethodRuns
from nnbench.study.execute import Backend
from nnbench.study.extra_runs import ExtraRuns
from nnbench.study.model_maker import ModelMaker
from nnbench.study.plan import Plan
from nnbench.study.records import BestModel
from nnbench.study.results import ProblemResults, Study
from nnbench.study.run import one_thread
from nnbench.study.store import Store


class _Role(NamedTuple):
    """What a model is handed over as. It is no plain text, so that an algorithm may have the same label."""

    name: str


_BEST, _PROPOSED, _WITHOUT_TREES = _ROLES = _Role("best"), _Role("proposed"), _Role("without-trees")


@dataclass
class Handover:
    models: dict[str, Model] = field(default_factory=dict)  # by file name
    best: dict[str, BestModel] = field(default_factory=dict)  # by data set
    proposed: dict[str, BestModel] = field(default_factory=dict)
    held_out: dict[str, dict[str, Predictions]] = field(default_factory=dict)  # by data set, then by algorithm


def hand_over(plan: Plan, study: Study, store: Store, backend: Backend, say: Say) -> Handover:
    """Make the models and the held-out predictions for every table and series of the study."""
    names, handed = model_names(plan), Handover()
    for problem in study.tables:
        keep_shown_predictions(plan, problem)
        maker, label = ModelMaker(plan, problem, ExtraRuns(store, backend), say), problem.label
        with one_thread():
            for entry in (entry for entry in problem.tried if entry.stages and entry.ok):
                handed.models[names[label, entry.label]] = maker.single(entry)
            if best := maker.best(names[label, _BEST]):
                model, handed.best[label] = best
                has_trees = isinstance(model.members[0], TreesPredictor)
                if has_trees and (other := maker.best_without_trees(file := names[label, _WITHOUT_TREES])):
                    handed.models[file] = other
                    model = replace(model, origin=model.origin | {"without_trees": PurePosixPath(file).name})
                handed.models[names[label, _BEST]] = model
            if problem.proposed and (proposed := maker.proposed(names[label, _PROPOSED])):
                handed.models[names[label, _PROPOSED]], handed.proposed[label] = proposed
            handed.held_out[label] = maker.held_out_predictions()
    return handed


def model_names(plan: Plan) -> dict[tuple[str, Hashable], str]:
    """Return the path of each model's file, keyed by its data set and by its algorithm's label or its role."""
    on_tables = [experiment for experiment in plan.experiments if experiment.dataset in plan.data]
    datasets = files.safe_names([experiment.dataset for experiment in on_tables])
    stems: dict[Hashable, str] = {role: role.name for role in _ROLES}
    for label in (experiment.algorithm for experiment in on_tables if experiment.spec.stages):
        stems[label] = f"{label}'" if _Role(label) in _ROLES else label
    safe = files.safe_names(list(stems.values()))
    return {
        (experiment.dataset, key): f"models/{datasets[experiment.dataset]}.{safe[stems[key]]}.json"
        for experiment in on_tables
        for key in (
            *([experiment.algorithm] if experiment.spec.stages else []),
            _BEST,
            _WITHOUT_TREES,
            *([_PROPOSED] if plan.judging.proposed else []),
        )
    }


def keep_shown_predictions(plan: Plan, problem: ProblemResults[TableSpec]) -> None:
    """Store the predictions of the seed that figures of single runs show."""
    for seed in problem.seeds_to_show[:1]:
        keep_predictions(plan, problem.entries, seed)


def keep_predictions(plan: Plan, entries: Iterable[MethodRuns], seed: int) -> None:
    """Store the true values and all rows' predictions for that seed's runs, computing any that a record lacks."""
    for entry in entries:
        if not (run := entry.run_of(seed)):
            continue
        source, record = entry.sources[run.key], entry.record(run)
        spec, data = plan.table_of(source.experiment.spec)
        source.store.keep_truth(source.experiment, data)
        if record.estimates is None:
            method = learner(source.experiment.spec.method)
            with one_thread():
                estimates = spec.prepare(data, method, seed).estimates_again(method, seed, record.model)
            source.store.keep(run.key, record.model_copy(update={"estimates": estimates}).model_dump_json())

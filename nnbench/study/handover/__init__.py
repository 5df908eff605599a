"""What a finished study hands to its user besides scores: models, and the predictions for each row."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from nnbench import files
from nnbench.config.spec import Cell
from nnbench.data.scores import JUDGES as JUDGES
from nnbench.data.scores import TRAINING_LOSS, VALIDATION_LOSS
from nnbench.errors import Say
from nnbench.problems.series.handover import forecasting_for
from nnbench.problems.table.model import Model
from nnbench.study.entry import Entry
from nnbench.study.handover.committee import best_model, of_latest_fold
from nnbench.study.handover.refit import refitted
from nnbench.study.plan import Job, Plan
from nnbench.study.records import BestModel, Outcome
from nnbench.study.results import Study
from nnbench.study.run import Runner, one_thread
from nnbench.study.store import Store

Finished = dict[str, Outcome]  # the runs that succeeded, by key


def finished_runs(store: Store, cells: list[Cell]) -> Finished:
    return {key: outcome for cell in cells for key in cell.runs.values() if (outcome := store.succeeded(key))}


def hand_over(plan: Plan, study: Study, store: Store, say: Say) -> tuple[dict[str, Model], dict[str, BestModel]]:
    """The models by file name, and the account of each data set's best one."""
    cells, names = [cell for cell in plan.cells if not cell.spec.function], model_names(plan)
    finished = finished_runs(store, cells)
    for problem in study.tables:
        for seed in problem.seeds_to_show[:1]:
            keep_predictions(plan, problem.entries, seed)
    models = {}
    for cell in cells:
        if cell.spec.stages and (runs := [finished[key] for key in cell.runs.values() if key in finished]):
            models[names[cell.dataset, cell.algorithm]] = _single_model(plan, store, cell, runs)
    best = {}
    for dataset, data in plan.data.items():
        own = [cell for cell in cells if cell.dataset == dataset and cell.spec.stages]
        runs_of = {cell.algorithm: [finished[key] for key in cell.runs.values() if key in finished] for cell in own}
        if any(runs_of.values()):
            score = own[0].spec.judged_by(plan.judging.score)
            name = names[dataset, None]
            refit = partial(refitted, data.dataset, supplies=plan.supplies, store=store, say=say)
            with one_thread():
                models[name], best[dataset] = best_model(data.dataset, own, runs_of, score, store, name, refit)
    return models, best


def model_names(plan: Plan) -> dict[tuple[str, str | None], str]:
    """By data set and algorithm; None stands for the best model."""
    cells = [cell for cell in plan.cells if cell.spec.stages and not cell.spec.function]
    datasets = files.safe_names([cell.dataset for cell in cells])
    algorithms = files.safe_names(["best", *(cell.algorithm + "'" * (cell.algorithm == "best") for cell in cells)])
    names: dict[tuple[str, str | None], str] = {}
    for cell in cells:
        own = algorithms[cell.algorithm + "'" * (cell.algorithm == "best")]
        names[cell.dataset, cell.algorithm] = f"models/{datasets[cell.dataset]}.{own}.json"
        names[cell.dataset, None] = f"models/{datasets[cell.dataset]}.best.json"
    return names


def _single_model(plan: Plan, store: Store, cell: Cell, runs: list[Outcome]) -> Model:
    """The run that did best on validation rows, else on training rows; never on test rows."""
    criterion = VALIDATION_LOSS if "validation" in runs[0].rows else TRAINING_LOSS
    runs = of_latest_fold(cell, runs, lambda run: run.rows["train"])
    best = min(runs, key=lambda run: run.scores.get(criterion.key, float("inf")))
    origin = {"dataset": cell.dataset, "algorithm": cell.algorithm, "seed": best.seed, "run": best.key}
    origin |= {"chosen_by": criterion.key, "scores": best.scores}
    data = plan.data[cell.dataset].dataset
    model, rows = Model.from_dict(store.record(best.key).model), cell.spec.split.rows(data, best.seed)
    if data.series:
        seen = np.append(rows.train, rows.validation)[-1]
        model = replace(
            model, forecasting=forecasting_for(data, model.members, rows, rows.validation, seen, model.members[0])
        )
    if data.row_numbers is not None and not data.fixed_test:
        origin["test_rows"] = data.row_numbers[rows.test].tolist()
    return replace(model, origin=origin)


def keep_predictions(plan: Plan, entries: Iterable[Entry], seed: int) -> None:
    """Complete the records of that seed's runs. A reference model is not stored, so it is fitted again."""
    runner = Runner(plan.supplies)
    for entry in entries:
        if not (run := entry.run_of(seed)):
            continue
        store, cell, record = entry.sources[run.key].store, entry.sources[run.key].cell, entry.record(run)
        store.keep_truth(cell, plan.supplies.datasets[cell.spec.data.key])
        if record.estimates is None:
            with one_thread():
                rows, reference = runner.prepared(Job(run.key, cell.spec, seed)), cell.spec.reference
                model = (
                    rows.fit_reference(reference, seed)[0] if reference else Model.from_dict(record.model).members[0]
                )
                record = record.model_copy(update={"estimates": rows.packed(rows.assess(model))})
            files.write(store.record_path(run.key), record.model_dump_json())

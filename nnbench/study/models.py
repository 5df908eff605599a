"""The model that each algorithm hands to the user."""

from dataclasses import replace

from nnbench import files
from nnbench.models.model import Model
from nnbench.study.plan import Plan
from nnbench.study.records import Outcome
from nnbench.study.store import Store


def best_models(plan: Plan, store: Store, outcomes: dict[str, Outcome]) -> dict[str, str]:
    """File name and JSON of each cell's best run on validation rows, else training rows; never test rows."""
    datasets = files.safe_names([cell.dataset for cell, _ in plan.cells])
    algorithms = files.safe_names([cell.algorithm for cell, _ in plan.cells])
    models = {}
    for cell, setting in plan.cells:
        runs = [outcomes[key] for key in cell.runs.values() if key in outcomes and outcomes[key].status == "ok"]
        if not runs:
            continue
        criterion = "validation_loss" if "validation" in runs[0].rows else "loss"
        best = min(runs, key=lambda run: run.scores.get(criterion, float("inf")))
        origin = {"dataset": cell.dataset, "algorithm": cell.algorithm, "seed": best.seed, "run": best.key}
        origin |= {"chosen_by": criterion, "scores": best.scores}
        data = plan.data[cell.dataset].dataset
        if data.row_numbers is not None and not data.fixed_test:
            origin["test_rows"] = data.row_numbers[setting.split.rows(data, best.seed).test].tolist()
        model = replace(Model.from_dict(store.record(best.key).model), origin=origin)
        models[f"models/{datasets[cell.dataset]}.{algorithms[cell.algorithm]}.json"] = model.to_json()
    return models

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from nnbench import load_model
from nnbench.optimizers.registry import BUILT_IN
from nnbench.study.plan import make_plan
from nnbench.study.run import Runner
from tests.helpers import QUICK, ROOT, SMALL, cli, records, stored_runs, study, write

EXAMPLE = pd.read_csv(ROOT / "examples" / "yield.csv")
ON_TABLE = {
    "dataset": {"file": "t.csv", "target": "产率"},
    "algorithms": ["pso-bp", "lm"],
    "seeds": 2,
    "budget": {"iterations": 10},
}


def test_one_worker_or_two_give_the_same_runs():
    config = {**SMALL, "dataset": "iris", "algorithms": [kind.name for kind in BUILT_IN], "seeds": 2}
    runs = study(config, out="one").runs
    study(config, out="two", jobs=2)
    assert runs.groupby("algorithm")["loss"].nunique().eq(2).all()
    pd.testing.assert_frame_equal(stored_runs("one/study"), stored_runs("two/study"), check_exact=True)


def test_only_what_is_missing_is_trained():
    config = {**SMALL, "algorithms": ["pso"], "seeds": 30}
    assert [study(config).trained, study(config).trained, study(config, seeds=32).trained] == [30, 0, 2]
    assert study({**config, "algorithms": ["bp", {"name": "PSO", "label": "renamed", "c1": 1.494}]}).trained == 30
    changed = study({**config, "budget": {"iterations": 6}})
    assert (changed.trained, len(changed.runs), len(records(changed.folder))) == (30, 30, 92)
    assert [path.name for path in changed.folder.glob("models/*.[!b]*.json")] == ["two-sines.pso.json"]


def test_a_run_does_not_depend_on_what_else_is_in_the_config():
    alone = study({**SMALL, "dataset": "iris", "algorithms": ["bp"], "first_seed": 2, "seeds": 1}, out="alone").runs
    among = study({**SMALL, "dataset": ["xor", "iris"]}).runs.query(
        "dataset == 'iris' and algorithm == 'bp' and seed == 2"
    )
    assert alone["loss"].item() == among["loss"].item()


def test_structure_from_takes_the_units_seed_by_seed():
    algorithms = [{"name": "bp", "structure_from": "ipso"}, "ipso"]
    hidden = study({**SMALL, "algorithms": algorithms, "seeds": 8, "network": {"hidden": 20}}).runs.pivot(
        index="seed", columns="algorithm"
    )["hidden"]
    assert (hidden["bp"] == hidden["ipso"]).all()
    assert hidden["bp"].nunique() > 1


@pytest.mark.parametrize("name", [kind.name for kind in BUILT_IN])
def test_a_borrowed_structure_may_have_no_units(name):
    write(
        "off.py",
        "from nnbench import Optimizer\nclass Off(Optimizer):\n"
        " def train(self, task, rng): task.loss(task.initial(1), [False] * 3)",
    )
    runs = study(
        {**SMALL, "algorithms": [{"file": "off.py"}, {"name": name, "structure_from": "off"}], "seeds": 1}
    ).runs
    assert list(runs["hidden"]) == [0, 0]


@pytest.mark.parametrize(("column", "value"), [("温度", 1e9), ("产率", 1e9), ("菌种", "new"), ("pH", None)])
def test_a_changed_test_cell_changes_no_trained_weight(column, value):
    weights = []
    for change in (False, True):
        table = EXAMPLE.copy()
        if change:
            table.loc[load_model("results/study/models/t.lm.json").origin["test_rows"][0] - 2, column] = value
        write("t.csv", table.to_csv(index=False))
        results = study({**ON_TABLE, "seeds": 1})
        assert results.trained == 2  # an edited file is new data
        weights.append([load_model(path).members for path in sorted(results.folder.glob("models/t.[lp]*"))])
    assert weights[0] == weights[1]


def test_the_model_is_the_best_on_validation_rows_and_predicts_its_test_score():
    write("t.csv", EXAMPLE.to_csv(index=False))
    runs = study({**ON_TABLE, "seeds": 5}).runs.query("algorithm == 'lm'")
    model, best = load_model("results/study/models/t.lm.json"), runs.loc[runs["validation_loss"].idxmin()]
    rows = EXAMPLE.iloc[np.array(model.origin["test_rows"]) - 2]
    with warnings.catch_warnings(action="ignore"):  # that pH is missing in some
        predicted = model.predict(rows[rows.columns[::-1]].drop(columns="产率"))["产率"]
    assert model.origin["seed"] == best["seed"]
    assert ((predicted - rows["产率"]) ** 2).mean() ** 0.5 == pytest.approx(best["test_rmse"], rel=1e-12)


def test_several_targets_are_scored_each_in_its_own_units():
    write("t.csv", EXAMPLE.assign(克=EXAMPLE["产率"] * 1000).to_csv(index=False))
    results = study({**ON_TABLE, "dataset": {"file": "t.csv", "target": ["产率", "克"]}, "budget": {"iterations": 30}})
    runs = results.runs.query("algorithm == 'lm'")
    assert (runs["test_rmse[克]"] / runs["test_rmse[产率]"]).to_numpy() == pytest.approx(1000, rel=0.3)
    assert set(results.summary["score"]) == {"test_nmse"}


def test_the_columns_of_runs_csv():
    header = (study().folder / "runs.csv").read_text(encoding="utf-8")
    assert header.startswith(
        "dataset,algorithm,seed,status,stop,loss,hidden,iterations,evaluations,restarts,seconds,"
        "train_rmse,test_rmse,test_mae,test_r2,"
    )


def test_dry_run_shows_the_reading_and_writes_nothing():
    write("t.csv", EXAMPLE.to_csv(index=False))
    done = cli("run", write("c.yaml", ON_TABLE), "--dry-run", "--set", "seeds=4")
    assert [
        word for word in ("120 rows", "regression", "like row numbers", "84 training", "8 of 8") if word not in done.out
    ] == []
    assert not Path("results").exists()


def test_compare_counts_a_run_once_and_keeps_apart_what_differs():
    configs = {
        "a": SMALL,
        "b": {**SMALL, "algorithms": ["pso", {"name": "bp", "momentum": 0.5}], "seeds": 4},
        "c": {**SMALL, "budget": {"iterations": 9}},
    }
    cli("run", *(write(f"{name}.yaml", config) for name, config in configs.items()), *QUICK)
    done = cli("compare", "--no-figures")
    summary = pd.read_csv("results/comparison/summary.csv")
    assert list(summary[["dataset", "algorithm", "runs"]].itertuples(index=False, name=None)) == [
        ("two-sines, 5 iterations", "pso", 4),
        ("two-sines, 5 iterations", "bp (a)", 3),
        ("two-sines, 5 iterations", "bp (b)", 4),
        ("two-sines, 9 iterations", "pso", 3),
        ("two-sines, 9 iterations", "bp (a)", 3),
    ]
    assert "differ in iterations" in done.err


def test_runs_that_share_their_rows_are_what_they_are_alone():
    plan = make_plan({**SMALL, "algorithms": ["bp", "lm"], "seeds": 2, "sweep": {"network.decay": [0, 0.1]}}, {})
    shared = Runner(plan.supplies)
    for job in plan.jobs:
        after_others, alone = (json.loads(runner(job)) | {"seconds": 0} for runner in (shared, Runner(plan.supplies)))
        assert after_others == alone
        assert alone["status"] == "ok"

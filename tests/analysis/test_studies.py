"""What the analysis says of real runs."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.helpers import QUICK, SMALL, cli, study, write
from tests.tables import NAMES, ROWS, TABLE, VALUES, text


def test_the_audit_finds_what_is_there_and_nothing_else():
    unfair = {
        **SMALL,
        "algorithms": ["ipso", {"name": "pso", "structure_from": "ipso"}],
        "network": {"hidden": 20},
        "budget": {"iterations": 200},
    }
    found = study(unfair).audit
    assert [line.partition(":")[0] for line in found] == [
        "Unequal cost",
        "Borrowed structure",
        "Training scores only",
        "Too few seeds",
        "No strong baseline",
    ]
    assert "22 times" in found[0]
    fair = {
        "dataset": "two-sines",
        "algorithms": ["lbfgs", "bp"],
        "seeds": 10,
        "budget": {"evaluations": 600},
        "score": "test_rmse",
    }
    assert [line.partition(":")[0] for line in study(fair).audit] == ["One test set"]
    overfit = {
        "dataset": "diabetes",
        "algorithm": "lbfgs",
        "seeds": 10,
        "split": {"validation": 0},
        "budget": {"evaluations": 900},
    }
    assert [line[:11] for line in study(overfit).audit] == ["Overfitting", "No gain ove"]


def test_a_sweep_chooses_on_validation_rows_seed_by_seed():
    config = {
        "dataset": "diabetes",
        "algorithm": "bp",
        "seeds": 6,
        "budget": {"iterations": 40},
        "sweep": {"network.hidden": [1, 2, 4]},
    }
    results = study(config)
    chosen = results.runs.groupby("algorithm")["validation_loss"].mean().idxmin()
    honest = results.runs.loc[results.runs.groupby("seed")["validation_loss"].idxmin(), "test_rmse"].mean()
    assert f"{chosen} has the least mean validation MSE" in results.verdict[0]
    assert f"{honest:.1f}" in results.verdict[0]
    assert f"{honest:.1f}" in cli("compare", "--no-figures").out


@pytest.mark.parametrize(
    ("dataset", "split", "test"),
    [
        ("two-sines", {}, "wilcoxon"),
        ("diabetes", {}, "crossed"),
        ("diabetes", {"folds": 3}, "crossed"),
        ("diabetes", {"shuffle": False}, "crossed"),
    ],
)
def test_the_test_fits_the_design(dataset, split, test):
    assert list(study({**SMALL, "dataset": dataset, "split": split}).significance["test"]) == [test]


def test_a_starved_stage_and_a_picked_size_are_in_the_verdict():
    config = {"algorithms": ["pso-lm", "ipso"], "network": {"hidden": 40}, "budget": {"evaluations": 600}}
    found = study(SMALL | config)
    assert any("fewer than 5 steps of lm in pso-lm, ipso" in line for line in found.audit)
    assert "The budget starved pso-lm, ipso" in found.verdict[-1]
    assert f"ipso keeps {found.summary['hidden'][1]:g} of 40." in found.verdict[-2]


def test_leave_one_out_gives_the_rmse_of_all_its_predictions():
    table = {"file": write("t.csv", text(TABLE)), "target": "产率"}
    found = study({**SMALL, "dataset": table, "split": {"folds": 24, "validation": 0}, "seeds": 24})
    means, y = found.scores.set_index(["algorithm", "score"])["mean"], VALUES[:, 3]
    errors = y - (y.sum() - y) / 23
    assert means["constant predictor", "test_pooled_rmse"] == approx(np.sqrt((errors**2).mean()))
    assert set(found.summary["score"]) == {"test_mae"}
    assert "test_rmse" not in set(found.scores["score"])


def test_doubts_about_the_data_are_in_the_audit():
    rows = [[*row[:2], 2 * row[3] + 1, row[3]] for row in ROWS]
    found = study({**SMALL, "dataset": {"file": write("t.csv", text([NAMES, *rows, *rows])), "target": "产率"}}).audit
    repeats, leak = (line for line in found if line.startswith("Doubtful data"))
    assert "24 of 48 rows repeat" in repeats
    assert "copy of the input 流量" in leak


def test_ranks_never_join_two_algorithms_under_one_label_nor_count_one_table_twice():
    write("t.csv", text(TABLE))
    table = {"file": "t.csv", "target": "产率"}
    configs = {
        "a": {**SMALL, "dataset": table, "algorithms": ["pso", "bp", "lm"]},
        "b": {**SMALL, "dataset": table | {"ignore": "温度"}, "algorithms": ["pso", "bp", "lm"]},
        "c": {**SMALL, "algorithms": ["pso", {"name": "bp", "momentum": 0}, "lm"]},
    }
    cli("run", *(write(f"{name}.yaml", config) for name, config in configs.items()), *QUICK)
    shown = cli("compare", "--no-figures").out
    assert set(pd.read_csv("results/comparison/ranks.csv")["algorithm"]) == {"pso", "lm"}
    assert "Over 2 data sets" in shown
    assert "t, as in b" in shown

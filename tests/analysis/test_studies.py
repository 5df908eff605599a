"""What the analysis says of real runs."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.datasets import load_diabetes

from nnbench import UserError
from tests.helpers import QUICK, SMALL, cli, records, study, write
from tests.tables import NAMES, ROWS, TABLE, VALUES, text


def test_the_audit_finds_what_is_there_and_nothing_else():
    unfair = {
        **SMALL,
        "algorithms": ["ipso", {"name": "pso", "structure_from": "ipso"}],
        "network": {"hidden": 20},
        "budget": {"iterations": 200},
    }
    results = study(unfair)
    found, (dear, cheap) = results.audit, results.summary["evaluations"]
    assert [line.partition(":")[0] for line in found] == [
        "Unequal cost",
        "Too few seeds",
        "Training scores only",
        "Borrowed structure",
        "No strong baseline",
    ]
    assert f"{dear / cheap:.2g} times those of pso" in found[0]
    fair = {
        "dataset": "two-sines",
        "algorithms": ["lbfgs", "bp"],
        "seeds": 10,
        "budget": {"evaluations": 600},
        "score": "test_rmse",
    }
    assert [line.partition(":")[0] for line in study(fair).audit] == []
    diabetes = load_diabetes(as_frame=True).frame
    overfit = {
        "dataset": {"frame": diabetes, "target": "target"},
        "algorithm": "lbfgs",
        "seeds": 10,
        "split": {"validation": 0},
        "budget": {"evaluations": 900},
    }
    assert [line[:11] for line in study(overfit).audit] == ["Overfitting", "On the same"]


def test_a_sweep_chooses_on_validation_rows_seed_by_seed():
    config = {
        "dataset": "diabetes",
        "algorithm": "bp",
        "seeds": 6,
        "budget": {"iterations": 40},
        "sweep": {"network.hidden": [1, 2, 4]},
    }
    results = study(config)
    chosen = results.runs.groupby("algorithm")["validation_rmse"].mean().idxmin()
    honest = results.runs.loc[results.runs.groupby("seed")["validation_loss"].idxmin(), "test_rmse"].mean()
    assert f"the chosen setting is hidden units = {chosen[-2]} for bp" in results.verdict[1]
    assert f"{honest:.2f}" in results.verdict[0]
    assert results.summary.set_index("algorithm")["mean"]["bp [tuned]"] == approx(honest)
    assert f"{honest:.2f}" in cli("compare", "--no-figures").out
    rivals = study(config | {"algorithm": ["bp", "linear"], "proposed": "bp"}).significance
    assert set(rivals["first"]) == {"bp [tuned]"}
    assert "linear" in set(rivals["second"])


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
    config = {
        "algorithms": ["pso-lm", "ipso"],
        "network": {"hidden": 40},
        "budget": {"evaluations": 600, "flips": "calls"},
    }
    found = study(SMALL | config)
    assert any("fewer than 5 steps of pso-lm and ipso in a row (in a chain, of lm)" in line for line in found.audit)
    assert "The budget was too small for pso-lm and ipso" in found.verdict[-1]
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
    (leak,) = (line for line in found if line.startswith("Doubtful data"))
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


@pytest.mark.parametrize(("change", "labels"), [(1, {"pso", "bp"}), (2, {"pso (a)", "pso (b)", "bp (a)", "bp (b)"})])
def test_compare_joins_runs_of_other_code_only_if_their_results_are_equal(change, labels):
    cli("run", *(write(f"{name}.yaml", SMALL | {"language": "zh"}) for name in "ab"), *QUICK)
    index = json.loads(Path("results/b/study.json").read_text(encoding="utf-8"))
    for cell in index["experiments"]:
        cell["spec"]["engine"], cell["spec"]["method"]["stages"][0]["source"] = 0, "older"
    write("results/b/study.json", index)
    for path in records("results/b"):
        record = json.loads(path.read_text(encoding="utf-8"))
        record["scores"]["loss"] *= change
        write(path, record)
    assert "结论" in cli("compare", "--no-figures").out
    assert set(pd.read_csv("results/comparison/summary.csv")["algorithm"]) == labels


def test_the_files_of_a_function_study():
    functions = ["sphere", "rastrigin", "f8", "speed-reducer"]
    config = {"functions": functions, "algorithms": ["woa", "random"], "seeds": 5, "budget": {"evaluations": 90}}
    found = study(config | {"published": {"schwefel-2.26": {"woa": {"mean": "-12569"}}}})
    runs = found.runs.set_index(["dataset", "algorithm"]).sort_index()
    errors = runs["loss"].clip(lower=1e-8).groupby(level=[0, 1]).mean()
    ratio = np.sqrt(np.prod([errors[f"{name}-shifted", "woa"] / errors[name, "woa"] for name in functions[:2]]))
    assert pd.read_csv(found.folder / "bias.csv").set_index("algorithm")["ratio"]["woa"] == approx(ratio)
    assert (runs["violation"] > 0).any()
    assert max(runs["value"].max(), found.summary["worst"].max()) < 1e6
    claim = pd.read_csv(found.folder / "claims.csv").iloc[0]
    assert (claim["verdict"], claim["ours"]) == ("worse", approx(runs.loc[("schwefel-2.26", "woa"), "value"].mean()))
    assert any(line.startswith("Classic functions: Over 3 functions") for line in found.verdict)
    assert any("found no feasible design" in line for line in found.verdict)
    assert any(line.startswith("No strong baseline on the functions") for line in found.audit)


@pytest.mark.parametrize(
    ("budget", "cut"),
    [({"iterations": 30}, False), ({"iterations": 29}, True), ({"iterations": 8}, True), ({"evaluations": 300}, True)],
)
def test_the_audit_names_a_set_up_that_the_budget_cuts_short(budget, cut):
    printed = {"name": "pso-bp", "pso": {"iterations": 10}, "bp": {"iterations": 20}}
    audit = study(SMALL | {"algorithms": [printed, "bp"], "budget": budget}).audit
    assert [line[:38] for line in audit if line.startswith("Cut")] == ["Cut short: the budget ended pso-bp bef"] * cut


@pytest.mark.parametrize(("key", "unlike"), [("network.hidden", False), ("pso.network.hidden", True)])
def test_networks_are_alike_if_a_sweep_gives_all_algorithms_the_same_sizes(key, unlike):
    audit = study(SMALL | {"sweep": {key: [2, 3]}}).audit
    assert any(line.startswith("Unlike networks") for line in audit) == unlike


def test_swept_keys_that_end_alike_are_told_apart():
    sweep = {"pso-bp.pso.iterations": [1, 2], "pso-bp.bp.iterations": [2, 3]}
    labels = study(SMALL | {"algorithms": ["pso-bp"], "sweep": sweep}).runs["algorithm"]
    assert labels[0] == "pso-bp [pso-bp.pso.iterations=1, pso-bp.bp.iterations=2]"


def test_figures_show_the_seed_on_which_the_methods_lie_nearest_their_medians():
    config = SMALL | {"dataset": "friedman", "seeds": 9}
    results = study(config)
    ranks = results.runs.pivot(index="seed", columns="algorithm", values="test_rmse").rank()
    distances = ((ranks - 5) ** 2).sum(axis=1)
    assert distances[0] > distances.min()
    assert set(pd.read_csv(results.folder / "predictions.csv")["seed"]) == {distances.idxmin()}
    asked = study(config | {"figures": {"seed": 7}})
    assert set(pd.read_csv(asked.folder / "predictions.csv")["seed"]) == {7}
    with pytest.raises(UserError, match="seeds go from 0 to 8"):
        study(config | {"figures": {"seed": 9}})


def test_runs_on_a_large_table_give_the_same_predictions_without_keeping_them(monkeypatch):
    config = SMALL | {"dataset": "iris", "algorithms": ["bp", "linear"]}
    kept = study(config, out="small")
    monkeypatch.setattr("nnbench.problems.table.training.MOST_KEPT", 0)
    made_again = study(config, out="large")
    assert sum(json.loads(path.read_bytes())["estimates"] is not None for path in records(made_again.folder)) == 2
    for seed in range(3):
        pd.testing.assert_frame_equal(made_again.predictions(seed), kept.predictions(seed))


@pytest.mark.parametrize(("inertia", "rows"), [(1.2, ["pso (a) [tuned]", "pso (b) [tuned]"]), (0.5, ["pso [tuned]"])])
def test_compare_tunes_two_sweeps_as_one_only_if_they_differ_in_nothing_else(inertia, rows):
    for name, own, sizes in (("a", 0.5, [2, 3]), ("b", inertia, [3, 4])):
        keys = {"dataset": "iris", "algorithms": [{"name": "pso", "inertia": own}], "sweep": {"network.hidden": sizes}}
        cli("run", write(f"{name}.yaml", SMALL | keys), *QUICK)
    assert cli("compare", "--no-figures").code == 0
    assert pd.read_csv("results/comparison/summary.csv")["algorithm"].tolist() == rows


def test_the_constant_predictor_is_the_mean_of_the_values_under_a_logarithm_too():
    x = np.random.default_rng(0).normal(size=60)
    dataset = {"frame": pd.DataFrame({"x": x, "y": np.exp(2 * x)}), "target": "y", "transform": ["y"]}
    scores = study(SMALL | {"dataset": dataset, "seeds": 2}).scores.set_index(["algorithm", "score"])
    assert scores.loc[("constant predictor", "train_r2"), "mean"] == approx(0, abs=1e-9)


def test_the_verdict_names_the_budget_that_was_too_small():
    functions = [{"name": "sphere", "dimensions": 2, "shift": False}]
    config = {"functions": functions, "algorithms": ["de"], "seeds": 1, "sweep": {"budget.evaluations": [100, 900]}}
    [line] = (line for line in study(config).verdict if "too small" in line)
    assert ("100" in line, "900" in line) == (True, False)


def test_a_published_figure_changes_neither_the_leader_nor_the_audit():
    config = SMALL | {"dataset": {"name": "friedman", "rows": 60}, "seeds": 5}
    plain, refereed = study(config), study(config | {"published": {"pso": {"mean": 9}}})
    assert "The linear predictor has the best mean test RMSE" in refereed.verdict[0]
    assert (refereed.verdict[0], refereed.audit) == (plain.verdict[0], plain.audit)

"""Every score of a model comes from held_out.csv, and is its own whatever else the study holds."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from sklearn import metrics

from nnbench import load_model
from nnbench.study.best_model import choose, optimism
from tests.helpers import study, write

OF_NUMBERS = {
    "rmse": metrics.root_mean_squared_error,
    "mse": metrics.mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "mape": metrics.mean_absolute_percentage_error,
    "r2": metrics.r2_score,
    "bias": lambda true, predicted: (predicted - true).mean(),
    "r": lambda true, predicted: np.corrcoef(true, predicted)[0, 1],
    "nmse": lambda true, predicted: 1 - metrics.r2_score(true, predicted),
}
QUICK = {"network": {"hidden": 2}, "budget": {"iterations": 8}, "seeds": 4}
SPLITS = [{"folds": 4}, {"folds": 2, "validation": 0}, {"test": 0.3}, {"shuffle": False, "test": 0.25}]


def table(kind, seed=0, rows=48):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.uniform(-1, 1, (rows, 2)), columns=["a", "b"])
    y = 5 + frame["a"] ** 2 + frame["b"] + rng.normal(0, 0.2, rows)
    frame.insert(0, "ID", [f"S{k}" for k in rng.permutation(rows)])
    if kind == "classes":
        return frame.assign(y=pd.qcut(y, 3, labels=["low", "mid", "top"]).astype(str))
    return frame.assign(y=y, z=100 * y * frame["a"] + 900) if kind == "targets" else frame.assign(y=y)


def config_for(kind, split, seed=0):
    frame = table(kind, seed)
    write("t.csv", frame[["y"] if kind == "series" else frame.columns].to_csv(index=False))
    dataset = {"file": "t.csv", "target": ["y", "z"] if kind == "targets" else "y"}
    if kind == "series":
        return QUICK | {"dataset": dataset | {"lags": 2, "horizon": 2}, "split": {"folds": 4}}, frame
    sweep = {"sweep": {"network.hidden": [1, 3]}} if kind == "sweep" else {}
    return QUICK | sweep | {"dataset": dataset, "split": split}, frame


def of_numbers(rows):
    found = {}
    for name, measure in OF_NUMBERS.items():
        each = {target: measure(own["true"], own["predicted"]) for target, own in rows.groupby("target")}
        found |= {f"test_{name}[{target}]": value for target, value in each.items()}
        found[f"test_{name}"] = np.mean(list(each.values()))
    return found | {"test_rmse": found["test_mse"] ** 0.5}


def of_classes(rows):
    true, predicted, labels = rows["true"], rows["predicted"], sorted(set(rows["true"]))
    chances = rows[[f"probability {label}" for label in labels]]
    found = {
        "test_accuracy": metrics.accuracy_score(true, predicted),
        "test_balanced_accuracy": metrics.balanced_accuracy_score(true, predicted),
        "test_f1": metrics.f1_score(true, predicted, average="macro"),
        "test_auc": metrics.roc_auc_score(true, chances, multi_class="ovr"),
        "test_brier": metrics.brier_score_loss(true, chances),
    }
    by_class = metrics.precision_recall_fscore_support(true, predicted, labels=labels, zero_division=0)
    for name, values in zip(("precision", "recall", "f1"), by_class, strict=False):
        found |= {f"test_{name}[{label}]": value for label, value in zip(labels, values, strict=True)}
    return found


def read(results, name):
    return pd.read_csv(results.folder / f"{name}.csv")


@pytest.mark.parametrize("kind", ["numbers", "targets", "classes", "series", "sweep"])
@settings(max_examples=2, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@example(split=SPLITS[-1], seed=0, rival="br")
@given(split=st.sampled_from(SPLITS), seed=st.integers(0, 99), rival=st.sampled_from(["br", "quadratic", "pso"]))
def test_the_scores_follow_from_the_file_and_a_rival_changes_nothing(kind, split, seed, rival):
    config, frame = config_for(kind, split, seed)
    alone = study(config | {"algorithms": ["lm"], "proposed": "lm"})
    own_rows, own_scores = read(alone, "held_out"), read(alone, "models").query("score.str.startswith('test_')")
    both = study(config | {"algorithms": ["lm", rival], "proposed": "lm"})
    held_out, models = read(both, "held_out"), read(both, "models").query("score.str.startswith('test_')")

    assert not held_out.duplicated(["algorithm", "row", "target"]).any()
    assert held_out.groupby("algorithm")["row"].apply(tuple).nunique() == 1
    if kind != "series":
        in_table = frame.iloc[held_out["row"] - 2]  # the header is row 1
        assert held_out["id"].tolist() == in_table["ID"].tolist()
        true = [row[target] for (_, row), target in zip(in_table.iterrows(), held_out["target"], strict=True)]
        assert held_out["true"].tolist() == (true if kind == "classes" else pytest.approx(true))
    for label, scores in models.groupby("held_out"):
        expected = (of_classes if kind == "classes" else of_numbers)(held_out[held_out["algorithm"] == label])
        if kind == "targets" and split.get("shuffle") is False:  # the test rows never train, so they give no unit
            nmse = {f"test_nmse[{y}]": expected[f"test_mse[{y}]"] / frame[y][:29].var(ddof=0) for y in "yz"}
            expected |= nmse | {"test_nmse": np.mean([*nmse.values()])}
        scores = scores[~scores["score"].str.contains("mase")]  # its unit comes from the training rows
        assert scores["value"].tolist() == pytest.approx([expected[key] for key in scores["score"]])

    beside_rival = held_out[held_out["algorithm"].isin(own_rows["algorithm"])].reset_index(drop=True)
    pd.testing.assert_frame_equal(beside_rival, own_rows)
    proposed = models[models["model"].str.contains("proposed")]
    proposed = proposed if len(proposed) else models
    assert proposed["value"].tolist() == own_scores["value"].tolist()


def test_a_held_out_prediction_is_the_median_of_the_runs_that_tested_that_row():
    results = study(config_for("numbers", {"folds": 2})[0] | {"algorithm": "lm", "seeds": 6})
    runs = pd.concat(results.predictions(seed) for seed in range(6)).query("part == 'test'")
    assert read(results, "held_out")["predicted"].tolist() == pytest.approx(runs.groupby("row")["predicted"].median())


def test_no_row_leaves_the_score_when_its_run_had_an_easier_training():
    frame = table("numbers").assign(y=lambda own: np.exp(4 * own["a"]))
    frame.loc[0, ["a", "y"]] = 1.5, 400
    config = {"dataset": {"frame": frame, "target": "y"}, "algorithm": "lm", "split": {"folds": 4}}
    assert set(read(study(QUICK | config), "models")["rows"]) == {48}


@pytest.mark.parametrize(("kind", "score"), [("numbers", "test_r2"), ("classes", "test_f1")])
def test_a_score_that_a_few_rows_cannot_give_is_pooled_and_does_not_judge(kind, score):
    config = config_for(kind, {"folds": 12})[0] | {"algorithm": "lm", "seeds": 12, "score": score}
    results = study(config)
    tested = pd.concat(results.predictions(seed) for seed in range(12)).query("part == 'test'")
    measure = metrics.r2_score if kind == "numbers" else lambda *both: metrics.f1_score(*both, average="macro")
    shown = results.scores.set_index(["algorithm", "score"]).loc["lm", score]
    assert shown["mean"] == pytest.approx(measure(tested["true"], tested["predicted"])) and np.isnan(shown["sd"])
    assert score not in set(results.summary["score"])


def test_the_labels_of_a_test_table_reach_no_choice():
    write("t.csv", table("classes").query("y != 'top'").to_csv(index=False))
    tested, stored = table("classes", seed=1, rows=400).query("y != 'top'"), []
    for labels in (tested["y"], ["low"] * (len(tested) - 3) + ["mid"] * 3):
        write("test.csv", tested.assign(y=labels).to_csv(index=False))
        dataset = {"file": "t.csv", "target": "y", "test_file": "test.csv"}
        sweep = {"network.decisions": ["likeliest", "balanced"]}
        results = study(QUICK | {"dataset": dataset, "algorithms": ["lm", "br", "linear"], "sweep": sweep})
        model = json.loads((results.folder / "models/t.best.json").read_bytes())
        stored.append((model | {"origin": model["origin"]["algorithm"]}, set(results.summary["score"])))
    assert stored[0] == stored[1]


def test_a_dozen_runs_get_an_interval():
    config = {"dataset": {"frame": table("numbers", rows=12), "target": "y"}, "split": {"folds": 12, "validation": 0}}
    results = study(QUICK | config | {"algorithm": "quadratic", "seeds": 12})
    answers = load_model(results.folder / "models/data.best.json").predict(table("numbers"), interval=0.9)
    errors = read(results, "held_out").eval("abs(true - predicted)")
    assert (answers["high y"] - answers["y"]).tolist() == pytest.approx([errors.max()] * 48)


def test_the_favourite_stays_only_while_it_is_narrowly_behind():
    losses, rows = np.random.default_rng(0).exponential(size=(2, 50)), np.arange(50)
    losses /= losses.mean(axis=1, keepdims=True)
    for favourite in (0, 1):
        behind = np.eye(2)[favourite][:, None]
        assert choose(losses * (1 + 0.02 * behind), rows, [favourite]) == favourite
        assert choose(losses * (1 + 1.5 * behind), rows, [favourite]) == 1 - favourite
        assert choose(losses * (1 + 0.02 * behind), rows, []) == 1 - favourite
        assert choose(losses[[0, 0]] * (1 + 0.02 * behind), rows, [favourite]) == 1 - favourite  # on every row


def test_the_error_to_expect_takes_out_the_luck_of_the_best_of_equals():
    rng, rows, measured, expected = np.random.default_rng(0), np.arange(40), [], []
    for losses in rng.exponential(size=(60, 20, 40)):
        chosen = choose(losses, rows, [])
        measured.append(losses[chosen].mean())
        expected.append(measured[-1] + optimism(losses, losses, rows, [], chosen))
    assert np.mean(measured) < 0.8 and np.mean(expected) == pytest.approx(1, abs=0.07)


def test_a_reference_under_a_test_table_is_scored_as_the_file_that_is_handed_over():
    config, frame = config_for("numbers", {"validation": 0.3})
    new = table("numbers", seed=1).assign(ID=lambda rows: "new " + rows["ID"])
    write("new.csv", new.to_csv(index=False))
    config["dataset"] |= {"test_file": "new.csv"}
    results = study(config | {"algorithms": ["bp", "quadratic"]})
    predicted = load_model(results.folder / "models/t.best.json").predict(new).iloc[:, 0]
    claimed = read(results, "models").set_index("score").loc["test_rmse", "value"]
    assert claimed == pytest.approx(metrics.root_mean_squared_error(new["y"], predicted))
    assert len(frame) == len(read(results, "held_out").query("algorithm == 'quadratic (refitted)'"))


def test_a_rival_that_fails_wildly_on_one_block_does_not_spoil_the_error_to_expect():
    losses = np.array([[1.0, 1.1, 0.9, 1.0], [900.0, 0.5, 0.5, 0.5]])
    assert 0 < optimism(losses, losses, np.arange(4), [], 0) < 0.1


def test_a_row_that_one_run_tested_gets_the_class_that_this_run_decided():
    frame = table("classes").assign(y=lambda rows: np.where(rows["a"] > 0.5, "rare", np.where(rows["b"] > 0, "p", "q")))
    write("t.csv", frame.sort_values("a").to_csv(index=False))
    keys = {"split": {"folds": 3, "shuffle": False, "validation": 0.3}, "network": {"decisions": "balanced"}}
    results = study(QUICK | keys | {"dataset": {"file": "t.csv", "target": "y"}, "seeds": 3, "algorithms": ["bp"]})
    rows = read(results, "held_out").query("algorithm == 'bp'")
    assert (rows["true"] == rows["predicted"]).mean() == pytest.approx(results.runs["test_accuracy"].mean())


def test_on_a_test_table_the_nmse_of_a_model_has_the_variances_of_the_whole_training_table():
    x = np.random.default_rng(0).normal(size=60)
    table = pd.DataFrame({"x": x, "y": np.exp(x), "z": x**2})
    table[:40].to_csv("old.csv", index=False)
    table[40:].to_csv("new.csv", index=False)
    dataset = {"file": "old.csv", "test_file": "new.csv", "target": ["y", "z"]}
    folder = study(
        {"dataset": dataset, "algorithms": ["bp", "linear"], "seeds": 2, "first_seed": 1}
        | {"budget": {"iterations": 2}}
    ).folder
    model = pd.read_csv(folder / "models.csv").set_index("score")["value"]
    assert model["test_mse[y]"] / model["test_nmse[y]"] == pytest.approx(table.y[:40].var(ddof=0))

"""The committee, its honest scores and intervals, the inputs that matter, and the reference models."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import make_classification
from sklearn.linear_model import LinearRegression

from nnbench import UserError, load_model
from nnbench.data.encoding import Encoding, Preparing
from nnbench.problems.table.references import REFERENCES
from nnbench.study.store import Store
from nnbench.table_files.column import Column
from tests.helpers import cli, records, study, write

BEST = "results/study/models/t.best.json"
CONFIG = {
    "dataset": {"file": "t.csv", "target": "y", "scale": "standard"},
    "algorithms": ["random", "br"],
    "network": {"hidden": 4},
    "budget": {"iterations": 30},
    "seeds": 12,
}


def table(rows, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.uniform(-1, 1, (rows, 3)), columns=["useless", "strong", "weak"])
    return frame.assign(y=2 * frame["strong"] ** 2 + 0.4 * frame["weak"] + rng.normal(0, 0.1, rows))


def best_of(frame, **changes):
    write("t.csv", frame.to_csv(index=False))
    results = study(CONFIG | changes)
    return load_model(BEST), Store(results.folder).index().best["t"]


def test_the_best_model_is_the_median_of_its_seeds_and_its_scores_and_intervals_hold_on_fresh_rows():
    (model, account), fresh = best_of(table(300)), table(3000, seed=1)
    answers = model.predict(fresh, interval=0.9)
    stored = [json.loads(path.read_bytes()) for path in records("results/study")]
    members = [
        type(model).from_dict(run["model"]) for run in stored if run["spec"]["method"]["stages"][0]["name"] == "br"
    ]
    assert (account.algorithm, account.members) == ("br", 12)
    assert answers["y"].to_numpy() == pytest.approx(
        np.median([member.predict(fresh)["y"] for member in members], axis=0)
    )
    assert account.scores["test_rmse"] == pytest.approx(((answers["y"] - fresh["y"]) ** 2).mean() ** 0.5, rel=0.12)
    assert 0.87 < fresh["y"].between(answers["low y"], answers["high y"]).mean() < 0.95
    with pytest.raises(UserError, match="or less"):
        model.predict(fresh, interval=0.9999)


def test_noise_gets_no_flattering_score():
    _, account = best_of(table(60).assign(y=np.random.default_rng(2).normal(size=60)), algorithms=["lm"])
    assert account.scores["test_r2"] < 0.05


def test_the_inputs_that_matter_and_the_response_to_them():
    strong, weak, useless = best_of(table(200))[1].influences
    assert [each.name for each in (strong, weak, useless)] == ["strong", "weak", "useless"]
    # Shuffling an input adds twice the variance of its term to the noise's.
    assert strong.importance == pytest.approx((2 * 16 / 45 + 0.01) ** 0.5 - 0.1, rel=0.15)
    assert abs(useless.importance) < 0.01
    assert np.polyfit(strong.grid, np.ravel(strong.response), 2)[0] == pytest.approx(2, rel=0.1)


def test_a_test_file_leaves_no_trace_in_the_model():
    models = []
    for offset in (0, 50):
        write("test.csv", (table(20, seed=1) + offset).to_csv(index=False))
        model, _ = best_of(table(100), dataset=CONFIG["dataset"] | {"test_file": "test.csv"}, seeds=3)
        models.append((model.members, model.errors))
    assert models[0] == models[1]


def test_predict_gives_intervals_and_no_negative_amount():
    frame = table(80).assign(y=lambda frame: 1.01 + frame["weak"])
    best_of(frame, seeds=6)
    done = cli("predict", BEST, write("new.csv", "useless,strong,weak\n0,0,-1.2\n"), "--interval", 0.8)
    assert list(pd.read_csv(io.StringIO(done.out)))[-3:] == ["predicted y", "low y", "high y"]
    assert pd.read_csv(io.StringIO(done.out)).iloc[0, -3:-1].tolist() == [0, 0]
    assert cli("predict", BEST.replace("best", "br"), "new.csv", "--interval", 0.8).code == 2
    assert cli("predict", BEST, "new.csv", "--probabilities").code == 2


def test_a_rare_class_is_judged_by_balanced_accuracy_and_has_probabilities():
    x, y = make_classification(600, 4, weights=[0.95], flip_y=0, class_sep=2, random_state=0)
    frame = pd.DataFrame(x).add_prefix("x").assign(y=np.array(["no", "yes"])[y])
    network = {"hidden": 3, "loss": "cross-entropy", "class_weights": "balanced"}
    model, account = best_of(frame, network=network, seeds=5, algorithms=["br"])
    assert set(pd.read_csv("results/study/summary.csv")["score"]) == {"test_balanced_accuracy"}
    assert account.scores["test_recall[yes]"] > 0.7
    probabilities = model.predict_proba(frame)
    assert probabilities.sum(axis=1).to_numpy() == pytest.approx(1)
    assert list(probabilities.idxmax(axis=1)) == list(model.predict(frame)["y"])
    assert cli("predict", BEST, "t.csv", "--probabilities").out.startswith("x0,x1,x2,x3,y,predicted y,probability no,")


@pytest.mark.parametrize("name", ["forest", "boosting", "svr", "gp"])
def test_a_reference_model_fits_what_a_line_cannot_and_is_handed_over(name):
    write("t.csv", table(100).to_csv(index=False))
    datasets = [CONFIG["dataset"], {"name": "two-spirals", "rows": 150, "turns": 1}]
    config = {"datasets": datasets, "algorithms": [name, "linear"], "seeds": 1}
    results = study(config)
    numbers, line, classes, _ = (row for _, row in results.runs.iterrows())
    assert numbers["test_rmse"] < 0.5 * line["test_rmse"]
    assert classes["test_accuracy"] > 0.85
    assert load_model(BEST).origin["algorithm"] == name
    rows = results.predictions(0, name, "t").query("part == 'test'")
    assert ((rows["true"] - rows["predicted"]) ** 2).mean() ** 0.5 == pytest.approx(numbers["test_rmse"])


def test_a_reference_model_is_not_fitted_again_for_another_budget_or_network():
    config = {"dataset": "two-sines", "algorithms": ["quadratic"], "seeds": 1}
    assert study(config).trained == 1
    assert study(config | {"budget": {"iterations": 3}, "network": {"hidden": 2}}).trained == 0


def test_a_reference_model_that_would_be_too_slow_is_refused():
    rows = REFERENCES["gp"].most_rows.most + 1
    with pytest.raises(UserError, match="rows for gp"):
        study({"dataset": {"name": "friedman", "rows": rows}, "algorithm": "gp"})


def test_transforms_and_standard_scores_are_learnt_from_the_training_rows():
    rng = np.random.default_rng(0)
    values = {"skewed": rng.lognormal(0, 2, 400), "zeros": rng.lognormal(0, 2, 400) * (np.arange(400) % 9 > 0)}
    columns = [Column(name, each) for name, each in (values | {"plain": rng.normal(size=400)}).items()]
    train, preparing = np.arange(300), Preparing(scale="standard", transform="auto")
    encoding = Encoding.fit(columns, columns[:1], train, preparing)
    logs = np.log(values["skewed"][train])
    encoded = encoding.encode_inputs(columns, train)
    assert encoded[:, 0] == pytest.approx((logs - logs.mean()) / logs.std())
    assert (encoded.mean(axis=0), encoded.std(axis=0)) == (pytest.approx([0] * 3, abs=1e-9), pytest.approx([1] * 3))
    assert [variable.power for variable in encoding.inputs] == [0, 0, None]
    assert encoding.decode(encoding.encode_targets(columns[:1], train))[:, 0] == pytest.approx(values["skewed"][train])
    wild = [Column("", np.array([-5.0, 0.0, 1e300]))] * 3
    assert np.isfinite(encoding.encode_inputs(wild, np.arange(2))).all()
    assert 0 <= encoding.decode(np.array([[-1e9], [1e9]])).min() < encoding.decode(np.array([[1e9]])).max() < np.inf


def test_the_audit_names_skew_and_wild_values():
    frame = table(200).assign(useless=np.random.default_rng(0).lognormal(0, 1.5, 200))
    frame.loc[7, "weak"] = 55
    write("t.csv", frame.to_csv(index=False))
    for transform, kinds in (("none", ["wild_values", "skewed"]), ("useless", ["wild_values"])):
        config = CONFIG | {"dataset": CONFIG["dataset"] | {"transform": transform}, "seeds": 1}
        doubts = Store(study(config).folder).index().experiments[0].doubts
        assert [note.kind for note in doubts] == kinds
        assert (doubts[0].names, doubts[0].rows) == (("weak",), (9,))


def test_the_constant_predictor_names_the_commonest_class_under_class_weights_too():
    frame = pd.DataFrame({"x": np.sin(np.arange(200)), "y": ["a"] * 20 + ["b"] * 140 + ["c"] * 40})
    config = {"dataset": {"frame": frame, "target": "y"}, "algorithm": "bp", "network": {"class_weights": "balanced"}}
    scores = study(config | {"seeds": 3, "budget": {"iterations": 1}}).scores.set_index(["algorithm", "score"])
    assert scores.loc[("constant predictor", "test_accuracy"), "mean"] == pytest.approx(0.7, abs=0.02)


def test_errors_from_few_groups_widen_the_interval_by_students_quantiles():
    split = {"folds": 4, "validation": 0, "group": "k"}
    model, _ = best_of(table(99).assign(k=np.arange(99) % 4), algorithms=["linear"], split=split, seeds=4)
    errors = pd.read_csv("results/study/held_out.csv").eval("abs(true - predicted)").sort_values()
    _, low, high = model.predict(table(1), interval=0.9).iloc[0]
    assert (high - low) / 2 == pytest.approx(errors.iloc[89] * stats.t.ppf(0.95, 4) / stats.t.ppf(0.95, 99))


def test_a_reference_that_is_refitted_on_the_newest_rows_is_not_scored_on_them():
    frame = table(60).assign(day=pd.date_range("2020-01-01", periods=60))
    model, account = best_of(frame, algorithms=["linear"], split={"by_time": True, "test": 20, "validation": 0})
    x, y = frame.iloc[:, :3], frame["y"]
    errors = LinearRegression().fit(x[:40], y[:40]).predict(x[40:]) - y[40:]
    assert account.scores["test_rmse"] == pytest.approx((errors**2).mean() ** 0.5)
    assert model.predict(frame)["y"].to_numpy() == pytest.approx(LinearRegression().fit(x, y).predict(x))


def test_a_model_and_its_single_run_have_the_same_nmse():
    frame = table(60).assign(z=lambda rows: rows["useless"] ** 3 * np.linspace(1, 9, 60))
    dataset = {"file": "t.csv", "target": ["y", "z"]}
    split = {"by_time": True, "test": 15, "validation": 0}
    days = pd.date_range("2020-01-01", periods=60)
    _, account = best_of(frame.assign(day=days), dataset=dataset, algorithms=["linear"], split=split, seeds=1)
    assert account.scores["test_nmse"] == pytest.approx(pd.read_csv("results/study/runs.csv")["test_nmse"][0])


@pytest.mark.parametrize(("asked", "chosen_on"), [({}, "test_rmse"), ({"score": "test_mae"}, "test_mae")])
def test_leaving_one_row_out_chooses_by_the_rmse_unless_another_score_is_asked_for(asked, chosen_on):
    _, account = best_of(table(12), algorithms=["linear", "quadratic"], split={"folds": 12, "validation": 0}, **asked)
    assert account.chosen_on == chosen_on

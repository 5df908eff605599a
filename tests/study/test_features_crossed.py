"""Documented features, drawn together at tiny budgets: where they meet is where wrong numbers have come from."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from nnbench import load_model
from nnbench.report.numbers import figure
from tests.helpers import cli, study, write
from tests.report.test_swept_set_up import chapter

ALGORITHMS = ["bp", "lm", "br", "ipso", "pso-bp", "gsa-bp", "lbfgs", "pso-elm", "lm-prune", "linear"]


def drawn_table(rng, kind):
    frame = pd.DataFrame(rng.uniform(1, 3, (72, 2)), columns=["a", "b"]).assign(c=rng.choice([*"uv"], 72))
    y = frame["a"] * frame["b"] + rng.normal(0, 0.2, 72)
    if kind == "series":
        return pd.DataFrame({"date": pd.date_range("2020-01-01", periods=72, freq="MS"), "y": 50 + y.cumsum()})
    return frame.assign(y=pd.cut(y, [0, 2.2, 4.5, 99], labels=[*"pqr"]) if kind == "classes" else y)


def drawn_config(rng, kind):
    def one_of(*choices):
        return choices[rng.integers(len(choices))]

    algorithms = rng.choice(ALGORITHMS, 3, replace=False).tolist()
    network = one_of({}, {"decay": 0.01}, {"activation": "logistic"}, {"bounds": [-2, 2]}, {"hidden": [3, 2]})
    dataset = {"file": "t.csv", "target": "y"} | one_of({}, {"scale": "standard"}, {"transform": "auto"})
    sweeps = [{}, {"network.hidden": [2, 3]}, {"network.decay": [0, 0.01]}]
    if kind == "classes":
        network |= one_of({}, {"loss": "cross-entropy"}, {"class_weights": "balanced"}, {"decisions": "balanced"})
        sweeps += [{"network.loss": ["mse", "cross-entropy"]}]
    if kind == "series":
        dataset |= {"lags": 3, "horizon": one_of(1, 2)}
    sweeps += [{"dataset.lags": [2, 3]} if kind == "series" else {"dataset.inputs": [["a", "b"], ["a"]]}]
    return {
        "dataset": dataset,
        "algorithms": algorithms,
        "network": {"hidden": 3} | network,
        "budget": one_of({"iterations": 6}, {"evaluations": 400}, {"evaluations": 400, "target": 0.05}),
        "split": one_of({}, {"folds": 3}, {"validation": 0}),
        "sweep": one_of(*sweeps),
        "seeds": 3,
    } | one_of({}, {"proposed": algorithms[0]})


@pytest.mark.parametrize("draw", range(9))
def test_nothing_raises_and_a_sentence_has_the_figure_of_its_table(draw):
    rng, kind = np.random.default_rng(draw), ("numbers", "classes", "series")[draw % 3]
    write("t.csv", drawn_table(rng, kind).to_csv(index=False))
    results = study(drawn_config(rng, kind))
    assert set(results.runs["status"]) == {"ok"}
    lead = r"(\S+) (?:has|shares|is) the best(?:, with a)? (mean|median) .*?(?:,| of) ([\d.e-]*\d)"
    name, statistic, value = re.search(lead, " ".join(results.verdict)).groups()
    scores = pd.read_csv(results.folder / "scores.csv")
    linear = scores[(scores["algorithm"] == "linear predictor") & (scores["score"] == results.summary["score"][0])]
    summary = pd.concat([results.summary, linear[: int(name == "predictor")].assign(algorithm="predictor")])
    summary = summary.set_index(summary["algorithm"].str.removesuffix(" [tuned]"))
    assert value == figure(summary.loc[name, statistic])
    assert value in (figure(summary[statistic].min()), figure(summary[statistic].max()))


@pytest.mark.parametrize("draw", [0, 3])
def test_with_a_fixed_test_set_no_test_row_changes_a_choice(draw):
    rng, kind = np.random.default_rng(100 + draw), ("numbers", "classes")[draw % 2]
    rows, config = drawn_table(rng, kind), drawn_config(rng, kind)
    config |= {"dataset": config["dataset"] | {"test_file": "test.csv"}, "split": {}}
    write("t.csv", rows[:60].to_csv(index=False))

    def choices(test_rows, out):
        write("test.csv", test_rows.to_csv(index=False))
        folder = study(config, out=out).folder
        models = {path.name: load_model(path) for path in folder.glob("models/*.json")}
        return {
            name: (model.origin["algorithm"], model.predict(rows[:5]).to_numpy().tolist())
            for name, model in models.items()
        }

    assert choices(rows[60:], "first") == choices(rows[60:].assign(y=rows["y"][:12].to_numpy()), "second") != {}


def test_test_rows_do_not_choose_the_best_model_though_they_would_choose_another():
    """The test rows follow the opposite rule, so the worst method does best on them."""
    x = np.linspace(-1, 1, 60)
    write("t.csv", pd.DataFrame({"x": x, "y": np.sin(3 * x)}).to_csv(index=False))
    write("test.csv", pd.DataFrame({"x": x[:20] + 0.01, "y": -np.sin(3 * x[:20])}).to_csv(index=False))
    dataset = {"file": "t.csv", "target": "y", "test_file": "test.csv"}
    results = study({"dataset": dataset, "algorithms": ["random", "lm"], "seeds": 3, "budget": {"iterations": 8}})
    assert results.summary.set_index("algorithm")["mean"].idxmin() == "random"
    assert load_model(results.folder / "models/t.best.json").origin["algorithm"] == "lm"


@pytest.mark.parametrize(
    "change",
    [
        {"dataset.season": 4},
        {"dataset.lags": 4},
        {"dataset.transform": ["y"]},
        {"split.validation": 0.3},
        {"budget.iterations": 4},
        {"lm.mu": 10},
    ],
    ids=str,
)
def test_compare_tells_apart_studies_that_differ_in_one_key_in_either_order(change):
    write("t.csv", drawn_table(np.random.default_rng(0), "series").to_csv(index=False))
    config = {"dataset": {"file": "t.csv", "target": "y", "lags": 3}, "algorithm": "lm", "seeds": 2}
    config |= {"budget": {"iterations": 2}, "network": {"hidden": 3}}
    own = [study(config, name=name, overrides=keys).summary for name, keys in (("a", {}), ("b", change))]
    merged = []
    for order in ("ab", "ba"):
        assert cli("compare", *(Path("results", name) for name in order), "--no-figures", "--out", order).code == 0
        summary = pd.read_csv(Path(order, "comparison/summary.csv"))
        merged.append(summary.sort_values(["dataset", "algorithm"], ignore_index=True))
    pd.testing.assert_frame_equal(*merged)
    expected = sorted(each.set_index("algorithm").loc["lm", "mean"] for each in own)
    assert sorted(merged[0]["mean"][merged[0]["algorithm"].str.startswith("lm")]) == pytest.approx(expected)


def test_a_functions_value_does_not_depend_on_what_else_the_study_holds():
    names = ["cec2022-f5", "cec2017-f5", "cec2014-f5", "quartic"]
    config = {"algorithm": "random", "seeds": 2, "budget": {"evaluations": 25}}
    together = study(config | {"functions": names}).runs.set_index(["dataset", "seed"])["value"]
    for name in names:
        alone = study(config | {"functions": name}, name=name).runs.set_index(["dataset", "seed"])["value"]
        assert together[alone.index].tolist() == alone.tolist()


def test_predictions_follow_their_rows_when_rows_are_inserted():
    rows = drawn_table(np.random.default_rng(0), "numbers").to_csv(index=False).splitlines()
    config = {"dataset": {"file": "t.csv", "target": "y"}, "algorithm": "lm", "seeds": 1, "budget": {"iterations": 2}}
    for lines in (rows, [*rows[:9], "", "", *rows[9:]]):
        write("t.csv", "\n".join(lines))
        found = pd.read_csv(study(config).folder / "predictions.csv")
        assert [float(lines[row - 1].split(",")[-1]) for row in found["row"]] == pytest.approx(found["true"].tolist())


SHORT = {"dataset": "iris", "budget": {"evaluations": 200}, "network": {"hidden": 2}}


def test_a_rival_that_weights_the_classes_does_not_change_what_a_sweep_chooses_by():
    config = SHORT | {"seeds": 2, "sweep": {"network.hidden": [2, 3]}}
    rival = {"name": "lm", "network": {"class_weights": "balanced"}}
    done = study(config | {"algorithms": ["bp", rival]})
    assert set(pd.read_csv(done.folder / "sweep.csv")["criterion"]) == {"validation_brier"}


@pytest.mark.parametrize(("first_seed", "is_said"), [(1, True), (3, False)])
def test_seeds_that_start_within_a_round_of_folds_leave_it_unfinished(first_seed, is_said):
    done = study(SHORT | {"algorithm": "lm", "seeds": 3, "first_seed": first_seed, "split": {"folds": 3}})
    assert ("Unfinished folds" in str(done.audit)) == is_said


def test_a_score_that_single_runs_cannot_give_is_said_not_to_decide():
    done = study(SHORT | {"algorithm": "lm", "seeds": 1, "score": "test_f1", "split": {"test": 9}})
    assert "do not always give a sound test" in str(done.audit)


@pytest.mark.documents
def test_a_swept_original_stays_a_rival_and_is_not_blamed_for_settings_that_no_seed_took():
    algorithms = [{"name": "gwo", "label": "igwo", "greedy": True}, "gwo"]
    config = {"functions": [{"name": "sphere", "dimensions": 2}], "algorithms": algorithms, "proposed": "igwo"}
    done = study(config | {"seeds": 3, "budget": {"evaluations": 300}, "sweep": {"algorithm.population": [10, 150]}})
    assert "too small" not in str(done.verdict)
    assert "ablation" not in (done.folder / "summary.md").read_text(encoding="utf-8").lower()


@pytest.mark.documents
def test_groups_in_file_order_are_not_said_to_be_the_last_rows():
    frame = drawn_table(np.random.default_rng(0), "numbers").assign(site=np.arange(72) % 9)
    config = {"dataset": {"frame": frame, "target": "y"}, "split": {"group": "site", "shuffle": False, "test": 16}}
    done = study(SHORT | config | {"algorithm": "lm", "seeds": 1})
    assert "in the order in which they first occur" in (done.folder / "report.html").read_text(encoding="utf-8")


def test_a_limit_of_the_functions_is_not_said_of_a_data_set_beside_them():
    config = SHORT | {"functions": [{"name": "sphere", "dimensions": 2}], "algorithms": ["pso", "de", "ga"], "seeds": 5}
    assert any("can name a winner. Use 30. (sphere" in line for line in study(config).audit)


@pytest.mark.documents
def test_a_sweep_and_the_conclusion_say_when_failed_runs_count():
    config = {"function": "speed-reducer", "algorithms": ["pso", "random"], "sweep": {"pso.particles": [2, 20]}}
    done = study(config | {"budget": {"evaluations": 200}, "seeds": 12})
    assert "a run without a result counts as the worst" in str(done.verdict)
    assert "of that score and of failed runs" in chapter(done)


@pytest.mark.documents
def test_a_table_of_functions_holds_one_budget():
    config = {"functions": [{"suite": "classic", "only": [1, 16], "shift": False}], "algorithms": ["de", "gwo"]}
    done = study(config | {"seeds": 1, "sweep": {"budget.evaluations": [200, 300], "function.dimensions": [3, 4]}})
    tables = (done.folder / "summary.md").read_text(encoding="utf-8").split("###")
    assert not any(re.search("evaluations ?= ?200", each) and re.search("evaluations ?= ?300", each) for each in tables)

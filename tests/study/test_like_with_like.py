"""Methods in one study share their start and their box, and the audit names those that do not."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from nnbench import UserError, load_model
from nnbench.api import notes_on
from nnbench.study.plan import make_plan
from tests.helpers import cli, study, trained, write

TABLE = {"name": "friedman", "rows": 40}
TINY = {"dataset": TABLE, "network": {"hidden": 3}, "budget": {"evaluations": 200}, "seeds": 1}
RANDOM_SEARCH = """\
import numpy as np
import pandas as pd
def {name}(objf, lb, ub, dim, N, T):
    for t in range(T):
        objf(np.random.uniform(lb, ub, (N, dim)))
"""


def starts_and_boxes(config):
    networks = [each.spec.method.network for each in make_plan(TINY | config, {}).experiments]
    return {(network.init, network.bounds) for network in networks}


@pytest.mark.parametrize(
    ("config", "start", "box"),
    [
        ({}, (-0.5, 0.5), (-1, 1)),
        ({"dataset": "digits"}, (-0.2, 0.2), (-1, 1)),
        ({"dataset": "two-spirals"}, "nguyen-widrow", (-5, 5)),
        ({"network": {"init": [-2, 2]}}, (-2, 2), (-2, 2)),
        ({"network": {"bounds": [0, 3]}}, (0, 3), (0, 3)),
        ({"network": {"init": [0, 1], "bounds": "none"}}, (0, 1), None),
    ],
)
def test_all_methods_get_one_start_and_one_box(config, start, box):
    assert starts_and_boxes({"algorithms": ["ga-bp", "pso", "cmaes", "lm"]} | config) == {(start, box)}


def test_a_scale_far_from_the_unit_range_gets_weights_of_its_size():
    [(start, box)] = starts_and_boxes({"dataset": TABLE | {"scale": [0, 100]}, "algorithm": "ga"})
    assert (start, box[1] >= 100) == ("nguyen-widrow", True)


@pytest.mark.parametrize("name", ["pso", "ipso", "cmaes", "ssa"])
def test_the_default_box_binds_every_search(name):
    x = np.random.default_rng(0).uniform(-1, 1, (30, 3))
    assert np.abs(trained(name, {"evaluations": 1500}, rows=(x, 9 * x[:, :1])).weights).max() == pytest.approx(1, 0.05)


@pytest.mark.parametrize("network", [{}, {"init": [-2, 2]}, {"bounds": [-3, 3]}])
def test_a_method_from_a_file_and_built_in_has_the_same_distribution_of_starts(network):
    """With a budget of one evaluation, the network that a run keeps is its first starting point."""
    write("mine.py", RANDOM_SEARCH.format(name="mine"))
    config = {"algorithms": [{"file": "mine.py"}, "random"], "budget": {"evaluations": 1}, "seeds": 8}
    results = study(TINY | config | {"network": {"hidden": 10} | network})
    of_file, built_in = (
        np.ravel(
            [json.loads(Path(results.folder, "runs", f"{key}.json").read_bytes())["model"]["weights"] for key in own]
        )
        for _, own in results.runs.groupby("algorithm")["run"]
    )
    assert stats.ks_2samp(of_file, built_in).pvalue > 0.01
    assert [line for line in results.audit if line.startswith("Unlike")] == []


@pytest.mark.parametrize(
    ("algorithms", "found"),
    [
        (["gsa-bp", "ga-bp", "bp"], []),
        (["gsa-bp", "ga-bp", "lm"], ["No control: bp did not run alone"]),
        (["gsa-bp", {"name": "bp", "momentum": 0}], ["Unlike later stages: gsa-bp runs bp with other options than bp"]),
        (
            ["gsa-bp", "ga-lm", "bp", "lm"],
            ["Unlike later stages: after the first stage, gsa-bp does not go on as ga-lm does"],
        ),
        (["ga", {"name": "de", "network": {"bounds": [-3, 3]}}], ["Unlike boxes: ga searched another range"]),
        (["ga", {"name": "lm", "network": {"bounds": [-3, 3]}}], []),
        (["ga", {"name": "lm", "network": {"init": "nguyen-widrow"}}], ["Unlike starts: ga drew"]),
    ],
)
def test_the_audit_names_a_pair_that_differs_in_more_than_its_search(algorithms, found):
    lines = [
        line for line in study(TINY | {"algorithms": algorithms}).audit if line.startswith(("Unlike", "No control"))
    ]
    assert [line[: len(beginning)] for line, beginning in zip(lines, found, strict=True)] == found


def test_a_name_that_a_file_shares_with_a_built_in_method_must_be_clear():
    write("ssa.py", RANDOM_SEARCH.format(name="SSA"))
    with pytest.raises(UserError, match=r"ssa\.py-bp"):
        make_plan(TINY | {"algorithms": [{"file": "ssa.py"}, "ssa-bp"]}, {})
    plan = make_plan(TINY | {"algorithms": [{"file": "ssa.py"}, "ssa", "ssa.py-bp", "ssa-bp"]}, {})
    assert [each.spec.stages[0].built_in for each in plan.experiments] == [False, True, False, True]


def test_the_hawks_find_goldstein_and_prices_minimum_as_their_authors_report():
    config = {"function": "goldstein-price", "algorithm": {"name": "hho", "population": 30}}
    assert study(config | {"budget": {"iterations": 100}}).runs["value"].max() < 3.005


def test_the_linear_predictor_of_a_comparison_is_that_of_one_weighting_of_the_classes():
    x = np.random.default_rng(0).normal(size=(80, 2))
    pd.DataFrame({"bp": x[:, 0], "y": np.where(x.sum(axis=1) > 1, "ill", "well")}).to_csv("t.csv", index=False)
    config = {"dataset": {"file": "t.csv", "target": "y"}, "budget": {"iterations": 2}}
    weighted = study(config | {"algorithms": ["bp"], "seeds": 2, "network": {"class_weights": "balanced"}}, name="a")
    plain = study(config | {"algorithms": ["lm"], "seeds": 4}, name="b")
    assert cli("compare", weighted.folder, plain.folder, "--no-figures").code == 0

    def linear(folder):
        return pd.read_csv(f"{folder}/scores.csv").query("algorithm == 'linear predictor'").dropna(axis=1, how="all")

    assert len(linear(plain.folder))
    assert linear("results/comparison").values.tolist() == linear(plain.folder).values.tolist()
    with pytest.raises(UserError, match="'bp' is an algorithm and also a name in the data"):
        study(config | {"algorithms": ["bp"], "names": {"bp": "BPNN"}})


def test_a_class_is_not_renamed_together_with_an_unrelated_label_of_an_input():
    frame = pd.DataFrame({"region": [*"NSE"] * 10, "before": [*"YYNNU"] * 6, "vote": [*"YN"] * 15})
    config = {"algorithm": "lm", "names": {"N": "No"}, "split": {"group": False}}
    assert make_plan(config | {"dataset": {"frame": frame.drop(columns="region"), "target": "vote"}}, {}).experiments
    with pytest.raises(UserError, match="'N' is a class and also a label of 'region'"):
        make_plan(config | {"dataset": {"frame": frame, "target": "vote"}}, {})


def test_the_costs_in_a_table_of_functions_are_those_of_the_functions_that_all_ran_on():
    def config(names, algorithms, iterations):
        functions = [{"name": name, "dimensions": 2, "shift": False} for name in names]
        return {"functions": functions, "algorithms": algorithms, "seeds": 1, "budget": {"iterations": iterations}}

    swarms = [{"name": "pso", "particles": 10, "label": label} for label in ("a", "b")]
    swarms[1]["c1"] = 1
    study(config(["sphere"], swarms, 2), name="both")
    study(config(["ackley", "griewank"], swarms[:1], 9), name="one")
    assert "evaluations median 30 30 " in " ".join(cli("compare", "--no-figures").out.split())


@pytest.mark.parametrize("reference", [[], ["linear"]])
def test_another_rule_for_deciding_among_classes_is_no_underfitting(reference):
    frame = pd.DataFrame({"x": np.random.default_rng(0).normal(size=100), "y": [*"aaaaaaaaab"] * 10})
    balanced = {"name": "lm", "label": "balanced", "network": {"decisions": "balanced"}}
    config = {"dataset": {"frame": frame, "target": "y"}, "algorithms": ["lm", balanced, *reference], "seeds": 2}
    done = study(config | {"network": {"hidden": 1}, "budget": {"iterations": 10}, "score": "test_accuracy"})
    accuracy = done.runs.groupby("algorithm")["train_accuracy"].mean()
    assert accuracy["balanced"] < accuracy["lm"] - 0.1
    assert "Underfitting" not in str(done.audit)


def test_a_comparison_credits_each_published_figure_to_its_own_paper():
    config = {"dataset": "two-sines", "algorithm": "lm", "seeds": 5, "budget": {"iterations": 2}}
    for name, mean in (("Li", "0.111"), ("Wang", "0.222")):
        study(config | {"published": {"source": name, "lm": {"mean": mean}}}, name=name)
    shown = " ".join(cli("compare", "--no-figures").out.split())
    assert "lm (published in Li) 0.111 lm (published in Wang) 0.222" in shown
    assert "Published:" not in shown
    assert pd.read_csv("results/comparison/claims.csv")["paper"].tolist() == ["Li", "Wang"]


@pytest.mark.parametrize("signal", [0, 3])
def test_the_audit_says_when_no_method_beats_the_constant_predictor(signal):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 9)), columns=[*"abcdefghy"])
    frame["y"] += signal * frame["a"]
    config = {"dataset": {"frame": frame, "target": "y"}, "algorithms": ["lm", "linear"], "split": {"folds": 4}}
    done = study(config | {"seeds": 4, "network": {"hidden": 2}, "budget": {"iterations": 20}})
    assert ("no method beats the constant predictor" in str(done.audit)) == (not signal)


def test_a_swept_option_of_a_users_optimizer_keeps_its_own_name():
    source = "import numpy as np\ndef f(N, T, lb, ub, dim, fobj, sigma):\n    for t in range(T):\n"
    write("f.py", source + "        fobj(np.random.uniform(lb, ub, (N, dim)) / sigma)\n")
    config = {"function": "branin", "algorithms": [{"file": "f.py", "sigma": 1}, "cmaes"], "seeds": 2}
    done = study(config | {"budget": {"evaluations": 90}, "sweep": {"f.sigma": [1, 2], "cmaes.sigma": [0.1, 0.3]}})
    assert re.search(r"sigma = \d for f\b.*first step size = 0\.\d for cmaes", " ".join(done.verdict))


@pytest.mark.documents
def test_the_groups_beside_a_test_table_are_said_to_be_those_of_the_training_table():
    frame = pd.DataFrame({"tree": np.arange(60) // 5, "x": np.arange(60) % 7, "y": np.sin(np.arange(60))})
    write("t.csv", frame[:50].to_csv(index=False))
    write("test.csv", frame[50:].to_csv(index=False))
    config = {"dataset": {"file": "t.csv", "test_file": "test.csv", "target": "y"}, "split": {"group": "tree"}}
    done = study(config | {"algorithm": "linear", "seeds": 1})
    page = (done.folder / "report.html").read_text(encoding="utf-8")
    assert "the rows of the training table into 10 groups" in page
    assert "Within the training table, rows with the same tree" in page


def test_a_sweep_of_the_budget_does_not_make_a_second_algorithm_of_the_same_runs():
    config = {"function": "branin", "seeds": 2, "budget": {"evaluations": 100}}
    study(config | {"algorithms": ["woa", "pso"]}, name="plain")
    other_swarm = {"name": "pso", "particles": 5}
    study(config | {"algorithms": ["woa", other_swarm], "sweep": {"budget.evaluations": [100, 200]}}, name="swept")
    assert cli("compare", "--no-figures").code == 0
    methods = pd.read_csv("results/comparison/summary.csv").groupby("dataset")["algorithm"].apply(sorted)
    assert sorted(methods) == [["pso (plain)", "pso (swept)", "woa"], ["pso (swept)", "woa"]]


def test_the_audit_names_a_class_that_only_the_test_table_has():
    frame = pd.DataFrame({"x": np.sin(np.arange(30)), "y": [*"ab"] * 14 + ["new"] * 2})
    write("t.csv", frame[:24].to_csv(index=False))
    write("test.csv", frame[24:].to_csv(index=False))
    dataset = {"file": "t.csv", "test_file": "test.csv", "target": "y"}
    audit = study({"dataset": dataset, "algorithm": "linear", "seeds": 1}).audit
    assert "has no rows of new, so no model can be right on 2 test rows" in str(audit)


@pytest.mark.parametrize(("last", "causes"), [(0, "horizon:"), (1, "data and horizon:")])
def test_studies_of_one_series_are_said_to_differ_in_data_only_if_they_do(last, causes):
    for horizon in (1, 2):
        frame = pd.DataFrame({"y": [*np.sin(np.arange(40)), last * horizon]})
        dataset = {"frame": frame, "target": "y", "lags": 2, "horizon": horizon}
        study({"dataset": dataset, "algorithm": "linear", "seeds": 1}, name=f"h{horizon}")
    assert f"as they differ in {causes}" in " ".join(cli("compare", "--no-figures").err.split())


def test_a_value_far_below_those_whose_log_was_taken_is_remarked_on():
    frame = pd.DataFrame({"x": np.logspace(2, 5, 30)[np.arange(30) * 7 % 30]}).assign(y=lambda rows: np.log(rows["x"]))
    done = study({"dataset": {"frame": frame, "target": "y", "transform": ["x"]}, "algorithm": "linear", "seeds": 1})
    with pytest.warns(UserWarning, match="far outside.* 1 row"):
        load_model(done.folder / "models/data.best.json").predict(pd.DataFrame({"x": [0, 90]}))


def test_the_notes_under_a_sweep_of_inputs_name_filled_values_dropped_test_rows_and_each_wild_rows_table():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3)), columns=[*"aby"])
    frame.loc[3, "a"], frame.loc[[10, 70], "b"] = np.nan, -500
    write("t.csv", frame[:60].to_csv(index=False))
    write("test.csv", frame[55:].to_csv(index=False))
    config = {"dataset": {"file": "t.csv", "test_file": "test.csv", "target": "y"}, "algorithm": "linear"}
    said = " ".join(notes_on(make_plan(config | {"sweep": {"dataset.inputs": [["a"], ["b", "a"]]}}, {})))
    assert "In a, 1 missing value was filled in" in said
    assert "also holds 5 of the 25 test rows" in said
    assert re.search(r"In b, 1 row has a wild .*\(row 12\).*In the test table's b, 1 row .*\(row 17\)", said)

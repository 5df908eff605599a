"""What `init` writes for a table."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from nnbench.data.dataset import Dataset
from nnbench.problems.table.starter import split_for, starter_for
from nnbench.study.plan import make_plan
from nnbench.table_files.column import Column
from tests.helpers import cli, write


def starter(rows, inputs):
    values = np.zeros(rows)
    return starter_for(Dataset(tuple(Column(f"x{k}", values) for k in range(inputs)), (Column("y", values),)))


def written(frame, *options):
    write("t.csv", frame.to_csv(index=False))
    assert cli("init", "t.csv", "--target", "y", *options).code == 0
    assert make_plan(Path("configs/t.yaml"), {}).experiments
    text = Path("configs/t.yaml").read_text(encoding="utf-8")
    return yaml.safe_load(text), text


@pytest.mark.parametrize(("total_varies", "transform"), [(False, "none"), (True, "auto")])
def test_the_shares_of_a_mixture_design_are_not_transformed(total_varies, transform):
    rng = np.random.default_rng(0)
    shares = pd.DataFrame(rng.dirichlet([0.4, 2, 2], 14).round(3), columns=["a", "b", "c"])
    shares["c"] = rng.permutation(shares["c"]) if total_varies else shares["c"]
    assert written(shares.assign(y=rng.normal(size=14)))[0]["dataset"]["transform"] == transform


def test_a_mixture_is_known_without_its_filler():
    shares = pd.DataFrame(np.random.default_rng(0).dirichlet([0.4, 2, 2], 14).round(3), columns=["a", "b", "c"])
    assert written(shares.eval("y = a * b"), "--ignore", "c")[0]["dataset"]["transform"] == "none"


def test_two_inputs_with_a_constant_sum_are_no_mixture():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"age": rng.uniform(20, 80, 40).round(1), "income": rng.lognormal(size=40)})
    assert written(frame.eval("rest = 100 - age").assign(y=rng.normal(size=40)))[0]["dataset"]["transform"] == "auto"


def test_the_size_grows_with_the_rows_and_the_slow_things_go():
    small, middle, long, wide = starter(80, 8), starter(7200, 8), starter(100_000, 20), starter(50, 400)
    assert small.network["hidden"] < 20 <= middle.network["hidden"]
    assert [each.seeds for each in (small, middle, long)] == [30, 10, 5]
    assert (small.references, long.references) == (["linear", "quadratic", "gp", "boosting"], ["linear", "boosting"])
    assert (starter(20, 3).references, wide.references) == (["linear", "quadratic", "gp"], ["linear"])
    assert (long.second_order, wide.second_order, wide.network["decay"] > 0) == (True, False, True)


def test_it_writes_what_it_chose():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"gas": rng.lognormal(0, 2, 200), "flat": rng.random(200), "y": ["no"] * 190 + ["yes"] * 10})
    config, text = written(frame)
    assert config["algorithms"] == [
        "br",
        {"name": "lbfgs", "network": {"decay": 0.006}},
        "lm",
        "pso-lm",
        "bp",
        "gsa-bp",
        "linear",
        "forest",
    ]
    assert (config["network"]["loss"], config["network"]["decisions"]) == ("cross-entropy", "balanced")
    assert "auto takes the log of gas." in text


@pytest.mark.parametrize(
    ("column", "key"),
    [
        ({"lot": np.arange(100, 115).repeat(4), "z": np.sin(np.arange(15) ** 2).repeat(4)}, {"group": "lot"}),
        ({"date": pd.date_range("2020-1-1", periods=60)}, {"by_time": True}),
    ],
)
def test_a_guess_about_the_split_stands_in_the_config(column, key):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({**column, "x": rng.random(60), "y": rng.normal(1, 1, 60).cumsum()})
    assert key.items() <= written(frame)[0]["split"].items()


def test_a_design_is_read_as_its_software_saves_it_and_leaves_one_run_out_at_a_time():
    rng, corners = np.random.default_rng(0), np.array([[a, b] for a in (-1, 0, 1) for b in (-1, 0, 1)] * 2)
    frame = pd.DataFrame(
        {
            "RunOrder": np.arange(1, 19),
            "StdOrder": rng.permutation(18) + 1,
            "PtType": abs(corners).sum(axis=1),
            "Blocks": np.repeat([1, 2], 9),
            "Pattern": ["−0+"[a + 1] + "−0+"[b + 1] for a, b in corners],
            "ratio": [f"1:{20 + 10 * level}" for level in corners[:, 0]],
            "heat": 60 + 10 * corners[:, 1],
            "y": rng.normal(size=18),
        }
    )
    config, _ = written(frame.sample(frac=1, random_state=0))
    assert config["dataset"]["inputs"] == ["ratio", "heat"]
    assert (config["split"], config["seeds"]) == ({"folds": 18, "validation": 0}, 36)


def test_a_table_with_few_distinct_dates_still_tests_a_fifth_of_its_rows():
    years = Column("year", np.repeat(np.arange(8.0), [5, 5, 10, 20, 50, 50, 30, 30]))
    data = Dataset((Column("x", np.arange(200.0)),), (Column("y", np.arange(200.0)),), time=years)
    assert split_for(data, {"by_time": True}, 30)["test"] == 0.2

import io
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.io import savemat

import nnbench
from nnbench.cli.terminal import time_left
from nnbench.optimizers.registry import BUILT_IN
from tests.helpers import QUICK, ROOT, cli, study, write

EXAMPLE = pd.read_csv(ROOT / "examples" / "yield.csv")
SHORT = ("--seeds", 2, "--set", "budget.evaluations=600", *QUICK)


def predictions(*arguments):
    done = cli("predict", *arguments)
    assert done.code == 0, done.err
    return pd.read_csv(io.StringIO(done.out), dtype={"批次": str}), done.err


def model_for(table, *options):
    assert cli("init", table, *options).code == 0
    stem = Path(table).stem
    assert cli("run", f"configs/{stem}.yaml", *SHORT).code == 0
    return f"results/{stem}/models/{stem}.gsa-bp.json"


@pytest.fixture(scope="module")
def example_study(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("example")):
        EXAMPLE.to_excel("yield.xlsx", index=False)
        return folder, model_for("yield.xlsx", "--target", "产率")


@pytest.fixture
def model(example_study):
    folder, path = example_study
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    return path


def test_help_imports_nothing_heavy():
    probe = "import sys; from nnbench.cli import main\n"
    probe += "try: main()\nfinally: print({'numpy', 'pandas', 'numba'} & set(sys.modules))"
    assert subprocess.run(
        [sys.executable, "-c", probe, "--help"], capture_output=True, encoding="utf-8"
    ).stdout.endswith("set()\n")


def test_version_and_list():
    assert cli("--version").out.splitlines() == [f"nnbench {nnbench.__version__}"]
    listed = cli("list").out
    assert all(
        f"\n{kind.name}" in listed and all(option in listed for option in kind.model_fields) for kind in BUILT_IN
    )
    assert "two-sines" in listed


def test_init_overwrites_nothing(model):
    write("configs/pso.yaml", "mine")
    assert cli("init").code == 0
    assert Path("configs/pso.yaml").read_bytes() == b"mine"
    assert Path("configs/ipso.yaml").read_bytes() == (ROOT / "configs/ipso.yaml").read_bytes()
    assert cli("init", "yield.xlsx", "--target", "温度").code == 2


def test_init_without_a_target_lists_the_columns():
    done = cli("init", shutil.copy(ROOT / "examples/yield.csv", "."))
    assert (done.code, "6 产率" in done.err, Path("configs").exists()) == (2, True, False)


def test_init_prints_each_guess_and_writes_it_into_the_config():
    rows = EXAMPLE.head(30).drop(columns="编号").assign(日期=pd.date_range("2020-1-1", periods=30).strftime("%d.%m.%Y"))
    rows.insert(0, "patient", [f"P{k // 3}" for k in range(30)])
    total = pd.DataFrame([{"patient": "合计", **rows.select_dtypes("number").sum()}])
    write("t.csv", ("记录\n" + pd.concat([rows, total]).to_csv(sep=";", decimal=",", index=False)).encode("gbk"))
    done = cli("init", "t.csv", "--target", "产率")
    config = yaml.safe_load(Path("configs/t.yaml").read_text(encoding="utf-8"))
    guesses = {"separator": ";", "decimal": ",", "header": 2, "encoding": "gb18030", "totals": "drop"}
    guesses |= {"time": ["日期"], "date_order": "dmy"}
    assert guesses.items() <= config["dataset"].items()
    assert all(f"{key}:" in done.err + done.out for key in guesses)
    assert config["dataset"]["inputs"] == ["温度", "pH", "时间", "菌种"]


def test_a_truth_table_trains_on_all_its_rows():
    write("xor.csv", "p,q,out\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    model = model_for("xor.csv", "--target", "out").replace("gsa-bp", "lm")
    assert list(predictions(model, "xor.csv")[0]["predicted out"]) == [0, 1, 1, 0]


def test_predict_answers_rows_that_look_like_statistics(model):
    write("new.csv", "case,温度,pH,时间,菌种\nMin,28,5,30,甲\nMean,33,6,50,甲\nMax,38,7,70,甲\n")
    assert list(predictions(model, "new.csv")[0]["case"]) == ["Min", "Mean", "Max"]


def test_predict_keeps_every_row_and_says_what_is_doubtful(model):
    write("new.csv", "批次,菌种,PH,时间,温度\n007,甲,6,60,33\n=A1,丁,6,60,33\n3,甲,,60,99\n4,,,,\n")
    frame, notes = predictions(model, "new.csv")
    assert list(frame["批次"]) == ["007", "'=A1", "3", "4"]
    assert frame["predicted 产率"].notna().all()
    assert [
        word for word in ("never saw (丁) in 1 row: 3", "'pH' is missing", "'温度' is far outside") if word not in notes
    ] == []
    assert cli("predict", model, "new.csv", "-o", "out.xlsx").code == 0
    assert list(pd.read_excel("out.xlsx", engine="openpyxl")["predicted 产率"]) == pytest.approx(
        list(frame["predicted 产率"])
    )


def test_predict_takes_one_row_a_turned_table_or_one_without_names(model):
    expected = list(predictions(model, "yield.xlsx")[0]["predicted 产率"][:3])
    rows = EXAMPLE.head(3)
    ways = [
        rows.T.to_csv(header=False),
        rows.to_csv(header=False, index=False),
        rows.iloc[:, 1:5].to_csv(header=False, index=False),
    ]
    for content in [*ways, rows.head(1).to_csv(index=False), rows.assign(产率=None).to_csv(index=False)]:
        found = list(predictions(model, write("new.csv", content))[0]["predicted 产率"])
        assert found == pytest.approx(expected[: len(found)])
        assert len(found) in (1, 3)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("温度,pH,菌种\n30,6,甲\n", (), "lacks the columns 时间"),
        ("温度,pH,时间,菌种\n30,6,long,甲\n31,6,40,甲\n32,5,41,乙\n", (), "cell C2"),
        ("1,2\n3,4\n", (), "no names"),
        ("温度,pH,时间,菌种\n30,6,40,甲\n", ("-o", "new.csv"), "is an input"),
    ],
)
def test_predict_refuses(model, content, options, message):
    done = cli("predict", model, write("new.csv", content), *options)
    assert (done.code, message in done.err, Path("new.csv").read_text(encoding="utf-8")) == (2, True, content)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text[:300],
        lambda text: text.replace('"weights": [', '"weights": [1,'),
        lambda text: "[1]",
    ],
)
def test_a_damaged_model_is_refused(model, change):
    write(model, change(Path(model).read_text(encoding="utf-8")))
    assert cli("predict", model, "yield.xlsx").code == 2


def test_numbered_classes_come_back_in_the_users_labels():
    labels = np.array([0, 2, 7] * 20 + [5, 5])
    write("cells.csv", "".join(f"{label + k % 5 / 10},{k % 7 / 7},{label}\n" for k, label in enumerate(labels)))
    predicted = predictions(model_for("cells.csv", "--target", 3).replace("gsa-bp", "lm"), "cells.csv")[0].iloc[:, -1]
    assert (predicted == labels).mean() > 0.9


def test_eight_rows_get_a_split_that_works():
    pd.DataFrame(np.random.default_rng(0).normal(size=(8, 8))).to_excel("freight.xlsx", header=False, index=False)
    assert len(predictions(model_for("freight.xlsx", "--target", 8), "freight.xlsx")[0]) == 8


def test_a_wide_mat_file():
    x = np.random.default_rng(0).normal(size=(40, 200))
    savemat("octane.mat", {"X": x, "Y": x[:, :1] * 2, "new_X": x[:6]})
    model = model_for("octane.mat", "--target", "Y")
    whole, new = (
        predictions(model, "octane.mat", *options)[0]["predicted Y"] for options in ((), ("--variables", "new_X"))
    )
    assert list(new) == pytest.approx(list(whole[:6]))
    assert "lbfgs" in Path("configs/octane.yaml").read_text(encoding="utf-8")


@pytest.mark.parametrize("samples", [1, 3, 4, 5, 9])
@pytest.mark.parametrize("in_columns", [False, True])
def test_predict_finds_which_way_a_matrix_lies(samples, in_columns):
    x = np.random.default_rng(0).uniform(1, 2, (30, 3)) * [1, 10, 100]
    savemat("t.mat", {"P": x.T, "T": x.sum(axis=1)[None]})
    config = {"dataset": {"file": "t.mat", "target": "T"}, "algorithm": "lm", "network": {"hidden": 2}, "seeds": 1}
    model = study({**config, "budget": {"iterations": 30}}).folder / "models" / "t.lm.json"
    savemat("new.mat", {"P_new": x[:samples].T if in_columns else x[:samples]})
    assert list(predictions(model, "new.mat")[0]["predicted T"]) == pytest.approx(x[:samples].sum(axis=1), rel=0.05)


def test_predict_refuses_nameless_columns_that_have_shifted(model):
    done = cli("predict", model, write("new.csv", "33,6.0,60,甲,70.5\n31,6.5,48,乙,68.1\n"))
    assert done.code == 2
    assert "does not look like '温度'" in done.err


def test_predict_takes_a_units_row_and_keeps_ids_that_look_like_numbers(model):
    write("new.csv", "批次,温度,pH,时间,菌种\n,℃,,h,\n1E5,33,6.0,60,甲\n007,31,6.5,48,乙\n")
    assert cli("predict", model, "new.csv", "-o", "out.xlsx").code == 0
    assert list(pd.read_excel("out.xlsx", dtype=object, engine="openpyxl")["批次"]) == ["1E5", "007"]


def test_a_model_takes_one_row_as_a_list_or_a_series(model):
    loaded, row = nnbench.load_model(model), EXAMPLE.iloc[0]
    expected = loaded.predict(EXAMPLE[:1]).iloc[0, 0]
    assert loaded.predict(row).iloc[0, 0] == expected
    with pytest.warns(UserWarning, match="in the order"):
        assert loaded.predict(list(row[loaded.inputs])).iloc[0, 0] == expected


def test_a_stored_model_remembers_the_units_of_its_table():
    rows = EXAMPLE.to_csv(index=False).split("\n", 1)
    model = model_for(write("t.csv", "\n,℃,,h,,g\n".join(rows)), "--target", "产率")
    done = cli("predict", model, write("new.csv", "温度,pH,时间,菌种\n℃,,min,\n30,6,50,甲\n"))
    assert (done.code, "'时间' in min" in done.err) == (2, True)


def test_the_time_left_leaves_out_a_slow_start():
    finish_times = [0, *(8 + 0.5 * k for k in range(40))]
    assert time_left(finish_times, 100) == "about 30 s left"
    assert time_left(finish_times[:3], 100) == ""

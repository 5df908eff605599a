"""`nnbench optimize` on trained committees, and on tables as users keep them."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import nnbench
from tests.helpers import cli, study, write

OPTIONS = {"algorithms": ["br"], "seeds": 6, "network": {"hidden": 4}, "split": {"test": 0.2, "validation": 0}}


def truth(x):
    return 80 - (x["温度"] - 140) ** 2 / 100 - 3 * (x["time"] - 2.5) ** 2 + 4 * (x["catalyst"] == "Pd")


def rows():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"温度": rng.integers(100, 200, 60), "time": rng.uniform(0.5, 4, 60).round(2)})
    table["catalyst"] = rng.choice(["Ni", "Pd"], 60)
    return table.assign(产率=(truth(table) + rng.normal(0, 0.3, 60)).round(2))


def best_model(table, folder, **keys):
    table.to_csv(file := Path(folder, "t.csv"), index=False, header=keys.get("header", True))
    dataset = {"file": str(file), "target": table.columns[-1], "scale": "standard"} | keys
    return study(OPTIONS | {"dataset": dataset}, out=folder).folder / "models/t.best.json", file


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return best_model(rows(), tmp_path_factory.mktemp("settings"))


def test_the_first_setting_beats_the_best_row_and_predict_agrees(trained):
    done = cli("optimize", *trained, "--maximize", "产率", "--count", 2)
    found = pd.read_csv(io.StringIO(done.out))
    assert list(found) == ["温度", "time", "catalyst", "predicted 产率", "low 产率", "high 产率"]
    assert found["high 产率"][0] > truth(found)[0] > max(found["low 产率"][0], truth(rows()).max())
    predicted = nnbench.load_model(trained[0]).predict(found)["产率"]
    assert found["predicted 产率"].tolist() == pytest.approx(predicted.tolist(), rel=1e-5)
    assert f"best measured row is row {rows()['产率'].argmax() + 2}," in done.err


def test_it_repeats_exactly_however_the_table_is_kept(trained):
    model, file = trained
    table = rows().iloc[:, ::-1].rename_axis("编号")
    text = table.to_csv(sep=";", decimal=",") + "60;;Pd;2,5;140\n"  # an experiment that is still to come
    totals = f"合计;{table['产率'].sum():.2f};;{table['time'].sum() + 2.5:.2f};{table['温度'].sum() + 140}\n"
    other = write("other.csv", ("实验记录\n" + text + totals.replace(".", ",")).encode("gbk"))
    first, second = (cli("optimize", model, each, "--maximize", "产率", "--count", 1) for each in (file, other))
    assert first.code == second.code == 0, second.err
    assert first.out == second.out


def test_a_single_network_gives_settings_without_intervals(trained):
    model, file = trained
    done = cli("optimize", model.with_name("t.br.json"), file, "--maximize", "产率", "--count", 1, "-o", "s.xlsx")
    assert pd.read_excel("s.xlsx", engine="calamine").iloc[0].isna().tolist() == [False] * 4 + [True] * 2
    assert "no intervals" in done.err


def test_other_tables_are_refused(trained):
    with pytest.raises(nnbench.UserError, match="lacks the columns 产率"):
        nnbench.optimize(trained[0], rows().iloc[:, :3], maximize="产率")
    with pytest.raises(nnbench.UserError, match="Give the training table"):
        nnbench.optimize(trained[0], rows().assign(time=lambda table: 60 * table["time"]), maximize="产率")
    assert "is an input of this command" in cli("optimize", *trained, "--maximize", "产率", "-o", trained[1]).err


def test_classes_in_columns_of_their_own_without_a_header():
    x = np.random.default_rng(0).random((50, 2))
    table = pd.DataFrame(np.column_stack([x, x[:, 0] < 0.5, x[:, 0] >= 0.5]))
    model, file = best_model(table, Path.cwd(), header=False, target=[3, 4], task="classification")
    first = nnbench.optimize(model, file, maximize=4, fix={2: 0.5}, count=1).table.iloc[0]
    assert first["column 1"] > 0.55 and first["column 2"] == 0.5
    assert first["low probability column 4"] > 0.4


def test_the_probability_of_a_class_in_a_table_with_gaps():
    table = rows().assign(产率=lambda table: np.where(table["产率"] > 75, "good", "poor"))
    table.loc[:3, "time"] = np.nan
    model, file = best_model(table, Path.cwd())
    found = nnbench.optimize(model, file, maximize="产率=good", count=1).table
    assert truth(found)[0] > 77
    predicted, low, high = found.iloc[0, 3:]
    assert 0 < low < predicted <= high <= 1
    assert predicted == pytest.approx(nnbench.load_model(model).predict_proba(found)["good"][0])
    assert "Name one, as in 产率=poor" in cli("optimize", model, file, "--maximize", "产率").err

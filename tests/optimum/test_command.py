"""`nnbench optimize` on trained committees, and on tables as users keep them."""

import io
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest

import nnbench
from nnbench.analysis.analyse import analyse
from nnbench.report.figures.chart import Line
from nnbench.report.figures.plot import plots
from nnbench.report.figures.voice import Voice
from nnbench.report.wording import Words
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
    assert f"best measured row by 产率 is row {rows()['产率'].argmax() + 2} from the top of the table," in done.err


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


def test_a_later_row_with_a_new_label_can_be_the_best_but_is_never_proposed(trained):
    table = rows()
    table.loc[60] = [140, 2.5, "Pt", 99.0]
    found = nnbench.optimize(trained[0], table, maximize="产率", count=1)
    assert found.table["catalyst"][0] == "Pd" and found.found.best_rows[0].inputs == (140, 2.5, "Pt")
    assert "No setting has Pt as its catalyst" in " ".join(found.notes)


def test_other_tables_are_refused(trained):
    with pytest.raises(nnbench.UserError, match="lacks the columns 产率"):
        nnbench.optimize(trained[0], rows().iloc[:, :3], maximize="产率")
    with pytest.raises(nnbench.UserError, match="Give the training table"):
        nnbench.optimize(trained[0], rows().assign(time=lambda table: 60 * table["time"]), maximize="产率")
    assert "is an input of this command" in cli("optimize", *trained, "--maximize", "产率", "-o", trained[1]).err


@pytest.mark.parametrize(("language", "goals"), [("en", {}), ("zh", {"minimize": "time"})])
@pytest.mark.documents
def test_the_config_puts_the_same_settings_into_the_report(language, goals):
    rows().to_csv("t.csv", index=False)
    asked = {"maximize": "产率", "range": {"温度": [120, 180]}, "count": 2} | goals
    config = OPTIONS | {"dataset": {"file": "t.csv", "target": "产率"}, "optimize": asked, "language": language}
    results = study(config | {"names": {"产率": "Yield (%)"}})
    stored = pd.read_csv(results.folder / "settings.csv")
    expected = nnbench.optimize(results.folder / "models/t.best.json", "t.csv", **asked).table
    pd.testing.assert_frame_equal(stored.drop(columns="dataset"), expected)
    chapter = docx.Document(results.folder / "report.docx")
    table = next(
        [[cell.text for cell in row.cells] for row in each.rows] for each in chapter.tables[::-1] if len(each.rows) == 9
    )
    assert table[1][: 1 + len(expected)] == ["温度", *map(str, expected["温度"])] and "Yield (%)" in table[4][0]

    analysis = analyse(results._study)
    (plot,) = (each for each in plots(analysis) if each.topic == "settings")
    voice = Voice.of(analysis.study, Words(language))
    (panel,) = plot.chart(voice).panels
    marked = [mark for mark in panel.marks if isinstance(mark, Line) and mark.look.marker == "*"]
    assert marked[0].x[0] == expected[panel.x.title][0]
    assert plot.kind == ("trade-off" if goals else "surface")
    assert all(voice.words.exhibit(f"figure.{plot.kind}", "t", **plot.facts(voice)))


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


def test_the_best_row_of_a_class_has_its_highest_probability_and_further_settings_beat_it():
    table = rows().assign(产率=lambda table: np.where(table["产率"] + np.resize([9, -9, 0], 60) > 72, "good", "poor"))
    model, file = best_model(table, Path.cwd())
    found = nnbench.optimize(model, file, maximize="产率=good")
    highest = nnbench.load_model(model).predict_proba(table)["good"].max()
    assert found.found.best_rows[0].predicted[0] == pytest.approx(highest)
    assert (found.table.iloc[1:, 3] > highest).all()


def test_a_share_that_a_sweep_has_dropped_still_counts_in_the_sum():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(100 * rng.dirichlet([2, 2, 2], 50), columns=[*"ABC"]).assign(T=rng.uniform(20, 80, 50))
    table.assign(y=table["A"] * table["B"] / 100).round(2).to_csv("t.csv", index=False)
    sweep = {"dataset.inputs": [["A", "B"], ["C", "T"]]}
    config = {"dataset": {"file": "t.csv", "target": "y"}, "sweep": sweep, "optimize": {"maximize": "y"}}
    folder = study(OPTIONS | config | {"algorithms": ["quadratic"], "split": {"folds": 3}}).folder
    in_report = pd.read_csv(folder / "settings.csv").iloc[0]
    assert in_report[[*"ABC"]].sum() == pytest.approx(100) and "T" not in in_report
    first = nnbench.optimize(folder / "models/t.best.json", "t.csv", maximize="y", fix={"C": 20, "T": 50}).table.iloc[0]
    assert first[[*"ABCT"]].tolist() == pytest.approx([40, 40, 20, 50], abs=1)


def test_a_goal_that_a_sweep_has_dropped_from_the_inputs_keeps_its_link_to_the_others():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(0, 10, (50, 2)), columns=["a", "b"])
    table.assign(cost=table["a"] + rng.normal(0, 0.3, 50), y=table["a"] + table["b"] / 10).to_csv("t.csv", index=False)
    config = {"dataset": {"file": "t.csv", "target": "y"}, "sweep": {"dataset.inputs": [["a", "b"], ["cost"]]}}
    model = study(OPTIONS | config | {"algorithms": ["linear"], "split": {"folds": 3}}).folder / "models/t.best.json"
    found = nnbench.optimize(model, "t.csv", minimize="cost", require=["y>=8"])
    assert found.table["cost"].to_numpy() == pytest.approx(found.table["a"], abs=1.5)
    assert "do not depend on cost" in str(found.notes)


def test_the_names_of_the_report_are_understood_and_rows_go_by_their_ids():
    rows().rename_axis("Run").rename(index=lambda k: k + 101).to_csv("t.csv")
    names = {"产率": "Yield (%)", "time": "Time, h", "Pd": "palladium"}
    folder = study(OPTIONS | {"dataset": {"file": "t.csv", "target": "产率"}, "names": names}).folder
    plain = nnbench.optimize(
        folder / "models/t.best.json", "t.csv", maximize="产率", require="time<=2", fix="catalyst=Pd"
    )
    named = nnbench.optimize(
        folder / "models/t.best.json", "t.csv", maximize="Yield (%)", require="Time, h<=2", fix="catalyst=palladium"
    )
    pd.testing.assert_frame_equal(plain.table, named.table)
    best = rows().query("time <= 2 and catalyst == 'Pd'")["产率"].idxmax()
    assert f"is Run {best + 101}, with Yield (%) = " in plain.notes[0]


@pytest.mark.parametrize(("highest", "is_held"), [(1.1, False), (3, True)])
def test_a_prediction_that_is_only_the_models_limit_is_called_so(highest, is_held):
    x = np.linspace(0, 1, 30)
    dataset = {"file": write("t.csv", pd.DataFrame({"x": x, "y": np.exp(5 * x)}).to_csv(index=False)).name}
    config = OPTIONS | {"dataset": dataset | {"target": "y", "transform": "y"}, "algorithms": ["linear"]}
    model = study(config).folder / "models/t.best.json"
    found = nnbench.optimize(model, "t.csv", maximize="y", range={"x": (0, highest)}, anywhere=True, count=1)
    assert (found.table.iloc[0, 1] < 0.9 * np.exp(5 * highest)) == is_held
    assert any("is no estimate" in note for note in found.notes) == is_held


@pytest.mark.parametrize("test_table", [{}, {"test_file": "test.csv"}])
def test_a_filler_that_is_no_input_still_limits_the_other_shares(test_table):
    shares = [(a, b, 100 - a - b) for a in range(0, 101, 20) for b in range(0, 101 - a, 20)]
    table = pd.DataFrame(shares, columns=["a", "b", "water"]).eval("y = a + b - (a - b) ** 2 / 100")
    table.to_csv("t.csv", index=False)
    (table.head(6) + 1).to_csv("test.csv", index=False)
    dataset = {"file": "t.csv", "target": "y", "inputs": ["a", "b"]} | test_table
    results = study({"dataset": dataset, "algorithms": ["quadratic"], "seeds": 5, "optimize": {"maximize": "y"}})
    later = nnbench.optimize(results.folder / "models" / "t.best.json", "t.csv", maximize="y").table
    assert later[["a", "b", "water"]].iloc[0].tolist() == pytest.approx([50, 50, 0], abs=5)
    assert sum(results._study.tables[0].best.settings.settings[0].inputs) == 100


def test_a_model_is_not_called_weak_because_its_test_table_spreads_more_widely():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": np.append(rng.uniform(0, 1, 40), rng.uniform(0, 5, 10))})
    table["y"] = table["a"] ** 2 + rng.normal(0, 0.02, 50)
    write("t.csv", table[:40].to_csv(index=False))
    write("test.csv", table[40:].to_csv(index=False))
    done = study(
        {"dataset": {"file": "t.csv", "test_file": "test.csv", "target": "y"}, "algorithm": "linear", "seeds": 3}
    )
    assert done.summary["mean"][0] > table["y"][:40].std()
    assert "says little" not in str(nnbench.optimize(done.folder / "models/t.best.json", "t.csv", maximize="y").notes)


def test_a_best_row_with_a_gap_has_the_prediction_that_predict_gives_it():
    table = rows()
    best = table["产率"].idxmax()
    table.loc[best, ["time", "catalyst"]] = np.nan
    model, file = best_model(table, Path.cwd())
    with pytest.warns(UserWarning, match="missing"):
        expected = nnbench.load_model(model).predict(table.loc[[best]]).iloc[0, 0]
    found = nnbench.optimize(model, file, maximize="产率")
    assert found.found.best_rows[0].predicted[0] == pytest.approx(expected)
    assert truth(found.table)[0] > 83

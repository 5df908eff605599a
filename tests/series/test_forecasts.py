"""Series: their dates, their rows, the linear part, and forecasts from a study's model."""

import io
import json
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.signal import lfilter

import nnbench
from nnbench import UserError
from nnbench.problems.series.methods.autoregression import Autoregression
from nnbench.problems.series.methods.recursion import carry_on
from nnbench.study.plan import make_plan
from nnbench.study.run import Runner
from nnbench.table_files.column import side_by_side
from tests.helpers import QUICK, cli, records, study, write
from tests.series.made_up import BEST, STUDY, best, config, dated, loaded, noise, sales


def test_rows_hold_the_lags_and_what_followed_in_either_order_of_the_file():
    frame = dated(np.arange(60.0) ** 2, x=-np.arange(60.0) / 2, z=np.arange(60.0) / 4)
    data, reverse = (loaded(each, lags=[1, 4], horizon=2, ahead="z").dataset for each in (frame, frame[::-1]))
    first = {column.name: column.values[0] for column in (*data.inputs[:-1], *data.targets)}
    assert first == {
        **{"y(t)": 9, "y(t-3)": 0, "x(t)": -1.5, "x(t-3)": 0, "y(t+1)": 16, "y(t+2)": 25},
        **{"z(t)": 0.75, "z(t-3)": 0, "z(t+1)": 1, "z(t+2)": 1.25},
    }
    assert data.time.values[0] == pd.Timestamp("2001-05-01").timestamp()
    assert data.digest == reverse.digest


def test_a_gap_is_filled_from_the_past_or_left_out_but_never_jumped():
    found = loaded(dated(np.arange(100.0), "D").drop([30, *range(60, 70)]))
    rows = {
        row[-1]: row[:3] for row in side_by_side((*found.dataset.inputs, *found.dataset.targets), slice(None)).tolist()
    }
    assert set(range(3, 100)) - rows.keys() == {30, 31, *range(60, 73)}
    assert (rows[32], rows[73]) == ([31, 29, 29], [72, 71, 70])
    assert [(note.count, note.values[0]) for note in found.notes if note.kind == "gaps"] == [(11, 15)]


def test_row_numbers_are_said_to_begin_again_in_a_test_table():
    frame = dated(np.arange(100.0), "D").drop([30, 85])
    write("test.csv", frame[79:].to_csv(index=False))
    notes = {note.kind: note for note in loaded(frame[:79], test_file="test.csv").notes}
    assert (notes["gaps"].rows, "rows_of_two_tables" in notes) == ((30, 6), True)


@pytest.mark.parametrize(
    ("frame", "keys", "message"),
    [
        (pd.concat([sales(), sales()[5:6]]), {}, "the same date, 2001-06-01"),
        (sales(), {"ahead": "x"}, "no input is called 'x'"),
        (sales(), {"lags": 10**9}, "past the limit"),
        (sales(), {"horizon": 401}, "past the limit"),
        (sales(), {"lags": None, "horizon": 2}, "Add `lags`"),
        (sales(10), {}, "lags up to 1 with a horizon of 1"),
    ],
)
def test_what_cannot_work_is_refused(frame, keys, message):
    with pytest.raises(UserError, match=message):
        loaded(frame, **keys)


def test_a_short_series_is_told_what_would_fit_and_that_does():
    with pytest.raises(UserError, match=r"What would fit: lags up to 9, or a horizon of 2\."):
        loaded(sales(40), lags=24, horizon=6)
    assert loaded(sales(40), lags=9, horizon=6).dataset.rows == 26
    assert loaded(sales(40), lags=24, horizon=2).dataset.rows == 15


@pytest.mark.parametrize(
    ("values", "course", "log"),
    [
        (noise(400, 0.7), "level", False),
        (500 + noise(400, 1), "wanders", False),
        (50 + np.arange(400) + 3 * noise(400), "line", False),
        (np.exp(0.03 * (noise(400, 1) + 0.3 * np.arange(400))), "wanders", True),
    ],
)
def test_the_linear_part_finds_the_course_and_the_logarithm(values, course, log):
    data, every = loaded(dated(values)).dataset, slice(None)
    linear = Autoregression.fit(data.series, side_by_side(data.inputs, every), data.truth(every))
    assert (linear.course, linear.least is not None) == (course, log)


def test_an_explosive_fit_is_steadied():
    data, every = loaded(pd.DataFrame({"y": lfilter([1], [1, 0, 1.1], noise(80))})).dataset, slice(None)
    linear = Autoregression.fit(data.series, side_by_side(data.inputs, every), data.truth(every))
    path = np.append([1.0, -1, 1], np.zeros(1000))[None, :, None]
    carry_on(data.series, linear, (), path, np.zeros(1, int), np.zeros((1000, 1, 1)))
    assert abs(path).max() < 1e4  # the least-squares fit would reach 1e20


@pytest.mark.parametrize("split", [{}, {"folds": 3}])
def test_no_value_after_an_origin_changes_a_weight_or_the_forecast_from_it(split):
    def trained(frame):
        plan = make_plan(config(frame, horizon=3, ahead="z") | {"split": split}, {})
        runner, job = Runner(plan.supplies), plan.jobs[0]
        model, rows = (
            json.loads(runner(job))["model"],
            job.spec.problem.prepare(plan.supplies.datasets[job.spec.problem.key], job.spec.method, 0),
        )
        first = rows.rows["test"][:1]
        said = job.spec.problem.member(model).estimates(rows.data.inputs, first, None)
        return model, said.tolist(), rows.data.origins[first[0]]

    frame = sales().assign(x=noise(120, seed=1), z=noise(120, seed=2))
    model, said, origin = trained(frame)
    frame.loc[origin + 1 :, ["y", "x"]] -= 1e6
    frame.loc[origin + 4 :, "z"] += 1e6
    assert trained(frame) == (model, said, origin)
    frame.loc[origin, "y"] *= 2
    assert trained(frame)[1] != said


def test_the_naive_references_and_the_mase_are_as_worked_by_hand():
    frame = sales()
    found, y = study(config(frame, horizon=2, split={"test": 0.15})), frame.y.to_numpy()
    rows = found.predictions(0)
    for name, target, back in (
        ("last-value", "y(t+2)", 1),
        ("last-season", "y(t+1)", 12),
        ("last-season", "y(t+2)", 11),
    ):
        own = rows[(rows.algorithm == name) & (rows.target == target) & (rows.part == "test")]
        places = len(y) - 1 - len(own) + np.arange(len(own))
        assert own.predicted.tolist() == y[places - back].tolist()
    own = rows.query("algorithm == 'last-season' and target == 'y(t+1)' and part == 'train'")
    changes = frame.y[: 3 + len(own)].diff(12).abs()
    assert found.runs.test_mase.to_numpy() == pytest.approx(found.runs.test_mae / changes.mean())
    assert set(found.runs.algorithm) == {"br", "last-value", "last-season", "linear"}


def test_three_commands_forecast_a_year_of_growth_and_a_second_run_trains_nothing(monkeypatch):
    frame = sales(132)
    frame[:120].to_csv("s.csv", index=False)
    assert cli("init", "s.csv", "--target", "y").code == 0
    assert yaml.safe_load(Path("configs/s.yaml").read_text(encoding="utf-8"))["dataset"]["lags"] >= 13
    run = ("run", "configs/s.yaml", "--seeds", 2, "--set", "budget.evaluations=1500", *QUICK)
    assert cli(*run).code == 0
    assert len(records("results/s")) == 2 * 8
    model = "results/s/models/s.best.json"
    done = cli("forecast", model, "s.csv", "--steps", 12)
    found = pd.read_csv(io.StringIO(done.out), parse_dates=["date"])
    assert list(found) == ["date", "predicted y", "low y", "high y"]
    assert found.date.tolist() == frame.date[120:].tolist()
    assert found["predicted y"].to_numpy() == pytest.approx(frame.y[120:], rel=0.1)
    assert "has seen" not in done.err
    frame[:110].to_csv("less.csv", index=False)
    assert "has seen values after" in cli("forecast", model, "less.csv").err
    assert "has seen" not in cli("forecast", "results/s/models/s.lm.json", "less.csv").err
    frame[:5].to_csv("few.csv", index=False)
    assert "has only 5" in cli("forecast", model, "few.csv").err
    assert "nnbench forecast" in cli("predict", model, "s.csv").err
    before = Path(model).read_bytes()
    monkeypatch.setattr("nnbench.problems.table.training.minimise", None)
    assert "failed" not in cli(*run).err
    assert Path(model).read_bytes() == before


def test_inputs_known_ahead_are_asked_for_and_others_are_not_read_past_the_origin():
    x, z = noise(205, seed=1), noise(205, seed=2)
    frame = dated(3 * z + 2 * np.roll(x, 1) + 0.05 * noise(205), "D", x=x, z=z)
    model = best(frame[:200], ahead="z")
    with pytest.raises(UserError, match="needs 'z', which is known ahead, for 2001-07-20"):
        model.forecast(frame[:200])
    coming = frame.assign(y=frame.y.where(frame.index < 200))
    with pytest.warns(UserWarning, match="past step 1 the forecast lacks x"):
        found, other = (model.forecast(each, 5) for each in (coming, coming.assign(x=np.append(x[:200], np.ones(5)))))
    assert found.equals(other)
    assert found.y.iloc[0] == pytest.approx(frame.y[200], abs=0.2)
    assert (found["high y"] - found.y).iloc[:2].tolist() == pytest.approx([0.05 * 1.7, 2 * 1.7], rel=0.4)


def test_on_a_random_walk_the_network_is_not_trusted_and_the_band_widens_as_the_root():
    y = noise(1200, 1)
    model = best(pd.DataFrame({"y": y}))
    found = model.forecast({"y": y}, 100)
    assert model.members[0].linear.trust == 0
    assert (found["high y"] - found.y)[[1, 25, 100]].tolist() == pytest.approx(1.645 * np.array([1, 5, 10]), rel=0.2)


def test_on_mackey_glass_the_network_is_far_better_than_least_squares():
    study(STUDY | {"dataset": "mackey-glass", "network": {"hidden": 10}, "budget": {"iterations": 60}})
    y = make_plan(STUDY | {"dataset": "mackey-glass"}, {}).data["mackey-glass"].dataset.timeline.columns[0].values
    lags = np.column_stack([np.lib.stride_tricks.sliding_window_view(y[:-1], 4), np.ones(len(y) - 4)])
    linear = np.sqrt(np.linalg.lstsq(lags, y[4:])[1][0] / len(lags))
    model = nnbench.load_model("results/study/models/mackey-glass.best.json")
    assert model.origin["scores"]["test_rmse"] < linear / 5
    assert model.forecasting.lasting


def test_a_season_without_dates_is_found_by_init():
    write("s.csv", "y\n" + "\n".join(map(str, np.tile([5, 1, 9, 2, 2, 7, 3], 20) + 0.3 * noise(140, 1))))
    assert cli("init", "s.csv", "--target", "y", "--lags", "1,7").code == 0
    keys = yaml.safe_load(Path("configs/s.yaml").read_text(encoding="utf-8"))["dataset"]
    assert (keys["lags"], keys["season"]) == ([1, 7], 7)


def test_a_table_split_by_time_hands_over_networks_that_saw_its_newest_rows():
    x = np.linspace(0, 1, 100)
    frame = dated(np.abs(x - 0.8), x=x)
    study(STUDY | {"dataset": {"frame": frame, "target": "y"}, "budget": {"iterations": 60}})
    model = nnbench.load_model(BEST)
    assert model.origin["scores"]["test_rmse"] > 0.1
    assert model.predict(frame[-15:]).y.to_numpy() == pytest.approx(frame.y[-15:], abs=0.04)


def test_where_the_networks_stop_correcting_the_band_takes_the_linear_parts_errors(monkeypatch):
    monkeypatch.setattr("nnbench.problems.series.handover.helps_far_ahead", lambda *_: False)
    y = [0.3]
    while len(y) < 400:
        y.append(3.99 * y[-1] * (1 - y[-1]))
    frame = pd.DataFrame({"y": y})
    found = best(frame, lags=1, split={"test": 0.15}).forecast(frame, 3)
    first, *later = found["high y"] - found.y
    assert first < 0.1 * np.std(y)
    assert later == pytest.approx([1.645 * np.std(y)] * 2, rel=0.25)


def test_the_band_comes_from_the_test_rows_of_all_folds_and_from_no_others():
    frame = pd.DataFrame({"y": noise(120, 0.5)})
    model = best(frame, split={"folds": 2, "validation": 0.2})
    held_out = pd.read_csv("results/study/held_out.csv").query("algorithm == 'br'")
    assert model.forecasting.smoothing
    assert len(model.forecasting.errors) == len(held_out)


def test_without_held_out_rows_there_is_a_forecast_but_no_band():
    frame = sales()
    with pytest.warns(UserWarning, match="no band"):
        assert list(best(frame, split={"test": 0, "validation": 0}).forecast(frame)) == ["y"]


@pytest.mark.documents
def test_the_report_lists_the_forecast_that_the_model_gives():
    frame = sales()
    expected = best(frame).forecast(frame, 12)
    tables = docx.Document("results/study/report.docx").tables
    _, *rows = next(
        cells for table in tables if (cells := [[c.text for c in row.cells] for row in table.rows])[0][0] == "date"
    )
    assert [row[0] for row in rows] == expected.index.strftime("%Y-%m-%d").tolist()
    assert np.array([row[1:] for row in rows], float) == pytest.approx(expected.to_numpy(), rel=1e-3)


def test_init_takes_the_inputs_that_are_known_ahead():
    dated(noise(80), "D", x=noise(80, seed=1), z=noise(80, seed=2)).to_csv("s.csv", index=False)
    assert "no input is called 'w'" in cli("init", "s.csv", "--target", "y", "--ahead", "w").err
    assert cli("init", "s.csv", "--target", "y", "--lags", "3", "--ahead", "z").code == 0
    assert make_plan(Path("configs/s.yaml"), {}).data["s"].dataset.series.ahead == ("z",)


def test_the_starter_of_a_short_series_tells_the_last_value_from_a_good_forecast():
    sales().to_csv("s.csv", index=False)
    assert "not used as input" not in cli("init", "s.csv", "--target", "y", "--lags", "13").err
    results = study("configs/s.yaml", seeds=5, overrides={"algorithms": ["br"]})
    assert results.significance.query("first == 'br' and second == 'last-value'")["winner"].tolist() == ["br"]
    assert results.predictions(seed=0, algorithm="br")["row"].max() == 1 + 120
    assert nnbench.load_model("results/s/models/s.br.json").origin["seed"] == 0


@pytest.mark.parametrize("seed", [0, 13])
def test_the_band_keeps_its_size_where_only_one_of_the_fits_takes_the_logarithm(seed):
    t = np.arange(72)
    frame = dated(((1000 + 8 * t) * (1 + 0.15 * np.sin(t * np.pi / 6)) + 25 * noise(72, seed=seed)).round())
    study(config(frame, transform="auto") | {"split": {"folds": 5, "validation": 0.15}})
    final, scored = (nnbench.load_model(BEST.replace("best", name)) for name in ("best", "br"))
    assert (final.members[0].linear.least is None) != (scored.members[0].linear.least is None)
    step = final.forecast(frame).iloc[0]
    assert 30 < step["high y"] - step["y"] < 150


def test_a_rolling_origin_whose_early_folds_are_too_short_for_the_season():
    study(config(sales(36)) | {"split": {"folds": 5, "validation": 0.15}, "seeds": 5})
    assert np.isfinite(nnbench.load_model(BEST).forecast(sales(36), 3)).all(axis=None)


def test_the_mase_counts_in_changes_over_a_whole_season_also_with_fewer_lags():
    frame = sales(48)
    results = study(config(frame, lags=1))
    run, rows = results.runs.iloc[0], results.predictions(seed=0, algorithm="br")
    training = frame.y[: 1 + (rows["part"] == "train").sum()]
    assert run["test_mase"] == pytest.approx(run["test_mae"] / training.diff(12).abs().mean())


def test_a_series_that_rests_at_zero_is_not_forecast_below_it():
    sun = (50 * np.sin(np.arange(480) * np.pi / 12) * (1 + 0.1 * noise(480))).clip(0).round(2)
    assert best(dated(sun, "h"), lags=24).forecast(dated(sun, "h"), 48).min(axis=None) == 0


def test_a_table_split_by_time_has_intervals_on_the_scale_of_the_networks_that_it_hands_over():
    x = np.append(np.random.default_rng(0).uniform(0, 1, 85), np.linspace(1, 6, 15))
    frame = dated(np.exp(x + 0.05 * noise(100)), x=x)
    study(STUDY | {"dataset": {"frame": frame, "target": "y", "transform": "auto"}, "split": {"by_time": True}})
    final, scored = (nnbench.load_model(BEST.replace("best", name)) for name in ("best", "br"))
    assert (scored.encoding.targets[0].power, final.encoding.targets[0].power) == (None, 0)
    assert np.quantile(final.errors[0], 0.9) < np.log(frame.y.max() / frame.y.min())


def test_six_values_get_a_forecast_from_the_smoothers_and_five_do_not():
    lines = ["Year,y", *(f"{2015 + k},{y}" for k, y in enumerate([100, 108, 115, 126, 133, 137]))]
    assert "takes 6 values" in cli("init", write("five.csv", "\n".join(lines[:-1])), "--target", "y", "--lags", "1").err
    cli("init", write("six.csv", "\n".join(lines)), "--target", "y", "--lags", "auto")
    assert "by exponential smoothing." in " ".join(
        cli("run", "configs/six.yaml", "--seeds", "2", "--jobs", "1", "--no-figures").out.split()
    )
    value, low, high = nnbench.load_model("results/six/models/six.best.json").forecast("six.csv", 3).to_numpy().T
    assert (np.diff([137, *value]) > 3).all()
    assert (np.diff([10, *(high - low)]) > 0).all()


def test_the_models_mase_counts_each_fold_in_its_own_naive_error_as_the_runs_do():
    results = study(config(sales()) | {"split": {"folds": 4}, "seeds": 4})
    of_model = pd.read_csv(results.folder / "models.csv").set_index("score")["value"]
    of_runs = results.runs.query("algorithm == 'linear'")[["test_mae", "test_mase"]].mean()
    scale_of_runs = of_runs["test_mae"] / of_runs["test_mase"]
    assert of_model["test_mae"] / of_model["test_mase"] == pytest.approx(scale_of_runs, rel=0.05)


@pytest.mark.parametrize(
    ("values", "is_refused"), [(noise(80), True), (np.tile(noise(10), 8), False), (noise(8).repeat(10), False)]
)
def test_a_test_table_without_dates_must_not_repeat_the_end_of_a_series_unless_that_is_a_cycle(values, is_refused):
    for name, part in (("t.csv", values[:60]), ("test.csv", values[50:])):
        write(name, pd.DataFrame({"y": part}).to_csv(index=False))
    keys = config(None) | {"dataset": {"file": "t.csv", "test_file": "test.csv", "target": "y", "lags": 3}}
    if is_refused:
        with pytest.raises(UserError, match="begins with the last 10 values"):
            study(keys)
    else:
        assert study(keys).verdict


def test_numbered_blocks_are_taken_for_several_series():
    with pytest.raises(UserError, match="may hold several series"):
        loaded(pd.DataFrame({"firm": np.arange(60) // 20 + 1, "y": noise(60)}))


def test_a_very_short_series_is_scored_with_the_season_of_the_model_that_is_handed_over():
    frame = dated([10.0, 20, 40, 15, 12, 23, 44, 17, 13, 26, 49, 20], every="QS")
    model = best(frame, lags=1, split={"test": 2, "validation": 0})
    assert np.ptp(model.forecast(frame, 4).y) > 25
    assert model.origin["scores"]["test_rmse"] < 4


@pytest.mark.documents
def test_each_score_of_a_combined_forecast_is_said_to_be_that_of_weights_chosen_in_each_fold():
    dataset = {"frame": pd.DataFrame({"y": noise(150, 1)}), "target": "y", "lags": 2}
    chapter = docx.Document(study(STUDY | {"dataset": dataset, "split": {"folds": 2}}).folder / "report.docx")
    assert [each.style.name for each in chapter.paragraphs if "chose anew" in each.text] == ["Table Note", "Body Text"]


@pytest.mark.documents
def test_an_uncorrected_forecast_is_not_given_the_error_of_a_corrected_one():
    dataset = {"frame": pd.DataFrame({"y": noise(300, 1)}), "target": "y", "lags": 2}
    chapter = docx.Document(study(STUDY | {"dataset": dataset}).folder / "report.docx")
    [model] = [each.text for each in chapter.paragraphs if "did not show that the correction" in each.text]
    assert "its RMSE was" not in model


@pytest.mark.parametrize(("months", "is_said"), [(24, True), (40, False)])
def test_a_model_that_was_scored_with_smoothers_and_lacks_them_says_so(months, is_said):
    write("s.csv", sales(months).to_csv(index=False))
    keys = STUDY | {"dataset": {"file": "s.csv", "target": "y", "lags": 1}, "split": {"test": 6, "validation": 3}}
    shown = " ".join(cli("run", write("c.yaml", keys), *QUICK).out.split())
    assert bool(nnbench.load_model("results/c/models/s.best.json").forecasting.smoothers) != is_said
    assert ("The score is that of a blend" in shown) == is_said

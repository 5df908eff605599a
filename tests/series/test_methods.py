"""The smoothers, the references from statsmodels, and the best model that combines forecasts."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import nnbench
from nnbench import UserError
from nnbench.data.split import Split
from nnbench.problems.series.handover.weights import Fold
from nnbench.problems.series.methods.smoothing import FORMS, Rates, Smoother
from nnbench.problems.series.methods.standard import Ets, Theta
from tests.helpers import study
from tests.series.made_up import BEST, best, config, dated, loaded, noise, sales


def test_a_smoother_without_outliers_is_the_state_space_model_of_statsmodels():
    from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    profile = (3.0, -1.0, 0.5, -2.5)
    y = pd.Series(50 + noise(40, 0.8) + np.tile(profile, 10))
    smoother = Smoother(1.0, -1.0, 0.0, 0.0, profile, Rates(0.4, 0.25, 0.9, 0.5), limit=1e3, deviation=1.0, count=10**9)
    start = {"initial_level": (y[:3] - list(profile[:3])).mean(), "initial_trend": 0.0, "initial_seasonal": profile}
    model = ETSModel(
        y, trend="add", damped_trend=True, seasonal="add", seasonal_periods=4, initialization_method="known", **start
    )
    theirs = model.smooth([0.4, 0.4 * 0.25, 0.5 * 0.6, 0.9])
    expected = theirs.get_prediction(40, 49)
    found = smoother.forecast(y.to_numpy(), 0, 10, 0.9)
    assert found.values == pytest.approx(expected.predicted_mean)
    assert found.high - found.values == pytest.approx(1.644854 * np.sqrt(expected.var_pred_mean / theirs.mse), rel=1e-5)


@pytest.mark.parametrize("form", FORMS)
def test_a_smoother_reads_nothing_after_an_origin_and_goes_through_gaps(form):
    y = sales().y.to_numpy().copy()
    y[[0, 30, 31, 95]] = np.nan
    smoother = Smoother.fit(form, y[:80], 5, 12)
    found = smoother.from_origins(y, 5, np.array([79, 99]), 14)
    assert found[1] == pytest.approx(smoother.forecast(y[:100], 5, 14, 0.9).values)
    assert found[0] == pytest.approx(y[80:94], rel=0.2)


def test_one_wild_value_hardly_bends_a_moving_season():
    y = 100 + np.tile([10.0, 0, -10, 0], 15) * np.linspace(0.2, 2, 60) + 0.3 * noise(60)
    wild = np.where(np.arange(60) == 56, y + 50, y)
    smoother = replace(Smoother.fit(FORMS[2], y, 0, 4), rates=Rates(0.1, 0.0, 0.0, 0.5))
    clean, robust, plain = (
        each.forecast(values, 0, 1, 0.9).values[0]
        for each, values in ((smoother, y), (smoother, wild), (replace(smoother, limit=1e3), wild))
    )
    assert abs(robust - clean) < 5 < 20 < abs(plain - clean)


@pytest.mark.parametrize("method", [Ets, Theta])
@pytest.mark.parametrize("shift", [0, -120], ids=["positive", "crossing zero"])
def test_ets_and_theta_from_the_last_origin_are_those_of_statsmodels(method, shift):
    y = 100 + shift + np.arange(34) + np.tile([12.0, 0, -9, -3], 9)[:34] + noise(34)
    fitted = method.fit(y[:26], 4)
    theirs = getattr(fitted, "unit", 1) * np.asarray(fitted.fitted.forecast(6))
    assert fitted.from_origins(y, np.array([25, 30]), 6)[0] == pytest.approx(theirs)
    assert fitted.from_origins(y, np.array([30]), 3)[0] == pytest.approx(y[31:], abs=5)


def test_ets_and_theta_run_in_a_study_with_gaps_and_need_their_extra(monkeypatch):
    frame = dated(100 + 3 * np.arange(50) + noise(50), "YS").drop(20)
    keys = config(frame, horizon=2) | {"algorithms": ["br", "ets", "theta"]}
    errors = study(keys).runs.groupby("algorithm").test_rmse.mean()
    assert errors["ets"] < errors["theta"] < errors["last-value"]
    monkeypatch.setattr("nnbench.problems.series.references.find_spec", lambda name: None)
    with pytest.raises(UserError, match=r'pip install "\.\[forecast\]"'):
        study(keys)


def test_the_best_model_is_a_weighted_mean_and_is_scored_as_one():
    frame = sales()
    results = study(config(frame) | {"split": {"folds": 2, "validation": 0.15}})
    model = nnbench.load_model(BEST)
    weight, smoothers = model.forecasting.smoothing, model.forecasting.smoothers
    linear = replace(model, forecasting=replace(model.forecasting, smoothers=(), smoothing=0.0)).forecast(frame, 5).y
    smoothed = np.mean([each.forecast(frame.y.to_numpy(), 12 * 31, 5, 0.9).values for each in smoothers], axis=0)
    assert 0.1 < weight < 0.95
    assert model.forecast(frame, 5).y.to_numpy() == pytest.approx((1 - weight) * linear + weight * smoothed)
    alone = results.runs.groupby("algorithm").test_mae.mean()
    assert not np.isclose(model.origin["scores"]["test_mae"], alone, rtol=1e-3).any()


def test_no_test_value_changes_a_weight_of_the_combination():
    frame, weights = sales(), []
    for each in (frame, frame.assign(y=frame.y * np.where(frame.index > 112, 1.5, 1))):
        weights.append(best(each).forecasting.smoothing)
    assert weights[0] == weights[1]


def test_a_year_of_days_keeps_its_slow_wave():
    days = np.arange(1460 + 180)
    frame = dated(11 + 8 * np.sin(days * 2 * np.pi / 365.25) + 2 * noise(len(days), 0.5), "D")
    found = best(frame[:1460]).forecast(frame[:1460], 180)
    assert np.sqrt(np.mean((found.y.to_numpy() - frame.y[1460:]) ** 2)) < 3


@pytest.mark.filterwarnings("ignore:past step")
@pytest.mark.parametrize("horizon", [1, 5])
def test_a_dates_band_does_not_depend_on_the_steps_asked_for(horizon):
    frame = sales().assign(x=noise(120, 0.5, seed=3))
    model = best(frame, horizon=horizon)
    longest = model.forecast(frame, 430)
    for steps in (1, 7, 403):
        pd.testing.assert_frame_equal(model.forecast(frame, steps), longest[:steps], rtol=1e-12)


def test_a_band_stays_near_the_series_although_a_few_values_are_near_zero():
    y = np.exp(5 + 0.3 * noise(96, 0.5)) * np.where(np.isin(np.arange(96), [40, 77, 88, 93]), 1e-3, 1)
    found = best(dated(y), transform="y").forecast(dated(y), 24)
    assert found["high y"].max() < 5 * y.max()
    assert found["low y"].min() >= 0


@pytest.mark.filterwarnings("ignore:the model has seen")
def test_without_dates_the_later_rows_alone_keep_the_place_in_the_season():
    frame = pd.DataFrame(
        {"y": 50 + np.tile([5, 1, 9, 2, 2, 7, 3], 20) + 0.1 * noise(140, 1) + 0.3 * noise(140, seed=1)}
    )
    model = best(frame, lags=8, season=7)
    assert model.forecasting.smoothing > 0.3
    assert model.forecast(frame[101:], 7).y.to_numpy() == pytest.approx(model.forecast(frame, 7).y, abs=0.3)


def test_a_stored_model_holds_its_smoothers_as_numbers():
    best(sales())
    stored = json.loads(Path(BEST).read_text(encoding="utf-8"))
    stored["forecasting"]["smoothers"][0]["rates"]["level"] = "high"
    Path("damaged.json").write_text(json.dumps(stored), encoding="utf-8")
    with pytest.raises(UserError, match="not an nnbench model"):
        nnbench.load_model("damaged.json")


@pytest.mark.parametrize("split", [{}, {"folds": 3}])
def test_no_target_of_one_part_lies_after_an_origin_of_the_next(split):
    rows = study(config(sales(), horizon=4) | {"split": split}).predictions(0, "br").groupby("part").row
    assert rows.max()["train"] < rows.min()["validation"]
    assert rows.max()["validation"] < rows.min()["test"]


def test_each_line_of_the_predictions_names_the_row_of_its_true_value():
    frame = sales().drop([50, 51])[::-1]
    frame.to_csv("s.csv", index=False)
    study(config(frame, horizon=3) | {"dataset": {"file": "s.csv", "target": "y", "lags": 3, "horizon": 3}})
    lines = pd.read_csv("results/study/predictions.csv")
    assert set(lines.target) == {"y(t+1)", "y(t+2)", "y(t+3)"}
    assert lines["true"].to_numpy() == pytest.approx(frame.y.to_numpy()[lines.row - 2])


def test_a_series_too_large_for_the_memory_is_refused_at_once():
    with pytest.raises(UserError, match=r"past the limit.*shorter horizon"):
        loaded(dated(noise(20_000), "h"), horizon=400)


def test_of_a_long_horizon_some_steps_are_kept_row_by_row_and_all_are_scored(monkeypatch):
    monkeypatch.setattr("nnbench.problems.series.rows._MOST_KEPT", 350)
    frame = sales()
    results = study(config(frame, horizon=9))
    lines = results.predictions(0, "last-value")
    assert list(lines.target.unique()) == ["y(t+1)", "y(t+5)", "y(t+9)"]
    last = lines[lines.target == "y(t+9)"]
    assert last.predicted.tolist() == frame.y.to_numpy()[last.row - 1 - 9].tolist()
    assert "y(t+2)" in results.scores.to_csv()


def test_a_sweep_of_lags_hands_over_a_combined_model():
    study(config(sales()) | {"sweep": {"dataset.lags": [2, 13]}, "split": {"folds": 2, "validation": 0.15}})
    model = nnbench.load_model(BEST)
    assert model.forecasting.smoothers
    assert model.forecast(sales()).y.iloc[0] == pytest.approx(sales(121).y.iloc[-1], rel=0.1)


def test_networks_that_validation_rows_stopped_are_trusted_only_on_stronger_evidence():
    y = [0.3]
    while len(y) < 120:
        y.append(3.99 * y[-1] * (1 - y[-1]))
    frame = pd.DataFrame({"y": y + 0.03 * noise(120)})
    study(config(frame, lags=1))
    data, network = loaded(frame, lags=1).dataset, nnbench.load_model(BEST.replace("best", "br")).members[0]
    rows = Split.parse({}).rows(data, 0)
    usual, strict = (
        Fold.of(data, rows, [network], stopped_early=each).networks[0].linear.trust for each in (False, True)
    )
    assert strict < usual > 0.5

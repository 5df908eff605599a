"""A forecast gives more weight to whatever erred less, and stands at the right place in time."""

from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from nnbench.data.split import Rows
from nnbench.problems.series.handover import _companion, _future_forecast, single_model
from nnbench.problems.series.handover.weights import Fold, fit_smoothers, helps_far_ahead
from nnbench.problems.series.methods.autoregression import Autoregression
from nnbench.problems.table.committee import Member
from nnbench.table_files.column import side_by_side
from tests.series.made_up import dated, loaded, noise

WAVE = 10 * np.sin(np.arange(100) * np.pi / 6)


@dataclass(frozen=True)
class Network:
    """Its corrections are given, not learned."""

    linear: Autoregression
    given: object = 0.0

    def corrections(self, features):
        return np.zeros((len(features), 1)) + self.given


def split(data, train, validation):
    rows = Rows(*np.split(np.arange(data.rows), [train, train + validation]))
    return rows, Autoregression.fit(data.series, side_by_side(data.inputs, rows.train), data.truth(rows.train))


def model_of(data):
    rows, linear = split(data, 60, 10)
    return single_model(data, Member(0, rows, None, False, Network(replace(linear, trust=0.0))))


def fold_with(corrections):
    """`corrections` makes the network's from the linear part's errors on the validation rows."""
    data = loaded(pd.DataFrame({"y": noise(80).cumsum()})).dataset
    rows, linear = split(data, 40, 30)
    errors = linear.errors(side_by_side(data.inputs, rows.validation), data.truth(rows.validation))
    return Fold.of(data, rows, [Network(linear, corrections(errors))], stopped_early=False)


@pytest.mark.parametrize(("factor", "trust"), [(1, 1), (4, 0.25), (-1, 0)])
def test_a_network_is_trusted_as_far_as_its_corrections_remove_the_errors(factor, trust):
    fold = fold_with(lambda errors: factor * errors)
    assert fold.networks[0].linear.trust == approx(trust)
    assert fold.smoothing == (0 if trust else approx(0.75, abs=0.1))


def test_noisy_corrections_are_trusted_less_than_least_squares_would():
    slopes = []

    def noisy(errors):
        corrections = errors + noise(30, seed=1)[:, None]
        slopes.append(np.linalg.lstsq(corrections, errors)[0].item())
        return corrections

    assert 0 < fold_with(noisy).networks[0].linear.trust < 0.95 * slopes[0]


def test_the_smoothers_see_the_values_up_to_the_last_rows_target():
    data = loaded(pd.DataFrame({"y": noise(40)})).dataset
    assert {each.count for each in fit_smoothers(data, split(data, 20, 5)[1], last_row=19)} == {3 + 20}


@pytest.mark.parametrize(("months", "least", "most"), [(12, 0.75, 0.75), (7, 0, 0.2)])
def test_smoothers_that_saw_the_validation_rows_can_lose_weight_on_them_but_gain_none(months, least, most):
    """The smoothers know only the year, while the lags of the linear part follow a wave of any length."""
    data = loaded(dated(10 * np.sin(np.arange(36) * 2 * np.pi / months) + noise(36) / 3)).dataset
    rows, linear = split(data, 20, 10)  # the year comes twice only with the validation rows
    assert not fit_smoothers(data, linear, rows.train[-1])
    assert least <= Fold.of(data, rows, [Network(linear)], stopped_early=False).smoothing <= most


@pytest.mark.parametrize("sign", [1, -1])
def test_networks_last_only_if_they_bring_a_long_forecast_nearer_the_truth(sign):
    """The linear part repeats the last value, and the network knows each month's change, or its opposite."""
    data = loaded(dated(WAVE)).dataset
    changes = sign * (WAVE[:12] - np.roll(WAVE[:12], 1))
    linear = SimpleNamespace(trust=1, features=lambda x: x[:, -1:], corrected=lambda x, change, _: x[:, :1] + change)
    network = SimpleNamespace(linear=linear, corrections=lambda k: changes[(k - data.timeline.first).astype(int) % 12])
    assert helps_far_ahead(data, [network], np.arange(84, 92), WAVE[:, None]) == (sign == 1)


def test_a_dated_forecast_carries_the_season_on_from_the_tables_last_month():
    data = loaded(dated(WAVE[:88] + 0.01 * noise(88)), lags=1).dataset
    model = model_of(data)
    outlook = _future_forecast(model, data.timeline)
    months = pd.date_range("2001-01-01", periods=100, freq="MS")
    assert list(pd.to_datetime(outlook.past_times + outlook.times, unit="s")) == list(months[28:])
    assert outlook.values == approx(WAVE[88:], abs=0.5)
    assert (np.diff([outlook.low, outlook.values, outlook.high], axis=0) > 0).all()
    assert model.forecasting.seen == data.timeline.first + 70  # the target of the last of 70 rows


def test_a_forecast_without_dates_follows_the_steps_counted_from_one():
    data = loaded(pd.DataFrame({"y": noise(80)})).dataset
    outlook = _future_forecast(model_of(data), data.timeline)
    assert (outlook.past_times, outlook.times) == (list(range(21, 81)), list(range(81, 93)))


def test_the_forecast_ends_where_the_inputs_known_ahead_end():
    data = loaded(pd.DataFrame({"x": noise(84, seed=1), "y": [*noise(80), *[np.nan] * 4]}), ahead=["x"]).dataset
    assert _future_forecast(model_of(data), data.timeline).times == [81, 82, 83, 84]


def test_an_inputs_unknown_values_count_as_its_mean_when_it_is_forecast():
    data = loaded(pd.DataFrame({"x": noise(80, seed=1), "y": noise(80)})).dataset
    values = np.column_stack([noise(80), [np.nan] * 10 + [5.0] * 70])
    assert _companion(data, values, 1).linear.means[0] == approx(5)

"""A forecast's band has its lower end below the forecast and its upper end above, each at its own distance."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from nnbench.problems.series.forecast import Forecasting, opening_of
from nnbench.problems.series.methods.autoregression import Autoregression
from nnbench.problems.series.methods.band import Banded, around_logarithm, blended, combined
from nnbench.problems.series.methods.recursion import Recursion
from nnbench.problems.series.methods.smoothing import Rates, Smoother
from nnbench.problems.series.rows import Series
from nnbench.problems.series.timeline import Timeline
from nnbench.table_files.column import Column

ERRORS = ((1.0,), (-1.0,)) * 10
HALF_WIDTH = stats.t.ppf(0.95, 20)


def banded(value, below, above):
    return Banded(*np.array([[value], [value - below], [value + above]], float))


def test_a_band_around_a_logarithm_divides_downward_and_multiplies_upward():
    band = around_logarithm(np.array([100.0, 100.0]), np.array([0.02, 2.0]))
    assert band.low == approx([100 / np.exp(0.02), 100 / np.exp(2)])
    assert band.high == approx([100 * np.exp(0.02), 400], rel=1e-3)


def test_the_smoothers_share_their_weight_and_the_forecast_has_the_rest():
    assert blended(np.array([10.0]), [np.array([20.0]), np.array([40.0])], 0.25) == approx([0.75 * 10 + 0.25 * 30])


def test_forecasts_that_agree_blend_each_end_of_their_bands_apart():
    band = combined(banded(10, 1, 4), [banded(10, 5, 12)], 0.25, 0.9)
    assert (*band.low, *band.values, *band.high) == approx((10 - 2, 10, 10 + 6))


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_forecasts_that_disagree_widen_the_band_on_both_sides(level):
    band = combined(banded(10, 1, 4), [banded(16, 1, 4)], 0.5, level)
    _, spread = stats.norm.interval(level, scale=3)
    assert (*band.low, *band.values, *band.high) == approx((13 - np.hypot(1, spread), 13, 13 + np.hypot(4, spread)))


def drifting(drift, never_negative):
    return Autoregression(1, "wanders", None, never_negative, (0.0,), (), (), ((drift,),), trust=0.0, rows=20)


def forecast(values, drift=0.0, steps=1, linear=None, **changes):
    """The model adds `drift` to the last value. Its 20 held-out errors are all of size 1, and it saw five values."""
    timeline = Timeline((Column("y", np.array(values, float)),), 100, np.arange(len(values)))
    linear = linear or drifting(drift, never_negative=min(values) >= 0)
    model = Forecasting(Series("y", (1,)), None, 104, opening_of(timeline), False, (), ERRORS)
    return replace(model, **changes).forecast([SimpleNamespace(linear=linear)], timeline, steps, 0.9)


@pytest.mark.parametrize("last", [50, -50])
def test_a_forecasts_band_is_students_interval_around_it_and_widens_on_both_sides(last):
    result = forecast([last] * 5, drift=2.0, steps=3)
    low, high = result.band
    assert (result.numbers.tolist(), result.remarks) == ([105, 106, 107], [])
    assert result.values == approx(last + np.array([2, 4, 6]))
    assert (low[0], high[0]) == approx((last + 2 - HALF_WIDTH, last + 2 + HALF_WIDTH))
    assert result.values[2] - low[2] > HALF_WIDTH
    assert high - result.values == approx(result.values - low)


@pytest.mark.parametrize(("first", "low"), [(3, 0), (-3, 1 - HALF_WIDTH)])
def test_the_lower_end_stops_at_zero_only_for_a_series_that_was_never_below(first, low):
    assert np.ravel(forecast([first, 2, 2, 2, 1]).band) == approx([low, 1 + HALF_WIDTH])


def test_a_smoother_alone_gives_its_own_band():
    last_value = Smoother(1.0, 1.0, 0.0, 0.0, (0.0,), Rates(1.0, 0.0, 0.0, 0.0), limit=9.0, deviation=3.0, count=12)
    result = forecast([50] * 5, smoothers=(last_value,), smoothing=1.0)
    own = last_value.forecast(np.full(5, 50.0), 0, 1, 0.9)
    ends = approx(stats.t.interval(0.9, 10, 50, 3 * np.sqrt(1 + 1 / 12)))
    assert (*own.low, *own.high) == ends
    assert np.ravel(result.band) == ends


def test_the_linear_parts_own_band_has_its_low_end_below():
    members, errors = [SimpleNamespace(linear=drifting(2.0, never_negative=False))], np.array(ERRORS)
    band = Recursion(Series("y", (1,)), members, False, (), errors, errors).banded(np.array([[50], [np.nan]]), 0, 0.9)
    assert (*band.low, *band.high) == approx((52 - HALF_WIDTH, 52 + HALF_WIDTH))


def test_a_forecast_is_no_test_only_if_the_model_has_seen_later_values():
    assert "no test" in forecast([50] * 4).remarks[0]
    assert forecast([50] * 6).remarks == []


def test_a_forecast_is_said_to_fall_below_zero_only_if_one_of_its_steps_does():
    free = drifting(-2.0, never_negative=False)
    assert forecast([3] * 5, steps=1, linear=free).remarks == []
    assert "falls below 0" in forecast([3] * 5, steps=2, linear=free).remarks[0]

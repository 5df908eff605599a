"""A forecast's band has its lower end below the forecast and its upper end above, each at its own distance."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from nnbench.problems.series.methods.band import Banded, around_logarithm, blended, combined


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

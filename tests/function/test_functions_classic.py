import math
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize

from nnbench.problems.function import classic
from nnbench.problems.function.entries import build, read_functions

OPTIMA = {
    **dict.fromkeys([1, 2, 3, 4, 7, 9, 10, 11], 0),
    **{5: 1, 6: -0.5, 8: 420.968746359982, 12: -1, 13: 1},
    14: [-31.97833, -31.97833],
    15: [0.192833, 0.190836, 0.123117, 0.135766],
    16: [0.089842, -0.712656],
    17: [math.pi, 2.275],
    18: [0, -1],
    19: [0.114614, 0.555649, 0.852547],
    20: [0.201708, 0.146781, 0.476745, 0.275342, 0.311652, 0.657275],
    21: [4.00004, 4.00013, 4.00004, 4.00013],
    22: [4.00057, 4.00069, 3.99949, 3.99961],
    23: [4.00075, 4.00059, 3.99966, 3.99951],
}


def functions(number, **keys):
    return [build(spec) for _, spec in read_functions({"name": f"f{number}", **keys}, Path())]


def at(function, point):
    return function.costs(np.full((1, len(function.low)), point, dtype=float))[0]


@pytest.mark.parametrize("number", range(1, 24))
def test_the_minimum_is_the_value_at_the_known_optimum(number):
    function, point = functions(number)[0], OPTIMA[number]
    assert at(function, point) == pytest.approx(function.minimum, rel=1e-7, abs=1e-15)
    if number > 13:
        options = {"xatol": 1e-11, "fatol": 1e-15}
        polished = optimize.minimize(lambda x: at(function, x), point, method="Nelder-Mead", options=options)
        assert polished.fun == pytest.approx(function.minimum, rel=1e-13, abs=0)


@pytest.mark.parametrize(
    ("number", "point", "value"),
    [
        (1, [1, -2, 3], 14),
        (2, [1, -2, 4], 7 + 8),
        (3, [1, -2, 3], 1 + 1 + 4),
        (4, [1, -4, 3], 4),
        (5, [0.3, -2, 3, 7], optimize.rosen([0.3, -2, 3, 7])),
        (6, [1, -2, 0.2], 2.25 + 2.25 + 0.49),
        (7, [1, -0.5, 1], 1 + 2 / 16 + 3),
        (8, [4, -9], -4 * math.sin(2) + 9 * math.sin(3)),
        (9, [0.5, 1, 0.25], 20.25 + 1 + 10.0625),
        (10, [0.5, -0.5], 20 - 20 * math.exp(-0.1) + math.e - 1 / math.e),
        (11, [math.pi, math.pi * 2**1.5], 9 * math.pi**2 / 4000 + 2),
        (12, [1, -13, 5], math.pi / 3 * (10 + 0.25 + 9 * 11 + 2.25) + 100 * 3**4),
        (13, [0.5, -7, 1.25], 0.1 * (1 + 0.25 + 64 * 1.5 + 2 / 16) + 100 * 2**4),
        (14, [-16, -32], 1 / (1 / 500 + 1 / 2)),
        (15, [0, 1, 1, 1], 0.14841318),
        (16, [1, 2], 4 - 2.1 + 1 / 3 + 2 - 16 + 64),
        (17, [0, 0], 56 - 10 / (8 * math.pi)),
        (18, [1.8, 0.2], 84),
        (19, [0.5] * 3, -0.628022),
        (20, [0.404653, 0.882445, 0.846102, 0.573990, 0.138927, 0.038496], -3.2031),
        (21, [1] * 4, -(1 / 36.1 + 1 / 0.2 + 1 / 196.2 + 1 / 100.4 + 1 / 80.4)),
        (22, [5, 5, 3, 3], -(1 / 4.1 + 1 / 40.2 + 1 / 68.2 + 1 / 20.4 + 1 / 24.4 + 1 / 62.6 + 1 / 0.3)),
        (23, [0] * 4, -0.321729),
    ],
)
def test_values_worked_by_hand_or_published(number, point, value):
    function = functions(number, dimensions=len(point))[0]
    assert at(function, point) == pytest.approx(value, rel=1e-12 if number < 14 else 1e-5)


@pytest.mark.parametrize("number", range(1, 24))
def test_a_population_gives_the_values_of_its_points_and_none_is_below_the_minimum(number):
    for function in functions(number):
        population = np.random.default_rng(0).uniform(function.low, function.high, (200, len(function.low)))
        values = function.costs(population)
        assert values.min() > function.minimum
        assert values[:5].tolist() == [at(function, point) for point in population[:5]]


@pytest.mark.parametrize("number", range(1, 24))
def test_a_central_optimum_moves_by_a_tenth_of_the_range_and_off_the_diagonal(number):
    plain, *twins = functions(number)
    width = plain.high - plain.low
    assert len(twins) == all(abs(OPTIMA[number] - (plain.low + plain.high) / 2) <= width / 20)
    for twin in twins:
        offset = classic.shift(twin.low, twin.high)
        moved = OPTIMA[number] + offset
        assert abs(offset) == pytest.approx(width / 10)
        assert offset.sum() == pytest.approx(0)
        assert all((twin.low < moved) & (moved < twin.high))
        assert at(twin, moved) == pytest.approx(plain.minimum, abs=1e-10)


def test_the_noise_of_the_quartic_is_uniform_and_follows_the_seed():
    values = functions(7)[0].values(np.zeros((5, 30)), np.random.default_rng(1))
    assert values.tolist() == np.random.default_rng(1).random(5).tolist()


def test_a_pole_is_infinite_and_gives_no_warning(recwarn):
    assert at(functions(15)[0], [0, 0, 0, -1]) == math.inf
    assert not recwarn

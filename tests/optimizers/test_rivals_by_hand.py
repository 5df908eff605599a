"""The rivals' update rules against steps worked by hand, on the loss Σw² with scripted random numbers."""

from collections import Counter

import numpy as np
import pytest
from pytest import approx

from nnbench.optimizers import abc, evolution, hho
from nnbench.optimizers.de import three_others
from tests.optimizers.test_steps_by_hand import Scripted, asked


def test_de():
    # Each takes the first three others: the first gets 2 + 0.5·(4 − 8) = 0.
    assert asked("de", [[1], [2], [4], [8]], [0], Scripted(0.0), population=4)[1] == approx([0, -1, -2, 0])
    rng = np.random.default_rng(0)
    draws = np.array([three_others(4, rng) for _ in range(600)])
    assert all(sorted([k, *others[:, k]]) == [0, 1, 2, 3] for others in draws for k in range(4))
    assert list(Counter(map(tuple, draws[:, :, 1])).values()) == approx([100] * 6, abs=30)


@pytest.mark.parametrize(
    ("draws", "progress", "expected"),
    [
        ([0.75, 0.75, 0.1, 0], 0.5, [1 - 0.5 * abs(1.5 - 3), 1 - 0.5 * abs(1.5 - 2)]),  # |A| < 1: around the best
        ([1.0, 0.75, 0.1, 0], 0.0, [1 - 2 * abs(1.5 - 3), 5 - 2 * abs(7.5 - 2)]),  # around the second, and the third
        ([0.75, 0.75, 0.9, 0.2], 0.5, [1 - 2 * np.exp(0.5), 1 - np.exp(0.5)]),  # the spiral, l = 1 − 2.5·0.2
    ],
)
def test_woa(draws, progress, expected):
    rng = Scripted(np.reshape(draws, (4, 1, 1)), [0.5, 0.9])
    assert asked("woa", [[3, 2], [1, 1], [4, 5]], [progress], rng, population=3)[1][:2] == approx(expected)


def test_a_greedy_wolf_stays_where_it_was_better():
    # With A = 0 all aim at the leaders' mean, 2, and the first stays at 1. Then A = −1 and C = 0 add |x| to 5/3.
    steps = asked("gwo", [[1], [-3], [8]], [0, 0.5], Scripted(0.5, 0.0), population=3, greedy=True)
    assert steps[1:] == [approx([2, 2, 2]), approx([5 / 3 + 1, 5 / 3 + 2, 5 / 3 + 2])]


def test_ssa():
    start = [[1], [2], [3], [4]]
    _, producers, others = asked("ssa", start, [0], Scripted(0.5), population=4, producers=0.25, sentinels=0.5)
    leader = np.exp(-1 / (0.5 * 100))
    assert producers == approx([leader])
    assert others[:3] == approx([leader + (2 - leader), 2 * np.exp(1 / 9), 2])
    assert others[3:] == approx([1, 1 + 2 * 1])  # the best moves by K = 0; the other sentinel flees towards it
    assert asked("ssa", start, [0], Scripted(0.9), population=4, producers=0.25)[1] == approx([3])  # alarm: x + Q


@pytest.mark.parametrize(
    ("start", "choice", "expected"),
    [
        # The rabbit is at 1 and the centre at 3; J = 1.5, and the hawk is at 5. E is 1.5, 0.75 or 0.25.
        (0.875, 0.1, 1 - 0.5 * abs(1 - 2 * 0.75 * 5)),
        (0.875, 0.9, 1 - 3 - 0.5 * (-10 + 0.75 * 20)),
        (0.6875, 0.9, 1 - 5 - 0.75 * abs(1.5 - 5)),
        (0.5625, 0.9, 1 - 0.25 * abs(1 - 5)),
        (0.6875, 0.1, 1 - 0.75 * abs(1.5 - 5)),
        (0.5625, 0.1, 1 - 0.25 * abs(1.5 - 3)),
    ],
)
def test_hho(start, choice, expected):
    rng = Scripted(np.reshape([start, choice, 0.25, 0.5, 0.75], (5, 1, 1)), 0.5)
    assert asked("hho", [[1], [5]], [0], rng, population=2)[1][1] == approx(expected)


def test_a_hawk_whose_dive_fails_tries_a_levy_flight_and_else_stays():
    # With J = 2 and E = −0.75 the dive is to 0.1 + 0.75·|0.2 − 0.1|, which is worse.
    dive, besiege = (np.reshape([0.3125, choice, 0, 0, 0], (5, 1, 1)) for choice in (0.1, 0.9))
    steps = asked("hho", [[0.1], [5]], [0, 0], Scripted(dive, 0.5, besiege), population=2, flight=1)
    assert approx(0.6966, abs=1e-4) == hho._SIGMA  # Mantegna's value for β = 1.5
    assert steps[2] == approx([0.175 + 0.5 * 2 * 0.6966 / 2 ** (2 / 3)], abs=1e-4)
    assert steps[3][0] == approx(0.1 - 0.1 + 0.75 * 0.1)


def test_dbo():
    # The roller: 2 + 0.3·|2 − 6| + 0.1·2. The best is 1, and R = 0.5 gives the range 0.5 to 1.5.
    _, rolled, others = asked("dbo", [[2], [1.25], [3], [1], [6]], [0.5], Scripted(0.25), population=5)
    assert rolled == approx([3.4])
    assert others == approx([1 + 0.25 * (0.75 - 0.25), 3 + 2 * 2.5 + 0.25 * 1.5, 1, 10])


def test_abc():
    # φ = 0.5: 1 + 0.5·(1 − 3) = 0 wins and 3 + 0.5·(3 − 1) = 4 fails. Fitness 1 and 0.1: both onlookers take the first.
    steps = asked("abc", [[1], [3]], [0], Scripted(0.75), population=2, limit=1)
    assert steps[1:4] == [approx([0, 4]), approx([-1.5]), approx([-1.5])]
    assert steps[4] == [3]  # two failures exhaust it, and a scout draws anew


def test_onlookers_prefer_low_losses_of_any_sign():
    rng = np.random.default_rng(0)
    for loss in ([-9, 0, np.inf], [0, 9, 1e20]):
        visits = np.bincount(np.concatenate([p for _ in range(500) for p in abc.onlookers(np.array(loss), rng)]))
        assert visits.sum() == 1500
        assert visits[0] > 4 * visits[1] > 4 * visits[2] > 0


def test_the_roulette_of_functions_is_on_ranks():
    rng, values = np.random.default_rng(0), np.array([1e20, -5, np.inf, 3])
    chosen = np.concatenate([evolution.roulette(values, rng, by_rank=True) for _ in range(2000)])
    assert np.bincount(chosen) / 8000 == approx(np.array([4, 12, 3, 6]) / 25, abs=0.02)

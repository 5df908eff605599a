"""L-BFGS against the textbook's dense update, and against SciPy's implementation."""

import numpy as np
import pytest
from scipy.optimize import minimize

from nnbench.network.objective import NetworkObjective
from nnbench.network.options import NetworkOptions
from nnbench.optimizers.lbfgs import _direction
from tests.helpers import toy_rows, trained


@pytest.mark.parametrize("taken", [1, 3, 5])
def test_the_direction_is_that_of_the_dense_update_with_the_latest_pairs(taken):
    rng, ring = np.random.default_rng(0), np.zeros((2, 3, 6))
    pairs = [(s, s * np.arange(1, 7) + 0.1 * rng.normal(size=6)) for s in rng.normal(size=(taken, 6))]
    for k, pair in enumerate(pairs):
        ring[:, k % 3] = pair
    inverse = np.eye(6) * (pairs[-1][0] @ pairs[-1][1]) / (pairs[-1][1] @ pairs[-1][1])
    for s, y in pairs[-3:]:
        left = np.eye(6) - np.outer(s, y) / (s @ y)
        inverse = left @ inverse @ left.T + np.outer(s, s) / (s @ y)
    gradient = rng.normal(size=6)
    assert _direction(gradient, *ring, taken) == pytest.approx(-inverse @ gradient)


def test_it_gets_as_far_as_scipys_with_as_many_gradients():
    rows, ratios = toy_rows(80, 3), []
    objective = NetworkObjective(NetworkOptions.parse({"hidden": 5}), rows)
    for seed in range(10):
        start = objective.starts(1, np.random.default_rng(seed))[0]
        options = {"maxfun": 200, "ftol": 0, "gtol": 0}
        theirs = minimize(objective.gradient, start, np.ones(5, bool), "L-BFGS-B", jac=True, options=options)
        ratios.append(trained("lbfgs", {"evaluations": 600}, {"hidden": 5}, rows, seed=seed).loss / theirs.fun)
    assert np.exp(np.log(ratios).mean()) < 1.5

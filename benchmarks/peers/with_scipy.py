"""MINPACK's Levenberg-Marquardt with an analytic Jacobian. An iteration is one Jacobian, as in nnbench."""

from contextlib import suppress

import numpy as np
from network import STEPS, dim, first_layer, hidden, loss, x_and_ones, y
from scipy.optimize import least_squares
from timing import measure


class StepsSpent(Exception):
    """SciPy can limit only the evaluations of the residuals, not the iterations."""


def units_of(weights):
    return np.tanh(weights[:first_layer].reshape(hidden, -1) @ x_and_ones)


def residuals(weights):
    return weights[first_layer:-1] @ units_of(weights) + weights[-1] - y


def jacobian(weights):
    units = units_of(weights)
    slopes = weights[first_layer:-1, None] * (1 - units * units)
    return np.vstack([(slopes[:, None] * x_and_ones).reshape(first_layer, -1), units, np.ones(len(y))]).T


def run(seed):
    visited = []

    def counted_jacobian(weights):
        visited.append(weights.copy())
        if len(visited) > STEPS:
            raise StepsSpent
        return jacobian(weights)

    start = np.random.default_rng(seed).uniform(-1, 1, dim)
    with suppress(StepsSpent):
        least_squares(residuals, start, counted_jacobian, method="lm", x_scale=1.0, ftol=1e-15, xtol=1e-15, gtol=1e-15)
    return min(len(visited), STEPS), loss(visited[-1])


measure(run)

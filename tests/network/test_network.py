import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

from nnbench.network.evaluator import Evaluator
from nnbench.network.forward import predict, signals
from nnbench.network.initial import box_around, initial_weights
from nnbench.network.layout import Network

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@st.composite
def cases(draw):
    hidden = tuple(draw(st.lists(st.integers(1, 9), min_size=1, max_size=3)))
    network = Network(
        draw(st.integers(1, 7)),
        hidden,
        draw(st.integers(1, 4)),
        draw(st.sampled_from(["tanh", "logistic", "relu"])),
    )
    rng, rows = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.integers(1, 50))
    evaluator = Evaluator(network, rng.uniform(-1, 1, (rows, network.inputs)), rng.normal(size=(rows, network.outputs)))
    return evaluator, rng.normal(size=(4, network.dim)), rng.random((4, network.units)) < 0.7


def errors(evaluator, weights, mask):
    return signals(evaluator.network, weights, evaluator.inputs, mask)[-1] - evaluator.targets


def numpy_loss(evaluator, weights, mask):
    return np.nan_to_num((errors(evaluator, weights, mask) ** 2).mean(), nan=np.inf, posinf=np.inf)


def test_a_4_5_3_network_has_43_weights():
    assert Network(4, (5,), 3).dim == 43


@pytest.mark.parametrize(
    ("activation", "function"),
    [("tanh", math.tanh), ("logistic", lambda x: 1 / (1 + math.exp(-x))), ("relu", lambda x: max(x, 0))],
)
def test_forward_pass_by_hand(activation, function):
    weights = np.array([1.0, 0.5, -2.0, 0.25, 3.0, 4.0, -1.0])
    expected = 3 * function(0.3 + 0.5) + 4 * function(-0.6 + 0.25) - 1
    assert predict(Network(1, (2,), 1, activation), weights, np.array([[0.3]]))[0, 0] == pytest.approx(expected)


@given(cases(), st.sampled_from([1e-8, 1.0, 30.0, 1000.0]))
def test_kernel_agrees_with_numpy(case, scale):
    evaluator, population, masks = case
    (squared, absolute), best, least = evaluator.losses(population * scale, masks)
    expected = [errors(evaluator, weights * scale, mask) for weights, mask in zip(population, masks, strict=True)]
    tolerance = 1e-12 * max(1, scale)  # large weights magnify the rounding of the sums themselves
    assert squared == pytest.approx([(e**2).mean() for e in expected], rel=tolerance)
    assert absolute == pytest.approx([np.abs(e).sum() for e in expected], rel=tolerance)
    assert (best, least) == (squared.argmin(), squared.min())


@given(cases(), st.sampled_from([1.0, 1e12, 1e150, -1e300, np.inf, -np.inf, np.nan]), st.integers(0, 10**6))
def test_losses_and_flips_match_brute_force_with_one_wild_weight(case, wild, place):
    evaluator, population, masks = case
    population[:, place % population.shape[1]] = wild
    toggles = np.eye(masks.shape[1], dtype=bool)
    for weights, mask, loss, flips in zip(
        population,
        masks,
        evaluator.losses(population, masks)[0][0],
        evaluator.flip_losses(population, masks),
        strict=True,
    ):
        assert loss == pytest.approx(numpy_loss(evaluator, weights, mask), rel=1e-11)
        assert flips == pytest.approx([numpy_loss(evaluator, weights, mask ^ toggle) for toggle in toggles], rel=1e-11)


def test_tanh_is_exact_to_rounding_over_its_whole_range():
    evaluator = Evaluator(Network(1, (1,), 1), np.ones((1, 1)), np.zeros((1, 1)))
    x = np.concatenate([np.geomspace(1e-150, 1e300, 2000), np.linspace(0.001, 25, 20000)])
    for sign in (1, -1):
        population = np.column_stack([sign * x, 0 * x, np.ones(len(x)), 0 * x])
        assert evaluator.losses(population, np.ones((1, 1), bool))[0][1] == pytest.approx(np.tanh(x), rel=1e-14, abs=0)


@given(cases())
def test_gradient_matches_finite_differences(case):
    evaluator, (weights, *_), (mask, *_) = case
    loss, gradient = evaluator.gradient(weights, mask)
    steps = 1e-6 * np.eye(len(weights))
    central = [
        (numpy_loss(evaluator, weights + h, mask) - numpy_loss(evaluator, weights - h, mask)) / 2e-6 for h in steps
    ]
    assert loss == evaluator.loss(weights, mask)
    assert gradient == pytest.approx(central, abs=1e-6 * (1 + loss))


@given(cases())
def test_dropping_inactive_units_keeps_the_outputs(case):
    evaluator, (weights, *_), (mask, *_) = case
    smaller, live = evaluator.network.keeping(mask)
    assert smaller.units == mask.sum()
    assert predict(smaller, weights[live], evaluator.inputs) - evaluator.targets == pytest.approx(
        errors(evaluator, weights, mask)
    )


@pytest.mark.parametrize("activation", ["tanh", "logistic", "relu"])
def test_normal_equations_over_several_blocks_match_a_numerical_jacobian(activation):
    rng, network = np.random.default_rng(1), Network(2, (3, 2), 2, activation)
    x, y, weights = rng.normal(size=(300, 2)), rng.normal(size=(300, 2)), rng.normal(size=network.dim)
    jacobian = approx_fprime(weights, lambda w: (predict(network, w, x) - y).ravel())
    curvature, slope = Evaluator(network, x, y).normal_equations(weights, np.ones(5, bool))
    assert curvature == pytest.approx(jacobian.T @ jacobian, rel=1e-4, abs=1e-4)
    assert slope == pytest.approx(jacobian.T @ (predict(network, weights, x) - y).ravel(), rel=1e-4, abs=1e-4)


def test_refit_is_least_squares():
    rng, network = np.random.default_rng(2), Network(2, (4,), 2)
    x, y, weights = rng.normal(size=(40, 2)), rng.normal(size=(40, 2)), rng.normal(size=network.dim)
    design = np.column_stack([signals(network, weights, x)[1], np.ones(40)])
    refitted = Evaluator(network, x, y).refit(weights, np.ones(4, bool), np.zeros(network.dim), 1)
    assert predict(network, refitted, x) == pytest.approx(design @ np.linalg.lstsq(design, y)[0], abs=1e-6)


def test_nguyen_widrow():
    network = Network(2, (9,), 1)
    weights = initial_weights(network, "nguyen-widrow", 5, np.random.default_rng(0))
    layer = network.layers(weights[0])[0]
    assert np.linalg.norm(layer[:, :2], axis=1) == pytest.approx([1.4 * 3] * 9)
    assert layer[:, 2] * np.sign(layer[:, 0]) == pytest.approx(np.linspace(-4.2, 4.2, 9))
    assert (weights[0] == initial_weights(network, "nguyen-widrow", 1, np.random.default_rng(0))[0]).all()


@pytest.mark.parametrize("start", ["nguyen-widrow", (-40.0, 2.0)])
def test_box_around_hold_the_start(start):
    network = Network(1, (20,), 1)
    assert (
        np.abs(initial_weights(network, start, 50, np.random.default_rng(0))).max()
        <= box_around(network, start)[1] + 1e-12
    )

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.special import log_softmax, softmax

from nnbench.network.forward import predict, signals
from nnbench.network.loss import Loss
from nnbench.network.objective import NetworkObjective
from nnbench.network.options import NetworkOptions
from nnbench.numerics.cholesky import Cholesky
from nnbench.search.objective import Candidate

RNG = np.random.default_rng(0)
X, CODES = RNG.normal(size=(300, 2)), RNG.choice(3, 300, p=[0.6, 0.3, 0.1])
ONE_HOT = np.eye(3)[CODES]
MASK = np.array([True, False, True, True, True])

each_loss = pytest.mark.parametrize(
    "keys",
    [
        {"loss": loss, **more}
        for loss in ("mse", "cross-entropy")
        for more in ({}, {"decay": 0.01, "class_weights": {"c": 4}}, {"class_weights": "balanced"})
    ],
    ids=str,
)


def made(keys):
    options = NetworkOptions.parse({"hidden": [3, 2], **keys})
    objective = NetworkObjective(options, (X, ONE_HOT), (X, ONE_HOT), labels="abc")
    return objective, np.random.default_rng(1).normal(size=objective.dim)


def row_weights(keys):
    given = keys.get("class_weights")
    weights = (1 / np.bincount(CODES) if given == "balanced" else np.array([1, 1, 4 if given else 1]))[CODES]
    return weights / weights.mean()


def by_hand(keys, network, weights, mask):
    outputs = signals(network, weights, X, mask)[-1]
    rows = (outputs - ONE_HOT) ** 2 / 3 if keys["loss"] == "mse" else -log_softmax(outputs, axis=1) * ONE_HOT
    smaller, live = network.keeping(mask)
    squares = sum((layer[:, :-1] ** 2).sum() for layer in smaller.layers(weights[live]))
    return (rows.sum(axis=1) * row_weights(keys)).mean() + keys.get("decay", 0) * squares


@each_loss
@pytest.mark.parametrize("size", [1, 300])
def test_losses_and_flips_match_the_definition(keys, size):
    objective, weights = made(keys)
    population, masks = np.array([weights, -weights]) * size, np.array([MASK, ~MASK])
    losses, flips = objective.losses(population, masks)[0][0], objective.flip_losses(population, masks)
    for row, mask, loss, flipped in zip(population, masks, losses, flips, strict=True):
        assert loss == pytest.approx(by_hand(keys, objective.network, row, mask), rel=1e-12)
        expected = [by_hand(keys, objective.network, row, mask ^ toggle) for toggle in np.eye(5, dtype=bool)]
        assert flipped == pytest.approx(expected, rel=1e-12)


@each_loss
def test_gradient_and_normal_equations_match_finite_differences(keys):
    objective, weights = made(keys)
    network, count = objective.network, objective.residuals
    expected = approx_fprime(weights, lambda w: by_hand(keys, network, w, MASK))
    assert objective.gradient(weights, MASK)[1] == pytest.approx(expected, abs=1e-6)
    curvature, slope = objective.normal_equations(weights, MASK)
    assert 2 * slope / count == pytest.approx(expected, abs=1e-6)

    jacobian = approx_fprime(weights, lambda w: signals(network, w, X, MASK)[-1].ravel()).reshape(300, 3, -1)
    p = softmax(signals(network, weights, X, MASK)[-1], axis=1)[:, :, None]
    inner = np.tile(np.eye(3), (300, 1, 1)) if keys["loss"] == "mse" else (p * np.eye(3) - p * p.swapaxes(1, 2)) / 2
    gauss_newton = np.einsum("r,rki,rkl,rlj->ij", row_weights(keys), jacobian, inner, jacobian, optimize=True)
    decayed = np.isin(np.arange(network.dim), network.keeping(MASK)[1]) & (network.wiring[1] >= 0)
    assert curvature == pytest.approx(gauss_newton + np.diag(keys.get("decay", 0) * count * decayed), abs=1e-3)


@each_loss
def test_errors_and_scores_go_without_the_decay_but_with_the_class_weights(keys):
    objective, weights = made(keys)
    network, mask = objective.network, np.ones(5, bool)
    point = Candidate.copy_of(weights, mask, objective.gradient(weights, mask)[0])
    outputs = predict(network, weights, X)
    scored = Loss.fit(NetworkOptions.parse(keys), ONE_HOT, "abc").of_rows(
        outputs if keys["loss"] == "mse" else softmax(outputs, axis=1), ONE_HOT
    )
    expected = by_hand(keys | {"decay": 0}, network, weights, mask)
    assert [objective.error(point), objective.validation_error(point), scored.mean()] == pytest.approx([expected] * 3)


@each_loss
def test_refit_finds_the_best_output_layer(keys):
    objective, weights = made(keys)
    best = minimize(lambda last: objective.gradient(np.append(weights[:-9], last), MASK)[0], np.zeros(9), tol=1e-9)
    assert objective.gradient(objective.refit(weights, MASK), MASK)[0] == pytest.approx(best.fun, rel=1e-6)


@pytest.mark.parametrize("dim", [1, 3, 16, 17, 64, 70])
def test_cholesky_agrees_with_lapack(dim):
    rng = np.random.default_rng(dim)
    root, added, right = rng.normal(size=(dim, dim)), rng.uniform(0.1, 1, dim), rng.normal(size=dim)
    matrix, solver = root @ root.T, Cholesky(dim)
    assert np.isnan(solver.factor(-matrix, 0 * added).solve(right)).all()
    solver.factor(matrix, added)
    assert solver.solve(right) == pytest.approx(np.linalg.solve(matrix + np.diag(added), right))
    assert solver.inverse_diagonal() == pytest.approx(np.linalg.inv(matrix + np.diag(added)).diagonal())


def test_nguyen_widrow_gives_the_same_function_on_any_scale():
    def first_outputs(low, high):
        rows = (X - X.min(axis=0)) / np.ptp(X, axis=0) * (high - low) + low
        objective = NetworkObjective(NetworkOptions.parse({}), (rows, rows[:, :1]), scale=(low, high))
        starts = objective.starts(20, np.random.default_rng(0))
        assert np.abs(starts).max() <= objective.bounds[1]
        return (predict(objective.network, starts[0], rows) - low) / (high - low)

    assert first_outputs(0, 1) == pytest.approx(first_outputs(-1, 1))
    assert first_outputs(3, 13) == pytest.approx(first_outputs(-1, 1))


def test_nguyen_widrow_is_as_steep_on_standard_scores_as_on_the_range_that_they_span():
    def first_units(rows):
        objective = NetworkObjective(
            NetworkOptions.parse({"init": "nguyen-widrow", "bounds": "none"}), (rows, X[:, :1])
        )
        weights = objective.network.layers(objective.starts(1, np.random.default_rng(0)))[0][0]
        return rows @ weights[:, :-1].T + weights[:, -1]

    spanning = 2 * (X - X.min(axis=0)) / np.ptp(X, axis=0) - 1
    assert first_units((X - X.mean(axis=0)) / X.std(axis=0)) == pytest.approx(first_units(spanning))

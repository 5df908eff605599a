"""Bayesian regularisation, and weight decay and cross-entropy through whole runs."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from nnbench import UserError
from nnbench.network.forward import predict
from tests.helpers import study, toy_rows, trained

STEPS = {"iterations": 200}


def noisy_rows(rows, inputs, noise, outputs=1):
    x, y = toy_rows(rows, inputs, outputs)
    return x, y + np.random.default_rng(1).normal(0, noise, y.shape)


def true_error(result, inputs, outputs=1):
    x, y = toy_rows(500, inputs, outputs, seed=5)
    return ((predict(result.network, result.weights, x) - y) ** 2).mean() / y.var()


@pytest.mark.parametrize("outputs", [1, 3])
def test_br_neither_overfits_nor_collapses_where_weights_outnumber_rows(outputs):
    rows = noisy_rows(40, 6, 0.2, outputs)
    br, lm = (trained(name, STEPS, {"hidden": 15}, rows) for name in ("br", "lm"))
    assert true_error(br, 6, outputs) < 0.2 < true_error(lm, 6, outputs)
    assert br.stop == "converged"
    assert br.loss > br.curve[-1][2]  # its last network, though an earlier one fitted the noise better
    assert 3 < br.facts["effective_weights"] < 20 * outputs


def test_br_fits_data_without_noise_closely():
    assert true_error(trained("br", STEPS, {"hidden": 8}, toy_rows(60)), 2) < 1e-5


def test_br_finds_next_to_nothing_in_pure_noise():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(100, 3)), rng.normal(size=(100, 1))
    result = trained("br", STEPS, {"hidden": 10}, (x, y))
    assert predict(result.network, result.weights, x).var() < 0.1


def test_br_lets_useless_inputs_fade():
    result = trained("br", STEPS, {"hidden": 5}, noisy_rows(100, 5, 0.05))
    strength = np.linalg.norm(result.network.layers(result.weights)[0][:, :-1], axis=0)
    assert strength[1:4].max() < 0.2 * strength[[0, 4]].min()


def test_br_on_cross_entropy_stays_unsure_of_classes_that_lm_is_certain_of():
    x = toy_rows(30)[0]
    rows, network = (x, np.eye(2)[(x[:, 0] > 0).astype(int)]), {"loss": "cross-entropy"}
    assert trained("lm", STEPS, network, rows).loss < 1e-6 < 0.005 < trained("br", STEPS, network, rows).loss < 0.2


@pytest.mark.parametrize("name", ["lm", "lbfgs", "adam", "pso", "gsa", "ipso", "prune"])
def test_decay_shrinks_the_weights_but_is_no_part_of_the_reported_loss(name):
    x, y = rows = toy_rows()
    free, decayed = (trained(name, STEPS, {"decay": decay}, rows) for decay in (0, 0.05))
    squares = [sum((layer[:, :-1] ** 2).sum() for layer in r.network.layers(r.weights)) for r in (free, decayed)]
    assert squares[1] < 0.7 * squares[0]
    assert decayed.loss == pytest.approx(((predict(decayed.network, decayed.weights, x) - y) ** 2).mean())


def test_prune_sets_the_target_against_the_error_without_decay():
    result = trained("prune", {"evaluations": 20_000, "target": 0.01}, {"hidden": 6, "decay": 0.005})
    assert result.loss <= 0.01 < result.curve[-1][2]
    assert result.network.units < 4


@pytest.mark.parametrize(
    ("dataset", "network", "message"),
    [
        ("two-sines", {"loss": "cross-entropy"}, "is for classes"),
        ("two-sines", {"class_weights": "balanced"}, "is for classes"),
        ("iris", {"class_weights": {"setossa": 2}}, "no class 'setossa'"),
    ],
)
def test_what_suits_only_classes_is_refused_elsewhere(dataset, network, message):
    with pytest.raises(UserError, match=message):
        study({"dataset": dataset, "algorithm": "lm", "network": network})


def test_br_does_not_give_up_on_the_few_runs_of_a_design():
    axes, rng = 1.68 * np.eye(3), np.random.default_rng(0)
    x = np.vstack([list(product([-1, 1], repeat=3)), axes, -axes, np.zeros((4, 3))])
    for seed in range(12):
        y = x @ rng.normal(0, 0.3, 3) - x**2 @ rng.uniform(0.3, 2, 3) + rng.normal(0, 0.1, len(x))
        rows = x, ((y - y.mean()) / y.std())[:, None]
        assert trained("br", STEPS, {"hidden": 5, "init": [-0.5, 0.5]}, rows, seed=seed).loss < 0.3


def test_br_allows_for_each_value_of_a_series_being_the_target_of_several_rows():
    values = lfilter([1], [1, -0.9], np.random.default_rng(0).normal(size=400))
    dataset = {"frame": pd.DataFrame({"y": values}), "target": "y", "lags": 6, "horizon": 7, "scale": "standard"}
    config = {"dataset": dataset, "algorithm": "br", "network": {"hidden": 8}, "budget": {"iterations": 40}, "seeds": 5}
    errors = study(config).runs.groupby("algorithm")["test_rmse"].mean()
    assert errors["br"] < 1.05 * errors["linear"]  # the series is linear, so there is nothing to add

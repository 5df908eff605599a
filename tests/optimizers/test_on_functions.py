"""The methods that need no network, on boxes and values of every kind; and the extreme learning machine."""

from pathlib import Path

import numpy as np
import pytest

from nnbench.config.algorithms import AlgorithmReader, build
from nnbench.problems.function.objective import BoxObjective
from nnbench.search.budget import Budget
from nnbench.search.chain import minimise
from tests.helpers import toy_rows, trained

METHODS = ["gwo", "woa", "ssa", "hho", "dbo", "abc", "de", "ga", "gsa", "sa", "cmaes"]
LOW, HIGH = np.array([1e-3, -4e4, 10, -1]), np.array([2e-3, 4e4, 11, 3])


def found(entry, function, low=LOW, high=HIGH, seed=0, **budget):
    stages = [build(stage, {}) for stage in AlgorithmReader(Path()).read(entry).stages]
    return minimise(BoxObjective(function, low, high), stages, Budget.parse(budget or {"evaluations": 1500}), seed)


def bowl(points):
    return (((points - LOW) / (HIGH - LOW) - 0.3) ** 2).sum(axis=1)


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("outside", [1e20, np.inf])
def test_an_uneven_box_with_negative_values_and_an_infeasible_part(name, outside):
    def function(points):
        return np.where(bowl(points) < 0.4, bowl(points) - 1000, outside)

    results = [found(name, function, seed=seed).point for seed in range(3)]
    assert all(((point.weights >= LOW) & (point.weights <= HIGH * (1 + 1e-15))).all() for point in results)
    assert min(point.loss for point in results) < -1000 + (
        0.05 if name in ("gwo", "woa", "hho", "ssa", "dbo") else 1e-3
    )


@pytest.mark.parametrize("name", ["ga", "gsa", "sa", "cmaes", "de"])
def test_a_constant_added_to_the_function_changes_nothing(name):
    plain, lowered = (found(name, lambda x, by=by: bowl(x) - by, evaluations=200).point.weights for by in (0, 50))
    assert plain == pytest.approx(lowered)


@pytest.mark.parametrize("name", [*METHODS, "random"])
def test_one_dimension(name):
    assert found(name, lambda x: (x[:, 0] - 1) ** 2, [-3], [4], evaluations=400).error < 0.01


def test_grey_wolves_are_near_their_published_means():
    """Mirjalili, Mirjalili and Lewis 2014: 5.61e-7 on F4."""
    entry, box = {"name": "gwo", "population": 30}, ([-100] * 30, [100] * 30)
    errors = [found(entry, lambda x: np.abs(x).max(axis=1), *box, seed, iterations=500).error for seed in range(3)]
    assert 5.61e-8 < np.mean(errors) < 5.61e-6


def test_random_search_draws_as_the_run_starts():
    weights = trained("random", {"evaluations": 300}, {"init": [0.1, 0.2]}).weights
    assert ((weights >= 0.1) & (weights <= 0.2)).all()


def test_elm_is_the_pseudo_inverse_on_the_runs_first_hidden_layer():
    x, y = rows = toy_rows(60)
    start, fitted = (trained(name, {"evaluations": n}, {"hidden": 8}, rows) for name, n in (("random", 1), ("elm", 99)))
    layer = start.network.layers(start.weights)[0]
    design = np.column_stack([np.tanh(x @ layer[:, :-1].T + layer[:, -1]), np.ones(len(x))])
    assert fitted.loss == pytest.approx(((design @ np.linalg.pinv(design) @ y - y) ** 2).mean(), rel=1e-4)


def test_a_search_before_elm_has_it_inside():
    def stages(entry):
        return AlgorithmReader(Path()).read(entry).stages

    assert stages({"name": "GWO-ELM", "population": 9}) == stages({"name": "gwo", "population": 9, "inside": "elm"})
    assert [stage.name for stage in stages("pso-elm-lm")] == ["pso", "lm"]
    assert [stage.name for stage in stages("bp-elm")] == ["bp", "elm"]
    searched, plain, single = (trained(name, {"evaluations": 1000}).loss for name in ("gwo-elm", "gwo", "elm"))
    assert searched < min(plain, single)

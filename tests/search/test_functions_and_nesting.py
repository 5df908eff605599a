"""Searches without a network, stages with iterations of their own, and training inside a search."""

import numpy as np
import pytest

from nnbench import Optimizer
from nnbench.network.forward import predict
from nnbench.optimizers.registry import BY_NAME
from nnbench.problems.function.objective import BoxObjective
from nnbench.search.budget import Budget
from nnbench.search.chain import Stage, minimise
from tests.helpers import toy_rows, trained


def minimised(name, function, low, high, **budget):
    return minimise(BoxObjective(function, low, high), [Stage(name, BY_NAME[name]())], Budget(**budget), seed=0)


@pytest.mark.parametrize("name", ["pso", "de", "cmaes"])
def test_a_plain_function_with_a_negative_minimum(name):
    found = minimised(name, lambda x: ((x - [1, 20]) ** 2).sum(axis=1) - 7, [-5, 0], [5, 100], evaluations=3000)
    assert found.point.weights == pytest.approx([1, 20], abs=1e-3)
    assert found.point.loss == pytest.approx(-7)


@pytest.mark.parametrize("name", ["pso", "basic-pso", "ipso"])
def test_a_swarm_flies_alike_in_a_box_of_any_shape_and_spends_nothing_on_genes(name):
    def search(sides):
        return minimised(name, lambda x: ((x / sides - 0.3) ** 2).sum(axis=1) - 1, -sides, sides, iterations=30)

    sides = 2.0 ** np.array([-10, 0, 12])
    cube, stretched = search(np.ones(3)), search(sides)
    assert stretched.point.weights / sides == pytest.approx(cube.point.weights)
    assert cube.point.loss < -0.99
    assert cube.evaluations == 25 * 31


def test_pso_does_not_stick_to_the_sides_of_the_box():
    found = minimised("pso", lambda x: ((x - 0.9) ** 2).sum(axis=1), [-1] * 20, [1] * 20, evaluations=10_000)
    assert found.point.loss < 1e-4


def test_each_stage_takes_its_own_iterations():
    result = trained({"name": "pso-bp", "pso": {"iterations": 7}, "bp": {"iterations": 11}}, {"evaluations": 10_000})
    assert result.stage_starts == [("bp", 7, 25 * 8)]
    assert (result.iterations, result.evaluations) == (18, 25 * 8 + 3 * 12)


def test_the_budget_cuts_a_stages_own_iterations_short_or_gives_the_rest_to_the_next():
    entry = {"name": "pso-bp", "pso": {"iterations": 7}}
    assert trained(entry, {"evaluations": 100}).evaluations == 100
    assert trained(entry, {"iterations": 50}).iterations == 50


def test_training_inside_is_paid_for_and_its_network_is_the_result():
    x, y = toy_rows()
    entry = {"name": "pso", "particles": 4, "inside": {"name": "bp", "iterations": 20}}
    result = trained(entry, {"iterations": 2})
    assert (result.iterations, result.evaluations) == (2, 3 * 4 * 21 * 3)  # rounds, particles, gradients, price
    assert ((predict(result.network, result.weights, x) - y) ** 2).mean() == pytest.approx(result.loss)
    assert result.loss <= trained("bp", {"iterations": 20}).loss  # the first particle starts where bp does


@pytest.mark.parametrize("outer", ["pso", "ipso", "gsa"])
@pytest.mark.parametrize("inner", ["lm", "br", "de"])
def test_training_inside_keeps_to_the_budget_and_the_target(outer, inner):
    entry = {"name": outer, "inside": {"name": inner, "iterations": 3}}
    result = trained(entry, {"evaluations": 1001})
    assert 1001 - 12 < result.evaluations <= 1001
    assert not result.facts  # they would be those of the last candidate, not of the best
    reaching = trained(entry, {"evaluations": 50_000, "target": 0.1})
    assert (reaching.stop, reaching.reached[1]) == ("target", reaching.evaluations)


class Dropper(Optimizer):
    """Asks for networks of 3, 2 and 1 units whose outputs are a constant, ever further from the targets' 0."""

    tolerance: float

    def pruning_tolerance(self):
        return self.tolerance

    def train(self, task, rng):
        for units, constant in ((3, 1.0), (2, 1.01), (1, 2.0)):
            task.loss(np.append(np.zeros(task.dim - 1), constant), np.arange(3) < units)


@pytest.mark.parametrize(("tolerance", "units"), [(0, 3), (0.05, 2), (5, 1)])
def test_an_optimizer_that_declares_pruning_gets_the_smallest_close_network(tolerance, units):
    result = trained(Dropper(tolerance=tolerance), {}, rows=(np.ones((4, 2)), np.zeros((4, 1))))
    assert result.network.units == units
    assert dict(result.sizes) == pytest.approx({1: 4, 2: 1.0201, 3: 1})


@pytest.mark.parametrize("odd", [np.nan, -np.inf, np.inf])
def test_a_value_that_is_not_finite_is_the_worst_wherever_it_stands(odd):
    for row in range(3):
        values = np.insert([3.0, 2.0], row, odd)
        both, best, least = BoxObjective(lambda x, values=values: values, [0], [1]).losses(np.zeros((3, 1)), None)
        assert both.tolist() == [np.insert([3.0, 2.0], row, np.inf).tolist()] * 2
        assert (values[best], least) == (2, 2)

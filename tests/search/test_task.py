from contextlib import suppress

import numpy as np
import pytest
from scipy.optimize import differential_evolution

from nnbench import Optimizer, UserError
from nnbench.network.forward import predict
from tests.helpers import toy_rows, trained


def running(function, budget, **options):
    class Own(Optimizer):
        def train(self, task, rng):
            function(task, rng)

    return trained(Own(), budget, **options)


@pytest.mark.parametrize(
    ("request_", "price"),
    [
        (lambda task, w: task.loss(w), 4),
        (lambda task, w: task.absolute_error(w), 4),
        (lambda task, w: task.flip_losses(w), 6),  # 4·(1 + 2·3/13), rounded up
        (lambda task, w: task.gradient(w[0]), 3),
        (lambda task, w: task.normal_equations(w[0]), 12),  # 3 + 14/2 + 13²/90, rounded up
        (lambda task, w: task.inverse_diagonal(np.eye(13), 1), 2),  # 13²/90, rounded up
        (lambda task, w: task.refit(w[0]), 3),  # 1 + (30·4·3.5 + 64/6) / (30·13), rounded up
    ],
)
def test_prices(request_, price):
    def search(task, rng):
        weights = task.initial(4)
        task.loss(weights[0])
        request_(task, weights)

    assert running(search, {}).evaluations == 1 + price


def test_flips_as_calls_cost_one_evaluation_a_unit():
    assert running(lambda task, rng: task.flip_losses(task.initial(4)), {"flips": "calls"}).evaluations == 4 * 3


def test_what_is_left_counts_down():
    seen = []

    def search(task, rng):
        for _ in task.steps():
            task.loss(task.initial(10))
            seen.append((task.iterations_left, task.evaluations_left))

    running(search, {"iterations": 2})
    running(search, {"evaluations": 20})
    assert seen == [(1, np.inf), (0, np.inf), (np.inf, 10), (np.inf, 0)]


def test_a_chosen_point_is_the_result_with_its_facts():
    def search(task, rng):
        weights = task.initial(5)
        losses = task.loss(weights)
        task.choose(weights[losses.argmax()], losses.max(), worst=losses.max())

    for validation in (None, toy_rows(5, seed=9)):
        result = running(search, {}, validation=validation)
        assert result.loss == result.facts["worst"] > result.curve[-1][2]


def test_the_part_of_a_batch_that_fits_is_evaluated_and_except_cannot_swallow_the_end():
    def search(task, rng):
        while True:
            with suppress(Exception):
                task.loss(task.initial(30))

    result = running(search, {"evaluations": 1000})
    assert (result.evaluations, result.stop) == (1000, "evaluations")


def test_steps_give_the_share_of_whichever_limit_is_nearer():
    seen = []

    def search(task, rng):
        for progress in task.steps():
            seen.append(progress)
            task.loss(task.initial(10))

    assert running(search, {"iterations": 4, "evaluations": 1000}).stop == "iterations"
    assert running(search, {"iterations": 400, "evaluations": 20}).stop == "evaluations"
    assert seen == [0, 0.25, 0.5, 0.75, 0, 0.5]


def test_the_best_is_a_copy_and_what_is_not_finite_is_worst():
    def search(task, rng):
        weights = task.initial(3)
        weights[0, 0], weights[1, -1] = np.nan, np.inf
        assert list(task.loss(weights)[:2]) == [np.inf, np.inf]
        weights[:] = 1e9
        assert task.loss(task.best.weights) == task.best.loss < 100

    assert running(search, {}).loss < 100


def test_scipy_works_unchanged():
    result = running(
        lambda task, rng: differential_evolution(task.loss, [task.bounds] * task.dim, rng=rng),
        {"evaluations": 900},
    )
    assert result.evaluations == 900
    assert len(result.curve) > 5


def test_validation_rows_pick_the_network_at_no_cost():
    x, y = toy_rows(12)
    noisy, validation = (x, y + np.random.default_rng(1).normal(0, 0.3, y.shape)), toy_rows(40, seed=2)
    plain, stopped = (trained("lm", {"iterations": 40}, {"hidden": 8}, noisy, rows) for rows in (None, validation))
    errors = [((predict(r.network, r.weights, validation[0]) - validation[1]) ** 2).mean() for r in (plain, stopped)]
    assert stopped.curve == plain.curve
    assert stopped.loss > plain.loss
    assert errors[1] < errors[0]


def test_a_long_curve_is_thinned():
    curve = trained("bp", {"iterations": 20_000}).curve
    assert len(curve) < 400
    assert (curve[0][0], curve[-1][0]) == (0, 20_000)


@pytest.mark.parametrize(
    ("search", "budget", "message"),
    [
        (lambda task, rng: list(task.steps()), {"evaluations": 10}, "evaluates nothing"),
        (
            lambda task, rng: [task.loss(np.zeros(task.dim)) for _ in range(10**6)],
            {"iterations": 5},
            "task.steps",
        ),
        (lambda task, rng: None, {}, "without evaluating"),
        (lambda task, rng: task.loss(np.full(task.dim, np.nan)), {}, "finite"),
    ],
)
def test_an_optimizer_that_breaks_the_contract_is_told_how(search, budget, message):
    with pytest.raises(UserError, match=message):
        running(search, budget)


@pytest.mark.parametrize("shapes", [((2, 12), (2, 3)), ((2, 13), (2, 4)), ((3, 13), (2, 3)), ((1, 2, 13), (3,))])
def test_wrong_shapes_never_reach_the_kernel(shapes):
    with pytest.raises(ValueError, match=r"shape|masks"):
        running(lambda task, rng: task.loss(np.zeros(shapes[0]), np.ones(shapes[1], bool)), {})

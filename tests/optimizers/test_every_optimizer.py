"""The faults that peer tools have had, over every registered algorithm."""

import tracemalloc

import numpy as np
import pytest

from nnbench import UserError
from nnbench.network.forward import predict
from nnbench.optimizers.registry import BUILT_IN
from nnbench.study.check import CHECKS, _Trial
from tests.helpers import toy_rows, trained

NAMES = [kind.name for kind in BUILT_IN]
WITH_CHAINS = [*NAMES, "gsa-bp", "ipso-lm", "ssa-lm", "lm-prune", "bp-pso", "de-elm"]
POPULATION_METHODS = ["pso", "ipso", "gsa", "ga", "sa", "de", "cmaes", "gwo", "woa", "ssa", "random"]
POPULATION_METHODS += ["hho", "dbo", "abc"]


@pytest.mark.parametrize("name", WITH_CHAINS)
@pytest.mark.parametrize("restarts", [False, True, 2])
def test_budget_holds_and_the_stored_weights_give_the_reported_loss(name, restarts):
    x, y = rows = toy_rows(outputs=2)
    result = trained({"name": name, "restarts": restarts}, {"evaluations": 1001}, rows=rows)
    curve = np.array(result.curve)
    assert (900 if restarts else 0) < result.evaluations <= 1001
    assert ((predict(result.network, result.weights, x) - y) ** 2).mean() == pytest.approx(result.loss, rel=1e-9)
    assert (np.diff(curve, axis=0) * [1, 1, -1] >= 0).all()
    assert curve[-1, 2] == result.loss or "prune" in name
    assert trained({"name": name, "restarts": restarts}, {"iterations": 7}).iterations <= 7


@pytest.mark.parametrize("name", WITH_CHAINS)
@pytest.mark.parametrize("validation", [None, toy_rows(5, seed=9)])
def test_a_run_that_reaches_its_target_stops_and_keeps_that_network_unless_validation_rows_choose(name, validation):
    result = trained(name, {"evaluations": 20_000, "target": 0.2}, {"bounds": [-2, 2]}, validation=validation)
    assert (result.curve[-1][2] if validation else result.loss) <= 0.2
    assert result.reached
    assert result.stop == "target" or "prune" in name


@pytest.mark.parametrize("name", NAMES)
def test_passes_what_nnbench_check_asks_of_users(name):
    trial = _Trial.of(name)
    assert {check: trial(check) for check in CHECKS} == dict.fromkeys(CHECKS)


@pytest.mark.parametrize("name", [name for name in NAMES if name not in ("random", "elm")])
def test_beats_random_search_at_equal_cost(name):
    """From the same uniform draws, so that a good start cannot pass for a good search."""
    network = {"init": [-2, 2], "bounds": [-2, 2]}
    own, chance = (
        [trained(n, {"evaluations": 4000}, network, seed=seed).loss for seed in range(5)] for n in (name, "random")
    )
    assert np.median(own) < 0.7 * np.median(chance)


SPECIAL_VALUES = {
    "flight": 1,
    "velocity_limit": 0.25,
    "initial_velocity": [-1, 0],
    "move_by": "old",
    "pheromone": "own",
    "judge_flips": "before-move",
    "acceptance": "greedy",
    "covariance": "diagonal",
    "population": 12,
    "mutation_rate": 1.0,
    "deposit": 1e-6,
    "max_growth": 0,
    "mu_max": 1e-3,
    "mu_increase": 3,
    "increase": 1.5,
    "max_step": 0.1,
    "gradient_tolerance": 1e-2,
    "loss_tolerance": 10,
    "epsilon": 1e-2,
    "sentinels": 0.5,
    "limit": 3,
    "tries": 1,
    "tolerance": 1e6,
    "epochs": 2,
}
BY_DEFAULT = {}  # each optimizer's run under its defaults, which all of its options are set against


@pytest.mark.parametrize(("kind", "option"), [(kind, option) for kind in BUILT_IN for option in kind.model_fields])
def test_every_option_changes_the_run(kind, option):
    default = kind.model_fields[option].default
    value = (
        SPECIAL_VALUES.get(option)
        if option in SPECIAL_VALUES
        else not default
        if isinstance(default, bool)
        else type(default)(default / 2)
    )
    budget, network = {"evaluations": {"ipso": 20_000, "cmaes": 300}.get(kind.name, 6000)}, {}
    if kind.name == "prune":
        network = {"hidden": 6}
        budget = budget if option == "tolerance" else {"evaluations": 20_000, "target": 1e-4}
    key = str((kind.name, budget))
    first = BY_DEFAULT[key] = BY_DEFAULT.get(key) or trained(kind.name, budget, network)
    second = trained({"name": kind.name, option: value}, budget, network)
    assert (first.curve, first.loss) != (second.curve, second.loss)


@pytest.mark.parametrize("name", POPULATION_METHODS)
def test_bounds_are_kept(name):
    assert np.abs(trained(name, {"evaluations": 500}, {"bounds": [-0.3, 0.3]}).weights).max() <= 0.3


@pytest.mark.parametrize("name", WITH_CHAINS)
@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_weights_of_a_thousand_give_a_result(name, activation):
    result = trained(name, {"evaluations": 500}, {"init": [-1000, 1000], "activation": activation})
    assert np.isfinite(result.loss)


def test_a_huge_learning_rate_recovers_if_adaptive_and_else_fails_the_run():
    assert trained({"name": "bp", "learning_rate": 1e6}, {"iterations": 300}).loss < 0.1
    with pytest.raises(UserError, match="learning_rate"):
        trained({"name": "bp", "learning_rate": 1e6, "adaptive": False}, {"iterations": 300})


@pytest.mark.parametrize("kind", BUILT_IN)
def test_the_smallest_sizes_run(kind):
    least = {
        key: field.metadata[0].ge
        for key, field in kind.model_fields.items()
        if key in ("population", "particles", "batch")
    }
    assert np.isfinite(trained({"name": kind.name, **least}, {"evaluations": 200}, {"hidden": 1}, toy_rows(2, 1)).loss)


@pytest.mark.parametrize("name", ["pso", "ipso", "gsa", "bp", "de", "ssa"])
def test_memory_is_flat_in_the_number_of_iterations(name):
    def peak(iterations):
        tracemalloc.start()
        trained(name, {"iterations": iterations})
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(5)
    assert peak(1000) < peak(100) + 60_000


def test_all_methods_share_their_first_network():
    first = {
        name: trained(name, {"evaluations": 3 if name == "bp" else 1}).loss
        for name in ("bp", "lm", "pso", "gsa", "de", "cmaes")
    }
    assert len(set(first.values())) == 1

from typing import ClassVar

import numpy as np
import pytest

from nnbench import Optimizer
from nnbench.network.objective import NetworkObjective
from nnbench.network.options import NetworkOptions
from nnbench.optimizers.ipso import ImprovedSwarm
from nnbench.optimizers.registry import split_chain
from nnbench.search.budget import Budget
from nnbench.search.chain import Stage, minimise
from tests.helpers import study, toy_rows, trained


@pytest.mark.parametrize(
    ("name", "stages"),
    [
        ("GSA-BP", ["gsa", "bp"]),
        ("bp-momentum", ["bp-momentum"]),
        ("improved-pso-bp-momentum", ["improved-pso", "bp-momentum"]),
    ],
)
def test_whole_names_come_first(name, stages):
    assert split_chain(name) == stages


def test_stages_share_the_budget():
    assert trained("pso-bp", {"evaluations": 1000}).stage_starts == [("bp", 19, 500)]
    assert trained({"chain": [{"name": "gsa", "share": 0.3}, "bp"]}, {"iterations": 100}).stage_starts[0][:2] == (
        "bp",
        30,
    )


def test_unspent_budget_goes_to_the_next_stage():
    result = trained({"chain": [{"name": "lbfgs", "gradient_tolerance": 0.1}, "pso"]}, {"evaluations": 1000})
    assert result.stage_starts[0][2] < 100
    assert result.evaluations == 1000


def test_weights_and_mask_are_passed_on():
    alone = trained("ipso", {"iterations": 10}, {"hidden": 12})
    chained = trained({"chain": ["ipso", {"name": "bp", "learning_rate": 1e-12}]}, {"iterations": 20}, {"hidden": 12})
    assert chained.network == alone.network
    assert alone.network.units < 12
    assert chained.weights == pytest.approx(alone.weights)


def test_restarts_escape_poor_minima():
    config = {"dataset": "xor", "network": {"hidden": 2}, "seeds": 10, "budget": {"evaluations": 4000}}
    algorithms = [
        "rprop",
        {"name": "rprop", "label": "again", "restarts": True},
        {"name": "rprop", "label": "cut", "restarts": 7},
    ]
    worst = study({**config, "algorithms": algorithms}).summary.set_index("algorithm")["worst"]
    assert worst["rprop"] > 0.05 > max(worst["again"], worst["cut"])


def test_prune_goes_on_past_the_target_and_keeps_the_smallest_network_that_meets_it():
    config = {"dataset": "two-sines", "algorithm": "lm-prune", "network": {"hidden": 12}, "seeds": 4}
    runs = study({**config, "budget": {"evaluations": 100_000, "target": 0.001}}).runs
    assert (runs["loss"] <= 0.001).all()
    assert (runs["hidden"] <= 3).all()


def test_prune_starts_afresh_from_a_network_that_is_stuck_above_the_target():
    config = {"dataset": "xor", "algorithms": ["lm", "lm-prune"], "network": {"hidden": 2}, "seeds": 10}
    worst = study({**config, "budget": {"evaluations": 50_000, "target": 0.001}}).summary["worst"]
    assert worst[0] > 0.05 and worst[1] <= 0.001


@pytest.mark.parametrize("hidden", [8, [4, 4]])
def test_prune_without_a_target_keeps_the_smallest_that_validates_close_to_the_best(hidden):
    (x, y), noise = toy_rows(120), np.random.default_rng(0).normal(0, 0.1, (120, 1))
    result = trained(
        "lm-prune",
        {"evaluations": 20_000},
        {"hidden": hidden},
        (x[:80], (y + noise)[:80]),
        (x[80:], (y + noise)[80:]),
    )
    errors = dict(result.sizes)
    assert sorted(errors) == list(range(np.size(hidden), 9))
    assert (
        result.network.units == min(size for size, error in errors.items() if error <= 1.05 * min(errors.values())) < 8
    )


class Recorder(Optimizer):
    """Gains nothing, so it stalls."""

    seen: ClassVar[list] = []

    def train(self, task, rng):
        weights, steps = task.initial(1), []
        self.seen.append((task.mask.sum(), steps))
        for progress in task.steps():
            task.loss(weights)
            steps.append(progress)


def recorded(stages, restarts, budget):
    Recorder.seen.clear()
    minimise(NetworkObjective(NetworkOptions(hidden=12), toy_rows()), stages, Budget.parse(budget), 0, restarts)
    return Recorder.seen


def test_every_stage_of_a_restarted_chain_gets_its_share_of_what_is_left():
    starts = recorded([Stage("first", Recorder(), 0.2), Stage("second", Recorder(), 0.8)], True, {"evaluations": 500})
    assert len(starts) > 6
    assert all(steps for _, steps in starts[:6])


def test_a_restarted_stage_keeps_the_units_that_it_inherited():
    stages = [Stage("ipso", ImprovedSwarm(), 0.5), Stage("second", Recorder(), 0.5, restarts=3)]
    units = [units for units, _ in recorded(stages, False, {"iterations": 40})]
    assert units == [units[0]] * 4
    assert units[0] < 12


def test_a_stage_whose_steps_are_too_dear_is_starved_and_counts_no_step():
    result = trained("pso-lm", {"evaluations": 400}, {"hidden": 40})
    assert result.starved == ["lm"]
    assert result.iterations == result.stage_starts[0][1]
    assert trained("pso-lm", {"evaluations": 400}).starved == []


def test_restarts_end_where_a_start_takes_no_step_of_a_budget_of_iterations():
    class Stepless(Optimizer):
        def train(self, task, rng):
            task.loss(task.initial(2))

    objective = NetworkObjective(NetworkOptions(), toy_rows())
    assert minimise(objective, [Stage("stepless", Stepless())], Budget(iterations=5), 0, True).evaluations == 2


@pytest.mark.parametrize(("iterations", "starved"), [(10, ["lm"]), (7, [])])
def test_a_stage_for_which_a_restarted_chain_leaves_no_iteration_is_starved(iterations, starved):
    entry = {"name": "ga-lm", "restarts": 2, "ga": {"iterations": iterations}}
    assert trained(entry, {"iterations": 30}).starved == starved


def test_a_search_with_inner_training_is_starved_if_its_first_population_takes_the_budget():
    result = trained({"name": "pso", "inside": "bp"}, {"evaluations": 300})
    assert (result.iterations, result.starved) == (0, ["pso"])

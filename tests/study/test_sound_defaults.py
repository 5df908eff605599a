"""Tables on which the plain way gives a plausible wrong number."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from nnbench import load_model
from nnbench.data.powers import for_input
from nnbench.problems.table.drift import Outcomes, carried_on
from nnbench.study.plan import make_plan
from tests.helpers import cli, records, study, trained, write

CONFIG = {"dataset": {"file": "t.csv", "target": "y"}, "algorithm": "lm", "seeds": 10, "budget": {"iterations": 40}}
BEST = "results/study/models/t.best.json"


def measured_thrice(samples, rng):
    """The target is noise of size 1 that each sample repeats."""
    frame = pd.DataFrame(rng.normal(size=(samples, 5)).repeat(3, axis=0), columns=[*"abcd", "y"])
    return frame.assign(y=frame["y"] + rng.normal(0, 0.05, 3 * samples))


def test_repeats_of_a_sample_stay_together_so_that_scores_and_intervals_hold_on_new_samples():
    rng = np.random.default_rng(0)
    write("t.csv", measured_thrice(40, rng).to_csv(index=False))
    assert study(CONFIG).runs["test_rmse"].mean() > 0.8
    new = measured_thrice(300, rng)
    _, low, high = load_model(BEST).predict(new, interval=0.9).to_numpy().T
    assert new["y"].between(low, high).mean() > 0.8
    assert study(CONFIG | {"split": {"group": False}}, out="leaky").runs["test_rmse"].median() < 0.6


def test_a_replicated_factorial_design_is_split_row_by_row():
    frame = pd.DataFrame([*product([10, 20, 30], [1, 2, 3])] * 4, columns=["heat", "time"])
    write("t.csv", frame.assign(y=frame["heat"] * frame["time"] + np.arange(36) % 5 / 7).to_csv(index=False))
    assert not make_plan(CONFIG, {}).experiments[0].spec.problem.split.group


@pytest.mark.parametrize("rate", [0.0, 0.05])
def test_errors_are_carried_on_to_later_times_only_if_they_drift(rate):
    times, ages = 86400.0 * np.arange(100), 86400.0 * np.linspace(30, 50, 50)
    errors = rate * ages / 86400 + np.random.default_rng(0).normal(0, 0.05, 50)
    (true, coming), drift = carried_on(Outcomes(rate * np.arange(50, 100), errors), times[50:], ages, times)
    assert true.mean() == pytest.approx(rate * 114, abs=0.1)
    assert bool(drift) == bool(rate)
    # The model is trained on all 100 days, and the 30 days after them are 50 to 79 days from their middle.
    assert coming.mean() == pytest.approx(rate * 64.4, abs=0.03)


@pytest.mark.parametrize(
    ("levels", "power"), [([1e-7, 1e-6, 1e-5], 0.0), ([0, 1, 10, 100], 0.0), ([10, 20, 30], None), ([0, 1, 100], None)]
)
def test_levels_a_decade_apart_get_the_log(levels, power):
    assert for_input(np.repeat(levels, 9)) == power


def test_errors_that_fade_are_not_carried_on():
    times, ages = 86400.0 * np.arange(100), 86400.0 * np.linspace(30, 50, 50)
    errors = np.linspace(-1, -0.5, 50) + np.random.default_rng(0).normal(0, 0.05, 50)
    assert carried_on(Outcomes(errors, errors), times[50:], ages, times)[1] is None
    assert carried_on(Outcomes(errors, errors[::-1]), times[50:], ages, times)[1]


@pytest.mark.parametrize("network", [{"class_weights": "balanced"}, {"decisions": "balanced"}])
def test_a_rare_class_gets_its_true_rate_and_balanced_decisions(network):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(4000, 2)), columns=["a", "b"])
    frame["y"] = np.where(rng.random(4000) < expit(2 * frame["a"] - 4), "sick", "well")
    write("t.csv", frame[:1000].to_csv(index=False))
    study(CONFIG | {"seeds": 4, "network": {"hidden": 2, "loss": "cross-entropy", **network}})
    model, new = load_model(BEST), frame[1000:]
    is_sick = (new["y"] == "sick").to_numpy()
    assert model.predict_proba(new).iloc[:, 0].mean() == pytest.approx(is_sick.mean(), rel=0.35)
    assert (model.predict(new).to_numpy()[is_sick] == "sick").mean() > 0.7


def noisy_rows(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (15, 1))
    return x, x + rng.normal(0, 0.3, (15, 1))


def test_validation_rows_choose_the_network_with_or_without_a_target():
    with_target, without = (
        trained("lm", {"iterations": 60} | goal, {"hidden": 15}, noisy_rows(0), noisy_rows(1))
        for goal in ({"target": 0.02}, {})
    )
    assert with_target.stop == "target"
    assert with_target.weights.tolist() == without.weights.tolist()
    assert with_target.loss > 0.02


def test_max_fail_stops_that_many_iterations_after_the_best_validation_error():
    def stopped(most):
        return trained(
            {"name": "lm", "max_fail": most}, {"iterations": 60}, {"hidden": 15}, noisy_rows(0), noisy_rows(1)
        )

    early, late = stopped(6), stopped(9)
    assert (early.stop, late.iterations - early.iterations) == ("validation", 3)
    assert early.weights.tolist() == late.weights.tolist()


def test_ipso_with_decay_ends_well_wherever_the_budget_ends():
    for evaluations in range(100, 200, 7):
        assert trained("ipso", {"evaluations": evaluations}, {"decay": 0.01}).evaluations <= evaluations


@pytest.mark.parametrize("sweep", [{"network.loss": ["mse", "cross-entropy"]}, {"network.decay": [0, 0.01]}])
def test_settings_with_unlike_losses_are_chosen_by_a_proper_score_that_they_share(sweep):
    config = {"dataset": "iris", "algorithm": "lm", "seeds": 3, "budget": {"iterations": 5}}
    folder = study(config | {"sweep": sweep}).folder
    assert set(pd.read_csv(folder / "sweep.csv")["criterion"]) == {"validation_brier"}


def test_a_record_with_one_garbled_digit_is_named_and_trained_again():
    write("c.yaml", {"dataset": "two-sines", "algorithm": "bp", "seeds": 2, "budget": {"iterations": 3}})
    study("c.yaml")
    path = records("results/c")[0]
    write(path, path.read_bytes().replace(b'"iterations":3,"evaluations":12', b'"iterations":3,"evaluations":13'))
    said = cli("run", "c.yaml", "--jobs", 1, "--no-figures").err
    assert path.name in said
    assert "trained 1 of 2" in said

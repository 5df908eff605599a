"""What a study says across several functions, settings and versions of a plug-in."""

import pandas as pd
import pytest

from nnbench import UserError
from tests.helpers import cli, study, write

FUNCTIONS = [{"name": name, "dimensions": 2, "shift": False} for name in ("sphere", "rastrigin", "ackley")]
STUDY = {"functions": FUNCTIONS, "algorithms": ["gwo", "de"], "seeds": 5, "budget": {"evaluations": 100}}
DRAWS = """from nnbench import Optimizer
class Draws(Optimizer):
    def train(self, task, rng): task.loss({scale} * task.initial(5))
"""


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"names": {"gwo": "de"}}, "both be shown as 'de'"),
        ({"functions": {"file": "own.py"}, "budget": {"target": 1e-8}}, "distance from the minimum"),
    ],
)
def test_what_would_mislead_is_refused(keys, message):
    write("own.py", "bounds = [(-1, 1)]\ndef function(x): return x[0]")
    with pytest.raises(UserError, match=message):
        study(STUDY | keys)


def test_one_setting_of_a_sweep_can_be_proposed():
    tests = study(STUDY | {"proposed": "de [population=5]", "sweep": {"de.population": [5, 9]}}).significance
    assert (set(tests["first"]), len(tests)) == ({"de [population=5]"}, 3)


def test_each_budget_of_a_sweep_is_ranked_apart_and_named():
    verdict = study(STUDY | {"sweep": {"budget.evaluations": [200, 50]}}).verdict
    ranked = [line.partition(": Over 3 functions")[0] for line in verdict if "best mean rank" in line]
    assert [heading.rpartition(" = ")[2] for heading in ranked] == ["200]", "50]"]


def test_two_versions_of_a_plugin_that_tie_on_one_function_stay_two():
    write("flat.py", "bounds = [(-1, 1)]\ndef function(x): return 1.0")
    for name, scale in (("a", 1), ("b", 0.5)):
        write("draws.py", DRAWS.format(scale=scale))
        study(STUDY | {"functions": [{"file": "flat.py"}, *FUNCTIONS], "algorithms": [{"file": "draws.py"}]}, name=name)
    assert cli("compare", "--no-figures").code == 0
    assert set(pd.read_csv("results/comparison/ranks.csv")["algorithm"]) == {"draws (a)", "draws (b)"}


def test_our_figure_has_as_many_digits_as_the_published_one():
    config = {"functions": "six-hump-camel", "published": {"gwo": {"best": "-1.0316285"}}}
    results = study(STUDY | config)
    best = results.summary.set_index("algorithm").loc["gwo", "best"]
    assert f"our best is {best:#.8g}." in " ".join(results.verdict)


def test_no_algorithm_is_said_to_cost_more_than_itself():
    algorithms = ["gwo", {"name": "de", "budget": {"evaluations": 3000}}]
    functions = [*FUNCTIONS[:1], {"name": "rosenbrock", "shift": False}]
    keys = {"functions": functions, "algorithms": algorithms, "budget": {"evaluations": 2000, "target": 0.1}}
    results = study(STUDY | keys)
    lines = [line for line in results.audit if line.startswith("Unequal cost")]
    spent = results.summary.query("dataset == 'sphere'").set_index("algorithm")["evaluations"]
    ratio = spent["de"] / spent["gwo"]
    assert any(f"de spent a median of {spent['de']:,.0f} evaluations, {ratio:.2g} times" in line for line in lines)
    assert [line for line in lines if f"those of {line.split()[2]}" in line] == []


@pytest.mark.documents
def test_runs_that_stop_at_a_target_say_nothing_about_the_centre():
    keys = {"functions": {"name": "sphere", "dimensions": 2}, "algorithms": ["gwo", "de"]}
    folders = [
        study(STUDY | keys | {"budget": {"evaluations": 600} | target}, name=name).folder
        for name, target in (("whole", {}), ("stopped", {"target": 0.01}))
    ]
    said = ["drawn to the centre" in (folder / "verdict.md").read_text(encoding="utf-8") for folder in folders]
    assert said == [True, False]


def test_tables_with_other_data_and_another_budget_are_said_to_differ_in_both():
    for name, span, evaluations in (("a", 0.1, 60), ("b", 0.2, 90)):
        dataset = {"name": "two-sines", "span": span}
        study({"dataset": dataset, "algorithm": "bp", "seeds": 1, "budget": {"evaluations": evaluations}}, name=name)
    done = cli("compare", "--no-figures")
    assert "they differ in data and evaluations" in " ".join((done.out + done.err).split())


def test_the_centre_bias_of_a_swept_method_is_that_of_the_setting_chosen_on_the_original():
    keys = {"functions": {"name": "ackley", "dimensions": 2}, "algorithms": ["pso"], "seeds": 3}
    results = study(STUDY | keys | {"sweep": {"pso.particles": [3, 20]}})
    means = results.runs.groupby(["dataset", "algorithm"])["loss"].mean()
    [bias] = pd.read_csv(results.folder / "bias.csv").itertuples()
    assert bias.ratio == pytest.approx((means["ackley-shifted"] / means["ackley"])[means["ackley"].idxmin()])


def test_no_setting_is_said_to_be_chosen_among_equals():
    results = study(STUDY | {"algorithms": ["sa"], "sweep": {"sa.moves": [10, 20]}})
    assert not pd.read_csv(results.folder / "sweep.csv")["chosen"].any()

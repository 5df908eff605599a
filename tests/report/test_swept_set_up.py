"""Under a sweep, the chapter's set-up must not describe the first setting as if it were the only one."""

import re
from dataclasses import replace
from statistics import median
from types import SimpleNamespace

import docx
import numpy as np
import pandas as pd
import pytest
import yaml

from nnbench.analysis.analyse import analyse
from nnbench.analysis.frames import scores_frame
from nnbench.analysis.merge import merge
from nnbench.analysis.sweep import has_failed_settings
from nnbench.report.figures.progress._curves import lowest_end, with_decay
from nnbench.report.figures.progress.convergence import Convergence
from nnbench.report.figures.progress.search import SearchFitness
from tests.analysis.made_up import made_up_problem
from tests.helpers import SMALL, study
from tests.series.made_up import config, noise, sales

pytestmark = pytest.mark.documents


def chapter(results):
    return " ".join(paragraph.text for paragraph in docx.Document(results.folder / "report.docx").paragraphs)


def test_the_data_have_every_input_that_some_setting_uses():
    frame = pd.DataFrame(
        {name: [k * step % 31 / 3 for k in range(30)] for name, step in zip("abcy", (3, 7, 11, 13), strict=True)}
    )
    sweep = {"dataset.inputs": [["a"], ["a", "b", "c"]]}
    results = study(SMALL | {"dataset": {"frame": frame, "target": "y"}, "sweep": sweep, "seeds": 1})
    assert "30 rows and 3 inputs" in chapter(results)
    assert re.search(r"were drawn after Nguyen and Widrow ?\[\d+\] or uniform in \[.0.50*, 0.50*\]", chapter(results))


@pytest.mark.parametrize(
    ("sweep", "is_compared"), [("network.hidden: [2, 3]", True), ("dataset.scale: [standard, [0, 1]]", False)]
)
def test_no_curve_ends_lowest_if_the_losses_are_on_unlike_scales(sweep, is_compared):
    config = SMALL | {"algorithms": ["pso", "lm"], "sweep": yaml.safe_load(sweep)}
    [curves] = Convergence.of(analyse(study(config)._study))
    assert (lowest_end(curves.lines["iteration"], curves.quantity, curves.decayed) is not None) == is_compared


def test_swept_lags_and_inputs_are_not_given_as_those_of_the_first_setting():
    frame = sales().assign(p=noise(120, 0.1), q=noise(120, 0.9))
    sweep = {"dataset.data.lags": [2, [1, 12]], "dataset.inputs": [["q"], ["p"]]}
    results = study(config(frame) | {"sweep": sweep, "seeds": 1})
    text = chapter(results)
    assert ("the last 2 values" in text, "that the sweep chose" in text) == (False, True)
    assert "The sweep chose the further inputs from q and p." in text
    assert [column.name for column in results._study.tables[0].columns] == ["p", "q", "y"]


@pytest.mark.parametrize("order", [1, -1])
def test_the_linear_predictor_has_the_inputs_of_the_best_setting(order):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["a", "b"]).eval("y = a + 5 * b")
    config = {"dataset": {"frame": frame, "target": "y"}, "sweep": {"dataset.inputs": [["a"], ["a", "b"]][::order]}}
    scores = pd.read_csv(study(SMALL | config | {"algorithms": ["lm"]}).folder / "scores.csv")
    assert scores.query("algorithm == 'linear predictor' and score == 'test_rmse'")["mean"].item() < 1e-6


def test_the_linear_predictor_chooses_its_own_transform():
    frame = pd.DataFrame(np.random.default_rng(0).lognormal(size=(60, 2)), columns=["a", "b"]).eval("y = 9 + a + b")
    config = {"dataset": {"frame": frame, "target": "y"}, "sweep": {"dataset.transform": [["a", "y"], "none"]}}
    scores = pd.read_csv(study(SMALL | config | {"algorithms": ["pso"]}).folder / "scores.csv")
    assert scores.query("algorithm == 'linear predictor' and score == 'test_rmse'")["mean"].item() < 1e-6


def test_swept_class_weights_still_count_in_the_decisions():
    config = {"dataset": "iris", "seeds": 1, "sweep": {"network.class_weights": [None, "balanced"]}}
    assert "whose probability times its weight" in chapter(study(SMALL | config))


def test_the_rule_of_decisions_is_stated_for_references_too():
    config = {"dataset": "iris", "seeds": 1, "algorithms": ["linear"], "network": {"decisions": "balanced"}}
    assert "greatest relative to its share" in chapter(study(config))


def test_a_sweep_has_failed_settings_only_if_a_run_has_no_result():
    for scores, has_failed in (([1.0], False), ([None], True)):
        entries = made_up_problem({"a": scores}).tried
        assert has_failed_settings(SimpleNamespace(families={"a": entries})) == has_failed


def test_a_comparison_leaves_each_sweep_all_its_choices():
    def run(name, **keys):
        return study(SMALL | {"algorithms": ["pso"]} | keys, out=name)._study

    main = run("main", algorithms=["pso", "bp", "de", "lm"])
    swept, more = (run(f"s{k}", sweep={"pso.particles": sizes}) for k, sizes in enumerate([[5, 25], [3, 7]]))
    [problem] = merge([main, swept]).problems
    assert [len(settings) for settings in problem.families.values()] == [2]
    assert len({entry.label.removesuffix(" (tuned)") for entry in problem.entries}) == 5
    assert sorted(map(int, merge([swept, more]).sweep["pso.particles"])) == [3, 5, 7, 25]


@pytest.mark.parametrize(("target", "is_early"), [(10.0, True), (1e-9, False)])
def test_a_hybrid_that_meets_the_target_in_its_search_is_not_said_to_have_run_bp(target, is_early):
    text = chapter(study(SMALL | {"algorithms": ["pso-bp"], "budget": {"iterations": 10, "target": target}}))
    assert ("In 3 of 3 runs, however" in text, "No last stage" in text) == (is_early, is_early)


def test_a_swept_limit_of_a_stage_is_not_given_as_that_of_the_first_setting():
    text = chapter(study(SMALL | {"algorithms": ["pso-bp"], "sweep": {"pso-bp.pso.iterations": [1, 3]}}))
    assert "first ran PSO." in text


@pytest.mark.parametrize(("loss", "way"), [("mse", "least squares"), ("cross-entropy", "Newton's method")])
def test_the_fit_of_elm_is_that_of_its_loss(loss, way):
    text = chapter(study(SMALL | {"dataset": "xor", "algorithms": ["elm"], "network": {"hidden": 3, "loss": loss}}))
    assert (f"It does so by {way}" in text, text.count("It does so by")) == (True, 1)


def test_swept_bounds_are_not_given_as_those_of_one_setting():
    text = chapter(study(SMALL | {"algorithms": ["ga"], "sweep": {"network.bounds": [[-1, 1], "none"]}, "seeds": 1}))
    assert "was given the range" not in text


def test_a_methods_pooled_r2_does_not_change_beside_one_with_more_seeds():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["a", "y"])
    config = SMALL | {"dataset": {"frame": frame, "target": "y"}}
    few, many = (study(config | {"algorithms": [name], "seeds": n}, out=name) for name, n in (("bp", 2), ("lm", 5)))
    alone, beside = (
        scores_frame(each).query("algorithm == 'bp' and score == 'test_r2'")["mean"].item()
        for each in (few._study, merge([few._study, many._study]))
    )
    assert alone == beside


def test_each_of_two_losses_is_given_with_its_data_sets():
    datasets = [{"name": "wine", "network": {"loss": "cross-entropy"}}, "iris"]
    text = chapter(study({"datasets": datasets, "algorithm": "bp", "seeds": 1, "budget": {"iterations": 2}}))
    assert "On wine, the loss was the cross-entropy. On iris, the loss was the mean squared error." in text


def test_each_rule_for_choosing_a_setting_is_given_with_its_data_sets():
    datasets = [{"name": "wine", "split": {"validation": 0}}, "iris"]
    swept = {"datasets": datasets, "algorithms": ["bp", "lm"], "sweep": {"network.hidden": [2, 3]}}
    text = chapter(study(swept | {"seeds": 1, "budget": {"iterations": 2}}))
    assert re.search(r"On wine, each run [^.]* training rows best. On iris, each run [^.]* validation rows", text)


def test_a_method_that_is_swept_on_one_data_set_alone_is_one_method_over_all():
    datasets = ["iris", {"name": "wine", "network": {"hidden": 4}}]
    swept = {"datasets": datasets, "algorithms": ["bp", "lm"], "proposed": "bp", "sweep": {"network.hidden": [2, 3]}}
    results = study(swept | {"seeds": 2, "budget": {"iterations": 2}})
    assert sorted(pd.read_csv(results.folder / "ranks.csv")["algorithm"]) == ["bp", "lm"]
    assert "On wine, the network had 4 tanh hidden units." in chapter(results)
    assert "tested against bp, two-sided" in chapter(results)


def test_naive_forecasts_do_not_count_among_the_runs_that_took_a_transform():
    swept = {"sweep": {"dataset.transform": ["none", ["y"]]}, "algorithms": ["linear"], "seeds": 2}
    assert "The logarithm was taken of y" in chapter(study(config(sales()) | swept))


def test_the_curve_of_a_search_follows_each_run_to_the_end_of_its_own_search():
    sweep = {"sweep": {"pso-bp.particles": [5, 20]}, "seeds": 6, "budget": {"evaluations": 200}}
    results = study(SMALL | sweep | {"dataset": {"name": "friedman", "rows": 40}, "algorithms": ["pso-bp"]})
    [figure], [entry] = SearchFitness.of(analyse(results._study)), results._study.problems[0].entries
    ends = [(run.curve, run.stage_starts[0].iterations) for run in entry.ok]
    assert len({end for _, end in ends}) == 2
    losses = [min(loss for step, loss in zip(c.iteration, c.loss, strict=True) if step <= end) for c, end in ends]
    first, *_, last = figure.lines[entry.label].median
    assert first > last == pytest.approx(median(losses))


def test_a_curve_is_said_to_include_the_penalty_if_any_seed_chose_a_decay():
    [problem] = study(SMALL | {"algorithms": ["bp"], "sweep": {"network.decay": [0, 0.01]}})._study.problems
    plain, decayed = problem.tried
    for last, noted in ((plain, []), (decayed, ["bp"])):
        tuned = replace(plain, label="bp", runs=[*plain.runs[:2], last.runs[2]])
        assert with_decay(problem, [tuned]) == noted


@pytest.mark.parametrize("has_dates", [False, True])
def test_the_linear_part_is_said_to_carry_a_season_only_if_it_has_its_waves(has_dates):
    months = pd.DataFrame({"y": np.sin(np.arange(96) * np.pi / 6) + np.random.default_rng(0).normal(0, 0.1, 96)})
    months = months.assign(month=pd.date_range("2001", periods=96, freq="MS")) if has_dates else months
    text = chapter(study(SMALL | {"dataset": {"frame": months, "target": "y", "lags": 3, "season": 12}}))
    assert ("the trend and the season" in text) == has_dates

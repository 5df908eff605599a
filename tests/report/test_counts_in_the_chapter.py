"""What the chapter counts must be what the files hold."""

import docx
import numpy as np
import pandas as pd
import pytest

from nnbench import load_model
from nnbench.analysis.merge import merge
from nnbench.report.methods.citing import Citing
from nnbench.report.methods.setup import _budget, _clause_sentences
from nnbench.report.wording import Words
from tests.helpers import SMALL, cli, study
from tests.report.test_swept_set_up import chapter
from tests.series.made_up import BEST, config, dated, noise, sales

pytestmark = pytest.mark.documents

BY_TIME = SMALL | {"algorithms": ["linear"], "split": {"by_time": True, "folds": 5}, "seeds": 5}


def drifting(**others):
    x = noise(200, seed=1)
    return dated(x + 0.05 * np.arange(200) + 0.1 * noise(200), every="D", x=x, **others)


def test_a_committee_that_was_trained_again_is_given_with_the_networks_of_its_file():
    results = study(BY_TIME | {"dataset": {"frame": drifting(), "target": "y"}, "algorithms": ["lm"], "seeds": 10})
    members = len(load_model(BEST).members)
    assert members < 10
    assert f"a committee of {members} networks" in chapter(results)
    assert set(pd.read_csv(results.folder / "models.csv")["members"]) == {members}


def test_under_a_drift_the_errors_to_expect_agree_whichever_score_judges():
    def expected(score):
        results = study(BY_TIME | {"dataset": {"frame": drifting(), "target": "y"}, "score": f"test_{score}"})
        scores = pd.read_csv(results.folder / "models.csv").set_index("score")["value"]
        return scores[f"expected_{score}"], scores[f"test_{score}"]

    rmse, measured = expected("rmse")
    assert rmse > 1.2 * measured
    assert expected("mse")[0] == pytest.approx(rmse**2)


def test_the_mape_to_expect_is_of_the_values_that_the_drift_leads_to():
    frame = drifting().eval("y = 17 - y")
    known, later = frame[:154], frame[154:]
    results = study(BY_TIME | {"dataset": {"frame": known, "target": "y"}, "score": "test_mape"})
    expected = pd.read_csv(results.folder / "models.csv").set_index("score")["value"]["expected_mape"]
    assert expected == pytest.approx((load_model(BEST).predict(later).y.values / later.y - 1).abs().mean(), rel=0.1)


def test_no_mape_is_expected_of_values_that_drift_through_zero():
    dataset = {"frame": drifting().eval("y = 13.5 - y"), "target": "y"}
    folder = study(BY_TIME | {"dataset": dataset, "score": "test_mape"}).folder
    assert "expected_mape" not in set(pd.read_csv(folder / "models.csv")["score"])


def test_five_tested_rows_need_more_rows_and_not_more_seeds():
    frame = pd.DataFrame({"x": noise(40), "y": noise(40) ** 2})
    keys = {"dataset": {"frame": frame, "target": "y"}, "split": {"test": 5, "shuffle": False}, "seeds": 5}
    results = study(SMALL | keys | {"algorithms": ["linear", "quadratic"]})
    verdict = " ".join(results.verdict)
    assert "too few for the test" in chapter(results)
    assert ("needs more rows" in verdict, "Run 30 seeds" in verdict) == (True, False)


@pytest.mark.parametrize("order", [{"by_time": True}, {"by_time": False, "shuffle": False}])
def test_in_folds_of_stretches_a_models_nmse_counts_each_fold_in_its_own_variance_as_the_runs_do(order):
    dataset = {"frame": drifting(z=noise(200, 0.9, 2)), "target": ["y", "z"]}
    folder = study(BY_TIME | {"dataset": dataset, "split": order | {"folds": 5}}).folder
    of_model = pd.read_csv(folder / "models.csv").query("score == 'test_nmse'")["value"].item()
    assert of_model == pytest.approx(pd.read_csv(folder / "runs.csv")["test_nmse"].mean())


def test_functions_are_counted_by_how_they_were_shifted():
    shifts = {"sphere": True, "rastrigin": True, "ackley": "only", "step": False}
    functions = [{"name": name, "shift": shift, "dimensions": 2} for name, shift in shifts.items()]
    text = chapter(
        study({"functions": functions, "algorithms": ["pso", "de"], "seeds": 2, "budget": {"iterations": 2}})
    )
    assert ("2 also ran shifted" in text, "1 ran only shifted" in text) == (True, True)


def test_a_clause_is_not_claimed_for_an_algorithm_on_a_problem_where_it_is_false():
    def run(name, algorithm, dataset, seeds):
        return study(SMALL | {"algorithms": [algorithm], "dataset": dataset, "seeds": seeds}, out=name)._study

    cells = [("bp", "iris", 2), ("lm", "iris", 2), ("bp", "wine", 2), ("lm", "wine", 3)]
    merged = merge([run(f"s{k}", *cell) for k, cell in enumerate(cells)])
    twice = [text for text in _clause_sentences(_budget, merged.problems, Citing(Words("en"))) if "2 times" in text]
    scopes = {text.partition(",")[0].replace("lm and bp", "bp and lm") for text in twice}
    assert scopes == {"For bp and lm on iris", "For bp on wine"}


def test_a_caption_gives_the_fewest_runs_before_the_most():
    for name, seeds in (("bp", 2), ("lm", 3)):
        study(SMALL | {"algorithms": [name], "seeds": seeds}, name=name)
    assert "2 to 3 runs" in cli("compare", "results/bp", "results/lm", "--no-figures").out


def test_rows_after_the_end_of_a_series_are_no_gaps():
    frame = sales(60).assign(heat=noise(60), wind=noise(60, seed=1))
    frame.loc[57:, ["y", "wind"]] = np.nan
    [problem] = study(config(frame, ahead="heat"))._study.tables
    assert [column.missing for column in problem.columns] == [0, 0, 0]


def test_a_log_of_zeros_is_said_to_be_shifted():
    frame = pd.DataFrame({"a": np.arange(30.0) % 10, "b": noise(30, seed=1) + 9, "y": noise(30)})
    texts = (chapter(study(SMALL | {"dataset": {"frame": frame, "target": "y", "transform": [k]}})) for k in "ab")
    assert ["column with zeros" in text for text in texts] == [True, False]


def test_a_later_stage_is_said_to_get_what_earlier_ones_left():
    chain = {"label": "three", "chain": [{"name": "ga", "iterations": 1}, {"name": "pso", "share": 0.3}, "bp"]}
    text = chapter(study(SMALL | {"algorithms": [chain], "budget": {"evaluations": 300}}))
    assert "PSO for up to 30% of the budget and what earlier stages had left" in text


def test_a_swept_key_is_worded_for_its_owner():
    assert [Words("en").setting(key) for key in ("de.scale", "dataset.scale")] == ["scale factor", "scaling"]


def test_rows_that_only_tune_the_final_reference_are_counted():
    frame = pd.DataFrame({"x": noise(40), "y": noise(40) + 0.1 * noise(40, seed=1)})
    text = chapter(study(SMALL | {"dataset": {"frame": frame, "target": "y"}, "algorithms": ["svr"]}))
    assert ("6 rows served only to tune it" in text, "on all rows" in text) == (True, False)


def test_a_choice_among_equal_errors_is_said_to_be_a_tie():
    twins = [{"name": "lm", "label": label} for label in ("one", "other")]
    assert "the very same error for other" in chapter(study(SMALL | {"algorithms": twins, "dataset": "iris"}))


def test_a_rare_indicator_has_no_wild_values_and_a_minimum_of_zero_is_shown():
    frame = pd.DataFrame({"flag": np.arange(220) % 20 == 0, "y": np.abs(noise(220)).round(1)}).astype(float)
    results = study(SMALL | {"dataset": {"frame": frame, "target": "y"}})
    assert "wild values" not in chapter(results)
    assert "minimum" in [cell.text for cell in docx.Document(results.folder / "report.docx").tables[0].rows[0].cells]


def test_the_name_of_a_class_is_not_given_to_a_swept_number():
    assert Words(names={"0": "well"}).value("0") == "0"


def test_the_name_of_a_class_is_not_given_to_the_same_code_in_an_input():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=60), "site": np.arange(60) % 3, "y": np.arange(60) % 2})
    dataset = {"frame": frame, "target": "y", "task": "classification", "categorical": "site"}
    config = {"dataset": dataset, "algorithms": ["linear"], "seeds": 2, "names": {"0": "well", "1": "ill"}}
    page = (study(config).folder / "report.html").read_text(encoding="utf-8")
    assert ("0 (20), 1 (20), 2 (20)" in page, "well (30), ill (30)" in page, "site = ill" in page) == (
        True,
        True,
        False,
    )


def test_no_score_is_bold_in_a_column_that_lacks_the_linear_predictors():
    keys = {"dataset": "iris", "algorithms": ["bp", "lm"], "split": {"folds": 30}, "seeds": 30}
    page = (study(SMALL | keys).folder / "summary.md").read_text(encoding="utf-8")
    rows = [line.split("|") for line in page.splitlines() if line.startswith(("| bp", "| lm", "| linear"))][:3]
    lacking = [column for column in zip(*rows, strict=True) if not column[2].strip() and column[0].strip()]
    assert lacking and not any("**" in cell for column in lacking for cell in column)

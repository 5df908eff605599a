"""What each release stored must open whole. The files under tests/stored are never made anew."""

import json
from pathlib import Path

import pandas as pd
import pytest

from nnbench import load_model
from nnbench.study.migration import unsound_problems
from nnbench.study.store import Store
from tests.helpers import ROOT, cli, stored_runs, study

pytestmark = pytest.mark.documents

STORED = ROOT / "tests" / "stored"


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_a_study_opens(version):
    stored = STORED / f"format{version}"
    assert cli("compare", stored / "study", "--no-figures").code == 0
    expected = stored_runs(stored).drop(columns="error")
    pd.testing.assert_frame_equal(stored_runs("results/comparison")[expected.columns], expected)
    assert Path("results/comparison/predictions.csv").exists()


def test_a_model_of_format_1_predicts_as_it_did():
    case = json.loads((STORED / "format1/prediction.json").read_bytes())
    predicted = load_model(STORED / "format1/model.json").predict(pd.DataFrame([case["row"]]))
    assert predicted.iloc[0, 0] == pytest.approx(case["predicted"])


@pytest.mark.parametrize("version", [2, 3, 4])
@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("yield", lambda model, rows: model.predict(rows, interval=0.9).iloc[0]),
        ("iris", lambda model, rows: pd.DataFrame(model.predict_proba(rows)).iloc[0]),
        ("sales", lambda model, _: model.forecast(STORED / "format2/sales.csv", 3)["Sales"]),
    ],
)
def test_a_committee_predicts_as_it_did(name, answer, version):
    case = json.loads((STORED / f"format{version}/predictions.json").read_bytes())[name]
    found = answer(load_model(STORED / f"format{version}/{name}.best.json"), pd.DataFrame([case.get("row")]))
    assert found.tolist() == pytest.approx(case["answers"])


def test_functions_that_an_old_study_may_have_confused_are_left_out():
    study(
        {
            "functions": ["cec2017-f5", "cec2022-f5", "cec2022-f1"],
            "algorithm": "random",
            "seeds": 1,
            "budget": {"evaluations": 25},
        }
    )
    index = Store(Path("results/study")).index()
    assert unsound_problems(index) == []
    assert unsound_problems(index.model_copy(update={"format": 2})) == ["cec2017-f5", "cec2022-f5"]


@pytest.mark.parametrize("kind", ["quadratic", "gp", "boosting", "svr"])
def test_a_reference_model_predicts_as_it_did(kind):
    case = json.loads((STORED / "format4/predictions.json").read_bytes())[kind]
    found = load_model(STORED / f"format4/{kind}.best.json").predict(pd.DataFrame([case["row"]]), interval=0.9)
    assert found.iloc[0].tolist() == pytest.approx(case["answers"])

"""What each release stored must open whole. The files under tests/stored are never made anew."""

import json
from pathlib import Path

import pandas as pd
import pytest

from nnbench import load_model
from tests.helpers import ROOT, cli, stored_runs

STORED = ROOT / "tests" / "stored"


@pytest.mark.parametrize("version", [1, 2])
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


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("yield", lambda model, rows: model.predict(rows, interval=0.9).iloc[0]),
        ("iris", lambda model, rows: pd.DataFrame(model.predict_proba(rows)).iloc[0]),
        ("sales", lambda model, _: model.forecast(STORED / "format2/sales.csv", 3)["Sales"]),
    ],
)
def test_a_model_of_format_2_predicts_as_it_did(name, answer):
    case = json.loads((STORED / "format2/predictions.json").read_bytes())[name]
    found = answer(load_model(STORED / f"format2/{name}.best.json"), pd.DataFrame([case.get("row")]))
    assert found.tolist() == pytest.approx(case["answers"])

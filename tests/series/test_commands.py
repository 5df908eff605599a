"""What `init`, `predict` and `forecast` take and show."""

import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from nnbench import UserError
from nnbench.cli.predictions import write_table
from nnbench.study.plan import make_plan
from tests.helpers import cli, study
from tests.series.made_up import BEST, STUDY, best, dated, noise, sales


@pytest.mark.parametrize("lags", [(), ("--lags", "3")])
def test_init_takes_a_test_table(lags):
    frame = sales().assign(x=noise(120))
    frame = frame if lags else frame.drop(columns="date")
    Path("data").mkdir()
    frame[:100].to_csv("data/s.csv", index=False)
    frame[100:].to_csv("data/later.csv", index=False)
    assert (
        "100 rows and 20 test rows"
        in cli("init", "data/s.csv", "--target", "y", "--test-file", "data/later.csv", *lags).out
    )
    written = yaml.safe_load(Path("configs/s.yaml").read_text(encoding="utf-8"))
    assert (written["dataset"]["test_file"], written["split"].keys() & {"test", "folds"}) == (
        "../data/later.csv",
        set(),
    )
    assert make_plan(Path("configs/s.yaml"), {}).data["s"].dataset.fixed_test == 20


def test_a_terminal_shows_a_few_digits_and_the_users_cells_as_they_are(capsys, monkeypatch):
    frame = pd.DataFrame(
        {"x": ["1.23456789", "2"], "a": [-12.3456789, 14.0], "b": [1e-4 / 3, 2e-4 / 3], "c": [101325.123, 101325.456]}
    )
    write_table(frame, None)
    assert "-12.3456789" in capsys.readouterr().out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    write_table(frame, None)
    assert capsys.readouterr().out.split()[1:] == [
        "1.23456789,-12.35,0.00003333,101325.12",
        "2,14.00,0.00006667,101325.46",
    ]


def test_a_forecast_keeps_the_last_offset_that_the_table_has():
    stamps = pd.date_range("2023-10-25", "2023-11-01 23:00", freq="h", tz="Europe/Berlin")
    frame = pd.DataFrame({"date": stamps, "y": noise(len(stamps), 0.8)})
    assert best(frame).forecast(frame).index[0] == pd.Timestamp("2023-11-02 00:00+01:00")
    frame.to_csv("s.csv", index=False)
    assert cli("forecast", BEST, "s.csv").out.splitlines()[1].startswith("2023-11-02 00:00+01:00,")


def test_a_model_reads_the_cells_that_its_study_read():
    towns = pd.concat([dated(level + noise(40), town=name) for name, level in (("A", 10), ("B", 90))])
    towns.to_csv("s.csv", index=False)
    study(STUDY | {"dataset": {"file": "s.csv", "label": "data", "target": "y", "lags": 2, "cells": "A1:C41"}})
    done = cli("forecast", BEST, "s.csv")
    assert "only the cells A1:C41" in done.err
    assert np.isclose(pd.read_csv(io.StringIO(done.out))["predicted y"][0], 10, atol=2)


def test_a_model_without_dates_refuses_its_table_with_the_newest_row_first():
    frame = pd.DataFrame({"t": range(1, 61), "y": noise(60, 0.8)})
    with pytest.raises(UserError, match="may be the time"):
        best(frame).forecast(frame[::-1])


@pytest.mark.parametrize("lags", [(), ("--lags", "3")])
@pytest.mark.parametrize(("ignored", "inputs"), [("a", ["b"]), ("ab", [])])
def test_the_study_reads_no_column_that_init_was_told_to_ignore(lags, ignored, inputs):
    sales(60).assign(a=noise(60), b=noise(60, seed=1)).to_csv("s.csv", index=False)
    options = [word for name in ignored for word in ("--ignore", name)]
    assert cli("init", "s.csv", "--target", "y", *lags, *options).code == 0
    data = make_plan(Path("configs/s.yaml"), {}).data["s"].dataset
    assert [column.name for column in data.columns] == [*inputs, "y"]

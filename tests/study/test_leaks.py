"""Splits that keep subjects whole and test a series on later dates."""

import numpy as np
import pandas as pd
import pytest

from nnbench import UserError
from nnbench.study.plan import make_plan
from tests.helpers import study, write

CONFIG = {"dataset": {"file": "t.csv", "target": "y"}, "algorithm": "lm", "seeds": 6, "budget": {"iterations": 30}}


def subjects(name="patient_id", count=12):
    """The target is noise that each subject repeats."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(count, 5)).repeat(10, axis=0), columns=[*"abcd", "y"])
    frame += rng.normal(0, 0.02, frame.shape)
    return frame.assign(**{name: np.arange(101, 101 + count).repeat(10)}) if name else frame


def walks(rows=120):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(rows, 4)).cumsum(axis=0), columns=[*"abc", "y"])
    return frame.assign(month=pd.date_range("2010-1-1", periods=rows, freq="MS").strftime("%Y-%m"))


def parts(frame, seed=0, **split):
    write("t.csv", frame.to_csv(index=False))
    plan = make_plan(CONFIG | {"split": split}, {})
    return [frame.iloc[rows] for rows in plan.experiments[0].spec.problem.split.rows(plan.data["t"].dataset, seed)]


def doubts(frame, **split):
    write("t.csv", frame.to_csv(index=False))
    return {note.kind: note for note in make_plan(CONFIG | {"split": split}, {}).experiments[0].doubts}


@pytest.mark.parametrize("split", [{}, {"folds": 4}, {"shuffle": False}, {"test": 30}])
def test_an_id_that_repeats_keeps_its_rows_together(split):
    ids = [set(part["patient_id"]) for part in parts(subjects(), 1, **split)]
    assert sum(map(len, ids)) == len(set.union(*ids)) == 12
    assert len(ids[2]) == (2 if split in ({}, {"shuffle": False}) else 3)


def test_folds_test_every_group_once():
    tested = [parts(subjects("batch"), seed, group="batch", folds=3)[2] for seed in range(3)]
    assert sorted(pd.concat(tested).index) == list(range(120))


def test_noise_that_subjects_repeat_is_not_learnt():
    write("t.csv", subjects().to_csv(index=False))
    assert study(CONFIG).runs["test_r2"].median() < 0.1
    assert study(CONFIG | {"split": {"group": False}}, out="leaky").runs["test_r2"].median() > 0.9


def test_too_few_groups_are_refused_with_a_split_that_works():
    with pytest.raises(UserError, match=r"3 groups of 'patient_id'.*folds: 3"):
        parts(subjects(count=3), group="patient_id")


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1), np.random.default_rng(0).permutation(120)])
def test_a_series_is_tested_on_later_dates_however_it_is_sorted(order):
    train, validation, test = parts(walks().iloc[order])
    assert [list(part.index) for part in (train, validation, test)] == [
        [*range(len(train))],
        [*range(len(train), len(train) + len(validation))],
        [*range(len(train) + len(validation), len(train) + len(validation) + len(test))],
    ]
    assert min(map(len, (train, validation, test))) > 5
    assert make_plan(CONFIG, {}).experiments[0].spec.problem.split.folds


def test_unrelated_walks_beat_the_mean_only_when_shuffled_and_the_audit_says_so():
    assert doubts(walks(), shuffle=True)["split_apart"].names[0] == "later_dates"
    honest, leaky = (study(CONFIG | {"split": split}).runs["test_r2"].median() for split in ({}, {"shuffle": True}))
    assert honest < 0 < leaky


def test_dated_rows_that_are_not_alike_are_shuffled():
    frame = walks().assign(y=np.random.default_rng(0).normal(size=120))
    assert parts(frame)[2].index.min() < 60
    assert not doubts(frame)


def test_rows_of_one_date_stay_together_and_folds_roll_forward():
    frame = walks().assign(month=lambda frame: frame["month"].to_numpy()[:24].repeat(5))
    for seed in (2, 1, 0):
        train, validation, test = (part["month"] for part in parts(frame, seed, folds=3))
        assert train.max() < validation.min() <= validation.max() < test.min()
    assert test.max() == frame["month"].max()


def test_a_split_counts_rows():
    assert [len(part) for part in parts(subjects(None), test=20, validation=0, shuffle=False)] == [100, 0, 20]
    with pytest.raises(UserError, match="too few"):
        parts(subjects(None), test=120)


def test_test_rows_that_are_training_rows_are_refused():
    write("t.csv", subjects(None).to_csv(index=False))
    with pytest.raises(UserError, match="all 120 test rows are also training rows"):
        make_plan(CONFIG | {"dataset": CONFIG["dataset"] | {"test_file": "t.csv"}}, {})


@pytest.mark.documents
def test_test_rows_that_are_training_rows_are_left_out_and_counted():
    frame = pd.DataFrame(np.random.default_rng(0).random((60, 3)), columns=[*"aby"])
    write("t.csv", frame[:40].to_csv(index=False))
    write("test.csv", frame[25:].to_csv(index=False))
    results = study(CONFIG | {"dataset": CONFIG["dataset"] | {"test_file": "test.csv"}, "seeds": 1})
    assert results.predictions(0).query("part == 'test'")["true"].tolist() == frame["y"][40:].tolist()
    assert "15 of the 35 test rows" in (results.folder / "report.html").read_text(encoding="utf-8")

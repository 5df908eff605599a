"""The default split follows what ties rows together, whatever the columns are called."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.ensemble import ExtraTreesRegressor

from benchmarks.claims import Traits, loses_random_split, tables
from nnbench import UserError
from nnbench.data.dataset import Dataset
from nnbench.data.dependence.candidates import share_between
from nnbench.data.dependence.near_copies import samples_of
from nnbench.data.dependence.quick_model import _by_trees
from nnbench.study.plan import make_plan
from nnbench.table_files.column import Column
from tests.helpers import cli, write

ROWS = 120


def table(x, noise, **columns):
    frame = pd.DataFrame(x).add_prefix("x").assign(**columns)
    return frame.assign(y=np.sin(2 * x[:, 0]) + x[:, 1] + noise).round(4)


def independent(rng):
    return table(rng.uniform(-1, 1, (ROWS, 4)), rng.normal(0, 0.3, ROWS))


def units(rng, size=8):
    unit = np.arange(ROWS) // size
    x = rng.uniform(-1, 1, (ROWS, 4))[unit] + rng.normal(0, 0.2, (ROWS, 4))
    return table(x, rng.normal(0, 1, ROWS)[unit], c=unit + 1)


def near_copies(rng):
    sample = rng.permutation(np.arange(ROWS) // 3)
    return table(
        rng.uniform(-1, 1, (ROWS, 4))[sample] + rng.normal(0, 0.01, (ROWS, 4)), rng.normal(0, 0.5, ROWS)[sample]
    )


def wandering(rng):
    return table(rng.normal(0, 0.1, (ROWS, 4)).cumsum(axis=0), rng.normal(0, 0.3, ROWS).cumsum())


def dated(rng, drift=0.0):
    frame = independent(rng).assign(when=pd.date_range("2020-01-01", periods=ROWS))
    return frame.assign(y=frame["y"] + drift * np.arange(ROWS) / ROWS)


def units_within_treatments(rng):
    treatment = np.arange(ROWS) // 32
    frame = units(rng).assign(d=treatment + 1)
    return frame.assign(y=frame["y"] + np.array([0, 6, -5, 9])[treatment])


def sorted_by_class(rng):
    frame = wandering(rng)
    return frame.assign(y=np.array(list("abab"))[np.arange(ROWS) // 30])


def sorted_within_sites(rng):
    size = np.sort(rng.uniform(0, 3, (6, ROWS // 6))).ravel()
    x = np.column_stack([size, size + rng.normal(0, 0.2, ROWS)])
    return table(x, rng.normal(0, 1, 6).repeat(ROWS // 6))


def set_and_then_measured(rng):
    step = rng.permutation(ROWS) % 7
    return table(np.column_stack([step + rng.normal(0, 0.01, ROWS), step]), rng.normal(0, 0.1, ROWS))


def two_labels_with_blanks(rng):
    frame = independent(rng).assign(c=rng.choice(["f", "m", ""], ROWS, p=[0.45, 0.45, 0.1]))
    return frame.assign(y=frame["y"] + 3 * (frame["c"] == "f"))


def lots_with_effects(rng):
    lot = np.arange(ROWS) // 12
    return table(rng.uniform(-1, 1, (ROWS, 4)), rng.normal(0, 2, 10)[lot], c=[f"L{k}" for k in lot])


def planned(frame, **config):
    write("t.csv", frame.to_csv(index=False))
    return make_plan({"dataset": {"file": "t.csv", "target": "y"}, "algorithm": "lm", "seeds": 1} | config, {})


def arrangement(plan):
    split = plan.experiments[0].spec.problem.split
    return split.group or ("dates" if split.by_time else "random" if split.shuffle else "stretches")


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (units, "c"),
        (lambda rng: units(rng).sample(frac=1, random_state=0), "c"),
        (lambda rng: units(rng).eval("c = c * 37").sample(frac=1, random_state=0), "c"),
        (units_within_treatments, "c"),
        (sorted_by_class, "random"),
        (lambda rng: wandering(rng).assign(y=[*"a" * 40, *"babbaab", *"b" * 70, *"aba"]), "random"),
        (sorted_within_sites, "random"),
        (two_labels_with_blanks, "random"),
        (near_copies, "near copies"),
        (wandering, "stretches"),
        (lambda rng: dated(rng, drift=1.0), "dates"),
        (independent, "random"),
        (dated, "random"),
        (lambda rng: independent(rng).sort_values("y"), "random"),
        (lambda rng: independent(rng).sort_values("x0"), "random"),
        (lambda rng: lots_with_effects(rng).sample(frac=1, random_state=0), "random"),
    ],
)
def test_the_split_is_cautious_just_where_rows_belong_together(make, expected, seed):
    assert arrangement(planned(make(np.random.default_rng(seed)))) == expected


def test_two_measured_inputs_beside_a_label_are_not_taken_for_near_copies():
    for seed in range(12):
        rng = np.random.default_rng(seed)
        x = rng.uniform(0, 1, (60, 2))
        frame = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "kind": rng.choice(["p", "q"], 60), "y": x.prod(axis=1)})
        assert arrangement(planned(frame)) == "random"


def test_a_design_with_centre_points_keeps_its_random_split():
    x = np.array([*product([-1, 1], repeat=3), *1.68 * np.eye(3), *-1.68 * np.eye(3), *np.zeros((6, 3))])
    assert arrangement(planned(table(x, np.arange(20) % 3 / 50))) == "random"


@pytest.mark.parametrize("dates", [4, 6, 8, 10])
def test_every_seed_tests_later_rows_where_many_rows_share_a_date(dates):
    wave = np.arange(ROWS) * dates // ROWS
    frame = independent(np.random.default_rng(0)).assign(when=pd.date_range("2020", periods=dates, freq="MS")[wave])
    plan = planned(frame.assign(y=frame["y"] + wave))
    spec, data = plan.table_of(plan.experiments[0].spec)
    parts = [spec.split.rows(data, seed) for seed in range(spec.split.folds or 1)]
    assert all(wave[rows.train].max() < wave[rows.test].min() for rows in parts)
    assert len({row for rows in parts for row in rows.test}) == sum(len(rows.test) for rows in parts)


def test_a_repeated_factorial_with_centre_points_keeps_its_random_split():
    x = np.array([*product([-1.0, 1.0], repeat=3)] * 2 + [(0, 0, 0)] * 4)
    assert arrangement(planned(table(x, 5 * x.prod(axis=1) + np.arange(20) / 100))) == "random"


def test_init_shows_both_errors_and_writes_the_choice():
    write("t.csv", units(np.random.default_rng(0)).to_csv(index=False))
    shown = " ".join(cli("init", "t.csv", "--target", "y").err.split())
    known, new = (float(shown.partition(words)[2].split()[0]) for words in ("an RMSE of ", "known ones, and of "))
    assert (1.25 * known < new, "for a new 'c'" in shown, "group: false" in shown) == (True, True, True)
    config = yaml.safe_load(Path("configs/t.yaml").read_bytes())
    assert (config["split"]["group"], "c" in config["dataset"]["inputs"]) == ("c", False)
    done = cli("run", "configs/t.yaml", "--seeds", 2, "--set", "algorithms=lm", "--jobs", 1, "--no-figures")
    assert "for values of 'c' that the model has not seen" in " ".join(done.out.split())


def test_a_column_that_may_be_a_factor_or_name_units_is_asked_about():
    frame = lots_with_effects(np.random.default_rng(0))
    with pytest.raises(UserError, match=r"group: c.*group: false"):
        planned(frame)
    plan = planned(frame, split={"group": False})
    assert (arrangement(plan), plan.experiments[0].doubts) == ("random", ())


@pytest.mark.parametrize("make", [units, near_copies, wandering])
def test_a_typed_split_is_obeyed_and_the_audit_says_what_it_costs(make):
    plan = planned(make(np.random.default_rng(0)), split={"test": 0.2, "validation": 0})
    assert (arrangement(plan), plan.experiments[0].doubts[0].kind) == ("random", "split_apart")


@pytest.mark.parametrize(("split", "is_said"), [({"test": 0}, False), ({"test": 16, "shuffle": False}, True)])
def test_the_study_is_said_to_report_on_new_units_just_if_it_tests_them(split, is_said):
    plan = planned(units(np.random.default_rng(0)).rename(columns={"c": "patient"}), split=split)
    assert ("kept_together" in [note.kind for note in plan.experiments[0].notes]) == is_said


def test_a_split_in_file_order_is_not_said_to_part_units():
    plan = planned(units(np.random.default_rng(0)), split={"folds": 5, "shuffle": False, "group": False})
    assert "split_apart" not in [doubt.kind for doubt in plan.experiments[0].doubts]


def test_beside_a_test_table_init_does_not_say_which_kind_of_error_is_reported():
    frame = units(np.random.default_rng(0))
    write("t.csv", frame.drop(frame.index[::4]).to_csv(index=False))
    write("test.csv", frame[::4].to_csv(index=False))
    said = " ".join(cli("init", "t.csv", "--target", "y", "--test-file", "test.csv").err.split())
    assert ("reports the second kind" in said, "depends on the rows of the test table" in said) == (False, True)


def test_of_several_targets_the_one_whose_error_rises_is_shown():
    rng = np.random.default_rng(0)
    write("t.csv", units(rng).assign(a=rng.normal(size=ROWS)).to_csv(index=False))
    assert "For 'y', a quick model" in " ".join(cli("init", "t.csv", "--target", "a", "--target", "y").err.split())


def test_only_gaps_in_rows_that_stay_are_counted():
    frame = independent(np.random.default_rng(0))
    frame.loc[[0, 1], "x0"] = np.nan
    write("t.csv", frame[:90].to_csv(index=False))
    write("test.csv", pd.concat([frame[:10], frame[90:]]).to_csv(index=False))
    dataset = {"file": "t.csv", "test_file": "test.csv", "target": "y"}
    notes = make_plan({"dataset": dataset, "algorithm": "lm"}, {}).experiments[0].notes
    assert [note.count for note in notes if note.kind == "filled"] == [2]


def test_a_sweep_of_inputs_and_its_order_do_not_change_the_split():
    rng = np.random.default_rng(0)
    sample = np.arange(ROWS) // 3
    frame = table(rng.uniform(-1, 1, (ROWS, 3))[sample], rng.normal(0, 1, ROWS)[sample], room=rng.normal(size=ROWS))
    lists = [["x0", "x1", "x2", "room"], ["x0", "room"]]
    plans = [planned(frame, sweep={"dataset.inputs": order}) for order in (lists, lists[::-1])]
    assert {job.key for job in plans[0].jobs} == {job.key for job in plans[1].jobs}
    for job in plans[0].jobs:
        train, _, test = job.spec.problem.split.rows(plans[0].supplies.datasets[job.spec.problem.key], 0)
        assert not set(sample[train]) & set(sample[test])


def test_a_separate_test_table_has_no_say():
    rng = np.random.default_rng(0)
    write("test.csv", pd.concat([near_copies(rng)] * 3).to_csv(index=False))
    entry = {"file": "t.csv", "target": "y", "test_file": "test.csv"}
    assert arrangement(planned(independent(rng), dataset=entry)) == "random"


@pytest.mark.parametrize(
    ("make", "dropped", "fewest", "most"),
    [(near_copies, [], 38, 40), (wandering, [], 2, 18), (units, [], 15, 15), (units, ["c"], 15, 15)],
)
def test_rows_of_a_test_table_that_belong_together_count_as_one_piece_of_evidence(make, dropped, fewest, most):
    rng = np.random.default_rng(0)
    training = make(rng)
    write("test.csv", make(rng).drop(columns=dropped).to_csv(index=False))
    entry = {"file": "t.csv", "target": "y", "test_file": "test.csv"}
    plan = planned(training, dataset=entry, split={"group": "c"} if dropped else {})
    spec, data = plan.table_of(plan.experiments[0].spec)
    assert fewest <= len(set(spec.split.blocks(data)[ROWS:])) <= most


@pytest.mark.parametrize("tested", [slice(0, 40), slice(None, None, 3)])
def test_a_test_table_is_cut_into_even_stretches_whatever_its_dates(tested):
    frame = dated(np.random.default_rng(0))
    write("test.csv", frame[tested].to_csv(index=False))
    entry = {"file": "t.csv", "target": "y", "test_file": "test.csv"}
    plan = planned(frame.drop(frame[tested].index), dataset=entry, split={"by_time": True})
    spec, data = plan.table_of(plan.experiments[0].spec)
    sizes = np.bincount(spec.split.blocks(data)[-40:])
    assert len(sizes) > 4 and np.ptp(sizes) <= 1


def test_the_levels_of_one_measured_input_are_no_samples():
    plan = planned(set_and_then_measured(np.random.default_rng(0)), split={"group": "near copies"})
    assert len(set(plan.table_of(plan.experiments[0].spec)[1].repeats.values)) > 100


@pytest.mark.parametrize("names", [["A", "B", "C"], [1, 2, 3]])
def test_units_that_are_stacked_in_one_series_stop_with_that_cause(names):
    cycle = np.tile(np.arange(1, 41), 3)
    write(
        "t.csv", pd.DataFrame({"cycle": cycle, "cell": np.repeat(names, 40), "y": 100 - cycle / 7}).to_csv(index=False)
    )
    done = cli("init", "t.csv", "--target", "y", "--lags", 3)
    assert (done.code, "'cell'" in done.err, "several series" in done.err) == (2, True, True)


def test_test_rows_that_equal_training_rows_only_by_chance_stay_and_their_gaps_are_counted():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.choice([*range(12), np.nan], 300), "b": rng.choice(["p", "q", "r"], 300)})
    frame["y"] = rng.choice(["yes", "no"], 300)
    write("test.csv", frame[240:].to_csv(index=False))
    [data] = planned(frame[:240], dataset={"file": "t.csv", "target": "y", "test_file": "test.csv"}).data.values()
    assert data.dataset.fixed_test == 60
    assert [note.count for note in data.notes if note.kind == "filled"] == [frame["a"].isna().sum()]


def test_the_quick_models_trees_are_scikit_learns_forest():
    rng = np.random.default_rng(0)
    inputs, outputs, new = rng.random((40, 3)), rng.random((40, 2)), rng.random((9, 3))
    forest = ExtraTreesRegressor(20, random_state=0).fit(inputs, outputs)
    assert _by_trees(inputs, outputs, new) == pytest.approx(forest.predict(new))


def test_short_logs_and_few_units_are_found_and_short_sorted_tables_are_left_alone():
    def share(structure, change=lambda frame: frame):
        frames = (tables(Traits(structure, 24, "numbers"), draw)[0] for draw in range(8))
        return np.mean([loses_random_split(change(frame)) for frame in frames])

    assert min(share("wandering"), share("units")) >= 0.75
    assert share("independent", lambda frame: frame.sort_values("y")) == 0


def test_a_repeated_simplex_lattice_keeps_its_random_split():
    blends = np.array([shares for shares in product([0, 0.5, 1], repeat=3) if sum(shares) == 1]).repeat(3, axis=0)
    y = np.repeat([11, 15, 9, 10, 16, 17], 3) + np.random.default_rng(0).normal(0, 0.5, 18)
    assert arrangement(planned(pd.DataFrame(blends, columns=[*"abc"]).assign(y=y))) == "random"


def test_a_design_that_is_listed_along_the_edge_of_its_region_is_no_log():
    angles = np.arange(16) * np.pi / 8
    frame = pd.DataFrame({"a": np.cos(angles), "b": np.sin(angles), "y": np.cos(3 * angles) + angles}).round(3)
    assert arrangement(planned(frame)) == "random"


def test_a_replicated_design_keeps_its_replicates_together_but_never_loses_its_whole_centre():
    edges = [point for point in product((-1.0, 0.0, 1.0), repeat=3) if point.count(0) == 1]
    runs = np.array([*edges, *[(0, 0, 0)] * 3] * 2)
    data = Dataset(tuple(map(Column, "abc", runs.T)), (Column("y", np.arange(30.0)),))
    assert sorted(np.bincount(samples_of(data))) == [1] * 6 + [2] * 12


def test_the_share_between_units_does_not_depend_on_how_a_sample_numbers_them():
    values, units = np.array([1.0, 2, 5, 6, 9, 11]), np.array([0, 0, 1, 1, 2, 2])
    assert share_between(values, 1000 * units) == pytest.approx(1 - (0.5 + 0.5 + 2) / 3 / values.var(ddof=1))

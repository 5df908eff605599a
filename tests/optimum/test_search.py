"""The search finds the known optimum of a formula, under each kind of condition."""

import re
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter
from scipy.stats import binomtest

import nnbench
from nnbench import UserError
from nnbench.data.ties import Tie, find_ties
from nnbench.optimum.find import find_settings
from nnbench.optimum.measured import read_measured
from nnbench.optimum.options import SettingsOptions
from nnbench.optimum.predictions import _normal_quantile, _wilson
from nnbench.optimum.result import BestSettings
from nnbench.optimum.space.ties import balanced
from nnbench.report.wording import Words
from tests.helpers import ROOT


def kinds(settings):
    return [remark.kind for remark in settings.found.remarks]


def strength(x):
    return 50 - 20 * (x["a"] - 0.6) ** 2 - 0.1 * (x["n"] - 6.3) ** 2 + 2 * (x["kind"] == "wet")


def cost(x):
    return 10 * x["a"] + 0.1 * x["n"]


@pytest.fixture
def process(committee):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": rng.random(80), "n": rng.integers(1, 11, 80), "kind": rng.choice(["dry", "wet"], 80)})
    table = table.assign(y=strength, cost=cost)
    model = committee(table, lambda x: [strength(x), cost(x)], targets=2, error=0.01)
    return lambda **options: nnbench.optimize(model, table, **({"count": 1} | options))


@pytest.fixture
def mixture(committee):
    def quality(x):
        return -((x["A"] - 60) ** 2 + (x["B"] - 30) ** 2 + (x["C,fine"] - 40) ** 2) / 100

    shares = 100 * np.random.default_rng(0).dirichlet([3, 3, 3], 150)
    table = pd.DataFrame(shares.round(1), columns=["A", "B", "C,fine"]).assign(y=quality)
    model = committee(table, quality, error=0.001)
    return lambda **options: nnbench.optimize(model, table, **({"maximize": "y", "count": 1} | options))


def test_labels_and_whole_numbers(process):
    found = process(maximize="y")
    first = found.table.iloc[0]
    assert (first["a"], first["n"], first["kind"]) == (pytest.approx(0.6, abs=0.02), 6, "wet")
    assert first["low y"] < first["predicted y"] == pytest.approx(strength(first)) and first["high y"] > strength(first)
    assert "whole" in kinds(found)
    freed = process(maximize="y", step={"n": 0.1}, anywhere=True)
    assert freed.table["n"][0] == 6.3
    assert "whole" not in kinds(freed)


def test_a_setting_past_the_training_range_is_not_said_to_be_at_its_edge(process):
    found = process(maximize="cost", range={"a": "1.1:1.2"}, fix={"n": 5})
    assert "outside" in kinds(found) and "edge" not in kinds(found)


def test_a_single_centre_point_gives_no_optimum_between_the_levels(committee):
    def dome(x):
        return 50 + 2 * x["a"] + x["b"] - 2 * x["a"] ** 2 - 2 * x["b"] ** 2

    table = pd.DataFrame([(-1, -1), (-1, 1), (1, -1), (1, 1), (0, 0)] * 3, columns=["a", "b"])
    table = table.assign(block=np.arange(15) // 5 + 1, y=dome)
    found = nnbench.optimize(committee(table, dome, error=0.01), table, maximize="y", count=1)
    assert found.table[["a", "b"]].iloc[0].tolist() == [1, 1]
    assert {"only_ends", "nothing_better"} <= {*kinds(found)} and found.found.best_rows[0].inputs[:2] == (0, 0)


@pytest.mark.parametrize(("fixed", "is_guess"), [({"a": 0}, True), ({"a": 1}, False)])
def test_a_setting_between_two_levels_has_no_interval_and_no_verdict(committee, fixed, is_guess):
    table = pd.DataFrame([(-1, -1), (-1, 1), (1, -1), (1, 1), (0, 0)] * 3, columns=["a", "b"]).eval("y = a + b")
    found = nnbench.optimize(committee(table, lambda x: x["a"] + x["b"], error=0.01), table, maximize="y", fix=fixed)
    assert (kinds(found)[0] == "between_levels", found.table["low y"].isna().all()) == (is_guess, is_guess)


def test_a_row_that_only_comes_near_a_sum_does_not_meet_it(process):
    first = np.random.default_rng(0)
    total = round(first.random(80)[0] + first.integers(1, 11, 80)[0], 2) + 0.01
    assert "No measured row meets" in process(maximize="y", sum=f"a,n={total}").notes[0]


def test_a_requirement_that_fails_names_the_inputs_that_were_kept_whole(process):
    with pytest.raises(UserError, match="with whole numbers for n"):
        process(maximize="y", require="y>=60")


def test_fixed_values_and_ranges_also_choose_the_best_row(process):
    found = process(maximize="Y", fix=["kind=DRY"], range={"a": "0.1:0.3", "n": [7.5, None]})
    first, row = found.table.iloc[0], found.found.best_rows[0]
    assert (first["a"], first["n"], first["kind"]) == (pytest.approx(0.3, abs=0.005), 8, "dry")
    assert row.meets_conditions and row.inputs[0] <= 0.3 and row.inputs[1] >= 8 and row.inputs[2] == "dry"
    assert "No measured row meets" in process(maximize="y", fix={"a": 0.5}).notes[0]


def test_a_requirement_is_met_with_a_margin_or_else_without(process):
    found = process(maximize="y", require="cost ≤ 4").table.iloc[0]
    assert 3.9 < cost(found) < 4
    narrow = process(maximize="y", require=["cost<=4", "cost>=3.999"])
    assert 3.999 <= narrow.table["predicted cost"][0] <= 4
    assert "no_margin" in kinds(narrow)
    assert process(maximize="y", require="n<5").table["n"][0] == 4


def test_an_input_can_be_the_goal(process):
    first = process(minimize="a", require="y>=50").table.iloc[0]
    assert first["a"] == pytest.approx(0.6 - (1.991 / 20) ** 0.5, abs=0.01)


@pytest.mark.parametrize(("lower_peak", "places"), [(0.99, [0.2, 0.8]), (0.7, [0.2])])
def test_a_further_setting_is_listed_only_if_it_is_worth_an_experiment(committee, lower_peak, places):
    def peaks(x):
        return np.exp(-60 * (x["a"] - 0.2) ** 2) + lower_peak * np.exp(-60 * (x["a"] - 0.8) ** 2) + 0.001 * x["b"]

    table = pd.DataFrame({"a": np.tile([0, 0.1, 0.3, 0.4, 0.6, 0.7, 0.9, 1], 2), "b": np.repeat([0.1, 0.9], 8)})
    table = table.assign(y=peaks)
    found = nnbench.optimize(committee(table, peaks, error=0.02), table, maximize="y", count=4)
    assert found.table["a"].tolist() == pytest.approx(places, abs=0.02)


def test_coded_levels_are_continuous_and_a_gain_beyond_the_rows_widens_the_interval(committee):
    def dome(x):
        return 10 - 4 * (x["A"] - 0.5) ** 2 - 4 * (x["B"] + 0.5) ** 2

    table = pd.DataFrame([[a, b] for a in (-1, 0, 1) for b in (-1, 0, 1)], columns=["A", "B"]).assign(y=dome)
    a, b, predicted, low, high = nnbench.optimize(committee(table, dome, error=0.01), table, maximize="y").table.iloc[0]
    assert (a, b) == pytest.approx((0.5, -0.5), abs=0.02)
    assert (predicted - low, high - predicted) == pytest.approx((0, 10 - table["y"].max()), abs=0.05)


@pytest.mark.parametrize("limit", [{"sum": "a,n<=4.5"}, {"require": "a + n <= 4.5"}])
def test_a_limit_on_a_sum(process, limit):
    first = process(maximize="y", anywhere=True, **limit).table.iloc[0]
    assert (first["a"], first["n"]) == (pytest.approx(0.5, abs=0.01), 4)
    with pytest.raises(UserError, match="only inputs can be added"):
        process(maximize="y", require="a+cost<=3")


def test_an_open_range_takes_in_measured_rows_that_the_model_was_not_trained_on(committee):
    table = pd.DataFrame({"a": np.linspace(0.05, 2, 40)}).eval("y = 3 * a")
    found = nnbench.optimize(
        committee(table[:20], lambda x: 3 * x["a"]), table, maximize="y", range={"a": "0.5:"}
    ).found
    assert found.best_rows[0].inputs == (2.0,)


def test_a_row_that_lies_on_a_limit_meets_it(committee):
    table = pd.DataFrame({"a": [0.1, 0.1, 0.2, 0.4, 0.4, 0.0], "b": [0.2, 0.1, 0.4, 0.0, 0.3, 0.0]}).eval(
        "y = a + 2 * b"
    )
    model = committee(table, lambda x: x["a"] + 2 * x["b"], error=0.001)
    rows = [
        nnbench.optimize(model, table, maximize="y", require=f"a+b{sign}0.3").found.best_rows for sign in ("<=", "<")
    ]
    assert [row.inputs for (row,) in rows] == [(0.1, 0.2), (0.1, 0.1)]


def test_the_seven_runs_of_a_simplex_centroid_stay_a_mixture_and_nothing_lies_beyond_a_pure_one(committee):
    shares = [*np.eye(3), *(1 - np.eye(3)) / 2, [0.333] * 3]
    table = pd.DataFrame(shares, columns=["A", "B", "C"]).assign(block=1).eval("y = A + 3 * B")
    settings = nnbench.optimize(committee(table, lambda x: x["A"] + 3 * x["B"], error=0.001), table, maximize="y")
    assert settings.table[["A", "B", "C"]].iloc[0].tolist() == pytest.approx([0, 1, 0], abs=0.002)
    assert ("tie" in kinds(settings), "edge" in kinds(settings)) == (True, False)


def test_the_best_row_of_several_targets_is_said_to_be_a_complete_one(process, mixture):
    assert ["lack one of the targets" in str(each.notes) for each in (process(maximize="y"), mixture())] == [
        True,
        False,
    ]


def test_two_goals_give_the_known_front(process):
    front = process(maximize="y", minimize="cost", count=4, anywhere=True).table
    assert len(front) == 4
    assert (front[["predicted y", "predicted cost"]].diff()[1:] < 0).all(axis=None)
    grid = pd.MultiIndex.from_product([np.linspace(0, 1, 1001), range(1, 11), ["wet"]], names=["a", "n", "kind"])
    grid = grid.to_frame()
    for _, setting in front.iterrows():
        assert strength(setting) > strength(grid[cost(grid) <= cost(setting)]).max() - 0.1


def test_shares_add_up_unasked(mixture):
    found = mixture()
    first = found.table.iloc[0, :3]
    assert first.sum() == pytest.approx(100, abs=1e-9)
    assert first.tolist() == pytest.approx([50, 20, 30], abs=0.5)  # the foot of the perpendicular
    assert "A + B + C,fine = 100" in found.notes[-1]
    held = mixture(fix={"B": 30}, sum="A,B,C,fine=100", step={"A": 2}).table.iloc[0, :3]
    assert held.tolist() in ([44, 30, 26], [46, 30, 24])


def test_anywhere_leaves_the_data_and_says_so(mixture):
    found = mixture(anywhere=True)
    assert found.table.iloc[0, :3].tolist() == pytest.approx([60, 30, 40], abs=0.1)
    assert found.table["distance from the data"][0] > 5
    assert {"far", "ignored_tie"} <= {*kinds(found)}


def test_linked_inputs_keep_the_search_from_where_the_model_is_wrong(committee):
    rng = np.random.default_rng(0)
    a = rng.random(60)
    table = pd.DataFrame({"a": a, "b": 3 * a + rng.normal(0, 0.03, 60), "c": rng.random(60), "y": a})
    model = committee(table, lambda x: x["a"] + 3 * (x["b"] - 3 * x["a"]) ** 2)
    near, far = (nnbench.optimize(model, table, maximize="y", count=1, anywhere=each) for each in (False, True))
    assert abs(near.table["b"][0] - 3 * near.table["a"][0]) < 0.15 < abs(far.table["b"][0] - 3 * far.table["a"][0])
    assert "edge" in kinds(near) and "far" not in kinds(near)
    widths = [each.table["high y"][0] - each.table["low y"][0] for each in (near, far)]
    assert widths[1] > 5 * widths[0]
    assert (
        near.table["predicted y"][0] - near.table["low y"][0] > near.table["high y"][0] - near.table["predicted y"][0]
    )


@pytest.mark.parametrize(
    ("peak", "luck", "error", "expected"),
    [
        (0.25, 0, 0.01, "better"),
        (0.2, 0, 0.01, "nothing_better"),
        (0.25, 1, 0.01, "lucky_row"),
        (0.25, 0, 9, "weak_model"),
    ],
)
def test_the_comparison_with_the_best_row(committee, peak, luck, error, expected):
    def hill(x):
        return -10 * (x["a"] - peak) ** 2

    table = pd.DataFrame({"a": np.arange(11) / 10}).assign(y=hill)
    table.loc[2, "y"] += luck
    assert expected in kinds(nnbench.optimize(committee(table, hill, error=error), table, maximize="y", count=1))


def test_a_peak_that_the_model_flattens_holds_the_search_and_widens_the_interval(committee):
    def slope(x):
        return 0.3 * x["a"]

    table = pd.DataFrame({"a": np.arange(11) / 10}).assign(y=slope)
    table.loc[4, "y"] += 2
    first = nnbench.optimize(committee(table, slope, error=0.01), table, maximize="y", count=1).table.iloc[0]
    assert 0.4 <= first["a"] < 0.41
    assert first["low y"] > 0 and first["high y"] > table["y"].max()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"maximize": []}, "name what to improve"),
        ({"maximize": "z"}, "nothing called 'z'"),
        ({"maximize": "a"}, "'a' is an input"),
        ({"minimize": "y", "count": 2}, "a goal twice"),
        ({"minimize": ["cost", "a"]}, "3 goals are too many"),
        ({"maximise": "y"}, "Did you mean 'maximize'"),
        ({"fix": "a"}, "fix: cannot read 'a'"),
        ({"fix": ["a=1", "a=0"]}, "given twice"),
        ({"fix": {"a": "much"}}, "'much' is none"),
        ({"fix": {"a": 9}}, "knows nothing of 9"),
        ({"fix": {"kind": "damp"}}, "no label 'damp'"),
        ({"fix": {"a": 0.5, "n": 2, "kind": "wet"}}, "every input is fixed"),
        ({"fix": {"a": 0.5}, "range": "a=0:1"}, "both `fix` and `range`"),
        ({"range": "a=0.9:0.1"}, "lower end first"),
        ({"range": "n=2.2:2.8"}, "none lies between"),
        ({"range": "kind=0:1"}, "holds labels"),
        ({"require": "cost=4"}, "cannot read 'cost=4'"),
        ({"require": "cost<=-1", "anywhere": True}, "'cost' goes no lower than 0.128"),
        ({"require": ["cost<=2", "y>=51"]}, "each can be met alone"),
        ({"sum": "a,n=50"}, "these inputs give 1.0"),
        ({"sum": "a,n=5.5", "step": "a=0.2"}, "with these ranges and steps"),
        ({"interval": 0.999}, "cannot give a level"),
    ],
)
def test_what_cannot_be_done_names_its_cause(process, options, message):
    with pytest.raises(UserError, match=message):
        process(**({"maximize": "y"} | options))


def test_the_surface_shows_the_two_leading_inputs_and_the_answer_can_be_stored(committee):
    def plane(x):
        return 0.1 * x["a"] + 5 * x["b"] - 2 * x["c"]

    table = pd.DataFrame(np.random.default_rng(0).random((40, 3)), columns=[*"abc"]).assign(y=plane)
    model = committee(table, plane)
    found = find_settings(model, read_measured(model, table, {}), SettingsOptions.parse({"maximize": "y", "count": 1}))
    surface = found.surface
    assert (surface.across, surface.up) == (1, 2)
    corner = {"a": found.settings[0].inputs[0], "b": table["b"].max(), "c": table["c"].min()}
    assert surface.predicted[0][-1] == pytest.approx(plane(corner))
    adapter = TypeAdapter(BestSettings)
    assert adapter.validate_json(adapter.dump_json(found)) == found


def test_ties_are_found_through_rounding_and_only_where_they_hold():
    rng = np.random.default_rng(0)
    shares = (rng.dirichlet([200, 60, 30, 0.5], 50) * 100).round(3)
    other = rng.random((50, 2)) * [1e-4, 7]
    rows = np.column_stack([other[:, 0], shares, other[:, 1], other[:, 1] + shares[:, 1]])
    ties = find_ties(rows, list(range(7)))
    assert len(ties) == 2
    expected = [[0, 1, 1, 1, 1, 0, 0, 100], [0, 0, 1, 0, 0, 1, -1, 0]]
    assert np.linalg.matrix_rank([*expected, *([*tie.signs, tie.total] for tie in ties)]) == 2
    assert find_ties(rng.random((12, 6)), list(range(6))) == find_ties(rows[:9], list(range(7))) == []


@given(st.lists(st.floats(-50, 150), min_size=3, max_size=3), st.floats(15, 150))
def test_any_point_is_balanced_within_its_ranges(point, total):
    low, high = np.array([0.0, 10, 5]), np.array([100.0, 45, 5])
    (setting,) = balanced(np.array([point]), [Tie(np.ones(3), total)], low, high)
    assert setting.sum() == pytest.approx(total) and (low <= setting).all() and (setting <= high).all()


def test_wilson_s_interval_is_scipy_s():
    expected = binomtest(11, 13).proportion_ci(0.9, "wilson")
    assert _wilson(np.array(11 / 13), np.array(13), _normal_quantile(0.9)) == pytest.approx(tuple(expected))


def test_every_remark_has_its_words():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "nnbench/optimum").glob("*.py"))
    used = set(re.findall(r'(?:Remark\(|_on_tie\(|kind = )"(\w+)"', source))
    assert len(used) > 12
    assert [
        kind for kind in used if not any(Words().has(f"settings.{part}.{kind}") for part in ("remark", "condition"))
    ] == []


def test_a_mixture_design_in_whole_percents_has_its_sum():
    rows = {each for shares in ((100, 0, 0), (50, 50, 0), (33, 33, 33), (67, 17, 17)) for each in permutations(shares)}
    [tie] = find_ties(np.array(sorted(rows), float), range(3))
    assert (tie.signs.tolist(), tie.total) == ([1, 1, 1], 100)


def test_a_small_difference_of_two_inputs_stays_near_those_that_were_measured(committee):
    rng = np.random.default_rng(0)
    inlet = rng.uniform(20, 200, 40).round(2)
    table = pd.DataFrame({"inlet": inlet, "outlet": inlet + rng.uniform(0, 0.6, 40).round(2)})

    def rise(x):
        return x["outlet"] - x["inlet"]

    table = table.assign(y=rise)
    found = nnbench.optimize(committee(table, rise, error=0.001), table, maximize="y", count=1)
    assert 0.5 < rise(found.table)[0] < 0.9


def test_the_surface_of_a_small_design_shows_the_leading_inputs_in_any_order_of_its_rows(committee):
    def plane(x):
        return 1.0 * x["a"] + 1.5 * x["b"] + 1.6 * x["c"]

    design = pd.DataFrame(np.indices((3, 3, 3)).reshape(3, -1).T[::2] / 2, columns=[*"abc"]).assign(y=plane)
    for seed in range(6):
        table = design.sample(frac=1, random_state=seed, ignore_index=True)
        model, options = committee(table, plane), SettingsOptions.parse({"maximize": "y", "count": 1})
        surface = find_settings(model, read_measured(model, table, {}), options).surface
        assert {surface.across, surface.up} == {1, 2}

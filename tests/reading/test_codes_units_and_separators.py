"""Values that are none, numbers that hide in words, and separators that also stand within cells."""

import numpy as np
import pytest

from nnbench import UserError
from tests.helpers import write
from tests.tables import load, new_rows, text, xlsx

RAIN = np.random.default_rng(0).exponential(10, 60).round(1).tolist()


def table(cells):
    return [["x", "y"], *zip([*cells, *RAIN[len(cells) :]], RAIN, strict=True)]


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        ([8888], "8888"),
        ([8888, 9999], "8888, 9999"),
        ([999.9], "999.9"),
        ([-9999, 32766], "-9999, 32766"),
        ([12345] * 3, "12345"),
    ],
)
def test_far_codes_stop_and_the_advice_names_all_of_them(cells, codes):
    with pytest.raises(UserError, match=rf"`missing: \[{codes}\]`"):
        load(write("t.csv", text(table(cells))), "y")


def test_one_code_that_is_listed_does_not_excuse_another():
    file = write("t.csv", text(table([8888, 9999])))
    with pytest.raises(UserError, match=r"`missing: \['9999', 8888\]`.*`real: \[8888\]`"):
        load(file, "y", missing=9999)
    loaded = load(file, "y", missing=9999, real=8888)
    for column in (loaded.data.inputs[0], new_rows(loaded, file).columns[0]):
        np.testing.assert_equal(column.values[:2], [8888, np.nan])


@pytest.mark.parametrize("cells", [[12345], [200] * 5, [0, 1, 10, 1000] * 15])
def test_an_outlier_a_cap_and_doses_are_no_codes(cells):
    assert load(write("t.csv", text(table(cells))), "y").data.inputs[0].values[0] == cells[0]


@pytest.mark.parametrize("keys", [{}, {"inputs": "x"}])
@pytest.mark.parametrize("cells", [[f"0.{10 + k % 20}K" for k in range(60)], [f"{k % 15} mg" for k in range(60)]])
def test_numbers_with_a_unit_do_not_become_categories(cells, keys):
    file = write("t.csv", text(table(cells)))
    with pytest.raises(UserError, match=r"cell A2.*unit in the header.*`categorical`"):
        load(file, "y", **keys)
    assert len(load(file, "y", categorical="x").data.inputs[0].labels) == len(set(cells))


@pytest.mark.parametrize(
    ("header", "line", "value"),
    [
        ("Day;Hour;y", "13.03.2024;{k:02}:00;20.9{k:02},5", 20900.5),
        ("town;kind;y", "Ulm;new;{k},5", 0.5),
        ("when,y", "13 01 2024 {k:02}:00,{k}.5", 0.5),
        ("a,tags,y", "{k},red;blue,{k}.5", 0.5),
        ("day a y", "2024-01-13 1,{k} {k},5", 0.5),
        ("y", "{k},5", 0.5),
    ],
)
def test_the_separator_and_the_decimal_mark_are_decided_together(header, line, value):
    file = write("t.csv", "\n".join([header, *(line.format(k=k) for k in range(24))]))
    assert load(file, "y", series=True, time=False).data.targets[0].values[:2].tolist() == [value, value + 1]


def test_a_model_remembers_the_separator_the_encoding_and_the_sheet_where_they_fit():
    rows = [["溫度", "產率"], *table([])[1:]]
    plain = write("plain.csv", text(rows))
    for file, keys in (
        (write("t.txt", text(rows, "#").encode("big5")), {"separator": "#", "encoding": "big5"}),
        (write("t.xlsx", xlsx(table([1, 2]), Second=rows)), {"sheet": "Second"}),
    ):
        loaded = load(file, "產率", **keys)
        assert [new_rows(loaded, each).columns[0].values.tolist() for each in (file, plain)] == [RAIN, RAIN]


def test_a_long_table_of_numbers_under_a_short_gbk_header():
    rows = [[2010 + k // 360, k // 30 % 12 + 1, k % 30 + 1, k % 37 - 5, k % 23 - 9] for k in range(4000)]
    file = write("t.csv", text([["年", "月", "日", "最高温度", "最低温度"], *rows]).encode("gbk"))
    assert load(file, "最高温度").keys["encoding"] == "gb18030"


def test_valid_utf_8_is_read_as_that_although_it_could_be_gbk():
    rows = [["水泥", "cure", "y"], [1, "Gaë Gärâ-Liçnôtü", 2.5], *([k, "steam", k / 3] for k in range(30))]
    assert "Gaë Gärâ-Liçnôtü" in load(write("t.csv", text(rows)), "水泥").data.inputs[0].labels

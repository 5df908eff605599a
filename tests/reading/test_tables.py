import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnbench import UserError
from nnbench.notes import Note
from nnbench.table_files.cells import number
from tests.helpers import study, write
from tests.tables import NAMES, ROWS, TABLE, VALUES, load, mat, matrix, text, with_cell, xls, xlsx

WESTERN = text([["Größe", "NO", "Débit", "Qualität"], *ROWS, [""] * 4], ";", "\r\n").replace(".", ",")
WAYS = {
    "plain.csv": (text(TABLE), {}),
    "bom.csv": (text(TABLE, end="\r\n").encode("utf-8-sig"), {}),
    "gbk.csv": (text(TABLE).encode("gbk"), {}),
    "big5.csv": (
        text([["溫度", "壓力", "流量", "產率"], *ROWS]).encode("big5"),
        {"encoding": "big5", "target": "產率"},
    ),
    "unicode.txt": (text(TABLE, "\t", "\r\n").encode("utf-16"), {}),
    "limits.txt": (text([["上限", "下限", "浓度", "产率"], *ROWS], "\t").encode("utf-16"), {}),
    "old-mac.csv": (text(TABLE, end="\r"), {}),
    "western.csv": (WESTERN.encode("cp1252"), {"target": "qualität"}),
    "quoted.csv": (text([[f'"{cell}\n"' for cell in row] for row in TABLE]), {}),
    "padded.csv": (text([[f'"{cell}"' for cell in row] for row in TABLE], ",   ").rstrip(), {}),
    "blanks.data": (text([[f"{a}   {b}  {c}", f"{d} "] for a, b, c, d in ROWS], "\t", "\r\n"), {"target": 4}),
    "titled.txt": ("Run 7 of the plant\n\n" + text(TABLE, " "), {}),
    "titled.csv": (
        text(
            [
                ["实验记录, 2024"],
                ["Operator:", "Li"],
                [],
                NAMES,
                ["T", "p", "q", "y"],
                *ROWS[:9],
                [],
                *ROWS[9:],
            ]
        ),
        {},
    ),
    "totals.csv": (
        text(
            [
                ["", *NAMES],
                *([f"s{k}", *row] for k, row in enumerate(ROWS)),
                ["合计", *VALUES.sum(axis=0).round(2)],
                ["see notes"],
            ]
        ),
        {},
    ),
    "pandas.csv": (text([[0, 1, 2, 3], *ROWS]), {"target": "3", "header": True}),
    "wavelengths.csv": (text([[900, 902, 904, "产率"], *ROWS]), {}),
    "plain.xlsx": (xlsx(TABLE, Empty=[]), {}),
    "bare.xlsx": (xlsx(ROWS), {"target": 4}),
    "two-headers.xlsx": (xlsx([["记录"], [], NAMES, ["T", "p", "q", "yield"], *ROWS]), {"target": "yield"}),
    "merged.xlsx": (
        xlsx([["输入", None, None, None, "输出"], *([*row[:3], None, row[3]] for row in ROWS)], ["A1:C1"]),
        {"target": "输出"},
    ),
    "turned.xlsx": (xlsx([["title"], *zip(*TABLE, strict=True)]), {}),
    "turned.csv": (text(VALUES.T.tolist()), {"target": 4, "transpose": True}),
    "part.xlsx": (
        xlsx([[1, 2], [3, 4]], Data=[["x"] * 7, *([9, *row, "x"] for row in TABLE)]),
        {"sheet": "data", "cells": "b2:e26"},
    ),
    "old.xls": (xls(TABLE), {}),
    "text.xls": (text(TABLE, "\t"), {}),
    "rows.mat": (mat(X=VALUES[:, :3], Y=VALUES[:, 3:], new_X=VALUES[:5, :3]), {"target": "Y"}),
    "columns.mat": (
        mat(P=VALUES[:, :3].T, T=VALUES[:, 3:].T, old=VALUES[:, 0]),
        {"target": "T", "inputs": "P"},
    ),
    "one.mat": (mat(data=VALUES), {"target": 4}),
}


@pytest.mark.parametrize("name", WAYS)
def test_one_table_reads_alike_however_it_is_saved(name):
    content, options = WAYS[name]
    assert (matrix(load(write(name, content), **options)) == VALUES).all()


def test_and_gives_identical_runs():
    datasets = [
        {"file": str(write(name, content)), "label": name, "target": "产率", **options}
        for name, (content, options) in WAYS.items()
    ]
    runs = study({"datasets": datasets, "algorithm": "pso-bp", "seeds": 1, "budget": {"iterations": 6}}).runs
    assert len(runs) == len(WAYS)
    assert len(runs[["loss", "test_rmse"]].drop_duplicates()) == 1


@pytest.mark.parametrize(
    ("separator", "mark", "encoding"),
    [(",", ".", "utf-8-sig"), (";", ",", "gbk"), (" ", ".", "utf-8"), ("\t", ".", "utf-16")],
)
def test_a_long_file_reads_to_the_last_bit(separator, mark, encoding):
    values = np.random.default_rng(1).normal(size=(1500, 4))
    rows = [[*row, "甲乙"[k % 2]] for k, row in enumerate(values.tolist())]
    rows[900][0] = "?"
    loaded = load(write("long.txt", text([[*NAMES, "菌种"], *rows], separator).replace(".", mark).encode(encoding)))
    values[900, 0] = np.nan
    np.testing.assert_array_equal(matrix(loaded)[:, [0, 1, 2, 4]], values)
    assert loaded.data.inputs[3].cells()[-2:] == ["甲", "乙"]


@pytest.mark.parametrize(
    ("word", "mark", "value"),
    [
        ("1,234.5", ".", 1234.5),
        ("1.234,5", ",", 1234.5),
        ("1 234,5", ",", 1234.5),
        ("12.3%", ".", 0.123),
        ("(7)", ".", -7),
        ("−１.５", ".", -1.5),
        ("¥40", ".", 40),
        ("1.5D3", ".", 1500),
        ("1,5", ".", np.nan),
        ("1_0", ".", np.nan),
        ("3-4", ".", np.nan),
    ],
)
def test_numbers_as_people_write_them(word, mark, value):
    np.testing.assert_equal(number(word, mark), value)


LONG = [NAMES, *ROWS * 30]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (text(with_cell(5, 1, "n.d")), {}, "cell B6 .* '压力' holds 'n.d'"),
        (text(with_cell(700, 3, "high", LONG)), {}, "cell D701 .* holds 'high'"),
        (text(with_cell(0, 1, "abc", ROWS)), {"target": 4}, "cell B1 .*header"),
        (text(with_cell(3, 0, "1e999")), {}, "cell A4"),
        (text(with_cell(5, 1, "1,234")), {}, "row 6 does not have the 4 cells"),
        (text(with_cell(600, 1, "1,234", LONG)), {}, "row 601 does not have the 4 cells"),
        (text(with_cell(5, 1, ""), " "), {}, "row 6 does not have the 4 cells"),
        (text(with_cell(5, 1, '"open')), {}, "line 6 .*quotation"),
        ("a;产率\n1,234;5\n2,345;6\n", {}, "decimals or thousands"),
        (text(TABLE), {"target": None}, "1 温度, 2 压力, 3 流量, 4 产率"),
        (text(TABLE), {"target": "产量"}, "no column '产量'"),
        (text(TABLE), {"target": 0}, "no column 0"),
        (text(TABLE), {"inputs": ["产率"]}, "both a target and an input"),
        (text(TABLE), {"sheet": "a"}, "does not apply"),
        (text([["a", "a", "b"], *VALUES[:, :3]]), {"target": "a"}, "several columns"),
        (text([[row[0], "", *row[1:]] for row in TABLE]), {"target": 3}, "column B"),
        (
            text([NAMES, *([*row[:3], k % 3 * 2] for k, row in enumerate(ROWS))]),
            {},
            "0, 2, 4, which may be classes",
        ),
        (
            text([NAMES, *([*row[:3], ["Yes", "yes", "no"][k % 3]] for k, row in enumerate(ROWS))]),
            {},
            "letter_case",
        ),
        (text(with_cell(5, 1, "78.5%")), {}, "cell B6 .* among numbers without %"),
        (text(with_cell(5, 1, -9999)), {}, "cell B6 .* a code for no value"),
        (text(with_cell(5, 1, "<0.01")), {}, "detection limit"),
        (text([NAMES, *([f"{row[0]}℃", *row[1:]] for row in ROWS)]), {}, "cell A2 .* unit in the header"),
        (text([NAMES, *(["" if k % 3 else row[0], *row[1:]] for k, row in enumerate(ROWS))]), {}, "every 3 rows"),
        (text(VALUES.T.tolist()), {"target": 4}, "If each column is a sample"),
        (text([NAMES]), {}, "no data rows"),
        ("", {}, "is empty"),
        (xlsx(TABLE, Other=TABLE), {}, "Sheet, Other"),
        (b"PK\x03\x04 cut short", {}, "workbook"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_what_is_wrong_or_ambiguous_is_named(content, options, message):
    with pytest.raises(UserError, match=message):
        load(write("table.csv", content), **options)


def test_roles():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "n": range(1, 41),
            "编号": rng.permutation(900)[:40],
            "day": pd.date_range("2016-1-1", periods=40).strftime("%Y/%m/%d"),
            "stamp": pd.date_range("2016-1-1", periods=40, freq="3D").strftime("%Y%m%d"),
            "name": [f"car {k}" for k in range(40)],
            "NO": rng.permutation(900)[:40],
            "wind": ["north", "none", None, "south"] * 10,
            "gap": ["?", 1.5, 2.5, "-"] + [3.5] * 36,
            "plant": [1, 2] * 20,
            "y": [None, *rng.normal(size=39)],
        }
    )
    loaded = load(write("t.csv", frame.to_csv(index=False)), "y", categorical="plant")
    assert dict(loaded.roles) == {
        "n": "left out: counts in ones, like row numbers",
        "编号": "left out: ids",
        "day": "time",
        "stamp": "left out: dates or times",
        "name": "left out: free text or ids",
        "NO": "input: number",
        "wind": "input: 3 categories (none, north, south), 10 missing",
        "gap": "input: number, 1 missing",
        "plant": "input: 2 categories (1, 2)",
        "y": "target: number",
    }
    assert Note("no_target", ("t.csv",), 1, (2,)) in loaded.notes
    assert [column.name for column in load("t.csv", "y", inputs=["n", 6]).data.inputs] == ["n", "NO"]


@pytest.mark.parametrize(
    ("name", "start", "role"),
    [
        ("温度", 1, "input"),
        ("time (h)", 0, "input"),
        ("cycle", 20, "input"),
        ("年份", 2001, "time"),
        ("试验", 1, "left out: counts"),
        ("No.", 20, "left out: counts"),
    ],
)
def test_whole_numbers_in_a_row_are_an_input_unless_they_number_the_rows(name, start, role):
    rows = [[name, *NAMES[1:]], *([start + k, *row[1:]] for k, row in enumerate(ROWS))]
    assert load(write("t.csv", text(rows))).roles[0][1].startswith(role)
    assert load(write("t.csv", text([row[::3] for row in rows]))).roles[0][1] == "input: number"


def test_long_ids_in_a_first_column_without_a_header_are_left_out():
    rng = np.random.default_rng(0)
    rows = [[rng.integers(10**6, 2 * 10**6), rng.integers(1, 10), 2 + 2 * (k % 2)] for k in range(60)]
    loaded = load(write("t.data", text(rows)), 3)
    assert [role for _, role in loaded.roles] == [
        "left out: ids",
        "input: number",
        "target: 2 classes (2, 4)",
    ]


def test_a_label_merged_over_rows_holds_for_each():
    rows = [["site", "y"], *([{0: "a", 12: "b"}.get(k), row[3]] for k, row in enumerate(ROWS))]
    assert (
        load(write("t.xlsx", xlsx(rows, ["A2:A13", "A14:A25"])), "y").data.inputs[0].cells() == ["a"] * 12 + ["b"] * 12
    )


def test_a_test_file_is_matched_by_name():
    write("test.xlsx", xlsx([row[::-1] for row in TABLE[:6]]))
    loaded = load(write("train.csv", text([NAMES, *ROWS[5:]])), test_file="test.xlsx")
    assert loaded.data.fixed_test == 5
    assert (matrix(loaded)[19:] == VALUES[:5]).all()


def test_test_variables_stand_for_the_inputs_and_the_target_in_any_order_in_the_file():
    train, test = VALUES[:19].T, VALUES[19:].T
    file = write("t.mat", mat(T_train=train[3:], P_train=train[:3], P_test=test[:3], T_test=test[3:]))
    options = {"target": "T_train", "inputs": "P_train"}
    assert (matrix(load(file, **options, test_variables=["P_test", "T_test"])) == VALUES).all()
    with pytest.raises(UserError, match="in this order"):
        load(file, **options, test_variables=["T_test", "P_test"])


def test_a_far_off_cell_is_refused_before_the_sheet_is_unpacked():
    with zipfile.ZipFile(io.BytesIO(xlsx(TABLE))) as original, zipfile.ZipFile("far.xlsx", "w") as changed:
        for name in original.namelist():
            far = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
            changed.writestr(name, original.read(name).replace(b"</sheetData>", far))
    with pytest.raises(UserError, match="cells in a table is past the limit"):
        load("far.xlsx")


CELLS = st.sampled_from(
    [
        "1",
        "2.5",
        "3,5",
        "1,234",
        "-7",
        "a",
        "A",
        "y",
        "",
        " ",
        "?",
        '"',
        "2024-01-02",
        "1e400",
        "合计",
        "5%",
        "\0",
    ]
)


def loads_or_refuses(path, **options):
    try:
        data = load(path, **options).data
    except UserError:
        return
    assert {len(column.values) for column in (*data.inputs, *data.targets)} == {data.rows}
    assert all(np.isfinite(column.values).all() for column in data.targets)


@settings(max_examples=200)
@given(
    st.lists(st.lists(CELLS, max_size=4), max_size=8),
    st.sampled_from(",;\t "),
    st.fixed_dictionaries(
        {"target": st.sampled_from(["y", "1", "2", ["1", "3"]])},
        optional={
            "header": st.sampled_from([True, False, 2]),
            "transpose": st.booleans(),
            "cells": st.sampled_from(["A2:B5", "C:A", "B:Z"]),
            "task": st.sampled_from(["regression", "classification"]),
            "test_file": st.just("t.csv"),
        },
    ),
)
def test_any_cells_give_a_data_set_or_a_users_error(rows, separator, options):
    loads_or_refuses(write("t.csv", text(rows, separator)), **options)


@settings(max_examples=150)
@given(
    st.sampled_from(["plain.csv", "unicode.txt", "plain.xlsx", "old.xls"]),
    st.integers(0, 6000),
    st.binary(max_size=20),
    st.booleans(),
)
def test_any_damage_gives_a_data_set_or_a_users_error(name, place, noise, cut):
    whole = write(name, WAYS[name][0]).read_bytes()
    place %= len(whole)
    loads_or_refuses(write(name, whole[:place] + noise + (b"" if cut else whole[place + len(noise) :])), target="产率")

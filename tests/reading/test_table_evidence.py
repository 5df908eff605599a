"""Nothing is dropped or retyped without evidence, and every stop names a key that settles it."""

import io
import struct
from itertools import product
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from nnbench import UserError
from nnbench.config.yaml_text import parse_yaml
from nnbench.data.dependence.candidates import Tie
from nnbench.notes import Note
from nnbench.report.wording import Words, catalogue
from tests.helpers import write
from tests.tables import NAMES, ROWS, TABLE, VALUES, load, mat, matrix, new_rows, text, with_cell, xlsx


def beside(cells, rows=ROWS):
    """The table with a first column `x`, whose cells come round and round."""
    return [["x", *NAMES], *([cells[k % len(cells)], *row] for k, row in enumerate(rows))]


def first(rows, **options):
    column = load(write("t.csv", text(rows, ";")), **options).data.inputs[0]
    return column.cells() if column.labels else column.values.tolist()


WHOLE = [[1, 2, 3, 4 + k] for k in range(24)]
LONG = ROWS * 30


@pytest.mark.parametrize(
    ("rows", "message", "key", "values"),
    [
        (beside(["None", 10, 20]), "may be 0.*`missing`", {"missing": "None"}, [np.nan, 10, 20]),
        (beside([9999, *range(300, 323)]), "`missing: \\[\\]`", {"missing": []}, [9999, 300]),
        (beside([-999, *range(20, 43)]), "`missing: \\[-999\\]`", {"missing": -999, "inputs": "x"}, [np.nan, 20]),
        (beside(["1.272", "910"], WHOLE), "`decimal`", {"decimal": ","}, [1272, 910]),
        (beside(["1.272", "910"], WHOLE), "`decimal`", {"decimal": "."}, [1.272, 910]),
        (beside(["control", "control", 10, 20, 40, 80]), "A2 .*`categorical`", {"categorical": "x"}, ["control"]),
    ],
)
def test_two_plausible_readings_stop_and_the_key_settles_them(rows, message, key, values):
    with pytest.raises(UserError, match=message):
        first(rows)
    np.testing.assert_equal(first(rows, **key)[: len(values)], values)


@pytest.mark.parametrize("rows", [ROWS, LONG], ids=["short", "long"])
@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["EU", "NA", "APAC"], {}),
        (["1E2", "1D2", "3E1"], {}),
        (["1.1", "1.10", "1.2"], {"categorical": "x"}),
        (["007", "7", "07"], {"categorical": "x"}),
        (["110101199001011231", "110101199001011232"], {"categorical": "x"}),
        (["good", "NA", "fair"], {"missing": []}),
    ],
)
def test_labels_stay_as_they_are_written(cells, options, rows):
    assert first(beside(cells, rows), **options) == cells * (len(rows) // len(cells))


def test_na_and_an_empty_cell_are_alike_among_ordinary_labels():
    assert first(beside(["good", "NA", "fair"])) == first(beside(["good", "", "fair"]))
    for absent in ("NA", ""):
        assert load(write("t.csv", text(beside([absent, "good", absent])))).roles[0][1] == "left out: mostly empty"


def test_classes_are_not_lost_or_merged():
    file = write("t.csv", text(beside(["EU", "NA", "APAC"])))
    with pytest.raises(UserError, match="`missing: \\[\\]`"):
        load(file, "x")
    assert [load(file, "x", missing=missing).data.rows for missing in ([], ["NA"])] == [24, 16]
    for labels in (["1.1", "1.10", "1.2"], ["1:10", "1:20", "1:40"]):
        assert (
            load(write("t.csv", text(beside(labels))), "x", task="classification").data.targets[0].cells() == labels * 8
        )


def test_a_column_of_0_and_1_for_each_class():
    rows = [["a", "b", "c", "x"], *([*np.eye(3, dtype=int)[k % 3], row[0]] for k, row in enumerate(ROWS))]
    write("test.csv", text(rows[:3]))
    data = load(write("t.csv", text(rows)), "1-3", task="classification", test_file="test.csv").data
    assert data.targets[0].cells() == list("abc" * 8 + "ab")


def test_a_late_letter_settles_the_encoding():
    rows = [["city", "x", "y"], *(["Bern" + " " * 5000, k % 7 / 2, k / 2] for k in range(1000)), ["Zürich", 1, 2]]
    assert load(write("t.csv", text(rows)), "y").data.inputs[0].labels == ("Bern", "Zürich")


def test_a_late_decimal_comma_holds_for_the_whole_file():
    rows = beside(["7.672", "3.136"], WHOLE * 30)
    assert set(first(rows)) == {7.672, 3.136}
    assert set(first(with_cell(700, 1, "10,5", rows))) == {7672, 3136}


@pytest.mark.parametrize("header", [[NAMES], [NAMES, ["°C", "bar", "L/h", "g"]]])
@pytest.mark.parametrize("row", [["ND", "ND", "ND", 8.08], ["ND"] * 4])
def test_a_first_row_of_words_is_no_header(header, row):
    with pytest.raises(UserError, match=f"row {len(header) + 1}.*detection limit"):
        load(write("t.csv", text([*header, row, *ROWS])))


def test_a_sample_called_like_the_target_does_not_turn_the_table():
    rows = beside([f"food {k}" for k in range(23)] + ["产率"])
    assert (matrix(load(write("t.csv", text(rows)))) == VALUES).all()


@pytest.mark.parametrize("separator", ["\t", " ", ","])
def test_row_names_as_r_writes_them(separator):
    def saved(names):
        return write(
            "t.txt", text([NAMES, *([f'"{name}"', *row] for name, row in zip(names, ROWS, strict=True))], separator)
        )

    assert (matrix(load(saved(range(1, 25)))) == VALUES).all()
    file = saved(f"car {k}" for k in range(24))
    with pytest.raises(UserError, match="`row_names: true`"):
        load(file)
    assert (matrix(load(file, row_names=True)) == VALUES).all()


def test_details_above_the_names_are_no_samples():
    rows = [["Station", 12], ["Operator", "Li"], [], *(row[2:] for row in TABLE)]
    assert (matrix(load(write("t.csv", text(rows)))) == VALUES[:, 2:]).all()


@pytest.mark.parametrize("row", [["1.5x", "", 2, 3], ["1.5x", "", "", 3]])
def test_a_first_sample_with_a_slip_and_a_gap_is_no_header(row):
    with pytest.raises(UserError, match="`header: "):
        load(write("t.csv", text([row, *ROWS])), 4)


def test_a_long_file_may_hold_quoted_line_breaks():
    assert first(beside(['"a;\nb"', "c", '"d ""e"""'], LONG)) == ["a;\nb", "c", 'd "e"'] * 240


def test_columns_that_pandas_numbered_may_be_a_sample():
    with pytest.raises(UserError, match="`header: true`"):
        load(write("t.csv", text([[0, 1, 2, 3], *ROWS])), "3")


def test_a_file_with_both_decimal_marks_proves_neither():
    rows = with_cell(1, 0, "1.250", beside(["2.5", "3.5"], [[1, 2, 3, 4 + k] for k in range(24)]))
    with pytest.raises(UserError, match=r"cell A2 .*`decimal`"):
        first(with_cell(2, 1, "1,5", rows))


def test_accents_in_a_config_are_composed_except_in_file_names():
    assert parse_yaml("label: Ko\u0308ln\nfile: Ko\u0308ln.csv") == {"label": "K\u00f6ln", "file": "Ko\u0308ln.csv"}


def test_a_header_of_numbers():
    file = write("t.csv", text([[2011, 2012, 2013, 2014], *ROWS]))
    with pytest.raises(UserError, match="`header: true`"):
        load(file, 4)
    assert load(file, 4, header=False).data.rows == 25
    for loaded in (load(file, 4, header=True), load(file, "2014")):
        assert (matrix(loaded) == VALUES).all()
        assert len(new_rows(loaded, file).index) == 24


@pytest.mark.parametrize(
    "rows",
    [
        [*TABLE, [], [], ["Scores"], ["a", "b", "c", "d", None, "year"], *([*row, None, 2001] for row in ROWS[:5])],
        [[*row, None, *{3: ["name", "setting"], 4: ["gain", 2.5]}.get(k, [])] for k, row in enumerate(TABLE)],
    ],
    ids=["below", "beside"],
)
def test_a_second_table_stops_with_the_range_of_the_first(rows):
    file = write("t.xlsx", xlsx(rows))
    with pytest.raises(UserError, match="`cells: A1:D25`"):
        load(file)
    assert (matrix(load(file, cells="A1:D25")) == VALUES).all()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<html><body><table>\n<tr><td>1</td></tr>", "web page.*save it as .xlsx"),
        ("% runs\n@RELATION runs\n@data\n" + text(ROWS), "ARFF.*save it as CSV"),
        (text([[f"p: {row[0]}", *row[1:]] for row in ROWS]), "cell A1 .*numbers alone"),
    ],
)
def test_what_is_no_plain_table_is_named(content, message):
    with pytest.raises(UserError, match=message):
        load(write("t.xls", content), 4)


def test_a_workbook_of_zeros_may_be_uncalculated():
    assert Note("uncalculated", ("x",), 1) in load(write("t.xlsx", xlsx(beside([0])))).notes
    assert Note("constant", ("x",), 1) in load(write("t.csv", text(beside([0])))).notes


def test_matrices_are_read_beside_a_matlab_object():
    def element(kind, content):
        return struct.pack("<II", kind, len(content)) + content + bytes(-len(content) % 8)

    opaque = element(6, struct.pack("<II", 17, 0)) + b"".join(element(1, word) for word in (b"T", b"MCOS", b"table"))
    opaque = element(14, opaque + mat(x=np.ones((6, 1), np.uint32))[128:])
    assert (matrix(load(write("t.mat", mat(X=VALUES[:, :3], y=VALUES[:, 3:]) + opaque), "y")) == VALUES).all()
    with pytest.raises(UserError, match="writetable"):
        load(write("t.mat", mat() + opaque), "y")


def test_a_data_frame_reads_like_its_file():
    frame = pd.DataFrame(VALUES, columns=NAMES).assign(
        kind=pd.Categorical(["a", "b", None] * 8), count=pd.array([1, None, 5] * 8), flag=[True, False] * 12
    )
    frame.index = pd.date_range("2020-01-01", periods=24, name="day")
    direct, saved = load("mine", frame=frame), load(write("t.csv", frame.to_csv()))
    assert (direct.data.digest, direct.roles) == (saved.data.digest, saved.roles)
    assert (direct.data.time.values == saved.data.time.values).all()


def test_new_rows_are_read_as_the_training_table_was():
    rows = with_cell(1, 1, -999, beside(["1.272", "910", "1.500"], WHOLE))
    file = write("t.csv", text(rows, ";"))
    columns = new_rows(load(file, decimal=",", missing=-999), file).columns
    np.testing.assert_equal([column.values[0] for column in columns[:2]], [1272, np.nan])
    turned = write("t.mat", mat(X=VALUES[:, :2].T, Y=VALUES[:, 3:].T))
    assert (new_rows(load(turned, "Y"), turned).columns[1].values == VALUES[:, 1]).all()


def test_new_rows_without_names_are_turned_only_if_that_alone_fits():
    loaded = load(write("t.mat", mat(X=VALUES[:, :3].T, Y=VALUES[:, 3:].T)), "Y")
    assert len(new_rows(loaded, write("new.mat", mat(new=VALUES[:9, :3].T))).index) == 9
    square = write("square.mat", mat(X=VALUES[:3, :3].T))
    with pytest.raises(UserError, match="--transpose or --no-transpose"):
        new_rows(loaded, square)
    assert (new_rows(loaded, square, transpose=True).columns[0].values == VALUES[:3, 0]).all()
    with pytest.raises(UserError, match="`transpose`"):
        new_rows(load(write("t.csv", text(TABLE))), write("new.csv", text(zip(ROWS[0][:3]))))


def test_new_rows_in_other_units_are_refused():
    loaded = load(write("t.csv", text([NAMES, ["°C", "bar", "mg/L", "g"], *ROWS])))
    assert len(new_rows(loaded, write("new.csv", text([NAMES, ["℃", "bar", "mg/L", ""], *ROWS[:2]]))).index) == 2
    with pytest.raises(UserError, match=r"'流量' in g/L, but .* mg/L"):
        new_rows(loaded, write("new.csv", text([NAMES, ["°C", "bar", "g/L", ""], *ROWS[:2]])))


def test_new_rows_from_python_may_be_empty_or_hold_none():
    loaded = load(write("t.csv", text(TABLE)))
    rows = new_rows(loaded, {"温度": None, "压力": 1, "流量": 2})
    assert (len(rows.index), "'温度' is missing" in rows.notes[0]) == (1, True)
    for nothing in (pd.DataFrame(), pd.DataFrame(columns=NAMES), [], {}, None, {"温度": [1], "压力": [1, 2]}):
        with pytest.raises(UserError, match="table"):
            new_rows(loaded, nothing)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_note_has_words(language):
    kinds = [key.removeprefix("note.") for key in catalogue("en") if key.startswith("note.")]
    notes = [Note(kind, ("data",), 12, (3, 4), (1.0, 2.0, 3.0)) for kind in kinds]
    of_splits = "kept_together", "split_apart", "up_to_test_table"
    notes = [note for note in notes if note.kind not in of_splits]
    for kind, tie, task in product(of_splits, get_args(Tie), ("regression", "classification", "several_targets")):
        notes.append(Note(kind, (tie, task, "tool", "wear"), values=(0.1, 0.2)))
    assert all(map(Words(language).note, notes))


TRIGGERS = ["Total", "Subtotal", "Sum", "Mean", "SD", "Min", "Max", "n", "合计", "平均值", "NA", "N/A", "None", "ND"]
TRIGGERS += ["null", "control", "y", "Y", "a", "id", "date", "year", "1E2", "Jan", "mg/L"]


@st.composite
def tables(draw):
    """A header and samples. The target is y; any other name and any label is a word that the reader knows."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    count = draw(st.integers(5, 30))
    names = draw(st.lists(st.sampled_from(TRIGGERS), min_size=2, max_size=5, unique_by=str.lower))
    names = draw(st.permutations([name for name in names if name.lower() != "y"] + ["y"]))
    columns = []
    for _ in names:
        kind = draw(st.sampled_from(["numbers", "numbers", "whole", "labels", "names"]))
        words = draw(st.lists(st.sampled_from(TRIGGERS), min_size=2, max_size=4, unique=True))
        cells = {
            "numbers": rng.uniform(0, 50, count).round(2).tolist(),
            "whole": rng.integers(0, 900, count).tolist(),
            "labels": rng.choice(words, count).tolist(),
            "names": [f"s{k}" for k in range(count)],
        }[kind]
        if draw(st.booleans()):
            cells[draw(st.sampled_from([0, 1, -1]))] = words[0]
        columns.append(cells)
    return [names, *map(list, zip(*columns, strict=True))]


@settings(max_examples=100)
@given(tables())
def test_every_sample_is_kept_or_the_reader_stops(rows):
    k = rows[0].index("y")
    assume(not all(isinstance(cell, str) for cell in rows[1]))  # such a first row may well be a row of units
    try:
        loaded = load(write("t.csv", text(rows)), "y")
    except UserError:
        return
    # Among amounts, NA is a row without a target.
    absent = ("NA", "N/A", "null") if loaded.data.kind == "regression" else ()
    assert loaded.data.row_numbers.tolist() == [n for n, row in enumerate(rows[1:], start=2) if row[k] not in absent]
    for count in (1, 2, 3, len(rows) - 1):
        content = text([row[:k] + row[k + 1 :] for row in rows[: count + 1]])
        try:
            answered = new_rows(loaded, write("new.csv", content))
        except UserError:
            continue
        words_first = all(isinstance(cell, str) for n, cell in enumerate(rows[1]) if n != k)
        header_row = words_first and "taken as the header: rows 1, 2" in answered.notes
        assert len(answered.index) + header_row == len(pd.read_csv(io.StringIO(content))) == count


def test_columns_in_percent_are_named_since_all_figures_on_them_are_fractions():
    rows = "".join(f"{7 * k % 11}%,{k % 4}.5,{80 + 3 * k % 7}%\n" for k in range(12))
    assert Note("percent", ("salt", "产率"), 2) in load(write("t.csv", f"salt,heat,产率\n{rows}")).notes
    assert not load(write("u.csv", f"salt,heat,产率\n{rows.replace('%', '')}")).notes


def test_a_block_is_a_factor_unless_the_table_has_a_designs_bookkeeping():
    rows = "".join(f"{k % 3},{k % 2 + 1},{k % 4}.5,{3 * k % 7}.1\n" for k in range(12))
    inputs = [load(write("t.csv", f"{first},Block,heat,产率\n{rows}")).data.inputs for first in ("salt", "PtType")]
    assert [[column.name for column in each] for each in inputs] == [["salt", "Block", "heat"], ["heat"]]

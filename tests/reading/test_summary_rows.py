import numpy as np
import pytest

from nnbench import UserError
from tests.helpers import write
from tests.tables import NAMES, ROWS, VALUES, load, matrix, text, xlsx

HEADER = ["序号", *NAMES]
NUMBERED = [[k + 1, *row] for k, row in enumerate(ROWS)]
NAMED = [[f"s{k}", *row] for k, row in enumerate(ROWS)]
GROUPED = [["AB"[k // 12], *row] for k, row in enumerate(ROWS)]
SUM, MEAN, SD = (values.round(2).tolist() for values in (VALUES.sum(0), VALUES.mean(0), VALUES.std(0)))
RSD = (100 * VALUES.std(0, ddof=1) / VALUES.mean(0)).round(1).tolist()


def with_means(rows, label):
    halves = [[*rows[k : k + 12], [label, *VALUES[k : k + 12].mean(0).round(2).tolist()]] for k in (0, 12)]
    return halves[0] + halves[1]


WAYS = {
    "a total, then notes": [*NUMBERED, ["合计", *SUM], ["注：", "数据来自实验室"]],
    "subtotals": [
        *NUMBERED[:9],
        ["小计", *VALUES[:9].sum(0).tolist()],
        *NUMBERED[9:],
        ["小 计", *VALUES[9:].sum(0).tolist()],
        ["Grand total", *SUM],
    ],
    "statistics": [*NUMBERED, ["平均值", *MEAN], ["标准偏差", *SD], ["RSD(%)", *RSD], ["Max", *VALUES.max(0).tolist()]],
    "statistics below names": [*NAMED, ["Mean", *MEAN], ["SD", *SD]],
    "means of groups": with_means(GROUPED, "Mean"),
    "a total first": [["全国", *SUM], *NAMED],
    "a bare sum": [*NUMBERED, ["", *SUM]],
    "a bare mean": [*NUMBERED, ["", *MEAN]],
    "numbered columns": [["", "(1)", "(2)", "(3)", "(4)"], *NUMBERED],
    "no units": [["", "-", "-", "/", "-"], *NUMBERED],
    "the header again": [*NUMBERED[:9], HEADER, *NUMBERED[9:]],
}


@pytest.mark.parametrize("save", [text, xlsx])
@pytest.mark.parametrize("way", WAYS)
def test_rows_that_are_no_samples_are_left_out_and_named(way, save):
    loaded = load(write("t.csv", save([HEADER, *WAYS[way]])), inputs=NAMES[:3])
    np.testing.assert_array_equal(matrix(loaded), VALUES)
    assert sum(note.count for note in loaded.notes if note.rows) == len(WAYS[way]) - 24


@pytest.mark.parametrize(
    "rows",
    [
        [*NAMED[:5], ["Max", *ROWS[5]], ["SD", *ROWS[6]], *NAMED[7:]],
        [[["min", "average", "max"][k % 3], *row] for k, row in enumerate(ROWS)],
        [[["total", "partial"][k % 2], *row] for k, row in enumerate(ROWS)],
        [*NUMBERED[:-1], ["CK", *ROWS[-1]]],
        [[f"s{k}", 2**k, 2**k, 2**k, 3 * 2**k] for k in range(24)],
        [*NUMBERED[:-1], [24, *VALUES[:-1].mean(0).tolist()]],
        [[["Total", "Subtotal", "Partial"][k % 3], *row] for k, row in enumerate(ROWS)],
        [*NAMED[:-1], ["SD", *ROWS[-1]]],
    ],
    ids=["names", "levels", "kinds", "a control", "doubling", "a centre point", "operations", "a state"],
)
def test_samples_that_only_look_like_summaries_stay(rows):
    assert load(write("t.csv", text([HEADER, *rows])), inputs=NAMES[:3]).data.rows == 24


def test_a_top_standard_that_is_the_sum_of_the_others_stays():
    rows = [["conc", "y"], [0, 0], [1, 0.101], [2, 0.199], [3, 0.302], [4, 0.398], [10, 1.0]]
    assert load(write("t.csv", text(rows)), "y").data.rows == 6


@pytest.mark.parametrize(
    "rows",
    [[["合计", 1, 2, 3, 4]], [["all", *SUM]], [["平均值", *MEAN], ["偏度", *SD]]],
    ids=["a label alone", "numbers alone", "below a mean"],
)
def test_where_label_and_numbers_disagree_the_user_decides(rows):
    file = write("t.csv", text([HEADER, *NAMED, *rows]))
    with pytest.raises(UserError, match=f"row {25 + len(rows)} .*`totals: keep`"):
        load(file)
    assert [load(file, totals=choice).data.rows for choice in ("drop", "keep")] == [24, 24 + len(rows)]

import numpy as np
import pandas as pd
import pytest

from nnbench import UserError
from nnbench.notes import Note
from tests.helpers import write
from tests.tables import load, new_rows, text, xlsx

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame({"a": RNG.normal(size=40), "y": RNG.normal(size=40)}).round(3)
DAYS = pd.date_range("2019-12-20", periods=40)
HOURS = pd.date_range("2020-02-28 05:00", periods=40, freq="h")
MONTHS = pd.date_range("2018-03-01", periods=40, freq="MS")
YEARS = pd.date_range("1961-01-01", periods=40, freq="YS")
QUARTERS = pd.date_range("2001-01-01", periods=40, freq="QS")


def seconds(stamps):
    return [stamp.timestamp() for stamp in stamps]


def saved(name="t.csv", /, **columns):
    return write(name, pd.DataFrame(columns).join(FRAME).to_csv(index=False))


SPELLINGS = [
    *((DAYS, each) for each in ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%m/%d/%Y", "%Y年%m月%d日", "%Y%m%d")),
    *((DAYS, each) for each in ("%d %b %Y", "%A, %B %d, %Y", "%d-%b-%y", "%m/%d/%y")),
    *((HOURS, each) for each in ("%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S+08:00", "%m/%d/%Y %I:%M %p", "%Y年%m月%d日%H时")),
    *((MONTHS, each) for each in ("%Y-%m", "%Y年%m月", "%b %Y", "%b-%y", "%m/%Y", "%Y%m", "%Y.%m", "%YM%m")),
    *((YEARS, each) for each in ("%Y", "%Y年")),
]


@pytest.mark.parametrize(("stamps", "spelling"), SPELLINGS, ids=[spelling for _, spelling in SPELLINGS])
def test_dates_in_the_usual_spellings(stamps, spelling):
    file = saved(日期=stamps[::-1].strftime(spelling))
    loaded = load(file, "y", series=True)
    assert loaded.data.time.values.tolist() == seconds(stamps[::-1])
    assert [column.name for column in load(file, "y").data.inputs] == ["a"]
    assert new_rows(loaded, file).time.values.tolist() == seconds(stamps[::-1])


@pytest.mark.parametrize(
    ("stamps", "columns"),
    [
        (HOURS, {"Year": HOURS.year, "Month": HOURS.month, "Day": HOURS.day, "Hour": HOURS.hour}),
        (HOURS, {"when": HOURS.strftime("%Y/%m/%d"), "clock": HOURS.strftime("%H:%M")}),
        (HOURS, {"date": HOURS.strftime("%Y%m%d"), "hour": HOURS.hour}),
        (MONTHS, {"月": MONTHS.month, "年": MONTHS.year}),
        (MONTHS, {"year": MONTHS.year, "month": MONTHS.strftime("%B")}),
        (MONTHS, {"年份": MONTHS.strftime("%Y年"), "月份": MONTHS.strftime("%m月")}),
        (YEARS, {"年份": YEARS.year}),
        (QUARTERS, {"period": QUARTERS.to_period("Q").astype(str)}),
        (QUARTERS, {"季度": [f"{day.year}年第{day.quarter}季度" for day in QUARTERS]}),
        (DAYS, {"date": (DAYS - pd.Timestamp("1899-12-30")).days}),
        (HOURS, {"timestamp": np.array(seconds(HOURS), int)}),
    ],
)
def test_dates_in_parts_and_as_counts(stamps, columns):
    data = load(saved(**columns), "y", series=True).data
    assert (data.time.values.tolist(), [column.name for column in data.inputs]) == (seconds(stamps), ["a"])


def test_date_cells_of_a_workbook():
    rows = [["when", "y"], *zip(HOURS.to_pydatetime(), FRAME.y, strict=True)]
    assert load(write("t.xlsx", xlsx(rows)), "y", series=True).data.time.values.tolist() == seconds(HOURS)


def test_parts_of_a_date_stay_inputs_outside_a_forecast():
    data = load(saved(year=MONTHS.year, month=MONTHS.month), "y").data
    assert (data.time.values.tolist(), len(data.inputs)) == (seconds(MONTHS), 3)


def test_the_key_time_names_the_columns_or_says_that_there_are_none():
    file = saved(ordered=DAYS, j=MONTHS.year, m=MONTHS.month)
    assert load(file, "y", time=["j", "m"]).data.time.values.tolist() == seconds(MONTHS)
    assert load(file, "y", time=False).data.time is None
    with pytest.raises(UserError, match="does not hold dates"):
        load(file, "y", time="a")


def test_day_and_month_that_could_be_swapped():
    same_order = saved("months.csv", date=MONTHS.strftime("%d/%m/%Y"))
    other_order = saved("mixed.csv", date=[f"{k % 10 + 1}/{k // 10 + 1}/2020" for k in range(40)])
    assert (np.diff(load(same_order, "y").data.time.values) > 0).all()
    for file, series in ((same_order, True), (other_order, False)):
        with pytest.raises(UserError, match="`date_order: dmy` or `date_order: mdy`"):
            load(file, "y", series=series)
    loaded = load(same_order, "y", series=True, date_order="dmy")
    assert loaded.data.time.values.tolist() == new_rows(loaded, same_order).time.values.tolist() == seconds(MONTHS)


def test_a_short_year_may_come_first_or_last():
    days = pd.date_range("2024-01-13", periods=40)
    file = saved(date=days.strftime("%d.%m.%y"))
    with pytest.raises(UserError, match="`date_order: dmy` or `date_order: ymd`"):
        load(file, "y")
    assert load(file, "y", date_order="dmy").data.time.values.tolist() == seconds(days)


@pytest.mark.parametrize("cell", ["", "2020-02-30", "soon"])
def test_a_row_without_a_date_stops_a_forecast(cell):
    file = saved(date=[*DAYS[:5].strftime("%Y-%m-%d"), cell, *DAYS[6:].strftime("%Y-%m-%d")])
    assert Note("no_date", (), 1, (7,)) in load(file, "y").notes
    with pytest.raises(UserError, match="cell A7"):
        load(file, "y", series=True)


def test_a_series_keeps_its_gaps_and_needs_no_inputs():
    values = [3, 1, "", 2, 3, 1, 2, 2, 1, 3]
    for rows in ([["y"], *zip(values)], [["Month", "y"], *((f"1-{k + 1:02}", y) for k, y in enumerate(values))]):
        data = load(write("t.csv", text(rows)), "y", series=True).data
        assert (data.inputs, data.time, data.kind) == ((), None, "regression")
        np.testing.assert_equal(data.targets[0].values, [y or np.nan for y in values])


@pytest.mark.parametrize("name", ["patient_id", "subject", "患者编号", "PatientID"])
@pytest.mark.parametrize("ids", [np.arange(40) // 4 + 101, [f"P{k % 10}" for k in range(40)]], ids=["numbers", "words"])
@pytest.mark.parametrize("options", [{}, {"inputs": "a"}])
def test_an_id_that_repeats_is_no_input_but_may_name_units(name, ids, options):
    loaded = load(saved(**{name: ids}), "y", **options)
    assert [column.cells() for column in loaded.label_columns] == [list(map(str, ids))]
    assert [column.name for column in loaded.data.inputs] == ["a"]


def test_the_key_group_names_a_column_that_is_then_no_input():
    loaded = load(saved(id=range(40), farm=list("abcd") * 10), "y", group="farm", inputs=["farm", "a"])
    assert (loaded.data.group.name, [column.name for column in loaded.data.inputs]) == ("farm", ["a"])
    assert Note("group", ("farm",), 4) in loaded.notes
    with pytest.raises(UserError, match=r"cell A2 .* is empty, so it is not known whose row"):
        load(saved(patient_id=[None, *range(13), *range(13), *range(13)]), "y", group="patient_id")


def test_groups_and_dates_go_on_into_a_test_table():
    file = saved(subject=np.arange(40) // 4, date=DAYS)
    saved("test.csv", subject=np.arange(40) // 4 + 10, date=MONTHS)
    data = load(file, "y", test_file="test.csv", group="subject").data
    assert (len(data.group.labels), data.time.values.tolist()) == (20, seconds(DAYS) + seconds(MONTHS))

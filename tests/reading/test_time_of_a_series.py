"""What is read as a series' time, and when its rows may be taken in the order of the file."""

import numpy as np
import pandas as pd
import pytest

from nnbench import UserError
from tests.helpers import write
from tests.tables import load, new_rows

Y = np.random.default_rng(0).normal(size=48).round(3)
COUNT = np.arange(48)
MONTHS = pd.date_range("2019-01-01", periods=48, freq="MS")
QUARTERS = pd.date_range("2008-01-01", periods=48, freq="QS")
WEEKS = pd.date_range("2020-08-03", periods=48, freq="7D")  # 2020 has a week 53
DAYS = pd.date_range("2020-12-10", periods=48)
HOURS = pd.date_range("2024-01-12", periods=48, freq="h")


def saved(columns, separator=","):
    return write("t.csv", pd.DataFrame(columns | {"y": Y}).to_csv(index=False, sep=separator))


def named(names, spelling="{month} {year}"):
    return [spelling.format(month=names.split()[day.month - 1], year=day.year) for day in MONTHS]


PORTUGUESE = "jan fev mar abr mai jun jul ago set out nov dez"
SPANISH = "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"
RUSSIAN = "январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь"
CROATIAN = "siječanj veljača ožujak travanj svibanj lipanj srpanj kolovoz rujan listopad studeni prosinac"
ISO = WEEKS.isocalendar()


@pytest.mark.parametrize(
    ("stamps", "columns", "keys"),
    [
        (MONTHS, {"data": named(PORTUGUESE, "1/{month}/{year}")}, {}),
        (MONTHS, {"fecha": named(SPANISH, "1 de {month} de {year}")}, {}),
        (MONTHS, {"Monat": named("Jan. Feb. März Apr. Mai Juni Juli Aug. Sept. Okt. Nov. Dez.")}, {}),
        (MONTHS, {"mois": named("janv fevr mars avr mai juin juil aout sept oct nov déc", "{month}-{year}")}, {}),
        (MONTHS, {"месяц": named(RUSSIAN)}, {}),
        (MONTHS, {"x": named(CROATIAN)}, {}),
        (MONTHS, {"Tahun": MONTHS.year, "Bulan": MONTHS.month}, {}),
        (MONTHS, {"Año": MONTHS.year, "Mes": named(SPANISH, "{month}")}, {}),
        (QUARTERS, {"year": QUARTERS.year, "quarter": QUARTERS.quarter}, {}),
        (QUARTERS, {"年份": QUARTERS.year, "季度": [f"第{'一二三四'[q - 1]}季度" for q in QUARTERS.quarter]}, {}),
        (QUARTERS, {"a": QUARTERS.year, "b": QUARTERS.quarter}, {"time": ["a", "b"]}),
        (WEEKS, {"year": ISO.year.to_numpy(), "week": ISO.week.to_numpy()}, {}),
        (WEEKS, {"when": WEEKS.strftime("%G-W%V")}, {}),
        (DAYS, {"YEAR": DAYS.year, "DOY": DAYS.day_of_year}, {}),
        (HOURS, {"Date/Time": HOURS.strftime("%d %m %Y %H:%M")}, {}),
    ],
)
def test_dates_of_other_languages_and_parts_of_a_year(stamps, columns, keys):
    loaded = load(saved(columns), "y", series=True, **keys)
    assert loaded.data.time.values.tolist() == [stamp.timestamp() for stamp in stamps]
    assert not loaded.data.inputs


def test_the_first_weeks_of_a_year_stay_weeks_for_a_model_that_read_weeks():
    loaded = load(saved({"a": ISO.year.to_numpy(), "b": ISO.week.to_numpy()}), "y", series=True, time=["a", "b"])
    later = new_rows(loaded, write("new.csv", "a,b,y\n2022,1,0.5\n2022,2,0.6\n2022,3,0.1\n"))
    assert np.diff(later.time.values).tolist() == [7 * 86_400] * 2


def test_labels_that_start_like_a_month_stay_labels():
    file = saved({"model": ["PRO 12", "PRO 13", "SET 12"] * 16})
    assert load(file, "y").data.inputs[0].labels == ("PRO 12", "PRO 13", "SET 12")


COUNTERS = {
    "counter": {"t": COUNT + 1},
    "seconds": {"time (s)": (0.1 * COUNT).round(1)},
    "years as fractions": {"x": (2001 + COUNT / 12).round(2)},
    "months without a year": {"Month": MONTHS.strftime("%b")},
    "numbered months": {"month": MONTHS.month},
    "short years": {"Month": [f"{k // 12 + 1}-{k % 12 + 1:02}" for k in COUNT]},
    "words": {"when": [f"week {k}" for k in COUNT]},
    "times of day": {"x": [f"{k // 4}:{k % 4 * 15:02}" for k in COUNT]},
}


@pytest.mark.parametrize("name", COUNTERS)
@pytest.mark.parametrize(
    "rows", [COUNT[::-1], np.r_[:20, 25:48, 20:25], np.r_[:23, :25]], ids=["back", "mixed", "twice"]
)
def test_a_column_that_could_be_the_time_must_count_the_rows(name, rows):
    assert load(saved(COUNTERS[name]), "y", series=True).data.time is None
    file = saved({key: np.array(values)[rows] for key, values in COUNTERS[name].items()})
    with pytest.raises(UserError, match=r"may be the time.*`time`.*the oldest first.*`time: false`"):
        load(file, "y", series=True)
    assert load(file, "y", series=True, time=False).data.targets[0].values.tolist() == Y.tolist()


def test_ordinary_inputs_are_not_taken_for_the_time():
    rng = np.random.default_rng(1)
    columns = {"level": rng.integers(5, size=48), "time": rng.random(48).round(2), "sky": rng.choice(["a", "b"], 48)}
    assert len(load(saved(columns), "y", series=True).data.inputs) == 3


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"town": np.repeat(["A", "B"], 24)}, "several series.*`cells`"),
        ({"date": [f"1401/{12 - k // 29:02}/{29 - k % 29:02}" for k in COUNT]}, "Persian.*the oldest first"),
        ({"date": [*named(PORTUGUESE, "5 {month} {year}")[:-1], "5 dxz 2022"]}, "cell A49"),
        ({"year": 2021, "week": COUNT + 6}, "cell B49.*ISO"),
    ],
)
def test_what_leaves_the_order_in_doubt_stops(columns, message):
    with pytest.raises(UserError, match=message):
        load(saved(columns), "y", series=True)


def test_a_first_row_with_a_date_is_a_sample_although_its_value_is_a_word():
    rows = pd.DataFrame({"date": DAYS[::-1], "y": ["about 3", *Y[1:]]})
    with pytest.raises(UserError, match=r"cell B2 .* among numbers"):
        load(write("t.csv", rows.to_csv(index=False)), "y", series=True)

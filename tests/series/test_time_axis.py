"""The calendar that a series follows, and the season that it shows."""

import numpy as np
import pandas as pd
import pytest

from nnbench import UserError
from nnbench.problems.series.axis import calendar_of
from nnbench.table_files.column import Dates
from tests.series.made_up import dated, loaded, noise, sales


def every(frequency, count=70, where=None):
    stamps = pd.date_range("2001-01-01", periods=count, freq=frequency)
    return stamps if where is None else stamps[where(stamps)]


CALENDARS = {
    **{each: every(each) for each in ("YS", "YE", "QS", "QE", "MS", "ME", "BME", "BMS", "SMS", "W", "28D", "D", "B")},
    "15 minutes": every("15min"),
    "office hours": every("bh", 230),
    "daylight": every("h", 400, lambda t: (t.hour > 5) & (t.hour < 20)),
    "three readings a day": every("h", 900, lambda t: t.hour.isin([7, 14, 21])),
    "three days a week": every("D", 200, lambda t: t.day_of_week.isin([0, 2, 4])),
    "thirds of months": every("D", 900, lambda t: t.day.isin([1, 11, 21])),
    "April to October": every("MS", 150, lambda t: (t.month >= 4) & (t.month <= 10)),
    "heating season": every("D", 1200, lambda t: (100 * t.month + t.day >= 1115) | (100 * t.month + t.day <= 315)),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", CALENDARS)
def test_dates_with_gaps_and_an_odd_row_are_continued_as_pandas_does(name):
    times = CALENDARS[name].to_numpy("datetime64[s]").astype(float)
    given = np.delete(times[:-30], [7, 20])
    odd = given[12] + 0.45 * (given[13] - given[12])
    given = np.append(given, odd // 86_400 * 86_400 if odd > given[12] + 86_400 else odd)
    calendar = calendar_of(Dates("date", given), np.ones(len(given), bool))
    assert calendar.fits(times).all()
    assert calendar.times(calendar.numbers(given)[0] + np.arange(len(times))).tolist() == times.tolist()


def test_a_wavering_clock_is_read_as_its_steps():
    frame = dated(noise(80), "10min")
    frame["date"] += pd.to_timedelta(np.random.default_rng(0).integers(-20, 20, 80), unit="s")
    assert loaded(frame).dataset.digest == loaded(dated(noise(80), "10min")).dataset.digest


def test_blank_weekends_and_one_saturday_are_working_days():
    days = dated(noise(140), "D")
    working = days.date.dt.day_of_week < 5
    clean, blank, saturday = (
        loaded(frame)
        for frame in (days[working], days.assign(y=days.y.where(working)), days[working | (days.index == 12)])
    )
    assert clean.dataset.digest == blank.dataset.digest == saturday.dataset.digest
    assert (clean.notes, blank.notes) == ([], [])
    assert [(note.kind, note.rows) for note in saturday.notes] == [("odd_rows", (11,))]


def berlin(frequency="h", count=200):
    stamps = pd.date_range("2023-10-25", periods=count, freq=frequency, tz="UTC").tz_convert("Europe/Berlin")
    return pd.DataFrame({"date": stamps, "y": noise(count)})


def test_the_hour_that_comes_twice_is_averaged_with_or_without_offsets():
    frame = berlin()
    local = frame.assign(date=frame.date.dt.tz_localize(None))
    expected = local.groupby("date").y.mean().to_numpy()
    for found in (loaded(frame), loaded(local), loaded(local[::-1])):
        assert found.dataset.timeline.target == pytest.approx(expected)
        assert [note.kind for note in found.notes] == ["repeated_hour"]
    with pytest.raises(UserError, match="the same date"):  # no clock changes on a Wednesday in November
        loaded(local.assign(date=local.date + pd.Timedelta(days=17)))


def test_steps_that_are_even_in_utc_stay_so_when_the_clocks_change():
    frame = berlin("3h", 80)
    data = loaded(frame).dataset
    assert data.timeline.target.tolist() == frame.y.tolist()
    following = data.timeline.clock(data.series.calendar, np.array([data.timeline.first + 80]))
    assert following[0] == (frame.date.iloc[-1].tz_localize(None) + pd.Timedelta(hours=3)).timestamp()


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.concat([sales().assign(town=name) for name in "AB"]), "differ in 'town'.*several series.*`cells`"),
        (pd.concat([sales(), sales()[5:6]]), "the same date, 2001-06-01.*the oldest first"),
        (
            dated(noise(60), "D").assign(date=lambda f: f.date + pd.to_timedelta(noise(60).cumsum() * 9, unit="D")),
            "steps",
        ),
    ],
)
def test_rows_that_follow_no_one_calendar_stop(frame, message):
    with pytest.raises(UserError, match=message):
        loaded(frame)


DAY = np.arange(3000)


@pytest.mark.parametrize(
    ("frame", "season"),
    [
        (sales(), 12),
        (sales(36), 12),
        (dated(np.arange(120.0) ** 2 + noise(120)), None),
        (dated(100 + noise(120, 1)), None),
        (dated(11 + 4 * np.sin(DAY * 2 * np.pi / 365.25) + 2 * noise(3000, 0.5), "D"), None),
        (dated(100 + 5 * (DAY % 7 > 4) + 2 * noise(3000, 0.5), "D"), 7),
    ],
    ids=["sales", "three years", "trend", "random walk", "daily temperature", "weekends"],
)
def test_a_season_is_assumed_only_where_the_values_show_it(frame, season):
    assert loaded(frame).dataset.series.season == season
    assert loaded(frame, season=4).dataset.series.season == 4

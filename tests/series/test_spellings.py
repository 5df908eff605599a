"""One series, written in many ways: each way gives the same forecast, or stops."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from nnbench import UserError
from nnbench.problems.table.committee import Member
from nnbench.study.plan import make_plan
from nnbench.study.records import Record
from nnbench.study.run import Runner
from tests.series.made_up import noise
from tests.tables import xlsx

COUNT, STEPS = 70, 6
Y = (1000 + 3 * np.arange(COUNT) + 20 * noise(COUNT, 0.6)).round(2)
PORTUGUESE = ["jan", "fev", "mar", "abr", "mai", "jun", "jul", "ago", "set", "out", "nov", "dez"]


def written(spelling):
    return lambda t: {"date": t.strftime(spelling)}


OF_DAYS = [
    *map(written, ("%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %m %Y", "%Y年%m月%d日", "%Y%m%d", "%a, %d %b %Y")),
    lambda t: {"data": [f"{each.day}/{PORTUGUESE[each.month - 1]}/{each.year}" for each in t]},
    lambda t: {"Tahun": t.year, "Bulan": t.month, "Hari": t.day},
    lambda t: {"when": t.tz_localize("America/New_York").astype(str)},
    lambda t: {"date": (t - pd.Timestamp("1899-12-30")).days},
]
OF_MONTHS = [*OF_DAYS, *map(written, ("%Y-%m", "%b %Y")), lambda t: {"year": t.year, "month": t.strftime("%B")}]
OF_HOURS = [
    *map(written, ("%Y-%m-%d %H:%M", "%m/%d/%Y %I:%M %p", "%d %m %Y %H:%M", "%Y-%m-%dT%H:%M:%S+08:00")),
    lambda t: {"day": t.strftime("%d.%m.%Y"), "hour": t.strftime("%H:%M")},
]
# No dates can be read from these. They must stop unless the file is in order.
UNREADABLE = [lambda t: {"t": np.arange(len(t))}, lambda t: {"when": [f"period {k}" for k in range(len(t))]}]

# Every date of a finer calendar, which of them are the series' steps, and how they can be written.
CALENDARS = {
    "months": ("MS", lambda t: t.month > 0, OF_MONTHS),
    "summers": ("MS", lambda t: t.month.isin(range(4, 11)), OF_MONTHS),
    "quarters": ("MS", lambda t: t.month % 3 == 1, [*OF_MONTHS, lambda t: {"year": t.year, "quarter": t.quarter}]),
    "weeks": ("D", lambda t: t.day_of_week == 0, [*OF_DAYS, written("%G-W%V")]),
    "working days": ("D", lambda t: t.day_of_week < 5, OF_DAYS),
    "office hours": ("h", lambda t: t.hour.isin(range(8, 18)), OF_HOURS),
}


def forecast(file, **keys):
    """Of one small network, without the study's report."""
    dataset = {"file": file, "target": "y", "lags": 3} | keys
    plan = make_plan({"dataset": dataset, "algorithms": ["lm"], "seeds": 1, "budget": {"iterations": 2}}, {})
    job = next(job for job in plan.jobs if job.spec.stages)
    problem, data = job.spec.problem, next(iter(plan.data.values())).dataset
    network = problem.member(Record.model_validate_json(Runner(plan.supplies)(job)).model)
    model = problem.single_model(data, Member(0, problem.split.rows(data, 0), None, True, network))
    return model.forecast(file, STEPS)


def saved(frame, rng):
    separator, decimal, encoding = [(",", ".", "utf-8"), (";", ",", "utf-8-sig"), ("\t", ".", "gbk")][rng.integers(3)]
    if rng.random() < 0.15:
        Path("s.xlsx").write_bytes(
            xlsx([list(frame), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()])
        )
        return "s.xlsx"
    frame.to_csv("s.csv", index=False, sep=separator, decimal=decimal, encoding=encoding)
    return "s.csv"


def shuffled(frame, rng):
    return [frame, frame[::-1], frame.sample(frac=1, random_state=rng)][rng.integers(3)]


@pytest.mark.filterwarnings("ignore:left out row", "ignore:.*far outside")
@pytest.mark.parametrize("name", CALENDARS)
def test_every_spelling_and_order_gives_the_same_forecast_or_stops(name):
    frequency, is_step, spellings = CALENDARS[name]
    rng = np.random.default_rng(list(name.encode()))
    every = pd.date_range("2003-03-17", periods=8 * COUNT, freq=frequency)
    steps = every[is_step(every)]
    steps, following = steps[:COUNT], steps[COUNT : COUNT + STEPS]
    between = every[(every > steps[0]) & (every < steps[-1])].difference(steps)
    clean = pd.Series(Y, steps)
    expected = forecast(saved(pd.DataFrame({"date": steps.astype(str), "y": Y}), rng))
    assert expected.index.tolist() == following.tolist()

    stops = 0
    for k, spelling in enumerate(spellings):
        series = clean
        if len(between) and k < len(OF_DAYS):  # the others cannot name a date between two steps
            blanks, odd = pd.Series(np.nan, between), pd.Series(5.0, between[[len(between) // 2]])
            series = pd.concat([clean, [clean[:0], blanks, odd][rng.integers(3)]]).sort_index()
        file = saved(shuffled(pd.DataFrame(spelling(series.index) | {"y": series.to_numpy()}), rng), rng)
        try:
            found = forecast(file)
        except UserError as error:
            assert "`date_order: dmy`" in str(error)  # the first of a month could be a day of January
            stops += 1
            continue
        assert found.index.tz_localize(None).tolist() == following.tolist()
        assert found.to_numpy() == pytest.approx(expected.to_numpy())
    assert stops <= 3


@pytest.mark.parametrize("spelling", UNREADABLE)
def test_without_dates_only_the_oldest_row_first_gives_a_forecast(spelling):
    rng, frame = np.random.default_rng(0), pd.DataFrame(spelling(Y) | {"y": Y})
    expected = forecast(saved(frame[["y"]], rng))
    assert forecast(saved(frame, rng)).to_numpy() == pytest.approx(expected.to_numpy())
    for other in (frame[::-1], frame.sample(frac=1, random_state=rng), pd.concat([frame, frame])):
        with pytest.raises(UserError, match="the oldest first"):
            forecast(saved(other, rng))

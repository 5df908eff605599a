"""This module cuts a series into rows, each of which holds one forecast's past and the values that followed."""

from collections.abc import Sequence
from math import ceil
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, field_validator

from nnbench import limits
from nnbench.arrays import Floats, Indices
from nnbench.data.dataset import Dataset
from nnbench.errors import UserError, plural, suggest
from nnbench.notes import Note
from nnbench.options import Options
from nnbench.problems.series.axis import calendar_of
from nnbench.problems.series.calendar import WEEK, Calendar
from nnbench.problems.series.rows import Series, SeriesRows
from nnbench.problems.series.seasons import shown_season
from nnbench.problems.series.timeline import Timeline, lay_out, times_on
from nnbench.table_files.column import Column, Dates
from nnbench.table_files.keys import WITHOUT_DATES, Names

Lag = Annotated[int, Field(ge=1)]

FEWEST_VALUES = 6
_MOST_INPUT_LAGS = 48  # of all other columns together
_ROWS_NAMED = 8
_BY_CHANCE = 1e-6
_WAVES, _COPIES = 60, 4  # in the memory of one input: what the calendar takes, and each step of the horizon


class SeriesKeys(Options):
    lags: Lag | Annotated[tuple[Lag, ...], Field(min_length=1)] | None = Field(
        None, description="makes it a forecast: from this many past values, or from those of a list such as [1, 2, 12]"
    )
    horizon: int = Field(1, ge=1, description="with `lags`: the steps ahead that are trained and scored")
    season: Literal[False] | Annotated[int, Field(ge=2)] | None = Field(
        None,
        description="with `lags`: its length in steps, or false for none; found from the data if empty",
    )
    ahead: Names | None = Field(None, description="with `lags`: inputs that are known for the steps to come")

    @field_validator("season", mode="before")
    @classmethod
    def _read_false(cls, season: Any) -> Any:
        """Turn the word "false" under `season`, in any letter case, into False."""
        return False if str(season).lower() == "false" else season


def cut(table: Dataset, keys: SeriesKeys) -> tuple[SeriesRows, list[Note]]:
    """Cut a table into a row for each forecast origin, and return the rows with notes for the user.

    A row is left out if its origin or one of its targets has no value, or a lag lies deep in a gap.
    """
    if len(table.targets) > 1:
        raise UserError("a forecast has one target. Make a data set for each; the others can be its inputs.")
    timeline, calendar = timeline_of(table)
    border = _first_test_step(table, timeline, calendar) if table.fixed_test else timeline.end + 1
    series = _series(table, keys, calendar, timeline.target[:border])
    limits.SERIES_CELLS.check(len(timeline.row_numbers) * (_WAVES + series.taps.shape[1] + _COPIES * series.horizon))
    target, steps = timeline.target, np.arange(1, series.horizon + 1)
    values = filled(timeline, series)
    begin = int(np.isfinite(target).argmax())
    possible = np.arange(begin + series.lags[-1] - 1, timeline.end + 1 - series.horizon)
    whole = np.isfinite(target[possible[:, None] + np.append(0, steps)]).all(axis=1)
    whole &= np.isfinite(values[possible[:, None] + 1 - np.array(series.lags), 0]).all(axis=1)
    origins, tested = possible[whole], 0
    if table.fixed_test:
        origins = origins[(origins + series.horizon < border) | (origins + 1 >= border)]
        if not (tested := int((origins + 1 >= border).sum())):
            raise UserError(f"the test table holds no {plural(series.horizon, 'value')} in a row. Lower `horizon`.")
    _check_length(series, timeline.end + 1 - begin, len(origins) - tested, int((~whole).sum()))
    names = [_name_at((series.target, *series.inputs)[k], step) for k, step in series.taps.T.tolist()]
    inputs = lagged(series, values, origins, timeline.first).T.copy()
    rows = SeriesRows(
        tuple(map(Column, [*names, "date"], inputs)),
        tuple(Column(_name_at(series.target, step), target[origins + step]) for step in steps.tolist()),
        fixed_test=tested,
        layout=table.layout,
        row_numbers=timeline.row_numbers[origins + 1],
        time=Column(table.time.name, calendar.times(timeline.first + origins + 1)) if calendar and table.time else None,
        series=series,
        timeline=timeline,
        origins=origins,
    )
    notes = _notes(timeline, series, begin, int((~whole).sum()))
    if table.fixed_test and any(note.rows for note in notes):
        notes.append(Note("rows_of_two_tables"))
    if calendar is None and table.row_numbers is not None:
        notes.append(Note("file_order"))
    return rows, notes


def timeline_of(table: Dataset) -> tuple[Timeline, Calendar | None]:
    """Return the table laid out on regular steps, and its calendar, which is None for a table without dates.

    The calendar is settled here, once, from the rows that have a value and are in no test table.
    """
    dates, calendar = Dates.of(table.time) if table.time else None, None
    if dates:
        settling = ~np.isnan(table.targets[0].values) & (np.arange(table.rows) < table.rows - table.fixed_test)
        if len(np.unique(dates.clock[settling])) < 2:
            raise UserError(
                f"'{dates.name}' has the same date in all rows. Name the column of hours under `time` too; or "
                f"{WITHOUT_DATES}."
            )
        calendar = calendar_of(dates, settling)
    numbers = table.numbers_of(np.arange(table.rows))
    return lay_out((*table.targets, *table.inputs), dates, numbers, calendar), calendar


def longest_fill(series: Series) -> int:
    """Return how many steps of a gap are filled with the value before it.

    That is 7 for a calendar with several slots in a week, since markets close for a week at most, and else 3.
    """
    return 7 if series.calendar and series.calendar.period == WEEK and len(series.calendar.slots) > 1 else 3


def as_numbers(columns: Sequence[Column]) -> dict[str, Floats]:
    """Return the columns' values by name. A column of labels becomes a column of 0 and 1 for each label."""
    numbers = {}
    for column in columns:
        if column.labels is None:
            numbers[column.name] = column.values
        for code, label in enumerate(column.labels or ()):
            numbers[f"{column.name} = {label}"] = np.where(np.isnan(column.values), np.nan, column.values == code)
    return numbers


def filled(timeline: Timeline, series: Series) -> Floats:
    """Return the values as (steps, the target and the inputs), with each gap's first steps filled from the past."""
    numbers, absent_label = as_numbers(timeline.columns), np.zeros(len(timeline.row_numbers))
    values = np.column_stack([numbers.get(name, absent_label) for name in (series.target, *series.inputs)])
    places = np.arange(len(values))[:, None]
    last = np.maximum.accumulate(np.where(np.isnan(values), 0, places), axis=0)
    return np.where(places - last <= longest_fill(series), np.take_along_axis(values, last, axis=0), np.nan)


def lagged(series: Series, values: Floats, origins: Indices, first: int) -> Floats:
    """Return the inputs of the rows at these origins, as (origins, a row's inputs).

    `values` is (steps, columns), and `first` is the number of its first step.
    """
    columns, steps = series.taps
    inputs = values[origins[:, None] + steps, columns]
    return np.column_stack([inputs, first + origins + 1.0]) if series.calendar else inputs


def naive_error(data: SeriesRows, training: Indices) -> float | None:
    """Return the unit of the MASE (Hyndman and Koehler 2006), or None if no two values lie a season apart.

    It is the mean absolute change over a season, or over one step if there is none, up to the end of training.
    """
    values, season = data.timeline.target[: data.origins[training].max() + 2], data.series.season or 1
    changes = abs(values[season:] - values[:-season])
    return float(np.nanmean(changes)) if np.isfinite(changes).any() else None


def _series(table: Dataset, keys: SeriesKeys, calendar: Calendar | None, values: Floats) -> Series:
    """Check the config's keys, and settle the series' lags, inputs and season. `values` are the target's."""
    assert keys.lags
    limits.LAGS.check(keys.lags if isinstance(keys.lags, int) else len(keys.lags))
    lags = tuple(range(1, keys.lags + 1) if isinstance(keys.lags, int) else sorted(set(keys.lags)))
    limits.LONGEST_LAG.check(lags[-1])
    limits.HORIZON.check(keys.horizon)
    names = [column.name for column in table.inputs]
    for name in keys.ahead or ():
        if name not in names:
            raise UserError(f"ahead: no input is called '{name}'. {suggest(name, names) if names else 'Remove it.'}")
    inputs = tuple(as_numbers(table.inputs))
    cycles = calendar.cycles if calendar and keys.season is not False else ()
    if calendar and keys.season and keys.season not in map(round, cycles):
        cycles = (*cycles, keys.season)
    season = keys.season or (shown_season(values, cycles) if cycles else None)
    series = Series(
        table.targets[0].name,
        lags,
        keys.horizon,
        season,
        inputs,
        lags[: max(1, _MOST_INPUT_LAGS // len(inputs))] if inputs else (),
        tuple(as_numbers([column for column in table.inputs if column.name in (keys.ahead or ())])),
        calendar,
        cycles,
    )
    limits.LAGS.check(series.taps.shape[1])
    return series


def _first_test_step(table: Dataset, timeline: Timeline, calendar: Calendar | None) -> int:
    """Return the index in the timeline at which the separate test table begins."""
    if not (calendar and table.time):
        border = table.rows - table.fixed_test
        if repeated := _overlap(table.targets[0].values, border):
            raise UserError(f"the test table begins with the last {repeated} values of the other one. Take them out.")
        return border
    steps = calendar.numbers(times_on(calendar, Dates.of(table.time))) - timeline.first
    training, test = np.split(steps, [-table.fixed_test])
    if test.min() < training.max():
        raise UserError("a forecast is tested on later rows, but the test table begins before the other one ends.")
    return int(test.min())


def _overlap(values: Floats, border: int) -> int:
    """Return how many values after the border repeat those just before it, if neither chance nor a cycle can do so."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    training, test = np.split(codes, [border])
    for start in np.flatnonzero(training == test[0])[::-1]:
        end = training[start:]
        if np.array_equal(end, test[: len(end)]) and np.prod(counts[np.unique(end)] / len(values)) < _BY_CHANCE:
            is_cycle = np.array_equal(end, training[:start][-len(end) :])
            return 0 if is_cycle else len(end)
    return 0


def _check_length(series: Series, steps: int, rows: int, lost: int) -> None:
    """Refuse a series that gives too few rows, and say which lags or horizon would fit."""

    def needed(horizon: int) -> int:
        """Return the rows that leave eight to train on under the usual split, whose parts lie a horizon apart."""
        return ceil((8 + 2 * (horizon - 1)) / 0.7)

    # With one lag and one step, fewer rows will do, since the smoothers then make the forecast alone.
    if rows >= (FEWEST_VALUES - 1 if series.lags == (1,) and series.horizon == 1 else needed(series.horizon)):
        return
    room = steps - lost + 1
    lag = room - series.horizon - needed(series.horizon)
    horizons = [ahead for ahead in range(1, series.horizon) if room - series.lags[-1] - ahead >= needed(ahead)]
    fits = [f"lags up to {lag}"] if 0 < lag < series.lags[-1] else []
    fits += [f"a horizon of {shorter}" for shorter in horizons[-1:]]
    if not fits and room > FEWEST_VALUES:
        fits = [f"lags up to {min(max(room - 1 - needed(1), 1), series.lags[-1])} with a horizon of 1"]
    touching = f" ({lost:,} more touch a gap)" if lost else ""
    advice = f"What would fit: {', or '.join(fits)}." if fits else f"A forecast takes {FEWEST_VALUES} values in a row."
    raise UserError(
        f"{plural(steps, 'step')} are too few for lags up to {series.lags[-1]} and a horizon of {series.horizon}: they "
        f"give {plural(rows, 'row')}{touching}. {advice}"
    )


def _notes(timeline: Timeline, series: Series, begin: int, lost: int) -> list[Note]:
    """Return notes on gaps, odd rows, repeated hours, a closure, and inputs that are not known ahead.

    `begin` is the index of the target's first value, and `lost` counts the rows that gaps have cost.
    """
    span, notes = slice(begin, timeline.end + 1), []
    absent = np.isnan(timeline.target[span])
    if absent.any():
        before = timeline.row_numbers[span][:-1][absent[1:] & ~absent[:-1]].tolist()
        notes.append(Note("gaps", (series.target,), int(absent.sum()), tuple(before), (lost, longest_fill(series))))
    for kind, rows in (("odd_rows", timeline.odd_rows), ("repeated_hour", timeline.repeated_rows)):
        if rows:
            notes.append(Note(kind, (), len(rows), rows[:_ROWS_NAMED]))
    if series.calendar and series.calendar.closure:
        notes.append(Note("closure", (series.target,), len(series.calendar.closure.days)))
    holes = {column.name: int((np.isnan(column.values[span]) & ~absent).sum()) for column in timeline.columns[1:]}
    if names := tuple(name for name, count in holes.items() if count):
        notes.append(Note("input_gaps", names, sum(holes.values()), values=(longest_fill(series),)))
    if names := tuple(column.name for column in timeline.columns[1:] if not as_numbers([column]).keys() & series.ahead):
        notes.append(Note("past_inputs", names, len(names)))
    return notes


def _name_at(name: str, step: int) -> str:
    """Return a column's name at a step from the origin, such as `sales(t-2)`, `sales(t)` or `sales(t+1)`."""
    return f"{name}(t{step:+})" if step else f"{name}(t)"

"""This module collects what a forecast reads of the series so far, and tells the user what the table lacks for it."""

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.errors import UserError, listing, plural
from nnbench.problems.series.calendar import spelt
from nnbench.problems.series.cutting import filled, longest_fill
from nnbench.problems.series.rows import Series
from nnbench.problems.series.timeline import Timeline
from nnbench.table_files.column import Column


def known_path(series: Series, timeline: Timeline, steps: int) -> tuple[Floats, list[str]]:
    """Return the values that a forecast starts from, and remarks on them.

    The array is (the longest lag + whole horizons that cover the steps, the target and the inputs). After the target's
    last value, only the inputs that are known ahead are read. All else is NaN there.
    """
    end, window = timeline.end, series.lags[-1]
    if end + 1 < window:
        raise UserError(
            f"the model needs the last {plural(window, 'value')} of '{series.target}', but the table has only "
            f"{end + 1:,}. Add the earlier ones."
        )
    padded = -(-steps // series.horizon) * series.horizon
    values = np.vstack([filled(timeline, series), np.full((padded, 1 + len(series.inputs)), np.nan)])
    remarks = _check_target(series, timeline, values[:, 0], padded)
    only_past = []
    for column in timeline.columns[1:]:
        recent = np.arange(end + 1 - series.input_lags[-1], end + 1)
        if len(holes := recent[np.isnan(column.values[recent])]):
            remarks.append(
                f"'{column.name}' is missing for {_named(series, timeline, holes)}, and was taken as the value before "
                "or, in a long gap, its mean"
            )
        if any(name == column.name or name.startswith(f"{column.name} = ") for name in series.ahead):
            remarks += _check_ahead(series, timeline, column, steps, padded)
        else:
            only_past.append(column.name)
    if only_past and steps > series.horizon:
        remarks.append(
            f"past step {series.horizon} the forecast lacks {listing(only_past)}, which were forecast from their own "
            "past. If they are known ahead, list them under `ahead`; else a longer `horizon` needs no such guess"
        )
    if odd := timeline.odd_rows:
        rows = f"{'row' if len(odd) == 1 else 'rows'} {listing(odd, 8)}"
        remarks.append(f"left out {rows}, whose date is no step of the calendar that the model follows")
    known = values[end + 1 - window : end + 1 + padded]
    is_ahead = np.array([False, *(name in series.ahead for name in series.inputs)])
    known[window:, ~is_ahead] = np.nan
    if series.ahead:
        for step in range(window, len(known)):
            known[step] = np.where(is_ahead & np.isnan(known[step]), known[step - 1], known[step])
    return known, remarks


def _check_target(series: Series, timeline: Timeline, filled_target: Floats, padded: int) -> list[str]:
    """Refuse a forecast that reads a target's value deep in a gap, and return a remark if it reads a filled one."""
    origins = timeline.end + np.arange(0, min(padded, series.lags[-1]), series.horizon)
    read = np.unique(origins[:, None] + 1 - np.array(series.lags))
    read = read[read <= timeline.end]
    if len(lacking := read[np.isnan(filled_target[read])]):
        raise UserError(
            f"the forecast needs '{series.target}' for {_named(series, timeline, lacking)}. Only gaps of up to "
            f"{longest_fill(series)} steps are filled; add these values."
        )
    if len(holes := read[np.isnan(timeline.target[read])]):
        return [
            f"'{series.target}' is missing for {_named(series, timeline, holes)}, and was taken as the value before"
        ]
    return []


def _check_ahead(series: Series, timeline: Timeline, column: Column, steps: int, padded: int) -> list[str]:
    """Refuse a forecast if this input, which is known ahead, lacks a value for one of the `steps`.

    Return a remark if it lacks values only in the rest of the last horizon.
    """
    given = np.append(column.values[timeline.end + 1 :], np.full(padded, np.nan))[:padded]
    if len(lacking := np.flatnonzero(np.isnan(given[:steps]))):
        fewer = f", or ask for {plural(int(lacking[0]), 'step')}" if lacking[0] else ""
        raise UserError(
            f"the forecast needs '{column.name}', which is known ahead, for "
            f"{_named(series, timeline, timeline.end + 1 + lacking)}. Add rows that give it and leave "
            f"'{series.target}' empty{fewer}."
        )
    if np.isnan(given).any():
        return [f"the model reads '{column.name}' {padded} steps ahead; the last value given was held"]
    return []


def _named(series: Series, timeline: Timeline, places: Indices) -> str:
    """List these places of the timeline for a message, as dates or else as row numbers."""
    if series.calendar:
        return listing(spelt(timeline.clock(series.calendar, timeline.first + places)), 5)
    within = places.clip(0, len(timeline.row_numbers) - 1)
    return "row " + listing(timeline.row_numbers[within] + places - within, 5)

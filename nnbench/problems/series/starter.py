"""This module chooses a sound first study for a series, which `init --lags` writes."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from nnbench.data.dataset import Dataset
from nnbench.data.split import ROLLING_FOLDS, Split, for_few_rows
from nnbench.errors import UserError
from nnbench.problems.series.cutting import timeline_of
from nnbench.problems.series.seasons import autocorrelation, season_without_dates, shown_season
from nnbench.problems.table import starter as table

_ROLLING_ROWS = 2_000
_SEEDS, _SEEDS_IF_LONG = 10, 5
_FEWEST_VALUES, _MOST_SUGGESTED = 12, 50  # for choosing the lags


def starter_for(data: Dataset) -> table.Starter:
    """Return a table's starter with its budget, but with fewer seeds and none of a table's reference models.

    A series gets its own references. The seeds of a fold share its rows, so more of them add little to a verdict.
    """
    seeds = _SEEDS if data.rows <= _ROLLING_ROWS else _SEEDS_IF_LONG
    return replace(table.starter_for(data), references=[], seeds=seeds)


def split_for(data: Dataset) -> dict[str, Any]:
    """Return a rolling origin if the series is long enough, since one stretch of time names too many false winners."""
    choices: list[dict[str, Any]] = [{"folds": ROLLING_FOLDS}, {"test": 0.15}]
    for choice in [{}] if data.fixed_test else choices:
        split = choice | {"validation": 0.15, "by_time": True}
        with suppress(UserError):
            Split.parse(split).check(data)
            return split
    return for_few_rows(data) | {"by_time": True}


def series_keys_for(table: Dataset, lags: Any, horizon: int) -> dict[str, Any]:
    """Return a data set's keys `lags` and `horizon`, and `season` if the values show one and there are no dates.

    If `lags` is None, the partial autocorrelation chooses it. Both choices go by the earlier half of the series, which
    no fold tests.
    """
    timeline, calendar = timeline_of(table)
    values = timeline.target[: max(timeline.end // 2, 3)]
    known = np.flatnonzero(np.isfinite(values))
    keys: dict[str, Any] = {"lags": lags or 1, "horizon": horizon}
    if len(known) < _FEWEST_VALUES:
        return keys
    detrended = np.nan_to_num(values - np.polyval(np.polyfit(known, values[known], 1), np.arange(len(values))))
    most, chance = min(len(known) // 4, _MOST_SUGGESTED), len(known) ** -0.5
    if calendar:
        season = shown_season(timeline.target[: timeline.end + 1], calendar.cycles)
    elif season := season_without_dates(detrended, most, chance):
        keys["season"] = season
    if lags is None:
        from scipy.linalg import solve_toeplitz

        acf = autocorrelation(detrended, most)
        partial = [solve_toeplitz(acf[:k], acf[1 : k + 1])[-1] for k in range(1, most + 1)]
        significant = [k for k, value in enumerate(partial, 1) if abs(value) > max(3 * chance, 0.05)]
        if season and season < min(len(known) / 2, _MOST_SUGGESTED):
            significant.append(season + 1)
        keys["lags"] = max([min(3, most), *significant])
    return keys

"""A sound first study for a series: what `init --lags` writes."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from nnbench.arrays import Floats
from nnbench.data.dataset import Dataset
from nnbench.data.split import Split
from nnbench.errors import UserError
from nnbench.problems.series.cutting import timeline_of
from nnbench.problems.table import starter as table

_ROLLING_ROWS = 2_000
_FEWEST_VALUES, _MOST_SUGGESTED = 12, 50  # for choosing the lags


def starter_for(data: Dataset) -> table.Starter:
    return replace(table.starter_for(data), references=[])  # a series gets its own


def split_for(data: Dataset) -> tuple[dict[str, Any], str]:
    if data.rows <= _ROLLING_ROWS:
        rolling = {"folds": 5, "validation": 0.15, "by_time": True}
        with suppress(UserError):
            Split.parse(rolling).check(data)
            return rolling, "a rolling origin, since the latest dates alone are too few for a verdict"
    return table.split_for(data, validation_by_time=0.15)


def series_keys_for(table: Dataset, lags: Any, horizon: int) -> dict[str, Any]:
    """`lags`, if it is None, and a season that no dates give, from the earlier half alone: no fold tests that."""
    timeline, calendar = timeline_of(table)
    values = timeline.columns[0].values[: max(timeline.end // 2, 3)]
    known = np.flatnonzero(np.isfinite(values))
    keys: dict[str, Any] = {"lags": lags or 1, "horizon": horizon}
    if len(known) < _FEWEST_VALUES:
        return keys
    values = np.nan_to_num(values - np.polyval(np.polyfit(known, values[known], 1), np.arange(len(values))))
    most, chance = min(len(known) // 4, _MOST_SUGGESTED), len(known) ** -0.5
    alike = _autocorrelation(values, most + 1)
    season = next((round(cycle) for cycle in calendar.cycles), 0) if calendar else 0
    if not calendar:
        # A season shows in the changes too, where a wandering level cannot feign it.
        of_changes = _autocorrelation(np.diff(values), most + 1)
        peaks = [k for k in range(2, most + 1) if alike[k - 1] < alike[k] > max(alike[k + 1], 0.3)]
        if peaks := [k for k in peaks if of_changes[k] > 3 * chance]:
            keys["season"] = season = next(k for k in peaks if alike[k] > 0.8 * alike[peaks].max())
    if lags is None:
        from scipy.linalg import solve_toeplitz

        partial = [solve_toeplitz(alike[:k], alike[1 : k + 1])[-1] for k in range(1, most + 1)]
        telling = [k for k, value in enumerate(partial, 1) if abs(value) > max(3 * chance, 0.05)]
        keys["lags"] = max(min(3, most), *telling[-1:], (season + 1) * (season < min(len(known) / 2, _MOST_SUGGESTED)))
    return keys


def _autocorrelation(values: Floats, most: int) -> Floats:
    """At the lags from 0 to `most`."""
    centred = values - values.mean()
    products = np.array([centred[k:] @ centred[: len(centred) - k] for k in range(most + 1)])
    return products / products[0] if products[0] else np.eye(most + 1)[0]

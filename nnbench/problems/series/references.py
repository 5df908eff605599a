"""Forecasts that need no network, and that a forecast must beat to mean anything."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.problems.series.autoregression import Autoregression
from nnbench.problems.series.cutting import naive
from nnbench.problems.series.rows import SeriesRows
from nnbench.tables.column import side_by_side

Forecasts = Callable[[Indices], Floats]  # from rows to (rows, horizon)


@dataclass(frozen=True)
class ReferenceForecast:
    summary: str
    fit: Callable[[SeriesRows, Indices, Autoregression], Forecasts]  # from the training rows and their linear part
    needs_season: bool = False


def _mean(data: SeriesRows, training: Indices, linear: Autoregression) -> Forecasts:
    return lambda rows: np.tile(data.truth(training).mean(axis=0), (len(rows), 1))


def _linear_part(data: SeriesRows, training: Indices, linear: Autoregression) -> Forecasts:
    return lambda rows: linear.corrected(side_by_side(data.inputs, rows), 0.0)


def _last_value(data: SeriesRows, training: Indices, linear: Autoregression) -> Forecasts:
    return lambda rows: naive(data, rows, None)


def _last_season(data: SeriesRows, training: Indices, linear: Autoregression) -> Forecasts:
    return lambda rows: naive(data, rows, data.series.season)


# For a series, these take the place of a table's models of the same names.
REPLACEMENTS = {
    "constant": ReferenceForecast("The training mean.", _mean),
    "linear": ReferenceForecast("The linear part alone.", _linear_part),
}
FORECASTS = {
    "last-value": ReferenceForecast("For a series: the value at the forecast's origin.", _last_value),
    "last-season": ReferenceForecast("For a series: the value one season earlier.", _last_season, needs_season=True),
}

"""These reference forecasts need no network. A network's forecast must beat them to mean anything."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.errors import UserError
from nnbench.problems.series.methods.autoregression import Autoregression
from nnbench.problems.series.rows import Series, SeriesRows
from nnbench.table_files.column import side_by_side

Forecasts = Callable[[Indices], Floats]  # from rows to (rows, horizon)

_LONGEST_OFFERED = 24  # steps in a season


@dataclass(frozen=True)
class ReferenceForecast:
    summary: str
    fit: Callable[[SeriesRows, Indices, Autoregression], Forecasts]  # from the training rows and their linear part
    needs_season: bool = False
    package: str | None = None  # of the extra `forecast`

    def check(self, series: Series) -> None:
        """Refuse this reference if it needs a season that the series lacks, or a package that is not installed."""
        if self.needs_season and not series.season:
            raise UserError("the series shows no season. Give the data set `season`, or remove it.")
        if self.package and find_spec(self.package) is None:
            raise UserError(f'it needs {self.package}. Run: pip install ".[forecast]" (in the nnbench folder)')


def _mean(data: SeriesRows, training: Indices, linear: Autoregression) -> Forecasts:
    """Return a function that forecasts, for any rows, the training rows' mean of each step ahead."""
    return lambda rows: np.tile(data.truth(training).mean(axis=0), (len(rows), 1))


def _linear_part(data: SeriesRows, training: Indices, linear: Autoregression) -> Forecasts:
    """Return a function that forecasts from rows by the autoregression alone, with no correction."""
    return lambda rows: linear.corrected(side_by_side(data.inputs, rows), 0.0)


def _last_value(data: SeriesRows, training: Indices, linear: Autoregression) -> Forecasts:
    """Return a function that forecasts every step ahead as the value at the row's origin."""
    return lambda rows: _naive(data, rows, 1)


def _last_season(data: SeriesRows, training: Indices, linear: Autoregression) -> Forecasts:
    """Return a function that forecasts each step as the latest known value at the same point of the season."""
    return lambda rows: _naive(data, rows, data.series.season or 1)


def _naive(data: SeriesRows, rows: Indices, season: int) -> Floats:
    """Return for each step ahead the latest value at the same point of the season, or else the origin's."""
    values, origins = data.timeline.target, data.origins[rows, None]
    places = origins + np.arange(data.series.horizon) % season + 1 - season
    earlier = values[places.clip(0)]
    return np.where((places >= 0) & np.isfinite(earlier), earlier, values[origins])


def _standard(name: str, data: SeriesRows, training: Indices, linear: Autoregression) -> Forecasts:
    """Fit statsmodels' ETS or Theta, and return a function that forecasts from rows.

    They take no gaps, so the last value stands in. From an origin before the fitted stretch, the forecast is the last
    value.
    """
    from nnbench.problems.series.methods.standard import LONGEST_FIT, Ets, Theta

    series, target = data.series, data.timeline.target
    end = data.origins[training[-1]] + series.horizon + 1
    start = max(end - LONGEST_FIT, int(np.isfinite(target).argmax()))
    values = target[np.maximum.accumulate(np.where(np.isnan(target), 0, np.arange(len(target))))][start:]
    # Each tests for a season itself, so it is also offered one that the early values did not show.
    season = series.season or next((round(cycle) for cycle in series.cycles if cycle <= _LONGEST_OFFERED), 1)
    method = (Ets if name == "ets" else Theta).fit(values[: end - start], season)

    def forecasts(rows: Indices) -> Floats:
        origins = data.origins[rows] - start
        predicted = method.from_origins(values[: max(origins.max() + 1, end - start)], origins.clip(0), series.horizon)
        return np.where(origins[:, None] < 0, _naive(data, rows, 1), predicted)

    return forecasts


# For a series, these take the place of a table's models of the same names.
REPLACEMENTS = {
    "constant": ReferenceForecast("The training mean.", _mean),
    "linear": ReferenceForecast("The linear part alone.", _linear_part),
}
FORECASTS = {
    "last-value": ReferenceForecast("For a series: the value at the forecast's origin.", _last_value),
    "last-season": ReferenceForecast("For a series: the value one season earlier.", _last_season, needs_season=True),
    "ets": ReferenceForecast(
        "For a series: exponential smoothing, chosen by the AICc.", partial(_standard, "ets"), package="statsmodels"
    ),
    "theta": ReferenceForecast("For a series: the Theta method.", partial(_standard, "theta"), package="statsmodels"),
}

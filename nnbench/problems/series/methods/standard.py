"""This module wraps statsmodels' ETS and Theta for comparison. Each is fitted once, and forecasts from every origin."""

import warnings
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
from scipy.signal import lfilter

from nnbench import clock
from nnbench.arrays import Floats, Indices
from nnbench.errors import UserError

LONGEST_FIT = 2000  # steps
_MOST_ESTIMATED = 24  # places of a season; the start of a longer one is taken from a decomposition


@dataclass(frozen=True)
class Ets:
    """The ETS model with the lowest AICc among those of Hyndman and Khandakar (2008)."""

    fitted: Any  # statsmodels' results
    unit: float  # that the values are counted in. On values in the thousands, the search often stops far from the best

    @classmethod
    def fit(cls, values: Floats, season: int) -> "Ets":
        """Fit the best ETS model to the values divided by their mean size. `season` is a length in steps, or 1."""
        unit = float(abs(values).mean()) or 1.0
        return cls(_best_ets((values / unit).tobytes(), season), unit)

    def from_origins(self, values: Floats, origins: Indices, steps: int) -> Floats:
        """Return the forecasts (origins, steps). `values` must start with those that the model was fitted on."""
        with clock.paused():
            from statsmodels.tsa.exponential_smoothing.ets import ETSModel

        fitted, values, ahead = self.fitted, values / self.unit, np.arange(1, steps + 1)
        if "mul" in (fitted.error, fitted.seasonal):  # a later value may be one that the model cannot take
            values = np.where(values > 0, values, fitted.model.endog.min())
        form = {key: getattr(fitted, key) for key in ("error", "trend", "damped_trend", "seasonal", "seasonal_periods")}
        start = {key: getattr(fitted, key, None) for key in ("initial_level", "initial_trend", "initial_seasonal")}
        model = ETSModel(values, **form, initialization_method="known", **start)
        states = model.smooth([getattr(fitted, name) for name in model.param_names])
        forecasts = np.tile(states.level[origins, None], steps)
        if fitted.trend:
            damping = fitted.damping_trend if fitted.damped_trend else 1.0
            forecasts += states.slope[origins, None] * np.cumsum(damping**ahead)
        if not fitted.seasonal:
            return self.unit * forecasts
        seasons = np.append(fitted.initial_seasonal, states.season)[
            origins[:, None] + 1 + (ahead - 1) % fitted.seasonal_periods
        ]
        return self.unit * (forecasts * seasons if fitted.seasonal == "mul" else forecasts + seasons)


@lru_cache(maxsize=16)  # every seed of a fold asks for the same
def _best_ets(packed: bytes, season: int) -> Any:
    """Fit statsmodels' ETS forms to the floats in `packed`, and return the fit with the lowest AICc."""
    with clock.paused():
        from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    values = np.frombuffer(packed).copy()
    kinds = ["add", "mul"] if values.min() > 0 else ["add"]
    seasons = [None, *kinds] if 1 < season <= len(values) / 2 else [None]
    fits: list[Any] = []
    for error, trend, seasonal in product(kinds, ("none", "straight", "damped"), seasons):
        if (error, seasonal) == ("add", "mul"):  # numerically unstable
            continue
        with warnings.catch_warnings(action="ignore"):
            model = ETSModel(
                values,
                error=error,
                trend=None if trend == "none" else "add",
                damped_trend=trend == "damped",
                seasonal=seasonal,
                seasonal_periods=season if seasonal else None,
                initialization_method="heuristic" if seasonal and season > _MOST_ESTIMATED else "estimated",
            )
            if model.k_params + 2 < len(values) or not fits:
                fits.append(model.fit(disp=False))
    return min(fits, key=lambda fitted: np.nan_to_num(fitted.aicc, nan=np.inf))


@dataclass(frozen=True)
class Theta:
    """The method of Assimakopoulos and Nikolopoulos (2000), which takes out a season if a test finds one."""

    fitted: Any  # statsmodels' results

    @classmethod
    def fit(cls, values: Floats, season: int) -> "Theta":
        """Fit statsmodels' Theta model to at least 3 values. `season` is a length in steps, or 1."""
        with clock.paused():
            from statsmodels.tsa.forecasting.theta import ThetaModel

        if len(values) < 3:
            raise UserError("theta needs at least 3 training values.")
        with warnings.catch_warnings(action="ignore"):
            return cls(ThetaModel(values, period=season, deseasonalize=1 < season <= len(values) / 2).fit())

    def from_origins(self, values: Floats, origins: Indices, steps: int) -> Floats:
        """Return the forecasts (origins, steps), computed as smoothing with a drift (Hyndman and Billah 2003).

        `values` must start with those that the model was fitted on.
        """
        model, ahead = self.fitted.model, np.arange(1, steps + 1)
        slope, rate = self.fitted.params["b0"], max(self.fitted.params["alpha"], 1e-12)
        period = model.period if model.deseasonalize else 1
        coming = self.fitted.forecast_components(period)["seasonal"].to_numpy()
        season = coming[(np.arange(len(values) + steps) - len(model.endog_orig)) % period]
        additive = model.method.startswith("add")
        adjusted = values - season[: len(values)] if additive else values / season[: len(values)]
        level = lfilter([rate], [1, rate - 1], adjusted, zi=[(1 - rate) * adjusted[0]])[0]
        at = origins[:, None]
        forecasts = level[at] + slope / 2 * (ahead - 1 + (1 - (1 - rate) ** (at + 1)) / rate)
        return forecasts + season[at + ahead] if additive else forecasts * season[at + ahead]

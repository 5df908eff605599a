"""Validation rows choose two weights of a forecast: the trust in the networks, and the weight of the smoothers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.data.split import Rows
from nnbench.problems.series.methods.autoregression import Autoregression
from nnbench.problems.series.methods.band import blended
from nnbench.problems.series.methods.corrector import Corrector, joint_corrections
from nnbench.problems.series.methods.recursion import carry_on
from nnbench.problems.series.methods.smoothing import FORMS, MEMORY, Smoother, mean_forecasts
from nnbench.problems.series.rows import SeriesRows
from nnbench.table_files.column import side_by_side

_SURE, _FEWEST_STRETCHES = 0.975, 4  # how sure it must be that the corrections help, before any of them is applied
_SURE_IF_STOPPED = 0.9995  # where the same rows have chosen each network among those of its run
_TRIAL_ORIGINS, _TRIAL_ROUNDS = 40, 400
_PRIOR_ODDS = 3.0  # of the smoothers against the linear part: four forecasts with equal weights
_TEMPER = 0.2  # of the likelihood, since errors one step ahead tell only a part of those further ahead
_NEGLIGIBLE = 0.01  # a weight
_FEWEST_VALUES = 4
_FEWEST_ROWS = 12  # below this, nothing can be learned from the rows, and the smoothers forecast alone


@dataclass(frozen=True)
class Fold:
    """The best model as it would be if the series ended with one fold's validation rows."""

    rows: Rows
    networks: list[Corrector]
    smoothers: tuple[Smoother, ...] = ()
    smoothing: float = 0.0  # the weight of all smoothers together

    @classmethod
    def of(cls, data: SeriesRows, rows: Rows, networks: Sequence[Corrector], *, stopped_early: bool) -> "Fold":
        """Fit the smoothers, and choose their weight and the trust in the networks on the fold's validation rows."""
        trust = _trust_in(data, networks, rows.validation, _SURE_IF_STOPPED if stopped_early else _SURE)
        fold = cls(rows, [with_trust(network, trust) for network in networks])
        if data.rows < _FEWEST_ROWS:
            smoothers = fit_smoothers(data, networks[0].linear, np.append(rows.train, rows.validation)[-1])
            return cls(rows, [with_trust(network, 0.0) for network in networks], smoothers, 1.0)
        if not len(rows.validation):
            return fold
        # A season may come twice only with the validation rows. Smoothers that saw them can lose weight, but gain none.
        unaided = fit_smoothers(data, networks[0].linear, rows.train[-1])
        smoothers = unaided or fit_smoothers(data, networks[0].linear, rows.validation[-1])
        if not smoothers:
            return fold
        truth, smoothers_alone = data.truth(rows.validation), replace(fold, smoothers=smoothers, smoothing=1.0)
        squares = [
            ((candidate.estimates(data, rows.validation) - truth) ** 2).sum() + 1e-300
            for candidate in (fold, smoothers_alone)
        ]
        # Bayes' rule for normal errors. Rows whose horizons overlap count as fewer.
        evidence = len(truth) / data.series.horizon**0.5 / 2 * (np.log(squares[0]) - np.log(squares[1]))
        odds = _PRIOR_ODDS * np.exp(np.clip(_TEMPER * evidence, -30, 30 if unaided else 0))
        weight = float(odds / (1 + odds))
        return replace(smoothers_alone, smoothing=weight) if weight > _NEGLIGIBLE else fold

    def estimates(self, data: SeriesRows, rows: Indices) -> Floats:
        """Return the combined forecasts (rows, horizon)."""
        linear, inputs, timeline = self.networks[0].linear, side_by_side(data.inputs, rows), data.timeline
        corrections = joint_corrections(self.networks, linear.features(inputs)) if linear.trust else 0.0
        forecasts = linear.corrected(inputs, corrections)
        if not self.smoothers:
            return forecasts
        smoothed = mean_forecasts(
            self.smoothers, timeline.target, timeline.first, data.origins[rows], forecasts.shape[1]
        )
        return blended(forecasts, [smoothed], self.smoothing)


def fit_smoothers(data: SeriesRows, linear: Autoregression, last_row: int) -> tuple[Smoother, ...]:
    """Fit the smoothers on the values up to that row's targets.

    Return none if the values are too few, or if the smoothers would be blind to something that the linear part follows.
    That is a second cycle, a season that has not yet come twice, or an input that is known ahead. Errors one step ahead
    would hardly show it, and a long forecast would lose most of it. A very short series has no other
    forecast, so it always gets them.
    """
    values = data.timeline.target[: data.origins[last_row] + data.series.horizon + 1]
    recent = values[-MEMORY:]
    period = round(linear.cycles[0]) if linear.cycles else data.series.season or 1
    blind = data.series.ahead or len(linear.cycles) > 1 or (linear.cycles and len(recent) <= 2 * period)
    if data.rows >= _FEWEST_ROWS and (blind or np.isfinite(recent).sum() < _FEWEST_VALUES):
        return ()
    return _smoothers(values.tobytes(), data.timeline.first, period)


@lru_cache(maxsize=16)  # every method asks for those of the same folds
def _smoothers(values: bytes, first: int, period: int) -> tuple[Smoother, ...]:
    """Fit a smoother of each form to the values, which come as the bytes of floats so that fits are cached."""
    return tuple(Smoother.fit(form, np.frombuffer(values).copy(), first, period) for form in FORMS)


def with_trust(network: Corrector, trust: float) -> Corrector:
    """Return a copy of the network of whose correction only the share `trust` is applied."""
    return replace(network, linear=replace(network.linear, trust=trust))


def _trust_in(data: SeriesRows, networks: Sequence[Corrector], validation: Indices, sure: float) -> float:
    """Return the share of the networks' joint correction that suits the validation rows, less what chance could give.

    The share lies between 0 and 1, and is 1 if there are no validation rows. `sure` is the confidence that is required.
    """
    from scipy.special import stdtrit

    linear = networks[0].linear
    if not len(validation):
        return 1.0
    inputs = side_by_side(data.inputs, validation)
    errors = linear.errors(inputs, data.truth(validation))
    corrections = joint_corrections(networks, linear.features(inputs))
    agreement = (errors * corrections).sum()
    if agreement <= 0:
        return 0.0
    share = agreement / (corrections**2).sum()  # the slope of the errors on the corrections
    # Rows whose horizons overlap are summed first, as they do not count one by one.
    stretches = np.arange(len(corrections)) // data.series.horizon
    sums = np.bincount(stretches, ((errors - share * corrections) * corrections).sum(axis=1))
    if len(sums) < _FEWEST_STRETCHES:
        return 0.0
    relative_variance = (sums**2).sum() * len(sums) / (len(sums) - 1) / agreement**2  # of that slope; 1 / t²
    return float(np.clip(share * (1 - stdtrit(len(sums) - 1, sure) ** 2 * relative_variance), 0, 1))


def helps_far_ahead(data: SeriesRows, networks: Sequence[Corrector], validation: Indices, values: Floats) -> bool:
    """Return whether the networks improve forecasts that feed on themselves, tried within the validation rows."""
    series, timeline, linear = data.series, data.timeline, networks[0].linear
    rounds = min(len(validation) // 2 // series.horizon, _TRIAL_ROUNDS)
    if rounds < 2 or not linear.trust:
        return False
    window, steps = series.lags[-1], rounds * series.horizon
    origins = data.origins[validation[: -steps : -(-len(validation) // _TRIAL_ORIGINS)]]
    true = values[origins[:, None] + np.arange(1 - window, steps + 1)]

    def squares(helpers: Sequence[Corrector]) -> float:
        paths, no_noise = true.copy(), np.zeros((rounds, len(true), series.horizon))
        carry_on(series, linear, helpers, paths, timeline.first + origins + 1 - window, no_noise)
        return float(np.nansum((paths - true)[:, :, 0] ** 2))

    return squares(networks) < squares(())

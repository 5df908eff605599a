"""The linear part and its networks past their horizon, where they read their own forecasts as lags.

A path is an array (the longest lag + the steps to come, the target and the inputs), with NaN for what is not known.
A round forecasts one horizon.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.problems.series.methods.autoregression import Autoregression
from nnbench.problems.series.methods.band import Banded, around_logarithm
from nnbench.problems.series.methods.corrector import Corrector, joint_corrections
from nnbench.problems.series.rows import Series

_SIMULATED_STEPS = 400  # or two horizons; later on, the variance grows as it last did
_PATH_CELLS = 2_000_000
_FEWEST_PATHS, _MOST_PATHS = 100, 1000


@dataclass(frozen=True)
class Companion:
    """Carries on an input that is known only for the past, from its own lags."""

    series: Series
    linear: Autoregression


@dataclass(frozen=True)
class Recursion:
    series: Series
    members: Sequence[Corrector]  # they share one linear part
    lasting: bool  # do the networks still correct the steps past the horizon?
    companions: Sequence[Companion]
    errors: Floats  # (held-out rows in order, horizon), after any logarithm
    later_errors: Floats  # likewise, for the rounds after the first

    def values(self, known: Floats, first: int) -> Floats:
        """Of the steps to come, from a path whose first step has that number."""
        return self._carried_on(known[None].copy(), first, noisy=False)[0]

    def banded(self, known: Floats, first: int, level: float) -> Banded:
        """The spread of simulated paths, which never narrows, times Student's t or what the errors show, if more.

        The paths are the same however many steps are asked for, so a step's band does not depend on that.
        """
        from scipy.special import stdtrit

        linear, horizon, window = self.members[0].linear, self.series.horizon, self.series.lags[-1]
        values = self.values(known, first)
        centre, sizes = linear.transformed(values), np.sqrt((self.errors**2).mean(axis=0))
        simulated = max(_SIMULATED_STEPS // horizon, 2) * horizon
        variances = sizes**2
        if len(values) > horizon:
            count = int(np.clip(_PATH_CELLS / (window + simulated) / known.shape[1], _FEWEST_PATHS, _MOST_PATHS))
            paths = self._carried_on(np.tile(known[: window + simulated], (count, 1, 1)), first, noisy=True)
            later = ((linear.transformed(paths) - centre[:simulated]) ** 2).mean(axis=0)[horizon:]
            variances = np.append(variances, later)
        variances = np.maximum.accumulate(variances)
        if len(values) > simulated:
            growth = (variances[-1] - variances[simulated // 2 - 1]) / (simulated / 2)
            variances = np.append(variances, variances[-1] + growth * np.arange(1, len(values) - simulated + 1))
        factor = max(
            stdtrit(max(len(self.errors) / horizon**0.5, 2), (1 + level) / 2),
            np.quantile(abs(self.errors) / (sizes + 1e-300), level),
        )
        reach = factor * np.sqrt(variances)
        if linear.least is not None:
            return around_logarithm(values, reach)
        return Banded(values, values - reach, values + reach)

    def _carried_on(self, paths: Floats, first: int, *, noisy: bool) -> Floats:
        """(paths, the steps to come) of the target."""
        series, window = self.series, self.series.lags[-1]
        count, steps = len(paths), paths.shape[1] - window
        rounds, firsts = steps // series.horizon, np.full(count, first)
        for k, companion in enumerate(self.companions if rounds > 1 else ()):
            own_window, column = companion.series.lags[-1], 1 + series.inputs.index(companion.series.target)
            own = paths[:, window - own_window :, column, None]
            own[:] = np.where(np.isnan(own), companion.linear.means[0], own)
            noise = np.zeros((steps, count, 1))
            if noisy:
                noise += companion.linear.unit * np.random.default_rng([1, k]).standard_normal((steps, count, 1))
            carry_on(companion.series, companion.linear, (), own, firsts + window - own_window, noise)
        noise = self._noise(rounds, count) if noisy else np.zeros((rounds, count, series.horizon))
        carry_on(series, self.members[0].linear, self.members, paths, firsts, noise, lasting=self.lasting)
        return paths[:, window:, 0]

    def _noise(self, rounds: int, count: int) -> Floats:
        """(rounds, paths, horizon): stretches of held-out errors, and for each path an error of the fit's constant."""
        rng, horizon, later = np.random.default_rng(0), self.series.horizon, self.later_errors
        error_of_constant = np.sqrt((later**2).mean(axis=0) * horizon / self.members[0].linear.rows)
        constants = rng.standard_normal((count, 1)) * error_of_constant
        which, along = np.divmod(np.arange(rounds), max(1, round(len(later) ** (1 / 3))))
        draws = rng.random((which[-1] + 1, count, 2))[which]  # the last draw, so that more rounds only add to it
        starts, signs = (draws[..., 0] * len(later)).astype(int), np.where(draws[..., 1:] < 0.5, -1.0, 1.0)
        noise = later[(starts + along[:, None] * horizon) % len(later)]
        noise[0] = self.errors[starts[0]]
        return noise * signs + constants


def carry_on(
    series: Series,
    linear: Autoregression,
    members: Sequence[Corrector],
    paths: Floats,
    first: Indices,
    noise: Floats,
    *,
    lasting: bool = True,
) -> None:
    """Fills in the target of these paths. `first` numbers their first steps; `noise` is (rounds, paths, horizon)."""
    columns, steps = series.taps
    for done, own_noise in enumerate(noise):
        origin = series.lags[-1] - 1 + done * series.horizon
        lagged = paths[:, origin + steps, columns]
        if series.calendar:
            lagged = np.column_stack([lagged, first + origin + 1])
        corrections: Floats | float = 0.0
        if members and linear.trust and (lasting or not done):
            corrections = joint_corrections(members, linear.features(lagged))
        paths[:, origin + 1 : origin + 1 + series.horizon, 0] = linear.corrected(lagged, corrections, own_noise)

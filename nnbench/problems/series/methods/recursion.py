"""This module runs the linear part and its networks past their horizon, where they read their own forecasts as lags.

A path is an array (the longest lag + the steps to come, the target and the inputs), with NaN for what is not known. A
round forecasts one horizon.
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
    """An autoregression that forecasts an input from its own lags, where the input is known only for the past."""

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
        """Return the forecast for the steps to come of the path `known`, whose first step has the number `first`."""
        return self._carried_on(known[None].copy(), first, noisy=False)[0]

    def banded(self, known: Floats, first: int, level: float) -> Banded:
        """Return the forecast with a band of this `level`.

        The band's half-width is the spread of simulated paths, which never narrows, times Student's t or, if that is
        larger, the same quantile of the held-out errors. The paths are the same however many steps are asked for, so a
        step's band does not depend on that.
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
        half_width = factor * np.sqrt(variances)
        if linear.least is not None:
            return around_logarithm(values, half_width)
        return Banded(values, values - half_width, values + half_width)

    def _carried_on(self, paths: Floats, first: int, *, noisy: bool) -> Floats:
        """Fill in the paths, and return the target's values as (paths, the steps to come)."""
        series, window = self.series, self.series.lags[-1]
        count, steps = len(paths), paths.shape[1] - window
        rounds, firsts = steps // series.horizon, np.full(count, first)
        companions = self.companions if rounds > 1 else ()  # the first round reads only their past
        for k, companion in enumerate(companions):
            input_window, column = companion.series.lags[-1], 1 + series.inputs.index(companion.series.target)
            input_paths = paths[:, window - input_window :, column, None]
            input_paths[:] = np.where(np.isnan(input_paths), companion.linear.means[0], input_paths)
            noise = np.zeros((steps, count, 1))
            if noisy:
                noise += companion.linear.unit * np.random.default_rng([1, k]).standard_normal((steps, count, 1))
            carry_on(companion.series, companion.linear, (), input_paths, firsts + window - input_window, noise)
        noise = self._noise(rounds, count) if noisy else np.zeros((rounds, count, series.horizon))
        carry_on(series, self.members[0].linear, self.members, paths, firsts, noise, lasting=self.lasting)
        return paths[:, window:, 0]

    def _noise(self, rounds: int, count: int) -> Floats:
        """Draw the noise (rounds, paths, horizon) of simulated paths.

        It consists of stretches of held-out errors, and for each path an error of the fit's constant.
        """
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
    """Fill in the target of these paths in place, one horizon at a time.

    `first` holds the number of each path's first step, and `noise` is (rounds, paths, horizon). Unless `lasting`, the
    networks correct only the first round.
    """
    columns, steps = series.taps
    for done, round_noise in enumerate(noise):
        origin = series.lags[-1] - 1 + done * series.horizon
        lagged = paths[:, origin + steps, columns]
        if series.calendar:
            lagged = np.column_stack([lagged, first + origin + 1])
        corrections: Floats | float = 0.0
        if members and linear.trust and (lasting or not done):
            corrections = joint_corrections(members, linear.features(lagged))
        paths[:, origin + 1 : origin + 1 + series.horizon, 0] = linear.corrected(lagged, corrections, round_noise)

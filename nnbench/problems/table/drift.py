"""This module allows for a target that drifts with time, away from what the model has learnt.

A model is right for the middle of the time that it was trained on, and errs the more the later a row is. Held-out rows
show how fast, and the errors behind an interval are carried on to the time that follows the table.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np

from nnbench.arrays import Floats

_AHEAD = 0.3  # of the table's span: the time after its end that intervals are made for
_STRETCHES, _LEVEL = 5, 0.1


@dataclass(frozen=True)
class Drift:
    until: str  # the last date that the intervals are made for

    @property
    def remark(self) -> str:
        """The warning that predictions lag behind a drift, with the date until which the intervals allow for it."""
        return (
            "later rows of the training table drift away from earlier ones, so predictions lag behind. The intervals "
            f"allow for that until {self.until}; train again as new rows come"
        )


class Outcomes(NamedTuple):
    """The true values of some rows, and a model's errors on them."""

    true: Floats
    errors: Floats


def _fades(errors: Floats) -> bool:
    """Return whether errors fall clearly from stretch to stretch, as they do once an early effect has died out."""
    from scipy.special import stdtr

    means = [part.mean() for part in np.array_split(errors, _STRETCHES)]
    correlation, freedom = np.corrcoef(means, np.arange(_STRETCHES))[0, 1], _STRETCHES - 2
    return bool(stdtr(freedom, correlation * np.sqrt(freedom / (1 - correlation**2 + 1e-12))) < _LEVEL / 2)


def carried_on(held_out: Outcomes, when: Floats, ages: Floats, times: Floats) -> tuple[Outcomes, Drift | None]:
    """Return what held-out rows would be like after the table's end, and the drift if there is any.

    The rows are in order of their times, `when`. A row's age counts from the mean time of the rows that its networks
    were trained on. `times` are those of all rows, on which the final model is trained.
    """
    from scipy.special import stdtr

    true, errors = held_out
    if len(errors) < 2 * _STRETCHES or not ages.all():
        return held_out, None
    # Neighbours err alike, so each stretch of time counts as one observation of the rate.
    rates = np.array([part.mean() for part in np.array_split(errors / ages, _STRETCHES)])
    uncertainty = rates.std(ddof=1) / np.sqrt(_STRETCHES) + 1e-300
    if 2 * stdtr(_STRETCHES - 1, -abs(rates.mean()) / uncertainty) >= _LEVEL:
        return held_out, None
    if _fades(np.sign(rates.mean()) * errors):
        return held_out, None
    end = times.max() + _AHEAD * np.ptp(times)
    coming = np.random.default_rng(0).permutation(np.linspace(times.max(), end, len(errors)))
    until = (datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=float(end))).date().isoformat()
    rate, later_ages = rates.mean(), coming - times.mean()
    return Outcomes(true + rate * (coming - when), errors + rate * (later_ages - ages)), Drift(until)

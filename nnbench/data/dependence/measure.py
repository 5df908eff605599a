"""Tests each candidate: does the error rise when the rows that it ties together are held out together?"""

from dataclasses import dataclass, replace

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.data.dataset import Dataset, likeness, ranks_of
from nnbench.data.dependence.candidates import Grouping, share_between, stands_together
from nnbench.data.dependence.quick_model import Residuals, folds_of, held_out_residuals, rolling_folds, stretch_folds

_MOST_ROWS, _MOST_CELLS, _ENOUGH_UNITS = 1_500, 60_000, 30
_RISE = 1.1  # of the error, from which a random split flatters
_CLEAR_RISE = 1.25  # for what costs more: a column ceases to be an input, and stretches never change their rows
_A_PROPERTY = 0.99  # the share of an input's variance that lies between units
_SHOWN_BY_INPUTS = 0.4  # that share for the mean input, from which a rise is expected and need not beat chance
_STANDARD_ERRORS = 2.5
_DRIFT_STANDARD_ERRORS = 2.3  # the two tests together then raise a false alarm on about 4% of the tables
_FEWEST_UNCLEAR_LABELS, _MOST_SHUFFLED_FACTOR_LEVELS = 6, 20
_FOLDS_FOR = {"later_dates": rolling_folds, "stretches": stretch_folds, "near_copies": folds_of}


@dataclass(frozen=True)
class Dependence:
    """A candidate that matters. The errors are RMSEs, or the mean probability that the wrong classes get."""

    candidate: Grouping
    target: str  # whose error rises most; the next two are its errors
    error_at_random: float
    error_held_out: float
    severity: float  # the held-out error on a scale that all candidates share
    may_be_a_factor: bool = False  # its labels have effects of their own, but no other input tells them apart


def measure(table: Dataset, candidate: Grouping) -> Dependence | None:
    """Return what the candidate does to the error, or None if it does not matter."""
    rows = _sample(candidate, min(_MOST_ROWS, max(_MOST_CELLS // table.input_width, 300)))
    data, units = table.only(rows), candidate.units[rows]
    each_alone = np.arange(data.rows)
    if candidate.tie == "column":
        return _measure_column(data, candidate, units)
    at_random = held_out_residuals(data, folds_of(each_alone))
    is_dated = candidate.tie == "later_dates"
    held_out = held_out_residuals(data, _FOLDS_FOR[candidate.tie](units))
    drifts = is_dated and _follow_time(at_random.scaled[units.argsort(kind="stable")])
    is_expected = not is_dated and (candidate.is_marked or _inputs_show(data, units))
    factor = _CLEAR_RISE if candidate.tie == "stretches" and not is_expected else _RISE
    matters = drifts or _rises(at_random, held_out, factor, is_expected=is_expected)
    return _dependence(data, candidate, at_random, held_out) if matters else None


def _measure_column(data: Dataset, candidate: Grouping, units: Indices) -> Dependence | None:
    """Return what holding out a column's units does to the error, or None if it does not matter.

    The test is first made without the column: the other inputs can identify a unit, so that its rows give each other
    away even then. If that shows no rise, an input that may name units is tested again with the column.
    """
    column, each_alone = candidate.column, np.arange(data.rows)
    assert column
    without = replace(data, inputs=tuple(each for each in data.inputs if each.position != column.position))
    is_input = len(without.inputs) < len(data.inputs)
    held_out = held_out_residuals(without, folds_of(units))
    if is_input and column.labels is None:  # a quantity also serves values that the model has not seen
        as_quantity = held_out_residuals(data, folds_of(units))
        held_out = min(held_out, as_quantity, key=lambda residuals: residuals.sizes.mean())
    at_random = held_out_residuals(without, folds_of(each_alone))
    factor, is_shown = _RISE if candidate.is_marked else _CLEAR_RISE, _inputs_show(without, units)
    if _rises(at_random, held_out, factor, is_expected=candidate.is_marked or is_shown):
        as_studied = held_out_residuals(data, folds_of(each_alone)) if is_input else at_random
        return _dependence(data, candidate, as_studied, held_out)
    labels = len(np.unique(units))
    could_be_units = stands_together(units) or (column.labels and labels > _MOST_SHUFFLED_FACTOR_LEVELS)
    if not (is_input and labels >= _FEWEST_UNCLEAR_LABELS and could_be_units):
        return None
    with_column = held_out_residuals(data, folds_of(each_alone))
    if not _rises(with_column, held_out, _CLEAR_RISE):
        return None
    # A unit has properties of its own. The levels of a factor are crossed with the other inputs.
    has_properties = any(share_between(ranks_of(each.values), units) > _A_PROPERTY for each in without.inputs)
    has_properties = has_properties or is_shown
    if not has_properties and column.labels is None and _is_smooth(at_random.scaled, units):
        return None
    return replace(_dependence(data, candidate, with_column, held_out), may_be_a_factor=not has_properties)


def _inputs_show(data: Dataset, units: Indices) -> bool:
    """Return whether the inputs differ so much between the units that they show them."""
    shares = [share_between(ranks_of(each.values), units) for each in data.inputs if np.ptp(each.values) != 0]
    return bool(shares and np.mean(shares) > _SHOWN_BY_INPUTS)


def _rises(at_random: Residuals, held_out: Residuals, factor: float, *, is_expected: bool = False) -> bool:
    """Return whether the mean size of the errors rises by this factor. Unless that is expected, it must beat chance."""
    tested = np.isfinite(held_out.sizes)
    before, after = at_random.sizes[tested], held_out.sizes[tested]
    if len(after) < 2 or after.mean() <= factor * before.mean():
        return False
    rises = after - before
    return is_expected or bool(rises.mean() > _STANDARD_ERRORS * rises.std(ddof=1) / np.sqrt(len(rises)))


def _follow_time(residuals: Floats) -> bool:
    """Return whether errors, in the order of time, have a trend or resemble their neighbours."""
    bar = _DRIFT_STANDARD_ERRORS / np.sqrt(len(residuals))
    for errors in (output for output in residuals.T if np.ptp(output)):
        if abs(np.corrcoef(ranks_of(errors), np.arange(len(errors)))[0, 1]) > bar or likeness(errors, None) > bar:
            return True
    return False


def _is_smooth(residuals: Floats, units: Indices) -> bool:
    """Return whether neighbouring values of a column have similar effects, as those of a quantity do."""
    numbers = np.unique(units, return_inverse=True)[1]
    effects = np.array([np.bincount(numbers, errors) / np.bincount(numbers) for errors in residuals.T])
    return bool((np.diff(effects) ** 2).mean() < effects.var(axis=1, ddof=1).mean())


def _dependence(data: Dataset, candidate: Grouping, at_random: Residuals, held_out: Residuals) -> Dependence:
    """Return the dependence, with the errors at random and held out in the terms that the user is shown."""
    power = 1 if data.kind == "classification" else 0.5
    tested = np.isfinite(held_out.sizes)
    before, after = (residuals.shown[tested].mean(axis=0) ** power for residuals in (at_random, held_out))
    k = int((after / (before + 1e-300)).argmax())
    severity = float(np.nanmean(held_out.sizes))
    return Dependence(candidate, data.targets[k].name, float(before[k]), float(after[k]), severity)


def _sample(candidate: Grouping, most: int) -> Indices:
    """Choose rows of a long table: whole units while there are many, and then every n-th row."""
    rows = np.flatnonzero(candidate.units >= 0)
    if candidate.tie in ("column", "near_copies"):
        numbers = np.unique(candidate.units, return_inverse=True)[1]
        kept = max(int((numbers.max() + 1) * most / len(rows)), _ENOUGH_UNITS)
        rows = rows[np.random.default_rng(0).permutation(numbers.max() + 1)[numbers] < kept]
    return rows[:: -(-len(rows) // most)]

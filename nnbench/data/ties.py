"""Finds inputs that a table does not vary independently: the shares of a mixture, or factors with one centre point."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnbench.arrays import Floats
from nnbench.table_files.column import Column

# A tied sum varies less than these shares of what it would if its terms were independent.
_OF_ROUNDED_TERMS, _OF_MEASURED_SHARES = 0.02, 0.01
_MOST_DECIMALS = 8
_SPARE_ROWS = 3  # with fewer rows than varying inputs and these, some sum is constant by chance
_MOST_ROWS = 2_000
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Tie:
    """The inputs times their signs add up to the total. The sign is 0 for an input that has no part in it."""

    signs: Floats
    total: float
    is_exact: bool = True  # but for rounding; else its terms are shares that were measured, each with its error

    def written(self, names: Sequence[str]) -> str:
        """Return the tie as an equation, such as `A + B + C = 100`."""
        terms = [f"{'+' if sign > 0 else '-'} {name}" for sign, name in zip(self.signs, names, strict=True) if sign]
        return f"{' '.join(terms).removeprefix('+ ')} = {self.total:.12g}"


def ties_among(columns: Sequence[Column]) -> list[Tie]:
    """Return the ties among those of these columns that hold numbers."""
    numeric = [k for k, column in enumerate(columns) if column.labels is None]
    return find_ties(np.column_stack([column.values for column in columns]), numeric)


def find_ties(rows: Floats, numeric: Sequence[int]) -> list[Tie]:
    """Return the sums and differences of `numeric` inputs that are equal in all rows (rows, inputs), but for rounding.

    A sum may also vary a little more, as measured shares do. A difference may not: a small one often drives the target.
    Each input is regressed on those that vary less, so that a small share is not overlooked among large ones.
    """
    rows = rows[~np.isnan(rows[:, numeric]).any(axis=1)]
    rows = rows[:: len(rows) // _MOST_ROWS + 1]
    varying = [k for k in numeric if len(np.unique(rows[:, k])) > 1]
    if len(rows) < len(varying) + _SPARE_ROWS:
        return []
    centred, spreads = rows - rows.mean(axis=0), rows.std(axis=0)
    ties: list[Tie] = []
    untied: list[int] = []
    for k in sorted(varying, key=lambda k: spreads[k]):
        others = centred[:, untied] / spreads[untied]
        slopes = np.linalg.lstsq(others, centred[:, k])[0]
        unexplained = (centred[:, k] - others @ slopes).std() + _ROUNDING * spreads[k]
        signs = np.zeros(rows.shape[1])
        signs[untied] = np.where(np.abs(slopes) > unexplained, -np.round(slopes / spreads[untied]), 0.0)
        signs[k] = 1.0
        terms = np.flatnonzero(signs)
        sums = rows[:, terms] @ signs[terms]
        looseness = sums.std() / np.linalg.norm(spreads[terms])
        is_exact = bool(looseness <= _OF_ROUNDED_TERMS and np.ptp(sums) <= len(terms) * _last_digit(rows[:, terms]))
        are_shares = signs.min() >= 0 and looseness <= _OF_MEASURED_SHARES
        if np.abs(signs).max() == 1 and (is_exact or are_shares):
            side, total = signs[terms[0]], _roundest(sums.mean(), sums.std() + _ROUNDING * spreads[k])
            ties.append(Tie(side * signs, side * total + 0.0, is_exact))
        else:
            untied.append(k)
    return ties


def _last_digit(values: Floats) -> float:
    """Return the worth of the last decimal that any of the values has, such as 0.01 for 0.33."""
    decimals = (d for d in range(_MOST_DECIMALS) if np.allclose(values.round(d), values, rtol=1e-12, atol=1e-12))
    return 10.0 ** -next(decimals, _MOST_DECIMALS)


def _roundest(value: float, tolerance: float) -> float:
    """Return the number with the fewest digits that lies within `tolerance` of the value."""
    near = (rounded for digits in range(-12, 20) if abs((rounded := round(float(value), digits)) - value) <= tolerance)
    return next(near, float(value))


def centred_together(columns: Sequence[Floats]) -> list[int]:
    """Return the places of the factors that have two levels, apart from a centre point that they all share.

    Such a design shows a curvature, but not which of the factors causes it.
    """
    places = [k for k, values in enumerate(columns) if len(np.unique(values)) == 3 and not np.isnan(values).any()]
    levels = {k: np.unique(columns[k], return_inverse=True)[1] for k in places}
    by_centre: dict[bytes, list[int]] = defaultdict(list)
    for k in places:
        by_centre[(levels[k] == 1).tobytes()].append(k)
    # With just three settings they are one factor, as the two shares of a mixture are.
    several = (own for own in by_centre.values() if len(set(zip(*(levels[k] for k in own), strict=True))) > 3)
    return next(several, [])

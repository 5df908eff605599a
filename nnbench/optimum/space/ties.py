"""This module finds inputs that add up to a constant in a table, and makes settings keep such ties."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnbench.arrays import Floats

_TIGHTNESS = 0.01  # a tied sum varies less than this share of what it would if its terms were independent
_SPARE_ROWS = 5  # with fewer rows than inputs and these, some sum is constant by chance
_PROJECTIONS = 30
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Tie:
    """The inputs times their signs add up to the total. The sign is 0 for an input that has no part in it."""

    signs: Floats
    total: float

    def written(self, names: Sequence[str]) -> str:
        """Return the tie as an equation, such as `A + B + C = 100`."""
        terms = [f"{'+' if sign > 0 else '-'} {name}" for sign, name in zip(self.signs, names, strict=True) if sign]
        return f"{' '.join(terms).removeprefix('+ ')} = {self.total:.12g}"


def find_ties(rows: Floats, numeric: Sequence[int]) -> list[Tie]:
    """Return the sums and differences of `numeric` inputs that are equal in all rows (rows, inputs), but for rounding.

    Each input is regressed on those that vary less, so that a small share is not overlooked among large ones.
    """
    rows = rows[~np.isnan(rows[:, numeric]).any(axis=1)]
    if len(rows) < len(numeric) + _SPARE_ROWS:
        return []
    centred, spreads = rows - rows.mean(axis=0), rows.std(axis=0)
    ties: list[Tie] = []
    untied: list[int] = []
    for k in sorted((k for k in numeric if np.ptp(rows[:, k]) > 0), key=lambda k: spreads[k]):
        others = centred[:, untied] / spreads[untied]
        slopes = np.linalg.lstsq(others, centred[:, k])[0]
        unexplained = (centred[:, k] - others @ slopes).std() + _ROUNDING * spreads[k]
        signs = np.zeros(rows.shape[1])
        signs[untied] = np.where(np.abs(slopes) > unexplained, -np.round(slopes / spreads[untied]), 0.0)
        signs[k] = 1.0
        terms = np.flatnonzero(signs)
        sums = rows[:, terms] @ signs[terms]
        if np.abs(signs).max() == 1 and sums.std() <= _TIGHTNESS * np.linalg.norm(spreads[terms]):
            side = signs[terms[0]]
            ties.append(Tie(side * signs, side * _roundest(sums.mean(), sums.std() + _ROUNDING * spreads[k]) + 0.0))
        else:
            untied.append(k)
    return ties


def _roundest(value: float, tolerance: float) -> float:
    """Return the number with the fewest digits that lies within `tolerance` of the value."""
    near = (rounded for digits in range(-12, 20) if abs((rounded := round(float(value), digits)) - value) <= tolerance)
    return next(near, float(value))


def balanced(settings: Floats, ties: Sequence[Tie], low: Floats, high: Floats) -> Floats:
    """Return nearby settings between `low` and `high` that keep the ties, or nearly so, by alternating projections.

    What a sum has too much is taken from its inputs in proportion to their room in that direction.
    """
    settings = settings.clip(low, high)
    for _ in range(_PROJECTIONS if len(ties) > 1 else 1):
        for tie in ties:
            excess = (settings @ tie.signs - tie.total)[:, None]
            room = np.where(excess * tie.signs > 0, settings - low, high - settings) * np.abs(tie.signs)
            shares = room / np.maximum(room.sum(axis=1, keepdims=True), np.finfo(float).tiny)
            settings = (settings - excess * tie.signs * shares).clip(low, high)
    return settings


def solved(ties: Sequence[Tie], preferred: Sequence[int]) -> list[tuple[int, Tie]]:
    """Solve the ties for some inputs by Gauss-Jordan elimination, and return each of those with its tie.

    In that tie, the input has the factor 1, and the other solved inputs have no part. The inputs are taken from
    `preferred`, the first that will do.
    """
    if not ties:
        return []
    system, pivots = np.array([[*tie.signs, tie.total] for tie in ties]), []
    for row in range(len(system)):
        if (k := next((k for k in preferred if abs(system[row, k]) > _ROUNDING), None)) is not None:
            pivot_row = system[row] / system[row, k]
            system -= np.outer(system[:, k], pivot_row)
            system[row] = pivot_row
            pivots.append((k, row))
    return [(k, Tie(system[row, :-1], system[row, -1])) for k, row in pivots]

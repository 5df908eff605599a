"""This module makes settings keep the ties between inputs, such as the sum of a mixture's shares."""

from collections.abc import Sequence

import numpy as np

from nnbench.arrays import Floats
from nnbench.data.ties import Tie

_PROJECTIONS = 30
_ROUNDING = 1e-9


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

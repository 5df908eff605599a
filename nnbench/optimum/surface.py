"""This module computes the response surface: a goal over the two inputs that move it most."""

import numpy as np

from nnbench.arrays import Floats
from nnbench.optimum.predictions import Oracle
from nnbench.optimum.question import Quantity
from nnbench.optimum.result import Surface
from nnbench.optimum.space import Space
from nnbench.optimum.space.ties import balanced

_GRID, _SHOWN_ROWS = 31, 500
_LEAST_COVER = 0.1  # of the grid; two inputs that determine each other cover only a line


def surface_through(setting: Floats, quantity: Quantity, oracle: Oracle, space: Space) -> Surface | None:
    """Return the quantity's surface through this setting, over the most influential pair of inputs that has one.

    Return None if fewer than two numeric inputs are free, the quantity is an input, or no pair spans a surface.
    """
    numeric = [k for k in space.free.tolist() if not (space.axes[k].labels or space.axes[k].only_ends)]
    if len(numeric) < 2 or quantity.kind == "input":
        return None
    influences = oracle.influences(quantity)
    across, *others = sorted(numeric, key=lambda k: -influences[k])
    surfaces = (_surface(across, up, setting, quantity, oracle, space) for up in others)
    return next(filter(None, surfaces), None)


def _surface(across: int, up: int, setting: Floats, quantity: Quantity, oracle: Oracle, space: Space) -> Surface | None:
    """Return the surface over these two inputs, or None if the ties or their ranges leave too little of the grid."""
    shown = [across, up]
    values = [
        np.linspace(min(space.axes[k].known[0], setting[k]), max(space.axes[k].known[1], setting[k]), _GRID)
        for k in shown
    ]
    points, low, high = (np.tile(row, (_GRID**2, 1)) for row in (setting, space.low, space.high))
    points[:, shown] = low[:, shown] = high[:, shown] = np.column_stack([each.ravel() for each in np.meshgrid(*values)])
    points = balanced(points, space.ties, low, high)  # the other shares make room for these two
    possible = np.ones(len(points), bool)
    for tie in space.ties:
        possible &= np.abs(points @ tie.signs - tie.total) <= 1e-4 * (np.abs(tie.signs) @ (space.high - space.low))
    if possible.mean() < _LEAST_COVER or not all(np.ptp(each) for each in values):
        return None
    predictions, measured = oracle.predict(points), oracle.measured
    predicted = predictions.predicted(quantity).astype(object)
    predicted[~possible] = None
    rows = measured.inputs[measured.some_rows(_SHOWN_ROWS)][:, shown]
    return Surface(
        across,
        up,
        values[0].tolist(),
        values[1].tolist(),
        predicted.reshape(_GRID, _GRID).tolist(),
        predictions.distances.reshape(_GRID, _GRID).round(3).tolist(),
        [(x, y) for x, y in rows[~np.isnan(rows).any(axis=1)].tolist()],
    )

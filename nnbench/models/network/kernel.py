"""The compiled loops in which a study spends its time: losses, flips and the gradient.

Rows go through a network in groups of WIDTH, one row a lane, so nothing grows with rows × population.
`table` is (groups × stride, WIDTH); a group holds its inputs, its targets, and a last line that is 1 for
real rows and 0 for padding.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit

from nnbench import files
from nnbench.arrays import Floats, Indices, Mask
from nnbench.models.network.lane_forward import forward, inlined, slope
from nnbench.models.network.lanes import WIDTH, absolute, item, load, multiply_add, spread, store

_SOURCES = files.digest([path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.glob("*.py"))])


def _compiled(function: Callable[..., Any]) -> Any:
    # Numba's cache notices edits to this file alone. It goes by the function's name, so that carries the others.
    function.__qualname__ += f"_{_SOURCES}"
    try:
        # Numba caches beside this file or, if that is read-only, in the user's cache folder.
        return njit(error_model="numpy", cache=True)(function)
    except RuntimeError:  # neither can be written
        return njit(error_model="numpy")(function)


@inlined
def _fetch_inputs(table: Floats, first: int, inputs: int, work: Floats) -> None:
    for i in range(inputs):
        store(work, i, load(table, first + i))


@inlined
def _add_square(sums: Floats, line: int, error: Any) -> None:
    store(sums, line, multiply_add(error, error, load(sums, line)))


@inlined
def _total(sums: Floats, line: int) -> float:
    total = 0.0
    for lane in range(WIDTH):
        total += sums[line, lane]
    return total


@inlined
def _loss(sums: Floats, line: int, cells: int) -> float:
    loss = _total(sums, line) / cells
    return loss if loss < np.inf else np.inf  # NaN too is the worst


@_compiled
def losses(
    population: Floats, masks: Mask, sizes: Indices, activation: int, table: Floats, cells: int, work: Floats
) -> tuple[Floats, int, float]:
    """(2, count): each network's mean squared and summed absolute error; then the best row and its loss."""
    count, inputs, outputs = len(population), sizes[0], sizes[-1]
    sums = np.zeros((2 * count, WIDTH))
    _sum_errors(population, masks, sizes, activation, table, work, inputs, outputs, sums)
    result, best_row, least = np.empty((2, count)), 0, np.inf
    for n in range(count):
        result[0, n] = _loss(sums, 2 * n, cells)
        result[1, n] = _loss(sums, 2 * n + 1, 1)
        if result[0, n] < least:
            best_row, least = n, result[0, n]
    return result, best_row, least


@inlined
def _sum_errors(
    population: Floats,
    masks: Mask,
    sizes: Indices,
    activation: int,
    table: Floats,
    work: Floats,
    inputs: int,
    outputs: int,
    sums: Floats,
) -> None:
    for first in range(0, len(table), inputs + outputs + 1):
        _fetch_inputs(table, first, inputs, work)
        real = load(table, first + inputs + outputs)
        for n in range(len(population)):
            mask_at = min(n, len(masks) - 1) * masks.shape[1]
            forward(population, n * population.shape[1], masks, mask_at, sizes, activation, work, len(sizes) - 1)
            for k in range(outputs):
                error = (load(work, len(work) - outputs + k) - load(table, first + inputs + k)) * real
                _add_square(sums, 2 * n, error)
                store(sums, 2 * n + 1, load(sums, 2 * n + 1) + absolute(error))


@_compiled
def last_layer_flips(
    population: Floats, masks: Mask, sizes: Indices, activation: int, table: Floats, cells: int, work: Floats
) -> Floats:
    """(count, units of the last hidden layer): the loss with each of those units toggled."""
    count, units = len(population), sizes[-2]
    sums, later = np.zeros((count * units, WIDTH)), np.empty((units, WIDTH))
    _sum_flips(population, masks, sizes, activation, table, work, sums, later)
    result = np.empty((count, units))
    for n in range(count):
        for unit in range(units):
            result[n, unit] = _loss(sums, n * units + unit, cells)
    return result


@inlined
def _sum_flips(
    population: Floats,
    masks: Mask,
    sizes: Indices,
    activation: int,
    table: Floats,
    work: Floats,
    sums: Floats,
    later: Floats,
) -> None:
    """The output is a sum over units, so one forward pass serves every flip.

    The other units' parts are summed from both ends. Subtracting one part from the whole would lose
    digits when that part is huge, and could not take an infinity out again.
    """
    inputs, units, outputs = sizes[0], sizes[-2], sizes[-1]
    source, dim = len(work) - outputs - units, population.shape[1]
    for first in range(0, len(table), inputs + outputs + 1):
        _fetch_inputs(table, first, inputs, work)
        real = load(table, first + inputs + outputs)
        for n in range(len(population)):
            forward(population, n * dim, masks, n * masks.shape[1], sizes, activation, work, len(sizes) - 2)
            gene = (n + 1) * masks.shape[1] - units
            for k in range(outputs):
                own = (n + 1) * dim - (outputs - k) * (units + 1)
                rest = item(population, own + units) - load(table, first + inputs + k)
                for unit in range(units - 1, -1, -1):
                    store(later, unit, rest)
                    signal = load(work, source + unit) if item(masks, gene + unit) else spread(0.0)
                    rest = multiply_add(signal, item(population, own + unit), rest)
                earlier = spread(0.0)
                for unit in range(units):
                    present, toggled, weight = (
                        load(work, source + unit),
                        spread(0.0),
                        item(population, own + unit),
                    )
                    if not item(masks, gene + unit):
                        present, toggled = toggled, present
                    error = multiply_add(toggled, weight, earlier) + load(later, unit)
                    _add_square(sums, n * units + unit, error * real)
                    earlier = multiply_add(present, weight, earlier)


@_compiled
def gradient(
    weights: Floats, mask: Mask, sizes: Indices, activation: int, table: Floats, cells: int, work: Floats
) -> tuple[float, Floats]:
    """The mean squared error and its gradient (dim,), by back-propagation."""
    dim = len(weights)
    sums, deltas = np.zeros((dim + 1, WIDTH)), np.empty(work.shape)
    _sum_gradient(weights, mask, sizes, activation, table, work, sums, deltas)
    result = np.empty(dim)
    for i in range(dim):
        result[i] = 2.0 * _total(sums, i) / cells
    return _loss(sums, dim, cells), result


@inlined
def _sum_gradient(
    weights: Floats,
    mask: Mask,
    sizes: Indices,
    activation: int,
    table: Floats,
    work: Floats,
    sums: Floats,
    deltas: Floats,
) -> None:
    inputs, outputs = sizes[0], sizes[-1]
    for first in range(0, len(table), inputs + outputs + 1):
        _fetch_inputs(table, first, inputs, work)
        forward(weights, 0, mask, 0, sizes, activation, work, len(sizes) - 1)
        real, above, at = load(table, first + inputs + outputs), len(work) - outputs, len(weights)
        for k in range(outputs):
            error = (load(work, above + k) - load(table, first + inputs + k)) * real
            store(deltas, above + k, error)
            _add_square(sums, len(weights), error)
        for depth in range(len(sizes) - 2, -1, -1):
            fan_in, units = sizes[depth], sizes[depth + 1]
            source, at = above - fan_in, at - units * (fan_in + 1)
            for unit in range(units):
                delta, own = load(deltas, above + unit), at + unit * (fan_in + 1)
                for i in range(fan_in):
                    store(sums, own + i, multiply_add(delta, load(work, source + i), load(sums, own + i)))
                store(sums, own + fan_in, load(sums, own + fan_in) + delta)
            for i in range(fan_in if depth else 0):
                back = spread(0.0)
                if item(mask, source + i - inputs):
                    for unit in range(units):
                        back = multiply_add(
                            load(deltas, above + unit), item(weights, at + unit * (fan_in + 1) + i), back
                        )
                store(deltas, source + i, back * slope(load(work, source + i), activation))
            above = source

"""The compiled loops in which a study spends its time: losses, flips and the gradient.

Rows go through a network in groups of WIDTH, one row a lane, so nothing grows with rows × population.
`table` is (groups × stride, WIDTH); a group holds its inputs, its targets, and a last line that is 1 for
real rows and 0 for padding. `work` has one line for each input, hidden unit and output.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit

from nnbench.network.lanes import (
    WIDTH,
    absolute,
    if_greater,
    load,
    low_bits_as_exponent,
    multiply_add,
    spread,
    store,
)
from nnbench.network.layout import Floats, Indices, Mask

ACTIVATIONS = ("tanh", "logistic", "relu")
_TANH, _LOGISTIC, _RELU, _LINEAR = range(4)

_HALF_LN2 = 0.34657359027997264
_ROUNDER = 1.5 * 2.0**52 + 1023  # adding it leaves a whole number, plus the exponent's bias, in the low bits

# The helpers allocate nothing, so they can do without Numba's reference counts, which cost more than they do.
_inlined: Any = njit(error_model="numpy", forceinline=True, _nrt=False, no_cpython_wrapper=True)  # type: ignore[call-overload]


def _compiled(function: Callable[..., Any]) -> Any:
    try:
        # Numba caches beside this file or, if that is read-only, in the user's cache folder.
        return njit(error_model="numpy", cache=True)(function)
    except RuntimeError:  # neither can be written
        return njit(error_model="numpy")(function)


@_inlined
def _tanh(x: Any) -> Any:
    """tanh(k·ln2/2 + r) by the addition formula, with a Padé fraction for tanh r: one division, no branch."""
    x = if_greater(x, 20.0, 20.0, x)
    x = if_greater(-20.0, x, -20.0, x)
    rounded = multiply_add(x, 1.0 / _HALF_LN2, _ROUNDER)
    r = multiply_add(rounded - _ROUNDER, -_HALF_LN2, x)
    square = r * r
    odd = r * multiply_add(square + 105.0, square, 945.0)
    even = multiply_add(multiply_add(square, 15.0, 420.0), square, 945.0)
    power = low_bits_as_exponent(rounded)  # 2^k
    below, above = power - 1.0, power + 1.0
    return multiply_add(below, even, above * odd) / multiply_add(above, even, below * odd)


@_inlined
def _activate(net: Any, activation: int) -> Any:
    if activation == _LINEAR:
        return net
    if activation == _RELU:
        return if_greater(0.0, net, 0.0, net)
    if activation == _TANH:
        return _tanh(net)
    return multiply_add(_tanh(net * 0.5), 0.5, 0.5)


@_inlined
def _layer(
    weights: Floats, at: int, work: Floats, source: int, fan_in: int, units: int, activation: int
) -> None:
    """Three units at a time, so that each loaded input feeds three sums; then the units left over."""
    stride, unit = fan_in + 1, 0
    while unit + 3 <= units:
        first = weights[at + unit * stride :]
        second, third = first[stride:], first[2 * stride :]
        a, b, c = spread(first[fan_in]), spread(second[fan_in]), spread(third[fan_in])
        for i in range(fan_in):
            signal = load(work, source + i)
            a = multiply_add(signal, first[i], a)
            b = multiply_add(signal, second[i], b)
            c = multiply_add(signal, third[i], c)
        line = source + fan_in + unit
        store(work, line, a)
        store(work, line + 1, b)
        store(work, line + 2, c)
        unit += 3
    while unit < units:
        own = weights[at + unit * stride :]
        a = spread(own[fan_in])
        for i in range(fan_in):
            a = multiply_add(load(work, source + i), own[i], a)
        store(work, source + fan_in + unit, a)
        unit += 1
    for line in range(source + fan_in, source + fan_in + units):
        store(work, line, _activate(load(work, line), activation))


@_inlined
def _forward(weights: Floats, mask: Mask, sizes: Indices, activation: int, work: Floats, layers: int) -> None:
    """Fill `work` through the first `layers` layers, the last of which is left unmasked."""
    at = source = 0
    for depth in range(layers):
        fan_in, units = sizes[depth], sizes[depth + 1]
        if depth:
            for line in range(source, source + fan_in):
                if not mask[line - sizes[0]]:
                    store(work, line, spread(0.0))
        _layer(weights, at, work, source, fan_in, units, activation if depth < len(sizes) - 2 else _LINEAR)
        at += units * (fan_in + 1)
        source += fan_in


@_inlined
def _fetch_inputs(table: Floats, first: int, inputs: int, work: Floats) -> None:
    for i in range(inputs):
        store(work, i, load(table, first + i))


@_inlined
def _add_square(sums: Floats, line: int, error: Any) -> None:
    store(sums, line, multiply_add(error, error, load(sums, line)))


@_inlined
def _total(sums: Floats, line: int) -> float:
    total = 0.0
    for lane in range(WIDTH):
        total += sums[line, lane]
    return total


@_inlined
def _loss(sums: Floats, line: int, cells: int) -> float:
    loss = _total(sums, line) / cells
    return loss if loss < np.inf else np.inf  # NaN too is the worst


@_compiled
def losses(
    population: Floats, masks: Mask, sizes: Indices, activation: int, table: Floats, cells: int, work: Floats
) -> Floats:
    """(2, count): each network's mean squared error and its sum of absolute errors. One mask may serve all."""
    count, inputs, outputs = len(population), sizes[0], sizes[-1]
    sums = np.zeros((2 * count, WIDTH))
    _sum_errors(population, masks, sizes, activation, table, work, inputs, outputs, sums)
    result = np.empty((2, count))
    for n in range(count):
        result[0, n] = _loss(sums, 2 * n, cells)
        result[1, n] = _loss(sums, 2 * n + 1, 1)
    return result


@_inlined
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
            _forward(population[n], masks[min(n, len(masks) - 1)], sizes, activation, work, len(sizes) - 1)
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


@_inlined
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
    source = len(work) - outputs - units
    for first in range(0, len(table), inputs + outputs + 1):
        _fetch_inputs(table, first, inputs, work)
        real = load(table, first + inputs + outputs)
        for n in range(len(population)):
            _forward(population[n], masks[n], sizes, activation, work, len(sizes) - 2)
            active = masks[n][source - inputs :]
            for k in range(outputs):
                own = population[n][population.shape[1] - (outputs - k) * (units + 1) :]
                rest = own[units] - load(table, first + inputs + k)
                for unit in range(units - 1, -1, -1):
                    store(later, unit, rest)
                    rest = multiply_add(
                        load(work, source + unit) if active[unit] else spread(0.0), own[unit], rest
                    )
                earlier = spread(0.0)
                for unit in range(units):
                    signal, silent = load(work, source + unit), spread(0.0)
                    toggled = multiply_add(silent if active[unit] else signal, own[unit], earlier)
                    _add_square(sums, n * units + unit, (toggled + load(later, unit)) * real)
                    earlier = multiply_add(signal if active[unit] else silent, own[unit], earlier)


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


@_inlined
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
        _forward(weights, mask, sizes, activation, work, len(sizes) - 1)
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
                if mask[source + i - inputs]:
                    for unit in range(units):
                        back = multiply_add(
                            load(deltas, above + unit), weights[at + unit * (fan_in + 1) + i], back
                        )
                store(deltas, source + i, back * _slope(load(work, source + i), activation))
            above = source


@_inlined
def _slope(output: Any, activation: int) -> Any:
    if activation == _TANH:
        return 1.0 - output * output
    if activation == _LOGISTIC:
        return output * (1.0 - output)
    return if_greater(output, 0.0, 1.0, 0.0)

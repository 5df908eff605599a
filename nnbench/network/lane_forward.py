"""Computes the forward pass of one network on groups of rows, one row a lane. It is inlined into the kernel's loops.

`work` (nodes, WIDTH) has a line for each input, hidden unit and output, in that order.
"""

from typing import Any

from nnbench.arrays import Floats, Indices, Mask
from nnbench.numerics.compiling import MANY_REGISTERS, inlined
from nnbench.numerics.lanes import (
    exponent_field,
    if_greater,
    item,
    load,
    load_four,
    load_two,
    low_bits_as_exponent,
    multiply_add,
    spread,
    store,
)

ACTIVATIONS = ("tanh", "logistic", "relu")
_TANH, _LOGISTIC = 0, 1

_HALF_LN2 = 0.34657359027997264
_ROUNDER = 1.5 * 2.0**52 + 1022  # adding it leaves a whole number k in the low bits, as the exponent of 2^(k−1)


@inlined
def _exp_of_twice(x: Any) -> Any:
    """Return (half_power, whole, odd), such that exp(2x) = 2·half_power·whole / (whole − 2·odd).

    With x = k·ln2/2 + r, exp(2x) is 2^k times a Padé fraction in r, and half_power is 2^(k−1). The error is near 1e-16.
    """
    rounded = multiply_add(x, 1.0 / _HALF_LN2, _ROUNDER)
    r = multiply_add(rounded - _ROUNDER, -_HALF_LN2, x)
    square = r * r
    odd = r * multiply_add(square + 105.0, square, 945.0)
    whole = odd + multiply_add(multiply_add(square, 15.0, 420.0), square, 945.0)
    return low_bits_as_exponent(rounded), whole, odd


@inlined
def _tanh(x: Any) -> Any:
    """Return tanh(x), computed with one division and no branch."""
    x = if_greater(x, 20.0, 20.0, x)
    half_power, whole, odd = _exp_of_twice(if_greater(-20.0, x, -20.0, x))
    return multiply_add(half_power - 0.5, whole, odd) / multiply_add(half_power + 0.5, whole, odd * -1.0)


@inlined
def exp(x: Any) -> Any:
    """Return exp(x) for x ≤ 0.

    It stops falling at 1e-87, as products of smaller numbers would be subnormal, and slow.
    """
    half_power, whole, odd = _exp_of_twice(if_greater(-200.0, x, -200.0, x) * 0.5)
    return half_power * whole / multiply_add(whole, 0.5, odd * -1.0)


@inlined
def log(x: Any) -> Any:
    """Return log(x) for x ≥ 1. With x = 2^k·m and m near 1, log m is a short series in s = (m − 1) / (m + 1)."""
    k = exponent_field(x * 2.0**0.5) - 1023.0
    m = x * low_bits_as_exponent(_ROUNDER + 1.0 - k)
    s = (m - 1.0) / (m + 1.0)
    series = spread(0.0)
    for power in range(19, 0, -2):
        series = multiply_add(series, s * s, 2.0 / power)
    return multiply_add(k, 2.0 * _HALF_LN2, series * s)


@inlined
def _activated(net: Any, activation: int) -> Any:
    """Return tanh, the logistic function or the ReLU of each lane, as the index `activation` says."""
    if activation == _TANH:
        return _tanh(net)
    if activation == _LOGISTIC:
        return multiply_add(_tanh(net * 0.5), 0.5, 0.5)
    return if_greater(0.0, net, 0.0, net)


@inlined
def slope(output: Any, activation: int) -> Any:
    """Return the derivative of the activation function, given the unit's output."""
    if activation == _TANH:
        return 1.0 - output * output
    if activation == _LOGISTIC:
        return output * (1.0 - output)
    return if_greater(output, 0.0, 1.0, 0.0)


@inlined
def _activate(work: Floats, line: int, end: int, activation: int) -> None:
    """Apply the activation function in place to the lines of `work` from `line` to before `end`.

    It takes as many lines at a time as the registers hold, because tanh is one long chain of operations, and the other
    lines fill its waits.
    """
    while MANY_REGISTERS and line + 4 <= end:
        store(work, line, _activated(load_four(work, line), activation))
        line += 4
    if MANY_REGISTERS and line + 2 <= end:
        store(work, line, _activated(load_two(work, line), activation))
        line += 2
    while line < end:
        store(work, line, _activated(load(work, line), activation))
        line += 1


@inlined
def _weigh_five(weights: Floats, at: int, work: Floats, source: int, fan_in: int, line: int) -> None:
    """Do what `_weigh` does for five units at once, and store their net inputs from `line` on."""
    step = fan_in + 1
    a = spread(item(weights, at + fan_in))
    b = spread(item(weights, at + step + fan_in))
    c = spread(item(weights, at + 2 * step + fan_in))
    d = spread(item(weights, at + 3 * step + fan_in))
    e = spread(item(weights, at + 4 * step + fan_in))
    for i in range(fan_in):
        signal = load(work, source + i)
        a = multiply_add(signal, item(weights, at + i), a)
        b = multiply_add(signal, item(weights, at + step + i), b)
        c = multiply_add(signal, item(weights, at + 2 * step + i), c)
        d = multiply_add(signal, item(weights, at + 3 * step + i), d)
        e = multiply_add(signal, item(weights, at + 4 * step + i), e)
    store(work, line, a)
    store(work, line + 1, b)
    store(work, line + 2, c)
    store(work, line + 3, d)
    store(work, line + 4, e)


@inlined
def _weigh(weights: Floats, at: int, work: Floats, source: int, fan_in: int, units: int) -> None:
    """Store a layer's net inputs in the lines of `work` after its `fan_in` inputs, which start at `source`.

    The layer's weights start at the flat index `at`. It takes as many units at a time as the registers hold, so that
    each loaded input feeds several sums.
    """
    stride, line, end = fan_in + 1, source + fan_in, source + fan_in + units
    while MANY_REGISTERS and line + 5 <= end:
        _weigh_five(weights, at, work, source, fan_in, line)
        line, at = line + 5, at + 5 * stride
    while line + 2 <= end:
        second = at + stride
        a = spread(item(weights, at + fan_in))
        b = spread(item(weights, second + fan_in))
        for i in range(fan_in):
            signal = load(work, source + i)
            a = multiply_add(signal, item(weights, at + i), a)
            b = multiply_add(signal, item(weights, second + i), b)
        store(work, line, a)
        store(work, line + 1, b)
        line, at = line + 2, at + 2 * stride
    while line < end:
        a = spread(item(weights, at + fan_in))
        for i in range(fan_in):
            a = multiply_add(load(work, source + i), item(weights, at + i), a)
        store(work, line, a)
        line, at = line + 1, at + stride


@inlined
def fetch_inputs(table: Floats, first: int, inputs: int, work: Floats, line: int = 0) -> None:
    """Copy the inputs of the group that starts at line `first` of `table` into `work`, from `line` on."""
    for i in range(inputs):
        store(work, line + i, load(table, first + i))


@inlined
def forward(
    weights: Floats,
    at: int,
    masks: Mask,
    mask_at: int,
    sizes: Indices,
    activation: int,
    work: Floats,
    layers: int,
    groups: int = 1,
    nodes: int = 0,
) -> None:
    """Fill `work` through the first `layers` layers, the last of which is left unmasked.

    The network's weights start at the flat index `at`, and its mask at `mask_at`. `work` may hold several groups of
    rows, `nodes` lines each. They go through each stage together, as one group alone leaves the processor waiting.
    """
    source = 0
    for depth in range(layers):
        fan_in, units = item(sizes, depth), item(sizes, depth + 1)
        if depth:
            for unit in range(fan_in):
                if not item(masks, mask_at + unit):
                    for group in range(groups):
                        store(work, group * nodes + source + unit, spread(0.0))
            mask_at += fan_in
        for group in range(groups):
            _weigh(weights, at, work, group * nodes + source, fan_in, units)
        at += units * (fan_in + 1)
        source += fan_in
        if depth < len(sizes) - 2:
            for group in range(groups):
                _activate(work, group * nodes + source, group * nodes + source + units, activation)

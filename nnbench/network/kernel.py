"""Holds the compiled loops in which a study spends its time: losses, flips and the gradient.

Rows go through a network in groups of WIDTH, one row a lane, so nothing grows with rows × population.
`table` is (groups × stride, WIDTH); a group holds its inputs, its targets, and a last line with each row's weight,
which is 0 for padding. With `classes` the loss is the cross-entropy of the outputs' softmax, else their squared
error. It is a mean over `terms` terms. Results go into arrays of the caller, as Numba is slow to hand over its own.
"""

from typing import Any

import numpy as np

from nnbench.arrays import Floats, Indices, Mask
from nnbench.network.lane_forward import fetch_inputs, forward
from nnbench.network.lane_loss import backward, softmax
from nnbench.numerics.compiling import MANY_REGISTERS, compiled, inlined
from nnbench.numerics.lanes import WIDTH, absolute, item, load, multiply_add, spread, store, sum_lanes

_TOGETHER = 4  # groups of rows in one pass of the gradient


@inlined
def _add_product(sums: Floats, line: int, a: Any, b: Any) -> None:
    """Add a·b to a line of `sums` in place, lane by lane."""
    store(sums, line, multiply_add(a, b, load(sums, line)))


@inlined
def _total(sums: Floats, line: int) -> float:
    """Return the sum of a line's lanes, taken from first to last."""
    total = 0.0
    for lane in range(WIDTH):
        total += sums[line, lane]
    return total


@inlined
def _loss(sums: Floats, line: int, terms: int) -> float:
    """Return the sum of a line's lanes divided by `terms`, or infinity if that is NaN."""
    loss = _total(sums, line) / terms
    return loss if loss < np.inf else np.inf  # NaN too is the worst


@compiled
def losses(
    population: Floats,
    masks: Mask,
    result: Floats,
    terms: int,
    sizes: Indices,
    activation: int,
    classes: bool,
    table: Floats,
    work: Floats,
) -> int:
    """Fill `result` (2, count) with each network's loss and its sum of absolute errors, and return the best's index.

    `work` may have room for several groups of rows.
    """
    count, inputs, outputs = len(population), sizes[0], sizes[-1]
    sums = np.zeros((2 * count, WIDTH))
    _sum_errors(population, masks, sizes, activation, classes, table, work, inputs, outputs, sums)
    best_row, least = 0, np.inf
    for n in range(count):
        result[0, n] = _loss(sums, 2 * n, terms)
        result[1, n] = _loss(sums, 2 * n + 1, 1)
        if result[0, n] < least:
            best_row, least = n, result[0, n]
    return best_row


@inlined
def _sum_errors(
    population: Floats,
    masks: Mask,
    sizes: Indices,
    activation: int,
    classes: bool,
    table: Floats,
    work: Floats,
    inputs: int,
    outputs: int,
    sums: Floats,
) -> None:
    """Add network n's loss on all rows to line 2n of `sums`, and its absolute errors to line 2n + 1."""
    nodes, stride = 0, inputs + outputs + 1
    for size in sizes:
        nodes += size
    at_once = len(work) // nodes
    for first in range(0, len(table), at_once * stride):
        groups = min(at_once, (len(table) - first) // stride)
        for group in range(groups):
            fetch_inputs(table, first + group * stride, inputs, work, group * nodes)
        for n in range(len(population)):
            at, mask_at = n * population.shape[1], min(n, len(masks) - 1) * masks.shape[1]
            forward(population, at, masks, mask_at, sizes, activation, work, len(sizes) - 1, groups, nodes)
            loss, absolute_error = load(sums, 2 * n), load(sums, 2 * n + 1)
            for group in range(groups):
                last, targets = (group + 1) * nodes - outputs, first + group * stride + inputs
                row_weight = load(table, targets + outputs)
                if classes:
                    loss = multiply_add(softmax(work, last, outputs, table, targets), row_weight, loss)
                for k in range(outputs):
                    error = load(work, last + k) - load(table, targets + k)
                    if not classes:
                        loss = multiply_add(error * row_weight, error, loss)
                    absolute_error = multiply_add(absolute(error), row_weight, absolute_error)
            store(sums, 2 * n, loss)
            store(sums, 2 * n + 1, absolute_error)


@compiled
def last_layer_flips(
    population: Floats,
    masks: Mask,
    terms: int,
    sizes: Indices,
    activation: int,
    classes: bool,
    table: Floats,
    work: Floats,
) -> Floats:
    """Return the losses (count, units of the last hidden layer) with each of those units toggled."""
    count, units = len(population), sizes[-2]
    sums, later = np.zeros((count * units, WIDTH)), np.empty((units, WIDTH))
    toggled_outputs = np.empty((units * sizes[-1] if classes else 0, WIDTH))
    _sum_flips(population, masks, sizes, activation, classes, table, work, sums, later, toggled_outputs)
    result = np.empty((count, units))
    for n in range(count):
        for unit in range(units):
            result[n, unit] = _loss(sums, n * units + unit, terms)
    return result


@inlined
def _sum_flips(
    population: Floats,
    masks: Mask,
    sizes: Indices,
    activation: int,
    classes: bool,
    table: Floats,
    work: Floats,
    sums: Floats,
    later: Floats,
    toggled_outputs: Floats,
) -> None:
    """Add the loss with each unit of the last hidden layer toggled to `sums`, a line for each network and unit.

    The output is a sum over units, so one forward pass serves every flip. The other units' parts are summed from both
    ends. Subtracting one part from the whole would lose digits when that part is huge, and could not take an infinity
    out again.
    """
    inputs, units, outputs = sizes[0], sizes[-2], sizes[-1]
    source, dim = len(work) - outputs - units, population.shape[1]
    for first in range(0, len(table), inputs + outputs + 1):
        fetch_inputs(table, first, inputs, work)
        row_weight = load(table, first + inputs + outputs)
        for n in range(len(population)):
            forward(population, n * dim, masks, n * masks.shape[1], sizes, activation, work, len(sizes) - 2)
            mask_at = (n + 1) * masks.shape[1] - units
            for k in range(outputs):
                weights_at = (n + 1) * dim - (outputs - k) * (units + 1)
                rest = item(population, weights_at + units) - (
                    spread(0.0) if classes else load(table, first + inputs + k)
                )
                for unit in range(units - 1, -1, -1):
                    store(later, unit, rest)
                    signal = load(work, source + unit) if item(masks, mask_at + unit) else spread(0.0)
                    rest = multiply_add(signal, item(population, weights_at + unit), rest)
                earlier = spread(0.0)
                for unit in range(units):
                    present, toggled, weight = (
                        load(work, source + unit),
                        spread(0.0),
                        item(population, weights_at + unit),
                    )
                    if not item(masks, mask_at + unit):
                        present, toggled = toggled, present
                    error = multiply_add(toggled, weight, earlier) + load(later, unit)
                    if classes:
                        store(toggled_outputs, unit * outputs + k, error)
                    else:
                        _add_product(sums, n * units + unit, error * row_weight, error)
                    earlier = multiply_add(present, weight, earlier)
            if classes:
                for unit in range(units):
                    entropy = softmax(toggled_outputs, unit * outputs, outputs, table, first + inputs)
                    _add_product(sums, n * units + unit, entropy, row_weight)


@compiled
def gradient(
    weights: Floats,
    mask: Mask,
    result: Floats,
    terms: int,
    scratch: Floats,
    sizes: Indices,
    activation: int,
    classes: bool,
    table: Floats,
    work: Floats,
) -> float:
    """Return the loss, and fill `result` with its gradient by back-propagation.

    `scratch` needs `gradient_lines` lines. It holds a line of sums for each weight, and then the groups of rows that
    go through the network together, so that each line of sums is fetched once for all of them.
    """
    dim, nodes = len(weights), len(work)
    sums, rest = scratch[: dim + 1], scratch[dim + 1 :]
    signals, deltas = rest[: _TOGETHER * nodes], rest[_TOGETHER * nodes :]
    store(sums, dim, spread(0.0))
    _sum_gradient(weights, mask, sizes, activation, classes, table, signals, deltas, sums)
    at, factor = 0, (1.0 if classes else 2.0) / terms
    for depth in range(len(sizes) - 1):
        width, units = sizes[depth] + 1, sizes[depth + 1]
        for i in range(width):
            for unit in range(units):
                result[at + unit * width + i] = factor * sum_lanes(load(sums, at + i * units + unit))
        at += width * units
    return _loss(sums, dim, terms)


def gradient_lines(dim: int, nodes: int) -> int:
    """Return the size of the `scratch` that `gradient` needs."""
    return dim + 1 + 2 * _TOGETHER * nodes


@inlined
def _sum_gradient(
    weights: Floats,
    mask: Mask,
    sizes: Indices,
    activation: int,
    classes: bool,
    table: Floats,
    signals: Floats,
    deltas: Floats,
    sums: Floats,
) -> None:
    """Add each weight's signal times its unit's delta, over all rows, to `sums`, and the loss to its last line."""
    inputs, outputs, nodes = sizes[0], sizes[-1], len(signals) // _TOGETHER
    stride = inputs + outputs + 1
    for first in range(0, len(table), _TOGETHER * stride):
        groups = min(_TOGETHER, (len(table) - first) // stride)
        for group in range(groups):
            fetch_inputs(table, first + group * stride, inputs, signals, group * nodes)
        forward(weights, 0, mask, 0, sizes, activation, signals, len(sizes) - 1, groups, nodes)
        for group in range(groups):
            last, targets = (group + 1) * nodes - outputs, first + group * stride + inputs
            row_weight = load(table, targets + outputs)
            if classes:
                _add_product(sums, len(weights), softmax(signals, last, outputs, table, targets), row_weight)
            for k in range(outputs):
                error = load(signals, last + k) - load(table, targets + k)
                store(deltas, last + k, error * row_weight)
                if not classes:
                    _add_product(sums, len(weights), error * row_weight, error)
            start, end = group * nodes, (group + 1) * nodes
            backward(weights, mask, sizes, activation, signals[start:end], deltas[start:end])
        for line in range(groups * nodes, _TOGETHER * nodes):  # the groups that the table's end lacks add nothing
            store(signals, line, spread(0.0))
            store(deltas, line, spread(0.0))
        _add_slopes(sizes, signals, deltas, nodes, sums, first == 0)


@inlined
def _add_slopes(sizes: Indices, signals: Floats, deltas: Floats, nodes: int, sums: Floats, is_first: bool) -> None:
    """Add each weight's signal times its unit's delta. Within a layer, `sums` goes by source and then by unit.

    The first rows replace what `sums` holds.
    """
    source = line = 0
    for depth in range(len(sizes) - 1):
        first_unit, units = source + sizes[depth], sizes[depth + 1]
        while MANY_REGISTERS and source + 2 <= first_unit:
            one, other = _of_each_group(signals, source, nodes), _of_each_group(signals, source + 1, nodes)
            for unit in range(units):
                delta = _of_each_group(deltas, first_unit + unit, nodes)
                _add_products(sums, line + unit, delta, one, is_first)
                _add_products(sums, line + units + unit, delta, other, is_first)
            source, line = source + 2, line + 2 * units
        ones = spread(1.0), spread(1.0), spread(1.0), spread(1.0)
        for node in range(source, first_unit + 1):
            signal = _of_each_group(signals, node, nodes) if node < first_unit else ones  # the last is the bias
            for unit in range(units):
                _add_products(sums, line + unit, _of_each_group(deltas, first_unit + unit, nodes), signal, is_first)
            line += units
        source = first_unit


@inlined
def _of_each_group(lines: Floats, node: int, nodes: int) -> Any:
    """Return a node's line in each of the four groups of rows that go through the network together."""
    return load(lines, node), load(lines, nodes + node), load(lines, 2 * nodes + node), load(lines, 3 * nodes + node)


@inlined
def _add_products(sums: Floats, line: int, a: Any, b: Any, is_first: bool) -> None:
    """Add the four products a[k]·b[k] to a line of `sums`, or to zero if they are the first."""
    total = multiply_add(a[1], b[1], multiply_add(a[0], b[0], spread(0.0) if is_first else load(sums, line)))
    store(sums, line, multiply_add(a[3], b[3], multiply_add(a[2], b[2], total)))

"""Computes the Gauss-Newton matrix JᵀJ in compiled loops, without a Jacobian.

An output's slope in a weight is its slope in the weight's unit times the weight's signal. So an entry of JᵀJ is a
sum over rows of (a product of two units' slopes) × (a product of two signals). The first factor can be summed
over the outputs beforehand, which makes many outputs hardly dearer than one; and within a layer both factors are
symmetric, which halves the work. Memory does not grow with the rows.
"""

from functools import lru_cache
from itertools import accumulate, combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from nnbench.arrays import Floats, Indices, Mask
from nnbench.network.lane_forward import fetch_inputs, forward
from nnbench.network.lane_loss import backward, softmax
from nnbench.network.layout import Network
from nnbench.numerics.compiling import MANY_REGISTERS, compiled, inlined
from nnbench.numerics.lanes import load, multiply_add, spread, square_root, store, sum_lanes

_GROUPS = 16  # of rows, taken at a time
_TILE = 3  # pairs of each kind that meet in the registers
_CHUNK = 32 * _TILE  # pairs of signals whose products are held in the cache


class SumLayout(NamedTuple):
    """Which sums make up the matrix. Units and signals go by their lines in `work`; a bias's signal is the next."""

    unit_pairs: Indices  # (pairs, 2), for one pair of layers after the other
    signal_pairs: Indices  # likewise
    ends: Indices  # (1 + pairs of layers, 3): where its unit pairs, signal pairs and sums end
    places: Indices  # (weights, weights): each entry's place among the sums


@lru_cache(maxsize=2)
def plan(network: Network, only_outputs: int = 0) -> SumLayout:
    """Return the sums that make up the matrix, for all weights or for those of the first `only_outputs` outputs."""
    first = [0, *accumulate(network.sizes)]
    layers = [
        (np.arange(first[k + 1], first[k + 2]), np.append(np.arange(first[k], first[k + 1]), first[-1]))
        for k in range(len(network.sizes) - 1)
    ]
    if only_outputs:
        layers = [(layers[-1][0][:only_outputs], layers[-1][1])]
    starts = [0, *accumulate(len(units) * len(signals) for units, signals in layers)]
    places = np.empty((starts[-1], starts[-1]), np.intp)
    unit_pairs, signal_pairs, ends = [], [], [np.zeros(3, np.intp)]
    for a, b in combinations_with_replacement(range(len(layers)), 2):
        (units, of_units), (signals, of_signals) = (_pairs(layers[a][k], layers[b][k], a == b) for k in (0, 1))
        block = ends[-1][2] + of_units[:, None, :, None] * len(signals) + of_signals[None, :, None, :]
        rows, columns = slice(*starts[a : a + 2]), slice(*starts[b : b + 2])
        places[rows, columns] = block.reshape(places[rows, columns].shape)
        places[columns, rows] = places[rows, columns].T
        unit_pairs.append(units)
        signal_pairs.append(signals)
        ends.append(ends[-1] + np.array([len(units), len(signals), len(units) * len(signals)]))
    return SumLayout(np.vstack(unit_pairs), np.vstack(signal_pairs), np.array(ends), places)


def _pairs(left: Indices, right: Indices, symmetric: bool) -> tuple[Indices, Indices]:
    """Return the distinct pairs of a node in `left` and one in `right`, and each pair's index among them.

    The pairs are padded to whole tiles. The indices have the shape (len(left), len(right)).
    """
    wanted = np.ones((len(left), len(right)), bool)
    i, j = np.nonzero(np.triu(wanted) if symmetric else wanted)
    place = np.empty(wanted.shape, np.intp)
    place[i, j] = np.arange(len(i))
    if symmetric:
        place[j, i] = place[i, j]
    return np.resize(np.column_stack([left[i], right[j]]), (len(i) + -len(i) % _TILE, 2)), place


def scratch_lines(network: Network) -> int:
    """Return the number of lines of `scratch` that `sums` needs."""
    nodes = sum(network.sizes)
    return nodes + _GROUPS * (_TILE + _CHUNK + nodes + 1 + (nodes - network.inputs) * network.outputs)


@compiled
def sums(
    weights: Floats,
    mask: Mask,
    unit_pairs: Indices,
    signal_pairs: Indices,
    ends: Indices,
    scratch: Floats,
    sizes: Indices,
    activation: int,
    classes: bool,
    table: Floats,
    work: Floats,
) -> Floats:
    """Return the sums that a `SumLayout` names, which its `places` arrange into JᵀJ.

    With `classes` the matrix is Jᵀ(diag(p) − ppᵀ)J for the probabilities p.
    """
    result = np.zeros(ends[-1, 2])
    inputs, outputs, nodes = sizes[0], sizes[-1], len(work)
    stride = inputs + outputs + 1
    deltas, rest = scratch[:nodes], scratch[nodes:]
    left, rest = rest[: _TILE * _GROUPS], rest[_TILE * _GROUPS :]
    right, rest = rest[: _CHUNK * _GROUPS], rest[_CHUNK * _GROUPS :]
    signals, slopes = rest[: (nodes + 1) * _GROUPS], rest[(nodes + 1) * _GROUPS :]
    for first in range(0, len(table), _GROUPS * stride):
        rows = table[first : first + _GROUPS * stride]
        groups = len(rows) // stride
        _trace(weights, mask, sizes, activation, classes, rows, work, deltas, signals, slopes)
        for block in range(len(ends) - 1):
            units = unit_pairs[ends[block, 0] : ends[block + 1, 0]]
            sources = signal_pairs[ends[block, 1] : ends[block + 1, 1]]
            for chunk in range(0, len(sources), _CHUNK):
                held = sources[chunk : chunk + _CHUNK]
                _products(signals, held, 0, 1, groups, right)
                for tile in range(0, len(units), _TILE):
                    _products(slopes, units[tile : tile + _TILE], inputs, outputs, groups, left)
                    at = ends[block, 2] + tile * len(sources) + chunk
                    _add_dots(left, right, len(held), groups, result, at, len(sources))
    return result


@inlined
def _trace(
    weights: Floats,
    mask: Mask,
    sizes: Indices,
    activation: int,
    classes: bool,
    rows: Floats,
    work: Floats,
    deltas: Floats,
    signals: Floats,
    slopes: Floats,
) -> None:
    """Fill `signals` (nodes + 1, groups) and `slopes` (units and outputs, outputs, groups), a line each."""
    inputs, outputs, nodes = sizes[0], sizes[-1], len(work)
    stride, last = inputs + outputs + 1, nodes - outputs
    for group in range(len(rows) // stride):
        fetch_inputs(rows, group * stride, inputs, work)
        forward(weights, 0, mask, 0, sizes, activation, work, len(sizes) - 1)
        for node in range(last):
            store(signals, node * _GROUPS + group, load(work, node))
        store(signals, nodes * _GROUPS + group, spread(1.0))
        if classes:
            softmax(work, last, outputs, rows, group * stride + inputs)
        weight = load(rows, (group + 1) * stride - 1)
        for k in range(outputs):
            # diag(p) − ppᵀ is the sum over k of p[k]·vvᵀ, where v is the k-th unit vector less p.
            root = square_root(weight * load(work, last + k) if classes else weight)
            for j in range(outputs):
                store(deltas, last + j, root * ((j == k) - (load(work, last + j) if classes else spread(0.0))))
            backward(weights, mask, sizes, activation, work, deltas)
            for unit in range(nodes - inputs):
                store(slopes, (unit * outputs + k) * _GROUPS + group, load(deltas, inputs + unit))


@inlined
def _products(factors: Floats, pairs: Indices, first: int, terms: int, groups: int, products: Floats) -> None:
    """Fill `products` with the sum of the products of the `terms` factors of each pair of nodes, in each group.

    `factors` begins with the node numbered `first`.
    """
    for pair in range(len(pairs)):
        a, b = (pairs[pair, 0] - first) * terms * _GROUPS, (pairs[pair, 1] - first) * terms * _GROUPS
        for group in range(groups):
            total = load(factors, a + group) * load(factors, b + group)
            for term in range(1, terms):
                line = term * _GROUPS + group
                total = multiply_add(load(factors, a + line), load(factors, b + line), total)
            store(products, pair * groups + group, total)


@inlined
def _add_dots(left: Floats, right: Floats, count: int, groups: int, result: Floats, at: int, step: int) -> None:
    """Add the dot product of each of three in `left` with each of `count` in `right` to three rows of `result`."""
    zeros = spread(0.0), spread(0.0), spread(0.0)
    for column in range(0, count, _TILE):
        if MANY_REGISTERS:
            a, b, c = zeros, zeros, zeros
            for group in range(groups):
                three = _three(right, column * groups + group, groups)
                a = _add_times(a, load(left, group), three)
                b = _add_times(b, load(left, groups + group), three)
                c = _add_times(c, load(left, 2 * groups + group), three)
            _add_up(a, result, at + column)
            _add_up(b, result, at + step + column)
            _add_up(c, result, at + 2 * step + column)
        else:
            for row in range(_TILE):
                a = zeros
                for group in range(groups):
                    a = _add_times(a, load(left, row * groups + group), _three(right, column * groups + group, groups))
                _add_up(a, result, at + row * step + column)


@inlined
def _three(lines: Floats, line: int, step: int) -> Any:
    """Return the three lines at `line`, `line + step` and `line + 2 * step`."""
    return load(lines, line), load(lines, line + step), load(lines, line + 2 * step)


@inlined
def _add_times(totals: Any, factor: Any, three: Any) -> Any:
    """Return the three totals, each with `factor` times one of `three` added."""
    return (
        multiply_add(factor, three[0], totals[0]),
        multiply_add(factor, three[1], totals[1]),
        multiply_add(factor, three[2], totals[2]),
    )


@inlined
def _add_up(totals: Any, result: Floats, at: int) -> None:
    """Add the sum over the lanes of each of the three totals to `result`, from `at` on."""
    result[at] += sum_lanes(totals[0])
    result[at + 1] += sum_lanes(totals[1])
    result[at + 2] += sum_lanes(totals[2])

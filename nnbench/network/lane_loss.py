"""Computes the softmax, its cross-entropy and the backward pass on a group of rows, inside the kernel's loops."""

from typing import Any

from nnbench.arrays import Floats, Indices, Mask
from nnbench.network.lane_forward import exp, log, slope
from nnbench.numerics.compiling import inlined
from nnbench.numerics.lanes import if_greater, item, load, multiply_add, spread, store


@inlined
def softmax(work: Floats, line: int, outputs: int, table: Floats, targets: int) -> Any:
    """Turn the outputs in `work` from `line` on into probabilities, and return each row's cross-entropy.

    The targets are the lines of `table` from `targets` on.
    """
    largest = load(work, line)
    for k in range(1, outputs):
        largest = if_greater(load(work, line + k), largest, load(work, line + k), largest)
    total, target_logit, target_sum = spread(0.0), spread(0.0), spread(0.0)
    for k in range(outputs):
        logit, target = load(work, line + k) - largest, load(table, targets + k)
        power = exp(logit)
        store(work, line + k, power)
        total, target_logit, target_sum = total + power, multiply_add(logit, target, target_logit), target_sum + target
    scale = 1.0 / total
    for k in range(outputs):
        store(work, line + k, load(work, line + k) * scale)
    return target_sum * log(total) - target_logit  # a class that training never saw counts nothing


@inlined
def backward(weights: Floats, mask: Mask, sizes: Indices, activation: int, work: Floats, deltas: Floats) -> None:
    """Carry the outputs' lines of `deltas` back to those of the hidden units. `work` holds the forward pass."""
    above, at = len(work) - sizes[-1], len(weights)
    for depth in range(len(sizes) - 2, 0, -1):
        fan_in, units = sizes[depth], sizes[depth + 1]
        source, at = above - fan_in, at - units * (fan_in + 1)
        for i in range(fan_in):
            back = spread(0.0)
            if item(mask, source + i - sizes[0]):
                for unit in range(units):
                    back = multiply_add(load(deltas, above + unit), item(weights, at + unit * (fan_in + 1) + i), back)
            store(deltas, source + i, back * slope(load(work, source + i), activation))
        above = source

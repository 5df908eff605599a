"""Draws a network's starting weights, and finds a box that holds them."""

from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.random import Generator

from nnbench.arrays import Floats
from nnbench.network.layout import Network

Start = Literal["nguyen-widrow"] | tuple[float, float]

Range = tuple[float, float]

Spans = tuple[Any, Any]  # the least and the greatest value of each input, or of all

UNIT = (-1.0, 1.0)
WIDE_BOUND = 5.0


def initial_weights(
    network: Network, start: Start, count: int, rng: Generator, spans: Spans = UNIT, target_scale: Range = UNIT
) -> Floats:
    """Return starting weights (count, dim), uniform in the range `start` or by Nguyen and Widrow's rule.

    The first k rows do not depend on `count`, which pairs a swarm with a single start. Nguyen-Widrow spreads the units
    over the inputs' ranges `spans`, and so gives the same function however those are scaled.
    """
    if start != "nguyen-widrow":
        return rng.uniform(start[0], start[1], (count, network.dim))
    weights = rng.uniform(-1.0, 1.0, (count, network.dim))
    *hidden_layers, output_layer = network.layers(weights)
    # Else the first outputs grow with the layer's width, and early stopping keeps much of that noise.
    output_layer /= max(network.hidden[-1], 1) ** 0.5
    for layer in hidden_layers:
        units, fan_in = layer.shape[1], layer.shape[2] - 1
        if units and fan_in:
            length = _nguyen_widrow_length(network, fan_in, units)
            directions = layer[..., :-1]
            directions *= length / np.linalg.norm(directions, axis=-1, keepdims=True)
            spread = np.linspace(-length, length, units) if units > 1 else 0.0
            layer[..., -1] = spread * np.sign(directions[..., 0])
    first, (centre, half) = hidden_layers[0], _centre_and_half(spans)
    first[..., :-1] /= half
    first[..., -1] -= (centre * first[..., :-1]).sum(axis=-1)
    centre, half = _centre_and_half(target_scale)
    output_layer *= half
    output_layer[..., -1] += centre
    return weights


def box_around(network: Network, start: Start, scale: Range = UNIT, at_least: float = WIDE_BOUND) -> Range:
    """Return the smallest box around zero that holds every starting weight and reaches to ±`at_least`."""
    if start == "nguyen-widrow":
        sizes = [_nguyen_widrow_length(network, *layer) for layer in pairwise(network.sizes[:-1]) if all(layer)]
        centre, half = _centre_and_half(scale)
        stretch = max(1 / half, 1 + abs(centre) / half * network.inputs**0.5)
        sizes += [abs(centre) + half, *(length * stretch for length in sizes[:1])]
    else:
        sizes = [abs(end) for end in start]
    bound = max([at_least, *sizes])
    return -bound, bound


def _centre_and_half(scale: Spans) -> tuple[Any, Any]:
    """Return the middle and half the width of a range (low, high), of floats or of arrays."""
    low, high = scale
    return (low + high) / 2, (high - low) / 2


def _nguyen_widrow_length(network: Network, fan_in: int, units: int) -> float:
    """Return the Euclidean length that Nguyen and Widrow's rule gives each unit's incoming weights."""
    # The logistic function is tanh stretched to twice the width.
    return (2.8 if network.activation == "logistic" else 1.4) * units ** (1 / fan_in)

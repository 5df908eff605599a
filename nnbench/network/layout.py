"""Defines `Network`, which says where each weight stands in the flat vector that optimizers work on."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nnbench.arrays import Indices, Mask

Activation = Literal["tanh", "logistic", "relu"]


@dataclass(frozen=True)
class Network:
    """Hidden layers of one activation under a linear output layer.

    The flat vector holds layer after layer and, within a layer, unit after unit: the unit's incoming
    weights, then its bias. A mask has one entry for each hidden unit, in the same order.
    """

    inputs: int
    hidden: tuple[int, ...]
    outputs: int
    activation: Activation = "tanh"

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """The number of nodes in each layer: the inputs, each hidden layer, and the outputs."""
        return (self.inputs, *self.hidden, self.outputs)

    @cached_property
    def dim(self) -> int:
        """The number of weights, biases included."""
        return sum((fan_in + 1) * units for fan_in, units in pairwise(self.sizes))

    @cached_property
    def units(self) -> int:
        """The number of hidden units in all layers."""
        return sum(self.hidden)

    def layers(self, weights: NDArray) -> list[NDArray]:
        """Return views of `weights` (..., dim), one (..., units, fan_in + 1) for each layer."""
        views, start = [], 0
        for fan_in, units in pairwise(self.sizes):
            end = start + units * (fan_in + 1)
            views.append(weights[..., start:end].reshape(*weights.shape[:-1], units, fan_in + 1))
            start = end
        return views

    @cached_property
    def wiring(self) -> tuple[Indices, Indices]:
        """Two arrays (dim,) that place each weight in the network.

        The first holds its layer, from 0. The second holds the input or unit of the layer below that feeds it, or −1
        for a bias.
        """
        layer, source = np.empty((2, self.dim), np.intp)
        for depth, (layers, sources) in enumerate(zip(self.layers(layer), self.layers(source), strict=True)):
            layers[:], sources[:] = depth, [*range(self.sizes[depth]), -1]
        return layer, source

    def layer_masks(self, mask: Mask) -> list[Mask]:
        """Split a mask along its first axis into one for each hidden layer."""
        return np.split(mask, np.cumsum(self.hidden[:-1], dtype=int))

    def keeping(self, mask: Mask) -> tuple["Network", Indices]:
        """Return the network of the active units alone, and the indices of its weights in this one's vector."""
        if mask.all():
            return self, np.arange(self.dim)
        active = [np.ones(self.inputs, bool), *self.layer_masks(mask), np.ones(self.outputs, bool)]
        positions = [
            layer[units][:, np.append(sources, True)].ravel()
            for layer, (sources, units) in zip(self.layers(np.arange(self.dim)), pairwise(active), strict=True)
        ]
        hidden = tuple(int(units.sum()) for units in active[1:-1])
        return Network(self.inputs, hidden, self.outputs, self.activation), np.concatenate(positions)

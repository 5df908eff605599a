"""A network and a set of rows, packed once for the kernel."""

import numpy as np

from nnbench.arrays import Floats, Mask
from nnbench.models.network import kernel, least_squares
from nnbench.models.network.lane_forward import ACTIVATIONS
from nnbench.models.network.lanes import WIDTH
from nnbench.models.network.layout import Network


class Evaluator:
    """The kernel checks no shapes: weights must be contiguous float64, and masks contiguous bool."""

    def __init__(self, network: Network, inputs: Floats, targets: Floats) -> None:
        self.network, self.inputs, self.targets = network, inputs, targets
        self._arguments = (
            np.array(network.sizes, dtype=np.intp),
            ACTIVATIONS.index(network.activation),
            _pack(inputs, targets),
            targets.size,
            _aligned_lines(sum(network.sizes)),
        )

    def losses(self, population: Floats, masks: Mask) -> tuple[Floats, int, float]:
        """From (count, dim) and (count or 1, units); see `kernel.losses`."""
        return kernel.losses(population, masks, *self._arguments)

    def loss(self, weights: Floats, mask: Mask) -> float:
        return self.losses(weights[None], mask[None])[2]

    def flip_losses(self, population: Floats, masks: Mask) -> Floats:
        """(count, units). Only the last hidden layer has a closed form; earlier units take a forward pass."""
        last = kernel.last_layer_flips(population, masks, *self._arguments)
        units = np.arange(self.network.units)
        earlier = [self.losses(population, masks ^ (units == unit))[0][0] for unit in units[: -last.shape[1] or None]]
        return np.column_stack([*earlier, last]) if earlier else last

    def gradient(self, weights: Floats, mask: Mask) -> tuple[float, Floats]:
        return kernel.gradient(weights, mask, *self._arguments)

    def normal_equations(self, weights: Floats, mask: Mask) -> tuple[Floats, Floats]:
        network, live = self.network.keeping(mask)
        if network is self.network:
            return least_squares.normal_equations(network, weights, self.inputs, self.targets)
        curvature, slope = np.zeros((len(weights), len(weights))), np.zeros(len(weights))
        active = least_squares.normal_equations(network, weights[live], self.inputs, self.targets)
        curvature[np.ix_(live, live)], slope[live] = active
        return curvature, slope

    def refit(self, weights: Floats, mask: Mask) -> Floats:
        network, live = self.network.keeping(mask)
        refitted = weights.copy()
        refitted[live] = least_squares.refit_output_layer(network, weights[live], self.inputs, self.targets)
        return refitted


def _pack(inputs: Floats, targets: Floats) -> Floats:
    rows, stride = len(inputs), inputs.shape[1] + targets.shape[1] + 1
    groups = -(-rows // WIDTH)
    table = _aligned_lines(groups * stride)
    # The padding repeats the last row, so it overflows only where a real row does.
    order = np.minimum(np.arange(groups * WIDTH), rows - 1).reshape(groups, WIDTH)
    lines = table.reshape(groups, stride, WIDTH)
    lines[:, : inputs.shape[1]] = inputs[order].transpose(0, 2, 1)
    lines[:, inputs.shape[1] : -1] = targets[order].transpose(0, 2, 1)
    lines[:, -1] = np.arange(groups * WIDTH).reshape(groups, WIDTH) < rows
    return table


def _aligned_lines(count: int) -> Floats:
    """(count, WIDTH) starting on a cache line; a vector that straddles two is much slower to load."""
    buffer = np.zeros(count * WIDTH + 8)
    skip = -buffer.ctypes.data % 64 // 8
    return buffer[skip : skip + count * WIDTH].reshape(count, WIDTH)

"""Packs a network and a set of rows once, and calls the compiled kernel on them."""

from functools import cached_property

import numpy as np

from nnbench.arrays import Floats, Mask
from nnbench.network import curvature, kernel
from nnbench.network.lane_forward import ACTIVATIONS
from nnbench.network.layout import Network
from nnbench.numerics.cholesky import Cholesky
from nnbench.numerics.lanes import WIDTH, aligned_lines

_WORK_LINES = 192  # 24 kB, which leaves room for the weights in the fastest cache
_RIDGE = 1e-10  # keeps the refit solvable when two units do the same thing


class Evaluator:
    """Computes a network's loss and its derivatives on fixed rows.

    The loss is the mean squared error, or with `softmax` the mean cross-entropy. Row weights have a mean of 1. The
    kernel checks no shapes: weights must be contiguous float64, and masks contiguous bool.
    """

    def __init__(
        self,
        network: Network,
        inputs: Floats,
        targets: Floats,
        softmax: bool = False,
        row_weights: Floats | None = None,
    ) -> None:
        """Pack the rows for the kernel, and allocate its work space.

        With `softmax` the loss is the cross-entropy, and else the squared error. `row_weights` are 1 by default.
        """
        self.network, self.inputs, self.targets, self.softmax = network, inputs, targets, softmax
        self.terms = len(targets) if softmax else targets.size  # that the loss is the mean of
        self._table = _pack(inputs, targets, np.ones(len(inputs)) if row_weights is None else row_weights)
        nodes = sum(network.sizes)
        self._work = aligned_lines(nodes * max(1, _WORK_LINES // nodes))
        self._arguments = self._arguments_for(network)
        self._loss_arguments = (self.terms, *self._arguments[:-1], self._work)
        self._scratch: Floats | None = None
        self._one, self._one_mask = np.empty((1, network.dim)), np.empty((1, network.units), bool)
        self._one_result = np.empty((2, 1))

    def losses(self, population: Floats, masks: Mask) -> tuple[Floats, int, float]:
        """Return the errors (2, count) that `kernel.losses` computes, the best network's index, and its loss.

        `population` is (count, dim), and `masks` is (count or 1, units).
        """
        errors = np.empty((2, len(population)))
        best_row = kernel.losses(population, masks, errors, *self._loss_arguments)
        return errors, best_row, errors.item(best_row)

    def loss(self, weights: Floats, mask: Mask) -> float:
        """Return one network's loss. The arrays are copied, as Numba would compile anew for read-only ones."""
        self._one[0], self._one_mask[0] = weights, mask
        kernel.losses(self._one, self._one_mask, self._one_result, *self._loss_arguments)
        return self._one_result.item(0)

    def flip_losses(self, population: Floats, masks: Mask) -> Floats:
        """Return the losses (count, units) with each single hidden unit toggled.

        Only the last hidden layer has a closed form. Each unit of an earlier layer takes a forward pass.
        """
        last = kernel.last_layer_flips(population, masks, self.terms, *self._arguments)
        if len(self.network.hidden) == 1:
            return last
        units = np.arange(self.network.units)
        earlier = [self.losses(population, masks ^ (units == unit))[0][0] for unit in units[: -last.shape[1]]]
        return np.column_stack([*earlier, last])

    def gradient(self, weights: Floats, mask: Mask) -> tuple[float, Floats]:
        """Return the loss of one network, and its gradient (dim,)."""
        gradient = np.empty(len(weights))
        return kernel.gradient(weights, mask, gradient, *self._gradient_arguments), gradient

    def normal_equations(self, weights: Floats, mask: Mask) -> tuple[Floats, Floats]:
        """Return half the Gauss-Newton matrix and half the gradient of the summed loss.

        For squared errors these are JᵀJ (dim, dim) and Jᵀe (dim,).
        """
        network, live = self.network.keeping(mask)
        slope = self.gradient(weights, mask)[1] * (self.terms / 2)
        if network is self.network:
            return self._curvature(network, weights), slope
        matrix = np.zeros((len(weights), len(weights)))
        matrix[np.ix_(live, live)] = self._curvature(network, weights[live])
        return matrix, slope

    def refit(self, weights: Floats, mask: Mask, decay: Floats, steps: int) -> Floats:
        """Return a copy of the weights whose output layer is fitted by `steps` Newton steps from zero.

        Squared errors need one step. `decay` (dim,) is each weight's factor in the penalty.
        """
        network, live = self.network.keeping(mask)
        # Under squared errors the outputs share one matrix, and are solved apart.
        together = network.outputs if self.softmax else 1
        groups = network.layers(live)[-1].reshape(network.outputs // together, -1)
        refitted, solver = weights.copy(), Cholesky(groups.shape[1])
        refitted[groups] = 0.0
        for _ in range(steps):
            matrix = self._curvature(network, refitted[live], together)
            solver.factor(matrix, decay[groups[0]] * self.terms + _RIDGE * len(self.inputs))
            slope = (self.gradient(refitted, mask)[1] / 2 + decay * refitted) * self.terms
            for group in groups:
                refitted[group] -= solver.solve(slope[group])
        return refitted

    @cached_property
    def _gradient_arguments(self) -> tuple[object, ...]:
        """The last arguments of `kernel.gradient`: the count of terms, its scratch space, and the usual ones."""
        return (
            self.terms,
            aligned_lines(kernel.gradient_lines(self.network.dim, sum(self.network.sizes))),
            *self._arguments,
        )

    def _curvature(self, network: Network, weights: Floats, only_outputs: int = 0) -> Floats:
        """Return half the Gauss-Newton matrix, for all weights or for those of the first `only_outputs` outputs."""
        if self._scratch is None:
            self._scratch = aligned_lines(curvature.scratch_lines(self.network))
        *pairs, places = curvature.plan(network, only_outputs)
        everything = np.ones(network.units, bool)
        sums = curvature.sums(weights, everything, *pairs, self._scratch, *self._arguments_for(network))
        if self.softmax:
            sums /= 2
        return sums.take(places)

    def _arguments_for(self, network: Network) -> tuple[object, ...]:
        """Return the arguments that the kernel's functions end with: sizes, activation, classes, table and work."""
        sizes, activation = np.array(network.sizes, dtype=np.intp), ACTIVATIONS.index(network.activation)
        return sizes, activation, self.softmax, self._table, self._work[: sum(network.sizes)]


def _pack(inputs: Floats, targets: Floats, row_weights: Floats) -> Floats:
    """Return the rows as the kernel's `table`, whose layout kernel.py describes."""
    rows, stride = len(inputs), inputs.shape[1] + targets.shape[1] + 1
    groups = -(-rows // WIDTH)
    table = aligned_lines(groups * stride)
    # The padding repeats the last row, so it overflows only where a real row does.
    places = np.arange(groups * WIDTH).reshape(groups, WIDTH)
    order = np.minimum(places, rows - 1)
    lines = table.reshape(groups, stride, WIDTH)
    lines[:, : inputs.shape[1]] = inputs[order].transpose(0, 2, 1)
    lines[:, inputs.shape[1] : -1] = targets[order].transpose(0, 2, 1)
    lines[:, -1] = np.where(places < rows, row_weights[order], 0.0)
    return table

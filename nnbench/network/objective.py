"""Offers a network's error on its training rows as an objective, and prices each request.

One evaluation is one forward pass over the training rows: rows × weights multiply-adds.
"""

from collections.abc import Sequence
from math import ceil

import numpy as np
from numpy.random import Generator

from nnbench import clock
from nnbench.arrays import Floats, Mask
from nnbench.network.defaults import start_and_box
from nnbench.network.initial import UNIT, Range, box_around, initial_weights
from nnbench.network.layout import Network
from nnbench.network.loss import Loss
from nnbench.network.options import NetworkOptions
from nnbench.search.objective import Candidate, Objective, Request

Rows = tuple[Floats, Floats]  # inputs and targets, encoded

GRADIENT_PRICE = 3  # a forward pass, and a backward pass of twice its operations
SOFTMAX_REFIT_STEPS = 6  # of Newton's method; squared errors need one


class NetworkObjective(Objective):
    """A network's loss on its training rows, plus the penalty of weight decay.

    `labels` name the classes of one-hot targets. Inputs, and targets that are numbers, were scaled to `scale`.
    """

    def __init__(
        self,
        options: NetworkOptions,
        rows: Rows,
        validation: Rows | None = None,
        scale: Range = UNIT,
        labels: Sequence[str] = (),
        repeats: int = 1,
    ) -> None:
        """Lay out the network for the encoded `rows` (inputs, targets), and settle its start, box and decay.

        `scale` is the range that the data were scaled to, and `labels` name the classes, if any. `repeats` is how often
        one measured value is a target of the rows: the horizon of a series, and else 1.
        """
        with clock.paused():
            from nnbench.network.evaluator import Evaluator  # a driver of workers never needs Numba

        inputs, targets = rows
        self.network = network = Network(inputs.shape[1], options.hidden, targets.shape[1], options.activation)
        loss = Loss.fit(options, targets, labels)

        def packed(part: Rows) -> Evaluator:
            return Evaluator(network, *part, options.softmax, loss.row_weights(part[1]))

        self._training = packed(rows)
        self._validation = packed(validation) if validation and len(validation[0]) else None
        self.validates = self._validation is not None
        self.dim, self.layers, self.wiring = network.dim, network.hidden, network.wiring
        self.residuals, self.repeats = self._training.terms, repeats
        self.noise = 0.5 if options.softmax else None  # −log likelihood is the summed loss over twice the noise
        self._start, box = start_and_box(options, network, scale)
        self.bounds, self.bounded = box or box_around(network, self._start, scale), box is not None
        self.options, self._rows = options, len(inputs)
        low, high = inputs.min(axis=0), inputs.max(axis=0)
        self._input_spans = np.where(low < high, low, scale[0]), np.where(low < high, high, scale[1])
        self._target_scale = UNIT if labels else scale
        _, source = network.wiring
        self._decay = np.where(source >= 0, options.decay, 0.0)
        self._last_error: tuple[Candidate | None, float] = None, 0.0

    def starts(self, count: int, rng: Generator) -> Floats:
        """Draw starting weights (count, dim) by the option `init`, clipped to the box if there is one."""
        weights = initial_weights(self.network, self._start, count, rng, self._input_spans, self._target_scale)
        return weights.clip(*self.bounds) if self.bounded else weights

    def losses(self, population: Floats, masks: Mask) -> tuple[Floats, int, float]:
        """Return the errors (2, count) with the penalty of decay, the best network's index, and its loss.

        The first row holds the training losses, and the second the sums of absolute errors.
        """
        unpenalised = self._training.losses(population, masks)
        if not self.options.decay:
            return unpenalised
        errors = unpenalised[0] + self._penalties(population, masks) * [[1], [self.residuals]]
        best = int(errors[0].argmin())
        return errors, best, errors[0, best]

    def error(self, candidate: Candidate) -> float:
        """Return the point's training loss without the penalty of weight decay."""
        if not self.options.decay:
            return candidate.loss
        if self._last_error[0] is not candidate:  # the best point is set against the target after every request
            self._last_error = candidate, self._training.loss(candidate.weights, candidate.mask)
        return self._last_error[1]

    def validation_error(self, candidate: Candidate) -> float:
        """Return the loss on the validation rows without decay, or the point's own loss if there are none."""
        if not self._validation:
            return candidate.loss
        return self._validation.loss(candidate.weights, candidate.mask)

    def price(self, request: Request, mask: Mask) -> float:
        """Return the evaluations that a gradient, flips, a refit, an inverse or the normal equations cost.

        The last three are priced for the active units alone.
        """
        if request == "gradient":
            return GRADIENT_PRICE
        if request == "flips":
            return flips_price(self.network)
        network = self.network.keeping(mask)[0]
        if request == "refit":
            return refit_price(network, self._rows, self.options.softmax)
        return (inverse_price if request == "inverse" else normal_equations_price)(network, self._rows)

    def gradient(self, weights: Floats, mask: Mask) -> tuple[float, Floats]:
        """Return one network's training loss and its gradient (dim,), both with the penalty of decay."""
        loss, gradient = self._training.gradient(weights, mask)
        if self.options.decay:
            pull = self._decays(mask[None])[0] * weights
            loss = min(np.inf, loss + float(pull @ weights))  # NaN is the worst
            gradient += 2 * pull
        return loss, gradient

    def normal_equations(self, weights: Floats, mask: Mask) -> tuple[Floats, Floats]:
        """Return JᵀJ (dim, dim) and Jᵀe (dim,) on the training rows, with the terms of weight decay added."""
        curvature, slope = self._training.normal_equations(weights, mask)
        if self.options.decay:
            decay = self._decays(mask[None])[0] * self.residuals
            curvature.flat[:: self.dim + 1] += decay
            slope += decay * weights
        return curvature, slope

    def refit(self, weights: Floats, mask: Mask) -> Floats:
        """Return a copy of the weights with the output layer fitted by least squares or Newton steps, with decay."""
        return self._training.refit(weights, mask, self._decay, SOFTMAX_REFIT_STEPS if self.options.softmax else 1)

    def flip_losses(self, population: Floats, masks: Mask) -> Floats:
        """Return the losses (count, units) with each single hidden unit toggled, with the penalty of decay."""
        losses = self._training.flip_losses(population, masks)
        if self.options.decay:
            for unit, toggle in enumerate(np.eye(self.network.units, dtype=bool)):
                losses[:, unit] += self._penalties(population, masks ^ toggle)
        return losses

    def _decays(self, masks: Mask) -> Floats:
        """Return each weight's factor in the penalty, (count or 1, dim).

        It is 0 for a bias, and for a weight into or out of an inactive unit.
        """
        if masks.all():
            return self._decay[None]
        decays = np.tile(self._decay, (len(masks), 1))
        layers = self.network.layers(decays)
        for depth, active in enumerate(self.network.layer_masks(masks.T)):
            layers[depth] *= active.T[:, :, None]
            layers[depth + 1][..., :-1] *= active.T[:, None, :]
        return decays

    def _penalties(self, population: Floats, masks: Mask) -> Floats:
        """Return each network's penalty: the decay times its squared active weights, biases left out."""
        return np.fmin((self._decays(masks) * population * population).sum(axis=1), np.inf)  # NaN is the worst


def normal_equations_price(network: Network, rows: int) -> int:
    """Return the evaluations that the normal equations cost.

    They cover the Jacobian, JᵀJ, and the two Cholesky solves that a Levenberg-Marquardt step takes on average.
    """
    jacobian = 1 + 2 * network.outputs
    product = network.outputs * (network.dim + 1) / 2
    return ceil(jacobian + product + network.dim**2 / (3 * rows))


def flips_price(network: Network) -> float:
    """Return the evaluations that toggling each hidden unit of one network in turn costs.

    After one forward pass, two multiply-adds give the squared error for each output and each unit of the last layer. A
    unit of an earlier layer takes a forward pass of its own.
    """
    last = network.hidden[-1]
    return 1 + 2 * network.outputs * last / network.dim + network.units - last


def inverse_price(network: Network, rows: int) -> int:
    """Return the evaluations that a Cholesky factor and its inverse cost, at dim³/6 multiply-adds each."""
    return ceil(network.dim**2 / (3 * rows))


def refit_price(network: Network, rows: int, softmax: bool = False) -> int:
    """Return the evaluations that refitting the output layer costs.

    It takes a forward pass, then linear least squares on the last hidden layer's outputs. Under a softmax that is done
    several times, and for all outputs together.
    """
    width = (network.hidden[-1] + 1) * (network.outputs if softmax else 1)
    operations = rows * width * ((width + 1) / 2 + network.outputs) + width**3 / 6
    return (1 + ceil(operations / (rows * network.dim))) * (SOFTMAX_REFIT_STEPS if softmax else 1)

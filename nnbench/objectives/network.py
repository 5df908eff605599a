"""A network's error on its training rows as an objective, with the price of each request.

One evaluation is one forward pass over the training rows: rows × weights multiply-adds.
"""

from math import ceil

from numpy.random import Generator

from nnbench.arrays import Floats, Mask
from nnbench.models.network.initial import default_bounds, initial_weights
from nnbench.models.network.layout import Network
from nnbench.models.network.options import NetworkOptions
from nnbench.objectives.base import Candidate, Objective, Request

Rows = tuple[Floats, Floats]  # inputs and targets, encoded

GRADIENT_PRICE = 3  # a forward pass, and a backward pass of twice its operations


class NetworkObjective(Objective):
    def __init__(self, options: NetworkOptions, rows: Rows, validation: Rows | None = None) -> None:
        from nnbench.models.network.evaluator import Evaluator  # loads Numba, which a driver of workers never needs

        self.network = network = Network(rows[0].shape[1], options.hidden, rows[1].shape[1], options.activation)
        self.dim, self.layers, self.residuals = network.dim, network.hidden, rows[1].size
        self.bounds = options.bounds or default_bounds(network, options.init)
        self.bounded = options.bounds is not None
        self._options, self._rows = options, len(rows[0])
        self._training = Evaluator(network, *rows)
        self._validation = Evaluator(network, *validation) if validation and len(validation[0]) else None

    def starts(self, count: int, rng: Generator) -> Floats:
        weights = initial_weights(self.network, self._options.init, count, rng)
        return weights.clip(*self.bounds) if self.bounded else weights

    def losses(self, population: Floats, masks: Mask) -> tuple[Floats, int, float]:
        return self._training.losses(population, masks)

    def validation_error(self, candidate: Candidate) -> float:
        return self._validation.loss(candidate.weights, candidate.mask) if self._validation else candidate.loss

    def price(self, request: Request, mask: Mask) -> float:
        if request == "gradient":
            return GRADIENT_PRICE
        if request == "flips":
            return self.network.units
        price = normal_equations_price if request == "normal_equations" else refit_price
        return price(self.network.keeping(mask)[0], self._rows)

    def gradient(self, weights: Floats, mask: Mask) -> tuple[float, Floats]:
        return self._training.gradient(weights, mask)

    def normal_equations(self, weights: Floats, mask: Mask) -> tuple[Floats, Floats]:
        return self._training.normal_equations(weights, mask)

    def refit(self, weights: Floats, mask: Mask) -> Floats:
        return self._training.refit(weights, mask)

    def flip_losses(self, population: Floats, masks: Mask) -> Floats:
        return self._training.flip_losses(population, masks)


def normal_equations_price(network: Network, rows: int) -> int:
    """The Jacobian, JᵀJ, and the two Cholesky solves that a Levenberg-Marquardt step takes on average."""
    jacobian = 1 + 2 * network.outputs
    product = network.outputs * (network.dim + 1) / 2
    return ceil(jacobian + product + network.dim**2 / (3 * rows))


def refit_price(network: Network, rows: int) -> int:
    """A forward pass, then linear least squares on the last hidden layer's outputs."""
    width = network.hidden[-1] + 1
    operations = rows * width * ((width + 1) / 2 + network.outputs) + width**3 / 6
    return 1 + ceil(operations / (rows * network.dim))

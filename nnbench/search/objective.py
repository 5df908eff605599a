"""Defines `Objective`: the loss that every problem offers a search, and the requests that only networks answer."""

from abc import ABC, abstractmethod
from typing import Any, Literal, NamedTuple

from numpy.random import Generator

from nnbench.arrays import Floats, Indices, Mask
from nnbench.errors import UserError

Ability = Literal["gradient", "normal_equations", "units"]
Request = Literal["gradient", "normal_equations", "refit", "flips", "inverse"]


class Candidate(NamedTuple):
    """A point that was evaluated: read-only copies of its weights and mask, and its loss."""

    weights: Floats
    mask: Mask
    loss: float

    @classmethod
    def copy_of(cls, weights: Floats, mask: Mask, loss: float) -> "Candidate":
        weights, mask = weights.copy(), mask.copy()
        weights.setflags(write=False)
        mask.setflags(write=False)
        return cls(weights, mask, float(loss))


class Objective(ABC):
    """A loss over `dim` numbers. Populations are (count, dim), and masks (count or 1, units); both are contiguous.

    The search minimises the loss. The target is set against the `error`, and the `validation_error` picks the result.
    """

    dim: int
    bounds: tuple[Any, Any]  # low and high: floats if all dimensions share them, else arrays (dim,)
    bounded: bool = True  # false if the box only guides the methods that need one
    validates: bool = False  # it has validation rows, by which `validation_error` differs from the loss
    layers: tuple[int, ...] = ()  # of hidden units, which a mask can switch off
    minimum: float = 0.0  # the loss from which errors are counted
    residuals: int = 0  # the number of errors that the loss is the mean of
    repeats: int = 1  # how many of them stem from one measured value
    noise: float | None = None  # the variance of one of them, if the loss itself fixes that
    wiring: tuple[Indices, Indices]  # of a network: see `Network.wiring`

    @abstractmethod
    def starts(self, count: int, rng: Generator) -> Floats:
        """Return starting points (count, dim).

        The first k rows do not depend on `count`, which pairs a swarm with a single start.
        """

    @abstractmethod
    def losses(self, population: Floats, masks: Mask) -> tuple[Floats, int, float]:
        """Return the errors (2, count), the index of the best point, and that point's loss.

        The first row of the errors holds the losses, and the second the sums of absolute errors. They are never NaN.
        """

    def error(self, candidate: Candidate) -> float:
        """Return the number that the target is set against: how far the point's loss is above the minimum."""
        return candidate.loss - self.minimum

    def validation_error(self, candidate: Candidate) -> float:
        """Return the point's loss on the validation rows, or its own loss if there are none."""
        return candidate.loss

    def price(self, request: Request, mask: Mask) -> float:
        """Return the cost of a request for one point, in evaluations. The task asks before each request below."""
        raise UserError(f"the optimizer asks for {request.replace('_', ' ')}, which only a network has.")

    def gradient(self, weights: Floats, mask: Mask) -> tuple[float, Floats]:
        """Return the loss of one point, and its gradient (dim,)."""
        raise NotImplementedError

    def normal_equations(self, weights: Floats, mask: Mask) -> tuple[Floats, Floats]:
        """Return JᵀJ (dim, dim) and Jᵀe (dim,), as `Task.normal_equations` describes them."""
        raise NotImplementedError

    def refit(self, weights: Floats, mask: Mask) -> Floats:
        """Return the weights (dim,) with the output layer fitted to the hidden layers."""
        raise NotImplementedError

    def flip_losses(self, population: Floats, masks: Mask) -> Floats:
        """Return the losses (count, units) with each single hidden unit toggled."""
        raise NotImplementedError

"""What every objective offers, and what only some do."""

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
        """The first k rows do not depend on count, which pairs a swarm with a single start."""

    @abstractmethod
    def losses(self, population: Floats, masks: Mask) -> tuple[Floats, int, float]:
        """(2, count): the losses, and the sums of absolute errors; then the best row and its loss. Never NaN."""

    def error(self, candidate: Candidate) -> float:
        return candidate.loss - self.minimum

    def validation_error(self, candidate: Candidate) -> float:
        return candidate.loss

    def price(self, request: Request, mask: Mask) -> float:
        """In evaluations, for one point. Asked before each of the requests below."""
        raise UserError(f"the optimizer asks for {request.replace('_', ' ')}, which only a network has.")

    def gradient(self, weights: Floats, mask: Mask) -> tuple[float, Floats]:
        raise NotImplementedError

    def normal_equations(self, weights: Floats, mask: Mask) -> tuple[Floats, Floats]:
        raise NotImplementedError

    def refit(self, weights: Floats, mask: Mask) -> Floats:
        raise NotImplementedError

    def flip_losses(self, population: Floats, masks: Mask) -> Floats:
        raise NotImplementedError

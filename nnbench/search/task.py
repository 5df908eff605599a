"""The optimizer's view of a run."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from nnbench import limits
from nnbench.arrays import Floats, Mask
from nnbench.errors import UserError
from nnbench.models.network import least_squares
from nnbench.models.network.evaluator import Evaluator
from nnbench.models.network.initial import Start, default_bounds, initial_weights
from nnbench.search import prices
from nnbench.search.budget import LEAST_GAIN, Finished, Ledger
from nnbench.search.keeper import Candidate, Keeper

_ENDLESS = 100_000  # this many requests without a step, or steps without a request, would never end


@dataclass(frozen=True)
class Training:
    """What the stages of one run share."""

    evaluator: Evaluator
    ledger: Ledger
    keeper: Keeper
    start: Start
    start_rng: Generator
    bounds: tuple[float, float] | None


class Task:
    """One stage's access to the training rows. Any request may end the stage, by an exception.

    Weights are (count, dim) or one vector (dim,); masks are (count, hidden) or (hidden,), True for an
    active unit. Without a mask, the units that the stage before kept are active.
    """

    def __init__(
        self, training: Training, mask: Mask | None = None, *, ends_at_target: bool = True, patience: int | None = None
    ) -> None:
        self._training = training
        self._evaluator, self._ledger, self._keeper = training.evaluator, training.ledger, training.keeper
        self._network = training.evaluator.network
        self._inherited = training.keeper.best
        self._mask = (np.ones(self.hidden, bool) if mask is None else mask.copy())[None]
        self._enough = training.keeper.target if ends_at_target else -np.inf
        self._bounds = training.bounds or default_bounds(self._network, training.start)
        self._patience = patience
        self._stepping = False
        self._at_target = self._inherited is not None and self._inherited.loss <= self._enough
        self._requests = 0  # in this iteration

    @property
    def dim(self) -> int:
        """The number of weights, biases included."""
        return self._network.dim

    @property
    def hidden(self) -> int:
        """The number of hidden units in all layers: the length of a mask."""
        return self._network.units

    @property
    def layers(self) -> tuple[int, ...]:
        """The units of each hidden layer."""
        return self._network.hidden

    @property
    def mask(self) -> Mask:
        """The units that are active when no mask is given."""
        return self._mask[0].copy()

    @property
    def continues(self) -> bool:
        """Whether an earlier stage has handed a network on."""
        return self._inherited is not None

    @property
    def bounds(self) -> tuple[float, float]:
        """The lowest and highest weight, for methods that need a box."""
        return self._bounds

    @property
    def bounded(self) -> bool:
        """Whether the config sets the box; population methods that need none then keep to it too."""
        return self._training.bounds is not None

    @property
    def target(self) -> float | None:
        """The training loss that is good enough, if the budget names one."""
        return self._keeper.target if self._keeper.target > 0 else None

    @property
    def best(self) -> Candidate:
        """The `weights`, `mask` and `loss` of the best network so far, by training loss."""
        if self._keeper.best is None:
            raise UserError("task.best was read before any network was evaluated. Call task.loss first.")
        return self._keeper.best

    def initial(self, count: int) -> Floats:
        """(count, dim) starting weights. In a later stage the first row is the best network so far."""
        limits.POPULATION_WEIGHTS.check(count * self.dim)
        weights = initial_weights(self._network, self._training.start, count, self._training.start_rng)
        if self.bounded:
            weights = weights.clip(*self.bounds)
        if self._inherited:
            weights[0] = self._inherited.weights
        return weights

    def steps(self) -> Iterator[float]:
        """One item an iteration: the share of the budget spent, which stands for t/T."""
        ledger, keeper = self._ledger, self._keeper
        self._stepping = True
        idle = stalled = 0
        to_beat = np.inf
        while True:
            keeper.checkpoint()
            if self._at_target:
                raise Finished("target")
            progress = ledger.progress()
            if self._patience and keeper.best:
                stalled += 1
                if keeper.best.loss < to_beat:
                    stalled, to_beat = 0, keeper.best.loss * (1 - LEAST_GAIN)
                if stalled >= self._patience:
                    raise Finished("stalled")
            ledger.iterations += 1
            self._requests = 0
            yield progress
            idle = 0 if self._requests else idle + 1
            if idle > _ENDLESS:
                raise UserError("the optimizer takes steps but evaluates nothing. Call task.loss in its loop.")

    def loss(self, weights: ArrayLike, masks: ArrayLike | None = None) -> Any:
        """The mean squared error of each row; a float for one vector. Not finite counts as infinity."""
        return self._errors(weights, masks, 0)

    def absolute_error(self, weights: ArrayLike, masks: ArrayLike | None = None) -> Any:
        """The sum of absolute errors, likewise."""
        return self._errors(weights, masks, 1)

    def flip_losses(self, weights: ArrayLike, masks: ArrayLike | None = None) -> Floats:
        """(count, hidden): the loss with each single hidden unit toggled."""
        population, active = self._checked(weights, masks)
        if len(active) != len(population):
            active = active.repeat(len(population), axis=0)
        paid = self._buy(len(population), prices.FLIP * self.hidden)
        losses = self._evaluator.flip_losses(population[:paid], active[:paid])
        if losses.size and self._keeper.wants(losses.min()):
            row, unit = np.unravel_index(losses.argmin(), losses.shape)
            flipped = active[row] ^ (np.arange(self.hidden) == unit)
            self._keeper.offer_one(population[row], flipped, self._evaluator.loss(population[row], flipped))
        self._settle(paid < len(population))
        return losses[0] if np.ndim(weights) == 1 else losses

    def gradient(self, weights: ArrayLike, mask: ArrayLike | None = None) -> tuple[float, Floats]:
        """The loss of one network, and its gradient (dim,)."""
        vector, active = self._checked_one(weights, mask)
        self._buy(1, prices.GRADIENT)
        loss, gradient = self._evaluator.gradient(vector, active)
        self._keeper.offer_one(vector, active, loss)
        self._settle(False)
        return loss, gradient

    def normal_equations(self, weights: ArrayLike, mask: ArrayLike | None = None) -> tuple[Floats, Floats]:
        """JᵀJ (dim, dim) and Jᵀe (dim,) of one network; e is output minus target. Inactive units give zeros."""
        limits.MATRIX_WEIGHTS.check(self.dim)
        vector, active = self._checked_one(weights, mask)
        network, live = self._network.keeping(active)
        rows = self._evaluator.inputs, self._evaluator.targets
        self._buy(1, prices.normal_equations(network, len(rows[0])))
        if network is self._network:
            return least_squares.normal_equations(network, vector, *rows)
        curvature, slope = np.zeros((self.dim, self.dim)), np.zeros(self.dim)
        curvature[np.ix_(live, live)], slope[live] = least_squares.normal_equations(network, vector[live], *rows)
        return curvature, slope

    def refit(self, weights: ArrayLike, mask: ArrayLike | None = None) -> Floats:
        """One network's weights with the output layer set by least squares."""
        vector, active = self._checked_one(weights, mask)
        network, live = self._network.keeping(active)
        rows = self._evaluator.inputs, self._evaluator.targets
        self._buy(1, prices.refit(network, len(rows[0])))
        refitted = vector.copy()
        refitted[live] = least_squares.refit_output_layer(network, vector[live], *rows)
        return refitted

    def _errors(self, weights: ArrayLike, masks: ArrayLike | None, kind: int) -> Any:
        weights = np.asarray(weights)
        population, active = self._checked(weights, masks)
        count = len(population)
        paid = self._buy(count, prices.LOSS)
        errors, row, least = self._evaluator.losses(population if paid == count else population[:paid], active)
        if paid and self._keeper.wants(least):
            self._keeper.offer(population, active, errors[0], row)
        self._settle(paid < count)
        return errors[kind] if weights.ndim == 2 else float(errors[kind, 0])

    def _buy(self, count: int, price: int) -> int:
        if self._at_target:  # the optimizer has swallowed the first exception
            raise Finished("target")
        self._requests += 1
        if self._requests > _ENDLESS and not self._ledger.limits_evaluations:
            raise UserError(
                "the optimizer takes no task.steps(), so a budget of iterations cannot end it. "
                "Loop over task.steps(), or give the budget in evaluations."
            )
        try:
            return self._ledger.buy(count, price)
        except Finished:
            if self._stepping and self._requests == 1:  # a step that could pay for nothing was not taken
                self._ledger.iterations -= 1
            raise

    def _settle(self, cut_short: bool) -> None:
        if not self._stepping:
            self._keeper.checkpoint()
        if (best := self._keeper.best) and best.loss <= self._enough:
            self._at_target = True
            raise Finished("target")
        if cut_short:
            raise Finished("evaluations")

    def _checked(self, weights: ArrayLike, masks: ArrayLike | None) -> tuple[Floats, Mask]:
        """Arrays of the one type and shape that the kernel takes; it checks nothing itself."""
        population = _rows(weights, float, self._network.dim, "weights")
        if masks is None:
            return population, self._mask
        active = _rows(masks, bool, self.hidden, "masks")
        if len(active) not in (1, len(population)):
            raise ValueError(f"got {len(active)} masks for {len(population)} weight vectors")
        return population, active

    def _checked_one(self, weights: ArrayLike, mask: ArrayLike | None) -> tuple[Floats, Mask]:
        population, active = self._checked(weights, mask)
        if len(population) != 1:
            raise ValueError(f"expected one weight vector of shape ({self.dim},), got {population.shape}")
        return population[0], active[0]


def _rows(given: ArrayLike, kind: type, width: int, what: str) -> Any:
    array: Any = np.ascontiguousarray(given, dtype=kind)
    if array.ndim > 2 or array.shape[-1] != width:
        raise ValueError(f"{what} must have shape (count, {width}) or ({width},), got {array.shape}")
    if not array.flags.writeable:  # Numba would compile the kernel a second time for a read-only array
        array = array.copy()
    return array if array.ndim == 2 else array[None]

"""Defines `Task`, which is an optimizer's only view of a run."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from nnbench import limits
from nnbench.arrays import Floats, Indices, Mask
from nnbench.errors import UserError
from nnbench.search.best import BestSoFar, Choice
from nnbench.search.budget import Finished, Ledger
from nnbench.search.objective import Candidate, Objective
from nnbench.search.optimizer import Optimizer
from nnbench.search.stopping import Stalling, ValidationFailures

if TYPE_CHECKING:
    from nnbench.numerics.cholesky import Cholesky

_ENDLESS = 100_000  # this many requests without a step, or steps without a request, would never end
_ONE_STEP = 10  # a method without steps may make this many requests, as elm does
_LOSS, _ABSOLUTE_ERROR = 0, 1  # the rows of the errors that `Objective.losses` returns
_TAKES_NO_STEPS = (
    "the optimizer takes no task.steps(), so a budget of iterations cannot end it. "
    "Loop over task.steps(), or give the budget in evaluations."
)


@dataclass(frozen=True)
class Search:
    """The state that all stages of one run share."""

    objective: Objective
    ledger: Ledger
    memory: BestSoFar
    start_rng: Generator
    rng: Generator
    flips_as_calls: bool = False


class Task:
    """An optimizer's access to the objective during one stage of a run. It is passed to `Optimizer.train`.

    The task counts the cost of each request and keeps the best point. Any request may end the stage by raising an
    exception, which the optimizer should let pass.

    Weights are (count, dim) or one vector (dim,). Masks are (count, hidden) or (hidden,), with True for an active unit.
    Without a mask, the units that the stage before kept are active.
    """

    def __init__(
        self,
        search: Search,
        mask: Mask | None = None,
        ends_at_target: bool = True,
        *,
        gives_up: bool = False,
        max_fail: int | None = None,
        first: Floats | None = None,
    ) -> None:
        """Set up one start of a stage, with the active units `mask`, or all if that is None.

        `gives_up` ends it when it stalls, and `max_fail` after so many iterations without a better validation error.
        `first` is the point to start from if the search has no best one yet.
        """
        self._search = search
        self._objective, self._ledger, self._memory = search.objective, search.ledger, search.memory
        self._first = search.memory.best.weights if search.memory.best else first
        self._mask = (np.ones(self.hidden, bool) if mask is None else mask.copy())[None]
        self._usual_mask = self._mask[0]
        self._vector_shape = (search.objective.dim,)
        self._ends_at_target = ends_at_target and search.memory.target is not None
        self._at_target = self._ends_at_target and search.memory.meets_target(search.memory.best)
        self._stalling = Stalling(search.objective) if gives_up else None
        self._failures = ValidationFailures(search.objective, max_fail) if max_fail else None
        self._stepping = self._gave_starts = False
        self._requests = 0  # in this iteration

    @property
    def dim(self) -> int:
        """The number of weights of a network, biases included, or the number of a function's dimensions."""
        return self._objective.dim

    @property
    def hidden(self) -> int:
        """The number of hidden units in all layers: the length of a mask. A function has none."""
        return sum(self._objective.layers)

    @property
    def layers(self) -> tuple[int, ...]:
        """The number of units in each hidden layer."""
        return self._objective.layers

    @property
    def mask(self) -> Mask:
        """A copy of the mask (hidden,) that applies when a request gives none."""
        return self._mask[0].copy()

    @property
    def residuals(self) -> int:
        """The number of terms that the loss is the mean of: training rows times outputs, or rows for cross-entropy."""
        return self._objective.residuals

    @property
    def noise(self) -> float | None:
        """The variance of a residual, if the loss fixes it: cross-entropy acts as squared errors of variance ½."""
        return self._objective.noise

    @property
    def repeats(self) -> int:
        """How often one measured value is a target of the training rows: the horizon of a series, and else 1."""
        return self._objective.repeats

    @property
    def wiring(self) -> tuple[Indices, Indices]:
        """Two arrays (dim,) that place each weight in the network.

        The first holds its layer, from 0. The second holds the input or unit of the layer below that feeds it, or −1
        for a bias.
        """
        layer, source = self._objective.wiring
        return layer.copy(), source.copy()  # the objective serves later runs too

    @property
    def continues(self) -> bool:
        """Whether an earlier stage has handed a point on."""
        return self._first is not None

    @property
    def bounds(self) -> tuple[Any, Any]:
        """The box as low and high: floats if all dimensions share them, else arrays (dim,)."""
        return self._objective.bounds

    @property
    def bounded(self) -> bool:
        """Whether the box is part of the problem. If so, even population methods that need no box keep to it."""
        return self._objective.bounded

    @property
    def target(self) -> float | None:
        """The loss that is good enough, if the budget names one."""
        return None if self._memory.target is None else self._objective.minimum + self._memory.target

    @property
    def evaluations_left(self) -> float:
        """The evaluations that this stage may still spend, or infinity if only iterations are limited."""
        return self._ledger.left().evaluations

    @property
    def iterations_left(self) -> float:
        """The iterations that this stage may still begin, or infinity if only evaluations are limited."""
        return self._ledger.left().iterations

    @property
    def best(self) -> Candidate:
        """The best point so far, with its `weights`, `mask` and `loss`. There is none before the first evaluation."""
        if self._memory.best is None:
            raise UserError("task.best was read before anything was evaluated. Call task.loss first.")
        return self._memory.best

    def initial(self, count: int) -> Floats:
        """Return starting points (count, dim). In a later stage the first row is the best point handed on to it.

        Args:
            count: The number of points. Each call draws new ones.
        """
        limits.POPULATION_WEIGHTS.check(count * self.dim)
        self._gave_starts = True
        weights = self._objective.starts(count, self._search.start_rng)
        if self._first is not None:
            weights[0] = self._first
        return weights

    def steps(self) -> Iterator[float]:
        """Yield once for each iteration, until the task ends the stage. An optimizer's main loop runs over this.

        Yields:
            The share of the stage's budget that is spent, from 0 to below 1. It stands for a paper's t/T.
        """
        ledger, memory = self._ledger, self._memory
        self._stepping = True
        idle = 0
        while True:
            memory.checkpoint()
            if self._at_target:
                raise Finished("target")
            progress = ledger.progress()
            if self._stalling and memory.best and self._stalling.is_met(memory.best):
                raise Finished("stalled")
            if self._failures and memory.best:
                present = memory.chosen.candidate if memory.chosen else memory.best
                if self._failures.is_met(present):
                    raise Finished("validation")
            ledger.iterations += 1
            self._requests = 0
            yield progress
            idle = 0 if self._requests else idle + 1
            if idle > _ENDLESS:
                raise UserError("the optimizer takes steps but evaluates nothing. Call task.loss in its loop.")

    def loss(self, weights: ArrayLike, masks: ArrayLike | None = None) -> Any:
        """Evaluate points, and return their losses (count,), or a float for one vector.

        Each point costs one evaluation, or its whole training if the stage has `inside`. A loss that is not finite is
        returned as infinity.

        Args:
            weights: The points (count, dim), or one point (dim,).
            masks: The active units of each point (count, hidden) or of all (hidden,). The default is `task.mask`.
        """
        return self._errors(weights, masks, _LOSS)

    def absolute_error(self, weights: ArrayLike, masks: ArrayLike | None = None) -> Any:
        """Evaluate points as `loss` does, but return each network's sum of absolute errors, or a function's value.

        Args:
            weights: The points (count, dim), or one point (dim,).
            masks: The active units of each point (count, hidden) or of all (hidden,). The default is `task.mask`.
        """
        return self._errors(weights, masks, _ABSOLUTE_ERROR)

    def flip_losses(self, weights: ArrayLike, masks: ArrayLike | None = None) -> Floats:
        """Return the losses (count, hidden) with each single hidden unit toggled, or (hidden,) for one vector.

        Args:
            weights: The networks (count, dim), or one network (dim,).
            masks: The active units before the toggling, (count, hidden) or (hidden,). The default is `task.mask`.
        """
        population, active = self._checked(weights, masks)
        if len(active) != len(population):
            active = active.repeat(len(population), axis=0)
        price = self._objective.price("flips", self._mask[0])
        paid = self._buy(len(population), self.hidden if self._search.flips_as_calls else price)
        losses = self._objective.flip_losses(population[:paid], active[:paid])
        if losses.size and self._memory.wants(losses.min()):
            row, unit = np.unravel_index(losses.argmin(), losses.shape)
            self._memory.offer_one(*self._scored(population[row], active[row] ^ (np.arange(self.hidden) == unit)))
        self._settle(paid < len(population))
        return losses[0] if np.ndim(weights) == 1 else losses

    def gradient(self, weights: ArrayLike, mask: ArrayLike | None = None) -> tuple[float, Floats]:
        """Return the loss of one network, and its gradient (dim,).

        Args:
            weights: The network's weights (dim,).
            mask: Its active units (hidden,). The default is `task.mask`.
        """
        vector, active = self._checked_one(weights, mask)
        self._buy(1, self._objective.price("gradient", active))
        loss, gradient = self._objective.gradient(vector, active)
        self._memory.offer_one(vector, active, loss)
        self._settle(False)
        return loss, gradient

    def normal_equations(self, weights: ArrayLike, mask: ArrayLike | None = None) -> tuple[Floats, Floats]:
        """Return JᵀJ (dim, dim) and Jᵀe (dim,) of one network, where e is output minus target and J its Jacobian.

        For any loss, these are half the Gauss-Newton matrix and half the gradient of loss × residuals. The weights of
        inactive units give zeros.

        Args:
            weights: The network's weights (dim,).
            mask: Its active units (hidden,). The default is `task.mask`.
        """
        limits.MATRIX_WEIGHTS.check(self.dim)
        vector, active = self._checked_one(weights, mask)
        self._buy(1, self._objective.price("normal_equations", active))
        return self._objective.normal_equations(vector, active)

    def inverse_diagonal(self, curvature: ArrayLike, added: ArrayLike) -> Floats:
        """Return the diagonal (dim,) of the inverse of JᵀJ + diag(added), or NaN if that is not positive definite.

        Args:
            curvature: JᵀJ (dim, dim), from `normal_equations`.
            added: What to add to its diagonal: one number, or (dim,).
        """
        self._buy(1, self._objective.price("inverse", self._mask[0]))
        return self._factor(curvature, added).inverse_diagonal()

    def solve(self, curvature: ArrayLike, added: ArrayLike, slope: ArrayLike) -> Floats:
        """Return the x (dim,) that solves (JᵀJ + diag(added))·x = slope, or NaN if that is not positive definite.

        This costs nothing, because the price of the normal equations covers it.

        Args:
            curvature: JᵀJ (dim, dim), from `normal_equations`.
            added: What to add to its diagonal, such as a damping: one number, or (dim,).
            slope: The right-hand side (dim,), such as Jᵀe.
        """
        return self._factor(curvature, added).solve(self._checked_one(slope, None)[0])

    def refit(self, weights: ArrayLike, mask: ArrayLike | None = None) -> Floats:
        """Return a copy of one network's weights with the output layer fitted by least squares.

        Under cross-entropy it is fitted by Newton steps. The result is not evaluated, so pass it to `loss`.

        Args:
            weights: The network's weights (dim,).
            mask: Its active units (hidden,). The default is `task.mask`.
        """
        vector, active = self._checked_one(weights, mask)
        self._buy(1, self._objective.price("refit", active))
        return self._objective.refit(vector, active)

    def choose(self, weights: ArrayLike, loss: float, **facts: float) -> None:
        """Make an evaluated point the stage's result, even if others have a lower loss. The last choice counts.

        Args:
            weights: The point (dim,).
            loss: Its loss, as the task returned it.
            **facts: Numbers that describe the point. They go into the run's record under their names.
        """
        self._memory.chosen = Choice(Candidate.copy_of(*self._checked_one(weights, None), loss), facts)

    def without_decay(self, candidate: Candidate) -> float:
        """Return an evaluated point's loss less the penalty of weight decay, which is what `target` is set against.

        Args:
            candidate: An evaluated point, such as `task.best`.
        """
        return self._objective.minimum + self._objective.error(candidate)

    def _run(self, optimizer: Optimizer) -> str | None:
        """Train a copy of the optimizer. Return the reason why the task ended it, or None if it returned by itself."""
        try:
            optimizer.model_copy(deep=True).train(self, self._search.rng)
        except Finished as finished:
            return finished.reason
        finally:
            self._memory.end_stage()
        if not self._stepping and self._requests > _ONE_STEP and self.evaluations_left == np.inf:
            raise UserError(_TAKES_NO_STEPS)  # it has run a loop of its own, whatever the budget said
        return None

    def _factor(self, curvature: ArrayLike, added: ArrayLike) -> "Cholesky":
        """Return the Cholesky factor of `curvature` + diag(added), which overwrites the task's last one."""
        matrix = _rows(curvature, float, self.dim, "the matrix")
        if len(matrix) != self.dim:
            raise ValueError(f"the matrix must have shape ({self.dim}, {self.dim}), got {matrix.shape}")
        return self._cholesky.factor(matrix, np.full(self.dim, added, float))

    @cached_property
    def _cholesky(self) -> "Cholesky":
        """The one solver for matrices (dim, dim) whose memory this task reuses."""
        from nnbench.numerics.cholesky import Cholesky  # loads Numba

        return Cholesky(self.dim)

    def _scored(self, weights: Floats, mask: Mask) -> Candidate:
        """Return the point with its loss, which is computed without charge to the budget."""
        return Candidate(weights, mask, self._objective.losses(weights[None], mask[None])[2])

    def _errors(self, weights: ArrayLike, masks: ArrayLike | None, kind: int) -> Any:
        """Evaluate points, pay for them and keep the best. Return their `_LOSS` or `_ABSOLUTE_ERROR`, by `kind`."""
        weights = np.asarray(weights, float)
        population, active = weights[None] if weights.ndim == 1 else weights, self._mask
        # Weights as the objective takes them are the common case, and must cost next to nothing.
        if masks is not None or population.shape[1:] != (self._objective.dim,) or not population.flags.carray:
            population, active = self._checked(weights, masks)
        count = len(population)
        if not count:
            return np.empty(0)
        paid = self._buy(count, 1)
        if paid < count:
            population, active = population[:paid], active[:paid]
        errors, row, least = self._objective.losses(population, active)
        if self._memory.wants(least):
            self._memory.offer(population, active, errors[_LOSS], row)
        self._settle(paid < count)
        return errors[kind] if weights.ndim == 2 else errors.item(kind, 0)

    def _buy(self, count: int, price: float) -> int:
        """Pay for as many of `count` items as the budget allows, and return how many. If it is none, end the stage."""
        if self._at_target:  # the optimizer has swallowed the first exception
            raise Finished("target")
        self._requests += 1
        if self._requests > _ENDLESS and self.evaluations_left == np.inf:
            raise UserError(_TAKES_NO_STEPS)
        try:
            return self._ledger.buy(count, price)
        except Finished:
            if self._stepping and self._requests == 1:  # a step that could pay for nothing was not taken
                self._ledger.iterations -= 1
            raise

    def _settle(self, cut_short: bool) -> None:
        """After a request, end the stage if the target is met or the budget paid for only a part of the request."""
        if not self._stepping:
            self._memory.checkpoint()
        if self._ends_at_target and self._memory.meets_target(self._memory.best):
            self._at_target = True
            raise Finished("target")
        if cut_short:
            raise Finished("evaluations")

    def _checked(self, weights: ArrayLike, masks: ArrayLike | None) -> tuple[Floats, Mask]:
        """Return weights and masks in the one type and shape that objectives take, as those check nothing."""
        population = _rows(weights, float, self._objective.dim, "weights")
        if masks is None:
            return population, self._mask
        active = _rows(masks, bool, self.hidden, "masks")
        if len(active) not in (1, len(population)):
            raise ValueError(f"got {len(active)} masks for {len(population)} weight vectors")
        return population, active

    def _checked_one(self, weights: ArrayLike, mask: ArrayLike | None) -> tuple[Floats, Mask]:
        """Return one weight vector (dim,) and its mask (hidden,), checked as by `_checked`."""
        vector = np.asarray(weights, float)
        if mask is None and vector.shape == self._vector_shape and vector.flags.carray:  # the common case
            return vector, self._usual_mask
        population, active = self._checked(weights, mask)
        if len(population) != 1:
            raise ValueError(f"expected one weight vector of shape ({self.dim},), got {population.shape}")
        return population[0], active[0]


def _rows(given: ArrayLike, dtype: type, width: int, what: str) -> Any:
    """Return `given` as a contiguous, writeable array (count, width). `what` names it in the error for a bad shape."""
    array: Any = np.ascontiguousarray(given, dtype=dtype)
    if array.ndim > 2 or array.shape[-1] != width:
        raise ValueError(f"{what} must have shape (count, {width}) or ({width},), got {array.shape}")
    if not array.flags.writeable:  # Numba would compile the kernel a second time for a read-only array
        array = array.copy()
    return array if array.ndim == 2 else array[None]

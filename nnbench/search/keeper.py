"""What a run remembers: its best networks and its learning curve."""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

import numpy as np

from nnbench.arrays import Floats, Mask
from nnbench.search.budget import Ledger

_CURVE_GROWTH = 1.02  # a point for every 2% more iterations or evaluations keeps long curves short


class Candidate(NamedTuple):
    """A network that was evaluated: read-only copies of its weights and mask, and its training loss."""

    weights: Floats
    mask: Mask
    loss: float

    @classmethod
    def copy_of(cls, weights: Floats, mask: Mask, loss: float) -> "Candidate":
        weights, mask = weights.copy(), mask.copy()
        weights.setflags(write=False)
        mask.setflags(write=False)
        return cls(weights, mask, float(loss))


class Scored(NamedTuple):
    """A candidate with its loss on the validation rows or, if there are none, on the training rows."""

    candidate: Candidate
    error: float


class Keeper:
    def __init__(self, ledger: Ledger, target: float | None, validate: Callable[[Floats, Mask], float] | None) -> None:
        self.target = target or -inf
        self.best: Candidate | None = None  # of the present start
        self.lowest = inf  # of all starts
        self.reached: tuple[int, int] | None = None  # iteration and evaluations at the target
        self.curve: list[tuple[int, int, float]] = []
        self._ledger, self._validate = ledger, validate
        self._kept: Scored | None = None
        self._scored: Candidate | None = None
        self._at_target: Candidate | None = None

    def wants(self, loss: float) -> bool:
        return self.best is None or loss < self.best.loss

    def offer(self, population: Floats, masks: Mask, losses: Floats, best_row: int) -> None:
        """(count, dim), (count or 1, units) and (count,)."""
        self.offer_one(population[best_row], masks[best_row % len(masks)], losses[best_row])

    def offer_one(self, weights: Floats, mask: Mask, loss: float) -> None:
        if self.best is None or loss < self.best.loss:
            self.best = Candidate.copy_of(weights, mask, loss)
            self.lowest = min(self.lowest, self.best.loss)
            if loss <= self.target and self.reached is None:
                self.reached = (self._ledger.iterations, self._ledger.evaluations)
                self._at_target = self.best

    def checkpoint(self, *, milestone: bool = False) -> None:
        """After an iteration: score the best network, and extend the curve. A milestone is never thinned out."""
        self._score_news()
        iteration, evaluations = self._ledger.iterations, self._ledger.evaluations
        if self.curve:
            last_iteration, last_evaluations, _ = self.curve[-1]
            growth = 1 if milestone else _CURVE_GROWTH
            if iteration <= last_iteration * growth and evaluations <= last_evaluations * growth:
                return
        if self.lowest < inf:
            self.curve.append((iteration, evaluations, self.lowest))

    def kept(self) -> Scored | None:
        """The run's result: the network that met the target, else the one that scored best."""
        return self._score(self._at_target) if self._at_target else self._kept

    def _score_news(self) -> None:
        if self.best is not self._scored and self.best is not None and self.best.loss < inf:
            self._scored = self.best
            scored = self._score(self.best)
            if self._kept is None or scored.error < self._kept.error:
                self._kept = scored

    def _score(self, candidate: Candidate) -> Scored:
        error = self._validate(candidate.weights, candidate.mask) if self._validate else candidate.loss
        return Scored(candidate, error)


class SmallestKeeper(Keeper):
    """For a run that prunes: remembers the best network of each size, and keeps the smallest good one."""

    def __init__(
        self,
        ledger: Ledger,
        target: float | None,
        validate: Callable[[Floats, Mask], float] | None,
        tolerance: float,
    ) -> None:
        super().__init__(ledger, target, validate)
        self.by_size: dict[int, Scored] = {}
        self._tolerance = tolerance
        self._lowest_by_size: dict[int, Candidate] = {}
        self._unscored: set[int] = set()

    def wants(self, loss: float) -> bool:
        return True  # it may be the best of its size

    def offer(self, population: Floats, masks: Mask, losses: Floats, best_row: int) -> None:
        for row in np.argsort(losses, kind="stable"):
            self.offer_one(population[row], masks[row % len(masks)], losses[row])

    def offer_one(self, weights: Floats, mask: Mask, loss: float) -> None:
        super().offer_one(weights, mask, loss)
        size = int(np.count_nonzero(mask))
        if loss < (self._lowest_by_size[size].loss if size in self._lowest_by_size else inf):
            self._lowest_by_size[size] = Candidate.copy_of(weights, mask, loss)
            self._unscored.add(size)

    def kept(self) -> Scored | None:
        if not self.by_size:
            return None
        if meeting := [size for size, found in self._lowest_by_size.items() if found.loss <= self.target]:
            return self._score(self._lowest_by_size[min(meeting)])
        close = (1 + self._tolerance) * min(scored.error for scored in self.by_size.values())
        return self.by_size[min(size for size, scored in self.by_size.items() if scored.error <= close)]

    def _score_news(self) -> None:
        while self._unscored:
            size = self._unscored.pop()
            scored = self._score(self._lowest_by_size[size])
            if size not in self.by_size or scored.error < self.by_size[size].error:
                self.by_size[size] = scored

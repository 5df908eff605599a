"""Keeps a run's best points and its learning curve, and decides which point is its result."""

from collections.abc import Mapping
from math import inf
from typing import NamedTuple

import numpy as np

from nnbench.arrays import Floats, Mask
from nnbench.search.budget import Ledger, Spent
from nnbench.search.objective import Candidate, Objective

_CURVE_GROWTH = 1.02  # a point for every 2% more iterations or evaluations keeps long curves short


class Scored(NamedTuple):
    """An evaluated point with the error by which a run's result is chosen."""

    candidate: Candidate
    error: float  # on the validation rows, if there are any
    facts: Mapping[str, float] = {}  # for the record, from the optimizer that chose it


class Choice(NamedTuple):
    """The point that an optimizer has named as its result, with the facts that it gave for the record."""

    candidate: Candidate
    facts: Mapping[str, float]


class BestSoFar:
    """Remembers the point of least loss, which the search goes on from, and the point to keep as the result.

    The two differ where validation rows or the optimizer choose the result.
    """

    def __init__(self, objective: Objective, ledger: Ledger, target: float | None) -> None:
        """Begin with no point and no curve. `target` is the error that is good enough, or None."""
        self.target = target
        self.best: Candidate | None = None  # of the present start
        self.lowest = inf  # of all starts
        self.reached: Spent | None = None  # when the target was met
        self.curve: list[tuple[int, int, float]] = []
        self.by_size: dict[int, Scored] = {}  # filled by a run that prunes
        self.chosen: Choice | None = None  # in the present stage
        self._objective, self._ledger = objective, ledger
        self._kept: Scored | None = None
        self._kept_by_choice = False
        self._scored: Candidate | None = None
        self._at_target: Candidate | None = None

    def meets_target(self, candidate: Candidate | None) -> bool:
        """Return whether the point's error is at most the target. Without a point or a target, return False."""
        return self.target is not None and candidate is not None and self._objective.error(candidate) <= self.target

    def wants(self, loss: float) -> bool:
        """Return whether a point with this loss is worth offering."""
        return self.best is None or loss < self.best.loss

    def offer(self, population: Floats, masks: Mask, losses: Floats, best_row: int) -> None:
        """Remember the best row of a population if it beats the best so far.

        `population` is (count, dim), `masks` is (count or 1, units), and `losses` is (count,).
        """
        self.offer_one(population[best_row], masks[best_row % len(masks)], losses.item(best_row))

    def offer_one(self, weights: Floats, mask: Mask, loss: float) -> None:
        """Remember a copy of the point if it beats the best so far, and note when the target is first met."""
        if self.best is None or loss < self.best.loss:
            self.best = Candidate.copy_of(weights, mask, loss)
            if loss < self.lowest:
                self.lowest = self.best.loss
            if self.target is not None and self.reached is None and self.meets_target(self.best):
                self.reached = self._ledger.spent
                self._at_target = self.best

    def checkpoint(self, *, milestone: bool = False) -> None:
        """Score the best point and extend the curve, after an iteration. A milestone is never thinned out."""
        self._score_new_bests()
        iteration, evaluations = self._ledger.iterations, self._ledger.evaluations
        if self.curve:
            last_iteration, last_evaluations, _ = self.curve[-1]
            growth = 1 if milestone else _CURVE_GROWTH
            if iteration <= last_iteration * growth and evaluations <= last_evaluations * growth:
                return
        if self.lowest < inf:
            self.curve.append((iteration, evaluations, self.lowest - self._objective.minimum))

    def end_stage(self) -> None:
        """Make a checkpoint, and adopt the point that the optimizer has chosen, if any.

        That choice displaces all earlier points, except a better choice of an earlier start.
        """
        self.checkpoint()
        if self.chosen:
            scored = self._score(self.chosen.candidate)._replace(facts=self.chosen.facts)
            if not (self._kept and self._kept_by_choice and self._kept.error <= scored.error):
                self._kept, self._kept_by_choice = scored, True
            self.best = self._scored = scored.candidate
            self.chosen = None

    def kept(self) -> Scored | None:
        """Return the run's result, or None. Validation rows choose it whether or not a target ended the run."""
        if self._at_target is None or (self._objective.validates and not self._kept_by_choice):
            return self._kept
        return self._score(self._at_target)._replace(facts=self._kept.facts if self._kept else {})

    def _score_new_bests(self) -> None:
        """Score the best point if it is new, and keep it as the result if its validation error is the least so far."""
        if self.best is not self._scored and self.best is not None and self.best.loss < inf and not self.chosen:
            self._scored = self.best
            scored = self._score(self.best)
            if self._kept is None or scored.error < self._kept.error:
                self._kept, self._kept_by_choice = scored, False

    def _score(self, candidate: Candidate) -> Scored:
        """Return the point with its validation error, which is its own loss if there are no validation rows."""
        return Scored(candidate, self._objective.validation_error(candidate))


class BestInside(BestSoFar):
    """Serves the training of one candidate inside another search. It keeps no curve and reads no validation rows."""

    def checkpoint(self, *, milestone: bool = False) -> None:
        """Do nothing, since an inner training keeps no curve."""
        pass

    def _score(self, candidate: Candidate) -> Scored:
        """Return the point with its training loss in place of a validation error."""
        return Scored(candidate, candidate.loss)


class BestOfEachSize(BestSoFar):
    """Remembers the best network of each size in a run that prunes, and keeps the smallest good one."""

    def __init__(self, objective: Objective, ledger: Ledger, target: float | None, tolerance: float) -> None:
        """Begin with no network. `tolerance` is the share by which the kept one's error may exceed the least."""
        super().__init__(objective, ledger, target)
        self._tolerance = tolerance
        self._lowest_by_size: dict[int, Candidate] = {}
        self._to_beat = np.full(sum(objective.layers) + 1, inf)  # their losses, by size
        self._unscored: set[int] = set()

    def wants(self, loss: float) -> bool:
        """Return True, since a point with any loss may be the best of its size."""
        return True  # it may be the best of its size

    def offer(self, population: Floats, masks: Mask, losses: Floats, best_row: int) -> None:
        """Remember the population's best row, and each row that beats the best with as many active units."""
        super().offer_one(population[best_row], masks[best_row % len(masks)], losses.item(best_row))
        (rows,) = (losses < self._to_beat.take(masks.sum(axis=1))).nonzero()
        for row in sorted(rows.tolist(), key=losses.item):
            self.offer_one(population[row], masks[row % len(masks)], losses.item(row))

    def offer_one(self, weights: Floats, mask: Mask, loss: float) -> None:
        """Remember a copy of the point if it beats the best of all, or the best with as many active units."""
        super().offer_one(weights, mask, loss)
        size = int(np.count_nonzero(mask))
        if loss < self._to_beat[size]:
            self._to_beat[size] = loss
            self._lowest_by_size[size] = Candidate.copy_of(weights, mask, loss)
            self._unscored.add(size)

    def kept(self) -> Scored | None:
        """Return the smallest network whose error is within the tolerance of the least, or None if there is none.

        Without validation rows, the smallest network that meets the target comes first.
        """
        if not self.by_size:
            return None
        sizes_at_target = [size for size, candidate in self._lowest_by_size.items() if self.meets_target(candidate)]
        if sizes_at_target and not self._objective.validates:
            return self._score(self._lowest_by_size[min(sizes_at_target)])
        tolerated_error = (1 + self._tolerance) * min(scored.error for scored in self.by_size.values())
        return self.by_size[min(size for size, scored in self.by_size.items() if scored.error <= tolerated_error)]

    def _score_new_bests(self) -> None:
        """Score each size's new best, and keep it in `by_size` if its validation error is that size's least."""
        while self._unscored:
            size = self._unscored.pop()
            scored = self._score(self._lowest_by_size[size])
            if size not in self.by_size or scored.error < self.by_size[size].error:
                self.by_size[size] = scored

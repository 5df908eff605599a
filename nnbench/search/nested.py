"""Implements the option `inside`, with which a search trains each candidate before it scores it."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from nnbench.arrays import Floats, Mask
from nnbench.search.best import BestInside
from nnbench.search.budget import Ledger
from nnbench.search.objective import Candidate
from nnbench.search.task import Task

if TYPE_CHECKING:
    from nnbench.search.chain import Stage


class NestedTask(Task):
    """A task whose loss is that of each candidate after an inner optimizer has trained a copy of it.

    The run pays for the inner evaluations and keeps the trained points. The outer optimizer's own points do not move.
    """

    def __init__(self, inner: "Stage", *conditions: Any, **rules: Any) -> None:
        """Keep the `inner` stage that trains each candidate. The other arguments are those of `Task`."""
        super().__init__(*conditions, **rules)
        self._inner = inner

    def _errors(self, weights: ArrayLike, masks: ArrayLike | None, kind: int) -> Any:
        """Train a copy of each point with the inner optimizer, and return the errors that they reach.

        `kind` chooses the loss or the sum of absolute errors. One vector gives one float.
        """
        population, active = self._checked(weights, masks)
        errors, ledger = [], self._search.ledger
        purchases = ledger.purchases
        for row, start in enumerate(population):
            ledger.purchases = purchases  # a population is one purchase, as it is without inner training
            trained = self._trained(start, active[row % len(active)])
            errors.append(super()._errors(trained.weights, trained.mask, kind) if kind else trained.loss)
        return np.array(errors) if np.ndim(weights) == 2 else errors[0]

    def _trained(self, start: Floats, mask: Mask) -> Candidate:
        """Train the inner optimizer from `start` at the run's cost, and return the point that it reaches."""
        ledger = Ledger(self._inner.iterations, self.evaluations_left)
        memory = BestInside(self._objective, ledger, self._memory.target if self._ends_at_target else None)
        search = replace(self._search, ledger=ledger, memory=memory)
        task = Task(search, mask, max_fail=self._inner.max_fail, first=start)
        reason = task._run(self._inner.optimizer)
        self._buy(1, ledger.evaluations)
        # As in MATLAB, training that validation rows have stopped gives the network with the least validation error.
        trained = task._failures.best if task._failures and reason == "validation" else memory.best
        if trained:
            self._memory.offer_one(*trained)
        self._settle(reason == "evaluations")
        return trained or Candidate(start, mask, np.inf)

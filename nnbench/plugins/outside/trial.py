"""Runs a user's function briefly on a test function, to learn how it behaves.

A trial never sees the real objective, and has fixed seeds. So it spends none of the budget, and every worker comes to
the same findings.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from math import inf

import numpy as np

from nnbench.arrays import Floats
from nnbench.plugins.outside.caller import Box, Caller, Limits
from nnbench.plugins.outside.interpreter import FunctionError

_SEEDS = (1, 2, 3)  # a later one is tried only after an error, which a function may raise by chance


class _Enough(Exception):
    pass


@dataclass
class Trial:
    """One run on the test function: a bowl whose lowest point is neither the centre nor on a diagonal."""

    box: Box
    most_calls: int
    losses: list[float] = field(default_factory=list)
    pinned: int = 0  # coordinates that lie where clipping to swapped bounds would put them
    requests: int = 0  # each of one point or of several
    by_columns: bool = False
    ended: bool = False

    def run(self, caller: Caller, limits: Limits) -> "Trial":
        """Call the function until it ends or has made `most_calls` calls of the objective, and return this trial."""
        for seed in _SEEDS[:-1]:
            with suppress(FunctionError):
                return self._run(caller, limits, seed)
        return self._run(caller, limits, _SEEDS[-1])

    def _run(self, caller: Caller, limits: Limits, seed: int) -> "Trial":
        """Forget any earlier attempt, and make one under this seed."""
        self.losses, self.pinned, self.requests, self.ended = [], 0, 0, False
        shape = caller.population, self.box.dimensions
        starts = np.random.default_rng(seed).uniform(self.box.low, self.box.high, shape)
        with suppress(_Enough):
            caller.call(self.box, limits, seed, starts, self._score)
            self.ended = True
        return self

    @cached_property
    def _optimum(self) -> Floats:
        """The bowl's lowest point, as a fixed random share from 0.2 to 0.8 of each dimension's range."""
        return np.random.default_rng(0).uniform(0.2, 0.8, self.box.dimensions)

    def _score(self, points: Floats, by_columns: bool) -> list[float]:
        """Return the bowl's value at each point, and record the losses, the request and the pinned coordinates.

        Once `most_calls` points are evaluated, the next request ends the trial.
        """
        if len(self.losses) >= self.most_calls:
            raise _Enough
        self.requests += 1
        self.by_columns |= by_columns
        low, high = self.box.low, self.box.high
        # The usual `x .* ~(above + below) + ub .* above + lb .* below` gives low + high where both flags are set.
        self.pinned += int(np.count_nonzero((points <= low) | (points >= high) | (points == low + high)))
        offsets = np.fmin(np.fmax((points - low) / (high - low), 0), 1) - self._optimum
        losses = (offsets**2).sum(axis=1).tolist()
        self.losses += losses
        return losses

    @property
    def pinned_share(self) -> float:
        """The share of all evaluated coordinates that lie where clipping to swapped bounds would put them."""
        return self.pinned / max(len(self.losses) * self.box.dimensions, 1)

    def is_clearly_better_than(self, other: "Trial") -> bool:
        """Return whether this trial ran without failing, and pinned far fewer coordinates or got ten times lower."""
        if not self.ended and len(self.losses) < self.most_calls:  # it failed
            return False
        if other.pinned_share > self.pinned_share + 0.25:
            return True
        return 10 * min(self.losses, default=inf) < min(other.losses, default=inf)

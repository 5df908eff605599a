"""Holds the rules that end a stage before its budget does. The task asks each of them once an iteration."""

from math import copysign, inf

from nnbench.search.objective import Candidate, Objective

PATIENCE = 50  # iterations without gain after which `restarts: true` gives a start up
LEAST_GAIN = 0.01  # a share of the loss


class Stalling:
    """Ends a start whose loss has gained less than LEAST_GAIN for PATIENCE iterations."""

    def __init__(self, objective: Objective) -> None:
        """Begin with no failure counted. Gains are measured on the loss above the objective's minimum."""
        self._minimum, self._to_beat, self._failures = objective.minimum, inf, 0

    def is_met(self, best: Candidate) -> bool:
        """Count one iteration, and return whether the start has now stalled."""
        self._failures += 1
        if (error := best.loss - self._minimum) < self._to_beat:
            self._failures, self._to_beat = 0, error * (1 - copysign(LEAST_GAIN, error))
        return self._failures >= PATIENCE


class ValidationFailures:
    """Ends a stage after `most` iterations without a better validation error, as MATLAB's `max_fail` does."""

    def __init__(self, objective: Objective, most: int) -> None:
        """Begin with no best point. `most` is how many iterations in a row may fail to improve on it."""
        self.best: Candidate | None = None  # on the validation rows
        self._objective, self._most = objective, most
        self._least, self._failures = inf, 0
        self._last: Candidate | None = None

    def is_met(self, present: Candidate) -> bool:
        """Count one iteration whose result is `present`, and return whether the stage must now end."""
        self._failures += 1
        if present is not self._last and (error := self._objective.validation_error(present)) < self._least:
            self.best, self._least, self._failures = present, error, 0
        self._last = present
        return self._failures >= self._most

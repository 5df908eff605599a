"""Defines the budget of a run, and the ledger that counts what is spent of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import ceil, floor, inf
from typing import Any, Literal, NamedTuple

from pydantic import Field, model_validator

from nnbench.options import Options

DEFAULT_EVALUATIONS = 10_000


class Budget(Options):
    """The first limit that is reached ends the run."""

    iterations: int | None = Field(None, ge=1, le=10**12, description="steps, generations or epochs")
    evaluations: int | None = Field(
        None, ge=1, le=10**12, description=f"cost; {DEFAULT_EVALUATIONS:,} if there is no limit on iterations"
    )
    target: float | None = Field(None, gt=0, description="the training error that is good enough")
    flips: Literal["arithmetic", "calls"] = Field(
        "arithmetic",
        description="the price of toggling each hidden unit in turn: its operations, or one evaluation a unit",
    )

    @model_validator(mode="before")
    @classmethod
    def _make_finite(cls, given: Any) -> Any:
        """Add the default number of evaluations if neither `iterations` nor `evaluations` is given."""
        if isinstance(given, dict) and given.get("iterations") is None and given.get("evaluations") is None:
            return {**given, "evaluations": DEFAULT_EVALUATIONS}
        return given

    def __str__(self) -> str:
        """Return the limits in words, such as "1,000 iterations or target 0.01"."""
        limits = [f"{count:,} {name}" for name in ("iterations", "evaluations") if (count := getattr(self, name))]
        return " or ".join(limits + ([f"target {self.target:g}"] if self.target else []))


class Finished(BaseException):
    """Ends an optimizer. Not an Exception, so that `except Exception` in its code cannot swallow it."""

    def __init__(self, reason: str) -> None:
        """Keep the reason why the optimizer is ended, such as "target", "evaluations" or "stalled"."""
        self.reason = reason


class Spent(NamedTuple):
    """The iterations and evaluations that a run has spent up to some moment."""

    iterations: int
    evaluations: int


@dataclass(frozen=True)
class Cost:
    """An amount of iterations and of evaluations. Either is infinite where the budget does not limit it."""

    iterations: float
    evaluations: float


class Ledger:
    """Counts what is spent. A stage or a fresh start spends within a window of the run's budget."""

    def __init__(self, iterations: int | None, evaluations: float | None) -> None:
        """Begin with nothing spent, under these limits. None means no limit."""
        self.iterations = self.evaluations = self.purchases = 0
        self._start = Cost(0, 0)
        self._end = Cost(iterations or inf, inf if evaluations is None else evaluations)

    @contextmanager
    def window(self, until: float, iterations: int | None = None) -> Iterator[None]:
        """Spend from now until the given share of the enclosing window is gone, or that many iterations."""
        start, end = self._start, self._end

        def cut(first: float, last: float) -> float:
            return last if last == inf else floor(first + (last - first) * until + 1e-6)

        self._start = Cost(self.iterations, self.evaluations)
        last_iteration = min(cut(start.iterations, end.iterations), self.iterations + (iterations or inf))
        self._end = Cost(last_iteration, cut(start.evaluations, end.evaluations))
        try:
            yield
        finally:
            self._start, self._end = start, end

    @property
    def spent(self) -> Spent:
        """The iterations and evaluations that the whole run has used so far."""
        return Spent(self.iterations, self.evaluations)

    def left(self) -> Cost:
        """Return what may still be spent in the present window."""
        return Cost(max(self._end.iterations - self.iterations, 0), max(self._end.evaluations - self.evaluations, 0))

    def exhausted(self) -> str | None:
        """Return the limit that the window has reached, "evaluations" or "iterations", or None."""
        if self.evaluations >= self._end.evaluations:
            return "evaluations"
        return "iterations" if self.iterations >= self._end.iterations else None

    def progress(self) -> float:
        """Return the share of the window that is spent, by the nearer limit. Raise `Finished` if nothing is left."""
        start, end = self._start, self._end
        if reason := self.exhausted():
            raise Finished(reason)
        by_iterations = (self.iterations - start.iterations) / (end.iterations - start.iterations)
        by_evaluations = (self.evaluations - start.evaluations) / (end.evaluations - start.evaluations)
        return by_iterations if by_iterations > by_evaluations else by_evaluations

    def buy(self, count: int, price: float) -> int:
        """Pay for as many of `count` items as still fit, and return how many. Raise `Finished` if none fits."""
        left = self._end.evaluations - self.evaluations
        if count * price > left:
            count = int(left // price)
            if count < 1:
                raise Finished("evaluations")
        self.evaluations += ceil(count * price)
        self.purchases += 1
        return count

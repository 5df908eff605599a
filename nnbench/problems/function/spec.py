"""A function problem is minimised over a box, is scored by its distance from the minimum, and gives its best point."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from nnbench import files
from nnbench.arrays import Floats
from nnbench.data import scores
from nnbench.data.dataset import Dataset
from nnbench.data.scores import Score
from nnbench.data.split import Rows
from nnbench.errors import UserError
from nnbench.problems.methods import Method
from nnbench.problems.problem import Prepared, ProblemSpec

ROUNDING = 1e-12  # beside a minimum that is not 0, a smaller relative error says nothing about the point


class UnavailableError(UserError):
    """One function of a suite cannot be run as it was asked for, though others of the suite may be."""


class FunctionSpec(ProblemSpec):
    NAMES_ONLY: ClassVar[dict[str, Any]] = {"name": True}

    kind: Literal["function"] = "function"
    name: str  # a shifted twin has the name of its original
    suite: str  # `file` for a user's own function
    number: int | None = None
    dimensions: int
    shifted: bool = False
    minimum: float | None = None
    tolerance: float = 0.0  # errors below it tie
    constrained: bool = False
    low: tuple[float, ...]  # one bound for all dimensions, or one for each
    high: tuple[float, ...]
    source: str | None = None  # the text of a user's file
    file: str | None = None  # its path as the config gives it; equal files in two places may read other data
    path: Path | None = Field(None, exclude=True)  # on the user's machine

    def box(self) -> tuple[Floats, Floats]:
        """Return the lower and the upper bounds, each (dimensions,)."""
        return np.full(self.dimensions, self.low), np.full(self.dimensions, self.high)

    @property
    def key(self) -> str:
        """A digest of all the specification's stored fields."""
        return files.digest(self.model_dump(mode="json"))

    @property
    def original(self) -> Hashable:
        """The suite, name and dimensions, which a function shares with its shifted twin."""
        return self.suite, self.name, self.dimensions

    @property
    def task(self) -> Literal["function"]:
        return "function"

    @property
    def packages(self) -> tuple[str, ...]:
        """The optional library that computes it: minionpy for CEC, ioh for BBOB, and else none."""
        if self.suite.startswith("cec"):
            return ("minionpy",)
        return ("ioh",) if self.suite == "bbob" else ()

    @property
    def runs_foreign_code(self) -> bool:
        """Whether a user's file or a library computes it, as for all suites but classic and engineering."""
        return self.suite not in ("classic", "engineering")

    def prepare(self, data: Dataset | None, method: Method, seed: int, rows: Rows | None = None) -> Prepared:
        """Return the function ready for runs. It needs none of the arguments."""
        from nnbench.problems.function.minimising import PreparedFunction

        return PreparedFunction(self)

    def preparation(self, method: Method, seed: int) -> Hashable:
        """Return the function's own key as the cache key, since no method or seed changes what is prepared."""
        return self.key

    def judged_by(self, wanted: str | None) -> Score:
        """Return the loss as the score by which methods are compared, whatever is `wanted`."""
        return scores.TRAINING_LOSS

    def name_of_loss(self, methods: Iterable[Method]) -> str:
        """Return "error" if the function's minimum is known, and else "value"."""
        return "value" if self.minimum is None else "error"

    def reported(self, judge: Score, methods: Iterable[Method]) -> Score:
        """Return the function's value as the score to show, since papers print that and not the error."""
        return scores.FUNCTION_VALUE

    def floor(self, target: float | None) -> float:
        """Return the loss below which runs tie: the `target`, else the tolerance, or −∞ if no minimum is known."""
        return target or (-np.inf if self.minimum is None else self.tolerance)

    def resamples(self, judge: Score) -> bool:
        """Return False, since a function has no rows that seeds could split differently."""
        return False

    def is_judged_by_means(self, judge: Score) -> bool:
        """Return True: on a function, methods are always compared by their means and not their medians."""
        return True

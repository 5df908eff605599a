"""All kinds of problem share this interface: what is minimised, how a result is scored, and which score judges."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from nnbench.data.dataset import Dataset
from nnbench.data.scores import LOSS, Measure, Score
from nnbench.data.split import Rows
from nnbench.frozen import Frozen
from nnbench.problems.methods import Method
from nnbench.problems.result import Result
from nnbench.search.budget import Budget
from nnbench.search.chain import Stage


@dataclass(frozen=True)
class Attempt:
    """What one run is to do on a prepared problem: a method, with its budget, under one seed."""

    method: Method
    budget: Budget | None  # none for a reference model
    stages: Sequence[Stage]  # the method's, built
    seed: int
    layers: tuple[int, ...] | None = None  # borrowed, in place of the method's; a layer may have no unit


class Prepared(ABC):
    """A problem whose data is split and encoded, so that methods can run on it."""

    @abstractmethod
    def run(self, attempt: Attempt) -> Result:
        """Run the attempt's method once, with its seed and budget, and return the scored result."""


class ProblemSpec(Frozen, ABC):
    """All that defines a problem, in a form that can be stored, hashed and sent to a worker."""

    kind: str

    # Fields that name things and decide no result, as pydantic's `exclude` takes them.
    NAMES_ONLY: ClassVar[dict[str, Any]] = {}

    @property
    @abstractmethod
    def key(self) -> str:
        """A digest that is equal for the same function, or for the same data under any split."""

    @property
    @abstractmethod
    def original(self) -> Hashable:
        """A value shared by variants that count as one piece of evidence.

        Such variants are a function and its shifted twin, or tables with equal targets.
        """

    @property
    @abstractmethod
    def task(self) -> Literal["regression", "classification", "function"]: ...

    @property
    def has_test_rows(self) -> bool:
        return False

    @property
    def generalises(self) -> bool:
        """Whether its model is meant for new rows. If it is not, the closest fit is the best."""
        return False

    @property
    def by_time(self) -> bool:
        """Whether later rows are predicted from earlier ones. The runs of the latest fold then stand for all."""
        return False

    @property
    def usual_references(self) -> list[str]:
        """The reference models that a study gets without asking, as a result means nothing unless it beats them."""
        return []

    @property
    def packages(self) -> tuple[str, ...]:
        """The names of the optional libraries that compute this problem."""
        return ()

    @property
    def runs_foreign_code(self) -> bool:
        """Whether evaluating it runs the code of a user or of another library."""
        return False

    @abstractmethod
    def prepare(self, data: Dataset | None, method: Method, seed: int, rows: Rows | None = None) -> Prepared:
        """Return the problem ready for runs of this method under this seed.

        `data` is the data set with this problem's key, if any. `rows` take the place of the seed's split.
        """

    @abstractmethod
    def preparation(self, method: Method, seed: int) -> Hashable:
        """Return a cache key that is equal wherever `prepare` gives the same, so that its work can be shared."""

    @abstractmethod
    def judged_by(self, wanted: str | None) -> Score:
        """Return the score by which methods are compared. `wanted` is the config's `score`."""

    def meaning_of_loss(self, method: Method) -> Hashable:
        """Return a value that is equal for two runs if their losses can be compared."""
        return None

    @abstractmethod
    def name_of_loss(self, methods: Iterable[Method]) -> str | None:
        """Return the key of the loss in the report's catalogues, or None if these methods have different losses."""

    @property
    def common_measure(self) -> Measure:
        """An error that means the same whatever loss, scale or transform a method was trained with."""
        return LOSS

    def choosing_measure(self, wanted: str | None, choices: Iterable[Iterable[Method]]) -> Measure:
        """Return the measure that picks one method from each of the `choices`. `wanted` is the config's `score`."""
        return self.common_measure

    @abstractmethod
    def reported(self, judge: Score, methods: Iterable[Method]) -> Score:
        """Return the score that a summary shows when `judge` compares the methods."""

    @abstractmethod
    def floor(self, target: float | None) -> float:
        """Return the training loss below which runs tie.

        A search stops at its `target`, so how far below that a run lands is chance.
        """

    @abstractmethod
    def resamples(self, judge: Score) -> bool:
        """Return whether the seeds differ in their split, so that their scores overlap and are not independent."""

    @abstractmethod
    def is_judged_by_means(self, judge: Score) -> bool:
        """Return whether methods are compared by their means, and not by the medians that suit Wilcoxon's test."""

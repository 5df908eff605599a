"""What every kind of problem says: what is minimised, how a result is scored, and which score judges."""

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
    """One method under one seed."""

    method: Method
    budget: Budget | None  # none for a reference model
    stages: Sequence[Stage]  # the method's, built
    seed: int
    layers: tuple[int, ...] | None = None  # borrowed, in place of the method's; a layer may have no unit


class Prepared(ABC):
    """A problem that is ready to be run on."""

    @abstractmethod
    def run(self, attempt: Attempt) -> Result: ...


class ProblemSpec(Frozen, ABC):
    """All that defines a problem, in a form that can be stored, hashed and sent to a worker."""

    kind: str

    # Fields that name things and decide no result, as pydantic's `exclude` takes them.
    NAMES_ONLY: ClassVar[dict[str, Any]] = {}

    @property
    @abstractmethod
    def key(self) -> str:
        """Equal for the same function, or for the same data under any split."""

    @property
    @abstractmethod
    def original(self) -> Hashable:
        """Equal for variants that are one piece of evidence: a function and its twin, or tables with equal targets."""

    @property
    @abstractmethod
    def task(self) -> Literal["regression", "classification", "function"]: ...

    @property
    def has_test_rows(self) -> bool:
        return False

    @property
    def generalises(self) -> bool:
        """Is its model meant for new rows? Else the closest fit is the best."""
        return False

    @property
    def by_time(self) -> bool:
        """Are later rows predicted from earlier ones? The runs of the latest fold then stand for all."""
        return False

    @property
    def usual_references(self) -> list[str]:
        """The reference models that a study gets without asking, as a result means nothing unless it beats them."""
        return []

    @property
    def packages(self) -> tuple[str, ...]:
        """The optional libraries that compute it."""
        return ()

    @property
    def runs_foreign_code(self) -> bool:
        """That of a user or of another library."""
        return False

    @abstractmethod
    def prepare(self, data: Dataset | None, method: Method, seed: int, rows: Rows | None = None) -> Prepared:
        """`data` is the data set with this problem's key, if any. `rows` take the place of the seed's split."""

    @abstractmethod
    def preparation(self, method: Method, seed: int) -> Hashable:
        """Equal wherever `prepare` gives the same, so that its work can be shared."""

    @abstractmethod
    def judged_by(self, wanted: str | None) -> Score:
        """The score by which methods are compared. `wanted` is the config's `score`."""

    def meaning_of_loss(self, method: Method) -> Hashable:
        """Equal where the losses of two runs can be compared."""
        return None

    @abstractmethod
    def name_of_loss(self, methods: Iterable[Method]) -> str | None:
        """Its entry in the report's words, if it is the same for all these methods."""

    @property
    def common_measure(self) -> Measure:
        """An error that means the same whatever loss, scale or transform a method was trained with."""
        return LOSS

    def choosing_measure(self, judge: Score, methods: Iterable[Method]) -> Measure:
        """By which one of these methods is chosen."""
        return self.common_measure

    @abstractmethod
    def reported(self, judge: Score, methods: Iterable[Method]) -> Score:
        """What a summary shows where `judge` decides."""

    @abstractmethod
    def floor(self, target: float | None) -> float:
        """Training losses below it tie. A search stops at its target, so how far below that a run lands is chance."""

    @abstractmethod
    def resamples(self, judge: Score) -> bool:
        """Do the seeds differ in their split, so that their scores overlap and are not independent?"""

    @abstractmethod
    def is_judged_by_means(self, judge: Score) -> bool:
        """Else by medians, which suit Wilcoxon's test."""

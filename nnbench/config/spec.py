"""Defines the frozen form of a config: all that decides a run but its seed. Records and the index store it as it is."""

from functools import cached_property
from typing import Any, Literal

from pydantic import Field

from nnbench import files
from nnbench.frozen import Frozen
from nnbench.notes import Note
from nnbench.problems.kinds import AnyProblem
from nnbench.problems.methods import Chain, Method, NetworkChain, StageSpec
from nnbench.search.budget import Budget

# Raise it when a change outside the optimizers alters what a run gives. tests/golden.json tells when that is so.
ENGINE = 10

# Keys of these sections make another problem, with a table of its own; the others, another algorithm.
_PROBLEM_SECTIONS = ("dataset", "datasets", "function", "functions", "split", "budget")
# These keys of a data set leave its rows as they are, so their values are settings that validation rows choose among.
_ROW_SHARING = ("inputs", "ignore", "lags", "scale", "transform")


class Spec(Frozen):
    engine: int | str  # format 1 had a digest
    problem: AnyProblem
    method: Method
    budget: Budget | None  # none for a reference model

    @cached_property
    def digest(self) -> str:
        """A short fingerprint of the engine, problem, method and budget, which is the same for all seeds."""
        return files.digest(self.model_dump(mode="json"))

    @property
    def runs_foreign_code(self) -> bool:
        """Return whether the problem or one of the stages is code of a user or of another library."""
        return self.problem.runs_foreign_code or any(not stage.built_in for stage in self.every_stage)

    def run_key(self, seed: int) -> str:
        """Return the digest that names this specification's stored run under one seed."""
        return files.digest([self.digest, seed])

    @property
    def stages(self) -> tuple[StageSpec, ...]:
        """Return the stages of the method. A reference model has none."""
        return self.method.stages if isinstance(self.method, Chain) else ()

    @property
    def every_stage(self) -> list[StageSpec]:
        """Return each stage, followed by the one inside it if it has one."""
        return [each for stage in self.stages for each in (stage, stage.inside) if each]

    @property
    def lender(self) -> str | None:
        """Return the digest of the specification whose hidden units this one takes, or None."""
        return self.method.structure_from if isinstance(self.method, NetworkChain) else None


class PublishedFigure(Frozen):
    """A figure from a paper."""

    score: str | None  # a key of SCORES; None for the study's own
    figure: str  # a statistic of the runs, `steps`, or `run` for a single run's score
    text: str  # as typed: the digits say how finely it was rounded
    paper: str = Field("", exclude=True)  # a comparison sets it, if its studies cite several


class Origin(Frozen):
    kind: Literal["file", "built-in", "frame", "function", "text"]  # format 1 kept only a text
    name: str
    options: dict[str, Any] = {}
    place: str = ""  # a digest of a table's path, and of its sheet or variables in that file


class Experiment(Frozen):
    """One algorithm on one data set or function."""

    dataset: str
    algorithm: str
    spec: Spec
    runs: dict[int, str]  # seed to key
    origin: Origin
    numbering: str = ""  # see Dataset.numbering
    notes: tuple[Note, ...] = ()  # how the data was read and split
    doubts: tuple[Note, ...] = ()  # about the data, for the audit
    borrowed_from: str | None = None
    family: tuple[str, str]  # the two labels without what a sweep added
    point: dict[str, str] = {}  # the swept values that have an effect on it
    published: tuple[PublishedFigure, ...] = ()

    @property
    def setting(self) -> dict[str, str]:
        """The swept values that make it one setting of its method, without those that make another problem."""
        return {key: value for key, value in self.point.items() if not makes_another_problem(key)}


def makes_another_problem(key: str) -> bool:
    """Return whether sweeping this dotted key changes the problem or budget, so that results need separate tables."""
    return key.partition(".")[0] in _PROBLEM_SECTIONS and key.rpartition(".")[2] not in _ROW_SHARING

"""The frozen form of a config: all that decides a run but its seed. Records and the index store it as it is."""

from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from nnbench import files
from nnbench.data import scores
from nnbench.data.dataset import Dataset, Series
from nnbench.data.encoding import Preparing
from nnbench.data.scores import Score
from nnbench.data.split import Split
from nnbench.network.options import NetworkOptions
from nnbench.notes import Note
from nnbench.problems.function.entries import FunctionSpec
from nnbench.search.budget import Budget

# Raise it when a change outside the optimizers alters what a run gives. tests/golden.json tells when that is so.
ENGINE = 3

_MOST_NAMES = 30
_RARE = 0.2  # a class with less than this share of the commonest one's rows


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class DataSpec(Frozen):
    key: str  # of the contents and the columns: a stored model must find its columns again
    contents: str
    answers: str  # of the targets alone
    order: str = ""  # of the groups and dates that a split may go by, if there are any
    task: Literal["regression", "classification", "function"]
    rows: int = 0
    inputs: int = 0
    input_names: tuple[str, ...] = ()  # the first few
    targets: tuple[str, ...] = ()
    classes: dict[str, int] = {}  # each with its rows
    crosses_zero: bool = False  # some target does, so that an error in percent of it means nothing
    whole: bool = False
    fixed_test: int = 0
    series: Series | None = None

    @classmethod
    def of(cls, data: Dataset) -> "DataSpec":
        columns = [(column.name, column.position) for column in (*data.inputs, *data.targets)]
        target = data.targets[0]
        return cls(
            key=files.digest([data.digest, columns, repr(data.layout), data.order_digest]),
            contents=data.digest,
            answers=data.target_digest,
            order=data.order_digest if data.group or data.time else "",
            task=data.kind,
            rows=data.rows,
            inputs=len(data.inputs),
            input_names=tuple(column.name for column in data.inputs[:_MOST_NAMES]),
            targets=tuple(column.name for column in data.targets),
            classes={label: int((target.values == code).sum()) for code, label in enumerate(target.labels or ())},
            crosses_zero=any(column.values.min() < 0 < column.values.max() for column in data.targets),
            whole=data.whole,
            fixed_test=data.fixed_test,
            series=data.series,
        )

    @property
    def has_rare_class(self) -> bool:
        return bool(self.classes) and min(self.classes.values()) < _RARE * max(self.classes.values())


class StageSpec(Frozen):
    name: str
    options: dict[str, Any] = {}  # every one, filled in
    share: float = 1.0
    restarts: bool | int = False
    iterations: int | None = None
    inside: "StageSpec | None" = None
    source: str | None = None  # the digest of its code
    built_in: bool = True


class Spec(Frozen):
    engine: int | str  # format 1 had a digest
    data: DataSpec
    function: FunctionSpec | None = None  # in place of a table; preparing, split and network then mean nothing
    preparing: Preparing
    split: Split
    network: NetworkOptions
    structure_from: str | None = None  # the digest of the specification whose hidden units it takes
    budget: Budget
    stages: tuple[StageSpec, ...] = ()
    restarts: bool | int = False
    reference: str | None = None  # in place of stages: a model that is no network, and has no budget

    @cached_property
    def digest(self) -> str:
        return files.digest(self.model_dump(mode="json", exclude={"budget"} if self.reference else None))

    def run_key(self, seed: int) -> str:
        return files.digest([self.digest, seed])

    @property
    def has_test_rows(self) -> bool:
        return bool(self.data.fixed_test or self.split.test or self.split.folds)

    @property
    def single_test_rows(self) -> bool:
        """As in leave-one-out, where the mean of the runs' RMSE would be the MAE under another name."""
        return self.split.test == 1 or self.data.rows < 2 * (self.split.folds or 0)

    @property
    def default_score(self) -> Score:
        if self.data.whole or not self.has_test_rows:
            return scores.TRAINING_LOSS
        if self.data.task == "classification":
            return Score("test", scores.BALANCED_ACCURACY if self.data.has_rare_class else scores.ACCURACY)
        if len(self.data.targets) > 1 and not self.data.series:  # the target with the largest unit would rule an RMSE
            return Score("test", scores.LOSS)
        return Score("test", scores.MAE if self.single_test_rows else scores.RMSE)

    def judged_by(self, chosen: str | None) -> Score:
        """`chosen` is the config's `score`, which does not apply to a function."""
        return scores.JUDGES[chosen] if chosen and not self.function else self.default_score

    @property
    def every_stage(self) -> list[StageSpec]:
        """Each stage, followed by the one inside it."""
        return [each for stage in self.stages for each in (stage, stage.inside) if each]


class Claim(Frozen):
    """A figure from a paper."""

    score: str | None  # a key of SCORES; None for the study's own
    figure: str  # a statistic of the runs, `steps`, or `run` for a single run's score
    text: str  # as typed: the digits say how finely it was rounded


class Origin(Frozen):
    kind: Literal["file", "built-in", "frame", "function", "text"]  # format 1 kept only a text
    name: str
    options: dict[str, Any] = {}


class Cell(Frozen):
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
    published: tuple[Claim, ...] = ()

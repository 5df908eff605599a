"""The stored forms: a run's record, and the index that gives a study's records their labels."""

from typing import Any, Literal

from nnbench import files
from nnbench.config.schema import Judging, Presentation
from nnbench.config.spec import Experiment, Spec
from nnbench.data.summary import ColumnSummary
from nnbench.frozen import Frozen
from nnbench.problems.account import Account
from nnbench.problems.result import Result, Summary
from nnbench.settings.result import BestSettings


class Outcome(Summary):
    """A record without its large parts."""

    format: int = files.FORMAT
    key: str
    seed: int
    status: Literal["ok", "failed"]
    error: str | None = None
    versions: dict[str, str] = {}


class Record(Outcome, Result):
    spec: Spec | None = None


class BestModel(Account):
    file: str
    algorithm: str
    chosen_by: Literal["validation", "training"]
    settings: BestSettings | None = None  # what the config's `optimize` asks for


class Index(Frozen):
    format: int = files.FORMAT
    config: str  # its path from the study's folder
    experiments: list[Experiment]
    columns: dict[str, list[ColumnSummary]] = {}  # by data set
    sweep: dict[str, list[str]] = {}
    source: str | None = None  # of the published figures
    compare_with: list[str] = []  # the paths of configs, likewise
    rivals: list[str] = []  # the algorithms that `compare` adds
    overrides: dict[str, Any] = {}  # of the config's keys, which those rivals must get too
    judging: Judging
    presentation: Presentation
    best: dict[str, BestModel] = {}  # by data set
    proposed: dict[str, BestModel] = {}  # likewise, the committee of the proposed algorithm

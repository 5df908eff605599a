"""These are the stored forms: a run's record, and the index that gives a study's records their labels."""

from typing import Any, Literal

import numpy as np

from nnbench import files, user_reads
from nnbench.arrays import Floats, Indices
from nnbench.config.schema import Judging, Presentation
from nnbench.config.spec import Experiment, Spec
from nnbench.data.summary import ColumnSummary
from nnbench.frozen import Frozen
from nnbench.optimum.result import BestSettings
from nnbench.problems.assessment import ModelAssessment
from nnbench.problems.result import Result, ResultSummary


class RecordSummary(ResultSummary):
    """A record without its large parts."""

    format: int = files.FORMAT
    key: str
    seed: int
    status: Literal["ok", "failed"]
    error: str | None = None
    versions: dict[str, str] = {}
    files_read: dict[str, str] = {}  # by a user's code: each file's digest, by its path from the current folder

    @property
    def can_be_reused(self) -> bool:
        """Whether the run has succeeded, and no file that it read has changed since."""
        return self.status == "ok" and user_reads.are_unchanged(self.files_read)


class Record(RecordSummary, Result):
    spec: Spec | None = None

    def test_estimates(self, task: str, rows: Indices) -> Floats:
        """Return the targets or the probabilities for its test rows, in the order of `rows`."""
        estimates = self.estimates or self.tested
        assert estimates or not len(rows)
        values = estimates.of_rows(rows) if estimates else np.zeros((0, 1))
        return values[:, 1:] if task == "classification" else values


class BestModel(ModelAssessment):
    file: str
    algorithm: str
    chosen_by: Literal["held_out", "inner_folds", "validation", "training"]
    expected: dict[str, float] = {}  # by Score.key: the score on new rows, allowing for the choice among several
    chosen_on: str | None = None  # the Score.key of `errors`
    errors: dict[str, float] = {}  # by algorithm: what the choice compared
    held_out_as: str | None = None  # the algorithm under which held_out.csv has its predictions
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

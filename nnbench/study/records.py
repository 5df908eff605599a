"""The stored forms: a run's record, its predictions, and the index that gives a study's records their labels."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from nnbench import files
from nnbench.config.schema import Judging, Presentation
from nnbench.config.spec import Cell, Spec
from nnbench.study.predictions import Estimates


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Curve(_Stored):
    iteration: list[int] = []
    evaluations: list[int] = []
    loss: list[float] = []


class Shares(_Stored):
    """How much of each test score comes from each block of the test rows. The lists are of one length."""

    blocks: list[int]  # numbered alike in all runs on one split of one table
    rows: list[int]
    of_score: dict[str, list[float]]


class Outcome(_Stored):
    """The part of a record that tables and tests need, which is small enough to hold for every run."""

    format: int = files.FORMAT
    key: str
    seed: int
    status: Literal["ok", "failed"]
    stop: str
    error: str | None = None
    inputs: int = 0  # of the network, after one-hot coding
    layers: list[int] = []
    iterations: int = 0
    evaluations: int = 0
    seconds: float = 0.0
    rows: dict[str, int] = {}
    scores: dict[str, float] = {}  # by Score.key
    shares: Shares | None = None  # none without test rows, nor in format 1
    baselines: dict[str, dict[str, float]] = {}
    reached: tuple[int, int] | None = None  # iteration and evaluations at the target
    handovers: list[tuple[str, int, int]] = []  # stage, iteration, evaluations
    starved: list[str] = []  # stages that the budget cut off after hardly any steps
    sizes: list[tuple[int, float]] = []  # units and error, of a run that prunes
    own_start: bool = False  # its first stage drew starting points of its own
    facts: dict[str, float] = {}  # br's `effective_weights`; what a reference model tuned
    negative: int = 0  # held-out predictions below zero, where no training target is
    curve: Curve = Curve()
    versions: dict[str, str] = {}


class Record(Outcome):
    spec: Spec | None = None
    model: dict[str, Any] | None = None  # of a network
    point: list[float] | None = None  # of a function
    estimates: Estimates | None = None


class Influence(_Stored):
    """Of one input on the best model."""

    name: str
    importance: float  # how much worse the score gets on held-out rows when this input is shuffled
    spread: float  # its standard deviation over the seeds
    grid: list[float] | list[str] = []  # for the leading inputs: some of its values,
    response: list[list[float]] = []  # and for each the mean estimate of each target or class


class Outlook(_Stored):
    """The best model's forecast past the end of its series, with the last values before it."""

    past_times: list[float]  # in seconds since 1970 if `dated`, else row numbers
    past: list[float]
    times: list[float]
    values: list[float]
    low: list[float]
    high: list[float]
    level: float
    dated: bool


class BestModel(_Stored):
    file: str
    algorithm: str
    members: int
    chosen_by: Literal["validation", "training"]
    rows: int = 0  # that have an out-of-sample prediction
    scores: dict[str, float] = {}  # by Score.key, from the members that never saw each row
    influence_score: str | None = None  # the Score.key that importances count in
    influences: list[Influence] = []  # most important first
    refitted: int = 0  # the file holds this many networks trained again on all rows, in place of the scored members
    trust: float | None = None  # of a forecast: the share of the networks' correction that is added to the linear part
    outlook: Outlook | None = None


class Index(_Stored):
    format: int = files.FORMAT
    config: str  # its path from the study's folder
    cells: list[Cell]
    sweep: dict[str, list[str]] = {}
    source: str | None = None  # of the published figures
    compare_with: list[str] = []  # the paths of configs, likewise
    judging: Judging
    presentation: Presentation
    best: dict[str, BestModel] = {}  # by data set

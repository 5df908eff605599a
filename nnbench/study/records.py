"""The stored forms: a run's record, and the index that gives a study's records their labels."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from nnbench import files


class _Stored(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Curve(_Stored):
    iteration: list[int] = []
    evaluations: list[int] = []
    loss: list[float] = []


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
    scores: dict[str, float] = {}
    baselines: dict[str, dict[str, float]] = {}
    reached: tuple[int, int] | None = None  # iteration and evaluations at the target
    handovers: list[tuple[str, int, int]] = []  # stage, iteration, evaluations
    starved: list[str] = []  # stages that the budget cut off after hardly any steps
    sizes: list[tuple[int, float]] = []  # units and error, of a run that prunes
    curve: Curve = Curve()
    versions: dict[str, str] = {}


class Record(Outcome):
    spec: dict[str, Any] = {}
    model: dict[str, Any] | None = None
    sample: dict[str, Any] = {}  # for the figures of one run


class Cell(_Stored):
    """One algorithm on one data set."""

    dataset: str
    algorithm: str
    spec: dict[str, Any]
    runs: dict[int, str]  # seed to key
    origin: str = ""
    notes: list[str] = []
    doubts: list[str] = []  # about the data, for the audit
    borrowed_from: str | None = None
    family: tuple[str, str]  # the two labels without what a sweep added
    point: dict[str, str] = {}  # the swept values that have an effect on it
    published: dict[str, str] = {}  # as typed: the digits say how finely a figure was rounded


class Index(_Stored):
    format: int = files.FORMAT
    config: str  # its path from the study's folder
    cells: list[Cell]
    score: str | None = None
    sweep: dict[str, list[str]] = {}
    source: str | None = None  # of the published figures

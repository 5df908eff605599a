"""The keys of a config. Those of algorithms and data sets stand with the algorithms and data sets."""

import re
from pathlib import PurePath
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, field_validator

from nnbench.data.encoding import DEFAULT_SCALE
from nnbench.errors import UserError
from nnbench.models.network.layout import Activation
from nnbench.options import Options, as_list


def _ascending(ends: tuple[float, float]) -> tuple[float, float]:
    if not -1e100 <= ends[0] < ends[1] <= 1e100:
        raise ValueError("should be [low, high] with low below high")
    return ends


def _pair(given: Any) -> Any:
    if not isinstance(given, list | tuple) or len(given) != 2:
        raise ValueError("should be [low, high]")
    return given


def _lower_case(given: Any) -> Any:
    return given.lower() if isinstance(given, str) else given


def _activation(given: Any) -> Any:
    """MATLAB's names are welcome too."""
    names = {"tansig": "tanh", "logsig": "logistic", "sigmoid": "logistic", "poslin": "relu"}
    return names.get(given.lower(), given.lower()) if isinstance(given, str) else given


def _layers(given: Any) -> Any:
    if isinstance(given, str) and re.fullmatch(r"\d+([,， ]+\d+)+", given):
        raise ValueError("should be one number, or a list in brackets such as [8, 4]")
    return as_list(given)


Range = Annotated[tuple[float, float], BeforeValidator(_pair), AfterValidator(_ascending)]
Score = Literal["loss", "test_loss", "test_rmse", "test_mae", "test_mape", "test_r2", "test_accuracy", "test_f1"]
Section = dict[str, Any] | None


class NetworkOptions(Options):
    hidden: Annotated[tuple[Annotated[int, Field(ge=1)], ...], BeforeValidator(_layers)] = Field(
        (10,), min_length=1, max_length=100, description="units of the hidden layer, or of each: [8, 4]"
    )
    activation: Annotated[Activation, BeforeValidator(_activation)] = Field(
        "tanh", description="of hidden units; MATLAB's names work too"
    )
    init: Annotated[Literal["nguyen-widrow"], BeforeValidator(_lower_case)] | Range = Field(
        "nguyen-widrow", description="or [low, high] for uniform starting weights"
    )
    bounds: Range | None = Field(None, description="the box of population methods; ±5 or as wide as the start")


class _Entry(Options):
    label: str | None = Field(None, max_length=200, description="its name in tables and figures")
    network: Section = Field(None, description="changes to `network` for this entry")
    budget: Section = Field(None, description="changes to `budget` for this entry")


class DatasetKeys(_Entry):
    name: str | None = Field(None, description="a built-in data set; or give `file`")
    split: Section = Field(None, description="in place of `split` for this data set")
    scale: Range = Field(DEFAULT_SCALE, description="the range that inputs and numeric targets are scaled to")


class StageKeys(Options):
    name: str | None = Field(None, description="an algorithm, or several joined by hyphens")
    file: str | None = Field(None, description="a Python file with your own optimizer; relative to the config")
    share: float | None = Field(None, gt=0, le=1, description="in a chain: this stage's part of the budget")
    restarts: bool | Annotated[int, Field(ge=0, le=100_000)] = Field(
        False,
        description="true: start afresh on stalling; a number: that many, after equal parts of the budget",
    )

    @field_validator("restarts", mode="before")
    @classmethod
    def _read_count(cls, restarts: Any) -> Any:
        return int(restarts) if isinstance(restarts, str) and restarts.isdecimal() else restarts


class AlgorithmKeys(_Entry, StageKeys):
    chain: list[Any] | None = Field(None, min_length=1, max_length=20, description="stages, each a name or an entry")
    structure_from: str | None = Field(None, description="use the hidden units that this algorithm kept, seed by seed")


class ConfigKeys(Options):
    datasets: Annotated[list[Any], BeforeValidator(as_list)] = Field(min_length=1, description="or `dataset`")
    algorithms: Annotated[list[Any], BeforeValidator(as_list)] = Field(min_length=1, description="or `algorithm`")
    seeds: int = Field(30, ge=1, description="repeats")
    first_seed: int = Field(0, ge=0, le=10**9, description="where the seeds start")
    network: Section = Field(None, description="the network to train")
    budget: Section = Field(None, description="what a run may spend")
    split: Section = Field(None, description="how a table's rows are divided")
    score: Score | None = Field(None, description="what tables and verdicts judge by; see the statistics page")
    sweep: Section = Field(None, description="dotted keys, each with a list of values")
    published: Section = Field(None, description="a paper's figures for each algorithm, to be judged against ours")


def divide(entry: Any, keys: type[Options], what: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """An entry's general keys and its other options. A plain name stands for {name: ...}."""
    if isinstance(entry, str):
        entry = {"name": entry}
    if not isinstance(entry, dict):
        shown = (entry or "empty") if isinstance(entry, list | None) else f"a {type(entry).__name__}"
        raise UserError(f"{what} must be a name, or keys and values as in {{name: ...}} or {{file: ...}}, not {shown}.")
    entry = {key: str(value) if isinstance(value, PurePath) else value for key, value in entry.items()}
    general = {key: value for key, value in entry.items() if key in keys.model_fields}
    return general, {key: value for key, value in entry.items() if key not in general}

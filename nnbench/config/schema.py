"""Defines the general keys of a config. The options of an algorithm or a data set are defined with it."""

from pathlib import PurePath
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, Field, field_validator, model_validator

from nnbench.data.encoding import Preparing
from nnbench.data.scores import JUDGES
from nnbench.errors import UserError, listing
from nnbench.options import Options, as_list
from nnbench.problems.series.cutting import SeriesKeys

Section = dict[str, Any] | None
Part = TypeVar("Part", bound=Options)


def _formats(given: Any) -> Any:
    """Return one or several figure formats as a list in lower case, with "tif" spelt "tiff"."""
    return ["tiff" if str(name).lower() == "tif" else str(name).lower() for name in as_list(given) or []]


class ProblemKeys(Options):
    budget: Section = Field(None, description="changes to `budget` for this entry")


class _Entry(ProblemKeys):
    label: str | None = Field(None, max_length=200, description="its name in tables and figures")
    network: Section = Field(None, description="changes to `network` for this entry")


class DatasetKeys(SeriesKeys, Preparing, _Entry):
    name: str | None = Field(None, description="a built-in data set; or give `file`")
    split: Section = Field(None, description="in place of `split` for this data set")


class StageKeys(Options):
    name: str | None = Field(None, description="an algorithm, or several joined by hyphens")
    file: str | None = Field(None, description="your own optimizer, as a .m or .py file; relative to the config")
    share: float | None = Field(None, gt=0, le=1, description="in a chain: this stage's part of the budget")
    restarts: bool | Annotated[int, Field(ge=0, le=100_000)] = Field(
        False,
        description="true: start afresh on stalling; a number: that many, after equal parts of the budget",
    )

    @field_validator("restarts", mode="before")
    @classmethod
    def _read_count(cls, restarts: Any) -> Any:
        """Turn a text of digits into a number of restarts, so that "1" is not read as true."""
        return int(restarts) if isinstance(restarts, str) and restarts.isdecimal() else restarts


class StepKeys(Options):
    """The keys that every stage takes beside its optimizer's own options."""

    iterations: int | None = Field(None, ge=1, le=10**12, description="this stage's steps, in place of a share")
    max_fail: int | None = Field(
        None, ge=1, description="end this stage after that many steps without a better validation error, as MATLAB does"
    )
    inside: Any = Field(None, description="an algorithm that trains each candidate before it is scored")


class AlgorithmKeys(_Entry, StageKeys):
    chain: list[Any] | None = Field(None, min_length=1, max_length=20, description="stages, each a name or an entry")
    only_on: Literal["datasets", "functions"] | None = Field(None, description="in a study that has both")
    structure_from: str | None = Field(None, description="use the hidden units that this algorithm kept, seed by seed")


class Judging(Options):
    score: str | None = Field(None, description="what tables and verdicts judge by; see the statistics page")
    proposed: Annotated[tuple[str, ...], BeforeValidator(lambda given: as_list(given) or ())] = Field(
        (), description="test this algorithm against each other one; of a list, the first that runs on each problem"
    )
    ablation: dict[str, Annotated[tuple[str, ...], BeforeValidator(as_list)]] = Field(
        {},
        description="the variants of a proposed algorithm, as in `{iala: [ala1, ala2]}`, for a table on functions",
    )
    test: Literal["signed-rank", "rank-sum"] = Field("signed-rank", description="Wilcoxon's test on functions")
    margin: float = Field(0.02, gt=0, lt=1, description="a difference below this share of the score does not matter")

    @model_validator(mode="before")
    @classmethod
    def _propose_what_is_ablated(cls, given: Any) -> Any:
        """Fill an empty `proposed` with the algorithms that `ablation` has as its keys."""
        has_ablation = isinstance(given, dict) and isinstance(given.get("ablation"), dict)
        return given | {"proposed": list(given["ablation"])} if has_ablation and not given.get("proposed") else given

    @field_validator("score")
    @classmethod
    def _check_score(cls, score: str | None) -> str | None:
        """Return the score's name. Raise ValueError if it is not one that can judge a study."""
        if score is not None and score not in JUDGES:
            raise ValueError(f"should be one of {listing(JUDGES)}")
        return score


class FigureStyle(Options):
    seed: int | None = Field(None, ge=0, description="the run that figures show; a typical one if empty")
    width: float = Field(16.0, ge=6, le=40, description="of the widest figures, in centimetres; 8.5 is one column")
    font: str | None = Field(None, description="an installed font, such as Times New Roman")
    font_size: float = Field(8.0, ge=5, le=16, description="in points")
    dpi: int = Field(300, ge=72, le=1200, description="of PNG and TIFF files")
    format: Annotated[tuple[Literal["png", "pdf", "svg", "tiff"], ...], BeforeValidator(_formats)] = Field(
        ("png", "pdf"), min_length=1, description="one or several of png, pdf, svg and tiff"
    )


class Presentation(Options):
    """The keys that only change how the report looks. Changing them trains nothing."""

    title: str | None = Field(None, max_length=300, description="of the report")
    language: Annotated[Literal["en", "zh"], BeforeValidator(lambda given: str(given).lower()[:2])] = Field(
        "en", description="of the report, its tables and its figures"
    )
    names: Literal["upper"] | dict[str, str] = Field(
        {}, description="how reports show algorithms, data sets, columns and classes; `upper` gives PSO-BP"
    )
    figures: FigureStyle = Field(default_factory=lambda: FigureStyle.parse({}), description="size, font and format")

    @field_validator("figures", mode="before")
    @classmethod
    def _read_style(cls, style: Any) -> Any:
        """Validate the section `figures` as a `FigureStyle`. An empty one gives the defaults."""
        return style if isinstance(style, FigureStyle) else FigureStyle.parse(style or {}, "figures")


class _Study(Options):
    datasets: Annotated[list[Any], BeforeValidator(as_list)] = Field([], description="or `dataset`")
    functions: Annotated[list[Any], BeforeValidator(as_list)] = Field(
        [], description="or `function`; beside or in place of data sets"
    )
    algorithms: Annotated[list[Any], BeforeValidator(as_list)] = Field(min_length=1, description="or `algorithm`")
    seeds: int = Field(30, ge=1, description="repeats")
    first_seed: int = Field(0, ge=0, le=10**9, description="where the seeds start")
    network: Section = Field(None, description="the network to train")
    budget: Section = Field(None, description="what a run may spend")
    split: Section = Field(None, description="how a table's rows are divided")
    sweep: Section = Field(None, description="dotted keys, each with a list of values")
    compare_with: Annotated[list[Any], BeforeValidator(lambda given: as_list(given) or [])] = Field(
        [], description="what `nnbench compare` adds: algorithms, which get this config's other keys, or other configs"
    )
    optimize: Section = Field(None, description="puts the best settings of the inputs into the report")
    published: Section = Field(None, description="a paper's figures for each algorithm, to be judged against ours")


class ConfigKeys(Presentation, Judging, _Study):
    @property
    def other_configs(self) -> list[str]:
        """Return the config files under `compare_with`."""
        return [str(item) for item in self.compare_with if str(item).lower().endswith((".yaml", ".yml", ".json"))]

    @property
    def rivals(self) -> list[Any]:
        """Return the algorithm entries under `compare_with`."""
        return [item for item in self.compare_with if str(item) not in self.other_configs]


def part_of(keys: Options, kind: type[Part]) -> Part:
    """Return an instance of `kind` whose fields are copied from `keys`."""
    return kind.model_validate({name: getattr(keys, name) for name in kind.model_fields})


def divide(entry: Any, keys: type[Options], what: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """Divide an entry into the items that the class `keys` defines and the others.

    A plain name stands for {name: ...}. `what` names the kind of entry in an error.
    """
    if isinstance(entry, str):
        entry = {"name": entry}
    if not isinstance(entry, dict):
        if hasattr(entry, "columns"):
            raise UserError("a DataFrame needs its target, as in {'frame': frame, 'target': 'y'}.")
        shown = (entry or "empty") if isinstance(entry, list | None) else f"a {type(entry).__name__}"
        raise UserError(f"{what} must be a name, or keys and values as in {{name: ...}} or {{file: ...}}, not {shown}.")
    entry = {key: str(value) if isinstance(value, PurePath) else value for key, value in entry.items()}
    general = {key: value for key, value in entry.items() if key in keys.model_fields}
    return general, {key: value for key, value in entry.items() if key not in general}

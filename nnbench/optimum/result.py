"""These types hold what a search found. They are plain data, which pydantic can store as JSON."""

from dataclasses import dataclass
from typing import Literal

Value = float | str | None  # of an input: a number, a label, or nothing in a row with a gap


@dataclass(frozen=True)
class Remark:
    """A fact that the report's catalogues put into words."""

    kind: str
    names: tuple[str, ...] = ()  # of columns or labels
    values: tuple[float, ...] = ()
    settings: tuple[int, ...] = ()  # those that it concerns, from 1


@dataclass(frozen=True)
class Response:
    """A target or a class that the answer tells about, or an input that is a goal."""

    name: str
    kind: Literal["target", "class", "input"]
    goal: Literal["maximize", "minimize"] | None


@dataclass(frozen=True)
class Estimate:
    predicted: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Setting:
    inputs: tuple[Value, ...]
    estimates: tuple[Estimate, ...]  # one for each outcome
    distance: float  # to the nearest row; at 1, only one row in twenty is as far from its own nearest neighbour


@dataclass(frozen=True)
class BestRow:
    """The row that did best by one goal."""

    goal: int  # the place of its outcome
    number: int  # in its file
    inputs: tuple[Value, ...]
    measured: tuple[float, ...]  # for each outcome; for a class, 1 if the row has it
    predicted: tuple[float, ...]
    meets_conditions: bool  # false if no row does, and this is the best of all rows
    id: str | None = None  # the table's own name for it, such as "Run 7"


@dataclass(frozen=True)
class Surface:
    """The first goal over two inputs, with the others as in the first setting."""

    across: int  # the places of the two inputs
    up: int
    across_values: list[float]
    up_values: list[float]
    predicted: list[list[float | None]]  # [up][across]; None where the shares cannot add up
    distances: list[list[float]]
    rows: list[tuple[float, float]]  # the two inputs of the table's rows, or of some of them


@dataclass(frozen=True)
class BestSettings:
    inputs: tuple[str, ...]
    outcomes: tuple[Response, ...]  # the goals come first
    settings: tuple[Setting, ...]  # the best first; of a trade-off, the best by the first goal
    best_rows: tuple[BestRow, ...]
    level: float | None  # of the intervals; None if the model can give none
    anywhere: bool
    conditions: tuple[Remark, ...]  # what the user fixed, bounded and required
    remarks: tuple[Remark, ...]
    surface: Surface | None = None  # with one goal
    # With two goals: their values in the rows that meet the conditions.
    measured_pairs: tuple[tuple[float, float], ...] = ()

    @property
    def goals(self) -> tuple[Response, ...]:
        """The outcomes that are to be maximized or minimized."""
        return tuple(outcome for outcome in self.outcomes if outcome.goal)

"""A series becomes a data set in which each row holds one forecast's past and the values that followed."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from nnbench import files
from nnbench.arrays import Indices
from nnbench.data.dataset import Dataset, digest_of
from nnbench.problems.series.calendar import Calendar
from nnbench.problems.series.timeline import Timeline
from nnbench.table_files.column import Column

_MOST_KEPT = 100_000  # predictions of one run


@dataclass(frozen=True)
class Series:
    """How a series was cut into rows. Each row is one origin, and its targets are the values after it."""

    target: str
    lags: tuple[int, ...]  # 1 is the value at the origin
    horizon: int = 1
    season: int | None = None  # its length in steps
    inputs: tuple[str, ...] = ()  # the other columns; one of labels counts once for each label
    input_lags: tuple[int, ...] = ()
    ahead: tuple[str, ...] = ()  # those of the inputs that are known for the steps to come
    calendar: Calendar | None = None
    cycles: tuple[float, ...] = ()  # of the calendar, in steps

    @cached_property
    def taps(self) -> Indices:
        """Where a row's inputs come from, as (2, inputs): the column (0 is the target), and the step after the origin.

        Where there is a calendar, a row has one more input: the number of its first target's step.
        """
        taps = [(0, 1 - lag) for lag in self.lags]
        for k, name in enumerate(self.inputs, 1):
            taps += [(k, 1 - lag) for lag in self.input_lags]
            taps += [(k, step) for step in range(1, self.horizon + 1) if name in self.ahead]
        return np.array(taps).T


@dataclass(frozen=True, kw_only=True)
class SeriesRows(Dataset):
    series: Series
    timeline: Timeline  # what the rows were cut from,
    origins: Indices  # and each row's place in it

    ONLY_IN_ORDER: ClassVar[bool] = True

    @property
    def overlap(self) -> int:
        """How many of the rows after a row share a target value with it: the horizon less 1."""
        return self.series.horizon - 1

    @property
    def only_input(self) -> None:
        """Always None, since a series has no single input to plot its target against."""
        return None

    def likeness_of_errors(self, order: Indices) -> float:
        """Return 0, since the lags take up what neighbouring rows have in common."""
        return 0.0

    def only(self, rows: Indices) -> Self:
        """Return the same data set with just these rows and their origins. The timeline stays whole."""
        return replace(super().only(rows), origins=self.origins[rows])

    @property
    def columns(self) -> tuple[Column, ...]:
        """The columns of the user's table up to the series' end, not the lagged ones: the inputs, then the target."""
        observed = slice(self.timeline.end + 1)
        target, *inputs = (replace(column, values=column.values[observed]) for column in self.timeline.columns)
        return *inputs, target

    @property
    def target_columns(self) -> tuple[Column, ...]:
        """The one column that is forecast, with a value or NaN for every step up to its last value."""
        return self.columns[-1:]

    @property
    def kept_targets(self) -> Indices:
        """The indices of the steps ahead whose predictions are stored. All steps are scored.

        For a long horizon on a long series, these are evenly spaced steps with the first and the last.
        """
        horizon = self.series.horizon
        return np.linspace(0, horizon - 1, min(max(_MOST_KEPT // self.rows, 2), horizon)).round().astype(int)

    @cached_property
    def target_rows(self) -> Indices:
        """The number of the file's row that holds each target value, as (rows, steps ahead)."""
        return self.timeline.row_numbers[self.origins[:, None] + np.arange(1, len(self.targets) + 1)]

    @cached_property
    def order_digest(self) -> str:
        """A digest of the rows' times, of how the series was cut, and of the timeline's values."""
        return files.digest(
            [digest_of((self.time,) if self.time else ()), repr(self.series), digest_of(self.timeline.columns)]
        )

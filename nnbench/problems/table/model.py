"""The model of a table gives predictions, probabilities and intervals for new rows."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil, floor
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.errors import UserError
from nnbench.problems.model import Model
from nnbench.problems.table.drift import Drift
from nnbench.table_files.column import Column

if TYPE_CHECKING:
    import pandas as pd

    from nnbench.data.reading.new_rows import NewRows

_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class TableModel(Model):
    KIND: ClassVar[str] = "table"

    errors: tuple[tuple[float, ...], ...] = field(default=(), repr=False)  # see `bounds`
    drift: Drift | None = None

    def estimates(self, columns: Sequence[Column]) -> Floats:
        """Return the probabilities (rows, classes) or the numbers (rows, targets), given a column for each input."""
        count = len(columns[0].values)
        blocks = np.array_split(np.arange(count), 1 + count // _ROWS_AT_ONCE)
        return np.vstack([self.joint(self.opinions(columns, rows)) for rows in blocks])

    def opinions(self, columns: Sequence[Column], rows: Indices | None = None) -> Floats:
        """Return each member's estimates as (members, rows, targets or classes), for all rows unless some are given."""
        rows = np.arange(len(columns[0].values)) if rows is None else rows
        labels = self.encoding.classes.labels if self.encoding.classes else None
        return np.array([member.estimates(columns, rows, labels) for member in self.members])

    def joint(self, opinions: Floats) -> Floats:
        """Combine the members' estimates: by the mean for probabilities, and by the median for numbers.

        The median is taken because a network can swing far away where it saw no rows.
        """
        return opinions.mean(axis=0) if self.encoding.classes else np.median(opinions, axis=0)

    def bounds(self, estimates: Floats, level: float) -> tuple[Floats, Floats]:
        """Return the lower and upper ends of a conformal prediction interval around estimates (rows, targets).

        `errors` has for each target the sorted sizes of its errors on held-out rows, after its transform.
        """
        if not 0 < level < 1:
            raise UserError(f"the interval's level is {level:g}, but should be a share such as 0.9.")
        if self.encoding.classes:
            raise UserError("a model of classes has probabilities, not intervals. Ask for those.")
        if not self.errors:
            raise UserError("this model has no held-out errors to make an interval from. Use the study's best model.")
        ends = []
        for target, errors, values in zip(self.encoding.numeric_targets, self.errors, estimates.T, strict=True):
            if (rank := ceil((len(errors) + 1) * level - 1e-9)) > len(errors):
                most = floor(1000 * len(errors) / (len(errors) + 1)) / 1000
                raise UserError(
                    f"{len(errors)} held-out errors cannot give a level of {level:g}. Ask for {most} or less."
                )
            centre, half_width = target.transformed(values), errors[rank - 1]
            ends.append([target.possible(target.restored(end)) for end in (centre - half_width, centre + half_width)])
        low, high = np.transpose(ends, (1, 2, 0))
        return low, high

    def predict(
        self, table: Any, *, interval: float | None = None, probabilities: bool = False, **reading: Any
    ) -> pd.DataFrame:
        """Return a DataFrame with a column for each target, and a row for each row of `table`.

        table: a DataFrame, an array, or the path of a file, with the model's input columns.
        interval: a level such as 0.9, which adds the columns `low <target>` and `high <target>` to a model of numbers.
        probabilities: whether to add a column `probability <label>` for each class, to a model of classes.
        reading: options that say how to read the table, such as `sheet` or `header`.

        What is missing, unseen or far outside the training range is told in warnings.
        """
        rows = self.read(table, reading)
        answers, remarks = self.answers(rows.columns, interval, probabilities)
        for note in (*rows.notes, *remarks):
            warnings.warn(note, stacklevel=2)
        return answers.set_axis(rows.index)

    def read(self, table: Any, reading: dict[str, Any]) -> NewRows:
        """Read the rows to predict for, and match their columns to the model's inputs."""
        from nnbench.data.reading.new_rows import read_new_rows

        return read_new_rows(table, reading, self.encoding, self.layout)

    def predict_proba(self, table: Any, **reading: Any) -> pd.DataFrame:
        """Return a DataFrame with the probability of each class under its label, and a row for each row of `table`.

        table: a DataFrame, an array, or the path of a file, with the model's input columns.
        reading: options that say how to read the table, such as `sheet` or `header`.

        A model of numbers raises UserError.
        """
        answers = self.predict(table, probabilities=True, **reading).iloc[:, 1:]
        return answers.set_axis(self.encoding.classes.labels if self.encoding.classes else (), axis=1)

    def answers(
        self, columns: Sequence[Column], interval: float | None = None, probabilities: bool = False
    ) -> tuple[pd.DataFrame, list[str]]:
        """Return the columns that `predict` gives, the targets first, and remarks on how far they can be trusted."""
        import pandas as pd

        estimates, classes = self.estimates(columns), self.encoding.classes
        if probabilities and not classes:
            raise UserError("a model of numbers has intervals, not probabilities. Ask for those.")
        names, values = self.targets, list(estimates.T)
        if interval is not None:
            low, high = self.bounds(estimates, interval)
            names = names + [f"{end} {name}" for name in names for end in ("low", "high")]
            values += [ends[:, k] for k in range(estimates.shape[1]) for ends in (low, high)]
        if classes:
            decided = np.array(classes.labels, dtype=object)[classes.decide(estimates)]
            names = [*names, *(f"probability {label}" for label in classes.labels if probabilities)]
            values = [decided, *(values if probabilities else ())]
        remarks = [self.drift.remark] if self.drift else []
        return pd.DataFrame(dict(enumerate(values))).set_axis(names, axis=1), remarks

"""These types hold each row's prediction and true value.

A record holds only its run's predictions. The true values are stored once for all runs.
"""

from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, ConfigDict

from nnbench.arrays import Floats, Indices
from nnbench.data.dataset import Dataset
from nnbench.data.scores import PARTS, Part

MOST_KEPT = 20_000  # estimates in every record; of a larger table, only the runs that figures show keep theirs

_UNUSED = -1


@dataclass(frozen=True)
class Predictions:
    """One run's prediction for each row of its split, in the file's order or, under a split by time, in time order."""

    row: Indices  # (rows, targets): where the true value stands in the file, from 1; 0 if that is not known
    part: Indices  # into PARTS
    true: Floats  # (rows, targets); for classes (rows, 1), indices into `labels`
    predicted: Floats  # likewise; NaN where format 1 did not keep it
    labels: np.ndarray | None = None
    probabilities: Floats | None = None  # (rows, labels)
    x: Floats | None = None  # the input, if there is just one and it is a number
    time: Floats | None = None  # in seconds since 1970; of a forecast, that of the first target
    targets: Indices | None = None  # which of the data set's targets the columns are, if not all
    ids: np.ndarray | None = None  # the table's own name for each row, if it has a column of those

    def of_part(self, part: Part) -> Indices:
        """Return the indices of that part's rows that have a prediction."""
        return np.flatnonzero((self.part == PARTS.index(part)) & np.isfinite(self.predicted).all(axis=1))


@dataclass(frozen=True)
class Truth:
    """The true values of all rows of a data set, which all runs share. The fields mean the same as in Predictions."""

    row: Indices
    true: Floats
    labels: np.ndarray | None = None
    x: Floats | None = None
    time: Floats | None = None
    targets: Indices | None = None
    ids: np.ndarray | None = None

    @classmethod
    def of(cls, data: Dataset) -> "Truth":
        """Take the true values of the data set's kept targets, with the rows' numbers, times and ids."""
        labels, kept = data.targets[0].labels, data.kept_targets
        return cls(
            row=data.target_rows[:, kept],
            true=data.truth(np.arange(data.rows))[:, kept],
            labels=np.array(labels) if labels else None,
            x=data.only_input,
            time=data.time.values if data.time else None,
            targets=kept if len(kept) < len(data.targets) else None,
            ids=data.ids,
        )

    def beside(self, rows: Indices, parts: Indices, values: Floats, *, by_time: bool) -> Predictions:
        """Pair a run's `values` for these rows with the true ones.

        For classes, `values` holds the index of the predicted class, followed by the probabilities.
        """
        time = self.time if by_time else None
        if time is not None:
            order = time[rows].argsort(kind="stable")
            rows, parts, values = rows[order], parts[order], values[order]
        return Predictions(
            row=self.row[rows],
            part=parts,
            true=self.true[rows],
            predicted=values if self.labels is None else values[:, :1],
            labels=self.labels,
            probabilities=None if self.labels is None else values[:, 1:],
            x=None if self.x is None else self.x[rows],
            time=None if time is None else time[rows],
            targets=self.targets,
            ids=None if self.ids is None else self.ids[rows],
        )

    def beside_tested(self, rows: Indices, values: Floats, *, by_time: bool) -> Predictions:
        """Pair `values` with the true ones as `beside` does, marking every row as a test row."""
        return self.beside(rows, np.full(len(rows), PARTS.index("test")), values, by_time=by_time)


class Estimates(BaseModel):
    """A run's prediction for each row, packed into bytes so that a record stays quick to write and to read."""

    model_config = ConfigDict(frozen=True, defer_build=True, ser_json_bytes="base64", val_json_bytes="base64")

    parts: bytes  # a signed byte for each row of the data set: its index into PARTS, or −1 if the split left it out
    values: bytes  # doubles, for each row that has a part: its targets, or its class followed by the probabilities

    @classmethod
    def of(cls, count: int, rows: dict[Part, Indices], predictions: dict[Part, Floats]) -> "Estimates":
        """Pack each part's `predictions` for its `rows`. `count` is the number of rows in the data set."""
        parts = np.full(count, _UNUSED, np.int8)
        for part, members in rows.items():
            parts[members] = PARTS.index(part)
        values = np.vstack([predictions[part] for part in rows])[np.concatenate(list(rows.values())).argsort()]
        return cls(parts=parts.tobytes(), values=values.astype("<f8").tobytes())

    def of_rows(self, rows: Indices) -> Floats:
        """Return the values for these rows of the data set, all of which must be stored."""
        stored_rows, _, values = self._unpacked()
        return values[stored_rows.searchsorted(rows)]

    def beside(self, truth: Truth, *, by_time: bool) -> Predictions:
        """Unpack the predictions, and pair them with the true values."""
        return truth.beside(*self._unpacked(), by_time=by_time)

    def _unpacked(self) -> tuple[Indices, Indices, Floats]:
        """Return the rows that have a part, their parts, and their values."""
        parts = np.frombuffer(self.parts, np.int8)
        rows = np.flatnonzero(parts != _UNUSED)
        return rows, parts[rows].astype(np.intp), np.frombuffer(self.values, "<f8").reshape(len(rows), -1)

"""A column of a table, as numbers or as labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nnbench.arrays import Floats, Indices

Kind = Literal["regression", "classification"]  # of a table, by its targets


@dataclass(frozen=True)
class Column:
    """Numbers or, with `labels`, indices into them. NaN is a missing value."""

    name: str
    values: Floats
    labels: tuple[str, ...] | None = None
    position: int = 0  # in its table, from 1; finds the column in a file without a header

    @classmethod
    def of_labels(cls, name: str, cells: list[str | None], position: int = 0) -> "Column":
        labels = sorted({cell for cell in cells if cell is not None}, key=label_order)
        index: dict[str | None, float] = {label: code for code, label in enumerate(labels)} | {None: np.nan}
        return cls(name, np.array([index[cell] for cell in cells], dtype=float), tuple(labels), position)

    def cells(self) -> list[str | None]:
        assert self.labels is not None
        return [None if code != code else self.labels[int(code)] for code in self.values.tolist()]


def side_by_side(columns: Sequence[Column], rows: Indices) -> Floats:
    return np.column_stack([column.values[rows] for column in columns])


def label_order(label: str) -> tuple[float, str, str]:
    """Numbers by value, then words; letter case must not change the order of a network's inputs."""
    return (
        float(label) if label.removeprefix("-").replace(".", "", 1).isdecimal() else np.inf,
        label.casefold(),
        label,
    )

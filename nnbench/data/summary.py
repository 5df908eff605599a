"""Sums up each column of a data set in a few figures, for a report's table of the data."""

from collections.abc import Sequence

import numpy as np

from nnbench.data.dataset import Dataset
from nnbench.frozen import Frozen
from nnbench.table_files.column import Column

_MOST_COLUMNS, _MOST_LABELS = 40, 12


class ColumnSummary(Frozen):
    name: str
    is_target: bool
    missing: int
    labels: dict[str, int] = {}  # the commonest ones, each with its rows
    label_count: int = 0
    low: float | None = None  # these four are of a column of numbers
    high: float | None = None
    mean: float | None = None
    sd: float | None = None


def summaries(settings: Sequence[Dataset]) -> list[ColumnSummary]:
    """Return a summary of each of the first 40 inputs that some setting of a sweep has, and of each target."""
    by_name = {column.name: column for each in settings for column in each.columns[: -len(each.target_columns)]}
    inputs, data = sorted(by_name.values(), key=lambda column: column.position), settings[0]
    return [
        *(_summary(column, is_target=False) for column in inputs[:_MOST_COLUMNS]),
        *(_summary(column, is_target=True) for column in data.target_columns),
    ]


def _summary(column: Column, is_target: bool) -> ColumnSummary:
    """Return a column's count of gaps, with its commonest labels' counts, or its low, high, mean and SD."""
    known = column.values[~np.isnan(column.values)]
    plain = ColumnSummary(name=column.name, is_target=is_target, missing=len(column.values) - len(known))
    if column.labels is not None:
        counts = np.bincount(known.astype(int), minlength=len(column.labels))
        commonest = np.sort(np.argsort(-counts, kind="stable")[:_MOST_LABELS])
        labels = {column.labels[code]: int(counts[code]) for code in commonest}
        return plain.model_copy(update={"labels": labels, "label_count": len(column.labels)})
    if len(known) < 2:
        return plain
    figures = {"low": known.min(), "high": known.max(), "mean": known.mean(), "sd": known.std(ddof=1)}
    return plain.model_copy(update={name: float(value) for name, value in figures.items()})

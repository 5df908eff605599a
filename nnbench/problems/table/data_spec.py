"""This module describes a data set in a run's specification, which is stored without the data."""

from __future__ import annotations

from nnbench import files
from nnbench.data.dataset import Dataset
from nnbench.frozen import Frozen
from nnbench.table_files.column import Kind

_MOST_NAMES = 30
_RARE = 0.2  # a class with less than this share of the commonest one's rows


class DataSpec(Frozen):
    """A description of a data set, without its values. The first four fields are digests."""

    key: str  # of the contents and the columns: a stored model must find its columns again
    contents: str
    answers: str  # of the targets alone
    order: str = ""  # of the groups and dates that a split may go by, if there are any
    task: Kind
    rows: int = 0
    inputs: int = 0
    input_names: tuple[str, ...] = ()  # the first few
    targets: tuple[str, ...] = ()
    classes: dict[str, int] = {}  # each with its rows, without those of a test table
    crosses_zero: bool = False  # some target does, so that an error in percent of it means nothing
    whole: bool = False
    fixed_test: int = 0

    @classmethod
    def of(cls, data: Dataset) -> DataSpec:
        """Describe a data set by its digests, sizes, column names and counts of classes."""
        columns = [(column.name, column.position) for column in (*data.inputs, *data.targets)]
        target = data.targets[0]
        values = target.values[: data.rows - data.fixed_test]  # the class counts of a test table must decide nothing
        return cls(
            key=files.digest([data.digest, columns, repr(data.layout), data.order_digest]),
            contents=data.digest,
            answers=data.target_digest,
            order=data.order_digest if data.group or data.repeats or data.time else "",
            task=data.kind,
            rows=data.rows,
            inputs=len(data.inputs),
            input_names=tuple(column.name for column in data.inputs[:_MOST_NAMES]),
            targets=tuple(column.name for column in data.targets),
            classes={label: int((values == code).sum()) for code, label in enumerate(target.labels or ())},
            crosses_zero=any(column.values.min() < 0 < column.values.max() for column in data.targets),
            whole=data.whole,
            fixed_test=data.fixed_test,
        )

    @property
    def has_rare_class(self) -> bool:
        """Whether the smallest class that occurs has less than the share `_RARE` of the largest one's rows."""
        counts = [count for count in self.classes.values() if count]
        return bool(counts) and min(counts) < _RARE * max(counts)

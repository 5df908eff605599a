"""Which rows train, validate and test. Only the seed and the data decide, never the algorithm."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, field_validator, model_validator

from nnbench.arrays import Floats, Indices
from nnbench.data.dataset import Dataset
from nnbench.errors import UserError, listing, plural
from nnbench.options import Options

_SPLIT_STREAM = 0  # the start and the optimizer draw from streams 1 and 2


class Rows(NamedTuple):
    train: Indices
    validation: Indices
    test: Indices


class Split(Options):
    test: float = Field(0.15, ge=0, lt=1, description="share of the rows that only scores the result")
    validation: float = Field(0.15, ge=0, lt=1, description="share of the rows that picks the network to keep")
    folds: int | None = Field(None, ge=2, description="k-fold in place of `test`: each k seeds are one round")
    shuffle: bool = Field(True, description="false keeps file order: training, validation, then test rows")

    @field_validator("test", "validation", mode="before")
    @classmethod
    def _read_percent(cls, share: Any) -> Any:
        return float(share[:-1]) / 100 if isinstance(share, str) and share.endswith("%") else share

    @model_validator(mode="after")
    def _leave_training_rows(self) -> Self:
        if self.folds and "test" in self.model_fields_set:
            raise ValueError("give `test` or `folds`, not both")
        if (1 / self.folds if self.folds else self.test) + self.validation >= 1:
            raise ValueError("test and validation leave no training rows; lower them")
        return self

    def resolved(self, data: Dataset) -> dict[str, Any]:
        """The options that have an effect on this data set."""
        if data.whole:
            return {}
        unused = {"test", "folds"} if data.fixed_test else {"test"} if self.folds else {"folds"}
        return self.model_dump(exclude=unused)

    def moves_test_rows(self, data: Dataset) -> bool:
        return not (data.whole or data.fixed_test) and (self.shuffle or self.folds is not None)

    def depends_on_seed(self, data: Dataset) -> bool:
        held_out = self.validation or (self.test and not data.fixed_test)
        return not data.whole and bool(self.folds or (self.shuffle and held_out))

    def rows(self, data: Dataset, seed: int) -> Rows:
        count = data.rows - data.fixed_test
        rest, test = np.arange(count), np.arange(count, data.rows)
        if data.whole:
            return Rows(rest, rest[:0], test)
        classes = data.targets[0].values if data.kind == "classification" else np.zeros(data.rows)
        rng = np.random.default_rng([seed, _SPLIT_STREAM])
        if self.folds:
            repeat, fold = divmod(seed, self.folds)
            in_fold = self._folds(classes, np.random.default_rng([repeat, _SPLIT_STREAM, self.folds])) == fold
            rest, test = rest[~in_fold], rest[in_fold]
        elif not data.fixed_test:
            rest, test = self._hold_out(rest, _share(self.test, count), classes, rng)
        return Rows(*self._hold_out(rest, _share(self.validation, count), classes, rng), test)

    def check(self, data: Dataset) -> None:
        """Refuse a split whose scores would mean nothing, and name one that works."""
        if data.whole:
            return
        count = data.rows - data.fixed_test
        if self.folds and data.fixed_test:
            raise UserError("`test_file` and `split.folds` both choose the test rows. Keep one.")
        if self.folds and self.folds > count:
            raise UserError(f"{self.folds} folds need more than {count} rows. Use `split: {{folds: {count}}}`.")
        train, validation, test = self.rows(data, 0)
        few_test = self.test and not self.folds and not data.fixed_test and len(test) < 2
        if len(train) < 2 or few_test or (self.validation and len(validation) < 2):
            raise UserError(
                f"{plural(count, 'row')} are too few for this split: {len(train)} would train, {len(validation)} "
                f"validate and {len(test)} test. Use `split: {for_few_rows(data)}`."
            )
        if labels := data.targets[0].labels:
            classes = data.targets[0].values
            unseen = ~np.isin(classes[test], classes[train])
            if not self.shuffle and (len(set(classes[train])) < 2 or unseen.sum() > max(1, len(test) / 5)):
                names = listing(labels[int(code)] for code in np.setdiff1d(classes, classes[train]))
                raise UserError(f"in file order no training row has the class {names}. Use `shuffle: true`.")

    def _folds(self, classes: Floats, rng: Generator) -> Indices:
        assert self.folds
        if not self.shuffle:
            return np.arange(len(classes)) * self.folds // len(classes)
        _, first_row, which = np.unique(classes, return_index=True, return_inverse=True)
        dealt = np.lexsort((rng.random(len(classes)), first_row[which]))
        return dealt.argsort() % self.folds

    def _hold_out(self, rows: Indices, count: int, classes: Floats, rng: Generator) -> tuple[Indices, Indices]:
        """The rows that stay and `count` that go: from each class in proportion, but never its last row."""
        if not self.shuffle:
            stay = max(len(rows) - count, 0)
            return rows[:stay], rows[stay:]
        rows = rng.permutation(rows)
        offsets, turn = rng.random(len(rows)), np.empty(len(rows))
        for label in np.unique(classes[rows]):
            members = np.flatnonzero(classes[rows] == label)
            turn[members] = (np.arange(len(members)) + offsets[members[0]]) / len(members)
            turn[members[-1]] = np.inf
        going = turn.argsort(kind="stable")[: min(count, int(np.isfinite(turn).sum()))]
        return np.sort(np.delete(rows, going)), np.sort(rows[going])


def for_few_rows(data: Dataset) -> str:
    """A split, in YAML, that works where the default leaves too few rows."""
    if data.fixed_test:
        return "{validation: 0}"
    return f"{{folds: {min(data.rows, 5)}, validation: 0}}" if data.rows > 2 else "{test: 0, validation: 0}"


def _share(share: float, rows: int) -> int:
    return int(share * rows + 0.5)

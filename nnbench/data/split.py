"""Decides which rows train, validate and test. Only the seed and the data decide, never the algorithm."""

from contextlib import suppress
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, field_validator, model_validator

from nnbench.arrays import Floats, Indices
from nnbench.data.dataset import Dataset, independent_among
from nnbench.data.dependence.near_copies import NEAR_COPIES
from nnbench.errors import UserError, listing, plural
from nnbench.options import Options, as_typed

MOST_BLOCKS = 128
ROLLING_FOLDS = 5

_SPLIT_STREAM = 0  # the start and the optimizer draw from streams 1 and 2

Amount = Annotated[float, Field(ge=0, le=1e9)]


class Rows(NamedTuple):
    train: Indices
    validation: Indices
    test: Indices


class Split(Options):
    test: Amount = Field(0.15, description="share or number of the rows that only score the result")
    validation: Amount = Field(0.15, description="share or number of the rows that pick the network to keep")
    folds: int | None = Field(None, ge=2, description="k-fold in place of `test`: each k seeds are one round")
    shuffle: bool | None = Field(None, description="false keeps the order: training, validation, then test rows")
    by_time: bool | None = Field(None, description="true tests on the latest dates; found from the data if empty")
    group: Literal[False] | str | None = Field(
        None, description="a column whose rows of one label stay together, `near copies`, or false; found if empty"
    )

    @field_validator("test", "validation", mode="before")
    @classmethod
    def _read_percent(cls, share: Any) -> Any:
        """Turn a text such as `20%` into a share, and refuse 100% or more. Anything else passes as it is."""
        if isinstance(share, str) and share.endswith("%") and (share := float(share[:-1]) / 100) >= 1:
            raise ValueError("should be below 100%")
        return share

    @field_validator("test", "validation")
    @classmethod
    def _check_count(cls, amount: float) -> float:
        """Refuse an amount above 1 that is no whole number of rows."""
        if amount > 1 and amount % 1:
            raise ValueError("should be a share below 1, or a whole number of rows")
        return amount

    @field_validator("group", mode="before")
    @classmethod
    def _read_false(cls, group: Any) -> Any:
        """Turn the word "false" under `group`, in any letter case, into False."""
        return False if str(group).lower() == "false" else group

    @model_validator(mode="after")
    def _leave_training_rows(self) -> Self:
        """Refuse shares that leave no training rows, `test` with `folds`, and `by_time` with shuffle or group."""
        if self.folds and self.test and "test" in self.model_fields_set:
            raise ValueError("give `test` or `folds`, not both")
        if (1 / self.folds if self.folds else self.test % 1) + self.validation % 1 >= 1:
            raise ValueError("test and validation leave no training rows; lower them")
        if self.by_time and (self.shuffle or self.group):
            raise ValueError("`by_time` goes with neither `shuffle: true` nor `group`; keep one")
        return self

    def resolved(self, data: Dataset) -> "Split":
        """Return this split with what was left open settled, and what has no effect on this data set cleared."""
        if data.whole:
            return Split(test=0, validation=0, shuffle=False, by_time=False)
        if self.folds and data.fixed_test:
            raise UserError("`test_file` and `split.folds` both choose the test rows. Keep one.")
        if data.ONLY_IN_ORDER and (self.shuffle or self.group or self.by_time is False):
            raise UserError("a forecast is tested on later rows. Remove `shuffle`, `group` and `by_time` from `split`.")
        if self.by_time and data.time is None and not data.ONLY_IN_ORDER:
            raise UserError("`by_time` needs a column of dates. Name it as the data set's `time`.")
        by_time = self.by_time
        if by_time is None:
            by_time = data.ONLY_IN_ORDER or (self.shuffle is False and not self.group and _dates_run_one_way(data))
        if by_time and data.time and (undated := int(np.isnan(data.time.values[: data.rows - data.fixed_test]).sum())):
            columns = listing(f"'{name}'" for name, _ in data.layout.time or [(data.time.name, 0)])
            raise UserError(
                f"later dates are to be tested, but no time can be read from {columns} in {plural(undated, 'row')}. "
                "Fill it in; or set `time: false` (--time false) if the file is in the order of time."
            )
        group = (data.group or data.repeats) if self.group else None
        settled = self.model_copy(
            update={
                "test": 0.0 if self.folds or data.fixed_test else self.test,
                "shuffle": not by_time and self.shuffle is not False,
                "by_time": by_time,
                "group": group.name if group else None,
            }
        )
        if by_time and not ({"test", "folds"} & self.model_fields_set or data.fixed_test):
            # One stretch of time alone names too many false winners.
            rolling = settled.model_copy(update={"test": 0.0, "folds": ROLLING_FOLDS})
            with suppress(UserError):
                rolling.check(data)
                return rolling
        return settled

    def with_keys(self, keys: dict[str, Any]) -> "Split":
        """Return this split as if these keys had been typed too."""
        return Split.parse(self.model_dump(exclude_unset=True) | keys, "split")

    @property
    def keeps_copies_together(self) -> bool:
        """Whether the groups are near copies or rows with the same inputs, and not the labels of a column."""
        return self.group in (NEAR_COPIES, "same inputs")  # the second is the name in studies of format 3

    @property
    def moves_test_rows(self) -> bool:
        """Return whether different seeds test on different rows."""
        return bool(self.folds or (self.shuffle and self.test))

    @property
    def depends_on_seed(self) -> bool:
        """Whether different seeds get different rows: with folds, or if any rows are held out at random."""
        return bool(self.folds or (self.shuffle and (self.test or self.validation)))

    def rows(self, data: Dataset, seed: int) -> Rows:
        """Return the training, validation and test rows of this seed."""
        if self.by_time is None or self.shuffle is None:
            return self.resolved(data).rows(data, seed)
        divisible, fixed = np.split(np.arange(data.rows), [data.rows - data.fixed_test])
        classes = data.targets[0].values[divisible] if data.kind == "classification" else np.zeros(len(divisible))
        if self.by_time:
            parts = self._in_time(data, len(divisible), seed)
        elif self.group:
            unit_of_row, first_rows = _units(data, len(divisible))
            units = self._divide(classes[first_rows], len(divisible), seed)
            parts = Rows(*(divisible[np.isin(unit_of_row, part)] for part in units))
        else:
            parts = self._divide(classes, len(divisible), seed)
        return parts._replace(test=fixed) if data.fixed_test else parts

    def blocks(self, data: Dataset) -> Indices:
        """Return the number of each row's block. Rows that belong together share a block.

        The statistics treat blocks as independent, to estimate how much a score owes to the rows that the table happens
        to hold.
        """
        if self.group:
            return _units(data, data.rows)[0] % MOST_BLOCKS
        if self.shuffle:
            return np.arange(data.rows) % MOST_BLOCKS
        tested = max(len(self.rows(data, 0).test) * (self.folds or 1), 1)
        order = _chronological(data, data.rows) if self.by_time else np.arange(data.rows)
        independent = independent_among(tested, data.likeness_of_errors(order))
        wanted = round(min(max(independent, tested**0.25, 2), tested**0.6))
        stretches = max(min(wanted, MOST_BLOCKS, tested // (2 * data.overlap + 1)), 1)
        return np.minimum((data.rows - 1 - order.argsort()) * stretches // tested, stretches - 1)

    def check(self, data: Dataset) -> None:
        """Refuse a split whose scores would mean nothing, and name one that works."""
        if self.by_time is None or self.shuffle is None:
            return self.resolved(data).check(data)
        if data.whole:
            return
        count = data.rows - data.fixed_test
        units = len(_units(data, count)[1]) if self.group else count
        what = plural(units, "group") + f" of '{self.group}'" if self.group else plural(count, "row")
        if self.by_time and data.time and (dates := len(np.unique(data.time.values[:count]))) < count:
            what += f" with {plural(dates, 'date')}"
        mend = f"Use `split: {as_typed(for_few_rows(data, self))}`" + (", or `group: false`." if self.group else ".")
        if self.folds and self.folds > units // (2 if self.by_time else 1):
            raise UserError(f"{what} are too few for {self.folds} folds. {mend}")
        train, validation, test = self.rows(data, self.folds - 1 if self.by_time and self.folds else 0)  # the earliest
        held_out = ((self.test, test), (self.validation, validation))
        if len(train) < 2 or any(amount and len(rows) < (1 if amount == 1 else 2) for amount, rows in held_out):
            raise UserError(
                f"{what} are too few for this split: {len(train)} would train, {len(validation)} "
                f"validate and {len(test)} test. {mend}"
            )
        if (labels := data.targets[0].labels) and not self.shuffle:
            classes = data.targets[0].values
            unseen = ~np.isin(classes[test], classes[train])
            if len(set(classes[train])) < 2 or unseen.sum() > max(1, len(test) / 5):
                names = listing(labels[int(code)] for code in np.setdiff1d(classes, classes[train]))
                order = "the order of the dates" if self.by_time else "file order"
                raise UserError(f"in {order} no training row has the class {names}. Use `shuffle: true`.")

    def _divide(self, classes: Floats, rows: int, seed: int) -> Rows:
        """Divide units, which are rows or groups, into the three parts, and return their indices.

        `classes` has each unit's class, and `rows` is the number of rows in all the units.
        """
        rest = np.arange(len(classes))
        rng = np.random.default_rng([seed, _SPLIT_STREAM])
        if self.folds:
            repeat, fold = divmod(seed, self.folds)
            in_fold = self._folds(classes, np.random.default_rng([repeat, _SPLIT_STREAM, self.folds])) == fold
            rest, test = rest[~in_fold], rest[in_fold]
            if not self.shuffle:  # the rows on both sides of the fold validate, and keep the training rows off it
                rest = rest[np.argsort(-np.abs(rest - test.mean()), kind="stable")]
        elif self.test:
            rest, test = self._hold_out(rest, _count(self.test, rows, len(classes)), classes, rng)
        else:
            test = rest[:0]
        return Rows(*self._hold_out(rest, _count(self.validation, rows, len(classes)), classes, rng), test)

    def _folds(self, classes: Floats, rng: Generator) -> Indices:
        """Return each unit's fold: stratified by class if the split shuffles, and else in consecutive stretches."""
        assert self.folds
        if not self.shuffle:
            return np.arange(len(classes)) * self.folds // len(classes)
        _, first_row, which = np.unique(classes, return_index=True, return_inverse=True)
        dealt = np.lexsort((rng.random(len(classes)), first_row[which]))
        return dealt.argsort() % self.folds

    def _hold_out(self, rows: Indices, count: int, classes: Floats, rng: Generator) -> tuple[Indices, Indices]:
        """Return the rows that stay, and up to `count` rows that are held out.

        A shuffled split takes from each class in proportion, but never its last row. Any other takes the last rows.
        """
        if not self.shuffle:
            stay = max(len(rows) - count, 0)
            return np.sort(rows[:stay]), np.sort(rows[stay:])
        rows = rng.permutation(rows)
        offsets, turn = rng.random(len(rows)), np.empty(len(rows))
        for label in np.unique(classes[rows]):
            members = np.flatnonzero(classes[rows] == label)
            turn[members] = (np.arange(len(members)) + offsets[members[0]]) / len(members)
            turn[members[-1]] = np.inf
        going = turn.argsort(kind="stable")[: min(count, int(np.isfinite(turn).sum()))]
        return np.sort(np.delete(rows, going)), np.sort(rows[going])

    def _in_time(self, data: Dataset, count: int, seed: int) -> Rows:
        """Divide the first `count` rows in the order of time: training, validation, then test rows.

        Folds are a rolling origin: the later half is tested stretch by stretch, each from all rows before it.
        """
        order = _chronological(data, count)
        times = data.time.values[order] if data.time else order
        end, start = count, count - _count(self.test, count, count)
        if self.folds:
            edges = count // 2 + np.arange(self.folds + 1) * (count - count // 2) // self.folds
            for fold in reversed(range(self.folds)):  # each gets a date at least, where many rows share one
                following = times.searchsorted(times[edges[fold + 1]]) if edges[fold + 1] < count else count
                edges[fold] = min(edges[fold], max(following - 1, 0))
            start, end = edges[-2 - seed % self.folds :][:2]  # the latest first
        validating = start - _count(self.validation, count, start if self.folds and self.validation < 1 else count)
        validating -= data.overlap if self.validation and start < count else 0
        # Rows of one date stay together.
        first, second, last = (
            times.searchsorted(times[max(k, 0)]) if k < count else k for k in (validating, start, end)
        )
        # The last rows of a part are dropped where their targets reach past the first origin of the next.
        before = [max(k - data.overlap, 0) if k < count else k for k in (first, second)]
        return Rows(order[: before[0]], order[first : before[1]], order[second:last])


def for_few_rows(data: Dataset, split: Split | None = None) -> dict[str, int]:
    """Return the keys of a split that works where the given or the default one leaves too few rows."""
    split = split or Split.parse({}).resolved(data)
    units = len(_units(data, data.rows)[1]) if split.group else data.rows
    if data.fixed_test:
        return {"validation": 0}
    if split.by_time and units > 3:
        return {"test": 2, "validation": 0}
    return {"folds": min(units, 5), "validation": 0} if units > 2 else {"test": 0, "validation": 0}


def _dates_run_one_way(data: Dataset) -> bool:
    """Return whether the dates outside a test table only rise or only fall. Without dates, return False."""
    steps = np.diff(data.time.values[: data.rows - data.fixed_test]) if data.time else np.zeros(1)
    return bool((steps > 0).any() != (steps < 0).any())


def _chronological(data: Dataset, count: int) -> Indices:
    """Return the indices of the first `count` rows in the order of their dates or, without dates, of the file.

    The rows of a test table come last, whatever their dates.
    """
    if not data.time:
        return np.arange(count)
    return np.lexsort((data.time.values[:count], np.arange(count) >= data.rows - data.fixed_test))


def _units(data: Dataset, count: int) -> tuple[Indices, Indices]:
    """Return the group of each of the first `count` rows, and each group's first row.

    Groups are numbered in order of appearance.
    """
    group = data.group or data.repeats
    assert group
    _, first_rows, codes = np.unique(group.values[:count], return_index=True, return_inverse=True)
    return first_rows.argsort().argsort()[codes], np.sort(first_rows)


def _count(amount: float, rows: int, units: int) -> int:
    """Convert an `amount`, which is a share or a number of the `rows`, to a number of the `units`."""
    return int((amount / rows if amount >= 1 else amount) * units + 0.5)

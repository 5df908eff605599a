"""Data rows under column names, and the ways to get at a column."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from nnbench.arrays import Mask
from nnbench.data.dataset import Column
from nnbench.data.tables import words
from nnbench.data.tables.grid import Grid, letters
from nnbench.data.tables.slips import slip_among_numbers
from nnbench.errors import UserError, listing, suggest

_POSITIONS = re.compile(r"(\d{1,9})(?: ?(?:-|:|\.\.) ?(\d{1,9}))?")
_CORRECT = "Correct or empty the cell."
_LARGEST = 1e100  # squares and sums of such values still fit a float


@dataclass(frozen=True)
class Table:
    grid: Grid
    names: list[str]
    aliases: list[tuple[str, int]] = field(default_factory=list)  # other header rows, and repeated names
    groups: dict[str, list[int]] = field(default_factory=dict)  # a label over several columns
    has_header: bool = True
    notes: tuple[str, ...] = ()

    def rows(self, which: Mask) -> "Table":
        return replace(self, grid=self.grid.rows(which))

    def named(self, name: str) -> list[int]:
        """The columns that go by this name, however it is spelt; the exact spelling wins."""
        for key in (name, words.fold(name)):
            for lookup in self._lookups:
                if key in lookup:
                    return lookup[key]
        return []

    @cached_property
    def _lookups(self) -> list[dict[str, list[int]]]:
        lookups = []
        for pairs in ([(name, k) for k, name in enumerate(self.names)], self.aliases):
            folded: dict[str, list[int]] = defaultdict(list)
            exact: dict[str, list[int]] = defaultdict(list)
            for name, k in dict.fromkeys(pairs):
                folded[words.fold(name)].append(k)
                exact[name].append(k)
            lookups.append({key: sorted(set(found)) for key, found in (folded | exact).items()})
        return lookups

    def find(self, references: Sequence[str]) -> list[int]:
        """Columns by name, group, position from 1, range of positions (2-5) or letter (`column E`)."""
        found, positions = [], []
        by_letter = {f"column{letters(number).lower()}": k for k, number in enumerate(self.grid.column_numbers)}
        for reference in references:
            if reference in self.groups and reference not in self.names:
                found += self.groups[reference]
            elif matches := self.named(reference):
                if len(matches) > 1:
                    options = listing(f"'{self.names[k]}'" for k in matches)
                    raise UserError(f"several columns are called '{reference}'. Write one of {options}.")
                found += matches
            elif words.fold(reference) in by_letter:
                found.append(by_letter[words.fold(reference)])
            elif match := _POSITIONS.fullmatch(reference.strip()):
                first, last = sorted((int(match[1]), int(match[2] or match[1])))
                positions += [*range(first, min(last, first + len(self.names))), last]
            else:
                raise self.no_such_column(reference)
        return list(dict.fromkeys(found + self._at(positions)))

    def no_such_column(self, name: str) -> UserError:
        if not self.has_header and not self.groups:
            mend = f"No header was found: give a position from 1 to {len(self.names)}, or set `header`."
        else:
            mend = suggest(name, self.names)
            if self.grid.separator and not name.isascii():
                mend += " If these look garbled, set `encoding`."
        return UserError(f"has no column '{name}'. {mend}")

    def _at(self, positions: list[int]) -> list[int]:
        """Users count with or without the empty columns; where that matters, they must say which."""
        countings = [range(1, len(self.names) + 1), self.grid.column_numbers.tolist()]
        readings = [[counting.index(p) for p in positions] for counting in countings if set(positions) <= set(counting)]
        if not readings:
            raise UserError(
                f"has no column {max(positions) if min(positions) else 0}. Its columns are {self.listing()}."
            )
        if readings[0] != readings[-1]:
            a, b = next(pair for pair in zip(*readings, strict=True) if pair[0] != pair[1])
            raise UserError(
                f"position {a + 1} is '{self.names[a]}' (column {letters(self.grid.column_numbers[a])}) without the "
                f"empty or skipped columns, and '{self.names[b]}' with them. Write a name, or a letter as `column B`."
            )
        return readings[0]

    def listing(self) -> str:
        if not self.has_header and not self.groups:
            return f"1 to {len(self.names)} (no header)"
        return listing((f"{k} {name}" for k, name in enumerate(self.names, start=1)), most=60)

    def numbers(self, k: int, mend: str = "") -> Column:
        """A column of numbers. A word among them is an error, never a reason to read them as labels."""
        grid, values = self.grid, self.grid.numbers[:, k]
        unclear = np.isin(grid.codes[:, k], list(grid.unclear)) if grid.unclear else False
        wrong = grid.is_word[:, k] | (np.abs(values) > _LARGEST) | unclear
        if wrong.any():
            row = int(wrong.argmax())
            if grid.codes[row, k] in grid.unclear:
                raise self.fault(row, k, ", which may be decimals or thousands. Set `decimal` to '.' or ','.")
            if row == 0 and not self.has_header:
                mend = " If that row holds the names, set `header: true`."
            raise self.fault(row, k, f" among numbers. {words.mend_for(grid.text(row, k)) or _CORRECT + mend}")
        if slip := slip_among_numbers(grid, k):
            raise self.fault(slip[0], k, slip[1])
        return Column(self.names[k], np.ascontiguousarray(values), position=k + 1)

    def fault(self, row: int, k: int, what: str) -> UserError:
        return UserError(
            f"{self.grid.address(row, k)} in '{self.names[k]}' holds '{self.grid.text(row, k)[:40]}'{what}"
        )

    def labels(self, k: int) -> Column:
        """A column of labels. 2 and 2.0 are one label."""
        texts = [None if not text or text in words.MISSING else text for text in self.grid.texts]
        pairs = zip(self.grid.numbers[:, k].tolist(), self.grid.codes[:, k].tolist(), strict=True)
        cells = [words.spell(value) if value == value else texts[code] for value, code in pairs]
        return Column.of_labels(self.names[k], cells, k + 1)

"""Holds data rows under column names, finds a column, and reads it as numbers or as labels."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from nnbench.arrays import Indices, Mask
from nnbench.errors import UserError, listing, suggest
from nnbench.notes import Note
from nnbench.table_files.cells import BELOW_LIMIT, Grid, any_number, fold, letters, number, spell
from nnbench.table_files.codes import suspect_codes
from nnbench.table_files.column import Column

NO_LABEL = frozenset({"?", "NaN", "nan", "#N/A"})
PERHAPS_NO_LABEL = frozenset({"NA", "N/A", "n/a", "NULL", "null"})

_POSITIONS = re.compile(r"(\d{1,9})(?: ?(?:-|:|\.\.) ?(\d{1,9}))?")
_LARGEST = 1e100  # squares and sums of such values still fit a float
_SAMPLED_WORDS = 50
_WHOLE = re.compile(r"\+?(-?\d+)[.,]0*")


def about_rows(kind: str, rows: Indices, *names: str) -> Note:
    """Return a note of this kind that counts the rows and lists the first ten."""
    return Note(kind, names, len(rows), tuple(rows[:10].tolist()))


@dataclass(frozen=True)
class ColumnContents:
    """The counts of a column's numbers and words, and the range of its numbers."""

    numbers: int
    words: int
    low: float  # NaN without a number
    high: float
    whole: bool
    has_percent_or_unclear_mark: bool


@dataclass(frozen=True)
class Table:
    """A grid with one sample in each row, and the names of its columns. `k` is a column's index, from 0."""

    grid: Grid
    names: list[str]
    aliases: list[tuple[str, int]] = field(default_factory=list)  # other header rows, and repeated names
    spans: dict[str, list[int]] = field(default_factory=dict)  # a label over several columns, or a variable
    units: dict[int, str] = field(default_factory=dict)  # what the header has below a name
    has_header: bool = True
    notes: tuple[Note, ...] = ()
    missing: tuple[str, ...] | None = None  # as the user listed them
    real: tuple[float, ...] = ()  # values that the user declared to be no codes

    def rows(self, which: Mask) -> "Table":
        """Return the table with only the rows that the mask selects."""
        return self if which.all() else replace(self, grid=self.grid.rows(which))

    def named(self, name: str) -> list[int]:
        """Return the indices of the columns that go by this name, however it is spelt. The exact spelling wins."""
        matches = self._by_folded_name.get(fold(name), [])
        return [k for k in matches if self.names[k] == name] or matches

    @cached_property
    def _by_folded_name(self) -> dict[str, list[int]]:
        """The indices of the columns under each folded name or alias. A name displaces an equal alias."""
        by_name, by_alias = defaultdict(list), defaultdict(list)
        for k, name in enumerate(self.names):
            by_name[fold(name)].append(k)
        for name, k in dict.fromkeys((fold(name), k) for name, k in self.aliases):
            by_alias[name].append(k)
        return by_alias | by_name

    def find(self, references: Sequence[str]) -> list[int]:
        """Return the indices of columns given by name, spanning label, position from 1, range (2-5) or `column E`."""
        indices, positions = [], []
        for reference in references:
            if reference in self.spans and reference not in self.names:
                indices += self.spans[reference]
            elif matches := self.named(reference):
                if len(matches) > 1:
                    options = listing(f"'{self.names[k]}'" for k in matches)
                    raise UserError(f"several columns are called '{reference}'. Write one of {options}.")
                indices += matches
            elif match := _POSITIONS.fullmatch(reference.strip()):
                first, last = sorted((int(match[1]), int(match[2] or match[1])))
                positions += [*range(first, min(last, first + len(self.names))), last]
            elif fold(reference) in (by_letter := [f"column{letters(n).lower()}" for n in self.grid.column_numbers]):
                indices.append(by_letter.index(fold(reference)))
            elif not self.has_header and not self.spans:
                mend = f"No header was found: give a position from 1 to {len(self.names)}, or set `header`."
                raise UserError(f"has no column '{reference}'. {mend}")
            else:
                garbled = "separator" in self.grid.found and not reference.isascii()
                mend = suggest(reference, self.names) + (" If these look garbled, set `encoding`." if garbled else "")
                raise UserError(f"has no column '{reference}'. {mend}")
        return list(dict.fromkeys(indices + self._at(positions)))

    def _at(self, positions: list[int]) -> list[int]:
        """Return the indices of the columns at these positions, from 1.

        Users count with or without the empty columns, so a position is refused where that makes a difference.
        """
        countings = [range(1, len(self.names) + 1), self.grid.column_numbers.tolist()]
        places = [{position: k for k, position in enumerate(counting)} for counting in countings]
        readings = [[place[p] for p in positions] for place in places if set(positions) <= place.keys()]
        if not readings:
            absent = max(positions) if min(positions) else 0
            raise UserError(f"has no column {absent}. Its columns are {self.listing()}.")
        if readings[0] != readings[-1]:
            a, b = next(pair for pair in zip(*readings, strict=True) if pair[0] != pair[1])
            raise UserError(
                f"position {a + 1} is '{self.names[a]}' (column {letters(self.grid.column_numbers[a])}) without the "
                f"empty or skipped columns, and '{self.names[b]}' with them. Write a name, or a letter as `column B`."
            )
        return readings[0]

    def listing(self) -> str:
        """Return the columns' positions and names, for a message."""
        if not self.has_header and not self.spans:
            return f"1 to {len(self.names)} (no header)"
        return listing((f"{k} {name}" for k, name in enumerate(self.names, start=1)), most=60)

    def fault(self, row: int, k: int, what: str) -> UserError:
        """Return an error that gives a cell's address and content, followed by `what`."""
        cell = self.grid.text(row, k)[:40]
        state = f"holds '{cell}'" if cell else "is empty"
        return UserError(f"{self.grid.address(row, k)} in '{self.names[k]}' {state}{what}")

    @cached_property
    def summaries(self) -> list[ColumnContents]:
        """Return what each column holds. It is found for all columns at once, which keeps a wide table quick."""
        grid = self.grid
        odd = np.array(["%" in text or "％" in text or self._is_unclear(text) for text in grid.texts])
        facts = (
            grid.is_number.sum(axis=0),
            grid.is_word.sum(axis=0),
            np.fmin.reduce(grid.numbers, initial=np.nan),
            np.fmax.reduce(grid.numbers, initial=np.nan),
            ~(np.floor(grid.numbers) < grid.numbers).any(axis=0),
            odd[grid.codes].any(axis=0) if odd.any() else np.zeros(grid.shape[1], bool),
        )
        return [ColumnContents(*column) for column in zip(*(np.asarray(fact).tolist() for fact in facts), strict=True)]

    def _is_unclear(self, text: str) -> bool:
        """Return whether a text has two values, as `1,234` and `1.234` do unless the file has one decimal mark."""
        return len(self.grid.marks) != 1 and abs(number(text, ".") - number(text, ",")) > 0

    def numbers(self, k: int, mend: str = "") -> Column:
        """Return column `k` as numbers. A word among them is an error, never a reason to read them as labels.

        `mend` is further advice for that error's message.
        """
        summary = self.summaries[k]
        if summary.words or max(-summary.low, summary.high) > _LARGEST:
            raise self._stray(k, mend)
        if summary.has_percent_or_unclear_mark:
            self._refuse_some_percent(k)
            self._refuse_unclear_mark(k)
        if self.missing != ():
            self._refuse_codes(k)
        return Column(self.names[k], np.ascontiguousarray(self.grid.numbers[:, k]), position=k + 1)

    def _stray(self, k: int, mend: str) -> UserError:
        """Return the error for the first word, or number too large to compute with, in a column of numbers."""
        grid = self.grid
        row = int((grid.is_word[:, k] | (np.abs(grid.numbers[:, k]) > _LARGEST)).argmax())
        if BELOW_LIMIT.fullmatch(grid.text(row, k)):
            mend = " If it means below the detection limit, write half that limit, for example."
        elif row == 0 and "header" in grid.found and not (self.has_header and grid.is_number[0].mean() > 0.5):
            mend += f" If that row belongs to the header, set `header: {grid.row_numbers[0]}`."
        usual = "Write a bare number, which may be 0; or, if it means no value, list it under `missing`."
        return self.fault(row, k, f" among numbers. {usual}{mend}")

    def in_percent(self, k: int) -> Mask:
        """Return a mask (rows, 1) of the numbers in column `k` that are written with a percent sign."""
        column = self.grid.columns([k])
        return column.matching(lambda text: text.endswith(("%", "％")), column.is_number)

    def _refuse_some_percent(self, k: int) -> None:
        """Refuse a column in which some numbers have a percent sign, and others, apart from 0, have none."""
        column, percent = self.grid.columns([k]), self.in_percent(k)
        bare = column.is_number & ~percent & (column.numbers != 0)
        if percent.any() and bare.any():
            odd, others = (percent, "without") if percent.sum() < bare.sum() else (bare, "with")
            raise self.fault(int(odd.argmax()), k, f" among numbers {others} %. Write them all alike.")

    def _refuse_unclear_mark(self, k: int) -> None:
        """Refuse a number whose mark may separate decimals or thousands.

        A point is taken as a decimal point, unless 1.272 stands beside 910 or the file also holds decimal commas.
        """
        column = self.grid.columns([k])
        unclear = column.matching(self._is_unclear, column.is_number)
        others = np.abs(column.numbers[~unclear])
        beside_whole = (others >= 100).any() or (others > 0).sum() > len(unclear) / 10
        if unclear.any() and (column.marks or beside_whole or column.matching(lambda text: "," in text, unclear).any()):
            mend = "Set `decimal` to '.' or ','."
            raise self.fault(int(unclear.argmax()), k, f", which may be decimals or thousands. {mend}")

    def _refuse_codes(self, k: int) -> None:
        """Refuse a column with a number that looks like a code for no value, unless `real` lists it."""
        values = self.grid.numbers[:, k]
        if codes := [code for code in suspect_codes(values) if code not in self.real]:
            missing = ", ".join([*(f"'{word}'" for word in self.missing or ()), *map(spell, codes)])
            real = ", ".join(map(spell, [*self.real, *codes]))
            otherwise = f"`real: [{real}]`" if self.missing else "`missing: []`"
            mend = f"If it is, set `missing: [{missing}]`; if it is a real value, {otherwise}."
            raise self.fault(int(np.isin(values, codes).argmax()), k, f", which looks like a code for no value. {mend}")

    def some_words(self, k: int) -> list[str]:
        """Return a few of a column's words, evenly spread over its rows."""
        codes = self.grid.codes[self.grid.is_word[:, k], k]
        return [self.grid.texts[code] for code in codes[:: len(codes) // _SAMPLED_WORDS + 1]]

    def labels(self, k: int, known: Collection[str] | None = None) -> Column:
        """Return column `k` as labels, as they are written, except that 2.0 is 2.

        A label that matches one of those `known` takes its spelling.
        """
        cells = self.grid.written(k)
        spelling = {cell: whole[1] if (whole := _WHOLE.fullmatch(cell)) else cell for cell in set(cells) - {""}}
        absent = NO_LABEL | set(self.missing or ())
        if self.missing is None:
            # Among codes such as EU and APAC, NA is one more.
            others = spelling.keys() - NO_LABEL - PERHAPS_NO_LABEL
            among_codes = known is None and others and all(re.fullmatch("[A-Z]{2,5}", label) for label in others)
            absent |= PERHAPS_NO_LABEL - ({"NA"} if among_codes else set(known or ()))
        alike: dict[object, list[str]] = defaultdict(list)
        for label in known or ():
            alike[_label_key(label)].append(label)
        if known:
            for cell, label in spelling.items():
                if len(same := alike[_label_key(label)]) == 1 and label not in absent:
                    spelling[cell] = same[0]
        labels = [None if cell in absent else spelling.get(cell) for cell in cells]
        return Column.of_labels(self.names[k], labels, k + 1)


def _label_key(label: str) -> object:
    """Return a key that is equal for two spellings of one label: its number, or else its folded text."""
    value = any_number(label)
    return value if abs(value) < 1e15 else fold(label)

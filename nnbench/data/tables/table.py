"""Data rows under column names: finding a column, and reading it as numbers or as labels."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from nnbench.arrays import Floats, Indices, Mask
from nnbench.data.dataset import Column
from nnbench.data.notes import Note
from nnbench.data.tables.cells import BELOW_LIMIT, Grid, any_number, decimal_marks, fold, letters, number
from nnbench.errors import UserError, listing, suggest

NO_LABEL = frozenset({"?", "NaN", "nan", "#N/A"})
PERHAPS_NO_LABEL = frozenset({"NA", "N/A", "n/a", "NULL", "null"})

_POSITIONS = re.compile(r"(\d{1,9})(?: ?(?:-|:|\.\.) ?(\d{1,9}))?")
_LARGEST = 1e100  # squares and sums of such values still fit a float
_MISSING_CODES = (-999, -999.9, -9999, -99999, 9999, 99999, 999999)
_WHOLE = re.compile(r"\+?(-?\d+)[.,]0*")
_WITH_UNIT = re.compile(
    r"[-+]?\d+([.,]\d+)? ?(°[CF]?|[mμnkc]?[gmLl]|[kMG]?Pa|[mk]?[VW]|Hz|mol|ppm|rpm|r|min|h|s|d"
    r"|度|元|万元|天|小时|分钟|秒|克|千克|公斤|吨|米|岁)[23]?(/\w{1,4})?"
)


def has_unit(word: str) -> bool:
    return bool(_WITH_UNIT.fullmatch(unicodedata.normalize("NFKC", word)))


def about_rows(kind: str, rows: Indices, *names: str) -> Note:
    return Note(kind, names, len(rows), tuple(rows[:10].tolist()))


@dataclass(frozen=True)
class Table:
    grid: Grid
    names: list[str]
    aliases: list[tuple[str, int]] = field(default_factory=list)  # other header rows, and repeated names
    spans: dict[str, list[int]] = field(default_factory=dict)  # a label over several columns, or a variable
    units: dict[int, str] = field(default_factory=dict)  # what the header has below a name
    has_header: bool = True
    notes: tuple[Note, ...] = ()
    missing: tuple[str, ...] | None = None  # as the user listed them
    usual_decimal: str | None = None  # the training table's, for numbers that this file leaves open

    def rows(self, which: Mask) -> "Table":
        return replace(self, grid=self.grid.rows(which))

    def named(self, name: str) -> list[int]:
        """The columns that go by this name, however it is spelt; the exact spelling wins."""
        return self._exact.get(name) or self._folded.get(fold(name), [])

    @cached_property
    def _exact(self) -> dict[str, list[int]]:
        return self._lookup(str)

    @cached_property
    def _folded(self) -> dict[str, list[int]]:
        return self._lookup(fold)

    def _lookup(self, key: Callable[[str], str]) -> dict[str, list[int]]:
        own, other = defaultdict(list), defaultdict(list)
        for k, name in enumerate(self.names):
            own[key(name)].append(k)
        for name, k in dict.fromkeys((key(name), k) for name, k in self.aliases):
            other[name].append(k)
        return {**other, **own}

    def find(self, references: Sequence[str]) -> list[int]:
        """Columns by name, spanning label, position from 1, range of positions (2-5) or letter (`column E`)."""
        found, positions = [], []
        for reference in references:
            if reference in self.spans and reference not in self.names:
                found += self.spans[reference]
            elif matches := self.named(reference):
                if len(matches) > 1:
                    options = listing(f"'{self.names[k]}'" for k in matches)
                    raise UserError(f"several columns are called '{reference}'. Write one of {options}.")
                found += matches
            elif match := _POSITIONS.fullmatch(reference.strip()):
                first, last = sorted((int(match[1]), int(match[2] or match[1])))
                positions += [*range(first, min(last, first + len(self.names))), last]
            elif fold(reference) in (by_letter := [f"column{letters(n).lower()}" for n in self.grid.column_numbers]):
                found.append(by_letter.index(fold(reference)))
            elif not self.has_header and not self.spans:
                mend = f"No header was found: give a position from 1 to {len(self.names)}, or set `header`."
                raise UserError(f"has no column '{reference}'. {mend}")
            else:
                garbled = "separator" in self.grid.found and not reference.isascii()
                mend = suggest(reference, self.names) + " If these look garbled, set `encoding`." * garbled
                raise UserError(f"has no column '{reference}'. {mend}")
        return list(dict.fromkeys(found + self._at(positions)))

    def _at(self, positions: list[int]) -> list[int]:
        """Users count with or without the empty columns; where that matters, they must say which."""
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
        if not self.has_header and not self.spans:
            return f"1 to {len(self.names)} (no header)"
        return listing((f"{k} {name}" for k, name in enumerate(self.names, start=1)), most=60)

    def fault(self, row: int, k: int, what: str) -> UserError:
        cell = self.grid.text(row, k)[:40]
        state = f"holds '{cell}'" if cell else "is empty"
        return UserError(f"{self.grid.address(row, k)} in '{self.names[k]}' {state}{what}")

    def numbers(self, k: int, mend: str = "") -> Column:
        """A column of numbers. A word among them is an error, never a reason to read them as labels."""
        values = self.grid.numbers[:, k]
        if self._needs_a_look[k]:
            self._refuse_strays(k, mend)
            values = self._under_one_mark(k)
        return Column(self.names[k], np.ascontiguousarray(values), position=k + 1)

    @cached_property
    def _percent(self) -> Mask:
        marked = np.array([text.endswith(("%", "％")) for text in self.grid.texts])
        return marked[self.grid.codes] if marked.any() else np.zeros_like(self.grid.is_number)

    @cached_property
    def _extremes(self) -> Floats:
        return np.array([each.reduce(self.grid.numbers, axis=0, initial=np.nan) for each in (np.fmin, np.fmax)])

    @cached_property
    def _needs_a_look(self) -> list[bool]:
        """Found for all columns at once, so that a wide table costs no more than a long one."""
        grid = self.grid
        odd = (np.isin(self._extremes, _MISSING_CODES) | (np.abs(self._extremes) > _LARGEST)).any(axis=0)
        open_mark = len(grid.marks) != 1 and np.array([bool(re.search("[.,]", t)) for t in grid.texts])[grid.codes]
        return list(odd | np.asarray((grid.is_word | self._percent | open_mark).any(axis=0)))

    def _refuse_strays(self, k: int, mend: str) -> None:
        grid, values = self.grid, self.grid.numbers[:, k]
        if (wrong := grid.is_word[:, k] | (np.abs(values) > _LARGEST)).any():
            row = int(wrong.argmax())
            word = grid.text(row, k)
            if BELOW_LIMIT.fullmatch(word):
                mend = "If it means below the detection limit, write a number for it, such as half that limit."
            elif has_unit(word):
                mend = "Write the number alone, and the unit in the header."
            elif fold(word) in ("none", "nil", "无"):
                mend = f"If it means 0, write 0; if it means no value, set `missing: ['{word}']`."
            elif row == 0 and not self.has_header:
                mend = "Correct the cell. If that row holds the names, set `header: true`."
            elif row == 0 and "header" in grid.found:
                mend = (
                    f"Correct the cell. If that row is a part of the header, set `header: {grid.row_numbers[0]}`.{mend}"
                )
            else:
                mend = f"Correct the cell or, if it means no value, list it under `missing`.{mend}"
            raise self.fault(row, k, f" among numbers. {mend}")
        percent = self._percent[:, k]
        bare = grid.is_number[:, k] & ~percent & (values != 0)
        if percent.any() and bare.any():
            odd, others = (percent, "without") if percent.sum() < bare.sum() else (bare, "with")
            raise self.fault(int(odd.argmax()), k, f" among numbers {others} %. Write them all alike.")
        for code in set(self._extremes[:, k].tolist()) & set(_MISSING_CODES) if self.missing is None else ():
            rest = values[grid.is_number[:, k] & (values != code)]
            if len(rest) > 4 and np.abs(rest - code).min() > 5 * np.ptp(rest) > 0:
                mend = f"If it is, set `missing: [{code:g}]`; if it is a real value, `missing: []`."
                raise self.fault(int((values == code).argmax()), k, f", which looks like a code for no value. {mend}")

    def _under_one_mark(self, k: int) -> Floats:
        """Where the file proves no one decimal mark, `1,234` and `1.234` need evidence from their own column."""
        grid, values = self.grid, self.grid.numbers[:, k]
        if len(grid.marks) == 1:
            return values
        texts = {code: grid.texts[code] for code in np.unique(grid.codes[grid.is_number[:, k], k]).tolist() if code}
        unclear = {code: text for code, text in texts.items() if abs(number(text, ".") - number(text, ",")) > 0}
        marks = decimal_marks(texts.values()) or ({self.usual_decimal} if self.usual_decimal else set())
        rows = np.isin(grid.codes[:, k], list(unclear))
        if len(marks) == 1 and unclear:
            read = {code: number(text, min(marks)) for code, text in unclear.items()}
            return np.array([read.get(code, value) for code, value in zip(grid.codes[:, k], values, strict=True)])
        # A point is a decimal point, unless 1.272 stands beside 910 or the file also holds decimal commas.
        beside_whole = (np.abs(values[~rows]) >= 100).any() or (np.abs(values[~rows]) > 0).sum() > len(values) / 10
        if unclear and (grid.marks or beside_whole or any("," in text for text in unclear.values())):
            raise self.fault(
                int(rows.argmax()), k, ", which may be decimals or thousands. Set `decimal` to '.' or ','."
            )
        return values

    def labels(self, k: int, known: Collection[str] | None = None) -> Column:
        """A column of labels, as they are written; only 2.0 is 2. Labels take the spelling of those `known`."""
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
            alike[_likeness(label)].append(label)
        for cell, label in spelling.items() if known else ():
            if len(same := alike[_likeness(label)]) == 1 and label not in absent:
                spelling[cell] = same[0]
        labels = [None if cell in absent else spelling.get(cell) for cell in cells]
        return Column.of_labels(self.names[k], labels, k + 1)


def _likeness(label: str) -> object:
    value = any_number(label)
    return value if abs(value) < 1e15 else fold(label)

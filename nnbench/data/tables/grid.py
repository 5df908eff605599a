"""A file's cells as a rectangle, before it is known which of them are the table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from math import nan
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nnbench import limits
from nnbench.arrays import Floats, Indices, Mask
from nnbench.data.tables import words
from nnbench.data.tables.reading import CELL_RANGE
from nnbench.errors import UserError

_INVISIBLE = " \t\r\n\u00a0\u3000\u200b\u200e\u200f\ufeff\x1a\x00"


@dataclass(frozen=True)
class Grid:
    numbers: Floats  # (rows, columns); NaN where a cell holds no number
    codes: NDArray[np.int32]  # (rows, columns) into `texts`; 0 where a cell was not written as text
    texts: list[str]
    row_numbers: Indices  # where each row and column stands in the file, from 1
    column_numbers: Indices
    transposed: bool = False
    separator: str | None = None  # of a text file
    unclear: frozenset[int] = frozenset()  # codes of texts such as 1,234 that could be two numbers

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[Any]], decimal: str | None = None) -> "Grid":
        return cls.of_columns([[column] for column in columns_of(rows)], decimal)

    @classmethod
    def of_columns(cls, columns: Sequence[Sequence[NDArray]], decimal: str | None = None) -> "Grid":
        """Each column comes in parts, one below the other: arrays of numbers, or of any objects."""
        shape = (sum(map(len, columns[0])) if columns else 0, len(columns))
        numbers, codes = np.empty(shape, order="F"), np.zeros(shape, np.int32, order="F")
        index = {"": 0}
        written = []
        for position, parts in enumerate(columns):
            start = 0
            for part in parts:
                place = (slice(start, start + len(part)), position)
                start += len(part)
                if part.dtype.kind in "fiu":
                    numbers[place] = part
                    continue
                is_number = np.array([type(cell) in (float, int) for cell in part.tolist()], dtype=bool)
                numbers[place] = nan
                numbers[place][is_number] = part[is_number]
                which, distinct = pd.factorize(part[~is_number])
                lookup = [index.setdefault(_as_text(cell), len(index)) for cell in distinct]
                codes[place][~is_number] = np.array([*lookup, 0])[which]
                written.append(place)
        texts = list(index)
        values, unclear = _read_numbers(texts, decimal)
        for place in written:
            np.copyto(numbers[place], values[codes[place]], where=codes[place] > 0)
        return cls(numbers, codes, texts, np.arange(shape[0]) + 1, np.arange(shape[1]) + 1, unclear=unclear)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.numbers.shape

    @cached_property
    def is_number(self) -> Mask:
        return ~np.isnan(self.numbers)

    @cached_property
    def is_filled(self) -> Mask:
        return self.is_number | (self.codes > 0)

    @cached_property
    def is_word(self) -> Mask:
        """Text that is neither a number nor one of the ways to write a missing number."""
        found = self.is_filled & ~self.is_number
        codes, which = np.unique(self.codes[found], return_inverse=True)
        found[found] = np.array([not words.is_missing_number(self.texts[code]) for code in codes], dtype=bool)[which]
        return found

    @cached_property
    def percent_codes(self) -> Indices:
        return np.flatnonzero([text.endswith(("%", "％")) for text in self.texts])

    def text(self, row: int, column: int) -> str:
        """A cell as it was written, as far as the file's format keeps that."""
        if self.codes[row, column] or not self.is_number[row, column]:
            return self.texts[self.codes[row, column]]
        return words.spell(self.numbers[row, column])

    def address(self, row: int, column: int) -> str:
        down, across = self.row_numbers[row], self.column_numbers[column]
        if self.transposed:
            down, across = across, down
        return f"cell {letters(across)}{down} (row {down}, column {across})"

    def rows(self, which: Any) -> "Grid":
        if isinstance(which, np.ndarray) and which.dtype == bool and which.all():
            return self
        return replace(self, numbers=self.numbers[which], codes=self.codes[which], row_numbers=self.row_numbers[which])

    def columns(self, which: Any) -> "Grid":
        return self.transpose().rows(which).transpose()

    def transpose(self) -> "Grid":
        return replace(
            self,
            numbers=self.numbers.T,
            codes=self.codes.T,
            row_numbers=self.column_numbers,
            column_numbers=self.row_numbers,
            transposed=not self.transposed,
        )

    def crop(self, cells: str) -> "Grid":
        left, top, right, bottom = CELL_RANGE.findall(cells)[0]
        part = self.rows(slice(int(top or 1) - 1, int(bottom) if bottom else None))
        part = part.columns(slice(column_number(left) - 1, column_number(right)))
        if not part.is_filled.any():
            raise UserError(f"the cells {cells} are empty. Check `cells`.")
        return part


def columns_of(rows: Sequence[Sequence[Any]], width: int = 0) -> list[NDArray]:
    width = max([width, *map(len, rows)])
    limits.TABLE_CELLS.check(len(rows) * width)
    cells = np.full((len(rows), width), "", dtype=object)
    for index, row in enumerate(rows):
        cells[index, : len(row)] = row
    return list(cells.T)


def letters(column: int) -> str:
    return letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column else ""


def column_number(column_letters: str) -> int:
    return reduce(lambda total, letter: total * 26 + ord(letter) - ord("A") + 1, column_letters, 0)


def _as_text(cell: object) -> str:
    text = str(cell).strip(_INVISIBLE)
    return text.upper() if text.lower() in ("true", "false") else text


def _read_numbers(texts: list[str], decimal: str | None) -> tuple[Floats, frozenset[int]]:
    """Each text's value under the file's decimal mark, and the texts whose value the file leaves open."""
    if decimal:
        return np.array([words.number(text, decimal) for text in texts]), frozenset()
    marks = words.decimal_marks(texts)
    values = np.array([words.number(text, "," if marks == {","} else ".") for text in texts])
    if len(marks) == 1:
        return values, frozenset()
    unclear = set()
    for code, text in enumerate(texts):
        # A point alone is a decimal point, unless the file also holds decimal commas.
        if re.search("[.,]" if marks else ",", text) and (other := words.number(text, ",")) == other:
            if np.isnan(values[code]):
                values[code] = other
            elif values[code] != other:
                unclear.add(code)
    return values, frozenset(unclear)

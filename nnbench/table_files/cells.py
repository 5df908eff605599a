"""Reads the text of a cell, and holds a file's cells as a grid, before it is known which of them are the table."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from math import nan
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nnbench import limits
from nnbench.arrays import Floats, Indices, Mask
from nnbench.errors import UserError
from nnbench.table_files.keys import CELL_RANGE

_INVISIBLE = " \t\r\n\u00a0\u3000\u200b\u200e\u200f\ufeff\x1a\x00"
_NO_NUMBER = re.compile(r"[-–—/\\.?]+|na|n[./]a\.?|nan|null|missing|#[\w/]+[!?]?|缺失|空", re.IGNORECASE)
BELOW_LIMIT = re.compile(r"[<≤＜].*\d|未检出|未检测到|n\.?d\.?|bdl|<?lo[dq]|痕量|trace", re.IGNORECASE)

_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_FORMATTED = re.compile(r"([+-]?)[$€£¥]? ?([+-]?)([\d.,][\d.,' ]*?)(?:[eEdD]([+-]?\d{1,3}))? ?(%?)[$€£¥]?", re.ASCII)
_WELL = re.compile(r"\d+[dD]\d+")  # Fortran writes its exponent D only with a point or a sign
_DIGITS = {
    ".": re.compile(r"(\d+|[1-9]\d{0,2}([,' ]\d{3})+)(\.\d*)?|\.\d+"),
    ",": re.compile(r"(\d+|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?|,\d+"),
}


def number(word: str, decimal: str) -> float:
    """Return the value of `1.5e3`, `1 234,5`, `12%`, `(7)` or `¥40`; NaN if it is no number with that decimal mark."""
    if decimal == "." and _PLAIN.fullmatch(word):
        return float(word)
    if len(word) > 40 or _WELL.fullmatch(word):
        return nan
    word = unicodedata.normalize("NFKC", word).replace("−", "-").replace("’", "'")
    if word[:1] + word[-1:] == "()":
        word = "-" + word[1:-1]
    match = _FORMATTED.fullmatch(word)
    if not match or (match[1] and match[2]) or not _DIGITS[decimal].fullmatch(match[3]):
        return nan
    digits = re.sub(rf"[^\d{decimal}]", "", match[3]).replace(",", ".")
    # Shifting the exponent, not dividing, gives 12.3% the very float that a spreadsheet stores.
    exponent = int(match[4] or 0) - (2 if match[5] else 0)
    return float(f"{match[1]}{match[2]}{digits}e{exponent}")


def any_number(word: str) -> float:
    """Return the word's value with a decimal point if that is possible, else with a decimal comma, and else NaN."""
    value = number(word, ".")
    return number(word, ",") if value != value and ("," in word or "." in word) else value


def decimal_marks(words: Iterable[str]) -> set[str]:
    """Return the decimal marks that some word proves: `1,5` proves the comma, and `1,234` proves nothing."""
    marks = set()
    for word in words:
        if "," in word or ("." in word and "." not in marks):
            readable = [mark for mark in ".," if (value := number(word, mark)) == value]
            if len(readable) == 1:
                marks.add(readable[0])
    return marks


def spell(value: float) -> str:
    """Return a number's text as a label or a name would have it: 2, not 2.0."""
    return repr(float(value) + 0.0).removesuffix(".0")


def plain(name: str) -> str:
    """Normalise a name, so that blanks, character width, composed accents and a final full stop make no difference."""
    return "".join(unicodedata.normalize("NFKC", name).split()).rstrip(".。") or name


def fold(name: str) -> str:
    """Normalise a name as `plain` does, and also its letter case."""
    return plain(name).casefold()


def letters(column: int) -> str:
    """Return a spreadsheet's letters for a column's number from 1: A for 1, and AA for 27."""
    return letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column else ""


def column_number(column_letters: str) -> int:
    """Return the number from 1 of a spreadsheet's column: 1 for A, and 27 for AA."""
    return reduce(lambda total, letter: total * 26 + ord(letter) - ord("A") + 1, column_letters, 0)


def _as_text(cell: object) -> str:
    """Return `str(cell)` in NFC, without blanks or invisible marks at its ends. "true" and "false" get capitals."""
    text = unicodedata.normalize("NFC", str(cell).strip(_INVISIBLE))
    return text.upper() if text.lower() in ("true", "false") else text


@dataclass(frozen=True)
class Grid:
    """A rectangle of cells. Each may have a number, a text that it was written as, both or neither."""

    numbers: Floats  # (rows, columns); NaN where a cell holds no number
    codes: NDArray[np.int32]  # (rows, columns) into `texts`; 0 where a cell did not come as text
    texts: list[str]
    marks: set[str]  # the decimal marks that were given, or that some cell proves
    row_numbers: Indices  # where each row and column stands in the file, from 1
    column_numbers: Indices
    transposed: bool = False
    workbook: bool = False
    found: dict[str, Any] = field(default_factory=dict)  # the keys that would read the file this way
    line_lengths: Indices | None = None  # of a text file: the cells in each of its rows
    reread: Callable[[int], NDArray] | None = None  # of a long text file: a column as it was written

    @classmethod
    def of_cells(cls, cells: NDArray, decimal: str | None = None) -> "Grid":
        """Build a grid from a 2-D array of numbers or objects. Without `decimal`, the texts show the mark."""
        return cls.of_blocks(cells.shape, [(np.s_[:, :], cells)], decimal)

    @classmethod
    def of_blocks(cls, shape: tuple[int, ...], blocks: Iterable[tuple[Any, NDArray]], decimal: str | None) -> "Grid":
        """Build a grid from blocks, each a slice of the grid with its cells: an array of numbers, or of any objects."""
        limits.TABLE_CELLS.check(shape[0] * shape[1])
        numbers, codes = np.empty(shape, order="F"), np.zeros(shape, np.int32, order="F")
        index = {"": 0}
        for place, cells in blocks:
            if cells.dtype.kind in "fiu":
                numbers[place] = cells
                continue
            types = np.frompyfunc(type, 1, 1)(cells)
            is_number = np.equal(types, float) | np.equal(types, int)  # type: ignore[call-overload]
            numbers[place] = nan
            numbers[place][is_number] = cells[is_number]
            which, distinct = pd.factorize(cells[~is_number])
            lookup = [index.setdefault(_as_text(cell), len(index)) for cell in distinct]
            codes[place][~is_number] = np.array([*lookup, 0])[which]
        grid = cls(numbers, codes, list(index), set(), np.arange(shape[0]) + 1, np.arange(shape[1]) + 1)
        return grid.with_marks({decimal} if decimal else decimal_marks(index))

    def with_marks(self, marks: set[str]) -> "Grid":
        """Return the grid with its texts read as numbers: with the one decimal mark, or else each as it can be."""
        values = np.array([number(text, *marks) if len(marks) == 1 else any_number(text) for text in self.texts])
        return replace(self, numbers=np.where(self.codes > 0, values[self.codes], self.numbers), marks=marks)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.numbers.shape

    @cached_property
    def is_number(self) -> Mask:
        """A mask of the cells that hold a number, or a text that reads as one."""
        return ~np.isnan(self.numbers)

    @cached_property
    def is_filled(self) -> Mask:
        """A mask of the cells that hold a number or any text."""
        return self.is_number | (self.codes > 0)

    @cached_property
    def is_word(self) -> Mask:
        """Return a mask of the texts that are neither a number nor a way to write that a number is missing."""
        return self.matching(lambda text: not _NO_NUMBER.fullmatch(text), self.is_filled & ~self.is_number)

    def matching(self, test: Callable[[str], object], among: Mask) -> Mask:
        """Return a mask of those of the cells `among` whose text passes the test."""
        passes = among.copy(order="K")
        if among.any():
            which, codes = pd.factorize(self.codes[among])
            passes[among] = np.array([bool(test(self.texts[code])) for code in codes.tolist()])[which]
        return passes

    def text(self, row: int | np.integer, column: int) -> str:
        """Return a cell's text, or "" if it is empty. A number that kept no text is spelt anew, as 2 for 2.0."""
        if self.codes[row, column] or not self.is_number[row, column]:
            return self.texts[self.codes[row, column]]
        return spell(self.numbers[row, column])

    def written(self, column: int) -> list[str]:
        """Return a column's cells as they were written, as far as the file's format keeps that."""
        values, codes = self.numbers[:, column], self.codes[:, column]
        bare = self.is_number[:, column] & (codes == 0)
        if self.reread and bare.any() and not self.transposed:  # worth the time if 1.10 or 007 may have been lost
            spelt = np.flatnonzero(self.is_number[:, column] & ~bare)[:200].tolist()
            if (values[bare] != np.floor(values[bare])).any() or any(
                self.texts[codes[row]] != spell(values[row]) for row in spelt
            ):
                return [_as_text(cell) for cell in self.reread(self.column_numbers[column] - 1)[self.row_numbers - 1]]
        cells = np.array([self.texts[code] for code in codes.tolist()], dtype=object)
        which, distinct = pd.factorize(values[bare])
        cells[bare] = np.array([spell(value) for value in distinct.tolist()], dtype=object)[which]
        return cells.tolist()

    def address(self, row: int, column: int) -> str:
        """Return where a cell stands in the file, in words for a message."""
        down, across = self.row_numbers[row], self.column_numbers[column]
        if self.transposed:
            down, across = across, down
        return f"cell {letters(across)}{down} (row {down}, column {across})"

    def rows(self, which: Any) -> "Grid":
        """Return a grid of the rows that a mask, slice or indices select. They keep their numbers in the file."""
        if isinstance(which, np.ndarray) and which.dtype == bool and which.all():
            return self
        return replace(self, numbers=self.numbers[which], codes=self.codes[which], row_numbers=self.row_numbers[which])

    def columns(self, which: Any) -> "Grid":
        """Return a grid of the columns that a mask, slice or indices select. They keep their numbers in the file."""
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
        """Return the part of the grid in a range such as B2:F41, and refuse an empty one."""
        left, top, right, bottom = CELL_RANGE.findall(cells)[0]
        part = self.rows(slice(int(top or 1) - 1, int(bottom) if bottom else None))
        part = part.columns(slice(column_number(left) - 1, column_number(right)))
        if not part.is_filled.any():
            raise UserError(f"the cells {cells} are empty. Check `cells`.")
        return part

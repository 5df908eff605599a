"""Delimited text to a grid."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import pandas as pd
from numpy.typing import NDArray

from nnbench import files, limits
from nnbench.data.tables import words
from nnbench.data.tables.grid import Grid, columns_of
from nnbench.data.tables.reading import Reading
from nnbench.errors import UserError

_SEPARATORS = "\t;,|，"
_BLANK = " "
_TOP_ROWS = 500  # these hold all titles and headers; the rest can go to pandas' fast reader
_LINE = re.compile(r"[^\r\n]*(\r\n?|\n)|[^\r\n]+")
_TWO_NUMBERS = re.compile(r"[-+.\d]\S*\s+[-+.\d]*\d(\s|$)")


def read_text(raw: bytes, reading: Reading, *, verbatim: bool) -> Grid:
    """With `verbatim`, every cell also keeps its spelling, which is slower."""
    text = files.decode(raw, reading.encoding)
    separator = reading.separator or _find_separator([line[0] for line in islice(_LINE.finditer(text), 100)])
    lines = _Lines(text)
    records = _records(lines, separator)
    top = list(islice(records, _TOP_ROWS))
    width = max(map(len, top), default=0)
    rest = text[lines.end :].encode()
    marks = words.decimal_marks({cell.strip() for row in top for cell in row}) if rest else set()
    decimal = reading.decimal or ("," if marks == {","} else ".")
    if rest and not verbatim and len(marks) < 2 and (bulk := _read_bulk(rest, separator, decimal, width)):
        grid = Grid.of_columns(list(zip(columns_of(top), bulk, strict=True)), reading.decimal)
    else:
        grid = Grid.of_rows([*top, *records], reading.decimal)
    return replace(grid, separator=separator)


class _Lines:
    """The lines of a text, and how far they have been read."""

    def __init__(self, text: str) -> None:
        self._text, self.end = text, 0

    def __iter__(self) -> Iterator[str]:
        for line in _LINE.finditer(self._text):
            self.end = line.end()
            yield line[0]


def _records(lines: Iterable[str], separator: str, *, strict: bool = True) -> Iterator[list[str]]:
    if separator == _BLANK:
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    cells = last_line = 0
    try:
        for record in reader:
            cells, last_line = cells + len(record), reader.line_num
            limits.TABLE_CELLS.check(cells)
            yield record
    except csv.Error as error:
        raise UserError(
            f"line {last_line + 1} cannot be read ({error}). Check its quotation marks."
        ) from None


def _find_separator(lines: list[str]) -> str:
    """Of the separators that cut most lines alike, the one that leaves the largest share of numbers."""

    def regular_cells(separator: str) -> list[str]:
        rows = [row for row in _records(lines, separator, strict=False) if any(row)]
        rows = rows[len(rows) // 3 :]  # titles come first
        if not rows:
            return []
        width, alike = Counter(map(len, rows)).most_common(1)[0]
        enough = width > 1 and alike > len(rows) / 2
        return [cell.strip() for row in rows if len(row) == width for cell in row][:2000] if enough else []

    def numeric_share(separator: str) -> float:
        readable = [any((x := words.number(cell, mark)) == x for mark in ".,") for cell in cut[separator]]
        return sum(readable) / len(readable)

    cut = {separator: cells for separator in _SEPARATORS + _BLANK if (cells := regular_cells(separator))}
    explicit = [separator for separator in cut if separator != _BLANK]
    if not explicit:
        return _BLANK if cut else max(",;\t", key="".join(lines).count)
    best = max(explicit, key=numeric_share)
    # Blanks win only where the other separator leaves runs of numbers in one cell.
    runs = any(_TWO_NUMBERS.match(cell) for cell in cut[best])
    return _BLANK if _BLANK in cut and runs and numeric_share(_BLANK) > numeric_share(best) else best


def _read_bulk(rest: bytes, separator: str, decimal: str, width: int) -> list[NDArray] | None:
    """The columns of regular lines; None leaves anything irregular to the reader that can name the line."""
    if separator == decimal or not separator.isascii() or not width:
        return None
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # mixed columns are read cell by cell
            frame = pd.read_csv(
                io.BytesIO(rest),
                sep=r"\s+" if separator == _BLANK else separator,
                decimal=decimal,
                names=range(width),
                index_col=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=[""],
                nrows=limits.TABLE_CELLS.most // width + 1,
            )
    except (ValueError, pd.errors.ParserWarning):
        return None
    limits.TABLE_CELLS.check(frame.size)
    return [column.to_numpy() for _, column in frame.items()]

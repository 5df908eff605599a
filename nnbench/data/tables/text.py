"""Delimited text to a grid."""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import pandas as pd
from numpy.typing import NDArray

from nnbench import files, limits
from nnbench.data.tables import words
from nnbench.data.tables.grid import Grid, columns_of
from nnbench.data.tables.reading import Reading
from nnbench.errors import UserError

_SEPARATORS = "\t;,|，"
_BLANK = " "
_TOP_LINES = 500  # these hold all titles and headers; the rest can go to pandas' fast reader
_TWO_NUMBERS = re.compile(r"[-+.\d]\S*\s+[-+.\d]*\d(\s|$)")


def read_text(path: Path, raw: bytes, reading: Reading, *, verbatim: bool) -> Grid:
    """With `verbatim`, every cell also keeps its spelling, which is slower."""
    with files.open_text(raw, reading.encoding) as text:
        lines = list(islice(text, _TOP_LINES))
        separator = reading.separator or _find_separator(lines[:100])
        # A quoted line break would make lines and rows differ.
        if len(lines) == _TOP_LINES and not verbatim and not any(line.count('"') % 2 for line in lines):
            top = list(_records(lines, separator))
            width = max(map(len, top))
            limits.TABLE_CELLS.check((raw.count(b"\n") or raw.count(b"\r")) * width)
            marks = words.decimal_marks({cell.strip() for row in top for cell in row})
            decimal = reading.decimal or ("," if marks == {","} else ".")
            if len(marks) < 2 and (bulk := _read_bulk(path, text.encoding, separator, decimal, width)):
                grid = Grid.of_columns(list(zip(columns_of(top), bulk, strict=True)), reading.decimal)
                return replace(grid, separator=separator)
        rows = list(_records(chain(lines, text), separator))
    return replace(Grid.of_rows(rows, reading.decimal), separator=separator)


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
        raise UserError(f"line {last_line + 1} cannot be read ({error}). Check its quotation marks.") from None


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


def _read_bulk(path: Path, encoding: str, separator: str, decimal: str, width: int) -> list[NDArray] | None:
    """The columns of regular lines; None leaves anything irregular to the reader that can name the line."""
    if separator == decimal or not separator.isascii() or not width:
        return None
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # mixed columns are read cell by cell
            frame = pd.read_csv(
                path,
                encoding=encoding,
                compression=None,
                skiprows=_TOP_LINES,
                sep=r"\s+" if separator == _BLANK else separator,
                decimal=decimal,
                names=range(width),
                index_col=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=[""],
            )
    except (ValueError, pd.errors.ParserWarning):
        return None
    return [column.to_numpy() for _, column in frame.items()]

"""Delimited text to a grid. pandas is the one parser; this file only tells it the separator and the width."""

import io
import re
import warnings
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

import chardet
import numpy as np
import pandas as pd

from nnbench import limits
from nnbench.data.tables.cells import Grid, any_number, decimal_marks
from nnbench.data.tables.keys import Reading
from nnbench.errors import UserError

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252"]
_SEPARATORS = "\t;,|，"
_BLANK = " "
_TOP_ROWS = 300  # these hold all titles and headers, and come as text; below them plain numbers come as numbers
_QUOTED = "\x01"  # stands for a quoted cell while cells are counted
_TWO_NUMBERS = re.compile(r"[-+.\d]\S*\s+[-+.\d]*\d(\s|$)")
_OTHER_FORMATS = {
    r"\A\s*<(!doctype|html|table|\?xml|meta|head|body)": "a web page or XML, not a table of cells. Open it in Excel "
    "and save it as .xlsx",
    r"^@relation\s": "an ARFF file. Open it in Weka and save it as CSV",
}


def read_text(raw: bytes, reading: Reading, *, verbatim: bool) -> Grid:
    """With `verbatim` every cell comes as text, which is slower."""
    text, encoding = _decode(raw, reading.encoding)
    for pattern, what in _OTHER_FORMATS.items():
        if re.search(pattern, text[:100_000], re.IGNORECASE | re.MULTILINE):
            raise UserError(f"is {what}.")
    if not text or text.isspace():
        raise UserError("is empty. Check that it is the right file.")
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    separator = reading.separator or _find_separator(text)
    lengths = np.array(_line_lengths(text, separator))
    limits.TABLE_CELLS.check(len(lengths) * int(lengths.max()))
    found = {"separator": {"\t": "tab", _BLANK: "blank"}.get(separator, separator)}
    found |= {} if encoding.startswith("utf") or raw.isascii() else {"encoding": encoding}
    if not separator.isascii():  # the parser takes one byte
        text, separator = text.replace(separator, "\x1f"), "\x1f"
    parse = partial(_parse, text.encode(errors="replace"), separator, int(lengths.max()))
    top = parse(dtype=str, low_memory=False, nrows=None if verbatim else _TOP_ROWS).to_numpy(object)
    if verbatim or len(lengths) <= _TOP_ROWS or len(top) < _TOP_ROWS:
        return replace(Grid.of_cells(top, reading.decimal), found=found, line_lengths=lengths)
    # Unless the top proves one decimal mark, every cell with a mark must come as text, to be judged with the rest.
    marks = {reading.decimal} if reading.decimal else decimal_marks({cell.strip() for cell in top.flat})
    mark = min(marks) if len(marks) == 1 and separator not in marks else "\x02"
    rest = parse(skip=_TOP_ROWS, decimal=mark, na_values=[""])
    blocks = [(np.s_[:_TOP_ROWS], top), *((np.s_[_TOP_ROWS:, k], rest[str(k)].to_numpy()) for k in range(top.shape[1]))]
    grid = Grid.of_blocks((_TOP_ROWS + len(rest), top.shape[1]), blocks, reading.decimal)
    return replace(
        grid, found=found, line_lengths=lengths, reread=lambda k: parse(dtype={str(k): object})[str(k)].to_numpy()
    )


def _decode(raw: bytes, encoding: str | None) -> tuple[str, str]:
    words = raw.translate(None, b"0123456789")  # digits would drown the few words, and make Größe Chinese
    encoding = encoding or chardet.detect(words, include_encodings=_ENCODINGS, max_bytes=len(words) + 1)["encoding"]
    try:
        return raw.decode(encoding or "utf-8").removeprefix("\ufeff"), (encoding or "utf-8").lower()
    except UnicodeError:
        raise UserError(f"is not text in {encoding or 'UTF-8'}. Save it as UTF-8, or give its `encoding`.") from None


def _parse(content: bytes, separator: str, width: int, skip: int = 0, **options: Any) -> pd.DataFrame:
    first_line = separator.join(map(str, range(width))).encode() + b"\n"  # gives short rows their full width
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # mixed columns are read cell by cell
            reader = pd.read_csv(
                io.BytesIO(first_line + content),
                sep=r"\s+" if separator == _BLANK else separator,
                index_col=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,
                iterator=True,
                **options,
            )
            if skip:
                reader.read(skip)
            return reader.read(options.get("nrows"))
    except (ValueError, StopIteration, pd.errors.ParserWarning) as error:
        raise UserError(f"cannot be read ({str(error).strip()}). Check its quotation marks and `separator`.") from None


def _opening_quote(separator: str) -> str:
    edge = r" \t\n" if separator == _BLANK else re.escape(separator) + r"\n"
    return rf'"(?:(?<![^{edge}]")|(?<=[{edge}] "))'


def _without_quoted(text: str, separator: str) -> str:
    return re.sub(_opening_quote(separator) + r'[^"]*+(?:""[^"]*+)*+"', _QUOTED, text) if '"' in text else text


def _line_lengths(text: str, separator: str) -> list[int]:
    """The cells in each row. A quotation mark that is left open would swallow rows, so it is refused."""
    if '"' in text:
        text = _without_quoted(text, separator)
        for pattern in (_opening_quote(separator), rf"{_QUOTED}[^\s{re.escape(separator)}]"):
            if stray := re.search(pattern, text):
                line = text.count("\n", 0, stray.start()) + 1
                raise UserError(f"line {line} cannot be read. Check its quotation marks.")
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    return [len(line.split()) or 1 if separator == _BLANK else line.count(separator) + 1 for line in lines]


def _find_separator(text: str) -> str:
    """Of the separators that cut most lines alike, the one that leaves the largest share of numbers."""
    top = re.match(r"(.*\n?){100}", text)[0]  # type: ignore[index]

    def regular_cells(separator: str) -> list[str]:
        lines = [line for line in _without_quoted(top, separator).split("\n") if line.strip(separator + " \t")]
        rows = [line.split(None if separator == _BLANK else separator) for line in lines[len(lines) // 3 :]]
        width, alike = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
        enough = width > 1 and alike > len(rows) / 2
        return [cell.strip() for row in rows if len(row) == width for cell in row[:100]][:2000] if enough else []

    def numeric_share(separator: str) -> float:
        return float(np.mean([cell == _QUOTED or not np.isnan(any_number(cell)) for cell in cut[separator]]))

    cut = {separator: cells for separator in _SEPARATORS + _BLANK if (cells := regular_cells(separator))}
    explicit = [separator for separator in cut if separator != _BLANK]
    if not explicit:
        return _BLANK if cut else max(",;\t", key=top.count)
    best = max(explicit, key=numeric_share)
    # Blanks win only where the other separator leaves runs of numbers in one cell.
    runs = any(_TWO_NUMBERS.match(cell) for cell in cut[best])
    return _BLANK if _BLANK in cut and runs and numeric_share(_BLANK) > numeric_share(best) else best

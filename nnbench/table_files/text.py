"""Reads delimited text into a grid. pandas is the one parser; this file finds the separator and row lengths."""

import io
import re
import warnings
from collections import Counter
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nnbench import limits
from nnbench.arrays import Indices
from nnbench.errors import UserError
from nnbench.table_files.cells import Grid, any_number, decimal_marks, number
from nnbench.table_files.dates.spellings import looks_like_date
from nnbench.table_files.decoding import decode
from nnbench.table_files.keys import Layout, Reading

_SEPARATORS = "\t;,|，"
_BLANK = " "
_NAMES = {"\t": "tab", _BLANK: "blank"}
_TOP_ROWS = 300  # these hold all titles and headers, and come as text; below them plain numbers come as numbers
_REREAD_BLOCKS = 3  # of columns; one column at a time would parse a wide file again and again
_JUDGED_CELLS = 2000  # to find the separator
_NUMBER_AFTER_DATE = re.compile(r"\d[-/.:]\d\S*\s+[-+]?[\d.,]+(\s|$)")
_QUOTED = "\x01"  # stands for a quoted cell while cells are counted
_TWO_NUMBERS = re.compile(r"[-+.\d]\S*\s+[-+.\d]*\d(\s|$)")
_OTHER_FORMATS = {
    r"\A\s*<(!doctype|html|table|\?xml|meta|head|body)": "a web page or XML, not a table of cells. Open it in Excel "
    "and save it as .xlsx",
    r"^@relation\s": "an ARFF file. Open it in Weka and save it as CSV",
}


def read_text(raw: bytes, reading: Reading, like: Layout, *, verbatim: bool) -> Grid:
    """Return a text file's cells. With `verbatim`, every cell keeps its text, which is slower.

    `like` is the layout of the training table, whose encoding and separator are preferred where they fit.
    """
    text, encoding = decode(raw, reading.encoding, like.encoding)
    for pattern, what in _OTHER_FORMATS.items():
        if re.search(pattern, text[:100_000], re.IGNORECASE | re.MULTILINE):
            raise UserError(f"is {what}.")
    if not text or text.isspace():
        raise UserError("is empty. Check that it is the right file.")
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    separator = reading.separator or _find_separator(text, reading.decimal, like)
    reading_keys = {"separator": _NAMES.get(separator, separator)}
    reading_keys |= {} if encoding.startswith("utf") or raw.isascii() else {"encoding": encoding}
    if not separator.isascii():  # the parser takes one byte
        text, separator = text.replace(separator, "\x1f"), "\x1f"
    text = _without_padding(text, separator)
    lengths = _line_lengths(text, separator)
    shape = len(lengths), int(lengths.max())
    limits.TABLE_CELLS.check(shape[0] * shape[1])
    top = _as_written(text, separator, lengths, len(lengths) if verbatim else _TOP_ROWS)
    if len(top) == len(lengths):
        return replace(Grid.of_cells(top, reading.decimal), found=reading_keys, line_lengths=lengths)
    # Unless the top proves one decimal mark, every cell with a mark must come as text, to be judged with the rest.
    marks = {reading.decimal} if reading.decimal else decimal_marks({cell.strip() for cell in top.flat})
    mark = min(marks) if len(marks) == 1 and separator not in marks else "\x02"
    parse = partial(_parse, text, separator, shape[1])
    rest = parse(skip=_TOP_ROWS, decimal=mark, na_values=[""])
    blocks = [(np.s_[:_TOP_ROWS], top), *((np.s_[_TOP_ROWS:, k], rest[str(k)].to_numpy()) for k in range(shape[1]))]
    grid = Grid.of_blocks(shape, blocks, reading.decimal)
    width = -(-shape[1] // _REREAD_BLOCKS)

    @lru_cache(maxsize=1)
    def block_as_written(block: int) -> pd.DataFrame:
        return parse(dtype=object, usecols=range(shape[1])[block * width : (block + 1) * width])

    return replace(
        grid, found=reading_keys, line_lengths=lengths, reread=lambda k: block_as_written(k // width)[str(k)].to_numpy()
    )


def _as_written(text: str, separator: str, lengths: Indices, rows: int) -> NDArray:
    """Return the first rows' cells as text.

    The parser is slow with many columns, so it gets them as one long column.
    """
    breaks_in_cells = text.count("\n") - len(lengths) if '"' in text else 0
    parts = _quoted(separator).split(_first_lines(text, rows + breaks_in_cells))
    parts[::2] = [part.replace(separator, "\n") for part in parts[::2]]
    present = np.arange(lengths.max()) < lengths[:rows, None]
    cells = np.full(present.shape, "", object)
    cells[present] = _parse("".join(parts), separator, 1, dtype=str, nrows=int(present.sum()))["0"].to_numpy(object)
    return cells


def _first_lines(text: str, count: int) -> str:
    return "".join(line[0] for line in islice(re.finditer(".*\n?", text), count))


def _parse(text: str, separator: str, width: int, skip: int = 0, **options: Any) -> pd.DataFrame:
    """Return the text's rows after the first `skip`, read by pandas into `width` columns named "0", "1" and so on.

    `options` go to `read_csv`. What it cannot read raises UserError.
    """
    first_line = separator.join(map(str, range(width))) + "\n"  # gives short rows their full width
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # mixed columns are read cell by cell
            reader = pd.read_csv(
                io.BytesIO((first_line + text).encode(errors="replace")),
                sep=separator,
                index_col=False,
                skip_blank_lines=False,
                skipinitialspace=separator != _BLANK,
                keep_default_na=False,
                iterator=True,
                **options,
            )
            if skip:
                reader.read(skip)
            return reader.read(options.get("nrows"))
    except (ValueError, StopIteration, pd.errors.ParserWarning) as error:
        raise UserError(f"cannot be read ({str(error).strip()}). Check its quotation marks and `separator`.") from None


def _without_padding(text: str, separator: str) -> str:
    """Return the text with no blank before an opening quotation mark, and with an end to its last line.

    If blanks are the separator, each run of them becomes one.
    """
    if separator == _BLANK:
        text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    elif '"' in text:
        text = re.sub(rf' (?<![^{re.escape(separator)}\n] ) *"', '"', text)
    return text if text.endswith("\n") else text + "\n"


def _quoted(separator: str, rest: str = r'[^"]*+(?:""[^"]*+)*+"') -> re.Pattern[str]:
    """Return a pattern for a quotation mark at the start of a cell, and the rest up to the mark that closes it."""
    return re.compile(rf'("(?<![^{re.escape(separator)}\n]"){rest})')


def _line_lengths(text: str, separator: str) -> Indices:
    """Return the number of cells in each row. A quotation mark left open would swallow rows, so it is refused."""
    if '"' in text:
        text = _quoted(separator).sub(_QUOTED, text)
        if stray := _quoted(separator, "").search(text) or re.search(rf"{_QUOTED}[^\s{re.escape(separator)}]", text):
            line = text.count("\n", 0, stray.start()) + 1
            raise UserError(f"line {line} cannot be read. Check its quotation marks.")
    return np.array([line.count(separator) for line in text.split("\n")[:-1]]) + 1


def _find_separator(text: str, decimal: str | None, like: Layout) -> str:
    """Return the separator that cuts most lines alike, explains the other candidates, and leaves the most values.

    A comma that is a decimal mark, or a blank within a date, is explained by the cell that holds it.
    """
    top = _first_lines(text, 100)
    known = {name: separator for separator, name in _NAMES.items()}.get(like.separator or "", like.separator)
    cuts = {each: cells for each in [*_SEPARATORS, _BLANK, known] if each and (cells := _regular_cells(top, each))}
    if "," in cuts and _is_one_column_with_commas(top, decimal or like.decimal):
        return ";"
    if known and known in cuts and len(cuts[known][0]) >= like.width - len(like.targets):
        return known
    explicit = [separator for separator in cuts if separator != _BLANK]
    if not explicit:
        return _BLANK if cuts else max(",;\t", key=top.count)

    def words(separator: str) -> list[str]:
        return [cell for row in cuts[separator] for cell in row if not _is_value(cell, decimal)]

    def share(cells: list[str], separator: str) -> float:
        return len(cells) / sum(map(len, cuts[separator]))

    def doubts(separator: str) -> tuple[bool, bool, float]:
        unexplained = [word for word in words(separator) if any(other in word for other in explicit)]
        not_in_header = separator not in top.lstrip().partition("\n")[0]
        return len(unexplained) > len(cuts[separator]) / 2, not_in_header, share(words(separator), separator)

    best = min(explicit, key=doubts)
    # Blanks win only where the other separator leaves runs of numbers in one cell.
    runs = _BLANK in cuts and any(map(_TWO_NUMBERS.match, words(best)))
    return _BLANK if runs and share(words(_BLANK), _BLANK) < share(words(best), best) else best


def _regular_cells(top: str, separator: str) -> list[list[str]]:
    """Return the cells of some lower lines if the separator cuts most of them into equally many, and else no rows."""
    unquoted = _quoted(separator).sub(_QUOTED, _without_padding(top, separator))
    lines = [line for line in unquoted.split("\n") if line.strip(separator + " \t")]
    rows = [line.split(separator) for line in lines[len(lines) // 3 :]]
    width, alike = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    if width < 2 or alike <= len(rows) / 2:
        return []
    return [[cell.strip() for cell in row] for row in rows if len(row) == width][: 1 + _JUDGED_CELLS // width]


def _is_value(cell: str, decimal: str | None) -> bool:
    """Return whether a cell is a number, a date or a time; or is quoted, so that no separator cuts it."""
    if cell == _QUOTED or not np.isnan(number(cell, decimal) if decimal else any_number(cell)):
        return True
    return looks_like_date(cell) and not re.search(rf"[{_SEPARATORS}]\S", cell) and not _NUMBER_AFTER_DATE.search(cell)


def _is_one_column_with_commas(top: str, decimal: str | None) -> bool:
    """Return whether each line is one number with a decimal comma, and the user or a header of one name says so."""
    first, *lines = top.strip().split("\n")
    if decimal == "." or ("," in first and (decimal is None or np.isnan(number(first, ",")))):
        return False
    return not any(np.isnan(number(line.strip(), ",")) for line in lines if line.strip())

"""Finding the table in a file: which way it lies, its titles, its header rows and its data rows."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from nnbench import files, limits
from nnbench.arrays import Mask
from nnbench.data.notes import Note
from nnbench.data.tables.cells import BELOW_LIMIT, Grid, any_number, fold, letters
from nnbench.data.tables.keys import Reading
from nnbench.data.tables.table import Table, about_rows
from nnbench.data.tables.text import read_text
from nnbench.data.tables.totals import without_totals
from nnbench.errors import UserError

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # instruments also write plain text as .xls
_TOP = 200  # rows in which to look for the start of the data
_MOST_HEADER_ROWS = 3
_TEXT_KEYS = ("encoding", "separator", "row_names")


@dataclass(frozen=True)
class Wanted:
    """What the caller will ask of the table. This settles what the cells alone leave open."""

    names: Sequence[str] = ()
    known: bool = False  # the names are those of a table read before, so that a number among them is no position
    complete: bool = False  # no column is used unless it is named
    every_row: bool = False  # all rows below the header are kept, with each cell as it was written
    totals: str | None = None


def read_table(path: Path, reading: Reading, wanted: Wanted) -> Table:
    raw = files.read_bytes(path, limits.TABLE_BYTES)
    if path.suffix.lower() == ".mat":
        from nnbench.data.tables.binary import read_matlab

        refuse_keys(reading, "a .mat file", "sheet", "cells", "header", "decimal", *_TEXT_KEYS)
        return _without_missing(read_matlab(raw, reading, wanted.names), reading.missing)
    if raw.startswith(_WORKBOOK_SIGNATURES) or path.suffix.lower() == ".xlsx":
        from nnbench.data.tables.binary import read_workbook

        refuse_keys(reading, "a workbook", "variables", *_TEXT_KEYS)
        grid = read_workbook(raw, reading)
    else:
        refuse_keys(reading, "a text file", "sheet", "variables")
        grid = read_text(raw, reading, verbatim=wanted.every_row)
    grid = grid.crop(reading.cells) if reading.cells else grid
    if not grid.is_filled.any():
        raise UserError("is empty. Check that it is the right file.")
    names = {fold(name) for name in wanted.names if wanted.known or not _is_position(name, grid)}
    turned = _lies_on_its_side(grid, names) if reading.transpose is None else reading.transpose
    if turned:  # without its titles, which would turn into columns
        grid = grid.rows(slice(int((grid.is_filled.sum(axis=1) > 1).argmax()), None)).transpose()
        grid = replace(grid, found=grid.found | {"transpose": True}, line_lengths=None)
    table = _find_table(grid, reading, wanted, names)
    table = replace(table, notes=(Note("transposed"),) * (turned and reading.transpose is None) + table.notes)
    return _without_missing(table, reading.missing)


def table_of_frame(frame: pd.DataFrame, reading: Reading) -> Table:
    """Every row is a sample. An index of dates, or one with a name, is a column too."""
    has_header = not isinstance(frame.columns, pd.RangeIndex)
    dated = isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex)
    if has_header and (dated or any(frame.index.names)) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index(allow_duplicates=True)
    if not frame.size:
        raise UserError("the table has no rows or no columns. Give at least one row.")
    if all(dtype.kind in "fiu" and isinstance(dtype, np.dtype) for dtype in set(frame.dtypes)):
        grid = Grid.of_cells(frame.to_numpy(dtype=float))
    else:
        blocks = [(np.s_[:, k], column.to_numpy(object, na_value=None)) for k, (_, column) in enumerate(frame.items())]
        grid = Grid.of_blocks(frame.shape, blocks, reading.decimal)
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    return _without_missing(Table(grid, _made_distinct(names), has_header=has_header), reading.missing)


def refuse_keys(reading: Reading, kind: str, *keys: str) -> None:
    for key in keys:
        if getattr(reading, key) is not None:
            raise UserError(f"`{key}` does not apply to {kind}. Remove it.")


def _is_position(name: str, grid: Grid) -> bool:
    return name.isdecimal() and len(name) < 10 and int(name) <= max(grid.column_numbers[-1], grid.shape[1])


def _without_missing(table: Table, missing: list[str] | None) -> Table:
    if not missing:
        return replace(table, missing=None if missing is None else ())
    grid, words = table.grid, set(map(fold, missing))
    absent = np.isin(grid.numbers, [any_number(word) for word in missing])
    absent |= grid.matching(lambda text: fold(text) in words, grid.is_filled & ~grid.is_number)
    grid = replace(grid, numbers=np.where(absent, np.nan, grid.numbers), codes=np.where(absent, 0, grid.codes))
    return replace(table, grid=grid, missing=tuple(missing))


def _lies_on_its_side(grid: Grid, names: set[str]) -> bool:
    """Do the names head rows, in a first column of distinct words, and stand in no header above the data?"""
    first = int(grid.is_filled.any(axis=0).argmax())
    rows = np.flatnonzero(grid.is_word[:50_000, first]).tolist()
    heads = [fold(grid.text(row, first)) for row in rows]
    if not names or len(rows) < 2 or not names <= set(heads) or len(set(heads)) < 0.9 * len(heads):
        return False
    top = grid.rows(slice(_TOP)).columns(slice(first + 1, None))
    if top.matching(lambda text: fold(text) in names, top.is_word).any():
        return False
    row = next(row for row, head in zip(rows, heads, strict=True) if head in names)
    opens_header = not grid.is_number[:row].any() and grid.is_number[row].sum() <= grid.is_word[row].sum()
    return len(names) > 1 or not opens_header


def _find_table(grid: Grid, reading: Reading, wanted: Wanted, names: set[str]) -> Table:
    header, filled = reading.header, grid.is_filled.any(axis=1)
    top = grid.rows(np.flatnonzero(filled)[:_TOP])
    start = _first_data_row(top, header, names)
    below = grid.row_numbers > (top.row_numbers[start - 1] if start else 0)
    rows = np.flatnonzero(filled & below)
    if not len(rows):
        raise UserError("has no data rows below its header. Check the file, or set `header`.")
    # In a single column an empty row is a missing value, unless the whole file is spaced out.
    gaps = grid.is_filled.any(axis=0).sum() == 1 and len(rows) > 0.6 * (rows[-1] - rows[0] + 1)
    body = grid.rows(slice(rows[0], rows[-1] + 1) if gaps or rows[-1] - rows[0] + 1 == len(rows) else rows)
    if not (reading.cells or grid.transposed):
        _refuse_second_table(top.rows(slice(start)), body, beside=not wanted.complete)
    notes: list[Note] = []
    if not wanted.every_row:
        body, notes = without_totals(body, top.rows(slice(start)), wanted.totals)
    found: dict[str, object] = {"totals": "drop"} if any(note.kind == "totals" for note in notes) else {}
    if start and header is not False and _has_row_names(top.rows(slice(start - 1, start)), body, reading.row_names):
        top = replace(top, numbers=np.roll(top.numbers, 1, axis=1), codes=np.roll(top.codes, 1, axis=1))
        notes, found = [*notes, Note("row_names")], found | {"row_names": True}
        heads = [start - 1]
    else:
        heads = [] if header is not None and not header else _header_rows(top, start, body, forced=bool(header))
    used = body.is_filled.any(axis=0) | top.is_filled[heads[-1:]].any(axis=0)
    body, top = body.columns(used), top.columns(used)
    _check_row_lengths(body, np.asarray(top.is_filled[heads].any(axis=0)))
    if len(heads) > 1:
        notes.append(about_rows("header_rows", top.row_numbers[heads]))
    if start > len(heads):
        notes.append(about_rows("title_rows", top.row_numbers[: start - len(heads)]))
    found |= {"header": int(top.row_numbers[heads[-1]]) if heads else False}
    found |= {"decimal": ","} if body.marks == {","} else {}
    lines = [[" ".join(top.text(row, k).split()) for k in range(top.shape[1])] for row in heads]
    return replace(_name_columns(replace(body, found=body.found | found), lines, names), notes=tuple(notes))


def _first_data_row(top: Grid, header: bool | int | None, names: set[str]) -> int:
    if header and header is not True:
        if header not in top.row_numbers:
            raise UserError(f"row {header} is empty or too far down to be the header. Check `header`.")
        return int(np.searchsorted(top.row_numbers, header)) + 1
    bulk = slice(top.shape[0] // 2, None)
    numeric = top.is_number[bulk].sum(axis=0) >= np.maximum(top.is_word[bulk].sum(axis=0), 1)
    filled = top.is_filled.sum(axis=1)
    wide = filled >= 0.8 * np.median(filled[bulk])
    full = wide | (filled == top.shape[1] - 1) & (filled > 1) & (top.found.get("separator") == "blank")  # as in R

    def holds_names(row: int) -> bool:
        cells = {fold(top.text(row, k)) for k in np.flatnonzero(top.is_filled[row]).tolist()}
        by_word = any(np.isnan(any_number(name)) for name in cells & names)
        return header is not False and (by_word or bool(names and names <= cells))

    if not numeric.any():  # only words: a header is a row whose words do not come again
        start = int(full.argmax())
        unique = not (top.codes[start + 1 :] == top.codes[start]).any()
        return start + int(unique or holds_names(start) if header is None else header)
    numbers, strays = top.is_number[:, numeric].sum(axis=1), top.is_word[:, numeric].sum(axis=1)
    like_data = (numbers >= strays) & ((numbers > 0) | (filled > 1))
    whole_samples = like_data & wide & (numbers > 0)
    start = int(whole_samples.argmax())
    # Details such as "Station, 12" can look like samples, but they stand above the names.
    heads = [row for row in range(top.shape[0]) if row < start or (row < 30 and not numbers[row])]
    named = next((row for row in heads if full[row] and holds_names(row)), None)
    if named and named > start and not holds_names(start) and whole_samples[named:].any():
        start = named + int(whole_samples[named:].argmax())
    elif named is not None and named >= start:
        named = None
    worded = np.flatnonzero(full & (numbers == 0)).min(initial=start) if named is None else named
    samples = top.codes[start:][numbers[start:] > 0]

    def is_sample(row: int) -> bool:
        if row <= worded:  # a short first row with a word among its numbers is a remark
            return bool(like_data[row] and row != named and (full[row] or not strays[row] or not like_data[:row].all()))
        # Below the names, anything that samples have makes a sample: a number, a label, or "not detected".
        labels, others = top.is_word[row] & ~numeric, np.flatnonzero(top.is_word[row] & numeric).tolist()
        recurs = labels.any() and (samples[:, labels] == top.codes[row, labels]).any(axis=0).all()
        return bool(
            numbers[row] or recurs or not others or any(BELOW_LIMIT.fullmatch(top.text(row, k)) for k in others)
        )

    while start and is_sample(start - 1):
        start -= 1
    if header is not None and not header:
        return 0 if full[:start].all() else start
    if full[:start].any():
        unclear = numbers[start - 1] and wide[start - 1] and not full[: start - 1].any() and not holds_names(start - 1)
        row = start - 1
    elif header or holds_names(start) or _is_numbered_by_pandas(top, start):
        return start + 1
    else:
        unclear, row = _may_be_names(top, start), start
    if unclear and header is None:
        raise UserError(
            f"row {top.row_numbers[row]} holds numbers, and may be the names of the columns or a sample. Set "
            "`header: true` or `header: false`."
        )
    return start


def _is_numbered_by_pandas(top: Grid, row: int) -> bool:
    """The names 0, 1, 2 above fractions."""
    counted = top.numbers[row, top.is_filled[row]]
    fractions = (np.nan_to_num(top.numbers[row + 1 :], posinf=0, neginf=0) % 1 != 0).any(axis=0)
    return bool(len(counted) > 2 and (counted == np.arange(len(counted))).all() and fractions.mean() > 0.5)


def _may_be_names(top: Grid, row: int) -> bool:
    """Years or wavelengths: numbers that run one way, evenly or far from their columns, as the next row's do not."""
    given = np.isfinite(top.numbers[row])
    values, rest = top.numbers[row, given], top.numbers[row + 1 :, given]
    steps = np.diff(values)
    if len(values) < 3 or len(rest) < 2 or not ((steps > 0).all() or (steps < 0).all()):
        return False
    with np.errstate(invalid="ignore"):
        low, high = np.fmin.reduce(rest), np.fmax.reduce(rest)
        outside = (values < low) | (values > high)
        far = (values < 3 * low - 2 * high) | (values > 3 * high - 2 * low)
        even = np.ptp(steps) == 0 and np.ptp(np.diff(rest[0])) != 0
    return bool((even and (outside.any() or len(values) > 3)) or (len(rest) > 4 and far.mean() > 0.7))


def _header_rows(top: Grid, start: int, body: Grid, *, forced: bool) -> list[int]:
    """The rows right above the data that are more than a title."""
    used, blanks = body.is_filled.any(axis=0), top.found.get("separator") == "blank"
    rows: list[int] = []
    for row in reversed(range(max(start - _MOST_HEADER_ROWS, 0), start)):
        cells = int(top.is_filled[row, used].sum())
        if blanks:  # words of a title fall into columns by chance
            fits = top.is_filled[row].sum() == used.sum()
        else:
            fits = cells >= min(2, used.sum()) or (cells == 1 and not top.is_filled[row, used.argmax()])
        if rows and top.row_numbers[row] + 1 != top.row_numbers[rows[0]]:
            break
        if not fits and (rows or not forced or blanks):
            break
        rows.insert(0, row)
    return rows


def _has_row_names(head: Grid, body: Grid, given: bool | None) -> bool:
    """R writes no cell above its row names, so the header is one cell short."""
    width, lengths = body.shape[1], body.line_lengths
    if given is False or lengths is None or head.is_filled[0, -1]:
        return False
    short = lengths[min(head.row_numbers[0], len(lengths)) - 1] == width - 1 == head.is_filled.sum()
    if given or not short or body.is_filled[:, -1].mean() < 0.9:
        return bool(given)
    counts = (body.numbers[:, 0] == np.arange(body.shape[0]) + 1).all()
    if counts and body.shape[0] > 2 and not fold(head.text(0, 0)).endswith(("id", "no", "号", "index")):
        return True
    first = body.written(0)
    if head.found["separator"] == "blank" and (len(set(first)) < len(first) or (body.numbers[:, 0] % 1 > 0).any()):
        return False  # a title, since these are no names
    raise UserError(
        f"row {head.row_numbers[0]} has one cell fewer than the rows below it. If the first column holds row names, "
        "as R writes them, set `row_names: true`. Else set `row_names: false`, or check `separator`."
    )


def _refuse_second_table(head: Grid, body: Grid, *, beside: bool) -> None:
    """Beyond an empty row or column, cells that do not continue the table are another one."""
    has_numbers, last = np.asarray(body.is_number.any(axis=1)), body.shape[0] - 1
    numeric = body.is_number[:_TOP].sum(axis=0) > body.is_word[:_TOP].sum(axis=0)
    for row in np.flatnonzero(~has_numbers & (body.is_word[:, numeric].sum(axis=1) > 1))[:100].tolist():
        above = np.flatnonzero(has_numbers[:row])
        apart = len(above) > 1 and body.row_numbers[row] - body.row_numbers[above[-1]] > row - above[-1]
        if apart and has_numbers[row:].any() and not (head.codes == body.codes[row]).all(axis=1).any():
            last = int(above[-1])
            break
    filled = body.is_filled[: last + 1]
    used = np.flatnonzero(filled.any(axis=0) | head.is_filled[-1:].any(axis=0))
    blocks = np.split(used, np.flatnonzero(np.diff(used) > 1) + 1)
    shares = (
        [filled[:, block].any(axis=1).mean() for block in blocks] if beside and len(blocks) > 1 else [1] * len(blocks)
    )
    aside = [0 < share < 0.5 and len(block) > 1 for share, block in zip(shares, blocks, strict=True)]
    if (last < body.shape[0] - 1 or any(aside)) and not all(aside):
        own = body.column_numbers[np.concatenate([b for b, other in zip(blocks, aside, strict=True) if not other])]
        first = min([*head.row_numbers[-_MOST_HEADER_ROWS:], body.row_numbers[0]])
        raise UserError(
            f"seems to hold a second table {'beside' if any(aside) else 'below'} the first. To read the first, set "
            f"`cells: {letters(own[0])}{first}:{letters(own[-1])}{body.row_numbers[last]}`."
        )


def _check_row_lengths(body: Grid, named: Mask) -> None:
    """In a text file, a separator too many or too few moves values into the wrong column."""
    if body.line_lengths is None:
        return
    if body.found["separator"] == "blank":
        lengths = body.is_filled.sum(axis=1)
        usual = int(np.bincount(lengths).argmax())
        odd = (lengths != usual) & (lengths > 0)
    else:
        usual = int(np.flatnonzero(named | (body.is_filled.mean(axis=0) >= 0.3)).max(initial=-1)) + 1
        odd = body.is_filled[:, usual:].any(axis=1)
    if odd.any():
        raise UserError(
            f"row {body.row_numbers[odd.argmax()]} does not have the {usual} cells of the other rows. "
            "Mend it: quote text that holds the separator, and write ? for a missing value."
        )


def _name_columns(body: Grid, lines: list[list[str]], expected: set[str]) -> Table:
    width = body.shape[1]
    if not lines:
        return Table(body, [f"column {k + 1}" for k in range(width)], has_header=False)
    main = (
        lines[0]
        if len(lines) == 1
        else max(lines, key=lambda line: (len(set(line) - {""}), bool(expected & set(map(fold, line)))))
    )
    spans: dict[str, list[int]] = defaultdict(list)
    parts: list[list[str]] = [[] for _ in range(width)]
    for line in lines:
        # A label with empty cells to its right spans them, if it stands above names or the row is mostly empty.
        spanning = "" in line and (line is not lines[-1] or (line is main and line.count("") >= width / 2))
        label = ""
        for k, cell in enumerate(line):
            label = cell or (label if spanning else "")
            if label and label not in parts[k]:
                parts[k].append(label)
            if label and spanning:
                spans[label].append(k)
    repeats = Counter(main)
    joined = [" ".join(part) for part in parts]
    names = [
        cell if cell and repeats[cell] == 1 and len(spans.get(cell, "1")) == 1 else joined[k]
        for k, cell in enumerate(main)
    ]
    distinct = _made_distinct(names)
    aliases = [(name, k) for k in range(width) for name in (*parts[k], joined[k]) if name and name != distinct[k]]
    units = {k: cell for k, cell in enumerate(lines[-1]) if lines[-1] is not main and cell.strip("-–—/")}
    return Table(body, distinct, aliases, dict(spans), units)


def _made_distinct(names: list[str]) -> list[str]:
    totals, seen, distinct = Counter(names), Counter[str](), []
    for k, name in enumerate(names):
        seen[name] += 1
        candidate = name if name and totals[name] == 1 else f"{name} {seen[name]}" if name else f"column {k + 1}"
        while candidate != name and candidate in totals:
            candidate += "'"
        distinct.append(candidate)
    return distinct

"""Reads the top of a table: where its samples start, which rows above them are the header, and the columns' names."""

from collections import Counter, defaultdict

import numpy as np

from nnbench.arrays import Mask
from nnbench.errors import UserError
from nnbench.table_files.cells import BELOW_LIMIT, Grid, any_number, fold
from nnbench.table_files.dates.spellings import looks_like_date
from nnbench.table_files.table import Table

MOST_HEADER_ROWS = 3
_MOST_DETAILS = 30  # rows such as "Station, 12", which look like samples but stand above the names


def first_data_row(top: Grid, header: bool | int | None, names: set[str]) -> int:
    """Return the index in `top` of the first sample.

    The samples start below the row of names, and below further rows that have nothing of a sample. `header` is the
    user's key of that name, and `names` are the folded names that the header is expected to hold.
    """
    if header and header is not True:
        if header not in top.row_numbers:
            raise UserError(f"row {header} is empty or too far down to be the header. Check `header`.")
        return int(np.searchsorted(top.row_numbers, header)) + 1
    bulk, filled = slice(top.shape[0] // 2, None), top.is_filled.sum(axis=1)
    numeric = top.is_number[bulk].sum(axis=0) >= np.maximum(top.is_word[bulk].sum(axis=0), 1)
    numbers, words = top.is_number[:, numeric].sum(axis=1), top.is_word[:, numeric].sum(axis=1)
    full = filled >= 0.8 * np.median(filled[bulk])
    samples = np.flatnonzero(full & (numbers > 0) & (numbers >= words)).tolist()
    full |= (filled == top.shape[1] - 1) & (filled > 1) & (top.found.get("separator") == "blank")  # as in R
    start = samples[0] if samples else int(full.argmax())

    rows = np.flatnonzero(full).tolist()
    possible = [row for row in rows if row <= start or (row < _MOST_DETAILS and not numbers[row])]
    heads = [row for row in possible if header is not False and _holds_names(top, row, names)]
    heads = heads or [row for row in rows if row < start and not numbers[row]]
    if heads:
        start = next((row for row in samples if row > heads[0]), heads[0] + 1)
        while start - 1 > heads[0] and _has_signs_of_a_sample(top, start - 1, numeric):
            start -= 1
    else:  # samples with many gaps may come before the first whole one
        gappy = (numbers > 1) & (numbers >= words) | (words == 0) & ((numbers > 0) | (filled > 1))
        while start and gappy[start - 1]:
            start -= 1

    if header is not None and not header:
        return 0 if full[:start].all() else start
    if heads or (header and start and numbers[start - 1]):
        return start
    if header or not (numeric.any() or (top.codes[start + 1 :] == top.codes[start]).any()):
        return start + 1  # among words alone, the names are those that do not come again
    mixed = bool(start and numbers[start - 1])
    if mixed or _may_be_names(top, start):
        raise UserError(
            f"row {top.row_numbers[start - mixed]} holds numbers, and may be the names of the columns or a sample. "
            "Set `header: true` or `header: false`."
        )
    return start


def _holds_names(top: Grid, row: int, names: set[str]) -> bool:
    """Return whether the row holds expected names.

    One word is proof enough. Names that are numbers may be there by chance, so all of them must be.
    """
    present = names & {fold(top.text(row, k)) for k in np.flatnonzero(top.is_filled[row]).tolist()}
    return bool(present) and (present == names or any(np.isnan(any_number(name)) for name in present))


def _has_signs_of_a_sample(top: Grid, row: int, numeric: Mask) -> bool:
    """Return whether a row looks like a sample, and not like a further row of the header.

    It does if its `numeric` columns hold a number, only gaps, or "not detected"; or if its other columns hold dates or
    labels as the samples do.
    """
    words = [top.text(row, k) for k in np.flatnonzero(top.is_word[row] & numeric).tolist()]
    if not words or top.is_number[row, numeric].any() or any(map(BELOW_LIMIT.fullmatch, words)):
        return True
    labels = top.is_word[row] & ~numeric
    samples = top.codes[row:][top.is_number[row:, numeric].any(axis=1)]
    dates = top.matching(looks_like_date, top.is_word & labels)[row:]
    like_samples = (samples == top.codes[row]).any(axis=0) | (dates[0] & dates[1:].any(axis=0))
    return bool(labels.any() and like_samples[labels].all())


def _may_be_names(top: Grid, row: int) -> bool:
    """Return whether a row of numbers may be a header, as of years or wavelengths.

    Such numbers run one way, and either lie far from their columns, or go in even steps as the next row's do not.
    """
    given = np.isfinite(top.numbers[row])
    values, rest = top.numbers[row, given], top.numbers[row + 1 :, given]
    steps = np.diff(values)
    if len(values) < 3 or len(rest) < 2 or not ((steps > 0).all() or (steps < 0).all()):
        return False
    with np.errstate(invalid="ignore"):
        low, high = np.fmin.reduce(rest), np.fmax.reduce(rest)
        far = (values < 3 * low - 2 * high) | (values > 3 * high - 2 * low)
        even = np.ptp(steps) == 0 and np.ptp(np.diff(rest[0])) != 0
    return bool(even or (len(rest) > 4 and far.mean() > 0.7))


def without_titles(above: Grid, body: Grid, *, forced: bool) -> Grid:
    """Return the header: the last few of the rows `above` the data that stand together and are more than a title.

    `forced` says that the user has declared a header, so that a single cell in its last row is no sign of a title.
    """
    used = body.is_filled.any(axis=0)
    if above.found.get("separator") == "blank":  # words of a title fall into columns by chance
        fits = above.is_filled.sum(axis=1) == used.sum()
    else:  # a title is a single cell at the left
        cells = above.is_filled[:, used].sum(axis=1)
        fits = (cells >= min(2, used.sum())) | ((cells == 1) & ~above.is_filled[:, used.argmax()])
        fits[-1:] |= forced
    together = above.row_numbers > above.row_numbers.max(initial=0) - MOST_HEADER_ROWS
    fits &= together & (np.diff(above.row_numbers, append=above.row_numbers[-1:] + 1) == 1)
    return above.rows(slice(np.flatnonzero(~fits).max(initial=-1) + 1, None))


def has_row_names(head: Grid, body: Grid, given: bool | None) -> bool:
    """Return whether the first column holds row names. R writes no cell above those, so the header is one cell short.

    `given` is the user's key `row_names`. Without it, a short header is refused unless the first column counts the
    rows.
    """
    if given is False or body.line_lengths is None or head.is_filled[0, -1]:
        return False
    short = body.line_lengths[head.row_numbers[0] - 1] == body.shape[1] - 1 == head.is_filled.sum()
    if given or not short or body.is_filled[:, -1].mean() < 0.9:
        return bool(given)
    counts = (body.numbers[:, 0] == np.arange(body.shape[0]) + 1).all()
    if counts and body.shape[0] > 2 and not fold(head.text(0, 0)).endswith(("id", "no", "号", "index")):
        return True
    raise UserError(
        f"row {head.row_numbers[0]} has one cell fewer than the rows below it. If the first column holds row names, "
        "as R writes them, set `row_names: true`. Else set `row_names: false`, or check `separator`."
    )


def name_columns(body: Grid, header: Grid, expected: set[str]) -> Table:
    """Return the body as a table with column names, which come from the header row with the most distinct cells.

    The header's other rows give aliases, spanning labels and units.
    """
    width = body.shape[1]
    lines = [[" ".join(header.text(row, k).split()) for k in range(width)] for row in range(header.shape[0])]
    if not lines:
        return Table(body, [f"column {k + 1}" for k in range(width)], has_header=False)
    main = max(lines, key=lambda line: (len(set(line) - {""}), not expected.isdisjoint(map(fold, line))))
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
    distinct = made_distinct(names)
    aliases = [(name, k) for k in range(width) for name in (*parts[k], joined[k]) if name and name != distinct[k]]
    units = {k: cell for k, cell in enumerate(lines[-1]) if lines[-1] is not main and cell.strip("-–—/")}
    return Table(body, distinct, aliases, dict(spans), units)


def made_distinct(names: list[str]) -> list[str]:
    """Return the names with repeated ones numbered, and empty ones replaced as in `column 3`."""
    totals, seen, distinct = Counter(names), Counter[str](), []
    for k, name in enumerate(names):
        seen[name] += 1
        candidate = name if name and totals[name] == 1 else f"{name} {seen[name]}" if name else f"column {k + 1}"
        while candidate != name and candidate in totals:
            candidate += "'"
        distinct.append(candidate)
    return distinct

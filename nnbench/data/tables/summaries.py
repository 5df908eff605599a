"""Rows among the data that are no samples: totals, statistics, remarks, and the header over again."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from nnbench.arrays import Floats, Mask
from nnbench.data.tables import words
from nnbench.data.tables.grid import Grid
from nnbench.errors import listing

_LABEL_COLUMNS = 3  # a row's label stands this far left
_SURELY = re.compile(
    r"(.{0,10}(合计|总计|小计|共计)|总和|求和|汇总|(算术)?平均[值数]|均值|(相对)?标准[偏误]?差|标准误|变异系数|方差|极差"
    r"|最[大小]值|中位[数值]|栏次|grandtotal|subtotal|std\.?dev|standarddeviation|rsd|zwischensumme)(\(.*\)|/?%)?:?"
)
# These can also name a sample or a class.
_PERHAPS = re.compile(
    r"(total|sum|summe|gesamt|mean|average|avg|median|std|sd|cv|min|max|minimum|maximum|平均)s?(\(.*\)|%)?:?"
)


def without_summaries(body: Grid, header: Grid) -> tuple[Grid, tuple[str, ...]]:
    notes = []
    for what, find in (
        ("a repeat of the header", partial(_repeats, header)),
        ("a part of the header", _header_tail),
        ("a total, a statistic or a remark", _labelled),
        ("the sum or mean of the other rows", _computed),
    ):
        if (found := find(body)).any() and not found.all():
            rows = "row" if found.sum() == 1 else "rows"
            notes.append(f"left out as {what}: {rows} {listing(body.row_numbers[found], most=10)}")
            body = body.rows(~found)
    return body, tuple(notes)


def _repeats(header: Grid, body: Grid) -> Mask:
    found = np.zeros(body.shape[0], bool)
    for codes, is_word in zip(header.codes, header.is_word, strict=True):
        if is_word.sum() > 1:
            alike = np.flatnonzero(body.codes[:, is_word.argmax()] == codes[is_word.argmax()])
            found[alike] |= (body.codes[alike] == codes).all(axis=1)
    return found


def _header_tail(body: Grid) -> Mask:
    """Dashes for no unit; or a yearbook's column numbers (1), (2), (3), which would read as negative amounts."""
    found = np.zeros(body.shape[0], bool)
    found[0] = not (body.is_number[0] | body.is_word[0]).any() and body.is_number[1:2].any()
    columns = np.flatnonzero(body.is_number[0]).tolist()
    counts_down = len(columns) > 1 and (body.numbers[0, columns] == -1 - np.arange(len(columns))).all()
    # Excel itself turns a typed (1) into −1.
    if counts_down:
        found[0] = body.text(0, columns[0])[0] in "(（" or (len(columns) > 2 and not (body.numbers[1:] < 0).any())
    return found


def _labelled(body: Grid) -> Mask:
    found, perhaps = np.zeros((2, body.shape[0]), bool)
    for k in range(min(_LABEL_COLUMNS, body.shape[1])):
        codes = np.unique(body.codes[body.is_word[:, k], k]).tolist()
        labels = {code: words.fold(text) for code in codes if len(text := body.texts[code]) < 30}
        sure, doubtful = (
            np.isin(body.codes[:, k], [code for code, label in labels.items() if pattern.fullmatch(label)])
            for pattern in (_SURELY, _PERHAPS)
        )
        # A word in every other row names a kind of sample.
        found |= sure & (sure.sum() <= max(len(sure) / 3, len(np.unique(body.codes[sure, k]))))
        if doubtful.any() and any(_sums_up(body.numbers[row], body.numbers[rows]) for row, rows in _groups(doubtful)):
            found |= doubtful
        perhaps |= doubtful & ~body.is_filled[:, :k].any(axis=1)
    found[_footer_start(body, found, perhaps) :] = True
    return found


def _groups(marked: Mask) -> Iterator[tuple[int, slice]]:
    """The first few marked rows, each with the rows since the one before."""
    start = 0
    for row in np.flatnonzero(marked)[:5].tolist():
        yield row, slice(start, row)
        start = row + 1


def _footer_start(body: Grid, sure: Mask, perhaps: Mask) -> int:
    """The last rows each open with a word of their own; from the first total or remark on, they are no samples."""
    start = body.shape[0]
    for row in range(start - 1, max(start - 30, 0), -1):
        filled = np.flatnonzero(body.is_filled[row])
        first = filled[0]
        own_word = body.is_word[row, first] and not (body.codes[:row, first] == body.codes[row, first]).any()
        if not (own_word or sure[row]):
            break
        lone = len(filled) == 1 and body.is_filled[0].sum() > 1
        remark = lone or (not body.is_number[row].any() and body.is_number[0, first] and body.separator == " ")
        # Among numbered rows, any word below a total is another statistic; among named rows, it may be a sample.
        follows = row + 1 == start or (body.is_number[0, first] and not remark)
        if follows and (sure[row] or perhaps[row] or remark):
            start = row
    return start


def _computed(body: Grid) -> Mask:
    """A first or last row that no label gives away."""
    found = np.zeros(body.shape[0], bool)
    if body.shape[0] > 4:
        numbers = body.numbers
        unnamed = body.is_filled[:-1, 0].all() and not body.is_filled[-1, 0]
        found[0] = _is_sum(numbers[0], numbers[1:])
        found[-1] = _is_sum(numbers[-1], numbers[:-1]) or (unnamed and _is_mean(numbers[-1], numbers[:-1]))
    return found


def _sums_up(row: Floats, others: Floats) -> bool:
    return len(others) > 1 and (_is_sum(row, others, fewest=2) or _is_mean(row, others))


def _is_sum(row: Floats, others: Floats, fewest: int = 4) -> bool:
    """In half of its columns: the others may hold rates."""
    given = np.isfinite(row)
    candidates = given & (np.abs(row) > np.abs(np.nan_to_num(others[:50])).max(axis=0))
    if not candidates.any() or candidates.sum() < given.sum() / 2:
        return False
    parts, total = np.nan_to_num(others[:, candidates]), row[candidates]
    # Rounding is allowed for only far above any one part, or the last of 1, 2, 4, 8 … would pass for a sum.
    slack = np.where(np.abs(total) > 2.5 * np.abs(parts).max(axis=0), 5e-3, 1e-9) * np.abs(total)
    matches = (np.abs(parts.sum(axis=0) - total) <= slack) & (np.count_nonzero(parts, axis=0) >= fewest)
    # In one short column, a sum can be chance.
    return bool(matches.sum() >= max(given.sum() / 2, 1 if len(others) >= 2 * fewest else 2))


def _is_mean(row: Floats, others: Floats) -> bool:
    """In all of its columns: the centre point of a designed experiment is the mean in the inputs alone."""
    given = np.isfinite(row) & np.isfinite(others).any(axis=0)
    parts = others[:, given]
    spread = np.nanmax(parts, axis=0) - np.nanmin(parts, axis=0)
    close = np.abs(np.nanmean(parts, axis=0) - row[given]) <= 0.01 * spread + 1e-12 * np.abs(row[given])
    return bool(close.all() and np.count_nonzero(spread) > 1)

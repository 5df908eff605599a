"""Finds the rows among the data that are no samples: totals and statistics, remarks, and repeats of the header."""

import re
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from nnbench.arrays import Floats, Mask
from nnbench.errors import UserError
from nnbench.notes import Note
from nnbench.table_files.cells import Grid, fold
from nnbench.table_files.dates.spellings import looks_like_date
from nnbench.table_files.table import about_rows

_LABEL_COLUMNS = 3  # a row's label stands this far left
_MOST_CHECKED = 50  # rows of one label; these speak for the rest

_sum, _mean = partial(np.nansum, axis=0), partial(np.nanmean, axis=0)


def _spreads(rows: Floats) -> Floats:
    """Return each column's standard deviation as (2, columns): that of a population, and that of a sample."""
    return np.array([np.nanstd(rows, axis=0, ddof=ddof) for ddof in (0, 1)])


# A label, and the values (columns,) or alternatives (some, columns) that it promises of other rows.
_STATISTICS: dict[str, Callable[[Floats], Any]] = {
    r".{0,10}(合计|总计|小计|共计)|总和|求和|汇总|全[国省市]|(grand|sub)?total|sum|(zwischen)?summe|gesamt": _sum,
    r"(算术)?平均[值数]?|均值|mean|average|avg|mittelwert": _mean,
    r"中位[数值]|median": partial(np.nanmedian, axis=0),
    r"最小值|min|minimum": partial(np.nanmin, axis=0),
    r"最大值|max|maximum": partial(np.nanmax, axis=0),
    r"极差|range": lambda rows: np.nanmax(rows, axis=0) - np.nanmin(rows, axis=0),
    r"标准偏?差|sd|std|std?\.?dev|standarddeviation": _spreads,
    r"方差|var|variance": lambda rows: _spreads(rows) ** 2,
    r"标准误差?|sem?": lambda rows: _spreads(rows) / np.sqrt(np.isfinite(rows).sum(axis=0)),
    r"相对标准偏?差|变异系数|cv|rsd": lambda rows: np.vstack([k * _spreads(rows) / _mean(rows) for k in (1, 100)]),
    r"样本[数量]|n|count": lambda rows: np.isfinite(rows).sum(axis=0),
}
_LABEL = re.compile(
    "(?:" + "|".join(f"(?P<s{k}>{words})" for k, words in enumerate(_STATISTICS)) + r")s?(\(.*\)|/?%)?:?"
)
_ALSO_A_NAME = re.compile(r"[a-z]{1,3}|range|count")  # SD is a state, and Max a person


def without_totals(body: Grid, header: Grid, totals: str | None) -> tuple[Grid, list[Note]]:
    """Return the body without the rows that are no samples, and a note on each kind that was dropped.

    `totals` is the user's key: "keep" keeps all totals, and "drop" drops the doubtful ones too.
    """
    notes = []
    finders: dict[str, Callable[[Grid], Mask]] = {
        "repeated_header": partial(_repeats, header),
        "header_tail": _header_tail,
        "remarks": _remarks,
        "totals": partial(_totals, drop=totals == "drop"),
    }
    for kind, find in finders.items():
        if (kind, totals) != ("totals", "keep") and (dropped := find(body)).any() and not dropped.all():
            notes.append(about_rows(kind, body.row_numbers[dropped]))
            body = body.rows(~dropped)
    return body, notes


def _repeats(header: Grid, body: Grid) -> Mask:
    """Return a mask of the rows that repeat a row of the header."""
    is_repeat = np.zeros(body.shape[0], bool)
    for codes, is_word in zip(header.codes, header.is_word, strict=True):
        if is_word.sum() > 1:
            alike = np.flatnonzero(body.codes[:, is_word.argmax()] == codes[is_word.argmax()])
            is_repeat[alike] |= (body.codes[alike] == codes).all(axis=1)
    return is_repeat


def _header_tail(body: Grid) -> Mask:
    """Return a mask that marks the first row if it still belongs to the header.

    Such a row has dashes for no unit; or a yearbook's column numbers (1), (2), (3), which would read as negative
    amounts.
    """
    is_header = np.zeros(body.shape[0], bool)
    is_header[0] = body.shape[1] > 1 and not (body.is_number[0] | body.is_word[0]).any() and body.is_number[1:2].any()
    columns = np.flatnonzero(body.is_number[0]).tolist()
    if len(columns) > 1 and (body.numbers[0, columns] == -1 - np.arange(len(columns))).all():
        # Excel itself turns a typed (1) into −1.
        is_header[0] = body.text(0, columns[0])[0] in "(（" or (len(columns) > 2 and not (body.numbers[1:] < 0).any())
    return is_header


def _remarks(body: Grid) -> Mask:
    """Return a mask of the footnotes: last rows that hold only text that no sample has, and not in a sample's cells."""
    is_remark = np.zeros(body.shape[0], bool)
    for row in range(body.shape[0] - 1, max(body.shape[0] - 30, 0), -1):
        filled = np.flatnonzero(body.is_filled[row])
        if not len(filled) or body.is_number[row].any() or not body.is_number[0].any():
            break
        text = body.text(row, filled[0])
        short = len(filled) <= min(2, body.shape[1] / 2) and np.ptp(filled) < 2 and filled[0] < _LABEL_COLUMNS
        prose = body.found.get("separator") == "blank" and body.is_number[0, 0] and len(filled) != body.shape[1]
        seen = (body.codes[:row, filled] == body.codes[row, filled]).any()
        if seen or not (short or prose) or re.match(r"\d[^a-zA-Z]{0,9}$", text) or looks_like_date(text):
            break
        is_remark[row] = True
    return is_remark


def _totals(body: Grid, *, drop: bool) -> Mask:
    """Return a mask of the rows whose numbers are the statistic that their label names.

    A row in which only the label or only the numbers point to a statistic is refused, or with `drop` is marked too.
    """
    labelled = _labelled(body)
    marked = np.zeros(body.shape[0], bool)
    for rows, *_ in labelled:
        marked[rows] = True
    proven, doubtful = np.zeros((2, body.shape[0]), bool)
    for rows, k, label, statistic in labelled:
        holds = [_sums_up(body.numbers, row, marked, statistic) for row in rows[:_MOST_CHECKED]]
        if np.mean(holds) > 0.5:
            proven[rows] = True
        elif body.is_number[:, k].mean() > 0.5 or (len(rows) == 1 and not _ALSO_A_NAME.fullmatch(label)):
            doubtful[rows] = body.is_number[rows].any(axis=1)
    if body.shape[0] > 4:
        for row in (0, body.shape[0] - 1):
            unnamed = not body.is_filled[row, 0] and body.is_filled[:, 0].sum() >= body.shape[0] - 1
            if marked[row] or body.is_number[row].sum() < 2:
                continue
            if unnamed and any(
                _sums_up(body.numbers, row, marked, candidate, surely=True) for candidate in (_sum, _mean)
            ):
                proven[row] = True
            elif body.shape[0] > 8 and _is_far_above_neighbours(body.numbers, row):
                doubtful[row] = _sums_up(body.numbers, row, marked, _sum, surely=True)
    # A few rows below the last total, each with a word of its own, may be statistics that have no formula here.
    if proven[-10:].any():
        below = np.arange(np.flatnonzero(proven)[-1] + 1, body.shape[0])
        words = body.codes[below, 0]
        if body.is_word[below, 0].all() and len(set(words)) == len(below) == np.isin(body.codes[:, 0], words).sum():
            doubtful[below] = body.is_number[below].any(axis=1)
    if (doubtful := doubtful & ~proven).any() and not drop:
        row = int(doubtful.argmax())
        raise UserError(
            f"row {body.row_numbers[row]} ('{body.text(row, int(body.is_filled[row].argmax()))[:30]}') may be a "
            "total or a statistic, but its label and its numbers do not both say so. If it is a sample, set "
            "`totals: keep`; if not, `totals: drop`."
        )
    return proven | doubtful


def _is_far_above_neighbours(numbers: Floats, row: int) -> bool:
    """Return whether a row is far above the others in some column, as a sum is and the last of 1, 2, 4, 8 is not."""
    near = numbers[1:100] if row == 0 else numbers[max(row - 100, 0) : row]
    return bool((np.abs(numbers[row]) > 2.5 * np.fmax.reduce(np.abs(near))).any())


def _labelled(body: Grid) -> list[tuple[list[int], int, str, Callable[[Floats], Any]]]:
    """Return the rows, the column, the text and the statistic of each label that names a statistic."""
    labels = []
    for k in range(min(_LABEL_COLUMNS, body.shape[1])):
        for code in np.unique(body.codes[body.is_word[:, k], k]).tolist():
            text = body.texts[code]
            if len(text) < 30 and not text[-1].isdigit() and (match := _LABEL.fullmatch(fold(text))):
                statistic = next(function for n, function in enumerate(_STATISTICS.values()) if match[f"s{n}"])
                labels.append((np.flatnonzero(body.codes[:, k] == code).tolist(), k, match[0], statistic))
    return labels


def _sums_up(numbers: Floats, row: int, marked: Mask, statistic: Callable[[Floats], Any], surely: bool = False) -> bool:
    """Return whether the row is that statistic of the samples right above it, right below it, or of all of them.

    The `marked` rows are no samples. With `surely`, at least two columns must agree.
    """
    samples = ~marked
    samples[row] = False
    above, below = np.flatnonzero(samples[:row]), row + np.flatnonzero(samples[row:])
    runs = [np.split(part, np.flatnonzero(np.diff(part) > 1) + 1) for part in (above[-5000:], below[:5000])]
    choices = [runs[0][-1], runs[1][0]] + ([np.flatnonzero(samples)] if marked.sum() < _MOST_CHECKED else [])
    given = np.isfinite(numbers[row])
    values = numbers[row, given]
    decimals = np.argmax([np.round(values, digits) == values for digits in range(9)] + [values == values], axis=0)
    for rows in choices:
        if len(rows) < 2 or not given.any():
            continue
        parts = numbers[np.ix_(rows, given)]
        with warnings.catch_warnings(action="ignore"):  # of columns without a number
            spread = np.nanmax(parts, axis=0) - np.nanmin(parts, axis=0)
            # A cell is rounded to its last digit, but a whole number among small ones proves nothing that way.
            slack = np.minimum(0.51 * 10.0**-decimals, 0.02 * spread) + 1e-9 * np.abs(values)
            slack += 2e-3 * np.abs(values) if statistic is _sum else 0
            close = (np.abs(np.atleast_2d(statistic(parts)) - values) <= slack).any(axis=0)
        informative = (spread > 0) | (statistic is _sum and values != 0)
        # Beside sums may stand rates, which do not add up.
        needed = informative.sum() / 2 if statistic is _sum else informative.sum()
        if (close & informative).sum() >= max(needed, 2 if surely or len(rows) < 5 else 1):
            return True
    return False

"""Cells that read as numbers or gaps, but do not mean what they would be taken for."""

import numpy as np

from nnbench.data.tables.grid import Grid

_MISSING_CODES = (-999, -999.9, -9999, -99999, 9999, 99999, 999999)


def slip_among_numbers(grid: Grid, k: int) -> tuple[int, str] | None:
    """A row, and what is wrong with its cell."""
    return _percent_and_plain(grid, k) or _code_for_missing(grid, k)


def _percent_and_plain(grid: Grid, k: int) -> tuple[int, str] | None:
    if not len(grid.percent_codes):
        return None
    percent = np.isin(grid.codes[:, k], grid.percent_codes)
    plain = grid.is_number[:, k] & ~percent & (grid.numbers[:, k] != 0)
    if not (percent.any() and plain.any()):
        return None
    odd, others = (percent, "without") if percent.sum() < plain.sum() else (plain, "with")
    return int(odd.argmax()), f" among numbers {others} %. Write them all alike."


def _code_for_missing(grid: Grid, k: int) -> tuple[int, str] | None:
    values = grid.numbers[:, k]
    for extreme in (np.fmin.reduce(values), np.fmax.reduce(values)):
        if extreme in _MISSING_CODES:
            rest = values[grid.is_number[:, k] & (values != extreme)]
            if len(rest) > 4 and np.abs(rest - extreme).min() > 5 * np.ptp(rest) > 0:
                return int((values == extreme).argmax()), ", which looks like a code for no value. Empty such cells."
    return None


def written_once_a_group(grid: Grid, k: int) -> int | None:
    """The size of the groups, if just the first row of each has a value: merged cells, as a CSV file keeps them."""
    filled = grid.is_filled[:, k]
    rows = int(filled.sum())
    size = len(filled) // max(rows, 1)
    return size if rows > 1 and size > 1 and rows * size == len(filled) > 4 and filled[::size].all() else None

"""Which way a column of dates runs."""

import re

import numpy as np

from nnbench.data.tables.grid import Grid

_SAMPLE = 200


def runs_backwards(grid: Grid, k: int) -> bool:
    """3/4/2024 can be read in two ways; it runs backwards if one of them does and neither runs forwards."""
    rows = np.flatnonzero(grid.is_filled[:, k])
    dates = [
        [int(part) for part in re.findall(r"\d{1,18}", grid.text(row, k))] for row in rows[:: len(rows) // _SAMPLE + 1]
    ]
    readings = [dates]
    if all(len(date) > 2 and date[0] <= 31 for date in dates):
        readings = [[[date[2], date[month], date[1 - month], *date[3:]] for date in dates] for month in (0, 1)]
    backwards = any(reading == sorted(reading, reverse=True) for reading in readings)
    return backwards and not any(reading == sorted(reading) for reading in readings)

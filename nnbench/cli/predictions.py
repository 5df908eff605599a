"""Carries out the command `predict`, and writes the tables of `forecast` and `optimize` too."""

import re
import sys
from decimal import Decimal
from math import floor, log10
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nnbench.arrays import Floats
from nnbench.cli.terminal import say
from nnbench.errors import UserError, plural
from nnbench.outputs import OutputFile
from nnbench.problems.kinds import load_table_model
from nnbench.report import escape, spreadsheets
from nnbench.table_files.cells import spell
from nnbench.table_files.table import Table

_DIGITS = 4

# As numbers, ids would lose their leading zeros, their digits past the fifteenth, or their letter.
_ID = re.compile(r"0\d+|\d{16,}|\d+[DE]\d+", re.IGNORECASE)


def write_predictions(
    model: Path, source: Path, output: Path | None, interval: float | None, probabilities: bool, reading: dict[str, Any]
) -> None:
    """Write the rows of `source` with a saved model's predictions added, to `output` or else to the screen."""
    file = table_file(output, model, source)
    loaded = load_table_model(model)
    rows = loaded.read(source, reading)
    answers, remarks = loaded.answers(rows.columns, interval, probabilities)
    frame = _cells(rows.table, as_numbers=_is_workbook(output))
    titles = [f"predicted {name}" if k < len(loaded.targets) else name for k, name in enumerate(answers)]
    while set(titles) & set(frame):
        titles = [title + "'" for title in titles]
    for note in (*rows.notes, *remarks):
        say(note)
    write_table(pd.concat([frame, answers.set_axis(titles, axis=1)], axis=1), file)


def table_file(output: Path | None, *inputs: Path) -> OutputFile | None:
    """Return the file to write a table to, or None for standard output. Refuse an input, or an unfit format."""
    if output is None:
        return None
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise UserError(f"{output} is an input of this command. Give -o another file.")
    if output.suffix.lower() in (".xls", ".mat", ".json"):
        raise UserError(f"predictions cannot be written as {output.suffix}. Use .csv or .xlsx.")
    return OutputFile(output, say)


def write_table(frame: pd.DataFrame, file: OutputFile | None) -> None:
    """Write a table as CSV or a workbook; without a file, print it as CSV, rounded if a terminal shows it."""
    if file:
        as_workbook = _is_workbook(file.path)
        file.write(spreadsheets.workbook({"predictions": frame}) if as_workbook else spreadsheets.csv_file(frame))
        say(f"Wrote {plural(len(frame), 'row')} to {file.path}.", "")
    elif sys.stdout.isatty():
        print("\n".join(map(escape.one_line, spreadsheets.csv_text(_rounded(frame)).splitlines())))
    else:  # a file or a pipe gets UTF-8, whatever the terminal can show
        sys.stdout.buffer.write(spreadsheets.csv_text(frame).encode("utf-8"))


def _rounded(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the table with the model's numbers rounded for reading. The user's own cells are text, and stay so."""
    shown = frame.copy()
    for k, (_, column) in enumerate(frame.items()):
        if column.dtype.kind == "f":
            places = _decimal_places(column.to_numpy())
            shown.isetitem(k, (column.round(places) + 0.0).map(f"{{:.{places}f}}".format).map(Decimal))
    return shown


def _decimal_places(values: Floats) -> int:
    """Return enough decimal places for four digits of a usual value, and for two of the values' range."""
    sizes = [np.median(abs(values)) or abs(values).max(), 100 * np.ptp(values)]
    smallest = min((size for size in sizes if 0 < size < np.inf), default=1.0)
    smallest = max(smallest, abs(values).max() * 1e-6)
    return max(_DIGITS - 1 - floor(log10(smallest)), 0)


def _is_workbook(output: Path | None) -> bool:
    """Return whether there is an output file and its name ends in .xlsx."""
    return output is not None and output.suffix.lower() == ".xlsx"


def _cells(table: Table, *, as_numbers: bool) -> pd.DataFrame:
    """Return the user's own cells as they were written or, with `as_numbers`, with all numbers but ids as numbers."""
    grid = table.grid
    cells = np.array(grid.texts, dtype=object)[grid.codes]
    bare = grid.is_number & (grid.codes == 0)
    if as_numbers:
        numbers = grid.is_number & ~grid.matching(_ID.fullmatch, grid.is_number)
        cells[numbers] = grid.numbers[numbers]
    else:
        cells[bare] = [spell(value) for value in grid.numbers[bare].tolist()]
    return pd.DataFrame(cells, columns=table.names, dtype=object)

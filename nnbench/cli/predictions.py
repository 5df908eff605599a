"""The command `predict`."""

import re
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nnbench import files
from nnbench.cli.terminal import say
from nnbench.data.tables.cells import spell
from nnbench.data.tables.new_rows import read_new_rows
from nnbench.data.tables.table import Table
from nnbench.errors import UserError, plural
from nnbench.models.model import load_model
from nnbench.report import escape, spreadsheets

# As numbers, ids would lose their leading zeros, their digits past the fifteenth, or their letter.
_ID = re.compile(r"0\d+|\d{16,}|\d+[DE]\d+", re.IGNORECASE)


def write_predictions(model: Path, source: Path, output: Path | None, reading: dict[str, Any]) -> None:
    if output and output.exists() and any(path.exists() and output.samefile(path) for path in (model, source)):
        raise UserError(f"{output} is an input of this command. Give -o another file.")
    if output and output.suffix.lower() in (".xls", ".mat", ".json"):
        raise UserError(f"predictions cannot be written as {output.suffix}. Use .csv or .xlsx.")
    loaded = load_model(model)
    rows = read_new_rows(source, reading, loaded.encoding, loaded.layout)
    table, predictions, notes = rows.table, loaded.answers(rows.columns), rows.notes
    as_workbook = output is not None and output.suffix.lower() == ".xlsx"
    frame = _cells(table, as_numbers=as_workbook)
    for name, column in predictions.items():
        title = f"predicted {name}"
        while title in frame:
            title += "'"
        frame = pd.concat([frame, column.rename(title)], axis=1)
    for note in notes:
        say(note)
    if output:
        files.write(
            output,
            spreadsheets.workbook({"predictions": frame}) if as_workbook else spreadsheets.csv_file(frame),
        )
        say(f"Wrote {plural(len(frame), 'row')} to {output}.", "")
    elif sys.stdout.isatty():
        print("\n".join(map(escape.one_line, spreadsheets.csv_text(frame).splitlines())))
    else:  # a file or a pipe gets UTF-8, whatever the terminal can show
        sys.stdout.buffer.write(spreadsheets.csv_text(frame).encode("utf-8"))


def _cells(table: Table, *, as_numbers: bool) -> pd.DataFrame:
    """The user's own cells, as they were written."""
    grid = table.grid
    cells = np.array(grid.texts, dtype=object)[grid.codes]
    bare = grid.is_number & (grid.codes == 0)
    if as_numbers:
        numbers = grid.is_number & ~grid.matching(_ID.fullmatch, grid.is_number)
        cells[numbers] = grid.numbers[numbers]
    else:
        cells[bare] = [spell(value) for value in grid.numbers[bare].tolist()]
    return pd.DataFrame(cells, columns=table.names, dtype=object)

"""This module writes DataFrames as CSV and as a workbook, both safe to open in Excel."""

import csv
import io
from datetime import datetime
from functools import cache
from math import isfinite

import pandas as pd

from nnbench import limits
from nnbench.errors import UserError
from nnbench.report import escape

_EXCEL_ROWS = 1_048_576
_ROWS_AT_ONCE = 100_000


def csv_text(frame: pd.DataFrame) -> str:
    """Return the frame as CSV, with cells that look like formulas escaped.

    It goes row by row, since pandas spends more on each column than on its cells if a table is wide.
    """
    text, safe = io.StringIO(), cache(escape.spreadsheet)
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(safe, frame.columns))
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        for row in frame[start : start + _ROWS_AT_ONCE].to_numpy(dtype=object, na_value=""):
            writer.writerow([safe(cell) if isinstance(cell, str) else cell for cell in row.tolist()])
    return text.getvalue()


def csv_file(frame: pd.DataFrame) -> bytes:
    """Return the frame as the bytes of a CSV file that Excel opens rightly, with formulas escaped."""
    return csv_bytes(csv_text(frame))


def csv_bytes(text: str) -> bytes:
    """Encode CSV text as ASCII if possible, and else as UTF-8 with a byte-order mark.

    Excel takes a file without that mark for the system's code page, and would garble Chinese.
    """
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def workbook(sheets: dict[str, pd.DataFrame]) -> bytes:
    """Return the bytes of an .xlsx file with a sheet for each named frame. Refuse one too large for Excel."""
    from xlsxwriter import Workbook

    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # equal results then give equal bytes
        left, right = (book.add_format({"bold": True, "align": side}) for side in ("left", "right"))
        for name, frame in sheets.items():
            if len(frame) >= _EXCEL_ROWS or frame.shape[1] > limits.SHEET_COLUMNS.most:
                raise UserError(f"the table '{name}' is too large for an Excel sheet. Use CSV.")
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for k, (title, column) in enumerate(frame.items()):
                cells = column.tolist()
                longest = max(len(cell.encode()) for cell in (str(title), *cells[:200]) if isinstance(cell, str))
                sheet.set_column(k, k, min(max(longest + 2, 12), 150))
                sheet.write_string(0, k, str(title), right if pd.api.types.is_numeric_dtype(column) else left)
                for row, cell in enumerate(cells, start=1):
                    if isinstance(cell, bool):
                        sheet.write_boolean(row, k, cell)
                    elif isinstance(cell, (int, float)) and isfinite(cell):
                        sheet.write_number(row, k, cell)
                    elif not pd.isna(cell) and cell != "":
                        sheet.write_string(row, k, str(cell))
    return buffer.getvalue()

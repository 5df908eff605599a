"""Writes sheets of three-line tables, and gives the addresses of their cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import quote_sheetname, xl_range_abs

from nnbench.errors import UserError


@dataclass(frozen=True)
class SheetRange:
    """Where a table stands. Its rows count from 0 below the header; its column 0 holds the names of the rows."""

    sheet: str
    top: int
    height: int

    def at(self, row: int, column: int, rows: int = 1, columns: int = 1) -> str:
        """Return the absolute address of a cell, or of the block of `rows` by `columns` that starts there."""
        row += self.top
        return f"{quote_sheetname(self.sheet)}!{xl_range_abs(row, column, row + rows - 1, column + columns - 1)}"

    def column(self, column: int) -> str:
        """Return the absolute address of a whole column of the table, without its header."""
        return self.at(0, column, self.height)


class Listing:
    """A sheet of notes, and then of tables, one below another."""

    def __init__(self, book: Workbook, name: str, notes: Sequence[str], number_format: str = "General") -> None:
        """Add a sheet of this name to the book, with the notes at its top. `number_format` is Excel's, for tables."""
        self._sheet, self._row = book.add_worksheet(name), len(notes) + 1
        self._bold = book.add_format({"bold": True})
        # Each has a format for the names of the rows, and one for the other cells.
        self._head, self._body, self._foot = (
            [book.add_format({"align": side, "num_format": number_format} | rules) for side in ("left", "right")]
            for rules in ({"top": 2, "bottom": 1, "text_wrap": True}, {}, {"bottom": 2})
        )
        self._sheet.hide_gridlines(2)
        self._sheet.set_column(0, 0, 24)
        self._sheet.set_column(1, 255, 14)
        self._sheet.set_landscape()
        self._sheet.fit_to_pages(1, 0)
        for row, note in enumerate(notes):
            write_cell(self._sheet, row, 0, note, book.add_format())

    def table(self, title: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> SheetRange:
        """Write a table below the last one, and return where it stands. A table without rows is not written."""
        top = self._row + 2
        if rows:
            write_cell(self._sheet, top - 2, 0, title, self._bold)
            for row, cells in enumerate([header, *rows]):
                left, right = self._foot if row == len(rows) else self._body if row else self._head
                for column, cell in enumerate(cells):
                    write_cell(self._sheet, top - 1 + row, column, cell, right if column else left)
            self._row = top + len(rows) + 1
        return SheetRange(self._sheet.name, top, len(rows))

    def widen(self, column: int, width: int) -> None:
        """Set the width of one column, in characters."""
        self._sheet.set_column(column, column, width)


def write_cell(sheet: Any, row: int, column: int, value: str | float | None, style: Any) -> None:
    """Write a value into a cell. Text stays text, even if it looks like a formula, and NaN gives an empty cell."""
    if not isinstance(value, str):
        sheet.write(row, column, None if value is None or isnan(value) else value, style)
    elif len(value) > 32_767:
        raise UserError(f"'{value[:20]}...' is longer than a cell of Excel can be. Export to .m or .py.")
    elif value.startswith("<r>") and value.endswith("</r>"):  # XlsxWriter would take it for its own markup
        sheet.write_rich_string(row, column, value[0], value[1], value[2:], style)
    else:
        sheet.write_string(row, column, value, style)

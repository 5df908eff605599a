"""Writes a model as a workbook of live formulas. Start at `workbook` below.

A sample is one row of the first sheet: its inputs, its predictions and, further right, a cell for each stage between
them. So no formula grows with the model, none is an array formula, and a copy of a row is one more sample.
"""

import io
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
from xlsxwriter import Workbook

from nnbench import limits
from nnbench.data.encoding import Numeric
from nnbench.errors import UserError
from nnbench.export.about import ModelDescription
from nnbench.export.workbook.constants import LABEL, Constants
from nnbench.export.workbook.listing import write_cell
from nnbench.export.workbook.networks import Networks
from nnbench.export.workbook.working import ROW, Cell, Working, read_inputs
from nnbench.problems.table.model import TableModel
from nnbench.problems.table.reference_predictors import TreesPredictor
from nnbench.table_files.column import Column

_FORMULAS, _MOST_ROWS = 100_000, 500  # rows are prepared up to either, so that the file opens quickly
_HEADER = 4  # its row, from 0


def workbook(model: TableModel, rows: int | None = None) -> bytes:
    """Return the model as the bytes of an .xlsx file.

    `rows` is the number of rows that hold formulas; by default it follows from the model's size.
    """
    if isinstance(model.members[0], TreesPredictor):
        other = model.origin.get("without_trees")
        raise UserError(
            "this model consists of decision trees, which a workbook cannot hold. Export it to .m or .py"
            + (f"; or export the next best model, {other}, which lies in the same folder." if other else ".")
        )
    limits.WORKBOOK_WEIGHTS.check(sum(member.size for member in model.members))
    about, buffer = ModelDescription.of(model), io.BytesIO()
    plain = about.plain
    book = Workbook(buffer, {"in_memory": True})
    book.set_properties({"created": datetime(2000, 1, 1)})  # equal models then give equal bytes
    sheet = book.add_worksheet(about.say("sheet_predict"))
    constants = Constants.write(book, about)

    # The example row holds the usual value of each input.
    example = [variable.fill for variable in model.encoding.inputs]
    columns = [
        Column(encoded.name, np.array([encoded.fill]))
        if isinstance(encoded, Numeric)
        else Column.of_labels("", [encoded.fill])
        for encoded in model.encoding.inputs
    ]
    working = Working(len(plain.inputs) + len(plain.targets) + len(plain.classes) + 2)  # after the remark and a gap
    values, remark = read_inputs(working, about, constants, example)
    answers = Networks(model, about, constants, working, columns).answers(values)

    limits.SHEET_COLUMNS.check(working.first + len(working.cells))
    rows = rows or min(_FORMULAS // len(working.cells), _MOST_ROWS)
    _write_top(book, sheet, about, working, rows)
    _write_inputs(book, sheet, about, constants, example, rows)
    _write_formulas(book, sheet, answers, remark, working, rows)
    book.close()
    return buffer.getvalue()


def _write_top(book: Workbook, sheet: Any, about: ModelDescription, working: Working, rows: int) -> None:
    """Write the description above the table, and set the sheet's column widths and print layout."""
    plain, grey = book.add_format(), book.add_format({"font_color": "#777777"})
    write_cell(sheet, 0, 0, about.words.join(about.summary()), plain)
    write_cell(sheet, 1, 0, about.say("how_to", last=_HEADER + rows + 1), plain)
    write_cell(sheet, _HEADER - 1, working.first, about.say("working"), grey)
    remark = working.first - 2
    sheet.set_column(0, remark - 1, 17)
    sheet.set_column(remark, remark, 40)
    sheet.set_column(working.first, working.first + len(working.cells) - 1, 15)
    sheet.set_row(_HEADER, 32)
    sheet.freeze_panes(_HEADER + 1, 0)
    sheet.print_area(0, 0, _HEADER + rows, remark)
    sheet.repeat_rows(_HEADER)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)


def _write_inputs(
    book: Workbook, sheet: Any, about: ModelDescription, constants: Constants, example: Sequence[Any], rows: int
) -> None:
    """Write the input columns: headings, hints, `rows` cells with the example first, and lists of labels."""
    first, last = _HEADER + 1, _HEADER + rows
    head = book.add_format({"bold": True, "bottom": 1, "text_wrap": True, "align": "right"})
    hint = book.add_format({"font_color": "#666666", "font_size": 9, "text_wrap": True, "align": "right"})
    entry = {"bg_color": "#FFF9DB", "border": 1, "border_color": "#DDDDDD", "align": "right"}
    # As text, so that a label such as 1-2 or 007 stays what was typed.
    number, text = book.add_format(entry), book.add_format(entry | {"num_format": "@"})
    for k, column in enumerate(about.plain.inputs):
        style = text if column.labelled else number
        holds = about.say(
            "label_hint" if column.labelled else "number_hint", low=f"{column.low:g}", high=f"{column.high:g}"
        )
        write_cell(sheet, _HEADER - 1, k, holds, hint)
        write_cell(sheet, _HEADER, k, about.name(column.name), head)
        for row in range(first, last + 1):
            write_cell(sheet, row, k, example[k] if row == first else None, style)
        if column.labels:
            choices = {"validate": "list", "source": "=" + constants.labels[k].column(LABEL), "show_error": False}
            sheet.data_validation(first, k, last, k, choices)


def _write_formulas(book: Workbook, sheet: Any, answers: list[Cell], remark: Cell, working: Working, rows: int) -> None:
    """Write the columns of the answers, the remark and the working cells, with formulas in `rows` rows."""

    def write(column: int, cell: Cell, title_style: dict[str, Any], style: dict[str, Any]) -> None:
        """Write a column's title, and its formula into every row. The first row stores the example's value."""
        head = {"bottom": 1, "text_wrap": True, "align": "right"}
        write_cell(sheet, _HEADER, column, cell.title, book.add_format(head | title_style))
        cell_format = book.add_format(style)
        for row in range(_HEADER + 1, _HEADER + 1 + rows):
            value = cell.example if row == _HEADER + 1 else ""
            sheet.write_formula(row, column, cell.formula.replace(ROW, str(row + 1)), cell_format, value)

    for column, answer in enumerate(answers, start=working.first - 2 - len(answers)):
        digits = "0.0000" if answer.is_probability else "General"
        write(column, answer, {"bold": True}, {"bg_color": "#E8F1FB", "align": "right", "num_format": digits})
    write(working.first - 2, remark, {"bold": True, "align": "left", "indent": 1}, {"indent": 1})
    for column, cell in enumerate(working.cells, start=working.first):
        write(column, cell, {"font_color": "#777777"}, {"font_color": "#777777"})

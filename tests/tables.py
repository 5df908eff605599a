"""One small table, and ways to save and load it."""

import io
from pathlib import Path

import numpy as np
import openpyxl
import xlwt
from scipy.io import savemat

from nnbench.data.tables.load import load_table
from nnbench.data.tables.source import TableSource

VALUES = np.random.default_rng(0).uniform(-5, 20, (24, 4)).round(3)
NAMES = ["温度", "压力", "流量", "产率"]
ROWS = VALUES.tolist()
TABLE = [NAMES, *ROWS]


def load(file, target="产率", **options):
    return load_table(TableSource.parse({"file": str(file), "target": target, **options}), Path())


def matrix(loaded):
    return np.column_stack([column.values for column in (*loaded.data.inputs, *loaded.data.targets)])


def text(rows, separator=",", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


def xlsx(rows, merge=(), **other_sheets):
    book = openpyxl.Workbook()
    for name, content in {"Sheet": rows, **other_sheets}.items():
        sheet = book[name] if name in book else book.create_sheet(name)
        for row in content:
            sheet.append(row)
    for cells in merge:
        book["Sheet"].merge_cells(cells)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def xls(rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for r, row in enumerate(rows):
        for k, cell in enumerate(row):
            sheet.write(r, k, cell)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def mat(**variables):
    savemat(buffer := io.BytesIO(), variables)
    return buffer.getvalue()


def with_cell(row, column, cell, table=TABLE):
    rows = [list(line) for line in table]
    rows[row][column] = cell
    return rows

"""One small table, and ways to save and load it."""

import io
from pathlib import Path

import numpy as np
import openpyxl
import xlwt
from scipy.io import savemat

from nnbench.data.encoding import Encoding, Preparing
from nnbench.data.reading.new_rows import read_new_rows
from nnbench.data.reading.training_rows import load_table
from nnbench.table_files.keys import TableSource

VALUES = np.random.default_rng(0).uniform(-5, 20, (24, 4)).round(3)
NAMES = ["温度", "压力", "流量", "产率"]
ROWS = VALUES.tolist()
TABLE = [NAMES, *ROWS]


def load(file, target="产率", *, group=None, series=False, frame=None, **options):
    source = TableSource.parse({"file": str(file), "target": target, **options})
    return load_table(source, Path(), group=group, series=series, frame=frame)


def new_rows(loaded, source, **options):
    """`source` as a model of that table would read it."""
    data = loaded.data
    encoding = Encoding.fit(data.inputs or data.targets, data.targets, np.arange(data.rows), Preparing())
    return read_new_rows(source, options, encoding, data.layout)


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

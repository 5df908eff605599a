"""Reads the cells of a workbook's sheet."""

import io
import re
import zipfile
from collections import Counter
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from nnbench import limits
from nnbench.errors import UserError, listing, suggest
from nnbench.table_files.cells import Grid, column_number, fold
from nnbench.table_files.keys import Reading

_CELL_WITH_CONTENT = re.compile(rb"""<(?:\w+:)?c [^>]*?\br=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""")

_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*><f\b(?:[^>]*/>|[^>]*>([^<]*)</f>)(?:<v>([^<]*))?')


def read_workbook(raw: bytes, reading: Reading, likely_sheet: str | None) -> Grid:
    """Return the cells of the sheet that `reading` names; else of `likely_sheet`, or of the only one with a table."""
    try:
        if zipfile.is_zipfile(io.BytesIO(raw)) and raw.startswith(b"PK"):
            _check_unpacked_size(raw)
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        sheet = _choose_sheet(book, reading.sheet or (likely_sheet if likely_sheet in book.sheet_names else None))
        rows = sheet.to_python(skip_empty_area=False)
        if raw.startswith(b"PK"):
            _check_calculated(raw, sheet.name, rows)
    except (UserError, KeyboardInterrupt):
        raise
    except BaseException as error:  # on a damaged file the Rust reader can panic, which is no Exception
        raise UserError(f"cannot be read as a workbook ({error}). Open it in Excel and save it again.") from None
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:  # a value merged over rows holds for each
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    grid = Grid.of_cells(np.array(rows, dtype=object, ndmin=2), reading.decimal)
    return replace(grid, found={"sheet": sheet.name} if len(book.sheet_names) > 1 else {}, workbook=True)


def _check_unpacked_size(raw: bytes) -> None:
    """Refuse a workbook that is too large once it is unpacked.

    The reader allocates the whole rectangle up to the farthest cell, whatever size the sheet declares.
    """
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        limits.TABLE_BYTES.check(sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            rows = columns = 0
            with archive.open(member) as stream:
                overlap = b""
                while chunk := stream.read(1 << 22):
                    if cells := _CELL_WITH_CONTENT.findall(overlap + chunk):
                        across, down = map(set, zip(*cells, strict=True))
                        columns = max(columns, *(column_number(name.decode()) for name in across))
                        rows = max(rows, *map(int, down))
                        limits.TABLE_CELLS.check(rows * columns)
                    overlap = chunk[-200:]


def _check_calculated(raw: bytes, sheet: str, rows: list[list[Any]]) -> None:
    """Refuse formulas without results, for which the programs that write them store 0 or nothing.

    Those in a mostly empty column, and one that sums up the cells above it, are no values of the table.
    """
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        if book.find("{*}calcPr[@fullCalcOnLoad]") is None:
            return
        entry = next(each for each in book.iterfind("{*}sheets/{*}sheet") if each.get("name") == sheet)
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
        cells = archive.read("xl/" + target.removeprefix("/xl/"))
    if b"<f" not in cells:
        return
    formulas = _FORMULA.findall(cells)
    calculated = {column for column, *_, result in formulas if result not in (b"", b"0")}
    for column, count in Counter(column for column, *_ in formulas).items():
        if column in calculated or (calculated and 2 * count <= len(rows)):  # a few results may really be 0
            continue
        k = column_number(column.decode()) - 1
        filled = count + sum(cell not in ("", 0) for row in rows for cell in row[k : k + 1])
        if 2 * filled > len(rows) and not all(_is_total(*each[:3]) for each in formulas if each[0] == column):
            raise UserError(
                f"the formulas in column {column.decode()} were never calculated, so the file does not hold their "
                "results. Open it in Excel and save it again."
            )


def _is_total(column: bytes, row: bytes, formula: bytes) -> bool:
    """Return whether the formula in this cell reads a range that covers most of the cells above it."""
    cells = re.search(rb"(?<![!\w])%s(\d+):%s(\d+)" % (column, column), formula.replace(b"$", b""))
    return bool(cells and 2 * int(cells[1]) <= int(cells[2]) < int(row))


def _choose_sheet(book: CalamineWorkbook, wanted: str | None) -> CalamineSheet:
    """Return the sheet that is `wanted` by name or number from 1, or else the only visible one with a table.

    Raise UserError if there is no such sheet, or several.
    """
    names = book.sheet_names
    if wanted is not None:
        matches = [name for name in names if fold(name) == fold(wanted)]
        if not matches and wanted.isdecimal():
            matches = names[int(wanted) - 1 : int(wanted)]
        if not matches:
            raise UserError(f"has no sheet '{wanted}'. {suggest(wanted, names)}")
        return book.get_sheet_by_name(matches[0], load_merged_cells=True)
    visible = [
        book.get_sheet_by_name(sheet.name, load_merged_cells=True)
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    filled = [sheet for sheet in visible if sheet.height > 1 and sheet.width > 1]
    filled = filled or [sheet for sheet in visible if sheet.height]
    if not filled:
        raise UserError("has only empty sheets. Check that it is the right file.")
    if len(filled) > 1:
        raise UserError(f"has tables on several sheets: {listing(s.name for s in filled)}. Choose one with `sheet`.")
    return filled[0]

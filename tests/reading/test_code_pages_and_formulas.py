"""Files that look like something else: Western bytes that are also Chinese, and formulas without results."""

from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

from nnbench.table_files.decoding import decode
from tests.helpers import cli

ROWS = "".join(f"{k},{k * k}\n" for k in range(30))


@pytest.mark.parametrize("system", ["cp1252", "cp936"])
@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        *((header, "cp1252") for header in ("Temp (°C),y", "Höhe,y", "Größe,y", "Ação,PRODUÇÃO")),
        *((header, "gbk") for header in ("温度,产率", "A组,y", "a温度b,y")),
    ],
)
def test_a_short_header_keeps_its_letters(header, encoding, system, monkeypatch):
    import charset_normalizer  # noqa: F401 - it must be loaded before the platform is changed

    monkeypatch.setattr("sys.platform", "win32")
    monkeypatch.setattr("locale.getencoding", lambda: system)
    assert decode(f"{header}\n{ROWS}".encode(encoding))[0].startswith(header)


@pytest.mark.parametrize("formula", ["=A32*2", "=SUM(Raw!B2:B31)", "=AVERAGE(B29:B31)", "=ROUND(SUM(B2:B31),1)"])
def test_a_single_formula_without_a_result_stops_unless_it_sums_up_its_column(formula):
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([["a", "y"], *([k * 7 % 31, k * 11 % 31 / 3] for k in range(1, 31)), [5, formula]]):
            sheet.write_row(row, 0, cells)
        sheet.write_formula("F2", "=A2*2")  # beside the table
    assert ("never calculated" in cli("init", "t.xlsx", "--target", "y").err) == ("ROUND" not in formula)


@pytest.mark.parametrize("result", [None, 0, 7])
def test_formulas_that_were_never_calculated_stop(result):
    with xlsxwriter.Workbook("t.xlsx") as book:
        book.add_worksheet("empty")
        sheet = book.add_worksheet("data")
        sheet.write_row(0, 0, ["a", "b", "y"])
        for row in range(1, 31):
            sheet.write_row(row, 0, [row * 7 % 31, None, row * 11 % 31 / 3])
            sheet.write_formula(row, 1, f"=A{row + 1}/2", None, (result or 0) * (row % 4))
            sheet.write_formula(row, 3, f"=A{row + 1}^2", None, (row * 7 % 31) ** 2)
        sheet.write(0, 3, "square")
    if result is None:
        openpyxl.load_workbook("t.xlsx").save("t.xlsx")
    done = cli("init", "t.xlsx", "--target", "y")
    assert ("formulas in column B were never calculated" in done.err) == (not result)
    assert Path("configs/t.yaml").exists() == bool(result)

"""This module writes three-line tables for Word.

It writes their XML, since python-docx walks the whole table to reach a cell.
"""

from collections.abc import Iterator, Sequence
from xml.sax.saxutils import escape

from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Mm

from nnbench.report.document import ReportTable
from nnbench.report.escape import one_line
from nnbench.report.writers.layout import Page, Part, fit
from nnbench.report.writers.word_styles import TABLE_POINTS, TEXT_WIDTH_MM

_EM = 20 * TABLE_POINTS  # Word measures in twentieths of a point
_PAGE = Page(room=Mm(TEXT_WIDTH_MM).twips / _EM, gap=1.0, bold=1.0)
_PADDING = round(0.4 * _EM)  # less than half the gap, in case a width was guessed too low
_THICK, _THIN = 12, 6  # eighths of a point
_ON_ONE_PAGE = 20  # rows; a longer table may break, but not next to its first or last rows


def grids(table: ReportTable) -> Iterator[BaseOxmlElement]:
    """Yield the table as one XML element, or as several if it is wider than the page."""
    parts = fit(table, _PAGE)
    for part in parts:
        yield parse_xml(_grid(part, noted=bool(table.note) and part is parts[-1]))


def _grid(part: Part, noted: bool) -> str:
    """Return the Word XML of a part of a table. `noted` keeps its last row on one page with the note after it."""
    table = part.table
    stretch = min(_PAGE.room / sum(width + _PAGE.gap for width in part.widths), 2)
    widths = [int((width + _PAGE.gap) * stretch * _EM) for width in part.widths]
    sides = ["left"] * table.labels + ["right"] * (len(widths) - table.labels)
    header = [
        _cell(name, width, side, _rule("bottom", _THIN), anchor="bottom")
        for name, width, side in zip(table.header, widths, sides, strict=True)
    ]
    lines = [_row(_spans(table, widths), repeated=True)] if table.spans else []
    lines.append(_row(header, repeated=True))
    rows = [*table.rows, *table.footer]
    for r, row in enumerate(rows):
        near_an_end = r < 2 or r >= len(table.rows) - 2
        keep = noted if r == len(rows) - 1 else near_an_end or len(rows) <= _ON_ONE_PAGE
        rule = _rule("top", _THIN) if r == len(table.rows) else ""
        cells = [
            _cell(text, widths[k], sides[k], rule, bold=(r, k) in table.bold, keep=keep) for k, text in enumerate(row)
        ]
        lines.append(_row(cells))
    columns = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    padding = "".join(f'<w:{side} w:w="{_PADDING}" w:type="dxa"/>' for side in ("left", "right"))
    return (
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/><w:jc w:val="center"/>'
        f"<w:tblBorders>{_rule('top', _THICK)}{_rule('bottom', _THICK)}</w:tblBorders>"
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{padding}</w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{columns}</w:tblGrid>{''.join(lines)}</w:tbl>"
    )


def _spans(table: ReportTable, widths: list[int]) -> list[str]:
    """Return the XML of each cell in the row of headings over several columns. `widths` are in twips."""
    cells, start = [_cell("", width, "left", "") for width in widths[: table.labels]], table.labels
    for span in table.spans:
        width = sum(widths[start : start + span.columns])
        cells.append(_cell(span.text, width, "center", "", columns=span.columns, underlined=bool(span.text)))
        start += span.columns
    return cells


def _rule(side: str, weight: int) -> str:
    """Return the XML of a black border on one side, whose `weight` is in eighths of a point."""
    return f'<w:{side} w:val="single" w:sz="{weight}" w:space="0" w:color="000000"/>'


def _row(cells: Sequence[str], repeated: bool = False) -> str:
    """Return the XML of a row that is never split. A `repeated` one is a header on every page."""
    header = "<w:tblHeader/>" if repeated else ""
    return f"<w:tr><w:trPr><w:cantSplit/>{header}</w:trPr>{''.join(cells)}</w:tr>"


def _cell(
    text: str,
    width: int,
    side: str,
    rule: str,
    *,
    columns: int = 1,
    anchor: str = "center",
    bold: bool = False,
    keep: bool = True,
    underlined: bool = False,
) -> str:
    """Return the XML of one cell. Its properties must stay in the schema's order, or Word refuses the file."""
    merged = f'<w:gridSpan w:val="{columns}"/>' if columns > 1 else ""
    borders = f"<w:tcBorders>{rule}</w:tcBorders>" if rule else ""
    # Unlike a cell's border, that of a paragraph stops short of the next one.
    line = f"<w:pBdr>{_rule('bottom', _THIN)}</w:pBdr>" if underlined else ""
    kept, weight = "<w:keepNext/>" if keep else "", "<w:rPr><w:b/></w:rPr>" if bold else ""
    return (
        f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{merged}{borders}<w:vAlign w:val="{anchor}"/></w:tcPr>'
        f'<w:p><w:pPr><w:pStyle w:val="TableText"/>{kept}{line}<w:jc w:val="{side}"/></w:pPr>'
        f'<w:r>{weight}<w:t xml:space="preserve">{escape(one_line(text))}</w:t></w:r>'
        "</w:p></w:tc>"
    )

"""This module writes LaTeX to input into a paper.

It may use booktabs and no other package, so figures are left out, and a table that is too wide or too long for a page
is cut here.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil

from nnbench.report import escape
from nnbench.report.document import Block, Paragraph, Points, References, ReportTable, Section, walk
from nnbench.report.wording import Words
from nnbench.report.writers.layout import Page, Part, fit

_PREAMBLE = (
    "% Put \\usepackage{booktabs} in the preamble and \\input this file.\n"
    "% For Chinese labels add \\usepackage{ctex} and compile with XeLaTeX."
)
_HEADINGS = ("section", "subsection", "subsubsection", "paragraph")
# The page of the article class, in the footnote size.
_PAGE = Page(room=40.5 + 0.6, gap=0.6, bold=1.15)  # the outer columns have no outer padding
_WIDEST_GAP = 1.4
_LINES = 44
_WAITING_FLOATS = 16  # LaTeX stops when too many wait for a page: 18 in old releases
_MINUS = re.compile(r"(?:(?<![\w-])|(?<=\d[eE]))-(?=\d|inf\b)")


def latex(blocks: Sequence[Block], language: str) -> str:
    """Return the blocks as LaTeX source. Figures and numbered equations are left out."""
    pieces, floats = [_PREAMBLE], 0
    for block, depth in walk(blocks):
        match block:
            case Section():
                pieces.append(rf"\{_HEADINGS[min(depth, len(_HEADINGS)) - 1]}*{{{escape.latex(block.heading)}}}")
            case Paragraph():
                pieces.append(escape.latex(block.text))
            case Points(items) if items:
                pieces.append(_environment("itemize", [rf"\item {escape.latex(item)}" for item in items]))
            case References(entries) if entries:
                lines = [rf"\item[{{[{n}]}}] {escape.latex(entry)}" for n, entry in enumerate(entries, start=1)]
                pieces.append(_environment("itemize", lines))
            case ReportTable():
                for piece in _floats(block, Words(language)):
                    if floats and floats % _WAITING_FLOATS == 0:
                        pieces.append(r"\clearpage")
                    pieces.append(piece)
                    floats += 1
    return "\n\n".join(pieces) + "\n"


def _environment(name: str, lines: list[str], options: str = "") -> str:
    """Return the lines between the begin and the end of a LaTeX environment, whose `options` follow its name."""
    return "\n".join([rf"\begin{{{name}}}{options}", *lines, rf"\end{{{name}}}"])


def _floats(table: ReportTable, words: Words) -> Iterator[str]:
    """Yield a `table` environment for each piece of the table that fits a page."""
    grids = [_tabular(part, rows) for part in fit(_with_signs(table), _PAGE) for rows in _pages(part)]
    for n, grid in enumerate(grids):
        caption = rf"\caption{{{escape.latex(table.caption)}}}"
        if n:
            caption = rf"\tablename~\thetable{{}}{words('document.continued')}\par"
        lines = [r"\centering", caption, r"\smallskip\footnotesize", grid]
        if table.note and n == len(grids) - 1:
            lines.append(rf"\par\smallskip {escape.latex(table.note)}")
        yield _environment("table", lines, "[htbp]")


def _pages(part: Part) -> Iterator[range]:
    """Yield the range of rows on each page. The footer's rows count on from the body's."""
    rows = [*part.table.rows, *part.table.footer]
    header, *heights = (max(map(_lines, row, part.widths)) for row in [part.table.header, *rows])
    room = max(1, _LINES - header)
    even = sum(heights) / max(1, ceil(sum(heights) / room))
    start = used = 0
    for r, height in enumerate(heights):
        if used >= even or (used and used + height > room):
            yield range(start, r)
            start, used = r, 0
        used += height
    yield range(start, len(rows))


def _lines(text: str, width: float) -> int:
    """Estimate how many lines the text takes at that width. Lines that wrap are not filled to their end."""
    return 1 if _PAGE.width(text) <= width else ceil(1.3 * _PAGE.width(text) / width)


def _tabular(part: Part, shown: range) -> str:
    """Return the `tabular` of a part of a table, with its spacing. `shown` counts body rows, then footer rows."""
    table, rows = part.table, [*part.table.rows, *part.table.footer]
    sides = "l" * table.labels + "r" * (len(table.header) - table.labels)
    header = [_cell(name, width, side, "b") for name, width, side in zip(table.header, part.widths, sides, strict=True)]
    lines = [r"\toprule", *_spans(part), _row(header), r"\midrule"]
    for r in shown:
        if r == len(table.rows) and r != shown.start:
            lines.append(r"\midrule")
        cells = []
        for k, text in enumerate(rows[r]):
            bold = (r, k) in table.bold
            cell = _cell(text, part.widths[k], sides[k], "t", bold)
            cells.append(rf"\textbf{{\boldmath {cell}}}" if bold else cell)
        lines.append(_row(cells))
    gap = min(_WIDEST_GAP, (_PAGE.room - _PAGE.gap - sum(part.widths)) / max(1, len(sides) - 1))
    padding = rf"\setlength{{\tabcolsep}}{{{gap / 2:.3f}em}}"
    return padding + "\n" + _environment("tabular", [*lines, r"\bottomrule"], f"{{@{{}}{sides}@{{}}}}")


def _spans(part: Part) -> list[str]:
    """Return a list of the LaTeX row of headings over several columns, or an empty list if there are none."""
    cells, rules, start = [""] * part.table.labels, "", part.table.labels
    for span in part.table.spans:
        end = start + span.columns
        width = sum(part.widths[start:end]) + _PAGE.gap * (span.columns - 1)
        cells.append(rf"\multicolumn{{{span.columns}}}{{c}}{{{_cell(span.text, width, 'c', 'b')}}}")
        rules += rf"\cmidrule(lr){{{start + 1}-{end}}}" if span.text else ""
        start = end
    return [_row(cells) + rules] if part.table.spans else []


def _row(cells: list[str]) -> str:
    """Join cells that are escaped already into one row of a `tabular`."""
    # The braces keep a rule from reading a "(" that starts the next row as its option.
    return ("{}" if cells[0].startswith("(") else "") + " & ".join(cells) + r" \\"


def _with_signs(table: ReportTable) -> ReportTable:
    """Return the table with true minus and infinity signs in its numbers.

    A number stays in the form 1.5e−4, since with powers of ten a summary would be wider than the page.
    """

    def signed(row: Sequence[str]) -> list[str]:
        """Return the row with true minus and infinity signs in the cells after its labels."""
        numbers = [re.sub(r"\binf\b", "∞", _MINUS.sub("−", cell)) for cell in row[table.labels :]]
        return [*row[: table.labels], *numbers]

    return replace(table, rows=[signed(row) for row in table.rows], footer=[signed(row) for row in table.footer])


def _cell(text: str, width: float, side: str, anchor: str, bold: bool = False) -> str:
    """Return the escaped text. If wider than `width` ems, it wraps in a parbox, aligned by `side` and `anchor`."""
    if _PAGE.width(text, bold) <= width:
        return escape.latex(text)
    words = [
        r"\allowbreak{}".join(map(escape.latex, word)) if _PAGE.width(word, bold) > width else escape.latex(word)
        for word in text.split()
    ]
    align = {"l": r"\raggedright", "c": r"\centering", "r": r"\raggedleft"}[side]
    return rf"\parbox[{anchor}]{{{width:.1f}em}}{{{align}\strut {' '.join(words)}\strut}}"

"""Prints a report's blocks in the terminal.

It shows only a part, so tables get no numbers, and figures are left out.
"""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text

from nnbench.cli.terminal import WIDTH, out, print_wrapped, show_grid, text
from nnbench.report.document import Block, Paragraph, Points, ReportTable, Section, walk
from nnbench.report.writers.layout import flat_header


def show(blocks: Sequence[Block]) -> None:
    """Print the headings, paragraphs, lists and tables among the blocks to standard output."""
    for block, _ in walk(blocks):
        match block:
            case Section():
                out.print(text(block.heading, "bold"))
            case Paragraph():
                _show_lines([block.text])
            case Points():
                _show_lines([f"- {item}" for item in block.items])
            case ReportTable():
                _show_table(block)


def _show_lines(lines: list[str], style: str = "") -> None:
    """Print the lines wrapped, with a hanging indent for list items, and then an empty line."""
    for line in lines:
        print_wrapped(out, line, style, indent=2 if line.startswith("- ") else 0)
    out.print()


def _show_table(table: ReportTable) -> None:
    """Print a table. One that is too wide is cut into pieces that repeat its first columns, as on paper."""
    header, rows = flat_header(table), [list(row) for row in (*table.rows, *table.footer)]
    widths = [max(cell_len(text(cell).plain) for cell in column) for column in zip(header, *rows, strict=True)]
    if sum(widths) + 2 * len(widths) - 2 > WIDTH:  # then headers take several lines
        words = [text(name).plain.split() for name in header]
        columns = zip(words, zip(*rows, strict=True), strict=True)
        widths = [
            max(cell_len(text(word_or_cell).plain) for word_or_cell in (*header_words, *cells))
            for header_words, cells in columns
        ]
    if table.footer:
        rows.insert(len(table.rows), ["-" * width for width in widths])
    first = list(range(table.labels + table.repeated))
    pieces: list[list[int]] = [[]]
    for column in range(len(first), len(header)):
        if pieces[-1] and sum(widths[k] + 2 for k in (*first, *pieces[-1], column)) - 2 > WIDTH:
            pieces.append([])
        pieces[-1].append(column)
    for piece in pieces:
        shown = first + piece
        bold = {(r, shown.index(k)) for r, k in table.bold if k in shown}
        title = table.caption if piece is pieces[0] else ""
        cells = [[row[k] for k in shown] for row in rows]
        show_grid(title, [header[k] for k in shown], cells, table.labels, bold, [widths[k] for k in shown])
    _show_lines([table.note] if table.note else [], "dim")


def rendered(blocks: Sequence[Block]) -> str:
    """Return what `show` would print, with its styles as escape codes."""
    with out.capture() as captured:
        show(blocks)
    return captured.get()


def show_rendered(text: str) -> None:
    """Print a text from `rendered`, with the styles of its escape codes."""
    out.print(Text.from_ansi(text.removesuffix("\n")), soft_wrap=True)

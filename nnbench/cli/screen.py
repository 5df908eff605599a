"""A report's blocks in the terminal. It shows only some of a report, so tables get no numbers; figures are left out."""

from collections.abc import Sequence

from rich.cells import cell_len

from nnbench.cli.terminal import out, show_grid, text
from nnbench.report.document import Block, Paragraph, Points, References, ReportTable, Section, walk
from nnbench.report.writers.layout import flat_header


def show(blocks: Sequence[Block]) -> None:
    for block, _ in walk(blocks):
        match block:
            case Section():
                out.print(text(block.heading, "bold"))
            case Paragraph():
                _show_lines([block.text])
            case Points():
                _show_lines([f"- {item}" for item in block.items])
            case References():
                _show_lines([f"[{n}] {entry}" for n, entry in enumerate(block.entries, start=1)])
            case ReportTable():
                _show_table(block)


def _show_lines(lines: list[str], style: str = "") -> None:
    for line in lines:
        out.print(text(line, style))
    out.print()


def _show_table(table: ReportTable) -> None:
    header, rows = flat_header(table), [list(row) for row in (*table.rows, *table.footer)]
    if table.footer:
        rule = ["-" * max(cell_len(text(cell).plain) for cell in column) for column in zip(header, *rows, strict=True)]
        rows.insert(len(table.rows), rule)
    show_grid(table.caption, header, rows, table.labels, table.bold)
    _show_lines([table.note] * bool(table.note), "dim")

"""This module writes Markdown to paste into a longer text, so headings start at the third level.

Figures are left out.
"""

from collections.abc import Sequence

from nnbench.report import escape
from nnbench.report.document import Block, Paragraph, Points, References, ReportTable, Section, walk
from nnbench.report.wording import Words
from nnbench.report.writers.layout import Captions, flat_header


def markdown(blocks: Sequence[Block], language: str) -> str:
    """Return the blocks as Markdown text. Figures and numbered equations are left out."""
    captions = Captions(blocks, Words(language))
    pieces = []
    for block, depth in walk(blocks):
        hashes = "#" * min(depth + 2, 6)
        match block:
            case Section():
                pieces.append(f"{hashes} {escape.markdown(block.heading)}")
            case Paragraph():
                pieces.append(escape.markdown_line(block.text))
            case Points():
                pieces.append("\n".join(f"- {escape.markdown_line(item)}" for item in block.items))
            case References():
                pieces += [escape.markdown(f"[{n}] {entry}") for n, entry in enumerate(block.entries, start=1)]
            case ReportTable():
                pieces.append(f"{hashes} {escape.markdown(captions.text(block))}")
                pieces += [grid(block), escape.markdown_line(block.note)]
    return "\n".join(piece + "\n" for piece in pieces if piece)


def grid(table: ReportTable) -> str:
    """Return the table's header and rows as a Markdown table, without its caption or note."""
    lines = [
        [escape.markdown(name) for name in flat_header(table)],
        ["---"] * table.labels + ["--:"] * (len(table.header) - table.labels),
    ]
    for r, row in enumerate([*table.rows, *table.footer]):
        cells = [escape.markdown(cell).strip() for cell in row]
        lines.append([f"**{cell}**" if cell and (r, k) in table.bold else cell for k, cell in enumerate(cells)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)

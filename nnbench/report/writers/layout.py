"""The writers share this code, which numbers captions and cuts tables to the width of a page.

Widths are in em, and are estimates for a serif font that err on the wide side.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from typing import NamedTuple
from unicodedata import east_asian_width

from nnbench.report.document import Block, Figure, ReportTable, Span, walk
from nnbench.report.wording import Words

_LETTERS = {
    ".,:;!'|ijl[]": 0.28,
    " f": 0.33,
    "()rst²": 0.4,
    "cez†": 0.45,
    "0123456789/ago": 0.5,
    "mw%": 0.84,
    "MW@…—∞": 1.05,
}
_HEADER_LINES = 3
_NARROW_LABEL = 5.0  # labels are squeezed to this width if that keeps a table whole
_WIDE_LABEL = 10.0  # and to this one if it has to be cut anyway


class Number(NamedTuple):
    name: str  # "Table" or "Figure"
    number: int
    serial: int  # among both


class Captions:
    """The numbers of a document's tables and figures, given in reading order."""

    def __init__(self, blocks: Sequence[Block], words: Words, first_serial: int = 0) -> None:
        """Number the tables and the figures apart. Serial numbers run over both, from `first_serial` + 1."""
        self.words = words
        self._numbers: dict[ReportTable | Figure, Number] = {}
        counts: Counter[str] = Counter()
        for block, _ in walk(blocks):
            if isinstance(block, ReportTable | Figure):
                name = words("document.table" if isinstance(block, ReportTable) else "document.figure")
                counts[name] += 1
                self._numbers[block] = Number(name, counts[name], first_serial + counts.total())

    def number(self, block: ReportTable | Figure) -> Number:
        """Return the block's word, such as "Table", its number among its kind, and its serial number among all."""
        return self._numbers[block]

    def text(self, block: ReportTable | Figure) -> str:
        """Return the block's full caption, which starts with its word and number, such as "Table 2"."""
        name, number, _ = self.number(block)
        return f"{name} {number}{self.words('document.after_number')}{block.caption}"


@dataclass(frozen=True)
class Page:
    room: float  # every column takes its width and a gap of it
    gap: float
    bold: float  # how many times wider bold digits are

    def width(self, text: str, bold: bool = False) -> float:
        """Estimate the width of the text on one line, in ems."""
        return sum(map(_letter_width, text)) * (self.bold if bold else 1)


@dataclass(frozen=True)
class Part:
    """Some columns of a table. A cell that is wider than its column has to wrap."""

    table: ReportTable
    widths: list[float]


def flat_header(table: ReportTable) -> list[str]:
    """Return the header with each span's text before its columns ("training RMSE"), for formats with one header row."""
    above = [""] * len(table.header)
    if table.spans:
        above[table.labels :] = [span.text for span in table.spans for _ in range(span.columns)]
    return [f"{span} {name}" if span else name for span, name in zip(above, table.header, strict=True)]


def fit(table: ReportTable, page: Page) -> list[Part]:
    """Cut the table into parts no wider than the page. Each has the label columns and the repeated ones."""
    widths = _widths(table, page)
    labels = list(range(table.labels + table.repeated))
    costs = [width + page.gap for width in widths]
    left = page.room - sum(costs[: len(labels)])
    groups = []
    for columns in _columns_by_span(table)[table.repeated :]:
        whole = sum(costs[k] for k in columns) <= left
        groups += [columns] if whole else [[k] for k in columns]
    # As few parts as possible, and then as even as possible, so that no column is left alone in the last.
    packings = [_pack(groups, costs, left * share / 20) for share in range(10, 21)]
    return [
        Part(_select(table, labels + columns), [widths[k] for k in labels + columns])
        for columns in min(packings, key=len)
    ]


@cache
def _letter_width(letter: str) -> float:
    """Estimate the width of one character in ems."""
    if east_asian_width(letter) in "WF":
        return 1.0
    usual = 0.56 if letter.islower() else 0.78
    return next((width for letters, width in _LETTERS.items() if letter in letters), usual)


def _widths(table: ReportTable, page: Page) -> list[float]:
    """Return the width of each column.

    Where room is short, headers wrap first and then labels. A number wraps only if it fills a page alone.
    """
    rows, room, gap = [*table.rows, *table.footer], page.room, page.gap
    cells = [
        max([1.0, *(page.width(row[k], (r, k) in table.bold) for r, row in enumerate(rows))])
        for k in range(len(table.header))
    ]
    natural = [max(width, page.width(name)) for width, name in zip(cells, table.header, strict=True)]
    if sum(natural) + gap * len(natural) <= room:
        return natural
    tight = [
        max(width, min(_WIDE_LABEL, max([page.width(name) / _HEADER_LINES, *map(page.width, name.split())])))
        for width, name in zip(cells, table.header, strict=True)
    ]
    labels, numbers = tight[: table.labels], tight[table.labels :]
    spare = room - sum(numbers) - gap * len(tight)
    if spare < min(sum(labels), _NARROW_LABEL * len(labels)):
        spare = min(_WIDE_LABEL * len(labels), 0.6 * room)
    labels = _squeeze(labels, spare)
    left = room - sum(labels) - gap * (len(labels) + 1)
    return labels + [min(width, left) for width in numbers]


def _squeeze(widths: list[float], room: float) -> list[float]:
    """Narrow the widest columns until all fit the room."""
    for narrower, width in enumerate(sorted(widths)):
        share = room / (len(widths) - narrower)
        if width > share:
            return [min(width, share) for width in widths]
        room -= width
    return widths


def _columns_by_span(table: ReportTable) -> list[list[int]]:
    """Return the indices of the columns after the labels, grouped by span; without spans, each alone."""
    groups, start = [], table.labels
    for size in [span.columns for span in table.spans] or [1] * (len(table.header) - table.labels):
        groups.append(list(range(start, start + size)))
        start += size
    return groups


def _pack(groups: list[list[int]], costs: list[float], room: float) -> list[list[int]]:
    """Fill parts of that room with the groups of columns, in order, and return the columns of each part."""
    parts: list[list[int]] = [[]]
    for group in groups:
        if parts[-1] and sum(costs[k] for k in parts[-1] + group) > room + 1e-9:
            parts.append([])
        parts[-1] += group
    return parts


def _select(table: ReportTable, columns: list[int]) -> ReportTable:
    """Return the table with only the columns of these indices, and its bold cells and spans adjusted."""

    def cells(row: Sequence[str]) -> list[str]:
        """Return the row's cells in the selected columns."""
        return [row[k] for k in columns]

    owners = [s for s, span in enumerate(table.spans) for _ in range(span.columns)]
    kept = [owners[k - table.labels] for k in columns[table.labels :]] if owners else []
    return replace(
        table,
        header=cells(table.header),
        rows=[cells(row) for row in table.rows],
        footer=[cells(row) for row in table.footer],
        bold={(r, columns.index(k)) for r, k in table.bold if k in columns},
        spans=[Span(table.spans[s].text, len(list(run))) for s, run in groupby(kept)],
    )

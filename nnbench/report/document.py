"""These blocks hold a report as plain text in no format. The writers lay it out, and number its tables and figures.

No text here holds markup: a writer escapes all of it.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

REFERENCE = "\ufffc"  # stands in a paragraph for the number of its table or figure, as in "Table 3"

# The page shows every table and figure. The chapter shows some in its text, and some in an appendix.
Place = Literal["chapter", "appendix", "page"]


@dataclass(frozen=True)
class Paragraph:
    text: str
    refers_to: "ReportTable | Figure | None" = None


@dataclass(frozen=True)
class NumberedEquation:
    """A numbered equation. It comes from the catalogues, and never holds a user's text."""

    latex: str


@dataclass(frozen=True)
class Points:
    """A list with bullets."""

    items: Sequence[str]


@dataclass(frozen=True)
class Span:
    """A heading over neighbouring columns, such as "training" over "RMSE" and "MAE"."""

    text: str
    columns: int


@dataclass(frozen=True, eq=False)
class ReportTable:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1  # this many columns on the left hold words; the others hold numbers
    bold: Collection[tuple[int, int]] = frozenset()  # (row, column) in `rows`, from 0
    note: str = ""
    spans: Sequence[Span] = ()  # a row above the header, which covers the columns after the labels
    footer: Sequence[Sequence[str]] = ()  # rows under a rule, such as the counts of +/=/−
    repeated: int = 0  # this many columns of numbers stand again in each piece of a table that has to be cut
    intro: str = ""  # the sentence that introduces it in the chapter, with a REFERENCE
    place: Place = "chapter"

    def __post_init__(self) -> None:
        """Raise ValueError if a row's length or the spans do not match the header."""
        if any(len(row) != len(self.header) for row in (*self.rows, *self.footer)):
            raise ValueError(f"{self.caption}: each row must have as many cells as the header")
        if self.spans and self.labels + sum(span.columns for span in self.spans) != len(self.header):
            raise ValueError(f"{self.caption}: the spans must cover the columns after the labels")


@dataclass(frozen=True, eq=False)
class Figure:
    caption: str
    png: bytes
    width_mm: float  # as printed
    note: str = ""
    intro: str = ""  # as for a table
    place: Place = "chapter"


@dataclass(frozen=True)
class References:
    """The list of sources, numbered from 1 in this order. The text cites them as [1]."""

    entries: Sequence[str]


@dataclass(frozen=True)
class Section:
    heading: str
    blocks: Sequence["Block"]  # a section among them is a subsection
    folded: bool = False  # details, which the page shows on a click
    answer: bool = False  # the page sets it off, above the contents
    numbered: bool = True  # in Word


Block = Paragraph | NumberedEquation | Points | ReportTable | Figure | References | Section


@dataclass(frozen=True)
class Document:
    title: str
    language: str
    sections: Sequence[Section]


def section(heading: str, blocks: Sequence[Block], *, folded: bool = False, numbered: bool = True) -> list[Section]:
    """Return a list of the section, or an empty list if it has no blocks."""
    return [Section(heading, blocks, folded, numbered=numbered)] if blocks else []


def walk(blocks: Sequence[Block], depth: int = 1) -> Iterator[tuple[Block, int]]:
    """Yield every block in reading order, with its depth. A section comes before what it holds."""
    for block in blocks:
        yield block, depth
        if isinstance(block, Section):
            yield from walk(block.blocks, depth + 1)

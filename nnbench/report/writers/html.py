"""This module writes a document as one HTML page that needs no network and runs no script."""

from base64 import b64encode
from collections.abc import Sequence
from importlib.resources import files

from latex2mathml.converter import convert
from markupsafe import Markup

from nnbench.report.document import (
    Block,
    Document,
    Figure,
    NumberedEquation,
    Paragraph,
    Points,
    References,
    ReportTable,
    Section,
)
from nnbench.report.escape import one_line
from nnbench.report.wording import Words
from nnbench.report.writers.layout import Captions

_PAGE = Markup("""<!DOCTYPE html>
<html lang="{language}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title} · nnbench</title>
<style>
{style}</style>
</head>
<body>
<h1>{title}</h1>
{answers}
<nav><strong>{contents}</strong>
{links}
</nav>
{others}
</body>
</html>
""")
_PIXELS_PER_MM = 1.25 * 96 / 25.4  # a screen is further from the eye than paper


def html(document: Document) -> str:
    """Return the document as one self-contained HTML page, with its style and pictures embedded."""
    words = Words(document.language)
    captions = Captions(document.sections, words)
    answers: list[Markup] = []
    others, links = [], []
    for n, section in enumerate(document.sections, start=1):
        shown = _tag("div", _section(section, 2, captions), id=f"section-{n}")
        if section.answer:
            answers.append(shown)
        else:
            others.append(shown)
            links.append(_tag("a", section.heading, href=f"#section-{n}"))
    return str(
        _PAGE.format(
            language=words("document.tag"),
            title=one_line(document.title),
            style=Markup(files(__package__).joinpath("html.css").read_text(encoding="utf-8")),
            answers=_lines(answers),
            contents=words("document.contents"),
            links=_lines(links),
            others=_lines(others),
        )
    )


def _tag(name: str, content: str, kind: str = "", **attributes: object) -> Markup:
    """Return an HTML element of the CSS class `kind`. Plain text is escaped, and `Markup` is kept as it is."""
    pairs = ({"class": kind} if kind else {}) | attributes
    opening = "".join(f' {key}="{Markup.escape(value)}"' for key, value in pairs.items())
    inside = content if isinstance(content, Markup) else Markup.escape(one_line(content))
    return Markup(f"<{name}{opening}>{inside}</{name}>")


def _lines(pieces: Sequence[Markup]) -> Markup:
    """Join pieces of HTML with line breaks."""
    return Markup("\n").join(pieces)


def _section(section: Section, level: int, captions: Captions) -> Markup:
    """Return the HTML of a section under a heading of this level; a folded one is a `details` element."""
    heading = _tag(f"h{min(level, 6)}", section.heading)
    blocks = [_block(block, level, captions) for block in section.blocks]
    if section.folded:
        return _tag("details", _lines([_tag("summary", heading), *blocks]))
    return _tag("section", _lines([heading, *blocks]), "answer" if section.answer else "")


def _block(block: Block, level: int, captions: Captions) -> Markup:
    """Return the HTML of any kind of block. `level` is that of the heading above it."""
    match block:
        case Section():
            return _section(block, level + 1, captions)
        case Paragraph():
            return _tag("p", block.text)
        case NumberedEquation():
            return Markup(convert(block.latex, display="block"))
        case Points():
            return _tag("ul", _lines([_tag("li", item) for item in block.items]))
        case References():
            return _tag("ol", _lines([_tag("li", entry) for entry in block.entries]), "references")
        case ReportTable():
            pieces = [_tag("figcaption", captions.text(block)), _tag("div", _grid(block), "scroll", tabindex=0)]
            return _tag("figure", _lines(pieces + _note(block)), "table")
        case Figure():
            image = Markup('<img src="data:image/png;base64,{}" width="{}" alt="{}">').format(
                b64encode(block.png).decode("ascii"), round(block.width_mm * _PIXELS_PER_MM), one_line(block.caption)
            )
            return _tag("figure", _lines([image, _tag("figcaption", captions.text(block)), *_note(block)]))


def _note(block: ReportTable | Figure) -> list[Markup]:
    """Return a list of the HTML paragraph with the block's note, or an empty list if it has none."""
    return [_tag("p", block.note, "note")] if block.note else []


def _grid(table: ReportTable) -> Markup:
    """Return the `table` element with the header, rows and footer, but without the caption or note."""

    def row(name: str, cells: Sequence[str], r: int = -1) -> Markup:
        """Return a `tr` of cells with the tag `name`. `r` is the row's index in the body, for finding bold cells."""
        shown = []
        for k, cell in enumerate(cells):
            kinds = [kind for kind, holds in (("label", k < table.labels), ("best", (r, k) in table.bold)) if holds]
            # Browsers ignore a cell's max-width, so a label wraps in a box of its own.
            shown.append(_tag(name, _tag("div", cell) if k < table.labels else cell, " ".join(kinds)))
        return _tag("tr", Markup().join(shown))

    head = [row("th", table.header)]
    if table.spans:
        above = [_tag("th", "", "label")] * table.labels
        above += [
            _tag("th", _tag("span", span.text), "span" if span.text else "", colspan=span.columns)
            for span in table.spans
        ]
        head.insert(0, _tag("tr", Markup().join(above)))
    groups = {
        "thead": head,
        "tbody": [row("td", cells, r) for r, cells in enumerate(table.rows)],
        "tfoot": [row("td", cells) for cells in table.footer],
    }
    return _tag("table", _lines([_tag(name, _lines(rows)) for name, rows in groups.items() if rows]))

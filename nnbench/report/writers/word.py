"""This module writes a Word file that users go on editing.

It has real styles, captions that renumber themselves, and tables of text.
"""

from io import BytesIO
from itertools import count
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo
from zlib import crc32

import mathml2omml
from docx.document import Document as WordFile
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Emu, Mm
from docx.text.paragraph import Paragraph as WordParagraph
from latex2mathml.converter import convert

from nnbench.report.document import (
    REFERENCE,
    Document,
    Figure,
    NumberedEquation,
    Paragraph,
    Points,
    References,
    ReportTable,
    Section,
    walk,
)
from nnbench.report.escape import one_line
from nnbench.report.wording import Words
from nnbench.report.writers.layout import Captions, Number
from nnbench.report.writers.word_styles import HEADING_POINTS, TEXT_WIDTH_MM, manuscript
from nnbench.report.writers.word_tables import grids

_TALLEST_FIGURE = Mm(215)  # leaves room on its page for the caption


def word(document: Document) -> bytes:
    """Return the document as the bytes of a .docx file."""
    captions = Captions(document.sections, Words(document.language), _first_bookmark(document))
    file = manuscript(one_line(document.title), captions.words("document.tag"))
    _field(file.sections[0].footer.paragraphs[0], "PAGE", 1)
    _paragraph(file, "Title", document.title)
    equations = count(1)
    for block, depth in walk(document.sections):
        match block:
            case Section():
                heading = _paragraph(file, f"Heading{min(depth, len(HEADING_POINTS))}", block.heading)
                if not block.numbered:
                    heading._p.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = 0
            case Paragraph():
                _prose(file, block, captions)
            case NumberedEquation():
                _equation(file, block, next(equations))
            case Points():
                for item in block.items:
                    _paragraph(file, "ListBullet", item)
            case References():
                for number, entry in enumerate(block.entries, start=1):
                    _paragraph(file, "Bibliography").add_run(f"[{number}]\t{one_line(entry)}")
            case ReportTable():
                _table(file, block, captions)
            case Figure():
                _figure(file, block, captions)
    return _without_clock(file)


def _first_bookmark(document: Document) -> int:
    """Return the number that the document's bookmarks count on from.

    It depends on the content, since chapters are pasted into one thesis, where their bookmarks must differ.
    """
    texts = [block.text for block, _ in walk(document.sections) if isinstance(block, Paragraph)]
    return crc32("".join([document.title, *texts]).encode(errors="replace")) % 999_000 * 1_000


def _paragraph(file: WordFile, style_id: str, text: str = "") -> WordParagraph:
    """Append a paragraph of this style to the file, and return it."""
    paragraph = file.add_paragraph(one_line(text))
    paragraph._p.style = style_id  # by name, python-docx would search all styles for each paragraph
    return paragraph


def _field(paragraph: WordParagraph, instruction: str, value: int) -> None:
    """Append a Word field with its present value, so that the file is right before Word updates anything."""

    def mark(kind: str) -> None:
        """Append the field character "begin", "separate" or "end" to the paragraph."""
        paragraph.add_run().element.append(OxmlElement("w:fldChar", {qn("w:fldCharType"): kind}))

    code = OxmlElement("w:instrText", {qn("xml:space"): "preserve"})
    code.text = f" {instruction} "
    mark("begin")
    paragraph.add_run().element.append(code)
    mark("separate")
    paragraph.add_run(str(value))
    mark("end")


def _prose(file: WordFile, block: Paragraph, captions: Captions) -> None:
    """Append a paragraph of body text, with a live cross-reference wherever it refers to its table or figure."""
    first, *others = block.text.split(REFERENCE) if block.refers_to else [block.text]
    paragraph = _paragraph(file, "BodyText", first)
    for text in others:
        assert block.refers_to
        _reference(paragraph, captions.number(block.refers_to))
        paragraph.add_run(one_line(text))


def _reference(paragraph: WordParagraph, number: Number) -> None:
    """Append a cross-reference such as "Table 2" to the paragraph, as a field that Word can update."""
    paragraph.add_run(f"{number.name}\u00a0")
    _field(paragraph, f"REF {_bookmark(number)} \\h", number.number)


def _bookmark(number: Number) -> str:
    """Return the name of the Word bookmark at a table's or figure's number."""
    return f"_Ref{number.serial:0>9}"


def _equation(file: WordFile, formula: NumberedEquation, number: int) -> None:
    """Append an equation in the middle of its line, with its number at the right."""
    paragraph = _paragraph(file, "Equation")
    paragraph.add_run("\t")
    equation = mathml2omml.convert(convert(formula.latex, display="block"))
    # The library leaves out a square root's empty degree, which the format demands.
    equation = equation.replace("<m:rad>", '<m:rad><m:radPr><m:degHide m:val="1"/></m:radPr><m:deg/>')
    paragraph._p.append(parse_xml(equation.replace("<m:oMath>", f"<m:oMath {nsdecls('m')}>", 1)))
    paragraph.add_run("\t(")
    _field(paragraph, r"SEQ Equation \* ARABIC", number)
    paragraph.add_run(")")


def _caption(file: WordFile, block: ReportTable | Figure, captions: Captions) -> WordParagraph:
    """Append the block's caption, with an automatic number that is bookmarked, and return that paragraph."""
    number = captions.number(block)
    serial = {qn("w:id"): str(number.serial)}
    paragraph = _paragraph(file, "Caption", f"{number.name} ")
    paragraph._p.append(OxmlElement("w:bookmarkStart", serial | {qn("w:name"): _bookmark(number)}))
    _field(paragraph, rf"SEQ {number.name} \* ARABIC", number.number)
    paragraph._p.append(OxmlElement("w:bookmarkEnd", serial))
    paragraph.add_run(captions.words("document.after_number") + one_line(block.caption))
    return paragraph


def _table(file: WordFile, table: ReportTable, captions: Captions) -> None:
    """Append the table with its caption and note. One that is too wide goes on in further pieces."""
    caption = _caption(file, table, captions)
    for piece, grid in enumerate(grids(table)):
        if piece:
            caption = _paragraph(file, "Caption")
            _reference(caption, captions.number(table))
            caption.add_run(captions.words("document.continued"))
        caption.paragraph_format.keep_with_next = True
        caption._p.addnext(grid)
    _paragraph(file, "TableNote", table.note)  # also when empty: a Word table has no space of its own below it


def _figure(file: WordFile, figure: Figure, captions: Captions) -> None:
    """Append the picture, scaled to fit the page, with its caption and note."""
    run = _paragraph(file, "Figure").add_run()
    picture = run.add_picture(BytesIO(figure.png), width=Mm(min(figure.width_mm, TEXT_WIDTH_MM)))
    if picture.height > _TALLEST_FIGURE:
        picture.width, picture.height = Emu(picture.width * _TALLEST_FIGURE // picture.height), _TALLEST_FIGURE
    picture._inline.docPr.set("descr", one_line(figure.caption))
    caption = _caption(file, figure, captions)
    if figure.note:
        caption.paragraph_format.keep_with_next = True
        _paragraph(file, "TableNote", figure.note)


def _without_clock(file: WordFile) -> bytes:
    """Return the file's bytes without time stamps.

    Equal documents then give equal bytes, so an unchanged report is not written again.
    """
    saved, packed = BytesIO(), BytesIO()
    file.save(saved)
    with ZipFile(saved) as source, ZipFile(packed, "w") as target:
        for name in source.namelist():
            target.writestr(ZipInfo(name), source.read(name), ZIP_STORED if name.endswith(".png") else ZIP_DEFLATED)
    return packed.getvalue()

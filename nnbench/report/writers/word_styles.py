"""This module sets up the page and the styles of a Word manuscript. Users restyle a report by changing these styles."""

import docx
from docx.document import Document as WordFile
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor
from docx.styles.style import ParagraphStyle

TEXT_WIDTH_MM = 160
TABLE_POINTS = 9
HEADING_POINTS = (14, 12, 10.5, 10.5)
_LATIN, _SONG, _HEI = "Times New Roman", "宋体", "黑体"


def manuscript(title: str, tag: str) -> WordFile:
    """Return an empty Word document with a manuscript's page and styles.

    `tag` names the language, as en-US or zh-CN.
    """
    file = docx.Document()
    page = file.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm((210 - TEXT_WIDTH_MM) / 2)
    _drop_unused_styles(file)
    _set_fonts_and_languages(file)
    _set_styles(file, indented=tag.startswith("zh"))
    _number_headings(file)
    _describe(file, title, tag)
    return file


def _drop_unused_styles(file: WordFile) -> None:
    """Drop the template's table styles and its second list of styles. They are nine tenths of it, and slow it down."""
    for unused in file.styles.element.xpath("w:style[@w:type='table' and not(@w:default)]"):
        unused.clear()
        file.styles.element.remove(unused)
    for key in [key for key, relation in file.part.rels.items() if relation.reltype.endswith("stylesWithEffects")]:
        del file.part.rels[key]


def _number_headings(file: WordFile) -> None:
    """Tie the heading styles to a list of several levels, so that Word numbers them 1, 1.1 and so on."""
    numbering, levels = file.part.numbering_part.element, range(len(HEADING_POINTS))
    list_id = 1 + max(map(int, numbering.xpath("w:abstractNum/@w:abstractNumId")))
    definitions = "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:pStyle w:val="Heading{level + 1}"/>'
        f'<w:suff w:val="space"/><w:lvlText w:val="{".".join(f"%{k + 1}" for k in range(level + 1))}"/></w:lvl>'
        for level in levels
    )
    opening = f'<w:abstractNum {nsdecls("w")} w:abstractNumId="{list_id}"><w:multiLevelType w:val="multilevel"/>'
    numbering.insert(0, parse_xml(f"{opening}{definitions}</w:abstractNum>"))
    instance = numbering.add_num(list_id)
    for level in levels:
        place = file.styles[f"Heading {level + 1}"].element.get_or_add_pPr().get_or_add_numPr()
        place.get_or_add_ilvl().val, place.get_or_add_numId().val = level, instance.numId


def _set_fonts_and_languages(file: WordFile) -> None:
    """Set a Latin and a Chinese font and language for all styles.

    Word picks both by a character's script, so Chinese labels in an English report get theirs too.
    """
    for fonts in file.styles.element.xpath("//w:rFonts"):
        fonts.attrib.clear()  # the theme's fonts would overrule named ones
        fonts.attrib.update({qn("w:ascii"): _LATIN, qn("w:hAnsi"): _LATIN, qn("w:cs"): _LATIN, qn("w:eastAsia"): _SONG})
    for language in [*file.styles.element.xpath("//w:lang"), *file.settings.element.xpath("w:themeFontLang")]:
        language.attrib.update({qn("w:val"): "en-US", qn("w:eastAsia"): "zh-CN"})


def _set_styles(file: WordFile, indented: bool) -> None:
    """Define the manuscript's paragraph styles in the file. `indented` indents the first line of body text."""
    existing = {each.name for each in file.styles}

    def style(name: str, points: float, before: float, after: float, centred: bool = False) -> ParagraphStyle:
        """Create or reset a plain black paragraph style, and return it. Size and spacing are in points."""
        if name not in existing:
            file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = file.styles["Normal"]
        named = file.styles[name]
        for ornament in named.element.xpath("w:pPr/w:pBdr | w:pPr/w:contextualSpacing | w:rPr/w:spacing"):
            ornament.getparent().remove(ornament)
        named.font.size, named.font.color.rgb = Pt(points), RGBColor(0, 0, 0)
        named.font.bold = named.font.italic = False
        shape = named.paragraph_format
        shape.space_before, shape.space_after, shape.line_spacing = Pt(before), Pt(after), 1.0
        shape.alignment = WD_ALIGN_PARAGRAPH.CENTER if centred else None
        return named

    style("Normal", 10.5, 0, 0).paragraph_format.widow_control = True
    body = style("Body Text", 10.5, 3, 4).paragraph_format
    body.line_spacing, body.first_line_indent = 1.15, Pt(21 if indented else 0)
    style("List Bullet", 10.5, 0, 3).paragraph_format.line_spacing = 1.2
    headings = [style("Title", 18, 0, 12, centred=True)]
    headings += [style(f"Heading {level}", size, 14, 6) for level, size in enumerate(HEADING_POINTS, start=1)]
    for heading in headings:
        heading.font.bold = True
        heading.element.rPr.get_or_add_rFonts().set(qn("w:eastAsia"), _HEI)
    style("Caption", 10, 6, 3, centred=True).paragraph_format.keep_together = True
    style("Figure", 10.5, 4, 0, centred=True).paragraph_format.keep_with_next = True
    style("Table Text", TABLE_POINTS, 1.5, 1.5)
    style("Table Note", TABLE_POINTS, 3, 8)
    tabs = style("Equation", 10.5, 2, 2).paragraph_format.tab_stops
    tabs.add_tab_stop(Mm(TEXT_WIDTH_MM / 2), WD_TAB_ALIGNMENT.CENTER)
    tabs.add_tab_stop(Mm(TEXT_WIDTH_MM), WD_TAB_ALIGNMENT.RIGHT)
    style("Footer", 9, 0, 0, centred=True)
    reference = style("Bibliography", 9, 0, 2).paragraph_format
    reference.left_indent, reference.first_line_indent = Mm(8), Mm(-8)


def _describe(file: WordFile, title: str, tag: str) -> None:
    """Set the file's title and language, and drop the template's author, dates, picture and version of Word."""
    properties = file.core_properties
    del file.part.package.part_related_by(RELATIONSHIP_TYPE.CORE_PROPERTIES).element[:]
    properties.title, properties.language = title[:255], tag
    relations = file.part.package.rels
    for key in [key for key, relation in relations.items() if relation.reltype == RELATIONSHIP_TYPE.THUMBNAIL]:
        del relations[key]
    for mode in file.settings.element.xpath("w:compat/w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")

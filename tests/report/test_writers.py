import json
import os
import re
import shutil
import subprocess
import time
from dataclasses import replace
from html import unescape
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import docx
import lxml.html
import pytest
from docx.oxml.ns import qn
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from PIL import Image

from nnbench.cli.screen import show
from nnbench.report.document import Document, Figure, Paragraph, Points, References, ReportTable, Section, Span
from nnbench.report.writers.html import html
from nnbench.report.writers.latex import latex
from nnbench.report.writers.layout import Page, fit, flat_header
from nnbench.report.writers.markdown import markdown
from nnbench.report.writers.word import word
from tests.helpers import needs

BROWSER = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome", "msedge"])), None)
PLAIN = ["\"q\" 'r'", "50% & $x^$", "=1+1", "<b>x</b>", "a|b", "\\input{x}", "[red]", "*_#~`", "- a", "1. a", "(a)"]
NAMES = [*PLAIN, "a\nb\tc", "d\x1b[2J\x00e\uffff\ud800f"]
SHOWN = [*PLAIN, "a b c", "d [2J e  f"]


def run(*command):
    done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, timeout=120)
    assert done.returncode == 0, done.stdout[-800:]
    return done.stdout.decode("utf-8", "replace")


def figure(caption="Curves", width_mm=85, pixels=(200, 100)):
    png = BytesIO()
    Image.new("RGB", pixels).save(png, "png")
    return Figure(caption, png.getvalue(), width_mm)


def functions(rows=30):
    cells = [[f"f{r}", *(f"{r:02}.{k:02} ± 1.5e-4 {'+=−'[k % 3]}" for k in range(12))] for r in range(rows)]
    header = ["function", *(f"algo{k}" for k in range(12))]
    bold = {(r, 1 + r % 12) for r in range(rows)}
    return ReportTable("Errors", header, cells, bold=bold, footer=[["+/=/−", *["9/8/7"] * 12]], note="The note.")


SCORES = ReportTable(
    "Scores",
    ["algorithm", "RMSE", "R²", "RMSE", "R²"],
    [["pso-2", "1.5e-4", "-0.26", "-inf", "no-info"]],
    bold={(0, 2)},
    spans=[Span("training", 2), Span("test", 2)],
    footer=[["+/=/−", "1/0/0", "", "", ""]],
)
AWKWARD = [
    Section(
        name,
        [
            Paragraph(name),
            Points([name]),
            ReportTable(name, [name, name], [[name, name]], note=name, spans=[Span(name, 1)], footer=[[name, name]]),
            References([name]),
            figure(name),
        ],
    )
    for name in NAMES
]


def report(*blocks, language="en"):
    return Document("Title", language, [Section("Results", blocks)])


def opened(document):
    return docx.Document(BytesIO(word(document)))


def rendered(blocks):
    return lxml.html.fromstring(MarkdownIt("commonmark").enable("table").render(markdown(blocks, "en")))


def texts(tree, path):
    return [found.text_content() for found in tree.xpath(path)]


def test_a_ragged_table_is_refused():
    with pytest.raises(ValueError, match="as many cells"):
        replace(SCORES, footer=[["short"]])
    with pytest.raises(ValueError, match="spans must cover"):
        replace(SCORES, spans=[Span("training", 2)])


@given(st.lists(st.integers(1, 9), min_size=1, max_size=5), st.integers(0, 3), st.integers(0, 90), st.integers(0, 90))
def test_the_parts_of_a_table_fit_the_page_and_keep_every_cell_under_its_heading(sizes, labels, words, digits):
    header = [f"h{k}" for k in range(labels + sum(sizes))]
    row = [name + ("w" * words if k < labels else "0" * digits) for k, name in enumerate(header)]
    spans = [Span(f"s{s}", size) for s, size in enumerate(sizes)]
    table = ReportTable("", header, [row], labels, {(0, len(row) - 1)}, spans=spans, footer=[header])
    parts = fit(table, Page(room=40, gap=1, bold=1.2))
    assert all(sum(part.widths) + len(part.widths) <= 40.001 for part in parts)
    assert all(part.table.rows[0][:labels] == row[:labels] for part in parts)

    def columns(table):
        return list(zip(flat_header(table), *table.rows, *table.footer, strict=True))[labels:]

    assert [column for part in parts for column in columns(part.table)] == columns(table)
    assert [part.table.rows[r][k] for part in parts for r, k in part.table.bold] == row[-1:]


@pytest.mark.parametrize(("sizes", "expected"), [([], [3, 3]), ([2, 4], [2, 4])])
def test_a_table_is_cut_evenly_or_between_its_spans(sizes, expected):
    table = ReportTable("", ["a"] * 7, [["0" * 10] * 7], spans=[Span("s", size) for size in sizes])
    assert [len(part.widths) - 1 for part in fit(table, Page(room=31, gap=0, bold=1))] == expected


def test_markdown_keeps_text_as_text():
    tree = rendered(AWKWARD)
    assert texts(tree, "//h3") == texts(tree, "//li") == texts(tree, "//tbody/tr[1]/td[2]") == SHOWN
    assert texts(tree, "//h4") == [f"Table {n}. {name}" for n, name in enumerate(SHOWN, start=1)]
    assert texts(tree, "//p") == [line for name in SHOWN for line in (name, name, f"[1] {name}")]


def test_markdown_joins_spans_to_the_header():
    tree = rendered([SCORES])
    assert texts(tree, "//th") == ["algorithm", "training RMSE", "training R²", "test RMSE", "test R²"]
    assert texts(tree, "//strong") == ["-0.26"]
    assert texts(tree, "//tr/td[1]") == ["pso-2", "+/=/−"]


def test_latex_sets_signs_in_numbers_and_leaves_words_alone():
    assert r"pso-2 & 1.5e$-$4 & \textbf{\boldmath $-$0.26} & $-$$\infty$ & no-info \\" in latex([SCORES], "en")


def test_a_usual_summary_is_one_latex_table():
    header = ["algorithm", "best", "worst", "mean", "variance", "median", "units", "evaluations"]
    rows = [[label, *["1.213e-4"] * 5, "8", "12,000"] for label in ("ipso-bp", "ipso-bp (published)")]
    assert latex([ReportTable("", header, rows, bold={(0, k) for k in range(1, 6)})], "en").count(r"\toprule") == 1


@needs("pdflatex", "pdftotext")
def test_latex_needs_only_booktabs_and_loses_nothing_off_the_page():
    wordy = ReportTable("Wordy", ["a", "b", "c " * 60], [["W" * 80, "many words " * 12, "1"]] * 12, labels=2)
    blocks = [*AWKWARD, Points([]), wordy, functions(70), *[SCORES] * 60]
    Path("tables.tex").write_text(latex(blocks, "en"), encoding="utf-8")
    paper = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{tables}\end{document}"
    Path("paper.tex").write_text(paper, encoding="utf-8")
    assert not re.findall("Overfull.*|Float too large.*", run("pdflatex", "-halt-on-error", "paper.tex"))
    pages = run("pdftotext", "-layout", "paper.pdf", "-")
    assert set(re.findall(r"\d\d\.\d\d", pages)) == {f"{r:02}.{k:02}" for r in range(70) for k in range(12)}
    assert all(piece in pages for piece in ("<b>x</b>", "50% &", "a|b", "Table 15 (continued)", "Table 75: Scores"))


def test_html_keeps_text_as_text():
    tree = lxml.html.fromstring(html(Document("</title><b>", "en", AWKWARD)))
    for path in ("//h2", "//nav/a", "//section/p", "//ul/li", "//ol/li", "//tbody//td[2]", "//tfoot//td[1]"):
        assert texts(tree, path) == SHOWN
    assert tree.xpath("//img/@alt") == SHOWN
    assert not tree.xpath("//b")


def test_html_puts_the_answer_first_folds_details_and_needs_no_network():
    sections = [Section("More", [SCORES, figure()], folded=True), Section("Verdict", [replace(SCORES)], answer=True)]
    tree = lxml.html.fromstring(html(Document("Title", "zh", sections)))
    assert texts(tree, "//h2 | //nav/strong") == ["Verdict", "目录", "More"]
    assert texts(tree, "//details[not(@open)]//figcaption") == ["表 1　Scores", "图 1　Curves"]
    assert [texts(tree.get_element_by_id(link[1:]), ".//h2") for link in tree.xpath("//@href")] == [["More"]]
    assert tree.xpath("//meta[@http-equiv]/@content")[0].startswith("default-src 'none'")
    assert tree.get("lang") == "zh-CN"


@needs(BROWSER)
def test_on_a_phone_a_large_table_scrolls_under_its_labels_and_header():
    Path("report.html").write_text(html(report(functions(), figure(width_mm=170))), encoding="utf-8")
    probe = """<iframe src="report.html" style="width:375px; height:600px" onload="const d = this.contentDocument,
      frame = d.querySelector('.scroll'), box = name => d.querySelector(name).getBoundingClientRect();
      frame.scrollTo(500, 100);
      document.body.textContent = JSON.stringify([d.documentElement.scrollWidth - d.documentElement.clientWidth,
      frame.scrollLeft, frame.scrollTop, box('td').left - box('.scroll').left, box('th').top - box('.scroll').top,
      d.images[0].naturalWidth].map(Math.round))"></iframe>"""
    Path("probe.html").write_text(probe, encoding="utf-8")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", "--allow-file-access-from-files"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    here = Path.cwd()
    dom = run(BROWSER, *flags, f"--user-data-dir={here / 'profile'}", "--dump-dom", (here / "probe.html").as_uri())
    assert json.loads(re.search(r"<body>(.*?)\s*</body>", unescape(dom))[1]) == [0, 500, 100, 0, 2, 200]


def test_word_keeps_text_as_text():
    file = opened(Document("x" * 300, "en", AWKWARD))
    for style in ("Heading 1", "Body Text", "List Bullet", "Table Note"):
        assert [line.text for line in file.paragraphs if line.style.name == style] == SHOWN
    assert [table.cell(2, 1).text for table in file.tables] == SHOWN


def test_a_word_table_has_three_lines_and_a_header_that_repeats():
    (table,) = opened(report(SCORES)).tables
    assert [cell.text for cell in table.rows[0].cells] == ["", "training", "training", "test", "test"]
    assert [cell.text for cell in table.rows[2].cells if cell.paragraphs[0].runs[0].bold] == ["-0.26"]
    assert [rule.tag for rule in table._tbl.xpath(".//w:tblBorders/*")] == [qn("w:top"), qn("w:bottom")]
    rows = [row._tr for row in table.rows]
    assert [len(row.xpath(".//w:tcBorders/* | .//w:pBdr/*")) for row in rows] == [2, 5, 0, 5]
    assert [bool(row.xpath(".//w:tblHeader")) for row in rows] == [True, True, False, False]
    assert all(row.xpath(".//w:cantSplit") for row in rows)


@pytest.mark.parametrize(("language", "table", "picture"), [("en", "Table", "Figure"), ("zh", "表", "图")])
def test_word_captions_are_fields_above_tables_and_below_figures(language, table, picture):
    file = opened(report(SCORES, figure(), replace(SCORES), language=language))
    captions = [line for line in file.paragraphs if line.style.name == "Caption"]
    assert [re.match(r"\w+ \d", line.text)[0] for line in captions] == [f"{table} 1", f"{picture} 1", f"{table} 2"]
    assert [code.split()[:2] for code in file.element.xpath("//w:instrText/text()")] == [
        ["SEQ", name] for name in (table, picture, table)
    ]
    assert captions[0].paragraph_format.keep_with_next
    assert captions[0]._p.getnext().tag == qn("w:tbl")
    assert captions[1]._p.getprevious().xpath(".//w:drawing")


def test_word_figures_have_their_printed_width_unless_the_page_is_smaller():
    file = opened(report(figure(width_mm=85), figure(width_mm=190), figure(width_mm=100, pixels=(100, 500))))
    sizes = [(shape.width.mm, shape.height.mm) for shape in file.inline_shapes]
    assert sizes == [(85, 42.5), (160, 80), (43, 215)]


def test_word_names_its_fonts_and_leaves_none_to_the_theme():
    file = opened(report(language="zh"))
    assert file.styles.element.xpath("w:docDefaults//w:rFonts/@w:eastAsia") == ["宋体"]
    assert file.styles["Heading 1"].element.xpath(".//w:rFonts/@w:eastAsia") == ["黑体"]
    assert set(file.styles.element.xpath("//w:rFonts/@w:ascii")) == {"Times New Roman"}
    assert not file.styles.element.xpath("//@w:asciiTheme | //@w:eastAsiaTheme")
    assert file.styles.element.xpath("//w:lang/@w:eastAsia") == ["zh-CN"]


def test_equal_documents_give_equal_word_files(monkeypatch):
    first = word(report(SCORES, figure()))
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert word(report(SCORES, figure())) == first
    assert b"dcterms:W3CDTF" not in ZipFile(BytesIO(first)).read("docProps/core.xml")


@needs("soffice", "pdftotext")
def test_libreoffice_shows_every_cell_and_a_header_on_each_page():
    Path("report.docx").write_bytes(word(report(SCORES, functions(60))))
    profile = (Path.cwd() / "profile").as_uri()
    run("soffice", f"-env:UserInstallation={profile}", "--headless", "--convert-to", "pdf", "report.docx")
    text = run("pdftotext", "-layout", "report.pdf", "-")
    assert set(re.findall(r"\d\d\.\d\d", text)) == {f"{r:02}.{k:02}" for r in range(60) for k in range(12)}
    assert "Table 2 (continued)" in text
    for number, page in enumerate(text.split("\f")[:-1], start=1):
        assert page.split()[-1] == str(number)
        assert "function" in page.partition("± 1.5e")[0]


def test_the_terminal_keeps_text_as_text_and_cuts_no_number(capsys):
    show([*AWKWARD, functions(), SCORES])
    lines = capsys.readouterr().out.splitlines()
    assert all(f"- {name}" in lines for name in SHOWN)
    assert not any("\x1b" in line for line in lines)
    last_row = [word for line in lines if line.split()[:1] == ["f29"] for word in line.split()[1:]]
    assert last_row == " ".join(functions().rows[29][1:]).split()
    assert max(map(len, lines)) <= 100
    assert [line.split()[0] for line in lines[-4:-1]] == ["pso-2", "---------", "+/=/−"]

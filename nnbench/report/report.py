"""A `Report` arranges a study's findings for each of its readers: as a screen, a page and a chapter."""

from dataclasses import replace

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.sweep import foreign_keys
from nnbench.report import page
from nnbench.report.chapter import chapter
from nnbench.report.content import ReportContent
from nnbench.report.document import Block, Document, Points, ReportTable, Section, walk
from nnbench.report.screen import screen
from nnbench.report.wording import Words


class Report:
    def __init__(self, analysis: Analysis) -> None:
        presentation = analysis.study.presentation
        self.analysis = analysis
        self.words = Words(presentation.language, presentation.names, foreign_keys=foreign_keys(analysis.study))
        self.content = ReportContent(analysis, self.words)  # its figures come when the report is written
        self.notes = [self.words.note(note) for note in analysis.study.notes]

    @property
    def verdicts(self) -> list[tuple[str, list[str]]]:
        """The heading and the sentences of each verdict."""
        return page.verdicts(self.content)

    @property
    def audit(self) -> list[str]:
        """The audit's concerns about the study, each as a line of text."""
        return list(map(self.content.concern, self.analysis.audit))

    def findings(self) -> list[Block]:
        """Return the sections of the verdicts and of the audit."""
        verdicts = [Section(self.words("heading.verdict_on", about=on), [Points(lines)]) for on, lines in self.verdicts]
        return [*verdicts, *page.audit(self.content)]

    def tables(self) -> list[Block]:
        """Return the tables of the results alone, for pasting into a paper."""
        results = page.results(replace(self.content, drawn=()))
        return [block for block, _ in walk(results) if isinstance(block, ReportTable)]

    def screen(self) -> list[Block]:
        """Return the blocks that the terminal shows: the main tables, the verdicts and the audit."""
        return screen(self.content)

    def page(self) -> Document:
        """Return the document that becomes report.html."""
        return page.page(self.content)

    def chapter(self) -> Document:
        """Return the thesis chapter that becomes report.docx."""
        return chapter(self.content)

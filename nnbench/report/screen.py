"""This module arranges what the terminal shows: the main table, the answer, and what needs action."""

from collections.abc import Sequence

from nnbench.analysis import findings
from nnbench.analysis.claims import Judged
from nnbench.analysis.findings import Finding
from nnbench.report.content import MOST_IN_FULL, ReportContent
from nnbench.report.document import Block, Points, Section, section
from nnbench.report.kinds import functions, models, tables
from nnbench.report.tables.summary import main_tables

_FEW_FUNCTIONS = 4  # of more, only the means are shown


def screen(content: ReportContent) -> list[Block]:
    """Return the blocks that the terminal shows: the main tables, the essential findings, and the audit's advice."""
    study, analysis, words = content.study, content.analysis, content.words
    statistics = ("best", "mean", "sd") if len(study.functions) <= _FEW_FUNCTIONS else ("mean",)
    shown = [functions.suite_table(analysis, suite, words, statistics) for suite in analysis.main_suites]
    overview = list(tables.across(analysis, words))
    in_full = not overview or len(study.tables) <= MOST_IN_FULL
    shown += [each for one in study.tables for each in main_tables(analysis, one, words)[0]] if in_full else overview
    blocks: list[Block] = [*shown]
    for verdict in analysis.verdicts:
        if in_full or verdict.about != "problem":
            heading = words("heading.verdict_on", about=content.heading(verdict))
            lines = list(map(content.sentence, _essential(verdict.findings)))
            for problem in (each for each in study.tables if each.label == verdict.label):
                lines += models.on_screen(problem, words)
            blocks.append(Section(heading, [Points(lines)]))
    # Doubts about the data were printed before the first run.
    advice = [content.concern(each) for each in analysis.audit if not each.doubt]
    return [*blocks, *section(words("heading.audit"), [Points(advice)] if advice else [])]


def _essential(facts: Sequence[Finding]) -> list[Finding]:
    """Return the findings without the wins that do not involve the focus, and without single published figures."""
    return [finding for finding in facts if not isinstance(finding, findings.OtherWins | Judged)]

"""This module arranges the researcher's page: the verdict, the audit and its advice first, then everything else."""

from nnbench.report.content import ReportContent
from nnbench.report.document import Block, Document, Points, References, Section, section
from nnbench.report.kinds import tables
from nnbench.report.methods import Methods
from nnbench.report.tables.pairs import failures_table, pairs_tables
from nnbench.report.tables.summary import main_tables

_MOST_UNFOLDED = 3  # data sets
_FEW_FUNCTIONS = 6  # of more, the tests stand in one table for each suite


def page(content: ReportContent) -> Document:
    """Return the document of report.html: verdict, audit and results, then folded methods, tests and failures."""
    study, analysis, words, methods = (
        content.study,
        content.analysis,
        content.words,
        Methods(content.analysis, content.words),
    )
    answer: list[Block] = [Section(heading, [Points(lines)]) for heading, lines in verdicts(content)]
    answer = answer if len(answer) > 1 else [Points(lines) for _, lines in verdicts(content)]
    notes = [Points([words.note(note) for note in study.notes])] if study.notes else []
    tested = [*study.tables, *(study.functions if len(study.functions) <= _FEW_FUNCTIONS else ())]
    sections = [
        Section(words("heading.verdict"), [*notes, *answer], answer=True),
        *audit(content),
        *section(words("heading.results"), results(content)),
        *section(words("heading.data"), methods.data, folded=True),
        *section(words("heading.methods"), [*methods.algorithms, *methods.setup], folded=True),
        *section(words("heading.references"), [References(methods.sources)] if methods.sources else [], folded=True),
        *section(words("heading.pairs"), list(pairs_tables(analysis, tested, words)), folded=True),
        *section(words("heading.failures"), list(failures_table(analysis, words)), folded=True),
    ]
    return Document(study.presentation.title or study.name, words.language, sections)


def verdicts(content: ReportContent) -> list[tuple[str, list[str]]]:
    """Return the heading and the sentences of each verdict."""
    return [
        (content.heading(verdict), list(map(content.sentence, verdict.findings)))
        for verdict in content.analysis.verdicts
    ]


def audit(content: ReportContent) -> list[Section]:
    """Return a list of the one section that lists the audit's concerns, or an empty list if there are none."""
    lines = list(map(content.concern, content.analysis.audit))
    return section(content.words("heading.audit"), [Points(lines)] if lines else [])


def results(content: ReportContent) -> list[Block]:
    """Return the sections of tables and figures: on each suite, all functions, each data set, and all data sets."""
    study, analysis, words = content.study, content.analysis, content.words
    blocks: list[Block] = []
    for suite in analysis.suites:
        blocks += section(content.suite_heading(suite), content.on_suite(suite))
    sweeps = [block for function in study.functions for block in content.on_sweep(function)]
    blocks += section(words("heading.functions"), [*content.on_all_functions(), *sweeps])
    for problem in study.tables:
        main, others = main_tables(analysis, problem, words)
        model = [*content.on_model(problem), *tables.fewer_inputs(problem, words)]
        on_table: list[Block] = [*main, *content.on_sweep(problem), *others, *tables.details(analysis, problem, words)]
        on_table += [*content.figures("comparison", problem), *section(words("heading.model"), model)]
        on_table += section(words("settings.heading"), content.on_settings(problem))
        blocks += section(words.name(problem.label), on_table, folded=len(study.tables) > _MOST_UNFOLDED)
    return [*blocks, *section(words("heading.tables"), [*tables.across(analysis, words), *content.figures("tables")])]

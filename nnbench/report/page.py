"""The researcher's page: the verdict, the audit and its advice first, then everything else."""

from nnbench.report.content import ReportContent
from nnbench.report.document import Block, Document, Points, References, Section, section
from nnbench.report.kinds import tables
from nnbench.report.methods import Methods
from nnbench.report.tables.pairs import failures_table, pairs_tables
from nnbench.report.tables.summary import main_tables

_MOST_UNFOLDED = 3  # data sets
_FEW_FUNCTIONS = 6  # of more, the tests stand in one table for each suite


def page(told: ReportContent) -> Document:
    study, analysis, words, methods = told.study, told.analysis, told.words, Methods(told.analysis, told.words)
    answer: list[Block] = [Section(heading, [Points(lines)]) for heading, lines in verdicts(told)]
    answer = answer if len(answer) > 1 else [Points(lines) for _, lines in verdicts(told)]
    notes = [Points([words.note(note) for note in study.notes])] if study.notes else []
    tested = [*study.tables, *(study.functions if len(study.functions) <= _FEW_FUNCTIONS else ())]
    sections = [
        Section(words("heading.verdict"), [*notes, *answer], answer=True),
        *audit(told),
        *section(words("heading.results"), results(told)),
        *section(words("heading.data"), methods.data, folded=True),
        *section(words("heading.methods"), [*methods.algorithms, *methods.setup], folded=True),
        *section(words("heading.references"), [References(methods.sources)] if methods.sources else [], folded=True),
        *section(words("heading.pairs"), list(pairs_tables(analysis, tested, words)), folded=True),
        *section(words("heading.failures"), list(failures_table(analysis, words)), folded=True),
    ]
    return Document(study.presentation.title or study.name, words.language, sections)


def verdicts(told: ReportContent) -> list[tuple[str, list[str]]]:
    """Each one's heading and sentences."""
    return [(told.heading(each), list(map(told.sentence, each.findings))) for each in told.analysis.verdicts]


def audit(told: ReportContent) -> list[Section]:
    lines = list(map(told.concern, told.analysis.audit))
    return section(told.words("heading.audit"), [Points(lines)] if lines else [])


def results(told: ReportContent) -> list[Block]:
    study, analysis, words = told.study, told.analysis, told.words
    blocks: list[Block] = []
    for suite in analysis.suites:
        blocks += section(told.suite_heading(suite), told.on_suite(suite))
    sweeps = [block for function in study.functions for block in told.on_sweep(function)]
    blocks += section(words("heading.functions"), [*told.on_all_functions(), *sweeps])
    for problem in study.tables:
        main, others = main_tables(analysis, problem, words)
        model = [*told.on_model(problem), *tables.fewer_inputs(problem, words)]
        own: list[Block] = [main, *told.on_sweep(problem), *others, *tables.details(analysis, problem, words)]
        own += [*told.figures("comparison", problem), *section(words("heading.model"), model)]
        own += section(words("settings.heading"), told.on_settings(problem))
        blocks += section(words.name(problem.label), own, folded=len(study.tables) > _MOST_UNFOLDED)
    return [*blocks, *section(words("heading.tables"), [*tables.across(analysis, words), *told.figures("tables")])]

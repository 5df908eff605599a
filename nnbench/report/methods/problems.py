"""The data sets and the functions that a study ran on."""

from collections.abc import Iterator

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.kinds.tables import Table
from nnbench.report.document import Block, Paragraph
from nnbench.report.kinds import tables
from nnbench.report.methods.citing import Citing
from nnbench.report.tables.data import columns_table, functions_table


def problems(analysis: Analysis, say: Citing) -> Iterator[Block]:
    study, words = analysis.study, say.words
    if study.functions:
        yield Paragraph(words.join(_functions(analysis, say)))
        yield from functions_table(study.functions, words)
    described_already = set()
    for problem in study.tables:
        if problem.spec.key not in described_already:  # a sweep may run one table under several budgets
            described_already.add(problem.spec.key)
            yield Paragraph(_data(problem, say))
            yield from columns_table(problem, words)


def _data(problem: Table, say: Citing) -> str:
    experiment, shape = problem.tried[0].experiment, tables.description(problem, say.words)
    origin = say("data", label=problem.label, origin=experiment.origin, shape=shape)
    return say.words.join([origin, *map(say.words.note, experiment.notes)])


def _functions(analysis: Analysis, say: Citing) -> Iterator[str]:
    specs = [problem.spec for problem in analysis.study.functions]
    suites = []
    for suite in dict.fromkeys(spec.suite for spec in specs):
        own = [spec for spec in specs if spec.suite == suite]
        names, dimensions = list({spec.name: 0 for spec in own}), sorted({spec.dimensions for spec in own})
        suites.append(say("suite", suite=suite, names=names, dimensions=dimensions))
    yield say("suites", suites=suites)
    if shifted := len({spec.original for spec in specs if spec.shifted}):
        yield say("shift", count=shifted, bias=len(analysis.bias) > 0)
    if any(spec.constrained for spec in specs):
        yield say("constraints")

"""This module describes the data sets and the functions that a study ran on."""

from collections.abc import Iterator, Sequence

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.kinds.tables import TableResults
from nnbench.options import as_typed
from nnbench.problems.series.spec import SeriesSpec
from nnbench.report.document import Block, Paragraph
from nnbench.report.methods.citing import Citing
from nnbench.report.tables.data import columns_table, functions_table


def problems(analysis: Analysis, say: Citing) -> Iterator[Block]:
    """Yield the paragraphs and tables that describe the benchmark functions and each distinct data set."""
    study, words = analysis.study, say.words
    if study.functions:
        yield Paragraph(words.join(_functions(analysis, say)))
        yield from functions_table(study.functions, words)
    described_already = set()
    for problem in study.tables:
        if problem.spec.key not in described_already:  # a sweep may run one table under several budgets
            described_already.add(problem.spec.key)
            yield Paragraph(words.join(_data(problem, say)))
            yield from columns_table(problem, words)


def _data(problem: TableResults, say: Citing) -> Iterator[str]:
    """Yield the sentences on a data set: its size, its targets, its options and origin, and how it was read."""
    experiment, data, words = problem.tried[0].experiment, problem.spec.data, say.words
    origin = experiment.origin
    name = say("data.named" if words.names_datasets else "data.unnamed", label=problem.label)
    name += say.topic(origin.name) if origin.kind == "built-in" else ""
    if isinstance(problem.spec, SeriesSpec):
        specs = (entry.spec.problem for entry in problem.tried)
        yield from _series([spec for spec in specs if isinstance(spec, SeriesSpec)], name, say)
    else:
        inputs = max(len(problem.columns) - len(data.targets), data.inputs)  # a sweep may use only some
        yield say("data.table", name=name, rows=data.rows, inputs=inputs)
        yield say("data.classes" if data.classes else "data.numbers", targets=data.targets, classes=len(data.classes))
    if origin.options:
        yield say("data.options", options=words.assignments({k: as_typed(v) for k, v in origin.options.items()}))
    if words.advises and origin.name != problem.label:
        yield say("data.origin", origin=origin.name)
    # Under a sweep, a note on one setting's inputs need not be true of the others.
    notes = (note for note in experiment.notes if all(note in entry.experiment.notes for entry in problem.tried))
    yield from map(words.note, notes)


def _series(specs: Sequence[SeriesSpec], name: str, say: Citing) -> Iterator[str]:
    """Yield the sentences on a series: its length, lags, horizon, further inputs, calendar and season.

    There is a spec for each entry, and a sweep may give them other lags and inputs.
    """
    series = specs[0].series
    yield say("series.shape", name=name, target=series.target, rows=specs[0].data.rows)
    lags = say("series.last_values" if max(series.lags) == len(series.lags) else "series.lags", lags=series.lags)
    has_swept_lags = any(spec.series.lags != series.lags for spec in specs)
    yield say("series.row", lags=say("series.swept_lags") if has_swept_lags else lags, horizon=series.horizon)
    if inputs := list(dict.fromkeys(each for spec in specs for each in spec.series.inputs)):
        has_swept_inputs = any(spec.series.inputs != series.inputs for spec in specs)
        yield say("series.swept_inputs" if has_swept_inputs else "series.inputs", inputs=inputs)
    if ahead := list(dict.fromkeys(each for spec in specs for each in spec.series.ahead)):
        yield say("series.ahead", inputs=ahead)
    if series.calendar and series.cycles:
        yield say("series.calendar")
    if series.season:
        yield say("series.season", steps=series.season)


def _functions(analysis: Analysis, say: Citing) -> Iterator[str]:
    """Yield the sentences on the benchmark functions: their suites and dimensions, shifts and constraints."""
    specs = [problem.spec for problem in analysis.study.functions]
    suites = []
    for suite in dict.fromkeys(spec.suite for spec in specs):
        members = [spec for spec in specs if spec.suite == suite]
        names, sizes = list(dict.fromkeys(spec.name for spec in members)), sorted({spec.dimensions for spec in members})
        kind = suite if suite in ("file", "engineering", "classic") else "competition"
        named = say(f"suite.{kind}", suite=suite, names=names) + say.topic(suite)
        suites.append(say("suite.sizes" if sizes[1:] else "suite.size", functions=named, sizes=sizes))
    yield say("suite.all", suites=suites)
    shifted, unshifted = (
        {(spec.suite, spec.name) for spec in specs if spec.shifted == is_so} for is_so in (True, False)
    )
    for key, functions in (("shift_beside_original", shifted & unshifted), ("shift", shifted - unshifted)):
        if functions:
            yield say(key, count=len(functions))
    if any(spec.constrained for spec in specs):
        yield say("constraints")

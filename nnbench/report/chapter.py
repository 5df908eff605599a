"""The chapter that can be handed in: data, methods, set-up, results and a conclusion with its limits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from nnbench.analysis import findings
from nnbench.analysis.findings import Finding
from nnbench.analysis.kinds.functions import Function
from nnbench.analysis.kinds.tables import Table
from nnbench.report.document import (
    Block,
    Document,
    Figure,
    Paragraph,
    Place,
    Points,
    References,
    ReportTable,
    Section,
    section,
    walk,
)
from nnbench.report.kinds import models, tables
from nnbench.report.methods import Methods
from nnbench.report.tables.summary import main_tables
from nnbench.report.telling import MOST_IN_FULL, Telling

# These findings limit a claim, and stand in the conclusion.
_LIMITING = (findings.Setbacks, findings.Starved, findings.WildRuns)
_ADVICE = (findings.MoreSeeds,)


def chapter(told: Telling) -> Document:
    study = told.study
    words = replace(told.words, advises=False, names_datasets=len(study.problems) > 1)
    told, methods = replace(told, words=words), Methods(told.analysis, words)
    results = _results(told)
    appendix = [block for block, _ in walk(results) if isinstance(block, ReportTable) and block.place == "appendix"]
    sections = [
        *section(words("heading.data" if study.tables else "heading.functions"), _introduced(methods.data)),
        *section(words("heading.methods"), _introduced(methods.algorithms)),
        *section(words("heading.setup"), _introduced(methods.setup)),
        *section(words("heading.results"), _introduced(results)),
        *section(words("heading.conclusion"), list(_conclusion(told))),
        *section(words("heading.references"), [References(methods.sources)] if methods.sources else []),
        *section(words("heading.appendix"), _introduced(appendix, "appendix")),
    ]
    targets = {name: 0 for problem in study.tables for name in problem.target_names}
    title = study.presentation.title or words(
        "heading.chapter", targets=list(targets) if len(study.problems) == 1 else []
    )
    return Document(title, words.language, sections)


def _introduced(blocks: Sequence[Block], place: Place = "chapter") -> list[Block]:
    """With only the tables and figures of that place, each after a sentence that refers to it."""
    kept: list[Block] = []
    for block in blocks:
        if isinstance(block, Section):
            kept += section(block.heading, _introduced(block.blocks, place))
        elif not isinstance(block, ReportTable | Figure):
            kept.append(block)
        elif block.place == place:
            kept += [Paragraph(block.intro, block), block]
    return kept


def _results(told: Telling) -> list[Block]:
    """An optimizer is judged on functions before it trains a network."""
    study, analysis, words = told.study, told.analysis, told.words
    blocks: list[Block] = []
    for suite in analysis.suites:
        main, *others = told.on_suite(suite)
        found = [each for verdict in analysis.verdicts if verdict.suite is suite for each in verdict.findings]
        singles = [] if suite.is_ablation else [_prose(told, told.findings_on(each), each) for each in suite.functions]
        blocks += section(told.suite_heading(suite), [main, *_prose(told, found), *chain(*singles), *others])
    on_all = [each for verdict in analysis.verdicts if verdict.about == "functions" for each in verdict.findings]
    exhibits = told.on_all_functions()
    first_figure = next((k for k, block in enumerate(exhibits) if isinstance(block, Figure)), len(exhibits))
    blocks += section(
        words("heading.behaviour"), [*exhibits[:first_figure], *_prose(told, on_all), *exhibits[first_figure:]]
    )
    across = [each for verdict in analysis.verdicts if verdict.about == "tables" for each in verdict.findings]
    overview = list(tables.across(analysis, words))
    for problem in study.tables:
        if overview and len(study.tables) > MOST_IN_FULL:
            blocks += section(words.name(problem.label), _prose(told, told.findings_on(problem)))
        else:
            own = _on_table(told, problem)
            blocks += own if len(study.problems) == 1 else section(words.name(problem.label), own)
    return [*blocks, *section(words("heading.tables"), [*overview, *_prose(told, across)])]


def _on_table(told: Telling, problem: Table) -> list[Block]:
    analysis, words, found = told.analysis, told.words, told.findings_on(problem)
    tuned = [each for each in found if isinstance(each, findings.Tuned)]
    main, _ = main_tables(analysis, problem, words)
    comparison = [
        main,
        *_prose(told, [each for each in found if each not in tuned]),
        *tables.details(analysis, problem, words),
    ]
    return [
        *section(words("heading.sweep"), [*told.on_sweep(problem), *_prose(told, tuned)]),
        *section(words("heading.comparison"), [*comparison, *told.figures("comparison", problem)]),
        *section(words("heading.final_model"), told.on_model(problem)),
        *section(words("settings.heading"), told.on_settings(problem)),
    ]


def _prose(told: Telling, found: Sequence[Finding], function: Function | None = None) -> list[Block]:
    text = told.words.join(told.sentence(each) for each in found if not isinstance(each, _LIMITING + _ADVICE))
    if text and function:
        text = told.words("text.on", place=told.words.function(function), text=text)
    return [Paragraph(text)] if text else []


def _conclusion(told: Telling) -> Iterator[Block]:
    analysis, words = told.analysis, told.words
    verdicts = sorted(analysis.verdicts, key=lambda verdict: verdict.about == "problem")
    summed_up = any(verdict.about == "tables" for verdict in verdicts) and len(told.study.tables) > MOST_IN_FULL
    sentences = []
    for verdict in verdicts:
        place = told.heading(verdict) if len(verdicts) > 1 and verdict.about in ("problem", "suite") else None
        if verdict.upshot and not (summed_up and verdict.about == "problem"):
            sentences.append(words("conclusion.upshot", place=place, **vars(verdict.upshot)))
        sentences += [told.sentence(each) for each in verdict.findings if isinstance(each, findings.Shift)]
    if not summed_up:
        sentences += [text for each in told.study.tables for text in models.in_conclusion(each, words)]
    if sentences:
        yield Paragraph(words.join(sentences))
    limits = [
        words(
            "audit.line",
            text=told.sentence(each),
            places=[verdict.label] if verdict.label and len(verdicts) > 1 else [],
        )
        for verdict in verdicts
        for each in verdict.findings
        if isinstance(each, _LIMITING)
    ]
    limits += [*map(told.concern, analysis.audit), *map(words.note, told.study.notes)]
    yield Paragraph(words("conclusion.scope", limits=bool(limits), tables=bool(told.study.tables)))
    if limits:
        yield Points(limits)

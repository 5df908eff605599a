"""This module arranges the chapter to hand in: data, methods, set-up, results, and a conclusion with its limits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from nnbench.analysis import findings
from nnbench.analysis.findings import Finding, Verdict
from nnbench.analysis.kinds.tables import TableResults
from nnbench.problems.function.spec import FunctionSpec
from nnbench.report.content import MOST_IN_FULL, ReportContent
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
from nnbench.report.numbers import compared_figure
from nnbench.report.sentences.audit import at_places
from nnbench.report.sentences.gaps import gaps_as_prose
from nnbench.report.sentences.verdict import outcomes
from nnbench.report.tables.summary import main_tables
from nnbench.report.wording import Words
from nnbench.study.results import ProblemResults, Study

# These findings follow a verdict's lead in the conclusion.
_CONCLUDING = (findings.Unranked, findings.Tallies, findings.LeaderAfterShift, findings.CentreBias)
# These findings limit a claim, and stand in the conclusion.
_LIMITING = (findings.Setbacks, findings.Starved, findings.WildRuns)
_ADVICE = (findings.MoreSeeds,)


def chapter(content: ReportContent) -> Document:
    """Return the report as a thesis chapter: data, methods, set-up, results, conclusion, references and appendix."""
    study = content.study
    words = replace(content.words, advises=False, names_datasets=len(study.problems) > 1)
    content, methods = replace(content, words=words), Methods(content.analysis, words)
    results = _results(content)
    appendix = [block for block, _ in walk(results) if isinstance(block, ReportTable) and block.place == "appendix"]
    sections = [
        *section(words("heading.data" if study.tables else "heading.functions"), _introduced(methods.data)),
        *section(words("heading.methods"), _introduced(methods.algorithms)),
        *section(words("heading.setup"), _introduced(methods.setup)),
        *section(words("heading.results"), _introduced(results)),
        *section(words("heading.conclusion"), list(_conclusion(content))),
        *section(words("heading.references"), [References(methods.sources)] if methods.sources else [], numbered=False),
        *section(words("heading.appendix"), _introduced(appendix, "appendix"), numbered=False),
    ]
    return Document(study.presentation.title or _title(study, words), words.language, sections)


def _title(study: Study, words: Words) -> str:
    """Return the chapter's default title: on predicting the targets of a single data set, or else on optimizers."""
    if len(study.problems) == 1 and (targets := study.problems[0].target_names):
        return words("heading.prediction", targets=targets)
    return words("heading.optimizers")


def _introduced(blocks: Sequence[Block], place: Place = "chapter") -> list[Block]:
    """Return the blocks with only the tables and figures of that place, each after a sentence that refers to it."""
    kept: list[Block] = []
    for block in blocks:
        if isinstance(block, Section):
            kept += section(block.heading, _introduced(block.blocks, place))
        elif not isinstance(block, ReportTable | Figure):
            kept.append(block)
        elif block.place == place:
            kept += [Paragraph(block.intro, block), block]
    return kept


def _results(content: ReportContent) -> list[Block]:
    """Return the blocks of the results.

    Functions come first: an optimizer is judged on them before it trains networks.
    """
    study, analysis, words = content.study, content.analysis, content.words
    blocks: list[Block] = []
    for suite in analysis.suites:
        main, *others = content.on_suite(suite)
        on_suite = [fact for verdict in analysis.verdicts if verdict.suite is suite for fact in verdict.findings]
        singles = [_on_problem(content, function) for function in suite.functions if suite in analysis.main_suites]
        blocks += section(content.suite_heading(suite), [main, *_prose(content, on_suite), *chain(*singles), *others])
    on_all = [fact for verdict in analysis.verdicts if verdict.about == "functions" for fact in verdict.findings]
    exhibits = content.on_all_functions()
    first_figure = next((k for k, block in enumerate(exhibits) if isinstance(block, Figure)), len(exhibits))
    blocks += section(
        words("heading.behaviour"), [*exhibits[:first_figure], *_prose(content, on_all), *exhibits[first_figure:]]
    )
    across = [fact for verdict in analysis.verdicts if verdict.about == "tables" for fact in verdict.findings]
    overview = list(tables.across(analysis, words))
    for problem in study.tables:
        if overview and len(study.tables) > MOST_IN_FULL:
            blocks += section(words.name(problem.label), _on_problem(content, problem))
        else:
            on_table = _on_table(content, problem)
            blocks += on_table if len(study.problems) == 1 else section(words.name(problem.label), on_table)
    return [*blocks, *section(words("heading.tables"), [*overview, *_prose(content, across)])]


def _on_table(content: ReportContent, problem: TableResults) -> list[Block]:
    """Return the sections on one data set: its sweep, the comparison, the final model and the best settings."""
    analysis, words, verdict = content.analysis, content.words, content.verdict_on(problem)
    tuned = [each for each in verdict.findings if isinstance(each, findings.Tuned)] if verdict else []
    main, _ = main_tables(analysis, problem, words)
    comparison = [*main, *_on_problem(content, problem, without=tuned), *tables.details(analysis, problem, words)]
    return [
        *section(words("heading.sweep"), [*content.on_sweep(problem), *_prose(content, tuned)]),
        *section(words("heading.comparison"), [*comparison, *content.figures("comparison", problem)]),
        *section(words("heading.final_model"), content.on_model(problem)),
        *section(words("settings.heading"), content.on_settings(problem)),
    ]


def _prose(content: ReportContent, facts: Sequence[Finding]) -> list[Block]:
    """Return the findings as one paragraph, or as none if nothing is left without the limits and the advice."""
    text = content.words.join(
        content.sentence(finding) for finding in facts if not isinstance(finding, _LIMITING + _ADVICE)
    )
    return [Paragraph(text)] if text else []


def _on_problem(content: ReportContent, problem: ProblemResults, without: Sequence[Finding] = ()) -> list[Block]:
    """Word a verdict as prose: the leader, how the focus stands to its rivals, and then the other findings."""
    verdict, words = content.verdict_on(problem), content.words
    if not (verdict and (standing := verdict.standing)):
        return _prose(content, verdict.findings if verdict else [])
    focus = standing.focus
    sentences = [content.sentence(finding) for finding in verdict.findings if isinstance(finding, findings.Lead)]
    is_named = standing.leaders == (focus,)
    if standing.score and standing.proposed and focus in standing.values and focus not in standing.leaders:
        value = compared_figure(standing.score.measure, standing.values[focus], standing.decided)
        sentences, is_named = [*sentences, words("prose.proposed", label=focus, value=value)], True
    sentences += gaps_as_prose(standing, verdict.gaps, words, is_named=is_named)
    worded_elsewhere = (findings.Lead, findings.Gap, findings.Outcomes, findings.ReferenceHolds, *_LIMITING, *_ADVICE)
    sentences += [
        content.sentence(finding)
        for finding in verdict.findings
        if not isinstance(finding, worded_elsewhere) and finding not in without
    ]
    text = words.join(sentences)
    if isinstance(problem.spec, FunctionSpec):
        text = words("text.on", place=words.function(problem), text=text)
    return [Paragraph(text)]


def _concluding(verdict: Verdict, content: ReportContent) -> Iterator[str]:
    """Yield the conclusion's sentences on one verdict: who leads, without figures, and how the focus stands."""
    words, standing = content.words, verdict.standing
    if standing and (len(standing.values) > 1 or standing.winners):
        focus, leaders = standing.focus, standing.leaders
        score = words.typical(standing.score, by_mean=standing.by_mean) if standing.score else words("column.mean_rank")
        kind = "complete" if standing.passed_over else "shared" if leaders[1:] else "sole"
        yield words(f"conclusion.lead.{kind}", leaders=leaders, score=score)
        beats, loses_to, undecided = standing.beaten_by(focus), standing.beating(focus), standing.undecided(focus)
        if clauses := outcomes(words, beats=beats, loses_to=loses_to, undecided=undecided):
            role = "leader" if leaders == (focus,) else "proposed" if standing.proposed else "other"
            subject = words(f"conclusion.subject.{role}", label=focus)
            basis = "by_tests_with_failures" if standing.with_failures else "by_tests" if standing.score else "by_ranks"
            yield words(f"conclusion.{basis}", subject=subject, outcomes=clauses)
    for finding in verdict.findings:
        is_sooner = isinstance(finding, findings.Sooner) and finding.outcome != "not_sooner"
        if is_sooner or isinstance(finding, _CONCLUDING):
            yield content.sentence(finding)


def _conclusion(content: ReportContent) -> Iterator[Block]:
    """Yield the conclusion: a paragraph on each verdict, one on the study's scope, and a list of its limits.

    Of more than `MOST_IN_FULL` data sets, only the verdict over all of them is given.
    """
    analysis, words = content.analysis, content.words
    verdicts = sorted(analysis.verdicts, key=lambda verdict: verdict.about == "problem")
    summed_up = any(verdict.about == "tables" for verdict in verdicts) and len(content.study.tables) > MOST_IN_FULL
    tables_by_label = {problem.label: problem for problem in content.study.tables}
    for verdict in (each for each in verdicts if not (summed_up and each.label in tables_by_label)):
        sentences = list(_concluding(verdict, content))
        if verdict.label in tables_by_label:
            sentences += models.in_conclusion(tables_by_label[verdict.label], words)
        if text := words.join(sentences):
            is_placed = len(verdicts) > 1 and verdict.about in ("problem", "suite")
            yield Paragraph(words("conclusion.on", place=content.heading(verdict), text=text) if is_placed else text)
    placed = [each for each in verdicts if len(verdicts) > 1 and (each.label or content.study.tables)]
    limits = [
        at_places(content.sentence(each), (content.heading(verdict),), words)
        if verdict in placed and not (isinstance(each, findings.Starved) and each.places)
        else content.sentence(each)
        for verdict in verdicts
        for each in verdict.findings
        if isinstance(each, _LIMITING)
    ]
    limits += [*map(content.concern, analysis.audit), *map(words.note, content.study.notes)]
    scope = words("conclusion.scope.tables" if content.study.tables else "conclusion.scope.functions")
    yield Paragraph(words.join([scope, words("conclusion.limits") if limits else ""]))
    if limits:
        yield Points(limits)

"""A study's findings in words and tables, put in order for each of its readers."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from nnbench.analysis.analyse import Analysis
from nnbench.report import comparison_tables as across
from nnbench.report import tables
from nnbench.report.document import Block, Document, Points, References, ReportTable, Section
from nnbench.report.figures import Drawn
from nnbench.report.methods import Methods
from nnbench.report.model_tables import best_model
from nnbench.report.wording import Words

_MOST_UNFOLDED = 3  # data sets
_OF_THE_MODEL = ("importance", "response", "forecast")  # kinds of figure


class Chapter:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self._study = analysis, analysis.study
        self.words = words = Words(self._study.presentation.language, self._study.presentation.names)
        self.verdicts = [
            (
                verdict.label or words(f"heading.{verdict.about}"),
                [words(f"verdict.{type(finding).__name__}", **vars(finding)) for finding in verdict.findings],
            )
            for verdict in analysis.verdicts
        ]
        self.audit = [
            words("audit.line", text=words(f"audit.{concern.kind}", **vars(concern)), places=concern.places)
            for concern in analysis.audit
        ]
        self.drawn: list[Drawn] = []  # once the report is written
        self.notes = [words.note(note) for note in self._study.notes]

    @cached_property
    def methods(self) -> Methods:
        return Methods(self.analysis, self.words)

    def findings(self) -> list[Block]:
        """The verdict and the audit."""
        verdicts = [Section(self.words("heading.verdict_on", about=on), [Points(lines)]) for on, lines in self.verdicts]
        return [*verdicts, *self._section("audit", self._points(self.audit))]

    def brief(self) -> list[Block]:
        """For the terminal."""
        found, words = self.analysis, self.words
        own = [table for problem in self._study.tables for table in tables.brief(found, problem, words)]
        return [*own, *self._across, *across.on_functions(found, words, brief=True), *self.findings()]

    def tables(self) -> list[Block]:
        """For a paper."""
        return [*(table for own in self._own.values() for table in own), *self._across, *self._on_functions]

    def document(self, drawn: Sequence[Drawn]) -> Document:
        study, words = self._study, self.words
        figures: dict[tuple[str | None, bool], list[Block]] = defaultdict(list)
        for each in drawn:
            figures[each.dataset, each.kind in _OF_THE_MODEL].append(each.figure)
        results: list[Block] = []
        for problem in study.tables:
            model = [*best_model(problem, words), *figures.pop((problem.label, True), [])]
            blocks = [
                *self._own[problem.label],
                *figures.pop((problem.label, False), []),
                *self._section("model", model),
            ]
            results.append(Section(problem.label, blocks, folded=len(study.tables) > _MOST_UNFOLDED))
        others = [figure for own in figures.values() for figure in own]
        ranked = [each.figure for each in drawn if each.kind == "critical-difference"]
        ranked *= self.analysis.ranking is self.analysis.table_ranking
        results += self._section("tables" if study.tables[1:] else "comparison", [*self._across, *ranked])
        results += self._section("functions", [*self._on_functions, *(each for each in others if each not in ranked)])
        answer: list[Block] = [Section(heading, [Points(lines)]) for heading, lines in self.verdicts]
        answer = [*self._points(self.notes), *(answer if len(answer) > 1 else [Points(self.verdicts[0][1])])]
        sections = [
            Section(words("heading.verdict"), answer, answer=True),
            *self._section("audit", self._points(self.audit)),
            *self._section("results", results),
            *self._section("methods", self.methods.blocks),
            *self._section("references", [References(self.methods.sources)] * bool(self.methods.sources), folded=True),
            *self._section("pairs", list(across.pairs(self.analysis, words)), folded=True),
            *self._section("failures", list(across.failures(self.analysis, words)), folded=True),
        ]
        return Document(study.name, words.language, sections)

    @cached_property
    def _own(self) -> dict[str, list[ReportTable]]:
        return {p.label: list(tables.on_table(self.analysis, p, self.words)) for p in self._study.tables}

    @cached_property
    def _across(self) -> list[ReportTable]:
        return list(across.on_tables(self.analysis, self.words))

    @cached_property
    def _on_functions(self) -> list[ReportTable]:
        return list(across.on_functions(self.analysis, self.words))

    def _section(self, name: str, blocks: Sequence[Block], folded: bool = False) -> list[Section]:
        """None without blocks."""
        return [Section(self.words(f"heading.{name}"), blocks, folded)] * bool(blocks)

    @staticmethod
    def _points(lines: list[str]) -> list[Block]:
        return [Points(lines)] if lines else []

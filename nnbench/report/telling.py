"""A study's findings in sentences, tables and figures. The page, the chapter and the screen each arrange them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.findings import Concern, Finding, Verdict
from nnbench.analysis.kinds.functions import Suite
from nnbench.analysis.kinds.tables import Table
from nnbench.report.document import Block, Figure, ReportTable
from nnbench.report.kinds import functions, models
from nnbench.report.settings import settings_blocks
from nnbench.report.tables.claims import claims_table, target_table
from nnbench.report.tables.sweep import sweep_table
from nnbench.report.wording import Words
from nnbench.study.results import Problem, Study

if TYPE_CHECKING:
    from nnbench.report.figures.writing import Drawn

MOST_IN_FULL = 3  # data sets; of more, the chapter and the screen have the one table over all


@dataclass(frozen=True)
class Telling:
    analysis: Analysis
    words: Words
    drawn: Sequence["Drawn"] = ()

    @property
    def study(self) -> Study:
        return self.analysis.study

    def sentence(self, finding: Finding) -> str:
        return self.words(f"verdict.{type(finding).__name__}", **vars(finding))

    def heading(self, verdict: Verdict) -> str:
        if verdict.suite:
            return self.suite_heading(verdict.suite)
        return self.words.name(verdict.label) if verdict.label else self.words(f"heading.{verdict.about}")

    def suite_heading(self, suite: Suite) -> str:
        namesakes = [
            each for each in self.analysis.suites if (each.name, each.is_ablation) == (suite.name, suite.is_ablation)
        ]
        sizes = {function.spec.dimensions for function in suite.functions}
        size = sizes.pop() if len(namesakes) > 1 and len(sizes) == 1 else None
        _, bracket, swept = self.words.label(suite.functions[0].label).partition(" [")
        return self.words("heading.suite", suite=suite, size=size) + (bracket + swept if len(namesakes) > 1 else "")

    def concern(self, concern: Concern) -> str:
        return self.words(
            "audit.line", text=self.words(f"audit.{concern.kind}", **vars(concern)), places=concern.places
        )

    def findings_on(self, problem: Problem) -> list[Finding]:
        return [
            each for verdict in self.analysis.verdicts if verdict.label == problem.label for each in verdict.findings
        ]

    def figures(self, topic: str, problem: Problem | None = None) -> list[Figure]:
        """The figure of a sweep that makes several problems of one data set stands with the first of them."""
        names: set[str | None] = {None}
        if problem:
            family = problem.tried[0].experiment.family[0]
            first = next(each for each in self.study.problems if each.tried[0].experiment.family[0] == family)
            names = {problem.label, family} if problem is first else {problem.label}
        own = [each for each in self.drawn if each.page.plot.topic == topic and each.page.plot.dataset in names]
        return [each.figure(self.words) for each in own]

    def on_sweep(self, problem: Problem) -> list[Block]:
        return [*sweep_table(self.study, problem, self.words), *self.figures("sweep", problem)]

    def on_model(self, problem: Table) -> list[Block]:
        return [*models.section(problem, self.words), *self.figures("model", problem)]

    def on_settings(self, problem: Table) -> list[Block]:
        if not (problem.best and problem.best.settings):
            return []
        return [*settings_blocks(problem.best.settings, problem.label, self.words), *self.figures("settings", problem)]

    def on_suite(self, suite: Suite) -> list[ReportTable]:
        """Its main table comes first."""
        found, words = self.analysis, self.words
        main = functions.suite_table(found, suite, words)
        return [main, *functions.designs_tables(found, suite, words), *functions.p_values_table(found, suite, words)]

    def on_all_functions(self) -> list[Block]:
        found, words, every = self.analysis, self.words, self.study.functions
        others = [*target_table(found, every, words), *claims_table(found, every, words)]
        return [*functions.bias_table(found, words), *others, *self.figures("functions")]

"""A study's findings in sentences, tables and figures. The page, the chapter and the screen each arrange them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.findings import Concern, Finding, Verdict
from nnbench.analysis.kinds.functions import SuiteResults
from nnbench.analysis.kinds.tables import TableResults
from nnbench.report.document import Block, Figure, ReportTable
from nnbench.report.kinds import functions, models
from nnbench.report.sentences.audit import concern_line
from nnbench.report.sentences.verdict import sentence
from nnbench.report.settings import settings_blocks
from nnbench.report.tables.claims import claims_table, target_table
from nnbench.report.tables.sweep import sweep_table
from nnbench.report.wording import Words
from nnbench.study.results import ProblemResults, Study

if TYPE_CHECKING:
    from nnbench.report.figures.writing import Drawn

MOST_IN_FULL = 3  # data sets; of more, the chapter and the screen have the one table over all


@dataclass(frozen=True)
class ReportContent:
    analysis: Analysis
    words: Words
    drawn: Sequence["Drawn"] = ()

    @property
    def study(self) -> Study:
        return self.analysis.study

    def sentence(self, finding: Finding) -> str:
        return sentence(finding, self.words)

    def heading(self, verdict: Verdict) -> str:
        if verdict.suite:
            return self.suite_heading(verdict.suite)
        return self.words.name(verdict.label) if verdict.label else self.words(f"heading.{verdict.about}")

    def suite_heading(self, suite: SuiteResults) -> str:
        namesakes = [
            each for each in self.analysis.suites if (each.name, each.is_ablation) == (suite.name, suite.is_ablation)
        ]
        sizes = {function.spec.dimensions for function in suite.functions}
        words = self.words
        heading = words("heading.ablation") if suite.is_ablation else words("heading.suite", name=suite.name)
        if len(namesakes) == 1:
            return heading
        if len(sizes) == 1:
            heading = words("heading.with_size", heading=heading, size=sizes.pop())
        point = suite.functions[0].tried[0].experiment.point
        swept = {key: value for key, value in point.items() if key.startswith("budget.")}
        return f"{heading} [{words.assignments(swept)}]" if swept else heading

    def concern(self, concern: Concern) -> str:
        return concern_line(concern, self.words)

    def verdict_on(self, problem: ProblemResults) -> Verdict | None:
        """Return the verdict on one problem. A function that is summed up with its suite has none."""
        return next((verdict for verdict in self.analysis.verdicts if verdict.label == problem.label), None)

    def figures(self, topic: str, problem: ProblemResults | None = None) -> list[Figure]:
        """The figure of a sweep that makes several problems of one data set stands with the first of them."""
        names: set[str | None] = {None}
        if problem:
            family = problem.tried[0].experiment.family[0]
            first = next(each for each in self.study.problems if each.tried[0].experiment.family[0] == family)
            names = {problem.label, family} if problem is first else {problem.label}
        own = [each for each in self.drawn if each.page.plot.topic == topic and each.page.plot.dataset in names]
        return [each.figure(self.words) for each in own]

    def on_sweep(self, problem: ProblemResults) -> list[Block]:
        return [*sweep_table(self.study, problem, self.words), *self.figures("sweep", problem)]

    def on_model(self, problem: TableResults) -> list[Block]:
        return [*models.section(problem, self.words), *self.figures("model", problem)]

    def on_settings(self, problem: TableResults) -> list[Block]:
        if not (problem.best and problem.best.settings):
            return []
        name = models.model_name(problem, problem.best, self.words)
        return [
            *settings_blocks(problem.best.settings, name, problem.label, self.words),
            *self.figures("settings", problem),
        ]

    def on_suite(self, suite: SuiteResults) -> list[ReportTable]:
        """Its main table comes first."""
        found, words = self.analysis, self.words
        main = functions.suite_table(found, suite, words)
        return [main, *functions.designs_tables(found, suite, words), *functions.p_values_table(found, suite, words)]

    def on_all_functions(self) -> list[Block]:
        found, words, every = self.analysis, self.words, self.study.functions
        others = [*target_table(found, every, words), *claims_table(found, every, words)]
        return [*functions.bias_table(found, words), *others, *self.figures("functions")]

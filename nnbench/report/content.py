"""This module words a study's findings as sentences, tables and figures.

The page, the chapter and the screen each arrange them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.findings import Concern, Finding, Verdict
from nnbench.analysis.kinds.functions import SuiteResults, swept_budget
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
    """An analysis, the words of one language and the drawn figures, from which the parts of a report are made."""

    analysis: Analysis
    words: Words
    drawn: Sequence["Drawn"] = ()

    @property
    def study(self) -> Study:
        return self.analysis.study

    def sentence(self, finding: Finding) -> str:
        """Return a finding of a verdict as one or more sentences in the report's language."""
        return sentence(finding, self.words)

    def heading(self, verdict: Verdict) -> str:
        """Return a verdict's heading: the name of its suite or problem, or one for all data sets or functions."""
        if verdict.suite:
            return self.suite_heading(verdict.suite)
        return self.words.name(verdict.label) if verdict.label else self.words(f"heading.{verdict.about}")

    def suite_heading(self, suite: SuiteResults) -> str:
        """Return a suite's heading. Suites of one name also get their size and their swept budget."""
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
        swept = swept_budget(suite.functions[0])
        return f"{heading} [{words.assignments(swept)}]" if swept else heading

    def concern(self, concern: Concern) -> str:
        """Return a concern of the audit as a line of text in the report's language."""
        return concern_line(concern, self.words)

    def verdict_on(self, problem: ProblemResults) -> Verdict | None:
        """Return the verdict on one problem. A function that is summed up with its suite has none."""
        return next((verdict for verdict in self.analysis.verdicts if verdict.label == problem.label), None)

    def figures(self, topic: str, problem: ProblemResults | None = None) -> list[Figure]:
        """Return the drawn figures of a topic that belong to this problem or, without one, to no single problem.

        If a sweep makes several problems of one data set, its figure stands with the first of them.
        """
        names: set[str | None] = {None}
        if problem:
            family = problem.tried[0].experiment.family[0]
            first = next(drawn for drawn in self.study.problems if drawn.tried[0].experiment.family[0] == family)
            names = {problem.label, family} if problem is first else {problem.label}
        matching = [
            drawn for drawn in self.drawn if drawn.page.plot.topic == topic and drawn.page.plot.dataset in names
        ]
        return [drawn.figure(self.words) for drawn in matching]

    def on_sweep(self, problem: ProblemResults) -> list[Block]:
        """Return the table and the figures of the sweep on this problem, or nothing if it has none."""
        return [*sweep_table(self.study, problem, self.words), *self.figures("sweep", problem)]

    def on_model(self, problem: TableResults) -> list[Block]:
        """Return the paragraphs, tables and figures on a data set's final models."""
        return [*models.section(problem, self.words), *self.figures("model", problem)]

    def on_settings(self, problem: TableResults) -> list[Block]:
        """Return the text, table and figures on the best input settings, or nothing if none were found."""
        if not (problem.best and problem.best.settings):
            return []
        name = models.model_name(problem, problem.best, self.words)
        return [
            *settings_blocks(problem.best.settings, name, problem.label, self.words),
            *self.figures("settings", problem),
        ]

    def on_suite(self, suite: SuiteResults) -> list[ReportTable]:
        """Return a suite's tables: the main one first, then those of its best designs and of its p-values."""
        analysis, words = self.analysis, self.words
        main = functions.suite_table(analysis, suite, words)
        return [
            main,
            *functions.designs_tables(analysis, suite, words),
            *functions.p_values_table(analysis, suite, words),
        ]

    def on_all_functions(self) -> list[Block]:
        """Return the tables and figures that cover all functions, whatever their suite."""
        analysis, words, every = self.analysis, self.words, self.study.functions
        others = [*target_table(analysis, every, words), *claims_table(analysis, every, words)]
        return [*functions.bias_table(analysis, words), *others, *self.figures("functions")]

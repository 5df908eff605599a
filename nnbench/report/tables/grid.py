"""The tables over several problems share this grid, which has a column for each algorithm, with marks and ranks."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.frames import described
from nnbench.analysis.statistics.pairs import Pair, tally
from nnbench.analysis.statistics.ranks import Ranking
from nnbench.report.numbers import compared_figure, digits_apart
from nnbench.report.wording import Words
from nnbench.study.entry import MethodRuns
from nnbench.study.results import ProblemResults

_MARKS = "+=−"


class ScoreGrid:
    """The cells of a table with a column for each of `labels`. A proposed algorithm must be the first of them."""

    def __init__(
        self, analysis: Analysis, problems: Sequence[ProblemResults], labels: Sequence[str], words: Words
    ) -> None:
        """Collect the tests of the first label against the others, on the problems where it is proposed."""
        self.labels, self._words, self._standings = labels, words, analysis.standings
        self.header = list(map(words.label, labels))
        led = [problem for problem in problems if problem.proposed and problem.proposed.label == labels[0]]
        self.pairs = {(pair.dataset, pair.second): pair for pair in analysis.pairs(led) if pair.second in labels}
        self.proposed = labels[0] if self.pairs else None
        self._tests = [pair for pair in analysis.pairs(problems) if {pair.first, pair.second} <= {*labels}]

    def entries(self, problem: ProblemResults) -> list[MethodRuns | None]:
        """Return the runs of each column's algorithm on this problem, with None for one that did not run."""
        by_label = {entry.label: entry for entry in problem.entries}
        return [by_label.get(label) for label in self.labels]

    def figures(self, problem: ProblemResults, statistic: str) -> list[float]:
        """Return this statistic of the reported score for each column, with NaN for an algorithm that did not run."""
        key = problem.reported.key
        return [described(entry.values(key), statistic) if entry else np.nan for entry in self.entries(problem)]

    def mark(self, problem: ProblemResults, label: str) -> str:
        """Return +, = or − for the proposed algorithm against this one, or an empty text if they were not tested."""
        pair = self.pairs.get((problem.label, label))
        return mark(pair, pair.first) if pair else ""

    def marked(self, problem: ProblemResults, cells: Sequence[str]) -> list[str]:
        """Return the cells, each followed by its column's mark +, = or − if that pair was tested."""
        return [f"{cell} {self.mark(problem, label)}".strip() for cell, label in zip(cells, self.labels, strict=True)]

    def told_apart(self, problem: ProblemResults, shown: list[str]) -> list[str]:
        """Return the cells of the means, with more digits if two different means of a pair with a winner read alike."""
        means, winners = self.figures(problem, "mean"), self._standings[problem.label].winners
        alike = [
            (means[j], means[k])
            for j, k in combinations(range(len(means)), 2)
            if winners.get(frozenset((self.labels[j], self.labels[k])))
            and shown[j] == shown[k]
            and digits_apart(means[j], means[k])
        ]
        return [compared_figure(problem.reported.measure, mean, alike) for mean in means] if alike else shown

    def best(self, problem: ProblemResults, shown: Sequence[str], row: int) -> set[tuple[int, int]]:
        """Return the cells of the best mean and those that read the same, in a table with two columns of labels."""
        means = dict(zip(self.labels, self.figures(problem, "mean"), strict=True))
        cells = dict(zip(self.labels, shown, strict=True))
        best = self._standings[problem.label].marked_best(problem.reported, means, cells)
        return {(row, self.labels.index(label) + 2) for label in best} if len(shown) > 1 else set()

    def notes(self, problems: Sequence[ProblemResults], ranking: Ranking | None) -> list[str]:
        """Explain the marks, the ranks, and what failed runs do to the figures."""
        has_failures = any({*self._standings[each.label].with_failures} & {*self.labels} for each in problems)
        return self._words.remarks(
            marks=self.proposed,
            failures=has_failures,
            failures_in_ranks=has_failures and ranking,
            friedman=ranking and len(ranking.mean_ranks) > 2 and ranking.test,
            ranks_of_medians=ranking and [each.label for each in problems if not each.by_mean],
        )

    def footer(self, ranking: Ranking | None, unshifted: Ranking | None = None) -> list[list[str]]:
        """Return the rows below the table: the counts of the marks, and the mean ranks.

        Without a proposed algorithm there are no marks, so each algorithm's wins, ties and losses are counted.
        """
        words, rows = self._words, []
        if self.proposed:
            marks = [
                [mark(pair, self.proposed) for pair in self.pairs.values() if pair.second == label]
                for label in self.labels
            ]
            counts = ["/".join(str(of_rival.count(sign)) for sign in _MARKS) if of_rival else "" for of_rival in marks]
            rows.append(["/".join(_MARKS), "", *counts])
        elif ranking:
            tallies = ("/".join(map(str, tally(self._tests, label))) for label in self.labels)
            rows.append([words("column.tally"), "", *tallies])
        for name, each in (("mean_rank", ranking), ("unshifted", unshifted)):
            if each:
                ranks = (f"{each.mean_ranks[label]:.2f}" if label in each.mean_ranks else "" for label in self.labels)
                rows.append([words(f"column.{name}"), "", *ranks])
        return rows


def mark(pair: Pair, focus: str) -> str:
    """Return + if the focus is significantly better, − if its rival is, and else =."""
    return _MARKS[[focus, "", pair.rival(focus)].index(pair.winner)]

"""The tables that span problems: marks against the proposed algorithm, functions, ranks, bias and the tests."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.bias import BIASED
from nnbench.analysis.frames import described
from nnbench.analysis.ranks import Ranking, is_shifted, rank
from nnbench.analysis.significance import TO_TARGET, Pair
from nnbench.analysis.sweep import entry_named
from nnbench.report import tables
from nnbench.report.document import ReportTable
from nnbench.report.numbers import figure, mean_and_sd
from nnbench.report.tables import columns
from nnbench.report.wording import Words
from nnbench.study.results import Problem

_MARKS = "+=−"
_MOST_PAIRS = 120  # more are left to significance.csv
_FEW_FUNCTIONS = 6  # of more, the terminal shows only the means, and the tests share one table


class _Grid:
    """A column for each algorithm, the proposed one first, and the marks of its tests."""

    def __init__(self, analysis: Analysis, problems: list[Problem], words: Words) -> None:
        named = [entry_named(problem, analysis.study.judging.proposed) for problem in problems]
        self.proposed = next((entry.label for entry in named if entry), None)
        labels = [entry.label for entry in named if entry] + [e.label for problem in problems for e in problem.compared]
        self.labels = list(dict.fromkeys(labels))
        self.header = list(map(words.label, self.labels))
        self.marks = {
            (pair.dataset, pair.second): _MARKS[[pair.first, "", pair.second].index(pair.winner)]
            for pair in analysis.pairs([problem for problem, entry in zip(problems, named, strict=True) if entry])
        }

    def values(self, problem: Problem) -> list[np.ndarray]:
        found = {entry.label: entry.values(problem.reported.key) for entry in problem.compared}
        return [found.get(label, np.empty(0)) for label in self.labels]

    def marked(self, problem: Problem, cells: list[str]) -> list[str]:
        marks = (self.marks.get((problem.label, label), "") for label in self.labels)
        return [f"{cell} {mark}".strip() for cell, mark in zip(cells, marks, strict=True)]

    def against_means(self, problem: Problem) -> bool:
        """Does some mark call the algorithm with the higher mean value the better one?"""
        means = dict(zip(self.labels, (described(own, "mean") for own in self.values(problem)), strict=True))
        signs = {label: {"+": 1, "−": -1}.get(self.marks.get((problem.label, label), ""), 0) for label in means}
        return any(sign * (means[label] - means[self.labels[0]]) < 0 for label, sign in signs.items())

    def counts(self) -> list[list[str]]:
        marks = [[mark for (_, rival), mark in self.marks.items() if rival == label] for label in self.labels]
        counts = ["/".join(str(own.count(mark)) for mark in _MARKS) * bool(own) for own in marks]
        return [["/".join(_MARKS), "", *counts]] * bool(self.marks)


def _best(problem: Problem, figures: list[float], shown: list[str], row: int) -> set[tuple[int, int]]:
    """The cells that look like the best one."""
    order = np.nan_to_num(problem.reported.sign * np.array(figures), nan=np.inf)
    return {(row, k + 2) for k, cell in enumerate(shown) if cell and cell == shown[order.argmin()] and len(shown) > 1}


def on_tables(analysis: Analysis, words: Words) -> Iterator[ReportTable]:
    problems = analysis.study.tables
    if (grid := _Grid(analysis, problems, words)).marks:
        rows, bold = [], set()
        for r, problem in enumerate(problems):
            means, spreads = ([described(own, name) for own in grid.values(problem)] for name in ("mean", "sd"))
            rows.append(
                [problem.label, words.score(problem.score), *grid.marked(problem, [*map(mean_and_sd, means, spreads)])]
            )
            bold |= _best(problem, means, list(map(figure, means)), r)
        header, note = (
            [*columns(words, "dataset", "score"), *grid.header],
            words("table.marks", label=grid.proposed, functions=False),
        )
        yield ReportTable(
            words("table.proposed", label=grid.proposed), header, rows, 2, bold, note, footer=grid.counts()
        )
    yield from _ranks(analysis.table_ranking, None, False, words)


def on_functions(analysis: Analysis, words: Words, brief: bool = False) -> Iterator[ReportTable]:
    if not (problems := analysis.study.functions):
        return
    grid, many = _Grid(analysis, problems, words), brief and len(problems) > _FEW_FUNCTIONS
    rows: list[list[str]] = []
    bold = set()
    for problem in problems:
        function, values = problem.spec, grid.values(problem)
        # Near a minimum that is not 0, the first digits are the same for all.
        digits = 7 if function.constrained else 6 if function.minimum else 3
        for k, name in enumerate(["mean"] if many else ["best", "mean", "sd"]):
            figures = [described(own, name) for own in values]
            cells = [_value(value, 3 if name == "sd" else digits) for value in figures]
            bold |= _best(problem, figures, cells, len(rows)) if name == "mean" else set()
            rows.append(
                [
                    problem.label * (not k),
                    words(f"column.{name}"),
                    *(grid.marked(problem, cells) if name == "mean" else cells),
                ]
            )
        runs = {entry.label: f"{len(entry.scored)}/{len(entry.runs)}" for entry in problem.entries}
        if function.constrained or any(entry.failed for entry in problem.entries):
            name = "feasible" if function.constrained else "finished"
            rows.append(["", words(f"column.{name}"), *(runs.get(label, "") for label in grid.labels)])
    notes = [words("table.functions_note", constrained=any(p.spec.constrained for p in problems))]
    notes += [words("table.marks", label=grid.proposed, functions=True)] if grid.marks else []
    if places := [problem.label for problem in problems if grid.against_means(problem)]:
        notes.append(words("table.against_means", places=places))
    header = [*columns(words, "function", "figure"), *grid.header]
    yield ReportTable(words("table.functions"), header, rows, 2, bold, words.join(notes), footer=grid.counts())
    unshifted = rank(problems, [], shifted=False) if len(analysis.bias) and any(map(is_shifted, problems)) else None
    yield from _ranks(analysis.function_ranking, unshifted, True, words)
    if len(analysis.bias):
        rows = [
            [words.label(row.algorithm), figure(row.ratio, 3), figure(row.median_ratio, 3), str(row.functions)]
            for row in analysis.bias.itertuples()
        ]
        header = columns(words, "algorithm", "ratio", "median_ratio", "functions")
        yield ReportTable(words("table.bias"), header, rows, note=words("table.bias_note", limit=BIASED))
    if not many:
        yield from tables.targets(analysis, problems, words)
    yield from tables.claims(analysis, problems, words)


def _value(value: float, digits: int) -> str:
    if 10 ** max(digits, 5) <= abs(value) < np.inf:
        return f"{value:.2e}".replace("e+0", "e").replace("e+", "e")
    return f"{value:.{digits}g}" if digits > 3 and 1e-3 <= abs(value) < 10**digits else figure(value, min(digits, 4))


def _ranks(ranking: Ranking | None, unshifted: Ranking | None, functions: bool, words: Words) -> Iterator[ReportTable]:
    if ranking:
        before = dict(zip(unshifted.frame["algorithm"], unshifted.frame["mean_rank"], strict=True)) if unshifted else {}
        rows = [
            [words.label(row.algorithm), f"{row.mean_rank:.2f}"]
            + [f"{before.get(row.algorithm, np.nan):.2f}"] * bool(before)
            + [str(row.wins), str(row.ties), str(row.losses)]
            for row in ranking.frame.itertuples()
        ]
        header = columns(words, "algorithm", "mean_rank", *["unshifted"] * bool(before), "wins", "ties", "losses")
        caption = words("table.ranks", count=len(ranking.datasets), functions=functions)
        yield ReportTable(
            caption, header, rows, note=words("table.ranks_note", test=ranking.test, shifted=bool(before))
        )


def pairs(analysis: Analysis, words: Words) -> Iterator[ReportTable]:
    groups: dict[tuple[str, str], list[Pair]] = defaultdict(list)
    tests, functions = analysis.tests, analysis.study.functions
    if len(functions) > _FEW_FUNCTIONS:
        yield from _p_values(analysis, functions, words)
        tests = [pair for pair in tests if pair.dataset in {problem.label for problem in analysis.study.tables}]
    for pair in tests if len(tests) <= _MOST_PAIRS else ():
        groups[pair.dataset, pair.score].append(pair)
    scores = {problem.label: problem.reported for problem in analysis.study.problems}
    header = columns(words, "first", "second", "better", "p", "p_holm", "a12", "difference", "low", "high")
    for (dataset, score), own in groups.items():
        width = 6 if score == TO_TARGET else len(header)
        rows = [
            [words.label(pair.first), words.label(pair.second)]
            + [words("table.winner", label=pair.winner, by_failures=pair.by_failures)]
            + [figure(value, 3) for value in (pair.p, pair.p_holm, pair.effect, pair.difference, pair.low, pair.high)]
            for pair in own
        ]
        caption = words("table.pairs", dataset=dataset, score=score != TO_TARGET and scores[dataset], test=own[0].test)
        yield ReportTable(
            caption, header[:width], [row[:width] for row in rows], labels=3, note=words("table.pairs_note")
        )


def _p_values(analysis: Analysis, problems: list[Problem], words: Words) -> Iterator[ReportTable]:
    if (grid := _Grid(analysis, problems, words)).marks:
        found = {(pair.dataset, pair.second): figure(pair.p_holm, 3) for pair in analysis.pairs(problems)}
        rows = [[p.label, *grid.marked(p, [found.get((p.label, k), "") for k in grid.labels])[1:]] for p in problems]
        header = [words("column.function"), *grid.header[1:]]
        note = words("table.marks", label=grid.proposed, functions=True)
        yield ReportTable(words("table.p_values", label=grid.proposed), header, rows, note=note)


def failures(analysis: Analysis, words: Words) -> Iterator[ReportTable]:
    failed = analysis.runs.query("status != 'ok'").fillna({"error": ""})
    counts = failed.groupby(["dataset", "algorithm", "error"], sort=False).size()
    if rows := [[dataset, words.label(label), error, str(runs)] for (dataset, label, error), runs in counts.items()]:
        yield ReportTable(
            words("heading.failures"), columns(words, "dataset", "algorithm", "error", "runs"), rows, labels=3
        )

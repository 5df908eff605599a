"""This module makes the tables of each pair's test, and of the runs that failed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.statistics.pairs import TO_TARGET, Pair
from nnbench.report.document import ReportTable
from nnbench.report.numbers import figure
from nnbench.report.wording import Words
from nnbench.study.results import ProblemResults

_MOST_PAIRS = 120  # more are left to significance.csv


def pairs_tables(analysis: Analysis, problems: Sequence[ProblemResults], words: Words) -> Iterator[ReportTable]:
    """Yield a table of the tests for each problem and score, or none if there are too many pairs."""
    scores_of = {problem.label: problem.reported for problem in problems}
    tests = [pair for pair in analysis.tests if pair.dataset in scores_of]
    if len(tests) > _MOST_PAIRS:
        return
    groups: dict[tuple[str, str], list[Pair]] = defaultdict(list)
    for pair in tests:
        groups[pair.dataset, pair.score].append(pair)
    header = words.columns("first", "second", "better", "p", "p_holm", "a12", "difference", "low", "high")
    for (dataset, score), pairs in groups.items():
        width = 6 if score == TO_TARGET else len(header)
        rows = [
            [words.label(pair.first), words.label(pair.second)]
            + [_winner(pair, words)]
            + [figure(value, 3) for value in (pair.p, pair.p_holm, pair.effect, pair.difference, pair.low, pair.high)]
            for pair in pairs
        ]
        compared = words("text.cost_to_target") if score == TO_TARGET else words.score(scores_of[dataset])
        facts = {"score": compared, "test": words.listing(dict.fromkeys(words(f"test.{pair.test}") for pair in pairs))}
        yield words.table(
            "pairs", dataset, header[:width], [row[:width] for row in rows], facts, labels=3, place="page"
        )


def _winner(pair: Pair, words: Words) -> str:
    """Return the cell that names a pair's winner, says that it won by failing less, or says that there is none."""
    if not pair.winner:
        return words("text.no_winner")
    return words("text.fails_less", label=pair.winner) if pair.by_failures else words.label(pair.winner)


def failures_table(analysis: Analysis, words: Words) -> Iterator[ReportTable]:
    """Yield the table that counts failed runs by data set, algorithm and error, if any run failed."""
    failed = analysis.runs.query("status != 'ok'").fillna({"error": ""})
    counts = failed.groupby(["dataset", "algorithm", "error"], sort=False).size()
    if rows := [[dataset, words.label(label), error, str(runs)] for (dataset, label, error), runs in counts.items()]:
        header = words.columns("dataset", "algorithm", "error", "runs")
        yield words.table("failures", None, header, rows, labels=3, place="page")

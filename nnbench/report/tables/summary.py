"""This module makes a data set's main table: the statistics of the judging score, or the means of the main scores."""

from collections.abc import Sequence
from dataclasses import replace
from math import isnan
from typing import Any

from nnbench.analysis import frames
from nnbench.analysis.analyse import Analysis
from nnbench.analysis.kinds.tables import TableResults
from nnbench.analysis.standing import LINEAR_PREDICTOR, best_rows
from nnbench.data import scores
from nnbench.data.scores import Score
from nnbench.report.document import ReportTable
from nnbench.report.numbers import count, figure, whole
from nnbench.report.tables.scores import ScoreCells, ScoreRow
from nnbench.report.wording import Words
from nnbench.study.entry import MethodRuns

WORSE, OUTSIDE = " †", " *"  # significantly worse than the leader; outside the budget

_MOST_TEST_SCORES = 4
_ROOM = 96  # letters in a row, so that the table fits a terminal and a page whole
_SECONDARY = (scores.MSE, scores.BIAS, scores.POOLED_RMSE, scores.BRIER)


def main_tables(analysis: Analysis, problem: TableResults, words: Words) -> tuple[list[ReportTable], list[ReportTable]]:
    """Return the tables that a reader sees first, and the table of statistics if it is not among them."""
    statistics = statistics_table(analysis, problem, words)
    if not frames.shows_means(problem):
        return [statistics], []
    means = _means_table(analysis, problem, words)
    has_published = any(frames.published(problem, entry) for entry in problem.entries)
    return ([means, statistics], []) if has_published else ([means], [replace(statistics, place="page")])


def statistics_table(analysis: Analysis, problem: TableResults, words: Words) -> ReportTable:
    """Return the table of each algorithm's best, worst, mean, variance and median score, with its cost."""
    summary = analysis.summary[analysis.summary["dataset"] == problem.label]
    failing, by_label = analysis.standings[problem.label].with_failures, summary.set_index("algorithm")
    records = {
        name: best_rows(by_label[name].to_dict(), 1 if name == "variance" else problem.score.sign, failing)
        for name in frames.STATISTICS
    }
    extras = ["restarts"] if summary["restarts"].any() else []
    extras += ["failed"] if summary["failed"].any() else []
    names, facts = _marked_names(analysis, problem, words)
    rows: list[list[str]] = []
    bold = set()
    for entry, row in zip(problem.entries, summary.itertuples(), strict=True):
        cells = {name: figure(getattr(row, name)) for name in frames.STATISTICS}
        if len(summary) > 1:
            bold |= {(len(rows), k) for k, name in enumerate(cells, start=1) if entry.label in records[name]}
        counts = {"restarts": count(row.restarts), "failed": f"{row.failed}/{row.runs}"}
        cost = [count(row.hidden), whole(row.evaluations), *(counts[name] for name in extras)]
        rows.append([names[entry], *cells.values(), *cost])
        for paper, figures in frames.published(problem, entry).items():
            if any(published := [figures.get(name, "") for name in cells]):
                name = words("text.published_in" if paper else "text.published", label=entry.label, paper=paper)
                rows.append([name, *published, *[""] * len(cost)])
    facts["notes"] += words.remarks(
        scaled=problem.reported.measure.title == "mse" and problem.spec.task == "regression",
        published=len(rows) > len(summary) and analysis.study.source,
    )
    header = words.columns("algorithm", *frames.STATISTICS, "units", "evaluations", *extras)
    return words.table("statistics", problem.label, header, rows, facts, bold=bold)


def _means_table(analysis: Analysis, problem: TableResults, words: Words) -> ReportTable:
    """Return the table of each method's mean ± SD of one training score and up to four test scores."""
    cells, (names, facts) = ScoreCells(analysis, problem, words), _marked_names(analysis, problem, words)
    measures = [each for each in frames.shown_measures(problem) if each not in _SECONDARY]
    measures = [scores.NMSE, scores.R2] if problem.spec.has_unlike_targets else measures
    tested = cells.among(
        [problem.reported, *(Score("test", each) for each in measures if each != problem.score.measure)]
    )
    shown = [*cells.among([replace(problem.reported, part="train")]), *tested[:_MOST_TEST_SCORES]]
    sources = {ScoreRow(entry.label): names[entry] for entry in problem.entries} | cells.predictors("linear")

    def rows_with(spread: Sequence[Score]) -> list[list[str]]:
        """Return the table's rows, in which only the scores in `spread` show their SD."""
        return [
            [name, *(cells.cell(source, each, spread=each in spread) for each in shown)]
            for source, name in sources.items()
        ]

    rows = rows_with(shown)
    if sum(max(map(len, column)) + 2 for column in zip(*rows, strict=True)) > _ROOM:
        rows = rows_with([problem.reported])
    bold, labels = set(), [source.label for source in sources]
    for k, score in enumerate(shown, start=1):
        means = {source.label: cells.mean(source, score) for source in sources}
        # No score is known to be the best while that of the linear predictor is missing.
        if score.part == "test" and len(sources) > 1 and not isnan(means.get(LINEAR_PREDICTOR, 0)):
            printed = {label: row[k].partition(" ±")[0] for label, row in zip(labels, rows, strict=True)}
            best = analysis.standings[problem.label].marked_best(score, means, printed)
            bold |= {(labels.index(label), k) for label in best}
    facts["notes"] += cells.pooling_notes(shown)
    return words.table(
        "means", problem.label, [words("column.algorithm"), *map(words.score, shown)], rows, facts, bold=bold
    )


def _marked_names(
    analysis: Analysis, problem: TableResults, words: Words
) -> tuple[dict[MethodRuns, str], dict[str, Any]]:
    """Return each row's label with its marks, and the facts for the table's caption and for the note on the marks."""
    standing = analysis.standings[problem.label]
    best = standing.algorithms[0] if standing.values else ""
    worse = standing.beaten_by(best)
    names = {
        entry: words.label(entry.label) + ("" if entry.stages else OUTSIDE) + (WORSE if entry.label in worse else "")
        for entry in problem.entries
    }
    fewest, most = (extreme(len(entry.runs) for entry in problem.entries) for extreme in (min, max))
    notes = words.remarks(
        worse_than=worse and best,
        tested_alone=worse and len(standing.rivals(best)) < len(names) - 1 and standing.proposed,
        outside=not all(entry.stages for entry in problem.entries),
        tuned=any(entry not in problem.tried for entry in problem.entries),
        failures=standing.with_failures,
    )
    runs = words("text.runs" if fewest == most else "text.runs_between", fewest=fewest, most=most)
    return names, {"score": problem.reported, "runs": runs, "notes": notes}

"""This module makes the tables of results on data sets that follow the main one."""

import json
from collections.abc import Iterator

import numpy as np

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.kinds.tables import TableResults
from nnbench.problems.series.spec import SeriesSpec
from nnbench.report.document import Block, Paragraph, Points, ReportTable
from nnbench.report.kinds import series
from nnbench.report.numbers import figure, mean_and_sd
from nnbench.report.tables.claims import claims_table, target_table
from nnbench.report.tables.grid import ScoreGrid
from nnbench.report.tables.scores import all_scores
from nnbench.report.wording import Words

_MOST_SUBSETS = 12


def details(analysis: Analysis, problem: TableResults, words: Words) -> Iterator[ReportTable]:
    """Yield the tables that follow a data set's main table."""
    yield from target_table(analysis, [problem], words)
    yield from claims_table(analysis, [problem], words)
    yield from all_scores(analysis, problem, words)
    if isinstance(problem.spec, SeriesSpec):
        yield from series.horizons_table(analysis, problem, words)


def across(analysis: Analysis, words: Words) -> Iterator[ReportTable]:
    """Yield the one table over all data sets, if there are several and they have a ranking or a proposed algorithm."""
    problems = analysis.study.tables
    proposed = [problem.proposed.label for problem in problems if problem.proposed][:1]
    labels = list(dict.fromkeys([*proposed, *(entry.label for problem in problems for entry in problem.entries)]))
    grid, ranking = ScoreGrid(analysis, problems, labels, words), analysis.table_ranking
    if len(problems) < 2 or not (grid.proposed or ranking):
        return
    rows: list[list[str]] = []
    bold = set()
    for problem in problems:
        means, spreads = grid.figures(problem, "mean"), grid.figures(problem, "sd")
        bold |= grid.best(problem, list(map(figure, means)), len(rows))
        cells = grid.marked(problem, list(map(mean_and_sd, means, spreads)))
        rows.append([words.name(problem.label), words.score(problem.reported), *cells])
    header, facts = [*words.columns("dataset", "score"), *grid.header], {"notes": grid.notes(problems, ranking)}
    shape = {"labels": 2, "bold": bold, "footer": grid.footer(ranking), "repeated": 1 if grid.proposed else 0}
    yield words.table("across", None, header, rows, facts, **shape)


def fewer_inputs(problem: TableResults, words: Words) -> Iterator[Block]:
    """Yield the config line of a sweep that drops the weakest inputs step by step, if validation rows ranked them."""
    best = problem.best
    if not best or isinstance(problem.spec, SeriesSpec) or not str(best.influence_score).startswith("validation"):
        return
    ranked = [each.name for each in best.influences]
    is_swept = any(key.endswith(".inputs") for entry in problem.tried for key in entry.experiment.point)
    if (
        len(ranked) == problem.spec.data.inputs > 1
        and problem.tried[0].experiment.origin.kind == "file"
        and not is_swept
    ):
        sizes = np.unique(np.linspace(1, len(ranked), _MOST_SUBSETS).round().astype(int))[::-1]
        subsets = json.dumps([ranked[:size] for size in sizes], ensure_ascii=False)
        yield Paragraph(words("text.fewer_inputs"))
        yield Points([f"sweep: {{dataset.inputs: {subsets}}}"])

"""This module makes the tables that only a series has: its errors by horizon, and its forecast."""

from collections.abc import Iterator

import numpy as np

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.kinds.tables import TableResults
from nnbench.data import scores
from nnbench.data.scores import Score
from nnbench.problems.series.calendar import spelt
from nnbench.report.document import ReportTable
from nnbench.report.numbers import figure, whole
from nnbench.report.tables.scores import ScoreCells
from nnbench.report.wording import Words
from nnbench.study.records import BestModel

_MOST_STEPS = 24


def horizons_table(analysis: Analysis, problem: TableResults, words: Words) -> Iterator[ReportTable]:
    """Yield the table of each algorithm's mean test error at each step ahead, if there are several steps."""
    cells, steps = ScoreCells(analysis, problem, words), problem.spec.data.targets
    measure = scores.MAE if problem.spec.single_test_rows else scores.RMSE
    rows = [
        [str(step), *(cells.cell(source, Score("test", measure, target), spread=False) for source in cells.algorithms)]
        for step, target in enumerate(steps, start=1)
    ]
    if len(steps) > 1:
        header = [words("column.horizon"), *cells.algorithms.values()]
        yield words.table("horizons", problem.label, header, rows, {"score": Score("test", measure)}, place="page")


def forecast_table(problem: TableResults, model: BestModel, words: Words) -> Iterator[ReportTable]:
    """Yield the table of the model's first 24 forecast steps with their intervals, if it has a forecast."""
    if not (forecast := model.outlook):
        return
    times = spelt(np.array(forecast.times)) if forecast.dated else map(whole, forecast.times)
    steps = zip(times, forecast.values, forecast.low, forecast.high, strict=True)
    rows = [[time, *map(figure, values)] for time, *values in steps][:_MOST_STEPS]
    header = words.columns("date" if forecast.dated else "step", "forecast", "lower", "upper")
    facts = {"steps": len(rows), "level": forecast.level}
    yield words.table("forecast", problem.label, header, rows, facts)

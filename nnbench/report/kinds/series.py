"""What a report says of a series alone: its errors by horizon, and its forecast."""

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
    known, steps = ScoreCells(analysis, problem, words), problem.spec.data.targets
    measure = scores.MAE if problem.spec.single_test_rows else scores.RMSE
    rows = [
        [str(step), *(known.cell(source, Score("test", measure, target), spread=False) for source in known.algorithms)]
        for step, target in enumerate(steps, start=1)
    ]
    if len(steps) > 1:
        header = [words("column.horizon"), *known.algorithms.values()]
        yield words.table("horizons", problem.label, header, rows, {"score": Score("test", measure)}, place="page")


def forecast_table(problem: TableResults, model: BestModel, words: Words) -> Iterator[ReportTable]:
    if not (outlook := model.outlook):
        return
    times = spelt(np.array(outlook.times)) if outlook.dated else map(whole, outlook.times)
    steps = zip(times, outlook.values, outlook.low, outlook.high, strict=True)
    rows = [[time, *map(figure, values)] for time, *values in steps][:_MOST_STEPS]
    header = words.columns("date" if outlook.dated else "step", "forecast", "lower", "upper")
    facts = {"steps": len(rows), "level": outlook.level}
    yield words.table("forecast", problem.label, header, rows, facts)

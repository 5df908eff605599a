"""What the report says of a data set's best model."""

from collections.abc import Iterator

import numpy as np

from nnbench.analysis import frames
from nnbench.data.scores import SCORES, Score
from nnbench.problems.account import Outlook
from nnbench.problems.series.calendar import spelt
from nnbench.report.document import Block, Paragraph, ReportTable
from nnbench.report.numbers import figure, hundredths, mean_and_sd, whole
from nnbench.report.tables import columns, shown_score
from nnbench.report.wording import Words
from nnbench.study.handover import MOST_MEMBERS, STUCK
from nnbench.study.results import Problem

_MOST_INPUTS, _MOST_STEPS = 20, 24


def best_model(problem: Problem, words: Words) -> Iterator[Block]:
    if not (best := problem.best):
        return
    runs = next(len(entry.ok) for entry in problem.entries if entry.label == best.algorithm)
    facts = {"series": problem.spec.kind == "series", "classes": problem.spec.task == "classification", "stuck": STUCK}
    yield Paragraph(words("text.best_model", **dict(best), **facts, left_out=min(runs, MOST_MEMBERS) - best.members))
    scores = [Score("test", m) for m in frames.shown_measures(problem) if Score("test", m).key in best.scores]
    if scores:
        header = [words(f"measure.{score.measure.name}") for score in scores]
        cells = [shown_score(score.measure, best.scores[score.key]) for score in scores]
        caption = words("table.best_model", dataset=problem.label)
        yield ReportTable(caption, [words("column.rows"), *header], [[f"{best.rows:,}", *cells]])
    if best.outlook:
        yield _forecast(problem, best.outlook, words)
    if best.influences and best.influence_score:
        total = sum(max(each.importance, 0) for each in best.influences) or np.nan
        rows = [
            [
                each.name,
                mean_and_sd(each.importance, each.spread),
                f"{hundredths(each.importance / total)}%" * (each.importance > 0),
            ]
            for each in best.influences[:_MOST_INPUTS]
        ]
        note = words("table.importance_note", measure=SCORES[best.influence_score].measure.name)
        header = columns(words, "input", "importance", "share")
        yield ReportTable(words("table.importance", dataset=problem.label), header, rows, note=note)


def _forecast(problem: Problem, outlook: Outlook, words: Words) -> ReportTable:
    times = spelt(np.array(outlook.times)) if outlook.dated else map(whole, outlook.times)
    steps = zip(times, outlook.values, outlook.low, outlook.high, strict=True)
    rows = [[time, *map(figure, values)] for time, *values in steps][:_MOST_STEPS]
    caption = words("table.forecast", dataset=problem.label, shown=len(rows), steps=len(outlook.times))
    header = columns(words, "date" if outlook.dated else "step", "forecast", "lower", "upper")
    return ReportTable(caption, header, rows, note=words("table.forecast_note", level=outlook.level))

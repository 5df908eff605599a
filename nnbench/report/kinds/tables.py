"""What a report says of a data set: its description, its results, and the models that are handed over."""

import json
from collections.abc import Iterator
from itertools import product

import numpy as np

from nnbench.analysis import frames
from nnbench.analysis.analyse import Analysis
from nnbench.analysis.kinds.tables import Table
from nnbench.analysis.sweep import setting_of
from nnbench.data import scores
from nnbench.data.scores import Score
from nnbench.problems.series.spec import SeriesSpec
from nnbench.report.document import Block, Paragraph, Points, ReportTable, Span
from nnbench.report.kinds import series
from nnbench.report.numbers import figure, mean_and_sd, shown_score
from nnbench.report.tables.claims import claims_table, target_table
from nnbench.report.tables.grid import Grid
from nnbench.report.tables.scores import all_scores
from nnbench.report.wording import Words
from nnbench.study.handover import MOST_MEMBERS
from nnbench.study.records import BestModel

_MOST_SUBSETS = 12


def description(problem: Table, words: Words) -> str:
    if isinstance(problem.spec, SeriesSpec):
        return series.description(problem.spec, words)
    return words("methods.table", data=problem.spec.data)


def preparation(problem: Table, words: Words) -> str:
    if isinstance(problem.spec, SeriesSpec):
        return series.preparation(problem.spec, words)
    return words("methods.preparing", **dict(problem.spec.preparing), classes=bool(problem.spec.data.classes))


def scope(problem: Table, words: Words) -> str:
    """Say which new rows the test scores are true of."""
    return words(f"scope.{problem.spec.scope}", group=problem.spec.split.group)


def details(analysis: Analysis, problem: Table, words: Words) -> Iterator[ReportTable]:
    """The tables after the main one."""
    yield from target_table(analysis, [problem], words)
    yield from claims_table(analysis, [problem], words)
    yield from all_scores(analysis, problem, words)
    if isinstance(problem.spec, SeriesSpec):
        yield from series.horizons_table(analysis, problem, words)


def across(analysis: Analysis, words: Words) -> Iterator[ReportTable]:
    problems = analysis.study.tables
    proposed = [problem.proposed.label for problem in problems if problem.proposed][:1]
    labels = list(dict.fromkeys([*proposed, *(entry.label for problem in problems for entry in problem.entries)]))
    grid, ranking = Grid(analysis, problems, labels, words), analysis.table_ranking
    if len(problems) < 2 or not (grid.proposed or ranking):
        return
    rows: list[list[str]] = []
    bold = set()
    for problem in problems:
        means, spreads = grid.figures(problem, "mean"), grid.figures(problem, "sd")
        bold |= grid.best(problem, list(map(figure, means)), len(rows))
        cells = grid.marked(problem, list(map(mean_and_sd, means, spreads)))
        rows.append([words.name(problem.label), words.score(problem.reported), *cells])
    header, facts = [*words.columns("dataset", "score"), *grid.header], {"proposed": grid.proposed, "ranking": ranking}
    shape = {"labels": 2, "bold": bold, "footer": grid.footer(ranking), "repeated": 1 if grid.proposed else 0}
    yield words.table("across", None, header, rows, facts, **shape)


def models(problem: Table, words: Words) -> Iterator[Block]:
    for model in problem.models:
        yield Paragraph(_account(problem, model, words))
    measures = [each for each in frames.shown_measures(problem) if each not in (scores.MSE, scores.BIAS)]
    targets = problem.spec.data.targets if problem.spec.has_unlike_targets else [None]
    shown = [each for each in measures if problem.best and Score("test", each, targets[0]).key in problem.best.scores]
    rows = [
        [
            _name_of(problem, model, words) + (f": {words.name(target)}" if target else ""),
            f"{model.rows:,}",
            *(shown_score(each, model.scores.get(Score("test", each, target).key, np.nan)) for each in shown),
        ]
        for model, target in product(problem.models, targets)
    ]
    if shown:
        header = [*words.columns("model", "tested"), *(words(f"measure.{each.name}") for each in shown)]
        yield words.table("model", problem.label, header, rows)
    for model in problem.models:
        yield from _confusion(problem, model, words)
    if problem.models and isinstance(problem.spec, SeriesSpec):
        yield from series.forecast_table(problem, problem.models[-1], words)


def model_in_short(problem: Table, words: Words) -> Iterator[str]:
    """Of the proposed method's model, or else of the best."""
    measure = problem.score.measure
    for model in problem.models[-1:] if not problem.spec.has_unlike_targets else ():
        if (value := model.scores.get(Score("test", measure).key)) is not None:
            yield words(
                "conclusion.model",
                name=_name_of(problem, model, words),
                place=words.name(problem.label) if words.names_datasets else None,
                measure=words(f"measure.{measure.name}"),
                value=shown_score(measure, value),
                scope=scope(problem, words),
            )


def fewer_inputs(problem: Table, words: Words) -> Iterator[Block]:
    """The lines of a config that drop the weakest inputs one by one. Validation rows have ranked them."""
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


def _name_of(problem: Table, model: BestModel, words: Words) -> str:
    """A combined forecast must not pass for the work of its networks alone."""
    name = words.label(problem.method_of(model))
    return words("text.combined", name=name) if model.smoothing else name


def _account(problem: Table, model: BestModel, words: Words) -> str:
    entry = next(entry for entry in problem.tried if entry.label == model.algorithm)
    method = problem.method_of(model)
    return words(
        "text.model",
        model=model,
        method=method,
        setting=setting_of(problem, entry) if method in problem.families else {},
        is_best=model is problem.best,
        rivals=sum(bool(each.stages) for each in problem.tried) > 1 and problem.spec.split.moves_test_rows,
        series=isinstance(problem.spec, SeriesSpec),
        classes=problem.spec.task == "classification",
        left_out=min(len(entry.ok), MOST_MEMBERS) > model.members,
    )


def _confusion(problem: Table, model: BestModel, words: Words) -> Iterator[ReportTable]:
    if not model.confusion:
        return

    def share(part: int, of: int) -> str:
        return f"{100 * part / of:.1f}%" if of else ""

    counts, names = np.array(model.confusion), list(map(words.name, problem.spec.data.classes))
    rows = [
        [name, *map(str, row), str(row.sum()), share(row[k], row.sum())]
        for k, (name, row) in enumerate(zip(names, counts, strict=True))
    ]
    calls, total = counts.sum(axis=0), counts.sum()
    footer = [
        [words("column.total"), *map(str, calls), str(total), ""],
        [words("measure.precision"), *map(share, counts.diagonal(), calls), "", share(counts.trace(), total)],
    ]
    wrong = counts - np.diag(counts.diagonal())
    commonest = [names[k] for k in np.unravel_index(wrong.argmax(), wrong.shape)] if wrong.any() else None
    yield words.table(
        "confusion",
        problem.label,
        [words("column.true"), *names, words("column.total"), words("measure.recall")],
        rows,
        {"method": problem.method_of(model), "commonest": commonest},
        bold={(k, k + 1) for k in range(len(names))},
        spans=[Span(words("column.predicted"), len(names)), Span("", 2)],
        footer=footer,
        place="chapter" if model is problem.models[-1] else "page",
    )

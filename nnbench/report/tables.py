"""The tables of one data set, as text cells that any format can lay out."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from nnbench.analysis import frames
from nnbench.analysis.analyse import Analysis
from nnbench.analysis.predictions import confusion
from nnbench.analysis.ranks import finalists
from nnbench.analysis.sweep import chosen, entry_named
from nnbench.data import scores as measures
from nnbench.data.scores import Measure, Score
from nnbench.report.document import ReportTable, Span
from nnbench.report.numbers import count, figure, mean_and_sd, whole
from nnbench.report.wording import Words
from nnbench.study.results import Problem

WORSE, OUTSIDE = " †", " *"  # significantly worse than the leader; outside the budget

_MOST_CLASSES, _MOST_TARGETS = 20, 12
_ROUNDING = 1e-9


def columns(words: Words, *names: str) -> list[str]:
    return [words(f"column.{name}") for name in names]


def brief(analysis: Analysis, problem: Problem, words: Words) -> Iterator[ReportTable]:
    yield summary_table(analysis, problem, words)
    yield from _Scores(analysis, problem, words).means()
    yield from targets(analysis, [problem], words)
    yield from claims(analysis, [problem], words)


def on_table(analysis: Analysis, problem: Problem, words: Words) -> Iterator[ReportTable]:
    data, scores = problem.spec.data, _Scores(analysis, problem, words)
    yield summary_table(analysis, problem, words)
    several = len(data.targets) > 1 and not data.classes
    for target in data.targets[:_MOST_TARGETS] if several and not problem.spec.kind == "series" else [None]:
        yield from scores.of_parts(target)
    if several and problem.spec.kind == "series":
        yield scores.of_horizons()
    if 0 < len(data.classes) <= _MOST_CLASSES:
        yield from scores.of_classes()
        yield from _confusion(analysis, problem, words)
    yield from targets(analysis, [problem], words)
    yield from claims(analysis, [problem], words)


def summary_table(analysis: Analysis, problem: Problem, words: Words) -> ReportTable:
    summary, best = analysis.summary[analysis.summary["dataset"] == problem.label], finalists(problem)[0].label
    worse = {pair.rival(best) for pair in analysis.pairs([problem]) if pair.winner == best}
    complete = summary[summary["failed"] == 0]  # a mean over the runs that happened to succeed is no record
    records = {
        name: figure(complete[name].min() if name == "variance" or problem.score.sign > 0 else complete[name].max())
        for name in frames.STATISTICS
    }
    failures = bool(summary["failed"].any())
    rows: list[list[str]] = []
    bold = set()
    for entry, row in zip(problem.compared, summary.itertuples(), strict=True):
        cells = {name: figure(getattr(row, name)) for name in frames.STATISTICS}
        if len(summary) > 1 and not row.failed:
            bold |= {(len(rows), k) for k, name in enumerate(cells, start=1) if "" != cells[name] == records[name]}
        cost = [count(row.hidden), whole(row.evaluations), *[f"{row.failed}/{row.runs}"] * failures]
        marks = OUTSIDE * (not entry.stages) + WORSE * (entry.label in worse)
        rows.append([words.label(entry.label) + marks, *cells.values(), *cost])
        if any(published := [frames.published(problem, entry).get(name, "") for name in cells]):
            rows.append([words("table.published", label=entry.label), *published, *[""] * len(cost)])
    proposed = entry_named(problem, analysis.study.judging.proposed)
    note = words(
        "table.summary_note",
        best=best if worse else None,
        only=proposed.label if proposed and proposed.label != best and len(summary) > 2 else None,
        outside=not all(entry.stages for entry in problem.entries),
        failures=failures,
        scaled=problem.reported.measure.title == "mse" and problem.spec.task == "regression",
        source=analysis.study.source if len(rows) > len(summary) else None,
    )
    runs = sorted({summary["runs"].min(), summary["runs"].max()})
    header = columns(words, "algorithm", *frames.STATISTICS, "units", "evaluations", *["failed"] * failures)
    caption = words("table.summary", dataset=problem.label, score=problem.reported, runs=runs)
    return ReportTable(caption, header, rows, bold=bold, note=note)


class _Scores:
    """Tables of a problem's rows of scores.csv."""

    def __init__(self, analysis: Analysis, problem: Problem, words: Words) -> None:
        self._problem, self._words = problem, words
        own = analysis.scores[analysis.scores["dataset"] == problem.label]
        self._found = {(row.algorithm, row.predictor, row.score): (row.mean, row.sd) for row in own.itertuples()}
        self._algorithms = {(entry.label, False): words.label(entry.label) for entry in problem.compared}
        references = {entry.reference for entry in problem.entries}
        simple = {(title, True): words(f"table.{k}") for k, title in frames.PREDICTORS.items() if k not in references}
        self._sources = self._algorithms | (simple if own["predictor"].any() and not problem.spec.data.whole else {})

    def _cell(self, source: tuple[str, bool], score: Score, spread: bool = True) -> str:
        mean, sd = self._found.get((*source, score.key), (np.nan, np.nan))
        if score.measure in (measures.BIAS, measures.R2):  # least squares leaves only rounding of these
            rmse = self._found.get((*source, Score(score.part, measures.RMSE, score.of).key), (0.0,))[0]
            noise = _ROUNDING * (rmse if score.measure == measures.BIAS else 1)
            mean, sd = (0.0 if abs(value) < noise else value for value in (mean, sd))
        return shown_score(score.measure, mean, sd if spread else np.nan)

    def _known(self, scores: list[Score]) -> list[Score]:
        return [score for score in scores if any((*source, score.key) in self._found for source in self._algorithms)]

    def means(self) -> Iterator[ReportTable]:
        problem, words, shown = self._problem, self._words, frames.shown_measures(self._problem)
        scores = [
            Score("train", shown[0]),
            *(Score("test", m) for m in shown if m not in (measures.MSE, measures.BIAS)),
        ]
        if (scores := self._known(scores)) and (len(problem.spec.data.targets) == 1 or problem.spec.kind == "series"):
            rows = [[name, *(self._cell(who, s, False) for s in scores)] for who, name in self._sources.items()]
            header = [words("column.algorithm"), *map(words.score, scores)]
            yield ReportTable(words("table.means", dataset=problem.label), header, rows)

    def of_parts(self, target: str | None) -> Iterator[ReportTable]:
        problem, words = self._problem, self._words
        shown = [
            m for m in frames.shown_measures(problem) if self._known([Score(p, m, target) for p in frames.SHOWN_PARTS])
        ]
        rows = []
        for (source, name), part in product(self._sources.items(), frames.SHOWN_PARTS):
            if any(cells := [self._cell(source, Score(part, measure, target)) for measure in shown]):
                rows.append([name * (part == "train"), words(f"part.{part}"), *cells])
        if rows:
            header = [*columns(words, "algorithm", "rows"), *(words(f"measure.{m.name}") for m in shown)]
            note = words("table.scores_note") if measures.BIAS in shown else ""
            yield ReportTable(
                words("table.scores", dataset=problem.label, target=target), header, rows, labels=2, note=note
            )

    def of_horizons(self) -> ReportTable:
        problem, words = self._problem, self._words
        measure = measures.MAE if problem.spec.single_test_rows else measures.RMSE
        rows = [
            [str(step), *(self._cell(source, Score("test", measure, target), False) for source in self._algorithms)]
            for step, target in enumerate(problem.spec.data.targets, start=1)
        ]
        caption = words("table.horizons", dataset=problem.label, score=Score("test", measure))
        return ReportTable(caption, [words("column.horizon"), *self._algorithms.values()], rows)

    def of_classes(self) -> Iterator[ReportTable]:
        problem, words, rows = self._problem, self._words, []
        for label in problem.spec.data.classes:
            scores = [Score("test", measure, label) for measure in frames.OF_CLASSES]
            for k, (source, name) in enumerate(self._algorithms.items() if self._known(scores) else ()):
                rows.append([label * (not k), name, *(self._cell(source, score) for score in scores)])
        if rows:
            header = [*columns(words, "class", "algorithm"), *(words(f"measure.{m.name}") for m in frames.OF_CLASSES)]
            yield ReportTable(words("table.classes", dataset=problem.label), header, rows, labels=2)


def shown_score(measure: Measure, mean: float, sd: float = np.nan) -> str:
    return mean_and_sd(100 * mean, 100 * sd, "%") if measure == measures.MAPE else mean_and_sd(mean, sd)


def _confusion(analysis: Analysis, problem: Problem, words: Words) -> Iterator[ReportTable]:
    """Of the proposed algorithm, or else the best."""
    if not problem.shown:
        return
    seed, shown = problem.shown.seed, problem.shown.predictions
    settings = {tuned: chosen(problem)[name] for name, tuned in problem.tuned.items()}
    entries = [entry_named(problem, analysis.study.judging.proposed), *finalists(problem)]
    entries = [entry and settings.get(entry, entry) for entry in entries]
    label = next((entry.label for entry in entries if entry and entry.label in shown), None)
    if label is None or not (counts := confusion(problem, shown[label])).any():
        return

    def share(part: int, of: int) -> str:
        return f"{100 * part / of:.1f}%" if of else ""

    names, total = [str(name) for name in np.asarray(shown[label].labels)], counts.sum()
    rows = [
        [name, *(f"{n} ({share(n, row.sum())})" if n else "0" for n in row), str(row.sum()), share(row[k], row.sum())]
        for k, (name, row) in enumerate(zip(names, counts, strict=True))
    ]
    footer = [
        [words("column.total"), *map(str, counts.sum(axis=0)), str(total), ""],
        [
            words("measure.precision"),
            *map(share, counts.diagonal(), counts.sum(axis=0)),
            "",
            share(counts.trace(), total),
        ],
    ]
    yield ReportTable(
        words("table.confusion", dataset=problem.label, label=label, seed=seed, part=problem.score.part),
        [words("column.true"), *names, words("column.total"), words("measure.recall")],
        rows,
        bold={(k, k + 1) for k in range(len(names))},
        note=words("table.confusion_note"),
        spans=[Span(words("column.predicted"), len(names)), Span("", 2)],
        footer=footer,
    )


def targets(analysis: Analysis, problems: list[Problem], words: Words) -> Iterator[ReportTable]:
    rows = [
        [row.dataset, words.label(row.algorithm), f"{row.target:g}", f"{row.reached}/{row.runs}"]
        + [whole(value) for value in (row.median_steps, row.median_evaluations, row.ert)]
        for row in analysis.target[analysis.target["dataset"].isin([p.label for p in problems])].itertuples()
    ]
    header = columns(words, "function", "algorithm", "target", "reached", "median_steps", "median_evaluations", "ert")
    yield from _by_problem("target", problems, header, rows, 2, words)


def claims(analysis: Analysis, problems: list[Problem], words: Words) -> Iterator[ReportTable]:
    own = [claim for claim in analysis.claims if any(claim.dataset == problem.label for problem in problems)]
    rows = [
        [
            claim.dataset,
            words.label(claim.algorithm),
            words("text.claim", figure=claim.figure, score=claim.score != measures.FUNCTION_VALUE and claim.score),
            words(f"standing.{claim.verdict.replace(' ', '_')}"),
            claim.published,
            *(
                count(x) if claim.figure == "steps" else figure(x, claim.digits)
                for x in (claim.ours, claim.low, claim.high)
            ),
            "" if claim.reached is None else f"{claim.reached}/{claim.runs}",
        ]
        for claim in own
    ]
    header = columns(words, "function", "algorithm", "figure", "ours_is", "published", "ours", "low", "high", "reached")
    yield from _by_problem("claims", problems, header, rows, 4, words, figures={claim.figure for claim in own})


def _by_problem(
    name: str,
    problems: list[Problem],
    header: list[str],
    rows: list[list[str]],
    labels: int,
    words: Words,
    **facts: object,
) -> Iterator[ReportTable]:
    """Without empty columns. With one problem, its name moves from the first column to the caption."""
    if rows:
        single = len(problems) == 1
        kept = [k for k in range(single, len(header)) if any(row[k] for row in rows)]
        caption = words(f"table.{name}", dataset=problems[0].label if single else words("heading.functions"))
        header, *rows = ([row[k] for k in kept] for row in (header, *rows))
        yield ReportTable(caption, header, rows, labels - single, note=words(f"table.{name}_note", **facts))

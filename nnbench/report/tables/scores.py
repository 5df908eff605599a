"""This module makes the tables of all a data set's scores: on training and test rows, by target and by class."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from nnbench.analysis import frames
from nnbench.analysis.analyse import Analysis
from nnbench.analysis.kinds.tables import TableResults
from nnbench.analysis.pooling import is_pooled
from nnbench.data import scores
from nnbench.data.scores import Score
from nnbench.report.document import ReportTable
from nnbench.report.numbers import shown_score
from nnbench.report.wording import Words

_MOST_CLASSES, _MOST_TARGETS = 20, 12
_ROUNDING = 1e-9


class ScoreRow(NamedTuple):
    """The algorithm or simple predictor whose scores a row holds."""

    label: str
    is_predictor: bool = False  # the constant or the linear one, which every study has


class ScoreCells:
    """One problem's rows of scores.csv, from which it formats the cells of tables."""

    def __init__(self, analysis: Analysis, problem: TableResults, words: Words) -> None:
        self._problem, self._words = problem, words
        of_problem = analysis.scores[analysis.scores["dataset"] == problem.label]
        self._mean_and_sd = {
            (row.algorithm, row.predictor, row.score): (row.mean, row.sd) for row in of_problem.itertuples()
        }
        self.algorithms = {ScoreRow(entry.label): words.label(entry.label) for entry in problem.entries}

    def predictors(self, *names: str) -> dict[ScoreRow, str]:
        """Return the row and title of each named predictor that has scores, unless the study lists it as a method."""
        listed = {entry.reference for entry in self._problem.entries}
        scored = {ScoreRow(*key[:2]) for key in self._mean_and_sd}
        sources = {name: ScoreRow(frames.PREDICTORS[name], True) for name in names if name not in listed}
        return {source: self._words(f"text.{name}") for name, source in sources.items() if source in scored}

    def among(self, wanted: Iterable[Score]) -> list[Score]:
        """Return those of the wanted scores that some algorithm has."""
        return [
            score for score in wanted if any((*source, score.key) in self._mean_and_sd for source in self.algorithms)
        ]

    def pooling_notes(self, shown: Iterable[Score]) -> list[str]:
        """Return a note that names those of these scores that are pooled, and so are no means over the runs."""
        pooled = [each.measure for each in self.among(shown) if is_pooled(self._problem, each)]
        names = [self._words(f"measure.{each.name}") for each in dict.fromkeys(pooled) if each != scores.POOLED_RMSE]
        return self._words.remarks(pooled=names)

    def mean(self, source: ScoreRow, score: Score) -> float:
        """Return an algorithm's or predictor's mean of this score, or NaN if it has none."""
        return self._mean_and_sd.get((*source, score.key), (np.nan,))[0]

    def cell(self, source: ScoreRow, score: Score, *, spread: bool = True) -> str:
        """Return the score as "mean ± sd", or its mean alone without `spread`. A missing one is an empty text."""
        mean, sd = self._mean_and_sd.get((*source, score.key), (np.nan, np.nan))
        if score.measure in (scores.BIAS, scores.R2):  # least squares leaves only rounding of these
            unit = self.mean(source, replace(score, measure=scores.RMSE)) if score.measure == scores.BIAS else 1
            mean, sd = (0.0 if abs(value) < _ROUNDING * unit else value for value in (mean, sd))
        return shown_score(score.measure, mean, sd if spread else np.nan)


def all_scores(analysis: Analysis, problem: TableResults, words: Words) -> Iterator[ReportTable]:
    """Yield the tables of every method's training and test scores, by target if those are unlike, and by class."""
    score_cells = ScoreCells(analysis, problem, words)
    sources = score_cells.algorithms | score_cells.predictors(*frames.PREDICTORS)
    targets = problem.spec.data.targets[:_MOST_TARGETS] if problem.spec.has_unlike_targets else [None]
    for target in targets:
        measures = [
            measure
            for measure in frames.shown_measures(problem)
            if score_cells.among(Score(part, measure, target) for part in frames.SHOWN_PARTS)
        ]
        rows = []
        for (source, name), part in product(sources.items(), frames.SHOWN_PARTS):
            if any(cells := [score_cells.cell(source, Score(part, measure, target)) for measure in measures]):
                rows.append([name if part == "train" else "", words(f"part.{part}"), *cells])
        if rows:
            header = [*words.columns("algorithm", "rows"), *(words(f"measure.{each.name}") for each in measures)]
            notes = words.remarks(bias=scores.BIAS in measures)
            notes += score_cells.pooling_notes(Score("test", measure, target) for measure in measures)
            name, place = ("target_scores", "appendix") if target else ("scores", "page")
            yield words.table(
                name, problem.label, header, rows, {"target": target, "notes": notes}, labels=2, place=place
            )
    if len(problem.spec.data.classes) <= _MOST_CLASSES:
        yield from _of_classes(score_cells, problem, words)


def _of_classes(score_cells: ScoreCells, problem: TableResults, words: Words) -> Iterator[ReportTable]:
    """Yield the table of each algorithm's test precision, recall and F1 for each class, if there are any."""
    rows, classes = [], problem.spec.data.classes
    for label in classes:
        wanted = [Score("test", measure, label) for measure in frames.OF_CLASSES]
        if not score_cells.among(wanted):
            continue
        for k, (source, name) in enumerate(score_cells.algorithms.items()):
            rows.append(["" if k else words.name(label), name, *(score_cells.cell(source, score) for score in wanted)])
    if rows:
        header = [*words.columns("class", "algorithm"), *(words(f"measure.{m.name}") for m in frames.OF_CLASSES)]
        notes = score_cells.pooling_notes(Score("test", m, label) for m, label in product(frames.OF_CLASSES, classes))
        yield words.table("classes", problem.label, header, rows, {"notes": notes}, labels=2, place="appendix")

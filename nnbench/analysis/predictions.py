"""These functions put each row's true value and prediction into a table."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from nnbench.arrays import Indices
from nnbench.data.scores import PARTS
from nnbench.problems.predictions import Predictions
from nnbench.problems.table.spec import TableSpec
from nnbench.study.entry import MethodRuns
from nnbench.study.results import ProblemResults, Study


def predictions_frame(runs: Sequence[tuple[ProblemResults[TableSpec], MethodRuns, int, Predictions]]) -> pd.DataFrame:
    """Return each row's true and predicted value in each of these (problem, entry, seed, predictions).

    A data set with several targets adds the column `target`.
    """
    frames = []
    for problem, entry, seed, predictions in runs:
        for values in _by_target(problem, predictions):
            columns = {"dataset": problem.label, "algorithm": entry.label, "seed": seed, "row": values.row}
            columns |= {"part": np.array(PARTS)[predictions.part], "true": values.true, "predicted": values.predicted}
            frames.append(pd.DataFrame(columns | ({"target": values.target} if problem.spec.data.targets[1:] else {})))
    return pd.concat(frames, ignore_index=True)


def held_out_frame(study: Study) -> pd.DataFrame:
    """Return each tested row once for each method and target. Classes add a column for each one's probability."""
    frames = []
    for problem in study.tables:
        for label, predictions in problem.held_out.items():
            for values in _by_target(problem, predictions):
                columns = {"dataset": problem.label, "algorithm": label, "row": values.row, "id": predictions.ids}
                columns |= {"target": values.target, "true": values.true, "predicted": values.predicted}
                if predictions.labels is not None and predictions.probabilities is not None:
                    columns |= zip(
                        (f"probability {each}" for each in predictions.labels), predictions.probabilities.T, strict=True
                    )
                frames.append(pd.DataFrame(columns))
    return pd.concat(frames, ignore_index=True)


class _TargetValues(NamedTuple):
    target: str
    row: Indices
    true: np.ndarray  # numbers, or the labels of classes
    predicted: np.ndarray


def _by_target(problem: ProblemResults[TableSpec], predictions: Predictions) -> Iterator[_TargetValues]:
    """Yield each target's name, row numbers, and true and predicted values. Classes are given as their labels."""
    targets = problem.spec.data.targets
    for k, target in enumerate(targets if predictions.targets is None else [targets[k] for k in predictions.targets]):
        true, predicted = predictions.true[:, k], predictions.predicted[:, k]
        if predictions.labels is not None:
            true, predicted = predictions.labels[true.astype(int)], predictions.labels[predicted.astype(int)]
        yield _TargetValues(target, predictions.row[:, k], true, predicted)


def shown_runs(study: Study) -> list[tuple[ProblemResults[TableSpec], MethodRuns, int, Predictions]]:
    """Return (problem, entry, seed, predictions) for each method on the one split that a data set's figures show.

    Runs whose predictions are not stored, or not finite, are left out.
    """
    return [
        (problem, entry, problem.shown.seed, problem.shown.predictions[entry.label])
        for problem, entry in study.entries()
        if problem.shown
        and entry.label in problem.shown.predictions
        and np.isfinite(problem.shown.predictions[entry.label].predicted).all()
    ]

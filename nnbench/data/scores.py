"""Scores in the data's own units. A score that is not defined for these rows is left out."""

from collections.abc import Sequence
from math import isfinite, nan, sqrt

import numpy as np

from nnbench.arrays import Floats, Indices

Scores = dict[str, float]


def regression_scores(truth: Floats, predicted: Floats, names: Sequence[str]) -> Scores:
    """From (rows, targets). With several targets, `rmse[name]` is one target's and `rmse` is over all."""
    each = [_of_one_target(truth[:, k], predicted[:, k]) for k in range(len(names))]
    scores = {score: sum(own[score] for own in each) / len(each) for score in each[0]}
    if len(names) > 1:
        scores["rmse"] = sqrt(sum(own["rmse"] * own["rmse"] for own in each) / len(each))
        scores |= {
            f"{score}[{name}]": value for name, own in zip(names, each, strict=True) for score, value in own.items()
        }
    return {score: float(value) for score, value in scores.items() if isfinite(value)}


def _of_one_target(truth: Floats, predicted: Floats) -> Scores:
    rows, error = len(truth), np.abs(predicted - truth)
    # Taking the first value off first leaves exact zeros where all values are equal.
    true_spread, predicted_spread = truth - truth[0], predicted - predicted[0]
    true_spread -= true_spread.sum() / rows
    predicted_spread -= predicted_spread.sum() / rows
    squared, total, explained = error @ error, true_spread @ true_spread, predicted_spread @ predicted_spread
    return {
        "rmse": sqrt(squared / rows),
        "mae": error.sum() / rows,
        "r2": 1 - squared / total if total else nan,
        "mape": (error / np.abs(truth)).sum() / rows if truth.all() else nan,
        "r": true_spread @ predicted_spread / sqrt(total) / sqrt(explained) if total and explained else nan,
    }


def confusion_matrix(truth: Indices, predicted: Indices, classes: int) -> Indices:
    """(true class, predicted class)."""
    return np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)


def class_scores(confusion: Indices) -> Scores:
    """Accuracy, and F1 averaged over the classes that occur or are predicted."""
    hits, mentions = confusion.diagonal(), confusion.sum(axis=0) + confusion.sum(axis=1)
    occurring = mentions > 0
    return {
        "accuracy": float(hits.sum() / confusion.sum()),
        "f1": float((2 * hits[occurring] / mentions[occurring]).mean()),
    }

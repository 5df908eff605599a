"""Scores in the data's own units. A score that is not defined for these rows is left out."""

from collections.abc import Sequence

import numpy as np

from nnbench.network.layout import Floats, Indices

Scores = dict[str, float]


def regression_scores(truth: Floats, predicted: Floats, names: Sequence[str]) -> Scores:
    """From (rows, targets). With several targets, `rmse[name]` is one target's and `rmse` is over all."""
    error = predicted - truth
    squared = (error**2).mean(axis=0)
    with np.errstate(all="ignore"):
        varies = np.ptp(truth, axis=0) > 0
        centred = (truth - truth.mean(axis=0)) * (predicted - predicted.mean(axis=0))
        each = {
            "rmse": np.sqrt(squared),
            "mae": np.abs(error).mean(axis=0),
            "r2": np.where(varies, 1 - squared / truth.var(axis=0), np.nan),
            "mape": np.abs(error / truth).mean(axis=0),
            "r": np.where(
                varies & (np.ptp(predicted, axis=0) > 0),
                centred.mean(axis=0) / (truth.std(axis=0) * predicted.std(axis=0)),
                np.nan,
            ),
        }
    scores = {score: values.mean() for score, values in each.items()} | {"rmse": np.sqrt(squared.mean())}
    if len(names) > 1:
        scores |= {
            f"{score}[{name}]": values[k] for k, name in enumerate(names) for score, values in each.items()
        }
    return {score: float(value) for score, value in scores.items() if np.isfinite(value)}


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

"""Computes scores in the data's own units, and each block of rows' share in them.

Every score is a formula of sums over the rows. That gives the shares too, and takes a small part of the time of
scikit-learn's metrics, which would cost more than a short run. The tests hold the two equal.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import isfinite
from typing import Literal

import numpy as np

from nnbench.arrays import Floats, Indices

Part = Literal["train", "validation", "test"]
PARTS: tuple[Part, ...] = ("train", "validation", "test")
MOST_CLASSES_SCORED = 30  # one by one

_NUDGE = 1e-6


@dataclass(frozen=True)
class Measure:
    """A metric, such as the RMSE, without the rows that it is computed on."""

    name: str
    higher_is_better: bool = False
    task: str | None = "regression"  # None: any
    fraction: bool = False  # papers print it in percent
    title: str = field(default="", compare=False)  # its entry in the catalogues, if that is not its name


LOSS = Measure("loss", task=None)  # the network's own, on the scaled targets; for a function, f less its minimum
RMSE, MSE, MAE, MASE, BIAS = map(Measure, ("rmse", "mse", "mae", "mase", "bias"))
NMSE = Measure("nmse")  # the MSE over the variance of the training rows, which puts unlike targets on one scale
BRIER = Measure("brier", task="classification")  # the squared error of the probabilities, summed over the classes
POOLED_RMSE = Measure("pooled_rmse")  # over all the folds' test rows together
MAPE = Measure("mape", fraction=True)
R2, R = (Measure(name, higher_is_better=True, fraction=True) for name in ("r2", "r"))
ACCURACY, BALANCED_ACCURACY, F1, AUC, PRECISION, RECALL = (
    Measure(name, True, "classification", True)
    for name in ("accuracy", "balanced_accuracy", "f1", "auc", "precision", "recall")
)
VALUE, ERROR, VIOLATION = (Measure(name, task="function") for name in ("value", "error", "violation"))


@dataclass(frozen=True)
class Score:
    """A measure on one part of the split, such as the RMSE on the test rows."""

    part: Part
    measure: Measure
    of: str | None = None  # one target or class; else over all

    @property
    def key(self) -> str:
        """Return the score's name in configs, records and CSV files."""
        bare = self.part == "train" and self.measure in (LOSS, VALUE, ERROR, VIOLATION)
        return ("" if bare else f"{self.part}_") + self.measure.name + ("" if self.of is None else f"[{self.of}]")

    @property
    def sign(self) -> int:
        """Return the factor, 1 or −1, that makes lower values of this score better."""
        return -1 if self.measure.higher_is_better else 1


TRAINING_LOSS, VALIDATION_LOSS, FUNCTION_VALUE = Score("train", LOSS), Score("validation", LOSS), Score("train", VALUE)
FUNCTION_ERROR = Score("train", ERROR)  # the value less the known minimum; records have it as the loss
_RANKING = (LOSS, RMSE, MSE, MAE, MAPE, MASE, NMSE, R2, ACCURACY, BALANCED_ACCURACY, F1, AUC, BRIER)
JUDGES = {score.key: score for score in (TRAINING_LOSS, *(Score("test", measure) for measure in _RANKING))}
SCORES = {
    score.key: score for score in (FUNCTION_VALUE, *(Score(part, m) for part in PARTS for m in (*_RANKING, R, BIAS)))
}

Values = dict[tuple[Measure, str | None], Floats]


@dataclass(frozen=True)
class Tally:
    """Some scores as a formula of sums over the rows.

    `terms` is (terms, rows), and `formula` turns their sums (terms, ...) into scores (...).
    """

    terms: Floats
    formula: Callable[[Floats], Values]

    def scores(self, part: Part) -> dict[str, float]:
        """Return the scores by their keys. A score that is not defined for these rows is left out."""
        with np.errstate(all="ignore"):
            values = self.formula(self.terms.sum(axis=1))
        return {
            _key(part, *measure_and_target): float(value)
            for measure_and_target, value in values.items()
            if isfinite(value)
        }

    def shares(self, blocks: Indices) -> dict[str, Floats]:
        """Return, for each test score that can judge a study, its derivative by the weight of each block's rows.

        This is the infinitesimal jackknife. `blocks` numbers each row's block from 0.
        """
        sums = self.terms.sum(axis=1, keepdims=True)
        nudges = _NUDGE * np.array([np.bincount(blocks, term) for term in self.terms])
        with np.errstate(all="ignore"):
            nudged = self.formula(sums[:, None] + np.stack([nudges, -nudges], axis=1))
            derivatives = {
                key: (more_and_less[0] - more_and_less[1]) / (2 * _NUDGE)
                for measure_and_target, more_and_less in nudged.items()
                if (key := _key("test", *measure_and_target)) in JUDGES
            }
        return {key: share for key, share in derivatives.items() if np.isfinite(share).all()}


@lru_cache(maxsize=1024)
def _key(part: Part, measure: Measure, of: str | None) -> str:
    """Return a score's name, such as `test_rmse`, cached. `of` is its target or class, or None for all."""
    return Score(part, measure, of).key


def mean_tally(measure: Measure, of_rows: Floats) -> Tally:
    """Return the tally of a measure that is the mean of one number for each row."""
    return Tally(np.array([np.ones(len(of_rows)), of_rows]), lambda sums: {(measure, None): sums[1] / sums[0]})


def number_tally(
    truth: Floats,
    predicted: Floats,
    names: Sequence[str],
    naive_error: float | None = None,
    variances: Floats | None = None,
) -> Tally:
    """Return the tally of the regression scores, from `truth` and `predicted` (rows, targets).

    `naive_error` is the MAE that the MASE is divided by, and `variances` (targets,) divide the MSE for the NMSE.
    """
    truth, predicted = truth.T, predicted.T
    with np.errstate(all="ignore"):
        error = predicted - truth
        # Taking the first value off leaves exact zeros where all values are equal, and keeps the digits of the others.
        shifted_truth, shifted_predicted = truth - truth[:, :1], predicted - predicted[:, :1]
        terms = np.empty((10, *error.shape))  # filled in place, as a long horizon makes each of them large
        terms[0], terms[1], terms[2], terms[3] = 1, error, error**2, abs(error)
        terms[4], terms[5], terms[6] = abs(error / truth), shifted_truth, shifted_truth**2
        terms[7], terms[8], terms[9] = shifted_predicted, shifted_predicted**2, shifted_truth * shifted_predicted

    def formula(sums: Floats) -> Values:
        rows, *totals = sums.reshape(len(terms), len(names), *sums.shape[1:])
        bias, mse, mae, mape, y, yy, p, pp, yp = (total / rows for total in totals)
        by_target = {MSE: mse, MAE: mae, MAPE: mape, BIAS: bias, R2: 1 - mse / (yy - y * y)}
        by_target[R] = (yp - y * p) / np.sqrt(yy - y * y) / np.sqrt(pp - p * p)
        if naive_error:
            by_target[MASE] = mae / naive_error
        if variances is not None:
            by_target[NMSE] = (mse.T / np.where(variances > 0, variances, np.inf)).T
        values: Values = {(measure, None): value.sum(axis=0) / len(names) for measure, value in by_target.items()}
        values[RMSE, None] = np.sqrt(values[MSE, None])
        if len(names) > 1:
            for measure, value in (by_target | {RMSE: np.sqrt(mse)}).items():
                values |= {(measure, name): value[k] for k, name in enumerate(names)}
        return values

    return Tally(terms.reshape(-1, terms.shape[-1]), formula)


def class_tallies(truth: Indices, decided: Indices, probabilities: Floats, labels: Sequence[str]) -> list[Tally]:
    """Return the tallies of the classification scores, from class indices (rows,) and probabilities (rows, classes).

    Averages are over the classes that occur; for F1, also over those that are only predicted.
    """
    classes = np.arange(len(labels))[:, None]
    true, predicted = truth == classes, decided == classes

    def formula(sums: Floats) -> Values:
        hits, rows, predictions = sums.reshape(3, len(labels), *sums.shape[1:])
        recall, f1 = hits / rows, 2 * hits / (rows + predictions)
        values: Values = {
            (ACCURACY, None): hits.sum(axis=0) / rows.sum(axis=0),
            (BALANCED_ACCURACY, None): _mean_of_defined(recall),
            (F1, None): _mean_of_defined(f1),
        }
        # A class that occurs but is never predicted has precision 0, as in scikit-learn.
        precision = np.where(predictions > 0, hits / predictions, 0 * recall)
        if len(labels) <= MOST_CLASSES_SCORED:
            for k, label in enumerate(labels):
                values |= {(PRECISION, label): precision[k], (RECALL, label): recall[k], (F1, label): f1[k]}
        return values

    counts = Tally(np.concatenate([true & predicted, true, predicted]), formula)
    brier = mean_tally(BRIER, ((probabilities - true.T) ** 2).sum(axis=1))
    present = [k for k in range(len(labels)) if 0 < true[k].sum() < len(truth)]
    if not present or len(labels) > MOST_CLASSES_SCORED:
        return [counts, brier]
    areas = np.mean([_auc_terms(true[k], probabilities[:, k]) for k in present], axis=0)
    return [counts, brier, mean_tally(AUC, areas)]


def confusion(true: Floats, decided: Floats, classes: int) -> Indices:
    """Return the confusion matrix (true class, decided class), from the two class indices of each row."""
    return np.bincount((true * classes + decided).astype(int), minlength=classes**2).reshape(classes, classes)


def _mean_of_defined(values: Floats) -> Floats:
    """Return the mean along the first axis, leaving out NaN."""
    return np.nansum(values, axis=0) / np.isfinite(values).sum(axis=0)


def _auc_terms(positive: np.ndarray, confidence: Floats) -> Floats:
    """Return a number for each row, such that their mean is the AUC.

    A row's distance from that mean is its influence on the AUC (DeLong 1988).
    """
    placement = np.empty(len(positive))
    for side, sign in ((positive, 1), (~positive, -1)):
        this_side, others = sign * confidence[side], np.sort(sign * confidence[~side])
        placement[side] = (others.searchsorted(this_side, "left") + others.searchsorted(this_side, "right")) / (
            2 * len(others)
        )
    auc = placement[positive].mean()
    return auc + (placement - auc) / np.where(positive, positive.mean(), 1 - positive.mean())

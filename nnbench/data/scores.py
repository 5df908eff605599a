"""Scores in the data's own units, and each block of rows' share in them.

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
    part: Part
    measure: Measure
    of: str | None = None  # one target or class; else over all

    @property
    def key(self) -> str:
        """Its name in configs, records and CSV files."""
        bare = self.part == "train" and self.measure in (LOSS, VALUE, ERROR, VIOLATION)
        return ("" if bare else f"{self.part}_") + self.measure.name + ("" if self.of is None else f"[{self.of}]")

    @property
    def sign(self) -> int:
        """Times this, lower is better."""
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
    """`terms` is (terms, rows), and `formula` turns their sums (terms, ...) into scores (...)."""

    terms: Floats
    formula: Callable[[Floats], Values]

    def scores(self, part: Part) -> dict[str, float]:
        """A score that is not defined for these rows is left out."""
        with np.errstate(all="ignore"):
            found = self.formula(self.terms.sum(axis=1))
        return {_key(part, *what): float(value) for what, value in found.items() if isfinite(value)}

    def shares(self, blocks: Indices) -> dict[str, Floats]:
        """For each test score that can judge a study: how it moves with the weight of each block's rows.

        This is the infinitesimal jackknife. `blocks` numbers each row's block from 0.
        """
        sums = self.terms.sum(axis=1, keepdims=True)
        nudges = _NUDGE * np.array([np.bincount(blocks, term) for term in self.terms])
        with np.errstate(all="ignore"):
            nudged = self.formula(sums[:, None] + np.stack([nudges, -nudges], axis=1))
            found = {
                key: (more_and_less[0] - more_and_less[1]) / (2 * _NUDGE)
                for what, more_and_less in nudged.items()
                if (key := _key("test", *what)) in JUDGES
            }
        return {key: share for key, share in found.items() if np.isfinite(share).all()}


@lru_cache(maxsize=1024)
def _key(part: Part, measure: Measure, of: str | None) -> str:
    return Score(part, measure, of).key


def mean_tally(measure: Measure, of_rows: Floats) -> Tally:
    return Tally(np.array([np.ones(len(of_rows)), of_rows]), lambda sums: {(measure, None): sums[1] / sums[0]})


def number_tally(
    truth: Floats,
    predicted: Floats,
    names: Sequence[str],
    naive_error: float | None = None,
    variances: Floats | None = None,
) -> Tally:
    """From (rows, targets). `naive_error` is the MAE that the MASE counts in, and `variances` serve the NMSE."""
    truth, predicted = truth.T, predicted.T
    with np.errstate(all="ignore"):
        error = predicted - truth
        # Taking the first value off leaves exact zeros where all values are equal, and keeps the digits of the others.
        true, said = truth - truth[:, :1], predicted - predicted[:, :1]
        terms = np.empty((10, *error.shape))  # filled in place, as a long horizon makes each of them large
        terms[0], terms[1], terms[2], terms[3] = 1, error, error**2, abs(error)
        terms[4], terms[5], terms[6] = abs(error / truth), true, true**2
        terms[7], terms[8], terms[9] = said, said**2, true * said

    def formula(sums: Floats) -> Values:
        rows, *totals = sums.reshape(len(terms), len(names), *sums.shape[1:])
        bias, mse, mae, mape, y, yy, p, pp, yp = (total / rows for total in totals)
        each = {MSE: mse, MAE: mae, MAPE: mape, BIAS: bias, R2: 1 - mse / (yy - y * y)}
        each[R] = (yp - y * p) / np.sqrt(yy - y * y) / np.sqrt(pp - p * p)
        if naive_error:
            each[MASE] = mae / naive_error
        if variances is not None:
            each[NMSE] = (mse.T / np.where(variances > 0, variances, np.inf)).T
        found: Values = {(measure, None): value.sum(axis=0) / len(names) for measure, value in each.items()}
        found[RMSE, None] = np.sqrt(found[MSE, None])
        for measure, value in (each | {RMSE: np.sqrt(mse)}).items() if len(names) > 1 else ():
            found |= {(measure, name): value[k] for k, name in enumerate(names)}
        return found

    return Tally(terms.reshape(-1, terms.shape[-1]), formula)


def class_tallies(truth: Indices, decided: Indices, probabilities: Floats, labels: Sequence[str]) -> list[Tally]:
    """Averages are over the classes that occur; for F1, also over those that are only predicted."""
    classes = np.arange(len(labels))[:, None]
    true, said = truth == classes, decided == classes

    def formula(sums: Floats) -> Values:
        hits, rows, calls = sums.reshape(3, len(labels), *sums.shape[1:])
        recall, f1 = hits / rows, 2 * hits / (rows + calls)
        found: Values = {
            (ACCURACY, None): hits.sum(axis=0) / rows.sum(axis=0),
            (BALANCED_ACCURACY, None): _mean_of_defined(recall),
            (F1, None): _mean_of_defined(f1),
        }
        # A class that occurs but is never predicted has precision 0, as in scikit-learn.
        precision = np.where(calls > 0, hits / calls, 0 * recall)
        for k, label in enumerate(labels if len(labels) <= MOST_CLASSES_SCORED else ()):
            found |= {(PRECISION, label): precision[k], (RECALL, label): recall[k], (F1, label): f1[k]}
        return found

    counts = Tally(np.concatenate([true & said, true, said]), formula)
    brier = mean_tally(BRIER, ((probabilities - true.T) ** 2).sum(axis=1))
    present = [k for k in range(len(labels)) if 0 < true[k].sum() < len(truth)]
    if not present or len(labels) > MOST_CLASSES_SCORED:
        return [counts, brier]
    areas = np.mean([_auc_terms(true[k], probabilities[:, k]) for k in present], axis=0)
    return [counts, brier, mean_tally(AUC, areas)]


def confusion(true: Floats, decided: Floats, classes: int) -> Indices:
    """The counts of (true, decided) classes, from their indices for each row."""
    return np.bincount((true * classes + decided).astype(int), minlength=classes**2).reshape(classes, classes)


def _mean_of_defined(values: Floats) -> Floats:
    return np.nansum(values, axis=0) / np.isfinite(values).sum(axis=0)


def _auc_terms(positive: np.ndarray, confidence: Floats) -> Floats:
    """A number for each row whose mean is the AUC, and whose distance from it is the row's influence (DeLong 1988)."""
    placement = np.empty(len(positive))
    for side, sign in ((positive, 1), (~positive, -1)):
        own, others = sign * confidence[side], np.sort(sign * confidence[~side])
        placement[side] = (others.searchsorted(own, "left") + others.searchsorted(own, "right")) / (2 * len(others))
    auc = placement[positive].mean()
    return auc + (placement - auc) / np.where(positive, positive.mean(), 1 - positive.mean())

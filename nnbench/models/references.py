"""Models that are no network, to stand beside the networks. They get the same rows, and nothing of them is stored."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnbench.arrays import Floats
from nnbench.data.dataset import Dataset
from nnbench.data.encoding import Encoding
from nnbench.limits import Limit
from nnbench.models.predictor import Predictor

Rows = tuple[Floats, Floats]  # inputs and targets, encoded
Outputs = Callable[[Floats], Floats]
Tuned = dict[str, float]

ROWS_PER_INPUT = 5  # with fewer, plain least squares overfits and would be too easy to beat


@dataclass(frozen=True)
class Fitted(Predictor):
    function: Outputs

    def outputs(self, inputs: Floats) -> Floats:
        return self.function(inputs).reshape(len(inputs), -1)


@dataclass(frozen=True)
class Reference:
    summary: str
    trainer: Callable[[Rows, Rows | None, bool, int], tuple[Outputs, Tuned]]  # rows, validation rows, classes?, seed
    most_rows: Limit | None = None

    def check(self, data: Dataset) -> None:
        if self.most_rows:
            self.most_rows.check(data.rows)

    def fit(self, encoding: Encoding, rows: Rows, validation: Rows | None, seed: int) -> tuple[Predictor, Tuned]:
        classes = encoding.classes is not None
        trainer = self.trainer if rows[0].shape[1] and (not classes or rows[1].shape[1] > 1) else _constant
        with warnings.catch_warnings(action="ignore"):
            function, tuned = trainer(rows, validation, classes, seed)
        return Fitted(encoding, function), tuned


def _constant(rows: Rows, *_: object) -> tuple[Outputs, Tuned]:
    """For one-hot classes the mean's largest entry is the commonest class."""
    return lambda new: np.tile(rows[1].mean(axis=0), (len(new), 1)), {}


def _linear(rows: Rows, validation: Rows | None, classes: bool, seed: int) -> tuple[Outputs, Tuned]:
    inputs, targets = rows
    if classes:
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(C=10, max_iter=300).fit(inputs, targets.argmax(axis=1)).predict_proba, {}
    if len(inputs) < ROWS_PER_INPUT * inputs.shape[1]:
        from sklearn.linear_model import RidgeCV

        return RidgeCV(alphas=np.logspace(-6, 4, 21)).fit(inputs, targets).predict, {}
    centre, mean = inputs.mean(axis=0), targets.mean(axis=0)
    slopes = np.linalg.lstsq(inputs - centre, targets - mean, rcond=1e-10)[0]
    return lambda new: (new - centre) @ slopes + mean, {}


REFERENCES = {"linear": Reference("Least squares, or logistic regression.", _linear)}
BASELINES = {"constant": Reference("The training mean.", _constant), "linear": REFERENCES["linear"]}

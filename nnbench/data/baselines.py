"""The constant and the linear predictor, which show whether a network was worth it."""

import warnings

import numpy as np

from nnbench.arrays import Floats

_ROWS_PER_INPUT = 5  # with fewer, plain least squares overfits and would be too easy to beat


def constant_outputs(targets: Floats, rows: int) -> Floats:
    """The training mean; for one-hot classes its largest entry is the commonest class."""
    return np.tile(targets.mean(axis=0), (rows, 1))


def linear_outputs(inputs: Floats, targets: Floats, new_inputs: Floats, *, classes: bool) -> Floats:
    if not inputs.shape[1] or (classes and targets.shape[1] < 2):
        return constant_outputs(targets, len(new_inputs))
    if classes:
        from sklearn.linear_model import LogisticRegression

        with warnings.catch_warnings(action="ignore"):
            return LogisticRegression(C=10, max_iter=300).fit(inputs, targets.argmax(axis=1)).predict_proba(new_inputs)
    if len(inputs) < _ROWS_PER_INPUT * inputs.shape[1]:
        from sklearn.linear_model import RidgeCV

        ridge = RidgeCV(alphas=np.logspace(-6, 4, 21)).fit(inputs, targets)
        return ridge.predict(new_inputs).reshape(len(new_inputs), -1)
    centre, mean = inputs.mean(axis=0), targets.mean(axis=0)
    slopes = np.linalg.lstsq(inputs - centre, targets - mean, rcond=1e-10)[0]
    return (new_inputs - centre) @ slopes + mean


IN_WORDS = {
    "regression": "the training mean, and least squares (ridge, tuned by leave-one-out on the training rows, "
    f"where there are fewer than {_ROWS_PER_INPUT} rows an input)",
    "classification": "the commonest training class, and logistic regression (C = 10)",
}

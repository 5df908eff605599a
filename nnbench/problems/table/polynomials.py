"""This module fits the constant, linear and quadratic reference models, and chooses their terms."""

from itertools import combinations_with_replacement

import numpy as np

from nnbench import clock
from nnbench.arrays import Floats
from nnbench.data.encoding import Numeric
from nnbench.data.ties import find_ties
from nnbench.problems.table.reference_fit import FittedReference, TrainingSet
from nnbench.problems.table.reference_predictors import (
    PolynomialPredictor,
    term_values,
)

_ROWS_PER_INPUT = 5  # with fewer, plain least squares overfits and would be too easy to beat
_ROWS_PER_TERM = 1.25  # likewise for a response surface, whose rows were planned for it
_ROUNDING, _TYPED_ROUNDING = 1e-10, 1e-3  # of arithmetic, and of a table in which thirds are typed as 0.333
_NEARLY_TIED = 0.05  # inputs whose narrowest direction is wider than this share of their widest have no constant sum


def constant(training: TrainingSet) -> FittedReference:
    """Fit the mean of the targets. For one-hot classes, its largest entry is the commonest class."""
    predictor = PolynomialPredictor(
        training.encoding, training.name, training.targets.mean(axis=0).tolist(), False, [], []
    )
    return FittedReference(training.encoding, predictor.outputs, lambda: predictor, {})


def linear(training: TrainingSet) -> FittedReference:
    """Fit a linear model: least squares, ridge regression if the rows are few, or logistic regression for classes."""
    inputs = training.inputs
    terms, is_determined = [[k] for k in range(inputs.shape[1])], len(inputs) >= _ROWS_PER_INPUT * inputs.shape[1]
    is_least_squares = is_determined and not training.has_classes
    values = _with_exact_sums(training) if is_least_squares else inputs
    return _polynomial(training, terms, values, is_determined=is_determined, rounding=_ROUNDING)


def _with_exact_sums(training: TrainingSet) -> Floats:
    """Return the inputs, moved so that those which add up to a constant but for rounding do so exactly.

    Least squares would otherwise fit the rounding.
    """
    inputs, encoding = training.inputs, training.encoding
    spreads = np.linalg.svd(inputs - inputs.mean(axis=0), compute_uv=False)
    if not ((spreads > _ROUNDING * spreads[0]) & (spreads <= _NEARLY_TIED * spreads[0])).any():
        return inputs
    variables = [variable for variable in encoding.inputs for _ in range(variable.width)]
    plain = {k: each for k, each in enumerate(variables) if isinstance(each, Numeric) and each.power is None}
    typed = inputs.copy()
    for k, variable in plain.items():
        typed[:, k] = variable.decode(inputs[:, k], encoding.scale)
    if not (ties := [tie for tie in find_ties(typed, list(plain)) if tie.is_exact]):
        return inputs
    signs, totals = np.array([tie.signs for tie in ties]), [tie.total for tie in ties]
    excess = (typed @ signs.T - totals) @ np.linalg.pinv(signs).T
    return inputs - excess * inputs.std(axis=0) / (typed.std(axis=0) + 1e-300)


def quadratic(training: TrainingSet) -> FittedReference:
    """Fit the full second-order model, without the terms that only repeat others.

    Those are the terms of a column's first label, products of two labels of one column, and the squares of inputs with
    two values. All shares of a mixture stay, so that their order does not matter.
    """
    variables = [variable for variable in training.encoding.inputs for _ in range(variable.width)]
    inputs = _with_exact_sums(training)
    levels, free = [len(np.unique(column)) for column in training.inputs.T], _free_inputs(inputs)
    places = [k for k, count in enumerate(levels) if k in free or (count > 1 and variables[k].width == 1)]
    pairs = combinations_with_replacement(places, 2)
    terms = [[k] for k in places]
    terms += [[j, k] for j, k in pairs if (levels[j] > 2 if j == k else variables[j] is not variables[k])]
    if not terms:
        return constant(training)
    values, needed = term_values(inputs, terms), sum(set(term) <= set(free) for term in terms)
    is_determined = len(values) >= _ROWS_PER_TERM * (needed + 1) and _rank(values) == needed
    return _polynomial(training, terms, values, is_determined=is_determined, rounding=_TYPED_ROUNDING)


def _free_inputs(inputs: Floats) -> list[int]:
    """Return the places of the inputs, without those that follow from the later ones.

    Such are a column's first label, and the first share of a mixture.
    """
    places, rank = np.flatnonzero(np.ptp(inputs, axis=0)).tolist(), _rank(inputs)
    if rank + 1 >= len(np.unique(inputs, axis=0)):  # on so few settings, any further input would seem to follow
        return places
    for place in list(places):
        others = [other for other in places if other != place]
        if len(others) >= rank and _rank(inputs[:, others]) == rank:
            places = others
    return places


def _rank(columns: Floats) -> int:
    """Return how many of the columns vary independently, by more than the rounding of a typed table."""
    return int(np.linalg.matrix_rank(columns - columns.mean(axis=0), rtol=_TYPED_ROUNDING))


def _polynomial(
    training: TrainingSet, terms: list[list[int]], values: Floats, *, is_determined: bool, rounding: float
) -> FittedReference:
    """Fit least squares if the rows determine all terms, and else ridge regression; for classes, logistic.

    Terms that repeat others to within `rounding` share their coefficient.
    """
    targets = training.targets
    if training.has_classes:
        with clock.paused():
            from sklearn.linear_model import LogisticRegression

        model = LogisticRegression(C=10, max_iter=300).fit(values, targets.argmax(axis=1))
        lacking = targets.shape[1] - len(model.intercept_)  # of two classes, only the second has a score
        slopes, intercepts = np.pad(model.coef_.T, ((0, 0), (lacking, 0))), np.pad(model.intercept_, (lacking, 0))
    elif is_determined:
        centre, mean = values.mean(axis=0), targets.mean(axis=0)
        slopes = np.linalg.lstsq(values - centre, targets - mean, rcond=rounding)[0]
        intercepts = mean - centre @ slopes
    else:
        with clock.paused():
            from sklearn.linear_model import RidgeCV

        model = RidgeCV(alphas=np.logspace(-6, 4, 21)).fit(values, targets)
        slopes, intercepts = model.coef_.reshape(targets.shape[1], -1).T, np.ravel(model.intercept_)
    predictor = PolynomialPredictor(
        training.encoding, training.name, intercepts.tolist(), training.has_classes, terms, slopes.tolist()
    )
    return FittedReference(training.encoding, predictor.outputs, lambda: predictor, {})

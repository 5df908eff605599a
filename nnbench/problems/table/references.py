"""This module fits the reference models that networks are compared with. They get the same rows as the networks."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations_with_replacement, product
from typing import Any

import numpy as np

from nnbench import clock, limits
from nnbench.arrays import Floats, Indices
from nnbench.data.encoding import Encoding, nearest_probabilities
from nnbench.limits import Limit
from nnbench.problems.table import reference_conversion as conversion
from nnbench.problems.table.predictor import Predictor
from nnbench.problems.table.reference_predictors import (
    PolynomialPredictor,
    StoredPredictor,
    StoredReference,
    term_values,
)
from nnbench.table_files.column import Column

Rows = tuple[Floats, Floats]  # inputs and targets, encoded
Outputs = Callable[[Floats], Floats]

ROWS_PER_INPUT = 5  # with fewer, plain least squares overfits and would be too easy to beat
ROWS_PER_TERM = 1.25  # likewise for a response surface, whose rows were planned for it
ROWS_TO_STOP_BY = 30  # fewer validation rows would stop boosting by chance
_TYPED_ROUNDING = 1e-3  # as when thirds are typed as 0.333
_MOST_FOR_OWN_LENGTHS = 2e7  # rows² × inputs, which the gradient for a length scale of each input holds
_MOST_LEAVES = 2_000  # of a tree in a forest, so that a stored forest stays within some megabytes


@dataclass(frozen=True)
class TrainingSet:
    """The encoded rows that a reference model is fitted on, with its name and seed."""

    name: str
    encoding: Encoding
    inputs: Floats
    targets: Floats
    validation: Rows | None
    seed: int

    @property
    def has_classes(self) -> bool:
        return self.encoding.classes is not None


@dataclass(frozen=True)
class FittedReference(Predictor):
    """A fitted reference model. Only the one that is handed over pays for being turned into plain numbers."""

    function: Outputs
    as_numbers: Callable[[], StoredPredictor]
    tuned: dict[str, float]

    def outputs(self, inputs: Floats) -> Floats:
        """Return the fitted model's outputs, with probabilities reweighted by any class weights of training."""
        outputs, classes = self.function(inputs).reshape(len(inputs), -1), self.encoding.classes
        if not (classes and classes.training_weights):
            return outputs
        # Weighing the probabilities is what training on weighted rows aims at, and works for every model.
        weighed = nearest_probabilities(outputs) * classes.training_weights
        return weighed / weighed.sum(axis=1, keepdims=True)

    def stored(self) -> StoredPredictor:
        """Return the same model as plain numbers. Its outputs are not weighed, so its encoding takes no weights out."""
        classes, encoding = self.encoding.classes, self.encoding
        if classes:
            encoding = replace(encoding, targets=(replace(classes, training_weights=()),))
        return replace(self.as_numbers(), encoding=encoding)


@dataclass(frozen=True)
class Reference:
    summary: str
    trainer: Callable[[TrainingSet], FittedReference]
    most_rows: Limit | None = None
    most_inputs: Limit | None = None

    def fit(self, name: str, encoding: Encoding, rows: Rows, validation: Rows | None, seed: int) -> FittedReference:
        """Fit the model on encoded rows. Without any input, or with a single class, a constant takes its place."""
        classes = encoding.classes is not None
        trainer = self.trainer if rows[0].shape[1] and (not classes or rows[1].shape[1] > 1) else _constant
        if validation and classes:  # rows of a class that training lacks can tune nothing
            known = validation[1].any(axis=1)
            validation = (validation[0][known], validation[1][known]) if known.any() else None
        with warnings.catch_warnings(action="ignore"):
            return trainer(TrainingSet(name, encoding, *rows, validation, seed))


def fitted_again(
    predictor: StoredReference, inputs: Sequence[Column], targets: Sequence[Column], rows: Indices
) -> StoredPredictor:
    """Fit the same kind of model on these rows, with the same scaling. If they lack a class, it stays as it is."""
    encoding, name = predictor.encoding, predictor.reference
    encoded = encoding.encode_inputs(inputs, rows), encoding.encode_targets(targets, rows)
    if encoding.classes and not encoded[1].any(axis=0).all():
        return predictor
    return REFERENCES[name].fit(name, encoding, encoded, None, 0).stored()


def _constant(training: TrainingSet) -> FittedReference:
    """Fit the mean of the targets. For one-hot classes, its largest entry is the commonest class."""
    predictor = PolynomialPredictor(
        training.encoding, training.name, training.targets.mean(axis=0).tolist(), False, [], []
    )
    return FittedReference(training.encoding, predictor.outputs, lambda: predictor, {})


def _linear(training: TrainingSet) -> FittedReference:
    """Fit a linear model: least squares, ridge regression if the rows are few, or logistic regression for classes."""
    terms = [[k] for k in range(training.inputs.shape[1])]
    return _polynomial(
        training, terms, training.inputs, is_determined=len(training.inputs) >= ROWS_PER_INPUT * len(terms)
    )


def _quadratic(training: TrainingSet) -> FittedReference:
    """Fit the full second-order model, without the terms that only repeat others.

    Those are the terms of a column's first label, products of two labels of one column, and the squares of inputs with
    two values. All shares of a mixture stay, so that their order does not matter.
    """
    variables = [variable for variable in training.encoding.inputs for _ in range(variable.width)]
    levels, free = [len(np.unique(column)) for column in training.inputs.T], _free_inputs(training.inputs)
    places = [k for k, count in enumerate(levels) if k in free or (count > 1 and variables[k].width == 1)]
    pairs = combinations_with_replacement(places, 2)
    terms = [[k] for k in places]
    terms += [[j, k] for j, k in pairs if (levels[j] > 2 if j == k else variables[j] is not variables[k])]
    if not terms:
        return _constant(training)
    values, needed = term_values(training.inputs, terms), sum(set(term) <= set(free) for term in terms)
    is_determined = len(values) >= ROWS_PER_TERM * (needed + 1) and _rank(values) == needed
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
    training: TrainingSet, terms: list[list[int]], values: Floats, *, is_determined: bool, rounding: float = 1e-10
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


def _forest(training: TrainingSet) -> FittedReference:
    """Fit scikit-learn's random forest, of classes or of numbers. On a long table its leaves are limited."""
    with clock.paused():
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    settings = {
        "random_state": training.seed,
        "max_leaf_nodes": _MOST_LEAVES if len(training.inputs) > 1.5 * _MOST_LEAVES else None,
    }
    if training.has_classes:
        forest = RandomForestClassifier(**settings).fit(training.inputs, training.targets.argmax(axis=1))
    else:
        forest = RandomForestRegressor(**settings).fit(training.inputs, training.targets)
    outputs = forest.predict_proba if training.has_classes else forest.predict
    return FittedReference(
        training.encoding, outputs, partial(conversion.of_forest, forest, training.encoding, training.name), {}
    )


def _boosting(training: TrainingSet) -> FittedReference:
    """Fit gradient boosting, with trees whose size follows the number of rows.

    The library's leaves of 20 rows would leave a small table almost unfitted.
    """
    with clock.paused():
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
        from threadpoolctl import ThreadpoolController

    count, validation = len(training.inputs), training.validation
    stops = validation is not None and len(validation[0]) >= ROWS_TO_STOP_BY
    settings = {
        "max_iter": 500 if stops else 200,
        "max_leaf_nodes": int(np.clip(count // 60, 6, 31)),
        "min_samples_leaf": int(np.clip(count // 150, 2, 20)),
        "max_features": 0.7,
        "early_stopping": stops,
        "n_iter_no_change": 25,
        "random_state": training.seed,
    }

    # The library's threads come with its import, which may be later than the limit on all others.
    single_thread = ThreadpoolController().wrap(limits=1, user_api="openmp")

    @single_thread
    def fitted(kind: Any, answers: Callable[[Floats], Any]) -> Any:
        watched = {"X_val": validation[0], "y_val": answers(validation[1])} if stops and validation else {}
        return kind(**settings).fit(training.inputs, answers(training.targets), **watched)

    if training.has_classes:
        models = [fitted(HistGradientBoostingClassifier, partial(np.argmax, axis=1))]
        outputs = single_thread(models[0].predict_proba)
    else:
        columns = range(training.targets.shape[1])
        models = [fitted(HistGradientBoostingRegressor, partial(np.take, indices=k, axis=1)) for k in columns]
        outputs = single_thread(lambda new: np.column_stack([model.predict(new) for model in models]))
    as_numbers = partial(conversion.of_boosting, models, training.encoding, training.name)
    return FittedReference(training.encoding, outputs, as_numbers, {"trees": models[0].n_iter_})


def _support_vectors(training: TrainingSet) -> FittedReference:
    """Fit support vector regression, choosing C and gamma from a grid if there are validation rows."""
    with clock.paused():
        from sklearn.multioutput import MultiOutputRegressor
        from sklearn.svm import SVR

    def candidate(penalty: float, narrowness: float) -> FittedReference:
        gamma = narrowness / training.inputs.shape[1]
        model = _standardised(MultiOutputRegressor(SVR(C=penalty, gamma=gamma, epsilon=0.05)))
        model.fit(training.inputs, training.targets)
        as_numbers = partial(conversion.of_support_vectors, model, training.inputs, training.encoding, training.name)
        return FittedReference(
            training.encoding, model.predict, as_numbers, {"C": penalty, "gamma": gamma} if training.validation else {}
        )

    if training.validation is None:
        return candidate(10, 1)
    inputs, targets = training.validation
    fits = [candidate(*settings) for settings in product((1.0, 10.0, 100.0), (0.1, 0.3, 1.0, 3.0))]
    return min(fits, key=lambda fit: ((fit.function(inputs) - targets) ** 2).mean())


def _gaussian_process(training: TrainingSet) -> FittedReference:
    """Fit a Gaussian process with a Matérn 5/2 kernel and noise, on standardised inputs and targets.

    Each input gets its own length scale if that is affordable and the rows are enough.
    """
    with clock.paused():
        from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

        from nnbench.problems.table.gaussian_process import MaternProcess

    count, inputs = training.inputs.shape
    own_lengths = count**2 * inputs <= _MOST_FOR_OWN_LENGTHS and inputs <= count / 3
    lengths = np.full(inputs if own_lengths else 1, inputs**0.5)
    kernel = ConstantKernel() * Matern(lengths, (1e-2, 1e3), nu=2.5) + WhiteKernel(0.1, (1e-6, 10))
    model = _standardised(MaternProcess(kernel)).fit(training.inputs, training.targets)
    as_numbers = partial(conversion.of_process, model, training.inputs, training.encoding, training.name)
    return FittedReference(training.encoding, model.predict, as_numbers, {})


def _standardised(regressor: Any) -> Any:
    """Wrap a regressor so that it sees standardised inputs and targets.

    Kernels need those, whatever the scale of the networks.
    """
    with clock.paused():
        from sklearn.compose import TransformedTargetRegressor
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

    return TransformedTargetRegressor(make_pipeline(StandardScaler(), regressor), transformer=StandardScaler())


REFERENCES = {
    "linear": Reference("Least squares (ridge below five rows an input), or logistic regression.", _linear),
    "quadratic": Reference(
        "The full second-order response surface, by least squares (ridge where the rows are too few).",
        _quadratic,
        most_inputs=limits.QUADRATIC_INPUTS,
    ),
    "forest": Reference("A random forest of 100 trees.", _forest, limits.FOREST_ROWS),
    "boosting": Reference("Gradient boosting of small trees, stopped by the validation rows.", _boosting),
    "svr": Reference(
        "Support vectors with a Gaussian kernel, tuned on the validation rows.", _support_vectors, limits.SVR_ROWS
    ),
    "gp": Reference(
        "A Gaussian process with a Matérn kernel, tuned by its evidence.", _gaussian_process, limits.GP_ROWS
    ),
}
TREES = ("forest", "boosting")
BASELINES = {"constant": Reference("The training mean.", _constant), "linear": REFERENCES["linear"]}

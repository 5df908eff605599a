"""This module fits the reference models that networks are compared with. They get the same rows as the networks."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np

from nnbench import clock, limits
from nnbench.arrays import Floats, Indices
from nnbench.data.encoding import Encoding
from nnbench.limits import Limit
from nnbench.problems.table import polynomials
from nnbench.problems.table import reference_conversion as conversion
from nnbench.problems.table.reference_fit import FittedReference, Rows, TrainingSet
from nnbench.problems.table.reference_predictors import (
    StoredPredictor,
    StoredReference,
)
from nnbench.table_files.column import Column

ROWS_TO_STOP_BY = 30  # fewer validation rows would stop boosting by chance
_MOST_FOR_OWN_LENGTHS = 2e7  # rows² × inputs, which the gradient for a length scale of each input holds
_MOST_LEAVES = 2_000  # of a tree in a forest, so that a stored forest stays within some megabytes


@dataclass(frozen=True)
class Reference:
    summary: str
    trainer: Callable[[TrainingSet], FittedReference]
    most_rows: Limit | None = None
    most_inputs: Limit | None = None

    def fit(self, name: str, encoding: Encoding, rows: Rows, validation: Rows | None, seed: int) -> FittedReference:
        """Fit the model on encoded rows. Without any input, or with a single class, a constant takes its place."""
        classes = encoding.classes is not None
        trainer = self.trainer if rows[0].shape[1] and (not classes or rows[1].shape[1] > 1) else polynomials.constant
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


@cache
def _in_one_thread() -> Any:
    """Return a decorator that leaves scikit-learn one of its threads. Call it after the import, which brings them."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().wrap(limits=1, user_api="openmp")


def _boosting(training: TrainingSet) -> FittedReference:
    """Fit gradient boosting, with trees whose size follows the number of rows.

    The library's leaves of 20 rows would leave a small table almost unfitted.
    """
    with clock.paused():
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        single_thread = _in_one_thread()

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
    "linear": Reference("Least squares (ridge below five rows an input), or logistic regression.", polynomials.linear),
    "quadratic": Reference(
        "The full second-order response surface, by least squares (ridge where the rows are too few).",
        polynomials.quadratic,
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
BASELINES = {"constant": Reference("The training mean.", polynomials.constant), "linear": REFERENCES["linear"]}

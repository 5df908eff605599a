"""Models that are no network, to stand beside the networks. They get the same rows, and nothing of them is stored."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from nnbench import limits
from nnbench.arrays import Floats
from nnbench.data.encoding import Encoding, nearest_probabilities
from nnbench.limits import Limit
from nnbench.problems.table.predictor import Predictor

Rows = tuple[Floats, Floats]  # inputs and targets, encoded
Outputs = Callable[[Floats], Floats]
Tuned = dict[str, float]

ROWS_PER_INPUT = 5  # with fewer, plain least squares overfits and would be too easy to beat
_ROWS_TO_STOP_BY = 30  # fewer validation rows would stop boosting by chance
_MOST_FOR_OWN_LENGTHS = 2e7  # rows² × inputs, which the gradient for a length scale of each input holds


@dataclass(frozen=True)
class Fitted(Predictor):
    function: Outputs

    def outputs(self, inputs: Floats) -> Floats:
        outputs, classes = self.function(inputs).reshape(len(inputs), -1), self.encoding.classes
        if not (classes and classes.training_weights):
            return outputs
        # Weighing the probabilities is what training on weighted rows aims at, and works for every model.
        weighed = nearest_probabilities(outputs) * classes.training_weights
        return weighed / weighed.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Reference:
    summary: str
    trainer: Callable[[Rows, Rows | None, bool, int], tuple[Outputs, Tuned]]  # rows, validation, classes?, seed
    most_rows: Limit | None = None

    def fit(self, encoding: Encoding, rows: Rows, validation: Rows | None, seed: int) -> tuple[Predictor, Tuned]:
        classes = encoding.classes is not None
        trainer = self.trainer if rows[0].shape[1] and (not classes or rows[1].shape[1] > 1) else _constant
        if validation and classes:  # rows of a class that training lacks can tune nothing
            known = validation[1].any(axis=1)
            validation = (validation[0][known], validation[1][known]) if known.any() else None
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


def _forest(rows: Rows, validation: Rows | None, classes: bool, seed: int) -> tuple[Outputs, Tuned]:
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    if classes:
        return RandomForestClassifier(random_state=seed).fit(rows[0], rows[1].argmax(axis=1)).predict_proba, {}
    return RandomForestRegressor(random_state=seed).fit(*rows).predict, {}


def _boosting(rows: Rows, validation: Rows | None, classes: bool, seed: int) -> tuple[Outputs, Tuned]:
    """The library's leaves of 20 rows would leave a small table almost unfitted."""
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
    from threadpoolctl import ThreadpoolController

    count = len(rows[0])
    stops = validation is not None and len(validation[0]) >= _ROWS_TO_STOP_BY
    settings = {
        "max_iter": 500 if stops else 200,
        "max_leaf_nodes": int(np.clip(count // 60, 6, 31)),
        "min_samples_leaf": int(np.clip(count // 150, 2, 20)),
        "max_features": 0.7,
        "early_stopping": stops,
        "n_iter_no_change": 25,
        "random_state": seed,
    }

    # The library's threads come with its import, which may be later than the limit on all others.
    single_thread = ThreadpoolController().wrap(limits=1, user_api="openmp")

    @single_thread
    def fitted(kind: Any, answers: Callable[[Floats], Any]) -> Any:
        watched = {"X_val": validation[0], "y_val": answers(validation[1])} if stops and validation else {}
        return kind(**settings).fit(rows[0], answers(rows[1]), **watched)

    if classes:
        model = fitted(HistGradientBoostingClassifier, partial(np.argmax, axis=1))
        return single_thread(model.predict_proba), {"trees": model.n_iter_}
    models = [
        fitted(HistGradientBoostingRegressor, partial(np.take, indices=k, axis=1)) for k in range(rows[1].shape[1])
    ]
    outputs = single_thread(lambda new: np.column_stack([model.predict(new) for model in models]))
    return outputs, {"trees": models[0].n_iter_}


def _support_vectors(rows: Rows, validation: Rows | None, classes: bool, seed: int) -> tuple[Outputs, Tuned]:
    from sklearn.multioutput import MultiOutputRegressor
    from sklearn.svm import SVR

    def candidate(penalty: float, narrowness: float) -> Outputs:
        svr = SVR(C=penalty, gamma=narrowness / rows[0].shape[1], epsilon=0.05)
        return _standardised(MultiOutputRegressor(svr)).fit(*rows).predict

    if validation is None:
        return candidate(10, 1), {}
    fits = {settings: candidate(*settings) for settings in product((1.0, 10.0, 100.0), (0.1, 0.3, 1.0, 3.0))}
    best = min(fits, key=lambda settings: ((fits[settings](validation[0]) - validation[1]) ** 2).mean())
    return fits[best], {"C": best[0], "gamma": best[1] / rows[0].shape[1]}


def _gaussian_process(rows: Rows, validation: Rows | None, classes: bool, seed: int) -> tuple[Outputs, Tuned]:
    from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

    from nnbench.problems.table.gaussian_process import MaternProcess

    count, inputs = rows[0].shape
    own_lengths = count**2 * inputs <= _MOST_FOR_OWN_LENGTHS and inputs <= count / 3
    lengths = np.full(inputs if own_lengths else 1, inputs**0.5)
    kernel = ConstantKernel() * Matern(lengths, (1e-2, 1e3), nu=2.5) + WhiteKernel(0.1, (1e-6, 10))
    return _standardised(MaternProcess(kernel)).fit(*rows).predict, {}


def _standardised(regressor: Any) -> Any:
    """Kernels need standard scores, whatever the scale of the networks."""
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return TransformedTargetRegressor(make_pipeline(StandardScaler(), regressor), transformer=StandardScaler())


REFERENCES = {
    "linear": Reference("Least squares (ridge below five rows an input), or logistic regression.", _linear),
    "forest": Reference("A random forest of 100 trees.", _forest, limits.FOREST_ROWS),
    "boosting": Reference("Gradient boosting of small trees, stopped by the validation rows.", _boosting),
    "svr": Reference(
        "Support vectors with a Gaussian kernel, tuned on the validation rows.", _support_vectors, limits.SVR_ROWS
    ),
    "gp": Reference(
        "A Gaussian process with a Matérn kernel, tuned by its evidence.", _gaussian_process, limits.GP_ROWS
    ),
}
BASELINES = {"constant": Reference("The training mean.", _constant), "linear": REFERENCES["linear"]}

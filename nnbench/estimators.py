"""nnbench's networks and optimizers as scikit-learn estimators."""

import warnings
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from nnbench import limits
from nnbench.arrays import Floats
from nnbench.config.algorithms import AlgorithmReader
from nnbench.config.schema import NetworkOptions
from nnbench.data.dataset import Column, Dataset
from nnbench.data.encoding import Encoding
from nnbench.data.split import Split
from nnbench.errors import UserError, listing
from nnbench.models.model import Model
from nnbench.models.network.layout import Network
from nnbench.optimizers.registry import strong_baseline
from nnbench.search.budget import Budget
from nnbench.study.backends import one_thread
from nnbench.study.training import train

_CHECKS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class _NetworkEstimator(BaseEstimator):
    """The parameters are a config's keys. Scaling and filling in missing inputs are part of the model.

    optimizer: a name such as "pso-bp", or an algorithm entry as a dict. "auto" is lm, or lbfgs where lm's steps
        are too dear for the budget.
    validation: the share of rows that picks the network to keep; none if that is under two rows.
    After `fit`: `model_` (a Model, which can be saved), `loss_`, `n_iter_` and `evaluations_`.
    """

    def __init__(
        self,
        optimizer: str | dict[str, Any] = "auto",
        *,
        hidden: int | tuple[int, ...] = 10,
        activation: str = "tanh",
        init: str | tuple[float, float] = "nguyen-widrow",
        bounds: tuple[float, float] | None = None,
        evaluations: int | None = None,
        iterations: int | None = None,
        target: float | None = None,
        validation: float = 0.15,
        random_state: Any = None,
    ) -> None:
        self.optimizer = optimizer
        self.hidden = hidden
        self.activation = activation
        self.init = init
        self.bounds = bounds
        self.evaluations = evaluations
        self.iterations = iterations
        self.target = target
        self.validation = validation
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _fit(self, X: Floats, targets: tuple[Column, ...]) -> Self:
        network = NetworkOptions.parse({name: getattr(self, name) for name in NetworkOptions.model_fields})
        budget = Budget.parse({name: getattr(self, name) for name in Budget.model_fields})
        data = Dataset(self._columns(X), targets)
        shape = Network(data.input_width, network.hidden, data.output_width)
        limits.WEIGHTS.check(shape.dim)
        reader = AlgorithmReader(Path())
        automatic = strong_baseline(shape, data.rows, budget.evaluations)
        algorithm = reader.read(automatic if self.optimizer == "auto" else self.optimizer)
        if algorithm.keys.network or algorithm.keys.budget or algorithm.keys.structure_from:
            raise UserError("give the network and the budget as the estimator's parameters, not in `optimizer`.")
        stages = [stage.build(reader.plugins) for stage in algorithm.stages]
        for stage in stages:
            stage.optimizer.check_size(shape.dim)

        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        rows = Split.parse({"test": 0, "validation": self.validation}).rows(data, seed)
        parts = [rows.train, rows.validation] if len(rows.validation) > 1 else [np.arange(data.rows)]
        encoding = Encoding.fit(data.inputs, targets, parts[0])
        encoded = [
            (encoding.encode_inputs(data.inputs, part), encoding.encode_targets(targets, part)) for part in parts
        ]
        with one_thread():
            validation = encoded[1] if len(encoded) > 1 else None
            trained = train(stages, algorithm.keys.restarts, network, budget, encoded[0], validation, seed)
        if trained.starved:
            message = f"the budget paid for hardly any steps of {listing(trained.starved)}. Raise `evaluations`."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        self.model_ = Model(encoding, trained.network.hidden, network.activation, trained.weights.tolist())
        self.loss_, self.n_iter_, self.evaluations_ = (
            trained.loss,
            trained.ledger.iterations,
            trained.ledger.evaluations,
        )
        return self

    def _columns(self, X: Floats) -> tuple[Column, ...]:
        names = getattr(self, "feature_names_in_", [f"column {k + 1}" for k in range(X.shape[1])])
        return tuple(Column(str(name), X[:, k], position=k + 1) for k, name in enumerate(names))

    def _outputs(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self.model_.outputs(self._columns(validate_data(self, X, reset=False, **_CHECKS)))


class NetworkRegressor(RegressorMixin, _NetworkEstimator):
    __doc__ = f"A small network for one or several numeric targets.\n\n    {_NetworkEstimator.__doc__}"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, targets = validate_data(self, X, y, multi_output=True, y_numeric=True, **_CHECKS)
        self._one_target = targets.ndim == 1
        columns = targets.astype(float).reshape(len(targets), -1).T
        return self._fit(inputs, tuple(Column(f"target {k + 1}", values) for k, values in enumerate(columns)))

    def predict(self, X: ArrayLike) -> Floats:
        outputs = self._outputs(X)
        predicted = self.model_.encoding.decode_numbers(outputs)
        return predicted[:, 0] if self._one_target else predicted


class NetworkClassifier(ClassifierMixin, _NetworkEstimator):
    __doc__ = f"A small network with one output a class; the largest wins.\n\n    {_NetworkEstimator.__doc__}"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, labels = validate_data(self, X, y, **_CHECKS)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        return self._fit(inputs, (Column("class", codes.astype(float), tuple(map(str, self.classes_))),))

    def decision_function(self, X: ArrayLike) -> Floats:
        outputs = self._outputs(X)
        return outputs[:, 1] - outputs[:, 0] if len(self.classes_) == 2 else outputs

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        winners = self._outputs(X).argmax(axis=1)
        return self.classes_[winners]

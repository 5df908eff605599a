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

from nnbench.arrays import Floats
from nnbench.config.algorithms import AlgorithmReader, build
from nnbench.config.cells import table_spec
from nnbench.data.dataset import Column, Dataset
from nnbench.data.encoding import Preparing
from nnbench.data.split import Split
from nnbench.errors import UserError, listing
from nnbench.models.model import Model
from nnbench.models.network.layout import Network
from nnbench.models.network.options import NetworkOptions
from nnbench.optimizers.registry import strong_baseline
from nnbench.search.budget import Budget
from nnbench.study.run import one_thread
from nnbench.study.training import PreparedRows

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
        budget = Budget.parse({name: getattr(self, name) for name in ("iterations", "evaluations", "target")})
        data, reader = Dataset(self._columns(X), targets), AlgorithmReader(Path())
        shape = Network(data.input_width, network.hidden, data.output_width)
        algorithm = reader.read(
            strong_baseline(shape, data.rows, budget.evaluations) if self.optimizer == "auto" else self.optimizer
        )
        if algorithm.keys.network or algorithm.keys.budget or algorithm.keys.structure_from or algorithm.reference:
            raise UserError("`optimizer` takes an optimizer alone. Give the network and the budget as parameters.")
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        split = Split.parse({"test": 0, "validation": self.validation}).resolved(data)
        if len(split.rows(data, seed).validation) < 2:
            split = split.model_copy(update={"validation": 0})
        spec = table_spec(
            data, algorithm, reader, preparing=Preparing.parse({}), split=split, network=network, budget=budget
        )
        stages = [build(stage, reader.plugins) for stage in spec.stages]
        with one_thread():
            predictor, found = PreparedRows(data, spec, seed).train_network(spec, stages, seed)
        if found.starved:
            message = f"the budget paid for hardly any steps of {listing(found.starved)}. Raise `evaluations`."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        self.model_ = Model((predictor,))
        self.loss_, self.n_iter_, self.evaluations_ = found.error, found.iterations, found.evaluations
        return self

    def _columns(self, X: Floats) -> tuple[Column, ...]:
        names = getattr(self, "feature_names_in_", [f"column {k + 1}" for k in range(X.shape[1])])
        return tuple(Column(str(name), X[:, k], position=k + 1) for k, name in enumerate(names))

    def _outputs(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self.model_.estimates(self._columns(validate_data(self, X, reset=False, **_CHECKS)))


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
        predicted = self._outputs(X)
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

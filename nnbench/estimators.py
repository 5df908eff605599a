"""Offers nnbench's networks and optimizers as scikit-learn estimators."""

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
from nnbench.config.experiments import table_spec
from nnbench.data.dataset import Dataset
from nnbench.data.dependence.candidates import candidates
from nnbench.data.dependence.near_copies import NEAR_COPIES, with_near_copies
from nnbench.data.encoding import Preparing
from nnbench.data.split import Split
from nnbench.errors import UserError, listing
from nnbench.network.options import NetworkOptions
from nnbench.problems.problem import Attempt
from nnbench.problems.table.data_spec import DataSpec
from nnbench.problems.table.model import TableModel
from nnbench.problems.table.predictor import NetworkPredictor
from nnbench.problems.table.spec import TableSpec
from nnbench.problems.table.starter import starter_for
from nnbench.search.budget import Budget
from nnbench.search.chain import SearchResult
from nnbench.study.run import one_thread
from nnbench.table_files.column import Column

_CHECKS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


def _given(**parameters: Any) -> dict[str, Any]:
    """Return the parameters that are not None."""
    return {name: value for name, value in parameters.items() if value is not None}


class _NetworkEstimator(BaseEstimator):
    """The parameters are a config's keys. Those left at None are chosen for the table, as `nnbench init` does.

    Scaling, transforms and filling in missing inputs are part of the model.

    Args:
        optimizer: A name such as "pso-bp", or an algorithm entry as a dict. "auto" is br, or lbfgs where that is too
            slow.
        hidden: The number of units in the hidden layer, or a tuple with the number in each.
        activation: The function of the hidden units, such as "tanh", "logistic" or "relu".
        init: (low, high) for uniform starting weights, "nguyen-widrow", or "auto".
        bounds: (low, high) for the box of weights that every search keeps to, "none", or "auto".
        loss: What training minimises: "mse" or, for classes, "cross-entropy".
        decay: Training adds this times the sum of the squared weights, biases aside.
        class_weights: "balanced" lets each class count alike in training. A dict gives labels their weights.
        decisions: "likeliest" predicts the most probable class. "balanced" lets each class count alike in
            predictions, and leaves training as it is.
        scale: (low, high) for the range that inputs and numeric targets are scaled to, or "standard" scores.
        transforms: "auto" takes a log or root of skewed columns, and "none" does not. A tuple names the columns to
            take the log of.
        evaluations: The most evaluations of the loss that a member may spend. It is chosen for the table only if
            `iterations` is None too.
        iterations: The most steps, generations or epochs of a member, or None for no such limit.
        target: The training error at which a member stops, or None for no target.
        validation: The share of rows that each member leaves out, to pick the network to keep. No rows are left out
            if the share gives fewer than two.
        members: The number of networks in the model, which takes the median of their numbers or the mean of their
            probabilities. The default is one, and for the optimizer "auto" up to ten.
        random_state: A seed, a NumPy RandomState or None, as in scikit-learn.

    Attributes:
        model_: The fitted `Model`, which can be saved.
        loss_: The members' mean loss.
        n_iter_: The members' mean number of iterations.
        evaluations_: The members' mean number of evaluations.
    """

    def __init__(
        self,
        optimizer: str | dict[str, Any] = "auto",
        *,
        hidden: int | tuple[int, ...] | None = None,
        activation: str = "tanh",
        init: str | tuple[float, float] = "auto",
        bounds: str | tuple[float, float] | None = None,
        loss: str | None = None,
        decay: float | None = None,
        class_weights: str | dict[Any, float] | None = None,
        decisions: str = "likeliest",
        scale: str | tuple[float, float] | None = None,
        transforms: str | tuple[str, ...] | None = None,
        evaluations: int | None = None,
        iterations: int | None = None,
        target: float | None = None,
        validation: float = 0.15,
        members: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.optimizer = optimizer
        self.hidden = hidden
        self.activation = activation
        self.init = init
        self.bounds = bounds
        self.loss = loss
        self.decay = decay
        self.class_weights = class_weights
        self.decisions = decisions
        self.scale = scale
        self.transforms = transforms  # scikit-learn takes whatever has a `transform` for a transformer
        self.evaluations = evaluations
        self.iterations = iterations
        self.target = target
        self.validation = validation
        self.members = members
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        """Return scikit-learn's tags, declaring that inputs may hold NaN."""
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _fit(self, X: Floats, targets: tuple[Column, ...]) -> Self:
        """Train each member with a seed of its own, and set the fitted attributes. `X` is (rows, inputs)."""
        data, reader = Dataset(self._columns(X), targets), AlgorithmReader(Path())
        starter, automatic = starter_for(data), self.optimizer == "auto"
        algorithm = reader.read(("br" if starter.second_order else "lbfgs") if automatic else self.optimizer)
        if algorithm.keys.network or algorithm.keys.budget or algorithm.keys.structure_from or algorithm.reference:
            raise UserError("`optimizer` takes an optimizer alone. Give the network and the budget as parameters.")
        members = (starter.seeds // 3 if automatic else 1) if self.members is None else self.members
        if members < 1:
            raise UserError(f"members is {members}, but should be at least 1.")
        first_seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        split = Split.parse({"test": 0, "validation": self.validation})
        if any(each.tie == "near_copies" for each in candidates(data, ())):
            data, split = with_near_copies(data), split.with_keys({"group": NEAR_COPIES})
        split = split.resolved(data)
        if len(split.rows(data, first_seed).validation) < 2:
            split = split.model_copy(update={"validation": 0})
        preparing = Preparing.parse(starter.preparing | _given(scale=self.scale, transform=self.transforms))
        preparing.check((*data.inputs, *data.targets))
        # Unlike a study, an estimator is judged by plain accuracy, so it balances classes only when asked to.
        network = _given(**{name: getattr(self, name) for name in NetworkOptions.model_fields})
        if isinstance(self.class_weights, dict):
            network["class_weights"] = {str(label): weight for label, weight in self.class_weights.items()}
        limits = _given(evaluations=self.evaluations, iterations=self.iterations) or {
            "evaluations": starter.evaluations
        }
        problem = TableSpec(data=DataSpec.of(data), preparing=preparing, split=split)
        options = NetworkOptions.parse(starter.network | network)
        spec = table_spec(problem, data, algorithm, options, Budget.parse(limits | {"target": self.target}), reader)
        stages = [build(stage, reader.plugins) for stage in spec.stages]

        def trained(seed: int) -> tuple[NetworkPredictor, SearchResult]:
            """Train one member under this seed, and return its predictor and the result of its search."""
            return problem.prepare(data, spec.method, seed).train_network(
                Attempt(spec.method, spec.budget, stages, seed)
            )

        with one_thread():
            predictors, runs = zip(*map(trained, range(first_seed, first_seed + members)), strict=True)
        if runs[0].starved:
            message = f"the budget paid for hardly any steps of {listing(runs[0].starved)}. Raise `evaluations`."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        self.model_ = TableModel(predictors)
        self.loss_ = sum(run.error for run in runs) / members
        self.n_iter_ = sum(run.iterations for run in runs) // members
        self.evaluations_ = sum(run.evaluations for run in runs) // members
        return self

    def _columns(self, X: Floats) -> tuple[Column, ...]:
        """Return the columns of `X`, named as the features were in `fit`, or else "column 1" and so on."""
        names = getattr(self, "feature_names_in_", [f"column {k + 1}" for k in range(X.shape[1])])
        return tuple(Column(str(name), X[:, k], position=k + 1) for k, name in enumerate(names))

    def _outputs(self, X: ArrayLike) -> Floats:
        """Return the model's estimates: numbers (rows, targets), or probabilities (rows, classes)."""
        check_is_fitted(self)
        return self.model_.estimates(self._columns(validate_data(self, X, reset=False, **_CHECKS)))


class NetworkRegressor(RegressorMixin, _NetworkEstimator):
    __doc__ = f"""A small network that predicts one or several numeric targets.

    {_NetworkEstimator.__doc__}
    Example:
        >>> import numpy as np
        >>> from nnbench import NetworkRegressor
        >>> X = np.linspace(0, 3, 40).reshape(-1, 1)
        >>> y = np.sin(X[:, 0])
        >>> network = NetworkRegressor("lm", hidden=3, iterations=30, random_state=0).fit(X, y)
        >>> network.score(X, y) > 0.99
        True
    """

    def __sklearn_tags__(self) -> Tags:
        """Return scikit-learn's tags, declaring that several targets are supported."""
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train on `X` (rows, inputs), which may hold NaN, and `y` (rows,) or (rows, targets)."""
        inputs, targets = validate_data(self, X, y, multi_output=True, y_numeric=True, **_CHECKS)
        self._one_target = targets.ndim == 1
        columns = targets.astype(float).reshape(len(targets), -1).T
        return self._fit(inputs, tuple(Column(f"target {k + 1}", values) for k, values in enumerate(columns)))

    def predict(self, X: ArrayLike) -> Floats:
        """Return the predictions: (rows,) if `y` had one dimension in `fit`, and else (rows, targets)."""
        predicted = self._outputs(X)
        return predicted[:, 0] if self._one_target else predicted


class NetworkClassifier(ClassifierMixin, _NetworkEstimator):
    __doc__ = f"""A small network that predicts a class. It has one output for each class, and the largest wins.

    {_NetworkEstimator.__doc__}
    Example:
        >>> from nnbench import NetworkClassifier
        >>> X = [[0.0], [0.1], [0.2], [0.3], [0.7], [0.8], [0.9], [1.0]]
        >>> y = ["low"] * 4 + ["high"] * 4
        >>> network = NetworkClassifier("lbfgs", hidden=2, iterations=30, random_state=0).fit(X, y)
        >>> network.predict([[0.15], [0.85]]).tolist()
        ['low', 'high']
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train on `X` (rows, inputs), which may hold NaN, and the labels `y` (rows,)."""
        inputs, labels = validate_data(self, X, y, **_CHECKS)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        return self._fit(inputs, (Column("class", codes.astype(float), tuple(map(str, self.classes_))),))

    def _outputs(self, X: ArrayLike) -> Floats:
        """Return the probabilities in the order of `classes_`, which may differ from the model's order of labels."""
        outputs, classes = super()._outputs(X), self.model_.encoding.classes
        assert classes
        return outputs[:, [classes.labels.index(str(label)) for label in self.classes_]]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the probabilities (rows, classes), in the order of `classes_`."""
        return self._outputs(X)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return the probabilities times the decision weights; for two classes, the second's less the first's."""
        outputs = self._weighed(X)
        return outputs[:, 1] - outputs[:, 0] if len(self.classes_) == 2 else outputs

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return each row's class: the one whose probability times its decision weight is greatest."""
        winners = self._weighed(X).argmax(axis=1)
        return self.classes_[winners]

    def _weighed(self, X: ArrayLike) -> Floats:
        """Return the probabilities (rows, classes) times the decision weights."""
        probabilities, classes = self._outputs(X), self.model_.encoding.classes
        assert classes
        return classes.weighed(probabilities, [str(label) for label in self.classes_])

"""Fits a model in a moment: a ridge regression, and extremely randomised trees for what that leaves."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from nnbench.arrays import Floats, Indices, Mask
from nnbench.data import powers
from nnbench.data.dataset import Dataset
from nnbench.data.dependence.near_copies import standard_scores

Fold = tuple[Mask, Mask]  # the rows that train, and those that are predicted
FOLDS = 5
_GAP = 0.05  # of the rows, on each side of a tested stretch
_TREES, _MOST_INPUTS_A_SPLIT = 20, 20
_SEEDS = np.random.RandomState(0).randint(2**31 - 1, size=_TREES)


@dataclass(frozen=True)
class Residuals:
    """The errors on held-out rows. Rows that no fold predicts have NaN."""

    scaled: Floats  # (rows, outputs): of the standard scores of the targets, or of the classes' probabilities
    shown: Floats  # (rows, targets): the squared error in the target's own unit, or the wrong classes' probability

    @property
    def sizes(self) -> Floats:
        """The Euclidean length of each row's scaled errors."""
        return np.sqrt((self.scaled**2).sum(axis=1))


def held_out_residuals(data: Dataset, folds: Iterable[Fold]) -> Residuals:
    """Fit the model for each fold, and return its held-out errors. A target that spans decades is fitted as its log."""
    rows, target = np.arange(data.rows), data.targets[0]
    inputs = standard_scores(data, rows) if data.inputs else np.zeros((data.rows, 1))
    if target.labels:
        outputs = (target.values[:, None] == np.unique(target.values)).astype(float)
    else:
        logs = [powers.spans_decades(each.values) for each in data.targets]
        outputs = np.column_stack(
            [np.log(c.values) if log else c.values for c, log in zip(data.targets, logs, strict=True)]
        )
    predicted = np.full(outputs.shape, np.nan)
    for train, test in folds:
        predicted[test] = _predictions(inputs[train], outputs[train], inputs[test])
    if target.labels:
        return Residuals(outputs - predicted, 1 - (outputs * predicted).sum(axis=1, keepdims=True))
    in_own_units = np.column_stack([np.exp(each) if log else each for each, log in zip(predicted.T, logs, strict=True)])
    return Residuals((outputs - predicted) / (outputs.std(axis=0) + 1e-300), (data.truth(rows) - in_own_units) ** 2)


def folds_of(units: Indices) -> Iterator[Fold]:
    """Deal whole units into folds at random."""
    numbers = np.unique(units, return_inverse=True)[1]
    fold = np.random.default_rng(0).permutation(numbers.max() + 1)[numbers] % FOLDS
    return ((fold != k, fold == k) for k in np.unique(fold))


def stretch_folds(stretches: Indices) -> Iterator[Fold]:
    """Predict each stretch from the other rows, without those next to it, which validate in a study."""
    rows, gap = np.arange(len(stretches)), round(_GAP * len(stretches))
    for tested in (stretches == k for k in np.unique(stretches)):
        yield (rows < rows[tested][0] - gap) | (rows > rows[tested][-1] + gap), tested


def rolling_folds(places: Indices) -> Iterator[Fold]:
    """Predict each fifth of the later half from the dates before it. `places` are those of the rows' dates."""
    edges = np.unique([*np.quantile(places, np.linspace(0.5, 1, FOLDS + 1)[:-1], method="higher"), places.max() + 1])
    for start, end in pairwise(edges):
        if (places < start).sum() > 1:
            yield places < start, (start <= places) & (places < end)


def _predictions(inputs: Floats, outputs: Floats, new: Floats) -> Floats:
    """Fit the model to `inputs` and `outputs`, and predict the `new` rows within the range of the outputs."""
    from sklearn.linear_model import RidgeCV

    ridge = RidgeCV(alphas=np.logspace(-2, 4, 7)).fit(inputs, outputs)
    residuals = outputs - ridge.predict(inputs).reshape(outputs.shape)
    predicted = ridge.predict(new).reshape(len(new), -1) + _by_trees(inputs, residuals, new)
    return predicted.clip(outputs.min(axis=0), outputs.max(axis=0))


def _by_trees(inputs: Floats, outputs: Floats, new: Floats) -> Floats:
    """Return the trees' mean prediction for the `new` rows.

    On small tables, scikit-learn's forest would spend most of its time on copying and checking each tree's settings.
    """
    from sklearn import config_context
    from sklearn.tree import ExtraTreeRegressor

    known, asked = (np.ascontiguousarray(rows, np.float32) for rows in (inputs, new))  # as the unchecked calls need
    total, rng = np.zeros((len(new), outputs.shape[1])), np.random.RandomState()
    tree = ExtraTreeRegressor(max_features=min(inputs.shape[1], _MOST_INPUTS_A_SPLIT), random_state=rng)
    with config_context(skip_parameter_validation=True):
        for seed in _SEEDS:
            rng.seed(seed)
            total += tree.fit(known, outputs, check_input=False).predict(asked, check_input=False).reshape(total.shape)
    return total / _TREES

"""This module converts scikit-learn's fitted models into predictors that hold only plain numbers."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.data.encoding import Encoding
from nnbench.problems.table.reference_predictors import LEAF, KernelPredictor, TreesPredictor


class Tree(NamedTuple):
    """A decision tree as arrays with an entry for each node. Children are counted from the tree's own root."""

    splits_by: Indices
    thresholds: Floats
    left: Indices
    right: Indices
    values: Floats  # (nodes, outputs)


def of_forest(forest: Any, encoding: Encoding, name: str) -> TreesPredictor:
    """Convert scikit-learn's fitted random forest into plain trees whose sum is the forest's mean."""
    trees = []
    for tree in (each.tree_ for each in forest.estimators_):
        splits_by = np.where(tree.children_left < 0, LEAF, tree.feature)
        # The library rounds inputs to single precision. All that round to at most the threshold must still go left.
        single = tree.threshold.astype(np.float32)
        below = np.where(single > tree.threshold, np.nextafter(single, -np.inf), single)
        thresholds = (below.astype(float) + np.nextafter(below, np.inf)) / 2
        values = tree.value.reshape(tree.node_count, -1) / len(forest.estimators_)
        trees.append(Tree(splits_by, thresholds, tree.children_left, tree.children_right, values))
    return _joined(trees, encoding, name, np.zeros(trees[0].values.shape[1]), softmax=False)


def of_boosting(models: list[Any], encoding: Encoding, name: str) -> TreesPredictor:
    """Convert one model of classes, or one model for each target. The library keeps these trees in private fields."""
    width = sum(target.width for target in encoding.targets)
    starts = np.concatenate([model._baseline_prediction.ravel() for model in models])
    first = width - len(starts)  # of two classes, only the second has a score
    trees = []
    for number, model in enumerate(models):
        for output, nodes in ((k, each.nodes) for step in model._predictors for k, each in enumerate(step)):
            values = np.zeros((len(nodes), width))
            values[:, first + number + output] = nodes["value"]
            splits_by = np.where(nodes["is_leaf"], LEAF, nodes["feature_idx"].astype(int))
            trees.append(
                Tree(splits_by, nodes["num_threshold"], nodes["left"].astype(int), nodes["right"].astype(int), values)
            )
    return _joined(trees, encoding, name, np.append(np.zeros(first), starts), softmax=encoding.classes is not None)


def _joined(
    trees: Iterable[Tree], encoding: Encoding, name: str, intercepts: Floats, *, softmax: bool
) -> TreesPredictor:
    """Return a predictor that adds up these trees, with all their nodes in one list."""
    trees = list(trees)
    sizes = [len(tree.splits_by) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    splits_by, thresholds, left, right, values = map(np.concatenate, zip(*trees, strict=True))
    is_leaf, shift = splits_by == LEAF, roots.repeat(sizes)
    return TreesPredictor(
        encoding,
        name,
        intercepts.tolist(),
        softmax,
        roots=roots.tolist(),
        splits_by=splits_by.tolist(),
        thresholds=np.where(is_leaf, 0.0, thresholds).tolist(),
        left=np.where(is_leaf, is_leaf.cumsum() - 1, left + shift).tolist(),
        right=np.where(is_leaf, 0, right + shift).tolist(),
        leaves=values[is_leaf].tolist(),
    )


def of_process(fitted: Any, inputs: Floats, encoding: Encoding, name: str) -> KernelPredictor:
    """Convert a Gaussian process that was fitted on standard scores of these `inputs`."""
    scaler, process = (step for _, step in fitted.regressor_.steps)
    size, lengths = process.kernel_.k1.k1.constant_value, process.kernel_.k1.k2.length_scale
    coefficients = size * process.alpha_.reshape(len(inputs), -1) * fitted.transformer_.scale_
    return KernelPredictor(
        encoding,
        name,
        fitted.transformer_.mean_.tolist(),
        softmax=False,
        kernel="matern",
        lengths=(lengths * scaler.scale_).tolist(),
        points=inputs.tolist(),
        coefficients=coefficients.tolist(),
    )


def of_support_vectors(fitted: Any, inputs: Floats, encoding: Encoding, name: str) -> KernelPredictor:
    """Convert one machine for each output, fitted on standard scores of these `inputs`."""
    scaler, machines = fitted.regressor_.steps[0][1], fitted.regressor_.steps[1][1].estimators_
    coefficients = np.zeros((len(inputs), len(machines)))
    for k, machine in enumerate(machines):
        coefficients[machine.support_, k] = machine.dual_coef_[0]
    supporting, targets = coefficients.any(axis=1), fitted.transformer_
    return KernelPredictor(
        encoding,
        name,
        (targets.mean_ + targets.scale_ * [machine.intercept_[0] for machine in machines]).tolist(),
        softmax=False,
        kernel="gaussian",
        lengths=(scaler.scale_ / machines[0].gamma ** 0.5).tolist(),
        points=inputs[supporting].tolist(),
        coefficients=(coefficients[supporting] * targets.scale_).tolist(),
    )

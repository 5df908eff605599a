"""These predictors hold reference models as plain numbers, to be stored, read and exported without scikit-learn."""

from abc import abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from typing import Literal

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.network.forward import row_blocks, softmax
from nnbench.problems.table.predictor import NetworkPredictor, Predictor

LEAF = -1  # in place of the input that a node splits by


@dataclass(frozen=True)
class ReferencePredictor(Predictor):
    reference: str  # its name in a config
    intercepts: list[float] = field(repr=False)  # one for each output
    softmax: bool  # the outputs go through one

    def outputs(self, inputs: Floats) -> Floats:
        """Return the sums plus the intercepts for encoded inputs, through a softmax if the model has one."""
        blocks = row_blocks(len(inputs), self.size)
        sums = np.vstack([self.sums(inputs[block]) for block in blocks]) + self.intercepts
        return softmax(sums) if self.softmax else sums

    @abstractmethod
    def sums(self, inputs: Floats) -> Floats:
        """Return the outputs (rows, outputs) before the intercepts are added and any softmax is taken."""

    def is_whole(self, fellow: Predictor) -> bool:
        """Return whether it is sound, has a finite intercept for each output, and has the columns of `fellow`."""
        return _is_table([self.intercepts], 1, self.output_width) and super().is_whole(fellow)


@dataclass(frozen=True)
class PolynomialPredictor(ReferencePredictor):
    """A linear model or a response surface."""

    terms: list[list[int]] = field(repr=False)  # each is the product of the inputs at these places
    coefficients: list[list[float]] = field(repr=False)  # (terms, outputs)

    @property
    def size(self) -> int:
        """The number of terms with the intercept, as a rough count of the operations for one row."""
        return len(self.terms) + 1

    def sums(self, inputs: Floats) -> Floats:
        """Return the terms' values times their coefficients, as (rows, outputs), without the intercepts."""
        return term_values(inputs, self.terms) @ np.reshape(self.coefficients, (len(self.terms), len(self.intercepts)))

    def has_sound_numbers(self) -> bool:
        """Return whether each term names existing inputs, and has a finite coefficient for each output."""
        has_places = all(0 <= place < self.input_width for term in self.terms for place in term)
        return has_places and _is_table(self.coefficients, len(self.terms), self.output_width)


def term_values(inputs: Floats, terms: list[list[int]]) -> Floats:
    """Return the value of each term, which is the product of the inputs that it lists, as (rows, terms)."""
    with_one = np.column_stack([inputs, np.ones(len(inputs))])  # which fills up the shorter terms
    values = np.ones((len(inputs), len(terms)))
    for places in zip_longest(*terms, fillvalue=-1):
        values *= with_one.take(places, axis=1)
    return values


@dataclass(frozen=True)
class TreesPredictor(ReferencePredictor):
    """A sum of decision trees. The nodes of all trees stand in one list, and a child always follows its parent."""

    roots: list[int] = field(repr=False)
    splits_by: list[int] = field(repr=False)  # each node's input, or LEAF
    thresholds: list[float] = field(repr=False)  # a value up to it goes left
    left: list[int] = field(repr=False)  # the child; of a leaf, its row in `leaves`
    right: list[int] = field(repr=False)
    leaves: list[list[float]] = field(repr=False)  # (leaves, outputs)

    @property
    def size(self) -> int:
        """The rough number of operations for one row: 20 for each tree."""
        return 20 * len(self.roots)

    def sums(self, inputs: Floats) -> Floats:
        """Return the sum over all trees of the leaf that each row reaches, as (rows, outputs)."""
        splits_by, thresholds, left, right, leaves = self._arrays
        nodes = np.tile(self.roots, len(inputs))
        rows = np.arange(len(inputs)).repeat(len(self.roots))
        moving = np.flatnonzero(splits_by[nodes] != LEAF)
        while len(moving):
            at = nodes[moving]
            nodes[moving] = np.where(inputs[rows[moving], splits_by[at]] <= thresholds[at], left[at], right[at])
            moving = moving[splits_by[nodes[moving]] != LEAF]
        return leaves[left[nodes]].reshape(len(inputs), len(self.roots), -1).sum(axis=1)

    def has_sound_numbers(self) -> bool:
        """Return whether the leaves are finite, and all nodes point to existing inputs, leaves and later nodes."""
        if len({len(each) for each in (self.splits_by, self.thresholds, self.left, self.right)}) > 1:
            return False
        if not (self.roots and _is_table(self.leaves, len(self.leaves), self.output_width)):
            return False
        splits_by, _, left, right, _ = self._arrays
        nodes, is_leaf = np.arange(len(left)), splits_by == LEAF
        of_leaf = (left >= 0) & (left < len(self.leaves))
        of_split = (np.minimum(left, right) > nodes) & (np.maximum(left, right) < len(nodes))
        of_split &= (splits_by >= 0) & (splits_by < self.input_width)
        return bool(np.where(is_leaf, of_leaf, of_split).all() and np.isin(self.roots, nodes).all())

    @cached_property
    def _arrays(self) -> tuple[Indices, Floats, Indices, Indices, Floats]:
        """The nodes' splitting inputs, thresholds, left and right children, and the leaves' values, as arrays."""
        splits_by, left, right = (np.array(each, np.intp) for each in (self.splits_by, self.left, self.right))
        return splits_by, np.array(self.thresholds), left, right, np.array(self.leaves)


@dataclass(frozen=True)
class KernelPredictor(ReferencePredictor):
    """A weighted sum of bumps around some training rows, as in a Gaussian process or a support vector machine."""

    kernel: Literal["matern", "gaussian"]
    lengths: list[float] = field(repr=False)  # the unit of distance along each input
    points: list[list[float]] = field(repr=False)  # (points, inputs)
    coefficients: list[list[float]] = field(repr=False)  # (points, outputs)

    @property
    def size(self) -> int:
        """The rough number of operations for one row: the stored points times the inputs."""
        return len(self.points) * (len(self.lengths) + 1) + 1

    def sums(self, inputs: Floats) -> Floats:
        """Return the weighted sum of the kernel's values at the stored points, as (rows, outputs)."""
        points, coefficients = self._arrays
        gaps = inputs[:, None] - points
        squares = np.square(gaps, out=gaps) @ np.power(self.lengths, -2.0)
        return bump(self.kernel, squares) @ coefficients

    def has_sound_numbers(self) -> bool:
        """Return whether lengths, points and coefficients are finite and fit the columns, with lengths above 0."""
        count, width = len(self.points), self.input_width
        has_lengths = _is_table([self.lengths], 1, width) and min(self.lengths) > 0
        return (
            has_lengths
            and _is_table(self.points, count, width)
            and _is_table(self.coefficients, count, self.output_width)
        )

    @cached_property
    def _arrays(self) -> tuple[Floats, Floats]:
        """The stored points (points, inputs) and their coefficients (points, outputs), as arrays."""
        count = len(self.points)
        return np.reshape(self.points, (count, len(self.lengths))), np.reshape(
            self.coefficients, (count, len(self.intercepts))
        )


StoredReference = PolynomialPredictor | TreesPredictor | KernelPredictor
StoredPredictor = NetworkPredictor | StoredReference


def bump(kernel: str, squares: Floats) -> Floats:
    """Return the kernel's value from squared distances. The exports call it on symbols."""
    if kernel == "gaussian":
        return np.exp(-1.0 * squares)
    distances = (5.0 * squares) ** 0.5
    return (1.0 + distances + squares * (5 / 3)) * np.exp(-1.0 * distances)


def _is_table(rows: list[list[float]], count: int, width: int) -> bool:
    """Return whether there are `count` rows of `width` finite numbers each."""
    return len(rows) == count and all(len(row) == width for row in rows) and bool(np.isfinite(rows).all())

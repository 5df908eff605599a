"""Computes a config's loss in plain NumPy, for any model's outputs.

Scores use it, and the kernel must agree with it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnbench.arrays import Floats
from nnbench.network.options import LossOptions

_LEAST_PROBABILITY = 1e-15  # a forest can be certain and wrong


@dataclass(frozen=True)
class Loss:
    """The squared error or the cross-entropy, with the weights that classes have in training and in predictions."""

    cross_entropy: bool = False
    class_weights: Floats | None = None  # one for each output, with a mean of 1 over the training rows
    decision_weights: Floats | None = None  # a row gets the class whose probability times this is greatest

    @classmethod
    def fit(cls, options: LossOptions, targets: Floats, labels: Sequence[str]) -> "Loss":
        """Return the loss that the options ask for, with class weights from the training rows' encoded `targets`.

        `labels` names the class of each column of the targets.
        """
        given, shares = options.class_weights, targets.mean(axis=0)
        weights = decision_weights = None
        if given:
            weights = 1 / shares if given == "balanced" else np.array([given.get(label, 1.0) for label in labels])
            weights = decision_weights = weights / (weights * shares).sum()
        if options.decisions == "balanced" or given == "balanced":
            # The small addition gives a tie, which a constant predictor always has, to the commoner class.
            decision_weights = (1 / shares + 1e-9) / len(shares)
        return cls(options.softmax, weights, decision_weights)

    def row_weights(self, targets: Floats) -> Floats:
        """Return each row's weight, with a mean of 1.

        A class that training never saw weighs as much as the mean training row.
        """
        if self.class_weights is None:
            return np.ones(len(targets))
        weights = np.where(targets.any(axis=1), self.class_weights[targets.argmax(axis=1)], 1.0)
        return weights / weights.mean()

    def of_rows(self, outputs: Floats, targets: Floats) -> Floats:
        """Return the weighted loss of each row (rows,), whose mean is the loss.

        For cross-entropy, `outputs` must be probabilities.
        """
        if self.cross_entropy:
            losses = -np.log((outputs * targets).sum(axis=1).clip(_LEAST_PROBABILITY, 1))
        else:
            losses = ((outputs - targets) ** 2).mean(axis=1)
        return losses * self.row_weights(targets)

"""Bayesian regularisation."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from nnbench.search.optimizer import DESCENT, About, Optimizer, Text

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.arrays import Floats, Indices
    from nnbench.search.task import Task

_FIRST_DECAY = 0.01
_WARM_UP = 8  # steps before the decays move: an untrained network would take all that it sees for noise
_FASTEST_CHANGE = 1.6  # of a decay in one step, as the evidence holds only near a minimum
_LEAST_DECAY = 1e-12
_FIRST_MU, _LEAST_MU, _MOST_MU = 0.005, 1e-20, 1e10
_CALM_STEPS = 5

# What is believed of a group's variance beforehand: as if that many weights of that mean square had been seen.
_INPUT_BELIEF, _UNIT_BELIEF, _BIAS_BELIEF = (2.0, 0.3), (10.0, 0.5), (5.0, 2.0)
_FELLOW_INPUTS = 0.05  # likewise: how much one input's variance leans on that of all inputs


class BayesianRegularisation(Optimizer):
    """Levenberg-Marquardt with a weight decay that the data choose, like MATLAB's trainbr. It needs no validation rows.

    MacKay 1992; Foresee and Hagan 1997. It lowers Σe² + Σ λ·w², and sets each group's λ from the evidence at every
    step. The result is its last network, and `effective_weights` (γ) says how many weights the data support.
    The noise is the error on new rows, MSE / (1 − γ/N)², which keeps it sound where weights outnumber rows. Its least
    value so far is used: else, on few rows, more decay gives more error and so more decay, until nothing is fitted.
    Under cross-entropy there is no noise to estimate (β = 1).
    """

    name = "br"
    aliases = ("trainbr",)
    needs = ("normal_equations",)
    traits = replace(DESCENT, strong_on=("networks",), regularises=True)
    about = About(
        Text("Bayesian regularisation", "贝叶斯正则化算法"),
        sources=(
            "MacKay D J C. A practical Bayesian framework for backpropagation networks[J]. Neural Computation, 1992, "
            "4(3): 448-472.",
            "Foresee F D, Hagan M T. Gauss-Newton approximation to Bayesian learning[C]//International Conference on "
            "Neural Networks, 1997, 3: 1930-1935.",
        ),
        departures=Text(
            "Biases, layers and inputs have priors of their own, a weak belief keeps each prior's variance "
            "finite, and under squared errors the noise is estimated by generalised cross-validation.",
            "偏置、各层权值和各输入分别设置先验，以弱先验使各方差保持有限，采用平方误差时噪声方差由广义交叉验证估计。",
        ),
    )

    ard: bool = Field(True, description="a prior for each input, which lets useless inputs fade; else one for all")
    tolerance: float = Field(
        1e-4, ge=0, description=f"training ends when {_CALM_STEPS} steps each gain a smaller share"
    )

    def train(self, task: Task, rng: Generator) -> None:
        weights, count = task.initial(1)[0], task.residuals
        priors, noise = Priors(*task.wiring, each_input=self.ard), np.inf
        loss, decay, mu, calm = task.loss(weights), np.full(task.dim, _FIRST_DECAY), _FIRST_MU, 0
        for step, _ in enumerate(task.steps()):
            curvature, slope = task.normal_equations(weights)
            # Each weight's part of γ: how far the data, and not its prior, determine it. NaN counts as wholly.
            determined = np.fmin(1 - decay * task.inverse_diagonal(curvature, decay), 1).clip(0)
            supported = float(determined.sum())
            if step >= _WARM_UP:
                noise = task.noise or min(noise, loss / max(1 - supported / count, 0.01) ** 2)
                wanted = np.maximum(task.repeats * noise / priors.variances(weights, determined), _LEAST_DECAY)
                decay = wanted.clip(decay / _FASTEST_CHANGE, decay * _FASTEST_CHANGE)
            slope += decay * weights
            before = loss * count + (decay * weights * weights).sum()
            while True:
                trial = weights - task.solve(curvature, decay + mu, slope)
                trial_loss = task.loss(trial)
                gain = 1 - (trial_loss * count + (decay * trial * trial).sum()) / before
                if gain > 0:
                    break
                mu *= 4
                if mu > _MOST_MU:
                    return
            weights, loss, mu = trial, trial_loss, max(mu / 3, _LEAST_MU)
            task.choose(weights, loss, effective_weights=supported)
            calm = calm + 1 if gain < self.tolerance and step >= _WARM_UP else 0
            if calm == _CALM_STEPS:
                return


class Priors:
    """Groups of weights that share a variance: each layer's weights, each layer's biases, and each input's weights."""

    def __init__(self, layer: Indices, source: Indices, each_input: bool) -> None:
        """Group the weights by `layer` and by being a bias, which a `source` of −1 marks.

        With `each_input`, the weights from each input get a variance of their own.
        """
        self._group = 2 * layer + (source < 0)
        beliefs = [_INPUT_BELIEF, _BIAS_BELIEF, *[_UNIT_BELIEF, _BIAS_BELIEF] * int(layer.max())]
        self._seen, self._mean_square = np.array(beliefs).T
        self._from_inputs = np.flatnonzero((self._group == 0) & each_input)
        self._input = source[self._from_inputs]

    def variances(self, weights: Floats, determined: Floats) -> Floats:
        """Return each weight's prior variance (dim,), which is MacKay's 1/α = Σw² / γ over the weight's group.

        The prior belief is added to both the numerator and the denominator.
        """
        squares, from_inputs = weights * weights, self._from_inputs
        of_groups = _variances(self._group, squares, determined, self._seen, self._mean_square)
        variances = of_groups[self._group]
        variances[from_inputs] = _variances(
            self._input, squares[from_inputs], determined[from_inputs], _FELLOW_INPUTS, of_groups[0]
        )[self._input]
        return variances


def _variances(
    group: Indices, squares: Floats, determined: Floats, seen: Floats | float, mean_square: Floats
) -> Floats:
    """Return each group's Σw² / γ, after adding a prior belief of `seen` weights with this `mean_square`."""
    return (np.bincount(group, squares) + seen * mean_square) / (np.bincount(group, determined) + seen)

"""This module computes the evidence of a Gaussian process with a Matérn kernel, and its gradient.

It follows Rasmussen and Williams 2006, eq. 5.9.

scikit-learn has the same for any kernel, but builds a matrix for each length scale, and takes four times as long.
"""

from typing import Any

import numpy as np
from scipy.linalg import lapack
from scipy.spatial.distance import cdist
from sklearn.gaussian_process import GaussianProcessRegressor

from nnbench.arrays import Floats


class MaternProcess(GaussianProcessRegressor):
    """A Gaussian process with a faster gradient, for the kernel `ConstantKernel * Matern(nu=2.5) + WhiteKernel` only.

    `theta` holds the logs of the kernel's parameters.
    """

    def log_marginal_likelihood(self, theta: Any = None, eval_gradient: bool = False, clone_kernel: bool = True) -> Any:
        """Return the log evidence at the log parameters `theta`; with `eval_gradient`, also its gradient."""
        if not eval_gradient:
            return super().log_marginal_likelihood(theta, clone_kernel=clone_kernel)
        size, *lengths, noise = np.exp(theta)
        inputs: Floats = self.X_train_ / np.array(lengths)
        targets: Floats = self.y_train_.reshape(len(inputs), -1)
        distances = 5**0.5 * cdist(inputs, inputs)
        fading = size * np.exp(-distances)
        signal = (1 + distances + distances**2 / 3) * fading
        factor, failed = lapack.dpotrf(signal + (noise + self.alpha) * np.eye(len(inputs)), lower=True)
        if failed:
            return -np.inf, np.zeros(len(theta))
        lower = lapack.dpotri(factor, lower=True)[0]
        inverse = lower + np.tril(lower, -1).T
        weights, outputs = inverse @ targets, targets.shape[1]
        evidence = -(targets * weights).sum() / 2 - outputs * np.log(factor.diagonal() * (2 * np.pi) ** 0.5).sum()
        surplus = (weights @ weights.T - outputs * inverse) / 2
        # By a length's log, an entry of the kernel changes by `pull` times the squared gap in that input.
        pull = surplus * 5 / 3 * (1 + distances) * fading
        by_input = 2 * (pull.sum(axis=1) @ inputs**2 - (inputs * (pull @ inputs)).sum(axis=0))
        by_length = by_input if len(lengths) > 1 else [by_input.sum()]
        return evidence, np.array([(surplus * signal).sum(), *by_length, noise * surplus.trace()])

"""Turns a model's outputs for classes into probabilities."""

import numpy as np

from nnbench.arrays import Floats


def nearest_probabilities(outputs: Floats) -> Floats:
    """Project each row of outputs onto the simplex, since outputs trained by squared error can leave [0, 1].

    The projection keeps the order of the outputs, and leaves true probabilities as they are.
    """
    falling = -np.sort(-outputs, axis=1)
    excess = ((falling.cumsum(axis=1) - 1) / np.arange(1, outputs.shape[1] + 1)).max(axis=1, keepdims=True)
    return np.maximum(outputs - excess, 0.0)

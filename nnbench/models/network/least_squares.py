"""Second-order quantities, gathered over blocks of rows so that no Jacobian is ever held whole."""

import numpy as np

from nnbench.arrays import Floats
from nnbench.models.network.forward import row_blocks, signals
from nnbench.models.network.layout import Activation, Network

_RIDGE = 1e-10  # keeps the refit solvable when two units do the same thing


def normal_equations(network: Network, weights: Floats, inputs: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """JᵀJ (dim, dim) and Jᵀe (dim,), where e is output minus target and J its Jacobian."""
    curvature, slope = np.zeros((network.dim, network.dim)), np.zeros(network.dim)
    layers = network.layers(weights)
    for block in row_blocks(len(inputs), network.dim):
        *passed, outputs = signals(network, weights, inputs[block])
        errors = outputs - targets[block]
        jacobian = np.empty((len(errors), network.dim))
        parts = network.layers(jacobian)
        for output in range(network.outputs):
            sensitivity = np.zeros_like(errors)
            sensitivity[:, output] = 1.0
            for depth in reversed(range(len(layers))):
                np.einsum("ru,ri->rui", sensitivity, passed[depth], out=parts[depth][..., :-1])
                parts[depth][..., -1] = sensitivity
                if depth:
                    sensitivity = sensitivity @ layers[depth][:, :-1] * _slope(network.activation, passed[depth])
            curvature += jacobian.T @ jacobian
            slope += errors[:, output] @ jacobian
    return curvature, slope


def refit_output_layer(network: Network, weights: Floats, inputs: Floats, targets: Floats) -> Floats:
    """The same hidden layers under the output layer of least squared error."""
    width = network.hidden[-1] + 1
    gram, moments = _RIDGE * len(inputs) * np.eye(width), np.zeros((width, network.outputs))
    for block in row_blocks(len(inputs), sum(network.sizes)):
        last_hidden = signals(network, weights, inputs[block])[-2]
        design = np.column_stack([last_hidden, np.ones(len(last_hidden))])
        gram += design.T @ design
        moments += design.T @ targets[block]
    refitted = weights.copy()
    network.layers(refitted)[-1][:] = solve(gram, moments).T
    return refitted


def solve(matrix: Floats, right: Floats) -> Floats:
    """A singular system gives NaN, which the task then counts as the worst loss."""
    try:
        return np.asarray(np.linalg.solve(matrix, right), dtype=float)
    except np.linalg.LinAlgError:
        return np.full_like(right, np.nan)


def _slope(activation: Activation, output: Floats) -> Floats:
    if activation == "tanh":
        return 1.0 - output * output
    if activation == "logistic":
        return output * (1.0 - output)
    return (output > 0.0).astype(float)

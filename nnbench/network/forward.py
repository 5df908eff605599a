"""Computes the forward pass in plain NumPy. Models predict with it, and the kernel must agree with it."""

import numpy as np

from nnbench.arrays import Floats, Mask
from nnbench.network.layout import Activation, Network

_BLOCK_CELLS = 1 << 18


def activate(activation: Activation, net: Floats) -> Floats:
    """Return tanh, the logistic function or the ReLU of the net inputs, as `activation` says."""
    if activation == "tanh":
        return np.tanh(net)
    if activation == "logistic":
        return 0.5 + 0.5 * np.tanh(0.5 * net)  # 1 / (1 + exp(-net)) without overflow
    return np.maximum(net, 0.0)


def signals(network: Network, weights: Floats, inputs: Floats, mask: Mask | None = None) -> list[Floats]:
    """Return the inputs (rows, inputs), each hidden layer's outputs (rows, units), and the network's outputs."""
    *hidden_layers, output_layer = network.layers(weights)
    activations = [inputs]
    for depth, layer in enumerate(hidden_layers):
        outputs = activate(network.activation, _weighed(activations[-1], layer))
        activations.append(outputs if mask is None else np.where(network.layer_masks(mask)[depth], outputs, 0.0))
    return [*activations, _weighed(activations[-1], output_layer)]


def _weighed(inputs: Floats, layer: Floats) -> Floats:
    """Return a layer's net inputs (rows, units): the weighted sums of its inputs, plus its biases."""
    # Not `@`: the order of BLAS's sums, and so the last digit of every score, depends on the processor.
    return np.einsum("ri,ui->ru", inputs, layer[:, :-1]) + layer[:, -1]


def predict(network: Network, weights: Floats, inputs: Floats) -> Floats:
    """Return the network's outputs (rows, outputs), before any softmax."""
    outputs = np.empty((len(inputs), network.outputs))
    for block in row_blocks(len(inputs), sum(network.sizes)):
        outputs[block] = signals(network, weights, inputs[block])[-1]
    return outputs


def softmax(outputs: Floats) -> Floats:
    """Return each row of outputs (rows, classes) as probabilities, by a softmax that cannot overflow."""
    powers = np.exp(outputs - outputs.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def row_blocks(rows: int, cells_per_row: int) -> list[slice]:
    """Split the rows into slices so short that what is computed for one takes a few megabytes."""
    size = max(64, _BLOCK_CELLS // cells_per_row)
    return [slice(start, start + size) for start in range(0, rows, size)]

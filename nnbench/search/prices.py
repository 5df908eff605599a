"""The price list. One evaluation is one forward pass over the training rows: rows × weights multiply-adds."""

from math import ceil

from nnbench.models.network.layout import Network

LOSS = 1
FLIP = 1
GRADIENT = 3  # a forward pass, and a backward pass of twice its operations


def normal_equations(network: Network, rows: int) -> int:
    """The Jacobian, JᵀJ, and the two Cholesky solves that a Levenberg-Marquardt step takes on average."""
    jacobian = 1 + 2 * network.outputs
    product = network.outputs * (network.dim + 1) / 2
    return ceil(jacobian + product + network.dim**2 / (3 * rows))


def refit(network: Network, rows: int) -> int:
    """A forward pass, then linear least squares on the last hidden layer's outputs."""
    width = network.hidden[-1] + 1
    operations = rows * width * ((width + 1) / 2 + network.outputs) + width**3 / 6
    return 1 + ceil(operations / (rows * network.dim))


IN_WORDS = (
    f"One evaluation is one forward pass over the training rows. A loss costs {LOSS}, a unit flip {FLIP} and a "
    f"gradient {GRADIENT}; normal equations and least-squares refits are charged by their operation count."
)

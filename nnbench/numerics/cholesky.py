"""Solves the normal equations by Cholesky's method, in compiled loops.

LAPACK's sums depend on the processor, and NumPy offers no triangular solve. These loops take each sum in one order.
"""

import numpy as np

from nnbench.arrays import Floats
from nnbench.numerics.compiling import compiled, inlined
from nnbench.numerics.lanes import WIDTH, aligned_lines, item, load, multiply_add, store

_ROWS = 4  # eliminated at a time, so that each loaded line serves several


class Cholesky:
    """Holds the factor U, with UᵀU = matrix + diag(added). A matrix that is not positive definite gives NaN."""

    def __init__(self, dim: int) -> None:
        """Allocate padded, aligned room for the factor of a matrix (dim, dim). Nothing is factored yet."""
        lines = -(-dim // WIDTH) | 1  # rows a power of two apart would compete for the same places in the cache
        self._dim = dim
        self._upper = aligned_lines((dim + -dim % _ROWS) * lines).reshape(-1, lines * WIDTH)

    def factor(self, matrix: Floats, added: Floats) -> "Cholesky":
        """Factor matrix (dim, dim) + diag(added) in place of the last one, and return this object."""
        _factor(matrix, added, self._upper)
        return self

    def solve(self, right: Floats) -> Floats:
        """Return the x (dim,) that solves UᵀU·x = right."""
        return _solve(self._upper, right)

    def inverse_diagonal(self) -> Floats:
        """Return the diagonal (dim,) of the inverse of UᵀU."""
        return _inverse_diagonal(self._upper, self._dim)


@inlined
def _eliminate(upper: Floats, rows: Floats, block: int, line: int, first: int) -> None:
    """On one line of columns, subtract Σ upper[k, j]·rows[k] over first ≤ k < block from each row j of the block."""
    width = upper.shape[1]
    step = width // WIDTH
    at = block * step + line
    a, b, c, d = load(rows, at), load(rows, at + step), load(rows, at + 2 * step), load(rows, at + 3 * step)
    for k in range(first, block):
        earlier, factors = load(rows, k * step + line) * -1.0, k * width + block
        a = multiply_add(earlier, item(upper, factors), a)
        b = multiply_add(earlier, item(upper, factors + 1), b)
        c = multiply_add(earlier, item(upper, factors + 2), c)
        d = multiply_add(earlier, item(upper, factors + 3), d)
    store(rows, at, a)
    store(rows, at + step, b)
    store(rows, at + 2 * step, c)
    store(rows, at + 3 * step, d)


@inlined
def _finish_row(upper: Floats, rows: Floats, block: int, row: int, first: int, end: int, pivot: float) -> None:
    """Subtract the earlier rows of its own block from `row`, as `_eliminate` does, and divide it by the pivot.

    Only the lines of columns from `first` to before `end` are changed.
    """
    step, scale = upper.shape[1] // WIDTH, 1.0 / pivot
    for line in range(first, end):
        value = load(rows, row * step + line)
        for k in range(block, row):
            value = multiply_add(load(rows, k * step + line), -upper[k, row], value)
        store(rows, row * step + line, value * scale)


@compiled
def _factor(matrix: Floats, added: Floats, upper: Floats) -> None:
    """Fill `upper` with the factor U. What it holds left of the diagonal, or past the matrix, means nothing."""
    dim, step = len(matrix), upper.shape[1] // WIDTH
    end = -(-dim // WIDTH)
    for row in range(len(upper)):
        whole = dim // WIDTH if row < dim else 0
        for line in range(row // WIDTH, whole):
            store(upper, row * step + line, load(matrix[row], line))
        for column in range(whole * WIDTH, end * WIDTH):
            upper[row, column] = matrix[row, column] if row < dim and column < dim else 0.0
    for block in range(0, dim, _ROWS):
        for line in range(block // WIDTH, end):
            _eliminate(upper, upper, block, line, 0)
        for row in range(block, min(block + _ROWS, dim)):
            square = upper[row, row] + added[row]
            for k in range(block, row):
                square -= upper[k, row] * upper[k, row]
            pivot = np.sqrt(square) if square > 0 else np.nan
            _finish_row(upper, upper, block, row, block // WIDTH, end, pivot)
            upper[row, row] = pivot


@compiled
def _solve(upper: Floats, right: Floats) -> Floats:
    """Return the x that solves UᵀU·x = right, by forward and then backward substitution."""
    dim = len(right)
    x = np.empty(dim)
    for row in range(dim):
        x[row] = right[row]
    for row in range(dim):
        x[row] /= upper[row, row]
        known, later, factors = x[row], x[row + 1 :], upper[row, row + 1 :]
        for k in range(len(later)):
            later[k] -= factors[k] * known
    for row in range(dim - 1, -1, -1):
        known = x[row] = x[row] / upper[row, row]
        for k in range(row):
            x[k] -= upper[k, row] * known
    return x


@compiled
def _inverse_diagonal(upper: Floats, dim: int) -> Floats:
    """Return the diagonal of the inverse of UᵀU. That inverse is VᵀV for the lower triangle V that solves UᵀV = I."""
    lower, diagonal = np.zeros(upper.shape), np.zeros(upper.shape[1])
    step = upper.shape[1] // WIDTH
    for block in range(0, dim, _ROWS):
        end = block // WIDTH + 1
        for line in range(end):
            _eliminate(upper, lower, block, line, line * WIDTH)
        for row in range(block, min(block + _ROWS, dim)):
            lower[row, row] = 1.0
            _finish_row(upper, lower, block, row, 0, end, upper[row, row])
            for line in range(end):
                value = load(lower, row * step + line)
                store(diagonal, line, multiply_add(value, value, load(diagonal, line)))
    return diagonal[:dim]

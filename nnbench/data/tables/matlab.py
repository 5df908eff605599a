"""The variables of a MATLAB file, joined into a table."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat, whosmat

from nnbench import limits
from nnbench.data.tables.grid import Grid
from nnbench.data.tables.reading import Reading
from nnbench.data.tables.table import Table
from nnbench.errors import UserError, listing


def read_matlab(raw: bytes, reading: Reading, expected: Sequence[str]) -> Table:
    """`expected` may name variables, or their columns as `X(3)`."""
    with _reading_errors():
        shapes = {name: shape for name, shape, _ in whosmat(io.BytesIO(raw)) if not name.startswith("__")}
    names = _choose(shapes, reading.variables, expected)
    limits.TABLE_CELLS.check(sum(prod(shapes[name]) for name in names))
    with _reading_errors():
        loaded = loadmat(io.BytesIO(raw), variable_names=names)
    matrices = _orient({name: _matrix(name, loaded[name]) for name in names}, reading.transpose)
    titles: list[str] = []
    columns, groups = [], {}
    for name, matrix in matrices.items():
        width = matrix.shape[1]
        groups[name] = list(range(len(titles), len(titles) + width))
        titles += [name] if width == 1 else [f"{name}({k + 1})" for k in range(width)]
        columns += [[column] for column in matrix.T]
    return Table(Grid.of_columns(columns), titles, groups=groups, has_header=False)


@contextmanager
def _reading_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # SciPy has no one exception for a file that it cannot read
        raise UserError(f"cannot be read as a .mat file ({error}). In MATLAB, save it with the option -v7.") from None


def _choose(shapes: dict[str, tuple[int, ...]], variables: list[str] | None, expected: Sequence[str]) -> list[str]:
    contents = listing(f"{name} ({'×'.join(map(str, shape))})" for name, shape in shapes.items())
    if variables:
        if absent := [name for name in variables if name not in shapes]:
            raise UserError(f"has no variable '{absent[0]}'. It holds {contents}.")
        return list(dict.fromkeys(variables))
    arrays = [name for name, shape in shapes.items() if prod(shape) > 1]
    wanted = {name.partition("(")[0] for name in expected}
    named = [name for name in arrays if name in wanted]
    if len(arrays) == 1:
        return arrays
    if len(named) > 1 or (named and len(expected) > 1):
        return named
    if named:  # the target alone: the inputs are known if just one other variable has as many samples
        partners = [name for name in arrays if name in named or max(shapes[named[0]]) in shapes[name]]
        if len(partners) == 2:
            return partners
    raise UserError(f"holds {contents or 'nothing'}. Say which to read with `variables`, and name the `target`.")


def _matrix(name: str, value: Any) -> NDArray:
    if isinstance(value, np.ndarray) and value.size and value.ndim <= 2:
        if value.dtype.kind in "fiub":
            return value.astype(float)
        if value.dtype.kind == "U":
            return value.astype(object).reshape(-1, 1)
        if value.dtype.kind == "O" and all(np.size(cell) <= 1 for cell in value.flat):
            cells = [np.asarray(cell).item() if np.size(cell) else "" for cell in value.flat]
            return np.array(cells, dtype=object).reshape(value.shape)
    raise UserError(f"the variable '{name}' is not a plain matrix. In MATLAB, save it as one (table2array, full).")


def _orient(matrices: dict[str, NDArray], transpose: bool | None) -> dict[str, NDArray]:
    """Samples go in rows. Of several variables, the samples are the length that all of them share."""
    if len(matrices) == 1:
        return {name: matrix.T if transpose else matrix for name, matrix in matrices.items()}
    shapes = [matrix.shape for matrix in matrices.values()]
    shared = set.intersection(*map(set, shapes)) - {1}
    if not shared:
        sizes = listing(f"{name} is {rows}×{columns}" for name, (rows, columns) in zip(matrices, shapes, strict=True))
        raise UserError(f"the variables differ in their number of samples: {sizes}. Choose others with `variables`.")
    samples = max(shared) if transpose is None or len(shared) == 1 else shapes[0][int(transpose)]
    # A square matrix lies the way that the others do.
    in_columns = any(rows != samples for rows, _ in shapes) if transpose is None else transpose
    return {
        name: matrix.T if matrix.shape[0] != samples or (in_columns and matrix.shape[1] == samples) else matrix
        for name, matrix in matrices.items()
    }

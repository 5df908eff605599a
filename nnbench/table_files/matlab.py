"""Reads the variables of a MATLAB file, side by side as one table."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.io.matlab import loadmat, matfile_version, varmats_from_mat, whosmat

from nnbench import limits
from nnbench.errors import UserError, listing
from nnbench.table_files.cells import Grid
from nnbench.table_files.keys import Reading
from nnbench.table_files.table import Table

_SAVE_AS_TABLE = "To use a table T, run writetable(T, 'data.xlsx') in MATLAB, and read that file"


def read_matlab(raw: bytes, reading: Reading, expected: Sequence[str]) -> Table:
    """Return the chosen variables as one table. `expected` may name the variables, or their columns as `X(3)`."""
    shapes = _choose_variables(raw, reading.variables, expected)
    limits.TABLE_CELLS.check(sum(map(prod, shapes.values())))
    with _matlab_errors():
        loaded = loadmat(io.BytesIO(raw), variable_names=list(shapes))
    stored = {name: _matrix(name, loaded[name]) for name in shapes}
    matrices = _orient(stored, reading.transpose)
    names: list[str] = []
    spans = {}
    for name, matrix in matrices.items():
        width = matrix.shape[1]
        spans[name] = list(range(len(names), len(names) + width))
        names += [name] if width == 1 else [f"{name}({k + 1})" for k in range(width)]
    reading_keys = {
        "variables": list(shapes),
        "transpose": all(matrices[name] is not stored[name] for name in shapes) or None,
    }
    grid = replace(Grid.of_cells(np.hstack(list(matrices.values()))), found=reading_keys)
    return Table(grid, names, spans=spans, has_header=False)


@contextmanager
def _matlab_errors() -> Iterator[None]:
    """Turn any exception in the block into a UserError that says how to save the .mat file."""
    try:
        yield
    except Exception as error:  # SciPy has no one exception for a file that it cannot read
        raise UserError(f"cannot be read as a .mat file ({error}). In MATLAB, save it with the option -v7.") from None


def _choose_variables(raw: bytes, variables: list[str] | None, expected: Sequence[str]) -> dict[str, tuple[int, ...]]:
    """Return the shape of each variable to read: the given `variables`, or else those that fit `expected`."""
    with _matlab_errors():
        file = io.BytesIO(raw)
        parts = varmats_from_mat(file) if matfile_version(file)[0] == 1 else [("", file)]
        listed = [_listed(part) for _, part in parts]
    has_objects = None in listed
    shapes = {name: shape for part in listed for name, shape, _ in part or () if not name.startswith("__")}
    contents = listing(f"{name} ({'×'.join(map(str, shape))})" for name, shape in shapes.items()) or "no matrix"
    if has_objects:
        contents += f", and a table, string or other object that only MATLAB can read. {_SAVE_AS_TABLE}"
    if variables:
        if absent := [name for name in variables if name not in shapes]:
            raise UserError(f"has no variable '{absent[0]}'. It holds {contents}.")
        return {name: shapes[name] for name in variables}
    arrays = {name: shape for name, shape in shapes.items() if prod(shape) > 1}
    wanted = {name.partition("(")[0] for name in expected}
    named = {name: shape for name, shape in arrays.items() if name in wanted}
    if len(arrays) == 1 and (named or not has_objects or all(name[:1].isdecimal() for name in wanted)):
        return arrays
    if len(named) > 1 or (named and len(expected) > 1):
        return named
    if named:  # the target alone: the inputs are known if just one other variable has as many samples
        partners = {name: shape for name, shape in arrays.items() if max(*named.values()) in shape}
        if len(partners) == 2:
            return partners
    raise UserError(f"holds {contents}. Say which variables to read with `variables`, and name the `target`.")


def _listed(file: io.BytesIO) -> list[tuple[str, tuple[int, ...], str]] | None:
    """Return the name, shape and type of each variable.

    Return None for a MATLAB object: it has no shape, at which SciPy fails.
    """
    try:
        return whosmat(file)
    except TypeError:
        return None


def _matrix(name: str, value: Any) -> NDArray:
    """Return a variable as a matrix of numbers or texts, and refuse any other kind."""
    if isinstance(value, np.ndarray) and value.size and value.ndim <= 2:
        if value.dtype.kind in "fiub":
            return value.astype(float)
        if value.dtype.kind == "U":
            return value.astype(object).reshape(-1, 1)
        if value.dtype.kind == "O" and all(np.size(cell) <= 1 for cell in value.flat):
            cells = [np.asarray(cell).item() if np.size(cell) else "" for cell in value.flat]
            return np.array(cells, dtype=object).reshape(value.shape)
    raise UserError(f"the variable '{name}' is not a plain matrix. Save it as one (full, cell2mat).")


def _orient(matrices: dict[str, NDArray], transpose: bool | None) -> dict[str, NDArray]:
    """Turn each matrix so that its samples are rows. Of several, the samples are the length that all of them share."""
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

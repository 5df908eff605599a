"""A table to predict for. Where it has no names, its values must show that it lies the way it is taken."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from nnbench.data.encoding import Encoding, Numeric
from nnbench.data.tables.match import locate
from nnbench.data.tables.read import read_table
from nnbench.data.tables.reading import Reading
from nnbench.data.tables.table import Table
from nnbench.errors import UserError


def read_new_rows(path: Path, reading: Reading, encoding: Encoding, width: int) -> Table:
    def read(transpose: bool | None) -> Table:
        names = [variable.name for variable in encoding.inputs]
        return read_table(path, reading.model_copy(update={"transpose": transpose}), names, verbatim=True)

    table = read(reading.transpose)
    if reading.transpose is not None or table.has_header or len(table.groups) > 1:
        return table
    turned = None
    if table.grid.shape[0] <= max(width, len(encoding.inputs) + len(encoding.targets)):
        with suppress(UserError):
            turned = _checked(read(True), encoding, width)
    try:
        _checked(table, encoding, width)
    except UserError:
        if turned is None:
            raise
        return replace(turned, notes=(*turned.notes, "each column was taken as a sample"))
    # Only MATLAB's users keep samples in columns as a rule.
    if turned and table.groups and table.grid.shape != (1, 1):
        raise UserError("its samples could lie in rows or in columns. Say which with --transpose or --no-transpose.")
    return table


def _checked(table: Table, encoding: Encoding, width: int) -> Table:
    places, _ = locate(table, encoding.inputs, encoding.targets, width)
    grid = table.grid
    numeric = [(v, k) for v, k in zip(encoding.inputs, places, strict=True) if isinstance(v, Numeric)]
    misfits = [(v, k) for v, k in numeric if (v.is_far(grid.numbers[:, k]) | grid.is_word[:, k]).mean() >= 0.5]
    if len(misfits) > len(numeric) // 10:  # among many inputs, a few drift by chance
        variable, k = misfits[0]
        raise UserError(
            f"has no header, and its column {k + 1} does not look like '{variable.name}' ({variable.low:g} to "
            f"{variable.high:g}). Lay it out like the training table; if it is, say so with --no-transpose."
        )
    return table

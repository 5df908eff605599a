"""Exports a model that needs no nnbench: a MATLAB function, a workbook of live formulas, or a NumPy function.

Start at `plain`, which lays the model out for all three formats. `about` describes it in the study's language.
`formulas` writes the arithmetic of preprocessing and of the units in each format, from the very code that `predict`
runs.
"""

from pathlib import Path

from nnbench.errors import UserError
from nnbench.export.matlab import matlab_function
from nnbench.export.python import python_module
from nnbench.export.workbook import workbook
from nnbench.problems.model import Model
from nnbench.problems.table.model import TableModel


def exported(model: Model, path: Path) -> bytes:
    """Return the model as the content of a file at `path`, whose ending chooses the format."""
    if not isinstance(model, TableModel):
        raise UserError(
            "a forecast model cannot be exported, because it also needs the calendar and the filling of gaps in its "
            "series. Use `nnbench forecast` with -o forecast.xlsx, or `forecast` in Python."
        )
    if path.suffix == ".m":
        return matlab_function(model, path.stem).encode("utf-8")
    if path.suffix == ".py":
        return python_module(model, path.stem).encode("utf-8")
    if path.suffix.lower() == ".xlsx":
        return workbook(model)
    raise UserError(f"{path.name} names no format. End it in .m for MATLAB, .xlsx for Excel, or .py for Python.")

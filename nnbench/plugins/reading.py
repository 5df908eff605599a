"""Turns an algorithm's `file` into a plug-in, which holds Python classes or a plain function in MATLAB or Python."""

import ast
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from nnbench import files
from nnbench.errors import UserError, within
from nnbench.plugins import python_files
from nnbench.plugins.classes import ClassFile
from nnbench.plugins.outside.arguments import CallKeys
from nnbench.plugins.outside.matlab import MatlabFunction
from nnbench.plugins.outside.optimizer import FunctionFile
from nnbench.plugins.outside.python import PythonFunction
from nnbench.plugins.source import Plugin, Program

_COMPILED = (".p", ".mlx", ".mat", ".mexw64", ".mexa64", ".mexmaci64", ".mexmaca64", ".ipynb")


def read_plugin(folder: Path, file: str, keys: Mapping[str, Any], entry_keys: Collection[str] = ()) -> Plugin:
    """Read the optimizer in `file`, whose path starts at `folder`.

    `keys` are those of `CallKeys` that the entry gives. For a file of classes they are ordinary options.
    `entry_keys` are the keys that every entry of a config has.
    """
    path, place = files.resolve(folder, file), files.resolve(Path(), file).parent.as_posix()
    suffix = path.suffix.lower()
    if suffix in _COMPILED:
        raise UserError(f"{path.name} is not source text. Save the optimizer as a .m or .py file, and name that.")
    if suffix == ".m":
        given = CallKeys.parse(dict(keys))
        return FunctionFile(MatlabFunction.read(path, place, given.function), given.arguments, entry_keys)

    program = python_files.read_program(path, place)
    if _may_hold_optimizers(program, keys.get("function")):
        classes = ClassFile(path.name, program)
        if classes.optimizers():
            return classes
    given = CallKeys.parse(dict(keys))
    with within(path.name):
        function = PythonFunction.find(path.name, program, given.function)
    return FunctionFile(function, given.arguments, entry_keys)


def _may_hold_optimizers(program: Program, function: object) -> bool:
    """Return whether the file has a class with a base, and no plain function that the key `function` names.

    Only running the file tells for sure whether such a class is an optimizer. This test keeps a file of plain functions
    from ever running in nnbench's own process.
    """
    tree = ast.parse(program.source)
    if any(isinstance(node, ast.FunctionDef) and node.name == function for node in tree.body):
        return False
    bases = [base for node in ast.walk(tree) if isinstance(node, ast.ClassDef) for base in node.bases]
    return any(ast.unparse(base) != "object" for base in bases)

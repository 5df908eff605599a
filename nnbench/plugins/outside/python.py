"""Reads a plain function in a Python file, and prepares a second Python to call it."""

import ast
import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

import numpy as np

import nnbench
from nnbench.errors import UserError, listing, suggest
from nnbench.plugins.outside.arguments import Parameter, recognised
from nnbench.plugins.outside.function import OBJECTIVE, Call, Folders, Shape, UserFunction
from nnbench.plugins.source import Program

_SERVER = Path(__file__).with_name("scripts") / "serve.py"
_DECLARED_ENCODING = re.compile(r"\A((?:.*\n)??[ \t]*#.*?coding[:=][ \t]*)[-\w.]+")  # PEP 263


class PythonFunction(UserFunction):
    shapes = (Shape.NUMBER, Shape.ROW, Shape.ARRAY)
    interpreter = "Python"

    @classmethod
    def find(cls, file: str, program: Program, wanted: str | None) -> Self:
        """Return the function named `wanted`, or choose one if that is None.

        The choice is the one with the file's name, else the only one that looks like an optimizer, else the only one.
        """
        functions = {
            node.name: cls(file, program, node.name, tuple(_parameters(node)), bool(node.args.kwarg), ast.unparse(node))
            for node in ast.parse(program.source).body
            if isinstance(node, ast.FunctionDef)
        }
        if not functions:
            raise UserError("defines no class derived from nnbench.Optimizer with a `train` method, and no function.")
        if wanted is not None:
            if wanted not in functions:
                raise UserError(f"defines no function '{wanted}'. {suggest(wanted, functions)}")
            return functions[wanted]
        like_file = [name for name in functions if name.lower() == Path(file).stem.lower()]
        like_optimizers = [name for name, function in functions.items() if _looks_like_an_optimizer(function)]
        names = like_file or like_optimizers or list(functions)
        if len(names) > 1:
            raise UserError(f"defines the functions {listing(names)}. Choose the optimizer with `function`.")
        return functions[names[0]]

    def prepare_interpreter(self, home: Path) -> list[str]:
        """Return the command that runs the serving script in this Python. Nothing is written into `home`."""
        return [sys.executable, "-P", str(_SERVER), str(Path(nnbench.__file__).parents[1])]

    def files(self, folder: Path) -> dict[str, bytes]:
        """Return the program's data files and its code in UTF-8, by relative path. `folder` is not used."""
        # Python reads a file by the encoding that its first lines declare, and these are now in UTF-8.
        code = {
            file: _DECLARED_ENCODING.sub(r"\1utf-8", source, count=1).encode()
            for file, source in self.program.code.items()
        }
        return {**self.program.data, **code}

    def request(self, folders: Folders, call: Call) -> str:
        """Return the call as JSON: the folders, the function's file and name, the seed, and the arguments."""
        given = {name: value for name, value in call.values if value is not None}
        arrays = {name: value.tolist() for name, value in given.items() if isinstance(value, np.ndarray)}
        objective = next(name for name, value in given.items() if value is OBJECTIVE)
        return json.dumps(
            {
                **folders.as_text(),
                "main": self.program.main,
                "path": [str(Path(entry).resolve()) for entry in sys.path],
                "name": self.name,
                "dimensions": call.dimensions,
                "seed": call.seed,
                "objective": objective,
                "arrays": arrays,
                "plain": {name: value for name, value in given.items() if name not in (objective, *arrays)},
            }
        )


def _looks_like_an_optimizer(function: UserFunction) -> bool:
    """Return whether the roles of the function's parameters can be recognised."""
    with suppress(UserError):
        return bool(recognised(function.parameters, function.body))
    return False


def _parameters(function: ast.FunctionDef) -> Iterator[Parameter]:
    """Yield each named parameter, with whether it is required, and its default if that is a number or a text."""
    header = function.args
    positional = [*header.posonlyargs, *header.args]
    defaults = [*[None] * (len(positional) - len(header.defaults)), *header.defaults, *header.kw_defaults]
    for parameter, default in zip([*positional, *header.kwonlyargs], defaults, strict=True):
        value = default.value if isinstance(default, ast.Constant) else None
        yield Parameter(parameter.arg, default is None, value if isinstance(value, int | float | str) else None)

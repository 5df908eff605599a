"""Computes digests of an optimizer's code, so that editing it trains its runs anew, and no others."""

import ast
import inspect
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from nnbench import files, user_reads
from nnbench.optimizers import registry
from nnbench.plugins import libraries
from nnbench.search.optimizer import Optimizer

_OWN_PACKAGE = "nnbench.optimizers."


@cache
def source_digest(name: str, kind: type[Optimizer]) -> str:
    """Return the digest of the code of a built-in optimizer, another library's, or one that a package installs."""
    if kind in registry.BUILT_IN:
        return files.digest(sorted(_code_of(kind.__module__).values()))
    if library := libraries.library_of(name):
        return files.digest([library.version, _code_of(library.adapter)])
    package, code = registry.installed()[name].dist, inspect.getsource(sys.modules[kind.__module__])
    return files.digest([package and package.version, code, imported_digests({kind.__module__.partition(".")[0]})])


def _code_of(module: str) -> dict[str, str]:
    """Return the code of a module and of the optimizers' modules that it imports, keyed by module.

    Comments, the text of docstrings and each class's `about` are left out, as they change no result.
    """
    tree = ast.parse(inspect.getsource(import_module(module)))
    code: dict[str, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef):
            node.body = [statement for statement in node.body if not _assigns_about(statement)]
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):  # a docstring
            node.value = ast.Constant(None)
        elif isinstance(node, ast.ImportFrom) and node.module and node.module.startswith(_OWN_PACKAGE):
            code |= _code_of(node.module)
    return code | {module: ast.unparse(tree)}


def _assigns_about(statement: ast.stmt) -> bool:
    """Return whether the statement is an assignment of the form `about = ...`."""
    return isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == "about"


def imported_digests(names: Iterable[str]) -> list[str]:
    """Return a digest of each source file outside Python's own folders that these modules import, directly or not.

    The files of the named modules themselves are included.
    """
    sources: dict[Path, bytes] = {}
    waiting = list(names)
    while waiting:
        for path in set(_user_files(waiting.pop())) - sources.keys():
            sources[path] = path.read_bytes()
            waiting += imported_names(sources[path])
    return sorted(files.digest(text.hex()) for text in sources.values())


def imported_names(source: str | bytes) -> set[str]:
    """Return the top-level modules that the source imports by absolute names, other than nnbench and `__main__`."""
    names = []
    with suppress(SyntaxError, ValueError):  # importing it will say so
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.append(node.module)
    return {name.partition(".")[0] for name in names} - {"nnbench", "__main__"}


def _user_files(name: str) -> list[Path]:
    """Return the source files of a module or package, unless it lies in the standard library or in site-packages."""
    spec = find_spec(name)
    if spec is None:
        return []
    places = [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""]]
    user_places = [
        place for place in places if not any(place.is_relative_to(folder) for folder in user_reads.LIBRARY_FOLDERS)
    ]
    return [path for place in user_places for path in (place, *place.rglob("*.py")) if path.suffix == ".py"]

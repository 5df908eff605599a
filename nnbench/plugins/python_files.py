"""Reads a user's Python file and the modules beside it that it imports, without running any of them."""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import decode_source, find_spec
from pathlib import Path

from nnbench import files, limits
from nnbench.errors import UserError, within
from nnbench.plugins.digests import imported_digests, imported_names
from nnbench.plugins.source import Program, read_data


def read_program(path: Path, place: str) -> Program:
    """Read a Python file, with the user's modules that it imports and the data files that it names.

    `place` is the file's folder as the config gives it.
    """
    source = _read_source(path)
    try:
        tree = ast.parse(source)
    except SyntaxError as error:
        line = Program(path.name, {path.name: source}).quote(path.name, error.lineno or 0)
        raise UserError(f"{line}: {type(error).__name__}: {error.msg}") from None

    path = path.resolve()
    root = _above_packages(path.parent)
    main, code = path.name, {}
    if root != path.parent and any(isinstance(node, ast.ImportFrom) and node.level for node in ast.walk(tree)):
        main = path.relative_to(root).as_posix()  # a relative import works only in a module of a package
        code = _sources_of(root / main.partition("/")[0])
    code[main] = source

    beside: set[str] = set()
    elsewhere: set[str] = set()
    waiting = list(code.values())
    while waiting:
        for name in imported_names(waiting.pop()) - beside - elsewhere:
            module = _locate(name, path, root)
            if module is None:
                elsewhere.add(name)
                continue
            beside.add(name)
            new = {key: text for key, text in _sources_of(module).items() if key not in code}
            code |= new
            waiting += new.values()

    package = main.removesuffix(path.name)
    data = {package + name: read_data(path.parent / name) for name in _named_files(tree, path.parent)}
    return Program(main, code, data, tuple(imported_digests(elsewhere)), root if package else path.parent, place)


def module_name(file: str) -> str:
    """Return the dotted name that imports one of a program's files."""
    return file.rpartition(".")[0].removesuffix("/__init__").replace(".", "_").replace("/", ".")


def _read_source(path: Path) -> str:
    """Return a Python file's text in its declared encoding. Refuse one that is too large or cannot be decoded."""
    with within(path):
        raw = files.read_bytes(path, limits.SOURCE_BYTES)
        try:
            return decode_source(raw)
        except (SyntaxError, UnicodeError):
            raise UserError("is not Python source in UTF-8. Save it as UTF-8.") from None


def _above_packages(folder: Path) -> Path:
    """Return the nearest folder, from this one upwards, that is not a package."""
    while (folder / "__init__.py").is_file() and folder != folder.parent:
        folder = folder.parent
    return folder


def _locate(name: str, main: Path, root: Path) -> Path | None:
    """Return the user's own file or folder that `import name` means, or None if it means no module near `main`."""
    if name in sys.stdlib_module_names:
        return None
    installed = _is_installed(name)
    # Collections often keep shared modules one folder up, and are run from there.
    folders = [main.parent, root] if installed else [main.parent, root, main.parent.parent]
    for folder in folders:
        module, package = folder / f"{name}.py", folder / name
        if (package / "__init__.py").is_file():
            return package
        if module.is_file() and module != main:  # a wrapper often has the name of the library that it wraps
            return module
        if package.is_dir() and not installed:
            return package
    return None


def _is_installed(name: str) -> bool:
    """Return whether Python can import the module, other than from the folder in which it was started."""
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        return False
    place = Path(spec.origin).parent
    return Path.cwd() != (place.parent if spec.submodule_search_locations else place)


def _sources_of(place: Path) -> dict[str, str]:
    """Return the source of one module, or of all modules in a package, keyed by path from the folder above."""
    paths = sorted(place.rglob("*.py")) if place.is_dir() else [place]
    return {path.relative_to(place.parent).as_posix(): _read_source(path) for path in paths}


def _named_files(tree: ast.AST, folder: Path) -> Iterator[str]:
    """Yield the files in the folder whose names stand in the source as strings, such as a table of constants."""
    strings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    with suppress(PermissionError):
        for path in sorted(folder.iterdir()):
            if path.name in strings and path.suffix != ".py" and path.is_file():
                yield path.name

"""The user's own modules that an optimizer imports. Editing one of them must rerun it too."""

import ast
import site
import sysconfig
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from nnbench import files


def imported_digests(source: str | bytes) -> list[str]:
    """Of each source file outside Python's own folders that `source` imports, directly or through others."""
    found: dict[Path, bytes] = {}
    waiting = [source]
    while waiting:
        for name in _imported_names(waiting.pop()):
            for path in set(_own_files(name)) - found.keys():
                found[path] = path.read_bytes()
                waiting.append(found[path])
    return sorted(files.digest(text.hex()) for text in found.values())


def _imported_names(source: str | bytes) -> set[str]:
    names = []
    with suppress(SyntaxError, ValueError):  # importing it will say so
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.append(node.module)
    return {name.partition(".")[0] for name in names} - {"nnbench", "__main__"}


def _own_files(name: str) -> list[Path]:
    spec = find_spec(name)
    if spec is None:
        return []
    installed = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    places = [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""]]
    own = [place for place in places if not any(place.is_relative_to(folder) for folder in installed)]
    return [path for place in own for path in (place, *place.rglob("*.py")) if path.suffix == ".py"]

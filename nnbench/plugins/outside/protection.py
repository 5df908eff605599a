"""Keeps a user's Python function from changing the user's files, although it runs in their folder.

A study calls the function hundreds of times, and several at once. Its logs must not replace those of the author's own
runs. This module runs in the function's interpreter.
"""

import builtins
import io
import os
import shutil
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any


def protect(written: Path) -> None:
    """Send what this process writes by a relative path or below its working folder into the folder `written`.

    Requests to delete or move such files are ignored.
    """
    usual_open = io.open

    def is_users(path: Any) -> bool:
        if not isinstance(path, str | os.PathLike):
            return False
        whole = Path(os.path.abspath(path))  # noqa: PTH100 - it also resolves `..`
        is_near = not Path(path).is_absolute() or whole.is_relative_to(Path.cwd())
        return is_near and not whole.is_relative_to(written.parent)

    def redirected_open(file: Any, mode: str = "r", *others: Any, **options: Any) -> Any:
        if is_users(file):
            stand_in = written / sha256(os.fsencode(os.path.abspath(file))).hexdigest()  # noqa: PTH100
            if set(mode) & set("wax+") or stand_in.exists():
                file = stand_in
        return usual_open(file, mode, *others, **options)

    def sparing(action: Callable[..., Any]) -> Callable[..., Any]:
        return lambda path, *others, **options: None if is_users(path) else action(path, *others, **options)

    vars(builtins)["open"] = vars(io)["open"] = redirected_open
    for module, names in ((os, ("remove", "unlink", "rename", "replace")), (shutil, ("rmtree", "move"))):
        vars(module).update({name: sparing(getattr(module, name)) for name in names})

"""Keeps a user's Python function from changing the user's files, although it runs in their folder.

A study calls the function hundreds of times, and several at once. Its logs must not replace those of the author's own
runs. This module runs in the function's interpreter.
"""

import builtins
import io
import os
import shutil
import sys
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

OWN_FOLDER = "NNBENCH_OWN_FOLDER"  # this variable names the function's folder, which it may leave


def protect(written: Path) -> None:
    """Send what this process writes by a relative path, or below its own or its working folder, into `written`.

    Requests to delete or move such files are ignored. Call it before NumPy is imported, which keeps hold of `open`.
    """
    usual_open = io.open

    def is_users(path: Any) -> bool:
        if not isinstance(path, str | os.PathLike):
            return False
        whole = Path(os.path.abspath(path))  # noqa: PTH100 - it also resolves `..`
        near = Path.cwd(), Path(os.environ.get(OWN_FOLDER, written))
        is_near = not Path(path).is_absolute() or any(map(whole.is_relative_to, near))
        return is_near and path != os.devnull and not whole.is_relative_to(written.parent)

    def stand_in(path: Any, *, to_write: bool = False) -> Any:
        """Return the path to use in place of this one: its own, unless the function writes or has written it."""
        if not is_users(path):
            return path
        other = written / sha256(os.fsencode(os.path.abspath(path))).hexdigest()  # noqa: PTH100
        return other if to_write or os.access(other, os.F_OK) else path

    def redirected_open(file: Any, mode: str = "r", *others: Any, **options: Any) -> Any:
        file = stand_in(file, to_write=bool(set(mode) & set("wax+")))
        return usual_open(file, mode, *others, **options)

    def removing(action: Callable[..., Any]) -> Callable[..., Any]:
        def remove(path: Any, *others: Any, **options: Any) -> Any:
            return None if is_users(stand_in(path)) else action(stand_in(path), *others, **options)

        return remove

    def moving(action: Callable[..., Any]) -> Callable[..., Any]:
        def move(source: Any, target: Any, *others: Any, **options: Any) -> Any:
            if is_users(stand_in(source)):
                return None
            return action(stand_in(source), stand_in(target, to_write=True), *others, **options)

        return move

    def following(test: Callable[[Any], bool]) -> Callable[[Any], bool]:
        return lambda path: test(stand_in(path))

    def refuse_other_writes(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR) and is_users(arguments[0]):
            raise PermissionError(f"nnbench cannot write {arguments[0]} elsewhere, and leaves your folder as it is")

    sys.addaudithook(refuse_other_writes)
    vars(builtins)["open"] = vars(io)["open"] = redirected_open
    for name in ("exists", "isfile"):
        vars(os.path)[name] = following(getattr(os.path, name))
    vars(os).update(remove=removing(os.remove), unlink=removing(os.unlink))
    vars(os).update(rename=moving(os.rename), replace=moving(os.replace))
    vars(shutil).update(rmtree=removing(shutil.rmtree), move=moving(shutil.move))

"""Keeps a user's Python function from changing the user's files, although it runs in their folder.

A study calls the function hundreds of times, and several at once. Its logs must not replace those of the author's own
runs. So a run gets its own version of each file that it writes, moves or deletes, and from then on sees only that.
This module runs in the function's interpreter. The scripts in `octave/` do the same for MATLAB files.
"""

import builtins
import io
import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

OWN_FOLDER = "NNBENCH_OWN_FOLDER"  # this variable names the function's folder, which it may leave
WRITTEN = "written"  # the folder for a run's own versions, below the interpreter's temporary one

_open, _remove, _remove_tree = io.open, os.remove, shutil.rmtree
# These take the path of a file that exists already. On Windows, those of os.path do not go through `stat`.
_ON_A_FILE = {os: ("stat", "lstat", "utime", "chmod", "listxattr"), os.path: ("exists", "isfile")}


class _Versions:
    """The run's own versions of the user's files. Each has a folder, which is empty once the run has deleted it."""

    def __init__(self, written: Path) -> None:
        self._written = written

    def is_users(self, path: Any) -> bool:
        """Return whether the path is relative, or lies below the function's own folder or its working folder."""
        if not isinstance(path, str | os.PathLike):
            return False
        whole = Path(os.path.abspath(path))  # noqa: PTH100 - it also resolves `..`
        near = Path.cwd(), Path(os.environ.get(OWN_FOLDER, self._written))
        is_near = not Path(path).is_absolute() or any(map(whole.is_relative_to, near))
        return is_near and path != os.devnull and not whole.is_relative_to(self._written.parent)

    def _place(self, path: Any) -> Path:
        """Return where the run's own version of the file lies, if it has one."""
        return self._written / sha256(os.fsencode(os.path.abspath(path))).hexdigest() / "file"  # noqa: PTH100

    def seen(self, path: Any) -> Any:
        """Return the file that the run sees under this path: its own version, or else the user's."""
        is_changed = isinstance(path, str | os.PathLike) and os.access(self._place(path).parent, os.F_OK)
        return self._place(path) if is_changed else path

    def to_change(self, path: Any, *, keeps_content: bool = False) -> Any:
        """Return the file to change in place of this one."""
        if self.is_users(path) and self.seen(path) is path:
            self._place(path).parent.mkdir()
            if keeps_content:
                with suppress(FileNotFoundError), _open(path, "rb") as original:
                    self._place(path).write_bytes(original.read())
        return self.seen(path)

    def open(self, file: Any, mode: str = "r", *others: Any, **options: Any) -> Any:
        """Stand in for `open`."""
        file = self.to_change(file, keeps_content="w" not in mode) if set(mode) & set("wax+") else self.seen(file)
        return _open(file, mode, *others, **options)

    def remove(self, path: Any, **options: Any) -> None:
        """Stand in for `os.remove`. A path from a folder's descriptor comes from the removal of some other tree."""
        if options.get("dir_fd") is not None:
            _remove(path, **options)
        else:
            _remove(self.to_change(path, keeps_content=True))

    def remove_tree(self, folder: Any, *others: Any, **options: Any) -> None:
        """Stand in for `shutil.rmtree`. Of a user's folder, it hides the files."""
        if not self.is_users(folder):
            _remove_tree(folder, *others, **options)
        for file in filter(Path.is_file, Path(folder).rglob("*")):
            self.to_change(file).unlink(missing_ok=True)

    def move(self, source: Any, target: Any, *_: Any, **__: Any) -> Any:
        """Stand in for `os.rename`, `os.replace` and `shutil.move`, if a user's file is moved or replaced."""
        target = shutil.copy(source, target)
        self.remove(source)
        return target


def protect(written: Path) -> None:
    """Make this process keep its own versions of the user's files in the folder `written`.

    Call it before NumPy is imported, which keeps hold of `open`.
    """
    versions = _Versions(written)

    def as_seen(action: Callable[..., Any]) -> Callable[..., Any]:
        return lambda path, *others, **options: action(versions.seen(path), *others, **options)

    def moving(action: Callable[..., Any]) -> Callable[..., Any]:
        def move(source: Any, target: Any, *others: Any, **options: Any) -> Any:
            is_users = versions.is_users(source) or versions.is_users(target)
            return (versions.move if is_users else action)(source, target, *others, **options)

        return move

    def refuse_other_writes(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR) and versions.is_users(arguments[0]):
            raise PermissionError(f"nnbench cannot write {arguments[0]} elsewhere, and leaves your folder as it is")

    sys.addaudithook(refuse_other_writes)
    vars(builtins)["open"] = vars(io)["open"] = versions.open
    for module, names in _ON_A_FILE.items():
        vars(module).update({name: as_seen(getattr(module, name)) for name in names if hasattr(module, name)})
    vars(os).update(remove=versions.remove, unlink=versions.remove)
    vars(os).update(rename=moving(os.rename), replace=moving(os.replace))
    vars(shutil).update(rmtree=versions.remove_tree, move=moving(shutil.move))

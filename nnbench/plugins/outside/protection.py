"""Makes Python's file functions use a run's own versions of the user's files. It runs in the function's interpreter."""

import builtins
import io
import os
import shutil
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nnbench.plugins.outside.own_versions import OwnVersions
from nnbench.user_reads import LIBRARY_FOLDERS

Action = Callable[..., Any]

# On Windows, the functions of os.path do not go through `stat`.
_LOOKING = {
    os: ("stat", "lstat", "access", "listdir", "scandir", "chdir", "listxattr"),
    os.path: ("exists", "isfile", "isdir"),
}
_CHANGING = {os: ("rmdir", "utime", "chmod", "truncate")}
_REMOVING = {os: ("remove", "unlink"), shutil: ("rmtree",)}
_KEYWORDS = ("path", "src"), ("dst",)  # under which the first and the second path may be passed
_WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT


class Protection:
    """Replaces the file functions of this process. Make it before NumPy is imported, which keeps hold of `open`."""

    def __init__(self) -> None:
        self.versions: OwnVersions | None = None  # of the present run
        for table, wrap in ((_LOOKING, self._seen), (_CHANGING, self._kept), (_REMOVING, self._emptied)):
            for module, names in table.items():
                present = [name for name in names if hasattr(module, name)]
                vars(module).update({name: _on_paths(getattr(module, name), wrap) for name in present})
        vars(os).update(
            {name: _on_paths(getattr(os, name), self._kept, self._emptied) for name in ("rename", "replace")}
        )
        vars(os).update(mkdir=_on_paths(os.mkdir, self._new), open=self._opening(os.open))
        vars(builtins)["open"] = vars(io)["open"] = self._opening(io.open)
        vars(shutil)["copy2"] = shutil.copy  # on Windows it would go past `open`
        sys.addaudithook(self._refuse_other_writes)

    def _seen(self, name: str) -> str:
        return self.versions.seen(name, Path.cwd()) if self.versions else name

    def _kept(self, name: str) -> str:
        """Return the run's own version, with the content of the user's."""
        return self.versions.to_change(name, Path.cwd(), keeps_content=True) if self.versions else name

    def _emptied(self, name: str) -> str:
        """Return the run's own version of something that it is about to remove or replace."""
        return self.versions.to_change(name, Path.cwd(), keeps_content=False) if self.versions else name

    def _new(self, name: str) -> str:
        """Return where to make a folder. If it exists, the attempt is left to fail there."""
        return self._seen(name) if Path(name).exists() else self._emptied(name)

    def _opening(self, usual_open: Action) -> Action:
        """Return a stand-in for `open`, which takes a mode, or for `os.open`, which takes flags."""

        to_read, to_add, to_replace = (_on_paths(usual_open, each) for each in (self._seen, self._kept, self._emptied))

        def stand_in(file: Any, *others: Any, **options: Any) -> Any:
            how = others[0] if others else options.get("flags", options.get("mode", "r"))
            writes = how & _WRITES if isinstance(how, int) else set(how) & set("wax+")
            empties = how & os.O_TRUNC if isinstance(how, int) else "w" in how
            if not writes or (_is_path(file) and Path(os.fsdecode(file)).is_dir()):  # tempfile opens a folder
                return to_read(file, *others, **options)
            return (to_replace if empties else to_add)(file, *others, **options)

        return stand_in

    def _refuse_other_writes(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Stop a write to a user's file by a function that was not replaced, and a program that would be misled."""
        if event in ("subprocess.Popen", "os.system") and self.versions and _is_started_by_user():
            self.versions.check_other_program()
        if event == "open" and self.versions and _is_path(arguments[0]) and arguments[2] & _WRITES:
            name, working = os.fsdecode(arguments[0]), Path.cwd()
            is_real = self.versions.original(name, working) == Path(os.path.normpath(working / name))
            if is_real and self.versions.is_users(name, working) and not Path(name).is_dir():
                raise PermissionError(f"nnbench cannot write {name} elsewhere, and leaves your folder as it is")


def _on_paths(action: Action, *translations: Callable[[str], str]) -> Action:
    """Return the action with its first arguments translated. Names within a folder's descriptor are left alone."""

    def translated(*arguments: Any, **options: Any) -> Any:
        paths = list(arguments)
        for keys in _KEYWORDS[len(paths) : len(translations)]:
            paths += [options.pop(key) for key in keys if key in options]
        if not any(key.endswith("dir_fd") and value is not None for key, value in options.items()):
            for place, (path, translate) in enumerate(zip(paths, translations, strict=False)):
                if _is_path(path) and (other := translate(name := os.fsdecode(path))) != name:
                    paths[place] = other
        return action(*paths, **options)

    return translated


def _is_started_by_user() -> bool:
    """Return whether the program that is about to start was asked for by the user's code, and not by a library."""
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe(2)))
    return not next(file for file in files if Path(file).name != "subprocess.py").startswith(LIBRARY_FOLDERS)


def _is_path(value: Any) -> bool:
    return isinstance(value, str | bytes | os.PathLike)

"""Gives a run its own version of each file or folder of the user's that it changes.

A study calls a user's function hundreds of times, and several at once. Its logs must not replace those of the author's
own runs, and no run may find what another has left. This module uses only the standard library, because the
interpreter of a user's Python function imports it too.
"""

import os
import shutil
import stat
from contextlib import suppress
from itertools import count
from pathlib import Path

WRITTEN = "written"  # the folder for a run's own versions, below the interpreter's temporary one


_stat = os.stat  # protection.py replaces it by one that answers for the run's own versions


class OwnVersions:
    """Tells where a name leads in one run. `working` is always the folder in which that run works at the moment."""

    def __init__(self, written: Path, own_folder: Path) -> None:
        """Begin with no versions. They go into the empty folder `written`, and `own_folder` is the function's."""
        self._written, self._own_folder = written, own_folder
        self._versions: dict[Path, Path] = {}  # by the user's path; one that does not exist was deleted by the run
        self._originals: dict[Path, Path] = {}  # the other way round
        self._numbers = count()

    def original(self, name: str, working: Path) -> Path:
        """Return the absolute path that the name would have without nnbench."""
        return Path(os.path.normpath(_redirected(working / name, self._originals)))

    def is_users(self, name: str, working: Path) -> bool:
        """Return whether the name is relative, or lies below the function's own folder or its working folder."""
        path, near = self.original(name, working), (self.original(".", working), self._own_folder)
        is_near = not Path(name).is_absolute() or any(map(path.is_relative_to, near))
        return is_near and name != os.devnull and not path.is_relative_to(self._written.parent)

    def seen(self, name: str, working: Path) -> str:
        """Return what the run sees under this name: its own version, or else the user's."""
        if not self._versions:
            return name
        path = _redirected(self.original(name, working), self._versions)
        return name if path == working / name else str(path)

    def to_change(self, name: str, working: Path, *, keeps_content: bool) -> str:
        """Return the path to change in place of this one. It is a copy of the user's, with or without its content."""
        path = self.original(name, working)
        if self.is_users(name, working) and _redirected(path, self._versions) == path:
            self._take_over(path, keeps_content)
        return self.seen(name, working)

    def matches(self, pattern: str, working: Path) -> list[Path]:
        """Return the paths that the run sees and that fit a pattern, which may have wildcards in its last part."""
        path = self.original(pattern, working)
        listed = Path(self.seen(str(path.parent), working)).glob(path.name.replace("[", "[[]"))
        names = {each.name for each in listed} | {
            each.name for each in self._versions if each.parent == path.parent and each.match(path.name)
        }
        return [path.with_name(n) for n in sorted(names) if Path(self.seen(str(path.with_name(n)), working)).exists()]

    def check_other_program(self) -> None:
        """Refuse to start a program that would read a file of the user's where the run has its own version."""
        for path in self._versions:
            if _is_file(path):
                raise PermissionError(
                    f"another program would find your {path.name}, and not the one that this run has written. "
                    "Write it into a temporary folder."
                )

    def _take_over(self, path: Path, keeps_content: bool) -> None:
        """Make the run's version of a file or folder. That of a folder takes in the versions of what it holds."""
        version = self._written / str(next(self._numbers)) / path.name
        version.parent.mkdir()
        if path.is_dir():
            inside = {each: self._versions.pop(each) for each in list(self._versions) if each.is_relative_to(path)}

            for earlier in inside.values():
                del self._originals[earlier]

            def changed(folder: str, names: list[str]) -> list[str]:
                return [name for name in names if not keeps_content or Path(folder, name) in inside]

            shutil.copytree(path, version, ignore=changed, copy_function=shutil.copyfile)
            for each, earlier in inside.items():
                if keeps_content and os.access(earlier, os.F_OK):
                    earlier.rename(version / each.relative_to(path))
        elif path.exists():
            version.write_bytes(path.read_bytes() if keeps_content else b"")
        self._versions[path], self._originals[version] = version, path


def _is_file(path: Path) -> bool:
    """Return whether the user has a file there, whatever the run has made of it."""
    with suppress(OSError):
        return stat.S_ISREG(_stat(path).st_mode)
    return False


def _redirected(path: Path, others: dict[Path, Path]) -> Path:
    """Return the path with its nearest part that is a key of `others` replaced by that key's value."""
    for start in (path, *path.parents) if others else ():
        if start in others:
            return others[start] / path.relative_to(start)
    return path

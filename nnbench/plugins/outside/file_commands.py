"""Carries out the file commands of a user's MATLAB function, on the run's own versions of the user's files."""

import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from nnbench.plugins.outside.own_versions import OwnVersions


@dataclass(frozen=True)
class FileCommands:
    """Each public method is a command that a script in `octave/files` sends."""

    versions: OwnVersions
    working: Path
    record: Callable[[Path], None]  # takes each file that the run depends on

    def seen(self, name: str) -> str:
        """Return what the run sees under this name."""
        return self.versions.seen(name, self.working)

    def write(self, name: str) -> str:
        """Return the path to write anew in place of this one."""
        return str(self.working / self.versions.to_change(name, self.working, keeps_content=False))

    def append(self, name: str) -> str:
        """Return the path to add to in place of this one."""
        self._read(name)
        return str(self.working / self.versions.to_change(name, self.working, keeps_content=True))

    def matches(self, pattern: str) -> str:
        """Return the matches of a pattern, a line each, in its own spelling."""
        last = re.split(r"[/\\]", pattern)[-1]
        found = self._matches(pattern) if {"*", "?"} & {*last} else [Path(pattern)]
        return "\n".join(pattern.removesuffix(last) + (last and (each.name or last)) for each in found)

    def start_program(self) -> None:
        """Raise `PermissionError` if another program would not see the files as the run has left them."""
        self.versions.check_other_program()

    def mkdir(self, *parts: str) -> None:
        """Make a folder with its parents. MATLAB also takes the parent and the name apart."""
        path = Path(*parts)
        for folder in (*reversed(path.parents), path):
            if not self._path(folder).is_dir():
                Path(self.write(str(folder))).mkdir()

    def delete(self, *patterns: str) -> None:
        """Delete the files that fit the patterns."""
        for path in (each for pattern in patterns for each in self._matches(pattern)):
            if self._path(path).is_file():
                Path(self.write(str(path))).unlink()

    def rmdir(self, name: str, *flags: str) -> None:
        """Remove an empty folder or, with the flag `s`, any folder."""
        if "s" in flags:
            shutil.rmtree(self.write(name))
        else:
            Path(self.append(name)).rmdir()

    def copyfile(self, pattern: str, target: str, *_: str) -> None:
        """Copy the files or folders that fit the pattern."""
        for source, destination in self._pairs(pattern, target):
            seen = self._read(source)
            if seen.is_dir():
                shutil.copytree(seen, self.append(destination), dirs_exist_ok=True)
            else:
                shutil.copyfile(seen, self.write(destination))

    def movefile(self, pattern: str, target: str, *_: str) -> None:
        """Move or rename the files or folders that fit the pattern."""
        for source, destination in self._pairs(pattern, target):
            shutil.move(self.append(source), self.write(destination))

    def _pairs(self, pattern: str, target: str) -> list[tuple[str, str]]:
        """Return each match with its destination: the target itself, or its name within a target that is a folder."""
        if not (sources := self._matches(pattern)):
            raise FileNotFoundError(f"there is no {pattern}")
        is_folder = self._path(target).is_dir()
        return [(str(source), str(Path(target, source.name)) if is_folder else target) for source in sources]

    def _matches(self, pattern: str) -> list[Path]:
        """Return the matches. Those of a relative pattern stay relative, and so count as the user's."""
        return [Path(pattern).with_name(each.name) for each in self.versions.matches(pattern, self.working)]

    def _read(self, name: str) -> Path:
        """Record that the run depends on a file, or on all that a folder holds, and return where that lies."""
        path = self._path(name)
        for each in (path, *path.rglob("*")):
            self.record(each)
        return path

    def _path(self, name: str | Path) -> Path:
        return self.working / self.seen(str(name))

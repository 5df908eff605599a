"""Makes the temporary copy in which a user's function runs, and maps its paths back to the user's own folders.

A function runs in a copy so that it cannot overwrite the user's files, and so that a worker without them can run it.
What it asks for and the copy lacks is looked up at the same place among the originals.
"""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from nnbench import files, user_reads
from nnbench.plugins.outside.function import UserFunction

_SUBFOLDERS_ON_THE_PATH = ("private/*.m", "[+@]*/**/*.m")


class Copies:
    """The folders that one call of a function works with."""

    def __init__(self, home: Path, function: UserFunction) -> None:
        self._home, self._function = home, function
        self._originals: dict[Path, Path] = {}  # by the parent of each copy
        self._added: list[Path] = []  # the user's folders that the function has put on its path
        self.main = self._copy(function.program.folder, function.program.digest, function.files())

    def find_file(self, path: Path) -> Path:
        """Return the file that the function means to read, and record that the run depends on it."""
        if path.is_relative_to(self._home) and path.is_file():
            return path
        self.record(self.original(path))
        return self.original(path)

    def add_folder(self, path: Path) -> list[Path]:
        """Return what to put on Octave's path for a folder: a copy of its code, and then the original for its data."""
        original = self.original(path)
        if not original.is_dir():
            return [path]
        self._added.append(original)
        sources = [file for pattern in ("*.m", *_SUBFOLDERS_ON_THE_PATH) for file in sorted(original.glob(pattern))]
        code = {file.relative_to(original).as_posix(): self._function.helper(file) for file in sources}
        digest = files.digest([str(original), {name: content.hex() for name, content in code.items()}])
        return [self._copy(original, digest, code), original]

    def record_functions(self, names: Collection[str]) -> None:
        """Record the files in the added folders that hold one of the functions which Octave has loaded."""
        for folder in self._added:
            for file in folder.glob("*.m"):
                if file.stem in names:
                    self.record(file)
            for pattern in _SUBFOLDERS_ON_THE_PATH:
                for file in folder.glob(pattern):
                    self.record(file)

    def record(self, path: Path) -> None:
        """Record that the run depends on a file, unless the digest of the program covers it already."""
        program = self._function.program
        if not path.is_relative_to(self._home) and path not in {program.folder / name for name in program.names}:
            user_reads.add(path)

    def original(self, path: Path) -> Path:
        """Return the user's own file or folder that a path in a copy stands for."""
        for parent, original in self._originals.items():
            if path.is_relative_to(parent):
                path = original.parent / path.relative_to(parent)
                break
        return Path(os.path.normpath(path))

    def _copy(self, original: Path, digest: str, contents: Mapping[str, bytes]) -> Path:
        """Write a copy under its original's name. Each has its own parent, since authors reuse helpers' names."""
        folder = self._home / digest / (original.name or "root")
        if not folder.exists():
            folder.mkdir(parents=True)
            for name, content in contents.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
        self._originals[folder.parent] = original
        return folder

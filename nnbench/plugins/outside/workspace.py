"""Keeps track of the folders and files that one call of a user's function works with.

The function runs in the user's own folder, so it finds helpers and data just as it would without nnbench. Three things
lie in a temporary folder instead: the program's files as they were when the study began, edited copies of other
helpers, and whatever the function writes.
"""

import os
import re
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from nnbench import files, user_reads
from nnbench.errors import UserError, listing
from nnbench.plugins.outside.file_commands import FileCommands
from nnbench.plugins.outside.function import Folders, UserFunction
from nnbench.plugins.outside.matlab_text import for_octave, seeds_itself
from nnbench.plugins.outside.own_versions import WRITTEN, OwnVersions

_CLASS = re.compile(rb"^\s*classdef\b", re.MULTILINE)  # Octave does not tell which classes it has loaded
_IN_SUBFOLDERS = ("private/*.m", "[+@]*/**/*.m")  # Octave finds these too, once their folder is on its path


class EditedHelper(NamedTuple):
    name: str
    original: str
    copy: str


class Workspace:
    def __init__(self, home: Path, function: UserFunction) -> None:
        """Copy the program below `home` unless it is there, and empty the folder for what the function writes."""
        self._home, program = home, function.program
        self._in_program = {program.folder / name for name in (*program.code, *program.data)}  # the originals
        self._entered: dict[Path, None] = {}  # the folders in which Octave may have found functions
        self._working: set[Path] = set()  # those of them in which it has worked
        copy = home / program.digest
        # A cluster's worker may have nothing but the copy.
        working = program.folder if program.folder.is_dir() else copy
        self.folders = Folders(working, copy, home / WRITTEN)
        if not copy.exists():
            _write(copy, function.files(working))
        shutil.rmtree(self.folders.written, ignore_errors=True)  # no run may see what another wrote
        self.folders.written.mkdir(exist_ok=True)
        self._versions, self._program = OwnVersions(self.folders.written, working), program

    def carry_out(self, command: str, working: str, *names: str) -> str:
        """Carry out one of Octave's `FileCommands`, and return its path, the text of its error, or an empty text."""
        try:
            return getattr(FileCommands(self._versions, Path(working), self.record), command)(*names) or ""
        except OSError as error:
            return error.strerror or str(error)

    def must_clear_all(self, cleared: Collection[str]) -> bool:
        """Return whether `clear` names helpers with persistent variables, which Octave resets only all at once."""
        code = {Path(name).stem: text for name, text in self._program.code.items() if name != self._program.main}
        remembering = {name for name, text in code.items() if re.search(r"^[^%\n]*\bpersistent\b", text, re.MULTILINE)}
        if remembering & {*cleared} and (others := remembering - {*cleared}):
            raise UserError(f"`clear` cannot reset one helper without {listing(sorted(others))}. Clear them together.")
        return bool(remembering & {*cleared})

    def record(self, path: Path) -> None:
        """Record that the run depends on a file, unless the digest of the program covers it already."""
        path = Path(os.path.normpath(path))
        if not path.is_relative_to(self._home) and path not in self._in_program:
            user_reads.add(path)

    def work_in(self, folder: Path) -> None:
        """Note Octave's working folder. No edited copy can go before the functions there."""
        self._entered[folder] = None
        self._working.add(folder)

    def enter(self, folder: Path) -> list[EditedHelper]:
        """Note a folder on Octave's path, and return those of its functions that must run edited."""
        self._entered[folder] = None
        originals = {file: file.read_bytes() for file in (*folder.glob("*.m"), *folder.glob("private/*.m"))}
        edited = {file: _edited(source, file) for file, source in originals.items()}
        private = [file for file in originals if file.parent != folder]
        helpers = []
        for file in sorted(originals.keys() - {*private}):
            if any(edited[each] != originals[each] for each in (file, *private)):
                sources = {each.relative_to(folder).as_posix(): edited[each] for each in (file, *private)}
                copy = self._home / files.digest([str(file), [source.hex() for source in sources.values()]])
                if not copy.exists():
                    _write(copy, sources)
                helpers.append(EditedHelper(file.stem, str(file), str(copy / file.name)))
        return helpers

    def functions(self) -> list[str]:
        """Return the names of the .m files in the entered folders, without the main one, which runs from its copy."""
        main = self._program.folder / self._program.main
        return [file.stem for folder in self._entered for file in folder.glob("*.m") if file != main]

    def record_functions(self, loaded: Collection[str]) -> None:
        """Record the files of the functions that Octave has loaded. Classes and those in subfolders all count as used.

        One that has run unedited and seeds the generators raises `UserError`, since all seeds would give the same run.
        """
        for folder in self._entered:
            named = [file for file in folder.glob("*.m") if file.stem in loaded or _CLASS.search(file.read_bytes())]
            namesakes = (folder / f"{name}.m" for name in loaded)  # one that is added later may hide the loaded one
            for file in (*named, *namesakes, *(file for pattern in _IN_SUBFOLDERS for file in folder.glob(pattern))):
                self.record(file)
            for file in named if folder in self._working else ():
                if seeds_itself(file.read_bytes().decode("latin-1")):
                    raise UserError(f"{file} seeds the generators, so all runs would be alike. Remove that line.")


def _edited(source: bytes, file: Path) -> bytes:
    """Return a helper's bytes as Octave is to run them. Latin-1 leaves those of any encoding as they are."""
    return for_octave(source.decode("latin-1"), file).encode("latin-1")


def _write(folder: Path, contents: Mapping[str, bytes]) -> None:
    """Write the files into the folder by their relative paths."""
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)

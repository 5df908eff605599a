"""Holds a user's optimizer as source text. It travels in that form, so a worker needs no access to the file."""

import traceback
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from nnbench import files, limits
from nnbench.errors import UserError, within
from nnbench.search.optimizer import Optimizer

MODULE_PREFIX = "nnbench_plugin_"  # of the modules that hold users' classes and their helpers

_DATA_BYTES = limits.Limit(50_000_000, "bytes in a file that an optimizer reads", "Move it, and give its whole path.")


@dataclass(frozen=True)
class Program:
    """A user's file, with the files beside it that it names. The keys are relative paths with forward slashes."""

    main: str
    code: Mapping[str, str]
    data: Mapping[str, bytes] = field(default_factory=dict)
    elsewhere: tuple[str, ...] = ()  # digests of the user's modules on PYTHONPATH, which do not travel
    folder: Path = Path()  # where the keys start on the user's machine
    place: str = ""  # the file's folder as the config gives it; equal files in two places may find other helpers

    @property
    def source(self) -> str:
        """The text of the main file."""
        return self.code[self.main]

    @cached_property
    def digest(self) -> str:
        """A digest of all its code and data, of the user's modules elsewhere, and of its folder in the config."""
        helpers = {name: text for name, text in self.code.items() if name != self.main}
        data = {name: content.hex() for name, content in self.data.items()}
        return files.digest([self.source, helpers, data, self.elsewhere, self.place])

    def quote(self, file: str, line: int) -> str:
        """Return the file's name with the number and text of a line, to stand before an error's message."""
        place = PurePosixPath(file).name
        keys = [key for key in self.code if f"/{file}".endswith(f"/{key}")]
        lines = self.code[max(keys, key=len)].split("\n") if keys else []
        if not 1 <= line <= len(lines):
            return f"{place}, line {line}" if line > 0 else place
        return f"{place}, line {line}: `{lines[line - 1].strip()}`"


class Plugin(ABC):
    """The file that an algorithm's key `file` names, with the optimizers in it."""

    file: str  # the name alone, for messages

    @property
    @abstractmethod
    def digest(self) -> str:
        """The digest of all the code that its runs depend on."""

    @abstractmethod
    def optimizers(self) -> dict[str, type[Optimizer]]:
        """Return its optimizer classes, keyed by the names that a config can use for them."""

    def versions(self) -> dict[str, str]:
        """Return the versions of the interpreters that have run it, keyed by name, for a run's record."""
        return {}


def read_data(path: Path) -> bytes:
    """Return the bytes of a data file that an optimizer names, or raise `UserError` if it is too large."""
    with within(path):
        return files.read_bytes(path, _DATA_BYTES)


def describe(error: BaseException, user_files: list[str]) -> str:
    """Return the error in one line, led by the last line of the user's own code that it passed through."""
    text = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
    text = text.partition("\n")[0]
    if text.endswith("is read-only"):
        text += ". Change a copy, as in task.best.weights.copy()."
    user_frames = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename in user_files or frame.f_globals.get("__name__", "").startswith(MODULE_PREFIX)
    ]
    if not user_frames:
        return text
    last = traceback.StackSummary.extract(iter(user_frames))[-1]
    return f"{Path(last.filename).name}, line {last.lineno}: `{last.line}`: {text}"

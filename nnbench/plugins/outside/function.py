"""Defines what nnbench needs of a function in a user's file, whatever its language."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, ClassVar

from nnbench.plugins.outside.arguments import Parameter
from nnbench.plugins.source import Program


class Shape(StrEnum):
    """How the bounds are passed. Functions differ in what they expect, and none says so."""

    NUMBER = "number"  # one for all variables
    ROW = "row"  # in Python, a list
    COLUMN = "column"  # MATLAB only
    ARRAY = "array"  # Python only
    PAIRS = "pairs"  # a (low, high) for each variable, where one argument takes both


class _Objective:
    """Stands for `fobj` among the values of a call."""


OBJECTIVE = _Objective()


@dataclass(frozen=True)
class Call:
    """The arguments and the seed of one call of a user's function."""

    values: Sequence[tuple[str, Any]]  # each parameter's name and value, in order; None leaves an optional one out
    dimensions: int
    seed: int
    by_columns: bool  # how to read a square matrix of points


@dataclass(frozen=True)
class Folders:
    """Where a call takes place."""

    working: Path  # the user's own folder
    copy: Path  # of the program's files
    written: Path  # takes the files that the function writes

    def as_text(self) -> dict[str, str]:
        """Return the paths as strings, under the keys `working`, `copy` and `written`."""
        return {name: str(path) for name, path in vars(self).items()}


@dataclass(frozen=True)
class UserFunction(ABC):
    """A function in a user's file. Each language has a subclass, which knows how to start its interpreter."""

    file: str  # as the user named it, without folders
    program: Program
    name: str
    parameters: tuple[Parameter, ...]
    takes_more: bool  # it ends in varargin or **kwargs
    body: str  # its text

    shapes: ClassVar[tuple[Shape, ...]]  # of separate bounds, in the order in which they are tried
    interpreter: ClassVar[str]  # the name, for messages

    @abstractmethod
    def prepare_interpreter(self, home: Path) -> list[str]:
        """Write what the interpreter needs into the folder `home`, and return the command that starts it there."""

    @abstractmethod
    def files(self, folder: Path) -> dict[str, bytes]:
        """Return the program's files by relative path, as the interpreter is to read them when it works in `folder`."""

    @abstractmethod
    def request(self, folders: Folders, call: Call) -> str:
        """Return the message, in ASCII, that makes the interpreter call the function."""

    def can_skip(self, parameter: Parameter) -> bool:
        """Return whether an optional parameter keeps its default when a later one is passed."""
        return True

    def explain(self, message: str) -> str:
        """Return the interpreter's message for an error, with advice where there is any."""
        return message

"""Calls users' Python functions for nnbench, in a process of its own. interpreter.py describes the messages."""

import importlib
import inspect
import json
import os
import platform
import random
import sys
import traceback
import warnings
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable
from importlib.machinery import SOURCE_SUFFIXES, FileFinder, SourceFileLoader
from math import ceil, isnan
from pathlib import Path
from types import ModuleType
from typing import Any

sys.path.insert(0, sys.argv[1])  # nnbench may run from a folder in which it is not installed
from nnbench import user_reads
from nnbench.plugins.outside.own_versions import OwnVersions
from nnbench.plugins.outside.protection import Protection

_PROTECTION = Protection()
import numpy as np  # noqa: E402

_USUAL_HOOKS = sys.path_hooks[:]


class Stop(BaseException):
    """The task has ended the run."""


class Channel:
    """Private copies of the standard streams, which the user's code can neither read nor redirect."""

    def __init__(self) -> None:
        """Duplicate the standard input and error for private use, and point the standard input at the null device."""
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(2), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def send(self, kind: bytes, content: bytes = b"") -> None:
        """Write one marked line to nnbench at once: the letter `kind`, and then the content."""
        self._output.write(b"\n\x02" + kind + content + b"\n")
        self._output.flush()

    def report(self, reads: user_reads.Reads) -> None:
        """Tell nnbench of the files that the run has read so far."""
        for path in reads.digests:
            self.send(b"O", str(path).encode().hex().encode())

    def receive(self, length: int) -> bytes:
        """Return the next `length` bytes from nnbench. If the input has ended, exit the process at once."""
        content = self._input.read(length)
        if len(content) < length:  # nnbench has ended
            os._exit(0)
        return content


class Seeding:
    """Makes the generators follow the run's seed, also where the user's code seeds them itself."""

    def __init__(self) -> None:
        """Patch `random` and `numpy.random`, so that `seed` does nothing and new generators follow the run."""
        self._seeders: list[Callable[[int], None]] = [random.seed, np.random.seed]
        self._new_generator = np.random.default_rng
        for name in ("RandomState", "PCG64", "MT19937", "Philox", "SFC64"):
            vars(np.random)[name] = self._following_the_run(getattr(np.random, name))
        vars(random)["Random"] = self._following_the_run(random.Random)
        self._sequence = np.random.SeedSequence(0)
        vars(random)["seed"] = vars(np.random)["seed"] = lambda *_, **__: None
        vars(np.random)["default_rng"] = self._default_rng

    def start(self, seed: int) -> None:
        """Seed the global generators, and the sequence that new generators take their seeds from."""
        for seeder in self._seeders:
            seeder(seed)
        self._sequence = np.random.SeedSequence(seed)

    def _following_the_run(self, generator: type) -> type:
        """Return a stand-in for a class of generators, which takes its seed from the run and not from its caller."""
        seeding = self

        class StandIn(type):
            def __call__(cls, seed: object = None) -> Any:
                is_fixed = not isinstance(seed, np.random.BitGenerator)  # such a one follows the run already
                return generator(int(seeding._sequence.spawn(1)[0].generate_state(1)[0]) if is_fixed else seed)

            def __instancecheck__(cls, instance: object) -> bool:
                return isinstance(instance, generator)

        return StandIn(generator.__name__, (generator,), {})

    def _default_rng(self, seed: object = None) -> np.random.Generator:
        """Stand in for NumPy's `default_rng`: pass a generator through, and else seed a new one from the run."""
        return seed if isinstance(seed, np.random.Generator) else self._new_generator(self._sequence.spawn(1)[0])


def objective_of(channel: Channel, dimensions: int) -> Callable[..., Any]:
    """Return the objective to pass to the user's function. It sends each point to nnbench and waits for its loss."""

    def objective(x: Any, *_: object, **__: object) -> Any:
        points = np.asarray(np.real(x), dtype=float)
        is_one = points.size == dimensions and (points.ndim != 2 or points.shape[0] > 1)  # a vector or a column
        if not is_one and (points.ndim != 2 or points.shape[1] != dimensions):
            raise ValueError(
                f"the objective got an array of shape {points.shape}, but a point has {dimensions} numbers. "
                "Is `arguments` right?"
            )
        count = points.size // dimensions
        if not count:
            return np.empty(0)
        channel.send(b"R", b2a_base64(points.tobytes(), newline=False))
        losses = np.frombuffer(a2b_base64(channel.receive(4 * ceil(8 * count / 3))))
        if isnan(losses[0]):
            with user_reads.recording() as reads:
                channel.report(reads)  # now, as a function that catches the stop gets killed
            raise Stop
        return losses[0] if is_one else losses.copy()

    return objective


class Copy:
    """Imports the program's modules from their copy, but lets them believe that they lie in the working folder."""

    def __init__(self, folder: Path, working: Path) -> None:
        """Keep the `folder` that holds the copy, and the `working` folder in which its modules seem to lie."""
        self._folder, self._working = folder, working

    def finder(self, entry: str) -> FileFinder:
        """Return the finder of the modules in an entry of `sys.path`, as `sys.path_hooks` asks."""
        folder, working = self._folder, self._working
        if not Path(entry).is_relative_to(folder):
            raise ImportError

        class Loader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                module.__file__ = str(working / Path(self.path).relative_to(folder))
                super().exec_module(module)

        return FileFinder(entry, (Loader, SOURCE_SUFFIXES))

    def import_main(self, main: str) -> ModuleType:
        """Run and return the main file from the copy: within its package, or else as module `users_function`."""
        if "/" in main:  # it is part of a package
            return importlib.import_module(main.removesuffix(".py").removesuffix("/__init__").replace("/", "."))
        # Not under its own name, which may be that of a library that it imports.
        module = sys.modules["users_function"] = ModuleType("users_function")
        module.__file__ = str(self._working / main)
        exec(compile((self._folder / main).read_bytes(), self._folder / main, "exec"), vars(module))
        return module


def call(request: dict[str, Any], folder: Path, channel: Channel, seeding: Seeding) -> None:
    """Import the user's function from its copy in `folder`, and call it with the arguments of the request.

    This changes the working folder to that of the user's file, replaces `sys.path` and its hooks, and seeds the
    generators. What the function returns is ignored.
    """
    working = Path(request["working"])
    copy, _PROTECTION.versions = Copy(folder, working), OwnVersions(Path(request["written"]), working)
    os.chdir((working / request["main"]).parent)
    sys.path_hooks[:] = [copy.finder, *_USUAL_HOOKS]
    sys.path_importer_cache.clear()
    sys.path[:] = [str(folder), *request["path"], str(working)]
    seeding.start(request["seed"])
    function = getattr(copy.import_main(request["main"]), request["name"])
    values = request["plain"] | {name: np.array(value) for name, value in request["arrays"].items()}
    values[request["objective"]] = objective_of(channel, request["dimensions"])
    by_place = [
        values.pop(parameter.name, parameter.default)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.kind is parameter.POSITIONAL_ONLY
    ]
    seeding.start(request["seed"])  # a library may draw numbers when it is first imported
    function(*by_place, **values)


def describe(error: BaseException, folder: Path) -> bytes:
    """Return the content of an error message: the user's file, the line and the error's text, with tabs between.

    The line is the last of the user's code that the error passed through.
    """
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    text = str(error)
    if isinstance(error, SyntaxError) and error.filename:
        places, text = [*places, (error.filename, error.lineno)], error.msg
    in_copy = [(Path(file).relative_to(folder), line) for file, line in places if Path(file).is_relative_to(folder)]
    file, line = in_copy[-1] if in_copy else ("", 0)
    return f"{file}\t{line or 0}\t{type(error).__name__}: {' '.join(text.split())}".encode(errors="replace")


def serve() -> None:
    """Answer requests, one after the other, until nnbench closes the standard input."""
    channel, seeding = Channel(), Seeding()
    warnings.simplefilter("ignore")
    channel.send(b"D", platform.python_version().encode())
    while True:
        request = json.loads(channel.receive(int(channel.receive(10))))
        folder, ending = Path(request["copy"]), (b"D", b"")
        with user_reads.recording(of_all_code=True) as reads:
            try:
                call(request, folder, channel, seeding)
            except Stop:
                pass
            except (Exception, SystemExit) as error:
                ending = b"E", describe(error, folder)
        os.chdir(folder)  # the run may have ended in a folder of its own, which is about to go
        channel.report(reads)
        channel.send(*ending)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")


if __name__ == "__main__":
    serve()

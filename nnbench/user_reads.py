"""Records which files a user's code reads during a run, so that a change to one of them repeats the run.

This module uses only the standard library, because the interpreter of a user's Python function imports it too.
"""

import hashlib
import linecache
import os
import site
import sys
import sysconfig
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any

_NNBENCH = str(Path(__file__).parent) + os.sep
LIBRARY_FOLDERS = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
_INSTALLED = (*LIBRARY_FOLDERS, _NNBENCH)
_NO_FILES = ("/proc/", "/sys/", "/dev/")
# Python's audit events whose first argument is a path.
_USES_A_FILE = ("open", "os.listdir", "os.scandir", "sqlite3.connect", "ctypes.dlopen")


@dataclass
class Reads:
    """The files that one run has read, and the digest of each at the time when it was first opened."""

    digests: dict[Path, str] = field(default_factory=dict)
    written: set[Path] = field(default_factory=set)
    of_all_code: bool = False  # else only of the user's code


_recording: Reads | None = None


@contextmanager
def recording(*, of_all_code: bool = False) -> Iterator[Reads]:
    """Record what the user's code reads and imports in this block.

    The user's modules are forgotten at the end, so that the next run imports them anew and is recorded too.
    `of_all_code` suits a process that runs nothing but the user's code.
    """
    global _recording
    if _recording:
        yield _recording
        return
    _listen()
    linecache.clearcache()  # it would hand this run a file's lines without opening it
    _recording, modules = Reads(of_all_code=of_all_code), set(sys.modules)
    search_path, dont_write_bytecode = sys.path[:], sys.dont_write_bytecode
    sys.dont_write_bytecode = True  # Python would take the cached code for an edit that is made in the same second
    try:
        yield _recording
    finally:
        _forget_user_modules(set(sys.modules) - modules, [folder for folder in sys.path if folder not in search_path])
        _recording = None
        sys.path[:], sys.dont_write_bytecode = search_path, dont_write_bytecode


def add(path: Path) -> None:
    """Record that the current run depends on a file. A file that the run has written itself does not count."""
    if _recording and path not in _recording.digests and path not in _recording.written:
        _recording.digests[path] = ""  # taking the digest opens the file again
        _recording.digests[path] = _digest(path)


def are_unchanged(digests: Mapping[str, str]) -> bool:
    """Return whether each of these files still has its digest. A path starts at the current folder."""
    return all(_digest(Path(name).absolute()) == digest for name, digest in digests.items())


def _digest(path: Path) -> str:
    """Return the digest of a file's bytes or of a folder's names, or an empty text if there is no such thing."""
    with suppress(OSError, ValueError):
        if path.is_dir():
            return hashlib.sha256(repr(sorted(entry.name for entry in path.iterdir())).encode()).hexdigest()[:20]
        if path.is_file():
            status = path.stat()
            return _digest_of_version(path, status.st_mtime_ns, status.st_ctime_ns, status.st_size)
    return ""


@lru_cache(maxsize=4096)
def _digest_of_version(path: Path, *_: int) -> str:
    """Return a short SHA-256 of a file's bytes. The other arguments, its times and size, only key the cache."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:20]


@cache
def _listen() -> None:
    """Install, once in a process, the audit hook that notices which files are used."""
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    """Record the file of an audit event as read or written, if the user's code uses it during a recording."""
    if not _recording or event not in _USES_A_FILE or not isinstance(arguments[0], str | bytes | os.PathLike):
        return
    name = os.path.abspath(os.fsdecode(arguments[0]))  # noqa: PTH100 - it also resolves `..`
    if "__pycache__" in name:  # an import that finds cached code does not open the source
        with suppress(ValueError):
            name = source_from_cache(name)
    if name.startswith(_INSTALLED + _NO_FILES) or "__pycache__" in name:
        return
    if not (_recording.of_all_code or _is_for_user(sys._getframe(1))):
        return
    if event != "open" and sys._getframe(1).f_code.co_filename.startswith("<frozen importlib"):
        return  # an import only looks through the folder
    if event == "open" and arguments[2] & (os.O_WRONLY | os.O_TRUNC | os.O_CREAT):
        _recording.written.add(Path(name))
    else:
        add(Path(name))


def _is_for_user(frame: FrameType | None) -> bool:
    """Return whether the nearest caller that is no installed library is the user's code, and not nnbench's.

    A thread that runs only a library's code was started by the user's, since nnbench's threads run its own.
    """
    while frame and not frame.f_code.co_filename.startswith(_NNBENCH):
        if not frame.f_code.co_filename.startswith((*_INSTALLED, "<")):
            return True
        frame = frame.f_back
    return frame is None and threading.current_thread() is not threading.main_thread()


def _forget_user_modules(names: set[str], added_folders: list[str]) -> None:
    """Record and forget those of the modules that are the user's own source files or folders.

    A namesake in one of the folders that the code has added to the search path counts too, even if there is none yet.
    """
    forgotten = []
    for name in names:
        spec = getattr(sys.modules[name], "__spec__", None)
        if spec is None:
            continue
        places = [spec.origin] if spec.origin else list(spec.submodule_search_locations or ())
        if spec.has_location and not places[0].startswith(_INSTALLED):
            add(Path(places[0]))
            for folder in added_folders:
                add(Path(os.path.abspath(folder), f"{name}.py"))  # noqa: PTH100 - it also resolves `..`
        is_source = not spec.origin or spec.origin.endswith(".py")
        if is_source and any(not place.startswith(_INSTALLED) for place in places):
            forgotten.append(name)
    for name in forgotten:
        del sys.modules[name]

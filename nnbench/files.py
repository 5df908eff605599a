"""Reads files, writes them whole or not at all, and makes file names that every system accepts."""

import errno
import hashlib
import json
import os
import re
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from nnbench.errors import UserError
from nnbench.limits import Limit

FORMAT = 4  # of studies, records and models
PARTIAL = ".*.nnbench-part"  # the names of files that are being written

_PAUSES = (0.01, 0.05, 0.1, 0.25, 0.5, 1.0)  # seconds between the attempts to move a file
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def resolve(folder: Path, name: str) -> Path:
    """Return the path of the file `name`, starting from `folder`.

    Backslashes separate folders on every system, so that a config written on Windows runs anywhere.
    """
    if "\0" in name:
        raise UserError(f"{name!r} is no file name. Check it.")
    return folder / name.replace("\\", "/")


def shipped_configs() -> Path:
    """Return the folder of example configs. It is inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parent
    return package / "configs" if (package / "configs").is_dir() else package.parent / "configs"


def way_between(folder: Path, file: Path) -> str:
    """Return the relative path from `folder` to `file`, which still holds when a project is moved as a whole.

    A file on another drive gets its absolute path.
    """
    try:
        return Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return file.resolve().as_posix()


def read_bytes(path: Path, limit: Limit | None = None) -> bytes:
    """Return a file's bytes. Raise UserError if it cannot be read, or is larger than the `limit`."""
    try:
        if limit:
            limit.check(path.stat().st_size)
        return path.read_bytes()
    except FileNotFoundError:
        raise UserError("there is no such file. Check the name and the folder.") from None
    except OSError as error:
        may_be_locked = isinstance(error, PermissionError) and path.is_file()
        mend = "If it is open in Excel, close it there; else name" if may_be_locked else "Name"
        raise UserError(f"cannot be read ({error.strerror}). {mend} a file that you may open.") from None


def read_stored(path: Path) -> dict[str, Any] | None:
    """Return the content of one of nnbench's own JSON files, or None if it is cut short or is something else.

    A file of a newer format than this version reads is refused.
    """
    raw = read_bytes(path)
    try:
        content = from_json(raw)
    except ValueError:
        return None
    if not isinstance(content, dict) or not isinstance(content.get("format"), int):
        return None
    if content["format"] > FORMAT:
        raise UserError(f"has format {content['format']}; this nnbench reads up to {FORMAT}. Upgrade nnbench.")
    return content


def write(path: Path, content: str | bytes) -> None:
    """Write beside the file and rename, so that no reader and no crash meets half a file."""
    partial = path.parent / PARTIAL.replace("*", f"{path.name}.{os.getpid()}")
    try:
        if not path.parent.is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content.encode("utf-8") if isinstance(content, str) else content)
        move(partial, path)
    except BaseException as error:
        with suppress(OSError):
            partial.unlink()
        if isinstance(error, OSError):
            raise cannot_write(path, error) from None
        raise


def move(source: Path, target: Path) -> None:
    """Rename a file, replacing `target`.

    On Windows, a virus scanner or a sync client holds a new file for a moment, so a refusal is tried again.
    """
    for pause in _PAUSES:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


def cannot_write(path: Path, error: OSError) -> UserError:
    """Return the error that tells the user why a file could not be written, and what to do about it."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        mend = "Free some space"
    elif isinstance(error, PermissionError) and path.is_file():
        mend = "If it is open in Excel or a viewer, close it"
    else:
        mend = "Choose a folder that you may write to"
    return UserError(f"cannot write {path} ({error.strerror}). {mend}, then repeat the command.")


def digest(content: object) -> str:
    """Return a short fingerprint of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:20]


def safe_names(labels: list[str]) -> dict[str, str]:
    """Map each label to a part of a file name. The names differ even where the disk ignores letter case."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    encoding = sys.getfilesystemencoding()  # under an ASCII locale, the system can spell no other letter
    for label in dict.fromkeys(labels):
        name = re.sub(r"[^\w-]+", "_", label.encode(encoding, "replace").decode(encoding)).strip("_-")[:32]
        if not name or name.casefold() in taken or _RESERVED_ON_WINDOWS.fullmatch(name):
            name = f"{name}_{digest(label)[:6]}"
        names[label] = name
        taken.add(name.casefold())
    return names

"""The files of a report: written only when they change, and removed when a study no longer makes them."""

import json
import re
from contextlib import suppress
from pathlib import Path

from nnbench import files
from nnbench.errors import UserError

_LEDGER = ".outputs.json"
_OUR_NAME = re.compile(r"((figures|models)/)?\w[\w.-]*")


class Outputs:
    """The ledger lists what nnbench wrote, so that a user's own files in the folder are never touched."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        ledger = files.read_stored(folder / _LEDGER) if (folder / _LEDGER).is_file() else None
        self._before: dict[str, str] = (ledger or {}).get("files", {})
        self._now: dict[str, str] = {}
        self._faults: list[UserError] = []

    def is_current(self, name: str, fingerprint: str) -> bool:
        """Is the file there, whole, and made from the same things? If so it is kept."""
        with suppress(OSError):
            if self._before.get(name) == f"{fingerprint}:{(self.folder / name).stat().st_size}":
                self._now[name] = self._before[name]
        return name in self._now

    def write(self, name: str, content: str | bytes, fingerprint: str = "") -> None:
        """A file that is open in Excel must not keep the others from being written."""
        raw, path = content.encode("utf-8") if isinstance(content, str) else content, self.folder / name
        self._now[name] = ""
        try:
            if not _holds(path, raw):
                files.write(path, raw)
            self._now[name] = f"{fingerprint}:{len(raw)}"
        except UserError as fault:
            self._faults.append(fault)

    def finish(self) -> None:
        for name in self._before.keys() - self._now.keys():
            try:
                if _OUR_NAME.fullmatch(name):
                    self._remove(name)
            except OSError as error:
                self._now[name] = ""
                self._faults.append(files.cannot_write(self.folder / name, error))
        files.write(self.folder / _LEDGER, json.dumps({"format": files.FORMAT, "files": self._now}))
        if self._faults:
            others = f" The same holds for {len(self._faults) - 1} more." if len(self._faults) > 1 else ""
            raise UserError(f"{self._faults[0]}{others} All runs are stored, and will not be trained again.")

    def _remove(self, name: str) -> None:
        """Where the disk ignores letter case, the old name may be a file that was just written."""
        path = self.folder / name
        twins = [self.folder / new for new in self._now if new.casefold() == name.casefold()]
        if path.exists() and not any(twin.exists() and twin.samefile(path) for twin in twins):
            path.unlink()


def _holds(path: Path, content: bytes) -> bool:
    try:
        return path.stat().st_size == len(content) and path.read_bytes() == content
    except OSError:
        return False

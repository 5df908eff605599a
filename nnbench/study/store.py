"""A study's folder: its index, its records, and the lock that keeps two processes apart."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from pydantic import ValidationError

from nnbench import files
from nnbench.errors import UserError, within
from nnbench.study.records import Index, Outcome, Record

_Kind = TypeVar("_Kind", Index, Outcome, Record)


class DamagedError(UserError):
    """A stored file that is cut short or garbled."""


@dataclass(frozen=True)
class Store:
    folder: Path

    @property
    def index_path(self) -> Path:
        return self.folder / "study.json"

    def record_path(self, key: str) -> Path:
        if not key.isalnum():  # a key from someone else's index must not lead out of the folder
            raise DamagedError(f"{self.index_path} is damaged. Run its config again.")
        return self.folder / "runs" / f"{key}.json"

    def index(self) -> Index | None:
        return _read(self.index_path, Index)

    def outcome(self, key: str) -> Outcome | None:
        outcome = _read(self.record_path(key), Outcome)
        if outcome and (outcome.key != key or (outcome.status == "ok" and "loss" not in outcome.scores)):
            raise DamagedError(f"{self.record_path(key)} is damaged")
        return outcome

    def record(self, key: str) -> Record:
        record = _read(self.record_path(key), Record)
        if record is None:
            raise DamagedError(f"{self.record_path(key)} is gone. Run its config again.")
        return record

    def check_owner(self, config: Path | None) -> None:
        """Two configs with one stem would overwrite each other's tables."""
        with suppress(DamagedError):
            index = self.index()
            owner = (self.folder / index.config).resolve() if index and index.config else None
            if owner and owner.is_file() and not (config and owner.samefile(config)):
                raise UserError(
                    f"{self.folder} holds the results of another config, {owner}. Rename one of the two, or use --out."
                )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system releases the lock when its process dies, so none is ever stale."""
        lock = FileLock(self.folder / ".lock", blocking=False)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise UserError(f"another nnbench is writing to {self.folder}. Wait for it, or use --out.") from None
        except OSError as error:
            raise files.cannot_write(self.folder, error) from None
        try:
            for leftover in (*self.folder.glob(".*.part"), *self.folder.glob("*/.*.part")):
                with suppress(OSError):
                    leftover.unlink()
            yield
        finally:
            lock.release()


def _read(path: Path, kind: type[_Kind]) -> _Kind | None:
    if not path.exists():
        return None
    with within(path):
        with suppress(ValidationError):
            stored = kind.model_validate_json(files.read_bytes(path))
            if stored.format == files.FORMAT:
                return stored
        files.read_stored(path)  # refuses a newer format, which must not be taken for damage and overwritten
    raise DamagedError(f"{path} is damaged")

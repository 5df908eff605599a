"""The store is a study's folder, with its index, its records, and the lock that keeps two processes apart."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from filelock import FileLock, Timeout

from nnbench import files
from nnbench.config.spec import Experiment
from nnbench.data.dataset import Dataset
from nnbench.errors import UserError, within
from nnbench.problems.predictions import Predictions, Truth
from nnbench.study import migration
from nnbench.study.records import Index, Record, RecordSummary

_Kind = TypeVar("_Kind", Index, RecordSummary, Record)
_SEAL_BEGINS = b',"crc32":'
_SEAL = _SEAL_BEGINS + b'"%08x"}'


class DamagedError(UserError):
    """A stored file that is cut short or garbled."""


@dataclass(frozen=True)
class Store:
    folder: Path

    @property
    def index_path(self) -> Path:
        """The path of study.json, which lists the study's experiments."""
        return self.folder / "study.json"

    def record_path(self, key: str) -> Path:
        """Return the path runs/<key>.json. Raise DamagedError for a key that is not letters and digits."""
        if not key.isalnum():  # a key from someone else's index must not lead out of the folder
            raise DamagedError(f"{self.index_path} is damaged. Run its config again.")
        return self.folder / "runs" / f"{key}.json"

    def extra_path(self, key: str) -> Path:
        """Return where a run on other rows than its seed's is cached."""
        return self.folder / ".nnbench" / "refits" / self.record_path(key).name

    def index(self) -> Index | None:
        """Read study.json, or return None if it is missing. Raise DamagedError for a damaged one."""
        return _read(self.index_path, Index, migration.index)

    def outcome(self, key: str) -> RecordSummary | None:
        """Return the summary of a run's record, or None if there is no record. Raise DamagedError for a damaged one."""
        outcome = _read(self.record_path(key), RecordSummary, migration.record)
        if outcome and (outcome.key != key or (outcome.status == "ok" and "loss" not in outcome.scores)):
            raise DamagedError(f"{self.record_path(key)} is damaged")
        return outcome

    def keep(self, key: str, record: str) -> None:
        """Store a record, given as JSON, with a checksum."""
        files.write(self.record_path(key), sealed(record))

    def succeeded(self, key: str) -> RecordSummary | None:
        """Return the summary of a successful run, or None if its record is missing, damaged or a failure's."""
        with suppress(DamagedError):
            if (outcome := self.outcome(key)) and outcome.status == "ok":
                return outcome
        return None

    def record(self, key: str) -> Record:
        """Read a run's full record. Raise DamagedError if it is missing or damaged."""
        record = read_record(self.record_path(key))
        if record is None:
            raise DamagedError(f"{self.record_path(key)} is gone. Run its config again.")
        return record

    def predictions(self, key: str, experiment: Experiment) -> Predictions | None:
        """Return a run's predictions beside the true values, or None if they are not stored.

        They are not stored for a run on a large table that no report has shown.
        """
        record = self.record(key)
        if record.format == 1:
            return migration.predictions_of_format_1(files.read_stored(self.record_path(key)) or {})
        if record.format == 2:
            arrays = _read_arrays(self.folder / "rows" / f"{key}.npz")
            return migration.predictions_of_format_2(arrays, experiment.spec.problem) if arrays else None
        if record.estimates and (arrays := _read_arrays(self._truth_path(experiment))):
            return record.estimates.beside(Truth(**arrays), by_time=experiment.spec.problem.by_time)
        return None

    def keep_truth(self, experiment: Experiment, data: Dataset) -> None:
        """Store the data set's true values, which all its runs share, unless they are stored already."""
        if _read_arrays(self._truth_path(experiment)) is None:
            arrays = {name: values for name, values in vars(Truth.of(data)).items() if values is not None}
            np.savez(buffer := io.BytesIO(), **arrays)
            files.write(self._truth_path(experiment), buffer.getvalue())

    def _truth_path(self, experiment: Experiment) -> Path:
        """Return the path of the .npz file with the true values of the experiment's data set."""
        return self.folder / "rows" / f"{files.digest([experiment.spec.problem.key, experiment.numbering])}.npz"

    def check_owner(self, config: Path | None) -> None:
        """Refuse a folder that belongs to another config.

        Two configs with one stem would overwrite each other's tables.
        """
        try:
            index = self.index()
        except DamagedError:
            if not any(self.folder.glob("runs/*.json")):
                raise UserError(f"{self.index_path} is not nnbench's. Move it away, or use --out.") from None
            return
        owner = (self.folder / index.config).resolve() if index and index.config else None
        if owner and owner.is_file() and not (config and owner.samefile(config)):
            raise UserError(
                f"{self.folder} holds the results of another config, {owner}. Rename one of the two, or use --out."
            )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder's lock, and remove half-written files. Refuse if another process holds the lock.

        The system releases the lock when its process dies, so none is ever stale.
        """
        lock = FileLock(self.folder / ".nnbench" / ".lock", blocking=False)
        try:
            (self.folder / ".nnbench").mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise UserError(f"another nnbench is writing to {self.folder}. Wait for it, or use --out.") from None
        except OSError as error:
            raise files.cannot_write(self.folder, error) from None
        try:
            for leftover in [
                path for place in ("", "*/", ".nnbench/*/") for path in self.folder.glob(place + files.PARTIAL)
            ]:
                with suppress(OSError):
                    leftover.unlink()
            yield
        finally:
            lock.release()


def sealed(record: str) -> bytes:
    """Return a record's JSON with a checksum as its last key, since a garbled digit would still be valid JSON."""
    body = record.encode("utf-8").removesuffix(b"}")
    return body + _SEAL % zlib.crc32(body)


def _is_intact(raw: bytes) -> bool:
    """Return whether the checksum matches. A file without one passes, since there is no means to tell."""
    body, has_seal, _ = raw.rpartition(_SEAL_BEGINS)
    return not has_seal or raw[len(body) :].rstrip() == _SEAL % zlib.crc32(body)


def read_record(path: Path) -> Record | None:
    """Read a run's record in any format, or return None if it is missing. Raise DamagedError for a damaged one."""
    return _read(path, Record, migration.record)


def _read_arrays(path: Path) -> dict[str, Any] | None:
    """Return the arrays of an .npz file by name, or None if it is missing or unreadable."""
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile):
        return dict(np.load(io.BytesIO(path.read_bytes())))
    return None


def _read(path: Path, kind: type[_Kind], migrate: Callable[[migration.Stored], migration.Stored]) -> _Kind | None:
    """Read a stored file, and migrate it if its format is old. Return None if it is missing; raise if it is damaged."""
    if not path.exists():
        return None
    with within(path):
        with suppress(ValueError):
            stored = kind.model_validate_json(raw := files.read_bytes(path))
            if migration.OLDEST_UNCHANGED <= stored.format <= files.FORMAT and _is_intact(raw):
                return stored
        old = files.read_stored(path)  # refuses a newer format, which must not be taken for damage and overwritten
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        if old and old["format"] < migration.OLDEST_UNCHANGED:
            return kind.model_validate(migrate(old))
    raise DamagedError(f"{path} is damaged")

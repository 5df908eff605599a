"""A config's data set entries, and loading each source once."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nnbench import files
from nnbench.config.schema import DatasetKeys, divide
from nnbench.data.builtin import BUILT_IN, BuiltIn
from nnbench.data.dataset import Dataset
from nnbench.data.tables.source import TableSource
from nnbench.errors import UnknownKeyError, UserError, suggest, within
from nnbench.options import Options

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".data", ".xlsx", ".xls", ".mat")


@dataclass(frozen=True)
class DataEntry:
    label: str
    source: BuiltIn | TableSource
    keys: DatasetKeys


@dataclass(frozen=True)
class Data:
    """A loaded data set, with what the user should know about it."""

    dataset: Dataset
    origin: str
    roles: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    newest_first: str | None = None  # a column of dates that runs backwards


def read_entry(entry: Any) -> DataEntry:
    if isinstance(entry, str | Path) and str(entry).lower().endswith(_TABLE_SUFFIXES):
        entry = {"file": entry}
    general, options = divide(entry, DatasetKeys, "a data set")
    keys = DatasetKeys.parse(general)
    name = (keys.name or "").strip()
    if "file" in options:
        table = _parse(TableSource, options, f"data set '{options['file']}'")
        return DataEntry((keys.label or "").strip() or name or files.resolve(Path(), table.file).stem, table, keys)
    if not name:
        raise UserError("a data set needs a `name` (see `nnbench list`) or a `file`.")
    kind = BUILT_IN.get(name.lower().replace("_", "-"))
    if kind is None:
        raise UserError(f"unknown data set '{name}'. {suggest(name, BUILT_IN)} For a table, write {{file: ...}}.")
    return DataEntry((keys.label or "").strip() or kind.name, _parse(kind, options, f"data set '{name}'"), keys)


def _parse(kind: type[Options], options: dict[str, Any], place: str) -> Any:
    with within(place):
        for key in options:
            if key not in kind.model_fields:
                raise UnknownKeyError(
                    f"unknown key '{key}'. {suggest(key, [*kind.model_fields, *DatasetKeys.model_fields])}"
                )
        return kind.parse(options)


class DataLoader:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._loaded: dict[str, Data] = {}

    def load(self, source: BuiltIn | TableSource) -> Data:
        if repr(source) not in self._loaded:
            self._loaded[repr(source)] = self._read(source)
        return self._loaded[repr(source)]

    def _read(self, source: BuiltIn | TableSource) -> Data:
        if isinstance(source, BuiltIn):
            options = ", ".join(f"{key} {value}" for key, value in source)
            return Data(source.load(), f"the built-in set {source.name}" + (f" ({options})" if options else ""))
        from nnbench.data.doubts import doubts
        from nnbench.data.tables.load import load_table

        loaded = load_table(source, self._folder)
        origin = f"the file {files.resolve(Path(), source.file).name}"
        with within(source.file):
            notes = [note.names[0] for note in loaded.notes]
            return Data(loaded.data, origin, loaded.roles, notes, doubts(loaded.data), loaded.newest_first)

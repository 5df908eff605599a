"""Reads a config's entries for data sets and functions, and loads each source once."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np

from nnbench import files
from nnbench.arrays import Indices
from nnbench.config.schema import DatasetKeys, ProblemKeys, divide, part_of
from nnbench.config.spec import Origin
from nnbench.data.builtin import BUILT_IN, BuiltIn
from nnbench.data.dataset import Dataset
from nnbench.data.split import Split
from nnbench.errors import UnknownKeyError, UserError, suggest, within
from nnbench.notes import Note
from nnbench.options import Options
from nnbench.problems.function.entries import FunctionSpec, read_functions
from nnbench.problems.series.cutting import SeriesKeys, cut
from nnbench.problems.series.spec import SeriesSpec
from nnbench.problems.table.spec import TableSpec
from nnbench.table_files.keys import TableSource

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".data", ".xlsx", ".xls", ".mat")


@dataclass(frozen=True)
class DataEntry:
    label: str
    source: BuiltIn | TableSource
    keys: DatasetKeys
    frame: Any = None  # a DataFrame, in place of the source's file


@dataclass(frozen=True)
class FunctionEntry:
    label: str
    function: FunctionSpec
    budget: dict[str, Any] | None
    warnings: list[str]  # what its suite lacks


@dataclass(frozen=True)
class Data:
    """A loaded data set, with what the user should know about it."""

    dataset: Dataset
    origin: Origin
    roles: list[tuple[str, str]] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    kind: type[TableSpec] = TableSpec
    split_keys: dict[str, Any] = field(default_factory=dict)  # what the data add to the config's `split`
    split_notes: list[Note] = field(default_factory=list)  # why they do
    doubts: list[Note] = field(default_factory=list)  # about a split that parts rows which belong together


def read_function_entry(entry: Any, folder: Path) -> list[FunctionEntry]:
    """Return the functions that a config's entry names: one, or several for a suite."""
    general, options = divide(entry, ProblemKeys, "a function")
    budget = ProblemKeys.parse(general).budget
    left_out: list[str] = []
    functions = read_functions(entry if isinstance(entry, str) else options, folder, left_out.append)
    return [FunctionEntry(label, function, budget, left_out) for label, function in functions]


def read_entry(entry: Any) -> DataEntry:
    """Validate a config's entry for a data set, without loading the data."""
    if isinstance(entry, str | Path) and str(entry).lower().endswith(_TABLE_SUFFIXES):
        entry = {"file": entry}
    general, options = divide(entry, DatasetKeys, "a data set")
    frames = [key for key in ("frame", "file") if hasattr(options.get(key), "columns")]
    frame = options.pop(frames[0]) if frames else None
    options |= {"file": "data"} if frames else {}
    name = str(general.get("name") or "").strip()
    kind = None if "file" in options else BUILT_IN.get(name.lower().replace("_", "-"))
    keys = DatasetKeys.parse(({"lags": kind.lags} if kind and kind.lags else {}) | general)
    if keys.lags is None and (idle := keys.model_fields_set & {"horizon", "season", "ahead"}):
        raise UserError(f"`{min(idle)}` belongs to a forecast. Add `lags`, or remove it.")
    if keys.lags and "transform" not in general:
        keys = keys.model_copy(update={"transform": "auto"})
    if "file" in options:
        table = _parse(TableSource, options, f"data set '{options['file']}'")
        return DataEntry(
            (keys.label or "").strip() or name or files.resolve(Path(), table.file).stem, table, keys, frame
        )
    if not name:
        raise UserError("a data set needs a `name` (see `nnbench list`) or a `file`.")
    if kind is None:
        raise UserError(f"unknown data set '{name}'. {suggest(name, BUILT_IN)} For a table, write {{file: ...}}.")
    if bool(keys.lags) != bool(kind.lags):
        raise UserError(
            f"'{name}' is a series, and needs `lags`." if kind.lags else f"'{name}' is no series. Remove `lags`."
        )
    return DataEntry((keys.label or "").strip() or kind.name, _parse(kind, options, f"data set '{name}'"), keys)


def _parse(kind: type[Options], options: dict[str, Any], place: str) -> Any:
    """Return the options validated as `kind`. An error names the `place`, and suggests a key for an unknown one."""
    with within(place):
        for key in options:
            if key not in kind.model_fields:
                raise UnknownKeyError(
                    f"unknown key '{key}'. {suggest(key, [*kind.model_fields, *DatasetKeys.model_fields])}"
                )
        return kind.parse(options)


class DataLoader:
    def __init__(self, folder: Path) -> None:
        """Start with an empty cache. `folder` is where the paths of data files start."""
        self._folder = folder
        self._loaded: dict[str, Data] = {}

    def load(self, entry: DataEntry, split: Split, unswept: DataEntry) -> Data:
        """Load an entry. The inputs of the `unswept` one decide its split, so that a sweep's settings share one."""
        if not isinstance(entry.source, TableSource) or not isinstance(unswept.source, TableSource) or entry.keys.lags:
            return self._cached(entry, split)
        columns = unswept.source.model_dump(include={"inputs", "ignore"})
        deciding = replace(entry, source=entry.source.model_copy(update=columns))
        decided = self._cached(deciding, split)
        if deciding.source == entry.source:
            return decided

        from nnbench.data.reading.loaded import notes_on_gaps

        swept = self._cached(entry, None, decided.dataset.group.name if decided.dataset.group else None)
        dataset = _with_rows_of(decided.dataset, swept.dataset)
        of_rows = [note for note in decided.notes if note.kind == "test_rows_left_out"]
        notes = [*swept.notes, *of_rows, *notes_on_gaps(dataset)]
        return replace(decided, dataset=dataset, roles=swept.roles, notes=notes)

    def _cached(self, entry: DataEntry, split: Split | None, group: str | None = None) -> Data:
        """Return the entry's data, cut into rows of lags if it is a series. Equal requests are read only once."""
        typed = split and split.model_dump(exclude_unset=True)
        identity = repr((entry.source, id(entry.frame), typed, group, part_of(entry.keys, SeriesKeys)))
        if identity not in self._loaded:
            data = self._read(entry, split, group)
            if entry.keys.lags:
                with within(f"data set '{entry.label}'"):
                    rows, notes = cut(data.dataset, part_of(entry.keys, SeriesKeys))
                data = replace(data, dataset=rows, notes=data.notes + notes, kind=SeriesSpec)
            self._loaded[identity] = data
        return self._loaded[identity]

    def _read(self, entry: DataEntry, split: Split | None, group: str | None) -> Data:
        """Read the entry's source, and decide what its `split` leaves open.

        Without a `split`, nothing is decided, and `group` names the column of units.
        """
        source = entry.source
        if isinstance(source, BuiltIn):
            if split and split.group and not entry.keys.lags:
                raise UserError(
                    f"'{entry.label}' has no column '{split.group}'. Move `split` into the table's own entry."
                )
            return Data(source.load(), Origin(kind="built-in", name=source.name, options=source.model_dump()))

        from nnbench.data.reading.training_rows import load_table
        from nnbench.data.reading.with_split import load_with_split

        path = files.resolve(Path(), source.file)
        place = files.digest([path.as_posix(), source.sheet, source.variables])
        origin = Origin(kind="file" if entry.frame is None else "frame", name=path.name, place=place)
        if entry.keys.lags or not split:
            loaded = load_table(source, self._folder, group=group, series=bool(entry.keys.lags), frame=entry.frame)
            return Data(loaded.data, origin, loaded.roles, loaded.notes)
        loaded, decision = load_with_split(source, self._folder, split, frame=entry.frame)
        return Data(loaded.data, origin, loaded.roles, loaded.notes, TableSpec, *decision)


def _row_identities(data: Dataset) -> Indices:
    """Return a distinct number for each row. A separate test table numbers its rows anew, so those are negative."""
    numbers = data.numbers_of(np.arange(data.rows))
    return np.where(np.arange(data.rows) < data.rows - data.fixed_test, numbers, -numbers)


def _with_rows_of(decided: Dataset, other: Dataset) -> Dataset:
    """Return the same table with other inputs, cut to the rows of the one that decided the split."""
    kept = other.only(np.flatnonzero(np.isin(_row_identities(other), _row_identities(decided))))
    return replace(kept, repeats=decided.repeats)


def on_shared_rows(variants: list[Data]) -> list[Data]:
    """Cut the variants of one data set, which have other inputs or lags, to the rows that all of them have.

    Each seed then splits them alike.
    """
    distinct = {id(data): data for data in variants}
    if len(distinct) == 1:
        return variants

    shared = reduce(np.intersect1d, (_row_identities(data.dataset) for data in distinct.values()))
    shortened = {
        key: replace(data, dataset=data.dataset.only(np.flatnonzero(np.isin(_row_identities(data.dataset), shared))))
        for key, data in distinct.items()
    }
    return [shortened[id(data)] for data in variants]

"""A config's entries for data sets and functions, and loading each source once."""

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
from nnbench.data.repeats import with_repeats
from nnbench.errors import UnknownKeyError, UserError, suggest, within
from nnbench.notes import Note
from nnbench.options import Options
from nnbench.problems.function.entries import FunctionSpec, read_functions
from nnbench.problems.series.cutting import SeriesKeys, cut
from nnbench.problems.series.spec import SeriesSpec
from nnbench.problems.table.spec import TableSpec
from nnbench.tables.keys import TableSource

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


def read_function_entry(entry: Any, folder: Path) -> list[FunctionEntry]:
    """A suite gives several."""
    general, own = divide(entry, ProblemKeys, "a function")
    budget = ProblemKeys.parse(general).budget
    left_out: list[str] = []
    found = read_functions(entry if isinstance(entry, str) else own, folder, left_out.append)
    return [FunctionEntry(label, function, budget, left_out) for label, function in found]


def read_entry(entry: Any) -> DataEntry:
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

    def load(self, entry: DataEntry, group: str | bool | None) -> Data:
        cutting = part_of(entry.keys, SeriesKeys)
        identity = repr((entry.source, id(entry.frame), group, cutting))
        if identity not in self._loaded:
            data = self._read(entry, False if cutting.lags else group)
            if cutting.lags:
                with within(f"data set '{entry.label}'"):
                    rows, notes = cut(data.dataset, cutting)
                data = replace(data, dataset=rows, notes=data.notes + notes, kind=SeriesSpec)
            self._loaded[identity] = data
        return self._loaded[identity]

    def _read(self, entry: DataEntry, group: str | bool | None) -> Data:
        source = entry.source
        if isinstance(source, BuiltIn):
            if group:
                raise UserError(f"'{entry.label}' has no column '{group}'. Move `split` into the table's own entry.")
            return Data(source.load(), Origin(kind="built-in", name=source.name, options=source.model_dump()))
        from nnbench.data.reading.training_rows import load_table

        loaded = load_table(source, self._folder, group=group, series=bool(entry.keys.lags), frame=entry.frame)
        origin = Origin(kind="file" if entry.frame is None else "frame", name=files.resolve(Path(), source.file).name)
        return Data(with_repeats(loaded.data), origin, loaded.roles, loaded.notes)


def on_shared_rows(variants: list[Data]) -> list[Data]:
    """One data set with other inputs or lags, cut to the rows that all have, so that each seed splits them alike."""
    distinct = {id(data): data for data in variants}
    if len(distinct) == 1:
        return variants

    def identities(data: Dataset) -> Indices:
        """A separate test table numbers its rows anew."""
        numbers = data.numbers_of(np.arange(data.rows))
        return np.where(np.arange(data.rows) < data.rows - data.fixed_test, numbers, -numbers)

    shared = reduce(np.intersect1d, (identities(data.dataset) for data in distinct.values()))
    cut = {
        key: data.dataset.only(np.flatnonzero(np.isin(identities(data.dataset), shared)))
        for key, data in distinct.items()
    }
    # Rows that differ only in an input that was dropped are no repeats of one sample.
    repeats = max(cut.values(), key=lambda data: len(data.inputs)).repeats
    shortened = {key: replace(distinct[key], dataset=replace(data, repeats=repeats)) for key, data in cut.items()}
    return [shortened[id(data)] for data in variants]

"""Tells the user how a table was read: each column's role, notes, and the keys that repeat the reading."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np

from nnbench import files
from nnbench.arrays import Mask
from nnbench.data.dataset import Dataset
from nnbench.errors import listing
from nnbench.notes import Note
from nnbench.table_files import roles
from nnbench.table_files.column import Column
from nnbench.table_files.id_names import is_named_like_subjects
from nnbench.table_files.table import Table, about_rows

_REASON_WORDS = {
    "dates": "dates or times",
    "row_numbers": "counts in ones, like row numbers",
    "ids": "ids",
    "design": "the bookkeeping of a design",
    "free_text": "free text or ids",
    "one_label": "the same word throughout",
    "empty": "empty",
    "mostly_empty": "mostly empty",
}


@dataclass(frozen=True)
class Loaded:
    """A data set from a user's table, with the facts on how it was read."""

    data: Dataset
    roles: list[tuple[str, str]]  # every column's name, and what became of it
    notes: list[Note]
    keys: dict[str, Any]  # of a config that reads the table this way without a guess
    label_columns: tuple[Column, ...] = ()  # those that could name units, whether they became inputs or not
    id_column: int | None = None  # the index of the one that names the rows


def column_roles(table: Table, data: Dataset, reasons: dict[int, roles.Reason | None]) -> list[tuple[str, str]]:
    """Return each column's name and what became of it. `reasons` says why columns were left out, by their index."""
    role = {k + 1: f"left out: {_REASON_WORDS[reason]}" for k, reason in reasons.items() if reason}
    role |= {position: "time" for _, position in data.layout.time}
    if data.group:
        role[data.group.position] = _described("group", data.group, "units")
    role |= {column.position: _described("input", column, "categories") for column in data.inputs}
    for position, column in zip(data.layout.targets, cycle(data.targets)):
        role[position] = _described("target", column, "classes")
    return [(name, role.get(position, "ignored")) for position, name in enumerate(table.names, start=1)]


def _described(role: str, column: Column, noun: str) -> str:
    """Return a column's role in words, as in "input: 3 categories (a, b, c), 2 missing"."""
    missing = np.count_nonzero(np.isnan(column.values))
    text = "number" if column.labels is None else f"{len(column.labels)} {noun} ({listing(column.labels, most=6)})"
    return f"{role}: {text}" + (f", {missing} missing" if missing else "")


def keys_of(table: Table, data: Dataset) -> dict[str, Any]:
    """Return the keys of a config that reads the table in this way without a guess."""
    labelled = [column for column in data.inputs if column.labels]
    na_is_label = table.missing is None and any("NA" in (column.labels or ()) for column in labelled)
    keys = table.grid.found | {
        "target": _references(table, [position - 1 for position in data.layout.targets]),
        "task": data.kind,
        "inputs": _references(table, [column.position - 1 for column in data.inputs]) or None,
        "time": [name for name, _ in data.layout.time] or None,
        "date_order": data.layout.date_order,
        "missing": [] if na_is_label and not any(np.isnan(column.values).any() for column in labelled) else None,
    }
    return {key: value for key, value in keys.items() if value is not None}


def _references(table: Table, columns: list[int]) -> list[str]:
    """Return the names by which a config refers to these columns. A whole variable of a .mat file goes by its name."""
    names = {k: table.names[k] for k in columns}
    if not table.has_header:
        for variable, members in table.spans.items():
            if set(members) <= names.keys():
                names |= dict.fromkeys(members, variable)
    return list(dict.fromkeys(names.values()))


def notes_on_rows(table: Table, kept: Mask, file: str) -> list[Note]:
    """Return the table's notes, and one on the rows not `kept` for lack of a target, each with the file's name."""
    notes = [*table.notes] + ([] if kept.all() else [about_rows("no_target", table.grid.row_numbers[~kept])])
    return [replace(note, names=(files.resolve(Path(), file).name,)) for note in notes]


def notes_on_columns(table: Table, data: Dataset, reasons: dict[int, roles.Reason | None]) -> Iterator[Note]:
    """Yield notes on columns that were left out, are constant, or were read in a way that the user should check."""
    names: dict[str, list[str]] = defaultdict(list)
    for k, reason in reasons.items():
        if reason:
            names[f"left_out_{reason}"].append(table.names[k])
    for column in data.inputs:
        summary = table.summaries[column.position - 1]
        if len(column.labels) == 1 if column.labels else summary.low == summary.high:
            names["uncalculated" if table.grid.workbook and summary.high == 0 else "constant"].append(column.name)
        if table.missing is None and "NA" in (column.labels or ()):
            names["na_is_label"].append(column.name)
        if is_named_like_subjects(column.name):
            names["id_is_input"].append(column.name)
    for column in (*data.inputs, *data.targets):
        k = column.position - 1
        if column.labels is None and table.summaries[k].has_percent_or_unclear_mark and table.in_percent(k).any():
            names["percent"].append(column.name)
    yield from (Note(kind, tuple(columns), len(columns)) for kind, columns in names.items())
    if len(data.layout.targets) > len(data.targets):
        yield Note("one_hot", data.targets[0].labels or (), len(data.layout.targets))
    if data.group:
        yield Note("group", (data.group.name,), len(data.group.labels or ()))
    if data.time and (undated := np.isnan(data.time.values)).any():
        yield about_rows("no_date", table.grid.row_numbers[undated])


def notes_on_gaps(data: Dataset) -> Iterator[Note]:
    """Yield a note on the missing inputs that will be filled in, if there are any."""
    counts = {column.name: int(np.count_nonzero(np.isnan(column.values))) for column in data.inputs}
    if gaps := {name: count for name, count in counts.items() if count}:
        yield Note("filled", tuple(gaps), sum(gaps.values()))

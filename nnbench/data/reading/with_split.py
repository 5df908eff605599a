"""Loads a user's table together with the split that suits it. `init` and `run` both come through here."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from nnbench import files
from nnbench.arrays import Mask
from nnbench.data.dataset import Dataset
from nnbench.data.dependence.default_split import Decision, decide
from nnbench.data.dependence.near_copies import NEAR_COPIES, combinations_of, is_full_grid, with_near_copies
from nnbench.data.reading.loaded import Loaded, notes_on_gaps
from nnbench.data.reading.second_table import UNKNOWN_GROUP
from nnbench.data.reading.training_rows import load_table
from nnbench.data.split import Split
from nnbench.errors import UserError, plural, within
from nnbench.notes import Note
from nnbench.table_files.keys import TableSource

_TIMES_CHANCE = 3  # columns that depend on each other agree more often than shuffled ones do


def load_with_split(
    source: TableSource, folder: Path, typed: Split, *, frame: pd.DataFrame | None = None, is_starter: bool = False
) -> tuple[Loaded, Decision]:
    """Read a table, and decide what the `typed` split leaves open."""

    def load(group: object) -> Loaded:
        column = group if isinstance(group, str) and group != NEAR_COPIES else None
        return load_table(source, folder, guess_task=is_starter, group=column, frame=frame)

    loaded = load(typed.group)
    with within(files.resolve(folder, source.file) if frame is None else source.file):
        decision = decide(loaded.data, loaded.label_columns, typed, is_starter=is_starter)
    group = decision.keys.get("group", typed.group)
    if group == NEAR_COPIES:
        loaded = replace(loaded, data=with_near_copies(loaded.data))
    elif "group" in decision.keys:
        loaded = load(group)
    loaded = _without_known_test_rows(loaded)
    return replace(loaded, notes=[*loaded.notes, *notes_on_gaps(loaded.data)]), decision


def _without_known_test_rows(loaded: Loaded) -> Loaded:
    """Leave out the test rows that the training table holds too, unless new rows often equal old ones anyway."""
    data = loaded.data
    if not data.fixed_test or is_full_grid(data.without_test_table()):
        return loaded
    known = _known(data)
    if known.sum() <= _TIMES_CHANCE * _known(data, by_chance=True).sum():
        return loaded
    if known.all():
        raise UserError(
            f"all {plural(len(known), 'test row')} are also training rows. Take them out of the training table."
        )
    note = Note("test_rows_left_out", count=int(known.sum()), values=(len(known),))
    kept = np.flatnonzero(~np.append(np.zeros(data.rows - len(known), bool), known))
    return replace(loaded, data=data.only(kept), notes=[*loaded.notes, note])


def _known(data: Dataset, *, by_chance: bool = False) -> Mask:
    """Return which test rows equal a training row in every column that the study uses.

    `by_chance` first shuffles each column on its own, which shows how many would agree without being the same sample.
    """
    rng, columns = np.random.default_rng(0), [*data.columns]
    if data.group and UNKNOWN_GROUP.format(0) not in (data.group.labels or ()):
        columns.append(data.group)
    codes = [np.unique(column.values, return_inverse=True)[1] for column in columns]
    rows = combinations_of([rng.permutation(each) for each in codes] if by_chance else codes)
    return np.isin(rows[-data.fixed_test :], rows[: -data.fixed_test])

"""Searching a model for the best settings: what `nnbench optimize` and Python programs both call."""

from __future__ import annotations

from dataclasses import dataclass, field
from os import PathLike
from typing import Any

import pandas as pd

from nnbench.errors import UnknownKeyError, UserError, suggest
from nnbench.optimum.find import find_settings
from nnbench.optimum.measured import read_measured
from nnbench.optimum.options import SettingsOptions
from nnbench.optimum.result import BestSettings
from nnbench.problems.kinds import load_model
from nnbench.problems.model import Model
from nnbench.problems.table.model import TableModel
from nnbench.report.settings import sentences, settings_frame
from nnbench.report.wording import Words
from nnbench.table_files.keys import Reading


@dataclass(frozen=True)
class Settings:
    table: pd.DataFrame  # as the command writes it, the best setting first
    notes: list[str]  # the best measured row, how the settings compare with it, and what to beware of
    found: BestSettings = field(repr=False)  # the facts behind both


def optimize(model: Model | str | PathLike[str], table: Any, **options: Any) -> Settings:
    """As `nnbench optimize`. The table is the one that the model was trained on, as a file or a DataFrame.

    The options are the keys under a config's `optimize`, and those for reading the file. Bad input raises UserError.
    """
    keys = [*SettingsOptions.model_fields, *Reading.model_fields]
    for key in options.keys() - keys:
        raise UnknownKeyError(f"unknown option '{key}'. {suggest(key, keys)}")
    reading = {key: value for key, value in options.items() if key in Reading.model_fields}
    asked = SettingsOptions.parse({key: value for key, value in options.items() if key not in reading})
    loaded = model if isinstance(model, Model) else load_model(model)
    if not isinstance(loaded, TableModel):
        raise UserError("this model continues a series, and has no settings to choose. Use `nnbench forecast`.")
    found = find_settings(loaded, read_measured(loaded, table, reading), asked, surface=False)
    return Settings(settings_frame(found), sentences(found, Words(names=loaded.origin.get("names") or "")), found)

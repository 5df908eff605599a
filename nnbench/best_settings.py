"""Searches a model for the best settings of its inputs, for both `nnbench optimize` and Python programs."""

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
    """The settings that `optimize` proposes, with the remarks on them."""

    table: pd.DataFrame  # as the command writes it, the best setting first
    notes: list[str]  # the best measured row, how the settings compare with it, and what to beware of
    found: BestSettings = field(repr=False)  # the facts behind both


def optimize(model: Model | str | PathLike[str], table: Any, **options: Any) -> Settings:
    """Search a model for settings of its inputs that are worth an experiment, as `nnbench optimize` does.

    Args:
        model: A model of a table, or the path of its file.
        table: The table that the model was trained on, as a path or a DataFrame.
        **options: What to search for, as below and in docs/best-settings.md. One or two goals are needed. The keys
            for reading a file, such as `sheet` and `header`, are accepted too.

    Keyword Args:
        maximize: A target, a class or an input to make as high as possible, or a list of them.
        minimize: One to make as low as possible. Two goals in all give a trade-off.
        fix: Inputs to hold at a value or a label, as in {"age": 28}.
        range: The lowest and highest value of inputs, in place of the table's, as in {"water": (150, 180)}.
        require: Limits on targets, classes, inputs or their sums, as in "a+b<=5".
        sum: Inputs that must add up to a total, as in "A,B,C=100".
        step: Inputs that take only multiples of a step, as in {"time": 0.5}.
        anywhere: Whether to search the whole box of the inputs' ranges, also far from the measured rows.
        count: The most settings to give. The default is 5, or 7 for a trade-off.
        interval: The level of the prediction intervals. The default is 0.9.

    Returns:
        The settings as the DataFrame `table`, the best first, and the remarks on them as the list `notes`.

    Raises:
        UserError: An option, the model or the table is bad.

    Example:
        >>> import nnbench
        >>> import numpy as np
        >>> import pandas as pd
        >>> heat = np.linspace(20, 40, 30)
        >>> table = pd.DataFrame({"heat": heat, "yield": 90 - (heat - 33) ** 2 / 4})
        >>> dataset = {"frame": table, "target": "yield", "label": "trial"}
        >>> config = {"dataset": dataset, "algorithm": "lm", "budget": {"iterations": 30}}
        >>> results = nnbench.run(config, seeds=2, jobs=1, figures=False)
        >>> settings = nnbench.optimize(results.folder / "models" / "trial.best.json", table, maximize="yield")
        >>> round(settings.table["heat"].iloc[0])
        33
    """
    keys = [*SettingsOptions.model_fields, *Reading.model_fields]
    for key in options.keys() - keys:
        raise UnknownKeyError(f"unknown option '{key}'. {suggest(key, keys)}")
    reading = {key: value for key, value in options.items() if key in Reading.model_fields}
    search_options = SettingsOptions.parse({key: value for key, value in options.items() if key not in reading})
    loaded = model if isinstance(model, Model) else load_model(model)
    if not isinstance(loaded, TableModel):
        raise UserError("this model continues a series, and has no settings to choose. Use `nnbench forecast`.")
    best = find_settings(loaded, read_measured(loaded, table, reading), search_options, surface=False)
    return Settings(settings_frame(best), sentences(best, Words(names=loaded.origin.get("names") or "")), best)

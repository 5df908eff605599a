"""Carries out the command `init`, which writes the example configs, or a starter config for a user's table."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from nnbench import files
from nnbench.cli import terminal
from nnbench.errors import UserError, listing, plural, within
from nnbench.report.escape import one_line
from nnbench.report.wording import Words

if TYPE_CHECKING:
    from nnbench.data.dataset import Dataset
    from nnbench.data.reading.loaded import Loaded
    from nnbench.problems.table.starter import Starter

FOLDER = Path("configs")
SCHEMA = "nnbench.schema.json"
_SERIES_REFERENCES = '  # The simple forecasts run beside them. With the extra "forecast" you can add ets and theta.'
_SPLIT_COMMENTS = {  # by whether it goes by time, and has folds
    (False, False): "",
    (False, True): "  # each seed tests one fold, so all rows are tested equally often",
    (True, False): "  # the latest dates are tested",
    (True, True): "  # a rolling origin: each seed tests one of the later stretches of time",
}
_SCHEMA_LINE = f"# yaml-language-server: $schema={SCHEMA}"


def write_examples() -> None:
    """Copy the example configs and their schema into configs/, leaving existing files, and say what was done."""
    shipped = sorted([*files.shipped_configs().glob("*.yaml"), files.shipped_configs() / SCHEMA])
    kept = [path.name for path in shipped if not _copy(path)]
    if kept:
        terminal.say(f"already there, and left as they are: {listing(kept)}")
    terminal.say(
        f"Wrote {plural(len(shipped) - len(kept), 'file')} into {FOLDER}. Next: nnbench run {FOLDER / 'ipso.yaml'}",
        "",
    )


def _copy(path: Path) -> bool:
    """Copy a shipped file into configs/ unless it is there already, and return whether it was copied."""
    if (FOLDER / path.name).exists():
        return False
    files.write(FOLDER / path.name, path.read_bytes())
    return True


def write_starter(table: Path, options: dict[str, Any]) -> None:
    """Read the user's table, say how it was read, and write a config for it. `options` are those of `init`."""
    from nnbench.data.dependence.default_split import Decision
    from nnbench.data.reading.training_rows import NoInputsError, load_table
    from nnbench.data.reading.with_split import load_with_split
    from nnbench.data.split import Split
    from nnbench.table_files.keys import TableSource

    config = FOLDER / f"{table.stem}.yaml"
    if config.exists():
        raise UserError(f"{config} exists, and init overwrites nothing. Edit it, or delete it first.")
    together = Split.parse({"group": options.pop("group")} if "group" in options else {})
    lags, horizon, ahead = (options.pop(key, None) for key in ("lags", "horizon", "ahead"))
    source = TableSource.parse({"file": str(table), **options})
    loaded, decision = None, Decision({}, [], [])
    if not (lags or horizon or ahead):
        try:
            loaded, decision = load_with_split(source, Path(), together, is_starter=True)
        except NoInputsError:
            terminal.say("no column is an input, so the target is forecast from its own past")
    loaded = loaded or load_table(source, Path(), series=True)
    data, rows = loaded.data, loaded.data.rows - loaded.data.fixed_test
    tested = f" and {plural(data.fixed_test, 'test row')}" if data.fixed_test else ""
    terminal.show_roles(
        f"{table}: {plural(rows, 'row')}{tested}, {'a series' if data.layout.series else data.kind}", loaded.roles
    )
    if data.layout.series:
        if together.group:
            raise UserError("a forecast is split by time, and takes no --group. Leave it out.")
        with within(table):
            loaded = _as_series(loaded, lags, horizon or 1, list(ahead or ()))
    # A list of inputs settles what is ignored. A series may have none, and an empty list would stand for all columns.
    given = source.model_dump(exclude_unset=True, exclude={"file", "ignore"} if "inputs" in loaded.keys else {"file"})
    guessed = {key: value for key, value in loaded.keys.items() if key not in (*given, "inputs")}
    terminal.say(
        "read with " + "; ".join(f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in guessed.items())
    )
    for note in (*loaded.notes, *decision.notes, *decision.doubts):
        terminal.say(Words().note(note))
    if (
        data.kind == "classification"
        and "task" not in options
        and all(label.lstrip("-").isdecimal() for label in data.targets[0].labels or ())
    ):
        terminal.say("the target's numbers are taken for classes; if they are amounts, set `task: regression`")
    split_keys = together.model_dump(exclude_unset=True) | decision.keys
    files.write(config, _starter(table, given | loaded.keys, loaded, split_keys, rows))
    _copy(files.shipped_configs() / SCHEMA)
    quoted = f'"{config}"' if " " in str(config) else config
    terminal.say(f"Wrote {config}. Check it, then: nnbench run {quoted}", "")


def _as_series(loaded: "Loaded", typed: str | None, horizon: int, ahead: list[str]) -> "Loaded":
    """Cut the table into rows of lags, and add the keys of the series. `typed` is the text of --lags."""
    from nnbench.problems.series.cutting import SeriesKeys, cut
    from nnbench.problems.series.starter import series_keys_for

    lags: Any = None
    if typed and typed.lower() != "auto":
        listed = re.findall(r"[^][,，\s]+", typed)
        lags = SeriesKeys.parse({"lags": listed[0] if len(listed) == 1 else listed}).model_dump(mode="json")["lags"]
    keys = series_keys_for(loaded.data, lags, horizon)
    keys |= {"ahead": ahead} if ahead or loaded.data.inputs else {}
    data, notes = cut(loaded.data, SeriesKeys.parse(keys))
    if lags is None:
        terminal.say(f"its length and autocorrelation suggest {plural(keys['lags'], 'lag')}; --lags sets others")
    return replace(loaded, data=data, notes=loaded.notes + notes, keys=loaded.keys | keys)


def _starter(table: Path, keys: dict[str, Any], loaded: "Loaded", together: dict[str, Any], rows: int) -> str:
    """Return the text of the starter config. `together` are the keys of `split` that keep rows together."""
    from nnbench.problems.series import starter as for_series
    from nnbench.problems.table import starter as for_tables

    data = loaded.data
    kind = for_series if data.layout.series else for_tables
    starter = kind.starter_for(data)
    split = for_series.split_for(data) if data.layout.series else for_tables.split_for(data, together, starter.seeds)
    entry = {"file": _from_config(table)} | keys | starter.preparing
    if "test_file" in entry:
        entry["test_file"] = _from_config(Path(entry["test_file"]))
    roles = [
        f"#   {one_line(name)}: {one_line(role)}"
        for name, role in loaded.roles
        if len(loaded.roles) <= 40 or role != "input: number"
    ]
    block = "".join(
        yaml.safe_dump(
            {key: value},
            allow_unicode=True,
            default_flow_style=None if isinstance(value, list) else False,
            width=100,
        )
        for key, value in entry.items()
    )
    by_time = bool(split.get("by_time"))
    lines = [
        _SCHEMA_LINE,
        f"# {one_line(table.name)} was read as {plural(rows, 'row')}. Correct below what is wrong.",
        *roles,
        "dataset:",
        *(f"  {line}" for line in block.splitlines()),
        f"  # {_about_transform(data, starter)}",
        "",
        f"split: {_inline(split)}" + ("" if data.fixed_test else _SPLIT_COMMENTS[by_time, "folds" in split]),
        "",
        "algorithms:",
        *(f"  - {algorithm}" for algorithm in _algorithms(starter)),
        *([_SERIES_REFERENCES] if data.layout.series else []),
        "",
        f"network: {_inline(starter.network)}",
        f"budget: {{evaluations: {starter.evaluations}}}  # the same cost for every network",
        f"seeds: {starter.seeds + -starter.seeds % split.get('folds', 1)}",
        "language: en  # of the report; zh for Chinese",
        "names: upper  # BR and PSO-LM in the report; or give your own, as in {y: Strength (MPa)}",
    ]
    return "\n".join(lines) + "\n"


def _from_config(path: Path) -> str:
    """Return the path as a config in configs/ must write it."""
    return path.as_posix() if path.is_absolute() else files.way_between(FOLDER, path)


def _algorithms(starter: "Starter") -> list[str]:
    """Return the entries under `algorithms`, each with its comment."""
    if starter.second_order:
        networks = [
            "br  # Bayesian regularisation, which mostly gives the best model",
            "lm  # MATLAB's default, and the baseline that a hybrid must beat",
            "pso-lm",
        ]
    else:
        networks = ["lbfgs  # the baseline that a hybrid must beat; br and lm are too slow here", "pso-lbfgs"]
    if starter.decay:
        networks.insert(1, f"{{name: lbfgs, network: {{decay: {starter.decay}}}}}  # often better for classes")
    return [
        *networks,
        "bp  # what gsa-bp must beat",
        "gsa-bp",
        *(f"{name}  # no network: a reference" for name in starter.references),
    ]


def _about_transform(data: "Dataset", starter: "Starter") -> str:
    """Return the comment on the key `transform`. For a table, it says what `auto` would do on all rows."""
    import numpy as np

    from nnbench.data.encoding import Encoding, Numeric, Preparing

    if data.layout.series:
        return "auto takes the target's log where its training rows grow by shares; `none` never does."
    if starter.preparing["transform"] == "none":
        return "The table looks like a mixture design, whose shares are best left as they are."
    encoding = Encoding.fit(
        data.inputs, data.targets, np.arange(data.rows - data.fixed_test), Preparing.parse(starter.preparing)
    )
    words = {0.0: "the log", 0.5: "the square root", 0.25: "the fourth root"}
    chosen = [
        f"{words[variable.power]} of {one_line(variable.name)}"
        for variable in (*encoding.targets, *encoding.inputs)
        if isinstance(variable, Numeric) and variable.power is not None
    ]
    effect = f"takes {listing(chosen, 12)}" if chosen else "transforms no column"
    return f"Each run chooses from its own training rows. On the whole table, auto {effect}."


def _inline(keys: dict[str, Any]) -> str:
    """Return the keys as one line of YAML in braces."""
    return yaml.safe_dump(keys, allow_unicode=True, default_flow_style=True, sort_keys=False, width=10_000).strip()

"""Checks and resolves a config as it was typed, and changes it by dotted keys for `--set` and sweeps."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nnbench import files, limits
from nnbench.config.algorithms import Algorithm, AlgorithmReader, refuse_unclear_names
from nnbench.config.datasets import DataEntry, FunctionEntry, read_entry, read_function_entry
from nnbench.config.schema import ConfigKeys
from nnbench.config.yaml_text import parse_yaml
from nnbench.errors import UnknownKeyError, UserError, listing, suggest
from nnbench.options import as_list
from nnbench.table_files.decoding import decode

Raw = dict[str, Any]

LIMITS = {"iterations", "evaluations"}

_PLURALS = {"dataset": "datasets", "function": "functions", "algorithm": "algorithms"}
_EXAMPLE = "A config needs at least the lines `dataset: iris` and `algorithm: lm`; `nnbench init` writes examples."


@dataclass(frozen=True)
class Config:
    keys: ConfigKeys
    datasets: list[DataEntry]
    functions: list[FunctionEntry]
    algorithms: list[Algorithm]


def read_config(path: Path) -> Any:
    """Return a YAML file's content as plain data, without checking its keys. Refuse a missing or huge file."""
    if not path.exists():
        raise UserError("there is no such config. Check the name, or write the examples with `nnbench init`.")
    text, _ = decode(files.read_bytes(path, limits.CONFIG_BYTES))
    return parse_yaml(text)


def may_run_code(config: Any, inside_data_set: bool = False) -> bool:
    """Return whether a config, as it was read, names a file that is no table. Resolving it would execute that file."""
    if isinstance(config, list):
        return any(may_run_code(item, inside_data_set) for item in config)
    if isinstance(config, dict):
        if not inside_data_set and any(key.rpartition(".")[2] == "file" for key in config):
            return True
        return any(may_run_code(value, key in ("dataset", "datasets")) for key, value in config.items())
    return isinstance(config, str) and config.strip().lower().endswith((".py", ".m"))


def normalised(given: Any) -> Raw:
    """Check the top-level keys, and return the config with `datasets`, `functions` and `algorithms` as lists."""
    if not given:
        raise UserError(f"is empty. {_EXAMPLE}")
    if not isinstance(given, Mapping):
        raise UserError(f"does not hold keys and values. {_EXAMPLE}")
    valid = [*_PLURALS, *ConfigKeys.model_fields]
    for key in given:
        if key not in valid:
            raise UserError(f"unknown key '{key}'. {suggest(str(key), valid)}")
    raw = dict(given)
    for singular, plural in _PLURALS.items():
        if singular in raw and plural in raw:
            raise UserError(f"has both `{singular}` and `{plural}`. Keep one.")
        entries = as_list(raw.pop(singular, raw.get(plural)))
        raw[plural] = [] if entries is None else list(entries)
    for singular, entries in (("dataset", raw["datasets"] + raw["functions"]), ("algorithm", raw["algorithms"])):
        if not entries:
            raise UserError(f"names no {singular}. {_EXAMPLE}")
    return raw


def resolve(raw: Raw, reader: AlgorithmReader) -> Config:
    """Validate a normalised config and its entries. This loads the plug-ins that it names, but no data."""
    keys = ConfigKeys.parse(raw)
    datasets = [read_entry(entry) for entry in keys.datasets]
    functions = [function for entry in keys.functions for function in read_function_entry(entry, reader.folder)]
    algorithms = [reader.read(entry) for entry in keys.algorithms]
    for what, labels in (
        ("data sets or functions", [d.label for d in datasets] + [f.label for f in functions]),
        ("algorithms", [a.label for a in algorithms]),
    ):
        if repeated := [label for k, label in enumerate(labels) if label in labels[:k]]:
            raise UserError(f"two {what} are called '{repeated[0]}'. Give each its own `label`.")
    refuse_unclear_names(algorithms)
    return Config(keys, datasets, functions, algorithms)


def section_of(dotted: str) -> str:
    """Return the top-level key that a dotted key changes. An unknown first part is taken for an algorithm's label."""
    head = dotted.partition(".")[0]
    return _PLURALS.get(head, head if head in ConfigKeys.model_fields else "algorithms")


def changed(raw: Raw, dotted: str, value: Any, reader: AlgorithmReader) -> Raw:
    """Return a copy of the config in which the dotted key has this value.

    `network.hidden` changes a section, and `pso.particles` the entry with that label. `algorithm.particles` or
    `dataset.span` changes every entry that has the option.
    """
    head, _, rest = dotted.partition(".")
    section = section_of(dotted)
    if section not in _PLURALS.values():
        return _with_path(raw, dotted, value)
    if _PLURALS.get(head, head) != section:
        rest = dotted
    elif not rest:
        return {**raw, section: list(as_list(value) or [])}
    readers: dict[str, Callable[[Any], Any]] = {
        "datasets": read_entry,
        "functions": lambda entry: read_function_entry(entry, reader.folder)[0],
        "algorithms": reader.read,
    }
    read = readers[section]
    if not raw[section]:
        raise UserError(f"'{dotted}' changes nothing, as the config has no {section}. Remove it.")
    entries = list(raw[section])
    labels = [read(entry).label for entry in entries]
    for k, label in sorted(enumerate(labels), key=lambda pair: -len(pair[1])):
        if rest.startswith(f"{label}."):
            entries[k] = _with_path(entries[k], rest.removeprefix(f"{label}."), value)
            return {**raw, section: entries}
    if rest == dotted:
        raise UserError(
            f"unknown key '{head}' in '{dotted}'. {suggest(head, [*_PLURALS, *ConfigKeys.model_fields, *labels])}"
        )
    refusals = []
    for k, entry in enumerate(raw[section]):
        try:
            read(candidate := _with_path(entry, rest, value))
            entries[k] = candidate
        except UnknownKeyError as refusal:
            refusals.append(refusal)
    if len(refusals) == len(entries):
        raise refusals[0]
    return {**raw, section: entries}


def unreached(overrides: Mapping[str, Any], config: Config) -> Iterator[str]:
    """Yield a warning for each thing that `--set` leaves as it was, though the user may expect otherwise."""
    entries = [(entry.label, entry.keys) for entry in config.datasets] + [(a.label, a.keys) for a in config.algorithms]
    for dotted in overrides:
        section, _, key = dotted.partition(".")
        if section not in ("network", "budget", "split"):
            continue
        competing_keys = LIMITS if key in LIMITS else {key}
        exempt = [
            label
            for label, keys in entries
            if (given := getattr(keys, section, None))
            and (section == "split" or not key or competing_keys & given.keys())
        ]
        if exempt:
            yield f"setting {dotted} does not change {listing(exempt)}, for which the config sets it apart"
        for other in competing_keys - {key}:
            if overrides[dotted] and (config.keys.budget or {}).get(other) and f"budget.{other}" not in overrides:
                yield f"the config's budget.{other} also ends a run; lift it with --set budget.{other}=null"


def _with_path(holder: Any, dotted: str, value: Any) -> Raw:
    """Return a copy of `holder` with the value set at the dotted path. A plain name stands for {name: ...}."""
    holder = {"name": holder} if isinstance(holder, str) else holder if isinstance(holder, dict) else {}
    key, dot, rest = dotted.partition(".")
    limits.CONFIG_DEPTH.check(dotted.count("."))
    return {**holder, key: _with_path(holder.get(key), rest, value) if dot else value}

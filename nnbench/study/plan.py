"""From a config to the list of its runs. Everything that can be refused is refused here."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nnbench import files, limits
from nnbench.config import published
from nnbench.config.algorithms import Algorithm, AlgorithmReader
from nnbench.config.config import Config, normalised, read_config
from nnbench.config.datasets import Data, DataEntry, DataLoader
from nnbench.config.overrides import unreached
from nnbench.config.schema import NetworkOptions
from nnbench.config.sweep import Grid, Point, expand
from nnbench.data.dataset import Dataset
from nnbench.data.split import Split
from nnbench.errors import UserError, suggest, within
from nnbench.models.network.layout import Network
from nnbench.search.budget import Budget
from nnbench.study.records import Cell
from nnbench.study.setting import Setting, Supplies, data_key, run_key

_RESERVED_NAME = "comparison"


@dataclass(frozen=True)
class Plan:
    name: str
    config_path: Path | None
    cells: list[tuple[Cell, Setting]]
    data: dict[str, Data]  # by label
    supplies: Supplies
    score: str | None
    sweep: dict[str, list[str]]
    source: str | None
    notes: list[str]


@dataclass(frozen=True)
class _Draft:
    family: tuple[str, str]
    point: Point
    data: Data
    setting: Setting
    spec: dict[str, Any]
    digest: str
    borrowed_from: str | None


def make_plan(config: Path | Mapping[str, Any], overrides: Mapping[str, Any], name: str = "study") -> Plan:
    path = config if isinstance(config, Path) else None
    with within(path or "config"):
        name = path.stem if path else name
        if name.lower() == _RESERVED_NAME or not name.strip("."):
            raise UserError(f"'{name}' cannot name a results folder. Rename the config.")
        folder = path.parent if path else Path()
        reader, loader = AlgorithmReader(folder), DataLoader(folder)
        grid = expand(normalised(read_config(path) if path else config), overrides, reader)
        first = grid.configs[0][1]
        limits.RUNS.check(first.keys.seeds * len(first.datasets) * len(first.algorithms) * len(grid.configs))
        drafts = [draft for point, variant in grid.configs for draft in _drafts(variant, point, loader, reader)]
        seeds = range(first.keys.first_seed, first.keys.first_seed + first.keys.seeds)
        cells, data = _label(drafts, grid, seeds)
        source = published.attach(first.keys.published or {}, [cell for cell, _ in cells], first.keys.score)
    supplies = Supplies({draft.setting.data: draft.data.dataset for draft in drafts}, reader.plugins)
    notes = list(dict.fromkeys(f"{d.family[0]}: {note}" for d in drafts for note in (*d.data.notes, *d.data.doubts)))
    notes += unreached(overrides, first)
    if first.keys.split and all(draft.data.dataset.whole for draft in drafts):
        notes.append("`split` has no effect: these functions are trained on all their samples")
    return Plan(name, path, cells, data, supplies, first.keys.score, grid.values, source, notes)


def _drafts(config: Config, point: Point, loader: DataLoader, reader: AlgorithmReader) -> Iterator[_Draft]:
    for entry in config.datasets:
        split = Split.parse(entry.keys.split or config.keys.split or {}, "split")
        options = {a.label: _network_and_budget(config, entry, a) for a in config.algorithms}
        data = loader.load(entry.source)
        with within(f"data set '{entry.label}'"):
            split.check(data.dataset)
            if data.newest_first and not (split.shuffle or split.folds):
                raise UserError(
                    f"'{data.newest_first}' runs from the newest row to the oldest, so `shuffle: false` would test "
                    "on the past. Sort the table from oldest to newest."
                )
            _check_score(config.keys.score, data.dataset, split)
        drafts: dict[str, _Draft] = {}
        for algorithm in _lenders_first(config.algorithms):
            network, budget = options[algorithm.label]
            lender = drafts.get(algorithm.keys.structure_from or "")
            if lender:
                network = network.model_copy(update={"hidden": lender.setting.network.hidden})
            setting = Setting(
                data_key(data.dataset),
                entry.keys.scale,
                split,
                network,
                budget,
                algorithm.stages,
                algorithm.keys.restarts,
                lender.digest if lender else None,
            )
            with within(f"'{algorithm.label}' on '{entry.label}'"):
                _check_size(setting, data.dataset, reader)
            spec = setting.described(data.dataset)
            drafts[algorithm.label] = _Draft(
                (entry.label, algorithm.label),
                point,
                data,
                setting,
                spec,
                files.digest(spec),
                algorithm.keys.structure_from,
            )
        yield from (drafts[algorithm.label] for algorithm in config.algorithms)


def _network_and_budget(config: Config, entry: DataEntry, algorithm: Algorithm) -> tuple[NetworkOptions, Budget]:
    """A data set's own keys go over the config's, and an algorithm's over both."""
    network: dict[str, Any] = {}
    budget: dict[str, Any] = {}
    for keys in (config.keys, entry.keys, algorithm.keys):
        network |= keys.network or {}
        if {"iterations", "evaluations"} & (keys.budget or {}).keys():  # a new limit replaces both old ones
            budget = {"target": budget.get("target")}
        budget |= keys.budget or {}
        parsed = NetworkOptions.parse(network, "network"), Budget.parse(budget, "budget")
    return parsed


def _lenders_first(algorithms: list[Algorithm]) -> list[Algorithm]:
    labels = {algorithm.label: algorithm for algorithm in algorithms}
    for algorithm in algorithms:
        if (lender := algorithm.keys.structure_from) is None:
            continue
        if lender not in labels:
            raise UserError(f"structure_from: no algorithm is called '{lender}'. {suggest(lender, labels)}")
        if labels[lender].keys.structure_from:
            raise UserError(f"structure_from: '{lender}' borrows a structure itself. Name the one that finds it.")
        if "hidden" in (algorithm.keys.network or {}):
            raise UserError(f"'{algorithm.label}' has both `structure_from` and `network.hidden`. Keep one.")
    return sorted(algorithms, key=lambda algorithm: algorithm.keys.structure_from is not None)


def _check_size(setting: Setting, data: Dataset, reader: AlgorithmReader) -> None:
    dim = Network(data.input_width, setting.network.hidden, data.output_width).dim
    limits.WEIGHTS.check(dim)
    for stage in setting.stages:
        stage.build(reader.plugins).optimizer.check_size(dim)


def _check_score(score: str | None, data: Dataset, split: Split) -> None:
    if score in (None, "loss"):
        return
    test = split.rows(data, 0).test
    if not len(test):
        raise UserError(f"there are no test rows to give {score}. Use `score: loss`.")
    if score != "test_loss" and (score in ("test_accuracy", "test_f1")) != (data.kind == "classification"):
        raise UserError(f"{score} is not a score of {data.kind}. Remove `score`, or use test_loss.")
    if score == "test_mape" and any((target.values == 0).any() for target in data.targets):
        raise UserError("test_mape is not defined where a target is 0. Use test_mae.")
    if score in ("test_r2", "test_rmse") and (len(test) < 2 or (split.folds and data.rows < 2 * split.folds)):
        raise UserError(f"{score} has no meaning on one test row. Use test_mae.")


def _label(drafts: list[_Draft], grid: Grid, seeds: range) -> tuple[list[tuple[Cell, Setting]], dict[str, Data]]:
    """A sweep adds to a label only the keys that change that entry's runs; the repeats fall together."""
    effective = _effective_keys(drafts, grid)
    cells: dict[tuple[str, str], tuple[Cell, Setting]] = {}
    data: dict[str, Data] = {}
    for draft in drafts:
        keys = effective[draft.family]
        point = {key: value for key, value in draft.point.items() if key in keys}
        problem = grid.problem_part(point)
        dataset = grid.label(draft.family[0], problem)
        algorithm = grid.label(draft.family[1], {k: v for k, v in point.items() if k not in problem})
        data[dataset] = draft.data
        if (dataset, algorithm) not in cells:
            cell = Cell(
                dataset=dataset,
                algorithm=algorithm,
                spec=draft.spec,
                runs={seed: run_key(draft.digest, seed) for seed in seeds},
                origin=draft.data.origin,
                notes=draft.data.notes,
                doubts=draft.data.doubts,
                borrowed_from=draft.borrowed_from,
                family=draft.family,
                point=point,
            )
            cells[dataset, algorithm] = cell, draft.setting
    tables = list(data)
    families = list(dict.fromkeys(draft.family[1] for draft in drafts))
    order = sorted(cells.values(), key=lambda pair: (tables.index(pair[0].dataset), families.index(pair[0].family[1])))
    return order, data


def _effective_keys(drafts: list[_Draft], grid: Grid) -> dict[tuple[str, str], set[str]]:
    effective: dict[tuple[str, str], set[str]] = {draft.family: set() for draft in drafts}
    for key, values in grid.values.items():
        seen: dict[tuple[object, ...], str] = {}
        for draft in drafts:
            others = (draft.family, *(value for other, value in draft.point.items() if other != key))
            if seen.setdefault(others, draft.digest) != draft.digest:
                # A key that makes another problem does so for every algorithm on it.
                whole_table = bool(grid.problem_part({key: ""}))
                for family in effective:
                    if family == draft.family or (whole_table and family[0] == draft.family[0]):
                        effective[family].add(key)
        if len(values) > 1 and not any(key in keys for keys in effective.values()):
            raise UserError(
                f"sweep: '{key}' changes no run, as the entries set it themselves or do not use it. Remove it."
            )
    return effective

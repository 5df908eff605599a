"""This module turns a config into the list of its runs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import to_jsonable_python

from nnbench import files, limits
from nnbench.config.algorithms import AlgorithmReader
from nnbench.config.config import normalised, read_config, unreached
from nnbench.config.datasets import Data
from nnbench.config.experiments import make_experiments
from nnbench.config.published import with_claims
from nnbench.config.schema import ConfigKeys, Judging, Presentation, part_of
from nnbench.config.spec import Experiment, Spec
from nnbench.config.sweep import expand
from nnbench.data.dataset import Dataset
from nnbench.data.encoding import Encoding, Preparing
from nnbench.data.split import Rows
from nnbench.data.summary import summaries
from nnbench.errors import UserError, suggest, within
from nnbench.optimum.options import SettingsOptions
from nnbench.plugins.source import Plugin
from nnbench.problems.methods import in_capitals
from nnbench.problems.table.spec import TableSpec
from nnbench.study.records import Index

COMPARISON = "comparison"  # the folder that `compare` writes


@dataclass(frozen=True)
class Job:
    key: str
    spec: Spec
    seed: int
    layers: tuple[int, ...] | None = None  # borrowed, in place of the specification's; a layer may have no unit
    rows: Rows | None = None  # in place of the split's


@dataclass(frozen=True)
class Supplies:
    """The data sets and plugins that jobs refer to by digest. They travel to each worker once."""

    datasets: dict[str, Dataset]
    plugins: dict[str, Plugin]


@dataclass(frozen=True)
class Plan:
    name: str
    config_path: Path | None
    experiments: list[Experiment]
    data: dict[str, Data]  # by label; functions have none
    supplies: Supplies
    sweep: dict[str, list[str]]
    source: str | None
    judging: Judging
    presentation: Presentation
    compare_with: list[Path]
    rivals: list[str]  # the labels of the algorithms that only `compare` runs
    overrides: Mapping[str, Any]
    optimize: SettingsOptions | None
    warnings: list[str]  # about the config, for the terminal alone

    @property
    def jobs(self) -> list[Job]:
        """All distinct jobs, seed by seed, so that an interrupted study still has pairs and workers reuse a split."""
        jobs = {
            key: Job(key, experiment.spec, seed)
            for experiment in self.experiments
            for seed, key in experiment.runs.items()
        }
        return sorted(jobs.values(), key=lambda job: (job.seed, job.spec.problem.key))

    def table_of(self, spec: Spec) -> tuple[TableSpec, Dataset]:
        """Return a specification's problem with its data. The settings of a sweep may differ in their inputs."""
        assert isinstance(spec.problem, TableSpec)
        return spec.problem, self.supplies.datasets[spec.problem.key]

    def with_all_inputs(self, dataset: str) -> Dataset:
        """Return a table with every input that some setting of a sweep has, and with all shares of a mixture."""
        return _with_all_inputs(dataset, self.experiments, self.supplies.datasets)

    def index(self, folder: Path) -> Index:
        """Return the index to store in the results `folder`, with paths relative to it."""
        return Index(
            config=files.way_between(folder, self.config_path) if self.config_path else "",
            experiments=self.experiments,
            columns={
                label: summaries(_settings_of(label, self.experiments, self.supplies.datasets)) for label in self.data
            },
            sweep=self.sweep,
            source=self.source,
            compare_with=[files.way_between(folder, path) for path in self.compare_with],
            rivals=self.rivals,
            overrides=to_jsonable_python(self.overrides, fallback=str) if self.rivals else {},
            judging=self.judging,
            presentation=self.presentation,
        )


def make_plan(
    config: Path | Mapping[str, Any], overrides: Mapping[str, Any], name: str = "study", *, with_rivals: bool = False
) -> Plan:
    """Check a config and list its runs. `with_rivals` adds the algorithms that it has under `compare_with`."""
    path = config if isinstance(config, Path) else None
    with within(path or "config"):
        name = path.stem if path else name
        if name.lower() == COMPARISON or not name.strip("."):
            raise UserError(f"'{name}' cannot name a results folder. Rename the config.")
        reader = AlgorithmReader(path.parent if path else Path())
        sweep = expand(normalised(read_config(path) if path else config), overrides, reader, with_rivals=with_rivals)
        first = sweep.configs[0][1]
        keys, problems = first.keys, len(first.datasets) + len(first.functions)
        limits.RUNS.check(keys.seeds * problems * len(first.algorithms) * len(sweep.configs))
        experiments, data, datasets = make_experiments(
            sweep, reader, range(keys.first_seed, keys.first_seed + keys.seeds)
        )
        rivals = [] if with_rivals else [reader.read(entry).label for entry in keys.rivals]
        experiments, left_out = with_claims(keys.published or {}, experiments, keys.score, rivals)
        algorithms = [label for experiment in experiments for label in (experiment.family[1], experiment.algorithm)]
        _check_labels(
            "ablation", [label for key, variants in keys.ablation.items() for label in (key, *variants)], algorithms
        )
        _check_labels("proposed", keys.proposed, algorithms)
        if unproposed := keys.ablation.keys() - set(keys.proposed):
            raise UserError(f"ablation: '{min(unproposed)}' is not proposed. Add it to `proposed`.")
        of_data = [*(each.dataset for each in experiments), *_columns_and_classes(datasets.values())]
        renamed = () if keys.names == "upper" else keys.names
        _check_labels("names", renamed, [*algorithms, *rivals, *of_data])
        _refuse_unclear_names({*renamed}, {*algorithms} & {*of_data}, datasets.values())
        optimize = _checked_optimize(keys, experiments, datasets) if keys.optimize else None
        if keys.figures.seed not in (None, *experiments[0].runs):
            seeds = f"{min(experiments[0].runs)} to {max(experiments[0].runs)}"
            raise UserError(f"figures.seed is {keys.figures.seed}, but the seeds go from {seeds}. Choose one of those.")
        _check_distinct(keys.names, [*dict.fromkeys(experiment.family[1] for experiment in experiments)])
    warnings = [
        *left_out,
        *unreached(overrides, first),
        *dict.fromkeys(text for entry in first.functions for text in entry.warnings),
    ]
    if keys.split and all(each.dataset.whole for each in data.values()):
        warnings.append("`split` has no effect: these functions are trained on all their samples")
    source = None if left_out else (keys.published or {}).get("source")
    return Plan(
        name,
        path,
        experiments,
        data,
        Supplies(datasets, reader.plugins),
        sweep.values,
        str(source) if source else None,
        part_of(keys, Judging),
        part_of(keys, Presentation),
        [files.resolve(reader.folder, name) for name in keys.other_configs],
        rivals,
        overrides,
        optimize,
        warnings,
    )


def _settings_of(label: str, experiments: list[Experiment], datasets: dict[str, Dataset]) -> list[Dataset]:
    """Return the distinct forms that the experiments give the data set of this label."""
    return [datasets[key] for key in dict.fromkeys(e.spec.problem.key for e in experiments if e.dataset == label)]


def _with_all_inputs(label: str, experiments: list[Experiment], datasets: dict[str, Dataset]) -> Dataset:
    """Return the data set of this label with the inputs of all its experiments, and the other shares of a mixture."""
    settings = _settings_of(label, experiments, datasets)
    columns = {column.name: column for data in settings for column in (*data.other_shares, *data.inputs)}
    return replace(settings[0], inputs=tuple(sorted(columns.values(), key=lambda column: column.position)))


def _checked_optimize(keys: ConfigKeys, experiments: list[Experiment], datasets: dict[str, Dataset]) -> SettingsOptions:
    """Parse the config's `optimize`, and refuse what can be refused before any model is trained."""
    from nnbench.optimum.find import check_options

    options = SettingsOptions.parse(keys.optimize, "optimize")
    tables = {each.dataset: each.spec.problem.kind for each in experiments if each.spec.problem.key in datasets}
    with within("optimize"):
        if set(tables.values()) != {"table"}:
            raise UserError("it searches the inputs of a table, and not a series or a function. Remove it.")
        for data in (_with_all_inputs(label, experiments, datasets) for label in tables):
            encoding = Encoding.fit(data.inputs, data.targets, np.arange(data.rows), Preparing.parse({}))
            check_options(encoding, data, options, keys.names)
    return options


def _columns_and_classes(datasets: Iterable[Dataset]) -> list[str]:
    """Return the name of every column of the data sets, and every label of a categorical one."""
    return [name for data in datasets for column in data.columns for name in (column.name, *(column.labels or ()))]


def _refuse_unclear_names(renamed: set[str], shared: set[str], datasets: Iterable[Dataset]) -> None:
    """Refuse a key of `names` that fits two unrelated things. `shared` are the algorithms that the data name too."""
    if unclear := renamed & shared:
        raise UserError(
            f"names: '{min(unclear)}' is an algorithm and also a name in the data. Give the algorithm a `label`."
        )
    for data in datasets:
        classes = {*(data.targets[0].labels or ())}
        for column in data.inputs:
            # An input that has several of the classes as its labels is on the target's scale. A code is never renamed.
            label, *others = [each for each in column.labels or () if each in classes] or [""]
            if label in renamed and not others and any(map(str.isalpha, label)):
                raise UserError(
                    f"names: '{label}' is a class and also a label of '{column.name}'. Write one of the two otherwise "
                    "in the table."
                )


def _check_labels(key: str, given: Iterable[str], labels: list[str]) -> None:
    """Refuse any name given under the config's `key` that is not among the `labels`, and suggest the nearest."""
    for label in given:
        if label not in labels:
            raise UserError(f"{key}: nothing is called '{label}'. {suggest(label, labels)}")


def _check_distinct(names: str | Mapping[str, str], labels: list[str]) -> None:
    """Refuse `names` under which two algorithms would be shown alike."""
    shown: dict[str, str] = {}
    for label in labels:
        name = in_capitals(label) if isinstance(names, str) else names.get(label, label)
        if shown.setdefault(name, label) != label:
            raise UserError(f"names: '{shown[name]}' and '{label}' would both be shown as '{name}'. Rename one.")

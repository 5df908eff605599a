"""Makes a resolved config's experiments, one for each algorithm on each problem, and refuses what cannot work."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from nnbench import limits
from nnbench.config.algorithms import Algorithm, AlgorithmReader, build
from nnbench.config.config import LIMITS, Config
from nnbench.config.datasets import Data, DataEntry, DataLoader, FunctionEntry, on_shared_rows
from nnbench.config.schema import AlgorithmKeys, part_of
from nnbench.config.spec import ENGINE, Experiment, Origin, Spec
from nnbench.config.sweep import Point, Sweep
from nnbench.data.dataset import Dataset
from nnbench.data.encoding import Preparing
from nnbench.data.split import Split
from nnbench.errors import UserError, suggest, within
from nnbench.network.defaults import start_and_box
from nnbench.network.layout import Network
from nnbench.network.options import NetworkOptions
from nnbench.problems.methods import FunctionChain, NetworkChain, ReferenceModel
from nnbench.problems.table.spec import TableSpec
from nnbench.search.budget import Budget
from nnbench.search.optimizer import Optimizer


@dataclass(frozen=True)
class _Unlabelled:
    """An experiment before the sweep has added to its labels."""

    experiment: Experiment
    point: Point
    data: Data | None


class Experiments(NamedTuple):
    experiments: list[Experiment]
    data: dict[str, Data]  # by the data set's label; that of the first setting
    datasets: dict[str, Dataset]  # by their problems' keys


def make_experiments(sweep: Sweep, reader: AlgorithmReader, seeds: range) -> Experiments:
    """Load the data, and return the experiments of every point of the sweep."""
    loaded, unlabelled = _load_all(sweep, reader.folder), []
    for number, (point, config) in enumerate(sweep.configs):
        for function in config.functions:
            unlabelled += [_Unlabelled(each, point, None) for each in _on_function(config, function, reader)]
        for entry in config.datasets:
            data = loaded[number, entry.label]
            unlabelled += [_Unlabelled(each, point, data) for each in _on_table(config, entry, data, reader)]
    if not unlabelled:
        raise UserError("`only_on` leaves no run. Remove it.")
    datasets = {each.experiment.spec.problem.key: each.data.dataset for each in unlabelled if each.data}
    return Experiments(*_labelled(unlabelled, sweep, seeds), datasets)


def _load_all(sweep: Sweep, folder: Path) -> dict[tuple[int, str], Data]:
    """Load every data set of the sweep, and return them by the number of the point and the data set's label."""
    loader = DataLoader(folder)
    variants: dict[tuple[str, str], dict[tuple[int, str], Data]] = defaultdict(dict)
    for number, (point, config) in enumerate(sweep.configs):
        for entry, unswept in zip(config.datasets, sweep.base.datasets, strict=True):
            for algorithm in config.algorithms:  # a slip in these must not wait for a long table
                _network_and_budget(config, entry.keys.network, entry.keys.budget, algorithm)
            data = loader.load(entry, _typed_split(config, entry), unswept)
            variants[entry.label, str(sweep.problem_part(point))][number, entry.label] = data
    return {
        place: data
        for by_place in variants.values()
        for place, data in zip(by_place, on_shared_rows(list(by_place.values())), strict=True)
    }


def _typed_split(config: Config, entry: DataEntry) -> Split:
    """Return the split as the user typed it: the entry's own, or else the config's."""
    return Split.parse(entry.keys.split or config.keys.split or {}, "split")


def table_spec(
    problem: TableSpec,
    data: Dataset,
    algorithm: Algorithm,
    network: NetworkOptions,
    budget: Budget,
    reader: AlgorithmReader,
    lender: Spec | None = None,
    *,
    rivals: Sequence[Algorithm] = (),
) -> Spec:
    """Return the specification of one algorithm on a table.

    `lender` is the specification whose hidden units the network takes. `rivals` are the study's other algorithms.
    """
    _check_loss(network, data)
    if algorithm.reference:
        problem.check_reference(algorithm.reference, data)
        reference = ReferenceModel(name=algorithm.reference, loss_options=network.loss_options)
        return Spec(engine=ENGINE, problem=problem, method=reference, budget=None)
    _check_max_fail(algorithm, validates=bool(problem.split.validation))
    if lender and isinstance(lender.method, NetworkChain):
        network = network.model_copy(update={"hidden": lender.method.network.hidden})
    shape = Network(data.input_width, network.hidden, data.output_width, network.activation)
    limits.WEIGHTS.check(shape.dim)
    for optimizer in _optimizers(algorithm, reader):
        optimizer.check_size(shape.dim)
    from_box = any(reader.draws_own_start(each) for each in (algorithm, *rivals))
    start, box = start_and_box(network, shape, problem.preparing.range, len(data.inputs), from_box=from_box)
    network = network.model_copy(update={"init": start, "bounds": box})
    chain = NetworkChain(
        stages=algorithm.stages,
        restarts=algorithm.keys.restarts,
        network=network,
        structure_from=lender.digest if lender else None,
    )
    return Spec(engine=ENGINE, problem=problem, method=chain, budget=budget)


def _check_max_fail(algorithm: Algorithm, *, validates: bool) -> None:
    """Refuse a stage with `max_fail` unless the problem has validation rows, as `validates` says."""
    if not validates and any(each and each.max_fail for stage in algorithm.stages for each in (stage, stage.inside)):
        raise UserError("`max_fail` needs validation rows, and there are none. Remove it, or hold some rows out.")


def _check_loss(network: NetworkOptions, data: Dataset) -> None:
    """Refuse options for classes on a numeric target, and a weight for a class that does not exist."""
    labels = data.targets[0].labels
    if not labels and (network.softmax or network.class_weights or network.decisions == "balanced"):
        key = "loss: cross-entropy" if network.softmax else "class_weights" if network.class_weights else "decisions"
        raise UserError(
            f"`network.{key}` is for classes, but the target is read as a number. "
            "Remove it, or give the data set `task: classification`."
        )
    if labels and isinstance(network.class_weights, dict):
        for label in network.class_weights:
            if label not in labels:
                raise UserError(f"network.class_weights: there is no class '{label}'. {suggest(label, labels)}")


def _optimizers(algorithm: Algorithm, reader: AlgorithmReader) -> Iterator[Optimizer]:
    """Build and yield the optimizer of each of the algorithm's stages, and of any stage inside one."""
    for stage in (build(stage, reader.plugins) for stage in algorithm.stages):
        yield from (each.optimizer for each in (stage, stage.inside) if each)


def _on_table(config: Config, entry: DataEntry, data: Data, reader: AlgorithmReader) -> Iterator[Experiment]:
    """Yield the experiment of each algorithm on a data set, and of the reference models that it always gets."""
    dataset, typed = data.dataset, _typed_split(config, entry)
    with within(f"data set '{entry.label}'"):
        problem = data.kind.of(dataset, part_of(entry.keys, Preparing), typed.with_keys(data.split_keys))
        problem.check_score(config.keys.score, dataset)
        doubts = [*data.doubts, *problem.doubts(dataset)]
    algorithms = [algorithm for algorithm in config.algorithms if algorithm.keys.only_on != "functions"]
    listed = {name for algorithm in config.algorithms for name in (algorithm.reference, algorithm.label)}
    algorithms += [
        Algorithm(name, (), AlgorithmKeys.parse({}), name) for name in problem.usual_references if name not in listed
    ]
    specs: dict[str, Spec] = {}
    for algorithm in _lenders_first(algorithms):
        network, budget = _network_and_budget(config, entry.keys.network, entry.keys.budget, algorithm)
        lender = specs.get(algorithm.keys.structure_from or "")
        with within(f"'{algorithm.label}' on '{entry.label}'"):
            specs[algorithm.label] = table_spec(
                problem, dataset, algorithm, network, budget, reader, lender, rivals=algorithms
            )
    for algorithm in algorithms:
        yield _experiment(
            entry.label,
            algorithm,
            specs[algorithm.label],
            origin=data.origin,
            numbering=dataset.numbering,
            notes=[*data.notes, *data.split_notes],
            doubts=doubts,
        )


def _on_function(config: Config, entry: FunctionEntry, reader: AlgorithmReader) -> Iterator[Experiment]:
    """Yield the experiment of each algorithm on a benchmark function. Refuse one that cannot run there."""
    for algorithm in (each for each in config.algorithms if each.keys.only_on != "datasets"):
        _, budget = _network_and_budget(config, None, entry.budget, algorithm)
        optimizers = list(_optimizers(algorithm, reader))
        if budget.target and entry.function.minimum is None:
            raise UserError(
                f"a `target` is a distance from the minimum, which '{entry.label}' does not give. "
                "Write its `minimum` into its file, or give it `budget: {target: null}`."
            )
        if algorithm.reference or algorithm.keys.structure_from or any(each.needs for each in optimizers):
            raise UserError(
                f"'{algorithm.label}' needs a network or a table, so it cannot run on the function '{entry.label}'. "
                "Remove it, or give it `only_on: datasets`."
            )
        with within(f"'{algorithm.label}' on '{entry.label}'"):
            _check_max_fail(algorithm, validates=False)
            for optimizer in optimizers:
                optimizer.check_size(entry.function.dimensions)
        chain = FunctionChain(stages=algorithm.stages, restarts=algorithm.keys.restarts)
        spec = Spec(engine=ENGINE, problem=entry.function, method=chain, budget=budget)
        yield _experiment(entry.label, algorithm, spec, origin=Origin(kind="function", name=entry.function.name))


def _experiment(label: str, algorithm: Algorithm, spec: Spec, **about: Any) -> Experiment:
    """Return an experiment without runs, on the problem of this `label`. `about` holds further fields."""
    labels = {"dataset": label, "algorithm": algorithm.label, "family": (label, algorithm.label)}
    return Experiment(spec=spec, runs={}, borrowed_from=algorithm.keys.structure_from, **labels, **about)


def _network_and_budget(
    config: Config, own_network: dict[str, Any] | None, own_budget: dict[str, Any] | None, algorithm: Algorithm
) -> tuple[NetworkOptions, Budget]:
    """Return the network and the budget of an algorithm on a problem.

    A problem's own keys go over the config's, and an algorithm's over both.
    """
    network: dict[str, Any] = {}
    budget: dict[str, Any] = {}
    levels = [(config.keys.network, config.keys.budget), (own_network, own_budget)]
    for more_network, more_budget in (*levels, (algorithm.keys.network, algorithm.keys.budget)):
        network |= more_network or {}
        if LIMITS & (more_budget or {}).keys():  # a new limit replaces both old ones
            budget = {key: value for key, value in budget.items() if key not in LIMITS}
        budget |= more_budget or {}
        parsed = NetworkOptions.parse(network, "network"), Budget.parse(budget, "budget")
    counts = [stage.iterations or 0 for stage in algorithm.stages]
    if counts and all(counts) and not any(budget.get(limit) for limit in LIMITS):
        return parsed[0], Budget.parse(budget | {"iterations": sum(counts)})
    return parsed


def _lenders_first(algorithms: list[Algorithm]) -> list[Algorithm]:
    """Check each `structure_from`, and return the algorithms with those that borrow a structure last."""
    labels = {algorithm.label: algorithm for algorithm in algorithms if algorithm.stages}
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


def _labelled(unlabelled: list[_Unlabelled], sweep: Sweep, seeds: range) -> tuple[list[Experiment], dict[str, Data]]:
    """Return the experiments with their final labels and run keys, and the data by its label.

    A sweep adds to a label only the keys that change that entry's runs, and experiments with equal labels become one.
    """
    effective = _effective_keys(unlabelled, sweep)
    experiments: dict[tuple[str, str], Experiment] = {}
    data: dict[str, Data | None] = {}
    for each in unlabelled:
        family = each.experiment.family
        point = {key: value for key, value in each.point.items() if key in effective[family]}
        problem = sweep.problem_part(point)
        dataset = sweep.label(family[0], problem)
        algorithm = sweep.label(family[1], {k: v for k, v in point.items() if k not in problem})
        data.setdefault(dataset, each.data)
        if (dataset, algorithm) not in experiments:
            runs = {seed: each.experiment.spec.run_key(seed) for seed in seeds}
            labels = {"dataset": dataset, "algorithm": algorithm, "point": point, "runs": runs}
            experiments[dataset, algorithm] = each.experiment.model_copy(update=labels)
    tables, families = list(data), list(dict.fromkeys(each.experiment.family[1] for each in unlabelled))
    order = sorted(experiments.values(), key=lambda one: (tables.index(one.dataset), families.index(one.family[1])))
    return order, {label: loaded for label, loaded in data.items() if loaded}


def _effective_keys(unlabelled: list[_Unlabelled], sweep: Sweep) -> dict[tuple[str, str], set[str]]:
    """Return the swept keys that change the runs of each (data set, algorithm). Refuse a key that changes none."""
    effective: dict[tuple[str, str], set[str]] = {each.experiment.family: set() for each in unlabelled}
    for key, values in sweep.values.items():
        seen: dict[tuple[object, ...], str] = {}
        for each in unlabelled:
            own_family, digest = each.experiment.family, each.experiment.spec.digest
            others = (own_family, *(value for other, value in each.point.items() if other != key))
            if seen.setdefault(others, digest) != digest:
                # A key that makes another problem does so for every algorithm on it.
                whole_table = bool(sweep.problem_part({key: ""}))
                for family in effective:
                    if family == own_family or (whole_table and family[0] == own_family[0]):
                        effective[family].add(key)
        if len(values) > 1 and not any(key in keys for keys in effective.values()):
            raise UserError(
                f"sweep: '{key}' changes no run, as the entries set it themselves or do not use it. Remove it."
            )
    return effective

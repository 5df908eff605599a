"""This module checks that an optimizer keeps the contract, in a worker so that an endless loop can be stopped."""

import pickle
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import inf
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from nnbench.config.algorithms import Algorithm, AlgorithmReader, build
from nnbench.config.yaml_text import parse_yaml
from nnbench.errors import UserError
from nnbench.network.objective import NetworkObjective
from nnbench.network.options import NetworkOptions
from nnbench.plugins.outside.arguments import Argument, Role
from nnbench.plugins.outside.caller import Box
from nnbench.plugins.outside.optimizer import FunctionFile, Outside
from nnbench.plugins.reading import read_plugin
from nnbench.plugins.source import Plugin, describe
from nnbench.problems.function import entries
from nnbench.problems.function.objective import BoxObjective
from nnbench.problems.methods import StageSpec
from nnbench.search.budget import Budget
from nnbench.search.chain import SearchResult, Stage, minimise
from nnbench.search.objective import Objective
from nnbench.workers import Lost, Workers

SECONDS = 30  # for a check that takes the built-in optimizers under one

_SEEDS = range(5)
_EVALUATIONS = 3000
_WARM_UP, _COST, _BIAS = "warm up", "cost", "centre bias"
_CENTRAL = ("sphere", "rastrigin", "ackley")
_BIASED, _FLOOR = 10, 1e-8  # as in Kudela 2023
_SLOWER_OUTSIDE = 4  # a function in its own interpreter gets this many times as long for a measurement


@dataclass(frozen=True)
class Finding:
    optimizer: str
    check: str
    fault: str | None
    information: str | None = None  # in place of a pass or a failure


def check(target: str, seconds: float = SECONDS) -> Iterator[Finding]:
    """Run the checks and measurements on an optimizer, and yield a finding for each.

    `target` is a file, all of whose optimizers are checked; an algorithm's name; or a config's entry in braces.
    `seconds` is the time limit of one check.
    """
    reader = AlgorithmReader(Path())
    for algorithm in [reader.read(entry) for entry in _entries(target)]:
        if algorithm.reference:
            raise UserError(f"'{target}' is a reference model, not an optimizer.")
        yield from _findings(algorithm, reader.plugins, seconds)


def _entries(target: str) -> list[object]:
    """Return the algorithm entries to check: the one in braces, one for each optimizer of a file, or the name."""
    if target.lstrip().startswith("{"):
        return [parse_yaml(target)]
    if target.lower().endswith((".py", ".m")):
        plugin = read_plugin(Path(), target, {})
        return [{"file": target, "name": name} for name in plugin.optimizers()]
    return [target]


def _findings(algorithm: Algorithm, plugins: dict[str, Plugin], seconds: float) -> Iterator[Finding]:
    """Run the checks and then the measurements in a worker process, and yield a finding for each, up to a timeout."""
    label, first = algorithm.label, plugins.get(algorithm.stages[0].source or "")
    patience: float | None = seconds
    measurements = [_BIAS]
    if isinstance(first, FunctionFile):
        yield Finding(label, "arguments", None, ", ".join(map(_describe_argument, first.arguments)))
        # Its interpreter stops an endless loop, and a slow function is no faulty one.
        patience, seconds, measurements = None, _SLOWER_OUTSIDE * seconds, [_COST, _BIAS]

    with Workers(1, _Trial, algorithm.stages, plugins) as worker:
        list(worker.map([_WARM_UP]))  # compiling the kernel is not the optimizer's time
        for name in CHECKS:
            try:
                [(_, fault)] = worker.map([name], timeout=patience)
            except TimeoutError:
                yield Finding(label, "ends", f"it still ran after {seconds:g} s. Loop over task.steps().")
                return
            yield Finding(label, name, str(fault) if isinstance(fault, Lost) else fault)
            if fault and name == "ends":  # the other checks would only repeat it
                return
        for name in measurements:
            try:
                [(_, measurement)] = worker.map([name], timeout=seconds)
            except TimeoutError:
                yield Finding(label, name, None, f"not measured: it took more than {seconds:g} s.")
                return
            yield Finding(label, name, None, str(measurement))


def _describe_argument(argument: Argument) -> str:
    """Return a phrase on what a user's function gets for one parameter: a role's value or an option."""
    name = argument.parameter.name
    if not argument.is_option:
        return f"{name} = {argument.takes}"
    return f"option {name}" if argument.takes == name else f"{name} = option {argument.takes}"


def run_check(stages: tuple[StageSpec, ...], plugins: dict[str, Plugin], name: str) -> str | None:
    """Run one check or measurement in this process. Return the fault or the measurement, or None for a pass."""
    return _Trial(stages, plugins)(name)


class _Trial:
    """A harness that runs one algorithm on the small problems that the checks use."""

    def __init__(self, stages: tuple[StageSpec, ...], plugins: dict[str, Plugin]) -> None:
        self._stages, self._plugins = stages, plugins

    @classmethod
    def of(cls, name: str) -> "_Trial":
        """Return a trial of the built-in algorithm or chain with this name."""
        return cls(AlgorithmReader(Path()).read(name).stages, {})

    def __call__(self, name: str) -> str | None:
        """Run the check or measurement of this name. Return the fault or the measurement, or None for a pass."""
        if name == _WARM_UP:
            return _Trial.of("ipso-bp")("ends")
        try:
            return (CHECKS | _MEASUREMENTS)[name](self)
        except (Exception, SystemExit) as error:
            cause = describe(error, [plugin.file for plugin in self._plugins.values()])
            return cause if name in CHECKS else f"not measured: {cause}"

    def stages(self) -> list[Stage]:
        """Build and return the algorithm's runnable stages."""
        return [build(stage, self._plugins) for stage in self._stages]

    def minimise(self, objective: Objective, seed: int, **budget: int) -> SearchResult:
        """Run the algorithm on the objective under this seed. Without a budget, it gets 3,000 evaluations."""
        return minimise(objective, self.stages(), Budget.parse(budget or {"evaluations": _EVALUATIONS}), seed)

    def train(self, seed: int, hidden: tuple[int, ...] = (3,), outputs: int = 1, **budget: int) -> SearchResult:
        """Train a small network on 40 fixed samples of two inputs, and return the result of the search."""
        inputs = np.random.default_rng(0).uniform(-1, 1, (40, 2))
        targets = np.sin(2 * inputs[:, :outputs]) * 0.7 + 0.3 * inputs[:, ::-1][:, :outputs]
        objective = NetworkObjective(NetworkOptions.parse({"hidden": hidden}), (inputs, targets))
        return self.minimise(objective, seed, **budget)

    @cached_property
    def runs(self) -> list[SearchResult]:
        """The results of training the test network under each seed."""
        return [self.train(seed) for seed in _SEEDS]

    @property
    def is_function(self) -> bool:
        """Whether the first stage is a function in a user's file, and not an optimizer class."""
        return isinstance(self._plugins.get(self._stages[0].source or ""), FunctionFile)


def _ends(trial: _Trial) -> None:
    """Check that the optimizer ends; the task raises an error for one that never would.

    One that takes no steps needs a budget of evaluations, so it is not tried on a budget of iterations.
    """
    if trial.train(0).iterations:
        trial.train(0, iterations=5)


def _repeats(trial: _Trial) -> str | None:
    """Return the fault if one seed gives two results, or if the optimizer changes a global generator."""
    np.random.random(), random.random()  # noqa: NPY002 - leaves a state that no reseeding arrives at
    states = _global_states()
    first, again = trial.train(1), trial.train(1)
    if first.curve != again.curve or not np.array_equal(first.point.weights, again.point.weights):
        if trial.is_function:
            return "one seed gave two results. Does it read the clock, or make a generator of its own?"
        return "one seed gave two results. Draw every random number from `rng`."
    if _global_states() != states:
        return "it seeds a global generator, so all runs draw the same numbers. Draw them from `rng`."
    return None


def _global_states() -> bytes:
    """Return the pickled states of NumPy's and Python's global random generators."""
    return pickle.dumps((np.random.get_state(), random.getstate()))  # noqa: NPY002


def _varies(trial: _Trial) -> str | None:
    """Return the fault if all seeds give the same result."""
    if len({run.error for run in trial.runs}) > 1:
        return None
    if trial.is_function:
        return "all seeds gave one result. Does it draw no random numbers, or make a generator with a fixed seed?"
    return "all seeds gave one result. Start from task.initial, and seed nothing yourself."


def _improves(trial: _Trial) -> str | None:
    """Return the fault unless most runs end below their starting loss."""
    improved = 0
    for seed, run in zip(_SEEDS, trial.runs, strict=True):
        if _last_loss(run.curve) < _starting_loss(run, seed):
            improved += 1
    if improved > len(_SEEDS) / 2:
        return None
    return f"it beat its start in only {improved} of {len(_SEEDS)} runs. Is a sign wrong? A lower loss is better."


def _starting_loss(run: SearchResult, seed: int) -> float:
    """Return a run's loss before its first step or, if its curve has one point, that of a random start."""
    if len(run.curve) == 1:  # a method of one step has no curve to fall along, so it must beat the first network
        return _last_loss(_Trial.of("random").train(seed, evaluations=1).curve)
    # A method may score its first population one by one, and the best of those is no gain yet.
    before_steps = [point for point in run.curve if point[0] == 0] if run.iterations else []
    return _last_loss(before_steps or run.curve[:1])


def _last_loss(curve: list[tuple[int, int, float]]) -> float:
    """Return the loss of the last point in a curve of (iteration, evaluations, loss)."""
    _iteration, _evaluations, loss = curve[-1]
    return loss


def _other_networks(trial: _Trial) -> None:
    """Train networks of other shapes, on which an optimizer that assumes one shape raises an error."""
    trial.train(0, hidden=(1,), evaluations=300)
    trial.train(0, hidden=(4, 3), outputs=2, evaluations=300)


def _cost(trial: _Trial) -> str:
    """Describe how a user's function spends evaluations, and how many iterations the budget gives it."""
    optimizer = trial.stages()[0].optimizer
    assert isinstance(optimizer, Outside)
    caller, schedule = optimizer.prepare(Box(np.full(10, -5.0), np.full(10, 5.0)), inf, _EVALUATIONS)
    if not caller.takes(Role.ITERATIONS):
        return "it takes no number of iterations, so the budget's evaluations end it."
    if schedule.limits.iterations != schedule.iterations:
        return "its T counts evaluations, and not iterations."
    return (
        f"{'' if schedule.cost.exact else 'about '}{schedule.cost.each:.0f} evaluations an iteration in 10 dimensions, "
        f"so a budget of {_EVALUATIONS:,} gives it T = {schedule.iterations}."
    )


def _centre_bias(trial: _Trial) -> str:
    """Measure whether the optimizer is drawn to the centre of the box, and return the verdict as text.

    The measure is the geometric mean, over a few functions, of the median error with the optimum shifted divided by
    that without.
    """
    if any(stage.optimizer.needs or (stage.inside and stage.inside.optimizer.needs) for stage in trial.stages()):
        return "not measured: it needs a network."

    def error(spec: entries.FunctionSpec) -> float:
        """Return the algorithm's median final error on this function over five seeds, and at least 1e-8."""
        function = entries.build(spec)
        objective = BoxObjective(function.costs, function.low, function.high)
        return max(float(np.median([trial.minimise(objective, seed).error for seed in _SEEDS])), _FLOOR)

    twins = [entries.read_functions({"name": name, "dimensions": 10}, Path()) for name in _CENTRAL]
    ratio = geometric_mean(error(shifted) / error(central) for (_, central), (_, shifted) in twins)
    verdict = "drawn to the centre; judge it on shifted functions" if ratio > _BIASED else "none found"
    return f"{verdict}. Shifting the optimum multiplies its error by {ratio:.2g} (above {_BIASED} is biased)."


CHECKS: dict[str, Callable[[_Trial], str | None]] = {
    "ends": _ends,
    "repeats under a seed": _repeats,
    "differs between seeds": _varies,
    "improves": _improves,
    "trains other networks": _other_networks,
}
_MEASUREMENTS: dict[str, Callable[[_Trial], str | None]] = {_COST: _cost, _BIAS: _centre_bias}

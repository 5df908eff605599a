"""Holding an optimizer to the contract, in a worker process so that an endless loop can be stopped."""

import pickle
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from nnbench.config.algorithms import AlgorithmReader, build
from nnbench.errors import UserError
from nnbench.network.objective import NetworkObjective
from nnbench.network.options import NetworkOptions
from nnbench.plugins.source import Plugin, describe
from nnbench.problems.function import entries
from nnbench.problems.function.objective import BoxObjective
from nnbench.problems.methods import StageSpec
from nnbench.search.budget import Budget
from nnbench.search.chain import Found, minimise
from nnbench.search.objective import Objective
from nnbench.workers import Lost, Workers

SECONDS = 30  # for a check that takes the built-in optimizers under one
_SEEDS = range(5)
_BIAS = "centre bias"
_CENTRAL = ("sphere", "rastrigin", "ackley")
_BIASED, _FLOOR = 10, 1e-8  # as in Kudela 2023


@dataclass(frozen=True)
class Finding:
    optimizer: str
    check: str
    fault: str | None
    information: str | None = None  # in place of a pass or a failure


def check(target: str, seconds: float = SECONDS) -> Iterator[Finding]:
    """`target` is a Python file, all of whose optimizers are checked, or an algorithm's name."""
    reader = AlgorithmReader(Path())
    chosen: list[object] = [target]
    if target.lower().endswith(".py"):
        chosen = [{"file": target, "name": name} for name in Plugin.read(Path(target)).optimizers()]
    for algorithm in [reader.read(entry) for entry in chosen]:
        if algorithm.reference:
            raise UserError(f"'{target}' is a reference model, not an optimizer.")
        with Workers(1, partial, run_check, algorithm.stages, reader.plugins) as worker:
            list(worker.map(["warm up"]))  # compiling the kernel is not the optimizer's time
            for name in CHECKS:
                try:
                    [(_, fault)] = worker.map([name], timeout=seconds)
                except TimeoutError:
                    yield Finding(algorithm.label, "ends", f"it still ran after {seconds:g} s. Loop over task.steps().")
                    break
                yield Finding(algorithm.label, name, str(fault) if isinstance(fault, Lost) else fault)
                if fault and name == "ends":  # the other checks would only repeat it
                    break
            else:
                try:
                    [(_, bias)] = worker.map([_BIAS], timeout=seconds)
                except TimeoutError:
                    bias = f"not measured: it took more than {seconds:g} s."
                yield Finding(algorithm.label, _BIAS, None, str(bias))


def run_check(stages: tuple[StageSpec, ...], plugins: dict[str, Plugin], name: str) -> str | None:
    """What is wrong, or None; for the centre bias, what was found."""
    if name not in (*CHECKS, _BIAS):
        stages, name = _stages("ipso-bp"), "ends"
    try:
        return CHECKS.get(name, _centre_bias)(_Trial(stages, plugins))
    except (Exception, SystemExit) as error:
        return "not measured: " * (name == _BIAS) + describe(error, [plugin.file for plugin in plugins.values()])


def _stages(name: str) -> tuple[StageSpec, ...]:
    return AlgorithmReader(Path()).read(name).stages


@dataclass(frozen=True)
class _Trial:
    stages: tuple[StageSpec, ...]
    plugins: dict[str, Plugin]

    def __call__(self, seed: int, hidden: tuple[int, ...] = (3,), outputs: int = 1, **budget: int) -> Found:
        inputs = np.random.default_rng(0).uniform(-1, 1, (40, 2))
        targets = np.sin(2 * inputs[:, :outputs]) * 0.7 + 0.3 * inputs[:, ::-1][:, :outputs]
        objective = NetworkObjective(NetworkOptions.parse({"hidden": hidden}), (inputs, targets))
        return self.on(objective, seed, **budget)

    def on(self, objective: Objective, seed: int, **budget: int) -> Found:
        stages = [build(stage, self.plugins) for stage in self.stages]
        return minimise(objective, stages, Budget.parse(budget or {"evaluations": 3000}), seed)


def _ends(trial: _Trial) -> None:
    """The task fails an optimizer that would never end. One that takes no steps needs a budget of evaluations."""
    if trial(0).iterations:
        trial(0, iterations=5)


def _repeats(trial: _Trial) -> str | None:
    np.random.random(), random.random()  # noqa: NPY002 - leaves a state that no reseeding arrives at
    states = _global_states()
    first, again = trial(1), trial(1)
    if first.curve != again.curve or not np.array_equal(first.point.weights, again.point.weights):
        return "one seed gave two results. Draw every random number from `rng`."
    if _global_states() != states:
        return "it seeds a global generator, so all runs draw the same numbers. Draw them from `rng`."
    return None


def _global_states() -> bytes:
    return pickle.dumps((np.random.get_state(), random.getstate()))  # noqa: NPY002


def _varies(trial: _Trial) -> str | None:
    if len({trial(seed).error for seed in _SEEDS}) > 1:
        return None
    return "all seeds gave one result. Start from task.initial, and seed nothing yourself."


def _improves(trial: _Trial) -> str | None:
    improved = 0
    for seed in _SEEDS:
        curve = trial(seed).curve
        # A method of one step has no curve to fall along, so it must beat the run's first network.
        start = curve if len(curve) > 1 else _Trial(_stages("random"), {})(seed, evaluations=1).curve
        improved += curve[-1][2] < start[0][2]
    if improved > len(_SEEDS) / 2:
        return None
    return f"it beat its start in only {improved} of {len(_SEEDS)} runs. Is a sign wrong? A lower loss is better."


def _other_networks(trial: _Trial) -> None:
    trial(0, hidden=(1,), evaluations=300)
    trial(0, hidden=(4, 3), outputs=2, evaluations=300)


def _centre_bias(trial: _Trial) -> str:
    """The geometric mean, over a few functions, of the median error with the optimum shifted over that without."""
    if any(build(each, trial.plugins).optimizer.needs for s in trial.stages for each in (s, s.inside) if each):
        return "not measured: it needs a network."

    def error(spec: entries.FunctionSpec) -> float:
        function = entries.build(spec)
        objective = BoxObjective(function.costs, function.low, function.high)
        return max(float(np.median([trial.on(objective, seed).error for seed in _SEEDS])), _FLOOR)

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

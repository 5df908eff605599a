"""Each population method beside an independent implementation, with the same settings and at equal cost.

    python benchmarks/rivals.py [METHOD ...] [--seeds N] [--speed]

A rank-sum test asks on each problem whether ours ends higher, and Holm's correction covers a method's problems.
With --speed, it times ours and mealpy's at 15,000 evaluations instead.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
from harness import print_table
from scipy import optimize, stats

from nnbench import Optimizer
from nnbench.config.algorithms import AlgorithmReader, build
from nnbench.network.objective import NetworkObjective
from nnbench.network.options import NetworkOptions
from nnbench.problems.function import entries
from nnbench.problems.function.objective import BoxObjective
from nnbench.search.budget import Budget
from nnbench.search.chain import Stage, minimise

SIZE, EVALUATIONS, LEVEL = 30, 2000, 0.05


class ScipyDE(Optimizer):
    def train(self, task, rng):
        optimize.differential_evolution(
            lambda columns: task.loss(columns.T),
            optimize.Bounds(*(np.full(task.dim, end) for end in task.bounds)),
            strategy="rand1bin",
            mutation=0.5,
            recombination=0.9,
            init=task.initial(SIZE),
            seed=int(rng.integers(2**32)),
            tol=0,
            maxiter=10**9,
            polish=False,
            updating="deferred",
            vectorized=True,
        )


class PlainCMA(Optimizer):
    """The library as its own manual uses it."""

    def train(self, task, rng):
        from cmaes import CMA

        low, high = (np.full(task.dim, end) for end in task.bounds)
        sigma, box = 0.3 if task.hidden else 0.3 * (high - low).mean(), np.column_stack([low, high])
        strategy = CMA(task.initial(1)[0], sigma, box if task.bounded else None, seed=int(rng.integers(2**32)))
        while not strategy.should_stop():
            samples = [strategy.ask() for _ in range(strategy.population_size)]
            strategy.tell(list(zip(samples, task.loss(samples), strict=True)))


class BeetleByBeetle(Optimizer):
    """No library at hand has the dung beetles. These move one at a time, by the rules of the authors' code."""

    def train(self, task, rng):
        now = task.initial(30)
        loss = task.loss(now)
        own, own_loss, earlier = now.copy(), loss.copy(), now.copy()
        for progress in task.steps():
            best, worst, rolls = task.best.weights, now[loss.argmax()].copy(), rng.random() < 0.9
            for i, x in enumerate(own):
                if i == 6:
                    local = now[loss.argmin()].copy()
                if i < 6 and rolls:
                    new = x + 0.3 * abs(x - worst) + rng.choice([0.1, -0.1], p=[0.9, 0.1]) * earlier[i]
                elif i < 6:
                    new = x + np.tan(np.radians(rng.integers(1, 181))) * abs(x - earlier[i])
                elif i < 19:
                    centre = local if i < 12 else best
                    first, second = (np.clip(centre * factor, *task.bounds) for factor in (progress, 2 - progress))
                    if i < 12:
                        new = local + rng.random(task.dim) * (x - first) + rng.random(task.dim) * (x - second)
                        new = np.minimum(np.maximum(new, first), second)
                    else:
                        new = x + rng.normal() * (x - first) + rng.random(task.dim) * (x - second)
                else:
                    new = best + rng.normal(size=task.dim) * (abs(x - local) + abs(x - best)) / 2
                now[i] = np.clip(new, *task.bounds)
                loss[i] = task.loss(now[i])
            earlier, better = own.copy(), loss < own_loss
            own[better], own_loss[better] = now[better], loss[better]


_CONSTRICTED = {"inertia_weight": 0.729, "cognitive_coefficient": 1.494, "social_coefficient": 1.494}
PEERS = {
    "pso": {"name": "minion:PSO", "population_size": SIZE, **_CONSTRICTED},
    "de": ScipyDE(),
    "cmaes": PlainCMA(),
    "abc": {"name": "minion:ABC", "population_size": SIZE},
    "dbo": BeetleByBeetle(),
    "gwo": {"name": "mealpy:OriginalGWO"},
    "woa": {"name": "mealpy:OriginalWOA"},
    "hho": {"name": "mealpy:OriginalHHO"},
    "ssa": {"name": "mealpy:OriginalSSA", "SD": 0.2},
    "ga": {"name": "mealpy:BaseGA", "pc": 0.8, "pm": 0.05},
    "sa": {"name": "mealpy:OriginalSA"},
}


def stages_of(entry):
    if isinstance(entry, Optimizer):
        return [Stage("peer", entry)]
    return [build(stage, {}) for stage in AlgorithmReader(Path()).read(entry).stages]


def ours(name):
    size = {"pso": {"particles": SIZE}, "cmaes": {}, "sa": {}}.get(name, {"population": SIZE})
    # mealpy's wolves keep only better places, which the source's do not.
    return stages_of({"name": name, **size, **({"greedy": True} if name == "gwo" else {})})


def function(**entry):
    made = entries.build(entries.read_functions(entry, Path())[0][1])
    return BoxObjective(lambda points: made.values(points, None), made.low, made.high, made.minimum)


def problems():
    x = np.random.default_rng(0).uniform(-1, 1, (100, 3))
    smooth = np.sin(2 * x[:, :1]) * x[:, 1:2] + 0.5 * x[:, 2:] ** 2
    classes = np.eye(3)[np.digitize(x[:, 0] * x[:, 1] + 0.3 * x[:, 2], [-0.15, 0.15])]
    network = NetworkOptions.parse({"hidden": 5})
    return {
        "regression": NetworkObjective(network, (x, smooth)),
        "classes": NetworkObjective(network, (x, classes)),
        "sphere": function(name="sphere", dimensions=10, shift=False),
        "rastrigin-shifted": function(name="rastrigin", dimensions=10, shift="only"),
        "welded-beam": function(name="welded-beam"),
    }


def compare(names, seeds):
    tried, budget, rows = problems(), Budget(evaluations=EVALUATIONS), []
    for name in names:
        cells, p_values, peer = [], [], PEERS[name]
        for objective in tried.values():
            own, other = (
                [minimise(objective, stages, budget, seed).error for seed in range(seeds)]
                for stages in (ours(name), stages_of(peer))
            )
            cells.append(f"{np.median(own):.2g} / {np.median(other):.2g}")
            p_values.append(stats.mannwhitneyu(own, other, alternative="greater").pvalue)
        least = min(1.0, min(p_values) * len(tried))  # Holm's first step
        label = peer["name"] if isinstance(peer, dict) else type(peer).__name__
        rows.append([name, label, *cells, f"{least:.2g}" + " WEAKER" * bool(least < LEVEL)])
        print(*rows[-1], sep=" | ", file=sys.stderr, flush=True)
    print_table(["ours", "peer", *tried, "least p"], rows)
    return not any("WEAKER" in row[-1] for row in rows)


def speed(names):
    objective, rows = function(name="rastrigin", shift="only"), []
    mealpy = {"pso": "mealpy:OriginalPSO", "de": "mealpy:OriginalDE", "abc": "mealpy:OriginalABC"}

    def milliseconds(stages, runs):
        minimise(objective, stages, Budget(evaluations=600), 0)  # loads what it needs
        started = time.process_time()
        for seed in range(runs):
            minimise(objective, stages, Budget(evaluations=15_000), seed)
        return (time.process_time() - started) / runs * 1000

    for name in names:
        own, peer = milliseconds(ours(name), 3), mealpy.get(name, PEERS[name])
        other = None if isinstance(peer, Optimizer) else milliseconds(stages_of(peer), 1)
        rows.append([name, f"{own:.0f}", *([f"{other:.0f}", f"{other / own:.1f}"] if other else ["", ""])])
    print_table(["method", "ours, ms", "mealpy, ms", "ratio"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=list(PEERS))
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--speed", action="store_true")
    given = parser.parse_args()
    if given.speed:
        speed(given.methods)
    elif not compare(given.methods, given.seeds):
        sys.exit("One of ours is significantly weaker than its peer.")

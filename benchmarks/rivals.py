"""Each population method beside an independent implementation, with the same settings and at equal cost.

    python benchmarks/rivals.py [METHOD ...] [--seeds N] [--speed] [--authors FOLDER]

A rank-sum test compares the two on each problem, with Bonferroni's correction over a method's problems.
With --speed, it times ours and mealpy's at 15,000 evaluations instead.

With --authors, the peers are the authors' own MATLAB files below FOLDER, such as HHO.m. They run in Octave for the same
number of iterations as ours.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import print_table
from scipy import optimize, stats

import nnbench
from nnbench import Optimizer
from nnbench.config.algorithms import AlgorithmReader, build
from nnbench.network.objective import NetworkObjective
from nnbench.network.options import NetworkOptions
from nnbench.problems.function import entries
from nnbench.problems.function.objective import BoxObjective
from nnbench.search.budget import Budget
from nnbench.search.chain import Stage, minimise

SIZE, EVALUATIONS, LEVEL = 30, 2000, 0.05
# An optimum at the centre of the box would hide a fault in any method that is drawn there.
OFF_CENTRE = {
    "sphere": {"name": "sphere", "dimensions": 10, "shift": "only"},
    "Rastrigin": {"name": "rastrigin", "dimensions": 10, "shift": "only"},
    "Schwefel": {"name": "schwefel-2.26", "dimensions": 10, "shift": False},
    "Goldstein": {"name": "goldstein-price"},
    "Shekel": {"name": "shekel-10"},
}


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


_CONSTRICTED = {"inertia_weight": 0.729, "cognitive_coefficient": 1.494, "social_coefficient": 1.494}
PEERS = {
    "pso": {"name": "minion:PSO", "population_size": SIZE, **_CONSTRICTED},
    "de": ScipyDE(),
    "cmaes": PlainCMA(),
    "abc": {"name": "minion:ABC", "population_size": SIZE},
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
        **{name: function(**entry) for name, entry in OFF_CENTRE.items()},
        "beam": function(name="welded-beam"),
    }


def compare(names, seeds):
    tried, budget, rows = problems(), Budget(evaluations=EVALUATIONS), []
    for name in names:
        peer = PEERS[name]
        errors = [
            [[minimise(objective, stages, budget, seed).error for seed in range(seeds)] for stages in both]
            for objective in tried.values()
            for both in [(ours(name), stages_of(peer))]
        ]
        label = peer["name"] if isinstance(peer, dict) else type(peer).__name__
        rows.append([f"`{name}`", label, *cells_of(errors)])
    print_table(["ours", "peer", *tried], rows)


def cells_of(errors):
    """From ours' and the peer's errors on each problem: their medians, a significantly lower one in bold."""
    for samples in np.maximum(errors, 1e-8):
        test = stats.mannwhitneyu(*samples)
        medians = [f"{median:,.0f}" if median >= 100 else f"{median:.2g}" for median in np.median(samples, axis=1)]
        if test.pvalue * len(errors) < LEVEL:
            winner = int(test.statistic > samples[0].size ** 2 / 2)
            medians[winner] = f"**{medians[winner]}**"
        yield " / ".join(medians)


def against_authors(names, folder, seeds):
    rows = []
    for path in sorted(path for path in folder.rglob("*.m") if path.stem.lower() in names):
        name = path.stem.lower()
        size = 100 if name == "ssa" else SIZE  # that file's 20 sentinels are a fifth of its own flock of 100
        config = {
            "functions": [entry | {"label": label} for label, entry in OFF_CENTRE.items()],
            "algorithms": [{"name": name, "population": size}, {"file": path, "label": "peer", "population": size}],
            "budget": {"iterations": 100},
        }
        with tempfile.TemporaryDirectory() as out:
            runs = nnbench.run(config, out=out, seeds=seeds, figures=False).runs
        losses = runs.groupby(["dataset", "algorithm"], sort=False)["loss"].agg(list)
        errors = [[losses[each, name], losses[each, "peer"]] for each in runs["dataset"].unique()]
        rows.append([f"`{name}`", *cells_of(errors)])
    print_table(["method", *OFF_CENTRE], rows)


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
    parser.add_argument("methods", nargs="*", default=[*PEERS, "dbo"])
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("--authors", type=Path)
    given = parser.parse_args()
    if given.speed:
        speed([name for name in given.methods if name in PEERS])
    elif given.authors:
        against_authors(given.methods, given.authors, given.seeds)
    else:
        compare([name for name in given.methods if name in PEERS], given.seeds)

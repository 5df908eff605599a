"""How many of mealpy's and minionpy's optimizers run within their budget, in silence, and repeat under a seed.

python benchmarks/adapters.py [mealpy] [minion]
"""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np
from harness import print_table

from nnbench.config.algorithms import AlgorithmReader, build
from nnbench.plugins.libraries import LIBRARIES
from nnbench.problems.function.objective import BoxObjective
from nnbench.search.budget import Budget
from nnbench.search.chain import minimise

EVALUATIONS, DIMENSIONS = 600, 10


def trial(name):
    """What is wrong, or None; and the evaluations spent, counted by the function itself."""
    counts = []

    def rastrigin(points):
        counts[-1] += len(points)
        return ((points - 1) ** 2 + 10 - 10 * np.cos(2 * np.pi * (points - 1))).sum(axis=1)

    objective = BoxObjective(rastrigin, [-5.12] * DIMENSIONS, [5.12] * DIMENSIONS)
    said, curves = io.StringIO(), []
    try:
        with redirect_stdout(said), redirect_stderr(said):
            stages = [build(stage, {}) for stage in AlgorithmReader(Path()).read(name).stages]
            for _ in range(2):
                counts.append(0)
                curves.append(minimise(objective, stages, Budget(evaluations=EVALUATIONS), seed=1).curve)
    except Exception as error:
        return f"{type(error).__name__}: {error}"[:100], 0
    faults = {"passes its budget": max(counts) > EVALUATIONS, "does not repeat": curves[0] != curves[1]}
    faults["prints"] = bool(said.getvalue())
    return next((fault for fault, found in faults.items() if found), None), counts[0]


def main():
    rows = []
    for prefix in sys.argv[1:] or LIBRARIES:
        library = LIBRARIES[prefix]
        results = {name: trial(f"{prefix}:{name}") for name in library.load().names()}
        sound = {name: spent for name, (fault, spent) in results.items() if not fault}
        early = [name for name, spent in sound.items() if spent < 0.9 * EVALUATIONS]
        rows.append([f"{library.package} {library.version}", f"{len(sound)} of {len(results)}", ", ".join(early)])
        for name, (fault, _) in results.items():
            if fault:
                print(f"{prefix}:{name}: {fault}", flush=True)
    print_table(["library", "run and repeat", "of these, leave over a tenth of the budget"], rows)


if __name__ == "__main__":
    main()

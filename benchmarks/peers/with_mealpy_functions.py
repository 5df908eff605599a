"""Four methods on Rastrigin's function, with the settings of nnbench's defaults."""

import numpy as np
from mealpy import DE, GWO, PSO, WOA, FloatVar
from timing import measure

DIMENSIONS, POPULATION, EVALUATIONS = 30, 25, 15_000
SIZE = {"epoch": EVALUATIONS // POPULATION - 1, "pop_size": POPULATION}


def rastrigin(x):
    return (x * x - 10 * np.cos(2 * np.pi * x)).sum() + 10 * DIMENSIONS


def run(seed):
    methods = [
        PSO.OriginalPSO(**SIZE, c1=1.494, c2=1.494, w=0.729),
        DE.OriginalDE(**SIZE, wf=0.5, cr=0.9),
        GWO.OriginalGWO(**SIZE),
        WOA.OriginalWOA(**SIZE),
    ]
    box = FloatVar(lb=[-5.12] * DIMENSIONS, ub=[5.12] * DIMENSIONS)
    problem = {"obj_func": rastrigin, "bounds": box, "minmax": "min", "log_to": None}
    return len(methods) * EVALUATIONS, [method.solve(problem, seed=seed).target.fitness for method in methods]


measure(run)

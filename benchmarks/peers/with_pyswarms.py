import numpy as np
from network import PARTICLES, STEPS, dim, population_loss
from pyswarms.single import GlobalBestPSO
from timing import measure


def run(seed):
    np.random.seed(seed)  # noqa: NPY002 (pyswarms draws from the global generator)
    swarm = GlobalBestPSO(PARTICLES, dim, {"c1": 1.494, "c2": 1.494, "w": 0.729})
    return PARTICLES * STEPS, swarm.optimize(population_loss, STEPS, verbose=False)[0]


measure(run)

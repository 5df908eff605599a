from mealpy import PSO, FloatVar
from network import PARTICLES, STEPS, dim, loss
from timing import measure


def run(seed):
    problem = {
        "obj_func": loss,
        "bounds": FloatVar(lb=[-5.0] * dim, ub=[5.0] * dim),
        "minmax": "min",
        "log_to": None,
    }
    swarm = PSO.OriginalPSO(epoch=STEPS, pop_size=PARTICLES, c1=1.494, c2=1.494, w=0.729)
    return PARTICLES * (STEPS + 1), swarm.solve(problem, seed=seed).target.fitness


measure(run)

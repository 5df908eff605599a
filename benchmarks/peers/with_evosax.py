"""A whole run is one compiled scan. With a fourth argument, all seeds are one vmap of it."""

import sys
import time

import jax
import jax.numpy as jnp
from evosax.algorithms import PSO
from network import PARTICLES, STEPS, dim, first_layer, hidden, x_and_ones, y
from timing import measure, report, seeds

jax.config.update("jax_enable_x64", True)
swarm = PSO(population_size=PARTICLES, solution=jnp.zeros(dim))
params = swarm.default_params.replace(inertia_coeff=0.729, cognitive_coeff=1.494, social_coeff=1.494)
EVALUATIONS = PARTICLES * (STEPS + 1)


@jax.vmap
def losses(weights):
    units = jnp.tanh(weights[:first_layer].reshape(hidden, -1) @ x_and_ones)
    return jnp.mean((weights[first_layer:-1] @ units + weights[-1] - y) ** 2)


def step(state, key):
    population, state = swarm.ask(key, state, params)
    return swarm.tell(key, population, losses(population), state, params)[0], None


def train(seed):
    start, rest = jax.random.split(jax.random.key(seed))
    population = jax.random.uniform(start, (PARTICLES, dim))
    state = swarm.init(start, population, losses(population), params)
    return jax.lax.scan(step, state, jax.random.split(rest, STEPS))[0].best_fitness


if len(sys.argv) > 4:
    compiled = jax.jit(jax.vmap(train)).lower(jnp.arange(seeds)).compile()
    started = time.perf_counter()
    best = compiled(jnp.arange(seeds)).block_until_ready()
    report([EVALUATIONS] * seeds, time.perf_counter() - started, best)
else:
    compiled = jax.jit(train)
    measure(lambda seed: (EVALUATIONS, float(compiled(seed))))

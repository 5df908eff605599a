"""Holds what the particle swarms share: their options, their particles and the particles' flight."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np
from pydantic import Field

from nnbench.optimizers.loops import compiled
from nnbench.search.optimizer import Optimizer

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import NDArray

    from nnbench.arrays import Floats, Mask
    from nnbench.search.task import Task

    Draws = NDArray[np.uint32]  # each stands for a number in [0, 1): itself over 2³²

_DRAWN_AT_ONCE = 20_000  # random numbers; a small swarm would spend more on the calls than on the draws
ON_FUNCTIONS = "on a function, in tenths of the box's width"


def _fly(
    particles: Floats,
    per_dimension: Floats,
    r1: Draws,
    r2: Draws,
    inertia: float,
    c1: float,
    c2: float,
    by_new: bool,
    at_wall: float,
) -> None:
    """Move the particles in place by eq. 2 of Ning et al. 2008.

    That is v ← ω·v + c1·r1·(pbest − x) + c2·r2·(gbest − x), and x ← x + v. Unless `by_new`, x moves by the old
    velocity. A velocity that meets the side of the box is multiplied by `at_wall`.
    """
    global_best, max_speed, low, high = per_dimension[0], per_dimension[1], per_dimension[2], per_dimension[3]
    c1, c2 = c1 / 2**32, c2 / 2**32
    for i in range(len(r1)):
        position, velocity, personal_best = particles[0, i], particles[1, i], particles[2, i]
        for d in range(len(position)):
            x, old = position[d], velocity[d]
            new = inertia * old + c1 * r1[i, d] * (personal_best[d] - x) + c2 * r2[i, d] * (global_best[d] - x)
            new = min(max(new, -max_speed[d]), max_speed[d])
            x += new if by_new else old
            position[d] = inside = min(max(x, low[d]), high[d])
            velocity[d] = new if inside == x else at_wall * new


def _remember(particles: Floats, per_dimension: Floats, personal_loss: Floats, loss: Floats) -> None:
    """Update each particle's best and the swarm's best in place, from the loss of the present positions."""
    global_best, global_loss, leader = per_dimension[0], np.inf, -1
    for i in range(len(loss)):
        global_loss = min(global_loss, personal_loss[i])
    for i in range(len(loss)):
        if loss[i] < personal_loss[i]:
            position, personal_best, personal_loss[i] = particles[0, i], particles[2, i], loss[i]
            for d in range(len(position)):
                personal_best[d] = position[d]
        if loss[i] < global_loss:
            global_loss, leader = loss[i], i
    if leader >= 0:
        for d in range(len(global_best)):
            global_best[d] = particles[0, leader, d]


class Swarm:
    """The particles of one run, with their velocities and their best points.

    `position`, `velocity` and `personal_best` are (particles, dim), and `global_best` is (dim,).
    """

    def __init__(self, options: SwarmOptimizer, task: Task, rng: Generator, masks: Mask | None = None) -> None:
        """Draw the starting positions and velocities, and evaluate them on the task, under `masks` if given."""
        start, (low, high) = task.initial(options.particles), task.bounds
        unit = 1.0 if task.hidden else (high - low) / 10  # on a network, speeds are in units of a weight
        velocity = unit * rng.uniform(*sorted(options.initial_velocity), size=start.shape)  # type: ignore[call-overload]
        max_speed = unit * (options.velocity_limit or (min(1.0, (high - low) / 10) if task.hidden else 1.0))
        box = (low, high) if task.bounded else (-np.inf, np.inf)
        # Each array that a compiled loop is handed costs time, so they travel in two stacks.
        self._particles = np.array([start, velocity, start])
        self._per_dimension = np.array(np.broadcast_arrays(start[0], max_speed, *box))
        self.position, self.velocity, self.personal_best = self._particles
        self.global_best, self.personal_loss = self._per_dimension[0], np.full(len(start), np.inf)
        self._settings = options.c1, options.c2, options.move_by == "new", options.at_wall
        self._draws = options.draws(start.shape, rng)
        self._fly, self._remember = compiled(_fly), compiled(_remember)
        self.remember(task.loss(self.position, masks))

    def fly(self, inertia: float) -> None:
        """Update every particle's velocity and position in place, by one step with this inertia."""
        self._fly(self._particles, self._per_dimension, *next(self._draws), inertia, *self._settings)

    def remember(self, loss: Floats) -> None:
        """Update the bests from the loss (particles,) of the present positions."""
        self._remember(self._particles, self._per_dimension, self.personal_loss, loss)


class SwarmOptimizer(Optimizer):
    """The options that all swarms have, with the defaults of Ning, Zhang and Tian 2008."""

    at_wall: ClassVar[float] = 1.0  # factor on a velocity that has met the side of the box

    particles: int = Field(25, ge=1, description="size of the swarm")
    c1: float = Field(2.05, ge=0, description="pull towards the particle's own best")
    c2: float = Field(2.05, ge=0, description="pull towards the swarm's best")
    velocity_limit: float | None = Field(0.5, gt=0, description=f"largest speed in each dimension; {ON_FUNCTIONS}")
    initial_velocity: tuple[float, float] = Field((0.0, 1.0), description="range of the first velocities, likewise")
    move_by: Literal["new", "old"] = Field("new", description="which velocity moves the particle")

    def points_held(self) -> int:
        return self.particles

    def draws(self, shape: tuple[int, ...], rng: Generator) -> Iterator[tuple[Draws, Draws]]:
        """Yield r1 and r2 for each step, both (particles, dim). Each 64 random bits make two numbers."""
        steps = max(1, _DRAWN_AT_ONCE // (2 * shape[0] * shape[1]))
        while True:
            r1, r2 = self.random_bits(steps * shape[0] * shape[1], rng).view(np.uint32).reshape(2, steps, *shape)
            yield from zip(r1, r2, strict=True)

    def random_bits(self, count: int, rng: Generator) -> NDArray[np.uint64]:
        """Return `count` words of 64 random bits, straight from the generator."""
        return rng.bit_generator.random_raw(count)

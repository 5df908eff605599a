"""What basic and improved PSO share: the particles and their flight."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field

from nnbench.search.optimizer import Optimizer

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.arrays import Floats, Mask
    from nnbench.search.task import Task

    Pulls = Iterator[tuple[Floats, Floats]]

_DRAWN_AT_ONCE = 20_000  # random numbers; a small swarm would spend more on the calls than on the draws


class Swarm:
    """Arrays of shape (particles, dim). Each row of `global_best` is the best of all personal bests."""

    def __init__(self, position: Floats, velocity: Floats, loss: Floats, pulls: Pulls) -> None:
        self.position, self.velocity, self.pulls = position, velocity, pulls
        self.personal_best, self.global_best = position.copy(), position.copy()
        self.personal_loss, self.global_loss = np.full(len(position), np.inf), np.inf
        self.remember(loss)

    def remember(self, loss: Floats) -> None:
        np.copyto(self.personal_best, self.position, where=(loss < self.personal_loss)[:, None])
        np.minimum(self.personal_loss, loss, out=self.personal_loss)
        best = loss.argmin()
        if loss[best] < self.global_loss:
            self.global_best[:], self.global_loss = self.position[best], loss[best]


class SwarmOptimizer(Optimizer):
    particles: int = Field(25, ge=1, description="size of the swarm")
    c1: float = Field(2.05, ge=0, description="pull towards the particle's own best")
    c2: float = Field(2.05, ge=0, description="pull towards the swarm's best")
    velocity_limit: float = Field(0.5, gt=0, description="largest speed in each dimension")
    initial_velocity: tuple[float, float] = Field((0.0, 1.0), description="range of the first velocities")
    move_by: Literal["new", "old"] = Field("new", description="which velocity moves the particle")

    def points_held(self) -> int:
        return self.particles

    def launch(self, task: Task, rng: Generator, masks: Mask | None = None) -> Swarm:
        position = task.initial(self.particles)
        velocity = rng.uniform(*sorted(self.initial_velocity), size=position.shape)  # type: ignore[call-overload]
        return Swarm(position, velocity, task.loss(position, masks), self.pulls(position.shape, rng))

    def pulls(self, shape: tuple[int, ...], rng: Generator) -> Pulls:
        """For each step c1·r1 and c2·r2, both (particles, dim), with r1 and r2 uniform in [0, 1)."""
        steps = max(1, _DRAWN_AT_ONCE // (2 * shape[0] * shape[1]))
        while True:
            # Drawing is the dearest part of a flight, so each 64 random bits make two numbers.
            drawn = rng.bit_generator.random_raw(steps * shape[0] * shape[1]).view(np.uint32)
            own, shared = drawn.astype(float).reshape(2, steps, *shape)
            own *= self.c1 / 2**32
            shared *= self.c2 / 2**32
            yield from zip(own, shared, strict=True)

    def fly(self, swarm: Swarm, inertia: float, task: Task) -> None:
        """Eq. 2 of Ning et al. 2008: v ← ω·v + c1·r1·(pbest − x) + c2·r2·(gbest − x), and x ← x + v."""
        position, velocity = swarm.position, swarm.velocity
        move = velocity if self.move_by == "new" else velocity.copy()
        own, shared = next(swarm.pulls)
        own *= swarm.personal_best - position
        shared *= swarm.global_best - position
        velocity *= inertia
        velocity += own
        velocity += shared
        velocity.clip(-self.velocity_limit, self.velocity_limit, out=velocity)
        position += move
        if task.bounded:
            position.clip(*task.bounds, out=position)

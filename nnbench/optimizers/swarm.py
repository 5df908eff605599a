"""What basic and improved PSO share: the particles and their flight."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field

from nnbench.optimizers.base import Optimizer

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.network.layout import Floats, Mask
    from nnbench.task.task import Task


class Swarm:
    """Positions, velocities and personal bests, each (particles, dim)."""

    def __init__(self, position: Floats, velocity: Floats, loss: Floats) -> None:
        self.position, self.velocity = position, velocity
        self.personal_best, self.personal_loss = position.copy(), loss.copy()

    def remember(self, loss: Floats) -> None:
        improved = loss < self.personal_loss
        np.copyto(self.personal_best, self.position, where=improved[:, None])
        np.minimum(self.personal_loss, loss, out=self.personal_loss)


class SwarmOptimizer(Optimizer):
    particles: int = Field(25, ge=1, description="size of the swarm")
    c1: float = Field(2.05, ge=0, description="pull towards the particle's own best")
    c2: float = Field(2.05, ge=0, description="pull towards the swarm's best")
    velocity_limit: float = Field(0.5, gt=0, description="largest speed in each dimension")
    initial_velocity: tuple[float, float] = Field((0.0, 1.0), description="range of the first velocities")
    move_by: Literal["new", "old"] = Field("new", description="which velocity moves the particle")

    def launch(self, task: Task, rng: Generator, masks: Mask | None = None) -> Swarm:
        position = task.initial(self.particles)
        velocity = rng.uniform(*sorted(self.initial_velocity), size=position.shape)  # type: ignore[call-overload]
        return Swarm(position, velocity, task.loss(position, masks))

    def fly(self, swarm: Swarm, inertia: float, task: Task, rng: Generator) -> None:
        """Eq. 2 of Ning et al. 2008, with r1 and r2 drawn for each dimension."""
        position = swarm.position
        global_best = swarm.personal_best[swarm.personal_loss.argmin()]
        r = rng.random((2, *position.shape))
        velocity = (
            inertia * swarm.velocity
            + self.c1 * r[0] * (swarm.personal_best - position)
            + self.c2 * r[1] * (global_best - position)
        ).clip(-self.velocity_limit, self.velocity_limit)
        position += velocity if self.move_by == "new" else swarm.velocity
        swarm.velocity = velocity
        if task.bounded:
            position.clip(*task.bounds, out=position)

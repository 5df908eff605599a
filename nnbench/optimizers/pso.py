"""Basic particle swarm optimization."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field

from nnbench.optimizers.swarm import SwarmOptimizer

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.search.task import Task


class ParticleSwarm(SwarmOptimizer):
    """Particle swarm with constant inertia: the "basic PSO" of Ning, Zhang and Tian 2008.

    Kennedy and Eberhart 1995. The defaults are that study's where it gives them. For the usual
    constricted swarm set `inertia: 0.729, c1: 1.494, c2: 1.494`.
    """

    name = "pso"
    aliases = ("bpso", "basic-pso")

    inertia: float = Field(0.9, ge=0, description="share of the velocity that carries over")

    def train(self, task: Task, rng: Generator) -> None:
        swarm = self.launch(task, rng)
        for _ in task.steps():
            self.fly(swarm, self.inertia, task)
            swarm.remember(task.loss(swarm.position))

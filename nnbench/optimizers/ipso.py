"""The improved PSO, which also picks the hidden units."""

from __future__ import annotations

from math import exp
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field

from nnbench.optimizers.loops import compiled
from nnbench.optimizers.swarm import Swarm, SwarmOptimizer
from nnbench.search.optimizer import About, Text, Traits

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.arrays import Floats, Mask
    from nnbench.search.task import Task


_OF_GENES = ("pheromone", "persistence", "deposit", "judge_flips")


class ImprovedSwarm(SwarmOptimizer):
    """A swarm whose particles also carry a control gene for each hidden unit, steered by ant trails.

    Ning, Zhang and Tian 2008. Eq. 2 prints the old velocity in the move, and eq. 5 gives each
    particle its own trails, while the abstract says that they are shared; both readings are options.
    Eq. 4 is taken to be v ← −rand·v. A function has no units, so there the swarm has no genes.
    """

    name = "ipso"
    aliases = ("improved-pso",)
    traits = Traits(keeps_to_box="if-bounded", toggles_units=True)
    about = About(
        Text("the improved particle swarm optimizer", "改进粒子群算法"),
        sources=(
            "Ning D F, Zhang W G, Tian N. Design of feed forward neural network based on improved particle swarm "
            "optimizer (in Chinese)[J]. Application Research of Computers, 2008, 25(11): 3343-3345.",
        ),
        departures=Text(
            "The mutation was taken to be a random reversal of the velocity. The source can be read in two ways on "
            "which velocity moves a particle and on whether trails are shared; the formulas here show the reading "
            "that was used.",
            "此处将变异理解为速度的随机反向。位置更新所用的速度以及信息素是否共享各有两种理解，实际采用的形式以本文公式为准。",
        ),
        idle_options=lambda options, on_network: (
            () if on_network and options["control_genes"] else ("control_genes", *_OF_GENES)
        ),
        symbols={
            "particles": "N",
            "c1": "c₁",
            "c2": "c₂",
            "velocity_limit": "vₘₐₓ",
            "inertia_start": "ωₘₐₓ",
            "inertia_end": "ωₘᵢₙ",
            "inertia_decay": "c",
            "mutation_rate": "Pm",
            "persistence": "ρ",
            "deposit": "Q",
        },
    )

    inertia_start: float = Field(0.9, ge=0, description="inertia of the first step")
    inertia_end: float = Field(0.2, ge=0, description="inertia that the decay tends to")
    inertia_decay: float = Field(2.0, ge=0, description="c of eq. 3; 0 keeps the inertia constant")
    mutation_interval: int = Field(10, ge=1, description="steps between mutations of the worst particle")
    mutation_rate: float = Field(0.3, ge=0, le=1, description="chance that a dimension mutates")
    control_genes: bool = Field(True, description="false trains all units, and saves the flips")
    pheromone: Literal["shared", "own"] = Field("shared", description="trails for the swarm or each particle")
    persistence: float = Field(0.5, ge=0, le=1, description="ρ of eq. 5: share of a trail that remains")
    deposit: float = Field(1.0, gt=0, description="Q of eq. 5")
    judge_flips: Literal["after-move", "before-move"] = Field(
        "after-move", description="at which weights the genes are updated"
    )

    def train(self, task: Task, rng: Generator) -> None:
        genes = np.tile(task.mask, (self.particles, 1))
        judge_flips = self.judge_flips if self.control_genes and task.hidden else None
        if judge_flips:
            drawn = 1 if task.continues else 0  # the network of the stage before keeps its units
            genes[drawn:] = rng.random(genes[drawn:].shape) < 0.5
        trails = np.ones((2, 1 if self.pheromone == "shared" else self.particles, task.hidden))
        swarm = Swarm(self, task, rng, genes)
        loss = swarm.personal_loss.copy()
        for step, progress in enumerate(task.steps(), start=1):
            if judge_flips == "before-move":
                genes = self.update_genes(genes, trails, loss, task.flip_losses(swarm.position, genes), rng)
            swarm.fly(self.inertia(progress))
            if judge_flips == "after-move":
                loss = task.loss(swarm.position, genes)
                genes = self.update_genes(genes, trails, loss, task.flip_losses(swarm.position, genes), rng)
            loss = task.loss(swarm.position, genes)
            swarm.remember(loss)
            if step % self.mutation_interval == 0:
                self.mutate(swarm.velocity[loss.argmax()], rng)

    def inertia(self, progress: float) -> float:
        """Return the inertia when the share `progress` of the budget is spent, by eq. 3."""
        return self.inertia_end + (self.inertia_start - self.inertia_end) * exp(-self.inertia_decay * progress)

    def mutate(self, velocity: Floats, rng: Generator) -> None:
        """Reverse and shrink random entries of the worst particle's velocity (dim,) in place, by eq. 4."""
        chosen = rng.random(len(velocity)) < self.mutation_rate
        velocity *= np.where(chosen, -rng.random(len(velocity)), 1.0)

    def update_genes(self, genes: Mask, trails: Floats, loss: Floats, flipped: Floats, rng: Generator) -> Mask:
        """Return the new genes by eqs. 5 to 8. `flipped` (particles, units) holds the loss with each gene toggled.

        `trails` (2, 1 or particles, units), for the gene values 0 and 1, is updated in place.
        """
        return compiled(_follow_trails)(
            genes, trails, loss, flipped, rng.random(genes.shape), self.persistence, self.deposit
        )


def _follow_trails(
    genes: Mask, trails: Floats, loss: Floats, flipped: Floats, draws: Floats, persistence: float, deposit: float
) -> Mask:
    """Evaporate and lay the trails in place, and return the genes with some flipped by the `draws`.

    Keeping and flipping a gene have chances in proportion to their trail divided by their loss.
    """

    def heuristic(error: float) -> float:
        return 1 / min(max(error, 1e-100), 1e100)  # finite and above zero, for perfect and for overflowing networks

    particles, units = genes.shape
    laid, updated = np.zeros(trails.shape), np.empty(genes.shape, np.bool_)
    last = trails.shape[1] - 1  # shared trails have one row for all particles
    for i in range(particles):
        for unit in range(units):
            laid[int(genes[i, unit]), min(i, last), unit] += deposit * heuristic(loss[i])
    for value in range(2):
        for row in range(last + 1):
            for unit in range(units):
                trails[value, row, unit] = persistence * trails[value, row, unit] + laid[value, row, unit]
    for i in range(particles):
        for unit in range(units):
            value, row = int(genes[i, unit]), min(i, last)
            stay = trails[value, row, unit] * heuristic(loss[i])
            flip = trails[1 - value, row, unit] * heuristic(flipped[i, unit])
            updated[i, unit] = genes[i, unit] != (draws[i, unit] > stay / (stay + flip))
    return updated

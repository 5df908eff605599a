"""Particle swarm optimization with constant inertia."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

import numpy as np
from pydantic import Field, NonNegativeFloat

from nnbench.optimizers.loops import compiled
from nnbench.optimizers.swarm import ON_FUNCTIONS, Swarm, SwarmOptimizer
from nnbench.search.optimizer import About, Text, Traits

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import NDArray

    from nnbench.search.task import Task

Inertia = NonNegativeFloat | tuple[NonNegativeFloat, NonNegativeFloat]

_INERTIA = "share of the velocity that carries over; [first, last] falls in a line over the run"


class BasicSwarm(SwarmOptimizer):
    """The "basic PSO" of Ning, Zhang and Tian 2008, for reproducing that paper. As a rival, use `pso`.

    Kennedy and Eberhart 1995. The defaults are that study's where it gives them. With them the swarm never settles,
    and only the velocity limit holds it together.
    """

    name = "basic-pso"
    aliases: ClassVar[tuple[str, ...]] = ("bpso",)
    traits = Traits(keeps_to_box="if-bounded")
    about = About(
        Text("basic particle swarm optimization", "基本粒子群算法"),
        short="BPSO",
        sources=(
            "Kennedy J, Eberhart R. Particle swarm optimization[C]//IEEE International Conference on Neural Networks,"
            " 1995, 4: 1942-1948.",
        ),
        symbols={"particles": "N", "c1": "c₁", "c2": "c₂", "velocity_limit": "vₘₐₓ", "inertia": "ω"},
    )

    inertia: Inertia = Field(0.9, description=_INERTIA)

    def train(self, task: Task, rng: Generator) -> None:
        swarm = Swarm(self, task, rng)
        first, last = self.inertia if isinstance(self.inertia, tuple) else (self.inertia, self.inertia)
        for progress in task.steps():
            swarm.fly(first + (last - first) * progress)  # Shi and Eberhart 1998
            swarm.remember(task.loss(swarm.position))


class ParticleSwarm(BasicSwarm):
    """The usual constricted particle swarm, in which every particle follows the best of all.

    Clerc and Kennedy 2002, written with an inertia as by Eberhart and Shi 2000. Where there are bounds, a particle
    rebounds from them at half its speed, as in Standard PSO 2011; else the whole swarm can stick there.
    """

    name = "pso"
    aliases = ()
    at_wall = -0.5
    about = About(
        Text("particle swarm optimization", "粒子群优化算法"),
        sources=(
            "Kennedy J, Eberhart R. Particle swarm optimization[C]//IEEE International Conference on Neural Networks,"
            " 1995, 4: 1942-1948.",
            "Clerc M, Kennedy J. The particle swarm - explosion, stability, and convergence in a multidimensional "
            "complex space[J]. IEEE Transactions on Evolutionary Computation, 2002, 6(1): 58-73.",
        ),
        departures=Text(
            "A particle that meets a bound rebounds at half its speed.", "粒子到达边界时以一半的速度反弹。"
        ),
        symbols={"particles": "N", "c1": "c₁", "c2": "c₂", "velocity_limit": "vₘₐₓ", "inertia": "ω"},
    )

    inertia: Inertia = Field(0.729, description=_INERTIA)
    c1: float = Field(1.494, ge=0, description="pull towards the particle's own best")
    c2: float = Field(1.494, ge=0, description="pull towards the swarm's best")
    velocity_limit: float | None = Field(
        None,
        gt=0,
        description=f"largest speed in each dimension; {ON_FUNCTIONS}; if empty, a tenth of the box's width, "
        "and for a weight at most 1",
    )
    initial_velocity: tuple[float, float] = Field((-0.1, 0.1), description="range of the first velocities, likewise")

    def random_bits(self, count: int, rng: Generator) -> NDArray[np.uint64]:
        """Return `count` words of 64 random bits by SplitMix64, seeded with one draw from `rng`."""
        return compiled(split_mix)(np.uint64(rng.bit_generator.random_raw()), count)


def split_mix(state: np.uint64, count: int) -> NDArray[np.uint64]:
    """Return `count` words of 64 random bits by SplitMix64 (Steele, Lea and Flood 2014).

    No draw waits for the one before, so the processor makes several at once.
    """
    bits = np.empty(count, np.uint64)
    for k in range(count):
        state += np.uint64(0x9E3779B97F4A7C15)
        mixed = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        bits[k] = mixed ^ (mixed >> np.uint64(31))
    return bits

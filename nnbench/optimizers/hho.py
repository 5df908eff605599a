"""Harris hawks optimization."""

from __future__ import annotations

from math import gamma, pi, sin
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from nnbench.search.optimizer import About, Optimizer, Text

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.arrays import Floats
    from nnbench.search.task import Task

_BETA = 1.5
_SIGMA = (gamma(1 + _BETA) * sin(pi * _BETA / 2) / (gamma((1 + _BETA) / 2) * _BETA * 2 ** ((_BETA - 1) / 2))) ** (
    1 / _BETA
)


class HarrisHawks(Optimizer):
    """Harris hawks perch at random while the rabbit, the best point, has energy; then they besiege it or dive.

    Heidari et al. 2019. On a function the Lévy flight has no factor, as in the authors' code. On a network it has
    the paper's 0.01, since whole flights are as wide as the box of weights and train much worse.
    An iteration costs one evaluation for each hawk and one more for each failed dive.
    """

    name = "hho"
    about = About(
        Text("Harris hawks optimization", "哈里斯鹰优化算法"),
        sources=(
            "Heidari A A, Mirjalili S, Faris H, et al. Harris hawks optimization: algorithm and applications[J]. "
            "Future Generation Computer Systems, 2019, 97: 849-872.",
        ),
        departures=Text(
            "All hawks move at once, and no place is evaluated twice.",
            "所有个体同步更新，同一位置不重复评价。",
        ),
        symbols={"population": "N", "energy": "E₀", "flight": "s"},
    )

    population: int = Field(25, ge=2, description="hawks")
    energy: float = Field(2.0, gt=0, description="the rabbit's greatest energy, which falls linearly to 0")
    flight: float | None = Field(
        None, ge=0, description="factor on the Lévy flight; if empty, 1 on a function and 0.01 on a network"
    )

    def points_held(self) -> int:
        return self.population

    def train(self, task: Task, rng: Generator) -> None:
        hawks = task.initial(self.population)
        loss = task.loss(hawks)
        low, high = task.bounds
        flight = (0.01 if task.hidden else 1.0) if self.flight is None else self.flight
        for progress in task.steps():
            rabbit, centre = task.best.weights, hawks.sum(axis=0) / self.population
            start, choice, jump, r1, r2 = rng.random((5, self.population, 1))
            energy = self.energy * (1 - progress) * (2 * start - 1)  # E, eq. 3
            exploring, soft, heads = np.abs(energy) >= 1, np.abs(energy) >= 0.5, choice < 0.5
            diving = heads & ~exploring

            # Eqs. 4, 6, 7 and 12 differ in three places only.
            strength = np.where(soft | diving, 2 * (1 - jump), 1.0)  # J
            origin = np.where(diving & ~soft, centre, hawks)
            aim = rabbit - (soft & ~diving) * hawks - energy * np.abs(strength * rabbit - origin)
            if exploring.any():  # eq. 1
                other = hawks[rng.integers(self.population, size=self.population)]
                by_family = other - r1 * np.abs(other - 2 * r2 * hawks)
                on_tree = rabbit - centre - r1 * (low + r2 * (high - low))
                aim = np.where(exploring, np.where(heads, by_family, on_tree), aim)

            moved = aim.clip(low, high)
            moved_loss = task.loss(moved)
            failed = (diving[:, 0] & (moved_loss >= loss)).nonzero()[0]
            if len(failed):  # eqs. 8 and 13
                moved[failed] = (aim[failed] + flight * levy((len(failed), task.dim), rng)).clip(low, high)
                moved_loss[failed] = task.loss(moved[failed])
                failed = failed[moved_loss[failed] >= loss[failed]]
                moved[failed], moved_loss[failed] = hawks[failed], loss[failed]
            hawks, loss = moved, moved_loss


def levy(shape: tuple[int, int], rng: Generator) -> Floats:
    """Return random steps of a Lévy flight: S × LF of eqs. 8 and 9."""
    u, v = rng.standard_normal((2, *shape))
    return rng.random(shape) * u * _SIGMA / np.abs(v) ** (1 / _BETA)

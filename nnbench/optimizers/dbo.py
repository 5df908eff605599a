"""The dung beetle optimizer."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from nnbench.search.optimizer import About, Optimizer, Text

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.arrays import Floats
    from nnbench.search.task import Task

_GROUP_ENDS = (6 / 30, 12 / 30, 19 / 30)  # of the rollers, the brood and the foragers; the rest are thieves
_DEFLECTION, _LIGHT = 0.1, 0.3  # k and b of eq. 1


class DungBeetle(Optimizer):
    """Dung beetles roll balls, breed near the iteration's best point, forage, or steal near the best so far.

    Xue and Shen 2023, as in the authors' code: a beetle moves from its best place so far. That code fixes the
    groups at 6, 6, 7 and 11 beetles; here they keep these shares at any size.
    """

    name = "dbo"
    about = About(
        Text("the dung beetle optimizer", "蜣螂优化算法"),
        sources=(
            "Xue J, Shen B. Dung beetle optimizer: a new meta-heuristic algorithm for global optimization[J]. The "
            "Journal of Supercomputing, 2023, 79(7): 7305-7336.",
        ),
        departures=Text(
            "The four groups of beetles keep the shares of the authors' code at any population size.",
            "四类蜣螂的比例在任何种群规模下均与原作者代码相同。",
        ),
        symbols={"population": "N", "theft": "S"},
    )

    population: int = Field(25, ge=5, description="beetles")
    theft: float = Field(0.5, gt=0, description="S: size of a thief's step")

    def points_held(self) -> int:
        return self.population

    def train(self, task: Task, rng: Generator) -> None:
        places = task.initial(self.population)
        loss = task.loss(places)
        own_best, own_loss, earlier = places.copy(), loss.copy(), places.copy()
        rollers, brood, foragers = (round(end * self.population) for end in _GROUP_ENDS)
        low, high = task.bounds
        for progress in task.steps():
            best = own_best[own_loss.argmin()]
            places[:rollers] = self.roll(own_best[:rollers], earlier[:rollers], places[loss.argmax()], rng).clip(
                low, high
            )
            loss[:rollers] = task.loss(places[:rollers])

            local = places[loss.argmin()].copy()
            widths = np.array([[progress], [2 - progress]])  # 1 − R and 1 + R
            inner, outer = (widths * local).clip(low, high)  # eq. 3
            own = own_best[rollers:brood]
            b1, b2 = rng.random((2, *own.shape))
            laid = local + b1 * (own - inner) + b2 * (own - outer)  # eq. 4
            places[rollers:brood] = np.minimum(np.maximum(laid, inner), outer)

            inner, outer = (widths * best).clip(low, high)  # eq. 5
            own = own_best[brood:foragers]
            c1, c2 = rng.standard_normal((len(own), 1)), rng.random(own.shape)
            places[brood:foragers] = own + c1 * (own - inner) + c2 * (own - outer)  # eq. 6

            own = own_best[foragers:]
            reach = self.theft * (np.abs(own - local) + np.abs(own - best))
            places[foragers:] = best + rng.standard_normal(own.shape) * reach  # eq. 7

            places = places.clip(low, high)
            loss[rollers:] = task.loss(places[rollers:])
            better, earlier = loss < own_loss, own_best
            own_best, own_loss = np.where(better[:, None], places, own_best), np.minimum(loss, own_loss)

    def roll(self, own: Floats, earlier: Floats, worst: Floats, rng: Generator) -> Floats:
        """Return the rollers' new places by eq. 1, from their best places now (`own`) and an iteration `earlier`.

        In one iteration of ten they dance by eq. 2 instead, in which a right angle means no move.
        """
        unhindered, draws = rng.random() < 0.9, rng.random((len(own), 1))
        if unhindered:
            return own + _LIGHT * np.abs(own - worst) + np.where(draws > 0.1, 1, -1) * _DEFLECTION * earlier
        degrees = np.ceil(180 * draws)
        return own + np.where(degrees % 90 > 0, np.tan(np.radians(degrees)), 0.0) * np.abs(own - earlier)

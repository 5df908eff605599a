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
        personal_best, personal_loss, earlier = places.copy(), loss.copy(), places.copy()
        rollers, brood, foragers = (round(end * self.population) for end in _GROUP_ENDS)
        low, high = task.bounds
        for progress in task.steps():
            best = personal_best[personal_loss.argmin()]
            places[:rollers] = self.roll(personal_best[:rollers], earlier[:rollers], places[loss.argmax()], rng).clip(
                low, high
            )
            loss[:rollers] = task.loss(places[:rollers])

            iteration_best = places[loss.argmin()].copy()
            widths = np.array([[progress], [2 - progress]])  # 1 − R and 1 + R
            inner, outer = (widths * iteration_best).clip(low, high)  # eq. 3
            origin = personal_best[rollers:brood]
            b1, b2 = rng.random((2, *origin.shape))
            laid = iteration_best + b1 * (origin - inner) + b2 * (origin - outer)  # eq. 4
            places[rollers:brood] = np.minimum(np.maximum(laid, inner), outer)

            inner, outer = (widths * best).clip(low, high)  # eq. 5
            origin = personal_best[brood:foragers]
            c1, c2 = rng.standard_normal((len(origin), 1)), rng.random(origin.shape)
            places[brood:foragers] = origin + c1 * (origin - inner) + c2 * (origin - outer)  # eq. 6

            origin = personal_best[foragers:]
            step_size = self.theft * (np.abs(origin - iteration_best) + np.abs(origin - best))
            places[foragers:] = best + rng.standard_normal(origin.shape) * step_size  # eq. 7

            places = places.clip(low, high)
            loss[rollers:] = task.loss(places[rollers:])
            better, earlier = loss < personal_loss, personal_best
            personal_best, personal_loss = (
                np.where(better[:, None], places, personal_best),
                np.minimum(loss, personal_loss),
            )

    def roll(self, origin: Floats, earlier: Floats, worst: Floats, rng: Generator) -> Floats:
        """Return the rollers' new places by eq. 1, from their best places now (`origin`) and an iteration `earlier`.

        In one iteration of ten they dance by eq. 2 instead, in which a right angle means no move.
        """
        unhindered, draws = rng.random() < 0.9, rng.random((len(origin), 1))
        if unhindered:
            return origin + _LIGHT * np.abs(origin - worst) + np.where(draws > 0.1, 1, -1) * _DEFLECTION * earlier
        degrees = np.ceil(180 * draws)
        return origin + np.where(degrees % 90 > 0, np.tan(np.radians(degrees)), 0.0) * np.abs(origin - earlier)

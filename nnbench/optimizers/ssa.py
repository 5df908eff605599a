"""The sparrow search algorithm."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from nnbench.search.optimizer import About, Optimizer, Text

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.arrays import Floats, Indices
    from nnbench.search.task import Task


class Sparrow(Optimizer):
    """Sparrow search: producers explore, scroungers follow the best of them, and sentinels flee.

    Xue and Shen 2020, eqs. 3 to 5. As in the authors' code, a fifth of the flock are sentinels, and a sparrow
    moves from its best place so far and keeps a new place only if it is better. The scroungers follow the best of
    the present places, whoever holds it.
    """

    name = "ssa"
    about = About(
        Text("the sparrow search algorithm", "麻雀搜索算法"),
        sources=(
            "Xue J, Shen B. A novel swarm intelligence optimization approach: sparrow search algorithm[J]. Systems "
            "Science & Control Engineering, 2020, 8(1): 22-34.",
        ),
        departures=Text(
            "As in the authors' code, a sparrow keeps a new place only if it is better. The number of "
            "iterations that the producers' move needs is estimated from the cost of the first.",
            "与原作者代码一致，麻雀仅在新位置更优时才更新；发现者公式所需的最大迭代次数由第一次迭代的代价估计。",
        ),
        symbols={"population": "N", "producers": "PD", "sentinels": "SD", "safety": "ST"},
    )

    population: int = Field(25, ge=2, description="sparrows in the flock")
    producers: float = Field(0.2, gt=0, lt=1, description="share of the flock that explores")
    sentinels: float = Field(0.2, gt=0, le=1, description="share of the flock that senses danger")
    safety: float = Field(0.8, ge=0, le=1, description="ST: producers flee when the alarm value is above it")

    def points_held(self) -> int:
        return self.population

    def train(self, task: Task, rng: Generator) -> None:
        flock = task.initial(self.population)
        loss = task.loss(flock)
        places, place_loss, count = flock.copy(), loss.copy(), self.population  # `flock` holds their best places
        split = min(max(1, round(self.producers * count)), count - 1)
        sentinels = max(1, round(self.sentinels * count))
        rank = np.arange(1.0, count + 1)[:, None]
        one_step = 1 / 100  # 1/iter_max, until the second iteration shows it
        for step, progress in enumerate(task.steps()):
            if step == 0:
                first = progress
            elif step == 1:
                one_step = progress - first
            order = loss.argsort(kind="stable")
            flock, loss, places, place_loss = flock[order], loss[order], places[order], place_loss[order]
            worst = places[-1].copy()

            places[:split] = self.produce(flock[:split], rank[:split], one_step, rng).clip(*task.bounds)
            place_loss[:split] = task.loss(places[:split])
            following = self.scrounge(flock[split:], rank[split:], places[place_loss.argmin()], worst, rng)
            alert = rng.permutation(count)[:sentinels]
            moved = np.concatenate([following, self.flee(flock, loss, alert, worst, rng)]).clip(*task.bounds)
            moved_loss = task.loss(moved)
            places[split:], place_loss[split:] = moved[:-sentinels], moved_loss[:-sentinels]
            places[alert], place_loss[alert] = moved[-sentinels:], moved_loss[-sentinels:]

            flock, loss = np.where((place_loss < loss)[:, None], places, flock), np.minimum(place_loss, loss)

    def produce(self, places: Floats, rank: Floats, one_step: float, rng: Generator) -> Floats:
        """Return the producers' new places, by eq. 3."""
        if rng.random() < self.safety:
            return places * np.exp(-rank * one_step / (1 - rng.random(rank.shape)))
        return places + rng.standard_normal(rank.shape)

    def scrounge(self, places: Floats, rank: Floats, leader: Floats, worst: Floats, rng: Generator) -> Floats:
        """Return the scroungers' new places, by eq. 4. Its A⁺ of a row of ±1 is the transpose over the length."""
        starving = rng.standard_normal(rank.shape) * np.exp((worst - places) / rank**2)
        signs = np.where(rng.random(places.shape) < 0.5, -1.0, 1.0)
        fed = leader + (np.abs(places - leader) * signs).sum(axis=1, keepdims=True) / len(leader)
        return np.where(rank > self.population / 2, starving, fed)

    def flee(self, flock: Floats, loss: Floats, alert: Indices, worst: Floats, rng: Generator) -> Floats:
        """Return the new places of the sentinels `alert`, by eq. 5. The flock must be sorted from best to worst."""
        places, sentinel_loss = flock[alert], loss[alert, None]
        inwards = flock[0] + rng.standard_normal(places.shape) * np.abs(places - flock[0])
        if sentinel_loss.min() > loss[0]:
            return inwards
        lead = loss[0] - loss[-1] if loss[0] < loss[-1] else 1e-50  # also where all losses are infinite
        away = places + rng.uniform(-1, 1, sentinel_loss.shape) * np.abs(places - worst) / lead
        return np.where(sentinel_loss > loss[0], inwards, away)

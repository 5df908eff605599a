"""The artificial bee colony."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from nnbench.search.optimizer import About, Optimizer, Text

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.arrays import Floats, Indices
    from nnbench.search.task import Task


class BeeColony(Optimizer):
    """Artificial bee colony: bees change one coordinate of a food source, and scouts replace exhausted sources.

    Karaboga and Basturk 2007. As in the authors' code, onlookers pass the sources in turn and stop at each with
    the chance 0.1 + 0.9·fitness/best fitness, and at most one scout flies in an iteration. An iteration costs two
    evaluations for each source.
    """

    name = "abc"
    about = About(
        Text("the artificial bee colony", "人工蜂群算法"),
        sources=(
            "Karaboga D, Basturk B. A powerful and efficient algorithm for numerical function optimization: "
            "artificial bee colony (ABC) algorithm[J]. Journal of Global Optimization, 2007, 39(3): 459-471.",
        ),
        departures=Text("The bees of one pass fly at once.", "同一轮的蜜蜂同步更新。"),
        symbols={"population": "SN"},
    )

    population: int = Field(25, ge=2, description="food sources; the colony has twice as many bees")
    limit: int | None = Field(None, ge=1, description="failures that exhaust a source; sources × dimensions if empty")

    def points_held(self) -> int:
        return self.population

    def train(self, task: Task, rng: Generator) -> None:
        count = self.population
        sources = task.initial(count)
        loss = task.loss(sources)
        failures = np.zeros(count, int)
        low, high = (np.full(task.dim, end) for end in task.bounds)

        def visit(chosen: Indices) -> None:
            column_draw, partner_draw, step_draw = rng.random((3, len(chosen)))
            column = (column_draw * task.dim).astype(int)
            partner = (chosen + 1 + (partner_draw * (count - 1)).astype(int)) % count
            old = sources[chosen, column]
            new = old + (2 * step_draw - 1) * (old - sources[partner, column])
            trial = sources[chosen]
            trial[np.arange(len(chosen)), column] = new.clip(low[column], high[column])
            trial_loss = task.loss(trial)
            better = trial_loss < loss[chosen]
            failures[chosen] += 1
            won = chosen[better]
            sources[won], loss[won], failures[won] = trial[better], trial_loss[better], 0

        everyone = np.arange(count)
        for _ in task.steps():
            visit(everyone)
            for chosen in onlookers(loss, rng):
                visit(chosen)
            if failures[exhausted := failures.argmax()] > (self.limit or count * task.dim):
                sources[exhausted] = task.initial(2)[1]  # in a later stage the first row is no fresh point
                loss[exhausted], failures[exhausted] = task.loss(sources[exhausted]), 0


def onlookers(loss: Floats, rng: Generator) -> list[Indices]:
    """Return the sources at which the onlookers stop, as passes that hold no source twice.

    There are as many onlookers as sources.
    """
    size = 1 + np.minimum(np.abs(loss), 1e100)
    fitness = np.where(loss < 0, size, 1 / size)
    chance = 0.1 + 0.9 * fitness / fitness.max()
    passes, waiting = [], len(loss)
    while waiting:  # the best source takes a bee in every pass
        passes.append((rng.random(len(loss)) < chance).nonzero()[0][:waiting])
        waiting -= len(passes[-1])
    return passes

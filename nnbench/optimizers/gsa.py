"""Genetic simulated annealing."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field

from nnbench.optimizers.evolution import Annealing, Breeding, keep_elite, roulette, spread, tolerated_rise
from nnbench.search.optimizer import About, Text

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.search.task import Task


class GeneticAnnealing(Annealing, Breeding):
    """A genetic algorithm whose children must pass an annealing test; `gsa-bp` is the paper's method.

    Lü and Wang 2011. We assume the usual operators: roulette selection, arithmetic crossover, non-uniform mutation and
    one elite. The paper's eq. 4 is greedy although it sets a temperature; both are options.
    On a function the roulette is on 1/rank.
    """

    name = "gsa"
    about = About(
        Text("genetic simulated annealing", "遗传模拟退火算法"),
        sources=(
            "Lü Q S, Wang S Q. 基于遗传模拟退火算法优化的BP神经网络 (BP neural network optimization algorithm based"
            " on genetic-simulated annealing)[J]. 计算机与现代化, 2011(6): 91-94.",
        ),
        departures=Text("These genetic operators are an assumption of this study.", "上述遗传算子为本研究所假定。"),
        idle_options=lambda options, _: ("temperature", "cooling") if options["acceptance"] == "greedy" else (),
        symbols={
            "population": "N",
            "crossover_rate": "Pc",
            "mutation_rate": "Pm",
            "mutation_shrink": "b",
            "temperature": "Θ₀",
            "cooling": "λ",
        },
    )

    acceptance: Literal["metropolis", "greedy"] = Field("metropolis", description="may a worse child pass?")

    def train(self, task: Task, rng: Generator) -> None:
        population = task.initial(self.population)
        error = task.absolute_error(population)  # eq. 3
        temperature = self.temperature if self.acceptance == "metropolis" else 0.0
        unit = error.min() if task.hidden else 0.0
        for progress in task.steps():
            unit = unit or spread(error)
            chosen = roulette(error, rng, not task.hidden)
            parents, parent_error = population[chosen], error[chosen]
            children = self.offspring(parents, progress, task.bounds, rng)
            child_error = task.absolute_error(children)
            accepted = child_error < parent_error + tolerated_rise(temperature * unit, len(children), rng)  # eq. 4
            survivors = np.where(accepted[:, None], children, parents)
            survivor_error = np.where(accepted, child_error, parent_error)
            keep_elite(population, error, survivors, survivor_error)
            population, error = survivors, survivor_error
            temperature *= self.cooling

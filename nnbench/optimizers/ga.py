"""The genetic algorithm."""

from __future__ import annotations

from typing import TYPE_CHECKING

from nnbench.optimizers.evolution import Breeding, keep_elite, roulette
from nnbench.search.optimizer import About, Text

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.search.task import Task


class GeneticAlgorithm(Breeding):
    """A real-coded genetic algorithm with the operators that GA-BP studies usually take.

    Michalewicz 1996: roulette selection on 1/loss, arithmetic crossover, non-uniform mutation, one elite.
    On a function, whose values may be negative, the roulette is on 1/rank.
    """

    name = "ga"
    about = About(
        Text("a real-coded genetic algorithm", "实数编码遗传算法"),
        sources=(
            "Michalewicz Z. Genetic Algorithms + Data Structures = Evolution Programs[M]. 3rd ed. Berlin: Springer, "
            "1996.",
        ),
        symbols={"population": "N", "crossover_rate": "Pc", "mutation_rate": "Pm", "mutation_shrink": "b"},
    )

    def train(self, task: Task, rng: Generator) -> None:
        population = task.initial(self.population)
        loss = task.loss(population)
        for progress in task.steps():
            children = self.offspring(population[roulette(loss, rng, not task.hidden)], progress, task.bounds, rng)
            child_loss = task.loss(children)
            keep_elite(population, loss, children, child_loss)
            population, loss = children, child_loss

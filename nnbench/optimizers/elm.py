"""The extreme learning machine."""

from __future__ import annotations

from typing import TYPE_CHECKING

from nnbench.search.optimizer import Optimizer

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.search.task import Task


class ExtremeLearningMachine(Optimizer):
    """Extreme learning machine: the run's starting hidden layer under a least-squares output layer.

    Huang, Zhu and Siew 2006. After a search, as in `pso-elm`, it runs inside that search and fits each candidate.
    Departures: the outputs have a bias, and the hidden layer is drawn as for every other method. For the usual
    uniform draws set `network: {init: [-1, 1]}`.
    """

    name = "elm"
    needs = ("units",)

    def train(self, task: Task, rng: Generator) -> None:
        next(task.steps())  # its one step, so that a budget of iterations ends its restarts
        task.loss(task.refit(task.initial(1)[0]))

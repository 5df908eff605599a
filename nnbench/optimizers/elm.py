"""The extreme learning machine."""

from __future__ import annotations

from typing import TYPE_CHECKING

from nnbench.search.optimizer import DESCENT, About, Optimizer, Text

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.search.task import Task


class ExtremeLearningMachine(Optimizer):
    """Extreme learning machine: the run's starting hidden layer under a least-squares output layer.

    Huang, Zhu and Siew 2006. After a search, as in `pso-elm`, it runs inside that search and fits each candidate.
    For the usual uniform draws set `network: {init: [-1, 1]}`.
    """

    name = "elm"
    needs = ("units",)
    traits = DESCENT
    about = About(
        Text("the extreme learning machine", "极限学习机"),
        sources=(
            "Huang G B, Zhu Q Y, Siew C K. Extreme learning machine: theory and applications[J]. Neurocomputing, "
            "2006, 70(1-3): 489-501.",
        ),
        departures=Text(
            "The outputs have a bias, and the hidden layer starts as for every other method.",
            "输出层带有偏置，隐含层的初始化与其他算法相同。",
        ),
    )

    def train(self, task: Task, rng: Generator) -> None:
        next(task.steps())  # its one step, so that a budget of iterations ends its restarts
        task.loss(task.refit(task.initial(1)[0]))

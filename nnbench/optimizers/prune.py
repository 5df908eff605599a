"""Pruning to the smallest network that is good enough."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from nnbench.optimizers.lm import LevenbergMarquardt
from nnbench.search.objective import Candidate
from nnbench.search.optimizer import DESCENT, About, Optimizer, Text

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.search.task import Task


_STUCK = 0.9  # a round of training that leaves this share of the loss has found a poor minimum


class Prune(Optimizer):
    """Drop hidden units one at a time, refitting and retraining; the run keeps the smallest good network.

    The unit whose loss is least after a least-squares refit of the output layer goes first, and `lm`
    retrains the rest. With a target, this goes on while the target holds; a network that is stuck above
    it is first replaced by fresh starts. Without one, every size down to one unit a layer gets a part of
    the budget, and the run keeps the smallest whose validation error is close to the best.
    """

    name = "prune"
    needs = ("normal_equations", "units")
    traits = DESCENT
    about = About(
        Text("pruning of hidden units", "隐含层节点剪枝算法"),
        sources=(
            "Reed R. Pruning algorithms - a survey[J]. IEEE Transactions on Neural Networks, 1993, 4(5): 740-747.",
        ),
    )

    tries: int = Field(5, ge=1, description="with a target: units to try before a size is given up")
    epochs: int = Field(100, ge=1, description="most LM steps for each smaller network")
    margin: float = Field(0.01, gt=0, le=1, description="with a target: retrain towards this share of it")
    tolerance: float = Field(0.05, ge=0, description="without a target: how far above the best error is close")

    def pruning_tolerance(self) -> float:
        """Return the share by which the kept, smallest network's error may exceed the best one's."""
        return self.tolerance

    def train(self, task: Task, rng: Generator) -> None:
        """Shrink the network while it meets the budget's target or, without a target, train it at every size."""
        weights, steps = task.initial(1)[0], task.steps()
        current = Candidate(weights, task.mask, task.loss(weights))
        if task.target is None:
            self.visit_every_size(task, steps, current)
        else:
            self.shrink_within_target(task, steps, current, task.target)

    def shrink_within_target(self, task: Task, steps: Iterator[float], current: Candidate, target: float) -> None:
        """Train until the target is met, afresh if stuck; then drop units while retraining meets it again."""
        while task.without_decay(current) > target:
            trained = self.retrain(task, steps, current, self.epochs, enough=target)
            if task.without_decay(trained) > target and trained.loss > _STUCK * current.loss:
                weights = task.initial(2)[1]  # the first is the network that is stuck
                trained = Candidate(weights, task.mask, task.loss(weights))
            current = trained
        # A network that only just meets the target has its units badly placed for losing one.
        current = self.retrain(task, steps, current, self.epochs, enough=self.margin * target)
        while task.without_decay(current) <= target:
            for smaller in removals(task, current)[: self.tries]:
                current = self.retrain(task, steps, smaller, self.epochs, enough=self.margin * target)
                if task.without_decay(current) <= target:
                    break
            else:
                return

    def visit_every_size(self, task: Task, steps: Iterator[float], current: Candidate) -> None:
        """Drop the least useful unit and retrain, down to one unit a layer. Budget goes by the size squared."""
        # Larger networks cost more, so the budget is shared out in proportion to the square of the size.
        costs = np.arange(current.mask.sum(), len(task.layers) - 1, -1) ** 2.0
        if task.continues:
            costs[:1] = 0  # the stage before has trained the first size
        for size, until in enumerate(costs.cumsum() / max(costs.sum(), 1)):
            if size:
                current = removals(task, current)[0]
            if until:
                current = self.retrain(task, steps, current, self.epochs, until=until)

    def retrain(
        self,
        task: Task,
        steps: Iterator[float],
        network: Candidate,
        epochs: int,
        enough: float = 0.0,
        until: float = 1.0,
    ) -> Candidate:
        """Return the network after up to `epochs` steps of Levenberg-Marquardt.

        It stops early at a loss of `enough`, when the share `until` of the budget is spent, or if no step helps.
        """
        # Take at most `epochs` LM steps. Stop once the loss is `enough`, or the share `until` of the budget is spent.
        descent = LevenbergMarquardt.parse({}).descend(task, *network)
        for _ in range(epochs):
            if task.without_decay(network) <= enough or next(steps) >= until or not (step := next(descent, None)):
                break
            network = Candidate(step[0], network.mask, step[1])
        return network


def removals(task: Task, network: Candidate) -> list[Candidate]:
    """Return the network without each unit in turn, refitted and evaluated, best first. A layer keeps its last unit."""
    layer = np.repeat(np.arange(len(task.layers)), task.layers)
    active_in_layer = np.bincount(layer, network.mask, len(task.layers))
    smaller = []
    for unit in np.flatnonzero(network.mask & (active_in_layer[layer] > 1)):
        mask = network.mask & (np.arange(task.hidden) != unit)
        weights = task.refit(network.weights, mask)
        smaller.append(Candidate(weights, mask, task.loss(weights, mask)))
    return sorted(smaller, key=lambda candidate: candidate.loss)

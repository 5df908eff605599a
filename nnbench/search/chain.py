"""An algorithm as stages that share one budget, with fresh starts for a stage or for the whole chain."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, count

from numpy.random import Generator

from nnbench.arrays import Mask
from nnbench.optimizers.prune import Prune
from nnbench.search.budget import Finished
from nnbench.search.stage import FEW_STEPS, PATIENCE, Restarts, Stage
from nnbench.search.task import Task, Training


@dataclass
class Chain:
    stages: list[Stage]
    restarts: Restarts
    training: Training
    rng: Generator
    handovers: list[tuple[str, int, int]] = field(default_factory=list)  # stage, iteration, evaluations
    _fed: dict[int, bool] = field(default_factory=dict)  # has some start of this stage had enough steps?

    @property
    def starved(self) -> list[str]:
        """The stages that the budget of evaluations cut off after hardly any steps."""
        return [self.stages[index].name for index, fed in self._fed.items() if not fed]

    def run(self) -> str:
        """Train, and say what ended the run."""
        return self._with_restarts(self._run_stages, self.restarts, ends_at_target=not self._prunes(self.stages))

    def _run_stages(self, patience: int | None) -> str:
        ledger, keeper = self.training.ledger, self.training.keeper
        reason = ""
        for index, until in enumerate(accumulate(stage.share for stage in self.stages)):
            stage = self.stages[index]
            if index and len(self.handovers) < index:
                self.handovers.append((stage.name, ledger.iterations, ledger.evaluations))
            # Before a pruning stage the target ends only the stage; from there on it ends nothing.
            ends_at_target = not self._prunes(self.stages[: index + 1])
            with ledger.window(until if index < len(self.stages) - 1 else 1.0):
                attempt = partial(self._run_stage, index, keeper.best.mask if keeper.best else None, ends_at_target)
                reason = self._with_restarts(attempt, stage.restarts, ends_at_target, patience)
            keeper.checkpoint(milestone=len(self.handovers) == index < len(self.stages) - 1)
            if reason == "target" and not self._prunes(self.stages):
                break
            if self._prunes([stage]) and (smallest := keeper.kept()):
                keeper.best = smallest.candidate
        return reason

    def _run_stage(self, index: int, mask: Mask | None, ends_at_target: bool, patience: int | None) -> str:
        stage, ledger = self.stages[index], self.training.ledger
        iterations, purchases = ledger.iterations, ledger.purchases
        # Pruning raises the loss on purpose, so it cannot stall.
        patience = None if self._prunes([stage]) else patience
        reason = self._train(stage, Task(self.training, mask, ends_at_target=ends_at_target, patience=patience))
        steps = ledger.iterations - iterations or ledger.purchases - purchases  # an optimizer need not take steps
        self._fed[index] = self._fed.get(index) or reason != "evaluations" or steps >= FEW_STEPS
        best = self.training.keeper.best
        met = ends_at_target and best and best.loss <= self.training.keeper.target
        return reason or ("target" if met else "converged")

    def _train(self, stage: Stage, task: Task) -> str | None:
        try:
            stage.optimizer.model_copy(deep=True).train(task, self.rng)
        except Finished as finished:
            return finished.reason
        finally:
            self.training.keeper.checkpoint()
        return None

    def _with_restarts(
        self,
        attempt: Callable[[int | None], str],
        restarts: Restarts,
        ends_at_target: bool,
        patience: int | None = None,
    ) -> str:
        """`true` starts afresh when a start stalls; a number n cuts the budget into n + 1 equal parts."""
        if not restarts:
            return attempt(patience)
        ledger, keeper = self.training.ledger, self.training.keeper
        best = None
        for start in count(1):
            spent = ledger.evaluations
            with ledger.window(1.0 if restarts is True else min(1.0, start / (restarts + 1))):
                reason = attempt(PATIENCE if restarts is True else patience)
            if keeper.best and (best is None or keeper.best.loss < best.loss):
                best = keeper.best
            last_part = restarts is True or start > restarts
            if reason == "target" and ends_at_target:
                break
            if ledger.exhausted() or (last_part and (reason == "evaluations" or ledger.evaluations == spent)):
                reason = ledger.exhausted() or reason
                break
            keeper.best = None
        keeper.best = best
        return reason

    @staticmethod
    def _prunes(stages: list[Stage]) -> bool:
        return any(isinstance(stage.optimizer, Prune) for stage in stages)

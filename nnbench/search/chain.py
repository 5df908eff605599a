"""Runs an algorithm as stages that share one budget, with fresh starts for a stage or for the whole chain."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, count
from typing import Any, NamedTuple

import numpy as np

from nnbench.arrays import Mask
from nnbench.errors import UserError
from nnbench.search.best import BestOfEachSize, BestSoFar
from nnbench.search.budget import Budget, Ledger, Spent
from nnbench.search.nested import NestedTask
from nnbench.search.objective import Candidate, Objective
from nnbench.search.optimizer import Optimizer
from nnbench.search.task import Search, Task

FEW_STEPS = 5  # a stage whose evaluations pay for fewer is starved

_START_STREAM, _OPTIMIZER_STREAM = 1, 2  # the split draws from stream 0

Restarts = bool | int


@dataclass(frozen=True)
class Stage:
    """One optimizer of a chain, with its part of the budget and its rules for stopping and restarting."""

    name: str
    optimizer: Optimizer
    share: float = 1.0
    restarts: Restarts = False
    iterations: int | None = None  # its own limit, in place of its share
    inside: Stage | None = None  # trains each candidate before it is scored
    max_fail: int | None = None  # iterations without a better validation error that end it


class StageStart(NamedTuple):
    """The iterations and evaluations that the run had spent when a stage first began."""

    stage: str
    iterations: int
    evaluations: int


@dataclass(frozen=True)
class SearchResult:
    """The point that a run has found, with its cost and its history."""

    point: Candidate
    error: float  # what the target is set against
    stop: str
    iterations: int
    evaluations: int
    reached: Spent | None  # when the target was met
    curve: list[tuple[int, int, float]]
    stage_starts: list[StageStart]  # of the stages after the first
    restarts: int  # fresh starts, of a stage or of the whole chain
    starved: list[str]  # the stages that the budget cut off after hardly any steps
    sizes: list[tuple[int, float]]  # units and validation error, of a run that prunes
    own_start: bool  # the first stage did not ask for the run's starting points
    facts: dict[str, float]


def minimise(
    objective: Objective, stages: Sequence[Stage], budget: Budget, seed: int, restarts: Restarts = False
) -> SearchResult:
    """Run the stages in turn within the budget, and return the result. `restarts` applies to the whole chain."""
    ledger = Ledger(budget.iterations, budget.evaluations)
    pruning = [tolerance for stage in stages if (tolerance := stage.optimizer.pruning_tolerance()) is not None]
    memory = (
        BestOfEachSize(objective, ledger, budget.target, pruning[-1])
        if pruning
        else BestSoFar(objective, ledger, budget.target)
    )
    # SFC64 is the fastest of NumPy's generators, and drawing is a third of a swarm's own work.
    rng = np.random.Generator(np.random.SFC64([seed, _OPTIMIZER_STREAM]))
    search = Search(
        objective, ledger, memory, np.random.default_rng([seed, _START_STREAM]), rng, budget.flips == "calls"
    )
    chain = _Chain(stages, search)
    with np.errstate(all="ignore"):  # overflow is an ordinary event in a search, and gives the worst loss
        stop = chain.with_restarts(chain.run_stages, restarts, ends_at_target=not pruning)
    memory.checkpoint(milestone=True)
    kept = memory.kept()
    if kept is None and ledger.evaluations:
        raise UserError("no point had a finite loss. Use smaller starting weights, bounds or steps.")
    if kept is None:
        raise UserError(
            "the optimizer returned without evaluating anything. Call task.loss in `train`."
            if stop == "converged"
            else "the budget does not pay for one request. Raise it."
        )
    return SearchResult(
        point=kept.candidate,
        error=objective.error(kept.candidate),
        stop=stop,
        iterations=ledger.iterations,
        evaluations=ledger.evaluations,
        reached=memory.reached,
        curve=memory.curve,
        stage_starts=chain.stage_starts,
        restarts=chain.restarts,
        starved=[stages[index].name for index, enough in chain.had_enough_steps.items() if not enough],
        sizes=sorted((size, scored.error) for size, scored in memory.by_size.items() if np.isfinite(scored.error)),
        own_start=chain.own_start,
        facts=dict(kept.facts),
    )


@dataclass
class _Chain:
    """Runs the stages of one search, and records their starts and restarts."""

    stages: Sequence[Stage]
    search: Search
    stage_starts: list[StageStart] = field(default_factory=list)
    restarts: int = 0
    had_enough_steps: dict[int, bool] = field(default_factory=dict)  # in some start, by the stage's index
    own_start: bool = True

    def run_stages(self, gives_up: bool) -> str:
        """Run each stage in its part of the budget, and return the reason why the last one that ran has ended.

        With `gives_up`, a stage also ends when it stalls.
        """
        ledger, memory = self.search.ledger, self.search.memory
        reason = ""
        for index, until in enumerate(accumulate(stage.share for stage in self.stages)):
            stage = self.stages[index]
            if index and len(self.stage_starts) < index:
                self.stage_starts.append(StageStart(stage.name, *ledger.spent))
            # Before a pruning stage the target ends only the stage; from there on it ends nothing.
            ends_at_target = not _prunes(self.stages[: index + 1])
            with ledger.window(1.0 if stage.iterations or index == len(self.stages) - 1 else until, stage.iterations):
                attempt = partial(self._run_stage, index, memory.best.mask if memory.best else None, ends_at_target)
                reason = self.with_restarts(attempt, stage.restarts, ends_at_target, gives_up)
            memory.checkpoint(milestone=len(self.stage_starts) == index < len(self.stages) - 1)
            if reason == "target" and not _prunes(self.stages):
                break
            if _prunes([stage]) and (smallest := memory.kept()):
                memory.best = smallest.candidate
        return reason

    def _run_stage(self, index: int, mask: Mask | None, ends_at_target: bool, gives_up: bool) -> str:
        """Run one start of the stage at `index` on a new task, and return the reason why it ended."""
        stage, ledger, memory = self.stages[index], self.search.ledger, self.search.memory
        iterations, purchases = ledger.iterations, ledger.purchases
        conditions = self.search, mask, ends_at_target
        # Pruning raises the loss on purpose, so it cannot stall.
        rules: dict[str, Any] = {"gives_up": gives_up and not _prunes([stage]), "max_fail": stage.max_fail}
        task = NestedTask(stage.inside, *conditions, **rules) if stage.inside else Task(*conditions, **rules)
        reason = task._run(stage.optimizer)
        self.own_start &= bool(index) or not task._gave_starts
        steps = ledger.iterations - iterations or ledger.purchases - purchases  # an optimizer need not take steps
        had_no_turn = reason == "iterations" and ledger.iterations == iterations
        is_starved = had_no_turn or (reason == "evaluations" and steps < FEW_STEPS)
        self.had_enough_steps[index] = self.had_enough_steps.get(index) or not is_starved
        return reason or ("target" if ends_at_target and memory.meets_target(memory.best) else "converged")

    def with_restarts(
        self,
        attempt: Callable[[bool], str],
        restarts: Restarts,
        ends_at_target: bool,
        gives_up: bool = False,
    ) -> str:
        """Call `attempt` once for each start, keep the best point of all, and return the reason why they ended.

        If `restarts` is True, a start that stalls is followed by a fresh one. A number n cuts the budget into n + 1
        equal parts. `attempt` is told whether to give up when it stalls, and returns why it ended.
        """
        if not restarts:
            return attempt(gives_up)
        ledger, memory = self.search.ledger, self.search.memory
        best = None
        for start in count(1):
            left = ledger.left()
            with ledger.window(1.0 if restarts is True else min(1.0, start / (restarts + 1))):
                reason = attempt(restarts is True or gives_up)
            if memory.best and (best is None or memory.best.loss < best.loss):
                best = memory.best
            last_part = restarts is True or start > restarts
            if reason == "target" and ends_at_target:
                break
            # A start that used up nothing of what is limited would be repeated for ever.
            if ledger.exhausted() or (last_part and (reason == "evaluations" or ledger.left() == left)):
                reason = ledger.exhausted() or reason
                break
            memory.best = None
            self.restarts += 1
        memory.best = best
        return reason


def _prunes(stages: Sequence[Stage]) -> bool:
    """Return whether the optimizer of any of these stages prunes hidden units."""
    return any(stage.optimizer.pruning_tolerance() is not None for stage in stages)

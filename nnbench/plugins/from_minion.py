"""Wraps minionpy's optimizers. They run in C++, and call back for each batch and after each iteration."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import minionpy
import numpy as np
from pydantic import Field, create_model

from nnbench import limits
from nnbench.plugins import WORST_LOSS
from nnbench.search.optimizer import Optimizer

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.arrays import Floats
    from nnbench.search.task import Task

_SMALL_POPULATION = 30
_GENERATIONS = 100  # a default population is cut so that the budget pays for this many generations of it
_MEASURED_DIMENSIONS = 300  # more would take gigabytes only to learn the default population
_SPARE = 1.02  # so that the task ends the run, and not the library just before it
_MOST_EVALUATIONS = 2**31 - 1  # the library counts in 32 bits in places
_SHORT_NAMES = {"Differential_Evolution": "DE", "Dual_Annealing": "DA"}
_LEAST_POPULATION = 4  # with fewer, the library's search for distinct parents never ends

# The library answers any other word by taking its default.
_CHOICES = {
    "bound_strategy": ("random", "reflect", "reflect-random", "clip", "periodic", "none"),
    "reduction_strategy": ("linear", "exponential", "agsk"),
    "mutation_strategy": tuple(
        f"{base}1{crossover}"
        for base in (
            "best",
            "rand",
            "current_to_best",
            "current_to_pbest",
            "current_to_pbest_A_",
            "current_to_pbest_AW_",
        )
        for crossover in ("bin", "exp")
    ),
}

Box = list[tuple[float, float]]


class FromMinion(Optimizer):
    method: ClassVar[str]

    def points_held(self) -> int:
        """Return the option `population_size`, or 1 if the method has none or it is not set."""
        return getattr(self, "population_size", None) or 1

    def check_size(self, dim: int) -> None:
        """Refuse too large a population and, for a method that holds a square matrix, too many dimensions."""
        super().check_size(dim)
        if "CMAES" in self.method or self.method in ("NelderMead", "LSHADE_cnEpSin"):
            limits.MATRIX_WEIGHTS.check(dim)

    def train(self, task: Task, rng: Generator) -> None:
        """Run minionpy's method on the task, with its population and its evaluations fitted to the budget."""
        low, high = (np.full(task.dim, end).tolist() for end in task.bounds)
        box, options = list(zip(low, high, strict=True)), self.model_dump(exclude_none=True)
        starts, before = task.initial(1), task.evaluations_left
        task.loss(starts)  # shows what a candidate costs, which is more than one evaluation with `inside`
        candidates = math.inf  # that the budget pays for
        if before < math.inf:
            candidates = task.evaluations_left / (before - task.evaluations_left)
        # CMA-ES starts from one point, and its own populations are small.
        breeds = "population_size" in type(self).model_fields and "CMAES" not in self.method
        if breeds:
            options["population_size"] = options.get("population_size") or self.population(box, candidates)
            starts = np.vstack([starts, task.initial(options["population_size"])[1:]])
        starts = starts.clip(low, high)
        if task.iterations_left < math.inf:
            candidates = min(candidates, self.cost(task.iterations_left, box, starts, options))

        steps, batches = task.steps(), 0
        step_due = not breeds  # the next batch begins an iteration

        def losses(batch: Any) -> Any:
            nonlocal step_due, batches
            if step_due or (breeds and batches == 1):  # the first generation is no step
                next(steps)
            step_due, batches = False, batches + 1
            return np.minimum(task.loss(batch), WORST_LOSS).tolist()

        def iteration_ended() -> None:
            nonlocal step_due
            step_due = True

        self.solve(losses, iteration_ended, box, starts, candidates, int(rng.integers(2**31 - 1)), options)

    def population(self, box: Box, candidates: float) -> int:
        """Return the library's default population, cut to what a budget of `candidates` evaluations can breed.

        That default grows with the dimensions.
        """
        most = _SMALL_POPULATION if candidates == math.inf else max(_SMALL_POPULATION, int(candidates / _GENERATIONS))
        sizes = [most]

        def measure(batch: Any) -> Any:
            sizes.append(len(batch))
            raise _Measured

        with suppress(_Measured):
            self.solve(measure, lambda: None, box[:_MEASURED_DIMENSIONS], None, candidates, 0, {})
        return min(sizes)

    def cost(self, iterations: float, box: Box, starts: Floats, options: dict[str, Any]) -> float:
        """Return the evaluations that so many iterations take.

        Populations shrink on the way, so a rehearsal on noise counts them.
        """
        rng, spent, ended = np.random.default_rng(0), [], []

        def noise(batch: Any) -> Any:
            spent.append(len(batch))
            return rng.random(len(batch)).tolist()

        self.solve(noise, lambda: ended.append(len(spent)), box, starts, 40 * max(len(starts), 25), 0, options)
        after_start = sum(spent) - len(starts)
        rehearsed = max(len(set(ended)), 1)  # the iterations that evaluated something
        return len(starts) + _SPARE * (iterations + 1) * after_start / rehearsed

    def solve(
        self,
        losses: Callable[[Any], Any],
        iteration_ended: Callable[[], None],
        box: Box,
        starts: Floats | None,
        evaluations: float,
        seed: int,
        options: dict[str, Any],
    ) -> None:
        """Run minionpy's minimizer on `losses` for so many `evaluations`, and discard what it returns.

        `iteration_ended` is called after each iteration. An exception from `losses` is raised again as it was.
        """
        raised: list[BaseException] = []

        def guarded(batch: Any) -> Any:
            try:
                return losses(batch)
            except BaseException as error:  # the library would hand on only its text
                raised.append(error)
                raise

        try:
            minionpy.Minimizer(
                func=guarded,
                bounds=box,
                x0=None if starts is None else starts.tolist(),
                algo=self.method,
                maxevals=int(min(max(evaluations, 1), _MOST_EVALUATIONS)),
                callback=lambda _: iteration_ended(),
                seed=seed,
                options=options,
            ).optimize()
        finally:
            if raised:
                raise raised[0] from None


class _Measured(Exception):
    pass


@cache
def names() -> dict[str, Any]:
    """Return minionpy's optimizer classes by their names, shortened where there is a short one."""
    return {
        _SHORT_NAMES.get(name, name): kind
        for name, kind in vars(minionpy).items()
        if isinstance(kind, type) and kind.__base__ is minionpy.MinimizerBase and kind is not minionpy.Minimizer
    }


def optimizer(name: str) -> type[Optimizer]:
    """Return an `Optimizer` class that runs minionpy's method of this name.

    The library ignores a key that it does not know, so the options are those that its documentation names.
    """
    method = names()[name]
    text = f"{method.__doc__} {method.__init__.__doc__}"
    types: dict[str, Any] = {
        key: {"int": int, "float": float, "bool": bool, "str": str}[word]
        for key, word in re.findall(r"``(\w+)`` \(\*(int|float|bool|str)\*\)", text)
    }
    for key, default in re.findall(r'"(\w+)"\s*:\s*("[\w-]+"|True|False|-?\d[\d.e-]*)', text):
        types[key] = type(ast.literal_eval(default))
    types.pop("maxiters", None)  # the budget sets it
    fields: dict[str, Any] = {
        key: (
            (Literal[_CHOICES[key]] if key in _CHOICES else kind) | None,
            Field(None, ge=_LEAST_POPULATION if key.endswith("population_size") else None),
        )
        for key, kind in types.items()
    }
    kind = create_model(name, __base__=FromMinion, **fields)
    kind.name, kind.method = f"minion:{name}", name
    return kind

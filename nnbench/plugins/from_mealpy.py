"""Wraps mealpy's optimizers. mealpy sets a run up, but the loop over epochs is here, so that the task can end it."""

from __future__ import annotations

import inspect
import logging
import math
import random
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self

import mealpy
import numpy as np
from pydantic import create_model, model_validator

from nnbench.errors import UserError
from nnbench.plugins import WORST_LOSS
from nnbench.search.optimizer import Optimizer

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.arrays import Floats
    from nnbench.search.task import Task

_POPULATIONS = (30, 50, 100)  # the first that a method can work with; mealpy's own 100 is much for a small budget
_MOST_EPOCHS = 100_000  # mealpy refuses more; a longer run stays at each epoch for several iterations
_FEWEST_EPOCHS = 2  # schedules divide by one less
_REHEARSED_EPOCHS = 3


class FromMealpy(Optimizer):
    method: ClassVar[Any]

    pop_size: int

    def points_held(self) -> int:
        return self.pop_size

    @model_validator(mode="after")
    def _ask_mealpy(self) -> Self:
        """Build mealpy's optimizer once, and raise UserError if it refuses the options."""
        try:
            self.model(_MOST_EPOCHS)
        except (ValueError, TypeError) as error:
            raise UserError(f"{self.name} refuses its options: {error}") from None
        return self

    def model(self, epochs: int) -> Any:
        """Return mealpy's optimizer with these options and so many epochs, even if it would refuse that count."""
        with suppress(ValueError):
            return self.method(epoch=epochs, **self.model_dump())
        # A few methods bound an option by the epochs, and would refuse their own default in a short run.
        model = self.method(epoch=_MOST_EPOCHS, **self.model_dump())
        model.epoch = epochs
        return model

    def train(self, task: Task, rng: Generator) -> None:
        """Run mealpy's method on the task, with its epochs spread so that the last one ends the budget."""
        starts, before = task.initial(self.pop_size), task.evaluations_left
        low, high = (np.full(task.dim, end) for end in task.bounds)
        affordable = task.iterations_left
        if before < math.inf:
            affordable = min(affordable, max(before - self.pop_size, 1) / self.epoch_cost(low, high))
        epochs = min(max(math.ceil(affordable), _FEWEST_EPOCHS), _MOST_EPOCHS)

        def schedule() -> Iterator[int]:
            """Yield epochs by the share of the budget spent, so that the last comes at its end whatever each costs."""
            for step, progress in enumerate(task.steps()):
                if step == 0:
                    at_start = progress  # the first population has cost this share
                since_start = (progress - at_start) / (1 - at_start)
                yield min(1 + int(since_start * epochs + 0.5), epochs)

        seed = int(rng.integers(2**32))
        _solve(self.model(epochs), lambda point: min(task.loss(point), WORST_LOSS), low, high, starts, seed, schedule())

    def epoch_cost(self, low: Floats, high: Floats) -> float:
        """Return the evaluations that an epoch takes, counted in a short rehearsal on a quadratic bowl."""
        calls, marks = 0, []

        def bowl(point: Floats) -> float:
            nonlocal calls
            calls += 1
            return float((((point - low) / (high - low) - 0.3) ** 2).sum())

        def schedule() -> Iterator[int]:
            marks.append(calls)
            yield from range(25, 100, 75 // _REHEARSED_EPOCHS)

        starts = np.random.default_rng(0).uniform(low, high, (self.pop_size, len(low)))
        _solve(self.model(100), bowl, low, high, starts, 0, schedule())
        return max((calls - marks[0]) / _REHEARSED_EPOCHS, 1)


class _ScheduleEnded(BaseException):
    pass


def _solve(
    model: Any,
    loss: Callable[[Floats], float],
    low: Floats,
    high: Floats,
    starts: Floats,
    seed: int,
    schedule: Iterator[int],
) -> None:
    """Run mealpy's `model` on `loss` from `starts`, taking the numbers of its epochs from `schedule`.

    The model's `evolve` is replaced for that, and its history is kept short.
    """
    # mealpy calls `evolve` once an epoch. Its first call here runs the whole schedule, and then leaves `solve`.
    evolve = model.evolve

    def all_epochs(_: int) -> None:
        history = model.history
        for epoch in schedule:
            evolve(epoch)
            ranked, model.g_best = model.update_global_best_agent(model.pop)
            if model.sort_flag:
                model.pop = ranked
            for kept in ("global_best", "current_best", "global_worst", "current_worst"):
                del getattr(history, f"list_{kept}")[:-1]  # else memory grows with the epochs
        raise _ScheduleEnded

    model.evolve = all_epochs
    problem = {"obj_func": loss, "bounds": mealpy.FloatVar(low, high), "minmax": "min", "log_to": None}
    with _contained(seed), suppress(_ScheduleEnded):
        model.solve(problem, starting_solutions=starts, seed=seed)


@contextmanager
def _contained(seed: int) -> Iterator[None]:
    """Seed the global generators and silence warnings and logs, and restore all of them afterwards.

    Some of mealpy's methods draw from the global generators, and some warn or log.
    """
    states, silenced = (np.random.get_state(), random.getstate()), logging.root.manager.disable  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    random.seed(seed)
    logging.disable()
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            yield
    finally:
        np.random.set_state(states[0])  # noqa: NPY002
        random.setstate(states[1])
        logging.disable(silenced)


@cache
def names() -> dict[str, Any]:
    """Return all of mealpy's optimizer classes by their names."""
    return dict(mealpy.get_all_optimizers(verbose=False))


def optimizer(name: str) -> type[Optimizer]:
    """Return an `Optimizer` class that runs mealpy's method of this name.

    Its options are the arguments of mealpy's class, except `epoch`, which the budget sets.
    """
    method = names()[name]
    fields: dict[str, Any] = {
        key: (_type_of(argument), argument.default)
        for key, argument in inspect.signature(method).parameters.items()
        if key != "epoch" and argument.default is not argument.empty
    }
    for size in _POPULATIONS:
        fields["pop_size"] = int, size
        kind = create_model(name, __base__=FromMealpy, **fields)
        kind.name, kind.method = f"mealpy:{name}", method
        with suppress(Exception):  # a method that fails at every size says why when it is run
            kind.parse({}).epoch_cost(-np.ones(10), np.ones(10))
            break
    return kind


def _type_of(argument: inspect.Parameter) -> Any:
    """Return the type for the option that stands for an argument of mealpy's, judged by its default."""
    default = argument.default
    if isinstance(default, bool | str):
        return type(default)
    if isinstance(default, tuple | list):
        return tuple[int | float, ...]
    if isinstance(default, int) and argument.annotation is int:
        return int
    return int | float | None if default is None else int | float

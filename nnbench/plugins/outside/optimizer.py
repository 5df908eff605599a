"""Wraps a user's function as an `Optimizer`."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Sequence
from functools import cached_property
from math import inf
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import (
    BeforeValidator,
    Field,
    SerializerFunctionWrapHandler,
    create_model,
    model_serializer,
    model_validator,
)

from nnbench import files
from nnbench.errors import UserError, listing, within
from nnbench.optimizers import registry
from nnbench.plugins import WORST_LOSS
from nnbench.plugins.outside import interpreter
from nnbench.plugins.outside.arguments import (
    Argument,
    CallKeys,
    Role,
    as_given,
    as_key,
    recognised,
    with_free_names,
    with_function_number,
)
from nnbench.plugins.outside.caller import USUAL_POPULATION, Box, Caller
from nnbench.plugins.outside.function import Shape, UserFunction
from nnbench.plugins.outside.interpreter import FunctionError
from nnbench.plugins.outside.schedule import Schedule, Scheduler
from nnbench.plugins.source import Plugin
from nnbench.problems.kinds import REFERENCE_MODELS
from nnbench.search.budget import Finished
from nnbench.search.nested import NestedTask
from nnbench.search.optimizer import Optimizer

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.arrays import Floats
    from nnbench.search.task import Task

_ENDLESS = 20  # times the calls that were planned
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


class FunctionFile(Plugin):
    """A user's file whose optimizer is one plain function."""

    def __init__(self, function: UserFunction, words: Sequence[str] | None, entry_keys: Collection[str]) -> None:
        """Work out what each of the function's parameters takes.

        `words` are those of the key `arguments`, if given. An option named like one of `entry_keys` is renamed.
        """
        self.file, self.function = function.file, function
        with within(self.file):
            if words is None:
                arguments = recognised(function.parameters, function.body)
            else:
                arguments = as_given(function.parameters, words, function.takes_more)
        taken = {*entry_keys, *CallKeys.model_fields, *Outside.model_fields, *dir(Outside), "plugin"}
        self.arguments = with_free_names(with_function_number(arguments, function.body), taken)
        self.name = function.name.lower()
        if self.name in {*registry.BY_NAME, *registry.installed(), *REFERENCE_MODELS}:
            self.name += PurePath(function.program.main).suffix  # no table may pass a user's GWO.m off as our gwo

    @cached_property
    def digest(self) -> str:
        """The digest of the program, the function's name, and what each parameter takes."""
        return files.digest([self.function.program.digest, self.function.name, as_key(self.arguments)])

    @property
    def options(self) -> list[Argument]:
        """The arguments whose values come from the config."""
        return [argument for argument in self.arguments if argument.is_option]

    @property
    def takes_start(self) -> bool:
        """Whether the function takes a starting point or a starting population."""
        return any(argument.takes in (Role.START, Role.STARTS) for argument in self.arguments)

    def optimizers(self) -> dict[str, type[Optimizer]]:
        """Return the one optimizer class that runs the function, under its name. It is made once for a digest."""
        if self.digest not in _classes:
            kind = create_model(self.function.name, __base__=Outside, **self._fields())
            kind.name, kind.plugin = self.name, self
            _classes[self.digest] = kind
        return {self.name: _classes[self.digest]}

    def versions(self) -> dict[str, str]:
        """Return the interpreter's version under its lower-case name, or nothing if it has not been started."""
        name = self.function.interpreter
        return {name.lower(): interpreter.versions[name]} if name in interpreter.versions else {}

    def _fields(self) -> dict[str, Any]:
        """Return the pydantic fields of the function's options, and of its population if it takes one."""
        fields: dict[str, Any] = {}
        for argument in self.arguments:
            default = argument.parameter.default
            if argument.is_option:
                kind = Any if isinstance(default, str) else Annotated[Any, BeforeValidator(_typed)]
                fields[argument.takes] = kind, default
            elif argument.takes in (Role.POPULATION, Role.STARTS):
                fields["population"] = int, Field(default if isinstance(default, int) else USUAL_POPULATION, ge=1)
        return fields


def _typed(value: Any) -> Any:
    """Return the value with text turned into numbers and truth values where it reads as such.

    A config holds only text, and a function's parameters declare no types.
    """
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_typed(item) for item in value]
    if not isinstance(value, str):
        return value
    if _NUMBER.fullmatch(value):
        return int(value) if value.lstrip("+-").isdecimal() else float(value)
    return {"true": True, "false": False}.get(value.lower(), value)


class Outside(Optimizer):
    """Runs a function in its interpreter, and passes the points that it asks about to the task."""

    plugin: ClassVar[FunctionFile]

    bounds_as: Shape | None = Field(None, description="how the bounds are passed; found by trial if empty")
    timeout: float = Field(60, gt=0, description="seconds that it may work between two calls of the objective")

    @model_validator(mode="after")
    def _require_options(self) -> Self:
        """Refuse options that leave a parameter without a value, if it is required or cannot be skipped."""
        plugin, later_is_passed = self.plugin, False
        missing: list[str] = []
        for argument in reversed(plugin.arguments):
            parameter = argument.parameter
            if not argument.is_option or getattr(self, argument.takes) is not None:
                later_is_passed = True
            elif parameter.required or (later_is_passed and not plugin.function.can_skip(parameter)):
                missing.insert(0, argument.takes)
        if missing:
            raise UserError(
                f"{plugin.file} also needs {listing(missing)}. Give each a value, as in {{file: {plugin.file}, "
                f"{missing[0]}: 1}}, or correct {as_key(plugin.arguments)}."
            )
        return self

    @model_serializer(mode="wrap")
    def _without_usual_settings(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Leave out `bounds_as` and `timeout` where they have their defaults.

        A report lists a method's options, and how nnbench calls it is none of them.
        """
        usual = {name for name, field in Outside.model_fields.items() if getattr(self, name) == field.default}
        return {name: value for name, value in dump(self).items() if name not in usual}

    def points_held(self) -> int:
        """Return the population, or 1 if the function takes none."""
        return getattr(self, "population", 1)

    def train(self, task: Task, rng: Generator) -> None:
        """Call the user's function once, with limits that fit the budget, and evaluate its points on the task."""
        box = Box(*(np.full(task.dim, end, float) for end in task.bounds))
        calls_left = _calls_left(task, box, rng)
        caller, schedule = self.prepare(box, task.iterations_left, calls_left)
        starts = task.initial(caller.population).clip(box.low, box.high) if self.plugin.takes_start else None
        scorer = _Scorer(task, box, schedule, self.plugin.file)
        try:
            caller.call(box, schedule.limits, int(rng.integers(2**32)), starts, scorer.score)
        except FunctionError as error:
            if caller.lacks_vectors(str(error)):  # in a line that no trial ran
                raise UserError(f"{error} (If it needs a bound for each variable, give it `bounds_as: row`.)") from None
            raise
        scorer.finish()

    def prepare(self, box: Box, iterations: float, calls: float) -> tuple[Caller, Schedule]:
        """Return a caller and a schedule with which the function's own loop ends with the budget.

        A process makes the trials for this only once.
        """
        key = self.plugin.digest, json.dumps(self.model_dump(mode="json"))
        if key not in _schedulers:
            options = {option.takes: getattr(self, option.takes) for option in self.plugin.options}
            caller = Caller(self.plugin.function, self.plugin.arguments, options, self.points_held(), self.timeout)
            _schedulers[key] = Scheduler(caller, self.bounds_as)
        return _schedulers[key].prepare(box, iterations, calls)


_classes: dict[str, type[Outside]] = {}
_schedulers: dict[tuple[str, str], Scheduler] = {}


def _calls_left(task: Task, box: Box, rng: Generator) -> float:
    """Return how many calls of the objective the budget still pays for.

    With `inside`, one call costs many evaluations. A first call, on a random point, shows how many.
    """
    before = task.evaluations_left
    if not before or not task.iterations_left:
        raise Finished("iterations" if before else "evaluations")
    if before == inf or not isinstance(task, NestedTask):
        return before
    task.loss(rng.uniform(box.low, box.high))
    return max(task.evaluations_left // (before - task.evaluations_left), 1)


class _Scorer:
    """Answers a function's calls of the objective, and tells the task where its iterations begin."""

    def __init__(self, task: Task, box: Box, schedule: Schedule, file: str) -> None:
        """Begin the counts of calls and iterations. Points will be clipped only for a network with bounds."""
        self._task, self._schedule, self._file = task, schedule, file
        # A function scores a point outside its box at the nearest one inside. A network's bounds need the same here.
        self._box = box if task.bounded and task.hidden else None
        self._steps = task.steps()
        self._calls = self._iterations = 0
        self._planned = schedule.cost.of(schedule.iterations)
        self._next_iteration_at = schedule.cost.first

    def score(self, points: Floats, by_columns: bool) -> list[float]:
        """Return the points' losses, at most WORST_LOSS, after beginning the iterations that are due.

        A function that goes far past its planned calls is refused, unless the budget limits the evaluations.
        """
        while self._calls >= self._next_iteration_at and self._iterations < self._schedule.iterations:
            self._step()
        if self._calls > _ENDLESS * self._planned and self._task.evaluations_left == inf:
            raise UserError(f"{self._file} made {_ENDLESS} times the calls of its iterations. Does it loop for ever?")
        self._calls += len(points)
        if self._box:
            points = points.clip(self._box.low, self._box.high)
        return [min(loss, WORST_LOSS) for loss in self._task.loss(points).tolist()]

    def finish(self) -> None:
        """End the stage as out of budget, now that the function has returned.

        If it has left its loop early, do nothing, so that the run counts as converged.
        """
        cost = self._schedule.cost
        if cost.exact and self._calls < self._planned - cost.each:
            return
        while self._iterations < self._schedule.iterations:
            self._step()
        raise Finished(self._schedule.ends_by)

    def _step(self) -> None:
        """Begin the task's next iteration, and note the count of calls at which the one after it is due."""
        next(self._steps)
        self._iterations += 1
        self._next_iteration_at = self._schedule.cost.of(self._iterations)

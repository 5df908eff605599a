"""Finds out by trials in which shape a function needs its bounds, and whether it gets them in the right order."""

from contextlib import suppress
from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np

from nnbench.errors import UserError
from nnbench.plugins.outside.arguments import Role, as_key, names_confirm_bounds, with_bounds_swapped
from nnbench.plugins.outside.caller import USUAL_POPULATION, Box, Caller, Limits
from nnbench.plugins.outside.function import Shape
from nnbench.plugins.outside.interpreter import FunctionError, Stuck
from nnbench.plugins.outside.trial import Trial

_FAR_PAST = 10  # times its limit
_TRIAL_ITERATIONS = 10  # twice as many if the order of the bounds is in doubt
_TRIAL_CALLS = 2000  # at most
_SUSPICIOUS = 0.75  # the share of pinned coordinates from which even well-named bounds are tried in both orders


@dataclass(frozen=True)
class WorkingCall:
    """A caller that the function works with, and what it did in the trial that showed this."""

    caller: Caller
    box: Box
    iterations: int
    calls: int


def fit(caller: Caller, box: Box, shape: Shape | None) -> WorkingCall:
    """Return a call with the first shape of the bounds that the function works with, and refuse swapped bounds.

    If `shape` is given, no other is tried.
    """
    shapes = caller.shapes(box)
    if shape is not None and shape not in shapes:
        raise UserError(f"`bounds_as` is {shape}, but here the bounds can be passed only as {' or '.join(shapes)}.")
    shapes_to_try = [shape] if shape else shapes
    failures: dict[FunctionError, tuple[bool, bool, int]] = {}
    # The real box is tried too, because a function may be written for one number of dimensions.
    for trial_box in (_small_box(box, caller.population), box):
        for tried_shape in shapes_to_try:
            shaped, trial, started = replace(caller, shape=tried_shape), Trial(trial_box, _TRIAL_CALLS), perf_counter()
            try:
                limits = _run_to_main_loop(shaped, trial)
            except FunctionError as error:
                failures[error] = not shaped.lacks_vectors(str(error)), trial_box is box, trial.requests
                continue
            except Stuck:
                # Rows that it takes for columns can leave it no point to accept. Each such wait is long, so no other
                # shape gets this second chance.
                if shape is None and tried_shape == Shape.ROW and Shape.COLUMN in shapes:
                    continue
                raise
            _refuse_swapped_bounds(shaped, trial, limits, perf_counter() - started)
            _refuse_iterations_named_evaluations(replace(shaped, by_columns=trial.by_columns), trial_box, limits)
            return WorkingCall(
                replace(shaped, by_columns=trial.by_columns), trial_box, limits.iterations, len(trial.losses)
            )
    # The error to mend is one that the shape did not cause, in the real box, after the most calls of the objective.
    raise max(failures, key=failures.__getitem__)


def _small_box(box: Box, population: int) -> Box:
    """Return a box of few dimensions for trials, which is a cube if `box` is one.

    Its dimensions differ from the population and from 2, so that no matrix fits both ways round.
    """
    dimensions = 6 if population == 5 else 5
    widening = np.zeros(dimensions) if box.is_cube else np.arange(dimensions) / 10
    return Box(-3 - widening, 5 + widening)


def _run_to_main_loop(caller: Caller, trial: Trial) -> Limits:
    """Run the trial with limits that reach the function's main loop, and return those limits.

    Where T counts evaluations, a small T would end the function before that loop, so it is run again with more.
    """
    in_doubt = not names_confirm_bounds(caller.arguments, caller.function.body)
    iterations = 2 * _TRIAL_ITERATIONS if in_doubt else _TRIAL_ITERATIONS
    evaluations = iterations * max(caller.population, USUAL_POPULATION)
    limits = Limits(iterations, evaluations)
    try:
        trial.run(caller, limits)
    except FunctionError:  # it may set its result only in that loop
        if not 0 < len(trial.losses) < evaluations / 4:
            raise
    if len(trial.losses) < evaluations / 4:
        limits = Limits(evaluations, evaluations)
        trial.run(caller, limits)
    return limits


def _refuse_iterations_named_evaluations(caller: Caller, box: Box, limits: Limits) -> None:
    """Raise `UserError` if the function goes far past the evaluations that are its only limit."""
    if caller.takes(Role.ITERATIONS) or not caller.takes(Role.EVALUATIONS):
        return
    if not Trial(box, _FAR_PAST * limits.evaluations).run(caller, limits).ended:
        arguments = [
            replace(each, takes=Role.ITERATIONS) if each.takes == Role.EVALUATIONS else each
            for each in caller.arguments
        ]
        raise UserError(
            f"{caller.function.file} was told to make {limits.evaluations:,} evaluations, and made over {_FAR_PAST} "
            f"times as many. If that parameter counts iterations, give it {as_key(tuple(arguments))}."
        )


def _refuse_swapped_bounds(caller: Caller, trial: Trial, limits: Limits, seconds: float) -> None:
    """Raise `UserError` if the names or a second trial show that the bounds belong the other way round.

    With swapped bounds most functions still run, and their clipping puts every point on the same spot. `seconds` is the
    time that the first trial took.
    """
    if not caller.takes(Role.LOW):
        return
    if names_confirm_bounds(caller.arguments, caller.function.body) and trial.pinned_share < _SUSPICIOUS:
        return
    other_order = with_bounds_swapped(caller.arguments)
    other = Trial(trial.box, trial.most_calls)
    with suppress(UserError):  # in the wrong order it may fail, or loop for ever
        other.run(replace(caller, arguments=other_order, timeout=min(caller.timeout, 2 + seconds)), limits)
    against_names = names_confirm_bounds(other_order, caller.function.body)
    if other.is_clearly_better_than(trial) or (against_names and not trial.is_clearly_better_than(other)):
        raise UserError(
            f"{caller.function.file} takes its bounds the other way round, as "
            f"{'their names say' if against_names else 'a trial of both orders shows'}. Give it {as_key(other_order)}."
        )

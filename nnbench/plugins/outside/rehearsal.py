"""Short runs on a test function, which show how a user's function must be called and what its iterations cost.

A rehearsal never sees the real objective, and has a fixed seed. So it spends none of the budget, and every worker
comes to the same findings.
"""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import ceil, inf, log2
from time import perf_counter

import numpy as np

from nnbench.arrays import Floats
from nnbench.errors import UserError
from nnbench.plugins.outside.arguments import Role, as_key, names_confirm_bounds, with_bounds_swapped
from nnbench.plugins.outside.caller import Box, Caller, Limits
from nnbench.plugins.outside.function import Shape
from nnbench.plugins.outside.interpreter import FunctionError, Stuck

NO_LIMIT = 10**9
USUAL_POPULATION = 30

_SEED = 1
_TRIAL_ITERATIONS = 10  # of the trial that shows how to pass the bounds; twice as many if their order is in doubt
_TRIAL_CALLS = 2000  # at most
_LONGEST = 1024  # iterations of a rehearsal


class _Enough(Exception):
    pass


@dataclass
class _Trial:
    """One run on the test function: a bowl whose lowest point is neither the centre nor on a diagonal."""

    box: Box
    most_calls: int
    losses: list[float] = field(default_factory=list)
    pinned: int = 0  # coordinates that lie where clipping to swapped bounds would put them
    requests: int = 0  # each of one point or of several
    by_columns: bool = False
    ended: bool = False

    def run(self, caller: Caller, limits: Limits) -> "_Trial":
        shape = caller.population, self.box.dimensions
        starts = np.random.default_rng(_SEED).uniform(self.box.low, self.box.high, shape)
        with suppress(_Enough):
            caller.call(self.box, limits, _SEED, starts, self._score)
            self.ended = True
        return self

    @cached_property
    def _optimum(self) -> Floats:
        return np.random.default_rng(0).uniform(0.2, 0.8, self.box.dimensions)

    def _score(self, points: Floats, by_columns: bool) -> list[float]:
        if len(self.losses) >= self.most_calls:
            raise _Enough
        self.requests += 1
        self.by_columns |= by_columns
        low, high = self.box.low, self.box.high
        # The usual `x .* ~(above + below) + ub .* above + lb .* below` gives low + high where both flags are set.
        self.pinned += int(np.count_nonzero((points <= low) | (points >= high) | (points == low + high)))
        offsets = np.fmin(np.fmax((points - low) / (high - low), 0), 1) - self._optimum
        losses = (offsets**2).sum(axis=1).tolist()
        self.losses += losses
        return losses

    @property
    def pinned_share(self) -> float:
        return self.pinned / max(len(self.losses) * self.box.dimensions, 1)

    @property
    def closes_in(self) -> bool:
        """Are its last points clearly better than its first ones? Those of a random search are not."""
        count = len(self.losses)
        return count >= 50 and bool(np.median(self.losses[-count // 4 :]) < np.median(self.losses[: count // 16]) / 2)

    def is_clearly_better_than(self, other: "_Trial") -> bool:
        if not self.ended and len(self.losses) < self.most_calls:  # it failed
            return False
        if other.pinned_share > self.pinned_share + 0.25:
            return True
        return self.closes_in and not other.closes_in and 5 * min(self.losses) < min(other.losses, default=inf)


@dataclass(frozen=True)
class Fitted:
    """A caller that the function works with, and what it did in the trial that showed this."""

    caller: Caller
    iterations: int
    calls: int


def fit(caller: Caller, box: Box, shape: Shape | None) -> Fitted:
    """Finds the first shape of the bounds that the function can work with, and refuses swapped bounds."""
    shapes = caller.shapes(box)
    if shape is not None and shape not in shapes:
        raise UserError(f"`bounds_as` is {shape}, but here the bounds can be passed only as {' or '.join(shapes)}.")
    failures: dict[FunctionError, tuple[bool, bool, int]] = {}
    for place in (_small_box(box, caller.population), box):  # a function may be written for one number of dimensions
        for each in [shape] if shape else shapes:
            shaped, trial, started = replace(caller, shape=each), _Trial(place, _TRIAL_CALLS), perf_counter()
            try:
                limits = _run_in_earnest(shaped, trial)
            except FunctionError as error:
                for_want_of_vectors = each == Shape.NUMBER and caller.is_about_bounds(str(error))
                failures[error] = not for_want_of_vectors, place is box, trial.requests
                continue
            _refuse_swapped_bounds(shaped, trial, limits, perf_counter() - started)
            return Fitted(replace(shaped, by_columns=trial.by_columns), limits.iterations, len(trial.losses))
    # With the right shape it comes furthest, so that error is the one to mend.
    raise max(failures, key=failures.__getitem__)


def _small_box(box: Box, population: int) -> Box:
    """Its dimensions differ from the population and from 2, so that no matrix fits both ways round."""
    dimensions = 6 if population == 5 else 5
    widening = np.zeros(dimensions) if box.is_cube else np.arange(dimensions) / 10
    return Box(-3 - widening, 5 + widening)


def _run_in_earnest(caller: Caller, trial: _Trial) -> Limits:
    """Where T counts evaluations, a small T would end the function before its main loop."""
    iterations = _TRIAL_ITERATIONS if names_confirm_bounds(caller.arguments) else 2 * _TRIAL_ITERATIONS
    evaluations = iterations * max(caller.population, USUAL_POPULATION)
    limits = Limits(iterations, evaluations)
    trial.run(caller, limits)
    if len(trial.losses) < evaluations / 4:
        limits = Limits(evaluations, evaluations)
        trial.losses, trial.pinned = [], 0
        trial.run(caller, limits)
    return limits


def _refuse_swapped_bounds(caller: Caller, trial: _Trial, limits: Limits, seconds: float) -> None:
    """With swapped bounds most functions still run, and their clipping puts every point on the same spot."""
    if not caller.takes(Role.LOW):
        return
    if names_confirm_bounds(caller.arguments) and trial.pinned_share < 0.75:
        return
    other_order = with_bounds_swapped(caller.arguments)
    other = _Trial(trial.box, trial.most_calls)
    with suppress(UserError):  # in the wrong order it may fail, or loop for ever
        other.run(replace(caller, arguments=other_order, timeout=min(caller.timeout, 2 + seconds)), limits)
    against_names = names_confirm_bounds(other_order)
    if other.is_clearly_better_than(trial) or (against_names and not trial.is_clearly_better_than(other)):
        raise UserError(
            f"{caller.function.file} takes its bounds the other way round, as "
            f"{'their names say' if against_names else 'a trial of both orders shows'}. Give it {as_key(other_order)}."
        )


@dataclass(frozen=True)
class Cost:
    """The calls of the objective that a function makes: `first + each * T`."""

    first: float
    each: float
    exact: bool = True  # false if the number depends on chance or on the objective
    counts_evaluations: bool = False  # its T does

    def of(self, iterations: float) -> float:
        return self.first + self.each * iterations

    def predicts(self, iterations: int, calls: int) -> bool:
        return abs(calls - self.of(iterations)) <= 0.005 * calls

    def iterations_for(self, calls: float) -> float:
        """The fewest that spend so many calls."""
        return calls if calls == inf else max(ceil((calls - self.first) / self.each - 1e-9), 1)


class CostRehearsal:
    """Counts the calls that a function makes with some values of T, and remembers the counts."""

    def __init__(self, fitted: Fitted, box: Box) -> None:
        self._fitted, self._caller, self._box = fitted, fitted.caller, box
        self._counts: dict[int, int] = {}

    def cost(self, iterations: float, calls: float) -> Cost:
        """For a run that may take so many iterations and calls. One of the two may be infinite."""
        short = self._shortest
        if self._calls(2 * short) <= self._calls(short):
            return self._cost_if_flat(self._calls(short))
        line = self._line(short, 2 * short)
        # A function may do more in every tenth iteration, or after some without gain. So a longer run must confirm
        # the line. For a short run, the trial that has been made anyway is long enough.
        length = min(iterations, line.iterations_for(calls))
        longer = max(_rounded(length / 8), 8 * short)
        if longer == 8 * short and line.predicts(self._fitted.iterations, self._fitted.calls):
            return line
        if line.predicts(longer, self._calls(longer)):
            return line
        first = min(max(line.first, 0), self._caller.population)
        estimate = Cost(first, max(self._calls(longer) - first, 1) / longer, exact=False)
        whole = max(_rounded(min(iterations, estimate.iterations_for(calls))), longer)
        return replace(estimate, each=max(self._calls(whole) - first, 1) / whole)

    @cached_property
    def _shortest(self) -> int:
        try:
            self._calls(2), self._calls(4)
        except FunctionError:  # it may index by round(T / 10)
            return _TRIAL_ITERATIONS
        return 2

    def _line(self, short: int, long: int) -> Cost:
        each = (self._calls(long) - self._calls(short)) / (long - short)
        return Cost(self._calls(short) - each * short, each)

    def _cost_if_flat(self, least: int) -> Cost:
        """A small T made no difference. Then T counts evaluations, or rounds of several iterations, or nothing."""
        long = max(16 * least, 100)
        calls = self._calls(long)
        if calls <= 1.5 * least:
            raise UserError(
                f"{self._caller.function.file} ignores {self._name}: it called the objective {least:,} times when that "
                f"was {self._shortest}, and {calls:,} times when it was {long:,}. Does it set {self._name} itself? "
                "If another parameter takes the iterations, say so in `arguments`."
            )
        if abs(calls - long) < long / 4:
            return Cost(0, 1, counts_evaluations=True)
        return Cost(0, calls / long, exact=False)

    @property
    def _name(self) -> str:
        return next(each.parameter.name for each in self._caller.arguments if each.takes == Role.ITERATIONS)

    def _calls(self, iterations: int) -> int:
        if iterations not in self._counts:
            most = iterations * (10_000 + 10 * self._caller.population * self._box.dimensions)
            trial = _Trial(self._box, most).run(self._caller, Limits(iterations, NO_LIMIT))
            if not trial.ended:
                raise Stuck(
                    f"{self._caller.function.file} had not ended after {most:,} calls of the objective, with "
                    f"{self._name} = {iterations}. Does it loop for ever, or set {self._name} itself? "
                    "If another parameter takes the iterations, say so in `arguments`."
                )
            self._counts[iterations] = len(trial.losses)
        return self._counts[iterations]


def _rounded(iterations: float) -> int:
    """To a power of two, so that runs with similar budgets share a rehearsal."""
    return min(2 ** round(log2(max(iterations, 1))), _LONGEST)

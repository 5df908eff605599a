"""Chooses T, the number of iterations to pass to a function, so that its own schedule ends with the budget."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, inf, log2

from nnbench.errors import UserError
from nnbench.plugins.outside.arguments import Role
from nnbench.plugins.outside.bounds import WorkingCall, fit
from nnbench.plugins.outside.caller import USUAL_POPULATION, Box, Caller, Limits
from nnbench.plugins.outside.function import Shape
from nnbench.plugins.outside.interpreter import FunctionError, Stuck
from nnbench.plugins.outside.trial import Trial

_NO_LIMIT = 10**9
_SHORTEST, _LONGEST = 2, 1024  # iterations of a trial


@dataclass(frozen=True)
class CallCount:
    """The calls of the objective that a function makes: `first + each * T`."""

    first: float  # before the first iteration
    each: float  # in each iteration
    exact: bool = True  # false if the number depends on chance or on the objective
    counts_evaluations: bool = False  # its T counts evaluations, not iterations

    def of(self, iterations: float) -> float:
        """Return the calls that a run of so many iterations makes."""
        return self.first + self.each * iterations

    def predicts(self, iterations: int, calls: int) -> bool:
        """Return whether the calls counted in a run of so many iterations are within 0.5% of the predicted ones."""
        return abs(calls - self.of(iterations)) <= 0.005 * calls

    def iterations_for(self, calls: float) -> float:
        """Return the fewest iterations, at least 1, that make so many calls."""
        return calls if calls == inf else max(ceil((calls - self.first) / self.each - 1e-9), 1)


@dataclass(frozen=True)
class Schedule:
    """What a function is told of its budget, and which of its calls of the objective belong to which iteration."""

    limits: Limits
    iterations: int
    cost: CallCount
    ends_by: str  # the limit of the budget that it is fitted to


class Scheduler:
    """Makes schedules for one function with one set of options, and remembers what its trials have shown."""

    def __init__(self, caller: Caller, shape: Shape | None) -> None:
        """Begin with no trial made. `shape` is how the bounds must be passed, or None to find that out."""
        self._caller, self._shape = caller, shape
        self._fitted: dict[bool, WorkingCall] = {}  # for cubes, and for other boxes
        self._costs: dict[bytes, _CostTrials] = {}  # by the bounds
        self._stuck: dict[bytes, str] = {}  # so that not every run waits for the same endless loop

    def prepare(self, box: Box, iterations: float, calls: float) -> tuple[Caller, Schedule]:
        """Return a caller that works on this box, and its schedule for a budget of so many iterations and calls."""
        bounds = box.low.tobytes() + box.high.tobytes()
        if bounds in self._stuck:
            raise Stuck(self._stuck[bounds])
        try:
            if bounds not in self._costs:
                self._costs[bounds] = _CostTrials(self._fit(box), box)
            trials = self._costs[bounds]
            return trials.caller, _schedule(trials, iterations, calls)
        except Stuck as error:
            self._stuck[bounds] = str(error)
            raise

    def _fit(self, box: Box) -> WorkingCall:
        """Return a way to pass the bounds that the function works with, reusing one found for the same kind of box."""
        fitted = self._fitted.get(box.is_cube) or fit(self._caller, box, self._shape)
        if fitted.box is not box:  # else it holds for this box alone, and no run may depend on which came first
            self._fitted[box.is_cube] = fitted
        return fitted


def _schedule(trials: "_CostTrials", iterations: float, calls: float) -> Schedule:
    """Return the schedule that ends with a budget of so many `iterations` and `calls`. One of them may be infinite."""
    caller = trials.caller
    has_population = caller.takes(Role.POPULATION) or caller.takes(Role.STARTS)
    generation = CallCount(0, caller.population if has_population else USUAL_POPULATION)
    if caller.takes(Role.ITERATIONS):
        cost = trials.cost(iterations, calls)
        if cost.counts_evaluations:
            schedule = _in_evaluations(generation, iterations, calls)
            return replace(schedule, limits=Limits(schedule.limits.evaluations, schedule.limits.evaluations))
        affordable = cost.iterations_for(calls)
        length = int(min(iterations, affordable))
        limits = Limits(length, int(min(calls, _NO_LIMIT)))
        return Schedule(limits, length, cost, "iterations" if iterations <= affordable else "evaluations")
    if caller.takes(Role.EVALUATIONS):
        return _in_evaluations(generation, iterations, calls)
    if iterations < inf:
        raise UserError(f"{caller.function.file} takes no number of iterations. Give the budget in evaluations alone.")
    return Schedule(Limits(0, 0), 0, CallCount(calls, 1), "evaluations")


def _in_evaluations(generation: CallCount, iterations: float, calls: float) -> Schedule:
    """Return the schedule of a function whose limit counts evaluations. Each generation stands for an iteration."""
    length = int(min(iterations, generation.iterations_for(calls)))
    limits = Limits(length, int(min(calls, generation.of(iterations))))
    return Schedule(limits, length, generation, "iterations" if limits.evaluations < calls else "evaluations")


class _CostTrials:
    """Counts the calls that a function makes with some values of T, and remembers the counts."""

    def __init__(self, fitted: WorkingCall, box: Box) -> None:
        """Keep a call that is known to work and the box to try it on. No trial is made yet."""
        self._fitted, self.caller, self._box = fitted, fitted.caller, box
        self._counts: dict[int, int] = {}

    def cost(self, iterations: float, calls: float) -> CallCount:
        """Return how the calls grow with T, for a run that may take so many iterations and calls.

        One of the two may be infinite.
        """
        short = self._shortest
        # Where T counts evaluations, a small one skips the main loop, which can leave the result unset.
        skips_its_loop = short > _SHORTEST and self._calls(short) < 2 * short
        if skips_its_loop or self._calls(2 * short) <= self._calls(short):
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
        first = min(max(line.first, 0), self.caller.population)
        estimate = CallCount(first, max(self._calls(longer) - first, 1) / longer, exact=False)
        whole = max(_rounded(min(iterations, estimate.iterations_for(calls))), longer)
        return replace(estimate, each=max(self._calls(whole) - first, 1) / whole)

    @cached_property
    def _shortest(self) -> int:
        """The T of the shortest trial, which is larger if the function fails with very few iterations."""
        try:
            self._calls(_SHORTEST), self._calls(2 * _SHORTEST)
        except FunctionError:  # it may index by round(T / 10)
            return self._fitted.iterations
        return _SHORTEST

    def _line(self, short: int, long: int) -> CallCount:
        """Return the straight line through the calls that two values of T make."""
        each = (self._calls(long) - self._calls(short)) / (long - short)
        return CallCount(self._calls(short) - each * short, each)

    def _cost_if_flat(self, least: int) -> CallCount:
        """Return the cost of a function that made no more than `least` calls when a small T was doubled.

        Its T then counts evaluations, or rounds of several iterations. If T counts nothing, raise `UserError`.
        """
        long = max(16 * least, 100)
        calls = self._calls(long)
        if not calls:
            raise UserError(
                f"{self.caller.function.file} never called the objective that it was given. If it defines its own, "
                "remove that line. If another parameter takes the objective, say so in `arguments`."
            )
        if calls <= 1.5 * least:
            raise UserError(
                f"{self.caller.function.file} ignores {self._name}: it called the objective {least:,} times when that "
                f"was {self._shortest}, and {calls:,} times when it was {long:,}. If it sets {self._name} "
                "itself, remove that line. If another parameter takes the iterations, say so in `arguments`."
            )
        if abs(calls - long) < long / 4:
            return CallCount(0, 1, counts_evaluations=True)
        return CallCount(0, calls / long, exact=False)

    @property
    def _name(self) -> str:
        """The name of the function's parameter that takes T."""
        return next(argument.parameter.name for argument in self.caller.arguments if argument.takes == Role.ITERATIONS)

    def _calls(self, iterations: int) -> int:
        """Return the calls of the objective that a trial with this T makes."""
        if iterations not in self._counts:
            most = iterations * (10_000 + 10 * self.caller.population * self._box.dimensions)
            trial = Trial(self._box, most).run(self.caller, Limits(iterations, _NO_LIMIT))
            if not trial.ended:
                raise Stuck(
                    f"{self.caller.function.file} had not ended after {most:,} calls of the objective, with "
                    f"{self._name} = {iterations}. Does it loop for ever, or set {self._name} itself? "
                    "If another parameter takes the iterations, say so in `arguments`."
                )
            self._counts[iterations] = len(trial.losses)
        return self._counts[iterations]


def _rounded(iterations: float) -> int:
    """Round to a power of two, at most `_LONGEST`, so that runs with similar budgets share a trial."""
    return min(2 ** round(log2(max(iterations, 1))), _LONGEST)

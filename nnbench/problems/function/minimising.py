"""This module makes one run on a function: it minimises the function and scores the best point."""

from dataclasses import dataclass, replace

import numpy as np

from nnbench import clock
from nnbench.problems.function.entries import build
from nnbench.problems.function.objective import BoxObjective
from nnbench.problems.function.spec import FunctionSpec
from nnbench.problems.methods import FunctionChain
from nnbench.problems.problem import Attempt, Prepared
from nnbench.problems.result import Result
from nnbench.search.chain import minimise

_NOISE_STREAM = 3


@dataclass(frozen=True)
class PreparedFunction(Prepared):
    spec: FunctionSpec

    def run(self, attempt: Attempt) -> Result:
        """Minimise the function once, and return the result with its best point and the seconds taken.

        The scores are `loss` (the distance above the known minimum), `value` and, with constraints, `violation`.
        """
        assert isinstance(attempt.method, FunctionChain) and attempt.budget
        # Built for each run, since a user's function may remember its calls.
        function, noise = build(self.spec), np.random.default_rng([attempt.seed, _NOISE_STREAM])
        objective = BoxObjective(
            lambda points: function.values(points, noise), function.low, function.high, function.minimum or 0.0
        )
        started = clock.now()
        search = minimise(objective, attempt.stages, attempt.budget, attempt.seed, attempt.method.restarts)
        point = objective.inside(search.point.weights)
        # Rounding can dip below a known minimum.
        least = -np.inf if function.minimum is None else 0.0
        search = replace(search, curve=[(step, spent, max(error, least)) for step, spent, error in search.curve])
        scores = {"loss": max(search.error, least), "value": search.point.loss}
        if (violations := function.violations(point[None])) is not None:
            scores["violation"] = float(violations[0])
        seconds = clock.now() - started
        return Result.of_search(search).model_copy(
            update={"seconds": seconds, "scores": scores, "point": point.tolist()}
        )

"""This module searches for one setting by differential evolution, from the most promising of many starts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from nnbench.arrays import Floats
from nnbench.optimizers.de import DifferentialEvolution
from nnbench.optimum.predictions import Oracle, SettingPredictions
from nnbench.optimum.question import Goal
from nnbench.optimum.space import Space
from nnbench.problems.function.function import INFEASIBLE, Function
from nnbench.problems.function.objective import BoxObjective
from nnbench.search.budget import Budget
from nnbench.search.chain import Stage, minimise

Measure = Callable[[SettingPredictions], Floats]  # a number for each setting

_POPULATION = 100
_GENERATIONS_AN_INPUT, _FEWEST_GENERATIONS, _MOST_GENERATIONS = 8, 50, 200
_SPACED_ROWS, _BEST_ROWS, _BLENDS, _RANDOM = 1_000, 100, 1_500, 500  # the starts
_SLACK = 1.25  # where the conditions leave no start near the rows, the search may go this much farther than the nearest

# The benchmark functions' rule for constraints, on rows that hold a cost and then the shortfalls.
_RULE = Function(np.empty(0), np.empty(0), None, lambda scores: scores[:, 0], lambda scores: scores[:, 1:])


@dataclass(frozen=True)
class FoundSetting:
    predictions: SettingPredictions  # for one setting
    feasible: bool


class Searcher:
    """Runs searches that keep to the space and, unless they may go anywhere, near the rows. They repeat exactly."""

    def __init__(self, oracle: Oracle, space: Space, goals: Sequence[Goal], anywhere: bool) -> None:
        """Predict the candidates to start from, and settle how far from the rows a setting may lie."""
        self._oracle, self._space = oracle, space
        self._starts = oracle.predict(np.unique(space.nearest(self._points(goals)), axis=0))
        sound = self._starts.distances[space.flaws(self._starts.settings) == 0]
        self._max_distance = np.inf if anywhere or not sound.size else max(1.0, _SLACK * sound.min())

    def best(self, merit: Measure, shortfalls: Sequence[Measure] = ()) -> FoundSetting:
        """Search for the setting with the highest merit among those whose shortfalls are all at most 0."""
        space = self._space
        unit = float(np.abs(merit(self._starts)).max()) or 1.0  # the rule for constraints needs values below 1e20

        def losses(predictions: SettingPredictions) -> Floats:
            limits = [space.flaws(predictions.settings), np.maximum(predictions.distances - self._max_distance, 0.0)]
            scores = np.column_stack(
                [-merit(predictions) / unit, *limits, *(shortfall(predictions) for shortfall in shortfalls)]
            )
            return _RULE.values(scores, np.random.default_rng(0))

        def look_at(points: Floats) -> SettingPredictions:
            return self._oracle.predict(space.nearest(points))

        starts = self._starts.settings[np.argsort(losses(self._starts), kind="stable")]
        objective = _FromStarts(lambda points: losses(look_at(points)), space, starts)
        # A trial takes nearly all its inputs from the mutant, and so stays in the sheet that the rows lie in.
        optimizer = DifferentialEvolution(population=_POPULATION, scale=0.5, crossover_rate=0.95)
        generations = min(max(_GENERATIONS_AN_INPUT * len(space.free), _FEWEST_GENERATIONS), _MOST_GENERATIONS)
        best = minimise(objective, [Stage("de", optimizer)], Budget(iterations=generations), seed=0).point
        return FoundSetting(look_at(best.weights[None]), feasible=best.loss < INFEASIBLE)

    def _points(self, goals: Sequence[Goal]) -> Floats:
        """Return candidates to start from: rows, blends of good rows with others, and points from all over the box."""
        measured, space, rng = self._oracle.measured, self._space, np.random.default_rng(0)
        rows = measured.filled
        merits = [goal.sign * goal.quantity.of(rows, measured.outputs) for goal in goals]
        admitted = space.admits(measured.inputs)
        good = rows[np.concatenate([np.lexsort((-merit, ~admitted))[:_BEST_ROWS] for merit in merits])]
        first, second = good[rng.integers(len(good), size=_BLENDS)], rows[rng.integers(len(rows), size=_BLENDS)]
        blends = first + rng.uniform(-0.3, 0.5, (_BLENDS, 1)) * (second - first)
        blends = np.where(space.labelled, np.where(rng.random(first.shape) < 0.25, second, first), blends)
        anywhere = rng.uniform(space.low, space.high, (_RANDOM, len(space.axes)))
        return np.vstack([rows[measured.some_rows(_SPACED_ROWS)], good, blends, anywhere])


class _FromStarts(BoxObjective):
    """An objective whose first population is taken from the given starts, in their order."""

    def __init__(self, losses: Callable[[Floats], Floats], space: Space, starts: Floats) -> None:
        """Keep the starts, and widen the space's box by half a step so that rounding favours no value."""
        margin = np.array([axis.step / 2 for axis in space.axes])  # gives the end values their fair part of the box
        super().__init__(losses, space.low - margin, space.high + margin)
        self._starts = starts

    def starts(self, count: int, rng: Generator) -> Floats:
        """Return the first `count` of the given starts, repeated if they are too few. Nothing is drawn."""
        return self._starts[np.arange(count) % len(self._starts)]

"""This module decides which searches are run: for a few distinct settings, or for the trade-off between two goals."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.errors import UserError, listing
from nnbench.optimum.predictions import Oracle, SettingPredictions
from nnbench.optimum.question import Goal, Requirement, scale_of
from nnbench.optimum.search import FoundSetting, Measure, Searcher
from nnbench.optimum.space import Space

_GAP = 0.2  # two settings are apart if a label differs, or a number by this share of its range
_LEAST_INFLUENCE = 0.05  # of that of the leading input


@dataclass
class Chooser:
    oracle: Oracle
    space: Space
    goals: Sequence[Goal]
    requirements: Sequence[Requirement]
    anywhere: bool
    anchors: dict[Goal, SettingPredictions]  # each goal's best row, if one meets the conditions
    with_margin: bool = field(init=False)  # do the requirements hold for the cautious values too?

    def __post_init__(self) -> None:
        """Set up the searcher, and ask for a margin on the requirements unless the search may go anywhere."""
        self._searcher = Searcher(self.oracle, self.space, self.goals, self.anywhere)
        self.with_margin = not self.anywhere

    @cached_property
    def influential(self) -> Indices:
        """The free inputs that have some influence on a goal or on a requirement."""
        free, matters = self.space.free, np.zeros(len(self.space.free), bool)
        for goal in (*self.goals, *(requirement.goal for requirement in self.requirements)):
            influences = self.oracle.influences(goal.quantity)[free]
            matters |= influences >= _LEAST_INFLUENCE * influences.max()
        return free[matters]

    def distinct(self, count: int) -> list[SettingPredictions]:
        """Return the best setting, and then others that are apart from those before and are worth an experiment."""
        goal, chosen = self.goals[0], [self._first()]
        while len(chosen) < count:
            no_better = Requirement(Goal(goal.quantity, -goal.sign), chosen[-1].predicted(goal.quantity)[0])
            apart = [partial(self._likeness, each.settings) for each in chosen]
            found = self._best(goal, [*apart, self._shortfall(no_better)], self._anchor(goal))
            if not (found.feasible and self._is_worth_a_try(found.predictions, chosen[0])):
                break
            chosen.append(found.predictions)
        return chosen

    def _is_worth_a_try(self, predictions: SettingPredictions, first: SettingPredictions) -> bool:
        """Return whether it promises more than the best row, and is within the model's error of the first setting."""
        goal = self.goals[0]
        if (row := self.anchors.get(goal)) and not predictions.is_better_than(row, goal):
            return False
        behind = goal.sign * (first.predicted(goal.quantity) - predictions.predicted(goal.quantity))
        return goal.quantity.kind == "input" or bool(behind[0] <= first.error(goal.quantity)[0])

    def trade_off(self, count: int) -> list[SettingPredictions]:
        """Return up to `count` settings on the Pareto front of the two goals, the best by the first goal first.

        This is the ε-constraint method: it optimises the first goal at evenly spaced demands on the second.
        """
        first, second = self.goals
        chosen = [self._first()]
        other_end = self._best(second, [])
        if other_end.feasible:
            start, end = (each.predicted(second.quantity)[0] for each in (chosen[0], other_end.predictions))
            demands = [*np.linspace(start, end, count)[1:]] if second.sign * (end - start) > 0 else []
            found = [self._best(first, [self._shortfall(Requirement(second, demand))]) for demand in demands]
            # The last demand stands for the other end, and settles what the second goal leaves open there.
            chosen += [each.predictions for each in found if each.feasible]
            if not found or not found[-1].feasible:
                chosen.append(other_end.predictions)
        merits = np.array([[goal.sign * each.predicted(goal.quantity)[0] for goal in self.goals] for each in chosen])
        front: list[int] = []
        for k in np.lexsort((-merits[:, 1], -merits[:, 0])):
            if not front or merits[k, 1] > merits[front[-1], 1]:
                front.append(k)
        return [chosen[k] for k in front[:count]]

    def _first(self) -> SettingPredictions:
        """Return the best setting by the first goal, or raise UserError with the reason why none is feasible.

        If the requirements cannot be met with a margin, `with_margin` is switched off for this and all later searches.
        """
        goal = self.goals[0]
        found = self._best(goal, [], self._anchor(goal))
        if not found.feasible and self.requirements and self.with_margin:
            self.with_margin = False
            found = self._best(goal, [], self._anchor(goal))
        if not found.feasible:
            raise UserError(self._cause())
        return found.predictions

    def _anchor(self, goal: Goal) -> SettingPredictions | None:
        """Return the measured row to improve on, or None.

        A trade-off has none, as all its settings must be judged alike. Nor has a class: its best row was picked by the
        model itself, and would hold the search at a lucky spot. A row that lacks an input is no place to stay near.
        """
        row = None if len(self.goals) > 1 or goal.quantity.kind == "class" else self.anchors.get(goal)
        return row if row and not np.isnan(row.settings).any() else None

    def _best(self, goal: Goal, limits: Sequence[Measure], anchor: SettingPredictions | None = None) -> FoundSetting:
        """Search for the best setting by this goal that meets the requirements and the further `limits`."""

        def merit(predictions: SettingPredictions) -> Floats:
            return goal.sign * (
                predictions.predicted(goal.quantity) if self.anywhere else predictions.cautious(goal, anchor)
            )

        required = [self._shortfall(each, self.with_margin) for each in self.requirements]
        return self._searcher.best(merit, [*required, *limits])

    def _shortfall(self, requirement: Requirement, cautious: bool = False) -> Measure:
        """Return a function that tells how far settings miss the requirement, in its quantity's standard deviations."""
        goal, measured = requirement.goal, self.oracle.measured
        unit = scale_of(goal.quantity.of(measured.inputs, measured.outputs))

        def shortfall(predictions: SettingPredictions) -> Floats:
            values = predictions.cautious(goal) if cautious else predictions.predicted(goal.quantity)
            return requirement.shortfall(values) / unit

        return shortfall

    def _likeness(self, setting: Floats, predictions: SettingPredictions) -> Floats:
        """Return how close each predicted setting is to `setting` (1, inputs). It is at most 0 if they are apart."""
        scaled, influential = self.oracle.measured.transformed, self.influential
        differences = np.abs(scaled(predictions.settings) - scaled(setting))[:, influential]
        return _GAP - (differences / self._ranges[influential]).max(axis=1)

    @cached_property
    def _ranges(self) -> Floats:
        """The width of each input's range in the data, or of the user's if that is narrower. Two labels are 1 apart."""
        space, scaled = self.space, self.oracle.measured.transformed
        allowed = np.ptp(scaled(np.array([space.low, space.high])), axis=0)
        known = np.ptp(scaled(np.transpose([axis.known for axis in space.axes])), axis=0)
        ranges = np.where(known > 0, np.minimum(allowed, known), allowed)
        return np.where(space.labelled | (ranges == 0), 1.0, ranges)

    def _cause(self) -> str:
        """Return a message that says why no setting is feasible."""
        if not self._searcher.best(lambda predictions: -predictions.distances).feasible:
            sums = listing(tie.written(self.oracle.measured.names) for tie in self.space.ties)
            return f"no setting has {sums} with these ranges and steps. Change `fix`, `range`, `step` or `sum`."
        where = "within the ranges" if self.anywhere else "near the data"
        if whole := [axis.name for axis in self.space.axes if axis.taken_as_whole]:
            where += f" and with whole numbers for {listing(whole)} (`step` changes that)"
        if at_ends := [axis.name for axis in self.space.axes if axis.only_ends]:
            where += f" and with the two outer levels of {listing(at_ends)} (`step` changes that)"
        for requirement in self.requirements:
            goal = requirement.goal
            utmost = self._searcher.best(partial(_plain_merit, goal)).predictions.predicted(goal.quantity)
            if requirement.shortfall(utmost)[0] > 0:
                return (
                    f"no setting meets {requirement}: {where}, {goal.quantity} goes no "
                    f"{'higher' if goal.sign > 0 else 'lower'} than {utmost[0]:.4g}. Loosen the requirement."
                )
        together = listing(self.requirements)
        return f"no setting {where} meets {together} at once, though each can be met alone. Loosen one of them."


def _plain_merit(goal: Goal, predictions: SettingPredictions) -> Floats:
    """Return the goal's predicted values, signed so that higher is better, with no deduction for doubt."""
    return goal.sign * predictions.predicted(goal.quantity)

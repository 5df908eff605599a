"""This module computes what a model predicts for settings, and how far that can be trusted.

The constants were chosen on the tuning functions of benchmarks/known_functions.py.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np

from nnbench.arrays import Floats
from nnbench.data.shuffling import each_input_shuffled
from nnbench.optimum.measured import Measured
from nnbench.optimum.nearness import Nearness
from nnbench.optimum.question import Goal, Quantity
from nnbench.problems.table.reference_predictors import ReferencePredictor
from nnbench.problems.table.references import fitted_again

if TYPE_CHECKING:
    from nnbench.problems.table.model import TableModel

SPREADS = 2.0  # a cautious value gives up this many standard deviations of the members

_FREE_SPREAD = 0.05  # of the model's error
_PROBABILITY_ERROR = 2.0  # over √rows
_ERROR_GROWTH = 0.5  # the squared error at a distance d is taken as 1 + this × d² times that of held-out rows
_FEWEST_MEMBERS, _FEWEST_ERRORS = 3, 9
_LEAST_GAIN = 0.1  # of the model's error; less could never be told from noise
_REFITS, _MOST_REFITTED_ROWS = 6, 1_000
_ERROR_LEVEL = 0.9
_SHUFFLED_ROWS = 200


@dataclass(frozen=True, eq=False)
class Oracle:
    """A model together with the rows that it learnt from."""

    model: TableModel
    measured: Measured

    def predict(self, settings: Floats) -> SettingPredictions:
        """Return the model's predictions for settings (settings, inputs), which are computed when first read."""
        return SettingPredictions(self, settings)

    @cached_property
    def nearness(self) -> Nearness:
        """The measure of how far a setting lies from the measured rows."""
        return Nearness(self.measured)

    @cached_property
    def panel(self) -> TableModel:
        """The models whose disagreement shows how unsure a prediction is.

        They are a committee's own members. A reference model is fitted again, each time without some of the rows.
        """
        first, measured = self.model.members[0], self.measured
        if not isinstance(first, ReferencePredictor):
            return self.model
        rows = np.random.default_rng(0).permutation(measured.some_rows(_MOST_REFITTED_ROWS))
        columns, targets = measured.columns(measured.filled), measured.target_columns(first.encoding)
        left_out = np.array_split(rows, max(_REFITS, min(len(rows), 10)))[:_REFITS]
        refits = (fitted_again(first, columns, targets, np.setdiff1d(rows, some)) for some in left_out)
        return replace(self.model, members=tuple(refits))

    @cached_property
    def usual_range(self) -> tuple[Floats, Floats]:
        """The lowest and the highest prediction for the rows, for each target."""
        outputs = self.predict(self.measured.filled[self.measured.some_rows(2_000)]).outputs
        return outputs.min(axis=0), outputs.max(axis=0)

    @property
    def has_errors(self) -> bool:
        """Whether the model holds enough held-out errors to size an interval."""
        return bool(self.model.errors) and len(self.model.errors[0]) >= _FEWEST_ERRORS

    @property
    def has_panel(self) -> bool:
        """Whether the panel has enough members for their disagreement to mean something."""
        return len(self.panel.members) >= _FEWEST_MEMBERS

    @property
    def has_intervals(self) -> bool:
        """Whether intervals can be given: that takes a panel and, for numbers, enough held-out errors."""
        return self.has_panel and (self.has_errors or bool(self.model.encoding.classes))

    def influences(self, quantity: Quantity) -> Floats:
        """Return for each input the mean change of the quantity when that input takes the values of other rows."""
        rows, *shuffled = self._shuffles
        return np.array([np.abs(each.predicted(quantity) - rows.predicted(quantity)).mean() for each in shuffled])

    @cached_property
    def _shuffles(self) -> list[SettingPredictions]:
        """The predictions for some rows, followed by those for the same rows with each input shuffled in turn."""
        some = self.measured.some_rows(_SHUFFLED_ROWS)
        rows = self.measured.filled[np.tile(some, _SHUFFLED_ROWS // len(some))]  # one shuffle of a few is mostly luck
        others = np.random.default_rng(0).permutation(rows)
        shuffled = [each.copy() for each in each_input_shuffled(rows, others)]
        return [self.predict(each) for each in (rows, *shuffled)]

    @cached_property
    def training_errors(self) -> Floats:
        """Each target's RMSE on the measured rows, for a model that has no held-out errors."""
        rows = self.measured.some_rows(2_000)
        errors = self.predict(self.measured.filled[rows]).outputs - self.measured.outputs[rows]
        return np.sqrt((errors**2).mean(axis=0))


@dataclass(frozen=True, eq=False)
class SettingPredictions:
    """A model's predictions for some settings (settings, inputs). Most methods give one number for each setting."""

    oracle: Oracle
    settings: Floats

    @cached_property
    def member_outputs(self) -> Floats:
        """The estimates of each member of the panel, as (members, settings, targets or classes)."""
        return self.oracle.panel.opinions(self.oracle.measured.columns(self.settings))

    @cached_property
    def outputs(self) -> Floats:
        """The model's own estimates, as (settings, targets or classes)."""
        model = self.oracle.model
        if self.oracle.panel is model:
            return model.joint(self.member_outputs)
        return model.estimates(self.oracle.measured.columns(self.settings))

    @cached_property
    def distances(self) -> Floats:
        """Each setting's distance to the nearest measured row. Of the rows, 95% have a neighbour within 1."""
        return self.oracle.nearness.distances(self.settings)

    def predicted(self, quantity: Quantity) -> Floats:
        """Return the quantity at each setting: a predicted target or probability, or an input or sum of inputs."""
        return quantity.of(self.settings, self.outputs)

    def spread(self, quantity: Quantity, anchor: SettingPredictions | None = None) -> Floats:
        """Return the members' standard deviation or, with an anchor of one setting, that of their gains over it.

        Members that agree on the slope then count as agreeing, even if they differ about the level.
        """
        if quantity.kind == "input":
            return np.zeros(len(self.settings))
        outputs = self.member_outputs - anchor.member_outputs if anchor else self.member_outputs
        return outputs[:, :, quantity.place].std(axis=0)

    def error(self, quantity: Quantity) -> Floats:
        """Return the standard deviation of the model's error on rows that it has not seen."""
        if quantity.kind == "input":
            return np.zeros(len(self.settings))
        if quantity.kind == "class":  # no row has a measured probability, so this is a rule of thumb
            return np.full(len(self.settings), _PROBABILITY_ERROR / len(self.oracle.measured.inputs) ** 0.5)
        if not self.oracle.has_errors:
            return np.full(len(self.settings), self.oracle.training_errors[quantity.place])
        low, high = self.oracle.model.bounds(self.outputs, _ERROR_LEVEL)
        return (high - low)[:, quantity.place] / (2 * _normal_quantile(_ERROR_LEVEL))

    def is_better_than(self, row: SettingPredictions, goal: Goal) -> bool:
        """Return whether this one setting promises a clear gain over that one."""
        quantity = goal.quantity
        least = max(SPREADS * self.spread(quantity, row)[0], _LEAST_GAIN * self.error(quantity)[0])
        return bool(goal.sign * (self.predicted(quantity)[0] - row.predicted(quantity)[0]) > least)

    def cautious(self, goal: Goal, anchor: SettingPredictions | None = None) -> Floats:
        """Return the prediction, made worse where the members disagree and where no row is near.

        With a row as the anchor, a small step away from it is free, since a mere repeat would teach nothing. But what
        the row has beyond the model's prediction may be a peak that the model has missed, and is lost on leaving.
        """
        quantity = goal.quantity
        spread, error = self.spread(quantity, anchor), self.error(quantity)
        risk = error * self.distances**2
        if anchor:
            spread = np.maximum(spread - _FREE_SPREAD * error, 0.0)
            away = self.oracle.nearness.distances_from(anchor.settings, self.settings)
            risk += max(goal.sign * anchor.residual(quantity).item(), 0.0) * (1 - np.exp(-(away**2)))
        return self.predicted(quantity) - goal.sign * (risk + SPREADS * spread)

    def residual(self, quantity: Quantity) -> Floats:
        """Return the measured less the predicted value of the nearest row, or the mean if that row was repeated.

        Only a target has a residual. Other quantities get 0.
        """
        return self._residuals[:, quantity.place] if quantity.kind == "target" else np.zeros(len(self.settings))

    @cached_property
    def _residuals(self) -> Floats:
        """The mean of measured less predicted outputs over each setting's nearest rows, as (settings, outputs)."""
        measured, residuals = self.oracle.measured, []
        for setting in self.settings:
            distances = self.oracle.nearness.distances_from(setting[None], measured.filled)
            rows = np.flatnonzero(distances <= distances.min() + 1e-9)
            residuals.append((measured.outputs[rows] - self.oracle.predict(measured.filled[rows]).outputs).mean(axis=0))
        return np.array(residuals)

    def interval(self, quantity: Quantity, level: float, pushed: set[int]) -> tuple[Floats, Floats]:
        """Return the ends of an interval for a new measurement, or for a class's true probability.

        A search favours the places where the model errs in the wanted direction (Smith and Winkler 2006, the
        optimizer's curse). So for each direction in `pushed`, 1 or −1, the other end moves out by one spread.
        """
        predicted, spread, z = self.predicted(quantity), self.spread(quantity), _normal_quantile(level)
        growth = 1 + _ERROR_GROWTH * self.distances**2
        if quantity.kind == "class":
            floor, ceiling = 0.0, 1.0
            # As many trials as would leave the members this unsure; at most √rows, a usual number of neighbours.
            trials = (predicted * (1 - predicted) + 1e-6) / ((SPREADS * spread) ** 2 + 1e-12)
            trials = trials.clip(1, len(self.oracle.measured.inputs) ** 0.5) / growth
            low, high = _wilson(predicted, trials, z)
            low, high = low - self.error(quantity), high + self.error(quantity)
        else:
            never_negative = self.oracle.model.encoding.numeric_targets[quantity.place].low >= 0
            floor, ceiling = (0.0 if never_negative else -np.inf), np.inf
            usual = (ends[:, quantity.place] for ends in self.oracle.model.bounds(self.outputs, level))
            below, above = (np.sqrt(growth * (end - predicted) ** 2 + (z * spread) ** 2) for end in usual)
            residual = self.residual(quantity)  # networks flatten a sharp peak, and the nearest row shows it
            low, high = predicted - below + np.minimum(residual, 0.0), predicted + above + np.maximum(residual, 0.0)
            # A model may also level off beyond its rows, so a gain past all of them may be twice as large.
            lowest, highest = (ends[quantity.place] for ends in self.oracle.usual_range)
            low, high = low + np.minimum(predicted - lowest, 0.0), high + np.maximum(predicted - highest, 0.0)
        low = low - spread if 1 in pushed else low
        high = high + spread if -1 in pushed else high
        return np.minimum(np.maximum(low, floor), predicted), np.maximum(np.minimum(high, ceiling), predicted)


def _normal_quantile(level: float) -> float:
    """Return half the width of the central interval that holds this share of a standard normal distribution."""
    return NormalDist().inv_cdf((1 + level) / 2)


def _wilson(share: Floats, trials: Floats, z: float) -> tuple[Floats, Floats]:
    """Return the ends of the score interval of Wilson (1927) for a share of so many trials."""
    weight = z**2 / trials
    centre = (share + weight / 2) / (1 + weight)
    half = np.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return centre - half, centre + half

"""This module finds the best settings from a model, its rows and the user's options, and puts the answer together."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import threadpool_limits

from nnbench.arrays import Floats, Indices, Mask
from nnbench.data import powers
from nnbench.data.dataset import Dataset
from nnbench.data.encoding import Encoding, Preparing, Variable, fit_variable
from nnbench.limits import Limit
from nnbench.optimum import remarks
from nnbench.optimum.choice import Chooser
from nnbench.optimum.measured import Measured
from nnbench.optimum.options import SettingsOptions
from nnbench.optimum.predictions import Oracle, SettingPredictions
from nnbench.optimum.question import Goal, Quantity, Requirement, goals_of, requirements_of
from nnbench.optimum.result import BestRow, BestSettings, Estimate, Remark, Response, Setting
from nnbench.optimum.space import Space
from nnbench.optimum.space.axes import input_place
from nnbench.optimum.surface import surface_through

if TYPE_CHECKING:
    from nnbench.problems.table.model import TableModel

SEARCHED_INPUTS = Limit(300, "inputs and labels to search", "Train the model on fewer inputs.")

_LEVEL, _COUNT, _COUNT_ON_CURVE = 0.9, 5, 7
_SHOWN_ROWS = 500  # of more, evenly spaced ones are taken


def find_settings(model: TableModel, data: Dataset, options: SettingsOptions, surface: bool = True) -> BestSettings:
    """Return the settings that are worth an experiment. `data` holds the rows that the model was trained on.

    `surface` says whether a single goal also gets its response surface.
    """
    with threadpool_limits(1):  # the same sums in the same order, however many cores there are
        options = options.with_column_names(model.origin.get("names"), data)
        return _Question.with_dropped_inputs(model.encoding, data, options).answer(model, surface)


def check_options(encoding: Encoding, data: Dataset, options: SettingsOptions, names: object) -> None:
    """Refuse what can be refused before any model is trained. The encoding is one that was fitted to the data."""
    _Question.of(encoding, data, options.with_column_names(names, data))


@dataclass(frozen=True)
class _Question:
    """The user's options, resolved against the model's columns and the measured rows."""

    options: SettingsOptions
    measured: Measured
    goals: list[Goal]
    requirements: list[Requirement]
    space: Space
    quantities: list[Quantity]  # those that the answer tells about

    @classmethod
    def with_dropped_inputs(cls, encoding: Encoding, data: Dataset, options: SettingsOptions) -> _Question:
        """Return the question, keeping the inputs that a sweep dropped if the user names them or they are in a sum."""
        known, rows = {variable.name for variable in encoding.inputs}, np.arange(data.rows - data.fixed_test)
        plain = Preparing.parse({})
        dropped = [fit_variable(each, rows, plain, powers.for_input) for each in data.inputs if each.name not in known]
        whole = cls.of(encoding, data, options, dropped)
        quantities = [goal.quantity for goal in (*whole.goals, *(each.goal for each in whole.requirements))]
        needed = {k for each in quantities if each.kind == "input" for k in (each.place, *each.added)}
        needed |= {k for tie in whole.space.ties for k in np.flatnonzero(tie.signs).tolist()}
        needed |= {input_place(name, whole.measured.names) for name in (*options.fix, *options.range, *options.step)}
        kept = [each for k, each in enumerate(dropped, start=len(known)) if k in needed]
        return whole if kept == dropped else cls.of(encoding, data, options, kept)

    @classmethod
    def of(
        cls, encoding: Encoding, data: Dataset, options: SettingsOptions, dropped: Sequence[Variable] = ()
    ) -> _Question:
        """Resolve the options into goals, requirements and a space. `dropped` are inputs that the model lacks."""
        SEARCHED_INPUTS.check(sum(variable.width for variable in encoding.inputs))
        used, encoding = len(encoding.inputs), replace(encoding, inputs=(*encoding.inputs, *dropped))
        measured = Measured.of(encoding, data, used)
        goals, requirements = goals_of(options, encoding), requirements_of(options, encoding)
        required = [each.goal.quantity for each in requirements if each.goal.quantity.kind != "input"]
        targets = [Quantity(target.name, "target", k) for k, target in enumerate(encoding.numeric_targets)]
        quantities = list(dict.fromkeys([*(goal.quantity for goal in goals), *required, *targets]))
        return cls(options, measured, goals, requirements, Space.of(measured, options), quantities)

    def answer(self, model: TableModel, with_surface: bool) -> BestSettings:
        """Run the searches, and return the settings with the best rows and the remarks."""
        options, measured, goals, space = self.options, self.measured, self.goals, self.space
        oracle = Oracle(model, measured)
        level = (options.interval or _LEVEL) if oracle.has_intervals else None
        meets = self._meeting_rows(model)
        best_rows, anchors = self._best_rows(oracle, meets)
        chooser = Chooser(oracle, space, goals, self.requirements, options.anywhere, anchors)
        if len(goals) == 1:
            chosen = chooser.distinct(options.count or _COUNT)
        else:
            chosen = chooser.trade_off(options.count or _COUNT_ON_CURVE)

        notes = [*remarks.on_weak_model(oracle, goals), *remarks.on_edges(chosen, chooser.influential, space, measured)]
        notes += [*remarks.on_limits(chosen, oracle), *remarks.on_guesses(space, measured)]
        if guessed := remarks.on_two_levels(chosen, space):
            notes, level = [guessed, *notes], None
        elif len(goals) == 1 and anchors:
            notes.insert(0, remarks.on_gain(chosen[0], anchors[goals[0]], best_rows[0].measured[0], goals[0]))
        if len(goals) == 2 and len(chosen) == 1:
            notes.insert(0, Remark("no_conflict"))
        if not options.anywhere and not chooser.with_margin:
            notes.append(Remark("no_margin"))
        if not oracle.has_intervals:
            notes.append(Remark("no_intervals" if oracle.has_panel else "few_networks"))
        surface = None
        if with_surface and len(goals) == 1:
            surface = surface_through(chosen[0].settings[0], goals[0].quantity, oracle, space)
        aims = {goal.quantity: goal.sign for goal in goals}
        return BestSettings(
            inputs=tuple(measured.names),
            outcomes=tuple(_outcome(quantity, aims.get(quantity)) for quantity in self.quantities),
            settings=tuple(self._setting(predictions, level) for predictions in chosen),
            best_rows=tuple(best_rows),
            level=level,
            anywhere=options.anywhere,
            conditions=tuple(remarks.conditions(space, self.requirements, measured)),
            remarks=tuple(notes),
            surface=surface,
            measured_pairs=_measured_pairs(measured, np.flatnonzero(meets), goals),
        )

    def _meeting_rows(self, model: TableModel) -> Mask:
        """Return which measured rows meet all the user's conditions."""
        meets = self.space.admits(self.measured.inputs)
        for requirement in self.requirements:
            meets &= requirement.shortfall(self._in_rows(requirement.goal.quantity, model)) <= 0
        return meets

    def _in_rows(self, quantity: Quantity, model: TableModel) -> Floats:
        """Return the quantity in each measured row. A probability is the model's, since a row has no measured one."""
        measured = self.measured
        outputs = model.estimates(measured.columns(measured.inputs)) if quantity.kind == "class" else measured.outputs
        return quantity.of(measured.inputs, outputs)

    def _best_rows(self, oracle: Oracle, meets: Mask) -> tuple[list[BestRow], dict[Goal, SettingPredictions]]:
        """Return each goal's best row among those that meet the conditions, and the model's predictions for it.

        The model breaks ties. If no row meets the conditions, the best of all rows is given, and no predictions.
        """
        measured = self.measured
        rows = np.flatnonzero(meets) if meets.any() else np.arange(len(meets))
        best_rows, anchors = [], {}
        for place, goal in enumerate(self.goals):
            merits = np.nan_to_num(goal.sign * self._in_rows(goal.quantity, oracle.model)[rows], nan=-np.inf)
            tied = rows[merits == merits.max()]
            estimates = oracle.model.estimates(measured.columns(measured.inputs[tied]))
            row = [tied[np.argmax(goal.sign * goal.quantity.of(measured.filled[tied], estimates))]]
            predictions = oracle.predict(measured.inputs[row])
            best_rows.append(
                BestRow(
                    goal=place,
                    number=int(measured.numbers[row[0]]),
                    inputs=measured.spelt(measured.inputs[row[0]]),
                    measured=tuple(
                        each.of(predictions.settings, measured.outputs[row]).item() for each in self.quantities
                    ),
                    predicted=tuple(predictions.predicted(each).item() for each in self.quantities),
                    meets_conditions=bool(meets.any()),
                    id=measured.ids[row[0]] if measured.ids else None,
                )
            )
            if meets.any():
                anchors[goal] = predictions
        return best_rows, anchors

    def _setting(self, predictions: SettingPredictions, level: float | None) -> Setting:
        """Return one setting as the answer holds it, with each quantity's prediction and interval."""
        pushes = [*self.goals, *(requirement.goal for requirement in self.requirements)]
        estimates = []
        for quantity in self.quantities:
            ends: Sequence[Floats] = ()
            if level and quantity.kind != "input":
                ends = predictions.interval(
                    quantity, level, {goal.sign for goal in pushes if goal.quantity == quantity}
                )
            estimates.append(Estimate(predictions.predicted(quantity).item(), *(end.item() for end in ends)))
        return Setting(self.measured.spelt(predictions.settings[0]), tuple(estimates), predictions.distances.item())


def _outcome(quantity: Quantity, sign: int | None) -> Response:
    """Return a quantity as the answer lists it: to maximize for the sign 1, to minimize for −1, no goal for None."""
    return Response(quantity.name, quantity.kind, None if sign is None else "maximize" if sign > 0 else "minimize")


def _measured_pairs(measured: Measured, rows: Indices, goals: Sequence[Goal]) -> tuple[tuple[float, float], ...]:
    """Return the two goals' measured values in some of these rows, for the figure of a trade-off.

    There are none if a goal is a class: a row has no probability, so it has no place on an axis of probabilities.
    """
    if len(goals) < 2 or any(goal.quantity.kind == "class" for goal in goals):
        return ()
    rows = rows[:: 1 + len(rows) // _SHOWN_ROWS]
    pairs = np.column_stack([goal.quantity.of(measured.inputs[rows], measured.outputs[rows]) for goal in goals])
    return tuple((first, second) for first, second in pairs[~np.isnan(pairs).any(axis=1)].tolist())

"""These remarks tell what the user must know about the settings before spending an experiment on them."""

from collections.abc import Iterator, Sequence

import numpy as np

from nnbench.arrays import Indices, Mask
from nnbench.data.encoding import Categorical
from nnbench.data.scores import RMSE, Score
from nnbench.data.ties import Tie
from nnbench.optimum.measured import Measured
from nnbench.optimum.predictions import Oracle, SettingPredictions
from nnbench.optimum.question import Goal, Requirement
from nnbench.optimum.result import Remark
from nnbench.optimum.space import Space

_EDGE = 0.01  # of an input's range
_ENDLESS = np.array([-np.inf, np.inf])
_WEAK = 0.8  # an error of this many standard deviations of the target leaves about two thirds of its variance


def on_gain(first: SettingPredictions, row: SettingPredictions, measured: float, goal: Goal) -> Remark:
    """Return a remark on whether the first setting is better than the best row, whose value was `measured`."""
    quantity = goal.quantity
    predicted, of_row = first.predicted(quantity)[0], row.predicted(quantity)[0]
    is_better = first.is_better_than(row, goal)
    if quantity.kind == "input":
        kind = "better_input" if is_better else "no_better_input"
    elif not is_better:
        kind = "nothing_better"
    elif quantity.kind == "target" and goal.sign * (predicted - measured) <= 0:
        kind = "lucky_row"
    else:
        kind = "better"
    return Remark(kind, (quantity.name,), (float(predicted), float(of_row)))


def on_weak_model(oracle: Oracle, goals: Sequence[Goal]) -> Iterator[Remark]:
    """Yield a remark for each target among the goals whose error is nearly as large as its spread, or larger.

    The test score and the model's own errors must both be that large: a separate test table may spread more widely.
    """
    measured = oracle.measured
    rows = oracle.predict(measured.filled[measured.some_rows(200)])
    for quantity in (goal.quantity for goal in goals if goal.quantity.kind == "target"):
        key = Score("test", RMSE, quantity.name if len(oracle.model.targets) > 1 else None).key
        own_error = float(np.sqrt((rows.error(quantity) ** 2).mean()))
        error = min(own_error, oracle.model.origin.get("scores", {}).get(key, own_error))
        spread = float(np.nanstd(measured.outputs[:, quantity.place], ddof=1)) or 1.0
        if error > _WEAK * spread:
            yield Remark("weak_model", (quantity.name,), values=(error, spread))


def on_limits(chosen: Sequence[SettingPredictions], oracle: Oracle) -> Iterator[Remark]:
    """Yield a remark for each transformed target whose prediction is only the limit at which the model holds it."""
    for place, target in enumerate(oracle.model.encoding.numeric_targets):
        predicted = np.array([each.outputs[0, place] for each in chosen])
        is_held = np.isclose(predicted[:, None], target.possible(target.restored(_ENDLESS)), atol=0).any(axis=1)
        if target.power is not None and is_held.any():
            yield Remark("held", (target.name,), settings=_numbers(is_held))


def on_edges(
    chosen: Sequence[SettingPredictions], influential: Indices, space: Space, measured: Measured
) -> Iterator[Remark]:
    """Yield remarks on settings at the edge of the data.

    They name influential inputs at an end of their measured range, any inputs outside it, and settings that are far
    from all rows.
    """
    settings = np.vstack([each.settings for each in chosen])
    lows, highs = np.transpose([axis.known for axis in space.axes])
    beyond = np.maximum(lows - settings, settings - highs) - _EDGE * (highs - lows)
    ends = np.zeros(settings.shape)  # −1 at the low end, 1 at the high end
    for k in influential.tolist():
        axis, variable, values = space.axes[k], measured.variables[k], settings[:, k]
        if isinstance(variable, Categorical) or axis.only_ends or len(np.unique(measured.filled[:, k])) <= 2:
            continue  # a switch has nothing but ends
        low, high = variable.transformed(np.array(axis.known))
        scaled, margin = variable.transformed(values), _EDGE * (high - low)
        if axis.known[0] != 0:  # there is no less of an ingredient than none
            ends[scaled <= low + margin, k] = -1
        is_pure = any(tie.signs[k] and tie.signs.min() >= 0 and axis.known[1] >= tie.total for tie in space.found_ties)
        if not is_pure:  # nor more of it than all
            ends[scaled >= high - margin, k] = 1
    ends[beyond > 0] = 0
    if reached := [(name, end) for end in (-1, 1) for k, name in enumerate(measured.names) if end in ends[:, k]]:
        names, sides = zip(*reached, strict=True)
        yield Remark("edge", names, sides, _numbers(np.abs(ends).sum(axis=1) > 0))
    for k, axis in enumerate(space.axes):
        if not axis.free and not axis.known[0] <= axis.low <= axis.known[1]:
            yield Remark("fixed_outside", (axis.name,), values=(float(settings[0, k]), *axis.known))
        elif beyond[:, k].max() > 0:
            yield Remark("outside", (axis.name,), values=(float(settings[beyond[:, k].argmax(), k]), *axis.known))
    distances = np.concatenate([each.distances for each in chosen])
    if (distances > 1).any():
        yield Remark("far", settings=_numbers(distances > 1), values=(round(float(distances.max()), 2),))


def on_two_levels(chosen: Sequence[SettingPredictions], space: Space) -> Remark | None:
    """Return a remark if some setting's prediction depends on which two-level factor causes the curvature.

    It does not where all such factors are equally far from the centre point, as they are in the rows.
    """
    places = [k for k, axis in enumerate(space.axes) if axis.has_two_levels]
    if not places:
        return None
    lows, highs = np.transpose([space.axes[k].known for k in places])
    coded = (2 * np.vstack([each.settings[:, places] for each in chosen]) - lows - highs) / (highs - lows)
    is_unknown = np.ptp(coded**2, axis=1) > _EDGE
    return Remark("between_levels", tuple(space.axes[k].name for k in places)) if is_unknown.any() else None


def on_guesses(space: Space, measured: Measured) -> Iterator[Remark]:
    """Yield remarks on what was inferred from the table unasked: unread inputs, allowed values, labels and sums."""
    if unread := tuple(measured.names[measured.used :]):
        yield Remark("unread", unread)
    if whole := tuple(axis.name for axis in space.axes if axis.taken_as_whole):
        yield Remark("whole", whole)
    if at_ends := tuple(axis.name for axis in space.axes if axis.only_ends):
        yield Remark("only_ends", at_ends)
    for axis, labels in zip(space.axes, measured.labels, strict=True):
        if labels and (unseen := labels[len(axis.labels or ()) :]):
            yield Remark("unseen_labels", (axis.name, *unseen))
    for tie in space.found_ties:
        yield _on_tie("tie", tie, measured)
    for tie in space.ignored_ties:
        yield _on_tie("ignored_tie", tie, measured)


def conditions(space: Space, requirements: Sequence[Requirement], measured: Measured) -> Iterator[Remark]:
    """Yield a remark for each condition that the user set: fixed values, ranges, sums and requirements."""
    for axis in space.axes:
        if axis.wanted and axis.labels:
            yield Remark("fix_label", (axis.name, axis.labels[int(axis.low)]))
        elif axis.wanted:
            yield Remark("fix" if axis.wanted[0] == axis.wanted[1] else "range", (axis.name,), values=axis.wanted)
    for tie in space.sums:
        yield _on_tie("sum", tie, measured)
    for requirement in requirements:
        quantity = requirement.goal.quantity
        kind = "require_class" if quantity.kind == "class" else "require"
        yield Remark(kind, (quantity.name, requirement.symbol), values=(requirement.limit,))


def _on_tie(kind: str, tie: Tie, measured: Measured) -> Remark:
    """Return a remark that names the tie's inputs. Its values are their signs, and then the total."""
    terms = np.flatnonzero(tie.signs).tolist()
    return Remark(kind, tuple(measured.names[k] for k in terms), values=(*tie.signs[terms].tolist(), tie.total))


def _numbers(chosen: Mask) -> tuple[int, ...]:
    """Return the numbers, from 1, of the settings that the mask selects."""
    return tuple((np.flatnonzero(chosen) + 1).tolist())

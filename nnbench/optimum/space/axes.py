"""This module works out the values that each input may take."""

import re
from dataclasses import dataclass, replace
from math import ceil, floor, log10
from typing import TypeVar

import numpy as np

from nnbench.arrays import Floats
from nnbench.data.encoding import Categorical, Numeric
from nnbench.data.ties import centred_together
from nnbench.errors import UserError, suggest, within
from nnbench.optimum.measured import Measured
from nnbench.optimum.options import SettingsOptions, read_number
from nnbench.optimum.question import place_of

_STEPS = 1_000  # an input that can take any value is rounded to at least so many steps over its range
_ROUNDING = 1e-6  # of a step

_Given = TypeVar("_Given")


@dataclass(frozen=True)
class InputRange:
    """The values of one input: the multiples of `step` from `low` to `high` or, for labels, their indices."""

    name: str
    low: float
    high: float
    known: tuple[float, float]  # the range that both the table and the model have seen
    wanted: tuple[float, float] | None = None  # the user's range; a fixed value is both of its ends
    step: float = 1.0
    labels: tuple[str, ...] | None = None
    taken_as_whole: bool = False  # only because all of its values in the table are
    has_two_levels: bool = False  # and a centre point, so the table cannot tell what lies between them
    only_ends: bool = False  # such a factor, unless the user has asked for other values

    @property
    def free(self) -> bool:
        """Whether the input can take more than one value."""
        return self.high > self.low

    def rounded(self, values: Floats) -> Floats:
        """Return the nearest multiples of the step, not clipped to the range, or the one value of a fixed input."""
        if not self.free:
            return np.full_like(values, self.low)
        if self.only_ends:
            return np.where(values < (self.low + self.high) / 2, self.low, self.high)
        decimals = 6 - floor(log10(self.step))  # so that 3 × 0.1 is written as 0.3
        return (np.rint(values / self.step) * self.step).round(max(decimals, 0))


def axes_of(measured: Measured, options: SettingsOptions) -> tuple[InputRange, ...]:
    """Return each input's range and step, from the measured rows and the user's `fix`, `range` and `step`."""
    fixed = _by_place("fix", options.fix, measured)
    ranges, steps = _by_place("range", options.range, measured), _by_place("step", options.step, measured)
    numeric = [k for k, variable in enumerate(measured.variables) if not isinstance(variable, Categorical)]
    two_levelled = {numeric[k] for k in centred_together([measured.inputs[:, k] for k in numeric])}
    axes = []
    for k, variable in enumerate(measured.variables):
        if k in fixed and k in ranges:
            raise UserError(f"'{variable.name}' has both `fix` and `range`. Keep one.")
        if isinstance(variable, Categorical):
            axes.append(_of_labels(variable, fixed.get(k)))
            continue
        values = measured.inputs[~np.isnan(measured.inputs[:, k]), k]
        axis = _of_numbers(variable, values)
        if k in fixed:
            with within("fix"):
                value = _number(variable.name, fixed[k])
                axis = _narrowed(axis, variable, value, value, options.anywhere)
        elif k in ranges:
            with within("range"):
                axis = _narrowed(axis, variable, *_closed(*ranges[k], values), options.anywhere)
        axis = replace(axis, has_two_levels=k in two_levelled)
        if axis.has_two_levels and not (axis.wanted or k in steps):
            axis = replace(axis, step=_fine_step(axis, variable), only_ends=True)
        # A count is never negative. Whole numbers that are, such as −1, 0 and 1, are the coded levels of a design.
        elif axis.free and k not in steps and (values == np.rint(values)).all() and values.min() >= 0:
            axis = replace(_stepped(axis, 1.0), taken_as_whole=True)
        elif axis.free:
            axis = _stepped(axis, steps.get(k) or _fine_step(axis, variable))
        axes.append(axis)
    return tuple(axes)


def _by_place(key: str, given: dict[str, _Given], measured: Measured) -> dict[int, _Given]:
    """Return the values of the option `key` by the index of their input, in place of its name."""
    values: dict[int, _Given] = {}
    with within(key):
        for name, value in given.items():
            k = input_place(name, measured.names)
            if k in values:
                raise UserError(f"'{name}' is given twice. Keep one.")
            if measured.labels[k] and key != "fix":
                raise UserError(f"'{name}' holds labels, not numbers. Choose one with `fix`.")
            values[k] = value
    return values


def input_place(name: str, names: list[str]) -> int:
    """Return the index of the input that `name` means, or raise UserError with a suggestion."""
    if (k := place_of(name, names)) is None:
        raise UserError(f"the model has no input '{name}'. {suggest(name, names)}")
    return k


def _number(name: str, text: str) -> float:
    """Read the text as a number for the input `name`, or raise UserError."""
    try:
        return read_number(text)
    except ValueError:
        raise UserError(f"'{name}' holds numbers, and '{text}' is none.") from None


def _of_labels(variable: Categorical, fixed: str | None) -> InputRange:
    """Return the range of a labelled input: the indices of all its labels, or that of the `fixed` one alone."""
    last = len(variable.labels) - 1
    if fixed is None:
        return InputRange(variable.name, 0, last, (0, last), labels=variable.labels)
    if (code := place_of(re.sub(r"^(-?\d+)\.0$", r"\1", fixed), variable.labels)) is None:
        raise UserError(f"fix: '{variable.name}' has no label '{fixed}'. {suggest(fixed, variable.labels)}")
    return InputRange(variable.name, code, code, (0, last), wanted=(code, code), labels=variable.labels)


def _of_numbers(variable: Numeric, values: Floats) -> InputRange:
    """Return the range that the measured values share with those of training. Refuse them if there is none."""
    low, high = max(float(values.min()), variable.low), min(float(values.max()), variable.high)
    if low > high:
        raise UserError(
            f"'{variable.name}' runs from {values.min():g} to {values.max():g} in this table, but from "
            f"{variable.low:g} to {variable.high:g} in training. Give the training table."
        )
    return InputRange(variable.name, low, high, (low, high))


def _closed(low: float | None, high: float | None, values: Floats) -> tuple[float, float]:
    """Return the user's range, with an open end taken from the measured `values`."""
    least = min(float(values.min()), np.inf if high is None else high) if low is None else low
    return least, max(float(values.max()), least) if high is None else high


def _narrowed(axis: InputRange, variable: Numeric, least: float, most: float, anywhere: bool) -> InputRange:
    """Return the axis with the user's ends. Refuse a range far from all training rows, unless `anywhere` is set."""
    closest = float(np.clip(variable.fill, least, most))
    if not anywhere and variable.is_far(np.array(closest)):
        raise UserError(
            f"'{axis.name}' runs from {variable.low:g} to {variable.high:g} in training, so the model knows nothing "
            f"of {closest:g}. Stay nearer, or set `anywhere` (--anywhere)."
        )
    return replace(axis, low=least, high=most, wanted=(least, most))


def _fine_step(axis: InputRange, variable: Numeric) -> float:
    """Return a power of ten as the step of an input that can take any value.

    A skewed input gets a finer one, since its small values matter as much as its large ones.
    """
    width = min(axis.high - axis.low, axis.known[1] - axis.known[0] or np.inf)
    if variable.power is not None:
        width = min(width, 10 * (variable.low + variable.shift) or np.inf)
    return 10.0 ** floor(log10(width / _STEPS))


def _stepped(axis: InputRange, step: float) -> InputRange:
    """Return the axis with this step, and with its ends moved inward to multiples of it."""
    first, last = ceil(axis.low / step - _ROUNDING), floor(axis.high / step + _ROUNDING)
    if first > last:
        raise UserError(
            f"'{axis.name}' takes multiples of {step:g}, and none lies between {axis.low:g} and {axis.high:g}. "
            f"Widen its range, or give it a smaller `step` (--step)."
        )
    low, high = replace(axis, step=step).rounded(np.array([first, last]) * step).tolist()
    return replace(axis, low=low, high=high, step=step)

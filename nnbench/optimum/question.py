"""This module reads the goals and requirements, and ties the user's names to the model's columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nnbench.arrays import Floats
from nnbench.data.encoding import Categorical, Encoding
from nnbench.errors import UserError, listing, suggest, within
from nnbench.optimum.options import SettingsOptions, read_number
from nnbench.table_files.cells import fold, spell

_LIMIT = re.compile(r"(.+?)([<>＜＞][=＝]?|[≤≥])([^<>＜＞≤≥]+)", re.DOTALL)
_ROUNDING = 1e-9  # a share of the limit: a value so near it counts as equal, as 0.1 + 0.2 does to 0.3


@dataclass(frozen=True)
class Quantity:
    name: str
    kind: Literal["target", "class", "input"]
    place: int  # among the targets, the classes or the inputs
    added: tuple[int, ...] = ()  # the places of further inputs, if it is a sum of several

    def of(self, inputs: Floats, outputs: Floats) -> Floats:
        """Return its value in each row of inputs (rows, inputs) and outputs (rows, targets or classes)."""
        return (inputs if self.kind == "input" else outputs)[:, [self.place, *self.added]].sum(axis=1)

    def __str__(self) -> str:
        """Return the quoted name for a message, after "the probability of" if it is a class."""
        return f"the probability of '{self.name}'" if self.kind == "class" else f"'{self.name}'"


@dataclass(frozen=True)
class Goal:
    quantity: Quantity
    sign: int  # 1 if higher is better, else −1


@dataclass(frozen=True)
class Requirement:
    """A quantity must be at least as good as the limit, in the sense of the goal."""

    goal: Goal
    limit: float
    strict: bool = False

    def shortfall(self, values: Floats) -> Floats:
        """Return by how much each value misses the limit. It is at most 0 where the requirement is met."""
        margin = _ROUNDING * (abs(self.limit) or 1.0)
        return self.goal.sign * (self.limit - values) + (margin if self.strict else -margin)

    @property
    def symbol(self) -> str:
        """The comparison as text: `>`, `>=`, `<` or `<=`."""
        return (">" if self.goal.sign > 0 else "<") + ("" if self.strict else "=")

    def __str__(self) -> str:
        """Return the requirement as a user types it, such as `cost<=5`."""
        return f"{self.goal.quantity.name}{self.symbol}{spell(self.limit)}"


def goals_of(options: SettingsOptions, encoding: Encoding) -> list[Goal]:
    """Return the goals under `maximize` and then `minimize`. Refuse a repeat, or only inputs with no `require`."""
    goals = []
    for key, sign in (("maximize", 1), ("minimize", -1)):
        with within(key):
            goals += [Goal(_quantity(name, encoding), sign) for name in getattr(options, key)]
    if len({goal.quantity for goal in goals}) < len(goals):
        raise UserError(f"{goals[0].quantity} is a goal twice. Name it once.")
    if all(goal.quantity.kind == "input" for goal in goals) and not options.require:
        targets = listing(target.name for target in encoding.targets)
        raise UserError(f"{goals[0].quantity} is an input. Name a target ({targets}), or set a limit with `require`.")
    return goals


def requirements_of(options: SettingsOptions, encoding: Encoding) -> list[Requirement]:
    """Return the requirements that the texts under `require`, such as `cost<=5`, stand for."""
    with within("require"):
        return [_requirement(text, encoding) for text in options.require]


def place_of(name: str, names: Sequence[str]) -> int | None:
    """Return the index of `name` among `names`, or None if it matches none or several.

    Blanks, line breaks and letter case do not matter, unless they tell two names apart. In a table without a header,
    `2` stands for `column 2`.
    """
    if name in names:
        return names.index(name)
    alike = [k for k, other in enumerate(names) if fold(other) in (fold(name), fold(f"column {name}"))]
    return alike[0] if len(alike) == 1 else None


def _requirement(text: str, encoding: Encoding) -> Requirement:
    """Read a text such as `cost<=5` as a requirement on a quantity of the model, or raise UserError."""
    unreadable = UserError(f'cannot read \'{text}\'. Write it as in "cost<=5" or "yield>=80", with the quotes.')
    if not (match := _LIMIT.fullmatch(text)):
        raise unreadable
    name, symbol, number = match.groups()
    try:
        limit = read_number(number)
    except ValueError:
        raise unreadable from None
    quantity = _quantity(name.strip(), encoding)
    if quantity.kind == "class" and not 0 <= limit <= 1:
        raise UserError(f"{quantity} lies between 0 and 1. Write the limit as in 0.8 or 80%.")
    return Requirement(Goal(quantity, 1 if symbol[0] in ">＞≥" else -1), limit, strict=symbol in tuple("<>＜＞"))


def _quantity(name: str, encoding: Encoding) -> Quantity:
    """Return the target, class, input or sum of inputs that `name` means.

    A class goes by its label, by `target=label`, or by its column in the output of `predict`.
    """
    known = {variable.name: Quantity(variable.name, "input", k) for k, variable in enumerate(encoding.inputs)}
    if classes := encoding.classes:
        for k, label in enumerate(classes.labels):
            for spelling in (label, f"{classes.name}={label}", f"probability {label}"):
                known.setdefault(spelling, Quantity(label, "class", k))
        if fold(name) == fold(classes.name):
            example = f"{classes.name}={classes.labels[-1]}"
            raise UserError(f"'{name}' holds the classes {listing(classes.labels)}. Name one, as in {example}.")
    else:
        known |= {target.name: Quantity(target.name, "target", k) for k, target in enumerate(encoding.targets)}
    if place_of(name, list(known)) is None and "+" in name.strip("+"):
        return _sum([_quantity(term.strip(), encoding) for term in name.split("+")])
    if (place := place_of(name, list(known))) is None:
        raise UserError(f"the model has nothing called '{name}'. {suggest(name, known)}")
    quantity = list(known.values())[place]
    if quantity.kind == "input" and isinstance(encoding.inputs[quantity.place], Categorical):
        raise UserError(f"{quantity} holds labels, which have no order. Choose one with `fix`.")
    return quantity


def _sum(terms: list[Quantity]) -> Quantity:
    """Return the quantity that adds up these inputs. Refuse a term that is no input."""
    if other := next((term for term in terms if term.kind != "input"), None):
        raise UserError(f"only inputs can be added, and {other} is none. Give it a limit of its own.")
    first, *others = (term.place for term in terms)
    return Quantity(" + ".join(term.name for term in terms), "input", first, tuple(others))


def scale_of(values: Floats) -> float:
    """Return the values' standard deviation, or 1 if they are constant.

    It is the unit in which a quantity's shortfalls are added to those of others.
    """
    return float(np.nanstd(values)) or 1.0

"""Works out which of a function's parameters takes the population, which the lower bound, and so on."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from nnbench.errors import UserError, listing
from nnbench.options import Options, as_list


class Role(StrEnum):
    """What nnbench passes. A parameter without a role is an option, which the config sets."""

    POPULATION = "population"
    ITERATIONS = "iterations"
    EVALUATIONS = "evaluations"
    LOW = "low"
    HIGH = "high"
    BOUNDS = "bounds"  # both in one argument
    DIMENSIONS = "dimensions"
    OBJECTIVE = "objective"
    START = "start"  # one point
    STARTS = "starts"  # a point for each of the population
    SEED = "seed"


class CallKeys(Options):
    function: str | None = Field(None, description="which function of the file is the optimizer")
    arguments: Annotated[tuple[str, ...] | None, BeforeValidator(as_list)] = Field(
        None, description="what each of its parameters takes, in order"
    )

    @field_validator("arguments", mode="before")
    @classmethod
    def _read_tildes(cls, words: Any) -> Any:
        """Turn each None back into ~, which YAML reads as nothing."""
        return [UNUSED if word is None else word for word in words] if isinstance(words, list) else words


@dataclass(frozen=True)
class Parameter:
    name: str
    required: bool = True
    default: Any = None  # if it is a plain number, word or truth value


@dataclass(frozen=True)
class Argument:
    """A parameter of the function, together with what is passed for it."""

    parameter: Parameter
    takes: str  # a Role, UNUSED, or the name of an option

    @property
    def is_option(self) -> bool:
        """Whether its value comes from the config: it takes no role, and is not marked as unused."""
        return not isinstance(self.takes, Role) and self.takes != UNUSED


UNUSED = "~"  # MATLAB's name for a parameter that the function ignores

_COUNT = r"(n|no|num|number|nb)(of)?"
_MOST = r"(max|maximum|total)"
_ITERATION = r"(it|itr|ite|iters?|iterations?|gens?|generations?|epochs?|cycles?)"
_EVALUATION = r"(n?fes?|n?fevs?|(f|fun|func|function)?(evals?|evaluations?))"
_INDIVIDUAL = r"(pop|(search)?agents?|particles?|individuals?|wolves|whales|bees|ants|bats|birds|nests|fireflies)"
_BOUND = r"(b|bd|bnds?|bounds?|boundary|limits?|band)?"
_VARIABLE = r"(x|var|pop|pos|bounds?|range|values?)"
_PURPOSE = r"(obj|objective|cost|fit|fitness|target|ben|benchmark)"

# Patterns for names in lower case without underscores. These names leave no doubt.
_CLEAR_NAMES = {
    Role.POPULATION: [
        rf"({_COUNT})?{_INDIVIDUAL}({_COUNT}|size|count)?",
        rf"(population|swarm|colony)({_COUNT}|size)?",
        "sizepop|np",
    ],
    Role.ITERATIONS: [rf"{_MOST}?({_COUNT})?{_ITERATION}({_MOST}|{_COUNT}|count)?", rf"m{_ITERATION}|max[tg]|[tgm]max"],
    Role.EVALUATIONS: [rf"{_MOST}?({_COUNT})?{_EVALUATION}{_MOST}?", "budget"],
    Role.LOW: ["x?lb|xl|lo|lbounds?|lbnd", rf"(low|lower|down){_BOUND}", rf"{_VARIABLE}(min|low|lower)|min{_VARIABLE}"],
    Role.HIGH: [
        "x?ub|xu|hi|ubounds?|ubnd",
        rf"(up|upper|high){_BOUND}",
        rf"{_VARIABLE}(max|high|upper)|max{_VARIABLE}",
    ],
    Role.BOUNDS: ["bounds?|boundaries|lu"],
    Role.DIMENSIONS: [
        rf"({_COUNT}|problem)?(dims?|dimensions?)({_COUNT}|size)?",
        rf"{_COUNT}(vars?|variables)|(vars?|variables){_COUNT}",
        "problemsize|nd",
    ],
    Role.OBJECTIVE: [rf"{_PURPOSE}?(fn|fcn|func?|functions?)", "fobj|objf|fhd|fname|obj|objective|fitness|cost"],
    Role.START: ["x0"],
    Role.SEED: ["seed|randomstate|randomseed"],
}
# A letter has its usual meaning only if no other parameter has that meaning clearly.
_LETTERS = {"n": Role.POPULATION, "t": Role.ITERATIONS, "l": Role.LOW, "u": Role.HIGH}
_LETTERS |= {"d": Role.DIMENSIONS, "f": Role.OBJECTIVE}

_USUAL_ORDERS = (
    (Role.POPULATION, Role.ITERATIONS, Role.LOW, Role.HIGH, Role.DIMENSIONS, Role.OBJECTIVE),
    (Role.OBJECTIVE, Role.LOW, Role.HIGH, Role.DIMENSIONS, Role.POPULATION, Role.ITERATIONS),
)
_ENDS = {Role.LOW, Role.HIGH}
_ROLES = {role.value: role for role in Role}


def role_by_name(name: str) -> Role | None:
    """Return the role that a parameter's name leaves no doubt about, or None."""
    plain = name.lower().replace("_", "")
    return next((role for role, patterns in _CLEAR_NAMES.items() if re.fullmatch("|".join(patterns), plain)), None)


def recognised(parameters: Sequence[Parameter], code: str) -> tuple[Argument, ...]:
    """Return what each parameter takes, judged by its name or else by the usual order of parameters.

    `code` is the function's text. Raise `UserError` if the objective, a bound or the budget stays in doubt.
    """
    roles = _by_names(parameters, code)
    guess = roles
    for order in _USUAL_ORDERS:
        if _agrees(roles, order):
            missing = [role for role in order if role not in roles]
            guess = [role or (missing.pop(0) if missing else None) for role in roles]
    guess = [None if parameter.name == UNUSED else role for parameter, role in zip(parameters, guess, strict=True)]
    arguments = tuple(
        Argument(parameter, role or parameter.name) for parameter, role in zip(parameters, guess, strict=True)
    )
    # Order alone never settles which bound is the lower one: both orders are common.
    lacking = _lacking([role for role in guess if role and (role not in _ENDS or role in roles)])
    if not {Role.ITERATIONS, Role.EVALUATIONS} & set(guess):
        lacking.append("the number of iterations")
    if lacking:
        raise UserError(
            f"it is not sure which of ({listing(p.name for p in parameters)}) takes {' and '.join(lacking)}. "
            f"Say what each takes, as in {as_key(arguments)}; the words are {listing(Role)}."
        )
    return arguments


def as_given(parameters: Sequence[Parameter], words: Sequence[str], takes_more: bool) -> tuple[Argument, ...]:
    """Return what each parameter takes according to `words`, the value of the key `arguments`.

    `takes_more` is true if the function ends in varargin or **kwargs.
    """
    if len(words) > len(parameters) and not takes_more:
        raise UserError(
            f"`arguments` has {len(words)} words, but the function takes ({listing(p.name for p in parameters)}). "
            "Give one word for each."
        )
    if repeated := [word for word in words if word != UNUSED and words.count(word) > 1]:
        raise UserError(f"`arguments` has '{repeated[0]}' twice. Keep one.")
    if odd := [word for word in words if word != UNUSED and not word.isidentifier()]:
        raise UserError(
            f"`arguments` holds '{odd[0]}', which is no name. For a fixed value, write a name there, and give the "
            "value as an option of that name."
        )
    if lacking := _lacking(words):
        raise UserError(f"`arguments` does not say what takes {' and '.join(lacking)}. The words are {listing(Role)}.")
    parameters = [*parameters, *(Parameter(word) for word in words[len(parameters) :])]
    takes = [*(_ROLES.get(word, word) for word in words), *(parameter.name for parameter in parameters[len(words) :])]
    return tuple(map(Argument, parameters, takes))


def with_free_names(arguments: Sequence[Argument], taken: Collection[str]) -> tuple[Argument, ...]:
    """Return the arguments with an underscore after each option whose name a config uses already, as `restarts_`.

    Leading underscores are dropped in the same way.
    """

    def free(name: str) -> str:
        clashes = name in taken or name in _ROLES or name.startswith("_")
        return f"{name.lstrip('_')}_" if clashes else name

    return tuple(
        Argument(argument.parameter, free(argument.takes)) if argument.is_option else argument for argument in arguments
    )


def with_function_number(arguments: Sequence[Argument], code: str) -> list[Argument]:
    """Give the default 1 to an option that is only handed on to the objective, as in `feval(fhd, x', number)`."""
    objective = next(argument.parameter.name for argument in arguments if argument.takes == Role.OBJECTIVE)

    def is_only_handed_on(name: str) -> bool:
        calls = re.findall(rf"\b(?:feval\s*\(\s*{objective}\s*,|{objective}\s*\()[^;\n]*?,\s*{name}\s*\)", code)
        return 0 < len(calls) == len(re.findall(rf"\b{name}\b", code)) - 1  # the header has it too

    return [
        Argument(Parameter(argument.parameter.name, required=False, default=1), argument.takes)
        if argument.is_option and argument.parameter.required and is_only_handed_on(argument.parameter.name)
        else argument
        for argument in arguments
    ]


def as_key(arguments: Sequence[Argument]) -> str:
    """Return the arguments as the key `arguments` would give them in a config."""
    return f"arguments: [{', '.join(argument.takes for argument in arguments)}]"


def with_bounds_swapped(arguments: Sequence[Argument]) -> tuple[Argument, ...]:
    """Return the arguments with the roles of the lower and the upper bound exchanged."""
    opposite: dict[str, str] = {Role.LOW: Role.HIGH, Role.HIGH: Role.LOW}
    return tuple(Argument(argument.parameter, opposite.get(argument.takes, argument.takes)) for argument in arguments)


def names_confirm_bounds(arguments: Sequence[Argument], code: str) -> bool:
    """Return whether the name or the use of each bound's parameter shows it to be the bound that it is given."""
    return all(
        _clear_role(argument.parameter.name, code) == argument.takes
        for argument in arguments
        if argument.takes in _ENDS
    )


def _clear_role(name: str, code: str) -> Role | None:
    """Return the role that a parameter's name shows, else the bound that the code uses it as, else None."""
    return role_by_name(name) or _bound_by_use(name, code)


def _by_names(parameters: Sequence[Parameter], code: str) -> list[Role | None]:
    """Return each parameter's role as far as its name or its use shows one, and None for the others."""
    names = [parameter.name for parameter in parameters]
    roles = _without_duplicates([_clear_role(name, code) for name in names])
    # A start that the function can do without would change the method.
    roles = [None if role == Role.START and not p.required else role for role, p in zip(roles, parameters, strict=True)]
    letters = _without_duplicates(
        [None if role else _LETTERS.get(name.lower()) for name, role in zip(names, roles, strict=True)]
    )
    return [role or (None if letter in roles else letter) for role, letter in zip(roles, letters, strict=True)]


def _without_duplicates(roles: list[Role | None]) -> list[Role | None]:
    """Return the roles with None in place of any that several parameters claim."""
    return [role if roles.count(role) == 1 else None for role in roles]


def _bound_by_use(name: str, code: str) -> Role | None:
    """Return the bound that the code copies the parameter into, or None.

    A line such as `lb = c .* ones(1, dim)` shows that c is the lower bound.
    """
    ones, times = r"(?:\w+\.)?ones\s*\([\w\s,()\[\]]*\)", r"\s*\.?\*\s*"
    copy = rf"(?:^|;)\s*(\w+)\s*=\s*(?:{ones}{times})?{re.escape(name)}(?:{times}{ones})?\s*(?=;|$)"
    roles = {role_by_name(target) for target in re.findall(copy, code, re.MULTILINE)} & _ENDS
    return roles.pop() if len(roles) == 1 else None


def _agrees(roles: Sequence[Role | None], order: Sequence[Role]) -> bool:
    """Return whether every role that the names show stands in its usual place. The two bounds may be swapped."""
    if len(roles) < len(order) or set(roles[len(order) :]) & set(order):
        return False
    return all(role in (None, usual) or {role, usual} == _ENDS for role, usual in zip(roles, order, strict=False))


def _lacking(roles: Sequence[str]) -> list[str]:
    """Return which of the objective and the bounds no parameter takes, as phrases for a message."""
    lacking = []
    if Role.OBJECTIVE not in roles:
        lacking.append("the objective")
    if Role.BOUNDS not in roles:
        lacking += [f"the {end} bound" for end in (Role.LOW, Role.HIGH) if end not in roles]
    return lacking

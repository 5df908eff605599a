"""This module turns a config's entries under `functions` into specifications, and builds their functions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from nnbench import limits
from nnbench.errors import UserError, listing, suggest
from nnbench.options import Options, as_list
from nnbench.problems.function import classic, competitions, engineering, own
from nnbench.problems.function.function import Function
from nnbench.problems.function.spec import FunctionSpec, UnavailableError

__all__ = ["SUITES", "FunctionKeys", "FunctionSpec", "build", "read_functions"]


@dataclass(frozen=True)
class Suite:
    names: Mapping[int, str]
    describe: Callable[[int, int | None], FunctionSpec]  # from a number and the dimensions that were asked for
    build: Callable[[FunctionSpec], Function]


SUITES = {
    "classic": Suite(classic.NAMES, classic.describe, classic.build),
    **{
        name: Suite(competitions.cec_names(name), partial(competitions.describe_cec, name), competitions.build_cec)
        for name in competitions.CEC_MINIMA
    },
    "bbob": Suite(competitions.BBOB_NAMES, competitions.describe_bbob, competitions.build_bbob),
    "engineering": Suite(engineering.NAMES, engineering.describe, engineering.build),
}


class FunctionKeys(Options):
    name: str | None = Field(None, description="one function, such as rastrigin, f9, spring or cec2022-f1")
    suite: str | None = Field(None, description=f"a whole suite: {listing(SUITES)}")
    file: str | None = Field(None, description="a Python file with your own function")
    dimensions: int | None = Field(
        None, ge=1, description="the number of variables; by default 30 for the classic suite and 10 for CEC and BBOB"
    )
    only: Annotated[list[str] | None, BeforeValidator(as_list)] = Field(
        None, min_length=1, description="the numbers or names of the functions to take from the suite"
    )
    shift: bool | Literal["only"] = Field(
        True, description="add a shifted twin of a classic function with a central optimum; `only` runs just the twin"
    )
    label: str | None = Field(
        None, min_length=1, description="the name in the results; for a suite, it is put before each function's name"
    )

    @model_validator(mode="after")
    def _check_choice(self) -> Self:
        """Require exactly one of `name`, `suite` and `file`, and refuse `only` without `suite`."""
        if [self.name, self.suite, self.file].count(None) != 2:
            raise ValueError("give exactly one of name, suite and file")
        if self.only and self.suite is None:
            raise ValueError("`only` chooses from a suite, so it needs `suite`")
        return self


def read_functions(
    entry: Any, folder: Path, note: Callable[[str], object] = lambda _: None
) -> list[tuple[str, FunctionSpec]]:
    """Return the label and specification of each function that one entry of a config stands for.

    `note` is told of each function that is left out of a whole suite, with the reason.
    """
    if isinstance(entry, str):
        entry = {"file" if entry.lower().endswith(".py") else "suite" if entry.lower() in SUITES else "name": entry}
    keys = FunctionKeys.parse(entry, "functions")
    limits.DIMENSIONS.check(keys.dimensions or 0)
    if keys.suite is not None:
        prefix = f"{keys.label}-" if keys.label else ""
        labelled = [(prefix + spec.name, spec) for spec in _read_suite(keys.suite, keys, note)]
    elif keys.file is not None:
        spec = own.read(folder, keys.file, keys.dimensions)
        labelled = [(keys.label or spec.name, spec)]
    else:
        spec = _read_name(str(keys.name), keys)
        if keys.dimensions not in (None, spec.dimensions):
            raise UserError(f"{spec.name} always has {spec.dimensions} dimensions. Leave `dimensions` out.")
        labelled = [(keys.label or spec.name, spec)]
    return [each for label, spec in labelled for each in _with_twin(label, spec, keys.shift)]


def build(spec: FunctionSpec) -> Function:
    """Return the function of a specification. A user's file is run afresh, and other functions are cached."""
    return own.build(spec) if spec.suite == own.SUITE else _build_once(spec)


@lru_cache(maxsize=64)
def _build_once(spec: FunctionSpec) -> Function:
    """Return the function that the specification's suite builds, cached for later calls."""
    return SUITES[spec.suite].build(spec)


def _read_name(name: str, keys: FunctionKeys) -> FunctionSpec:
    """Return the specification of the built-in function with this name, such as `rastrigin` or `f9`.

    An unknown name, a suite's name and a shifted twin's label are refused.
    """
    known = {title: (suite, number) for suite in SUITES.values() for number, title in suite.names.items()}
    known |= {f"f{number}": (SUITES["classic"], number) for number in classic.NAMES}
    if name.lower() in SUITES:
        raise UserError(f"{name} is a suite of functions. Write {{suite: {name}}}.")
    if (original := name.lower().removesuffix("-shifted")) != name.lower() and original in classic.CENTRAL:
        raise UserError(f"{name} is the label of a twin. Write {{name: {original}, shift: only}}.")
    if name.lower() not in known:
        raise UserError(f"unknown function '{name}'. {suggest(name, [*known, *SUITES])}")
    suite, number = known[name.lower()]
    return suite.describe(number, keys.dimensions)


def _read_suite(name: str, keys: FunctionKeys, note: Callable[[str], object]) -> list[FunctionSpec]:
    """Return the specifications of the suite's functions that `keys.only` lists, or else of all.

    Of a whole suite, a function that is unavailable is left out, and `note` is told why.
    """
    if name.lower() not in SUITES:
        raise UserError(f"unknown suite '{name}'. {suggest(name, SUITES)}")
    suite = SUITES[name.lower()]
    if keys.only:
        numbers = dict.fromkeys(_number(word, name, suite) for word in keys.only)
        return [suite.describe(number, keys.dimensions) for number in numbers]
    specs = []
    for number in suite.names:
        try:
            specs.append(suite.describe(number, keys.dimensions))
        except UnavailableError as error:
            note(f"{error} It is left out of the suite.")
    return specs


def _number(word: str, name: str, suite: Suite) -> int:
    """Return the number of the suite's function that `word` names, as in `9`, `f9` or `rastrigin`."""
    for number, title in suite.names.items():
        if word.lower() in (str(number), f"f{number}", title):
            return number
    hint = "" if word.lower().removeprefix("f").isdigit() else f" {suggest(word, suite.names.values())}"
    raise UserError(f"{name} has no function '{word}'. Its numbers go from 1 to {max(suite.names)}.{hint}")


def _with_twin(label: str, spec: FunctionSpec, shift: bool | str) -> list[tuple[str, FunctionSpec]]:
    """Return the labelled function, its shifted twin, or both, as `shift` asks.

    Only a classic function with a central optimum has a twin.
    """
    if not shift or spec.suite != "classic" or spec.name not in classic.CENTRAL:
        return [(label, spec)]
    twin = (f"{label}-shifted", spec.model_copy(update={"shifted": True}))
    return [twin] if shift == "only" else [(label, spec), twin]

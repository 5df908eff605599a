"""The CEC suites are computed by minionpy, and BBOB is computed by ioh.

Numbers and dimensions are checked here, because the libraries' C++ may crash on those that it does not have.
"""

from importlib import import_module
from importlib.resources import files
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from nnbench.arrays import Floats
from nnbench.errors import UserError, listing
from nnbench.problems.function.function import Formula, Function
from nnbench.problems.function.spec import FunctionSpec, UnavailableError

USUAL_DIMENSIONS = 10
_TOLERANCE = 1e-8

CEC_MINIMA = {
    "cec2014": {number: 100 * number for number in range(1, 31)},
    "cec2017": {number: 100 * number for number in range(1, 31)},
    "cec2019": dict.fromkeys(range(1, 11), 1),
    "cec2020": dict(enumerate([100, 1100, 700, 1900, 1700, 1600, 2100, 2200, 2400, 2500], 1)),
    "cec2022": dict(enumerate([300, 400, 600, 800, 900, 1800, 2000, 2200, 2300, 2400, 2600, 2700], 1)),
}
WITHDRAWN = ("cec2017-f2",)
_CEC_DIMENSIONS = {
    "cec2014": (10, 20, 30, 50, 100),
    "cec2017": (10, 30, 50, 100),
    "cec2020": (5, 10, 15, 20),
    "cec2022": (10, 20),
}
_CEC2019_BOXES = {1: (9, 8192), 2: (16, 16384), 3: (18, 4)}  # dimensions and bound; the others have 10 and 100

BBOB_NAMES = {number: f"bbob-f{number}" for number in range(1, 25)}
_BBOB_DIMENSIONS = range(2, 41)  # COCO's; in 100, ioh's F19 misses its minimum at the optimum that it states


def cec_names(suite: str) -> dict[int, str]:
    """Return the name of each function of a CEC suite, such as `cec2017-f1`, by its number."""
    return {number: f"{suite}-f{number}" for number in CEC_MINIMA[suite]}


def describe_cec(suite: str, number: int, dimensions: int | None) -> FunctionSpec:
    """Return the specification of a CEC function, or refuse one that cannot be run in these dimensions."""
    dimensions, bound = dimensions or USUAL_DIMENSIONS, 100
    if suite == "cec2019":
        dimensions, bound = _CEC2019_BOXES.get(number, (10, 100))
    elif dimensions not in _CEC_DIMENSIONS[suite]:
        raise UserError(
            f"{suite} is not defined in {dimensions} dimensions. Choose from: {listing(_CEC_DIMENSIONS[suite])}."
        )
    if (name := f"{suite}-f{number}") in WITHDRAWN:
        raise UnavailableError(f"{name} was withdrawn by the organisers, because its values are unstable.")
    if (suite, number, dimensions) == ("cec2020", 5, 5):
        raise UnavailableError("cec2020-f5 needs 10 dimensions or more: in 5, minionpy differs from the official code.")
    if (suite, number, dimensions) == ("cec2020", 7, 5):
        raise UnavailableError("cec2020-f7 needs 10 dimensions or more: in 5, the official code is undefined.")
    _minionpy()
    return FunctionSpec(
        name=f"{suite}-f{number}",
        suite=suite,
        number=number,
        dimensions=dimensions,
        minimum=CEC_MINIMA[suite][number],
        tolerance=_TOLERANCE,
        low=(-bound,),
        high=(bound,),
    )


def build_cec(spec: FunctionSpec) -> Function:
    """Return the CEC function of this specification. It is minionpy's, except for cec2020-f4."""
    if spec.name == "cec2020-f4":
        return Function(*spec.box(), spec.minimum, _cec2020_f4(spec.dimensions))
    return Function(*spec.box(), spec.minimum, _batched(_CecFunction(spec)))


class _CecFunction:
    """One of minionpy's functions, wrapped so that it is always computed with its own data.

    minionpy holds one function's data for all suites, and loads other data only when the number or size changes. So
    after any other function, a plain one of this suite with another number is called first.
    """

    _loaded: ClassVar["_CecFunction | None"] = None

    def __init__(self, spec: FunctionSpec) -> None:
        """Create minionpy's function, and another of its suite as a decoy that makes the library reload data."""
        suite = getattr(_minionpy(), f"{spec.suite.upper()}Functions")
        plain, size = ((4, 5), 10) if spec.suite == "cec2019" else ((1, 3), spec.dimensions)
        self._function = suite(spec.number, spec.dimensions)
        self._decoy = suite(next(number for number in plain if number != spec.number), size)
        self._origin = [[0.0] * size]

    def __call__(self, points: list[list[float]]) -> list[float]:
        """Return the value at each point. If another function ran last, the decoy is called first."""
        if _CecFunction._loaded is not self:
            self._decoy(self._origin)
            _CecFunction._loaded = self
        return self._function(points)


def _cec2020_f4(dimensions: int) -> Formula:
    """Return the formula of cec2020-f4: Griewank of Rosenbrock, shifted and rotated with the official data.

    minionpy's version is not used, because it has its optimum at 0.
    """
    folder = files(_minionpy()) / "cec_input_data" / "input_data_2020"
    optimum = np.loadtxt((folder / "shift_data_7.txt").read_bytes().splitlines())[0, :dimensions]
    rotation = np.loadtxt((folder / f"M_7_D{dimensions}.txt").read_bytes().splitlines())

    def formula(x: Floats) -> Floats:
        # Not a matrix product, whose rounding would depend on the size of the population.
        z = (0.05 * (x - optimum)[:, None] * rotation).sum(axis=2) + 1
        valley = 100 * (z * z - np.roll(z, -1, axis=1)) ** 2 + (z - 1) ** 2
        return (valley**2 / 4000 - np.cos(valley) + 1).sum(axis=1) + CEC_MINIMA["cec2020"][4]

    return formula


def describe_bbob(number: int, dimensions: int | None) -> FunctionSpec:
    """Return the specification of a BBOB function's first instance, or refuse its dimensions."""
    dimensions = dimensions or USUAL_DIMENSIONS
    if dimensions not in _BBOB_DIMENSIONS:
        raise UserError(f"bbob runs in 2 to {_BBOB_DIMENSIONS[-1]} dimensions, not {dimensions}. Change `dimensions`.")
    return FunctionSpec(
        name=BBOB_NAMES[number],
        suite="bbob",
        number=number,
        dimensions=dimensions,
        minimum=_bbob_problem(number, dimensions).optimum.y,
        tolerance=_TOLERANCE,
        low=(-5,),
        high=(5,),
    )


def build_bbob(spec: FunctionSpec) -> Function:
    """Return the BBOB function of this specification, which the library ioh computes."""
    return Function(*spec.box(), spec.minimum, _batched(_bbob_problem(spec.number, spec.dimensions)))


def _bbob_problem(number: int | None, dimensions: int) -> Any:
    """Return ioh's problem object for the first instance of this BBOB function."""
    ioh = _extra("ioh", "bbob")
    return ioh.get_problem(number, instance=1, dimension=dimensions, problem_class=ioh.ProblemClass.BBOB)


def _batched(problem: Any) -> Formula:
    """Wrap a library's function of lists as a formula. A point that is not finite gets an infinite value."""

    def formula(x: Floats) -> Floats:
        # The C++ indexes tables by what it computes, so it is given no undefined point.
        values, defined = np.full(len(x), np.inf), np.isfinite(x).all(axis=1)
        if defined.any():
            values[defined] = problem(x[defined].tolist())
        return values

    return formula


def _minionpy() -> ModuleType:
    """Import and return minionpy, or raise UserError with the command that installs it."""
    return _extra("minionpy", "cec")


def _extra(library: str, extra: str) -> ModuleType:
    """Import an optional library, or tell the user which extra installs it."""
    try:
        return import_module(library)
    except ModuleNotFoundError:
        raise UserError(
            f'the {extra.upper()} functions need {library}. In the nnbench folder, run: pip install ".[{extra}]"'
        ) from None

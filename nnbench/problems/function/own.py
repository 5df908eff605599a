"""This module loads a user's function from a file. It travels as source text, so a worker needs no access to it."""

import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from nnbench import files, limits, user_reads
from nnbench.arrays import Floats
from nnbench.errors import UserError, within
from nnbench.options import Options
from nnbench.problems.function.function import Function
from nnbench.problems.function.spec import ROUNDING, FunctionSpec

SUITE = "file"
_BOUNDS = "Write bounds = (-5, 5) for all variables, or bounds = [(0, 1), (10, 20)] with a (low, high) for each."


class _Facts(Options):
    dimensions: int | None = None
    minimum: float | None = None


@dataclass(frozen=True, eq=False)
class _OwnFunction(Function):
    """A user's function, which raises UserError at a value of minus infinity or below its stated minimum.

    Such a value shows that the reported errors would be wrong.
    """

    file: str = ""

    def values(self, population: Floats, rng: np.random.Generator) -> Floats:
        """Return the values to minimise, and refuse minus infinity or one below the stated minimum."""
        values = super().values(population, rng)
        lowest = np.fmin.reduce(values, initial=np.inf)  # passes over NaN
        if lowest == -np.inf:
            raise UserError(f"{self.file}: function(x) returned minus infinity. Narrow the bounds.")
        if self.minimum is not None and lowest < self.minimum - ROUNDING * max(1, abs(self.minimum)):
            raise UserError(
                f"{self.file}: function(x) returned {lowest}, which is below its minimum of {self.minimum}. "
                "Give `minimum` with all its digits, or leave it out."
            )
        return values


def read(folder: Path, file: str, dimensions: int | None) -> FunctionSpec:
    """Read the function in `file`, and try it once so that a fault shows early. `dimensions` is the config's."""
    with user_reads.recording():
        return _read(files.resolve(folder, file), file, dimensions)


def _read(path: Path, file: str, dimensions: int | None) -> FunctionSpec:
    """Run the user's file, check what it defines, try it at one random point, and return its specification."""
    with within(path):
        if path.suffix.lower() == ".m":
            raise UserError("a function to minimise must be written in Python. Only optimizers can be .m files.")
        raw = files.read_bytes(path, limits.SOURCE_BYTES)
        try:
            source = decode_source(raw)
        except (SyntaxError, UnicodeError):
            raise UserError("is not Python source in UTF-8. Save it as UTF-8.") from None
    names = _run(source, f"{path.stem}.py", path.absolute())
    with within(path.name):
        if not callable(names.get("function")):
            raise UserError("defines no `function`. Write def function(x), which returns the value at one point.")
        if "constraints" in names and not callable(names["constraints"]):
            raise UserError("`constraints` is no function. Write def constraints(x), which returns a list of numbers.")
        facts = _Facts.parse({key: names[key] for key in _Facts.model_fields if key in names})
        # The file's formula and minimum may depend on its own number, so the config cannot overrule it.
        if dimensions and facts.dimensions not in (None, dimensions):
            raise UserError(f"has {facts.dimensions} dimensions, but the config asks for {dimensions}. Remove one.")
        low, high, dimensions = _read_box(names.get("bounds"), dimensions or facts.dimensions)
    spec = FunctionSpec(
        name=path.stem,
        suite=SUITE,
        dimensions=dimensions,
        minimum=facts.minimum,
        tolerance=ROUNDING * abs(facts.minimum or 0),
        constrained="constraints" in names,
        low=low,
        high=high,
        source=source,
        file=file,
        path=path.absolute(),
    )
    rng = np.random.default_rng(0)
    with np.errstate(all="ignore"):
        _function(spec, names).values(rng.uniform(*spec.box())[None], rng)
    return spec


def build(spec: FunctionSpec) -> Function:
    """Run the file afresh, so that no run sees what another left in its globals."""
    return _function(spec, _run(spec.source or "", f"{spec.name}.py", spec.path))


def _read_box(bounds: Any, dimensions: int | None) -> tuple[tuple[float, ...], tuple[float, ...], int]:
    """Check the file's `bounds`, and return the lower bounds, the upper bounds and the number of dimensions."""
    if bounds is None:
        raise UserError(f"has no `bounds`. {_BOUNDS}")
    try:
        pairs = np.array(bounds, dtype=float, ndmin=2)
        low, high = pairs.T
    except (TypeError, ValueError):
        raise UserError(f"`bounds` does not hold pairs of numbers. {_BOUNDS}") from None
    if low.ndim != 1 or not np.isfinite(pairs).all() or (low >= high).any():
        raise UserError(f"each low bound must be below its high bound, and both must be finite. {_BOUNDS}")
    could_be_lows_then_highs = len(pairs) == 2 and (pairs[0] < pairs[1]).all() and (pairs != pairs.T).any()
    if could_be_lows_then_highs and not isinstance(bounds[0], tuple):
        raise UserError(f"`bounds` could be two pairs, or the low bounds and then the high ones. {_BOUNDS}")
    if dimensions is None and np.ndim(bounds) == 1:
        raise UserError("does not say how many variables there are. Add a line such as dimensions = 10.")
    dimensions = len(pairs) if dimensions is None else dimensions
    if dimensions < 1 or len(pairs) not in (1, dimensions):
        raise UserError(f"`dimensions` is {dimensions}, but `bounds` is for {len(pairs)}. Make them agree.")
    limits.DIMENSIONS.check(dimensions)
    return tuple(low.tolist()), tuple(high.tolist()), dimensions


def _function(spec: FunctionSpec, names: dict[str, Any]) -> Function:
    """Wrap the file's `function` and `constraints`, which take one point, so that they take a population."""
    file = f"{spec.name}.py"

    def costs(population: Floats) -> Floats:
        results = _at_each_point(names["function"], population, file, "function")
        if results.shape[1] != 1:
            raise UserError(f"{file}: function(x) returned {results.shape[1]} numbers. Return one.")
        return results[:, 0]

    def constraints(population: Floats) -> Floats:
        return _at_each_point(names["constraints"], population, file, "constraints")

    return _OwnFunction(*spec.box(), spec.minimum, costs, constraints if spec.constrained else None, file=file)


def _at_each_point(function: Callable[[Floats], Any], population: Floats, file: str, name: str) -> Floats:
    """Call the user's function at each point, and return the results as (count, numbers returned).

    The user's code gets a copy, which it may change.
    """
    results = np.zeros((len(population), 1))
    for row, point in enumerate(population.copy()):
        with _naming_the_line(file):
            returned = function(point)
            numbers = np.ravel(returned)
        # True for a constraint that is met would count as a violation of 1.
        if numbers.dtype.kind not in "fiu":
            wanted = (
                "numbers that are at most 0 where a constraint is met" if name == "constraints" else "a real number"
            )
            raise UserError(f"{file}: {name}(x) returned {returned!r:.60}. Return {wanted}.")
        if row == 0:
            results = np.zeros((len(population), len(numbers)))
        if len(numbers) != results.shape[1]:
            raise UserError(f"{file}: {name}(x) must return the same count of numbers at every point.")
        results[row] = numbers
    return results


def _run(source: str, file: str, path: Path | None) -> dict[str, Any]:
    """Execute the source as a new module, and return its globals."""
    module = ModuleType(f"nnbench_function_{files.digest(source)}")
    sys.modules[module.__name__] = module  # dataclasses look a class's module up
    if path:
        module.__file__ = str(path)
        sys.path.append(str(path.parent))  # for its helpers; the recording of the run takes it out again
    with _naming_the_line(file):
        exec(compile(source, file, "exec"), vars(module))
    return vars(module)


@contextmanager
def _naming_the_line(file: str) -> Iterator[None]:
    """Turn an exception in the user's code into a UserError that names the line of `file`."""
    try:
        yield
    except (Exception, SystemExit) as error:
        lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == file]
        text = str(error).partition("\n")[0]
        if isinstance(error, SyntaxError) and error.filename == file:
            lines, text = [error.lineno or 1], error.msg
        place = f"{file}, line {lines[-1]}" if lines else file
        raise UserError(f"{place}: {type(error).__name__}: {text}") from None

"""A `sweep:` block as a grid of configs."""

from dataclasses import dataclass
from itertools import product
from math import prod

from nnbench import limits
from nnbench.errors import UserError, within
from nnbench.options import as_typed
from nnbench.study.algorithms import AlgorithmReader
from nnbench.study.config import Config, Raw, changed, resolve, section_of

# Keys of these sections make another problem, with a table of its own; the others, another algorithm.
_PROBLEM_SECTIONS = ("datasets", "split", "budget")

Point = dict[str, str]


@dataclass(frozen=True)
class Grid:
    values: dict[str, list[str]]  # each key's values, as they are shown
    configs: list[tuple[Point, Config]]

    def problem_part(self, point: Point) -> Point:
        return {key: value for key, value in point.items() if section_of(key) in _PROBLEM_SECTIONS}

    def label(self, base: str, point: Point) -> str:
        settings = ", ".join(f"{key.rpartition('.')[2]}={value}" for key, value in point.items())
        return f"{base} [{settings}]" if settings else base


def expand(raw: Raw, reader: AlgorithmReader) -> Grid:
    sweep = resolve(raw, reader).keys.sweep or {}
    with within("sweep"):
        for key, values in sweep.items():
            if "." not in key or section_of(key) not in (*_PROBLEM_SECTIONS, "algorithms", "network"):
                raise UserError(f"'{key}' cannot be swept. Use a dotted key such as network.hidden or pso.particles.")
            if not isinstance(values, list) or not values or len(set(map(as_typed, values))) < len(values):
                raise UserError(f"'{key}' needs a list of different values, as in [5, 10].")
        limits.SWEEP_POINTS.check(prod(map(len, sweep.values())))
        configs = []
        for values in product(*sweep.values()):
            variant = raw
            for key, value in zip(sweep, values, strict=True):
                variant = changed(variant, key, value, reader)
            configs.append((dict(zip(sweep, map(as_typed, values), strict=True)), resolve(variant, reader)))
    return Grid({key: [as_typed(value) for value in values] for key, values in sweep.items()}, configs)

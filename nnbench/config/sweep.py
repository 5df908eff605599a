"""Expands a `sweep:` block into a grid of configs."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from nnbench import limits
from nnbench.config.algorithms import AlgorithmReader
from nnbench.config.config import Config, Raw, changed, resolve, section_of
from nnbench.config.spec import makes_another_problem
from nnbench.errors import UserError, within
from nnbench.options import as_typed

_SWEEPABLE = ("datasets", "functions", "split", "budget", "algorithms", "network")

Point = dict[str, str]


@dataclass(frozen=True)
class Sweep:
    values: dict[str, list[str]]  # each key's values, as they are shown
    configs: list[tuple[Point, Config]]
    base: Config  # as typed, without any swept value

    def problem_part(self, point: Point) -> Point:
        """Return the swept values of a point that make another problem, and not another setting of an algorithm."""
        return {key: value for key, value in point.items() if makes_another_problem(key)}

    def label(self, base: str, point: Point) -> str:
        """Return `base` followed by the point's values, as in "pso [particles=20]".

        A key is cut to its last part, unless another of the point's keys ends alike.
        """
        ends = [key.rpartition(".")[2] for key in point]
        keys = (end if ends.count(end) == 1 else key for key, end in zip(point, ends, strict=True))
        settings = ", ".join(f"{key}={value}" for key, value in zip(keys, point.values(), strict=True))
        return f"{base} [{settings}]" if settings else base


def expand(raw: Raw, overrides: Mapping[str, Any], reader: AlgorithmReader, *, with_rivals: bool = False) -> Sweep:
    """Return a config for each point of the sweep. An override of a swept key takes the place of its values."""
    for key, value in overrides.items():
        raw = changed(raw, key, value, reader)
    base = resolve(raw, reader)
    if with_rivals:
        # The rows follow those of the paper, and methods that it lacks come last.
        entries = [*raw["algorithms"], *base.keys.rivals]
        place = {label: k for k, label in enumerate(base.keys.published or {})}
        raw = raw | {"algorithms": sorted(entries, key=lambda entry: place.get(reader.read(entry).label, len(place)))}
    sweep = {key: values for key, values in (base.keys.sweep or {}).items() if key not in overrides}
    with within("sweep"):
        for key, values in sweep.items():
            if "." not in key or section_of(key) not in _SWEEPABLE:
                raise UserError(f"'{key}' cannot be swept. Use a dotted key such as network.hidden or pso.particles.")
            if key.rpartition(".")[2] in ("name", "label", "file", "chain"):
                raise UserError(f"'{key}' makes other entries. List them under `datasets` or `algorithms`.")
            if not isinstance(values, list) or not values or len(set(map(as_typed, values))) < len(values):
                raise UserError(f"'{key}' needs a list of different values, as in [5, 10].")
        limits.SWEEP_POINTS.check(prod(map(len, sweep.values())))
        configs, variants = [], [raw]
        for key, values in sweep.items():
            variants = [changed(variant, key, value, reader) for variant in variants for value in values]
        for point, variant in zip(product(*sweep.values()), variants, strict=True):
            if sweep:
                for key, value in overrides.items():
                    if changed(raw, key, value, reader) == raw and changed(variant, key, value, reader) != variant:
                        raise UserError(f"it would undo the setting of {key}. Set the swept key itself.")
            configs.append((dict(zip(sweep, map(as_typed, point), strict=True)), resolve(variant, reader)))
    return Sweep({key: [as_typed(value) for value in values] for key, values in sweep.items()}, configs, base)

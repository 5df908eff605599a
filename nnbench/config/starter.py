"""A sound first study for a table: what `init` writes, and what the estimators do by default."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnbench import limits
from nnbench.arrays import Floats
from nnbench.config.spec import DataSpec
from nnbench.data.dataset import Dataset
from nnbench.data.split import Split, for_few_rows
from nnbench.errors import UserError
from nnbench.network.layout import Network
from nnbench.network.objective import inverse_price, normal_equations_price
from nnbench.problems.series.cutting import timeline_of

_TRAINING_SHARE = 0.8
_STEPS, _FEWEST_STEPS = 80, 40  # of br
_FEWEST_UNITS = 5  # for br's sake; below that, a wide table gets lbfgs
_USUAL_EVALUATIONS = 10_000
_WORK = 2.5e11  # multiply-adds of four algorithms on 1,000 rows of 8 inputs: half a minute on two cores
_GROWTH = 0.57  # of that work with the cells, so that 100,000 rows of 20 inputs take about five minutes
_GP_ROWS, _FOREST_ROWS = 150, 2_000  # above these, 30 fits would take longer than all the networks
_ROLLING_ROWS = 2_000
_FEWEST_VALUES, _MOST_SUGGESTED = 12, 50  # for choosing a series' lags


@dataclass(frozen=True)
class Starter:
    """The values are those of a config's keys."""

    preparing: dict[str, Any]
    network: dict[str, Any]
    evaluations: int
    seeds: int
    second_order: bool  # can the table afford br and lm?
    references: list[str]


def starter_for(data: Dataset) -> Starter:
    seeds = 30 if data.rows <= 2_000 else 10 if data.rows <= 30_000 else 5
    rows = max(1, round(_TRAINING_SHARE * data.rows))
    work = _WORK * max(1.0, data.rows * data.input_width / 8_000) ** _GROWTH / (4 * seeds)  # of one run

    def affordable(hidden: int) -> tuple[float, float]:
        """Evaluations and steps of br."""
        network = Network(data.input_width, (hidden,), data.output_width)
        evaluations = work / (rows * network.dim)
        step = normal_equations_price(network, rows) + inverse_price(network, rows) + 2
        return min(evaluations, max(_STEPS * step, _USUAL_EVALUATIONS)), evaluations / step * (
            network.dim <= limits.MATRIX_WEIGHTS.most
        )

    # br copes with more weights than rows, so the size follows what the rows could show and the time allows.
    wanted = int(np.clip(0.65 * data.rows**0.5, min(10, max(3, data.rows // 4)), 32))
    sizes = [size for size in range(wanted, min(wanted, _FEWEST_UNITS) - 1, -1) if affordable(size)[1] >= _FEWEST_STEPS]
    second_order = bool(sizes) and sizes[0] >= min(wanted / 3, data.output_width)
    network: dict[str, Any] = {"hidden": sizes[0] if second_order else wanted}
    if not second_order:
        network["decay"] = float(f"{(0.3 if data.kind == 'classification' else 0.1) / rows:.1g}")
    if data.kind == "classification":
        network["loss"] = "cross-entropy"
        network |= {"class_weights": "balanced"} if DataSpec.of(data).has_rare_class else {}
    evaluations = int(float(f"{max(affordable(network['hidden'])[0], 500):.2g}"))
    trees = "forest" if data.kind == "classification" and data.rows <= _FOREST_ROWS else "boosting"
    references = [trees, *["gp"] * (data.kind == "regression" and data.rows <= _GP_ROWS)]
    references = [] if data.series else references  # it gets its own
    return Starter({"scale": "standard", "transform": "auto"}, network, evaluations, seeds, second_order, references)


def split_for(data: Dataset) -> tuple[dict[str, Any], str]:
    """A split that works, with what was guessed spelt out; and the reason, if it is not the usual one."""
    from nnbench.config.yaml_text import parse_yaml

    if _is_truth_table(data):
        return {"test": 0, "validation": 0}, "a truth table: all rows train"
    split: dict[str, Any] = {"test": 0.1, "validation": 0.1}
    resolved = Split.parse(split).resolved(data)
    guessed = {"by_time": True} if resolved.by_time else {"group": resolved.group} if resolved.group else {}
    if data.series and data.rows <= _ROLLING_ROWS:
        rolling = {"folds": 5, "validation": 0.15, "by_time": True}
        with suppress(UserError):
            Split.parse(rolling).check(data)
            return rolling, "a rolling origin, since the latest dates alone are too few for a verdict"
    if resolved.by_time:
        split |= {"test": 0.15, "validation": 0.15 if data.series else 0.1}
    try:
        Split.parse(split).check(data)
    except UserError:
        few = {key: int(value) for key, value in parse_yaml(for_few_rows(data)).items()}
        return few | guessed, "too few rows to hold some out twice"
    return split | guessed, "a series is tested on its latest dates" if resolved.by_time else ""


def _is_truth_table(data: Dataset) -> bool:
    """Every combination of two-valued inputs once, with a class: there are no other rows to generalise to."""
    if data.kind != "classification" or data.rows != 2 ** len(data.inputs):
        return False
    columns = [column.values.tolist() for column in data.inputs]
    return all(len(set(values)) == 2 for values in columns) and len(set(zip(*columns, strict=True))) == data.rows


def series_keys_for(table: Dataset, lags: Any, horizon: int) -> dict[str, Any]:
    """`lags`, if it is None, and a season that no dates give, from the earlier half alone: no fold tests that."""
    timeline, calendar = timeline_of(table)
    values = timeline.columns[0].values[: max(timeline.end // 2, 3)]
    known = np.flatnonzero(np.isfinite(values))
    keys: dict[str, Any] = {"lags": lags or 1, "horizon": horizon}
    if len(known) < _FEWEST_VALUES:
        return keys
    values = np.nan_to_num(values - np.polyval(np.polyfit(known, values[known], 1), np.arange(len(values))))
    most, chance = min(len(known) // 4, _MOST_SUGGESTED), len(known) ** -0.5
    alike = _autocorrelation(values, most + 1)
    season = next((round(cycle) for cycle in calendar.cycles), 0) if calendar else 0
    if not calendar:
        # A season shows in the changes too, where a wandering level cannot feign it.
        of_changes = _autocorrelation(np.diff(values), most + 1)
        peaks = [k for k in range(2, most + 1) if alike[k - 1] < alike[k] > max(alike[k + 1], 0.3)]
        if peaks := [k for k in peaks if of_changes[k] > 3 * chance]:
            keys["season"] = season = next(k for k in peaks if alike[k] > 0.8 * alike[peaks].max())
    if lags is None:
        from scipy.linalg import solve_toeplitz

        partial = [solve_toeplitz(alike[:k], alike[1 : k + 1])[-1] for k in range(1, most + 1)]
        telling = [k for k, value in enumerate(partial, 1) if abs(value) > max(3 * chance, 0.05)]
        keys["lags"] = max(min(3, most), *telling[-1:], (season + 1) * (season < min(len(known) / 2, _MOST_SUGGESTED)))
    return keys


def _autocorrelation(values: Floats, most: int) -> Floats:
    """At the lags from 0 to `most`."""
    centred = values - values.mean()
    products = np.array([centred[k:] @ centred[: len(centred) - k] for k in range(most + 1)])
    return products / products[0] if products[0] else np.eye(most + 1)[0]

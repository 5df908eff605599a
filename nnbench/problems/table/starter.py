"""This module chooses a sound first study for a table, which `init` writes and the estimators use by default."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnbench import limits
from nnbench.data.dataset import Dataset
from nnbench.data.split import ROLLING_FOLDS, Split, for_few_rows
from nnbench.data.ties import ties_among
from nnbench.errors import UserError
from nnbench.network.layout import Network
from nnbench.network.objective import inverse_price, normal_equations_price
from nnbench.problems.table.data_spec import DataSpec

_TRAINING_SHARE = 0.8
_FOLDS, _VALIDATION = (10, 5), 0.1
_STEPS, _FEWEST_STEPS = 80, 40  # of br
_FEWEST_UNITS = 5  # for br's sake; below that, a wide table gets lbfgs
_USUAL_EVALUATIONS = 10_000
_WORK = 2.5e11  # multiply-adds of four algorithms on 1,000 rows of 8 inputs: half a minute on two cores
_GROWTH = 0.57  # of that work with the cells, so that 100,000 rows of 20 inputs take about five minutes
_GP_ROWS, _FOREST_ROWS = 400, 2_000  # above these, 30 fits would take longer than all the networks
_FEWEST_ROWS_FOR_TREES = 60  # on fewer, a smooth model wins
_DESIGN_ROWS, _DESIGN_INPUTS = 100, 8  # up to these, a table may be a designed experiment
_LEAVE_ONE_OUT_ROWS = 30  # up to these, every row is needed for training


@dataclass(frozen=True)
class Starter:
    """The settings of a first study. The values are those of a config's keys."""

    preparing: dict[str, Any]
    network: dict[str, Any]
    evaluations: int
    seeds: int
    second_order: bool  # can the table afford br and lm?
    references: list[str]
    decay: float | None = None  # of a further network, trained by lbfgs, which for classes often beats br


def starter_for(data: Dataset) -> Starter:
    """Choose the network, budget, seeds and reference models that suit the table's size and task."""
    seeds = 30 if data.rows <= 2_000 else 10 if data.rows <= 30_000 else 5
    rows = max(1, round(_TRAINING_SHARE * data.rows))
    work = _WORK * max(1.0, data.rows * data.input_width / 8_000) ** _GROWTH / (4 * seeds)  # of one run

    def affordable(hidden: int) -> tuple[float, float]:
        """Return a run's budget of evaluations with so many hidden units, and the steps of br that its time allows."""
        network = Network(data.input_width, (hidden,), data.output_width)
        evaluations = work / (rows * network.dim)
        step = normal_equations_price(network, rows) + inverse_price(network, rows) + 2
        steps = evaluations / step if network.dim <= limits.MATRIX_WEIGHTS.most else 0
        return min(evaluations, max(_STEPS * step, _USUAL_EVALUATIONS)), steps

    # br copes with more weights than rows, so the size follows what the rows could show and the time allows.
    wanted = int(np.clip(0.65 * data.rows**0.5, min(10, max(3, data.rows // 4)), 32))
    sizes = [size for size in range(wanted, min(wanted, _FEWEST_UNITS) - 1, -1) if affordable(size)[1] >= _FEWEST_STEPS]
    second_order = bool(sizes) and sizes[0] >= min(wanted / 3, data.output_width)
    network: dict[str, Any] = {"hidden": sizes[0] if second_order else wanted}
    if not second_order:
        network["decay"] = float(f"{(0.3 if data.kind == 'classification' else 0.1) / rows:.1g}")
    if data.kind == "classification":
        network["loss"] = "cross-entropy"
        network |= {"decisions": "balanced"} if DataSpec.of(data).has_rare_class else {}
    # Only the steps of br and lm are so dear that they need more than the usual budget.
    most = np.inf if second_order else _USUAL_EVALUATIONS
    evaluations = int(float(f"{np.clip(affordable(network['hidden'])[0], 500, most):.2g}"))
    decay = float(f"{1 / rows:.1g}") if second_order and data.kind == "classification" else None
    # The usual model of a mixture design is a quadratic in the shares themselves.
    is_mixture_design = data.rows <= _DESIGN_ROWS and _is_mixture(data)
    preparing = {"scale": "standard", "transform": "none" if is_mixture_design else "auto"}
    return Starter(preparing, network, evaluations, seeds, second_order, _references_for(data), decay)


def _is_mixture(data: Dataset) -> bool:
    """Return whether half the inputs, and three at least, are shares: they have a constant sum, and are no switches."""
    columns = (*data.inputs, *data.other_shares)
    ties = [] if data.layout.series else ties_among(columns)
    sums = (np.flatnonzero(tie.signs) for tie in ties if tie.signs.min() >= 0)
    shares = {k for terms in sums for k in terms if len(np.unique(columns[k].values)) > 2}
    return len(shares) >= max(3, len(columns) / 2)


def _references_for(data: Dataset) -> list[str]:
    """Return the simple standards that can win on such a table. The linear one costs nothing, and wins on spectra."""
    has_numbers, is_wide = data.kind == "regression", data.rows < 3 * data.input_width
    trees = "forest" if not has_numbers and data.rows <= _FOREST_ROWS else "boosting"
    suits = {
        "linear": True,
        "quadratic": has_numbers and data.rows <= _DESIGN_ROWS and data.input_width <= _DESIGN_INPUTS,
        "gp": has_numbers and data.rows <= _GP_ROWS and not is_wide,
        trees: data.rows >= _FEWEST_ROWS_FOR_TREES and not (is_wide and has_numbers),
    }
    return [name for name, can_win in suits.items() if can_win]


def split_for(data: Dataset, together: dict[str, Any], seeds: int) -> dict[str, Any]:
    """Return the keys of a split that tests every row equally often. `together` are those that keep rows together."""
    if _is_truth_table(data):
        return {"test": 0, "validation": 0}
    if data.fixed_test:
        choices: list[dict[str, Any]] = [{"validation": _VALIDATION}]
    elif data.rows <= _LEAVE_ONE_OUT_ROWS and not together:
        choices = [{"folds": data.rows, "validation": 0}]
    else:
        counts = [count for count in _FOLDS if seeds % count == 0]
        counts = [ROLLING_FOLDS] if together.get("by_time") or together.get("shuffle") is False else counts
        choices = [{"folds": count, "validation": _VALIDATION} for count in counts]
        if together.get("by_time"):  # rows of one date stay together, which can leave a small part empty
            choices += [{"test": 0.2, "validation": validation} for validation in (2 * _VALIDATION, 0)]
    for choice in choices:
        with suppress(UserError):
            Split.parse(choice | together).check(data)
            return choice | together
    arrangement = {key: value for key, value in together.items() if key != "folds"}
    return for_few_rows(data, Split.parse(arrangement).resolved(data)) | arrangement


def _is_truth_table(data: Dataset) -> bool:
    """Return whether the table gives a class to every combination of two-valued inputs, once each.

    There are then no other rows to generalise to.
    """
    if data.kind != "classification" or data.rows != 2 ** len(data.inputs):
        return False
    columns = [column.values.tolist() for column in data.inputs]
    return all(len(set(values)) == 2 for values in columns) and len(set(zip(*columns, strict=True))) == data.rows

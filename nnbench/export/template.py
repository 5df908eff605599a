"""The code of an exported Python module. python.py replaces this docstring, and what stands between the two marks."""

import re
import unicodedata
import warnings
from math import nan
from typing import Any

import numpy as np

# <model>
INPUTS: list[dict[str, Any]] = []
TABLE_WIDTH = 0
DECIMAL_MARK = "."
GAP_NUMBERS: list[float] = []
TARGETS: list[str] = []
CLASSES: list[str] = []
DECISION_WEIGHTS: list[float] = []
MESSAGES: dict[str, str] = {}
MEMBERS: list[dict[str, Any]] = []
# </model>


def predict(X: Any) -> np.ndarray:
    """A label or a number for each row; with several targets, an array (rows, targets)."""
    if CLASSES:
        return np.array(CLASSES, dtype=object)[(predict_proba(X) * DECISION_WEIGHTS).argmax(axis=1)]
    values = _read(X)
    estimates = np.median([_numbers(member, _outputs(member, values)) for member in MEMBERS], axis=0)
    return estimates[:, 0] if len(TARGETS) == 1 else estimates


def predict_proba(X: Any) -> np.ndarray:
    """An array (rows, classes)."""
    if not CLASSES:
        raise ValueError(MESSAGES["no_classes"])
    values = _read(X)
    total = np.zeros((len(values), len(CLASSES)))
    for member in MEMBERS:
        total[:, np.array(member["classes"]) - 1] += _probabilities(member, _outputs(member, values))
    return total / len(MEMBERS)


def _apply(steps: list[list[Any]], x: np.ndarray) -> np.ndarray:
    for step, *constants in steps:
        x = step(x, *constants)
    return x


def _outputs(member: dict[str, Any], values: np.ndarray) -> np.ndarray:
    signal = np.empty((len(values), len(member["inputs"])))
    for k, (column, steps) in enumerate(member["inputs"]):
        signal[:, k] = _apply(steps, values[:, column - 1])
    if "basis" in member:  # a model that is no network
        signal = {"products": _products, "bumps": _bumps, "leaves": _leaves}[member["basis"]](member, signal)
    for depth, units in enumerate(member["layers"], start=1):
        layer = np.reshape(units, (len(units), signal.shape[1] + 1))
        signal = signal @ layer[:, :-1].T + layer[:, -1]
        if depth < len(member["layers"]):
            signal = member["activation"](signal)
    return signal


def _products(member: dict[str, Any], inputs: np.ndarray) -> np.ndarray:
    """The terms of a polynomial. A linear term is a product with a column of ones."""
    factors = np.column_stack([inputs, np.ones(len(inputs))])
    return factors[:, member["first"].astype(int) - 1] * factors[:, member["second"].astype(int) - 1]


def _bumps(member: dict[str, Any], inputs: np.ndarray) -> np.ndarray:
    """A kernel's value at each of the model's points."""
    points = member["points"].reshape(-1, inputs.shape[1])
    squares = sum(((inputs[:, [k]] - points[:, k]) / length) ** 2 for k, length in enumerate(member["lengths"]))
    return member["kernel"](squares)


def _leaves(member: dict[str, Any], inputs: np.ndarray) -> np.ndarray:
    """The sum of the leaves that a row reaches. A leaf splits by input 0, and its `left` is its row of `leaves`."""
    splits_by, left, right = (member[key] - 1 for key in ("splits_by", "left", "right"))
    total = np.zeros((len(inputs), member["leaves"].shape[1]))
    for root in member["roots"] - 1:
        nodes = np.full(len(inputs), root)
        while len(rows := np.flatnonzero(splits_by[nodes] >= 0)):
            at = nodes[rows]
            nodes[rows] = np.where(inputs[rows, splits_by[at]] <= member["thresholds"][at], left[at], right[at])
        total += member["leaves"][left[nodes]]
    return total


def _numbers(member: dict[str, Any], outputs: np.ndarray) -> np.ndarray:
    return np.column_stack([_apply(steps, outputs[:, k]) for k, steps in enumerate(member["targets"])])


def _probabilities(member: dict[str, Any], outputs: np.ndarray) -> np.ndarray:
    if member["softmax"]:
        shares = np.exp(outputs - outputs.max(axis=1, keepdims=True))
    else:  # outputs trained by squared error are moved to the nearest probabilities
        falling = -np.sort(-outputs, axis=1)
        excess = (falling.cumsum(axis=1) - 1) / np.arange(1, outputs.shape[1] + 1)
        shares = np.maximum(outputs - excess.max(axis=1, keepdims=True), 0.0)
    if member["class_weights"]:
        shares = shares / member["class_weights"]
    return shares / shares.sum(axis=1, keepdims=True)


def _read(X: Any) -> np.ndarray:
    """(rows, inputs), with NaN for no value. A label becomes its place from 1, or 0 if training never saw it."""
    cells = _cells(X)
    values = np.empty(cells.shape)
    for k, column in enumerate(INPUTS):
        own = values[:, k] = np.array([_value(cell, column) for cell in cells[:, k]])
        doubts = {"missing": np.isnan(own)}
        if column["labelled"]:
            doubts["unseen"] = own == 0
        else:
            doubts["far"] = (own < column["far_below"]) | (own > column["far_above"])
        for doubt, rows in doubts.items():
            if rows.any():
                warnings.warn(MESSAGES[doubt].format(name=column["title"], detail=rows.sum()), stacklevel=3)
    return values


def _cells(X: Any) -> np.ndarray:
    """(rows, inputs), from a table of the inputs alone or of all the training table's columns."""
    if hasattr(X, "columns"):
        if X.shape[1] > TABLE_WIDTH:  # nnbench does not count the empty columns of a sheet
            X = X.loc[:, ~(X.columns.map(str).str.startswith("Unnamed: ") & X.isna().all().to_numpy())]
        named = not all(isinstance(header, (int, np.integer)) for header in X.columns)
        if named or all(column["name"] in map(str, X.columns) for column in INPUTS):
            X = X.iloc[:, [_place(column, list(X.columns)) for column in INPUTS]]
        X = X.astype(object).where(X.notna(), None)
    cells = np.asarray(X, dtype=object)
    if cells.ndim < 2:
        cells = cells.reshape((-1, 1) if len(INPUTS) == 1 else (1, -1))
    if cells.shape[1:] == (len(INPUTS),):
        return cells
    if cells.shape[1:] == (TABLE_WIDTH,):
        return cells[:, [column["position"] - 1 for column in INPUTS]]
    raise ValueError(MESSAGES["shape"].format(name=len(INPUTS), detail=cells.shape))


def _place(column: dict[str, Any], headers: list[Any]) -> int:
    """By name, whatever its blanks and line breaks. A header of several rows is a tuple."""
    if headers.count(column["name"]) == 1:
        return headers.index(column["name"])
    parts = [[str(part) for part in header] if isinstance(header, tuple) else [str(header)] for header in headers]
    for name in (column["name"], column["title"]):
        alike = [k for k, own in enumerate(parts) if _folded(name) in map(_folded, [*own, "".join(own)])]
        if len(alike) == 1:
            return alike[0]
    if len(headers) == TABLE_WIDTH and column["position"]:
        # pandas and nnbench each have their own way of naming a column whose header is empty, merged or repeated.
        own = re.sub(r"^Unnamed: \d+$|\.\d+$", "", parts[column["position"] - 1][0])
        if re.fullmatch((re.escape(_folded(own)) or ".+") + r"\d+", _folded(column["name"])):
            return column["position"] - 1
    raise ValueError(MESSAGES["no_column"].format(name=column["name"]))


def _value(cell: Any, column: dict[str, Any]) -> float:
    text = "" if cell is None else str(cell).strip()
    if isinstance(cell, (float, np.floating)):
        text = text.removesuffix(".0")
    if not text or text in column["gaps"]:
        return nan
    if text in column["labels"]:
        return column["labels"].index(text) + 1
    number = float(cell) if isinstance(cell, (int, float, np.number, np.bool_)) else _number(text)
    if number in GAP_NUMBERS:
        return nan
    if not column["labelled"]:
        if not np.isfinite(number):
            raise ValueError(MESSAGES["no_number"].format(name=column["title"], detail=text))
        return number
    alike = [
        code
        for code, (label, value) in enumerate(zip(column["labels"], column["values"], strict=True), start=1)
        if value == number or _folded(label) == _folded(text)
    ]
    return alike[0] if len(alike) == 1 else 0


def _number(text: str) -> float:
    """Text as the training table wrote numbers, such as 1,234.5, 45% or ¥40; else NaN."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-").strip("$€£¥ ")
    thousands, mark = ("[.' ]", ",") if DECIMAL_MARK == "," else ("[,' ]", r"\.")
    pattern = rf"([+-]?)(\d*|[1-9]\d{{0,2}}(?:{thousands}\d{{3}})+)(?:{mark}(\d*))?(?:[eE]([+-]?\d+))? ?(%?)"
    if not (match := re.fullmatch(pattern, text)) or not (match[2] or match[3]):
        return nan
    sign, whole, fraction, exponent, percent = match.groups("0")
    return float(f"{sign}{re.sub(thousands, '', whole)}.{fraction}e{int(exponent) - (2 if percent else 0)}")


def _folded(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split()).rstrip(".。").casefold() or text

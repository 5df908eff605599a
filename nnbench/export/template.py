"""A trained model, written by nnbench. It needs only NumPy.

`predict(X)` takes a row for each sample: an array, a list of rows, or a DataFrame, whose columns are found by name.
For classes, `predict_proba(X)` gives a column of probabilities for each of CLASSES.
None, NaN or an empty text is a missing value, and is filled as in training.
"""

import unicodedata
import warnings
from math import nan
from typing import Any

import numpy as np

# <model>
INPUTS: list[dict[str, Any]] = []
TARGETS: list[str] = []
CLASSES: list[str] = []
GAP_NUMBERS: list[float] = []
MEMBERS: list[dict[str, Any]] = []
# </model>


def predict(X: Any) -> np.ndarray:
    """A label or a number for each row; with several targets, an array (rows, targets)."""
    if CLASSES:
        return np.array(CLASSES, dtype=object)[predict_proba(X).argmax(axis=1)]
    values = _read(X)
    estimates = np.median([_numbers(member, _outputs(member, values)) for member in MEMBERS], axis=0)
    return estimates[:, 0] if len(TARGETS) == 1 else estimates


def predict_proba(X: Any) -> np.ndarray:
    """An array (rows, classes)."""
    if not CLASSES:
        raise ValueError("This model predicts numbers, so it has no probabilities. Use predict.")
    values = _read(X)
    total = np.zeros((len(values), len(CLASSES)))
    for member in MEMBERS:
        total[:, np.array(member["classes"]) - 1] += _probabilities(member, _outputs(member, values))
    return total / len(MEMBERS)


def _outputs(member: dict[str, Any], values: np.ndarray) -> np.ndarray:
    signal = np.empty((len(values), len(member["inputs"])))
    for k, (column, label, fill, power, shift, least, most, origin, gain, base) in enumerate(member["inputs"]):
        value = np.where(np.isnan(values[:, column - 1]), fill, values[:, column - 1])
        if label:
            value = 1.0 * (value == label)
        elif not np.isnan(power):
            value = np.clip(value + shift, least, most)
            value = value**power if power else np.log(value)
        signal[:, k] = (value - origin) * gain + base
    for depth, units in enumerate(member["layers"], start=1):
        layer = np.reshape(units, (len(units), signal.shape[1] + 1))
        signal = signal @ layer[:, :-1].T + layer[:, -1]
        if depth < len(member["layers"]):
            signal = _activate(member["activation"], signal)
    return signal


def _activate(activation: str, sums: np.ndarray) -> np.ndarray:
    if activation == "relu":
        return np.maximum(sums, 0.0)
    return np.tanh(sums) if activation == "tanh" else 0.5 + 0.5 * np.tanh(0.5 * sums)


def _numbers(member: dict[str, Any], outputs: np.ndarray) -> np.ndarray:
    for k, (*_, power, shift, least, most, origin, gain, base) in enumerate(member["targets"]):
        value = (outputs[:, k] - origin) * gain + base
        if not np.isnan(power):
            value = np.clip(value, least, most)
            value = np.maximum((value ** (1 / power) if power else np.exp(value)) - shift, 0.0)
        outputs[:, k] = value
    return outputs


def _probabilities(member: dict[str, Any], outputs: np.ndarray) -> np.ndarray:
    if member["softmax"]:
        powers = np.exp(outputs - outputs.max(axis=1, keepdims=True))
        return powers / powers.sum(axis=1, keepdims=True)
    # Outputs trained by squared error are moved to the nearest probabilities.
    falling = -np.sort(-outputs, axis=1)
    excess = (falling.cumsum(axis=1) - 1) / np.arange(1, outputs.shape[1] + 1)
    return np.maximum(outputs - excess.max(axis=1, keepdims=True), 0.0)


def _read(X: Any) -> np.ndarray:
    """(rows, inputs), with NaN for no value. A label becomes its place from 1, or 0 if training never saw it."""
    names = [column["name"] for column in INPUTS]
    if hasattr(X, "columns"):
        X = X.rename(columns=str)[names] if any(isinstance(name, str) for name in X.columns) else X
        X = X.astype(object).where(X.notna(), None)
    cells = np.asarray(X, dtype=object)
    if cells.ndim < 2:
        cells = cells.reshape((-1, 1) if len(names) == 1 else (1, -1))
    if cells.shape[1:] != (len(names),):
        raise ValueError(f"X has the shape {cells.shape}, but needs a row for each sample and the columns {names}.")
    values = np.empty(cells.shape)
    for k, column in enumerate(INPUTS):
        values[:, k] = [_value(cell, column) for cell in cells[:, k]]
        margin = (column["high"] - column["low"]) / 4
        for doubtful, what in (
            (np.isnan(values[:, k]), "is missing, and was filled,"),
            ((values[:, k] == 0) & column["labelled"], "has a label that training never saw"),
            ((values[:, k] < column["low"] - margin) | (values[:, k] > column["high"] + margin), "is far out of range"),
        ):
            if doubtful.any():
                warnings.warn(f"{column['name']!r} {what} in {doubtful.sum()} of the rows", stacklevel=3)
    return values


def _value(cell: Any, column: dict[str, Any]) -> float:
    text = "" if cell is None else str(cell).strip()
    if isinstance(cell, (float, np.floating)):
        text = text.removesuffix(".0")
    if not text or text in column["gaps"]:
        return nan
    if text in column["labels"]:
        return column["labels"].index(text) + 1
    try:
        number = float(cell)
    except (TypeError, ValueError):
        number = nan
    if number in GAP_NUMBERS:
        return nan
    if not column["labelled"]:
        if not np.isfinite(number):
            raise ValueError(f"{column['name']!r} holds {cell!r}, but needs a number, or None for no value.")
        return number
    alike = [
        code
        for code, (label, value) in enumerate(zip(column["labels"], column["values"], strict=True), start=1)
        if value == number or _folded(label) == _folded(text)
    ]
    return alike[0] if len(alike) == 1 else 0


def _folded(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split()).rstrip(".。").casefold() or text

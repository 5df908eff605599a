"""The scores that a study can be judged by, and how numbers are written."""

from dataclasses import dataclass
from math import isinf, isnan

_TITLES = {
    "loss": "MSE",
    "rmse": "RMSE",
    "pooled_rmse": "RMSE, pooled",
    "mae": "MAE",
    "mape": "MAPE",
    "r2": "R²",
    "f1": "macro F1",
    "r": "R",
}


@dataclass(frozen=True)
class Measure:
    name: str

    @property
    def higher_is_better(self) -> bool:
        return self.name.partition("_")[2] in ("r2", "accuracy", "balanced_accuracy", "f1", "auc")

    @property
    def sign(self) -> int:
        """Times this, lower is better."""
        return -1 if self.higher_is_better else 1

    @property
    def title(self) -> str:
        part, _, score = ("train_loss" if self.name == "loss" else self.name).partition("_")
        score, bracket, target = score.partition("[")
        title = f"{'training' if part == 'train' else part} {_TITLES.get(score, score)}"
        return f"{title} of {target[:-1]}" if bracket else title


def figure(value: float | None, digits: int = 4) -> str:
    """That many significant digits; an empty string for what is not defined."""
    if value is None or isnan(value):
        return ""
    if isinf(value):
        return "inf" if value > 0 else "-inf"
    if value == 0:
        return "0"
    if 10 ** (digits - 1) <= abs(value) < 1e9:
        return f"{value:,.0f}"
    if not 1e-3 <= abs(value) < 1e9:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        return f"{mantissa}e{int(exponent)}"
    return f"{value:#.{digits}g}".removesuffix(".")


def count(value: float | None) -> str:
    """A median of whole numbers."""
    return figure(value) if value is None or isnan(value) or isinf(value) else f"{value:,.1f}".removesuffix(".0")

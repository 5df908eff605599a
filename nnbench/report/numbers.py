"""These functions format the numbers of a report."""

from collections.abc import Iterable, Sequence
from math import floor, isfinite, isinf, isnan, log10, nan

from nnbench.data.scores import MAPE, Measure

_COMPARED_DIGITS = range(4, 11)


def figure(value: float | None, digits: int = 4) -> str:
    """Format a number with that many significant digits, or as an empty string if it is None or NaN.

    Below 1e9, the digits before the point are all kept.
    """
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
    """Format a median of whole numbers, with one decimal if it needs one."""
    return figure(value) if value is None or isnan(value) or isinf(value) else f"{value:,.1f}".removesuffix(".0")


def whole(value: float) -> str:
    """Format a number rounded to a whole one, with commas between the thousands."""
    return count(round(value, 0))


def mean_and_sd(mean: float, sd: float, unit: str = "") -> str:
    """Format "mean ± sd", or the mean alone if either is not finite.

    Both have as many decimals as three digits of the larger need, or one more if the deviation's first digit needs it.
    """
    if not isfinite(mean) or not isfinite(sd):
        return figure(mean) + (unit if isfinite(mean) else "")
    size = max(abs(mean), sd)
    sd = sd if sd > 1e-12 * size else 0.0
    if size and not 1e-3 <= size < 1e7:
        return f"{figure(mean, 3)} ± {figure(sd, 2)}{unit}"
    decimals = 2 - floor(log10(size)) if size else 0
    decimals = max(0, decimals, min(decimals + 1, -floor(log10(sd))) if sd else 0)
    return f"{round(mean, decimals) + 0.0:,.{decimals}f} ± {sd:,.{decimals}f}{unit}"


def hundredths(share: float) -> str:
    """Format a share in percent, without the % sign. A share just below 1 is never rounded to 100."""
    size = abs(100 * share)
    if 99.5 <= size < 100:
        return f"{100 * share:.1f}" if size < 99.95 else ">99.9" if share > 0 else "<-99.9"
    return f"{100 * share:,.0f}" if size >= 10 else f"{100 * share:.2g}" if size >= 0.001 else figure(100 * share, 2)


def p_value(p: float) -> str:
    """Format a p-value as "p = 0.012" or "p < 0.001". One just below 0.05 is never rounded up to it."""
    if 0.0495 <= p < 0.05:  # rounded, it would not look significant
        return "p < 0.05"
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def shown_score(measure: Measure, mean: float, sd: float = nan) -> str:
    """Format a score with its deviation, if it has one. The MAPE is given in percent."""
    return mean_and_sd(100 * mean, 100 * sd, "%") if measure == MAPE else mean_and_sd(mean, sd)


def compared_figure(measure: Measure, value: float, decided: Iterable[Sequence[float]]) -> str:
    """Format a score for a verdict, with a digit more than a table has. The MAPE is given in percent.

    `decided` holds the values of the pairs that have a winner. There are more digits if such a pair would read alike.
    """
    digits = max([_COMPARED_DIGITS[0], *(digits_apart(*pair) for pair in decided)])
    return figure(100 * value, digits) + "%" if measure == MAPE else figure(value, digits)


def digits_apart(first: float, second: float) -> int:
    """Return the fewest digits with which two compared figures read differently, or 0 if they always read alike."""
    return next((digits for digits in _COMPARED_DIGITS if figure(first, digits) != figure(second, digits)), 0)

"""Published figures against a bootstrap interval of ours."""

from decimal import Decimal

import numpy as np
import pandas as pd

from nnbench.analysis.frames import statistic
from nnbench.analysis.paired import ALPHA
from nnbench.analysis.stored import Entry, Problem, Study
from nnbench.analysis.target import STEPS, times_to_target
from nnbench.arrays import Floats

COLUMNS = ["dataset", "algorithm", "figure", "published", "ours", "low", "high", "verdict"]

FEWEST_RUNS = 5
_NEVER = 1e100  # stands for infinity while resampling


def claims_frame(study: Study) -> pd.DataFrame:
    """The verdict says how ours stands to the published figure: consistent, better or worse."""
    rows = [
        (problem.label, entry.label, name, text, *_judge(problem, entry, name, text))
        for problem, entry in study.entries()
        for name, text in entry.published.items()
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _judge(problem: Problem, entry: Entry, name: str, published: str) -> tuple[float, float, float, str]:
    sign = problem.measure.sign
    if name == "steps":
        values, name, better = times_to_target(entry, STEPS).clip(max=_NEVER), "median", 1
    elif name == "r":
        values, name, better = entry.values("train_r"), "median", -1
    else:
        values, better = entry.values(problem.measure.name), 1 if name == "variance" else sign
    if len(values) < FEWEST_RUNS:
        return np.nan, np.nan, np.nan, "too few runs"
    ours, low, high = (np.inf if x >= _NEVER / 2 else x for x in interval(values, name, sign))
    # 0.999 stands for anything that rounds to it; a bare 0 or 1 is a perfect score.
    figure, last_digit = float(published), 10.0 ** int(Decimal(published).as_tuple().exponent)
    slack = 0.0 if published in ("0", "1") else last_digit / 2
    if low - slack <= figure <= high + slack:
        return ours, low, high, "consistent"
    return ours, low, high, "better" if better * ours < better * figure else "worse"


def interval(values: Floats, name: str, sign: int) -> tuple[float, float, float]:
    """A statistic with its percentile interval."""
    from scipy.stats import bootstrap

    function = statistic(name, sign)
    resampled = bootstrap(
        (np.sort(values),), function, method="percentile", batch=500, rng=np.random.default_rng(0)
    ).bootstrap_distribution
    ours = float(function(values))
    low, high = np.quantile(resampled, [ALPHA / 2, 1 - ALPHA / 2], method="nearest")
    if name in ("best", "worst"):
        # No resample passes our own extreme, though another study's would half of the time: mirror the interval.
        inner = high if ours == values.min() else low
        low, high = sorted((inner, ours**2 / inner if sign > 0 and values.min() > 0 else 2 * ours - inner))
    return ours, float(low), float(high)

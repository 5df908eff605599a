"""Centre bias: how much worse an algorithm does when the optimum leaves the centre of the box (Kudela 2023)."""

from collections import defaultdict

import numpy as np
import pandas as pd

from nnbench.analysis.ranks import is_shifted, original
from nnbench.study.results import Problem

BIASED = 10  # a ratio above this

_LEAST_ERROR = 1e-8


def bias_frame(functions: list[Problem]) -> pd.DataFrame:
    """The geometric mean over the functions of shifted over unshifted error: of the mean errors, and of the medians."""
    errors: dict[tuple[str, object, str], dict[bool, np.ndarray]] = defaultdict(dict)
    for problem in functions:
        for entry in (entry for entry in problem.entries if entry.scored):
            own = entry.values("loss").clip(min=_LEAST_ERROR)
            twins = errors[entry.label, original(problem), str(entry.budget)]
            twins[is_shifted(problem)] = np.log([own.mean(), np.median(own)])
    gaps = defaultdict(list)
    for (label, _, _), twins in errors.items():
        if len(twins) == 2:
            gaps[label].append(twins[True] - twins[False])
    rows = [(label, *np.exp(np.mean(own, axis=0)), len(own)) for label, own in gaps.items()]
    return pd.DataFrame(rows, columns=["algorithm", "ratio", "median_ratio", "functions"])

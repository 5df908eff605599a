"""Finds numbers that stand for no value, such as -9999 or 8888."""

import re

import numpy as np

from nnbench.arrays import Floats

_LIKE_A_CODE = re.compile(r"-?([789])\1{2}[.]?\1[.]?\1*|-999|3276[67]|-32768|65535")
_LIKE_A_CODE_IF_REPEATED = re.compile(r"999|-?99[.]99?|-99")
_FAR = 5  # times the range of the other values
_FAR_IF_ORDINARY = 20  # times the size of the largest other value
_MOST_CODES = 4  # at each end of a column
_FEWEST_OTHERS, _FEWEST_DISTINCT, _REPEATED = 5, 20, 3


def suspect_codes(values: Floats) -> list[float]:
    """Return the values that lie far from all others in a column, and look like a code or come again and again.

    One code must not hide another, so each is measured against the values that are no such candidates.
    """
    values = values[~np.isnan(values)]
    if not len(values) or not any(_may_be_a_code(end, values) for end in (values.min(), values.max())):
        return []  # which spares most columns the sorting
    distinct, counts = np.unique(values, return_counts=True)
    ends = [*range(len(distinct))[:_MOST_CODES], *range(len(distinct))[-_MOST_CODES:]]
    spelt = np.zeros(len(distinct), bool)
    spelt[ends] = [_is_spelt_like_a_code(distinct[k], counts[k]) for k in ends]
    others = distinct[~spelt]
    if counts[~spelt].sum() < _FEWEST_OTHERS or len(others) < 2:
        return []
    inner = others[_MOST_CODES:-_MOST_CODES]
    ordinary = np.zeros(len(distinct), bool)
    if len(inner) >= _FEWEST_DISTINCT:
        rare = abs(distinct[~spelt & (counts < _REPEATED)]).max(initial=abs(inner).max())
        ordinary = (counts >= _REPEATED) & (abs(distinct) > _FAR_IF_ORDINARY * rare)
        others = distinct[~spelt & ~ordinary]
    distance = np.maximum(distinct - others[-1], others[0] - distinct)
    return distinct[ordinary | (spelt & (distance > _FAR * np.ptp(others)))].tolist()


def _may_be_a_code(value: float, values: Floats) -> bool:
    """Return whether a value other than 0 is spelt like a code for no value, or is repeated among `values`."""
    return bool(value) and (_is_spelt_like_a_code(value, 1) or int((values == value).sum()) >= _REPEATED)


def _is_spelt_like_a_code(value: float, count: int) -> bool:
    """Return whether the digits look like a code for no value, such as -999.

    Some spellings do so only if the value is repeated. `count` is how often it occurs.
    """
    digits = f"{value:.15g}"
    return bool(_LIKE_A_CODE.fullmatch(digits) or (count >= _REPEATED and _LIKE_A_CODE_IF_REPEATED.fullmatch(digits)))

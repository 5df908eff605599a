"""This module defines a paper's claim, and turns the tests that it rests on into a verdict."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nnbench.analysis.statistics.paired import ALPHA, sign_test
from nnbench.analysis.statistics.pairs import Pair

Verdict = Literal["holds", "in part", "no evidence", "does not hold"]


@dataclass(frozen=True)
class Claim:
    text: str
    published: str
    ours: str
    verdict: Verdict


def verdict_of(outcomes: Iterable[int]) -> Verdict:
    """Return the verdict from a claim's tests. An outcome is 1 for the claim, −1 against it, and else 0."""
    distinct = set(outcomes)
    if distinct == {1}:
        return "holds"
    if 1 in distinct:
        return "in part"
    return "does not hold" if -1 in distinct else "no evidence"


def outcome_for(label: str, pair: Pair) -> int:
    """Return 1 if this algorithm wins the test, −1 if it loses, and 0 if there is no winner."""
    return {label: 1, pair.rival(label): -1, "": 0}[pair.winner]


def outcome_by_signs(better: int, worse: int) -> int:
    """Return the outcome of the sign test, from the number of seeds on which the first method is better and worse."""
    return int(np.sign(better - worse)) if sign_test(better, worse) < ALPHA else 0

"""Computes the points of MATLAB's `sobolset` and `haltonset`, which Octave lacks."""

import warnings

import numpy as np

from nnbench.arrays import Floats


def points_of(question: str) -> Floats:
    """Return the points for a question: the sequence, its dimensions, its seed or -1, and each point's number."""
    from scipy.stats import qmc

    sequence, *words = question.split()
    dimensions, seed, *numbers = map(int, words)
    engine = (qmc.Sobol if sequence == "sobol" else qmc.Halton)(dimensions, scramble=seed >= 0, seed=max(seed, 0))
    if sequence == "sobol":
        # SciPy lists the points in the order of the Gray code, and MATLAB in the standard order.
        numbers = [_place_in_gray_code(number) for number in numbers]
    with warnings.catch_warnings(action="ignore"):  # SciPy advises a count that is a power of two
        return np.asarray(engine.random(max(numbers, default=0) + 1))[numbers]


def _place_in_gray_code(number: int) -> int:
    """Return the index at which `number` stands in the sequence of Gray codes."""
    place = 0
    while number:
        place, number = place ^ number, number >> 1
    return place

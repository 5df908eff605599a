"""A small, seeded part of benchmarks/claims.py: what the starter claims holds on fresh rows."""

import numpy as np
import pytest

from benchmarks.claims import STRUCTURES, Traits, judged, loses_random_split, tables
from benchmarks.starter_runs import run_starter


def quickly(*arguments, added_keys=None):
    """Run the starter's split and preparation, with one cheap method that can learn rows by heart."""
    return run_starter(*arguments, added_keys=added_keys, run_options=["--set", "algorithms=[gp]", "--seeds", "10"])


@pytest.mark.parametrize("structure", STRUCTURES)
def test_the_claimed_error_and_the_interval_hold(structure):
    found = [judged(Traits(structure, 90, "numbers"), draw, quickly) for draw in range(2)]
    assert 0.75 < np.median([each["claim"] for each in found]) < 1.33
    assert 0.8 < np.mean([each["covered"] for each in found]) < 0.99


def test_independent_tables_keep_their_random_split():
    traits = [Traits("independent", rows, target) for rows in (15, 60, 150) for target in ("skewed", "classes")]
    assert sum(loses_random_split(tables(each, draw)[0]) for each in traits for draw in range(5)) <= 1

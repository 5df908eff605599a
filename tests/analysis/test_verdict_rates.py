"""A small, seeded part of benchmarks/verdicts.py: real training on fresh tables whose true differences are known."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks import verdicts
from benchmarks.verdicts import NULL, RANDOM, SIX, Design, corrected_t, crossed, plain_t, rates, simulate
from nnbench.data.split import Split

ONE_SPLIT = {"by_time": True, "test": 0.15}


def test_the_luck_of_the_table_makes_winners_for_the_plain_t_test_but_not_for_the_crossed_one():
    tables = simulate(replace(NULL, tables={30: 20}), RANDOM)
    assert rates(tables, 30, crossed)[1].mean() <= 0.05
    assert rates(tables, 30, plain_t)[1].mean() > 0.2


def test_true_differences_are_found_that_the_corrected_t_test_overlooks():
    tables = simulate(replace(SIX, algorithms=("rprop", "pso", "ga"), evaluations=200, tables={30: 5}), RANDOM)
    found, missed = rates(tables, 30, crossed).mean(axis=1)
    assert found >= 0.35 and missed <= 0.1
    assert found > rates(tables, 30, corrected_t)[0].mean()


def test_days_that_are_alike_make_false_winners_unless_they_share_a_block(monkeypatch):
    def false_winners():
        tables = simulate(replace(NULL, tables={10: 80}), Design("dated", ONE_SPLIT, alike=0.9))
        return rates(tables, 10, crossed)[1].mean()

    assert false_winners() <= 0.1
    monkeypatch.setattr(Split, "blocks", lambda self, data: np.arange(data.rows))
    assert false_winners() > 0.25


@pytest.mark.parametrize(("alike", "fewest", "most"), [(0.0, 12, 12), (0.97, 3, 5)])
def test_test_rows_in_time_form_equal_stretches_which_are_longer_where_days_are_alike(alike, fewest, most):
    data = verdicts.draw_table(Design("dated", {"by_time": True}, alike=alike), 400, 0)
    split = Split.parse(ONE_SPLIT).resolved(data)
    blocks = split.blocks(data)[split.rows(data, 0).test]
    sizes = np.bincount(blocks)
    assert (np.diff(blocks) <= 0).all() and fewest <= len(sizes) <= most and np.ptp(sizes) <= 1

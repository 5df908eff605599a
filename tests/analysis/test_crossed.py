"""The test that keeps the luck of the search apart from the luck of the table."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from nnbench.analysis.statistics import paired


def crossed(of_rows, tested, luck=0.0, test_share=0.2):
    """`of_rows` is each row's difference in loss, `tested` is (seeds, test rows), and `luck` is each search's."""
    gaps = of_rows[tested]
    shares = (gaps - gaps.mean(axis=1, keepdims=True)) / tested.shape[1]
    run = np.repeat(np.arange(len(tested)), tested.shape[1])
    return paired.crossed(
        gaps.mean(axis=1) + luck, test_share, run, tested.ravel(), np.ones(tested.size, int), shares.ravel()
    )


def random_splits(rng, seeds, rows=100, test=15):
    return rng.permuted(np.tile(np.arange(rows), (seeds, 1)), axis=1)[:, :test]


def test_two_deterministic_methods_on_one_test_set_get_the_t_test_of_its_rows_and_the_luck_of_training():
    gaps = np.array([1.0, 2, 3, 6, -1, 4])
    result = crossed(gaps, np.tile(np.arange(6), (30, 1)))
    t = stats.ttest_1samp(gaps, 0).statistic / np.sqrt(2.5)
    assert (result.p, result.seed_variance) == approx((2 * stats.t.sf(t, 5), 0))


def test_leave_one_out_is_not_made_surer_by_further_rounds():
    gaps = np.random.default_rng(0).normal(0.3, 1, 12)
    result = crossed(gaps, np.tile(np.arange(12), 50)[:, None])
    assert result.row_variance == approx(2.5 * stats.sem(gaps) ** 2)


@pytest.mark.parametrize("seeds", [10, 300])
def test_the_luck_of_the_table_seldom_makes_a_winner(seeds):
    rng = np.random.default_rng(0)
    results = [crossed(rng.normal(size=100), random_splits(rng, seeds), rng.normal(0, 0.1, seeds)) for _ in range(200)]
    assert np.mean([result.p < 0.05 for result in results]) <= 0.05


def test_more_seeds_average_out_the_luck_of_the_search_as_the_corrected_t_cannot():
    rng = np.random.default_rng(0)
    gaps, tested, luck = rng.normal(1, 0.5, 100), random_splits(rng, 100), rng.normal(0, 2, 100)
    assert crossed(gaps, tested, luck).p < 0.01
    assert paired.corrected_t(gaps[tested].mean(axis=1) + luck, 15 / 70).p > 0.1


def test_no_difference_one_seed_or_one_block_is_no_evidence():
    assert crossed(np.zeros(9), np.tile(np.arange(9), (30, 1))).p == 1
    assert crossed(np.arange(9.0), np.arange(9)[None]).p == 1
    assert crossed(np.ones(1), np.zeros((30, 1), int), np.linspace(0, 0.1, 30)).p == 1


def test_many_test_rows_do_not_remove_the_luck_of_few_training_rows():
    gaps = np.random.default_rng(0).normal(0, 1, 500)
    result = crossed(gaps, np.tile(np.arange(500), (30, 1)), test_share=500 / 100)
    assert result.row_variance == approx(gaps.var(ddof=1) * (1 / 500 + 1.5 / 100))


def test_few_seeds_find_a_difference_that_hundreds_of_rows_agree_on():
    gaps = np.random.default_rng(0).normal(1, 2, 300)
    assert crossed(gaps, np.arange(300).reshape(5, 60)).p < 1e-4


def test_the_luck_of_the_search_seldom_makes_a_winner():
    rng = np.random.default_rng(0)
    results = [crossed(np.zeros(100), random_splits(rng, 30), rng.normal(size=30)) for _ in range(2000)]
    assert np.mean([result.p < 0.05 for result in results]) <= 0.06  # 5%, and two standard errors

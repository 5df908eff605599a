"""The tests of two methods have the direction and the interval that SciPy, or a sum by hand, gives."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from nnbench.analysis.statistics import paired
from nnbench.analysis.statistics.paired import PairedTest

Z = stats.norm.ppf(0.975)
either_sign = pytest.mark.parametrize("sign", [1, -1])


def assert_ends_are_where_the_test_turns(result, p_at):
    assert p_at(result.low - 1e-9) < 0.05 <= p_at(result.low + 1e-9)
    assert p_at(result.high + 1e-9) < 0.05 <= p_at(result.high - 1e-9)
    assert result.low < result.high
    assert result.seed_variance == approx(((result.high - result.low) / 2 / Z) ** 2)


def test_the_ranks_of_zeros_are_shared_between_the_two_sides():
    assert paired.signed_ranks(np.array([0.0, 0, -1, 2, 3])) == (4 + 5 + 1.5, 3 + 1.5)


@either_sign
@pytest.mark.parametrize("count", [8, 21, 60])
def test_the_signed_rank_interval_holds_the_shifts_that_the_test_does_not_reject(sign, count):
    gaps = sign * np.random.default_rng(0).normal(0.4, 1, count)
    result = paired.wilcoxon(gaps)
    assert result.p == approx(stats.wilcoxon(gaps).pvalue)
    assert np.sign(result.direction) == sign
    assert result.difference == approx(np.median(np.add.outer(gaps, gaps)[np.triu_indices(count)]) / 2)
    assert_ends_are_where_the_test_turns(
        result, lambda shift: stats.wilcoxon(gaps - shift, correction=True, method="approx").pvalue
    )


@either_sign
def test_six_seeds_that_agree_are_the_fewest_with_an_interval(sign):
    gaps = sign * np.array([1.0, 2, 2, 4, 8, 16])
    six, five = paired.wilcoxon(gaps), paired.wilcoxon(gaps[:5])
    assert (six.p, six.low, six.high) == approx((2 / 64, gaps.min(), gaps.max()))
    assert five.p == approx(2 / 32)
    assert np.isnan([five.low, five.high]).all()


@either_sign
def test_the_rank_sum_interval_holds_the_shifts_that_the_test_does_not_reject(sign):
    first, second = np.random.default_rng(0).normal([[sign], [0]], 1, (2, 12))
    result = paired.rank_sum(first, second)
    test = stats.mannwhitneyu(first, second)
    assert (result.p, result.direction) == approx((test.pvalue, test.statistic / 144 - 0.5))
    assert result.difference == approx(np.median(first[:, None] - second))
    assert_ends_are_where_the_test_turns(result, lambda shift: stats.mannwhitneyu(first - shift, second).pvalue)


@either_sign
def test_without_test_rows_the_corrected_t_is_students(sign):
    gaps = sign * np.array([1.0, 2, 3, 6])
    result, student = paired.corrected_t(gaps, 0.0), stats.ttest_1samp(gaps, 0)
    assert (result.p, result.low, result.high) == approx((student.pvalue, *student.confidence_interval()))
    assert result.direction == result.difference == sign * 3


@either_sign
def test_equal_differences_count_as_signs_that_agree(sign):
    result = paired.corrected_t(np.full(6, sign * 0.5), 0.25)
    assert (result.p, result.direction) == (stats.binomtest(6, 6).pvalue, sign * 0.5)


@either_sign
def test_the_crossed_test_of_three_seeds_on_two_blocks_by_hand(sign):
    gaps = sign * np.array([[0.0, 4], [3, 9], [6, 8]])  # a seed's difference is the mean of its two blocks
    shares = (gaps - gaps.mean(axis=1, keepdims=True)).ravel() / 2
    run, block = np.repeat([0, 1, 2], 2), np.tile([0, 1], 3)
    result = paired.crossed(gaps.mean(axis=1), 0.2, run, block, np.full(6, 3), shares)
    # The mean is 5. The blocks' means are 3 and 7, the seeds' are 2, 6 and 7, and the cells' squares add up to 56.
    by_blocks, by_seeds, by_cells = stats.sem([3, 7]) ** 2, stats.sem([2, 6, 7]) ** 2, 2 * 56 / 36
    agreed = (by_blocks - by_cells) * 3 / 2
    of_seeds, of_rows = by_seeds - by_cells / 2, by_blocks + 1.5 * agreed
    assert (result.seed_variance, result.row_variance) == approx((of_seeds, of_rows))
    assert (result.lasting_variance, result.passing_variance) == approx((2.5 * agreed, of_seeds + by_blocks - agreed))
    freedom = (of_seeds + of_rows) ** 2 / (of_seeds**2 / 2 + of_rows**2)
    assert (result.low, result.high) == approx(stats.t.interval(0.95, freedom, sign * 5, (of_seeds + of_rows) ** 0.5))


@pytest.mark.parametrize(("wins", "losses"), [(9, 1), (1, 9), (4, 4), (0, 6)])
def test_the_sign_test_is_the_binomial_test(wins, losses):
    assert paired.sign_test(wins, losses) == approx(stats.binomtest(wins, wins + losses).pvalue)


def twice_binomial(wins, losses):
    return min(1, 2 * stats.binomtest(wins, wins + losses).pvalue)


@either_sign
@pytest.mark.parametrize(
    ("p", "won", "lost", "failures", "expected", "by_failures"),
    [
        (0.001, 12, 2, (2, 2), 0.001, False),  # equal failures change nothing
        (0.001, 9, 4, (0, 1), 0.002, False),  # the steadier one also scores better
        (0.001, 12, 1, (3, 1), twice_binomial(13, 4), False),  # its failures count as lost seeds
        (0.04, 20, 0, (1, 0), 0.08, False),  # and never make a lead surer
        (0.001, 6, 0, (12, 1), twice_binomial(1, 12), True),  # it loses most seeds, by failing
        (0.001, 9, 0, (9, 0), 1, False),  # as many seeds are won as lost
    ],
)
def test_failures_weaken_or_overturn_the_lead_in_the_scores(sign, p, won, lost, failures, expected, by_failures):
    """The figures are those of the method that scores better, which is the first if `sign` is 1."""
    gaps = sign * np.repeat([-1.0, 1.0], [won, lost])
    result = paired.with_failures(PairedTest(p, -sign, -sign), gaps, *failures[::sign])
    assert (result.p, result.by_failures) == (approx(expected), by_failures)
    assert result.direction == (sign if by_failures else -sign)


@pytest.mark.parametrize("difference", [0.3, -0.3, 0.05, -0.05])
def test_the_seeds_to_decide_give_a_winner_or_an_interval_within_the_margin_four_times_in_five(difference):
    p = 2 * stats.norm.sf(abs(difference) / 0.043**0.5)
    result = PairedTest(p, difference, difference, seed_variance=0.04, row_variance=0.003, lasting_variance=0.001)
    seeds = paired.seeds_to_decide(result, 30, margin=0.25, tests=3)
    error, size = np.sqrt(0.001 + 0.042 * 30 / seeds), abs(difference)
    of_winner = stats.norm.cdf(size / error - stats.norm.isf(0.025 / 3))
    of_equality = stats.norm.cdf((0.25 - size) / error - Z)
    assert max(of_winner, of_equality) == approx(0.8)


def test_no_number_of_seeds_decides_what_the_luck_of_the_table_hides():
    result = PairedTest(0.5, 0.1, 0.1, seed_variance=0.01, row_variance=0.04, lasting_variance=0.04)
    assert paired.seeds_to_decide(result, 30, margin=0.02, tests=1) == np.inf


@either_sign
def test_the_rank_sum_test_sees_a_difference_although_one_side_never_varies(sign):
    samples = (np.zeros(6), np.arange(1.0, 7))[::sign]
    result = paired.rank_sum(*samples)
    assert (result.p, result.direction) == approx((stats.mannwhitneyu(*samples).pvalue, -sign / 2))


def test_a12_is_the_share_of_pairs_in_which_the_first_is_higher():
    assert paired.a12(np.array([2.0, 5]), np.array([1.0, 2, 3, 9])) == (1.5 + 3) / 8


def test_blocks_that_all_agree_count_as_no_more_signs_than_there_are_blocks():
    run, block = np.repeat(np.arange(30), 3), np.tile(np.arange(3), 30)
    assert paired.crossed(np.ones(30), 0.2, run, block, np.full(90, 2), np.zeros(90)).p == 2 / 2**3


def test_one_block_is_no_evidence_however_many_seeds_agree():
    gaps, ones = np.linspace(1, 1.1, 30), np.ones(30, int)
    assert paired.crossed(gaps, 0.2, np.arange(30), ones, ones, np.zeros(30)).p == 1


@pytest.mark.parametrize(("rows", "has_winner"), [(2, False), (3, True)])
def test_equal_differences_on_fewer_than_six_rows_make_no_winner(rows, has_winner):
    run, block, shares = np.repeat([0, 1, 2], 2), np.tile([0, 1], 3), np.tile([1e-6, -1e-6], 3)
    assert (paired.crossed(np.ones(3), 0.2, run, block, np.full(6, rows), shares).p < 0.05) == has_winner

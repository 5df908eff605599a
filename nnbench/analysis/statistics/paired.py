"""These functions test the differences between two methods. A negative difference favours the first of the two."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nnbench.arrays import Floats, Indices

ALPHA = 0.05

_REPEATS = 1.5  # a block must be tested this often on average, to tell its own part from the runs' noise
_FEWEST_TESTED_ROWS = 6  # fewer agree in sign by chance too often, however equal their differences are
# These two rest on the simulation in benchmarks/verdicts.py.
_TRAINING_LUCK = 1.5  # the luck of the training rows, in units of that of the test rows
_COUNTED_TWICE = 0.5  # the share of the noise of single runs on single blocks that is taken off the seeds' variance
_MOST_EXACT, _MOST_EXACT_WITH_TIES = 50, 13  # pairs; as in SciPy, whose exact tests take far longer
_MOST_WALSH = 2_000  # above this many pairs, an even sample of them gives the interval


@dataclass(frozen=True)
class PairedTest:
    """The result of one test: its p-value, and the estimated difference with its interval."""

    p: float
    direction: float  # its sign says who is ahead
    difference: float
    low: float = np.nan
    high: float = np.nan
    by_failures: bool = False
    lacks_rows: bool = False  # the seeds were enough for a test, but the tested rows were not
    seed_variance: float = np.nan  # of the difference, from the scatter between seeds
    row_variance: float = 0.0  # from which rows the table holds
    lasting_variance: float = 0.0  # the part of that which no number of seeds would remove

    @property
    def passing_variance(self) -> float:
        """Return the part of the variance that more seeds would remove."""
        return self.seed_variance + self.row_variance - self.lasting_variance


def _ranks(values: Floats) -> Floats:
    """Rank the values, with mean ranks for ties. It uses pandas: scipy.stats loads slower than a short study runs."""
    return pd.Series(values).rank().to_numpy()


def signed_ranks(differences: Floats) -> tuple[float, float]:
    """Return the rank sums R+ and R−, with the ranks of zeros split between them (Demšar 2006)."""
    ranks = _ranks(np.abs(differences))
    zeros = ranks[differences == 0].sum() / 2
    return ranks[differences > 0].sum() + zeros, ranks[differences < 0].sum() + zeros


def wilcoxon(differences: Floats) -> PairedTest:
    """Return Wilcoxon's signed-rank test, with the Hodges-Lehmann difference and its interval."""
    from scipy import special

    if not differences.any():
        return PairedTest(1.0, 0.0, 0.0, 0.0, 0.0)
    plus, minus = signed_ranks(differences)
    sizes = np.abs(differences)
    untied = sizes.all() and len(np.unique(sizes)) == len(sizes)
    if len(sizes) <= (_MOST_EXACT if untied else _MOST_EXACT_WITH_TIES):
        chances = np.ones(1)  # of each sum of the positive ranks, in halves
        for halves in (2 * _ranks(sizes)[sizes > 0]).astype(int):
            chances = (np.append(chances, np.zeros(halves)) + np.append(np.zeros(halves), chances)) / 2
        p = min(1.0, float(chances[abs(2 * np.arange(len(chances)) - len(chances) + 1) >= 2 * abs(plus - minus)].sum()))
    else:
        from scipy import stats

        p = float(stats.wilcoxon(differences, zero_method="zsplit").pvalue)
    some = np.sort(differences)[:: -(-len(differences) // _MOST_WALSH)]
    n = len(some)
    walsh = np.concatenate([some[k] / 2 + some[k:] / 2 for k in range(n)])
    walsh.sort()
    cut = int(n * (n + 1) / 4 - 0.5 + special.ndtri(ALPHA / 2) * np.sqrt(n * (n + 1) * (2 * n + 1) / 24))
    interval = (walsh[max(cut, 0)], walsh[-1 - max(cut, 0)]) if n >= 6 else (np.nan, np.nan)
    variance = ((interval[1] - interval[0]) / (2 * special.ndtri(ALPHA / 2))) ** 2
    median = (walsh[(len(walsh) - 1) // 2] + walsh[len(walsh) // 2]) / 2
    return PairedTest(p, plus - minus, float(median), interval[0], interval[1], seed_variance=variance)


def rank_sum(first: Floats, second: Floats) -> PairedTest:
    """Return Wilcoxon's test of unpaired runs, with the Hodges-Lehmann difference and its interval.

    It is the test of MATLAB's `ranksum`.
    """
    from scipy import special, stats

    if not np.ptp(np.append(first, second)):
        return PairedTest(1.0, 0.0, 0.0, 0.0, 0.0)
    test = stats.mannwhitneyu(first, second)
    first, second = (np.sort(each)[:: -(-len(each) // _MOST_WALSH)] for each in (first, second))
    gaps, n = np.sort(np.subtract.outer(first, second), axis=None), len(first)
    cut = int(n * n / 2 - 0.5 + special.ndtri(ALPHA / 2) * np.sqrt(n * n * (2 * n + 1) / 12))
    low, high = (gaps[cut], gaps[-1 - cut]) if cut >= 0 else (np.nan, np.nan)
    variance = ((high - low) / (2 * special.ndtri(ALPHA / 2))) ** 2
    direction = a12(first, second) - 0.5
    return PairedTest(float(test.pvalue), direction, float(np.median(gaps)), low, high, seed_variance=variance)


def corrected_t(differences: Floats, test_share: float) -> PairedTest:
    """Return the corrected resampled t-test (Nadeau and Bengio 2003). `test_share` is test rows over training rows."""
    variance = _sample_variance(differences)
    return _t_test(differences, variance / len(differences), test_share * variance, len(differences) - 1)


def crossed(
    differences: Floats, test_share: float, run: Indices, block: Indices, rows: Indices, shares: Floats
) -> PairedTest:
    """Return a t-test that keeps the luck of the search apart from the luck of the table (after Owen 2007).

    `differences` has a value for each seed, and `test_share` is test rows over training rows. The others have a value
    for each block of each seed's test rows: the index of the seed, the block's number, its rows, and its share of that
    seed's difference, centred within the seed.
    """
    seeds = len(differences)
    # A run with one test block has no scatter within it: its whole distance from the mean is that block's.
    between = rows / np.bincount(run, rows)[run] * (differences - differences.mean())[run]
    parts = (shares + between) / seeds
    of_blocks = np.bincount(np.unique(block, return_inverse=True)[1], parts)
    blocks, repeats = len(of_blocks), len(parts) / len(of_blocks)
    tested_rows = sum(dict(zip(block.tolist(), rows.tolist(), strict=True)).values())
    if min(seeds, blocks) < 2 or tested_rows < _FEWEST_TESTED_ROWS:
        return replace(_t_test(differences, 0.0, 0.0, 0), lacks_rows=seeds > 1)
    by_blocks, by_cells = (blocks / (blocks - 1) * float(each @ each) for each in (of_blocks, parts))
    # What different runs agree on about a block stays; each run's own noise averages out.
    agreed = by_blocks
    if repeats >= _REPEATS:
        agreed = min(by_blocks, max(by_blocks - by_cells, 0.0) * repeats / (repeats - 1))
    of_training = _TRAINING_LUCK * max(1.0, test_share) * agreed
    of_seeds = max(_sample_variance(differences) / seeds - _COUNTED_TWICE * by_cells, 0.0)
    of_rows = by_blocks + of_training
    # Satterthwaite's degrees of freedom: the part that is larger has the greater say.
    spread = of_seeds**2 / (seeds - 1) + of_rows**2 / (blocks - 1)
    freedom = (of_seeds + of_rows) ** 2 / spread if spread else min(seeds, blocks) - 1
    return replace(_t_test(differences, of_seeds, of_rows, freedom), lasting_variance=agreed + of_training)


def _sample_variance(differences: Floats) -> float:
    """Return the sample variance, or 0 for a single value."""
    return float(differences.var(ddof=1)) if len(differences) > 1 else 0.0


def _t_test(differences: Floats, seed_variance: float, row_variance: float, degrees_of_freedom: float) -> PairedTest:
    """Return the t-test of the mean difference, whose variance is the sum of the two given ones."""
    from scipy.special import stdtr, stdtrit

    mean, standard_error = float(differences.mean()), np.sqrt(seed_variance + row_variance)
    if not degrees_of_freedom:
        return PairedTest(1.0, mean, mean)
    if standard_error <= 1e-9 * abs(mean):
        # Without variance t is not defined; all that the runs show is that their signs agree.
        return PairedTest(2.0**-degrees_of_freedom, mean, mean) if mean else PairedTest(1.0, 0.0, 0.0, 0.0, 0.0)
    p, half_width = (
        float(2 * stdtr(degrees_of_freedom, -abs(mean) / standard_error)),
        stdtrit(degrees_of_freedom, 1 - ALPHA / 2) * standard_error,
    )
    return PairedTest(
        p,
        mean,
        mean,
        mean - half_width,
        mean + half_width,
        seed_variance=seed_variance,
        row_variance=row_variance,
        lasting_variance=row_variance,
    )


def sign_test(wins: int, losses: int) -> float:
    """Return the two-sided p-value of the sign test."""
    from scipy.stats import binom

    return min(1.0, 2 * float(binom.cdf(min(wins, losses), wins + losses, 0.5)))


def with_failures(scored: PairedTest, differences: Floats, first_alone: int, second_alone: int) -> PairedTest:
    """Return the test `scored`, adjusted for the seeds on which just one of the two methods failed.

    `scored` and `differences` are of the seeds on which both succeeded. `first_alone` and `second_alone` count the
    seeds on which only that method failed.

    Scores or failures may show a difference, each at half the level. With a failure as a lost seed, whoever wins by
    failures must be ahead on most seeds, and whoever wins despite them must be significantly so.
    """
    if first_alone == second_alone:
        return scored
    won, lost = int((differences < 0).sum()) + second_alone, int((differences > 0).sum()) + first_alone
    ahead, steadier = np.sign(lost - won), np.sign(first_alone - second_alone)
    by_score = scored.p
    if np.sign(scored.direction) != steadier:
        by_score = max(by_score, sign_test(won, lost)) if ahead == -steadier else 1.0
    by_failures = sign_test(first_alone, second_alone) if ahead == steadier else 1.0
    if by_failures < by_score:
        return replace(scored, p=min(1.0, 2 * by_failures), direction=float(steadier), by_failures=True)
    return replace(scored, p=min(1.0, 2 * by_score))


def seeds_to_decide(result: PairedTest, seeds: int, margin: float, tests: int) -> float:
    """Estimate how many seeds would give a winner, or an interval within the margin, four times in five.

    `result` came from `seeds` seeds, and is one of `tests` that are corrected together. The estimate may be infinite.
    """
    from scipy.special import ndtri

    size, power = abs(result.difference), ndtri(0.8)
    variance = result.passing_variance + result.lasting_variance
    lasting = result.lasting_variance / variance if variance > 0 else 0.0
    # Each is the share of today's standard error that would do. A test of ranks shows its trend only in its p-value.
    to_win = -ndtri(result.p / 2) / (power - ndtri(ALPHA / 2 / tests))
    to_tie = (margin - size) / (power - ndtri(ALPHA / 2)) / np.sqrt(variance) if variance > 0 else 0.0
    room = max(to_win, to_tie) ** 2 - lasting
    return float(seeds * (1 - lasting) / room) if room > 0 else np.inf


def holm(p: Floats) -> Floats:
    """Return the p-values with Holm's correction, in their given order."""
    order = np.argsort(p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1.0)
    return adjusted


def a12(first: Floats, second: Floats) -> float:
    """Return the chance that a value of the first sample exceeds one of the second (Vargha and Delaney 2000).

    Ties count half.
    """
    ordered = np.sort(second)
    below = ordered.searchsorted(first, "left") + ordered.searchsorted(first, "right")
    return float(below.mean() / 2 / len(second))

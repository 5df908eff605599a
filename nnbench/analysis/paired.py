"""Tests of paired differences. A negative difference favours the first of the two."""

from dataclasses import dataclass, replace

import numpy as np

from nnbench.arrays import Floats, Indices

ALPHA = 0.05

_TRAINING_TOO = 2  # each row is also a training row; the factor rests on simulation, not on a proof
_MOST_ENUMERATED = 13  # as in SciPy, whose general permutation test takes far longer
_MOST_WALSH = 2_000  # above this many pairs, an even sample of them gives the interval


@dataclass(frozen=True)
class PairedTest:
    p: float
    direction: float  # its sign says who is ahead
    difference: float
    low: float = np.nan
    high: float = np.nan
    by_failures: bool = False
    seed_variance: float = np.nan  # the part of the difference's variance that more seeds would remove
    row_variance: float = 0.0  # and the part that only more rows would


def signed_ranks(differences: Floats) -> tuple[float, float]:
    """R+ and R−, with the ranks of zeros split between them (Demšar 2006)."""
    from scipy.stats import rankdata

    ranks = rankdata(np.abs(differences))
    zeros = ranks[differences == 0].sum() / 2
    return ranks[differences > 0].sum() + zeros, ranks[differences < 0].sum() + zeros


def wilcoxon(differences: Floats) -> PairedTest:
    """Signed ranks, with the Hodges-Lehmann difference and its interval."""
    from scipy import stats

    if not differences.any():
        return PairedTest(1.0, 0.0, 0.0, 0.0, 0.0)
    plus, minus = signed_ranks(differences)
    if len(differences) <= _MOST_ENUMERATED:
        ranks = stats.rankdata(np.abs(differences))[differences != 0]
        signs = (np.arange(2 ** len(ranks))[:, None] >> np.arange(len(ranks))) % 2 * 2 - 1
        p = float((np.abs(signs @ ranks) >= abs(plus - minus)).mean())
    else:
        p = float(stats.wilcoxon(differences, zero_method="zsplit").pvalue)
    some = np.sort(differences)[:: -(-len(differences) // _MOST_WALSH)]
    n = len(some)
    walsh = np.sort(np.add.outer(some, some)[np.triu_indices(n)] / 2)
    cut = int(n * (n + 1) / 4 - 0.5 + stats.norm.ppf(ALPHA / 2) * np.sqrt(n * (n + 1) * (2 * n + 1) / 24))
    interval = (walsh[max(cut, 0)], walsh[-1 - max(cut, 0)]) if n >= 6 else (np.nan, np.nan)
    return PairedTest(p, plus - minus, float(np.median(walsh)), *interval)


def corrected_t(differences: Floats, test_share: float) -> PairedTest:
    """Nadeau and Bengio 2003. `test_share` is test rows over training rows."""
    scatter = _scatter(differences)
    return _student(differences, scatter / len(differences), test_share * scatter, len(differences))


def crossed(differences: Floats, run: Indices, block: Indices, rows: Indices, shares: Floats) -> PairedTest:
    """A t-test that keeps the luck of the search apart from the luck of the table (after Owen 2007).

    `differences` has a value for each seed. The others have one for each block of each seed's test rows: the index
    of the seed, the block's number, its rows, and its share of that seed's difference, centred within the seed.
    """
    seeds = len(differences)
    # A run with one test block has no scatter within it: its whole distance from the mean is that block's.
    between = rows / np.bincount(run, rows)[run] * (differences - differences.mean())[run]
    of_blocks = np.bincount(np.unique(block, return_inverse=True)[1], shares + between) / seeds
    blocks = len(of_blocks)
    row_variance = _TRAINING_TOO * float(of_blocks @ of_blocks) * blocks / max(blocks - 1, 1)
    return _student(differences, _scatter(differences) / seeds, row_variance, min(seeds, blocks))


def _scatter(differences: Floats) -> float:
    return float(differences.var(ddof=1)) if len(differences) > 1 else 0.0


def _student(differences: Floats, seed_variance: float, row_variance: float, units: int) -> PairedTest:
    from scipy.special import stdtr, stdtrit

    mean, error = float(differences.mean()), np.sqrt(seed_variance + row_variance)
    if units < 2:
        return PairedTest(1.0, mean, mean)
    if error <= 1e-9 * abs(mean):
        # Without variance t is not defined; all that the runs show is that their signs agree.
        return PairedTest(2.0 ** (1 - units), mean, mean) if mean else PairedTest(1.0, 0.0, 0.0, 0.0, 0.0)
    p, reach = float(2 * stdtr(units - 1, -abs(mean) / error)), stdtrit(units - 1, 1 - ALPHA / 2) * error
    return PairedTest(p, mean, mean, mean - reach, mean + reach, False, seed_variance, row_variance)


def sign_test(wins: int, losses: int) -> float:
    from scipy.stats import binom

    return min(1.0, 2 * float(binom.cdf(min(wins, losses), wins + losses, 0.5)))


def with_failures(scored: PairedTest, differences: Floats, first_alone: int, second_alone: int) -> PairedTest:
    """`scored` is of the seeds on which both succeeded; the counts are of the seeds on which just one failed.

    Scores or failures may show a difference, each at half the level. With a failure as a lost seed, whoever wins
    by failures must be ahead on most seeds, and whoever wins despite them must be significantly so.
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


def holm(p: Floats) -> Floats:
    order = np.argsort(p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1.0)
    return adjusted


def a12(first: Floats, second: Floats) -> float:
    """Vargha and Delaney 2000: the chance that a value of the first exceeds one of the second; ties count half."""
    ordered = np.sort(second)
    below = ordered.searchsorted(first, "left") + ordered.searchsorted(first, "right")
    return float(below.mean() / 2 / len(second))

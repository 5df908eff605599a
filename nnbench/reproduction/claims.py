"""Each claim of the two papers, with the published figure, ours, and a verdict that follows from the runs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.claims import Judged
from nnbench.analysis.statistics.paired import ALPHA, sign_test
from nnbench.analysis.statistics.pairs import TO_TARGET, Pair
from nnbench.analysis.target import steps_to_target
from nnbench.arrays import Mask
from nnbench.report.numbers import figure, whole
from nnbench.study.entry import Entry
from nnbench.study.results import Problem

TABLE_1, EQ_5, FIG_3 = "ning2008-table1", "ning2008-eq5", "ning2008-fig3"
EQUAL_COST, EQUAL_CALLS, GSA_BP = "ning2008-equal-cost", "ning2008-equal-calls", "gsa-bp"
STUDIES = (TABLE_1, EQ_5, FIG_3, EQUAL_COST, EQUAL_CALLS, GSA_BP)

_WITH_MOMENTUM = "The same, against BP with momentum"
_POOR = 2  # a fit is poor if its least training loss is over this many times the better median

Verdict = Literal["holds", "in part", "no evidence", "does not hold"]


@dataclass(frozen=True)
class Claim:
    text: str
    published: str
    ours: str
    verdict: Verdict


def ning_2008(studies: Mapping[str, Analysis]) -> Iterator[Claim]:
    table, figure_3 = studies[TABLE_1], studies[FIG_3]

    def lower(text: str, study: str, first: str, *others: str) -> Claim:
        means = (_entry(studies[study], label).values("loss").mean() for label in (first, *others))
        published = [_judged(table, label, "mean").published for label in (first, *others)]
        return Claim(
            text,
            _against(published) if study in (TABLE_1, EQ_5) else "",
            _against(figure(mean, 2) for mean in means),
            _verdict(_outcome(studies[study].tests, first, other) for other in others),
        )

    yield lower("IPSO beats BPSO and BP", TABLE_1, "ipso", "bpso", "bp")
    yield lower("The same, with eq. 5 as printed", EQ_5, "ipso", "bpso", "bp")
    yield lower("BPSO beats BP", TABLE_1, "bpso", "bp")
    yield _matches("IPSO's mean MSE", _judged(table, "ipso", "mean"), 2)
    yield _matches("IPSO's variance", _judged(table, "ipso", "variance"), 2)

    order = ("ipso", "bpso", "bp")
    steps = [_judged(figure_3, label, "steps") for label in order]
    outcomes = [sooner(_entry(figure_3, first), _entry(figure_3, second)) for first, second in pairwise(order)]
    yield Claim(
        "Steps to 0.001: IPSO < BPSO < BP",
        ", ".join(each.published for each in steps),
        ", ".join(whole(each.ours).replace(",", "") if np.isfinite(each.ours) else "never" for each in steps),
        "does not hold" if -1 in outcomes else _verdict(outcomes),
    )
    yield _matches("IPSO's fit has R = 0.999", _judged(figure_3, "ipso", "median"), 4)

    kept = float(np.median([sum(run.layers) for run in _entry(table, "ipso").ok]))
    given = sum(_entry(table, "ipso").network.hidden)
    # The control genes start at random, so chance alone would keep half of the units.
    sizes = Counter(np.sign(sum(run.layers) - given / 2) for run in _entry(table, "ipso").ok)
    yield Claim(
        "IPSO finds a small network", "", f"{kept:g} of {given} units", _verdict([by_signs(sizes[-1], sizes[1])])
    )

    yield lower("At equal cost IPSO beats BP", EQUAL_COST, "ipso", "bp")
    yield lower("At equal cost IPSO beats BPSO", EQUAL_COST, "ipso", "bpso")
    yield lower("The same, with a call for a flip", EQUAL_CALLS, "ipso", "bpso")


def lu_2011(study: Analysis) -> Iterator[Claim]:
    problems = study.study.problems
    for rival, text in (("plain-bp", "GSA-BP beats standard BP on test rows"), ("momentum-bp", _WITH_MOMENTUM)):
        outcomes = [_outcome(study.pairs([problem]), "gsa-bp", rival) for problem in problems]
        counts = f"won {outcomes.count(1)}, tied {outcomes.count(0)}, lost {outcomes.count(-1)}"
        yield Claim(text, "", counts, _verdict(outcomes))
    for rival, text in (("plain-bp", "It ends less often in a poor fit"), ("momentum-bp", _WITH_MOMENTUM)):
        own, other = np.hstack([_poor_fits(problem, "gsa-bp", rival) for problem in problems])
        outcome = by_signs(int((other & ~own).sum()), int((own & ~other).sum()))
        yield Claim(text, "", f"{own.sum()} vs {other.sum()} of {len(own)} runs", _verdict([outcome]))


def _verdict(outcomes: Iterable[int]) -> Verdict:
    """From the tests that a claim rests on: 1 for one that bears it out, −1 for the opposite, and else 0."""
    found = set(outcomes)
    if found == {1}:
        return "holds"
    if 1 in found:
        return "in part"
    return "does not hold" if -1 in found else "no evidence"


def _outcome(pairs: Iterable[Pair], first: str, second: str) -> int:
    pair = next(pair for pair in pairs if pair.rival(first) == second and pair.score != TO_TARGET)
    return {first: 1, second: -1, "": 0}[pair.winner]


def by_signs(better: int, worse: int) -> int:
    return int(np.sign(better - worse)) if sign_test(better, worse) < ALPHA else 0


def sooner(first: Entry, second: Entry) -> int:
    """In steps, as the paper counts. A run that misses the target is behind any that meets it."""
    own, other = steps_to_target(first), steps_to_target(second)
    return by_signs(int((own < other).sum()), int((own > other).sum()))


def _poor_fits(problem: Problem, *labels: str) -> Mask:
    """(labels, seeds)."""
    entries = {entry.label: entry for entry in problem.entries}
    least = np.array([[run.curve.loss[-1] for run in entries[label].runs] for label in labels])
    return least > _POOR * np.median(least, axis=1).min()


def _matches(text: str, judged: Judged, digits: int) -> Claim:
    verdict: Verdict = "holds" if judged.verdict in ("consistent", "better") else "does not hold"
    return Claim(text, judged.published, figure(judged.ours, digits), verdict)


def _against(figures: Iterable[str]) -> str:
    first, *others = figures
    return f"{first} vs {', '.join(others)}"


def _entry(analysis: Analysis, label: str) -> Entry:
    return next(entry for _, entry in analysis.study.entries() if entry.label == label)


def _judged(analysis: Analysis, label: str, statistic: str) -> Judged:
    return next(claim for claim in analysis.claims if (claim.algorithm, claim.figure) == (label, statistic))

"""This module judges the claims of Lü and Wang 2011. Each hybrid is set against the very descent that it ends in."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nnbench.analysis.statistics.pairs import compare_pairs
from nnbench.reproduction.claims import Claim, outcome_by_signs, outcome_for, verdict_of
from nnbench.study.results import ProblemResults, Study

ACCURACY, MINIMA, READINGS = "gsa-bp", "lu2011-minima", "lu2011-readings"
STUDIES = (ACCURACY, MINIMA)


class Match(NamedTuple):
    """The labels of a hybrid and of the gradient descent that it ends in, which are compared with each other."""

    title: str
    hybrid: str
    descent: str


MATCHES = (
    Match("plain BP", "gsa-plain-bp", "plain-bp"),
    Match("plain BP, eq. 4 as printed", "eq4-plain-bp", "plain-bp"),
    Match("momentum", "gsa-bp", "momentum-bp"),
    Match("momentum, eq. 4 as printed", "eq4-momentum-bp", "momentum-bp"),
)


def claims(studies: Mapping[str, Study]) -> Iterator[Claim]:
    """Yield the judged claims that GSA-BP beats BP, on test rows and then on parity, for each kind of descent."""
    yield from (on_test_rows(studies[ACCURACY], match, {}) for match in MATCHES)
    yield from (on_minima(studies[MINIMA], match, {}) for match in MATCHES)


def on_test_rows(study: Study, match: Match, reading: Mapping[str, str]) -> Claim:
    """Count the data sets on which the hybrid wins, ties and loses. Holm's correction covers those data sets."""
    problems = [_only(match, problem, reading) for problem in study.tables if problem.spec.has_test_rows]
    outcomes = [outcome_for(pair.first, pair) for pair in compare_pairs(replace(study, problems=problems))]
    counts = f"won {outcomes.count(1)}, tied {outcomes.count(0)}, lost {outcomes.count(-1)}"
    return Claim(f"GSA-BP beats BP on test rows: {match.title}", "", counts, verdict_of(outcomes))


def on_minima(study: Study, match: Match, reading: Mapping[str, str]) -> Claim:
    """Count the runs that get every pattern of a parity problem right, and compare them seed by seed."""
    problems = [_only(match, problem, reading) for problem in study.tables if not problem.spec.has_test_rows]
    hybrid, descent = np.hstack([[entry.values("train_accuracy") == 1 for entry in each.tried] for each in problems])
    outcome = outcome_by_signs(int((hybrid & ~descent).sum()), int((descent & ~hybrid).sum()))
    counts = f"{hybrid.sum()} vs {descent.sum()} of {len(hybrid)} runs"
    return Claim(f"It solves parity more often: {match.title}", "", counts, verdict_of([outcome]))


def _only(match: Match, problem: ProblemResults, reading: Mapping[str, str]) -> ProblemResults:
    """Return the problem with just the hybrid and its descent, at the reading's values of a sweep."""
    entries = {
        each.experiment.family[1]: each for each in problem.tried if each.experiment.point.items() <= reading.items()
    }
    return replace(problem, tried=[entries[match.hybrid], entries[match.descent]])

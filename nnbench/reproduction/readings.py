"""This module tests the first paper's claims under each of its readings, to show how much hangs on ours.

A reading is one value for each key that a study sweeps. It picks one setting of each of the three methods.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product

from nnbench.analysis.statistics.paired import ALPHA, wilcoxon
from nnbench.reproduction.ning2008 import runs_at_target, sooner
from nnbench.study.entry import MethodRuns
from nnbench.study.results import Study

OF_TABLE_1, OF_FIG_3 = "ning2008-readings", "ning2008-readings-fig3"

PUBLISHED_MEAN = 0.0016


@dataclass(frozen=True)
class Interpretation:
    """One reading of the paper, with the runs of the three methods under it."""

    values: dict[str, str]  # by swept key
    ipso: MethodRuns
    bpso: MethodRuns
    bp: MethodRuns


Test = Callable[[Interpretation], bool]


def points_of(study: Study) -> list[dict[str, str]]:
    """Return every combination of the swept values. The first one is our own reading."""
    return [dict(zip(study.sweep, values, strict=True)) for values in product(*study.sweep.values())]


def readings_of(study: Study) -> Iterator[Interpretation]:
    """Yield each combination of the swept values, with the runs of IPSO, BPSO and BP under it."""
    for point in points_of(study):
        entries = [entry for _, entry in study.tried() if entry.experiment.point.items() <= point.items()]
        yield Interpretation(point, **{entry.experiment.family[1]: entry for entry in entries})


@cache
def beats(first: MethodRuns, second: MethodRuns) -> bool:
    """Return whether the first has significantly lower losses, by Wilcoxon's test of this one pair."""
    test = wilcoxon(first.values("loss") - second.values("loss"))
    return test.p < ALPHA and test.direction < 0


CLAIMS: dict[str, dict[str, Test]] = {
    OF_TABLE_1: {
        "IPSO beats BPSO in 200 steps": lambda r: beats(r.ipso, r.bpso),
        "IPSO beats BP in 200 steps": lambda r: beats(r.ipso, r.bp),
        "IPSO beats both": lambda r: beats(r.ipso, r.bpso) and beats(r.ipso, r.bp),
        "BPSO beats BP in 200 steps": lambda r: beats(r.bpso, r.bp),
        "IPSO's mean MSE is 0.0016 or less": lambda r: bool(r.ipso.values("loss").mean() <= PUBLISHED_MEAN),
    },
    OF_FIG_3: {
        "IPSO reaches 0.001 before BPSO": lambda r: sooner(r.ipso, r.bpso) == 1,
        "IPSO reaches 0.001 before BP": lambda r: sooner(r.ipso, r.bp) == 1,
        "Steps to 0.001: IPSO < BPSO < BP": lambda r: sooner(r.ipso, r.bpso) == sooner(r.bpso, r.bp) == 1,
        "IPSO can reach 0.001 (R = 0.999)": lambda r: runs_at_target(r.ipso) > 0,
    },
}

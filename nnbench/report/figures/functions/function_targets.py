"""This figure shows the share of COCO's targets that the runs have reached, suite by suite."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from nnbench.analysis.analyse import Analysis
from nnbench.arrays import Floats
from nnbench.report.figures.chart import Axis, Chart, Panel
from nnbench.report.figures.functions._errors import with_runs
from nnbench.report.figures.plot import Plot
from nnbench.report.figures.progress._curves import losses_at, span
from nnbench.report.figures.voice import Voice
from nnbench.study.entry import MethodRuns
from nnbench.study.results import ProblemResults

TARGETS = 10.0 ** np.linspace(-8, 2, 51)  # for the error above the minimum


@dataclass(frozen=True)
class SuiteShares:
    """Each algorithm's share of reached targets, over the functions of one suite that have a known minimum."""

    suite: str
    shifted: bool
    functions: int
    evaluations: Floats
    shares: dict[str, Floats]


@dataclass(frozen=True)
class TargetsReached(Plot):
    TOPIC = "functions"
    ORDER = 30

    suites: list[SuiteShares]

    @classmethod
    def of(cls, analysis: Analysis) -> Iterator[Self]:
        """Yield one figure for the functions with a known minimum, grouped by suite and shift, if there are any."""
        suites: dict[tuple[str, bool], list[ProblemResults]] = defaultdict(list)
        for function in (each for each in with_runs(analysis) if each.spec.minimum is not None):
            suites[function.spec.suite, function.spec.shifted].append(function)
        if reached := [result for suite, members in suites.items() if (result := _reached(*suite, members)).shares]:
            yield cls(reached)

    def chart(self, voice: Voice) -> Chart:
        """Return a panel for each suite, with each algorithm's share of reached targets by evaluations."""
        panels = [
            Panel(
                Axis(voice("evaluations"), "log"),
                Axis(voice("reached"), percent=True, limits=(0, 1)),
                voice.lines({label: (suite.evaluations, shares) for label, shares in suite.shares.items()}),
                voice("shifted_suite" if suite.shifted else "suite", suite=suite.suite, functions=suite.functions),
            )
            for suite in self.suites
        ]
        keys = voice.keys(label for suite in self.suites for label in suite.shares)
        return Chart(panels, keys, narrowest=22)


def _reached(suite: str, shifted: bool, problems: list[ProblemResults]) -> SuiteShares:
    """Return the share of error targets reached by evaluations, for each algorithm that ran on all the problems."""
    by_label: dict[str, list[MethodRuns]] = defaultdict(list)
    for problem in problems:
        for entry in problem.entries:
            by_label[entry.label].append(entry)
    starts, last = span((entry for problem in problems for entry in problem.entries), "evaluations")
    x = np.geomspace(max(min(starts), 1), max(last, 1), 80)
    shares = {
        label: np.mean([_share(entry, x) for entry in entries], axis=0)
        for label, entries in by_label.items()
        if len(entries) == len(problems)  # shares of other functions could not be compared
    }
    return SuiteShares(suite, shifted, len(problems), x, shares)


def _share(entry: MethodRuns, x: Floats) -> Floats:
    """Return the share of the targets that the runs have reached after each x evaluations.

    A failed run reaches none.
    """
    missed = TARGETS.searchsorted(losses_at(entry, "evaluations", x).reshape(-1, len(x)))
    return (len(TARGETS) - missed).sum(axis=0) / (len(TARGETS) * len(entry.runs))

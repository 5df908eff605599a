"""This figure shows the mean ranks over several problems, in the diagram of Demšar 2006."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from typing import Any, Self

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.kinds.functions import SuiteResults
from nnbench.report.figures.chart import Axis, Chart, Label, Line, Look, Mark, Panel
from nnbench.report.figures.plot import Plot, Topic
from nnbench.report.figures.voice import THIN, Voice


@dataclass(frozen=True)
class MeanRanks(Plot):
    ORDER = 70

    mean_ranks: dict[str, float]  # best first
    critical_difference: float
    problems: int
    suite: SuiteResults | None

    @classmethod
    def of(cls, analysis: Analysis) -> Iterator[Self]:
        """Yield a critical-difference diagram for the data sets, and for each suite but the ablation."""
        rankings = [(analysis.table_ranking, None), *((suite.ranking, suite) for suite in analysis.suites)]
        ranked = [(ranking, suite) for ranking, suite in rankings if ranking and not (suite and suite.is_ablation)]
        for number, (ranking, suite) in enumerate(ranked, start=1):
            critical = ranking.test.critical_difference
            yield cls(
                ranking.mean_ranks, critical, len(ranking.datasets), suite, variant=str(number) if number > 1 else ""
            )

    @property
    def topic(self) -> Topic:
        """The report's section: "functions" for a suite's ranks, and else "tables"."""
        return "functions" if self.suite else "tables"

    def facts(self, voice: Voice) -> dict[str, Any]:
        """Return the caption's values: the `count` of ranked problems, and a phrase that names those `problems`."""
        return {
            "count": self.problems,
            "problems": voice.words.suite(self.suite.name) if self.suite else voice("datasets"),
        }

    def chart(self, voice: Voice) -> Chart:
        """Return the diagram as one panel without axes. Its x coordinates are ranks, and its y coordinates are ems."""
        groups = self._groups()
        count, names = len(self.mean_ranks), [voice.label(label) for label in self.mean_ranks]
        half, length = ceil(count / 2), count - 1
        # The axis takes the middle third. A letter is at most 0.75 em wide, and a Chinese character has three bytes.
        width, room = min(voice.width, 56), 0.24
        lines = ceil(max(0.45 * len(name) + 0.3 * len(name.encode()) for name in names) / (room * width))
        pitch, top = 1.25 * (min(4, lines + 1) if lines > 1 else lines) + 0.4, 1.6 + 0.6 * len(groups)
        ticks = range(1, count + 1, ceil(count * 4 / width))
        marks: list[Mark] = [
            Line((1, count), (0, 0), THIN),
            Label((1 + count) / 2, 2.5, voice("rank", cd=self.critical_difference)),
        ]
        marks += [Line((tick, tick), (0, 0.35), THIN) for tick in ticks]
        marks += [Label(tick, 1.1, str(tick), size=0.9) for tick in ticks]
        for k, (name, (label, rank)) in enumerate(zip(names, self.mean_ranks.items(), strict=True)):
            left, look = k < half, voice.looks[label]
            edge, depth = 1 - 0.24 * length if left else count + 0.24 * length, -top - pitch * min(k, count - 1 - k)
            marks.append(Line((rank, rank, edge), (0, depth, depth), Look(look.colour, width=0.7 * look.width)))
            marks.append(Line([rank], [0], voice.marks_of(label)))
            marks.append(Label(edge + (-0.03 if left else 0.03) * length, depth, name, align=left, room=room))
            marks.append(Label(edge, depth, f"{rank:.2f}", align=not left, hang=1, size=0.9))
        for level, (first, last) in enumerate(groups):
            ends = (first - 0.012 * length, last + 0.012 * length)
            marks.append(Line(ends, (-0.7 - 0.6 * level,) * 2, Look(width=2.4)))
        bottom = top + pitch * (half - 0.5)
        x = Axis(scale="none", limits=(1 - length, count + length))
        panel = Panel(x, Axis(scale="none", limits=(-bottom, 3)), marks)
        return Chart([panel], widest=width, height=bottom + 3)

    def _groups(self) -> list[tuple[float, float]]:
        """Return the first and last rank of each largest group of algorithms within the critical difference."""
        rising = list(self.mean_ranks.values())
        last_within = [
            max(j for j, other in enumerate(rising) if other - rank <= self.critical_difference) for rank in rising
        ]
        return [
            (rising[i], rising[j]) for i, j in enumerate(last_within) if j > i and (i == 0 or j > last_within[i - 1])
        ]

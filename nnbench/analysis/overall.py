"""These functions make the findings that add up over several problems."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from nnbench.analysis import findings
from nnbench.analysis.claims import Judged
from nnbench.analysis.findings import Finding
from nnbench.analysis.standing import Standing
from nnbench.analysis.statistics.paired import ALPHA
from nnbench.analysis.statistics.pairs import Pair, tally
from nnbench.analysis.statistics.ranks import Ranking
from nnbench.study.entry import MethodRuns
from nnbench.study.results import ProblemResults

_CLAIMS_SPELT_OUT = 4


def ranks(ranking: Ranking, standing: Standing, *, functions: bool, shifted: bool) -> findings.Ranks:
    """Return the finding on mean ranks and their test. The flags say whether they are of (shifted) functions."""
    return findings.Ranks(
        standing,
        problems=len(ranking.datasets),
        functions=functions,
        shifted=shifted,
        friedman=len(ranking.mean_ranks) > 2,
        p=ranking.test.p,
        differ=ranking.test.p < ALPHA,
        critical_difference=ranking.test.critical_difference,
        standing_in=ranking.standing_in,
    )


def tallies(standing: Standing, pairs: Sequence[Pair]) -> Iterator[Finding]:
    """Count the wins, ties and losses of the standing's focus in the tests on the single problems."""
    focus = standing.focus
    against = defaultdict(list)
    for pair in pairs:
        if (rival := pair.rival(focus)) in standing.values:
            against[rival].append(pair)
    if against:
        places = {pair.dataset for tests in against.values() for pair in tests}
        yield findings.Tallies(focus, len(places), {rival: tally(tests, focus) for rival, tests in against.items()})


def setbacks(problems: Sequence[ProblemResults]) -> Iterator[Finding]:
    """Yield the findings on failed, infeasible and starved runs, summed over the problems."""
    entries: dict[str, list[MethodRuns]] = defaultdict(list)
    starved_places: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for problem in problems:
        for entry in problem.entries:
            entries[entry.label].append(entry)
            starved_places[entry.label] += (problem.label,) if entry.starved else ()
    runs = {label: sum(len(entry.runs) for entry in group) for label, group in entries.items()}
    failed = {label: sum(entry.failed for entry in group) for label, group in entries.items()}
    infeasible = {label: sum(len(entry.ok) - len(entry.scored) for entry in group) for label, group in entries.items()}
    if any(failed.values()) or any(infeasible.values()):
        yield findings.Setbacks(*({k: (n, runs[k]) for k, n in counts.items() if n} for counts in (failed, infeasible)))
    starved_on: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for label, places in starved_places.items():
        if places:
            starved_on[places if len(places) < len(entries[label]) else ()].append(label)
    yield from (findings.Starved(tuple(labels), places) for places, labels in starved_on.items())


def claims(judged: list[Judged], source: str | None) -> Iterator[Finding]:
    """Yield the counts of the published figures, and then some single ones.

    If there are few in all, each judged one follows. Otherwise only the first few that our runs fall short of do.
    """
    counts = Counter(claim.verdict for claim in judged)
    if len(judged) > 1 or counts["too few runs"]:
        yield findings.Claims(source, counts["consistent"], counts["better"], counts["worse"], counts["too few runs"])
    reported = ("worse",) if len(judged) > _CLAIMS_SPELT_OUT else ("worse", "better", "consistent")
    yield from [claim for claim in judged if claim.verdict in reported][:_CLAIMS_SPELT_OUT]

"""The findings that add up over several problems."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from nnbench.analysis import findings as found
from nnbench.analysis.claims import Judged
from nnbench.analysis.findings import Finding
from nnbench.analysis.statistics.paired import ALPHA
from nnbench.analysis.statistics.pairs import Pair, tally
from nnbench.analysis.statistics.ranks import Ranking, best_first
from nnbench.data.scores import Score
from nnbench.study.entry import Entry
from nnbench.study.results import Problem

_CLAIMS_SPELT_OUT = 4


def ranks(ranking: Ranking, *, functions: bool, shifted: bool) -> found.Ranks:
    least, test = min(ranking.mean_ranks.values()), ranking.test
    return found.Ranks(
        best=tuple(label for label, own in ranking.mean_ranks.items() if own == least),
        mean_rank=least,
        problems=len(ranking.datasets),
        functions=functions,
        shifted=shifted,
        friedman=len(ranking.mean_ranks) > 2,
        p=test.p,
        differ=test.p < ALPHA,
        critical_difference=test.critical_difference,
        behind=tuple(label for label, own in ranking.mean_ranks.items() if own - least > test.critical_difference),
        standing_in=ranking.standing_in,
    )


def tallies(problems: Sequence[Problem], ranking: Ranking, pairs: Sequence[Pair]) -> Iterator[Finding]:
    """Of the proposed algorithm, or else of the one with the best rank. `pairs` are those of the problems."""
    proposed = (problem.proposed.label for problem in problems if problem.proposed)
    focus = next(proposed, next(iter(ranking.mean_ranks)))
    against = defaultdict(list)
    for pair in pairs:
        if (rival := pair.rival(focus)) in ranking.mean_ranks:
            against[rival].append(pair)
    if against:
        places = {pair.dataset for own in against.values() for pair in own}
        yield found.Tallies(focus, len(places), {rival: tally(own, focus) for rival, own in against.items()})


def setbacks(problems: Sequence[Problem]) -> Iterator[Finding]:
    entries: dict[str, list[Entry]] = defaultdict(list)
    for entry in (entry for problem in problems for entry in problem.tried):
        entries[entry.experiment.family[1] if entry.experiment.point else entry.label].append(entry)
    runs = {label: sum(len(entry.runs) for entry in own) for label, own in entries.items()}
    failed = {label: sum(entry.failed for entry in own) for label, own in entries.items()}
    infeasible = {label: sum(len(entry.ok) - len(entry.scored) for entry in own) for label, own in entries.items()}
    if any(failed.values()) or any(infeasible.values()):
        yield found.Setbacks(*({k: (n, runs[k]) for k, n in counts.items() if n} for counts in (failed, infeasible)))
    if starved := tuple(label for label, own in entries.items() if any(entry.starved for entry in own)):
        yield found.Starved(starved)


def claims(judged: list[Judged], source: str | None) -> Iterator[Finding]:
    """The count, then the figures that our runs fall short of or, if there are few in all, each one."""
    counts = Counter(claim.verdict for claim in judged)
    if len(judged) > 1 or counts["too few runs"]:
        yield found.Claims(source, counts["consistent"], counts["better"], counts["worse"], counts["too few runs"])
    telling = ("worse",) if len(judged) > _CLAIMS_SPELT_OUT else ("worse", "better", "consistent")
    yield from [claim for claim in judged if claim.verdict in telling][:_CLAIMS_SPELT_OUT]


def upshot(problem: Problem, pairs: Sequence[Pair]) -> found.Upshot | None:
    """`pairs` are the tests of its score."""
    leader = best_first(problem)[0]
    focus = (problem.proposed or leader).label
    winners = {pair.rival(focus): pair.winner for pair in pairs if pair.rival(focus)}
    if not (winners and leader.scored):
        return None
    return _upshot(focus, bool(problem.proposed), leader.label, winners, problem.reported)


def upshot_of_ranks(problems: Sequence[Problem], ranking: Ranking) -> found.Upshot:
    mean_ranks, test = ranking.mean_ranks, ranking.test
    proposed = [each.proposed.label for each in problems if each.proposed and each.proposed.label in mean_ranks]
    leader = next(iter(mean_ranks))
    focus = proposed[0] if proposed else leader

    def winner(rival: str) -> str:
        is_clear = test.p < ALPHA and abs(mean_ranks[rival] - mean_ranks[focus]) > test.critical_difference
        return min(rival, focus, key=mean_ranks.__getitem__) if is_clear else ""

    winners = {rival: winner(rival) for rival in mean_ranks if rival != focus}
    return _upshot(focus, bool(proposed), leader, winners, None)


def _upshot(focus: str, is_proposed: bool, leader: str, winners: dict[str, str], score: Score | None) -> found.Upshot:
    return found.Upshot(
        focus,
        is_proposed,
        leader,
        score,
        beats=tuple(rival for rival, winner in winners.items() if winner == focus),
        loses_to=tuple(rival for rival, winner in winners.items() if winner == rival),
        undecided=tuple(rival for rival, winner in winners.items() if not winner),
    )

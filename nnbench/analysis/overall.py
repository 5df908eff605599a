"""The findings that add up over several problems."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import pandas as pd

from nnbench.analysis import findings as found
from nnbench.analysis.bias import BIASED
from nnbench.analysis.claims import Judged
from nnbench.analysis.findings import Finding
from nnbench.analysis.paired import ALPHA
from nnbench.analysis.ranks import Ranking, finalists, is_shifted, original, rank
from nnbench.analysis.significance import Pair, tally
from nnbench.study.entry import Entry
from nnbench.study.results import Problem

_CLAIMS_SPELT_OUT = 4


def ranks(ranking: Ranking | None, problems: list[Problem]) -> Iterator[Finding]:
    if ranking:
        mean_ranks, test = ranking.frame.set_index("algorithm")["mean_rank"], ranking.test
        gaps = mean_ranks - mean_ranks.min()
        yield found.Ranks(
            best=tuple(gaps.index[gaps == 0]),
            mean_rank=mean_ranks.min(),
            problems=len(ranking.datasets),
            functions=problems[0].spec.task == "function",
            shifted=any(map(is_shifted, problems)),
            friedman=len(gaps) > 2,
            p=test.p,
            differ=test.p < ALPHA,
            critical_difference=test.critical_difference,
            behind=tuple(gaps.index[gaps > test.critical_difference]),
            standing_in=ranking.standing_in,
        )


def tallies(pairs: list[Pair], focus: str | None) -> Iterator[Finding]:
    """Without a focus, of the proposed algorithm, which is the first of each pair."""
    against = defaultdict(list)
    for pair in pairs:
        if rival := pair.rival(focus or pair.first):
            against[rival].append(tally([pair], focus or pair.first))
    if against:
        sums = {rival: tuple(map(sum, zip(*own, strict=True))) for rival, own in against.items()}
        yield found.Tallies(focus or pairs[0].first, len({pair.dataset for pair in pairs}), sums)  # type: ignore[arg-type]


def centre_bias(bias: pd.DataFrame, functions: list[Problem]) -> Iterator[Finding]:
    if bias.empty:
        return
    twins = {original(p) for p in functions if is_shifted(p)} & {original(p) for p in functions if not is_shifted(p)}
    before, after = (
        _order([p for p in functions if original(p) in twins and is_shifted(p) == shifted]) for shifted in (False, True)
    )
    if len(before) > 1 and before[0] in after:
        yield found.Shift(before[0], after[0], after.index(before[0]) + 1)
    flagged, sure = bias["ratio"] > BIASED, bias["median_ratio"] > BIASED
    biased = bias[flagged & sure].sort_values("ratio", ascending=False)
    ratios = dict(zip(biased["algorithm"], biased["ratio"], strict=True))
    yield found.CentreBias(ratios, tuple(bias["algorithm"][flagged & ~sure]), tuple(bias["algorithm"][~flagged]))


def _order(problems: list[Problem]) -> list[str]:
    ranking = rank(problems, [])
    return list(ranking.frame["algorithm"]) if ranking else [entry.label for entry in finalists(problems[0])]


def setbacks(problems: list[Problem]) -> Iterator[Finding]:
    entries: dict[str, list[Entry]] = defaultdict(list)
    for entry in (entry for problem in problems for entry in problem.entries):
        entries[entry.label].append(entry)
    for label, own in entries.items():
        failed, infeasible = sum(e.failed for e in own), sum(len(e.ok) - len(e.scored) for e in own)
        if failed or infeasible:
            yield found.Setback(label, failed, infeasible, sum(len(entry.runs) for entry in own))
    if starved := tuple(label for label, own in entries.items() if any(entry.starved for entry in own)):
        yield found.Starved(starved)


def claims(judged: list[Judged], source: str | None) -> Iterator[Finding]:
    """The count, then the figures that our runs fall short of or, if there are few in all, each one."""
    counts = Counter(claim.verdict for claim in judged)
    if len(judged) > 1 or counts["too few runs"]:
        yield found.Claims(source, counts["consistent"], counts["better"], counts["worse"], counts["too few runs"])
    telling = ("worse",) if len(judged) > _CLAIMS_SPELT_OUT else ("worse", "better", "consistent")
    yield from [claim for claim in judged if claim.verdict in telling][:_CLAIMS_SPELT_OUT]

"""This module judges the claims of Ning, Zhang and Tian 2008 by our runs, and asks some questions beyond them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.claims import Judged
from nnbench.analysis.target import steps_to_target
from nnbench.report.numbers import figure, whole
from nnbench.reproduction.claims import Claim, outcome_by_signs, outcome_for, verdict_of
from nnbench.study.entry import MethodRuns
from nnbench.study.results import ProblemResults

TABLE_1, AS_PRINTED, FIG_3 = "ning2008-table1", "ning2008-eq5", "ning2008-fig3"
EQUAL_COST, EQUAL_CALLS = "ning2008-equal-cost", "ning2008-equal-calls"
STUDIES = (TABLE_1, AS_PRINTED, FIG_3, EQUAL_COST, EQUAL_CALLS)


def claims(studies: Mapping[str, Analysis]) -> Iterator[Claim]:
    """Yield each claim of the IPSO paper with its figures, ours and a verdict. `studies` are keyed by config name."""
    table, figure_3, printed = studies[TABLE_1], studies[FIG_3], studies[AS_PRINTED]

    def lower(text: str, study: Analysis, problem: ProblemResults, *labels: str) -> Claim:
        """Return the judged claim that the first of the labels has a lower mean MSE than the others."""
        published = _against(_judged(table, label, "mean").published for label in labels)
        return Claim(text, published, _means(problem, labels), verdict_of(_outcomes(study, problem, labels)))

    yield lower("IPSO beats BPSO and BP", table, table.study.problems[0], "ipso", "bpso", "bp")
    for problem in printed.study.tables:
        low, high = problem.spec.preparing.range
        yield lower(f"As printed, data in [{low:g}, {high:g}]", printed, problem, "ipso", "bpso", "bp")
    yield lower("BPSO beats BP", table, table.study.problems[0], "bpso", "bp")
    yield _matches("IPSO's mean MSE", _judged(table, "ipso", "mean"))
    yield _matches("IPSO's variance", _judged(table, "ipso", "variance"))

    order, entries = ("ipso", "bpso", "bp"), _by_label(figure_3.study.problems[0])
    steps = [_judged(figure_3, label, "steps") for label in order]
    outcomes = [sooner(entries[first], entries[second]) for first, second in pairwise(order)]
    yield Claim(
        "Steps to 0.001: IPSO < BPSO < BP",
        ", ".join(each.published for each in steps),
        ", ".join(whole(each.ours).replace(",", "") if np.isfinite(each.ours) else "never" for each in steps),
        "does not hold" if -1 in outcomes else verdict_of(outcomes),
    )
    reached, runs = runs_at_target(entries["ipso"]), len(entries["ipso"].runs)
    yield Claim(
        "IPSO can reach 0.001 (R = 0.999)",
        "one run is shown",
        f"in {reached} of {runs} runs",
        "holds" if reached else "does not hold",
    )


def further_questions(studies: Mapping[str, Analysis]) -> Iterator[tuple[str, str, str]]:
    """Yield what the paper makes no claim about: each question with our figures and the answer."""
    for question, name, rival in (
        ("Who wins at equal cost, IPSO or BP?", EQUAL_COST, "bp"),
        ("IPSO or BPSO?", EQUAL_COST, "bpso"),
        ("IPSO or BPSO, if each flip costs a call?", EQUAL_CALLS, "bpso"),
    ):
        study, labels = studies[name], ("ipso", rival)
        [outcome] = _outcomes(study, study.study.problems[0], labels)
        yield question, _means(study.study.problems[0], labels), {1: "IPSO", 0: "neither", -1: rival.upper()}[outcome]
    ipso = _by_label(studies[TABLE_1].study.problems[0])["ipso"]
    kept = [sum(run.layers) for run in ipso.ok]
    question = f"How many of its {sum(ipso.network.hidden)} units does IPSO keep?"
    yield question, f"{min(kept)} to {max(kept)}", f"{np.median(kept):g} in the median"


def sooner(first: MethodRuns, second: MethodRuns) -> int:
    """Return 1 if the first meets the target in significantly fewer steps, −1 if the second does, and else 0.

    A run that misses the target is behind any that meets it.
    """
    own, other = steps_to_target(first), steps_to_target(second)
    return outcome_by_signs(int((own < other).sum()), int((own > other).sum()))


def runs_at_target(entry: MethodRuns) -> int:
    """Count the runs that meet the target. On this function, its MSE of 0.001 implies a correlation of 0.999."""
    return int(np.isfinite(steps_to_target(entry)).sum())


def _outcomes(study: Analysis, problem: ProblemResults, labels: Sequence[str]) -> list[int]:
    """Return the outcome of the first algorithm against each of the others."""
    first, *others = labels
    return [outcome_for(first, pair) for pair in study.pairs([problem]) if pair.rival(first) in others]


def _means(problem: ProblemResults, labels: Sequence[str]) -> str:
    """Return the algorithms' mean losses as the text "a vs b, c"."""
    return _against(figure(_by_label(problem)[label].values("loss").mean(), 2) for label in labels)


def _matches(text: str, judged: Judged) -> Claim:
    """Return the claim of one published figure. It holds if ours is consistent with that figure, or better."""
    is_met = judged.verdict in ("consistent", "better")
    return Claim(text, judged.published, figure(judged.ours, 2), "holds" if is_met else "does not hold")


def _against(figures: Iterable[str]) -> str:
    """Join the figures as "a vs b, c"."""
    first, *others = figures
    return f"{first} vs {', '.join(others)}"


def _by_label(problem: ProblemResults) -> dict[str, MethodRuns]:
    """Return the problem's entries by their algorithms' labels."""
    return {entry.label: entry for entry in problem.entries}


def _judged(analysis: Analysis, label: str, statistic: str) -> Judged:
    """Return the judged published figure for this algorithm and statistic."""
    return next(claim for claim in analysis.claims if (claim.algorithm, claim.figure) == (label, statistic))

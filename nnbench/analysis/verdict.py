"""This module chooses the findings of the verdict on one problem: the answer first, then what qualifies it."""

from collections.abc import Iterator

import numpy as np

from nnbench.analysis import findings
from nnbench.analysis.findings import Finding, Gap, Verdict
from nnbench.analysis.frames import median
from nnbench.analysis.gaps import USUAL_SEEDS, gap_between
from nnbench.analysis.standing import Standing, compared_values
from nnbench.analysis.statistics.pairs import FEWEST_SEEDS, TO_TARGET, Pair
from nnbench.analysis.sweep import has_failed_settings, setting_of, shown_criterion
from nnbench.analysis.target import expected_running_time
from nnbench.study.entry import MethodRuns
from nnbench.study.results import ProblemResults

MOST_PAIRS_IN_FULL = 3
_MOST_OTHER_WINS = 10


def verdict_on(problem: ProblemResults, standing: Standing, tests: list[Pair]) -> Verdict:
    """Return the verdict on one problem. `tests` are the tests on that problem."""
    if not standing.values:
        return Verdict("problem", [findings.NoResult()], problem.label)
    focus = standing.focus
    against = {pair.rival(focus): pair for pair in tests if pair.score != TO_TARGET}
    gaps = [gap_between(problem, standing, against[rival]) for rival in standing.rivals(focus)]
    facts: list[Finding] = [*_reference(problem, standing), _lead(problem, standing), *_of_focus(focus, gaps)]
    remedies = {gap.remedy for gap in gaps}
    if "usual_seeds" in remedies and "more_rows" not in remedies:
        facts.append(findings.MoreSeeds(USUAL_SEEDS))
    other_wins = {label: [each for each in standing.beaten_by(label) if each != focus] for label in standing.algorithms}
    other_wins = {label: beaten for label, beaten in other_wins.items() if beaten and label != focus}
    if 0 < sum(map(len, other_wins.values())) <= _MOST_OTHER_WINS:
        facts.append(findings.OtherWins(other_wins))
    if settings := {name: setting_of(problem, entry) for name, entry in problem.chosen_with_result.items()}:
        facts.append(findings.Tuned(settings, shown_criterion(problem), has_failed_settings(problem)))
    facts += _to_target(problem, [pair for pair in tests if pair.score == TO_TARGET])
    facts += _sizes(problem)
    if wild := tuple(entry.label for entry in problem.entries if _has_wild_runs(problem, entry)):
        facts.append(findings.WildRuns(wild))
    return Verdict("problem", facts, problem.label, standing=standing, gaps=gaps)


def _reference(problem: ProblemResults, standing: Standing) -> Iterator[Finding]:
    """Yield a finding if the best reference model holds its own against the proposed network, or else the best one."""
    is_network = {entry.label: bool(entry.stages) for entry in problem.entries}
    network = next((label for label in (standing.focus, *standing.algorithms) if is_network[label]), None)
    reference = next((label for label in standing.algorithms if not is_network[label]), None)
    if not (reference and standing.score and network in standing.values):
        return
    winner, sign = standing.winner(network, reference), standing.score.sign
    if winner == reference:
        yield findings.ReferenceHolds(reference, network, "wins")
    elif not winner and sign * standing.values[reference] <= sign * standing.values[network]:
        yield findings.ReferenceHolds(reference, network, "ahead")
    elif problem.spec.usual_references and reference in standing.undecided(network):
        yield findings.ReferenceHolds(reference, network, "level")


def _lead(problem: ProblemResults, standing: Standing) -> findings.Lead:
    """Return the finding on who leads, and on whether that lead is clear, open, untested, shared or without a rival."""
    leader, *level = standing.leaders
    others = len(problem.entries) - 1
    kind: findings.LeadKind
    if level:
        kind = "shared"
    elif leader not in standing.algorithms:
        kind = "linear_predictor"
    elif not others:
        kind = "alone"
    elif len(standing.rivals(leader)) < others:
        kind = "untested"
    else:
        kind = "clear" if len(standing.beaten_by(leader)) == others else "open"
    return findings.Lead(standing, kind, is_only_algorithm=not others)


def _of_focus(focus: str, gaps: list[Gap]) -> Iterator[Finding]:
    """Yield all the gaps if they are few.

    Of many, yield those to the best rival and to the best one that is beaten, and then the outcomes of all.
    """
    if len(gaps) <= MOST_PAIRS_IN_FULL:
        yield from gaps
        return
    beaten = [gap for gap in gaps if gap.winner == focus]
    yield from (gap for gap in gaps if gap is gaps[0] or gap in beaten[:1])
    yield findings.Outcomes(
        focus,
        beats=tuple(gap.second for gap in beaten),
        loses_to=tuple(gap.first for gap in gaps if gap.winner not in ("", focus)),
        equals=tuple(gap.rival(focus) for gap in gaps if gap.outcome == "equal"),
        undecided=tuple(gap.rival(focus) for gap in gaps if not gap.winner and gap.outcome != "equal"),
    )


def _to_target(problem: ProblemResults, pairs: list[Pair]) -> Iterator[Finding]:
    """Yield how many runs met the target and, if the pairs are few, who met it sooner."""
    entries = {entry.label: entry for entry in problem.entries if entry.target and entry.stages}
    if entries:
        yield findings.Reached({k: (sum(bool(run.reached) for run in e.runs), len(e.runs)) for k, e in entries.items()})
    if len(pairs) > MOST_PAIRS_IN_FULL:
        return
    for pair in pairs:
        first = pair.winner or pair.first
        costs = expected_running_time(entries[first]), expected_running_time(entries[pair.rival(first)])
        if min(costs) < np.inf:
            yield findings.Sooner(
                first,
                pair.rival(first),
                costs,
                "not_sooner" if not pair.winner else "sooner" if costs[0] < costs[1] else "sooner_by_ranks",
                pair.p_holm,
            )


def _sizes(problem: ProblemResults) -> Iterator[Finding]:
    """Yield the hidden units that were kept by algorithms that pick the size, since that is half of their result."""
    picked = {}
    for entry in problem.entries:
        kept = [sum(run.layers) for run in entry.ok if run.layers]
        has_own_size = kept and entry in problem.tried and not entry.experiment.borrowed_from
        if has_own_size and min(kept) < sum(entry.network.hidden):
            picked[entry.label] = median(kept), sum(entry.network.hidden)
    if picked:
        yield findings.Sizes(picked)


def _has_wild_runs(problem: ProblemResults, entry: MethodRuns) -> bool:
    """Return whether runs far out by Tukey's rule move the mean by a tenth, or by three points."""
    score, values = problem.reported, np.array(list(compared_values(problem, entry).values()))
    if len(values) < FEWEST_SEEDS or max(problem.losses(entry).values()) <= problem.floor(entry):
        return False
    lower, upper = np.quantile(score.sign * values, [0.25, 0.75])
    without = values[score.sign * values <= upper + 3 * (upper - lower)].mean()
    is_spoiled = score.sign * values.mean() > score.sign * np.median(values)
    return bool(
        is_spoiled and abs(values.mean() - without) > (0.03 if score.measure.higher_is_better else 0.1 * abs(without))
    )

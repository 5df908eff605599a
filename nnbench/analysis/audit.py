"""The audit lists what a referee would hold against the comparison."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nnbench.analysis.findings import Concern
from nnbench.analysis.frames import median
from nnbench.analysis.kinds import functions, tables
from nnbench.analysis.statistics.paired import ALPHA
from nnbench.analysis.statistics.pairs import FEWEST_SEEDS, Pair
from nnbench.search.chain import FEW_STEPS
from nnbench.study.entry import MethodRuns
from nnbench.study.results import ProblemResults, Study

_FEW_SEEDS = 10
_SPENT = 0.75  # of the budget


def audit(study: Study, pairs: list[Pair]) -> list[Concern]:
    """Return the study's concerns. One that holds on several problems is given once, with those as its `places`."""
    found: dict[object, list[Concern]] = defaultdict(list)
    for table in study.tables:
        for concern in (*_shared_concerns(table, pairs), *tables.concerns(table)):
            found[repr(concern)].append(replace(concern, places=(table.label,)))
    for function in study.functions:  # over many, one line for each kind of concern is enough
        for concern in (*_shared_concerns(function, pairs), *functions.concerns(function)):
            key = (concern.kind, concern.names) if concern.algorithms else repr(concern)
            found[key].append(replace(concern, places=(function.label,)))
    everywhere = {problem.label for problem in study.problems}
    # A reproduction has its paper's rivals.
    concerns = [each for each in map(_merged, found.values()) if not (study.source and each.kind.startswith("weak_"))]
    return [replace(each, places=()) if set(each.places) == everywhere else each for each in concerns]


def _merged(alike: list[Concern]) -> Concern:
    """Join the concerns of one kind. Its sentence has the figures of the one that names most algorithms."""
    widest = max(alike, key=lambda each: len(each.algorithms))
    same = [each for each in alike if _figures(each) == _figures(widest)]
    return replace(
        widest,
        places=tuple(place for each in same for place in each.places),
        elsewhere=tuple(place for each in alike if each not in same for place in each.places),
    )


def _figures(concern: Concern) -> tuple[object, dict[str, str]]:
    """Return the algorithms and numbers that a concern's sentence gives, to the two digits that it shows."""
    return concern.count, {label: f"{amount:.2g}" for label, amount in concern.algorithms.items()}


def _shared_concerns(problem: ProblemResults, pairs: list[Pair]) -> Iterator[Concern]:
    """Yield the concerns that can arise on data sets and on functions alike."""
    entries = [entry for entry in problem.entries if entry.ok]
    if searches := [entry for entry in entries if entry.stages]:
        yield from _cost(problem, searches)
    if entries:
        yield from _evidence(entries, [pair for pair in pairs if pair.dataset == problem.label])


def _cost(problem: ProblemResults, entries: list[MethodRuns]) -> Iterator[Concern]:
    """Yield the concerns about unequal or unspent budgets, and about stages that got too few steps."""
    spent = {entry.label: median([run.evaluations for run in entry.ok]) for entry in entries}
    costliest = max(spent, key=spent.__getitem__)
    cheaper = {label: spent[costliest] / cost for label, cost in spent.items() if spent[costliest] > 1.1 * cost}
    # Under one number of evaluations for all, to stop early is no handicap.
    if cheaper and any(e.budget.iterations or e.budget.evaluations != entries[0].budget.evaluations for e in entries):
        yield Concern("unequal_cost", cheaper, (costliest,), round(spent[costliest]))
    unspent = {}
    for entry in entries:
        budget = entry.budget.evaluations
        early = [run for run in entry.ok if run.stop not in ("target", "iterations", "validation")]
        early = [run for run in early if run.scores.get("loss", np.inf) > problem.floor(entry)]
        searching = not entry.traits[-1].may_converge and len(early) > len(entry.ok) / 2
        if budget and searching and spent[entry.label] < _SPENT * budget:
            unspent[entry.label] = spent[entry.label] / budget
    if unspent:
        yield Concern("unspent", unspent)
    if starved := [entry for entry in entries if entry.starved]:
        stages = tuple(dict.fromkeys(stage for entry in starved if len(entry.stages) > 1 for stage in entry.starved))
        yield Concern("starved", {entry.label: 0.0 for entry in starved}, stages, FEW_STEPS)
    if cut_short := {entry.label: 0.0 for entry in entries if _cut_short(entry)}:
        yield Concern("cut_short", cut_short)
    if alike := {entry.label: 0.0 for entry in entries if _ignores_seeds(entry)}:
        yield Concern("equal_runs", alike)
    if no_hybrids := {entry.label: 0.0 for entry in entries if entry.without_last_stage > len(entry.ok) / 2}:
        yield Concern("no_last_stage", no_hybrids)


def _ignores_seeds(entry: MethodRuns) -> bool:
    """Return whether all runs of a user's own optimizer took the very same course."""
    is_own = any(not stage.built_in for stage in entry.spec.stages)
    first, *others = (run.curve for run in entry.ok)
    return is_own and bool(others) and all(curve == first for curve in others)


def _cut_short(entry: MethodRuns) -> bool:
    """Return whether the budget ended most runs before the iterations that the stages were given."""
    given, cut = [stage.iterations or 0 for stage in entry.spec.stages], 0
    for run in entry.ok:
        ends = [0, *(start.iterations for start in run.stage_starts), run.iterations]
        # A stage that converged early took fewer iterations too, but then the next one had its turn.
        last = max((k for k in range(len(ends) - 1) if ends[k + 1] > ends[k]), default=0)
        cut += run.stop in ("iterations", "evaluations") and run.iterations - ends[last] < sum(given[last:])
    return cut > len(entry.ok) / 2


def _evidence(entries: list[MethodRuns], pairs: list[Pair]) -> Iterator[Concern]:
    """Yield the concerns about mixed software versions, and about seeds that differ or are too few."""
    versions = {pair for entry in entries for run in entry.ok for pair in run.versions.items()}
    if len(versions) > len(dict(versions)):
        yield Concern("mixed_software")
    seeds = len(set.intersection(*({run.seed for run in entry.runs} for entry in entries)))
    if seeds < max(len(entry.runs) for entry in entries):
        yield Concern("unlike_seeds", count=seeds)
    answerable = [pair for pair in pairs if pair.pairs >= FEWEST_SEEDS]
    # A test of signs gives its least p-value when all seeds agree, and Holm's correction multiplies that.
    least = (len(answerable) * 2.0 ** (1 - pair.pairs) * (pair.test in ("wilcoxon", "sign")) for pair in answerable)
    if pairs and all(p >= ALPHA for p in least):
        yield Concern("no_winner_possible", count=seeds)
    elif seeds < _FEW_SEEDS:
        yield Concern("few_seeds", count=seeds)

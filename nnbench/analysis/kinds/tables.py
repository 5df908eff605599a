"""This module finds what a referee would hold against networks that were trained on a data set."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

from nnbench.analysis.findings import Concern
from nnbench.analysis.kinds import fit
from nnbench.data.scores import JUDGES
from nnbench.data.split import Split
from nnbench.problems.methods import StageSpec
from nnbench.problems.table.spec import TableSpec
from nnbench.study.entry import MethodRuns
from nnbench.study.results import ProblemResults

TableResults = ProblemResults[TableSpec]

_ASPECTS = ("hidden", "activation", "loss", "decay", "class_weights", "decisions")


def concerns(problem: TableResults) -> Iterator[Concern]:
    """Yield the audit's concerns on one data set: about its evidence, the fairness, and the quality of the fit."""
    entries = [entry for entry in problem.entries if entry.ok]
    networks = [entry for entry in entries if entry.stages]
    if entries:
        yield from _evidence(problem, entries)
    if networks:
        yield from _fairness(problem, networks)
        yield from fit.concerns(problem, networks)


def _evidence(problem: TableResults, entries: list[MethodRuns]) -> Iterator[Concern]:
    """Yield the concerns about the data, and about the rows on which the methods were judged."""
    if problem.score.part == "train":
        yield Concern("training_only")
    elif not problem.by_mean:
        yield Concern("one_test_set")
    yield from (Concern("doubtful_data", doubt=doubt) for doubt in entries[0].experiment.doubts)
    if (folds := problem.spec.split.folds) and not all(
        _has_whole_rounds(entry, problem.spec.split) for entry in entries
    ):
        yield Concern("unfinished_folds", count=folds)
    if problem.judging.score and (asked := JUDGES[problem.judging.score]).measure in problem.spec.pooled_measures:
        yield Concern("other_score", score=asked)
    if problem.best and problem.best.drifts:
        yield Concern("drift")


def _has_whole_rounds(entry: MethodRuns, split: Split) -> bool:
    """Return whether the entry's seeds test every row equally often. Shuffled folds are dealt anew in each round."""
    assert split.folds
    rounds = Counter(run.seed // split.folds if split.shuffle else 0 for run in entry.runs)
    return not any(count % split.folds for count in rounds.values())


def _fairness(problem: TableResults, networks: list[MethodRuns]) -> Iterator[Concern]:
    """Yield the concerns about networks that were trained under different conditions, or that lack a strong rival."""
    if lenders := {entry.label: entry.experiment.borrowed_from for entry in networks if entry.experiment.borrowed_from}:
        yield Concern("borrowed", dict.fromkeys(lenders, 0.0), tuple(dict.fromkeys(lenders.values())))
    if differing := tuple(key for key in _ASPECTS if _differ_in(key, problem, networks)):
        yield Concern("unlike_networks", names=differing)
    yield from _unlike("unlike_starts", problem, networks, _start)
    searches = [entry for entry in networks if entry.traits[0].keeps_to_box != "never"]
    yield from _unlike("unlike_boxes", problem, searches, _box)
    hybrids = [entry for entry in networks if len(entry.stages) > 1 and entry.traits[0].scores_candidates]
    yield from _unlike("unlike_stages", problem, hybrids, _later_stages)
    yield from _without_control(problem, hybrids)
    if not any("networks" in entry.traits[0].strong_on for entry in networks):
        yield Concern("weak_networks")


def _unlike(
    kind: str, problem: TableResults, entries: list[MethodRuns], trait: Callable[[MethodRuns], Hashable]
) -> Iterator[Concern]:
    """Yield a concern naming the entries that differ in this trait from the proposed one, or else from the first."""
    values = {entry: {trait(setting) for setting in problem.settings_of(entry)} for entry in entries}
    focus = problem.proposed if problem.proposed in entries else next(iter(entries), None)
    if focus and (others := [entry.label for entry in entries if values[entry] != values[focus]]):
        yield Concern(kind, dict.fromkeys(others, 0.0), (focus.label,))


def _start(entry: MethodRuns) -> Hashable:
    """Return a value that is equal for entries whose weights start alike.

    A user's function that takes no start draws one from the box. Of a class that asks for no start nothing is known, so
    its name stands in.
    """
    if not any(run.own_start for run in entry.ok):
        return entry.network.init
    return entry.network.bounds if entry.spec.stages[0].interpreter else entry.stages[0]


def _box(entry: MethodRuns) -> Hashable:
    """Return a value that is equal for entries that search the same box.

    Under `bounds: none`, the searches that need a box still have one.
    """
    return entry.network.bounds or entry.traits[0].keeps_to_box


def _steps(stages: Sequence[StageSpec]) -> tuple[str, ...]:
    """Describe stages without their part of the budget, which is larger for a method that runs alone."""
    return tuple(stage.model_dump_json(include={"name", "options", "max_fail", "inside"}) for stage in stages)


def _later_stages(hybrid: MethodRuns) -> Hashable:
    """Return a value that is equal for hybrids whose stages after the first are the same."""
    return _steps(hybrid.spec.stages[1:])


def _without_control(problem: TableResults, hybrids: list[MethodRuns]) -> Iterator[Concern]:
    """Yield concerns about hybrids whose later stages run nowhere alone.

    A hybrid's gain may then come from those stages, and not from its search.
    """
    alone = {_steps(entry.spec.stages) for entry in problem.tried}
    lacking: dict[str, dict[str, float]] = defaultdict(dict)
    for hybrid in (each for each in hybrids if _later_stages(each) not in alone):
        later = "-".join(hybrid.stages[1:])
        if namesakes := [entry.label for entry in problem.entries if entry.stages == hybrid.stages[1:]]:
            yield Concern("unlike_control", dict.fromkeys(namesakes, 0.0), (hybrid.label, later))
        else:
            lacking[later][hybrid.label] = 0.0
    yield from (Concern("no_control", labels, (later,)) for later, labels in lacking.items())


def _differ_in(key: str, problem: TableResults, networks: list[MethodRuns]) -> bool:
    """Return whether the networks differ in this option. Those that a sweep takes through the same values are alike."""
    compared = [entry for entry in networks if not (key == "hidden" and entry.experiment.borrowed_from)]
    if key == "decay":  # to regularise a strong baseline is fair to the others' claims
        compared = [
            e
            for e in compared
            if e is problem.proposed or not (e.network.decay and "networks" in e.traits[0].strong_on)
        ]
    values = {
        frozenset(str(getattr(setting.network, key)) for setting in problem.settings_of(entry)) for entry in compared
    }
    return len(values) > 1

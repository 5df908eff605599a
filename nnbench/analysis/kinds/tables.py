"""What a referee would hold against networks that were trained on a data set."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from nnbench.analysis.findings import Concern
from nnbench.analysis.frames import median
from nnbench.data.scores import Score
from nnbench.problems.methods import StageSpec
from nnbench.problems.table.spec import TableSpec
from nnbench.study.entry import Entry
from nnbench.study.results import Problem

Table = Problem[TableSpec]

_ASPECTS = ("hidden", "activation", "loss", "decay", "class_weights", "decisions")
_CLEARLY_WORSE, _POINTS_WORSE = 1.2, 0.05  # times the RMSE, and in accuracy


def concerns(problem: Table) -> Iterator[Concern]:
    entries = [entry for entry in problem.entries if entry.ok]
    networks = [entry for entry in entries if entry.stages]
    if entries:
        yield from _evidence(problem, entries)
    if networks:
        yield from _fairness(problem, networks)
        yield from _worth(problem, networks)


def _evidence(problem: Table, entries: list[Entry]) -> Iterator[Concern]:
    if problem.score.part == "train":
        yield Concern("training_only")
    elif not problem.by_mean:
        yield Concern("one_test_set")
    yield from (Concern("doubtful_data", doubt=doubt) for doubt in entries[0].experiment.doubts)
    if (folds := problem.spec.split.folds) and min(len(entry.runs) for entry in entries) % folds:
        yield Concern("unfinished_folds", count=folds)
    if problem.best and problem.best.drifts:
        yield Concern("drift")


def _fairness(problem: Table, networks: list[Entry]) -> Iterator[Concern]:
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


def _unlike(kind: str, problem: Table, entries: list[Entry], trait: Callable[[Entry], Hashable]) -> Iterator[Concern]:
    """Name the entries that differ in this trait from the proposed one, or else from the first."""
    values = {entry: {trait(setting) for setting in problem.settings_of(entry)} for entry in entries}
    focus = problem.proposed if problem.proposed in entries else next(iter(entries), None)
    if focus and (others := [entry.label for entry in entries if values[entry] != values[focus]]):
        yield Concern(kind, dict.fromkeys(others, 0.0), (focus.label,))


def _start(entry: Entry) -> Hashable:
    """A user's function that takes no start draws one from the box. Of a class that asks for none, nothing is known."""
    if not any(run.own_start for run in entry.ok):
        return entry.network.init
    return entry.network.bounds if entry.spec.stages[0].interpreter else entry.stages[0]


def _box(entry: Entry) -> Hashable:
    """Under `bounds: none`, the searches that need a box still have one."""
    return entry.network.bounds or entry.traits[0].keeps_to_box


def _steps(stages: Sequence[StageSpec]) -> tuple[str, ...]:
    """Describe stages without their part of the budget, which is larger for a method that runs alone."""
    return tuple(stage.model_dump_json(include={"name", "options", "max_fail", "inside"}) for stage in stages)


def _later_stages(hybrid: Entry) -> Hashable:
    return _steps(hybrid.spec.stages[1:])


def _without_control(problem: Table, hybrids: list[Entry]) -> Iterator[Concern]:
    """Name each hybrid whose later stages run nowhere alone. Its gain may be theirs, and not its search's."""
    alone = {_steps(entry.spec.stages) for entry in problem.tried}
    lacking: dict[str, dict[str, float]] = defaultdict(dict)
    for hybrid in (each for each in hybrids if _later_stages(each) not in alone):
        later = "-".join(hybrid.stages[1:])
        if namesakes := [entry.label for entry in problem.entries if entry.stages == hybrid.stages[1:]]:
            yield Concern("unlike_control", dict.fromkeys(namesakes, 0.0), (hybrid.label, later))
        else:
            lacking[later][hybrid.label] = 0.0
    yield from (Concern("no_control", labels, (later,)) for later, labels in lacking.items())


def _differ_in(key: str, problem: Table, networks: list[Entry]) -> bool:
    """Algorithms that a sweep takes through the same values are alike."""
    own = [entry for entry in networks if not (key == "hidden" and entry.experiment.borrowed_from)]
    if key == "decay":  # to regularise a strong baseline is fair to the others' claims
        own = [e for e in own if e is problem.proposed or not (e.network.decay and "networks" in e.traits[0].strong_on)]
    values = {frozenset(str(getattr(each.network, key)) for each in problem.settings_of(entry)) for entry in own}
    return len(values) > 1


def _worth(problem: Table, networks: list[Entry]) -> Iterator[Concern]:
    yield from _about("overfitting", (entry for entry in networks if _overfits(problem, entry)))
    yield from _about("underfitting", (entry for entry in networks if _underfits(problem, entry)))
    key, sign = problem.score.key, problem.score.sign
    if len(linear := sign * problem.baseline("linear", key)):
        scores = {entry: sign * entry.values(key) for entry in networks}
        no_gain = (entry for entry, own in scores.items() if len(own) and own.mean() >= linear.mean())
        yield from _about("no_gain", no_gain, problem.score)


def _about(kind: str, entries: Iterable[Entry], score: Score | None = None) -> Iterator[Concern]:
    if labels := {entry.label: 0.0 for entry in entries}:
        yield Concern(kind, labels, score=score)


def _overfits(problem: Table, entry: Entry) -> bool:
    if problem.spec.task == "classification":
        return median(entry.values("train_accuracy")) - median(entry.values("test_accuracy")) > _POINTS_WORSE
    test, train = median(entry.values("test_loss")), median(entry.values("loss"))
    return test > 2 * train and test - train > 0.02 * median(problem.baseline("constant", "loss"))


def _underfits(problem: Table, entry: Entry) -> bool:
    """Is one model that is no network clearly better both on the training rows and on the test rows?"""
    of_classes = problem.spec.task == "classification"
    keys = [f"{part}_{'accuracy' if of_classes else 'rmse'}" for part in ("train", "test")]
    rivals = [[median(other.values(key)) for key in keys] for other in problem.entries if not other.stages]
    rivals.append([median(problem.baseline("linear", key)) for key in keys])

    def is_worse(key: str, theirs: float) -> bool:
        own = median(entry.values(key))
        return own < theirs - _POINTS_WORSE if of_classes else own > _CLEARLY_WORSE * theirs

    return not _overfits(problem, entry) and any(all(map(is_worse, keys, rival)) for rival in rivals)

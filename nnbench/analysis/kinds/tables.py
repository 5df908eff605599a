"""What a referee would hold against networks that were trained on a data set."""

from collections.abc import Iterable, Iterator

from nnbench.analysis.findings import Concern
from nnbench.analysis.frames import median
from nnbench.data.scores import Score
from nnbench.problems.table.spec import TableSpec
from nnbench.study.entry import Entry
from nnbench.study.results import Problem

Table = Problem[TableSpec]

_ASPECTS = ("hidden", "activation", "init", "bounds", "loss", "decay", "class_weights", "decisions")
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
    # Such a function draws its first weights from the whole box, which is much wider than the usual start.
    from_box = [e for e in networks if e.spec.stages[0].interpreter and any(run.own_start for run in e.ok)]
    if any(entry not in from_box and entry.network.init != entry.network.bounds for entry in networks):
        yield from _about("unlike_starts", from_box)
    if not any("networks" in entry.traits[0].strong_on for entry in networks):
        yield Concern("weak_networks")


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

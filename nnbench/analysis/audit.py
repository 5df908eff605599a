"""What a referee would hold against the comparison."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from nnbench.analysis.frames import median
from nnbench.analysis.paired import ALPHA
from nnbench.analysis.significance import FEWEST_SEEDS, Pair
from nnbench.data.scores import TRAINING_LOSS, Score
from nnbench.notes import Note
from nnbench.search.chain import FEW_STEPS
from nnbench.study.entry import Entry
from nnbench.study.results import Problem, Study

_STRONG_ON_NETWORKS = ("lm", "br", "lbfgs", "rprop")
_STRONG_ON_FUNCTIONS = ("cmaes", "shade", "jso")  # parts of names, beside `de`
_CONVERGING = (*_STRONG_ON_NETWORKS, "bp", "adam", "prune", "elm")  # these may rightly end before the budget does
_ASPECTS = ("hidden", "activation", "init", "bounds", "loss", "decay", "class_weights")
_FEW_SEEDS = 10
_SPENT = 0.75  # of the budget


@dataclass(frozen=True)
class Concern:
    kind: str  # its entry under `audit` in the catalogues
    algorithms: dict[str, float] = field(default_factory=dict)  # each with its amount, where the kind has one
    names: tuple[str, ...] = ()
    count: int = 0
    score: Score | None = None
    doubt: Note | None = None
    places: tuple[str, ...] = ()  # the problems that it concerns, unless it concerns all of their sort


def audit(study: Study, pairs: list[Pair]) -> list[Concern]:
    found: dict[object, Concern] = {}
    for problems in (study.tables, study.functions):
        for problem in problems:
            for concern in _concerns(problem, [pair for pair in pairs if pair.dataset == problem.label]):
                if study.source and concern.kind.startswith("weak_"):
                    continue  # a reproduction has its paper's rivals
                # Over many functions, one line for each kind is enough.
                key = (concern.kind, concern.names) if (problem.spec.task == "function") else repr(concern)
                known = found.setdefault(key, concern)
                algorithms = (concern.algorithms if concern.count == known.count else {}) | known.algorithms
                found[key] = replace(known, algorithms=algorithms, places=(*known.places, problem.label))
    everywhere = [{problem.label for problem in sort} for sort in (study.problems, study.functions)]
    return [replace(each, places=()) if set(each.places) in everywhere else each for each in found.values()]


def _concerns(problem: Problem, pairs: list[Pair]) -> Iterator[Concern]:
    entries = [entry for entry in problem.entries if entry.ok]
    searches = [entry for entry in entries if entry.stages]
    if searches:
        yield from _cost(problem, searches)
        yield from () if (problem.spec.task == "function") else _networks(searches)
    if entries:
        yield from _evidence(problem, entries, pairs)
        yield from _baseline(problem, searches)
        yield from () if (problem.spec.task == "function") else _worth(problem, entries, searches)


def _about(kind: str, entries: Iterable[Entry], score: Score | None = None) -> Iterator[Concern]:
    if labels := {entry.label: 0.0 for entry in entries}:
        yield Concern(kind, labels, score=score)


def _cost(problem: Problem, entries: list[Entry]) -> Iterator[Concern]:
    spent = {entry.label: median([run.evaluations for run in entry.ok]) for entry in entries}
    # To stop early, at a target for example, is no handicap: a budget of evaluations counts in full.
    had = spent | {e.label: e.budget.evaluations or 0 for e in entries if not e.budget.iterations}
    dearest = max(had, key=had.__getitem__)
    cheaper = {label: had[dearest] / own for label, own in had.items() if had[dearest] > 1.1 * own}
    if cheaper:
        yield Concern("unequal_cost", cheaper, (dearest,), round(had[dearest]))
    unspent = {}
    for entry in entries:
        budget, last = entry.budget.evaluations, entry.spec.stages[-1]
        early = [run for run in entry.ok if run.stop not in ("target", "iterations")]
        early = [run for run in early if run.scores.get("loss", np.inf) > problem.floor(entry)]
        searching = last.name not in _CONVERGING and len(early) > len(entry.ok) / 2
        if budget and searching and spent[entry.label] < _SPENT * budget:
            unspent[entry.label] = spent[entry.label] / budget
    if unspent:
        yield Concern("unspent", unspent)
    if starved := [entry for entry in entries if entry.starved]:
        stages = tuple(dict.fromkeys(stage for entry in starved if len(entry.stages) > 1 for stage in entry.starved))
        yield Concern("starved", {entry.label: 0.0 for entry in starved}, stages, FEW_STEPS)
    yield from _about("cut_short", filter(_cut_short, entries))


def _cut_short(entry: Entry) -> bool:
    """Did the run's budget end most runs before the iterations that the stages were given?"""
    given, cut = [stage.iterations or 0 for stage in entry.spec.stages], 0
    for run in entry.ok:
        ends = [0, *(iteration for _, iteration, _ in run.stage_starts), run.iterations]
        # A stage that converged early took fewer iterations too, but then the next one had its turn.
        last = max((k for k in range(len(ends) - 1) if ends[k + 1] > ends[k]), default=0)
        cut += run.stop in ("iterations", "evaluations") and run.iterations - ends[last] < sum(given[last:])
    return cut > len(entry.ok) / 2


def _networks(entries: list[Entry]) -> Iterator[Concern]:
    if borrowers := {entry.label: 0.0 for entry in entries if entry.experiment.borrowed_from}:
        yield Concern(
            "borrowed", borrowers, tuple({e.experiment.borrowed_from: 0 for e in entries if e.experiment.borrowed_from})
        )
    if differing := tuple(key for key in _ASPECTS if _unlike(entries, key)):
        yield Concern("unlike_networks", names=differing)


def _unlike(entries: list[Entry], key: str) -> bool:
    """Algorithms that a sweep takes through the same values are alike."""
    values = defaultdict(set)
    for entry in entries:
        if not (key == "hidden" and entry.experiment.borrowed_from):
            name = entry.experiment.family[1] if entry.experiment.point else entry.label
            values[name].add(str(getattr(entry.network, key)))
    return len(set(map(frozenset, values.values()))) > 1


def _evidence(problem: Problem, entries: list[Entry], pairs: list[Pair]) -> Iterator[Concern]:
    versions = {pair for entry in entries for run in entry.ok for pair in run.versions.items()}
    if len(versions) > len(dict(versions)):
        yield Concern("mixed_software")
    if problem.score == TRAINING_LOSS and not (problem.spec.task == "function"):
        yield Concern("training_only")
    elif not problem.by_mean:
        yield Concern("one_test_set")
    yield from (Concern("doubtful_data", doubt=doubt) for doubt in entries[0].experiment.doubts)
    seeds = len(set.intersection(*({run.seed for run in entry.runs} for entry in entries)))
    if seeds < max(len(entry.runs) for entry in entries):
        yield Concern("unlike_seeds", count=seeds)
    ranked = [pair.family for pair in pairs if pair.test == "wilcoxon"]
    if (pairs and seeds < FEWEST_SEEDS) or max(ranked, default=0) * 2.0 ** (1 - seeds) >= ALPHA:
        yield Concern("no_winner_possible", count=seeds)
    elif seeds < _FEW_SEEDS:
        yield Concern("few_seeds", count=seeds)
    if problem.spec.task != "function" and (folds := problem.spec.split.folds) and seeds % folds:
        yield Concern("unfinished_folds", count=folds)


def _baseline(problem: Problem, entries: list[Entry]) -> Iterator[Concern]:
    names = {entry.stages[0].lower().rpartition(":")[2] for entry in entries}
    if not (problem.spec.task == "function"):
        yield from [Concern("weak_networks")] if names and names.isdisjoint(_STRONG_ON_NETWORKS) else []
    elif "de" not in names and not any(part in name for name in names for part in _STRONG_ON_FUNCTIONS):
        yield Concern("weak_functions")


def _worth(problem: Problem, entries: list[Entry], networks: list[Entry]) -> Iterator[Concern]:
    yield from _about("overfitting", (entry for entry in networks if _overfits(problem, entry)))
    yield from _about("underfitting", (entry for entry in networks if _underfits(problem, entry)))
    key, sign = problem.score.key, problem.score.sign
    if len(linear := sign * problem.baseline("linear", key)):
        scores = {entry: sign * entry.values(key) for entry in networks}
        no_gain = (entry for entry, own in scores.items() if len(own) and own.mean() >= linear.mean())
        yield from _about("no_gain", no_gain, problem.score)
    if negative := {e.label: runs for e in entries if (runs := float(sum(run.negative > 0 for run in e.ok)))}:
        yield Concern("negative", negative)


def _overfits(problem: Problem, entry: Entry) -> bool:
    if problem.spec.task == "classification":
        return median(entry.values("train_accuracy")) - median(entry.values("test_accuracy")) > 0.05
    test, train = median(entry.values("test_loss")), median(entry.values("loss"))
    return test > 2 * train and test - train > 0.02 * median(problem.baseline("constant", "loss"))


def _underfits(problem: Problem, entry: Entry) -> bool:
    """Does it fit its own training rows clearly worse than a model that is no network predicts new ones?"""
    name = "accuracy" if problem.spec.task == "classification" else "rmse"
    rivals = [other.values(f"test_{name}") for other in problem.entries if not other.stages]
    scores = np.array([median(own) for own in (*rivals, problem.baseline("linear", f"test_{name}"))])
    own = median(entry.values(f"train_{name}"))
    if problem.spec.single_test_rows or not problem.spec.split.shuffle:  # those test rows may just be easier
        return False
    return bool((own < scores - 0.05).any() if name == "accuracy" else (own > 1.2 * scores).any())

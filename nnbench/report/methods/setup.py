"""This module describes how a study was run: its splits, networks, budgets and parameters."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.sweep import varied_keys
from nnbench.network.initial import UNIT, box_around
from nnbench.network.layout import Network
from nnbench.problems.table.spec import learner
from nnbench.report.document import Block, Paragraph
from nnbench.report.methods.algorithms import losses_in, short_name
from nnbench.report.methods.citing import Citing
from nnbench.report.methods.parameters import parameters_table
from nnbench.report.methods.rows import preparation_sentences, split_sentences
from nnbench.report.methods.statistics import score_sentences, test_sentences
from nnbench.study.entry import MethodRuns
from nnbench.study.results import ProblemResults, Study

# A clause says one thing of an algorithm on a problem, or returns an empty text.
Clause = Callable[[ProblemResults, MethodRuns, Citing], str]


def setup(analysis: Analysis, say: Citing) -> Iterator[Block]:
    """Yield the blocks of the experimental set-up: splits, settings, parameters, scores and statistical tests."""
    study, words = analysis.study, say.words
    places = defaultdict(list)
    for problem in study.tables:
        places[words.join([*split_sentences(problem, say), *preparation_sentences(problem, say)])].append(problem.label)
    for text, labels in places.items():
        yield Paragraph(say("on_tables", places=labels, text=text) if len(places) > 1 else text)
    yield Paragraph(words.join([*_settings(study, say), *_kept_networks(study, say), *_sweep(study, say)]))
    yield from parameters_table(study, words)
    yield from say.blocks(words.join(score_sentences(study, say)))
    yield Paragraph(words.join(test_sentences(analysis, say)))


def _settings(study: Study, say: Citing) -> Iterator[str]:
    """Yield the sentences on the networks' options, and on the runs' budgets and targets."""
    if len(losses_in(study)) > 1:
        yield from _clause_sentences(_loss, study.tables, say)
    for clause in (_hidden_units, _start, _box, _class_weights, _decay):
        yield from _clause_sentences(clause, study.tables, say)
    yield from _clause_sentences(_decisions, study.tables, say, of_references=True)
    for clause in (_budget, _target):
        yield from _clause_sentences(clause, study.problems, say)


def _clause_sentences(
    clause: Clause, problems: Sequence[ProblemResults], say: Citing, *, of_references: bool = False
) -> Iterator[str]:
    """Make a sentence of each distinct clause. It names algorithms and problems only if it is not true of all."""
    users: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for problem in problems:
        for entry in (entry for entry in problem.entries if entry.stages or of_references):
            users[clause(problem, entry, say)].append((problem.label, entry.label))
    every = [pair for pairs in users.values() for pair in pairs]
    users.pop("", None)
    for text, pairs in users.items():
        places, labels = (list(dict.fromkeys(names)) for names in zip(*pairs, strict=True))
        if pairs == every:
            scope = "everywhere"
        elif pairs == [pair for pair in every if pair[1] in labels]:
            scope = "algorithms"
        else:
            scope = "places" if pairs == [pair for pair in every if pair[0] in places] else "algorithms_and_places"
        # One sentence would claim the clause for each of its algorithms on each of its problems.
        places_of: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for place in places:
            there = [label for label in labels if scope != "algorithms_and_places" or (place, label) in pairs]
            places_of[tuple(there)].append(place)
        yield from (say(f"scope.{scope}", text=text, places=at, labels=who) for who, at in places_of.items())


def _is_swept(key: str, problem: ProblemResults, entry: MethodRuns) -> bool:
    """Return whether a sweep has varied this option of the network. If so, it is left to the sentence on the sweep."""
    return any(getattr(each.network, key) != getattr(entry.network, key) for each in problem.settings_of(entry))


def _hidden_units(problem: ProblemResults, entry: MethodRuns, say: Citing) -> str:
    """Return the clause on the network's hidden units and activation, without what a sweep varies."""
    if lender := entry.experiment.borrowed_from:
        return say("clause.borrowed_units", lender=lender)
    shown = [key for key in ("hidden", "activation") if not _is_swept(key, problem, entry)]
    return say("clause." + "_and_".join(shown), network=entry.network) if shown else ""


def _start(problem: ProblemResults, entry: MethodRuns, say: Citing) -> str:
    """Return the clause on how the weights start, or an empty text if that is left to the optimizer."""
    if any(run.own_start for run in entry.ok):
        return ""
    starts = [
        say("start.nguyen-widrow") if start == "nguyen-widrow" else say("start.uniform", box=start)
        for start in dict.fromkeys(each.network.init for each in problem.settings_of(entry))
    ]
    return say("clause.starts", starts=starts) if starts[1:] else say("clause.start", start=starts[0])


def _box(problem: ProblemResults, entry: MethodRuns, say: Citing) -> str:
    """Return the clause on the bounds of the weights, or an empty text if they are swept or no stage keeps to any."""
    network, boxed = entry.network, {traits.keeps_to_box for traits in entry.traits}
    has_box = "always" in boxed or (network.bounds and "if-bounded" in boxed)
    if not (entry.ok and has_box) or _is_swept("bounds", problem, entry):
        return ""
    if network.bounds:
        boxes = {network.bounds}
    else:
        # The box is as wide as the start needs, which depends on the scale; in format 1 it did not.
        scale = UNIT if isinstance(entry.spec.engine, str) else problem.spec.preparing.range
        shapes = {
            (run.inputs, tuple(run.layers) if each.spec.lender else each.network.hidden)
            for each in problem.settings_of(entry)
            for run in each.ok
        }
        boxes = {box_around(Network(*shape, 1, network.activation), network.start, scale) for shape in shapes}
    text = say("clause.boxes" if len(boxes) > 1 else "clause.box", box=min(boxes))
    stages = zip(entry.spec.stages, entry.traits, strict=True)
    free = [short_name(stage) for stage, traits in stages if traits.keeps_to_box == "if-bounded"]
    return say("clause.partly_boxed", text=text, stages=free) if free and not network.bounds else text


def _loss(problem: ProblemResults, entry: MethodRuns, say: Citing) -> str:
    """Return the clause on what training minimised, or an empty text if that is swept."""
    return "" if _is_swept("loss", problem, entry) else say(f"clause.loss.{entry.network.loss}")


def _class_weights(problem: ProblemResults, entry: MethodRuns, say: Citing) -> str:
    """Return the clause on the classes' weights in training, or an empty text if they are swept or absent."""
    weights = entry.network.class_weights
    if not weights or _is_swept("class_weights", problem, entry):
        return ""
    if isinstance(weights, str):
        return say("clause.balanced_weights")
    return say("clause.class_weights", weights=[say("class_weight", name=k, weight=v) for k, v in weights.items()])


def _decay(problem: ProblemResults, entry: MethodRuns, say: Citing) -> str:
    """Return the clause on the weight decay, or an empty text if it is swept or absent."""
    has_decay = entry.network.decay and not _is_swept("decay", problem, entry)
    return say("clause.decay", decay=entry.network.decay) if has_decay else ""


def _decisions(problem: ProblemResults, entry: MethodRuns, say: Citing) -> str:
    """Return the clause on how classes are decided, or an empty text if that is swept or the likeliest class wins."""
    settings = [learner(each.spec.method).loss_options for each in problem.settings_of(entry)]
    rules = {each.decisions for each in settings}
    if rules == {"balanced"}:
        return say("clause.balanced_decisions")
    has_weights = rules == {"likeliest"} and any(each.class_weights for each in settings)
    return say("clause.weighted_decisions") if has_weights else ""


def _budget(problem: ProblemResults, entry: MethodRuns, say: Citing) -> str:
    """Return the clause on the entry's number of runs, and the iterations or evaluations that each may spend."""
    budget, seeds = entry.budget, [run.seed for run in entry.runs]
    limits = "_or_".join(key for key in ("iterations", "evaluations") if getattr(budget, key))
    return say(
        "clause.runs" if seeds[1:] else "clause.one_run", seeds=seeds, budget=say(f"budget.{limits}", budget=budget)
    )


def _target(problem: ProblemResults, entry: MethodRuns, say: Citing) -> str:
    """Return the clause on the loss at which a run stops, or an empty text if there is none."""
    return say("clause.target", target=entry.target) if entry.target else ""


def _kept_networks(study: Study, say: Citing) -> Iterator[str]:
    """Yield the sentences on how evaluations count, on shared splits, and on which network a run keeps."""
    networks = [entry for problem in study.tables for entry in problem.entries if entry.stages]
    if not networks:
        return
    if any(entry.budget.evaluations for entry in networks):
        yield say("evaluation")
    yield from _clause_sentences(_flips, study.tables, say)
    yield say("same_split")
    yield from _clause_sentences(_kept_network, study.tables, say)


def _flips(problem: ProblemResults, entry: MethodRuns, say: Citing) -> str:
    """Return the clause on how trials of switching hidden units are charged, or an empty text if there are none."""
    return say(f"flips.{entry.budget.flips}") if any(each.toggles_units for each in entry.traits) else ""


def _kept_network(problem: ProblemResults, entry: MethodRuns, say: Citing) -> str:
    """Return the clause that says which of a run's networks is kept as its result."""
    if not entry.ok or entry.ok[0].sizes:  # the sentence on pruning says what such a run keeps
        return ""
    rule = "validation" if "validation" in entry.ok[0].rows else "target" if entry.target else "training"
    if entry.traits and entry.traits[-1].regularises:
        rule = "last" if entry.regularises else "last_by_validation" if rule == "validation" else "last_by_training"
    return say(f"clause.kept.{rule}")


def _sweep(study: Study, say: Citing) -> Iterator[str]:
    """Yield the sentences on the swept values, on how a setting is chosen among them, and on the cost of that."""
    words = say.words
    for key, values in study.sweep.items():
        if any(key in varied_keys(problem, study) for problem in study.problems):
            separator = "semicolon" if key.endswith("inputs") else "comma"
            yield say("sweep.values", key=key, values=words.series(map(words.value, values), separator))
    places = defaultdict(list)
    for problem in (problem for problem in study.problems if problem.families):
        places["other_seeds" if problem.criterion == problem.score else problem.criterion.part].append(problem.label)
    scope = "places" if len(places) > 1 else "everywhere"
    yield from (say(f"scope.{scope}", text=say(f"sweep.{rule}"), places=at) for rule, at in places.items())
    if places:
        yield say("sweep.cost")

"""How a study was run and judged: splits, budgets, parameters and tests."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.kinds.tables import Table
from nnbench.analysis.statistics.pairs import FEWEST_SEEDS
from nnbench.analysis.sweep import varied_keys
from nnbench.network.initial import UNIT, box_around
from nnbench.network.layout import Network
from nnbench.optimizers import registry
from nnbench.options import as_typed
from nnbench.problems.methods import StageSpec
from nnbench.report.document import (
    Block,
    Paragraph,
    ReportTable,
)
from nnbench.report.kinds import tables
from nnbench.report.methods.algorithms import by_method, short_name
from nnbench.report.methods.citing import Citing
from nnbench.report.wording import Words
from nnbench.study.entry import Entry
from nnbench.study.results import Problem, Study


def setup(analysis: Analysis, say: Citing) -> Iterator[Block]:
    study, words = analysis.study, say.words
    if splits := list(_said_once(study.tables, lambda problem: _split(problem, say), say)):
        yield Paragraph(words.join(splits))
    yield Paragraph(words.join(_training(study, say)))
    yield from _parameters(study, words)
    yield Paragraph(words.join(_statistics(analysis, say)))


def _said_once(problems: Sequence[Table], describe: Callable[[Table], str], say: Citing) -> Iterator[str]:
    places = defaultdict(list)
    for problem in problems:
        places[describe(problem)].append(problem.label)
    for text, own in places.items():
        yield say("setup", text=text.rstrip(".。"), places=own if len(places) > 1 else [], labels=[])


def _split(problem: Table, say: Citing) -> str:
    spec = problem.spec
    prepared = tables.preparation(problem, say.words)
    return say.words.join(
        [say("split", rows=problem.rows, split=spec.split, data=spec.data) if problem.rows else "", prepared]
    )


def _training(study: Study, say: Citing) -> Iterator[str]:
    """What algorithms and problems share is said once."""
    for describe, problems in ((_network, study.tables), (_box, study.tables), (_budget, study.problems)):
        users: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for problem in problems:
            for entry in (entry for entry in problem.entries if entry.stages):
                users[describe(problem, entry, say)].append((problem.label, entry.label))
        all_places, all_labels = ({pair[k] for own in users.values() for pair in own} for k in (0, 1))
        users.pop("", None)
        for text, own in users.items():
            places, labels = (list(dict.fromkeys(names)) for names in zip(*own, strict=True))
            places, labels = [] if {*places} == all_places else places, [] if {*labels} == all_labels else labels
            yield say("setup", text=text, places=places, labels=labels)
    if networks := [entry for problem in study.tables for entry in problem.entries if entry.stages]:
        yield say(
            "training",
            flips={entry.budget.flips for entry in networks if any(each.toggles_units for each in entry.traits)},
            validated={"validation" in run.rows for entry in networks for run in entry.ok[:1]},
            target=any(entry.target for entry in networks),
            regularising=list({entry.label: 0 for entry in networks if entry.regularises}),
        )
    if swept := {
        key: values
        for key, values in study.sweep.items()
        if any(key in varied_keys(each, study) for each in study.problems)
    }:
        yield say("tuning", swept=swept, parts={each.criterion.part for each in study.tables if each.families})


def _network(problem: Problem, entry: Entry, say: Citing) -> str:
    """What a sweep has varied is left to the sentence about that."""
    networks = [each.network for each in problem.settings_of(entry)]
    swept = {key for key, value in entry.network if any(getattr(each, key) != value for each in networks)}
    return say("network", network=entry.network, swept=swept, lender=entry.experiment.borrowed_from)


def _box(problem: Problem, entry: Entry, say: Citing) -> str:
    network, boxed = entry.network, {traits.keeps_to_box for traits in entry.traits}
    if not entry.ok or not ("always" in boxed or (network.bounds and "if-bounded" in boxed)):
        return ""
    if typed := {each.network.bounds for each in problem.settings_of(entry) if each.network.bounds}:
        return say("box", box=min(typed), varies=len(typed) > 1)
    # The box is as wide as the start needs, which depends on the scale; in format 1 it did not.
    scale = UNIT if isinstance(entry.spec.engine, str) else problem.spec.preparing.range
    shapes = {
        (run.inputs, tuple(run.layers) if each.spec.lender else each.network.hidden)
        for each in problem.settings_of(entry)
        for run in each.ok
    }
    boxes = {box_around(Network(*shape, 1, network.activation), network.start, scale) for shape in shapes}
    return say("box", box=min(boxes), varies=len(boxes) > 1)


def _budget(problem: Problem, entry: Entry, say: Citing) -> str:
    return say("budget", budget=entry.budget, seeds=[run.seed for run in entry.runs])


def _parameters(study: Study, words: Words) -> Iterator[ReportTable]:
    """A row for each optimizer; and one more wherever a method gives it other values."""
    users: dict[tuple[str, str], list[str]] = defaultdict(list)
    for label, entries in by_method(study).items():
        for stages in zip(*(entry.spec.every_stage for entry in entries), strict=False):
            if text := _options(stages, words):
                users[short_name(stages[0]), text].append(label)
    variants = Counter(name for name, _ in users)
    rows = [
        [name if variants[name] == 1 else words("text.used_in", name=name, labels=labels), text]
        for (name, text), labels in users.items()
    ]
    if rows:
        yield words.table("parameters", None, words.columns("algorithm", "parameters"), rows, labels=2)


def _options(stages: Sequence[StageSpec], words: Words) -> str:
    """Of one stage under all the settings of a sweep."""
    first, about = stages[0], registry.described(stages[0]).about
    # An option that a user's function was not given has that function's own default.
    keys = [key for key, value in first.options.items() if value is not None or not first.interpreter]
    options = [
        words(
            "text.parameter",
            name=words.setting(key, first.name) if about else key.replace("_", " "),
            symbol=about.symbols.get(key) if about else None,
            values=[words.value(each) for each in dict.fromkeys(as_typed(stage.options.get(key)) for stage in stages)],
        )
        for key in keys
    ]
    return words("text.parameters", options=options)


def _statistics(analysis: Analysis, say: Citing) -> Iterator[str]:
    study = analysis.study
    if measures := list(
        {measure: 0 for each in study.tables if each.score.part == "test" for measure in each.spec.measures}
    ):
        yield say("measures", names=[each.name for each in measures])
    if any(model.influences for problem in study.tables for model in problem.models):
        yield say("importance")
    if analysis.tests:
        for test in dict.fromkeys(pair.test for pair in analysis.tests if pair.pairs):
            yield say(test)
        yield say(
            "correction",
            proposed=list({each.proposed.label: 0 for each in study.problems if each.proposed}),
            everywhere=all(problem.proposed for problem in study.problems),
            margin=study.judging.margin,
            tables=study.tables,
            functions=study.functions,
            fewest=FEWEST_SEEDS,
        )
        if any(pair.failed_first or pair.failed_second for pair in analysis.tests):
            yield say("failures")
        if any(entry.target and problem.score.part == "train" for problem, entry in study.entries()):
            yield say("target")
    if analysis.rankings:
        yield say("ranks", friedman=any(len(each.frame) > 2 for each in analysis.rankings))
    versions = {
        f"{name} {number}": 0
        for _, entry in study.entries()
        for run in entry.ok
        for name, number in run.versions.items()
    }
    yield say("software", versions=list(versions))

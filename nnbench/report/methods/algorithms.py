"""This module describes the network, each optimizer once, and how a study's methods are put together from them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from nnbench.optimizers import registry
from nnbench.options import as_typed
from nnbench.problems.methods import Chain, StageSpec
from nnbench.report.document import Block, Paragraph
from nnbench.report.methods.citing import Citing
from nnbench.report.wording import Words, catalogue
from nnbench.search.optimizer import About
from nnbench.search.stopping import LEAST_GAIN, PATIENCE
from nnbench.study.entry import MethodRuns
from nnbench.study.results import Study


def algorithms(study: Study, say: Citing) -> Iterator[Block]:
    """Yield the paragraphs and equations that describe the network, the optimizers, chains and reference models."""
    words, methods = say.words, by_method(study)
    yield from say.blocks(words.join(_network(study, say)))
    uses: dict[tuple[str, str | None], list[tuple[StageSpec, MethodRuns]]] = defaultdict(list)
    for entry in (entry for entries in methods.values() for entry in entries):
        for stage in entry.spec.every_stage:
            uses[stage.name, None if stage.built_in else stage.source].append((stage, entry))
    # Several files may each call their function `optimize`. Then only the labels tell them apart.
    namesakes = {name for name, files in Counter(name for name, _ in uses).items() if files > 1}
    for (name, _), of_optimizer in uses.items():
        yield from say.blocks(words.join(_optimizer(of_optimizer, say, by_label=name in namesakes)))
    if any(_inertia_changes(stage) for of_optimizer in uses.values() for stage, _ in of_optimizer):
        yield Paragraph(say("inertia"))
    searches = {label: entries for label, entries in methods.items() if entries[0].stages}
    chains = (text for label, entries in searches.items() for text in _chain(label, entries, namesakes, say))
    if text := words.join(chains):
        yield Paragraph(text)
    references = {
        _reference_text(entry, words) + say.topic(_reference_kind(entry, words)): label
        for label, entries in methods.items()
        for entry in entries
        if entry.reference
    }
    if references:
        models = [say("reference", text=text, label=label) for text, label in references.items()]
        yield Paragraph(say("references", models=words.series(models, "semicolon")))


def by_method(study: Study) -> dict[str, list[MethodRuns]]:
    """Return each method's entries, over all its settings and problems."""
    methods = defaultdict(list)
    for _, entry in study.tried():
        methods[entry.experiment.family[1] if entry.experiment.setting else entry.label].append(entry)
    return methods


def short_name(stage: StageSpec) -> str:
    """Return a name such as PSO. A file keeps its ending, so that it is not taken for a built-in method."""
    if about := registry.described(stage).about:
        return about.short or stage.name.upper()
    return stage.name if re.search(r"\.(m|py)$", stage.name) else stage.name.rpartition(":")[2].upper()


def is_on_network(entry: MethodRuns) -> bool:
    """Return whether the entry ran on a data set, and not on a benchmark function."""
    return entry.spec.problem.task != "function"


def losses_in(study: Study) -> list[str]:
    """Return the names of the losses with which the study's networks were trained, each once."""
    entries = (entry for problem in study.tables for entry in problem.tried if entry.stages)
    return list(dict.fromkeys(entry.network.loss for entry in entries))


def _network(study: Study, say: Citing) -> Iterator[str]:
    """Yield the sentences that define the networks' layers and losses, if the study trains any."""
    networks = [entry.network for problem in study.tables for entry in problem.tried if entry.stages]
    if networks:
        yield say("network.hidden_layer", activations=list(dict.fromkeys(each.activation for each in networks)))
        if any(len(each.hidden) > 1 for each in networks):
            yield say("network.further_layers")
        yield say("network.output_layer")
        if len(losses := losses_in(study)) > 1:
            yield say("network.two_losses")
        yield from (say(f"network.{loss}") for loss in losses)


def _inertia_changes(stage: StageSpec) -> bool:
    """Return whether a built-in stage has an inertia weight that is given as a range, and not as one number."""
    return stage.built_in and isinstance(stage.options.get("inertia"), list | tuple)


def _reference_text(entry: MethodRuns, words: Words) -> str:
    """Return the phrase that describes the entry's reference model."""
    return words.reference(_reference_kind(entry, words), has_classes=entry.spec.problem.task == "classification")


def _reference_kind(entry: MethodRuns, words: Words) -> str:
    """Return the catalogue's name for a reference model. A kind of problem may have its own under a common name."""
    specific = f"{entry.spec.problem.kind}_{entry.reference}"
    return specific if words.has(f"reference.{specific}.text") else str(entry.reference)


def _optimizer(uses: list[tuple[StageSpec, MethodRuns]], say: Citing, *, by_label: bool) -> Iterator[str]:
    """Describe one optimizer, from all the stages that run it. A user's file may have to go `by_label`."""
    stage, first_entry = uses[0]
    library, colon, name = stage.name.partition(":")
    if about := registry.described(stage).about:
        yield from _described(about, uses, say)
    elif colon:
        yield say("library", name=name, library=library.replace("minion", "minionpy") + say.topic(library))
    else:
        name = say.words.label(first_entry.experiment.family[1]) if by_label else short_name(stage)
        yield say("octave_file" if stage.interpreter == "Octave" else "python_file", name=name)
        if stage.interpreter and any(entry.budget.evaluations for _, entry in uses):
            yield say("schedule")
        if stage.source and say.words.advises:
            yield say("digest", digest=stage.source)


def _described(about: About, uses: list[tuple[StageSpec, MethodRuns]], say: Citing) -> Iterator[str]:
    """Give the entry `text`, and then each entry `<option>.<value>` or `on.<kind of problem>` that is true of a run."""
    words, stage = say.words, uses[0][0]
    title, short = getattr(about.title, words.language), short_name(stage)
    name = title if short.lower() in title.lower() else say("abbreviated", title=title, short=short)
    prefix = f"optimizer.{stage.name}."
    explained = words(prefix + "text") if words.has(prefix + "text") else say("was_used")
    yield say("optimizer", name=name + say.cite(about.sources), explained=explained)
    true_of_a_run = set()
    for each, entry in uses:
        options = settings_in_effect(each, entry)
        true_of_a_run |= {f"{prefix}{key}.{as_typed(value)}" for key, value in options.items()}
        true_of_a_run.add(prefix + ("on.networks" if is_on_network(entry) else "on.functions"))
        true_of_a_run |= {f"{prefix}on.{entry.network.loss}"} if is_on_network(entry) else set()
    yield from (words(key) for key in catalogue(words.language) if key in true_of_a_run)
    yield getattr(about.departures, words.language, "")


def settings_in_effect(stage: StageSpec, entry: MethodRuns) -> dict[str, object]:
    """Return a stage's options, without those that do nothing in this entry's runs."""
    about = registry.described(stage).about
    idle = about.idle_options(stage.options, is_on_network(entry)) if about else ()
    # An option that a user's function was not given has that function's own default.
    return {k: v for k, v in stage.options.items() if k not in idle and (v is not None or not stage.interpreter)}


def _chain(label: str, entries: list[MethodRuns], namesakes: set[str], say: Citing) -> Iterator[str]:
    """Describe a method's stages, restarts, start and pruning.

    One plain optimizer under its own name gets no sentence. What a sweep has varied is left to the sentence on it.
    """
    method, runs = entries[0].spec.method, [run for entry in entries for run in entry.ok]
    assert isinstance(method, Chain)
    settings = zip(*(entry.spec.stages for entry in entries), strict=False)
    stages = [_stage(each, place, len(method.stages), say) for place, each in enumerate(settings, 1)]
    if len(stages) > 1:
        yield say("chain.first", label=label, stage=stages[0])
        # A stage that prunes or regularises need not end with the network of least loss.
        chooses = any(run.sizes for run in runs) or any(traits.regularises for traits in entries[0].traits[:-1])
        start = "result" if chooses else "network" if is_on_network(entries[0]) else "point"
        yield from (say(f"chain.next_from_{start}", stage=stage) for stage in stages[1:])
        if early := sum(entry.without_last_stage for entry in entries):
            yield say("chain.ended_early", count=early, runs=len(runs), stage=short_name(method.stages[-1]))
    elif stages[0].upper().replace("-", "") != label.upper().replace("-", ""):
        is_plain = stages[0] == short_name(method.stages[0])
        if not (is_plain and method.stages[0].name in namesakes):
            yield say("chain.form_of" if is_plain else "chain.only", label=label, stage=stages[0])
    if method.restarts and len({getattr(entry.spec.method, "restarts", None) for entry in entries}) == 1:
        yield say("chain.restarted", label=label, restarts=_restarts(method.restarts, say))
        if len(stages) > 1:
            yield say("chain.shares_of_a_start")
    if any(run.own_start for run in runs):
        yield say("own_start", label=label)
    if sized := [run for run in runs if run.sizes]:
        has_target = any(entry.target for entry in entries)
        rule = "validation" if "validation" in sized[0].rows else "target" if has_target else "training"
        yield say(f"pruned.{rule}", label=label)


def _stage(settings: Sequence[StageSpec], place: int, stages: int, say: Citing) -> str:
    """Return a phrase that names a stage, with the limits, inner stage and restarts that all its settings share."""
    stage = settings[0]

    def shared(key: str) -> bool:
        return all(getattr(each, key) == getattr(stage, key) for each in settings)

    text = short_name(stage)
    if stage.iterations and shared("iterations"):
        text = say("stage.iterations", stage=text, iterations=stage.iterations)
    elif place < stages and shared("iterations") and shared("share"):
        text = say("stage.share" if place == 1 else "stage.later_share", stage=text, share=stage.share)
    if stage.max_fail and shared("max_fail"):
        text = say("stage.max_fail", stage=text, steps=stage.max_fail)
    if stage.inside:
        insides = [each.inside for each in settings if each.inside]
        inside = short_name(stage.inside) if stage.inside.name == "elm" else _stage(insides, 1, 1, say)
        text = say("stage.inside", stage=text, inside=inside)
    if stage.restarts and shared("restarts"):
        text = say("stage.restarts", stage=text, restarts=_restarts(stage.restarts, say))
    return text


def _restarts(restarts: bool | int, say: Citing) -> str:
    """Return the phrase on restarts: on stalling for True, and for a number after equal parts of the budget."""
    if restarts is True:
        return say("restarts.when_stalled", gain=LEAST_GAIN, patience=PATIENCE)
    return say("restarts.in_parts", parts=restarts + 1)

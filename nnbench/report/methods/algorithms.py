"""The network, each optimizer once, and how a study's methods are put together from them."""

import re
from collections import defaultdict
from collections.abc import Iterator

from nnbench.optimizers import registry
from nnbench.problems.methods import Chain, StageSpec
from nnbench.report.document import (
    Block,
    Paragraph,
)
from nnbench.report.methods.citing import Citing
from nnbench.report.wording import Words
from nnbench.search.stopping import LEAST_GAIN, PATIENCE
from nnbench.study.entry import Entry
from nnbench.study.results import Study


def algorithms(study: Study, say: Citing) -> Iterator[Block]:
    words, networks = say.words, [entry for problem in study.tables for entry in problem.tried if entry.stages]
    if networks:
        options = [entry.network for entry in networks]
        facts = {
            "activations": list(dict.fromkeys(each.activation for each in options)),
            "losses": {each.loss for each in options},
            "deep": any(len(each.hidden) > 1 for each in options),
        }
        yield from say.blocks(say("feedforward", **facts), **facts)
    methods = by_method(study)
    stages = {stage.name: stage for entries in list(methods.values())[::-1] for stage in entries[0].spec.every_stage}
    counts_evaluations = any(entry.budget.evaluations for _, entry in study.tried() if entry.stages)
    for name in dict.fromkeys(stage.name for entries in methods.values() for stage in entries[0].spec.every_stage):
        yield from _optimizer(stages[name], counts_evaluations, say)
    if any(_inertia_changes(stage) for _, entry in study.tried() for stage in entry.spec.every_stage):
        yield Paragraph(say("inertia"))
    if chains := [
        text for label, entries in methods.items() if entries[0].stages and (text := _chain(label, entries, say))
    ]:
        yield Paragraph(words.join(chains))
    kinds = {
        _reference_kind(entry, words): label
        for label, entries in methods.items()
        for entry in entries
        if entry.reference
    }
    if kinds:
        models = [
            say("reference", label=label, text=words(f"reference.{kind}.text"), kind=kind)
            for kind, label in kinds.items()
        ]
        yield Paragraph(say("references", models=models))


def by_method(study: Study) -> dict[str, list[Entry]]:
    """Each method's entries, over all its settings and problems."""
    methods = defaultdict(list)
    for _, entry in study.tried():
        methods[entry.experiment.family[1] if entry.experiment.point else entry.label].append(entry)
    return methods


def short_name(stage: StageSpec) -> str:
    """As in PSO, or SHADE for that of a library."""
    about = registry.described(stage).about
    return about.short if about and about.short else re.sub(r"^.*:|\.(m|py)$", "", stage.name).upper()


def _inertia_changes(stage: StageSpec) -> bool:
    return stage.built_in and isinstance(stage.options.get("inertia"), list | tuple)


def _reference_kind(entry: Entry, words: Words) -> str:
    """A kind of problem may have a model of its own under a common name."""
    own = f"{entry.spec.problem.kind}_{entry.reference}"
    return own if words.has(f"reference.{own}.text") else str(entry.reference)


def _optimizer(stage: StageSpec, counts_evaluations: bool, say: Citing) -> Iterator[Block]:
    words, (library, colon, name) = say.words, stage.name.partition(":")
    if not (about := registry.described(stage).about):
        plugin = {"name": short_name(stage), "stage": stage, "counts_evaluations": counts_evaluations}
        yield Paragraph(say("library", name=name, library=library) if colon else say("plugin", **plugin))
        return
    explained = words(f"optimizer.{stage.name}", **stage.options) if words.has(f"optimizer.{stage.name}") else ""
    text = say(
        "optimizer",
        title=getattr(about.title, words.language),
        short=short_name(stage),
        citation=say.cite(about.sources),
        explained=explained,
        departures=getattr(about.departures, words.language, ""),
    )
    yield from say.blocks(text, **stage.options)


def _chain(label: str, entries: list[Entry], say: Citing) -> str:
    """Nothing for a method that is just one optimizer under its own name."""
    method, runs = entries[0].spec.method, [run for entry in entries for run in entry.ok]
    assert isinstance(method, Chain)
    stages = [
        say(
            "stage",
            name=short_name(stage),
            stage=stage,
            shared=stage is not method.stages[-1],
            inside=stage.inside and short_name(stage.inside),
            restarts=_restarts(stage.restarts, say),
        )
        for stage in method.stages
    ]
    is_plain = stages == [label.upper()] and not method.restarts
    sentences = [] if is_plain else [say("chain", label=label, stages=stages, restarts=_restarts(method.restarts, say))]
    if any(run.own_start for run in runs):
        sentences.append(say("own_start", label=label))
    if any(run.sizes for run in runs):
        sentences.append(say("pruned", label=label, target=any(entry.target for entry in entries)))
    return say.words.join(sentences)


def _restarts(restarts: bool | int, say: Citing) -> str:
    return say("restarts", restarts=restarts, gain=LEAST_GAIN, patience=PATIENCE) if restarts else ""

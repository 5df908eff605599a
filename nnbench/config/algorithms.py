"""Resolves a config's algorithm entries to stages with every option filled in."""

from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any

from nnbench.config.schema import AlgorithmKeys, StageKeys, StepKeys, divide
from nnbench.errors import UnknownKeyError, UserError, listing, suggest, within
from nnbench.optimizers import registry
from nnbench.plugins import libraries
from nnbench.plugins.digests import source_digest
from nnbench.plugins.outside.arguments import CallKeys
from nnbench.plugins.outside.optimizer import FunctionFile, Outside
from nnbench.plugins.reading import read_plugin
from nnbench.plugins.source import Plugin
from nnbench.problems.kinds import REFERENCE_MODELS
from nnbench.problems.methods import StageSpec
from nnbench.search.chain import Restarts, Stage
from nnbench.search.optimizer import Optimizer

_INNER_ITERATIONS = 10
_ROUNDING = 1e-9  # in a sum of shares


def build(stage: StageSpec, plugins: dict[str, Plugin]) -> Stage:
    """Return the runnable stage that a specification describes. `plugins` are the user's files, by their digests."""
    kind = plugins[stage.source].optimizers()[stage.name] if stage.source in plugins else _find(stage.name)
    if (library := libraries.library_of(stage.name)) and stage.source != source_digest(stage.name, kind):
        raise UserError(f"this worker has another version of {library.package} or nnbench. Install the same here.")
    inside = build(stage.inside, plugins) if stage.inside else None
    optimizer = kind.parse(stage.options)
    return Stage(stage.name, optimizer, stage.share, stage.restarts, stage.iterations, inside, stage.max_fail)


def _find(name: str) -> type[Optimizer]:
    """Return the optimizer class of this name: a library's, a built-in one, or an installed plug-in's."""
    return libraries.find(name) if libraries.library_of(name) else registry.find(name)


@dataclass(frozen=True)
class Algorithm:
    """A resolved algorithm entry: a chain of stages or, with `reference`, a reference model."""

    label: str
    stages: tuple[StageSpec, ...]
    keys: AlgorithmKeys
    reference: str | None = None


@dataclass(frozen=True)
class _Draft:
    """A stage whose options are still as the config has them."""

    name: str
    kind: type[Optimizer]
    source: str
    options: dict[str, Any]
    share: float | None = None
    restarts: Restarts = False

    @property
    def keys(self) -> list[str]:
        """All the keys that this stage accepts, set or not: its optimizer's options and those of every stage."""
        return [*self.kind.model_fields, *StepKeys.model_fields]

    @property
    def scores_candidates(self) -> bool:
        """Return whether the optimizer searches by scoring points, without derivatives, and so can have `inside`."""
        return self.kind.traits.scores_candidates and not {"gradient", "normal_equations"} & set(self.kind.needs)


class AlgorithmReader:
    """Resolves algorithm entries. It remembers the plug-ins that it has met, so that later chains can name them."""

    def __init__(self, folder: Path) -> None:
        """Start without plug-ins. `folder` is where the paths of plug-in files start."""
        self.plugins: dict[str, Plugin] = {}
        self.folder = folder
        self._files: dict[tuple[str, str], tuple[Plugin, dict[str, type[Optimizer]]]] = {}
        self._named: dict[str, tuple[type[Optimizer], str]] = {}

    def read(self, entry: Any) -> Algorithm:
        """Validate a config's algorithm entry, load any file that it names, and return its label and stages."""
        general, options = divide(entry, AlgorithmKeys, "an algorithm")
        keys = AlgorithmKeys.parse(general)
        if keys.share is not None:
            raise UserError("`share` belongs to a stage, as in {name: gsa-bp, gsa: {share: 0.3}}.")
        name = (keys.name or "").strip().lower()
        if not keys.file and name in REFERENCE_MODELS and name not in self._named:
            if unused := [*options, *(keys.model_fields_set - {"name", "label", "only_on"})]:
                raise UnknownKeyError(f"'{name}' is a reference model, which has no option '{min(unused)}'. Remove it.")
            return Algorithm((keys.label or keys.name or "").strip(), (), keys, name)
        if keys.chain is None:
            drafts = self._drafts(keys, options, AlgorithmKeys)
        elif keys.name or keys.file:
            raise UserError("give `chain` or `name`, not both. To name a chain, use `label`.")
        else:
            drafts = _with_options([d for stage in keys.chain for d in self._stage(stage)], options, AlgorithmKeys)
        label = (keys.label or "").strip() or (keys.name or "").strip() or "-".join(draft.name for draft in drafts)
        with within(f"algorithm '{label}'"):
            stages = tuple(map(self._resolved, drafts, _shares([draft.share for draft in drafts])))
        return Algorithm(label, stages, keys)

    def draws_own_start(self, algorithm: Algorithm) -> bool:
        """Return whether its first stage is a user's function that takes no start, and so draws one from the box."""
        plugin = self.plugins.get(algorithm.stages[0].source or "") if algorithm.stages else None
        return isinstance(plugin, FunctionFile) and not plugin.takes_start

    def _resolved(self, draft: _Draft, share: float) -> StageSpec:
        """Validate a draft's options and return its specification.

        An optimizer's own option goes before a stage's key of the same name.
        """
        optimizer_options = {
            key: value
            for key, value in draft.options.items()
            if key in draft.kind.model_fields or key not in StepKeys.model_fields
        }
        keys = StepKeys.parse({key: value for key, value in draft.options.items() if key not in optimizer_options})
        if keys.iterations and draft.share:
            raise UserError(f"{draft.name} has both `iterations` and `share`. Keep one.")
        inside = None
        if keys.inside is not None:
            inner, *more = self._stage(keys.inside)
            inside = self._resolved(inner, 1.0)
            if more or inside.inside or inside.restarts:
                raise UserError("`inside` takes one algorithm with its options, as in {name: lm, iterations: 5}.")
            if not draft.scores_candidates:
                raise UserError(
                    f"{draft.name} scores no candidates, so it cannot have `inside`. Give that to the stage that "
                    "searches, as in {name: pso-lm, pso: {inside: lm}}."
                )
            inside = inside.model_copy(update={"iterations": inside.iterations or _INNER_ITERATIONS})
        return StageSpec(
            name=draft.name,
            options=draft.kind.parse(optimizer_options).model_dump(mode="json"),
            share=share,
            restarts=draft.restarts,
            iterations=keys.iterations,
            max_fail=keys.max_fail,
            inside=inside,
            source=draft.source,
            built_in=draft.kind in registry.BUILT_IN,
            interpreter=draft.kind.plugin.function.interpreter if issubclass(draft.kind, Outside) else None,
        )

    def _stage(self, entry: Any) -> list[_Draft]:
        """Return the drafts of one item of a `chain`. A name such as pso-bp gives several, which divide its share."""
        general, options = divide(entry, StageKeys, "a stage")
        keys = StageKeys.parse(general)
        drafts = self._drafts(keys, options, StageKeys)
        share = None if keys.share is None else keys.share / len(drafts)
        return [
            replace(draft, share=draft.share or share, restarts=draft.restarts or keys.restarts) for draft in drafts
        ]

    def _drafts(self, keys: StageKeys, options: dict[str, Any], general: type[StageKeys]) -> list[_Draft]:
        """Return a draft, with its options, for each optimizer that an entry's `name` or `file` stands for."""
        in_file: list[str] = []
        if keys.file:
            in_file, options = self._load(keys.file, options)
        if keys.name:
            names = registry.split_chain(
                keys.name, (*self._named, *libraries.mentioned(keys.name)), tuple(REFERENCE_MODELS)
            )
            if in_file and not set(in_file) & set(names):
                raise UserError(f"{keys.file} defines {listing(in_file)}, not '{keys.name}'. Correct `name`.")
        elif len(in_file) == 1:
            names = in_file
        elif in_file:
            raise UserError(f"{keys.file} defines several optimizers: {listing(in_file)}. Choose one with `name`.")
        else:
            raise UserError(
                f"an algorithm needs a `name`, a `file` or a `chain`; this one has {listing(options) or 'none'}."
            )
        return _with_options(_with_elm_inside([self._draft(name) for name in names]), options, general)

    def _draft(self, name: str) -> _Draft:
        """Return a stage without options for this name. An optimizer from a loaded file goes before others."""
        if name in self._named:
            return _Draft(name, *self._named[name], {})
        kind = _find(name)
        return _Draft(name if name in registry.installed() else kind.name, kind, source_digest(name, kind), {})

    def _load(self, file: str, options: dict[str, Any]) -> tuple[list[str], dict[str, Any]]:
        """Load a plug-in.

        Return its optimizers' names, and the options less those that say how to call its function.
        """
        calling = {key: value for key, value in options.items() if key in CallKeys.model_fields}
        request = file, repr(calling)
        if request not in self._files:
            plugin = read_plugin(self.folder, file, calling, AlgorithmKeys.model_fields)
            self._files[request] = plugin, plugin.optimizers()
        plugin, kinds = self._files[request]
        self.plugins[plugin.digest] = plugin
        self._named |= {name: (kind, plugin.digest) for name, kind in kinds.items()}
        if isinstance(plugin, FunctionFile):
            options = {key: value for key, value in options.items() if key not in calling}
        return list(kinds), options


def refuse_unclear_names(algorithms: list[Algorithm]) -> None:
    """Refuse a built-in name such as `ssa` beside a file SSA.m, unless the study runs both in the same way."""

    def stage_names(algorithm: Algorithm) -> tuple[str, ...]:
        """Return the names of the algorithm's stages, each followed by that of any stage inside it."""
        return tuple(each.name for stage in algorithm.stages for each in (stage, stage.inside) if each)

    listed = {stage_names(algorithm) for algorithm in algorithms}
    file_of = {PurePath(name).stem: name for names in listed for name in names if name.endswith((".m", ".py"))}
    for algorithm in algorithms:
        with_files = tuple(file_of.get(name, name) for name in stage_names(algorithm))
        if with_files not in listed:
            name = next(name for name in stage_names(algorithm) if name in file_of)
            raise UserError(
                f"in '{algorithm.label}', {name} could be the built-in method or your file. For your file, write the "
                f"`name` {'-'.join(with_files)}. To run the built-in method too, list both."
            )


def _with_elm_inside(drafts: list[_Draft]) -> list[_Draft]:
    """Move an `elm` stage inside the search that comes before it.

    In the field's names, as in PSO-ELM, the search moves the hidden layer and each candidate is an ELM.
    """
    stages: list[_Draft] = []
    for draft in drafts:
        if draft.name == "elm" and stages and stages[-1].scores_candidates:
            stages[-1] = replace(stages[-1], options={"inside": "elm"})
        else:
            stages.append(draft)
    return stages


def _with_options(drafts: list[_Draft], options: dict[str, Any], general: type[StageKeys]) -> list[_Draft]:
    """Give the drafts their options.

    An option for a whole chain goes to each stage that has it; options under a stage's name go to that stage.
    """
    stages = [draft.name for draft in drafts]
    names = [stage.lower() for stage in stages]
    shared = {k: value for k, value in options.items() if str(k).lower() not in names or not isinstance(value, dict)}
    by_stage = {key.lower(): value for key, value in options.items() if key not in shared}
    known = [option for draft in drafts for option in draft.keys]
    for key in shared:
        if key not in known:
            valid = [*known, *general.model_fields]
            raise UnknownKeyError(f"'{'-'.join(stages)}' has no option '{key}'. {suggest(key, valid)}")
    return [_with_own(_with_shared(draft, shared), by_stage.get(draft.name.lower(), {})) for draft in drafts]


def _with_shared(draft: _Draft, shared: dict[str, Any]) -> _Draft:
    """Return the draft with those of the chain's options that it accepts. Refuse one that it already has."""
    taken = {key: value for key, value in shared.items() if key in draft.keys}
    if twice := taken.keys() & draft.options.keys():
        key = min(twice)
        raise UserError(
            f"'{key}' is given for the whole chain and for its stage {draft.name}. Keep one; in a dotted key, "
            f"name the stage, as in algorithm.{draft.name}.{key}."
        )
    return replace(draft, options=draft.options | taken)


def _with_own(draft: _Draft, stage_options: dict[str, Any]) -> _Draft:
    """Return the draft with the options given under its own name, which go over others, and any share or restarts."""
    general = {key: stage_options[key] for key in ("share", "restarts") if key in stage_options}
    keys = StageKeys.parse(general, draft.name)
    options = draft.options | {key: value for key, value in stage_options.items() if key not in general}
    return replace(draft, options=options, **{key: getattr(keys, key) for key in general})


def _shares(given: list[float | None]) -> list[float]:
    """Return each stage's share of the budget. Stages without a given share divide what is left equally."""
    left, unnamed = 1 - sum(share or 0 for share in given), given.count(None)
    adds_up = left >= _ROUNDING if unnamed else abs(left) <= _ROUNDING
    if not adds_up:
        raise UserError(f"the shares add up to {1 - left:g}. Make them add up to 1, leaving some for every stage.")
    return [round(share or left / unnamed, 12) for share in given]

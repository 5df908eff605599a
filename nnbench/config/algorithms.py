"""A config's algorithm entries, resolved to stages with every option filled in."""

import inspect
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nnbench import files
from nnbench.config.schema import AlgorithmKeys, StageKeys, divide
from nnbench.errors import UnknownKeyError, UserError, listing, suggest, within
from nnbench.optimizers import registry
from nnbench.plugins.imports import imported_digests
from nnbench.plugins.source import Plugin
from nnbench.search.optimizer import Optimizer
from nnbench.search.stage import Restarts, Stage


@dataclass(frozen=True)
class StageSpec:
    """A stage as plain data, which can be hashed, stored and sent to a worker."""

    name: str
    options: dict[str, Any]
    share: float
    restarts: Restarts
    source: str | None  # the digest of a user's or a package's code

    def build(self, plugins: dict[str, Plugin]) -> Stage:
        kind = plugins[self.source].optimizers()[self.name] if self.source in plugins else registry.find(self.name)
        return Stage(self.name, kind.parse(self.options), self.share, self.restarts)


@dataclass(frozen=True)
class Algorithm:
    label: str
    stages: tuple[StageSpec, ...]
    keys: AlgorithmKeys


@dataclass(frozen=True)
class _Draft:
    name: str
    kind: type[Optimizer]
    source: str | None
    options: dict[str, Any]
    share: float | None = None
    restarts: Restarts = False


class AlgorithmReader:
    """Remembers the plug-ins that it has met, so that later entries can use their names in chains."""

    def __init__(self, folder: Path) -> None:
        self.plugins: dict[str, Plugin] = {}
        self._folder = folder
        self._files: dict[str, tuple[Plugin, dict[str, type[Optimizer]]]] = {}
        self._named: dict[str, tuple[type[Optimizer], str]] = {}

    def read(self, entry: Any) -> Algorithm:
        general, options = divide(entry, AlgorithmKeys, "an algorithm")
        keys = AlgorithmKeys.parse(general)
        if keys.share is not None:
            raise UserError("`share` belongs to a stage, as in {name: gsa-bp, gsa: {share: 0.3}}.")
        if keys.chain is None:
            drafts = self._drafts(keys, options, AlgorithmKeys)
        elif keys.name or keys.file:
            raise UserError("give `chain` or `name`, not both. To name a chain, use `label`.")
        else:
            drafts = _with_options([d for stage in keys.chain for d in self._stage(stage)], options, AlgorithmKeys)
        label = (keys.label or "").strip() or (keys.name or "").strip() or "-".join(draft.name for draft in drafts)
        with within(f"algorithm '{label}'"):
            stages = tuple(
                StageSpec(d.name, d.kind.parse(d.options).model_dump(mode="json"), share, d.restarts, d.source)
                for d, share in zip(drafts, _shares([draft.share for draft in drafts]), strict=True)
            )
        return Algorithm(label, stages, keys)

    def _stage(self, entry: Any) -> list[_Draft]:
        general, options = divide(entry, StageKeys, "a stage")
        keys = StageKeys.parse(general)
        drafts = self._drafts(keys, options, StageKeys)
        share = keys.share and keys.share / len(drafts)
        return [replace(d, share=d.share or share, restarts=d.restarts or keys.restarts) for d in drafts]

    def _drafts(self, keys: StageKeys, options: dict[str, Any], general: type[StageKeys]) -> list[_Draft]:
        in_file = self._load(keys.file) if keys.file else []
        if keys.name:
            names = registry.split_chain(keys.name, tuple(self._named))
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
        return _with_options([self._draft(name) for name in names], options, general)

    def _draft(self, name: str) -> _Draft:
        if name in self._named:
            return _Draft(name, *self._named[name], {})
        kind = registry.find(name)
        if kind in registry.BUILT_IN:
            return _Draft(kind.name, kind, None, {})
        package, code = registry.installed()[name].dist, inspect.getsource(sys.modules[kind.__module__])
        source = files.digest([package and package.version, code, imported_digests(f"import {kind.__module__}")])
        return _Draft(name, kind, source, {})

    def _load(self, file: str) -> list[str]:
        if file not in self._files:
            plugin = Plugin.read(files.resolve(self._folder, file))
            self._files[file] = plugin, plugin.optimizers()
        plugin, kinds = self._files[file]
        self.plugins[plugin.digest] = plugin
        self._named |= {name: (kind, plugin.digest) for name, kind in kinds.items()}
        return list(kinds)


def _with_options(drafts: list[_Draft], options: dict[str, Any], general: type[StageKeys]) -> list[_Draft]:
    """An option for a whole chain goes to each stage that has it; options under a stage's name go to that stage."""
    stages = [draft.name for draft in drafts]
    by_stage = {key: value for key, value in options.items() if key in stages and isinstance(value, dict)}
    shared = {key: value for key, value in options.items() if key not in by_stage}
    known = [option for draft in drafts for option in draft.kind.model_fields]
    for key in shared:
        if key not in known:
            valid = [*known, *general.model_fields]
            raise UnknownKeyError(f"'{'-'.join(stages)}' has no option '{key}'. {suggest(key, valid)}")
    return [_with_own(_with_shared(draft, shared), by_stage.get(draft.name, {})) for draft in drafts]


def _with_shared(draft: _Draft, shared: dict[str, Any]) -> _Draft:
    taken = {key: value for key, value in shared.items() if key in draft.kind.model_fields}
    if twice := taken.keys() & draft.options.keys():
        key = min(twice)
        raise UserError(
            f"'{key}' is given for the whole chain and for its stage {draft.name}. Keep one; in a dotted key, "
            f"name the stage, as in algorithm.{draft.name}.{key}."
        )
    return replace(draft, options=draft.options | taken)


def _with_own(draft: _Draft, own: dict[str, Any]) -> _Draft:
    general = {key: own[key] for key in ("share", "restarts") if key in own}
    keys = StageKeys.parse(general, draft.name)
    options = draft.options | {key: value for key, value in own.items() if key not in general}
    return replace(draft, options=options, **{key: getattr(keys, key) for key in general})


def _shares(given: list[float | None]) -> list[float]:
    """Stages without a share divide what is left equally."""
    left, unnamed = 1 - sum(share or 0 for share in given), given.count(None)
    if left < 1e-9 if unnamed else abs(left) > 1e-9:
        raise UserError(f"the shares add up to {1 - left:g}. Make them add up to 1, leaving some for every stage.")
    return [round(share or left / unnamed, 12) for share in given]

"""Several studies side by side. Only runs on the same data, split and budget share a table."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from math import isclose
from typing import Any

from nnbench.config.schema import Part
from nnbench.data.notes import Note
from nnbench.options import as_typed
from nnbench.study.entry import Entry
from nnbench.study.results import Problem, Study

_CODE: dict[str, Any] = {
    "engine": True,
    "structure_from": True,
    "stages": {"__all__": {"source": True, "inside": {"source"}}},
}


@dataclass(frozen=True, eq=False)
class _Found:
    study: str
    problem: Problem
    entry: Entry

    @cached_property
    def conditions(self) -> dict[str, str]:
        spec = self.entry.cell.spec
        return {
            "data": spec.data.contents,
            "scaling": ", ".join(f"{key} {as_typed(value)}" for key, value in spec.preparing),
            "split": ", ".join(f"{key} {str(value).lower()}" for key, value in spec.split if value),
            "budget": str(spec.budget),
        }

    @property
    def recipe(self) -> str:
        """The algorithm alone, which stays the same from one data set to the next."""
        return self.entry.cell.spec.model_dump_json(include={"stages", "restarts", "reference"})

    @cached_property
    def version(self) -> str:
        return f"{self.recipe} {self.entry.cell.spec.engine}"

    @property
    def method(self) -> str:
        return self.entry.cell.spec.model_dump_json(exclude={"data"})


def merge(studies: list[Study]) -> Study:
    groups: dict[str, list[_Found]] = defaultdict(list)
    for found in _told_apart(_same_results([_Found(s.name, *pair) for s in studies for pair in s.entries()])):
        groups[str(found.conditions)].append(found)
    notes = [note for study in studies for note in study.notes]
    by_label: dict[str, list[list[_Found]]] = defaultdict(list)
    for group in groups.values():
        by_label[group[0].problem.label].append(group)
    problems = []
    for label, alike in by_label.items():
        differing = [what for what in alike[0][0].conditions if len({g[0].conditions[what] for g in alike}) > 1]
        names = [_title(label, group, differing) for group in alike]
        names = [name + "'" * names[:k].count(name) for k, name in enumerate(names)]
        problems += [_problem(name, group) for name, group in zip(names, alike, strict=True)]
        if differing:
            tables = (f"{name} ({', '.join(_studies(group))})" for name, group in zip(names, alike, strict=True))
            notes.append(Note("kept_apart", (*differing, *tables), len(differing)))
    judging, presentation = _agreed([s.judging for s in studies]), _agreed([s.presentation for s in studies])
    return Study("comparison", problems, notes=notes, judging=judging, presentation=presentation)


def _agreed(options: list[Part]) -> Part:
    """The keys on which all studies agree; the others get their defaults."""
    kept = {key: value for key, value in options[0] if all(getattr(other, key) == value for other in options)}
    return type(options[0]).parse(kept)


def _same_results(everything: list[_Found]) -> list[_Found]:
    """Two versions of an algorithm's code are one algorithm if they gave equal results wherever both ran."""
    alike: dict[str, list[_Found]] = defaultdict(list)
    for found in everything:
        spec = found.entry.cell.spec
        alike[spec.data.contents + spec.model_dump_json(exclude=_CODE | {"data": True})].append(found)
    equal: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for first, second in (pair for group in alike.values() for pair in permutations(group, 2)):
        equal[first.version, second.version] += _equal_runs(first.entry, second.entry)
    specs = {}
    for group in alike.values():
        for found in group:
            twins = (other for other in group if set(equal[other.version, found.version]) == {True})
            specs[found.entry] = min([found, *twins], key=group.index).entry.cell.spec
    return [
        replace(
            found, entry=replace(found.entry, cell=found.entry.cell.model_copy(update={"spec": specs[found.entry]}))
        )
        for found in everything
    ]


def _equal_runs(first: Entry, second: Entry) -> list[bool]:
    """For each seed that both have."""
    losses = {run.seed: run.scores["loss"] for run in first.ok}
    return [isclose(run.scores["loss"], losses[run.seed]) for run in second.ok if run.seed in losses]


def _told_apart(everything: list[_Found]) -> list[_Found]:
    """One label must mean one algorithm on every data set, or the ranks would mix two."""
    origins: dict[str, dict[str, str]] = defaultdict(dict)
    for found in everything:
        origins[found.entry.label].setdefault(found.recipe, found.study)
    return [
        replace(found, entry=replace(found.entry, label=f"{found.entry.label} ({studies[found.recipe]})"))
        if len(studies := origins[found.entry.label]) > 1
        else found
        for found in everything
    ]


def _title(label: str, group: list[_Found], differing: list[str]) -> str:
    parts = [f"as in {group[0].study}" if what == "data" else group[0].conditions[what] for what in differing]
    return ", ".join([label, *parts])


def _studies(group: list[_Found]) -> list[str]:
    return list(dict.fromkeys(found.study for found in group))


def _problem(label: str, group: list[_Found]) -> Problem:
    methods: dict[str, list[_Found]] = defaultdict(list)
    for found in group:
        methods[found.method].append(found)
    labels = Counter(same[0].entry.label for same in methods.values())
    entries: dict[str, Entry] = {}
    for same in methods.values():
        first = same[0]
        name = first.entry.label + (f" ({first.study})" if labels[first.entry.label] > 1 else "")
        while name in entries:
            name += "'"
        # The same run in two studies counts once; where it failed in one of them, the other's counts.
        runs = [(run, found.entry) for found in same for run in found.entry.runs]
        runs.sort(key=lambda pair: (pair[0].status, bool(pair[0].shares)))
        by_seed = {run.seed: (run, entry.sources[run.key]) for run, entry in runs}
        entries[name] = replace(
            first.entry,
            label=name,
            cell=first.entry.cell.model_copy(update={"dataset": label, "algorithm": name, "published": ()}),
            runs=[by_seed[seed][0] for seed in sorted(by_seed)],
            sources={run.key: source for run, source in by_seed.values()},
        )
    scores = {found.problem.chosen_score for found in group}
    return Problem(label, list(entries.values()), scores.pop() if len(scores) == 1 else None)

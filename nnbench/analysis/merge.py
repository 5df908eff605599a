"""Several studies side by side. Only runs on the same data, split and budget share a table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from math import isclose
from typing import Any

from nnbench.config.schema import Judging, Presentation
from nnbench.notes import Note
from nnbench.options import as_typed
from nnbench.study.entry import MethodRuns
from nnbench.study.results import ProblemResults, Study

_CODE: dict[str, Any] = {"structure_from": True, "stages": {"__all__": {"source": True, "inside": {"source"}}}}
# These tell tables apart, but would tell a reader nothing in a title.
_UNREADABLE = re.compile(r"data\.|series\.(?!(lags|horizon|season|ahead)$)|source|kind")


@dataclass(frozen=True, eq=False)
class _Found:
    study: str
    problem: ProblemResults
    entry: MethodRuns

    @cached_property
    def conditions(self) -> dict[str, str]:
        """What runs must agree in to share a table, by dotted key. A key that is added later counts by default."""
        spec, budget = self.problem.spec, self.entry.spec.budget or self.problem.budget
        of_problem = spec.model_dump(mode="json", exclude=spec.NAMES_ONLY)
        return dict(_leaves(of_problem | {"budget": budget.model_dump(mode="json") if budget else {}}))

    @property
    def recipe(self) -> str:
        """The algorithm alone, which stays the same from one data set to the next."""
        return self.entry.spec.method.model_dump_json(include={"stages", "restarts", "name"})

    @cached_property
    def version(self) -> str:
        return f"{self.recipe} {self.entry.spec.engine}"

    @property
    def method(self) -> str:
        """With the inputs and the preparing, which may differ among a sweep's settings."""
        spec = self.entry.spec
        return spec.model_dump_json(exclude={"problem": spec.problem.NAMES_ONLY, "budget": True})


def merge(studies: list[Study]) -> Study:
    """The result does not depend on the order of the studies. The largest one sets the order of the rows."""
    studies = sorted(studies, key=lambda study: (-len(study.tried()), study.name, _first_run(study)))
    groups: dict[str, list[_Found]] = defaultdict(list)
    everything = _same_results([_Found(study.name, *pair) for study in studies for pair in study.tried()])
    for found in _told_apart(_sweeps_told_apart(everything)):
        groups[str(found.conditions)].append(found)
    notes = [note for study in studies for note in study.notes]
    presentation = _presentation([study.presentation for study in studies])
    judging = _agreed([study.judging for study in studies])
    by_label: dict[str, list[list[_Found]]] = defaultdict(list)
    for group in groups.values():
        by_label[group[0].problem.label].append(group)
    problems = []
    for label, alike in by_label.items():
        conditions = [group[0].conditions for group in alike]
        keys = dict.fromkeys(key for own in conditions for key in own)
        differing = [key for key in keys if len({own.get(key) for own in conditions}) > 1]
        readable = [key for key in differing if not _UNREADABLE.match(key)]
        names = _titles(label, alike, readable)
        problems += [_problem(name, group, judging, presentation) for name, group in zip(names, alike, strict=True)]
        if differing:
            causes = [key.rpartition(".")[2] for key in readable] or ["data"]
            tables = (f"{name} ({', '.join(_studies(group))})" for name, group in zip(names, alike, strict=True))
            notes.append(Note("kept_apart", (*causes, *tables), len(causes)))
    source = "; ".join(dict.fromkeys(study.source for study in studies if study.source)) or None
    sweep = {key: values for study in studies for key, values in study.sweep.items()}
    return Study("comparison", problems, sweep, source=source, notes=notes, judging=judging, presentation=presentation)


def _first_run(study: Study) -> str:
    return min((run.key for _, entry in study.tried() for run in entry.runs), default="")


def _leaves(content: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in content.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        elif key == "stages":
            yield from _leaves(dict(enumerate(value)), f"{prefix}{key}.")
        else:
            yield prefix + key, as_typed(value)


def _agreed(options: list[Judging]) -> Judging:
    """The keys on which all studies agree; the others get their defaults."""
    return Judging.parse({key: value for key, value in options[0] if all(getattr(o, key) == value for o in options)})


def _presentation(options: list[Presentation]) -> Presentation:
    """A key that only some studies set is taken from them, unless they disagree."""
    kept = {}
    for key, default in Presentation.parse({}):
        values = [value for own in options if (value := getattr(own, key)) != default]
        if values and all(value == values[0] for value in values):
            kept[key] = values[0]
    return Presentation.parse(kept)


def _same_results(everything: list[_Found]) -> list[_Found]:
    """Two versions of an algorithm's code are one algorithm if they gave equal results wherever both ran."""
    alike: dict[str, list[_Found]] = defaultdict(list)
    for found in everything:
        method = found.entry.spec.method.model_dump_json(exclude=_CODE)
        alike[f"{found.conditions} {found.entry.experiment.point} {method}"].append(found)
    equal: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for first, second in (pair for group in alike.values() for pair in permutations(group, 2)):
        equal[first.version, second.version] += _equal_runs(first.entry, second.entry)
    specs = {}
    for group in alike.values():
        for found in group:
            twins = (other for other in group if set(equal[other.version, found.version]) == {True})
            specs[found.entry] = min([found, *twins], key=group.index).entry.spec
    return [
        replace(
            found,
            entry=replace(
                found.entry, experiment=found.entry.experiment.model_copy(update={"spec": specs[found.entry]})
            ),
        )
        for found in everything
    ]


def _equal_runs(first: MethodRuns, second: MethodRuns) -> list[bool]:
    """For each seed that both have."""
    losses = {run.seed: run.scores["loss"] for run in first.ok}
    return [isclose(run.scores["loss"], losses[run.seed]) for run in second.ok if run.seed in losses]


def _sweeps_told_apart(everything: list[_Found]) -> list[_Found]:
    """Rename swept methods of one name that differ in more than what was swept. Else they would be tuned as one."""
    sweeps: dict[tuple[str, str], dict[str, list[dict[str, str]]]] = defaultdict(lambda: defaultdict(list))
    for found in (each for each in everything if each.entry.experiment.point):
        keys = dict(_leaves(found.entry.spec.method.model_dump(mode="json")))
        sweeps[found.entry.experiment.family][found.study].append(keys)
    origins: dict[tuple[str, str], str] = {}
    for (_, name), by_study in sweeps.items():
        swept = {key for own in by_study.values() for each in own for key in each if each[key] != own[0].get(key)}
        fixed = {study: {key: own[0][key] for key in own[0].keys() - swept} for study, own in by_study.items()}
        first_alike = {study: next(other for other in fixed if fixed[other] == fixed[study]) for study in fixed}
        if len(set(first_alike.values())) > 1:
            origins |= {(study, name): origin for study, origin in first_alike.items()}

    def renamed(found: _Found) -> _Found:
        entry, (dataset, name) = found.entry, found.entry.experiment.family
        if not entry.experiment.point or (found.study, name) not in origins:
            return found
        new = f"{name} ({origins[found.study, name]})"
        experiment = entry.experiment.model_copy(update={"family": (dataset, new)})
        return replace(found, entry=replace(entry, label=entry.label.replace(name, new, 1), experiment=experiment))

    return list(map(renamed, everything))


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


def _titles(label: str, alike: list[list[_Found]], keys: list[str]) -> list[str]:
    """For tables that have one label: their values of these keys or, if that is not enough, their studies."""
    titles = []
    for group in alike:
        values = {key.rpartition(".")[2]: group[0].conditions.get(key, "null") for key in keys}
        titles.append(", ".join([label, *(_condition(key, value) for key, value in values.items())]))
    titles = [
        f"{title}, as in {group[0].study}" if titles.count(title) > 1 else title
        for title, group in zip(titles, alike, strict=True)
    ]
    return [title + "'" * titles[:k].count(title) for k, title in enumerate(titles)]


def _condition(key: str, value: str) -> str:
    value = "no" if value == "null" else value
    return f"{value} {key}" if value == "no" or key in ("iterations", "evaluations", "folds") else f"{key} {value}"


def _studies(group: list[_Found]) -> list[str]:
    return list(dict.fromkeys(found.study for found in group))


def _problem(label: str, group: list[_Found], judging: Judging, presentation: Presentation) -> ProblemResults:
    methods: dict[str, list[_Found]] = defaultdict(list)
    for found in group:
        methods[found.method].append(found)
    labels = Counter(same[0].entry.label for same in methods.values())
    entries: dict[str, MethodRuns] = {}
    for same in methods.values():
        first = same[0]
        name = first.entry.label + (f" ({first.study})" if labels[first.entry.label] > 1 else "")
        while name in entries:
            name += "'"
        # The same run in two studies counts once; where it failed in one of them, the other's counts.
        runs = [(run, found.entry) for found in same for run in found.entry.runs]
        runs.sort(key=lambda pair: (pair[0].status, bool(pair[0].shares)))
        by_seed = {run.seed: (run, entry.sources[run.key]) for run, entry in runs}
        published = tuple(dict.fromkeys(claim for found in same for claim in found.entry.experiment.published))
        entries[name] = replace(
            first.entry,
            label=name,
            experiment=first.entry.experiment.model_copy(
                update={"dataset": label, "algorithm": name, "published": published}
            ),
            runs=[by_seed[seed][0] for seed in sorted(by_seed)],
            sources={run.key: source for run, source in by_seed.values()},
        )
    scores = {found.problem.judging.score for found in group}
    judging = judging.model_copy(update={"score": scores.pop() if len(scores) == 1 else None})
    return ProblemResults(
        label,
        group[0].problem.spec,
        list(entries.values()),
        judging,
        figure_seed=presentation.figures.seed,
        columns=group[0].problem.columns,
    )

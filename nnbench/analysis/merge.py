"""`merge` joins several studies into one. Only runs on the same data, split and budget share a table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from math import isclose
from typing import Any

from nnbench.config.schema import Judging, Presentation
from nnbench.errors import UserError
from nnbench.notes import Note
from nnbench.options import as_typed
from nnbench.study.entry import MethodRuns
from nnbench.study.results import ProblemResults, Study, with_common_labels

_CODE: dict[str, Any] = {"structure_from": True, "stages": {"__all__": {"source": True, "inside": {"source"}}}}
_CONTENTS = ("data.contents", "data.answers", "source")  # the conditions that differ where the data themselves do
# These tell tables apart, but would tell a reader nothing in a title.
_UNREADABLE = re.compile(r"data\.|series\.(?!(lags|horizon|season|ahead)$)|source|kind")


@dataclass(frozen=True, eq=False)
class _StudyEntry:
    """One method's runs on one problem, with the name of the study that they come from."""

    study: str
    problem: ProblemResults
    entry: MethodRuns

    @cached_property
    def conditions(self) -> dict[str, str]:
        """Return what runs must agree in to share a table, by dotted key.

        A key that is added to a specification counts by default.
        """
        spec, budget = self.problem.spec, self.entry.spec.budget or self.problem.budget
        of_problem = spec.model_dump(mode="json", exclude=spec.NAMES_ONLY)
        return dict(_leaves(of_problem | {"budget": budget.model_dump(mode="json") if budget else {}}))

    @property
    def recipe(self) -> str:
        """Return a text that identifies the algorithm alone, and so stays the same from one data set to the next."""
        return self.entry.spec.method.model_dump_json(include={"stages", "restarts", "name"})

    @cached_property
    def version(self) -> str:
        """Return a text that identifies the algorithm and the engine that ran it."""
        return f"{self.recipe} {self.entry.spec.engine}"

    @property
    def method(self) -> str:
        """Return a text that identifies the method within one table.

        It includes the inputs and the preparing, which may differ among a sweep's settings. A setting stays apart from
        the same method outside a sweep, since the sweep must keep all its choices.
        """
        spec, is_swept = self.entry.spec, bool(self.entry.experiment.setting)
        return f"{is_swept} " + spec.model_dump_json(exclude={"problem": spec.problem.NAMES_ONLY, "budget": True})


def merge(studies: list[Study]) -> Study:
    """Return one study that holds the runs of all these.

    The result does not depend on the order of the studies. The largest one sets the order of the rows.
    """
    studies = sorted(studies, key=lambda study: (-len(study.tried()), study.name, _first_run(study)))
    _check_files_read(studies)
    groups: dict[str, list[_StudyEntry]] = defaultdict(list)
    papers = {s.source for s in studies if s.source or any(entry.experiment.published for _, entry in s.tried())}
    members = _same_results(
        [
            _StudyEntry(study.name, problem, _citing(entry, study.source) if len(papers) > 1 else entry)
            for study in studies
            for problem, entry in study.tried()
        ]
    )
    for member in _with_distinct_labels(_with_distinct_sweeps(members)):
        groups[str(member.conditions)].append(member)
    notes = [note for study in studies for note in study.notes]
    presentation = _presentation([study.presentation for study in studies])
    judging = _agreed([study.judging for study in studies])
    by_label: dict[str, list[list[_StudyEntry]]] = defaultdict(list)
    for group in groups.values():
        by_label[group[0].problem.label].append(group)
    problems = []
    for label, alike in by_label.items():
        conditions = [group[0].conditions for group in alike]
        keys = dict.fromkeys(key for of_table in conditions for key in of_table)
        differing = [key for key in keys if len({of_table.get(key) for of_table in conditions}) > 1]
        readable = [key for key in differing if not _UNREADABLE.match(key)]
        has_other_data = not readable or (any(key in _CONTENTS for key in differing) and not _is_one_series(alike))
        names = _titles(label, alike, [] if has_other_data else readable)
        problems += [_problem(name, group, judging, presentation) for name, group in zip(names, alike, strict=True)]
        if differing:
            causes = [*(["data"] if has_other_data else []), *(key.rpartition(".")[2] for key in readable)]
            tables = (f"{name} ({', '.join(_studies(group))})" for name, group in zip(names, alike, strict=True))
            notes.append(Note("kept_apart", (*causes, *tables), len(causes)))
    source = papers.pop() if len(papers) == 1 else None
    sweep: dict[str, list[str]] = {}
    for key, values in (pair for study in studies for pair in study.sweep.items()):
        sweep[key] = list(dict.fromkeys([*sweep.get(key, ()), *values]))
    problems = with_common_labels(problems)
    return Study("comparison", problems, sweep, source=source, notes=notes, judging=judging, presentation=presentation)


def _is_one_series(alike: list[list[_StudyEntry]]) -> bool:
    """Return whether the groups hold one series, by its columns' figures. Its rows change with the lags and horizon."""
    first, *others = (group[0].problem for group in alike)
    return first.spec.kind == "series" and bool(first.columns) and all(each.columns == first.columns for each in others)


def _citing(entry: MethodRuns, paper: str | None) -> MethodRuns:
    """Return the entry with the paper's name on each of its published figures."""
    cited = tuple(figure.model_copy(update={"paper": paper or ""}) for figure in entry.experiment.published)
    return replace(entry, experiment=entry.experiment.model_copy(update={"published": cited}))


def _check_files_read(studies: list[Study]) -> None:
    """Refuse studies between which a file that a user's code reads has changed. Their keys cannot tell them apart."""
    first_reader: dict[str, tuple[str, str]] = {}
    for study in studies:
        for file, digest in {pair for _, entry in study.tried() for run in entry.ok for pair in run.files_read.items()}:
            name, first_digest = first_reader.setdefault(file, (study.name, digest))
            if digest != first_digest and name != study.name:
                raise UserError(
                    f"{file} changed between the runs of {name} and those of {study.name}, so they cannot be compared. "
                    "Run their configs again."
                )


def _first_run(study: Study) -> str:
    """Return the least key of the study's runs, which breaks ties in sorting, or an empty text without runs."""
    return min((run.key for _, entry in study.tried() for run in entry.runs), default="")


def _leaves(content: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield each value of a nested dict as (dotted key, the value as a config spells it)."""
    for key, value in content.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        elif key == "stages":
            yield from _leaves(dict(enumerate(value)), f"{prefix}{key}.")
        else:
            yield prefix + key, as_typed(value)


def _agreed(options: list[Judging]) -> Judging:
    """Return the judging with the keys on which all studies agree. The others get their defaults."""
    return Judging.parse({key: value for key, value in options[0] if all(getattr(o, key) == value for o in options)})


def _presentation(options: list[Presentation]) -> Presentation:
    """Merge the studies' presentations. A key that only some studies set is taken from them, unless they disagree."""
    kept = {}
    for key, default in Presentation.parse({}):
        values = [value for presentation in options if (value := getattr(presentation, key)) != default]
        if values and all(value == values[0] for value in values):
            kept[key] = values[0]
    return Presentation.parse(kept)


def _same_results(members: list[_StudyEntry]) -> list[_StudyEntry]:
    """Give two versions of an algorithm's code one specification if they gave equal results wherever both ran."""
    alike: dict[str, list[_StudyEntry]] = defaultdict(list)
    for member in members:
        method = member.entry.spec.method.model_dump_json(exclude=_CODE)
        alike[f"{member.conditions} {member.entry.experiment.setting} {method}"].append(member)
    equal: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for first, second in (pair for group in alike.values() for pair in permutations(group, 2)):
        equal[first.version, second.version] += _equal_runs(first.entry, second.entry)
    specs = {}
    for group in alike.values():
        for member in group:
            twins = (other for other in group if set(equal[other.version, member.version]) == {True})
            specs[member.entry] = min([member, *twins], key=group.index).entry.spec
    return [
        replace(
            member,
            entry=replace(
                member.entry, experiment=member.entry.experiment.model_copy(update={"spec": specs[member.entry]})
            ),
        )
        for member in members
    ]


def _equal_runs(first: MethodRuns, second: MethodRuns) -> list[bool]:
    """Return, for each seed on which both succeeded, whether their losses are equal."""
    losses = {run.seed: run.scores["loss"] for run in first.ok}
    return [isclose(run.scores["loss"], losses[run.seed]) for run in second.ok if run.seed in losses]


def _with_distinct_sweeps(members: list[_StudyEntry]) -> list[_StudyEntry]:
    """Rename swept methods of one name that differ in more than what was swept. Else they would be tuned as one.

    A swept method is also renamed beside a namesake that was not swept.
    """
    unswept = {member.entry.label for member in members if not member.entry.experiment.setting}
    sweeps: dict[tuple[str, str], dict[str, list[dict[str, str]]]] = defaultdict(lambda: defaultdict(list))
    for member in (each for each in members if each.entry.experiment.setting):
        keys = dict(_leaves(member.entry.spec.method.model_dump(mode="json")))
        sweeps[member.entry.experiment.family][member.study].append(keys)
    origins: dict[tuple[str, str], str] = {}
    for (_, name), by_study in sweeps.items():
        swept = {
            key
            for settings in by_study.values()
            for each in settings
            for key in each
            if each[key] != settings[0].get(key)
        }
        fixed = {
            study: {key: settings[0][key] for key in settings[0].keys() - swept} for study, settings in by_study.items()
        }
        first_alike = {study: next(other for other in fixed if fixed[other] == fixed[study]) for study in fixed}
        if len(set(first_alike.values())) > 1 or name in unswept:
            origins |= {(study, name): origin for study, origin in first_alike.items()}

    def renamed(member: _StudyEntry) -> _StudyEntry:
        """Return the entry with a study's name added to its label, if its swept method has a namesake."""
        entry, (dataset, name) = member.entry, member.entry.experiment.family
        if not entry.experiment.setting or (member.study, name) not in origins:
            return member
        new = f"{name} ({origins[member.study, name]})"
        experiment = entry.experiment.model_copy(update={"family": (dataset, new)})
        return replace(member, entry=replace(entry, label=entry.label.replace(name, new, 1), experiment=experiment))

    return list(map(renamed, members))


def _with_distinct_labels(members: list[_StudyEntry]) -> list[_StudyEntry]:
    """Add the study's name to each label that stands for several algorithms.

    One label must mean one algorithm on every data set, or the ranks would mix two.
    """
    origins: dict[str, dict[str, str]] = defaultdict(dict)
    for member in members:
        origins[member.entry.label].setdefault(member.recipe, member.study)
    return [
        replace(member, entry=replace(member.entry, label=f"{member.entry.label} ({studies[member.recipe]})"))
        if len(studies := origins[member.entry.label]) > 1
        else member
        for member in members
    ]


def _titles(label: str, alike: list[list[_StudyEntry]], keys: list[str]) -> list[str]:
    """Return distinct titles for tables that share a label.

    A title adds the table's values of these keys and, if that is not enough, the name of its study.
    """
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
    """Word one condition for a title, as in "200 iterations" or "no target"."""
    value = "no" if value == "null" else value
    return f"{value} {key}" if value == "no" or key in ("iterations", "evaluations", "folds") else f"{key} {value}"


def _studies(group: list[_StudyEntry]) -> list[str]:
    """Return the distinct names of the studies that the entries come from."""
    return list(dict.fromkeys(member.study for member in group))


def _problem(label: str, group: list[_StudyEntry], judging: Judging, presentation: Presentation) -> ProblemResults:
    """Return the problem that holds a group's runs, with one entry for each distinct method."""
    methods: dict[str, list[_StudyEntry]] = defaultdict(list)
    for member in group:
        methods[member.method].append(member)
    labels = Counter(same[0].entry.label for same in methods.values())
    entries: dict[str, MethodRuns] = {}
    for same in methods.values():
        first = same[0]
        name = first.entry.label + (f" ({first.study})" if labels[first.entry.label] > 1 else "")
        while name in entries:
            name += "'"
        # The same run in two studies counts once; where it failed in one of them, the other's counts.
        runs = [(run, member.entry) for member in same for run in member.entry.runs]
        runs.sort(key=lambda pair: (pair[0].status, bool(pair[0].shares)))
        by_seed = {run.seed: (run, entry.sources[run.key]) for run, entry in runs}
        published = tuple(dict.fromkeys(claim for member in same for claim in member.entry.experiment.published))
        entries[name] = replace(
            first.entry,
            label=name,
            experiment=first.entry.experiment.model_copy(
                update={"dataset": label, "algorithm": name, "published": published}
            ),
            runs=[by_seed[seed][0] for seed in sorted(by_seed)],
            sources={run.key: source for run, source in by_seed.values()},
        )
    scores = {member.problem.judging.score for member in group}
    judging = judging.model_copy(update={"score": scores.pop() if len(scores) == 1 else None})
    return ProblemResults(
        label,
        group[0].problem.spec,
        list(entries.values()),
        judging,
        figure_seed=presentation.figures.seed,
        columns=group[0].problem.columns,
    )

"""Several studies side by side. Only runs on the same data, split and budget share a table."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from nnbench import files
from nnbench.analysis.stored import Entry, Problem, Study
from nnbench.errors import listing


@dataclass(frozen=True)
class _Found:
    study: str
    problem: Problem
    entry: Entry

    @property
    def conditions(self) -> dict[str, str]:
        spec = self.entry.cell.spec
        return {
            "data": spec.data.contents,
            "scaling": f"scaled to {list(spec.preparing.scale)}",
            "split": ", ".join(f"{key} {str(value).lower()}" for key, value in spec.split if value),
            "budget": str(spec.budget),
        }

    @property
    def recipe(self) -> str:
        """The algorithm alone, which stays the same from one data set to the next."""
        return self.entry.cell.spec.model_dump_json(include={"stages", "restarts", "reference"})

    @property
    def method(self) -> str:
        return self.entry.cell.spec.model_dump_json(exclude={"data"})


def merge(studies: list[Study]) -> Study:
    groups: dict[str, list[_Found]] = defaultdict(list)
    for found in _told_apart([_Found(study.name, *pair) for study in studies for pair in study.entries()]):
        groups[files.digest([found.entry.cell.spec.data.contents, found.conditions])].append(found)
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
            tables = "; ".join(f"{name} ({_studies(group)})" for name, group in zip(names, alike, strict=True))
            notes.append(f"kept apart, as they differ in {' and '.join(differing)}: {tables}")
    if len(by_label) > 1:
        notes.append(f"each data set or split has its own table: {listing(by_label)}")
    return Study("comparison", problems, notes=notes)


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


def _studies(group: list[_Found]) -> str:
    return listing(dict.fromkeys(found.study for found in group))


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
        runs = sorted(((run, found.entry) for found in same for run in found.entry.runs), key=lambda p: p[0].status)
        by_seed = {run.seed: (run, entry.stores[run.key]) for run, entry in runs}
        entries[name] = replace(
            first.entry,
            label=name,
            cell=first.entry.cell.model_copy(update={"published": ()}),
            runs=[by_seed[seed][0] for seed in sorted(by_seed)],
            stores={run.key: store for run, store in by_seed.values()},
        )
    scores = {found.problem.chosen_score for found in group}
    return Problem(label, list(entries.values()), scores.pop() if len(scores) == 1 else None)

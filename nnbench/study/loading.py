"""This module loads a stored study, as the summaries of its runs."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from nnbench.errors import UserError
from nnbench.notes import Note
from nnbench.study import migration
from nnbench.study.entry import MethodRuns, RunSource
from nnbench.study.records import Index
from nnbench.study.results import ProblemResults, Study, with_common_labels
from nnbench.study.store import DamagedError, Store


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Pause the garbage collector.

    Records hold no cycles, and looking for some among millions of numbers takes a third of the time of loading.
    """
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


@_without_collecting()
def load_study(store: Store, index: Index | None = None) -> Study:
    """Load the summaries of a study's stored runs. Runs that are missing, damaged or unsound become notes."""
    index = index or store.index()
    if index is None:
        raise UserError(f"{store.folder} holds no stored runs. Name a folder that `nnbench run` wrote.")
    name, notes, absent = store.folder.resolve().name, [], 0
    problems: dict[str, list[MethodRuns]] = {}
    for experiment in index.experiments:
        runs = []
        for _, key in sorted(experiment.runs.items()):
            try:
                outcome = store.outcome(key)
            except DamagedError:
                notes.append(Note("damaged", (str(store.record_path(key)),)))
                outcome = None
            runs += [outcome] if outcome else []
        absent += len(experiment.runs) - len(runs)
        if runs:
            entry = MethodRuns(
                experiment.algorithm,
                experiment,
                runs,
                dict.fromkeys(experiment.runs.values(), RunSource(store, experiment)),
            )
            problems.setdefault(experiment.dataset, []).append(entry)
    if absent:
        notes.append(Note("lacks_runs", (name,), absent))
    for label in (unsound := migration.unsound_problems(index)):
        problems.pop(label, None)
    if unsound:
        notes.append(Note("mixed_suites", (name, *unsound)))
    results = [
        ProblemResults(
            label,
            entries[0].spec.problem,
            entries,
            index.judging,
            index.best.get(label),
            index.proposed.get(label),
            index.presentation.figures.seed,
            index.columns.get(label, ()),
        )
        for label, entries in problems.items()
    ]
    return Study(name, with_common_labels(results), index.sweep, index.source, notes, index.judging, index.presentation)

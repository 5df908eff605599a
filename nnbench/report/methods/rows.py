"""This module describes how a table's rows were divided and prepared."""

from collections import defaultdict
from collections.abc import Iterator

from nnbench.analysis.kinds.tables import TableResults
from nnbench.problems.series.references import FORECASTS
from nnbench.problems.series.spec import SeriesSpec
from nnbench.report.methods.citing import Citing

_TRANSFORMS = {0.0: "log", 0.5: "square_root", 0.25: "fourth_root"}


def split_sentences(problem: TableResults, say: Citing) -> Iterator[str]:
    """Yield the sentences on how a data set's rows are divided into training, validation and test rows."""
    split, data, rows = problem.spec.split, problem.spec.data, problem.rows
    if not rows:
        return
    if data.whole or not (split.validation or split.test or split.folds):
        yield say("split.undivided", rows=rows["train"])
        if "test" in rows:
            yield say("split.tested_on_others", rows=rows["test"])
    else:
        order = "by_time" if split.by_time else "at_random" if split.shuffle else "in_file_order"
        order = "groups_in_order" if split.group and not split.shuffle else order
        kind = "leave_one_out" if split.folds == data.rows else f"{order}_in_folds" if split.folds else order
        yield say(f"split.{kind}", folds=split.folds)
        if split.group:
            together = "copies" if split.keeps_copies_together else "group"
            yield say(f"split.{together}_in_training" if data.fixed_test else f"split.{together}", group=split.group)
        elif split.shuffle and data.classes and kind != "leave_one_out":
            yield say("split.stratified")
        sizes = [say(f"split.size.{part}", rows=count) for part, count in rows.items()]
        are_alike = all(run.rows == rows for run in problem.splits)
        yield say("split.sizes" if are_alike else "split.first_sizes", sizes=sizes)
        if isinstance(problem.spec, SeriesSpec) and problem.spec.series.horizon > 1:
            yield say("split.gaps")
    if data.fixed_test and not data.whole:
        yield say("split.test_table")


def preparation_sentences(problem: TableResults, say: Citing) -> Iterator[str]:
    """Yield the sentences on how columns are transformed, scaled and coded, or on a series' linear part."""
    spec = problem.spec
    if isinstance(spec, SeriesSpec):
        yield say("linear_part_with_season" if spec.series.season and spec.series.cycles else "linear_part")
        yield from _transforms(problem, say)
        yield say("corrections")
        return
    yield from _transforms(problem, say)
    columns = say("scaled.inputs" if spec.data.classes else "scaled.inputs_and_targets")
    scales = dict.fromkeys(
        entry.spec.problem.preparing.scale for entry in problem.tried if entry.spec.problem.kind != "function"
    )
    if len(scales) == 1:  # else the sentence on the sweep names them
        yield say(
            "scaled.standard" if "standard" in scales else "scaled.range", columns=columns, scale=spec.preparing.range
        )
    if labelled := [column.name for column in problem.columns if column.labels and not column.is_target]:
        yield say("one_hot", columns=labelled)
    yield say("learnt_from_training_rows")


def _transforms(problem: TableResults, say: Citing) -> Iterator[str]:
    """Name the transforms that the runs took, and how often if they did not all agree."""
    entries = [entry for entry in problem.entries if entry.reference not in FORECASTS]  # those take no transform
    # Under a sweep, each algorithm may have chosen other transforms for a seed.
    by_seed = {(run.seed, str(run.powers)): run for entry in entries for run in entry.ok}
    are_alike = len(by_seed) == len({seed for seed, _ in by_seed})
    runs = [*by_seed.values()] if are_alike else [run for entry in entries for run in entry.ok]
    runs = runs or problem.splits
    if any(run.powers is None for run in runs):
        if problem.spec.preparing.transform != "none":
            yield say("transforms.unrecorded")
        return
    in_runs: dict[tuple[str, float], tuple[int, ...]] = defaultdict(tuple)
    for place, run in enumerate(runs):
        for pair in (run.powers or {}).items():
            in_runs[pair] += (place,)
    together: dict[tuple[float, tuple[int, ...]], list[str]] = defaultdict(list)
    for (name, power), places in in_runs.items():
        together[power, places].append(name)
    for (power, places), columns in together.items():
        count = len(places)
        transform = say(f"transforms.{_TRANSFORMS[power]}")
        yield say(
            "transforms.always" if count == len(runs) else "transforms.sometimes",
            transform=transform,
            columns=columns,
            count=count,
            runs=len(runs),
        )
    transformed = {name for name, _ in in_runs}
    if problem.spec.kind == "table" and any(each.low == 0 for each in problem.columns if each.name in transformed):
        yield say("transforms.shifted")

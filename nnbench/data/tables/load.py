"""From a table and the user's choice of columns to a data set, with an account of how it was read."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from nnbench import files, limits
from nnbench.data.dataset import Column, Dataset, Kind
from nnbench.data.tables import roles, words
from nnbench.data.tables.dates import runs_backwards
from nnbench.data.tables.doubts import doubts
from nnbench.data.tables.match import locate, respelt
from nnbench.data.tables.read import read_table
from nnbench.data.tables.slips import written_once_a_group
from nnbench.data.tables.source import TableSource
from nnbench.data.tables.table import Table
from nnbench.errors import UserError, listing, plural, within

_GROUP_COLUMNS = 4  # labels of groups stand this far left


@dataclass(frozen=True)
class Loaded:
    data: Dataset
    roles: list[tuple[str, str]]  # every column's name, and what became of it
    notes: list[str]
    has_header: bool
    transposed: bool
    variables: dict[str, list[int]]  # of a .mat file, with their columns
    newest_first: str | None  # a column of dates that runs backwards
    doubts: list[str] = field(default_factory=list)


def load_table(source: TableSource, folder: Path, *, guess_task: bool = False) -> Loaded:
    """With `guess_task`, numbers that may be classes are taken for classes, for the user to correct."""
    path = files.resolve(folder, source.file)
    with within(path):
        named = [*(source.target or []), *(source.inputs or [])]
        table = read_table(path, source, named if path.suffix.lower() == ".mat" else source.target or [])
        loaded = _load(table, source, guess_task)
    if source.test_file or source.test_sheet or source.test_variables:
        path = files.resolve(folder, source.test_file or source.file)
        with within(path):
            loaded = _with_test_rows(loaded, path, source)
    limits.ENCODED_CELLS.check(loaded.data.rows * (loaded.data.input_width + loaded.data.output_width))
    with within(path):
        return replace(loaded, doubts=doubts(loaded.data))


def _load(table: Table, source: TableSource, guess_task: bool) -> Loaded:
    if not source.target:
        raise UserError(f"name the column to predict as `target` (--target). The columns are {table.listing()}.")
    _refuse_unclear_layout(table, source)
    targets, ignored = table.find(source.target), table.find(source.ignore or [])
    chosen, categorical = table.find(source.inputs or []), table.find(source.categorical or [])
    for first, second, what in (
        (targets, chosen, "a target and an input"),
        (targets, ignored, "a target and ignored"),
        (chosen, ignored, "an input and ignored"),
    ):
        if both := set(first) & set(second):
            raise UserError(f"'{table.names[min(both)]}' is both {what}. List it once.")

    for k in chosen or set(range(len(table.names))) - {*targets, *ignored}:
        if (size := written_once_a_group(table.grid, k)) and (chosen or k < _GROUP_COLUMNS):
            raise UserError(
                f"'{table.names[k]}' has a value only in the first of every {size} rows. If it holds for the others "
                "too, fill it in there; else `ignore` the column."
            )
    kind = _task(table, targets, source.task, guess_task)
    table, notes = _without_unanswered_rows(table, targets, kind)
    target_columns = tuple(_target(table, k, kind, source) for k in targets)

    others = [k for k in range(len(table.names)) if k not in targets]
    left_out = {k: "ignored" for k in others if k in ignored or (chosen and k not in chosen)}
    if not chosen:
        reasons = {k: roles.reason_to_leave_out(table, k) for k in others if k not in left_out and k not in categorical}
        if len(left_out) + 1 == len(others) and list(reasons.values()) == [roles.ROW_NUMBERS]:
            notes.append(f"'{table.names[min(reasons)]}' looks like row numbers, but is the only input")
        elif unfit := {k: reason for k, reason in reasons.items() if reason}:
            left_out |= {k: f"left out: {reason}" for k, reason in unfit.items()}
            names = listing((f"'{table.names[k]}' ({reason})" for k, reason in unfit.items()), most=10)
            notes.append(f"not used as inputs: {names}; to use one, list the columns under `inputs`")
    inputs = tuple(_input(table, k, k in categorical, source) for k in others if k not in left_out)
    if not inputs:
        raise UserError(f"no column is left as an input. List them under `inputs`, from {table.listing()}.")
    if gaps := sum(int(np.isnan(column.values).sum()) for column in inputs):
        notes.append(f"{plural(gaps, 'missing input value')} filled in from the training rows")

    role = left_out | {c.position - 1: _describe("input", c, "categories") for c in inputs}
    role |= {c.position - 1: _describe("target", c, "classes") for c in target_columns}
    return Loaded(
        Dataset(inputs, target_columns, table_width=len(table.names), row_numbers=table.grid.row_numbers),
        [(name, role[k]) for k, name in enumerate(table.names)],
        [*table.notes, *notes],
        table.has_header,
        table.grid.transposed,
        {} if table.has_header else table.groups,
        _newest_first(table, others),
    )


def _newest_first(table: Table, columns: list[int]) -> str | None:
    dated = (k for k in columns if roles.holds_dates(table, k))
    return next((table.names[k] for k in dated if runs_backwards(table.grid, k)), None)


def _refuse_unclear_layout(table: Table, source: TableSource) -> None:
    rows, columns = table.grid.shape
    if columns > max(2 * rows, 20) and source.transpose is None and not (table.has_header or len(table.groups) > 1):
        raise UserError(
            f"has {plural(rows, 'row')} of {columns} columns, and no names. If each column is a sample, set "
            "`transpose: true` (--transpose); else `transpose: false` (--no-transpose)."
        )


def _task(table: Table, targets: list[int], given: Kind | None, guess: bool) -> Kind:
    contents = [roles.content(table, k) for k in targets]
    for k, content in zip(targets, contents, strict=True):
        if content in ("empty", "dates"):
            raise UserError(f"the target '{table.names[k]}' holds no numbers or classes. Name another column.")
    if len(targets) > 1 and (given == "classification" or "labels" in contents):
        raise UserError("several targets must all be numbers. Make one data set for each column of classes.")
    if given or len(targets) > 1 or contents == ["labels"]:
        return given or ("regression" if len(targets) > 1 else "classification")
    values = table.numbers(targets[0], " If the column holds classes, set `task: classification`.").values
    values = values[~np.isnan(values)]
    if not roles.may_be_classes(values):
        return "regression"
    distinct = np.unique(values)
    if len(distinct) > 2 and not guess:
        raise UserError(
            f"the target '{table.names[targets[0]]}' holds only {listing(map(words.spell, distinct))}, which may be "
            "classes or amounts. Set `task: classification` or `task: regression`."
        )
    return "classification"


def _without_unanswered_rows(table: Table, targets: list[int], kind: Kind) -> tuple[Table, list[str]]:
    if kind == "classification" and roles.content(table, targets[0]) == "labels":
        answered = ~np.isnan(table.labels(targets[0]).values)
    else:
        answered = np.asarray((table.grid.is_number[:, targets] | table.grid.is_word[:, targets]).all(axis=1))
    if not answered.any():
        raise UserError("no row has all its targets. Name other columns as `target`.")
    missing = int((~answered).sum())
    return table.rows(answered), [f"{plural(missing, 'row')} without a target left out"] if missing else []


def _target(table: Table, k: int, kind: Kind, source: TableSource) -> Column:
    if kind == "regression":
        column = table.numbers(k)
    else:
        column = _labels(table, k, source)
        strays = [label for label in column.labels or () if np.isnan(words.number(label, "."))]
        if roles.content(table, k) == "numbers" and strays and table.grid.is_word[:, k].sum() == len(strays):
            table.numbers(k)  # a word that occurs once among numbered classes is a slip
        limits.CLASSES.check(len(column.labels or ()))
        if len(column.labels or ()) > max(10, len(column.values) / 2):
            raise UserError(
                f"the target '{column.name}' has {len(column.labels or ())} classes in {len(column.values)} rows, "
                "too many to learn. If it holds amounts, write them as plain numbers and set `task: regression`."
            )
    if np.ptp(column.values) == 0:
        raise UserError(f"the target '{column.name}' is the same in every row. Name another column.")
    return column


def _input(table: Table, k: int, categorical: bool, source: TableSource) -> Column:
    content = roles.content(table, k)
    if categorical or content == "labels":
        return _labels(table, k, source)
    if content == "dates":
        raise UserError(f"the input '{table.names[k]}' holds dates. Leave it out, or add a column of numbers for it.")
    return table.numbers(k, " If the column holds labels, list it under `categorical`.")


def _labels(table: Table, k: int, source: TableSource) -> Column:
    """Each label in its commonest spelling. Letter case may mean something (AA, Aa), so it is not guessed."""
    column = table.labels(k)
    key = words.plain if source.letter_case == "keep" else words.fold
    commonest: dict[str, str] = {}
    for label, _ in Counter(filter(None, column.cells())).most_common():
        first = commonest.setdefault(key(label), label)
        if source.letter_case is None and words.plain(first) != words.plain(label):
            raise UserError(
                f"'{column.name}' holds both '{first}' and '{label}'. If they are one label, set "
                "`letter_case: ignore`; if they are two, `letter_case: keep`."
            )
    spelling = {label: commonest[key(label)] for label in column.labels or ()}
    return Column.of_labels(column.name, [cell and spelling[cell] for cell in column.cells()], column.position)


def _describe(role: str, column: Column, noun: str) -> str:
    missing = int(np.isnan(column.values).sum())
    text = "number" if column.labels is None else f"{len(column.labels)} {noun} ({listing(column.labels, most=6)})"
    return f"{role}: {text}" + (f", {missing} missing" if missing else "")


def _with_test_rows(loaded: Loaded, path: Path, source: TableSource) -> Loaded:
    data = loaded.data
    known = [*data.inputs, *data.targets]
    same_format = path.suffix.lower() == Path(source.file).suffix.lower()
    unset = ["cells"] if same_format else ["cells", "encoding", "separator", "decimal", "variables", "header"]
    reading = source.model_copy(update={**dict.fromkeys(unset), "sheet": source.test_sheet})
    if source.test_variables:
        reading = reading.model_copy(update={"variables": source.test_variables})
    table = read_table(path, reading, [column.name for column in known])
    if source.test_variables:
        table = _under_training_names(table, loaded)
    places, _ = locate(table, known, [], data.table_width)
    table, notes = _without_unanswered_rows(table, places[len(data.inputs) :], data.kind)

    def extended(column: Column, k: int) -> Column:
        if column.labels is None:
            return replace(column, values=np.append(column.values, table.numbers(k).values))
        more = table.labels(k) if source.letter_case == "keep" else respelt(table.labels(k), column.labels)
        return Column.of_labels(column.name, column.cells() + more.cells(), column.position)

    columns = tuple(extended(column, k) for column, k in zip(known, places, strict=True))
    split = len(data.inputs)
    data = replace(data, inputs=columns[:split], targets=columns[split:], fixed_test=table.grid.shape[0])
    return replace(loaded, data=data, notes=loaded.notes + [f"test rows: {note}" for note in (*table.notes, *notes)])


def _under_training_names(table: Table, loaded: Loaded) -> Table:
    """The test variables stand for those of the inputs and then the target, whatever their order in the file."""
    targets = {column.position - 1 for column in loaded.data.targets}
    variables = sorted(loaded.variables.items(), key=lambda variable: bool(targets & set(variable[1])))
    if [len(columns) for _, columns in variables] != [len(columns) for columns in table.groups.values()]:
        wanted = listing(f"{name} ({plural(len(columns), 'column')})" for name, columns in variables)
        raise UserError(f"`test_variables` must match {wanted}, in this order.")
    return replace(table, names=[loaded.roles[k][0] for _, columns in variables for k in columns])

"""A table's columns as targets and inputs."""

from collections import Counter

import numpy as np

from nnbench import limits
from nnbench.data.dataset import Column, Kind
from nnbench.data.tables import roles, words
from nnbench.data.tables.source import TableSource
from nnbench.data.tables.table import Table
from nnbench.errors import UserError, listing, plural


def task_of(table: Table, targets: list[int], given: Kind | None, guess: bool) -> Kind:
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


def without_unanswered_rows(table: Table, targets: list[int], kind: Kind) -> tuple[Table, list[str]]:
    if kind == "classification" and roles.content(table, targets[0]) == "labels":
        answered = ~np.isnan(table.labels(targets[0]).values)
    else:
        answered = np.asarray((table.grid.is_number[:, targets] | table.grid.is_word[:, targets]).all(axis=1))
    if not answered.any():
        raise UserError("no row has all its targets. Name other columns as `target`.")
    missing = int((~answered).sum())
    return table.rows(answered), [f"{plural(missing, 'row')} without a target left out"] if missing else []


def target_column(table: Table, k: int, kind: Kind, source: TableSource) -> Column:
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


def input_column(table: Table, k: int, categorical: bool, source: TableSource) -> Column:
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


def describe(role: str, column: Column, noun: str) -> str:
    missing = int(np.isnan(column.values).sum())
    text = "number" if column.labels is None else f"{len(column.labels)} {noun} ({listing(column.labels, most=6)})"
    return f"{role}: {text}" + (f", {missing} missing" if missing else "")

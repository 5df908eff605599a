"""Decides what a column holds and what it becomes: a target, an input, the subjects' labels, or nothing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from nnbench import limits
from nnbench.arrays import Floats, Mask
from nnbench.errors import UserError, listing
from nnbench.table_files import dates
from nnbench.table_files.cells import BELOW_LIMIT, any_number, fold, plain, spell
from nnbench.table_files.column import Column, Kind
from nnbench.table_files.id_names import is_bookkeeping_of_design, is_named_like_subjects, is_pattern_of_design
from nnbench.table_files.table import PERHAPS_NO_LABEL, Table

Content = Literal["numbers", "labels", "dates", "empty"]
# Why a column is no input. Each is also the kind of a note.
Reason = Literal["dates", "row_numbers", "ids", "design", "free_text", "one_label", "empty", "mostly_empty"]

_MOST_CATEGORIES = 100
_MOST_LEVELS = 8  # of a dose, say; more labels such as 5 mg are measurements
_MOST_NUMERIC_CLASSES = 20
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|no|nr|idx|index|key)\.?$|^(#|id[\W_].*|row|run|sample|case|serial|number|num|unnamed: ?0)$"
    r"|(sample|serial|code|case|row|record|run|patient|subject)[\W_]?(number|num|code|id|no|#)$)"
    r"|[a-z](ID|Id)$|编号|序号|[学工样批单卡证]号|代码|编码"
)
_AMOUNT_NAME = re.compile(
    r"[(（\[/].|(^|[\W_])(time|temp|temperature|days?|hours?|age|depth|dose|speed|ph)($|[\W_])|时间|天数|[温浓深速]度|龄",
    re.IGNORECASE,
)
_WITH_UNIT = re.compile(
    r"[-+]?\d+([.,]\d+)* ?(°[CF]?|[mμnkc]?[gmLl]|[kMG]?Pa|[mk]?[VW]|Hz|mol|ppm|rpm|r|min|h|s|d"
    r"|[kKMB]|bn|[kMG]?Wh|万|亿元?|度|元|万元|天|小时|分钟|秒|克|千克|公斤|吨|米|岁)[23]?(/\w{1,4})?"
)


def content(table: Table, k: int) -> Content:
    """Return the kind of values that column `k` mostly holds."""
    grid, numbers, words = table.grid, table.summaries[k].numbers, table.summaries[k].words
    if not words:
        return "numbers" if numbers else "labels" if table.labels(k).labels else "empty"  # labels such as + and -
    if numbers >= words:  # but beside 1D2, 1E2 is a well and not 100
        codes = all(re.fullmatch(r"\d+[A-Z]\d+", grid.text(row, k)) for row in np.flatnonzero(grid.is_filled[:, k]))
        return "labels" if codes else "numbers"
    if numbers > 3 and all(
        BELOW_LIMIT.fullmatch(grid.texts[code]) for code in pd.unique(grid.codes[grid.is_word[:, k], k])
    ):
        return "numbers"
    return "dates" if dates.words_are_dates(table, k) else "labels"


def task_of(table: Table, targets: list[int], given: Kind | None, guess: bool) -> Kind:
    """Return whether the targets call for regression or classification, and refuse targets that suit neither.

    `given` is the user's `task`. With `guess`, numbers that may be classes are taken for classes, without asking.
    """
    contents = [content(table, k) for k in targets]
    for k, held in zip(targets, contents, strict=True):
        if held == "empty" or (held == "dates" and given != "classification"):
            mend = ", or set `task: classification` if these are labels" if held == "dates" else ""
            raise UserError(f"the target '{table.names[k]}' holds no numbers or classes. Name another column{mend}.")
    if len(targets) > 1:
        one_hot = set(contents) == {"numbers"} and _is_one_hot(table.grid.numbers[:, targets])
        if "labels" in contents or (given == "classification" and not one_hot):
            raise UserError(
                "several targets must all be numbers, or mark each row's class with one 1 among 0s. Make one data "
                "set for each column of classes."
            )
        return given or ("classification" if one_hot and guess else "regression")
    if given or contents == ["labels"]:
        return given or "classification"
    values = table.numbers(targets[0], " If the column holds classes, set `task: classification`.").values
    if not table.summaries[targets[0]].whole:
        return "regression"
    # A few whole numbers, each seen again and again, could as well be labels as amounts.
    values = values[~np.isnan(values)]
    distinct = np.unique(values)
    if len(distinct) > min(_MOST_NUMERIC_CLASSES, max(2, len(values) / 3)):
        return "regression"
    if len(distinct) > 2 and not guess:
        raise UserError(
            f"the target '{table.names[targets[0]]}' holds only {listing(map(spell, distinct))}, which may be "
            "classes or amounts. Set `task: classification` or `task: regression`."
        )
    return "classification"


def _is_one_hot(values: Floats) -> bool:
    """Return whether every row without a gap holds exactly one 1 among 0s."""
    values = values[~np.isnan(values).any(axis=1)]
    return bool(np.isin(values, (0, 1)).all() and (values.sum(axis=1) == 1).all())


def answered(table: Table, targets: list[int], kind: Kind) -> Mask:
    """Return a mask of the rows that have all their targets."""
    grid, k = table.grid, targets[0]
    has_targets = np.asarray((grid.is_number[:, targets] | grid.is_word[:, targets]).all(axis=1))
    if kind == "classification" and len(targets) == 1 and content(table, k) != "numbers":
        cells = grid.written(k)
        if table.missing is None and (unclear := PERHAPS_NO_LABEL.intersection(cells)):
            word = min(unclear)
            mend = f"If it is a class, set `missing: []`; if it means no value, `missing: ['{word}']`."
            raise table.fault(cells.index(word), k, f". {mend}")
        has_targets = ~np.isnan(table.labels(k).values)
    if not has_targets.any():
        raise UserError("no row has all its targets. Name other columns as `target`.")
    return has_targets


def classes(table: Table, targets: list[int], names: Sequence[str], letter_case: str | None) -> Column:
    """Return the column of classes, from one column of labels or from a column of 0 and 1 for each class.

    In the second case, the classes are called `names`.
    """
    k = targets[0]
    if len(targets) > 1:
        marks = np.column_stack([table.numbers(index).values for index in targets])
        if not _is_one_hot(marks):
            raise UserError("each row must mark its class with one 1 among 0s. Correct the targets.")
        return Column.of_labels("class", [names[index] for index in marks.argmax(axis=1)], k + 1)
    column = _spelt_alike(table, k, letter_case)
    strays = [label for label in column.labels or () if np.isnan(any_number(label))]
    if content(table, k) == "numbers" and strays and table.summaries[k].words == len(strays):
        table.numbers(k)  # a word that occurs once among numbered classes is a slip
    limits.CLASSES.check(len(column.labels or ()))
    if len(column.labels or ()) > max(10, len(column.values) / 2):
        raise UserError(
            f"the target '{column.name}' has {len(column.labels or ())} classes in {len(column.values)} rows, "
            "too many to learn. If it holds amounts, write them as plain numbers and set `task: regression`."
        )
    return column


def input_column(table: Table, k: int, categorical: bool, letter_case: str | None) -> Column:
    """Return column `k` as an input, of labels or of numbers. Dates are refused unless they are `categorical`."""
    held = content(table, k)
    if categorical or held == "labels":
        column = _spelt_alike(table, k, letter_case)
        if not categorical and len(column.labels or ()) > _MOST_LEVELS:
            _refuse_units(table, k, column.labels or ())
        return column
    if held == "dates":
        raise UserError(
            f"the input '{table.names[k]}' holds dates. Leave it out, add a column of numbers for it, or list it "
            "under `categorical`."
        )
    return table.numbers(k, " If the column holds labels, list it under `categorical`.")


def _spelt_alike(table: Table, k: int, letter_case: str | None) -> Column:
    """Return column `k` as labels, each in its commonest spelling.

    Letter case may mean something (AA, Aa), so labels that differ only in it are refused unless `letter_case` is set.
    """
    column = table.labels(k)
    key, cells = plain if letter_case == "keep" else fold, column.cells()
    commonest: dict[str, str] = {}
    for label, _ in Counter(filter(None, cells)).most_common():
        first = commonest.setdefault(key(label), label)
        if letter_case is None and plain(first) != plain(label):
            raise UserError(
                f"'{column.name}' holds both '{first}' and '{label}'. If they are one label, set "
                "`letter_case: ignore`; if they are two, `letter_case: keep`."
            )
    spelling = {label: commonest[key(label)] for label in column.labels or ()}
    return Column.of_labels(column.name, [cell and spelling[cell] for cell in cells], column.position)


def find_ids(table: Table, unused: Sequence[int], rows_gone: int) -> int | None:
    """Return the first of the unused columns that gives each row a name of its own."""
    for k in unused:
        held = content(table, k)
        is_numbering = held == "numbers" and reason_to_leave_out(table, k, rows_gone) in (
            "row_numbers",
            "ids",
            "design",
        )
        if (held == "labels" or is_numbering) and len(set(table.grid.written(k)) - {""}) == table.grid.shape[0]:
            return k
    return None


def group_column(table: Table, k: int, letter_case: str | None) -> Column:
    """Return column `k` as the labels of groups, and refuse a row without one."""
    column = _spelt_alike(table, k, letter_case)
    if (absent := np.isnan(column.values)).any():
        mend = "Fill it in; or, if the rows are independent, set `split: {group: false}`."
        raise table.fault(int(absent.argmax()), k, f", so it is not known whose row this is. {mend}")
    return column


def _group_size(table: Table, k: int) -> int | None:
    """Return n if the column has a value in just the first of every n rows, as a CSV file keeps merged cells."""
    filled = table.grid.is_filled[:, k]
    rows = int(filled.sum())
    size = len(filled) // max(rows, 1)
    return size if rows > 1 and size > 1 and rows * size == len(filled) > 4 and filled[::size].all() else None


def refuse_unfilled_groups(table: Table, columns: Sequence[int]) -> None:
    """Refuse any of these columns that has a value only in the first of every n rows, as merged cells leave."""
    for k in columns:
        if size := _group_size(table, k):
            raise UserError(
                f"'{table.names[k]}' has a value only in the first of every {size} rows. If it holds for the others "
                "too, fill it in there; else `ignore` the column."
            )


def reason_to_leave_out(table: Table, k: int, rows_gone: int) -> Reason | None:
    """Return why a column that the user has not named is no input, or None if it is one.

    `rows_gone` counts the rows that were dropped, by which a column of row numbers may start above 1.
    """
    held, summary = content(table, k), table.summaries[k]
    if held in ("empty", "dates"):
        return held
    if is_bookkeeping_of_design(table.names[k], table.names) and (held == "labels" or summary.whole):
        return "design"
    if is_pattern_of_design(table.names[k], lambda: table.grid.written(k)):  # that can read the file again
        return "design"
    if (
        summary.whole
        and is_named_like_subjects(table.names[k])
        and 3 <= len(table.labels(k).labels or ()) < table.grid.shape[0]
    ):
        return "ids"
    if held == "labels":
        return _reason_for_labels(table, k)
    if summary.numbers + summary.words < table.grid.shape[0] / 2:
        return "mostly_empty"
    if dates.numbers_are_dates(table, k):
        return "dates"
    return _reason_for_whole_numbers(table, k, rows_gone) if summary.whole else None


def _reason_for_labels(table: Table, k: int) -> Reason | None:
    """Return why a column of labels is no input: `mostly_empty`, `one_label` or `free_text`; or else None.

    Amounts that are written with a unit are refused.
    """
    column = table.labels(k)
    words, given = column.labels or (), int(np.isfinite(column.values).sum())
    if given < len(column.values) / 2:
        return "mostly_empty"
    if len(words) <= min(_MOST_CATEGORIES, max(3, given / 2)):
        return "one_label" if len(words) == 1 else None
    _refuse_units(table, k, words)  # they must not vanish as free text
    return "free_text"


def _refuse_units(table: Table, k: int, labels: Sequence[str]) -> None:
    """Refuse labels that are amounts with a unit, or decimals with the same text around each.

    Those are neither categories nor free text.
    """
    sample = labels[:: len(labels) // 50 + 1]
    words = [unicodedata.normalize("NFKC", word) for word in sample if np.isnan(any_number(word))]
    around = {re.sub(r"-?\d+(\.\d+)?", "", word, count=1) for word in words}
    with_unit = sum(bool(_WITH_UNIT.fullmatch(word)) for word in words)
    if with_unit > 0.8 * len(words) or (len(around) == 1 and re.search(r"\d\.\d", " ".join(words))):
        row = int(table.grid.is_word[:, k].argmax())
        mend = "Write the numbers alone and the unit in the header; or list the column under `ignore` or `categorical`."
        raise table.fault(row, k, f". {mend}")


def _reason_for_whole_numbers(table: Table, k: int, rows_gone: int) -> Reason | None:
    """Return `row_numbers` or `ids` if a column of whole numbers looks like those, or None if it is an input."""
    values, name = table.grid.numbers[:, k], table.names[k]
    values = values[np.isfinite(values)]
    if len(values) < 4 or (distinct := len(pd.unique(values)) / len(values)) < 0.5:
        return None
    named = _ID_NAME.search(name)
    from_one = 0 <= values.min() <= 1 + rows_gone and (named or not _AMOUNT_NAME.search(name))
    counts = max((np.diff(values) == step).mean() for step in (1, -1)) >= 0.8
    shuffled = k == 0 and distinct == 1 and len(values) >= 10 and values.max() <= 1.2 * len(values)
    if (counts and named) or (from_one and (counts or shuffled)):
        return "row_numbers"
    if table.has_header:  # NO is also nitric oxide
        return "ids" if named and distinct > 0.9 and (k == 0 or name != "NO") else None
    return "ids" if k == 0 and len(values) >= 30 and distinct > 0.8 and np.median(values) >= 10_000 else None

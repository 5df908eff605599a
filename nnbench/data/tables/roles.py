"""What a column holds and what it becomes: a target, an input, the subjects' labels, or nothing."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from nnbench import limits
from nnbench.arrays import Floats, Mask
from nnbench.data.dataset import Column, Kind
from nnbench.data.tables import dates
from nnbench.data.tables.cells import BELOW_LIMIT, any_number, fold, plain, spell
from nnbench.data.tables.table import PERHAPS_NO_LABEL, Table, has_unit
from nnbench.errors import UserError, listing

Content = Literal["numbers", "labels", "dates", "empty"]

# Why a column is no input: the kind of its note, and the words of its role.
REASONS = {
    "dates": "dates or times",
    "years": "years",
    "row_numbers": "counts in ones, like row numbers",
    "ids": "ids",
    "free_text": "free text or ids",
    "one_label": "the same word throughout",
    "empty": "empty",
    "mostly_empty": "mostly empty",
}

_MOST_CATEGORIES = 100
_MOST_NUMERIC_CLASSES = 20
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|no|nr|idx|index|key)\.?$|^(#|id[\W_].*|row|run|sample|case|serial|number|num|unnamed: ?0)$"
    r"|(sample|serial|code|case|row|record|run|patient|subject)[\W_]?(number|num|code|id|no|#)$)"
    r"|[a-z](ID|Id)$|编号|序号|[学工样批单卡证]号|代码|编码"
)
_SUBJECT_NAME = re.compile(
    r"^(patient|subject|subj|participant|person|individual|volunteer|proband|speaker|animal|mouse|rat|specimen)"
    r"[\W_]?(id|no|nr|number|num|code|name|#)?\.?$|^(患者|病人|受试者|被试)(编?号|id|姓名)?$|病[历案]号|住院号",
    re.IGNORECASE,
)
_GROUP_NAME = re.compile(
    r"(?i:(^|[\W_])id$|^id[\W_]|^(p|sub|user|sample|case)id$|^(sample|case)[\W_]?(no|number|code|#)\.?$)"
    r"|[a-z\u4e00-\u9fff](ID|Id)$|编号|[学工样证]号"
)
_YEAR_NAME = re.compile(r"(^|[\W_])(year|yr|jahr)($|[\W_])|^年[份度]?$", re.IGNORECASE)
_AMOUNT_NAME = re.compile(
    r"[(（\[/].|(^|[\W_])(time|temp|temperature|days?|hours?|age|depth|dose|speed|ph)($|[\W_])|时间|天数|[温浓深速]度|龄",
    re.IGNORECASE,
)


def content(table: Table, k: int) -> Content:
    grid = table.grid
    numbers, words = int(grid.is_number[:, k].sum()), grid.codes[grid.is_word[:, k], k]
    if not len(words):
        return "numbers" if numbers else "labels" if table.labels(k).labels else "empty"  # labels such as + and -
    if numbers >= len(words):  # but beside 1D2, 1E2 is a well and not 100
        codes = all(re.fullmatch(r"\d+[A-Z]\d+", grid.text(row, k)) for row in np.flatnonzero(grid.is_filled[:, k]))
        return "labels" if codes else "numbers"
    if numbers > 3 and all(BELOW_LIMIT.fullmatch(grid.texts[code]) for code in pd.unique(words)):
        return "numbers"
    return "dates" if dates.holds_dates(table, k) else "labels"


def task_of(table: Table, targets: list[int], given: Kind | None, guess: bool) -> Kind:
    contents = [content(table, k) for k in targets]
    for k, held in zip(targets, contents, strict=True):
        if held == "empty" or (held == "dates" and given != "classification"):
            mend = ", or set `task: classification` if these are labels" * (held == "dates")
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
    values = values[~np.isnan(values)]
    # A few whole numbers, each seen again and again, could as well be labels as amounts.
    if (values[:100] % 1).any() or (values % 1).any():
        return "regression"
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
    values = values[~np.isnan(values).any(axis=1)]
    return bool(np.isin(values, (0, 1)).all() and (values.sum(axis=1) == 1).all())


def answered(table: Table, targets: list[int], kind: Kind) -> Mask:
    """The rows that have all their targets."""
    grid, k = table.grid, targets[0]
    found = np.asarray((grid.is_number[:, targets] | grid.is_word[:, targets]).all(axis=1))
    if kind == "classification" and len(targets) == 1 and content(table, k) != "numbers":
        cells = grid.written(k)
        if table.missing is None and (unclear := PERHAPS_NO_LABEL.intersection(cells)):
            word = min(unclear)
            mend = f"If it is a class, set `missing: []`; if it means no value, `missing: ['{word}']`."
            raise table.fault(cells.index(word), k, f". {mend}")
        found = ~np.isnan(table.labels(k).values)
    if not found.any():
        raise UserError("no row has all its targets. Name other columns as `target`.")
    return found


def classes(table: Table, targets: list[int], names: Sequence[str], letter_case: str | None) -> Column:
    """From a column of labels, or from a column of 0 and 1 for each class; those classes are called `names`."""
    k = targets[0]
    if len(targets) > 1:
        marks = np.column_stack([table.numbers(each).values for each in targets])
        if not _is_one_hot(marks):
            raise UserError("each row must mark its class with one 1 among 0s. Correct the targets.")
        return Column.of_labels("class", [names[each] for each in marks.argmax(axis=1)], k + 1)
    column = labels(table, k, letter_case)
    strays = [label for label in column.labels or () if np.isnan(any_number(label))]
    if content(table, k) == "numbers" and strays and table.grid.is_word[:, k].sum() == len(strays):
        table.numbers(k)  # a word that occurs once among numbered classes is a slip
    limits.CLASSES.check(len(column.labels or ()))
    if len(column.labels or ()) > max(10, len(column.values) / 2):
        raise UserError(
            f"the target '{column.name}' has {len(column.labels or ())} classes in {len(column.values)} rows, "
            "too many to learn. If it holds amounts, write them as plain numbers and set `task: regression`."
        )
    return column


def input_column(table: Table, k: int, categorical: bool, letter_case: str | None) -> Column:
    held = content(table, k)
    if categorical or held == "labels":
        return labels(table, k, letter_case)
    if held == "dates":
        raise UserError(
            f"the input '{table.names[k]}' holds dates. Leave it out, add a column of numbers for it, or list it "
            "under `categorical`."
        )
    return table.numbers(k, " If the column holds labels, list it under `categorical`.")


def labels(table: Table, k: int, letter_case: str | None) -> Column:
    """Each label in its commonest spelling. Letter case may mean something (AA, Aa), so it is not guessed."""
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


def find_group(table: Table, free: Sequence[int]) -> int | None:
    """A column that is named like an id and whose values repeat. It takes three subjects to split them."""
    for pattern in (_SUBJECT_NAME, _GROUP_NAME):
        for k in free:
            if pattern.search(table.names[k]) and not (np.nan_to_num(table.grid.numbers[:, k], posinf=0) % 1).any():
                column = table.labels(k)
                given = int(np.isfinite(column.values).sum())
                if 3 <= len(column.labels or ()) < given and (given > len(column.values) / 2 or _group_size(table, k)):
                    return k
    return None


def is_named_like_subjects(name: str) -> bool:
    return bool(_SUBJECT_NAME.search(name) or _GROUP_NAME.search(name))


def group_column(table: Table, k: int, letter_case: str | None) -> Column:
    column = labels(table, k, letter_case)
    if (absent := np.isnan(column.values)).any():
        mend = "Fill it in; or, if the rows are independent, set `split: {group: false}`."
        raise table.fault(int(absent.argmax()), k, f", so it is not known whose row this is. {mend}")
    return column


def _group_size(table: Table, k: int) -> int | None:
    """Of groups in which just the first row has a value: merged cells, as a CSV file keeps them."""
    filled = table.grid.is_filled[:, k]
    rows = int(filled.sum())
    size = len(filled) // max(rows, 1)
    return size if rows > 1 and size > 1 and rows * size == len(filled) > 4 and filled[::size].all() else None


def refuse_unfilled_groups(table: Table, columns: Sequence[int]) -> None:
    for k in columns:
        if size := _group_size(table, k):
            raise UserError(
                f"'{table.names[k]}' has a value only in the first of every {size} rows. If it holds for the others "
                "too, fill it in there; else `ignore` the column."
            )


def reason_to_leave_out(table: Table, k: int, rows_gone: int) -> str | None:
    """A key of REASONS, for a column that the user has not named."""
    held, grid = content(table, k), table.grid
    if held in ("empty", "dates"):
        return held
    if held == "labels":
        column = table.labels(k)
        given = int(np.isfinite(column.values).sum())
        if given < grid.shape[0] / 2:
            return "mostly_empty"
        if len(column.labels or ()) <= min(_MOST_CATEGORIES, max(3, given / 2)):
            return "one_label" if len(column.labels or ()) == 1 else None
        rows = np.flatnonzero(grid.is_word[:, k])[:50].tolist()
        words = [grid.text(row, k) for row in rows]
        dressed = len({re.sub(r"-?[\d.]+", "0", word) for word in words}) == 1 and all(
            len(re.findall(r"[\d.]+", word)) == 1 for word in words
        )
        if rows and (all(map(has_unit, words)) or (dressed and any(re.search(r"\d\.\d", word) for word in words))):
            raise table.fault(rows[0], k, ". Write the numbers alone and the unit in the header, or `ignore` it.")
        return "free_text"
    if (grid.is_number[:, k] | grid.is_word[:, k]).mean() < 0.5:
        return "mostly_empty"
    values = grid.numbers[:, k]
    if any((np.floor(some) < some).any() for some in (values[:100], values)):  # the first rows settle most columns
        return None
    values = values[grid.is_number[:, k]]
    if len(values) < 4 or np.isinf(values).any():
        return None
    return _reason_for_whole_numbers(values, table.names[k], 1 + rows_gone, first=k == 0, named=table.has_header)


def _reason_for_whole_numbers(values: Floats, name: str, start: int, *, first: bool, named: bool) -> str | None:
    distinct = len(pd.unique(values)) / len(values)
    if distinct < 0.5:
        return None
    steps = np.diff(values)
    consecutive = max((steps == 1).mean(), (steps == -1).mean()) >= 0.8
    from_one = 0 <= values.min() <= start
    shuffled = first and distinct == 1 and len(values) >= 10 and values.max() <= 1.2 * len(values)
    if (_YEAR_NAME.search(name) and consecutive) or (first and dates.are_years(values)):
        return "years"
    if (consecutive and _ID_NAME.search(name)) or (
        from_one and (consecutive or shuffled) and (_ID_NAME.search(name) or not _AMOUNT_NAME.search(name))
    ):
        return "row_numbers"
    if dates.is_calendar(values) or dates.DATE_NAME.search(name):
        return "dates"
    # NO is also nitric oxide, whose values repeat.
    if named and _ID_NAME.search(name) and distinct > 0.9 and (first or name != "NO"):
        return "ids"
    if first and not named and len(values) >= 30 and distinct > 0.8 and np.median(values) >= 10_000:
        return "ids"
    return None


def describe(role: str, column: Column, noun: str) -> str:
    missing = int(np.isnan(column.values).sum())
    text = "number" if column.labels is None else f"{len(column.labels)} {noun} ({listing(column.labels, most=6)})"
    return f"{role}: {text}" + (f", {missing} missing" if missing else "")

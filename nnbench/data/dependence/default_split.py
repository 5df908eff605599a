"""Decides which rows a split keeps together. No other module does."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from nnbench.data.dataset import Dataset
from nnbench.data.dependence.candidates import STRETCHES, Grouping, candidates, stands_together
from nnbench.data.dependence.measure import Dependence, measure
from nnbench.data.dependence.near_copies import NEAR_COPIES, combinations_of
from nnbench.data.split import Split
from nnbench.errors import UserError
from nnbench.notes import Note
from nnbench.table_files.column import Column

_CLEARLY_WORSE = 1.25  # times the error, by which a candidate displaces one that is easier to explain


class Decision(NamedTuple):
    keys: dict[str, Any]  # to be added to the config's `split`
    notes: list[Note]  # what was found and followed
    doubts: list[Note]  # what was found, and overruled by the config


def decide(table: Dataset, label_columns: Sequence[Column], typed: Split, *, is_starter: bool = False) -> Decision:
    """Measure which rows belong together, and return the keys of the cautious split.

    A split that the user has typed is obeyed. What it leaves open still follows the dates, ids and equal inputs that
    the table itself shows. `init` passes `is_starter`, since its options leave the rest of the split open.
    """
    if typed.group or typed.by_time:
        return Decision({}, [], [])
    data = table.without_test_table()
    training_columns = [
        Column(each.name, each.values[: data.rows], each.labels, each.position) for each in label_columns
    ]
    possible = [each for each in candidates(data, training_columns) if _can_split(table, each)]
    if typed.shuffle is False:  # the order of the file keeps all but scattered units together
        possible = [each for each in possible if each.is_marked and each.tie != "later_dates"]
    dependences = [dependence for each in possible if (dependence := measure(data, each))]
    is_typed = bool(typed.model_fields_set) and not is_starter

    def is_left_open(candidate: Grouping) -> bool:
        is_order = candidate.tie in ("later_dates", "stretches")
        is_overruled = (typed.shuffle or typed.by_time is False) if is_order else typed.group is False
        return not is_overruled and (candidate.is_marked or not is_typed)

    followed = _worst([each for each in dependences if is_left_open(each.candidate)])
    if followed and followed.may_be_a_factor:
        raise UserError(_question(followed))
    keys = _keys(table, followed.candidate) if followed else {}
    found = followed or _worst([each for each in dependences if not (each.may_be_a_factor and typed.group is False)])
    is_tested = bool(typed.test or typed.folds or table.fixed_test)
    # In file order without groups, the study may report neither of the note's two errors.
    if not (found and is_tested) or (typed.shuffle is False and not followed):
        return Decision(keys, [], [])
    if table.fixed_test:
        return Decision(keys, [_note("up_to_test_table", data, found)], [])
    if followed:
        return Decision(keys, [_note("kept_together", data, found)], [])
    return Decision(keys, [], [_note("split_apart", data, found)])


def _worst(dependences: list[Dependence]) -> Dependence | None:
    """Return the first dependence whose error is not clearly below another's.

    Those that may be factors, which the user would have to be asked about, count only if there are no others.
    """
    dependences = [each for each in dependences if not each.may_be_a_factor] or dependences
    dependences = [each for each in dependences if not any(_is_made_of(each, other) for other in dependences)]
    severest = max((each.severity for each in dependences), default=0)
    return next((each for each in dependences if _CLEARLY_WORSE * each.severity >= severest), None)


def _is_made_of(coarse: Dependence, fine: Dependence) -> bool:
    """Return whether a grouping only gathers the units of a column, as a diet or a stretch gathers whole animals.

    One without a column may also be those very units, which the column's name then explains better.
    """
    wide, narrow = coarse.candidate, fine.candidate
    most_units = narrow.units.max() if wide.column else narrow.units.max() + 1
    if not narrow.column or wide.is_marked or wide.units.max() >= most_units:
        return False
    if wide.tie == "stretches":
        return stands_together(narrow.units)
    return bool(combinations_of([wide.units, narrow.units]).max() == narrow.units.max())


def _keys(table: Dataset, candidate: Grouping) -> dict[str, Any]:
    """Return the keys of `split` that keep the candidate's rows together."""
    if candidate.tie == "later_dates":
        return {"by_time": True}
    if candidate.tie == "stretches":
        folds = {} if table.fixed_test else {"folds": STRETCHES}
        return {"shuffle": False, **folds, **({"by_time": False} if table.time else {})}
    return {"group": candidate.column.name if candidate.column else NEAR_COPIES}


def _can_split(table: Dataset, candidate: Grouping) -> bool:
    """Return whether the table can be split by the candidate. A stretch may hold the only rows of a class."""
    if candidate.tie != "stretches":
        return True
    try:
        Split.parse(_keys(table, candidate) | {"validation": 0}).check(table)
    except UserError:
        return False
    return True


def _note(kind: str, data: Dataset, dependence: Dependence) -> Note:
    """Return a note that names the grouping, the task, any column and one of several targets, with its two errors."""
    column, named_target = dependence.candidate.column, (dependence.target,) if data.targets[1:] else ()
    task = "several_targets" if named_target else data.kind
    names = (dependence.candidate.tie, task, column.name if column else "", *named_target)
    return Note(kind, names, values=(dependence.error_at_random, dependence.error_held_out))


def _question(dependence: Dependence) -> str:
    """Return the message that asks the user whether a column is a factor or names units."""
    assert dependence.candidate.column
    name, ratio = dependence.candidate.column.name, dependence.error_held_out / max(dependence.error_at_random, 1e-300)
    return (
        f"the data cannot tell whether '{name}' is a factor or names units, such as batches or tools. For a new "
        f"'{name}', a quick model's error is {min(ratio, 99):.1f} times that for a known one. If you will predict "
        f"for new ones, set `split: {{group: {name}}}` (--group). If only for those in the table, set "
        "`split: {group: false}` (--group false)."
    )

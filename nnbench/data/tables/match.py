"""Finding known columns in another file: one to test on, or one to predict for."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Protocol

from nnbench.data.dataset import Column
from nnbench.data.tables import words
from nnbench.data.tables.table import Table
from nnbench.errors import UserError, listing, plural


class Known(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def position(self) -> int: ...


def locate(table: Table, wanted: Sequence[Known], optional: Sequence[Known], width: int) -> tuple[list[int], bool]:
    """Each wanted column's index, and whether it went by position. The first table had `width` columns."""
    first_had_names = any(known.name != f"column {known.position}" for known in wanted)
    found = [table.named(known.name) for known in wanted]
    if first_had_names and (table.has_header or (table.groups and all(found))):
        if absent := [known.name for known, matches in zip(wanted, found, strict=True) if not matches]:
            raise UserError(f"lacks the columns {listing(absent)}. It has {listing(table.names)}.")
        for known, matches in zip(wanted, found, strict=True):
            if len(matches) > 1 or found.count(matches) > 1:
                raise UserError(f"it is unclear which column is '{known.name}'. Give each column its own name.")
        return [matches[0] for matches in found], False
    positions = [known.position or k + 1 for k, known in enumerate(wanted)]
    dropped = {known.position for known in optional}
    everything = list(range(1, (width or len(wanted) + len(optional)) + 1))
    # The file may hold all columns, all but the targets, or only those that are needed.
    layouts = [everything, [p for p in everything if p not in dropped], sorted(positions)]
    for layout in layouts:
        if len(layout) == len(table.names):
            return [layout.index(position) for position in positions], first_had_names
    widths = " or ".join(str(count) for count in dict.fromkeys(map(len, layouts)))
    raise UserError(
        f"has {plural(len(table.names), 'column')} and no names to match them by. Lay it out like the training "
        f"table, with {widths} columns; or set `header` or `transpose`."
    )


def respelt(column: Column, labels: Sequence[str]) -> Column:
    """The column with each label spelt as among `labels`, where just one differs only in case or blanks."""
    spellings = defaultdict(list)
    for label in labels:
        spellings[words.fold(label)].append(label)
    known = {label: same[0] for label in column.labels or () if len(same := spellings[words.fold(label)]) == 1}
    return Column.of_labels(column.name, [cell and known.get(cell, cell) for cell in column.cells()], column.position)

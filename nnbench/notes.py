"""Holds what the user should know about a data set, as facts. The report's catalogues hold the words."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    kind: str  # its entry under `note` in the catalogues
    names: tuple[str, ...] = ()  # of columns, labels or files
    count: int = 0
    rows: tuple[int, ...] = ()  # the first few that it concerns, numbered as in the file
    values: tuple[float, ...] = ()
    ids: tuple[str, ...] = ()  # the table's own names for those rows, such as "Run 7"

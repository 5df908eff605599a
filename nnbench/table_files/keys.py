"""Defines the keys that say how a table is read, and what a model remembers of that.

Unlike the reader, this module is quick to import.
"""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from nnbench.options import Options, as_list

Names = Annotated[list[str], BeforeValidator(as_list)]

# Advice that cannot lead to a wrong order.
WITHOUT_DATES = "sort the rows, the oldest first and one for each step, and set `time: false`"

CELL_RANGE = re.compile(r"\$?([A-Z]{1,3})\$?([1-9]\d{0,8})?:\$?([A-Z]{1,3})\$?([1-9]\d{0,8})?")


@dataclass(frozen=True)
class Layout:
    """How a training table was read. A model stores it, to read new rows alike."""

    width: int = 0  # the columns of the table, used or not
    targets: tuple[int, ...] = ()  # their positions, from 1
    units: tuple[tuple[str, str], ...] = ()  # a column's name, and what the header has below it
    separator: str | None = None
    decimal: str | None = None
    transposed: bool | None = None
    missing: tuple[str, ...] | None = None
    time: tuple[tuple[str, int], ...] = ()  # the name and position of each column that makes the time
    date_order: str | None = None
    series: bool = False
    totals: str | None = None
    part_of_year: str | None = None  # what the time's column after one of years counts
    order_checked: bool = False  # a series without dates, whose other columns had to agree with the order of the file
    real: tuple[float, ...] = ()
    encoding: str | None = None  # if it is none of Unicode's
    sheet: str | None = None
    cells: str | None = None
    row_names: bool | None = None
    variables: tuple[str, ...] = ()


class Reading(Options):
    sheet: str | None = Field(None, description="name or number from 1; needed if several sheets hold tables")
    cells: str | None = Field(None, description="the part to read, header included, as in B2:F41")
    header: bool | Annotated[int, Field(ge=0)] | None = Field(
        None, description="true, false, or the number of the header's (last) row; found if empty"
    )
    transpose: bool | None = Field(None, description="true if each sample is a column")
    encoding: str | None = Field(None, description="found if empty, among UTF-8, UTF-16, GBK and Windows-1252")
    separator: str | None = Field(None, description="one character, `tab` or `blank`; found if empty")
    decimal: Literal[".", ","] | None = Field(None, description="the decimal mark; found if empty")
    variables: Names | None = Field(None, description="the variables of a .mat file, joined side by side")
    row_names: bool | None = Field(None, description="true if the header has no cell for the first column, as in R")
    missing: Names | None = Field(None, description="the words or numbers that mean no value; [] if there are none")
    real: Annotated[list[float], BeforeValidator(as_list)] | None = Field(
        None, description="beside `missing`: numbers that look like codes for no value, and are none"
    )
    date_order: Literal["dmy", "mdy", "ymd"] | None = Field(None, description="the order of day, month and year")

    @field_validator("header", mode="before")
    @classmethod
    def _read_row_number(cls, header: Any) -> Any:
        """Turn a text of digits under `header` into the row's number. Anything else passes as it is."""
        return int(header) if isinstance(header, str) and header.isdecimal() else header

    @field_validator("missing")
    @classmethod
    def _read_no_words(cls, missing: list[str] | None) -> list[str] | None:
        """Drop empty words, so that `--missing ''` on the command line stands for the empty list."""
        return missing and [word.strip() for word in missing if word.strip()]

    @field_validator("cells")
    @classmethod
    def _check_range(cls, cells: str | None) -> str | None:
        """Return `cells` in capitals, and refuse what is no range such as B2:F41 or B:F."""
        if cells and not CELL_RANGE.fullmatch(cells.upper()):
            raise ValueError("should be a range such as B2:F41 or B:F")
        return cells and cells.upper()

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, encoding: str | None) -> str | None:
        """Refuse a name that Python does not know as a text encoding."""
        try:
            "a".encode(encoding or "ascii")
        except (LookupError, ValueError):
            raise ValueError("should be an encoding's name, such as gbk, big5 or cp1251") from None
        return encoding

    @field_validator("separator")
    @classmethod
    def _read_separator(cls, separator: str | None) -> str | None:
        """Return the separator as one character, reading `tab`, `blank` and `space` as names.

        Longer texts, a quotation mark and a line break are refused.
        """
        if separator is not None:
            separator = {"tab": "\t", "\\t": "\t", "blank": " ", "space": " "}.get(separator.lower(), separator)
            if len(separator) != 1 or separator in '"\r\n':
                raise ValueError("should be one character, `tab` or `blank`")
        return separator


class TableSource(Reading):
    file: str = Field(description="CSV, TSV, blank-separated text, xlsx, xls or mat; relative to the config")
    target: Names | None = Field(None, description="the column or columns to predict; never guessed")
    inputs: Names | None = Field(None, description="if empty, all others but ids, dates and free text")
    ignore: Names | None = Field(None, description="columns to leave out")
    categorical: Names | None = Field(None, description="inputs whose numbers are labels, to be one-hot coded")
    task: Literal["regression", "classification"] | None = Field(
        None, description="needed where the target's numbers may be classes"
    )
    letter_case: Literal["ignore", "keep"] | None = Field(None, description="are the labels Yes and yes one?")
    time: Literal[False] | Names | None = Field(
        None, description="the column or columns of the date, or false if the rows have none; found if empty"
    )
    totals: Literal["drop", "keep"] | None = Field(None, description="what to do with rows that look like totals")
    test_file: str | None = Field(None, description="a second table that holds the test rows")
    test_sheet: str | None = Field(None, description="its sheet; alone, another sheet of `file`")
    test_variables: Names | None = Field(None, description="of a .mat file: the test inputs, then the test target")

    @field_validator("time", mode="before")
    @classmethod
    def _read_false(cls, time: Any) -> Any:
        """Turn the word "false" under `time`, alone or as a list of one, into False."""
        return False if str(time).lower() in ("false", "['false']") else time
